"""agent-squad's way to open MCP servers."""

from collections.abc import Sequence
from typing import Self

from grounded_agent.threads import run_in_thread
from grounded_agent.tools.callbacks import AgentToolCallbacks
from grounded_agent.tools.mcp.config import MCPServerConfig
from grounded_agent.tools.mcp.opening import OpenServers
from grounded_agent.tools.toolset import AgentTools


class MCPToolProvider(AgentTools):
    """The tools of MCP servers. Making one blocks until they have answered."""

    def __init__(
        self, servers: Sequence[MCPServerConfig], callbacks: AgentToolCallbacks | None = None
    ) -> None:
        self._servers = OpenServers(servers)
        super().__init__(self._servers.tools, callbacks)

    @classmethod
    async def create(
        cls, servers: Sequence[MCPServerConfig], callbacks: AgentToolCallbacks | None = None
    ) -> Self:
        """The same, without blocking the event loop."""
        return await run_in_thread(lambda: cls(servers, callbacks))

    async def disconnect(self) -> None:
        """It also happens at exit. A later call connects again."""
        await self._servers.close()
