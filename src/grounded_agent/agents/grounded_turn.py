"""The grounded turn: gather, curate, present, and let out only what passes the check."""

from contextlib import aclosing, closing
from dataclasses import replace
from typing import TYPE_CHECKING

from grounded_agent.agents.gating import Gating, checked, flagged
from grounded_agent.agents.grounds import Grounds
from grounded_agent.agents.history import last_turns
from grounded_agent.agents.model_agent import ModelAgent
from grounded_agent.agents.parts import prompts_within, tools_within
from grounded_agent.agents.roles import gather, present
from grounded_agent.agents.streaming_agent import silence
from grounded_agent.agents.streams import Screen
from grounded_agent.agents.turn import Turn, answered
from grounded_agent.grounding import prompts
from grounded_agent.grounding.curators import make_feed, primary_result
from grounded_agent.types import (
    DoneEvent,
    Rejection,
    Reply,
    TextEvent,
    UIPolicy,
    Usage,
    WidgetEvent,
)
from grounded_agent.types.events import Events
from grounded_agent.types.feeds import Feed
from grounded_agent.types.messages import text_only

if TYPE_CHECKING:
    from grounded_agent.agents.grounded_agent import GroundedAgent


class GroundedTurn:
    def __init__(self, agent: "GroundedAgent", turn: Turn) -> None:
        self._agent, self._policy = agent, agent.policy
        history = last_turns(turn.history, agent.max_history_turns)
        self._turn = replace(turn, history=history, drafts=self._policy.holds or turn.drafts)
        self._instructions = [agent.instructions] if agent.instructions else []
        if not (self._instructions and isinstance(agent.gatherer, ModelAgent)):
            self._instructions += prompts_within(agent.gatherer)
        self._usage = Usage()
        self._rejected: list[Rejection] = []

    async def events(self) -> Events:
        """A gatherer that answers without a call may have to try again, once for each reason."""
        notes: list[str] = []
        while True:
            async with aclosing(self._gather(notes[-1] if notes else "")) as events:
                async for event in events:
                    if event.type == "done":
                        gathered = event.reply
                    else:
                        yield event
            if gathered.approvals:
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

    @property
    def _knows_closing_word(self) -> bool:
        return isinstance(self._agent.gatherer, ModelAgent) or bool(self._agent.instructions)

    async def _gather(self, note: str) -> Events:
        """The gatherer's calls, their results and its reply. Its text is held back."""
        agent = self._agent
        turn = replace(self._turn, history=[*agent.examples, *self._turn.history], note=note)
        turn = replace(turn, resumed=None) if note else turn
        work = gather(agent.gatherer, turn, agent.instructions, agent.tools, agent.max_steps)
        async with aclosing(work) as events:
            async for event in events:
                if event.type == "done":
                    self._usage += event.reply.usage
                    text = event.reply.text
                    if self._knows_closing_word:
                        text = prompts.without_closing_word(text)
                    yield DoneEvent(replace(event.reply, text=text, usage=self._usage, claims=[]))
                elif event.type not in ("text", "widget"):
                    yield event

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
        with closing(Grounds(self._turn, self._instructions).gate()) as gate:
            if not self._policy.holds:
                return await flagged(gathered, gate)
            repairs = None if self._policy.mode == "raise" else 1
            gating = Gating(gate, [], self._policy.fallback, repairs)
            gating.rejected = list(self._rejected)
            await gate.feed(gathered.text)
            await gate.finish(is_cut=gathered.truncated)
            if gate.is_shut:
                gate.retract()  # nothing of it has gone out
            await gating.settle()
            self._rejected = [] if gating.is_finished else gating.rejected
            return gating.judged(gathered) if gating.is_finished else None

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
        tools = tools_within(agent.gatherer) | agent.tools.offered
        feed = make_feed(agent.curate, gathered.tools, tools, gathered.feed)
        prompt = agent.presenter_prompt.resolve(primary.name)
        earlier = text_only(turn.history)
        message = prompts.presenter_message(agent.presenter_input, turn.question, feed, earlier)

        def attempt(note: str, screen: Screen | None) -> Events:
            return present(agent.presenter, replace(turn, note=note), prompt, message, screen)

        sees_history = agent.presenter_input == "conversation"
        grounds = Grounds(
            turn, [prompt, *self._instructions], tools, gathered.tools, feed, sees_history
        )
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
