"""Functions as tools: their schemas, and the running of a call."""

from grounded_agent.compat import alias_submodules
from grounded_agent.tools.callbacks import AgentToolCallbacks
from grounded_agent.tools.context import ToolContext
from grounded_agent.tools.mcp.config import MCPServerConfig
from grounded_agent.tools.mcp.provider import MCPToolProvider
from grounded_agent.tools.tool import AgentTool
from grounded_agent.tools.toolset import AgentTools
from grounded_agent.types import ToolResult

__all__ = [
    "AgentTool",
    "AgentToolCallbacks",
    "AgentTools",
    "MCPServerConfig",
    "MCPToolProvider",
    "ToolContext",
    "ToolResult",
]

alias_submodules(__name__, "mcp_tool_provider")
