"""The base of the built-in agents: the ways to ask one, which all read one stream of events."""

import asyncio
import logging
from abc import abstractmethod
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    Callable,
    Coroutine,
    Iterator,
    Sequence,
)
from contextlib import aclosing
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self, Unpack

from grounded_agent.agents.agent import Agent, AgentCallbacks, AgentStreamResponse, Listener
from grounded_agent.agents.approvals import (
    claim_in_process,
    read_pause,
    serialize_pause,
    with_failed_action_reply,
)
from grounded_agent.agents.history import History
from grounded_agent.agents.request import Request, ResumeOptions, Role, TurnOptions, new_request
from grounded_agent.budget import Budget, Meter
from grounded_agent.errors import BadReplyError, ConfigurationError
from grounded_agent.guard.fallback import fixed_words
from grounded_agent.guard.guard import NO_GUARD, Guard
from grounded_agent.models import Model
from grounded_agent.threads import run_in_thread_if
from grounded_agent.tools import AgentTool, AgentTools
from grounded_agent.tools.context import Decisions, active_capture
from grounded_agent.types import ApprovalEvent, ConversationMessage, DoneEvent, Reply
from grounded_agent.types.events import Events, reply_of
from grounded_agent.types.large import is_large
from grounded_agent.types.reply import Paused

log = logging.getLogger(__name__)

Chunks = AsyncGenerator[AgentStreamResponse, None]
Work = Callable[[Request], Events]
Middleware = Callable[[Work, Request], Events]
"""Runs an agent's work, as often as it needs to, and decides which events come out."""

assigned_roles: ContextVar[Sequence[tuple[Agent, Role]]] = ContextVar("assigned_roles", default=())
"""Carries a role through a user's override of `process_request`, to the agent that it is for."""


class Components(NamedTuple):
    """What an agent holds directly, and not through its members."""

    agents: Sequence["BuiltinAgent"] = ()
    tools: AgentTools | None = None
    prompts: Sequence[str] = ()
    model: Model | None = None


class BuiltinAgent(Agent):
    """An agent that streams events. It holds only settings, and keeps nothing of a turn."""

    budget: Budget | None = None
    takes_roles = False
    """Whether it is one model, whose prompt and tools a `Role` can replace."""

    @abstractmethod
    def _work(self, request: Request) -> Events:
        """Answer a request. The last event is `done`."""

    @property
    @abstractmethod
    def own_components(self) -> Components: ...

    @property
    def reply_guard(self) -> Guard:
        """The guard that its replies go through."""
        return NO_GUARD

    @property
    def unwrapped(self) -> Agent:
        """The object that the application made. Only an adapter differs from it."""
        return self

    @abstractmethod
    async def prepare(self) -> None:
        """Find keys and load local weights now, so that the first turn does not have to."""

    @abstractmethod
    def with_model(self, model: str | Model) -> Self:
        """Return a copy that uses `model` wherever this agent uses one."""

    def stream(self, question: str, **options: Unpack[TurnOptions]) -> Events:
        """Yield the events of one turn. The last is `done`, which holds the reply.

        Args:
            history: The `messages` of earlier replies, or dicts with `role` and `content`.
            context: Any object of yours. Tools get it, and the ids, through a `ToolContext`.
            now: The customer's time, with their time zone.
        """
        return self.outer_events(new_request(question, **options))

    async def run(self, question: str, **options: Unpack[TurnOptions]) -> Reply:
        """Run one turn, and return its reply. It takes the arguments of `stream`."""
        return await reply_of(self.stream(question, **options))

    def run_sync(self, question: str, **options: Unpack[TurnOptions]) -> Reply:
        """Like `run`, for code that has no event loop."""
        return run_blocking(lambda: self.run(question, **options))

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
        """Yield the events of `resume`."""
        request = await resumed_request(self, paused, decisions, **options)
        claim_in_process(paused)
        async with aclosing(self.outer_events(request)) as events:
            async for event in events:
                yield event

    async def process_request(
        self,
        input_text: str,
        user_id: str,
        session_id: str,
        chat_history: History,
        additional_params: dict[str, Any] | None = None,
    ) -> ConversationMessage | AsyncIterable[AgentStreamResponse]:
        """Run a turn as agent-squad does: a stream if `is_streaming_enabled`, else a message."""
        outer = active_capture()  # set if a user's own agent passes its work on to this one
        options = TurnOptions(
            history=chat_history,
            context=outer.caller.tool_context.context if outer else None,
            now=outer.now if outer else None,
            user_id=user_id,
            session_id=session_id,
            additional_params=additional_params,
        )
        request = new_request(input_text, **options)
        request = request._replace(context=request.context._replace(returns_messages=False))
        events = _never_paused(self.outer_events(request))
        if self.is_streaming_enabled():
            return self._chunks(events)
        return (await reply_of(events)).messages[-1]

    def _chunks(self, events: Events) -> Chunks:
        return chunks_of(events)

    def outer_events(self, request: Request) -> Events:
        """Run this agent for the application, within its budget, span and callbacks."""
        capture = active_capture()  # set if a user's own agent passes its work on to this one
        role = next((role for agent, role in assigned_roles.get() if agent is self), None)
        if capture and role:
            events = self.inner_events(request._replace(role=role))
        else:
            events = self._with_budget_and_span(
                partial(self._with_callbacks, self._answer), request
            )
        if capture:
            return capture.forward(events, is_curated=bool(self.own_components.agents))
        return events

    def inner_events(self, request: Request, middleware: Middleware | None = None) -> Events:
        """Run this agent for another one. Its callbacks hear what `middleware` lets out."""
        work: Work = partial(middleware, self._work) if middleware else self._work
        if self.takes_roles and request.role and request.role.name:
            # A gatherer or a presenter runs within its grounded agent's budget and span.
            return self._with_callbacks(work, request)
        work = partial(self._with_callbacks, partial(self._with_failed_action_reply, work))
        return self._with_budget_and_span(work, request)

    async def _answer(self, request: Request) -> Events:
        """Do the work, and make a pause storable or else make sure that there is a reply."""
        request.context.tools.update(tools_within(self))
        async with aclosing(self._with_failed_action_reply(self._work, request)) as events:
            async for event in events:
                if event.type == "done" and event.reply.approvals:
                    event = DoneEvent(await serialize_pause(request, event.reply, _ids(self)))
                    for call in event.reply.approvals:
                        yield ApprovalEvent(call, event.reply.paused or {})
                elif event.type == "done" and not event.reply.text.strip():
                    raise no_reply_error(f"The model of {self.name} wrote no reply", event.reply)
                elif event.type == "done" and event.reply.truncated:
                    log.warning("The reply of %s was cut at the token limit", self.name)
                yield event

    def _with_failed_action_reply(self, work: Work, request: Request) -> Events:
        words = partial(fixed_words, self.reply_guard.fallback, request.context.users_words)
        return with_failed_action_reply(work(request), words)

    async def _with_budget_and_span(self, work: Work, request: Request) -> Events:
        """Run `work` within the agent's budget and tracing span, and put its usage on the reply."""
        meter, session_id = (
            Meter(self.budget, request.meter),
            request.context.tool_context.session_id,
        )
        with request.span.agent(self.name, self.id, session_id, request.question) as span:
            events = meter.in_time(work(request._replace(meter=meter, span=span)))
            async with aclosing(events):
                async for event in events:
                    if event.type == "done":
                        event = DoneEvent(replace(event.reply, usage=meter.usage))
                        span.replied(event.reply)
                        span.end()  # a reader may stop at this event
                    yield event

    def _with_callbacks(self, work: Work, request: Request) -> Events:
        has_none = type(self.callbacks) is AgentCallbacks and not vars(self.callbacks)
        return work(request) if has_none else self._notifying(work, request)

    async def _notifying(self, work: Work, request: Request) -> Events:
        """Run `work`, and tell the callbacks of its start, its text and its end."""
        listener, who = Listener(self.callbacks), request.context.tool_context
        gathers = self.takes_roles and request.role and request.role.name == "gatherer"
        await listener.start(
            self.name,
            request.question,
            list(request.history),
            user_id=who.user_id,
            session_id=who.session_id,
            additional_params=who.additional_params,
        )
        events = work(request._replace(listeners=(*request.listeners, listener)))
        async with aclosing(events):
            async for event in events:
                if event.type == "text" and not (request.is_held or gathers):
                    await listener.notify("on_llm_new_token", event.text)
                elif event.type == "done":
                    *steps, answer = event.reply.messages
                    answer = answer.without("text") if request.is_held else answer
                    await listener.notify("on_agent_end", self.name, answer, [*steps, answer])
                yield event


def agents_within(agent: BuiltinAgent, around: Sequence[Agent] = ()) -> Iterator[BuiltinAgent]:
    """Yield an agent and all those that work for it, at any depth."""
    yield agent
    around = [*around, agent.unwrapped]
    for inner in agent.own_components.agents:
        if inner.unwrapped not in around:  # a user's agent may know its owner
            yield from agents_within(inner, around)


def toolsets_within(agent: BuiltinAgent) -> list[AgentTools]:
    return [tools for inner in agents_within(agent) if (tools := inner.own_components.tools)]


def tools_within(agent: BuiltinAgent) -> dict[str, AgentTool]:
    return {tool.name: tool for toolset in toolsets_within(agent) for tool in toolset.tools}


def prompts_within(agent: BuiltinAgent) -> list[str]:
    prompts = (prompt for one in agents_within(agent) for prompt in one.own_components.prompts)
    return list(dict.fromkeys(prompts))


def model_within(agent: BuiltinAgent) -> Model | None:
    return next(filter(None, (inner.own_components.model for inner in agents_within(agent))), None)


def tool_needing_approval(agent: BuiltinAgent, *given: AgentTools) -> str | None:
    """Return the name of a tool that needs approval, among the agent's own or those given."""
    tools = (tool for toolset in (*given, *toolsets_within(agent)) for tool in toolset.tools)
    return next((tool.name for tool in tools if tool.needs_approval), None)


def _ids(agent: BuiltinAgent) -> list[str]:
    return [inner.id for inner in agents_within(agent)]


async def resumed_request(
    agent: BuiltinAgent,
    paused: Paused,
    decisions: Decisions | bool,
    **options: Unpack[ResumeOptions],
) -> Request:
    """Return the request with which `agent` goes on with a paused turn."""
    ids, tools = _ids(agent), tools_within(agent)
    return await run_in_thread_if(
        is_large(paused),
        lambda: read_pause(
            paused, decisions, options, agent_name=agent.name, agent_ids=ids, tools=tools
        ),
    )


def no_reply_error(what: str, reply: Reply) -> BadReplyError:
    why = " before its token limit. Raise that limit" if reply.truncated else ""
    return BadReplyError(f"{what}{why}.")


def run_blocking(start: Callable[[], Coroutine[Any, Any, Reply]]) -> Reply:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        raise ConfigurationError("An event loop is running. Use `await agent.run(...)` here.")
    return asyncio.run(start())


async def chunks_of(events: Events) -> Chunks:
    """Turn a stream of events into agent-squad's chunks."""
    async with aclosing(events):
        async for event in events:
            if event.type == "widget":
                yield AgentStreamResponse(ui=event.ui)
            elif event.type == "text":
                yield AgentStreamResponse(text=event.text)
            elif event.type == "done":
                yield AgentStreamResponse(final_message=event.reply.messages[-1])


async def _never_paused(events: Events) -> Events:
    async with aclosing(events):
        async for event in events:
            if event.type == "approval":
                raise ConfigurationError(
                    f"{event.call.name} needs approval, and process_request cannot pause. "
                    "Use run or stream, or add the agent to an AgentSquad."
                )
            yield event
