"""What the Anthropic and OpenAI adapters share, as their SDKs have the same shape."""

import inspect
import json
import os
from abc import abstractmethod
from collections.abc import AsyncGenerator, Callable, Collection, Iterator
from contextlib import aclosing, closing, contextmanager
from functools import partial
from typing import Any, ClassVar

from grounded_agent.errors import (
    BadReplyError,
    ConfigurationError,
    GroundedAgentError,
    ModelAuthenticationError,
    ModelError,
)
from grounded_agent.extras import import_extra
from grounded_agent.models.clients import client_of
from grounded_agent.models.failures import one_line, reported_failure, transport_failure
from grounded_agent.models.model import DEFAULT_TIMEOUT, Model
from grounded_agent.models.reading import WireEvent, WireEvents
from grounded_agent.models.sse import SseDecoder
from grounded_agent.threads import stream_from_thread

END_OF_STREAM = {"type": "[DONE]"}
RESERVED = {"model", "messages", "input", "system", "instructions", "tools", "stream"}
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
    path: ClassVar[str]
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

    @abstractmethod
    def _new_client(self) -> Any: ...

    async def prepare(self) -> None:
        await self.client()

    async def client(self) -> Any:
        return self._given_client or await client_of(self, self._checked_client)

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

    def _http_client(self, sdk: Any, extra: str) -> Any:
        """The SDK's aiohttp transport, which takes half the CPU time of its default one."""
        from urllib.request import getproxies

        url = str(self._base_url or os.environ.get(f"{extra.upper()}_BASE_URL"))
        if "@" in url or any(proxy.startswith("socks") for proxy in getproxies().values()):
            return None  # which only the default one can do
        import_extra("aiohttp", extra)
        return sdk.DefaultAioHttpClient()

    async def _events(self, body: dict[str, Any]) -> WireEvents:
        decoder = SseDecoder()
        is_event_stream = False
        with self.failures():
            async with aclosing(await self._post(body)) as chunks:
                async for chunk in chunks:
                    if found := decoder.feed(chunk) if chunk else decoder.close():
                        is_event_stream = True
                        events, error = _parsed(found)
                        if events:
                            yield events
                        if error:
                            raise error
        if not is_event_stream:
            raise BadReplyError(f"{self.name} sent no events. Check the base URL.")

    async def _post(self, body: dict[str, Any]) -> AsyncGenerator[bytes, None]:
        """The bytes of the response, and an empty chunk at their end.

        `post` has the SDK's authentication and retries, without its slow typed requests and chunks.
        """
        from httpx2 import Response
        from pydantic_core import to_json

        client = await self.client()
        body = {
            **body,
            "model": self.model_id,
            "stream": True,
        }
        options = {
            "headers": body.pop("extra_headers", None) or {},
            "params": body.pop("extra_query", None) or {},
            **self.request_options,
        }
        body |= body.pop("extra_body", None) or {}
        if self.options:
            ours = {name: body.pop(name) for name in RESERVED & body.keys()}
            body = ours | _as_the_sdk_sends(body)
        send = partial(client.post, options=options, cast_to=Response, stream=True)
        if self._given_client:  # those for Azure and Vertex read the path and the body
            send = partial(send, self.path, body=body)
        else:
            send = partial(
                send, str(client.base_url).rstrip("/") + self.path, content=to_json(body)
            )
        if inspect.iscoroutinefunction(client.post):
            return _read_async(send)
        return stream_from_thread(partial(_read_sync, send))

    @contextmanager
    def failures(self) -> Iterator[None]:
        """The SDK's exceptions, as ours."""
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


def _as_the_sdk_sends(option: Any) -> Any:
    """Without `omit` and `NOT_GIVEN`, and with only what was set of the SDK's own classes."""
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


def _parsed(found: list[bytes]) -> tuple[list[WireEvent], ValueError | None]:
    """The events up to one that is not JSON. A keep-alive does not show the model at work."""
    from pydantic_core import from_json

    events: list[WireEvent] = []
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
