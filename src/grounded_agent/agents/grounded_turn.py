"""The grounded turn: gather, curate, present, and let out only what passes the check."""

from collections.abc import Callable
from contextlib import aclosing, closing
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from grounded_agent.agents.gating import Gating
from grounded_agent.agents.history import last_turns, text_only
from grounded_agent.agents.model_agent import ModelAgent
from grounded_agent.agents.roles import gather, present
from grounded_agent.agents.turn import Turn
from grounded_agent.check import Evidence
from grounded_agent.check.conversation import add_feed, add_history
from grounded_agent.errors import BadReplyError
from grounded_agent.grounding import prompts
from grounded_agent.grounding.curators import make_feed, primary_result
from grounded_agent.grounding.gate import Gate
from grounded_agent.grounding.shown import shown_by
from grounded_agent.types import (
    ConversationMessage,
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

if TYPE_CHECKING:
    from grounded_agent.agents.grounded_agent import GroundedAgent


class GroundedTurn:
    def __init__(self, agent: "GroundedAgent", turn: Turn) -> None:
        self._agent, self._mode = agent, agent.on_ungrounded
        self._holds = self._mode in ("repair", "raise")
        history = last_turns(turn.history, agent.max_history_turns)
        self._turn = replace(turn, history=history, drafts=self._holds or turn.drafts)
        self._usage = Usage()
        self._rejected: list[Rejection] = []
        self._shown = Feed()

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
            if gathered.tools:
                break
            if not (gathered.text.strip() or self._rejected):
                notes.append(self._asking_again(gathered, notes))
            elif reply := await self._direct(gathered):
                yield TextEvent(reply.text, tuple(reply.claims))
                yield DoneEvent(reply)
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
        work = gather(agent.gatherer, turn, agent.instructions, agent.tools, agent.max_steps)
        async with aclosing(work) as events:
            async for event in events:
                if event.type == "done":
                    reply = event.reply
                    self._usage += reply.usage
                    if self._knows_closing_word:
                        reply = replace(reply, text=prompts.without_closing_word(reply.text))
                    yield DoneEvent(reply)
                elif event.type != "text":
                    yield event

    def _asking_again(self, gathered: Reply, notes: list[str]) -> str:
        """It may close without a call or an answer, as after "that's all"."""
        if self._knows_closing_word and prompts.ASK_AGAIN not in notes:
            return prompts.ASK_AGAIN
        why = " before its token limit. Raise that limit" if gathered.truncated else ""
        name = self._agent.name
        raise BadReplyError(f"The gatherer of {name} neither called a tool nor answered{why}.")

    async def _direct(self, gathered: Reply) -> Reply | None:
        """The gatherer's own text as the reply. None if it is to look things up first."""
        if self._mode == "off":
            return self._finished(gathered, gathered.text)
        history = [self._turn.question, *(message.content for message in self._turn.history)]
        outputs = [o.content for message in self._turn.history for o in message.tool_outputs]
        with closing(Gate(lambda: self._evidence([], True), history, withheld=outputs)) as gate:
            if not self._holds:
                return await self._flagged(gathered, gathered.text, gate)
            repairs = None if self._mode == "raise" else 1
            gating = Gating(gate, [], self._agent.fallback, repairs)
            gating.rejected = self._rejected
            await gate.feed(gathered.text)
            await gate.finish(is_cut=gathered.truncated)
            if gate.is_shut:
                gate.retract()  # nothing of it has gone out
            await gating.settle()
            return self._gated(gathered, gating) if gating.is_finished else None

    async def _present(self, gathered: Reply) -> Events:
        agent, turn = self._agent, self._turn
        primary = primary_result(gathered.tools)
        ui = primary.ui if agent.ui_policy is UIPolicy.FORWARD else None
        if ui:
            yield WidgetEvent(ui, primary)
        feed = make_feed(agent.curate, gathered.tools, agent.tools.offered)
        gathered = replace(gathered, feed=feed, ui=ui)
        prompt = agent.presenter_prompt.resolve(primary.name)
        earlier = text_only(turn.history)
        message = prompts.presenter_message(agent.presenter_input, turn.question, feed, earlier)

        def attempt(note: str, screen: Callable[[Events], Events] | None) -> Events:
            return present(agent.presenter, replace(turn, note=note), prompt, message, screen)

        gate = None if self._mode == "off" else self._gate_for(gathered, feed, prompt)
        repairs = None if self._mode == "raise" else agent.max_repairs
        gating = (
            Gating(gate, gathered.tools, agent.fallback, repairs) if gate and self._holds else None
        )
        try:
            note = ""
            while True:
                async with aclosing(attempt(note, gating.screen if gating else None)) as events:
                    async for event in events:
                        if event.type == "done":
                            presented = event.reply
                        elif event.type == "text":
                            yield event
                self._usage += presented.usage
                if gating is None or gating.is_finished:
                    break
                note = prompts.repair_note(gating.text, gating.rejected)
                await gating.gate.reopen()
            gathered = replace(gathered, truncated=presented.truncated)
            if gate:
                await gate.ready()
            if gating:
                self._rejected += gating.rejected
                reply = self._gated(gathered, gating)
            elif gate:
                reply = await self._flagged(gathered, presented.text, gate)
            else:
                reply = self._finished(gathered, presented.text)
        finally:
            if gate:
                gate.close()
        yield DoneEvent(reply)

    def _gate_for(self, gathered: Reply, feed: str, prompt: str) -> Gate:
        has_history = self._agent.presenter_input == "conversation"

        def evidence() -> Evidence:
            self._shown = shown_by(feed, gathered.tools)
            found = self._evidence([prompt], has_history)
            for result in gathered.tools:
                if tool := self._agent.tools.offered.get(result.name):
                    for schema in tool.result_schema(result.result):
                        found.add_schema(schema)
            return found

        results = [result.structured_content or result.content for result in gathered.tools]
        history = [message.content for message in self._turn.history if has_history]
        return Gate(evidence, [feed, results, history, self._turn.question], feed=feed)

    def _evidence(self, own_prompts: list[str], has_history: bool) -> Evidence:
        agent, turn = self._agent, self._turn
        evidence = Evidence.at(turn.now or datetime.now())
        add_feed(evidence, self._shown)
        instructions = agent.instructions or getattr(agent.gatherer, "system_prompt", "")
        for prompt in (*own_prompts, instructions):
            evidence.add_prompt(prompt if isinstance(prompt, str) else "")
        if turn.now and not own_prompts:
            evidence.add_prompt(f"The time is {turn.now:%H:%M}.")
        add_history(evidence, turn.history if has_history else ())
        evidence.add_question(turn.question)
        return evidence

    async def _flagged(self, gathered: Reply, text: str, gate: Gate) -> Reply:
        claims = await gate.claims_in(text)
        reply = replace(self._finished(gathered, text), claims=claims)
        if gate.is_broken:
            return replace(reply, outcome="unchecked")
        if not all(claim.ok for claim in claims):
            return replace(reply, outcome="flagged")
        return replace(reply, outcome="grounded" if gathered.tools else "direct")

    def _gated(self, gathered: Reply, gating: Gating) -> Reply:
        reply = replace(self._finished(gathered, gating.text), claims=gating.claims)
        if gating.fell_back:
            return replace(reply, outcome="fallback")
        if self._rejected:
            return replace(reply, outcome="repaired")
        return replace(reply, outcome="grounded" if gathered.tools else "direct")

    def _finished(self, gathered: Reply, text: str) -> Reply:
        """With the messages for the history, where the feed travels with the last outputs."""
        steps = gathered.messages[1:-1]
        if steps and self._mode != "off":
            steps[-1] = ConversationMessage("user", [*steps[-1].content, self._shown.block()])
        question = ConversationMessage("user", self._turn.question)
        answer = ConversationMessage("assistant", text, truncated=gathered.truncated)
        messages = [question, *steps, answer]
        return replace(
            gathered, text=text, messages=messages, usage=self._usage, rejected=self._rejected
        )
