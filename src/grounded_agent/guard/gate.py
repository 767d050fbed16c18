"""The guard's core: it is fed a model's text, and decides what goes out and what comes next.

It is sync and does no I/O. `Guard` drives it.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Literal, NamedTuple

from grounded_agent.check import Checked, Checker, Checks, Evidence
from grounded_agent.check.evidence import Cell
from grounded_agent.check.expressions import Working
from grounded_agent.check.text.split import Passage, Splitter
from grounded_agent.check.text.workings import WorkingFilter
from grounded_agent.guard.fallback import Fallback, FallbackChoice, fixed_words
from grounded_agent.guard.repair import is_a_repeat, is_an_apology, repair_note
from grounded_agent.types import Claim, ConversationMessage, Rejection, Reply, TextEvent
from grounded_agent.types.reply import Outcome

log = logging.getLogger(__name__)

OnUngrounded = Literal["repair", "raise", "flag", "off"]
HOLDING_MODES = ("repair", "raise")
MAX_QUICK_CHARS = 2_000
"""More text than this takes long enough to check that an event loop should not wait for it."""


class Decision(NamedTuple):
    """The text that may go out now, and what the caller does after sending it."""

    released: list[TextEvent]
    then: Literal["read_on", "repair", "raise", "fall_back", "finish"]
    note: str = ""
    """For a repair, the instruction to give the model."""


class Gate:
    """The state of one reply, through all the attempts to write it.

    `feed` and `finish` only take text in, and are quick. `decide` runs the check. If the check
    raises, the gate fails closed: nothing more is released.
    """

    def __init__(
        self,
        build_evidence: Callable[[], Evidence],
        base: Reply,
        *,
        mode: OnUngrounded,
        max_repairs: int,
        fallback: FallbackChoice,
        checks: Checks,
        show_working: bool = False,
        all_or_nothing: bool = False,
    ) -> None:
        """
        Args:
            base: The reply before its text: the turn's messages, results and feed, and any
                earlier rejections, which count against `max_repairs`.
            show_working: The model was asked for workings, so they are taken out of its text.
            all_or_nothing: A failure also takes back the text before it, which was not sent.
        """
        self._build_evidence, self._base, self._all_or_nothing = (
            build_evidence,
            base,
            all_or_nothing,
        )
        self._mode, self._max_repairs = mode, max_repairs
        self._fallback, self._checks, self._show_working = fallback, checks, show_working
        self._evidence: Evidence | None = None
        self._text = ""
        self._released: list[Checked] = []
        self._rejected = list(base.rejected)
        self._cells: list[Cell] = []
        """The data that rejected passages spoke of and released ones did not, for the fallback."""
        self._ending: TextEvent | None = None
        self._is_repair = False
        self.all_claims: list[Claim] = []
        """Each claim that the model made, released or not."""
        self.error: Exception | None = None
        """What the check raised."""
        self._start_attempt()

    def _start_attempt(self) -> None:
        self._splitter = Splitter(in_line=self._text[-1:] not in "\r\n")
        self._filter = WorkingFilter(were_asked_for=True) if self._show_working else None
        self._waiting: list[Passage] = []
        self._tail: list[Passage] = []
        """The passages that only the end of the text completed."""
        self._checker: Checker | None = None
        self._is_finished = self._is_truncated = self._is_rejected = False
        self._awaits_repair = self._is_repair
        """True until a repair has released a passage."""

    def feed(self, chunk: str) -> str:
        """Take in a piece of the model's text. Return what goes out unchecked in this mode."""
        return self._take(self._filter.feed(chunk) if self._filter else [chunk], self._waiting)

    def finish(self, *, truncated: bool = False) -> str:
        """Mark the end of the text, and return as `feed` does. `truncated`: a limit cut it."""
        self._is_finished, self._is_truncated = True, truncated
        unheld = self._take(self._filter.feed("", last=True) if self._filter else [], self._tail)
        self._tail += self._splitter.feed("", last=True)
        return unheld

    def _take(self, pieces: Iterable[str | Working], passages: list[Passage]) -> str:
        unheld = ""
        for piece in pieces:
            if self._mode != "off":
                passages += self._splitter.feed(piece)
            if self._mode not in HOLDING_MODES and isinstance(piece, str):
                unheld += piece
        self._text += unheld
        return unheld

    @property
    def can_decide(self) -> bool:
        return self._is_finished or (bool(self._waiting) and self._mode in HOLDING_MODES)

    @property
    def is_slow(self) -> bool:
        """Whether `decide` has much text to check, or a held value for which it may try sums."""
        size = sum(len(passage.text) for passage in (*self._waiting, *self._tail))
        if self._checker is None:
            return self._mode != "off" and size + len(self._text) > MAX_QUICK_CHARS
        return size > MAX_QUICK_CHARS or self._checker.is_holding

    def load_evidence(self) -> None:
        """Build the evidence now, ahead of the first `decide`."""
        try:
            self._evidence = self._evidence or self._build_evidence()
        except Exception as error:
            self._fail(error)

    def decide(self) -> Decision:
        """Check the complete passages, and return what to release and what to do next."""
        if self._mode == "off":
            return Decision([], "finish")
        before = len(self._released)
        if self.error is None:
            try:
                self._check_waiting() if self._mode in HOLDING_MODES else self._check_sent()
            except Exception as error:
                self._fail(error)
        if self._mode == "flag":
            return Decision([], "finish")
        if self._all_or_nothing and (self._is_rejected or self.error):
            self._text, self._released = "", []
        released = [TextEvent(new.text, tuple(new.claims)) for new in self._released[before:]]

        if self.error:
            return Decision(released, "fall_back")
        if self._is_rejected and self._mode == "raise":
            return Decision(released, "raise")
        if self._is_rejected and len(self._rejected) > self._max_repairs:
            return Decision(released, "fall_back")
        if self._is_rejected:
            self._is_repair = True
            self._start_attempt()
            note = repair_note(self._text, self._rejected, show_working=self._show_working)
            return Decision(released, "repair", note)
        if not self._is_finished:
            return Decision(released, "read_on")
        added_nothing = self._awaits_repair or (self._rejected and not self._text.strip())
        return Decision(released, "fall_back" if added_nothing else "finish")

    def fall_back(self) -> TextEvent:
        """Return the text that ends a reply which could not be repaired."""
        choice, results = self._fallback, self._base.tools
        gap = "" if not self._text.strip() else "\n" if self._text.endswith("\n") else "\n\n"
        words = fixed_words(choice, self._conversation())
        text = choice if isinstance(choice, str) else words.without_values(results)
        claims: list[Claim] = []
        try:
            if isinstance(choice, Fallback) and not self.error:
                text = words.text(self._cells, results)
                passages = Splitter(len(self._text)).feed(gap + text, last=True)
                found = _check_all(self._new_checker(), passages)
                claims = [claim for passage in found for claim in passage.claims if claim.ok]
            elif callable(choice) and self._rejected:
                text = choice(self._rejected[-1]).strip() or text
        except Exception:
            log.exception("The fallback failed")
        self._ending = TextEvent(gap + text, tuple(claims))
        return self._ending

    def _conversation(self) -> list[str]:
        """Return the user's messages, and then all that the model wrote of this reply."""
        if self._evidence:
            asked = [str(message.data) for message in reversed(self._evidence.messages)]
        else:
            asked = [message.text for message in self._base.messages if message.role == "user"]
        return [*asked, " ".join([self._text, *(one.text for one in self._rejected)])]

    def reply(self) -> Reply:
        """Return the reply with the text that went out, its claims and its outcome."""
        ending = self._ending or TextEvent("")
        answer = ConversationMessage(
            "assistant", self._text + ending.text, truncated=self._is_truncated
        )
        reply = replace(
            self._base,
            text=self._text + ending.text,
            truncated=self._is_truncated,
            messages=[*self._base.messages, answer],
        )
        if self._mode == "off":
            return reply
        claims = [*(claim for one in self._released for claim in one.claims), *ending.claims]
        doubts = [doubt for one in self._released for doubt in one.doubts]
        outcome = self._outcome(claims)
        return replace(
            reply, claims=claims, doubts=doubts, rejected=self._rejected, outcome=outcome
        )

    def _outcome(self, claims: list[Claim]) -> Outcome:
        if self._ending:
            return "fallback"
        if self.error:
            return "unchecked"
        if not all(claim.ok for claim in claims):
            return "flagged"
        return "repaired" if self._rejected else "grounded" if self._base.tools else "direct"

    def _check_sent(self) -> None:
        """Find the claims of a text that has gone out unheld."""
        self._released = list(_check_all(self._new_checker(), self._waiting + self._tail))
        self.all_claims += [claim for passage in self._released for claim in passage.claims]

    def _check_waiting(self) -> None:
        if self._checker is None:  # a repair goes on from the released text
            self._checker = self._new_checker()
            list(_check_all(self._checker, [earlier.passage for earlier in self._released]))
        checker, waiting, self._waiting = self._checker, self._waiting, []
        self._release(checked for passage in waiting for checked in checker.check(passage))
        if self._is_rejected or not self._is_finished:
            return
        if not self._is_truncated:
            self._release(_check_all(checker, self._tail))
        elif checker.is_holding:  # the figures that it waits for may be incomplete
            self._release(checker.flush(is_whole=False))
        else:  # "$1" may be the start of "$19"
            self._release(takewhile(_has_no_values, _check_all(checker, self._tail)))

    def _release(self, passages: Iterable[Checked]) -> None:
        """Release each passage up to the first that fails."""
        for passage in passages:
            checked = passage.at(len(self._text))
            self.all_claims += checked.claims
            if not all(claim.ok for claim in checked.claims):
                self._is_rejected = True
                self._rejected.append(
                    Rejection(checked.text, checked.claims, self._base.feed or "")
                )
                told = {cell for earlier in self._released for cell in earlier.cells}
                self._cells += [cell for cell in checked.cells if cell not in told]
                self._cells = [cell for cell in self._cells if cell is not cell.record.title]
                return
            # A model that is told to go on often starts over, or apologises.
            starts_over = self._awaits_repair and is_a_repeat(checked, self._released)
            if not (starts_over or (self._is_repair and is_an_apology(checked))):
                self._awaits_repair = False
                self._released.append(checked)
                self._text += checked.text

    def _new_checker(self) -> Checker:
        self._evidence = self._evidence or self._build_evidence()
        return Checker(self._evidence, self._checks)

    def _fail(self, error: Exception) -> None:
        log.error("The check failed, so no more of the reply is released", exc_info=error)
        self.error = error


def _check_all(checker: Checker, passages: Iterable[Passage]) -> Iterator[Checked]:
    for passage in passages:
        yield from checker.check(passage)
    yield from checker.flush()


def _has_no_values(passage: Checked) -> bool:
    return not (passage.claims or passage.doubts or any(map(str.isdigit, passage.text)))
