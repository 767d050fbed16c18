"""The grounded turn: gather, curate, present, and let out only what passes the check."""

from contextlib import aclosing, closing
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from grounded_agent.agents.draft import Draft
from grounded_agent.agents.gating import Gating, checked, flagged
from grounded_agent.agents.grounds import Grounds
from grounded_agent.agents.history import last_turns
from grounded_agent.agents.model_agent import ModelAgent, is_plain
from grounded_agent.agents.parts import prompts_within, tools_within
from grounded_agent.agents.roles import ask_presenter, gather, present
from grounded_agent.agents.streaming_agent import silence
from grounded_agent.agents.streams import Screen
from grounded_agent.agents.turn import Turn, answered
from grounded_agent.grounding import prompts
from grounded_agent.grounding.curators import make_feed, primary_result
from grounded_agent.models.model import Deltas
from grounded_agent.types import (
    CapturedToolResult,
    DoneEvent,
    Rejection,
    Reply,
    TextEvent,
    UIPolicy,
    WidgetEvent,
)
from grounded_agent.types.events import Events
from grounded_agent.types.feeds import Feed

if TYPE_CHECKING:
    from grounded_agent.agents.grounded_agent import GroundedAgent


class Brief(NamedTuple):
    """What the presenter is given for these results."""

    results: list[CapturedToolResult]
    feed: str
    prompt: str
    message: str


class GroundedTurn:
    def __init__(self, agent: "GroundedAgent", turn: Turn) -> None:
        self._agent, self._policy = agent, agent.policy
        self._draft = Draft(self._ask_early)
        self._turn = turn._replace(
            history=last_turns(turn.history, agent.max_history_turns),
            is_held=self._policy.holds or turn.is_held,
            draft=self._draft if _presents_early(agent) else None,
        )
        self._instructions = [agent.instructions] if agent.instructions else []
        if not (self._instructions and isinstance(agent.gatherer, ModelAgent)):
            self._instructions += prompts_within(agent.gatherer)
        self._tools = tools_within(agent.gatherer) | agent.tools.offered
        self._brief: Brief | None = None
        self._rejected: list[Rejection] = []

    async def events(self) -> Events:
        """A gatherer that answers without a call may have to try again, once for each reason."""
        notes: list[str] = []
        try:
            while True:
                async with aclosing(self._gather(notes[-1] if notes else "")) as events:
                    async for event in events:
                        if event.type == "done":
                            gathered = self._less_closing_word(event.reply)
                        elif event.type not in ("text", "widget"):
                            await self._draft.drop()  # the gatherer does need more
                            yield event
                if gathered.approvals:
                    await self._draft.drop()
                    yield DoneEvent(gathered)
                    return
                if gathered.tools:
                    break
                if not (gathered.text.strip() or self._rejected):
                    notes.append(self._asking_again(gathered, notes))
                elif reply := await self._direct(gathered):
                    yield TextEvent(reply.text, tuple(reply.claims))
                    yield DoneEvent(self._finished(reply, Feed()))
                    return
                else:
                    notes.append(prompts.LOOK_IT_UP)
            async with aclosing(self._present(gathered)) as events:
                async for event in events:
                    yield event
        finally:
            await self._draft.drop()

    @property
    def _knows_closing_word(self) -> bool:
        return isinstance(self._agent.gatherer, ModelAgent) or bool(self._agent.instructions)

    def _gather(self, note: str) -> Events:
        agent = self._agent
        turn = self._turn._replace(history=[*agent.examples, *self._turn.history], note=note)
        turn = turn._replace(resumed=None) if note else turn
        return gather(agent.gatherer, turn, agent.instructions, agent.tools, agent.max_steps)

    def _less_closing_word(self, gathered: Reply) -> Reply:
        text = gathered.text
        text = prompts.without_closing_word(text) if self._knows_closing_word else text
        return replace(gathered, text=text, claims=[], doubts=[])

    def _asking_again(self, gathered: Reply, notes: list[str]) -> str:
        """It may close without a call or an answer, as after "that's all"."""
        if self._knows_closing_word and prompts.ASK_AGAIN not in notes:
            return prompts.ASK_AGAIN
        raise silence(
            f"The gatherer of {self._agent.name} neither called a tool nor answered", gathered
        )

    async def _direct(self, gathered: Reply) -> Reply | None:
        """The gatherer's own text as the reply. None if it is to look things up first."""
        if self._policy.mode == "off":
            return gathered
        grounds = Grounds(self._turn, self._agent.gatherer, self._instructions)
        with closing(grounds.gate(self._policy)) as gate:
            if not self._policy.holds:
                return await flagged(gathered, gate)
            gating = Gating(gate, [], replace(self._policy, max_repairs=1))
            gating.rejected = list(self._rejected)
            await gate.release(gate.split(gathered.text))
            await gate.finish(is_cut=gathered.truncated)
            if gate.is_shut:
                gate.retract()  # nothing of it has gone out
            await gating.settle()
            self._rejected = [] if gating.is_finished else gating.rejected
            return gating.judged(gathered) if gating.is_finished else None

    def _brief_for(self, results: list[CapturedToolResult], curated: str | None) -> Brief:
        """A draft that is kept has had its brief made, and the curator does not run again."""
        if self._brief is None or len(self._brief.results) != len(results):
            agent, turn = self._agent, self._turn
            feed = make_feed(agent.curate, results, self._tools, curated)
            prompt = agent.presenter_prompt.resolve(primary_result(results).name)
            sees = agent.presenter_input
            message = prompts.presenter_message(sees, turn.question, feed, turn.history)
            self._brief = Brief(results, feed, prompt, message)
        return self._brief

    def _ask_early(self, results: list[CapturedToolResult]) -> Deltas | None:
        agent, turn = self._agent, self._turn
        assert is_plain(agent.gatherer) and is_plain(agent.presenter)
        may_need = (agent.max_steps or agent.gatherer.max_steps) + self._policy.max_repairs
        if self._policy.words.undone(results) or turn.meter.model_calls_left <= may_need:
            return None
        brief = self._brief_for(results, None)
        return ask_presenter(agent.presenter, turn._replace(note=""), brief.prompt, brief.message)

    async def _present(self, gathered: Reply) -> Events:
        agent, turn = self._agent, self._turn
        if self._policy.words.undone(gathered.tools):  # fixed words will be the whole reply
            yield DoneEvent(self._finished(replace(gathered, text="", feed="", ui=None), Feed()))
            return
        primary = primary_result(gathered.tools)
        # Agents that have made a feed have also applied their own policy to the widget.
        is_allowed = gathered.feed is None or gathered.ui == primary.ui
        ui = primary.ui if agent.ui_policy is UIPolicy.FORWARD and is_allowed else None
        if ui:
            yield WidgetEvent(ui, primary)
        results, feed, prompt, message = self._brief_for(gathered.tools, gathered.feed)

        def attempt(note: str, screen: Screen | None) -> Events:
            return present(agent.presenter, turn._replace(note=note), prompt, message, screen)

        sees_history = agent.presenter_input == "conversation"
        told = [prompt, *self._instructions]
        grounds = Grounds(turn, agent.presenter, told, self._tools, results, feed, sees_history)
        found = replace(gathered, feed=feed, ui=ui, outcome="unchecked", rejected=[])
        async with aclosing(checked(self._policy, grounds, attempt, found)) as events:
            async for event in events:
                yield (
                    DoneEvent(self._finished(event.reply, grounds.shown))
                    if event.type == "done"
                    else event
                )

    def _finished(self, reply: Reply, shown: Feed) -> Reply:
        """With the messages for the history, and with what a turn with no call had rejected."""
        messages = answered(
            reply.messages[:-1], None if self._policy.mode == "off" else shown, reply
        )
        is_repaired = self._rejected and reply.outcome == "grounded"
        return replace(
            reply,
            messages=messages,
            outcome="repaired" if is_repaired else reply.outcome,
            rejected=[*self._rejected, *reply.rejected],
        )


def _presents_early(agent: "GroundedAgent") -> bool:
    if not (is_plain(agent.gatherer) and is_plain(agent.presenter)):
        return False
    return agent.presenter.model.is_hosted if agent.present_early is None else agent.present_early
