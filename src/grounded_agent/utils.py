"""agent-squad's import path for tools and widgets."""

import logging

from grounded_agent.tools import AgentTool, AgentToolCallbacks, AgentTools
from grounded_agent.types import ToolResult, UIPayload, UIPolicy, UISecurity
from grounded_agent.types.messages import conversation_to_dict
from grounded_agent.types.routing import is_tool_input

Logger = logging.getLogger("grounded_agent")

__all__ = [
    "AgentTool",
    "AgentToolCallbacks",
    "AgentTools",
    "Logger",
    "ToolResult",
    "UIPayload",
    "UIPolicy",
    "UISecurity",
    "conversation_to_dict",
    "is_tool_input",
]
