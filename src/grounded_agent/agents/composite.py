"""What a chain and a supervisor share: their members' results, and a guarded final answer."""

import copy
from collections.abc import Container, Iterable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, field, replace
from typing import Self

from grounded_agent.agents.adapter import AgentAdapter, as_builtin, require_pausable
from grounded_agent.agents.agent import Agent, AgentOptions
from grounded_agent.agents.builtin import (
    BuiltinAgent,
    Components,
    Work,
    prompts_within,
    tools_within,
)
from grounded_agent.agents.evidence import sources_for
from grounded_agent.agents.history import turn_messages, with_messages
from grounded_agent.agents.model_agent import ModelAgent, is_hosted
from grounded_agent.agents.request import Request, Role, State, Upstream
from grounded_agent.budget import Budget, read_budget
from grounded_agent.check import Checks
from grounded_agent.errors import ConfigurationError, TooLargeError
from grounded_agent.grounding.feed import Feed, make_feed
from grounded_agent.grounding.prompts import presenter_message
from grounded_agent.guard.fallback import FallbackChoice, failed_actions
from grounded_agent.guard.gate import OnUngrounded
from grounded_agent.guard.guard import MODES, NO_GUARD, Guard
from grounded_agent.guard.judge import JudgeChoice, read_judge
from grounded_agent.models import Model
from grounded_agent.models.names import resolve_model
from grounded_agent.options import read_switch
from grounded_agent.storage.saved import discard
from grounded_agent.threads import run_in_thread, run_in_thread_if
from grounded_agent.tools.toolset import NO_TOOLS
from grounded_agent.types import CapturedToolResult, DoneEvent, Rejection, Reply, WidgetEvent
from grounded_agent.types.events import Events, replay
from grounded_agent.types.feeds import ShownFeed
from grounded_agent.types.large import is_large
from grounded_agent.types.messages import Block


@dataclass(kw_only=True)
class CompositeAgentOptions(AgentOptions):
    on_ungrounded: OnUngrounded | None = None
    """For the final text. This and the next two default to those of the strictest member."""
    max_repairs: int | None = None
    fallback: FallbackChoice | None = None
    budget: Budget | None = None
    checks: Checks | None = None
    """By default those of the strictest member, and what any member allows."""
    show_working: bool | None = None
    """Ask the final text's writer for workings. By default, if it is a hosted model."""
    judge: JudgeChoice | None = None
    """For the final text. By default that of the first member that has one."""


class CompositeAgent(BuiltinAgent):
    """An agent that is made of others, its members."""

    def __init__(self, options: CompositeAgentOptions, members: Sequence[Agent]) -> None:
        super().__init__(options)
        self._members = list(members)
        theirs = [guard for member in map(as_builtin, members) for guard in _guards_of(member)]
        strictest = min(
            theirs,
            key=lambda guard: (MODES.index(guard.on_ungrounded), not guard.checks.strict),
            default=NO_GUARD,
        )
        allowed = dict.fromkeys(entry for guard in theirs for entry in guard.checks.allow)
        max_repairs = options.max_repairs
        judges = (guard.judge for guard in theirs if guard.on_ungrounded != "off")
        self.judge = read_judge(options.judge) or next(filter(None, judges), None)
        self._mode = options.on_ungrounded
        self._reply_guard = Guard(
            on_ungrounded=options.on_ungrounded or strictest.on_ungrounded,
            max_repairs=strictest.max_repairs if max_repairs is None else max_repairs,
            fallback=options.fallback or strictest.fallback,
            checks=options.checks or replace(strictest.checks, allow=allowed),
        )
        self._has_own_checks = options.checks is not None
        self._show_working = read_switch("show_working", options.show_working)
        self.budget = read_budget(options.budget)

    @property
    def reply_guard(self) -> Guard:
        if self.judge is None:
            return self._reply_guard
        is_off_by_default = self._reply_guard.on_ungrounded == "off" and self._mode is None
        mode = "repair" if is_off_by_default else self._reply_guard.on_ungrounded
        return self._reply_guard.replace(judge=self.judge, on_ungrounded=mode)

    def guard_for(self, writer: BuiltinAgent, request: Request) -> Guard:
        """Return the guard for a member's final text.

        It is off if the member's own guard is as strict, or if a presenter will write the reply.
        """
        ours, its = self.reply_guard, writer.reply_guard
        is_as_strict = (
            its.checks == ours.checks
            if self._has_own_checks
            else its.checks.strict >= ours.checks.strict
        )
        is_gatherer = request.role is not None and request.role.name == "gatherer"
        is_checked = is_as_strict and its.on_ungrounded == ours.on_ungrounded
        if (is_checked and ours.judge in (None, its.judge)) or is_gatherer:
            return NO_GUARD
        if not isinstance(writer, ModelAgent):  # only a model can be instructed, or asked again
            return ours.replace(max_repairs=0)
        shows = is_hosted(writer) if self._show_working is None else self._show_working
        return ours.replace(show_working=shows and ours.holds_text)

    @property
    def own_components(self) -> Components:
        return Components(list(map(as_builtin, self._members)))

    async def prepare(self) -> None:
        for member in self.own_components.agents:
            await member.prepare()
        await self.reply_guard.prepare()

    def with_model(self, model: str | Model) -> Self:
        shared = resolve_model(model)
        changed = copy.copy(self)
        changed._members = [one.with_model(shared).unwrapped for one in self.own_components.agents]
        changed.judge = self.judge and self.judge.with_model(shared)
        return changed


@dataclass
class MemberResults:
    """What the members of a composite agent have found so far in a turn."""

    prompts: list[str]
    """The application's own words to those agents, which are evidence too."""
    feed: Feed = field(default_factory=Feed)
    exchanges: list[Block] = field(default_factory=list)
    """What a lead asked its members, and their answers, for the history."""
    widget: WidgetEvent | None = None
    rejected: list[Rejection] = field(default_factory=list)
    worked_out: list[str] = field(default_factory=list)
    """The values whose workings passed a member's check, and which may so be repeated."""

    @classmethod
    async def start(cls, agent: CompositeAgent, request: Request) -> Self:
        """Return no results, or those that the members had found when the turn paused."""
        if (state := (request.resumed or {}).get("findings")) is None:
            return cls(prompts_within(agent))
        by_id = {result.id: result for result in request.context.provenance.results}
        feed = Feed.from_text("\n\n".join(state["feeds"]), [by_id[id] for id in state["results"]])
        widget: WidgetEvent | None
        if (behind := state["widget"] and by_id.get(state["widget"]["id"])) and behind.ui:
            widget = WidgetEvent(behind.ui, behind)
            await discard([state.pop("widget")])  # a second copy of that result
        else:
            saved = state["widget"]
            widget = await run_in_thread_if(is_large(saved), lambda: WidgetEvent.from_result(saved))
        return cls(
            prompts_within(agent),
            feed,
            state["exchanges"],
            widget,
            worked_out=state.get("worked_out", []),
        )

    async def paused(self, reply: Reply, **state: object) -> Reply:
        """Return a member's paused reply, with these results and the agent's own state."""
        widget = None
        if self.widget:
            widget = await run_in_thread_if(
                is_large(self.widget.result), self.widget.result.to_dict
            )
        found = {
            "results": [result.id for result in self.feed.results],
            "feeds": [self.feed.text],
            "exchanges": self.exchanges,
            "worked_out": self.worked_out,
            "widget": widget,
        }
        rejected = self.rejected + reply.rejected
        return replace(reply, rejected=rejected, paused=state | {"findings": found})

    @property
    def has_failed_action(self) -> bool:
        """Whether an action was not done. A further member could make it sound as if it was."""
        return bool(failed_actions(self.feed.results))

    def add(self, reply: Reply, tools: Container[str]) -> None:
        """Add a member's results. One with no curator has read them whole, so all of them count."""
        feed, ui = Feed.of(reply), reply.ui
        if feed is None:
            # A lead with its own `process_request` also reports its members' calls.
            known = set(map(id, self.feed.results))
            feed = make_feed([result for result in reply.tools if id(result) not in known], tools)
            ui = ui or next((result.ui for result in reversed(feed.results) if result.ui), None)
        self.feed = Feed.joined([self.feed, feed])
        self.rejected += reply.rejected
        self.worked_out += (claim.text for claim in reply.claims if claim.ok and claim.working)
        if ui:
            behind = (result for result in reply.tools if result.ui == ui)
            self.widget = WidgetEvent(ui, next(behind, CapturedToolResult("widget", ui)))

    def add_with_exchanges(self, reply: Reply, tools: Container[str]) -> None:
        """Add the results of a member that shares this history, with its own team's exchanges."""
        self.add(reply, tools)
        self.exchanges += [block for block in reply.messages[0].content if "exchange" in block]

    def member_request(self, request: Request, question: str, resumed: State | None) -> Request:
        """Return the request for a member, whose answer goes to another agent."""
        earlier = request.upstream or Upstream((), Feed())
        upstream = Upstream(
            [*earlier.prompts, *self.prompts],
            Feed.joined([earlier.feed, self.feed]),
            [*earlier.worked_out, *self.worked_out],
        )
        return request._replace(
            question=question, upstream=upstream, resumed=resumed, is_held=True, role=None
        )

    async def added_to(self, reply: Reply, request: Request) -> Reply:
        """Return the composite agent's reply, with all its members' results and its messages."""
        results = self.feed.results
        if self.feed.shown is None:
            with suppress(TooLargeError):
                await run_in_thread(self.feed.find_shown)
        steps = turn_messages(request.question, results)
        steps[0].content += self.exchanges
        reply = replace(
            self.feed.added_to(reply) if results else replace(reply, feed=None),
            outcome="unchecked" if results and reply.outcome == "direct" else reply.outcome,
            tools=results,
            ui=self.widget.ui if self.widget else None,
            rejected=self.rejected + reply.rejected,
        )
        return with_messages(reply, steps, self.feed.shown or ShownFeed())


class FinalAnswer:
    """Runs a chain's last link or a supervisor's lead, and checks its text against all results."""

    def __init__(
        self, owner: CompositeAgent, request: Request, found: MemberResults, writer: BuiltinAgent
    ) -> None:
        self._request, self._found, self._writer = request, found, writer
        self._guard, self._tools = owner.guard_for(writer, request), tools_within(owner)
        self._widget_sent: WidgetEvent | None = None

    def events(self, asked: Request) -> Events:
        """Stream the writer's answer to `asked`, and end with the owner's reply."""
        return self._writer.inner_events(
            asked._replace(is_held=self._request.is_held), self._guarded
        )

    async def _guarded(self, write: Work, asked: Request) -> Events:
        found, holds = self._found, self._guard.holds_text
        role = asked.role or Role()
        role = role._replace(prompt_suffix=role.prompt_suffix + self._guard.instructions)
        asked = asked._replace(role=role, is_held=asked.is_held or holds)
        reply = Reply(text="", outcome="direct", messages=[])
        first = write(asked)
        # The evidence is complete only after the writer's last call, so it runs to its end first.
        if self._may_call(asked) or not holds:
            async with aclosing(first):
                async for event in first:
                    if event.type == "done":
                        reply = event.reply
                    elif event.type == "widget":
                        found.widget = event
                    elif event.type != "text":
                        yield event
                    elif not holds:
                        if widget := self._new_widget():
                            yield widget
                        yield event
            if reply.approvals:
                yield DoneEvent(reply)
                return
            found.add_with_exchanges(reply, self._tools)
            first = replay(reply)

        reply = found.feed.added_to(replace(reply, tools=found.feed.results, rejected=[]))
        if not found.has_failed_action:
            if widget := self._new_widget():
                yield widget
            events = self._guard.filter(
                lambda note: write(self._for_repair(asked, note)) if note else first,
                sources_for(
                    self._request,
                    self._writer,
                    found.prompts,
                    found.feed,
                    self._tools,
                    worked_out=found.worked_out,
                ),
                reply,
            )
            async with aclosing(events):
                async for event in events:
                    if event.type == "done":
                        reply = _with_outcome_of(reply, event.reply)
                    elif holds:
                        yield event
        yield DoneEvent(await found.added_to(reply, self._request))

    def _may_call(self, asked: Request) -> bool:
        if not isinstance(self._writer, ModelAgent):
            return True
        return bool(((asked.role or Role()).tools or self._writer.tools).offered)

    def _new_widget(self) -> WidgetEvent | None:
        """Return the members' widget, unless it has been sent."""
        widget, sent = self._found.widget, self._widget_sent
        self._widget_sent = widget
        return None if widget and sent and sent.ui == widget.ui else widget

    def _for_repair(self, asked: Request, note: str) -> Request:
        """Return the request for a repair. A writer that had tools gets the feed in their place."""
        if self._may_call(asked) and (feed := self._found.feed.text):
            message = presenter_message("question_and_data", asked.question, feed, [])
            asked = asked._replace(question=message)
        role = Role(prompt_suffix=self._guard.instructions, tools=NO_TOOLS, max_steps=1)
        return asked._replace(note=note, resumed=None, role=role)


def _with_outcome_of(written: Reply, checked: Reply) -> Reply:
    """Keep a writer's own repair or fallback as the outcome, if its text has passed again."""
    has_passed = checked.outcome in ("grounded", "direct")
    is_kept = has_passed and written.outcome in ("repaired", "fallback")
    return replace(checked, outcome=written.outcome) if is_kept else checked


def _guards_of(member: BuiltinAgent) -> list[Guard]:
    return member.guards_within() if isinstance(member, AgentAdapter) else [member.reply_guard]


def read_agents(option: str, agents: Iterable[Agent]) -> list[Agent]:
    """Validate a constructor's list of agents, and return it."""
    if not isinstance(agents, Iterable) or isinstance(agents, str):
        raise ConfigurationError(f"{option} must be a list of agents, not {type(agents).__name__}.")
    for agent in (agents := list(agents)):
        if not isinstance(agent, Agent):
            raise ConfigurationError(f"{option} takes agents, not {type(agent).__name__}.")
        require_pausable(as_builtin(agent))
    return agents
