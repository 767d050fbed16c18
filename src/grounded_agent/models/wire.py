"""What the adapters share to translate: messages to a provider, and its events to deltas."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from itertools import groupby
from typing import Any

from grounded_agent.errors import ModelError
from grounded_agent.models.failures import BadCallError, malformed, unfinished
from grounded_agent.models.model import Deltas, ModelRequest, ModelResponse
from grounded_agent.types.messages import Block, ConversationMessage, ToolCall, has_provider_data

WireEvent = dict[str, Any]
WireEvents = AsyncGenerator[Sequence[WireEvent], None]
"""In the batches in which they arrive."""

# No SDK validates what a server sends, so any field may be missing or of another type.
SHAPE_ERRORS = (AttributeError, LookupError, TypeError, ValueError)


def messages_for(source: str, messages: Sequence[ConversationMessage]) -> list[ConversationMessage]:
    """Return the messages without the provider data that came from another model or server."""
    kept = list(messages)
    for at, message in enumerate(kept):
        for block in message.content:
            if "source" in block and block["source"] != source:
                kept[at] = message.without_provider_data()
    return kept


def alternating(
    messages: Sequence[ConversationMessage], convert: Callable[[Block], Block | None]
) -> list[dict[str, Any]]:
    """Convert messages for an API that wants the roles to alternate, with no empty content."""
    blocks = [
        (message.role, converted)
        for message in messages
        for block in message.content
        if (converted := convert(block))
    ]
    return [
        {"role": role, "content": [block for _, block in group]}
        for role, group in groupby(blocks, lambda pair: pair[0])
    ]


def cache_breakpoints(messages: list[dict[str, Any]], output_key: str) -> list[dict[str, Any]]:
    """Pick the messages to cache up to: the history's end (next turn) and the last (next step).

    Args:
        output_key: A key that only a tool's output has, in this provider's blocks.
    """
    questions = (
        at
        for at, message in enumerate(messages)
        if message["role"] == "user" and output_key not in message["content"][0]
    )
    question = max(questions, default=0)
    return [*messages[:question][-1:], *messages[-1:]]


class ReplyReader(ABC):
    """Puts one reply together from a provider's events.

    Args:
        source: Marks each block that has provider data, for `messages_for`.
    """

    def __init__(self, model: str, source: str) -> None:
        self.model = model
        self.finished = False
        self.bad_call: BadCallError | None = None
        self._source = source

    @abstractmethod
    def read(self, event: WireEvent) -> str:
        """Take in one event, and return the reply text that it holds."""

    @abstractmethod
    def response(self) -> ModelResponse:
        """The whole reply, once the stream has finished."""

    async def deltas(self, events: WireEvents, request: ModelRequest) -> Deltas:
        try:
            async with aclosing(events):
                async for batch in events:
                    pieces, failure = self._read_all(batch)
                    for piece in ["".join(pieces)] if request.is_held else pieces:
                        yield piece
                    if failure:
                        raise failure
        except BadCallError as error:
            self.bad_call, self.finished = error, True
        if self.bad_call and (request.must_answer or not request.tools):
            raise self.bad_call  # no step is left in which to try again
        if not self.finished:
            raise unfinished(self.model)
        try:
            response = self.response()
        except SHAPE_ERRORS as error:
            raise malformed(self.model, error) from error
        if self.bad_call:
            _fail_calls(response.message, self.bad_call.call)
        for block in filter(has_provider_data, response.message.content):
            block["source"] = self._source
        yield response

    def _read_all(self, batch: Sequence[WireEvent]) -> tuple[list[str], ModelError | None]:
        """Read a batch up to an event that fails. Return its text, and that failure."""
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


def _fail_calls(message: ConversationMessage, bad: ToolCall) -> None:
    """Give each call of a reply the fault that its server found, for the loop to tell the model."""
    for block in message.content:
        if "tool_call" in block:
            block |= replace(ToolCall(**block["tool_call"]), fault=bad.fault).block()
    if bad.name or not message.tool_calls:
        message.content.append(bad.block())
