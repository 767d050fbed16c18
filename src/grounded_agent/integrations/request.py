"""One request to a framework's model, with the text of its answer passed through the guard.

The answer is a stream of the framework's own events; a whole response is a stream of one. They
keep their order, so an event waits for the text before it.
"""

import asyncio
import inspect
import logging
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from grounded_agent.errors import ConfigurationError
from grounded_agent.guard import Guard
from grounded_agent.integrations.conversation import Conversation
from grounded_agent.telemetry import root_span
from grounded_agent.threads import cancel_all
from grounded_agent.types import DoneEvent, Reply, TextEvent
from grounded_agent.types.events import Events, reply_of

log = logging.getLogger(__name__)

E = TypeVar("E")
OnReply = Callable[[Reply], object]

NO_CALLS = "Call no tool."
"""A repair keeps the request's tools, as not every provider can switch them off."""


class Settings:
    """The arguments that every integration takes."""

    def __init__(self, guard: Guard | None, on_reply: OnReply | None) -> None:
        if not isinstance(guard, Guard | None):
            raise ConfigurationError(f"guard must be a Guard, not {type(guard).__name__}.")
        if not (on_reply is None or callable(on_reply)):
            raise ConfigurationError(f"on_reply must be a function, not {type(on_reply).__name__}.")
        guard = guard or Guard()
        # In the shadow, the model's input and output stay as they are.
        self.guard = guard if guard.holds_text else guard.replace(show_working=False)
        self.on_reply = on_reply


@dataclass(frozen=True)
class Text:
    """A piece of the model's text, the key of the part that it is in, and its event."""

    text: str
    part: Any
    event: Any = None


@dataclass(frozen=True)
class End:
    """How a model's answer ended."""

    goes_on: bool
    """It is not the last of its turn, mostly because it calls a tool."""
    truncated: bool = False


class GuardedRequest(ABC, Generic[E]):
    """A subclass translates for one framework, whose events have the type `E`."""

    def __init__(self, settings: Settings, model: str) -> None:
        self.guard, self._on_reply, self._model = settings.guard, settings.on_reply, model
        self.released: dict[Any, str] = {}
        """The text that has gone out, by its part."""
        self.is_changed = False
        """Whether that differs from what the model wrote at first."""

    @abstractmethod
    def ask(self, note: str) -> AsyncGenerator[E | End, None]:
        """Yield the model's events, and then `End`. A note goes at the end of its input."""

    @abstractmethod
    def read(self, events: list[E]) -> Conversation:
        """Return what the model was shown, and the results of any tools in these first events."""

    @abstractmethod
    def split(self, event: E) -> Iterable[E | Text]:
        """Return an event's new text, and what else it holds."""

    @abstractmethod
    def render(self, text: Text) -> E | None:
        """Return the event that sends this text, if the answer is streamed."""

    @abstractmethod
    def rewrite(self, event: E) -> E | None:
        """Return an event with the `released` text in the place of any that it repeats."""

    def events(self) -> AsyncGenerator[E, None]:
        """Yield the events for the framework."""
        return self._gated() if self.guard.holds_text else self._watched()

    async def whole(self) -> E:
        """Return the response to a request that is not streamed."""
        [response] = [event async for event in self.events()]
        return response

    async def _watched(self) -> AsyncGenerator[E, None]:
        seen: list[E] = []
        async with aclosing(self.ask("")) as events:
            async for event in events:
                if isinstance(event, End):
                    end = event
                else:
                    seen.append(event)
                    yield event
        if self.guard.on_ungrounded == "off":
            return
        try:
            pieces = [piece for event in seen for piece in self.split(event)]
            if text := "".join(piece.text for piece in pieces if isinstance(piece, Text)):

                async def written(note: str) -> Events:
                    yield TextEvent(text)
                    yield _done(end)

                inputs = self.read(seen).inputs()
                checked = self.guard.filter_inputs(written, inputs, self._model)
                await self._report(await reply_of(checked), end)
        except Exception:
            log.exception("A reply went out unchecked")

    async def _gated(self) -> AsyncGenerator[E, None]:
        attempts = [first := _Attempt(self.ask(""), self.split)]

        def write(note: str) -> Events:
            if note:
                self.is_changed = True
                attempts.append(_Attempt(self.ask(f"{note} {NO_CALLS}"), self.split))
            return attempts[-1].text()

        async def goes_on() -> bool:
            # A rejected answer is read to its end, for its tool calls and its usage.
            await attempts[-1].end()
            return (await first.end()).goes_on

        try:
            while not isinstance(piece := await first.next(), Text):
                if isinstance(piece, End):
                    return
                yield first.held.pop()
            self._last = piece
            inputs = self.read(first.events).inputs()
            checked = self.guard.filter_inputs(write, inputs, self._model, goes_on=goes_on)
            async with aclosing(checked):
                async for event in checked:
                    if event.type == "text":
                        for ready in self._send(self._align(event.text, first.held)):
                            yield ready
                    elif event.type == "done":
                        await self._report(event.reply, await first.end())
            rest = [piece for piece in first.held if not isinstance(piece, Text)]
            self.is_changed |= len(rest) < len(first.held)
            for ready in self._send(rest):
                yield ready
        finally:
            await cancel_all(attempt.task for attempt in attempts)

    def _align(self, text: str, held: deque[E | Text]) -> Iterator[E | Text]:
        """Take released text from the pieces that it came in, with the events between them.

        Once it differs from them, the rest of the reply goes into the last piece's part.
        """
        while text and not self.is_changed:
            piece = next((one for one in held if isinstance(one, Text)), None)
            if piece is None or not text.startswith(same := piece.text[: len(text)]):
                self.is_changed = True
                break
            while (before := held.popleft()) is not piece:
                yield before
            if same != piece.text:
                held.appendleft(replace(piece, text=piece.text[len(same) :]))
                piece = replace(piece, text=same)
            self._last, text = piece, text[len(same) :]
            yield piece
        if text:
            yield replace(self._last, text=text)

    def _send(self, pieces: Iterable[E | Text]) -> Iterator[E]:
        for piece in pieces:
            if isinstance(piece, Text):
                event = self.render(piece)
                self.released[piece.part] = self.released.get(piece.part, "") + piece.text
            else:
                event = self.rewrite(piece) if self.is_changed else piece
            if event is not None:
                yield event

    async def _report(self, reply: Reply, end: End) -> None:
        if not end.goes_on:
            root_span().count_turn(reply.outcome, self._model)
        try:
            if self._on_reply and inspect.isawaitable(called := self._on_reply(reply)):
                await called
        except Exception:
            log.exception("on_reply failed")


class _Attempt(Generic[E]):
    """One answer of the model. A task of its own reads it, since the frameworks' streams set
    context variables and cancel scopes, which have to end in the task that began them."""

    def __init__(
        self, events: AsyncGenerator[E | End, None], split: Callable[[E], Iterable[E | Text]]
    ) -> None:
        self.events: list[E] = []
        self.held: deque[Any] = deque()
        """The pieces that `next` has returned, and that have not been sent on."""
        self._queue: asyncio.Queue[E | Text | End | None] = asyncio.Queue()
        self._end: End | None = None
        self.task = asyncio.create_task(self._read(events, split))
        self.task.add_done_callback(self._stopped)

    async def _read(
        self, events: AsyncGenerator[E | End, None], split: Callable[[E], Iterable[E | Text]]
    ) -> End:
        async with aclosing(events):
            async for event in events:
                if isinstance(event, End):
                    end = event
                    continue
                self.events.append(event)
                for piece in split(event):
                    self._queue.put_nowait(piece)
        return end

    def _stopped(self, task: asyncio.Task[End]) -> None:
        if not task.cancelled():
            task.exception()  # or asyncio would log one that the reader left before
        self._queue.put_nowait(None)

    async def next(self) -> E | Text | End:
        if self._end is None and (piece := await self._queue.get()) is not None:
            self.held.append(piece)
            return piece
        self._end = self.task.result()
        return self._end

    async def end(self) -> End:
        while not isinstance(piece := await self.next(), End):
            pass
        return piece

    async def text(self) -> Events:
        """Yield its text as the guard reads it."""
        yield TextEvent("".join(piece.text for piece in self.held if isinstance(piece, Text)))
        while not isinstance(piece := await self.next(), End):
            if isinstance(piece, Text):
                yield TextEvent(piece.text)
        yield _done(piece)


def without_logprobs(metadata: dict[str, Any] | None) -> dict[str, Any]:
    """Return a response's metadata less the entry that spells out what the model wrote."""
    return {key: value for key, value in (metadata or {}).items() if key != "logprobs"}


def _done(end: End) -> DoneEvent:
    return DoneEvent(Reply(text="", outcome="unchecked", messages=[], truncated=end.truncated))
