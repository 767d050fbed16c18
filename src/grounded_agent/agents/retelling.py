"""The last word of a chain or a supervisor, checked against what its members found."""

from contextlib import aclosing
from dataclasses import replace

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.composed_agent import ComposedAgent
from grounded_agent.agents.findings import Findings
from grounded_agent.agents.gating import checked
from grounded_agent.agents.grounds import Grounds
from grounded_agent.agents.model_agent import is_plain
from grounded_agent.agents.parts import tools_within
from grounded_agent.agents.policy import UNCHECKED
from grounded_agent.agents.roles import NO_TOOLS, events_of
from grounded_agent.agents.streaming_agent import has_our_loop
from grounded_agent.agents.streams import Screen
from grounded_agent.agents.turn import Turn, answered
from grounded_agent.errors import TooLargeError
from grounded_agent.grounding.prompts import presenter_message
from grounded_agent.grounding.shown import shown_by
from grounded_agent.threads import run_in_thread
from grounded_agent.types import DoneEvent, Reply, TextEvent, WidgetEvent
from grounded_agent.types.events import Events
from grounded_agent.types.feeds import Feed


class Retelling:
    def __init__(
        self, owner: ComposedAgent, turn: Turn, findings: Findings, writer: Agent, asked: Turn
    ) -> None:
        """`turn` is the owner's, and `asked` is the writer's."""
        self._owner, self._turn, self._findings, self._writer = owner, turn, findings, writer
        checks_itself = False
        if has_our_loop(writer) and writer.policy.mode == owner.policy.mode:
            ours, its = owner.policy.checks, writer.policy.checks
            checks_itself = its == ours if owner.has_own_checks else its.strict >= ours.strict
        self._policy = UNCHECKED if checks_itself or turn.gathers else owner.policy
        self._asked = asked._replace(is_held=turn.is_held or self._policy.holds)
        self._tools = tools_within(owner)
        self._widget_sent: WidgetEvent | None = None
        self._drafted: Reply | None = None

    def events(self) -> Events:
        if self._turn.is_held:  # not even the released text is for the writer's callbacks
            return self._screen(events_of(self._writer, self._asked))
        return events_of(self._writer, self._asked, self._screen)

    async def _screen(self, draft: Events) -> Events:
        """The evidence is whole only after the writer's last call, so until then its text waits."""
        may_call = not is_plain(self._writer) or self._writer.tools.offered
        if may_call or not self._policy.holds:
            async with aclosing(self._drafting(draft)) as events:
                async for event in events:
                    yield event
        if self._drafted and self._drafted.approvals:
            yield DoneEvent(self._drafted)
            return
        async with aclosing(
            self._checking(_said(self._drafted) if self._drafted else draft)
        ) as events:
            async for event in events:
                yield event

    async def _drafting(self, draft: Events) -> Events:
        """Run the writer to its end. Its text goes out only where none is held."""
        async with aclosing(draft):
            async for event in draft:
                if event.type == "done":
                    self._drafted = event.reply
                    if not event.reply.approvals:
                        self._findings.add_link(event.reply, self._tools)
                elif event.type == "widget":
                    self._findings.widget = event
                elif event.type != "text":
                    yield event
                elif not self._policy.holds:
                    if widget := self._new_widget():
                        yield widget
                    yield event

    async def _checking(self, draft: Events) -> Events:
        findings = self._findings
        reply = self._drafted or Reply(text="", outcome="direct", messages=[])
        reply = replace(reply, tools=findings.results, rejected=[])
        # Only a plain agent can be asked again with its tools taken away.
        policy = self._policy if is_plain(self._writer) else replace(self._policy, max_repairs=0)

        def attempt(note: str, screen: Screen | None) -> Events:
            events = self._again(note) if note else draft
            return screen(events) if screen else events

        if not self._owner.policy.words.undone(findings.results):  # or fixed words are the reply
            if widget := self._new_widget():
                yield widget
            grounds = Grounds(
                self._turn,
                self._writer,
                findings.prompts,
                self._tools,
                findings.results,
                findings.feed,
            )
            async with aclosing(checked(policy, grounds, attempt, reply)) as events:
                async for event in events:
                    if event.type == "done":
                        reply = event.reply
                    elif policy.holds:
                        yield event
        yield DoneEvent(await concluded(self._turn, findings, reply))

    def _new_widget(self) -> WidgetEvent | None:
        widget, sent = self._findings.widget, self._widget_sent
        self._widget_sent = widget
        return None if widget and sent and sent.ui == widget.ui else widget

    def _again(self, note: str) -> Events:
        """A writer that had tools is shown the feed in their place."""
        assert is_plain(self._writer)
        turn = self._asked._replace(note=note, resumed=None)
        if self._writer.tools.offered and (feed := self._findings.feed):
            turn = turn._replace(
                question=presenter_message("question_and_data", turn.question, feed, [])
            )
        return events_of(self._writer.as_lead(NO_TOOLS, "", 1), turn)


async def concluded(turn: Turn, findings: Findings, reply: Reply) -> Reply:
    """A composed agent's reply, with all its members' results."""
    results = findings.results
    try:
        shown = await run_in_thread(lambda: shown_by(findings.feed, results))
    except TooLargeError:
        shown = Feed()
    question, *steps = turn.steps(results)
    question.content += findings.exchanges
    return replace(
        reply,
        outcome="unchecked" if results and reply.outcome == "direct" else reply.outcome,
        messages=answered([question, *steps], shown, reply),
        tools=results,
        feed=findings.feed if results else None,
        ui=findings.widget.ui if findings.widget else None,
        rejected=findings.rejected + reply.rejected,
    )


async def _said(reply: Reply) -> Events:
    yield TextEvent(reply.text)
    yield DoneEvent(reply)
