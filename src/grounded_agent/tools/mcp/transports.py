"""The streams to and from an MCP server."""

import asyncio
import logging
import os
import threading
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import Any, TextIO

import anyio
import httpx2
from mcp import StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from grounded_agent.tools.mcp.config import MCPServerConfig

log = logging.getLogger(__name__)

MAX_EVENT_BYTES = 32 * 2**20  # a bundled widget is larger than the SDK's default


@asynccontextmanager
async def transport(
    config: MCPServerConfig, errors: deque[str], on_end: Callable[[], object]
) -> AsyncIterator[Any]:
    """`on_end` tells of a server that has gone, so that no call is sent into the void."""
    async with AsyncExitStack() as stack:
        incoming, outgoing = await _open(config, errors, stack)
        relayed, for_client = anyio.create_memory_object_stream[Any]()

        async def relay() -> None:
            try:
                async with relayed:
                    async for message in incoming:
                        await relayed.send(message)
            finally:
                on_end()

        task = asyncio.create_task(relay())
        try:
            async with for_client:
                yield for_client, outgoing
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)
            relayed.close()


async def _open(config: MCPServerConfig, errors: deque[str], stack: AsyncExitStack) -> Any:
    url = str(config.url)
    opening: Any
    if config.type == "stdio":
        server = StdioServerParameters(
            command=str(config.command),
            args=list(map(str, config.args or [])),
            env=config.env,
            cwd=config.cwd,
        )
        opening = stdio_client(server, stack.enter_context(_logged(config.label, errors)))
    elif config.type == "sse":
        opening = sse_client(url, config.headers, max_sse_event_size=MAX_EVENT_BYTES)
    else:

        async def note_refusal(response: httpx2.Response) -> None:
            if response.is_error:
                errors.append(f"HTTP {response.status_code} {response.reason_phrase}")

        http = httpx2.AsyncClient(
            headers=config.headers,
            timeout=httpx2.Timeout(None, connect=config.timeout),
            event_hooks={"response": [note_refusal]},
        )
        opening = streamable_http_client(
            url,
            http_client=await stack.enter_async_context(http),
            max_sse_event_size=MAX_EVENT_BYTES,
            keep_open_on_network_error=True,
        )
    return await stack.enter_async_context(opening)


@contextmanager
def _logged(label: str, last_lines: deque[str]) -> Iterator[TextIO]:
    """A standard error for the server. In a terminal, its own would run into the conversation."""
    reading, writing = os.pipe()

    def read() -> None:
        with os.fdopen(reading, errors="replace") as lines:
            for line in filter(None, map(str.strip, lines)):
                log.info("%s: %r", label, line)
                last_lines.append(line)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        with os.fdopen(writing, "w") as pipe:
            yield pipe
    finally:
        reader.join(0.2)  # for its last words
