"""Streaming through the Anthropic and OpenAI SDKs, which have the same shape.

Their `post` has their authentication and retries, without their slow typed requests and chunks.
"""

import asyncio
import hashlib
import inspect
import json
import os
import weakref
from abc import abstractmethod
from collections.abc import AsyncGenerator, Callable, Collection, Iterator, Mapping
from contextlib import aclosing, closing, contextmanager
from functools import cache, cached_property, partial
from typing import Any, ClassVar

from grounded_agent.errors import (
    BadReplyError,
    ConfigurationError,
    GroundedAgentError,
    ModelAuthenticationError,
    ModelError,
)
from grounded_agent.extras import import_extra
from grounded_agent.models.failures import one_line, reported_failure, transport_failure
from grounded_agent.models.model import DEFAULT_TIMEOUT, Model
from grounded_agent.models.wire import WireEvents
from grounded_agent.models.workarounds import Change, Workarounds
from grounded_agent.threads import stream_from_thread

Clients = dict[weakref.ref[object], Any]

_by_loop: dict[asyncio.AbstractEventLoop, tuple[Clients, AsyncGenerator[None, None]]] = {}

RESERVED = {"model", "messages", "input", "system", "instructions", "tools", "stream"}

END_OF_STREAM = {"type": "[DONE]"}
PING = {"type": "ping"}


class SdkModel(Model):
    """A hosted model.

    Args:
        api_key: By default from the SDK's environment variable, like `base_url`.
        client: Your own SDK client, in place of those two.
        timeout: Seconds that the stream may be silent.
        options: Fields of the provider's request, sent as they are.
    """

    provider: ClassVar[str]
    extra: ClassVar[str]
    path: ClassVar[str]
    workarounds: ClassVar[Mapping[str, Change]] = {}
    request_options: ClassVar[dict[str, Any]] = {}
    is_hosted = True

    def __init__(
        self,
        model_id: str,
        *,
        api_key: str | None = None,
        base_url: str | None = None,
        client: Any = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        **options: Any,
    ) -> None:
        refuse_reserved(options, RESERVED)
        self.name = f"{self.provider}:{model_id}"
        self.model_id = model_id
        self.timeout = timeout
        self.options = options
        self._api_key = api_key
        self._base_url = base_url
        self._given_client = client
        self._workarounds = Workarounds(self.workarounds)

    @property
    def _url(self) -> str:
        given = getattr(self._given_client, "base_url", self._base_url)
        return str(given or os.environ.get(f"{self.extra.upper()}_BASE_URL", ""))

    @cached_property
    def _source(self) -> str:
        """This model on this server, as a hash: it is stored, and a URL may hold a password."""
        return hashlib.sha256(ascii((self.name, self._url.rstrip("/"))).encode()).hexdigest()[:16]

    @abstractmethod
    def _new_client(self) -> Any: ...

    async def prepare(self) -> None:
        await self.client()

    async def client(self) -> Any:
        return self._given_client or await _shared_client(self, self._checked_client)

    def _checked_client(self) -> Any:
        try:
            client = self._new_client()
        except GroundedAgentError:
            raise
        except Exception as error:
            raise ConfigurationError(
                f"{self.name} cannot be set up. Check the base URL. ({one_line(error)})"
            ) from error
        if client.api_key:
            client.api_key = client.api_key.strip()  # a .env file from Windows leaves a "\r"
            if not (client.api_key.isascii() and client.api_key.isprintable()):
                raise ModelAuthenticationError(
                    f"The key for {self.name} holds a character that no key has. Copy it again."
                )
        return client

    def _http_client(self, sdk: Any) -> Any:
        """Return the SDK's aiohttp transport, which takes half the CPU time of its default one."""
        from urllib.request import getproxies

        if "@" in self._url or any(proxy.startswith("socks") for proxy in getproxies().values()):
            return None  # which only the default one can do
        import_extra("aiohttp", self.extra)
        return sdk.DefaultAioHttpClient()

    def _events(self, body: dict[str, Any]) -> WireEvents:
        return self._workarounds.events(self._send, body)

    async def _send(self, body: dict[str, Any]) -> WireEvents:
        client, decoder, is_event_stream = await self.client(), SseDecoder(), False
        body = {**body, "model": self.model_id, "stream": True}
        is_ours = not self._given_client
        chunks = _post(client, self.path, body, self.request_options, is_ours=is_ours)
        with self.failures():
            async with aclosing(chunks):
                async for chunk in chunks:
                    found = decoder.feed(chunk) if chunk else decoder.close()
                    is_event_stream = is_event_stream or bool(found)
                    events, error = _parse_events(found)
                    if events:
                        yield events
                    if error:
                        raise error
        if not is_event_stream:
            raise BadReplyError(f"{self.name} sent no events. Check the base URL.")

    @contextmanager
    def failures(self) -> Iterator[None]:
        """Raise the SDK's exceptions as ours."""
        try:
            yield
        except Exception as error:
            if failure := self._failure(error):
                raise failure from error
            raise

    def _failure(self, error: Exception) -> ModelError | None:
        if status := getattr(error, "status_code", None):
            return reported_failure(self.name, getattr(error, "body", None) or error, status)
        if failure := transport_failure(self.name, error):
            return failure
        if type(error).__module__.startswith(("anthropic", "openai")):
            return ModelError(f"{self.name} failed: {one_line(error)}")
        return None


def refuse_reserved(options: Collection[str], reserved: set[str]) -> None:
    if clash := sorted(reserved.intersection(options)):
        raise ConfigurationError(f"The agent sets {clash[0]!r}, so it cannot be a model's option.")


async def _shared_client(model: object, create: Callable[[], Any]) -> Any:
    """Keep one SDK client for each model and event loop, as connections die with their loop."""
    loop = asyncio.get_running_loop()
    if loop not in _by_loop:
        _by_loop[loop] = {}, (closer := _close_at_the_end(loop))
        await anext(closer)
    clients, key = _by_loop[loop][0], weakref.ref(model)
    if key not in clients:
        clients[key] = create()
        # A program that makes a model for each request must not pile up their sockets.
        for orphan in [clients.pop(owner) for owner in list(clients) if owner() is None]:
            await orphan.close()
    return clients[key]


async def _close_at_the_end(loop: asyncio.AbstractEventLoop) -> AsyncGenerator[None, None]:
    # A loop has no shutdown hook, but it does close each async generator that is still open.
    try:
        yield
    finally:
        for client in _by_loop.pop(loop)[0].values():
            await client.close()


def _post(
    client: Any, path: str, body: dict[str, Any], options: dict[str, Any], *, is_ours: bool
) -> AsyncGenerator[bytes, None]:
    """Send a request, and stream the bytes of its response. An empty chunk marks their end.

    Args:
        is_ours: Other clients, such as those for Azure and Vertex, may read the path and the body.
    """
    from httpx2 import Response, Timeout

    fields = {name: value for name, value in body.items() if name not in RESERVED}
    options = options | {
        "headers": fields.pop("extra_headers", None) or {},
        "params": fields.pop("extra_query", None) or {},
    }
    fields |= fields.pop("extra_body", None) or {}
    body = {name: body[name] for name in body if name in RESERVED} | _as_the_sdk_sends(fields)
    request: dict[str, Any] = {"body": body}
    if is_ours:
        path, request = str(client.base_url).rstrip("/") + path, {"content": _as_json(body)}
        # The model's own timeout is enough, and this one would be set anew for each packet.
        options["timeout"] = Timeout(None, connect=client.timeout.connect)
    send = partial(client.post, path, options=options, cast_to=Response, stream=True, **request)
    if inspect.iscoroutinefunction(client.post):
        return _read_async(send)
    return stream_from_thread(partial(_read_sync, send))


def _as_json(body: dict[str, Any]) -> bytes:
    from pydantic_core import to_json, to_jsonable_python

    try:
        return to_json(body)
    except ValueError:  # a server may cut a surrogate pair in two, and gets it back as it came
        return json.dumps(body, default=to_jsonable_python).encode()


def _as_the_sdk_sends(option: Any) -> Any:
    """Return an option as plain data, less `omit`, `NOT_GIVEN` and an SDK object's unset fields."""
    if hasattr(option, "model_dump"):
        return option.model_dump(exclude_unset=True, by_alias=True)
    if isinstance(option, dict):
        given = {k: v for k, v in option.items() if type(v).__name__ not in ("Omit", "NotGiven")}
        return {name: _as_the_sdk_sends(value) for name, value in given.items()}
    return list(map(_as_the_sdk_sends, option)) if isinstance(option, list) else option


async def _read_async(send: Callable[[], Any]) -> AsyncGenerator[bytes, None]:
    async with aclosing(await send()) as response, aclosing(response.aiter_bytes()) as chunks:
        async for chunk in chunks:
            yield chunk
    yield b""


def _read_sync(send: Callable[[], Any], emit: Callable[[bytes], bool]) -> None:
    with closing(send()) as response:
        if not any(emit(chunk) for chunk in response.iter_bytes()):
            emit(b"")


class SseDecoder:
    """Decodes server-sent events. The SDKs' own hide `[DONE]`, some servers' only finish event."""

    def __init__(self) -> None:
        self._line: list[bytes] = []
        self._data: list[bytes] = []
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[bytes]:
        """The data of each event that this chunk completes."""
        if not chunk:
            return []
        if self._after_cr:
            chunk = chunk.removeprefix(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        lines = chunk.splitlines()
        rest = lines.pop() if lines and not chunk.endswith((b"\r", b"\n")) else b""
        if lines:
            lines[0] = b"".join([*self._line, lines[0]]).removeprefix(b"\xef\xbb\xbf")
            self._line = []
        self._line.append(rest)
        events = []
        for line in lines:
            if not line:
                if self._data:
                    events.append(b"\n".join(self._data))
                    self._data = []
            elif line.startswith(b"data:"):
                self._data.append(line[5:].removeprefix(b" "))
        return events

    def close(self) -> list[bytes]:
        """Return a last event whose lines are whole, but which lacks the blank line after it."""
        return [] if any(self._line) else self.feed(b"\r")


def _parse_events(found: list[bytes]) -> tuple[list[Any], ValueError | None]:
    """Parse events up to one that is not JSON. Drop keep-alives, which show no model at work."""
    events: list[Any] = []
    from_json = _quick_parser()
    for data in found:
        try:
            event = from_json(data)
        except ValueError:
            if not (data := data.strip()):
                continue
            try:  # this slower parser also takes half a surrogate pair
                event = END_OF_STREAM if data == b"[DONE]" else json.loads(data)
            except ValueError as error:
                return events, error
        if event != PING:
            events.append(event)
    return events, None


@cache
def _quick_parser() -> Callable[[bytes], Any]:
    from pydantic_core import from_json

    return from_json
