"""Opening and closing MCP servers, from code that does not import the SDK."""

import asyncio
from collections.abc import Sequence

from grounded_agent.errors import ConfigurationError
from grounded_agent.extras import import_extra
from grounded_agent.tools.mcp.config import MCPServerConfig
from grounded_agent.tools.tool import AgentTool


class OpenServers:
    def __init__(self, configs: Sequence[MCPServerConfig], taken: Sequence[str] = ()) -> None:
        """Open the servers, and block until each has listed its tools."""
        if not isinstance(configs, Sequence) or not all(
            isinstance(c, MCPServerConfig) for c in configs
        ):
            raise ConfigurationError("servers must be a list of MCPServerConfig.")
        import_extra("mcp", "mcp")
        from grounded_agent.tools.mcp.connection import Connection, submit
        from grounded_agent.tools.mcp.tool import list_tools

        self._submit, self._connections = submit, [Connection(config) for config in configs]
        self.tools: Sequence[AgentTool] = submit(list_tools(self._connections, taken)).result()

    async def close(self) -> None:
        for connection in self._connections:
            await asyncio.wrap_future(self._submit(connection.close()))
