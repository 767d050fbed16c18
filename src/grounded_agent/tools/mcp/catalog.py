"""The tools of several MCP servers, each under a name of its own that every provider accepts."""

import asyncio
import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from grounded_agent.errors import ConfigurationError
from grounded_agent.tools.mcp.connection import Connection
from grounded_agent.tools.mcp.results import Json, all_pages
from grounded_agent.tools.mcp.tool import MCPTool


async def list_tools(servers: Sequence[Connection], taken: Sequence[str]) -> list[MCPTool]:
    """A name that two tools have, or that is `taken`, gets its server's name before it."""
    try:
        listings = await asyncio.gather(*map(_listing, servers))
        counts = Counter([*taken, *(_usable(t["name"]) for _, tools in listings for t in tools)])
        named: dict[str, MCPTool] = {}
        for server, (prefix, tools) in zip(servers, listings, strict=True):
            for tool in tools:
                name = _usable(tool["name"])
                name = _usable(f"{prefix}_{name}") if counts[name] > 1 else name
                while name in named or name in taken:
                    name = _usable(f"{name}_2")
                named[name] = MCPTool(name, tool, server)
    except BaseException:
        await asyncio.gather(*(server.close() for server in servers))
        raise
    return list(named.values())


async def _listing(server: Connection) -> tuple[str, list[Json]]:
    config = server.config

    async def read(client: Any) -> tuple[str, list[Json]]:
        async with asyncio.timeout(config.timeout):
            listed = await all_pages(client.list_tools, "tools")
        return config.name or getattr(client.server_info, "name", "mcp"), listed

    try:
        prefix, listed = await server.request(read)
    except ConfigurationError:
        raise
    except Exception as error:
        raise ConfigurationError(f"{config.label} did not list its tools: {error!r}.") from error
    tools = {tool["name"]: tool for tool in listed}
    # A slip of the pen must not leave a tool without its approval.
    mentioned = [
        *(config.only or ()),
        *config.approval_rules,
        *config.grounded,
        *config.ends_gathering,
    ]
    if unknown := [name for name in mentioned if name not in tools]:
        raise ConfigurationError(
            f"{config.label} has no tool {unknown[0]!r}. It has: {', '.join(tools)}."
        )
    return prefix, [
        tool for name, tool in tools.items() if config.only is None or name in config.only
    ]


def _usable(name: str) -> str:
    plain = re.sub(r"[^a-zA-Z0-9_-]", "_", name) or "tool"
    digest = hashlib.sha256(ascii(name).encode()).hexdigest()[:8]
    return plain if len(plain) <= 64 else f"{plain[:55]}_{digest}"
