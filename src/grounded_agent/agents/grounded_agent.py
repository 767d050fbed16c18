"""The grounded agent and its turn: gather, curate, present, and guard the reply."""

import copy
from collections.abc import Callable, Iterable
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypedDict, Unpack, get_args

from grounded_agent.agents.adapter import AgentAdapter, as_builtin, require_pausable, with_prompt
from grounded_agent.agents.agent import Agent, AgentCallbacks, AgentOptions, AgentStreamResponse
from grounded_agent.agents.builtin import (
    BuiltinAgent,
    Chunks,
    Components,
    Middleware,
    Work,
    agents_within,
    model_within,
    no_reply_error,
    prompts_within,
    tools_within,
)
from grounded_agent.agents.draft import Draft
from grounded_agent.agents.evidence import sources_for
from grounded_agent.agents.history import last_turns, turn_messages, with_messages
from grounded_agent.agents.model_agent import ModelAgent, ModelAgentOptions, as_toolset, is_hosted
from grounded_agent.agents.request import Request, Role
from grounded_agent.budget import Budget, read_budget
from grounded_agent.check import Checks
from grounded_agent.compat import explain_missing_names
from grounded_agent.errors import ConfigurationError
from grounded_agent.grounding import prompts
from grounded_agent.grounding.curators import Curate, Curator, DataBlockCurator, curate_function
from grounded_agent.grounding.curators import PerToolCurator as PerToolCurator
from grounded_agent.grounding.curators import ToolOutputCurator as ToolOutputCurator
from grounded_agent.grounding.examples import Example, example_messages
from grounded_agent.grounding.feed import Feed, curate_again, make_feed, primary_result
from grounded_agent.grounding.prompts import DEFAULT_PRESENTER_PROMPT as DEFAULT_PRESENTER_PROMPT
from grounded_agent.grounding.prompts import PresenterInput, PresenterPrompt
from grounded_agent.guard.fallback import FallbackChoice, failed_actions
from grounded_agent.guard.gate import OnUngrounded
from grounded_agent.guard.guard import Guard
from grounded_agent.guard.judge import JudgeChoice
from grounded_agent.models import Model
from grounded_agent.models.model import Deltas
from grounded_agent.models.names import resolve_model
from grounded_agent.options import at_least, one_of, read_options, read_switch
from grounded_agent.tools import AgentTool, AgentTools, MCPServerConfig
from grounded_agent.tools.toolset import NO_TOOLS
from grounded_agent.types import (
    CapturedToolResult,
    DoneEvent,
    Rejection,
    Reply,
    TextEvent,
    UIPolicy,
    WidgetEvent,
)
from grounded_agent.types.events import Events, replay, reply_of
from grounded_agent.types.feeds import ShownFeed

Tools = AgentTools | Iterable[Callable[..., Any] | AgentTool | AgentTools | MCPServerConfig]


@dataclass
class GroundedAgentOptions(AgentOptions):
    gatherer: str | Model | Agent | None = None
    presenter: str | Model | Agent | None = None
    """By default the gatherer's model."""
    tools: Tools | None = None
    curator: Curator | Curate | None = None
    presenter_prompt: PresenterPrompt | str | None = None
    ui_policy: UIPolicy | str = UIPolicy.FORWARD
    instructions: str | None = None
    """The gatherer's system prompt."""
    examples: Iterable[Example] = ()
    """Turns that the gatherer reads before the history. Small models need them."""
    presenter_input: PresenterInput = "question_and_data"
    max_steps: int | None = None
    """The gatherer's model calls in a turn. By default 5, or a gatherer agent's own limit."""
    max_history_turns: int = 20
    on_ungrounded: OnUngrounded = "repair"
    max_repairs: int = 1
    fallback: FallbackChoice | None = None
    """Other fixed words, one sentence for every case, or a function of the `Rejection`."""
    present_early: bool | None = None
    """Start the presenter while the gatherer decides. By default, if its model is hosted."""
    budget: Budget | None = None
    checks: Checks | None = None
    """What to allow, and which of the check's rules fail a reply."""
    show_working: bool | None = None
    """Have the presenter show the check how it worked a value out. By default, if it is hosted."""
    judge: JudgeChoice | None = None
    """A model, an async function or a `Judge`, which reads what passes the check."""


class _Keywords(TypedDict, total=False):
    """The fields above, so that editors and type checkers know the constructor's keywords."""

    name: str
    description: str
    save_chat: bool
    callbacks: AgentCallbacks | None
    LOG_AGENT_DEBUG_TRACE: bool | None
    gatherer: str | Model | Agent
    presenter: str | Model | Agent | None
    tools: Tools
    curator: Curator | Curate | None
    presenter_prompt: PresenterPrompt | str | None
    ui_policy: UIPolicy | str
    instructions: str | None
    examples: Iterable[Example]
    presenter_input: PresenterInput
    max_steps: int | None
    max_history_turns: int
    on_ungrounded: OnUngrounded
    max_repairs: int
    fallback: FallbackChoice | None
    present_early: bool | None
    budget: Budget | None
    checks: Checks | None
    show_working: bool | None
    judge: JudgeChoice | None


class GroundedAgent(BuiltinAgent):
    """A gatherer calls tools, and a presenter with none writes the reply from their results."""

    def __init__(
        self, options: GroundedAgentOptions | None = None, **fields: Unpack[_Keywords]
    ) -> None:
        options = read_options(GroundedAgentOptions, options, fields)
        super().__init__(options)
        given = options.gatherer
        has_own_tools = isinstance(given, BuiltinAgent) and not given.takes_roles
        if options.gatherer is None or (options.tools is None and not has_own_tools):
            raise ConfigurationError("A GroundedAgent needs gatherer= and tools=.")
        self.tools = as_toolset(options.tools or [])
        self.gatherer = _read_gatherer(options.gatherer, self.tools, options.instructions)
        self.presenter = _read_presenter(options.presenter, self.gatherer)
        self.instructions = options.instructions
        self.examples = example_messages(options.examples, self.tools)
        self.curator = options.curator or DataBlockCurator()
        self.curate = curate_function(self.curator)
        prompt = options.presenter_prompt or PresenterPrompt.default()
        self.presenter_prompt = PresenterPrompt(prompt) if isinstance(prompt, str) else prompt
        self.presenter_input = options.presenter_input
        one_of(get_args(PresenterInput), "presenter_input", self.presenter_input)
        one_of([policy.value for policy in UIPolicy], "ui_policy", options.ui_policy)
        self.ui_policy = UIPolicy(options.ui_policy)
        self.max_history_turns = at_least(0, "max_history_turns", options.max_history_turns)
        self.max_steps = options.max_steps
        if self.max_steps is not None:
            at_least(1, "max_steps", self.max_steps)
        guard = _guard_of(options)
        self.on_ungrounded, self.max_repairs = guard.on_ungrounded, guard.max_repairs
        self.fallback, self.checks, self.judge = guard.fallback, guard.checks, guard.judge
        self.budget = read_budget(options.budget)
        self.show_working = read_switch("show_working", options.show_working)
        self.present_early = read_switch("present_early", options.present_early)
        if self.present_early and not _are_models(self.gatherer, self.presenter):
            raise ConfigurationError(
                "present_early needs a model, or a provider's agent, as gatherer and as presenter."
            )

    @property
    def reply_guard(self) -> Guard:
        shows = is_hosted(self.presenter) if self.show_working is None else self.show_working
        return _guard_of(self, show_working=shows)

    @property
    def own_components(self) -> Components:
        texts = [self.presenter_prompt.resolve(name) for name in (None, *self.tools.offered)]
        return Components(
            [as_builtin(self.gatherer)], self.tools, [self.instructions or "", *texts]
        )

    def _work(self, request: Request) -> Events:
        return GroundedTurn(self, request).events()

    async def _chunks(self, events: Events) -> Chunks:
        """Yield the chunks. As in agent-squad, a turn with no call has one, which holds all."""
        async with aclosing(events):
            first = await anext(events)  # either that text or a call, which has no chunk
            if first.type == "text":
                reply = await reply_of(events)
                yield AgentStreamResponse(text=first.text, final_message=reply.messages[-1])
            async with aclosing(super()._chunks(events)) as chunks:
                async for chunk in chunks:
                    yield chunk

    def is_streaming_enabled(self) -> bool:
        return self.presenter.is_streaming_enabled()

    async def prepare(self) -> None:
        await as_builtin(self.gatherer).prepare()
        await as_builtin(self.presenter).prepare()
        await self.reply_guard.prepare()

    def with_model(self, model: str | Model) -> Self:
        shared = resolve_model(model)
        changed = copy.copy(self)
        changed.gatherer = as_builtin(self.gatherer).with_model(shared).unwrapped
        changed.presenter = as_builtin(self.presenter).with_model(shared).unwrapped
        changed.judge = self.judge and self.judge.with_model(shared)
        return changed


class Presentation(NamedTuple):
    """A feed, and the request that asks the presenter to write from it."""

    feed: Feed
    prompt: str
    request: Request


class GroundedTurn:
    """One turn of a grounded agent. `events` tells the whole of it, and the steps follow."""

    def __init__(self, agent: GroundedAgent, request: Request) -> None:
        self._agent, self._guard = agent, agent.reply_guard
        self._gatherer, self._presenter = as_builtin(agent.gatherer), as_builtin(agent.presenter)
        self._is_held_outside = request.is_held
        """Whether an outer agent has yet to check this agent's reply."""
        self._request = request._replace(
            history=last_turns(request.history, agent.max_history_turns),
            is_held=request.is_held or self._guard.holds_text,
        )
        self._instructions = [agent.instructions] if agent.instructions else []
        if not (self._instructions and self._gatherer.takes_roles):
            self._instructions += prompts_within(self._gatherer)
        self._ends_with_done = self._gatherer.takes_roles or bool(agent.instructions)
        self._tools = tools_within(self._gatherer) | agent.tools.offered
        self._draft = Draft(self._present_early)
        self._presentation: Presentation | None = None
        self._rejected: list[Rejection] = []
        """The gatherer's own answer, if that failed the check."""

    async def events(self) -> Events:
        """Gather, and then present. A gatherer that makes no call answers by itself.

        If that answer is empty or fails the check, it is asked again, once for each reason.
        """
        notes = [""]
        try:
            while True:
                async with aclosing(self._gather(notes[-1])) as events:
                    async for event in events:
                        if event.type == "done":
                            gathered = self._without_done(event.reply)
                        elif event.type not in ("text", "widget"):
                            await self._draft.drop()  # the gatherer does need more
                            yield event
                if gathered.approvals:
                    await self._draft.drop()
                    yield DoneEvent(replace(gathered, rejected=self._rejected + gathered.rejected))
                    return
                if gathered.tools:
                    break
                if not (gathered.text.strip() or self._rejected):
                    notes.append(self._note_for_silence(gathered, notes))
                    continue
                if not self._guard.holds_text:
                    yield TextEvent(gathered.text)
                if reply := await self._check_direct_answer(gathered):
                    if self._guard.holds_text:
                        yield TextEvent(reply.text, tuple(reply.claims))
                    yield DoneEvent(reply)
                    return
                notes.append(prompts.note_for_gatherer(self._rejected))
            async with aclosing(self._present(gathered)) as events:
                async for event in events:
                    yield event
        finally:
            await self._draft.close()

    def _gather(self, note: str) -> Events:
        agent, request = self._agent, self._request
        draft = self._draft if _presents_early(agent) else None
        request = request._replace(
            role=Role(
                "gatherer", agent.instructions or None, "", agent.tools, agent.max_steps, draft
            ),
            history=[*agent.examples, *request.history],
            note=note,
            resumed=None if note else request.resumed,
        )
        return _run_in_role(self._gatherer, request)

    def _without_done(self, gathered: Reply) -> Reply:
        text = gathered.text
        text = prompts.without_done(text) if self._ends_with_done else text
        return replace(gathered, text=text, claims=[], doubts=[])

    def _note_for_silence(self, gathered: Reply, notes: list[str]) -> str:
        """Return the note that asks again after an empty answer. Raise if that would not help."""
        if self._ends_with_done and prompts.ASK_AGAIN not in notes:
            return prompts.ASK_AGAIN
        what = f"The gatherer of {self._agent.name} neither called a tool nor answered"
        raise no_reply_error(what, gathered)

    async def _check_direct_answer(self, gathered: Reply) -> Reply | None:
        """Return the gatherer's own text as the reply, or None if it must look things up first."""
        sources = sources_for(self._request, self._gatherer, self._instructions, Feed(), {})
        events = self._guard.replace(max_repairs=1, show_working=False).filter(
            lambda note: None if note else replay(gathered),
            sources,
            replace(gathered, rejected=self._rejected),
            all_or_nothing=True,
        )
        reply = await reply_of(events)
        if reply.rejected and not reply.text:  # the guard asked for a repair
            self._rejected = reply.rejected
            return None
        reply = replace(reply, rejected=gathered.rejected + reply.rejected)
        return with_messages(reply, gathered.messages[:-1], None)

    def _curate(self, results: list[CapturedToolResult], inner: Feed | None) -> Presentation | None:
        """Make the feed and the presenter's request. None if fixed words will be the reply."""
        if failed_actions(results):
            return None
        # The curator has already run if an early draft was made from these results.
        if self._presentation is None or len(self._presentation.feed.results) != len(results):
            agent, request = self._agent, self._request
            curate = agent.curate
            feed = curate_again(inner, curate) if inner else make_feed(results, self._tools, curate)
            prompt = agent.presenter_prompt.resolve(primary_result(results).name)
            message = prompts.presenter_message(
                agent.presenter_input, request.question, feed.text, request.history
            )
            role = Role("presenter", prompt, self._guard.instructions, NO_TOOLS, draft=self._draft)
            asked = request._replace(role=role, question=message, history=(), note="", resumed=None)
            self._presentation = Presentation(feed, prompt, asked)
        return self._presentation

    def _present_early(self, results: list[CapturedToolResult]) -> Deltas | None:
        """Start the presenter's model, unless another role might need that call of the budget."""
        assert isinstance(self._gatherer, ModelAgent) and isinstance(self._presenter, ModelAgent)
        may_need = (self._agent.max_steps or self._gatherer.max_steps) + self._guard.max_repairs
        if self._request.meter.model_calls_left <= may_need + 2 * bool(self._guard.judge):
            return None
        presentation = self._curate(results, None)
        return self._presenter.loop(presentation.request).ask() if presentation else None

    async def _present(self, gathered: Reply) -> Events:
        """Send the widget, and then the presenter's text as far as the guard lets it out."""
        presentation = self._curate(gathered.tools, Feed.of(gathered))
        if presentation is None:
            reply = Feed().added_to(replace(gathered, text="", ui=None, rejected=[]))
            yield DoneEvent(self._finish(reply, gathered, None))
            return
        primary = primary_result(gathered.tools)
        # Agents that have made a feed have also applied their own policy to the widget.
        is_allowed = gathered.feed is None or gathered.ui == primary.ui
        ui = primary.ui if self._agent.ui_policy is UIPolicy.FORWARD and is_allowed else None
        if ui:
            yield WidgetEvent(ui, primary)
        # The guard runs inside the presenter's callbacks, so they hear what it has released,
        # unless an outer agent may yet stop that.
        request = presentation.request._replace(is_held=self._is_held_outside)
        events = _run_in_role(self._presenter, request, partial(self._guarded, presentation))
        async with aclosing(events):
            async for event in events:
                if event.type == "done":
                    reply = replace(event.reply, ui=ui)
                    event = DoneEvent(self._finish(reply, gathered, presentation.feed.shown))
                yield event

    def _guarded(self, presentation: Presentation, present: Work, request: Request) -> Events:
        """Run the presenter through the guard, which may run it again for a repair."""
        feed, given = presentation.feed, [presentation.prompt, *self._instructions]
        sees_history = self._agent.presenter_input == "conversation"
        sources = sources_for(
            self._request, self._presenter, given, feed, self._tools, sees_history=sees_history
        )
        messages = turn_messages(request.question)
        base = Reply(text="", outcome="unchecked", messages=messages, tools=feed.results)
        held = request._replace(
            is_held=self._request.is_held, has_workings=self._guard.show_working
        )
        return self._guard.filter(
            lambda note: present(held._replace(note=note)), sources, feed.added_to(base)
        )

    def _finish(self, reply: Reply, gathered: Reply, shown: ShownFeed | None) -> Reply:
        """Add the messages for the history, and what was rejected before the presenter wrote."""
        is_repaired = self._rejected and reply.outcome == "grounded"
        reply = replace(
            reply,
            outcome="repaired" if is_repaired else reply.outcome,
            rejected=self._rejected + gathered.rejected + reply.rejected,
        )
        shown = None if self._guard.on_ungrounded == "off" else shown or ShownFeed()
        return with_messages(reply, gathered.messages[:-1], shown)


def _run_in_role(
    agent: BuiltinAgent, request: Request, middleware: Middleware | None = None
) -> Events:
    """Run a gatherer or a presenter. One that is not a model gets its prompt on a copy."""
    role, now = request.role or Role(), request.context.now
    if role.prompt is not None and not agent.takes_roles:
        prompt = prompts.gatherer_prompt(role.prompt) if role.name == "gatherer" else role.prompt
        prompt += role.prompt_suffix
        # As in agent-squad, a presenter gets its prompt word for word, unless a time was given.
        if now or role.name == "gatherer":
            prompt = prompts.with_time(prompts.with_date(prompt, now), now)
        agent = as_builtin(with_prompt(agent.unwrapped, prompt))
    return agent.inner_events(request, middleware)


def _guard_of(
    settings: GroundedAgent | GroundedAgentOptions, *, show_working: bool = False
) -> Guard:
    return Guard(
        on_ungrounded=settings.on_ungrounded,
        max_repairs=settings.max_repairs,
        fallback=settings.fallback,
        checks=settings.checks,
        show_working=show_working,
        judge=settings.judge,
    )


def _are_models(*agents: Agent) -> bool:
    return all(isinstance(as_builtin(agent), ModelAgent) for agent in agents)


def _presents_early(agent: GroundedAgent) -> bool:
    is_wanted = is_hosted(agent.presenter) if agent.present_early is None else agent.present_early
    return is_wanted and _are_models(agent.gatherer, agent.presenter)


def _read_gatherer(
    given: str | Model | Agent, tools: AgentTools, instructions: str | None
) -> Agent:
    """Return the gatherer as an agent, or raise if it does not fit the tools or instructions."""
    gatherer = as_builtin(_as_agent(given, "Gatherer"))
    require_pausable(gatherer, tools)
    ours, theirs = [tool.name for tool in tools.tools], tools_within(gatherer)
    if gatherer.takes_roles:
        if missing := [name for name in theirs if name not in ours]:
            raise ConfigurationError(
                f"The gatherer has the tool {missing[0]}, but tools= does not."
            )
        return gatherer.unwrapped
    if instructions:
        _require_promptable(gatherer.unwrapped, "instructions")
    are_known = not any(isinstance(inner, AgentAdapter) for inner in agents_within(gatherer))
    if are_known and (unused := [name for name in ours if name not in theirs]):
        raise ConfigurationError(f"No agent of {gatherer.name} has the tool {unused[0]}.")
    return gatherer.unwrapped


def _read_presenter(given: str | Model | Agent | None, gatherer: Agent) -> Agent:
    """Return the presenter as an agent. By default it is the gatherer's model."""
    if given is None:
        if (model := model_within(as_builtin(gatherer))) is None:
            raise ConfigurationError("This gatherer has no model to share. Pass presenter=.")
        options = ModelAgentOptions("Presenter", streaming=gatherer.is_streaming_enabled())
        return ModelAgent(model, options)
    presenter = _as_agent(given, "Presenter")
    _require_promptable(presenter, "the presenter's prompt")
    return presenter


def _as_agent(given: str | Model | Agent, name: str) -> Agent:
    if isinstance(given, Agent):
        return given
    prompt = {"template": prompts.DEFAULT_INSTRUCTIONS}
    return ModelAgent(resolve_model(given), ModelAgentOptions(name, custom_system_prompt=prompt))


def _require_promptable(agent: Agent, prompt: str) -> None:
    if not hasattr(agent, "set_system_prompt"):
        raise ConfigurationError(f"{type(agent).__name__} needs set_system_prompt, for {prompt}.")


if not TYPE_CHECKING:
    __getattr__ = explain_missing_names(__name__)
