"""Values that are limits: "less than €100", "by Friday"."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from grounded_agent.check.evidence import Cell, Fact
from grounded_agent.check.judging.finding import Finding, stating
from grounded_agent.check.judging.statement import Statement
from grounded_agent.check.language import Cue
from grounded_agent.check.matching.quantities import in_unit_of
from grounded_agent.check.reading.times import MINUTES_IN_DAY
from grounded_agent.check.reading.value import NUMERIC, Value

_CELLS_COMPARED = 5000
_DAWN, _NOON = 5 * 60, 12 * 60


class Limit(NamedTuple):
    start: int
    is_upper: bool


class _Comparison(NamedTuple):
    fact: Fact
    holds: bool
    is_near: bool


def limit_of(statement: Statement) -> Limit | None:
    value, sentence = statement.value, statement.sentence
    starts = {cue: sentence.leads(cue, value.start) for cue in (Cue.BELOW, Cue.ABOVE)}
    found = [(start, cue is Cue.BELOW) for cue, start in starts.items() if start is not None]
    if not found:
        is_plus = value.kind == "number" and sentence.text.startswith("+", value.end)
        return Limit(value.start, False) if is_plus else None
    bound = Limit(*min(found))  # "no more than" holds "more than"
    is_step = sentence.text.startswith("by", bound.start) and value.kind in NUMERIC  # "fell by 5"
    return None if is_step else bound


def as_bound(statement: Statement) -> Finding | None:
    bound, clause = limit_of(statement), statement.clause
    if bound is None:
        return None
    compared = list(_compare(statement.value, bound, statement.rivals if clause.subject else ()))
    is_stated = clause.asserts and not statement.sentence.has(Cue.NOT, clause.start, bound.start)
    if compared and is_stated and not any(comparison.holds for comparison in compared):
        fact = compared[0].fact
        why = f"does not match the data: {stating(fact.cell)}"
        return replace(statement.finding("contradicted", [fact.source()], why), start=bound.start)
    if not compared:
        wording = statement.wording
        fields = wording.named_fields
        if statement.value.unit and not fields:
            fields = list(filter(wording.has_the_unit, statement.evidence.fields))
        cells = (cell for field in fields for cell in field.cells[:_CELLS_COMPARED])
        compared = list(_compare(statement.value, bound, cells))
    # Anything is "under a million", so a limit that nobody asked for has to be close.
    keeping = [c.fact for c in compared if c.holds and c.is_near][:10]
    if not compared and statement.value.kind == "number" and statement.value.readings[0] >= 1000:
        number = statement.value.readings[0]  # "more than 60,000" rounds some number off
        ends = (0.95 * number, number) if bound.is_upper else (number, 1.05 * number)
        near = statement.evidence.data.numbers_between(*ends)
        keeping = [fact for fact in islice(near, 10) if fact.cell.field.sort != "id"]
    return statement.finding("derived", [fact.source() for fact in keeping]) if keeping else None


def _compare(limit: Value, bound: Limit, cells: Iterable[Cell]) -> Iterator[_Comparison]:
    for fact in (Fact(value, cell) for cell in cells for value in cell.entry.values):
        if pair := _on_one_scale(limit, fact):
            ours, theirs = pair
            is_near = limit.kind in NUMERIC and abs(ours - theirs) <= max(map(abs, pair)) / 2
            is_near = is_near or (limit.kind == "time" and limit.spelled and ours % _NOON == 0)
            yield _Comparison(fact, theirs <= ours if bound.is_upper else theirs >= ours, is_near)


def _on_one_scale(limit: Value, fact: Fact) -> tuple[float, float] | None:
    ours, theirs = limit.readings[0], fact.value.readings[0]
    if limit.kind in NUMERIC and fact.value.kind in NUMERIC:
        return next(((ours, number) for number, _ in in_unit_of(limit, fact)), None)
    if limit.kind == fact.value.kind == "time":
        if ours == 0:  # midnight comes after the evening, and before the small hours
            return MINUTES_IN_DAY, theirs + (MINUTES_IN_DAY if theirs < _DAWN else 0)
        return ours, theirs
    if limit.kind == fact.value.kind == "date" and all((*ours[1:3], *theirs[1:3])):
        years = ours.year - theirs.year if ours.year and theirs.year else 0
        return years * 400 + ours.month * 32 + ours.day, theirs.month * 32 + theirs.day
    return None
