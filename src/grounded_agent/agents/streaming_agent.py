"""The ways to ask a built-in agent. Each reads the same stream of events."""

import asyncio
import logging
from abc import abstractmethod
from collections.abc import AsyncGenerator, AsyncIterable
from contextlib import aclosing
from datetime import datetime
from typing import Any, Self, TypedDict, Unpack

from grounded_agent.agents.agent import Agent, AgentStreamResponse
from grounded_agent.agents.history import History, read_history
from grounded_agent.agents.turn import Turn, with_callbacks
from grounded_agent.errors import BadReplyError, ConfigurationError, InvalidInputError
from grounded_agent.models import Model
from grounded_agent.tools import ToolContext
from grounded_agent.tools.context import active_capture
from grounded_agent.tools.provenance import Provenance
from grounded_agent.types import ConversationMessage, Reply
from grounded_agent.types.events import Events
from grounded_agent.types.messages import sendable

log = logging.getLogger(__name__)


class TurnOptions(TypedDict, total=False):
    history: History | None
    context: Any
    user_id: str
    session_id: str
    additional_params: dict[str, Any] | None
    now: datetime | None


def new_turn(
    question: str,
    *,
    history: History | None = None,
    context: Any = None,
    user_id: str = "",
    session_id: str = "",
    additional_params: dict[str, Any] | None = None,
    now: datetime | None = None,
) -> Turn:
    if not isinstance(question, str) or not question.strip():
        raise InvalidInputError(f"The question must be some text, not {repr(question)[:40]}.")
    if not isinstance(now, datetime | None):
        raise InvalidInputError(f"now must be a datetime, not {type(now).__name__}.")
    who = ToolContext(context, user_id, session_id, dict(additional_params or {}))
    question, messages = sendable(question), read_history(history)
    if outer := active_capture():  # a user's own agent passes its work on to one of ours
        return Turn(question, messages, who, now, outer.provenance, outer.drafts)
    return Turn(question, messages, who, now, Provenance(question, messages, now))


class StreamingAgent(Agent):
    """An agent is configuration. All that a turn learns lives in the turn."""

    @abstractmethod
    def _work(self, turn: Turn) -> Events: ...

    @abstractmethod
    async def prepare(self) -> None:
        """Find keys and load local weights now, so that the first turn does not have to."""

    @abstractmethod
    def with_model(self, model: str | Model) -> Self:
        """A copy that uses `model` wherever this agent uses one."""

    def stream(self, question: str, **options: Unpack[TurnOptions]) -> Events:
        """The events of one turn. The last is `done`, which holds the reply.

        Args:
            history: The `messages` of earlier replies, or dicts with `role` and `content`.
            context: Any object of yours. Tools get it, and the ids, through a `ToolContext`.
            now: The customer's time, with their time zone.
        """
        return self._events(new_turn(question, **options))

    def _events(self, turn: Turn) -> Events:
        return with_callbacks(self, turn, self._answered, speaks=not turn.drafts)

    async def _answered(self, turn: Turn) -> Events:
        async with aclosing(self._work(turn)) as events:
            async for event in events:
                if event.type == "done":
                    self._check_answer(event.reply)
                yield event

    def _check_answer(self, reply: Reply) -> None:
        if not reply.text.strip():
            why = " before its token limit. Raise that limit" if reply.truncated else ""
            raise BadReplyError(f"The model of {self.name} wrote no reply{why}.")
        if reply.truncated:
            log.warning("The reply of %s was cut at the token limit", self.name)

    async def run(self, question: str, **options: Unpack[TurnOptions]) -> Reply:
        """One whole turn. It takes the arguments of `stream`."""
        [reply] = [e.reply async for e in self.stream(question, **options) if e.type == "done"]
        return reply

    def run_sync(self, question: str, **options: Unpack[TurnOptions]) -> Reply:
        """`run`, for code that has no event loop."""
        if _in_event_loop():
            raise ConfigurationError("An event loop is running. Use `await agent.run(...)` here.")
        return asyncio.run(self.run(question, **options))

    async def process_request(
        self,
        input_text: str,
        user_id: str,
        session_id: str,
        chat_history: History,
        additional_params: dict[str, Any] | None = None,
    ) -> ConversationMessage | AsyncIterable[AgentStreamResponse]:
        """One turn as agent-squad has it: a stream if `is_streaming_enabled`, else a message."""
        outer = active_capture()  # set if a user's own agent passes its work on to this one
        options = TurnOptions(
            history=chat_history,
            context=outer.tool_context.context if outer else None,
            now=outer.now if outer else None,
            user_id=user_id,
            session_id=session_id,
            additional_params=additional_params,
        )
        if self.is_streaming_enabled():
            return self._chunks(self.stream(input_text, **options))
        return (await self.run(input_text, **options)).messages[-1]

    async def _chunks(self, events: Events) -> AsyncGenerator[AgentStreamResponse, None]:
        async with aclosing(events):
            async for event in events:
                if event.type == "widget":
                    yield AgentStreamResponse(ui=event.ui)
                elif event.type == "text":
                    yield AgentStreamResponse(text=event.text)
                elif event.type == "done":
                    yield AgentStreamResponse(final_message=event.reply.messages[-1])


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
