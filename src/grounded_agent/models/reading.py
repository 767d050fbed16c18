"""Reading a provider's events into deltas, the same way for each."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, contextmanager
from typing import Any

from grounded_agent.errors import ModelError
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

    async def deltas(self, events: WireEvents, *, joined: bool = False) -> Deltas:
        async with aclosing(events):
            async for batch in events:
                pieces: list[str] = []
                try:
                    with self._shape_errors():
                        for event in batch:
                            pieces.append("" + self.read(event))
                except ModelError:
                    yield "".join(pieces)
                    raise
                for piece in ["".join(pieces)] if joined else pieces:
                    yield piece
        if not self.finished:
            raise unfinished(self.model)
        with self._shape_errors():
            response = self.response()
        yield response

    @contextmanager
    def _shape_errors(self) -> Iterator[None]:
        """No SDK validates what a server sends, so any field may be missing or of another type."""
        try:
            yield
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise malformed(self.model, error) from error
