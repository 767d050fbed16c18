"""The guard's core: it is fed a model's text, and decides what goes out and what comes next.

It is sync and does no I/O. `Guard` drives it.
"""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice, takewhile
from typing import Literal, NamedTuple

from grounded_agent.check import Checked, Checker, Checks, Evidence
from grounded_agent.check.expressions import Working
from grounded_agent.check.text.split import Passage, Splitter
from grounded_agent.check.text.workings import WorkingFilter
from grounded_agent.guard import layout
from grounded_agent.guard.fallback import Fallback, FallbackChoice, fixed_words
from grounded_agent.guard.judge import Judge, Review
from grounded_agent.guard.repair import is_a_repeat, is_an_apology, repair_note
from grounded_agent.guard.selection import cells_in_question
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
    then: Literal["read_on", "wait", "repair", "raise", "fall_back", "finish"]
    """`wait` is for the judge's ruling alone: no more of the model's text is of use."""
    note: str = ""
    """For a repair, the instruction to give the model."""


class Ruling(NamedTuple):
    """A judge's answer about the passages of one review."""

    objections: list[Claim]
    has_failed: bool = False


class Gate:
    """The state of one reply, through all the attempts to write it.

    `feed` and `finish` only take text in, and are quick. `decide` runs the check. If the check
    raises, the gate fails closed: nothing more is released. With a judge, checked passages stay
    in a queue until `next_review` has handed them out and `take_ruling` has the answer. An
    introduction or a table's header then waits for the passage after it.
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
        judge: Judge | None = None,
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
        self._build_evidence, self._base = build_evidence, base
        self._all_or_nothing = all_or_nothing
        self._mode, self._max_repairs = mode, max_repairs
        self._fallback, self._checks, self._show_working = fallback, checks, show_working
        self._judge = judge
        self._evidence: Evidence | None = None
        self._text = ""
        self._released: list[Checked] = []
        self._rejected = list(base.rejected)
        self._withheld: list[Checked] = []
        """The passages that did not go out. The fallback lists what they spoke of."""
        self._ending: TextEvent | None = None
        self._is_repair = self._has_lost_judge = False
        self.all_claims: list[Claim] = []
        """Each claim that the model made, released or not."""
        self.error: Exception | None = None
        """What the check raised."""
        self._start_attempt()

    def _start_attempt(self) -> None:
        self._splitter = Splitter()
        self._is_in_line = self._text[-1:] not in "\r\n"
        """Whether the next passage to check follows released text in the same line."""
        self._filter = WorkingFilter(were_asked_for=True) if self._show_working else None
        self._waiting: list[Passage] = []
        self._tail: list[Passage] = []
        """The passages that only the end of the text completed."""
        self._checker: Checker | None = None
        self._queue: deque[Checked] = deque()
        """The passages that are checked, and neither released nor rejected yet."""
        self._lead_in: list[Checked] = []
        """Those that have left the queue, and go out only with the next that passes."""
        self._released_before = len(self._released)
        self._in_review = self._judged = 0
        """How many at the queue's head the judge is reading, or has read."""
        self._is_finished = self._is_truncated = self._is_checked = self._is_rejected = False
        self._awaits_repair = self._is_repair
        """True until a passage of a repair has passed the check."""
        self._follows_objection = any(
            claim.rule == "judge" for one in self._rejected for claim in one.claims
        )
        """The judge then reads all of it, since the same mistake may come back with no doubt."""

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
        if self._is_finished or self._judged:
            return True
        return bool(self._waiting) and self._mode in HOLDING_MODES

    @property
    def is_slow(self) -> bool:
        """Whether `decide` has much text to check, or a held value for which it may try sums."""
        size = sum(len(passage.text) for passage in (*self._waiting, *self._tail))
        if self._checker is None:
            return self._mode != "off" and size + len(self._text) > MAX_QUICK_CHARS
        return size > MAX_QUICK_CHARS or self._checker.is_holding

    @property
    def evidence(self) -> Evidence:
        self._evidence = self._evidence or self._build_evidence()
        return self._evidence

    def load_evidence(self) -> None:
        """Build the evidence now, ahead of the first `decide`."""
        try:
            self._evidence = self.evidence
        except Exception as error:
            self._fail(error)

    def decide(self) -> Decision:
        """Check the complete passages, and return what to release and what to do next."""
        if self._mode == "off":
            return Decision([], "finish")
        before = len(self._released)
        try:
            if not self._is_checked:
                self._check_waiting() if self._mode in HOLDING_MODES else self._check_sent()
        except Exception as error:
            self._fail(error)
        self._advance()
        if self._mode == "flag":
            return Decision([], "wait" if self._queue else "finish")
        is_closed = self._has_lost_judge or (self.error and not self._queue)
        if self._is_rejected or is_closed:
            self._withhold([])
        elif self._is_checked and not self._queue:
            self._end_text()
        if self._all_or_nothing and (self._is_rejected or is_closed):
            self._text, self._released = "", []
        released = [TextEvent(new.text, tuple(new.claims)) for new in self._released[before:]]

        if is_closed:
            return Decision(released, "fall_back")
        if self._queue:
            return Decision(released, "wait" if self._is_checked else "read_on")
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
        if self._is_stuck or (self._rejected and not self._text.strip()):
            return Decision(released, "fall_back")
        if done := self._unreported_action():
            self._ending = TextEvent(layout.gap_after(self._text) + done)
            released.append(self._ending)
        return Decision(released, "finish")

    def _unreported_action(self) -> str:
        """Return the words for "done", if a true report of an action was stopped and not redone."""
        if not any(map(_reports_an_action, self._withheld)):
            return ""
        if any(map(_reports_an_action, self._released)):
            return ""
        return fixed_words(self._fallback, self._conversation()).for_actions(self._base.tools)

    def next_review(self) -> Review | None:
        """Return the passages to ask the judge about now, if any wait and it is not reading."""
        if self._in_review or not self._queue:
            return None
        passages = list(takewhile(lambda p: self._is_for_judge(p) or _is_blank(p), self._queue))
        self._in_review = len(passages)
        return Review(
            text=_text_of(passages),
            released=(self._text + _text_of(self._lead_in))[: passages[0].passage.start],
            doubts=[doubt for passage in passages for doubt in passage.doubts],
        )

    def take_ruling(self, ruling: Ruling) -> None:
        """Make failures of the judge's objections, and clear the doubts where it has none."""
        assert self._judge
        self._judged, self._in_review = self._in_review, 0
        self._has_lost_judge |= ruling.has_failed and self._judge.on_error == "fallback"
        objections = [claim for claim in ruling.objections if not self._is_overruled(claim)]
        self.all_claims += objections
        for at, one in enumerate(list(islice(self._queue, self._judged))):
            span = range(one.passage.start, one.passage.start + len(one.text))
            if own := [claim for claim in objections if claim.start in span]:
                claims = sorted([*one.claims, *own], key=lambda claim: claim.start)
                self._queue[at] = one._replace(claims=claims)
            elif not ruling.has_failed:
                self._queue[at] = one._replace(doubts=[])
        if self._has_lost_judge and self._mode in HOLDING_MODES:
            self._reject(list(self._queue))

    def _is_overruled(self, objection: Claim) -> bool:
        try:
            return self._checks.decide is not None and self._checks.decide(objection) is True
        except Exception:
            log.exception("decide failed, so the judge's objection stands")
            return False

    def fall_back(self) -> TextEvent:
        """Return the text that ends a reply which could not be repaired."""
        choice, results = self._fallback, self._base.tools
        gap = layout.gap_after(self._text)
        words = fixed_words(choice, self._conversation())
        text = choice if isinstance(choice, str) else words.without_values(results)
        claims: list[Claim] = []
        try:
            if isinstance(choice, Fallback) and not self.error:
                calls = {result.id for result in results}
                cells = cells_in_question(self._withheld, self._released, self.evidence, calls)
                text = words.text(cells, results)
                passages = Splitter(len(self._text)).feed(gap + text, last=True)
                found = _check_all(self._new_checker(), passages)
                claims = [claim for passage in found for claim in passage.claims if claim.ok]
            elif callable(choice) and self._rejected and not self._has_lost_judge:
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
        return [*asked, self._text + _text_of(self._withheld)]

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
        outcome = self._outcome(claims)
        return replace(
            reply, claims=claims, doubts=self.doubts, rejected=self._rejected, outcome=outcome
        )

    @property
    def doubts(self) -> list[Claim]:
        return [doubt for one in self._released for doubt in one.doubts]

    def _outcome(self, claims: list[Claim]) -> Outcome:
        if self._ending:
            return "fallback"
        if self.error:
            return "unchecked"
        if not all(claim.ok for claim in claims):
            return "flagged"
        if self._has_lost_judge:
            return "unchecked"
        return "repaired" if self._rejected else "grounded" if self._base.tools else "direct"

    def _check_sent(self) -> None:
        """Find the claims of a text that has gone out unheld."""
        self._is_checked = True
        self._queue += list(_check_all(self._new_checker(), self._waiting + self._tail))
        self.all_claims += [claim for passage in self._queue for claim in passage.claims]

    def _check_waiting(self) -> None:
        if self._checker is None:  # a repair goes on from the released text
            self._checker = self._new_checker()
            list(_check_all(self._checker, [earlier.passage for earlier in self._released]))
        if self._is_in_line and (first := self._waiting or self._tail):
            self._is_in_line = False
            if first[0].form not in ("item", "row", "heading"):
                first[0] = first[0]._replace(form="more", depth=0, body=0)
        checker, waiting, self._waiting = self._checker, self._waiting, []
        self._enqueue(checked for passage in waiting for checked in checker.check(passage))
        if self._is_checked or not self._is_finished:
            return
        if not self._is_truncated:
            self._enqueue(_check_all(checker, self._tail))
        elif checker.is_holding:  # the figures that it waits for may be incomplete
            self._enqueue(checker.flush(is_whole=False))
        else:  # "$1" may be the start of "$19"
            self._enqueue(takewhile(_has_no_values, _check_all(checker, self._tail)))
        self._is_checked = True

    def _enqueue(self, passages: Iterable[Checked]) -> None:
        """Queue each passage up to the first that fails, and that one."""
        for checked in passages:
            if _has_failed(checked):
                self.all_claims += self._append(checked).claims
                self._is_checked = True
                return
            # A model that is told to go on often starts over, or apologises.
            starts_over = self._awaits_repair and is_a_repeat(checked, self._released)
            if starts_over or (self._is_repair and is_an_apology(checked)):
                self.all_claims += checked.claims
                continue
            if self._awaits_repair and (joint := layout.joint(self._released, checked)):
                self._lead_in.append(joint.at(len(self._text)))
            if self._is_repair and checked.passage.is_numbered:
                before = [*self._released, *self._lead_in, *self._queue]
                checked = layout.renumbered(checked, before)
            self._awaits_repair = False
            self.all_claims += self._append(checked).claims

    def _append(self, checked: Checked) -> Checked:
        """Queue a passage at its place in the reply, and return it so placed."""
        held = self._queue or self._lead_in
        start = held[-1].passage.start + len(held[-1].text) if held else len(self._text)
        self._queue.append(checked.at(start))
        return self._queue[-1]

    def _advance(self) -> None:
        """Release the queue's head, up to a passage that fails or that waits for the judge."""
        holds = self._mode in HOLDING_MODES
        while self._queue and not self._in_review:
            is_doomed = self._all_or_nothing and _has_failed(self._queue[-1])
            if holds and (is_doomed or _has_failed(self._queue[0])):
                self._reject(_through_last_failure(self._queue))
            elif self._judged or not self._is_for_judge(self._queue[0]):
                self._judged = max(self._judged - 1, 0)
                self._lead_in.append(self._queue.popleft())
                if not (holds and layout.leads_in(self._lead_in, self._released)):
                    self._release()
            else:
                return

    def _release(self) -> None:
        self._released += self._lead_in
        self._text += _text_of(self._lead_in) if self._mode in HOLDING_MODES else ""
        self._lead_in = []

    @property
    def _is_stuck(self) -> bool:
        """Whether this is a repair that has released nothing."""
        return self._is_repair and len(self._released) == self._released_before

    def _end_text(self) -> None:
        """Release what a text ends with, unless a repair had no more to say than a lead-in."""
        if self._is_stuck and not any(one.claims for one in self._lead_in):
            return self._withhold([])
        if self._is_repair and (fence := layout.closing(self._text + _text_of(self._lead_in))):
            self._lead_in.append(layout.markup(fence))
        return self._release()

    def _is_for_judge(self, passage: Checked) -> bool:
        if self._judge is None or _has_failed(passage) or _is_blank(passage):
            return False
        return self._judge.when == "always" or self._follows_objection or bool(passage.doubts)

    def _reject(self, held: list[Checked]) -> None:
        """Reject these passages of the queue, and drop the rest of the attempt."""
        text, claims = _text_of(held), [c for one in held for c in one.claims]
        self._rejected.append(Rejection(text, claims, self._base.feed or ""))
        self._withhold(held)
        self._queue.clear()
        self._is_rejected = self._is_checked = True

    def _withhold(self, passages: Iterable[Checked]) -> None:
        """Give up these passages, and those that led in to them."""
        self._withheld += [*self._lead_in, *passages]
        self._lead_in = []

    def _new_checker(self) -> Checker:
        return Checker(self.evidence, self._checks)

    def _fail(self, error: Exception) -> None:
        log.error("The check failed, so no more of the reply is released", exc_info=error)
        self.error, self._is_checked = error, True


def _check_all(checker: Checker, passages: Iterable[Passage]) -> Iterator[Checked]:
    for passage in passages:
        yield from checker.check(passage)
    yield from checker.flush()


def _through_last_failure(queue: deque[Checked]) -> list[Checked]:
    """Return the queue as far as its failures reach, so that one repair hears of them all."""
    end = max(claim.end for one in queue for claim in one.claims if not claim.ok)
    return [one for one in queue if one.passage.start < end or _has_failed(one)]


def _reports_an_action(passage: Checked) -> bool:
    """Whether it speaks of an action, in words that neither the check nor the judge stopped."""
    failures = [claim for claim in passage.claims if not claim.ok]
    actions = (claim for claim in passage.claims if claim.kind == "action" and claim.ok)
    return any(all(f.end <= a.start or a.end <= f.start for f in failures) for a in actions)


def _text_of(passages: Iterable[Checked]) -> str:
    return "".join(passage.text for passage in passages)


def _has_no_values(passage: Checked) -> bool:
    return not (passage.claims or passage.doubts or any(map(str.isdigit, passage.text)))


def _has_failed(passage: Checked) -> bool:
    return not all(claim.ok for claim in passage.claims)


def _is_blank(passage: Checked) -> bool:
    return not (any(map(str.isalnum, passage.text)) or passage.claims)
