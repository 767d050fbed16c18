"""Assistants that answer from tools, with each value checked before the user sees it."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grounded_agent.agents import Agent, ChainAgent, GroundedAgent, SupervisorAgent
    from grounded_agent.budget import Budget
    from grounded_agent.check import Checks, verify
    from grounded_agent.errors import (
        BudgetExceededError,
        GroundedAgentError,
        ToolError,
        UngroundedError,
    )
    from grounded_agent.grounding import (
        DataBlockCurator,
        Example,
        PerToolCurator,
        PresenterPrompt,
    )
    from grounded_agent.guard import Fallback, Guard, Judge, Objection, Review
    from grounded_agent.orchestrator import AgentSquad
    from grounded_agent.storage import SqlChatStorage
    from grounded_agent.tools import (
        AgentTool,
        AgentTools,
        MCPServerConfig,
        MCPToolProvider,
        ToolContext,
    )
    from grounded_agent.types import Reply, ToolCall, ToolResult, UIPayload, UIPolicy, UISecurity

__all__ = [
    "Agent",
    "AgentSquad",
    "AgentTool",
    "AgentTools",
    "Budget",
    "BudgetExceededError",
    "ChainAgent",
    "Checks",
    "DataBlockCurator",
    "Example",
    "Fallback",
    "GroundedAgent",
    "GroundedAgentError",
    "Guard",
    "Judge",
    "MCPServerConfig",
    "MCPToolProvider",
    "Objection",
    "PerToolCurator",
    "PresenterPrompt",
    "Reply",
    "Review",
    "SqlChatStorage",
    "SupervisorAgent",
    "ToolCall",
    "ToolContext",
    "ToolError",
    "ToolResult",
    "UIPayload",
    "UIPolicy",
    "UISecurity",
    "UngroundedError",
    "verify",
]

# From the bottom up, so that a program which only calls `verify` loads no agent.
_LAYERS = (
    "errors",
    "types",
    "check",
    "budget",
    "guard",
    "tools",
    "grounding",
    "agents",
    "storage",
    "orchestrator",
)

if not TYPE_CHECKING:

    def __getattr__(name):
        for layer in _LAYERS if name in __all__ else ():
            if found := vars(import_module(f"{__name__}.{layer}")).get(name):
                return globals().setdefault(name, found)
        if not name.startswith("_") and name.isidentifier() and find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
