"""Sums, differences, products, shares and means, where the wording says that a value is one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby, permutations
from typing import NamedTuple

from grounded_agent.check.evidence import Cell, Fact, Field
from grounded_agent.check.judging.quantities import in_unit_of
from grounded_agent.check.language import Cue
from grounded_agent.check.reading.value import NUMERIC, Value
from grounded_agent.types.claims import Source

RECENT = 12
LONGEST_SUM = 40
_LARGEST_COUNT = 100


class Operand(NamedTuple):
    value: Value
    sources: Sequence[Source]
    is_derived: bool = False


class Result(NamedTuple):
    number: float
    sources: Sequence[Source]
    is_quotient: bool = False
    """It may have more places than anyone would write."""


def results(claim: Value, cues: set[Cue], operands: Sequence[Operand]) -> Iterator[Result]:
    """What the operands, the latest last, could give in the claim's unit."""
    terms = [term for operand in operands if (term := _term(claim, operand))][-LONGEST_SUM:]
    recent = _distinct(terms)[-RECENT:]
    counts = _distinct([_plain(o) for o in operands if is_count(o.value)])[-RECENT // 2 :]
    rates = _distinct([_plain(o) for o in operands if o.value.kind == "percent"])[-RECENT // 2 :]
    if claim.kind == "percent":
        yield from _shares(operands)

    parts = []
    if Cue.SUM in cues or Cue.PRODUCT in cues:
        parts += [*_sums(terms), *(_sum(pair) for pair in combinations(recent, 2))]
        if claim.step < 1:  # with cents, chance hits are rare
            parts += map(_sum, combinations(recent, 3))
    if Cue.DIFFERENCE in cues:
        parts += [_sum((a, a._replace(number=-b.number, sources=b.sources))) for a, b in permutations(recent, 2)]
    yield from parts
    if len(terms) > 1 and (Cue.PRODUCT in cues or Cue.SUM in cues):
        gap = _sum((terms[-2], terms[-1]._replace(number=-terms[-1].number)))
        latest = [gap, *(_sum(terms[-length:]) for length in (2, 3, 4))]
        for count in counts[-2:]:
            yield from (Result(p.number * count.number, [*p.sources, *count.sources]) for p in latest)
    if cues - {Cue.MEAN} and claim.kind != "percent":
        for term in recent:
            for count in counts:
                yield Result(term.number * count.number, [*term.sources, *count.sources])
                if Cue.PRODUCT in cues:
                    yield Result(term.number / count.number, [*term.sources, *count.sources], True)
            for rate in rates:
                for factor in (rate.number, 100 - rate.number, 100 + rate.number):
                    yield Result(term.number * factor / 100, [*term.sources, *rate.sources], True)
    if Cue.SUM in cues:
        yield from _sums_of_products(claim, operands)
    if Cue.MEAN in cues:
        for length in range(2, len(terms) + 1):
            total = _sum(terms[-length:])
            yield Result(total.number / length, total.sources, True)


def differences(claim: Value, said: Sequence[Operand], held: Sequence[Operand]) -> Iterator[Result]:
    """Between the values of the records that the reply has named, or one of them and one said."""
    theirs = _distinct([term for operand in held if (term := _term(claim, operand))])[-2 * RECENT :]
    ours = [term for operand in said[-4:] if (term := _term(claim, operand))]
    for one in ours + (theirs if len(theirs) <= RECENT and claim.step < 1 else []):
        for other in theirs:
            yield Result(one.number - other.number, [*one.sources, *other.sources])


def column_results(claim: Value, cues: set[Cue], fields: Iterable[Field]) -> Iterator[Result]:
    """The sum or the mean of all the values of one field in one list.

    The parts of a record, such as an order's items, add up to its value with no word for it.
    """
    for field in fields:
        lists = [list(cells) for _, cells in groupby(field.cells, lambda c: c.record.parent)]
        are_parts = claim.kind == "money" and field.table.parent is not None
        for cells in [*lists, field.cells] if len(lists) > 1 and Cue.SUM in cues else lists:
            if len(cells) > 1 and (numbers := _column(claim, cells)):
                sources = [cell.source() for cell in cells[:LONGEST_SUM]]
                if Cue.SUM in cues or are_parts:
                    yield Result(sum(numbers), sources)
                if Cue.MEAN in cues:
                    yield Result(sum(numbers) / len(numbers), sources, True)


def _column(claim: Value, cells: Sequence[Cell]) -> list[float]:
    """Empty unless each cell is one number that has the claim's unit."""
    numbers = []
    for cell in cells:
        values = cell.entry.values
        is_number = len(values) == 1 and values[0].kind in NUMERIC
        converted = next(in_unit_of(claim, Fact(values[0], cell)), None) if is_number else None
        if converted is None:
            return []
        numbers.append(converted[0])
    return numbers


def _term(claim: Value, operand: Operand) -> Result | None:
    value = operand.value
    if value.kind not in NUMERIC or abs(value.readings[0]) > 1e15:
        return None
    number = abs(value.readings[0]) if claim.kind == "money" else value.readings[0]
    if claim.unit and value.unit:
        if claim.unit.dimension != value.unit.dimension:
            return None
        return Result(value.unit.convert(number, claim.unit), operand.sources)
    is_mixed = "money" in (claim.kind, value.kind) or value.kind == "percent"
    return None if is_mixed else Result(number, operand.sources)


def _plain(operand: Operand) -> Result:
    return Result(operand.value.readings[0], operand.sources)


def is_count(value: Value) -> bool:
    return value.kind in ("number", "quantity") and 0 < value.readings[0] <= _LARGEST_COUNT


def _distinct(terms: Sequence[Result]) -> list[Result]:
    return list({term.number: term for term in terms[::-1]}.values())[::-1]


def _sum(terms: Sequence[Result]) -> Result:
    return Result(sum(t.number for t in terms), [source for t in terms for source in t.sources])


def _sums(terms: Sequence[Result]) -> Iterator[Result]:
    """Of values that follow each other, as the lines of a bill do."""
    for end in range(len(terms), max(1, len(terms) - 4), -1):
        for start in range(end - 1):
            yield _sum(terms[start:end])


def _sums_of_products(claim: Value, operands: Sequence[Operand]) -> Iterator[Result]:
    """For lines such as "2 at €39", each price times the count before it."""
    lines, count = [], None
    for operand in operands[-LONGEST_SUM:]:
        if operand.value.kind == "number":
            count = operand if is_count(operand.value) else None
        elif term := _term(claim, operand):
            times = count.value.readings[0] if count else 1
            lines.append(Result(term.number * times, term.sources))
            count = None
    return _sums(lines)


def _shares(operands: Sequence[Operand]) -> Iterator[Result]:
    recent = [o for o in operands if o.value.kind in NUMERIC and o.value.kind != "percent"][-RECENT // 2 :]
    for one, other in permutations(recent, 2):
        part, whole = one.value.readings[0], other.value.readings[0]
        if whole and one.value.kind == other.value.kind:
            sources = [*one.sources, *other.sources]
            yield Result(100 * part / whole, sources, True)
            yield Result(100 * (part - whole) / whole, sources, True)
