"""Assistants that answer from tools, with each value checked before the user sees it."""

from grounded_agent.agents import Agent, ChainAgent, GroundedAgent, SupervisorAgent
from grounded_agent.budget import Budget
from grounded_agent.check import verify
from grounded_agent.errors import GroundedAgentError, ToolError, UngroundedError
from grounded_agent.grounding import (
    DataBlockCurator,
    Example,
    Fallback,
    PerToolCurator,
    PresenterPrompt,
)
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
    "ChainAgent",
    "DataBlockCurator",
    "Example",
    "Fallback",
    "GroundedAgent",
    "GroundedAgentError",
    "MCPServerConfig",
    "MCPToolProvider",
    "PerToolCurator",
    "PresenterPrompt",
    "Reply",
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
