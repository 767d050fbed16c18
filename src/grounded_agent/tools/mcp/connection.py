"""One MCP server's client and its streams, which are opened again if the server goes away.

It lives on an event loop of its own, so that it can be opened at import and then serve any
number of other loops, as `run_sync` makes them.
"""

import asyncio
import atexit
import logging
import os
import threading
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import cache
from typing import Any, TextIO, TypeVar

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client import advertise
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

from grounded_agent.errors import ConfigurationError
from grounded_agent.tools.mcp.config import MCPServerConfig
from grounded_agent.types import UIPayload

log = logging.getLogger(__name__)

T = TypeVar("T")

MAX_EVENT_BYTES = 32 * 2**20  # a bundled widget is larger than the SDK's default


class UnreachableError(ConfigurationError):
    """The server could not be started or reached, so nothing was sent."""


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="grounded-agent-mcp", daemon=True).start()
    return loop


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    return asyncio.run_coroutine_threadsafe(work, _loop())


class Connection:
    """A connection to one server. All of its coroutines run through `submit`."""

    def __init__(self, config: MCPServerConfig) -> None:
        self.config = config
        self._opened: asyncio.Future[Client] | None = None
        self._is_over = asyncio.Event()
        self._holders: set[asyncio.Task[None]] = set()

    async def request(self, send: Callable[[Client], Awaitable[T]]) -> T:
        """Send a request. It is repeated only if the server said it did not know the session."""
        try:
            return await self._request(send)
        except SessionNotFoundError:
            return await self._request(send)

    async def _request(self, send: Callable[[Client], Awaitable[T]]) -> T:
        if self._opened is None or self._is_over.is_set():
            self._open()
        assert self._opened
        is_over, client = self._is_over, await asyncio.shield(self._opened)
        try:
            return await send(client)
        except SessionNotFoundError:
            is_over.set()
            raise
        except ConnectionClosedError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise UnreachableError(f"{self.config.label} cannot be reached.") from error
            raise

    def _open(self) -> None:
        self._opened, self._is_over = asyncio.Future(), asyncio.Event()
        self._opened.add_done_callback(asyncio.Future.exception)  # its waiters may all have left
        holder = asyncio.create_task(self._hold(self._opened, self._is_over))
        self._holders.add(holder)
        holder.add_done_callback(self._holders.discard)
        atexit.unregister(self._close_at_exit)
        atexit.register(self._close_at_exit)

    async def _hold(self, opened: asyncio.Future[Client], is_over: asyncio.Event) -> None:
        """Keep a client open, since the SDK wants it entered and left in one task."""
        errors: deque[str] = deque(maxlen=1)
        widgets = advertise("io.modelcontextprotocol/ui", {"mimeTypes": [UIPayload.mime_type]})
        streams = _transport(self.config, errors, lambda: is_over.set() if opened.done() else None)
        # To validate a result the SDK would list the tools after the call, and a failure of that
        # would look like one of the call.
        client = Client(streams, extensions=[widgets], validate_tool_results=False)
        try:
            async with asyncio.timeout(2 * self.config.timeout) as start, client:
                start.reschedule(None)
                opened.set_result(client)
                await is_over.wait()
        except Exception as error:
            log.info("%s has gone", self.config.label, exc_info=error)
            if not opened.done():
                said = f" It said: {errors[0][:300]}" if errors else ""
                failure = UnreachableError(f"{self.config.label} {self._why(error)}.{said}")
                failure.__cause__ = error
                opened.set_exception(failure)
        finally:
            is_over.set()

    def _why(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, TimeoutError):
            return f"did not answer in {2 * self.config.timeout:g} s"
        if self.config.type != "stdio":
            return "cannot be reached, or is no MCP server"
        if isinstance(error, OSError):
            return f"cannot be started: {error.strerror}"
        return "ended at its start"

    async def close(self) -> None:
        atexit.unregister(self._close_at_exit)
        self._is_over.set()
        await asyncio.gather(*self._holders)

    def _close_at_exit(self) -> None:
        submit(self.close()).result()


@asynccontextmanager
async def _transport(
    config: MCPServerConfig, errors: deque[str], on_end: Callable[[], object]
) -> AsyncIterator[Any]:
    """Open the streams. `on_end` is called when the server goes, so that no call is sent to it."""
    async with AsyncExitStack() as stack:
        incoming, outgoing = await _open_streams(config, errors, stack)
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


async def _open_streams(config: MCPServerConfig, errors: deque[str], stack: AsyncExitStack) -> Any:
    url = str(config.url)
    opening: Any
    if config.type == "stdio":
        server = StdioServerParameters(
            command=str(config.command),
            args=list(map(str, config.args or [])),
            env=config.env,
            cwd=config.cwd,
        )
        opening = stdio_client(server, stack.enter_context(_logged_stderr(config.label, errors)))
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
def _logged_stderr(label: str, last_lines: deque[str]) -> Iterator[TextIO]:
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
