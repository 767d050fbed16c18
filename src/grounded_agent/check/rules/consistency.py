"""The rule on a sentence as a whole: what it says of one record has to be on one record."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from grounded_agent.check.assertions import Assertion
from grounded_agent.check.evidence import Cell
from grounded_agent.check.limits import MAX_CELLS
from grounded_agent.check.rules.case import Decision
from grounded_agent.check.rules.reasons import described, stating
from grounded_agent.check.subjects import Referent

_ENDS = ("origin", "destination")


class Vote(NamedTuple):
    """A name or a value of the reply, with the few records that have it."""

    assertion: Assertion[Any]
    referent: Referent
    has_failed: bool = False

    @property
    def is_a_detail(self) -> bool:
        """Whether it is a name or an id, but not the one that its record is called by."""
        fields = (cell.field for cell in self.referent.cells)
        is_a_title = any(len(field.path) == 1 and field.key.has("name") for field in fields)
        return self.assertion.kind in ("name", "id", "phone") and not is_a_title


def outvoted(vote: Vote, sentence: Sequence[Vote]) -> Decision | None:
    """Object to a name or a value that is on another record than the rest of the sentence.

    The rest agree on a record that has its own value in that field, which the reply has not given.
    It takes two others, or one that passed against a name that is only a detail.
    """
    assertion, ours, _ = vote
    if assertion.negated or assertion.tense == "changing":
        return None

    others = [other for other in sentence if other is not vote and not other.assertion.negated]
    if any(_are_on_one_record(ours, other.referent) for other in others):
        return None
    if _is_of_a_journey(vote, others):
        return None
    others = [other for other in others if other.assertion.turns == assertion.turns]
    against = [other for other in others if ours.clashes(other.referent)]
    if any(not ours.keys.isdisjoint(other.referent.keys) for other in against):
        return None  # the reply compares records
    is_tied = vote.is_a_detail and any(
        other.assertion.statement == assertion.statement and not other.has_failed
        for other in against
    )
    if len(against) < (1 if is_tied else 2):
        return None
    if any(against[0].referent.clashes(other.referent) for other in against[1:]):
        return None
    cell = ours.cells[0]
    for other in cell.field.cells[:MAX_CELLS]:
        if other.raw is not None and all(one.referent.reaches(other.record) for one in against):
            return Decision(
                "misattributed", [cell], f"is {described(cell)}; {stating(other)}", [other]
            )
    return None


def _are_on_one_record(one: Referent, other: Referent) -> bool:
    """Whether the other is on a row of the same list as ours, and on our row."""
    is_of_our_list = any(
        map(other.rules_out, (c.record for c in one.cells[0].field.cells[:MAX_CELLS]))
    )
    return (is_of_our_list and any(map(other.reaches, one.records))) or one.shares_a_whole(other)


def _is_of_a_journey(vote: Vote, others: Sequence[Vote]) -> bool:
    """Whether it and another are the start of one leg and the end of the next, with none named."""
    ours, theirs = vote.referent.cells[0], [other.referent.cells[0] for other in others]
    names_a_leg = any(
        other.assertion.kind in ("name", "id") and not any(map(cell.field.has_role, _ENDS))
        for other, cell in zip(others, theirs, strict=True)
        if cell.field.table is ours.field.table
    )
    return not names_a_leg and any(_leads_to(ours, c) or _leads_to(c, ours) for c in theirs)


def _leads_to(start: Cell, end: Cell) -> bool:
    """Whether the end's record goes on from the start's, and not back to where that began."""
    if not (start.field.has_role("origin") and end.field.has_role("destination")):
        return False
    first_from, first_to, next_from, next_to = (
        {c.raw for c in cell.record.cells[:MAX_CELLS] if c.field.has_role(role) and not c.values}
        for cell in (start, end)
        for role in _ENDS
    )
    return bool(first_to & next_from) and first_from.isdisjoint(next_to)
