"""Rules on a value that is a limit: "less than €100", "by Friday", "over a thousand"."""

from collections.abc import Iterable, Iterator
from math import isclose
from typing import NamedTuple

from grounded_agent.check.assertions import Compares
from grounded_agent.check.evidence import Cell, Fact
from grounded_agent.check.evidence.compare import amounts
from grounded_agent.check.limits import MAX_ROWS, SAMPLE
from grounded_agent.check.rules.case import Decision
from grounded_agent.check.rules.lookup import Lookup
from grounded_agent.check.rules.reasons import at_odds_with
from grounded_agent.check.values import MINUTES_IN_DAY, NUMERIC

_DAWN, _NOON = 5 * 60, 12 * 60
_ROUNDING = 0.05


class _Comparison(NamedTuple):
    fact: Fact
    holds: bool
    is_near: bool


def within_limit(case: Lookup) -> Decision | None:
    """A field keeps to the limit. Anything is "under a million", so it has to be close."""
    if not isinstance(case.predicate, Compares):
        return None
    compared = list(_compare(case, case.expected if case.subject else ()))
    if not compared:
        fields = case.named_fields
        if not fields and (
            case.value.unit or case.value.readings[0] >= 1000
            if case.value.kind in NUMERIC
            else False
        ):
            fits = case.has_the_unit if case.value.unit else case.might_hold
            fields = list(filter(fits, case.evidence.fields))
        compared = list(_compare(case, (cell for f in fields for cell in f.cells[:MAX_ROWS])))
    keeping = [one.fact for one in compared if one.holds and one.is_near][:SAMPLE]
    if case.value.kind in NUMERIC and not keeping:  # "over 30 results"
        number, is_upper = case.value.readings[0], case.predicate.is_upper
        lists = [x for x in case.evidence.listings if not is_upper and number < x.size < 2 * number]
        return Decision("derived", lists[:1]) if lists and not case.value.unit else None
    return Decision("derived", keeping) if keeping else None


def wrong_limit(case: Lookup) -> Decision | None:
    """The subject's field is on the other side of the limit."""
    predicate, assertion = case.predicate, case.assertion
    if not isinstance(predicate, Compares) or not assertion.is_stated or assertion.negated:
        return None
    is_clear = case.subject.sure and (
        case.named_fields
        or (
            (case.value.kind in NUMERIC or len(case.evidence.fields) < 4)
            and len({c.field for c in case.expected}) <= 2
        )
    )
    compared = list(_compare(case, case.expected if is_clear else ()))
    if not compared or any(comparison.holds for comparison in compared):
        return None
    decision = at_odds_with(compared[0].fact.cell)
    decision.start = predicate.start
    return decision


def _compare(case: Lookup, cells: Iterable[Cell]) -> Iterator[_Comparison]:
    limit, predicate = case.value, case.predicate
    assert isinstance(predicate, Compares)
    for fact in (Fact(value, cell) for cell in cells for value in cell.values):
        if pair := _on_one_scale(case, fact):
            ours, theirs = pair
            is_near = limit.kind in NUMERIC and abs(ours - theirs) <= max(map(abs, pair)) / 2
            is_near = is_near or (limit.kind == "time" and limit.is_spelled and ours % _NOON == 0)
            holds = theirs <= ours if predicate.is_upper else theirs >= ours
            # "Up to 6 users" promises more than `max_users: 4` allows.
            if predicate.is_a_cap and fact.cell.field.key.has("cap"):
                holds = isclose(ours, theirs, rel_tol=_ROUNDING)
            yield _Comparison(fact, holds, is_near)


def _on_one_scale(case: Lookup, fact: Fact) -> tuple[float, float] | None:
    limit = case.value
    ours, theirs = limit.readings[0], fact.value.readings[0]
    if limit.kind in NUMERIC and fact.value.kind in NUMERIC:
        numbers = (n for n, _ in amounts(limit.unit, fact))
        return next(((ours, abs(n) if limit.kind == "money" else n) for n in numbers), None)
    if limit.kind == fact.value.kind == "time":
        if ours == 0:  # midnight comes after the evening, and before the small hours
            return MINUTES_IN_DAY, theirs + (MINUTES_IN_DAY if theirs < _DAWN else 0)
        return ours, theirs
    if limit.kind == fact.value.kind == "date" and all((*ours[1:3], *theirs[1:3])):
        years = ours.year - theirs.year if ours.year and theirs.year else 0
        return years * 400 + ours.month * 32 + ours.day, theirs.month * 32 + theirs.day
    return None
