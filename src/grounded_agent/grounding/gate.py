"""The gate: text goes out a passage at a time, once its claims have passed."""

import asyncio
import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from grounded_agent.check import Checked, Checker, Checks, Evidence
from grounded_agent.check.evidence import Cell
from grounded_agent.check.limits import size_of
from grounded_agent.check.text.split import Passage, Splitter
from grounded_agent.errors import TooLargeError
from grounded_agent.grounding.continuation import is_an_apology, is_false_start
from grounded_agent.telemetry import Span
from grounded_agent.threads import run_in_thread, run_in_thread_if
from grounded_agent.types import Claim, Rejection, TextEvent

log = logging.getLogger(__name__)

T = TypeVar("T")

INLINE_CHARS = 20_000
"""More evidence than this is read and searched in a thread, so that other turns go on."""
INLINE_REPLY_CHARS = 2_000
"""And so is more text than this, if it comes at once."""

_has_run = threading.Event()
"""The first check in a process loads locale data, which takes a thread too."""


class Gate:
    """For one reply, through all its attempts. Close it when the turn ends."""

    def __init__(
        self,
        gather: Callable[[], Evidence],
        sources: object,
        span: Span,
        checks: Checks,
        *,
        feed: str = "",
    ) -> None:
        """
        Args:
            sources: What `gather` reads, to tell how long it will take. If long, it starts at
                once in a thread, and so runs while the presenter thinks.
        """
        self._is_heavy = _is_large(sources) or not _has_run.is_set()
        self._feed, self._checks = feed, checks
        self._splitter = Splitter()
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
    def doubts(self) -> list[Claim]:
        return [doubt for passage in self._released for doubt in passage.doubts]

    @property
    def is_shut(self) -> bool:
        return self.is_broken or self.rejection is not None

    @property
    def _is_holding(self) -> bool:
        return self._checker is not None and self._checker.is_holding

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
        rest = list(self._splitter.feed("", last=True))
        if not is_cut:
            return await self.release(rest, last=True)
        if self._is_holding and not self.is_shut:
            rest = []  # what it waits for may be incomplete
        return await self.release(rest, last=True, is_cut=True)

    async def release(
        self, passages: list[Passage], *, last: bool = False, is_cut: bool = False
    ) -> list[TextEvent]:
        """With `last`, no passage waits for later ones to explain it."""
        before = len(self._released)
        if passages or (last and self._checker):
            await self.ready()
            size = sum(len(passage.text) for passage in passages)
            is_slow = size > INLINE_REPLY_CHARS or self._is_holding  # each may try many sums
            await self._guarded(lambda: self._pass(passages, last, is_cut), is_slow)
        return [TextEvent(new.text, tuple(new.claims)) for new in self._released[before:]]

    async def findings_in(self, text: str) -> tuple[list[Claim], list[Claim]]:
        """The claims and doubts of a text that is not held, and goes on from what was released."""
        await self.ready()

        def check() -> list[Checked]:
            passages = Splitter(len(self.text)).feed(text, last=True)
            return list(_decided(self._new_checker(), passages, last=True))

        passages = await self._guarded(check, len(text) > INLINE_REPLY_CHARS) or []
        return [c for p in passages for c in p.claims], [d for p in passages for d in p.doubts]

    def retract(self) -> None:
        """Take back what has passed, where it was not sent on."""
        self.text, self._released = "", []

    async def reopen(self) -> None:
        """Forget the rejected passage, for a new attempt that goes on from the released text."""

        def replay() -> None:
            self._checker = self._new_checker()
            for checked in self._released:
                self._checker.check(checked.passage)
            self._checker.flush()

        self.rejection, self._is_repairing, self.awaits_repair = None, True, True
        self._splitter = Splitter(in_line=self.text[-1:] not in "\r\n")
        await self._guarded(replay, len(self.text) > INLINE_REPLY_CHARS)

    def _open(self) -> None:
        self._evidence = self._opening.result() if self._opening else self._gather()
        self._checker = self._new_checker()

    def _new_checker(self) -> Checker:
        assert self._evidence
        return Checker(self._evidence, self._checks)

    def _pass(self, passages: list[Passage], last: bool, is_cut: bool) -> None:
        if self.is_shut or self._checker is None:
            return
        is_whole, is_cut = not is_cut, is_cut and bool(passages)
        for decided in _decided(self._checker, passages, last=last, is_whole=is_whole):
            checked = decided.at(len(self.text))
            if is_cut and (checked.claims or checked.doubts or any(map(str.isdigit, checked.text))):
                return
            self.judged += checked.claims
            if checked.claims:
                _has_run.set()
            if not all(claim.ok for claim in checked.claims):
                self.rejection = Rejection(checked.text, checked.claims, self._feed)
                told = {cell for earlier in self._released for cell in earlier.cells}
                self.cells += [cell for cell in checked.cells if cell not in told]
                return
            if not self._is_dropped(checked):
                self.awaits_repair = False
                self._released.append(checked)
                self.text += checked.text

    def _is_dropped(self, checked: Checked) -> bool:
        if self.awaits_repair and is_false_start(checked, self._released):
            return True
        return self._is_repairing and is_an_apology(checked)

    async def _guarded(self, work: Callable[[], T], is_slow: bool = False) -> T | None:
        if self.is_broken:
            return None
        try:
            return await run_in_thread_if(self._is_heavy or is_slow, work)
        except Exception as error:
            log.exception("The check failed, so no more of the reply is released")
            self._failure = error
            return None


def _decided(
    checker: Checker, passages: Iterable[Passage], *, last: bool, is_whole: bool = True
) -> Iterator[Checked]:
    for passage in passages:
        yield from checker.check(passage)
    yield from checker.flush(is_whole=is_whole) if last else ()


def _is_large(sources: object) -> bool:
    try:
        return size_of(sources, INLINE_CHARS) > INLINE_CHARS
    except TooLargeError:
        return True
