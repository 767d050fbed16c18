"""Reading a provider's events into deltas, the same way for each."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Any

from grounded_agent.errors import ModelError
from grounded_agent.models.failures import malformed, unfinished
from grounded_agent.models.model import Deltas, ModelResponse

WireEvent = dict[str, Any]
WireEvents = AsyncGenerator[Sequence[WireEvent], None]
"""In the batches in which they arrive."""

# No SDK validates what a server sends, so any field may be missing or of another type.
SHAPE_ERRORS = (AttributeError, LookupError, TypeError, ValueError)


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

    async def deltas(self, events: WireEvents, *, joined: bool = False) -> Deltas:
        async with aclosing(events):
            async for batch in events:
                pieces, failure = self._read_all(batch)
                for piece in ["".join(pieces)] if joined else pieces:
                    yield piece
                if failure:
                    raise failure
        if not self.finished:
            raise unfinished(self.model)
        try:
            response = self.response()
        except SHAPE_ERRORS as error:
            raise malformed(self.model, error) from error
        yield response

    def _read_all(self, batch: Sequence[WireEvent]) -> tuple[list[str], ModelError | None]:
        """The text up to an event that fails."""
        pieces: list[str] = []
        try:
            for event in batch:
                pieces.append("" + self.read(event))
        except SHAPE_ERRORS as error:
            failure = malformed(self.model, error)
            failure.__cause__ = error
            return pieces, failure
        except ModelError as error:
            return pieces, error
        return pieces, None
