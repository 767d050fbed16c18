"""What the Anthropic and OpenAI adapters share, as their SDKs have the same shape."""

import os
from abc import abstractmethod
from collections.abc import Collection, Iterator
from contextlib import aclosing, contextmanager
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
from grounded_agent.models.posting import RESERVED, post
from grounded_agent.models.reading import WireEvents
from grounded_agent.models.sse import SseDecoder, parsed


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
        client, decoder, is_event_stream = await self.client(), SseDecoder(), False
        body = {**body, "model": self.model_id, "stream": True}
        chunks = post(client, self.path, body, self.request_options, is_ours=not self._given_client)
        with self.failures():
            async with aclosing(chunks):
                async for chunk in chunks:
                    found = decoder.feed(chunk) if chunk else decoder.close()
                    is_event_stream = is_event_stream or bool(found)
                    events, error = parsed(found)
                    if events:
                        yield events
                    if error:
                        raise error
        if not is_event_stream:
            raise BadReplyError(f"{self.name} sent no events. Check the base URL.")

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
