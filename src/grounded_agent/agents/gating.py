"""One reply on its way through the gate: what is released, repaired, raised or replaced."""

import logging
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import replace

from grounded_agent.agents.grounds import Grounds
from grounded_agent.agents.policy import Policy
from grounded_agent.agents.streams import Screen
from grounded_agent.errors import UngroundedError
from grounded_agent.grounding.fallback import Fallback
from grounded_agent.grounding.gate import Gate
from grounded_agent.grounding.prompts import repair_note
from grounded_agent.types import (
    CapturedToolResult,
    Claim,
    ConversationMessage,
    DoneEvent,
    Rejection,
    Reply,
    TextEvent,
)
from grounded_agent.types.events import Events
from grounded_agent.types.reply import Outcome

log = logging.getLogger(__name__)

Attempt = Callable[[str, Screen | None], Events]
"""Writes the reply, given a note on what to put right, and through a screen if there is one."""


async def checked(policy: Policy, grounds: Grounds, attempt: Attempt, found: Reply) -> Events:
    """The text that may go out, and then `found` with that text, its claims and its outcome."""
    gate = None if policy.mode == "off" else grounds.gate(policy)
    gating = Gating(gate, grounds.results, policy) if gate and policy.holds else None
    try:
        note = ""
        while True:
            async with aclosing(attempt(note, gating.screen if gating else None)) as events:
                async for event in events:
                    if event.type == "done":
                        written = event.reply
                    elif event.type == "text":
                        yield event
            found = replace(found, text=written.text, truncated=written.truncated)
            if gating is None or gating.is_finished:
                break
            note = repair_note(gating.text, gating.rejected)
            await gating.gate.reopen()
        if gate:
            await gate.ready()
            found = gating.judged(found) if gating else await flagged(found, gate)
    finally:
        if gate:
            gate.close()
    yield DoneEvent(found)


async def flagged(reply: Reply, gate: Gate) -> Reply:
    """The reply with the claims of its text, which was not held."""
    claims, doubts = await gate.findings_in(reply.text)
    gate.judged += claims
    outcome: Outcome = _passed(reply) if all(claim.ok for claim in claims) else "flagged"
    outcome = "unchecked" if gate.is_broken else outcome
    return replace(reply, claims=claims, doubts=doubts, outcome=outcome)


def _passed(reply: Reply) -> Outcome:
    return "grounded" if reply.tools else "direct"


class Gating:
    def __init__(self, gate: Gate, results: Sequence[CapturedToolResult], policy: Policy) -> None:
        self.gate, self._results, self._policy = gate, results, policy
        self._ending: TextEvent | None = None
        self.rejected: list[Rejection] = []
        self.is_finished = False

    @property
    def text(self) -> str:
        return self.gate.text + (self._ending.text if self._ending else "")

    @property
    def claims(self) -> list[Claim]:
        return [*self.gate.claims, *(self._ending.claims if self._ending else ())]

    @property
    def fell_back(self) -> bool:
        return self._ending is not None

    def judged(self, reply: Reply) -> Reply:
        """The reply with what was released."""
        passed: Outcome = "repaired" if self.rejected else _passed(reply)
        outcome: Outcome = "fallback" if self.fell_back else passed
        return replace(
            reply,
            text=self.text,
            claims=self.claims,
            doubts=self.gate.doubts,
            outcome=outcome,
            rejected=self.rejected,
        )

    async def screen(self, attempt: Events) -> Events:
        """The events of one attempt, with only the text that may go out. A failure stops it."""
        gate = self.gate
        reply = Reply(text="", outcome="unchecked", messages=[])
        async with aclosing(attempt):
            async for event in attempt:
                if event.type == "text":
                    if not (passages := gate.split(event.text)):
                        continue
                    released = await gate.release(passages)
                elif event.type == "done":
                    reply = event.reply
                    released = await gate.finish(is_cut=reply.truncated)
                else:
                    continue
                for passage in released:
                    yield passage
                if gate.is_shut:
                    break
        await self.settle()
        if self._ending:
            yield self._ending
        answer = ConversationMessage("assistant", self.text, truncated=reply.truncated)
        yield DoneEvent(replace(reply, text=self.text, messages=[*reply.messages[:-1], answer]))

    async def settle(self) -> None:
        """Decide what follows an attempt: a repair, the fallback, or nothing more."""
        gate = self.gate
        if gate.rejection:
            self.rejected.append(gate.rejection)
            if self._policy.mode == "raise":
                raise UngroundedError([claim for claim in gate.rejection.claims if not claim.ok])
        says_nothing = gate.awaits_repair or (bool(self.rejected) and not gate.text.strip())
        is_spent = len(self.rejected) > self._policy.max_repairs
        if gate.rejection and not (is_spent or gate.is_broken):
            return
        self.is_finished = True
        if gate.is_shut or says_nothing:
            self._ending = await self._fallback_event()

    async def _fallback_event(self) -> TextEvent:
        gate, choice, words = self.gate, self._policy.fallback, self._policy.words
        gap = "" if not gate.text.strip() else "\n" if gate.text.endswith("\n") else "\n\n"
        claims: list[Claim] = []
        text = choice if isinstance(choice, str) else words.without_values(self._results)
        try:
            if isinstance(choice, Fallback) and not gate.is_broken:
                text = choice.text(gate.cells, self._results)
                found, _ = await gate.findings_in(gap + text)
                claims = [claim for claim in found if claim.ok]
            elif callable(choice) and self.rejected:
                text = choice(self.rejected[-1]).strip() or text
        except Exception:
            log.exception("The fallback failed")
        return TextEvent(gap + text, tuple(claims))
