"""Reading a provider's events into deltas, the same way for each."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Any

from grounded_agent.models.failures import malformed, unfinished
from grounded_agent.models.model import Deltas, ModelResponse

WireEvent = dict[str, Any]
WireEvents = AsyncGenerator[Sequence[WireEvent], None]
"""In the batches in which they arrive."""


class ReplyReader(ABC):
    """Puts one reply together from a provider's events."""

    def __init__(self, model: str) -> None:
        self.model = model
        self.finished = False

    @abstractmethod
    def read(self, event: WireEvent) -> str:
        """Take in one event, and return the reply text that it holds."""

    @abstractmethod
    def response(self) -> ModelResponse:
        """The whole reply, once the stream has finished."""

    async def deltas(self, events: WireEvents) -> Deltas:
        # No SDK validates what a server sends, so any field may be missing or of another type.
        shape_errors = (AttributeError, LookupError, TypeError, ValueError)
        async with aclosing(events):
            async for batch in events:
                text = ""
                for event in batch:
                    try:
                        text = "" + self.read(event)
                    except shape_errors as error:
                        raise malformed(self.model, error) from error
                    if text:
                        yield text
                if not text:
                    yield ""  # a sign of life
        if not self.finished:
            raise unfinished(self.model)
        try:
            response = self.response()
        except shape_errors as error:
            raise malformed(self.model, error) from error
        yield response
