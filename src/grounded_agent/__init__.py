"""Assistants that answer from tools: one model gathers the facts, another presents them."""

from grounded_agent.agents import Agent, GroundedAgent
from grounded_agent.check import verify
from grounded_agent.errors import GroundedAgentError, ToolError
from grounded_agent.grounding import DataBlockCurator, Example, PerToolCurator, PresenterPrompt
from grounded_agent.tools import AgentTool, AgentTools, ToolContext
from grounded_agent.types import Reply, ToolCall, ToolResult, UIPayload, UIPolicy, UISecurity

__all__ = [
    "Agent",
    "AgentTool",
    "AgentTools",
    "DataBlockCurator",
    "Example",
    "GroundedAgent",
    "GroundedAgentError",
    "PerToolCurator",
    "PresenterPrompt",
    "Reply",
    "ToolCall",
    "ToolContext",
    "ToolError",
    "ToolResult",
    "UIPayload",
    "UIPolicy",
    "UISecurity",
    "verify",
]
