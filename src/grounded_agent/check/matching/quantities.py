"""When two numbers are the same: across units, signs and rounding."""

from collections.abc import Iterator
from typing import Literal

from grounded_agent.check.evidence import Cell, Fact
from grounded_agent.check.evidence.index import Index
from grounded_agent.check.language import Cue
from grounded_agent.check.language.units import (
    CENTS,
    MONEY,
    PERCENT,
    Unit,
    unit_names,
    units_of,
)
from grounded_agent.check.reading.sentence import Sentence
from grounded_agent.check.reading.value import NUMERIC, Value

Likeness = Literal["same", "converted", "other unit", "other sign"]

_EXACT = 1e-9
_ROUGHEST = 0.15
_NEIGHBOURS = 60


def with_same_digits(
    claim: Value, sentence: Sentence, index: Index
) -> Iterator[tuple[Fact, Likeness]]:
    for number in claim.readings:
        for fact in index.facts(abs(number)):
            if fact.value.kind in NUMERIC:
                yield fact, _likeness(claim, sentence, fact) or "other unit"
            elif claim.kind == "number":  # a year, or the digits of an id
                yield fact, "same"


def converted(claim: Value, sentence: Sentence, index: Index) -> Iterator[tuple[Fact, Likeness]]:
    slack = tolerance(claim, sentence)
    for number in claim.readings:
        for unit in _units_to_try(claim):
            ends = (number - slack, number + slack)
            low, high = ((claim.unit or MONEY).convert(n, unit) if unit else n for n in ends)
            low, high = (0, max(-low, high)) if low < 0 < high else sorted((abs(low), abs(high)))
            for fact in index.numbers_between(low * (1 - _EXACT), high * (1 + _EXACT)):
                likeness = _likeness(claim, sentence, fact)
                if likeness in ("same", "converted") and abs(number) not in fact.value.readings:
                    yield fact, likeness


def _units_to_try(claim: Value) -> list[Unit | None]:
    if claim.unit is None:
        return [None, CENTS]
    if claim.unit is PERCENT:
        return [None, Unit("percent", 100)]
    return [
        None,
        *(unit for unit in units_of(claim.unit.dimension) if unit.size != claim.unit.size),
    ]


def tolerance(claim: Value, sentence: Sentence) -> float:
    """How far from the true value the claim may have been rounded."""
    number, place = abs(claim.readings[0]), claim.step
    if not is_hedged(claim, sentence):
        return place / 2
    while place >= 1 and number and number % (place * 10) == 0:
        place *= 10
    slack = min(place / 2, number * _ROUGHEST)
    if place >= 1 and number % (place * 5) == 0:  # "about 25", "nearly 1,850"
        slack = max(slack, min(place * 2.5, number * (_ROUGHEST if place == 1 else 0.02)))
    return max(slack, claim.step * 0.99)


def is_hedged(claim: Value, sentence: Sentence) -> bool:
    return sentence.has(Cue.ABOUT, max(0, claim.start - 22), claim.start)


def _likeness(claim: Value, sentence: Sentence, fact: Fact) -> Likeness | None:
    verdict: Likeness | None = None
    for theirs, is_converted in in_unit_of(claim, fact):
        for ours in claim.readings:
            gap = abs(abs(ours) - abs(theirs))
            if gap > _EXACT and not (
                gap <= tolerance(claim, sentence) + _EXACT
                and _may_round(claim, sentence, fact, is_converted)
            ):
                continue
            if ours * theirs >= 0 or _sign_is_free(claim, sentence, fact.cell):
                return "converted" if is_converted or gap > _EXACT else "same"
            verdict = "other sign"
    return verdict


def in_unit_of(claim: Value, fact: Fact) -> Iterator[tuple[float, bool]]:
    """What the fact may be in the claim's unit, and whether that took a change of unit."""
    ours, theirs = claim.unit, unit_of(fact, claim.unit)
    for number in fact.value.readings:
        if abs(number) > 1e300:
            continue
        if ours is None:
            yield number, False
            if theirs == CENTS:
                yield number / 100, False
        elif theirs is None:
            yield number, False
            if ours is PERCENT and abs(number) <= 1:
                yield number * 100, False
        elif ours.dimension == theirs.dimension:
            if ours.currencies and theirs.currencies and not ours.currencies & theirs.currencies:
                continue
            is_money = ours.dimension == "money"
            yield theirs.convert(number, ours), not is_money and ours.size != theirs.size
            # Payment services give whole cents beside a currency, and do not say so.
            is_bare = fact.value.unit is fact.cell.field.unit is None
            if is_money and is_bare and type(fact.cell.entry.raw) is int and claim.step == 0.01:
                yield CENTS.convert(number, ours), True


def _may_round(claim: Value, sentence: Sentence, fact: Fact, is_converted: bool) -> bool:
    if is_converted or claim.step > 1 or is_hedged(claim, sentence):
        return True
    if claim.kind == "money":
        return claim.step <= 0.01
    number = fact.value.readings[0]
    is_long = round(number, 1) != number
    return claim.unit is not None or (is_long and (claim.step < 1 or abs(number) > 10))


def _sign_is_free(claim: Value, sentence: Sentence, cell: Cell) -> bool:
    """A ledger writes a payment with a minus and a person does not, but a balance needs it."""
    if sentence.has(Cue.DOWN):
        return claim.readings[0] > 0 or claim.kind == "money"
    is_balance = not {"balance", "saldo", "solde"}.isdisjoint(cell.field.key.words)
    return claim.kind == "money" and not is_balance


def unit_of(fact: Fact, wanted: Unit | None) -> Unit | None:
    """From the text, the field's name, or a field nearby that gives a unit like the one wanted."""
    unit = fact.value.unit or fact.cell.field.unit
    if wanted is None or (unit and (unit.currencies or unit.dimension != "money")):
        return unit
    if unit and wanted.dimension != "money":
        return unit
    nearby = _unit_nearby(fact.cell, wanted.dimension)
    if unit and nearby:
        return unit._replace(currencies=nearby.currencies)
    return unit or nearby


def _unit_nearby(cell: Cell, dimension: str) -> Unit | None:
    for record in cell.record.lineage():
        found = []
        for other in record.cells[:_NEIGHBOURS]:
            if other.field.gives and other.entry.folded:
                unit = unit_names().get(other.entry.folded.lower)
                if unit and unit.dimension == dimension:
                    found.append((len(other.field.stems & cell.field.stems), unit))
        if found:
            best = {unit for shared, unit in found if shared == max(n for n, _ in found)}
            return best.pop() if len(best) == 1 else None
    return None
