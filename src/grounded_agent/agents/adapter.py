"""Running a user's own `Agent`, which has only `process_request`, as a built-in one."""

import asyncio
import copy
import inspect
from collections.abc import AsyncIterable
from contextlib import suppress
from functools import partial
from types import MethodType
from typing import Any, Self, TypeGuard

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.builtin import (
    BuiltinAgent,
    Components,
    Middleware,
    agents_within,
    assigned_roles,
    tool_needing_approval,
)
from grounded_agent.agents.history import turn_messages
from grounded_agent.agents.request import Request
from grounded_agent.errors import BadReplyError, ConfigurationError
from grounded_agent.grounding.feed import Feed, make_feed
from grounded_agent.guard import Guard
from grounded_agent.models import Model
from grounded_agent.threads import cancel_all
from grounded_agent.tools import AgentTools
from grounded_agent.tools.context import Caller, Capture, current_capture
from grounded_agent.types import (
    CapturedToolResult,
    ConversationMessage,
    DoneEvent,
    Event,
    Reply,
    TextEvent,
    UIPayload,
    WidgetEvent,
)
from grounded_agent.types.events import Events
from grounded_agent.types.messages import text_only


def as_builtin(agent: Agent) -> BuiltinAgent:
    """Return the agent itself if it runs on our loop, and else an adapter around it.

    This is the one place that tells the two apart.
    """
    is_ours = getattr(agent.process_request, "__func__", None) is BuiltinAgent.process_request
    return agent if is_ours and isinstance(agent, BuiltinAgent) else AgentAdapter(agent)


def require_pausable(agent: BuiltinAgent, *given: AgentTools) -> None:
    """Refuse a tool that needs approval under a user's own loop, which cannot be paused."""
    if isinstance(agent, AgentAdapter) and (tool := tool_needing_approval(agent, *given)):
        raise ConfigurationError(
            f"{tool} needs approval, but {type(agent.unwrapped).__name__} has its own "
            "process_request, which cannot be paused. Give the tool to a built-in agent."
        )


def with_prompt(agent: Agent, prompt: str) -> Agent:
    """Return a copy with this system prompt. Turns that run at once must not change the agent."""
    copied: Any = _copy(agent, {})
    copied.set_system_prompt(prompt)
    return copied  # type: ignore[no-any-return]


class AgentAdapter(BuiltinAgent):
    """Asks a user's agent through `process_request`, and captures the calls that it makes."""

    def __init__(self, agent: Agent) -> None:
        self._agent, self.name, self.id = agent, agent.name, agent.id
        self._builtin = agent if _is_builtin(agent) else None
        """The agent, if it is a built-in one whose `process_request` was overridden."""
        self.takes_roles = self._builtin is not None and self._builtin.takes_roles

    @property
    def unwrapped(self) -> Agent:
        return self._agent

    @property
    def own_components(self) -> Components:
        """A built-in subclass's components, or else its prompt and the agents in its attributes."""
        if self._builtin:
            return self._builtin.own_components
        prompt = getattr(self._agent, "system_prompt", None)
        wrapped = [as_builtin(one) for one in vars(self._agent).values() if isinstance(one, Agent)]
        return Components(wrapped, prompts=[prompt] if isinstance(prompt, str) else [])

    async def prepare(self) -> None:
        if self._builtin:
            await self._builtin.prepare()

    def with_model(self, model: str | Model) -> Self:
        return type(self)(self._builtin.with_model(model)) if self._builtin else self

    def guards_within(self) -> list[Guard]:
        """Return the guards of the built-in agents that this one passes its work on to."""
        if self._builtin:
            return [self._builtin.reply_guard]
        inner = (one.unwrapped for one in agents_within(self))
        return [one.reply_guard for one in inner if _is_builtin(one)]

    def outer_events(self, request: Request) -> Events:
        return self._with_budget_and_span(
            partial(self._with_failed_action_reply, self._work), request
        )

    def inner_events(self, request: Request, middleware: Middleware | None = None) -> Events:
        return middleware(self._work, request) if middleware else self._work(request)

    async def _work(self, request: Request) -> Events:
        loop = asyncio.get_running_loop()
        events: asyncio.Queue[Event | None] = asyncio.Queue()

        def report(event: Event | None) -> None:
            with suppress(RuntimeError):  # from a thread that has outlived the loop
                loop.call_soon_threadsafe(events.put_nowait, event)

        context = request.context
        caller = Caller(context.tool_context, context.provenance, request.meter, request.span)
        capture = Capture(caller, context.now, report, request.is_held or request.has_workings)
        task = asyncio.create_task(self._ask(request, capture))
        task.add_done_callback(lambda _: report(None))
        asked: dict[str, CapturedToolResult | None] = {}
        ui = None
        try:
            while (event := await events.get()) is not None:
                if event.type == "tool_call":
                    asked[event.call.id] = None
                elif event.type == "widget":
                    ui = event.ui
                elif event.type == "tool_result":
                    asked[event.result.id] = event.result
                yield event
            answer = task.result()
        finally:
            capture.ended = True
            await cancel_all([task])

        results = [result for result in asked.values() if result and not result.is_hearsay]
        reply = Reply(
            text=answer.text,
            outcome="unchecked" if results else "direct",
            messages=[*turn_messages(request.question, results), answer],
            tools=results,
            ui=ui or next((inner.ui for inner in reversed(capture.replies) if inner.ui), None),
            truncated=answer.truncated,
        )
        if capture.curated_ids:  # what a wrapped agent's curator left out stays out
            rest = [result for result in results if result.id not in capture.curated_ids]
            feeds = [feed for inner in capture.replies if (feed := Feed.of(inner))]
            reply = Feed.joined([*feeds, make_feed(rest, ())]).added_to(reply)
        yield DoneEvent(reply)

    async def _ask(self, request: Request, capture: Capture) -> ConversationMessage:
        """Call `process_request`, and report its text. It needs a task of its own."""
        agent, who = self._agent, request.context.tool_context
        assigned_roles.set(())
        if self.takes_roles and (role := request.role):
            # The override may read or change its prompt and tools, so it gets them on a copy.
            agent = _copy(agent, {}) if role.prompt is None else with_prompt(agent, role.prompt)
            vars(agent)["tools"] = role.tools
            rest = role._replace(prompt=None, tools=None)
            assigned_roles.set([(agent, rest), (self._agent, role)])
        current_capture.set(capture)
        history = text_only(request.history)
        output: Any = agent.process_request(
            request.question_with_note, who.user_id, who.session_id, history, who.additional_params
        )
        if inspect.isawaitable(output):
            output = await output

        streamed = ""
        if isinstance(output, AsyncIterable):
            chunks, output = output, ConversationMessage("assistant")
            async for chunk in chunks:
                output = getattr(chunk, "final_message", None) or output
                if isinstance(ui := getattr(chunk, "ui", None), UIPayload):
                    capture.report(WidgetEvent(ui, CapturedToolResult(agent.id, ui)))
                if text := chunk if isinstance(chunk, str) else chunk.text:
                    streamed += text
                    capture.report(TextEvent(text))
        if not isinstance(output, ConversationMessage):
            raise BadReplyError(
                f"{agent.name}.process_request returned {type(output).__name__}. "
                "It must return a ConversationMessage or a stream."
            )
        if output.text and not streamed:
            capture.report(TextEvent(output.text))
        return ConversationMessage(
            "assistant", streamed or output.text, output.citations, truncated=output.truncated
        )


def _is_builtin(agent: Agent) -> TypeGuard[BuiltinAgent]:
    """Whether its real class is ours. A mock claims the class of its `spec`."""
    return issubclass(type(agent), BuiltinAgent)


def _copy(agent: Agent, copies: dict[int, Agent]) -> Agent:
    """Copy an agent and those that it wraps. Anything else, such as a client, stays shared."""
    if id(agent) not in copies:
        copied = copies[id(agent)] = copy.copy(agent)
        for name, value in vars(agent).items():
            if isinstance(value, Agent):
                vars(copied)[name] = _copy(value, copies)
            elif isinstance(value, MethodType) and isinstance(value.__self__, Agent):
                vars(copied)[name] = MethodType(value.__func__, _copy(value.__self__, copies))
    return copies[id(agent)]
