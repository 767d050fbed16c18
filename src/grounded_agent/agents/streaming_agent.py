"""The ways to ask a built-in agent. Each reads the same stream of events."""

import logging
from abc import abstractmethod
from collections.abc import AsyncIterable, Iterable
from contextlib import aclosing
from typing import Any, Self, TypeGuard, Unpack

from grounded_agent.agents.agent import Agent, AgentStreamResponse
from grounded_agent.agents.approvals import claim_in_process, resumed_turn, sealed, with_fixed_words
from grounded_agent.agents.history import History
from grounded_agent.agents.parts import Parts
from grounded_agent.agents.policy import UNCHECKED, Policy
from grounded_agent.agents.streams import Chunks, Screen, chunks_of, reply_of, run_blocking
from grounded_agent.agents.turn import ResumeOptions, Turn, TurnOptions, new_turn
from grounded_agent.agents.watching import accounted, with_callbacks
from grounded_agent.budget import Budget
from grounded_agent.errors import BadReplyError, ConfigurationError
from grounded_agent.models import Model
from grounded_agent.tools.context import Decisions, active_capture
from grounded_agent.types import ApprovalEvent, ConversationMessage, DoneEvent, Reply
from grounded_agent.types.events import Events
from grounded_agent.types.reply import Paused

log = logging.getLogger(__name__)


class StreamingAgent(Agent):
    """An agent is configuration. All that a turn learns lives in the turn."""

    budget: Budget | None = None

    @property
    @abstractmethod
    def parts(self) -> Parts: ...

    @property
    def policy(self) -> Policy:
        return UNCHECKED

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
        return self.outer_events(new_turn(question, **options))

    async def resume(
        self, paused: Paused, decisions: Decisions | bool, **options: Unpack[ResumeOptions]
    ) -> Reply:
        """Go on with a paused turn. A process does so once; across processes, use a squad.

        Args:
            decisions: True or False for each waiting call, by its id, or one answer for all.
            context: As for `stream`. It is not in `paused`, and nor are `additional_params`.
            user_id: If given, it must be that of the paused turn, as must `session_id`.
        """
        return await reply_of(self.resume_stream(paused, decisions, **options))

    async def resume_stream(
        self, paused: Paused, decisions: Decisions | bool, **options: Unpack[ResumeOptions]
    ) -> Events:
        """The events of `resume`."""
        turn = await resumed_turn(self, paused, decisions, **options)
        claim_in_process(paused)
        async with aclosing(self.outer_events(turn)) as events:
            async for event in events:
                yield event

    def outer_events(self, turn: Turn) -> Events:
        """As the agent that the application asked."""

        def work(turn: Turn) -> Events:
            return with_callbacks(self, turn, self._answered, speaks=not turn.is_held)

        return accounted(self, turn, work, self.budget)

    def inner_events(self, turn: Turn, screen: Screen | None) -> Events:
        """As a part of another agent. Its callbacks get the text that passes `screen`."""

        def screened(turn: Turn) -> Events:
            events = screen(self._work(turn)) if screen else self._work(turn)
            return with_fixed_words(events, self.policy.words)

        def work(turn: Turn) -> Events:
            return with_callbacks(self, turn, screened, speaks=bool(screen) or not turn.is_held)

        return accounted(self, turn, work, self.budget)

    async def _answered(self, turn: Turn) -> Events:
        capture = active_capture()
        capture = capture if capture and self.parts.agents else None
        async with aclosing(with_fixed_words(self._work(turn), self.policy.words)) as events:
            async for event in events:
                if capture and event.type == "tool_call":
                    capture.curated_ids.add(event.call.id)
                elif capture and event.type == "done":
                    capture.replies.append(event.reply)
                if event.type == "done" and event.reply.approvals:
                    event = DoneEvent(await sealed(self, turn, event.reply))
                    for call in event.reply.approvals:
                        yield ApprovalEvent(call, event.reply.paused or {})
                elif event.type == "done":
                    self._check_answer(event.reply)
                yield event

    def _check_answer(self, reply: Reply) -> None:
        if not reply.text.strip():
            raise silence(f"The model of {self.name} wrote no reply", reply)
        if reply.truncated:
            log.warning("The reply of %s was cut at the token limit", self.name)

    async def run(self, question: str, **options: Unpack[TurnOptions]) -> Reply:
        """One whole turn. It takes the arguments of `stream`."""
        return await reply_of(self.stream(question, **options))

    def run_sync(self, question: str, **options: Unpack[TurnOptions]) -> Reply:
        """`run`, for code that has no event loop."""
        return run_blocking(lambda: self.run(question, **options))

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
            context=outer.caller.tool_context.context if outer else None,
            now=outer.now if outer else None,
            user_id=user_id,
            session_id=session_id,
            additional_params=additional_params,
        )
        turn = new_turn(input_text, **options)._replace(keeps_messages=False)
        events = _never_paused(self.outer_events(turn))
        if self.is_streaming_enabled():
            return self._chunks(events)
        return (await reply_of(events)).messages[-1]

    def _chunks(self, events: Events) -> Chunks:
        return chunks_of(events)


async def prepare_each(agents: Iterable[Agent]) -> None:
    for agent in agents:
        if isinstance(agent, StreamingAgent):
            await agent.prepare()


def on_model(agent: Agent, model: Model) -> Agent:
    """A user's own agent brings its own."""
    return agent.with_model(model) if isinstance(agent, StreamingAgent) else agent


def silence(what: str, reply: Reply) -> BadReplyError:
    why = " before its token limit. Raise that limit" if reply.truncated else ""
    return BadReplyError(f"{what}{why}.")


async def _never_paused(events: Events) -> Events:
    async with aclosing(events):
        async for event in events:
            if event.type == "approval":
                raise ConfigurationError(
                    f"{event.call.name} needs approval, and process_request cannot pause. "
                    "Use run or stream, or add the agent to an AgentSquad."
                )
            yield event


def has_our_loop(agent: Agent) -> TypeGuard[StreamingAgent]:
    """Any other agent is asked through `process_request`, with its calls captured."""
    return type(agent).process_request is StreamingAgent.process_request
