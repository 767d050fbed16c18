"""The gate: text goes out a passage at a time, once its claims have passed."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from typing import TypeVar

from grounded_agent.check import Checked, Checker, Evidence
from grounded_agent.check.evidence import Cell
from grounded_agent.check.evidence.limits import size_of
from grounded_agent.check.language import ENGLISH
from grounded_agent.check.language.folding import WORD, fold
from grounded_agent.check.reading.passages import Passage, Splitter
from grounded_agent.errors import TooLargeError
from grounded_agent.grounding.continuation import is_an_apology, is_false_start
from grounded_agent.telemetry import Span
from grounded_agent.threads import run_in_thread
from grounded_agent.types import Claim, Rejection, TextEvent

log = logging.getLogger(__name__)

T = TypeVar("T")

INLINE_CHARS = 20_000
"""More evidence than this is read and searched in a thread, so that other turns go on."""


class Gate:
    """For one reply, through all its attempts. Close it when the turn ends."""

    def __init__(
        self,
        gather: Callable[[], Evidence],
        sources: object,
        span: Span,
        *,
        feed: str = "",
        withheld: Sequence[str] | None = None,
    ) -> None:
        """
        Args:
            sources: What `gather` reads, to tell how long it will take. If long, it starts at
                once in a thread, and so runs while the presenter thinks.
            withheld: For small talk, in which a name that is nowhere passes: the texts that
                only the gatherer has read. A name from those still fails.
        """
        self._is_heavy, self._feed, self._withheld = _is_large(sources), feed, withheld
        self._splitter = Splitter()
        self._passages: list[Passage] = []
        self._released: list[Checked] = []
        self._is_repairing = False
        self._evidence: Evidence | None = None
        self._checker: Checker | None = None
        self._gather, self._span = gather, span
        self.text = ""
        self.judged: list[Claim] = []
        """Each that a model stated, released or not."""
        self.rejection: Rejection | None = None
        """Why the present attempt was stopped."""
        self.cells: list[Cell] = []
        """What the rejected passages spoke of, and the released ones did not."""
        self.awaits_repair = False
        """Nothing has been released since a passage was rejected."""
        self._failure: Exception | None = None
        self._opening = run_in_thread(gather) if self._is_heavy else None

    @property
    def is_broken(self) -> bool:
        """The check itself refused or raised, so nothing more can be released."""
        return self._failure is not None

    @property
    def claims(self) -> list[Claim]:
        return [claim for passage in self._released for claim in passage.claims]

    @property
    def is_shut(self) -> bool:
        return self.is_broken or self.rejection is not None

    def close(self) -> None:
        if self._opening:
            self._opening.cancel()
        self._span.judged(self.judged)
        self._span.end(self._failure)

    async def ready(self) -> None:
        if self._checker is None:
            if self._opening:
                await asyncio.wait([self._opening])
            await self._guarded(self._open)

    def split(self, chunk: str) -> list[Passage]:
        """The passages that this chunk completes, for `release`. An unfinished one is held."""
        return list(self._splitter.feed(chunk))

    async def finish(self, *, is_cut: bool) -> list[TextEvent]:
        """If the text was cut off, a last passage with values stays back: "$1" may be "$19"."""
        return await self.release(list(self._splitter.feed("", last=True)), is_cut=is_cut)

    async def release(self, passages: list[Passage], *, is_cut: bool = False) -> list[TextEvent]:
        before = len(self._released)
        if passages:
            await self.ready()
            await self._guarded(lambda: self._pass(passages, is_cut))
        return [TextEvent(new.text, tuple(new.claims)) for new in self._released[before:]]

    async def claims_in(self, text: str) -> list[Claim]:
        """For a text that is not to be held, which goes on from what has been released."""
        await self.ready()

        def check() -> list[Claim]:
            checker = self._new_checker()
            splitter = Splitter(len(self.text))
            passages = [checker.check(passage) for passage in splitter.feed(text, last=True)]
            return [claim for passage in passages for claim in self._heeded(passage).claims]

        return await self._guarded(check) or []

    def retract(self) -> None:
        """Take back what has passed, where it was not sent on."""
        self.text, self._passages, self._released = "", [], []

    async def reopen(self) -> None:
        """Forget the rejected passage, for a new attempt that goes on from the released text."""

        def replay() -> None:
            self._checker = self._new_checker()
            for passage in self._passages:
                self._checker.check(passage)

        self.rejection, self._is_repairing, self.awaits_repair = None, True, True
        self._splitter = Splitter(in_line=self.text[-1:] not in "\r\n")
        await self._guarded(replay)

    def _open(self) -> None:
        self._evidence = self._opening.result() if self._opening else self._gather()
        self._checker = self._new_checker()

    def _new_checker(self) -> Checker:
        assert self._evidence
        return Checker(self._evidence)

    def _pass(self, passages: list[Passage], is_cut: bool) -> None:
        for passage in passages:
            if self.is_shut or self._checker is None:
                return
            passage = passage._replace(start=len(self.text))
            checked = self._heeded(self._checker.check(passage))
            if is_cut and (checked.claims or any(map(str.isdigit, checked.text))):
                return
            self.judged += checked.claims
            if not all(claim.ok for claim in checked.claims):
                self.rejection = Rejection(checked.text, checked.claims, self._feed)
                told = {cell for earlier in self._released for cell in earlier.cells}
                self.cells += [cell for cell in checked.cells if cell not in told]
            elif not self._is_dropped(checked):
                self.awaits_repair = False
                self._passages.append(passage)
                self._released.append(checked)
                self.text += checked.text

    def _is_dropped(self, checked: Checked) -> bool:
        if self.awaits_repair and is_false_start(checked, self._released):
            return True
        return self._is_repairing and is_an_apology(checked)

    def _heeded(self, checked: Checked) -> Checked:
        return checked._replace(claims=[c for c in checked.claims if not self._is_small_talk(c)])

    def _is_small_talk(self, claim: Claim) -> bool:
        if self._withheld is None or (claim.kind, claim.verdict) != ("name", "unsupported"):
            return False
        words = {word for word in WORD.findall(fold(claim.text)) if len(word) > 2}
        words = {word for word in words if not ENGLISH.is_ordinary(word)} or words
        return all(words.isdisjoint(WORD.findall(fold(text))) for text in self._withheld)

    async def _guarded(self, work: Callable[[], T]) -> T | None:
        if self.is_broken:
            return None
        try:
            return await run_in_thread(work) if self._is_heavy else work()
        except Exception as error:
            log.exception("The check failed, so no more of the reply is released")
            self._failure = error
            return None


def _is_large(sources: object) -> bool:
    try:
        return size_of(sources, INLINE_CHARS) > INLINE_CHARS
    except TooLargeError:
        return True
