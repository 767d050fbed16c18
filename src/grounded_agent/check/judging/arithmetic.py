"""Sums, differences, products, shares and means of the numbers that have been said."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from grounded_agent.check.judging.operands import Operand, Result, Working, total
from grounded_agent.check.language import Cue
from grounded_agent.check.reading.value import NUMERIC, Value

# Among enough numbers, almost any number is some pair's sum. So only the latest ones count.
RECENT = 12
LONGEST_SUM = 40
LARGEST = 1e15
_LARGEST_COUNT = 10_000


def results(claim: Value, working: Working) -> Iterator[Result]:
    cues, operands = working.cues, working.operands
    yield from terms(claim, [o for o in operands if o.is_result and o.value.kind == claim.kind])
    said = terms(claim, operands)[-LONGEST_SUM:]
    recent = distinct(said)[-RECENT:]
    if claim.kind == "percent":
        yield from _shares(operands)
    elif cues - {Cue.MEAN, Cue.PERIOD}:
        yield from _products(recent, operands, divides=Cue.PRODUCT in cues)
    if Cue.PERIOD in cues:
        factors = (12, 1 / 12, 52, 1 / 52)
        yield from (term.times(n, [], is_quotient=True) for term in recent[-2:] for n in factors)
    if Cue.DIFFERENCE in cues:
        yield from (one.minus(other) for one, other in combinations(recent, 2))
    if Cue.SUM in cues or Cue.PRODUCT in cues:
        yield from _runs(said)
        yield from map(total, combinations(recent, 2))
        if claim.step < 1:  # with cents, chance hits are rare
            yield from map(total, combinations(recent, 3))
        yield from _runs(_lines(claim, operands))
        yield from _brackets(said, counts(operands)[-2:])
    if Cue.MEAN in cues:
        for length in range(2, len(said) + 1):
            yield total(said[-length:]).times(1 / length, [], is_quotient=True)


def terms(claim: Value, operands: Sequence[Operand]) -> list[Result]:
    """Those that can be added to the claim, in its unit."""
    found = []
    for value, sources, _ in operands:
        if value.kind not in NUMERIC or abs(value.readings[0]) > LARGEST:
            continue
        number = abs(value.readings[0]) if claim.kind == "money" else value.readings[0]
        if claim.unit and value.unit:
            if claim.unit.dimension == value.unit.dimension:
                found.append(Result(value.unit.convert(number, claim.unit), sources))
        elif value.kind in ("number", "quantity") and (
            claim.kind != "money" or (value.step < 1 and not value.unit)
        ):
            found.append(Result(number, sources))
    return found


def counts(operands: Sequence[Operand]) -> list[Result]:
    found = [Result(o.value.readings[0], o.sources) for o in operands if _is_count(o.value)]
    return distinct(found)[-RECENT // 2 :]


def _is_count(value: Value) -> bool:
    return value.kind in ("number", "quantity") and 0 < value.readings[0] <= _LARGEST_COUNT


def distinct(results: Sequence[Result]) -> list[Result]:
    """Each number once, in its last place."""
    return list({result.number: result for result in reversed(results)}.values())[::-1]


def _products(
    said: list[Result], operands: Sequence[Operand], *, divides: bool
) -> Iterator[Result]:
    rates = [operand for operand in operands if operand.value.kind == "percent"][-3:]
    factors = counts(operands)
    for term in said:
        for count in factors:
            yield term.times(count.number, count.sources)
            if divides:
                yield term.times(1 / count.number, count.sources, is_quotient=True)
        for rate in rates:
            share = rate.value.readings[0] / 100
            for factor in (share, 1 - share, 1 + share):
                yield term.times(factor, rate.sources, is_quotient=True)


def _runs(said: Sequence[Result]) -> Iterator[Result]:
    """Sums of values that follow each other up to about here, as the lines of a bill do."""
    for end in range(len(said), max(1, len(said) - 4), -1):
        for start in range(end - 1):
            yield total(said[start:end])


def _lines(claim: Value, operands: Sequence[Operand]) -> list[Result]:
    """For lines such as "2 at €39": each price, times the count before it."""
    lines, count = [], None
    for operand in operands[-LONGEST_SUM:]:
        if operand.value.kind == "number":
            count = operand if _is_count(operand.value) else None
            continue
        for term in terms(claim, [operand]):
            lines.append(term.times(count.value.readings[0], count.sources) if count else term)
            count = None
    return lines


def _brackets(said: Sequence[Result], factors: Sequence[Result]) -> Iterator[Result]:
    """As in "(€130 + €187) for each of 3"."""
    if len(said) > 1:
        latest = [said[-2].minus(said[-1]), *(total(said[-length:]) for length in (2, 3, 4))]
        yield from (part.times(count.number, count.sources) for part in latest for count in factors)


def _shares(operands: Sequence[Operand]) -> Iterator[Result]:
    amounts = [o for o in operands if o.value.kind in NUMERIC - {"percent"}][-RECENT // 2 :]
    for one, other in permutations(amounts, 2):
        part, whole = one.value.readings[0], other.value.readings[0]
        if whole and one.value.kind == other.value.kind:
            for number in (part, part - whole):
                yield Result(100 * number / whole, [*one.sources, *other.sources], True)
