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
from grounded_agent.types import DoneEvent, Event, Reply, TextEvent, Usage, WidgetEvent
from grounded_agent.types.events import Events
from grounded_agent.types.feeds import Feed


class Retelling:
    def __init__(
        self, owner: ComposedAgent, turn: Turn, findings: Findings, writer: Agent, asked: Turn
    ) -> None:
        """`turn` is the owner's, and `asked` is the writer's."""
        self._owner, self._turn, self._findings, self._writer = owner, turn, findings, writer
        checks_itself = has_our_loop(writer) and writer.policy.mode == owner.policy.mode
        self._policy = UNCHECKED if checks_itself or turn.gathers else owner.policy
        self._asked = replace(asked, drafts=turn.drafts or self._policy.holds)
        self._tools = tools_within(owner)
        self._widget_sent: WidgetEvent | None = None
        self._made_calls = False

    def events(self) -> Events:
        if self._turn.drafts:  # not even the released text is for the writer's callbacks
            return self._screen(events_of(self._writer, self._asked))
        return events_of(self._writer, self._asked, self._screen)

    async def _screen(self, draft: Events) -> Events:
        """The evidence is whole only after the writer's last call, so until then its text waits."""
        holds, writer = self._policy.holds, self._writer
        found = Reply(text="", outcome="direct", messages=[])
        may_call = not is_plain(writer) or writer.tools.offered
        if may_call or not holds:
            async with aclosing(draft):
                async for event in draft:
                    if event.type == "done":
                        found = event.reply
                    else:
                        for passed in self._passed_on(event):
                            yield passed
            if found.approvals:
                yield DoneEvent(replace(found, usage=found.usage + self._findings.usage))
                return
            self._findings.add(found, self._tools)
            draft = _said(found)

        found = replace(
            found, tools=self._findings.results, usage=self._findings.usage, rejected=[]
        )
        if not self._owner.policy.words.undone(found.tools):  # or else fixed words are the reply
            for widget in self._new_widget():
                yield widget
            async with aclosing(self._checked(draft, found)) as events:
                async for event in events:
                    if event.type == "done":
                        found = event.reply
                    elif holds:
                        yield event
        yield DoneEvent(await concluded(self._turn, self._findings, found))

    def _passed_on(self, event: Event) -> list[Event]:
        if event.type == "widget":
            self._findings.widget = event
            return []
        if event.type == "text":
            return [] if self._policy.holds else [*self._new_widget(), event]
        self._made_calls = True
        return [event]

    def _new_widget(self) -> list[WidgetEvent]:
        widget, sent = self._findings.widget, self._widget_sent
        self._widget_sent = widget
        return [widget] if widget and not (sent and sent.ui == widget.ui) else []

    def _checked(self, draft: Events, found: Reply) -> Events:
        findings, policy = self._findings, self._policy
        if self._made_calls and not is_plain(self._writer):
            policy = replace(policy, max_repairs=0)  # asking it again would run its tools again

        def attempt(note: str, screen: Screen | None) -> Events:
            events = self._again(note) if note else draft
            return screen(events) if screen else events

        grounds = Grounds(
            self._turn, findings.prompts, self._tools, findings.results, findings.feed
        )
        return checked(policy, grounds, attempt, found)

    def _again(self, note: str) -> Events:
        """With no tools. A writer that had called some is shown the feed in their place."""
        writer, turn = self._writer, replace(self._asked, note=note, resumed=None)
        if is_plain(writer):
            writer = writer.as_lead(NO_TOOLS, "", 1)
        if self._made_calls:
            question = presenter_message(
                "question_and_data", turn.question, self._findings.feed, []
            )
            turn = replace(turn, question=question)
        return events_of(writer, turn)


async def concluded(turn: Turn, findings: Findings, reply: Reply) -> Reply:
    """A composed agent's reply, with all its members' results."""
    results = findings.results
    try:
        shown = await run_in_thread(lambda: shown_by(findings.feed, results))
    except TooLargeError:
        shown = Feed()
    question, *steps = turn.steps([results] if results else [])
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
    yield DoneEvent(replace(reply, usage=Usage()))
