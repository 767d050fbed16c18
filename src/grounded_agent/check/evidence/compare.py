"""When two values are the same: across spellings, units, signs, zones and rounding."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Literal

from grounded_agent.check.evidence.evidence import Evidence
from grounded_agent.check.evidence.records import Cell, Fact
from grounded_agent.check.languages import DEFAULT
from grounded_agent.check.limits import MAX_CELLS
from grounded_agent.check.text.normalize import fold
from grounded_agent.check.text.words import key_stems, unit_names
from grounded_agent.check.values import (
    CENTS,
    MINUTE,
    MINUTES_IN_DAY,
    MONEY,
    NUMERIC,
    PERCENT,
    SECOND,
    Day,
    Unit,
    Value,
)

Likeness = Literal["same", "converted", "scaled", "other unit", "other sign"]
"""`scaled` takes a whole number to be minor units, where nothing says that it is."""

EXACT, LARGEST = 1e-9, 1e30
PHONE_TAIL = 7
_ROUGHEST_PRICE = 0.02
_LONG_DIGITS = re.compile(r"\d{3,}")


def likeness_of(ours: Value, fact: Fact, evidence: Evidence) -> Likeness | None:
    """How the fact has this value. None if it has another."""
    if ours.kind in NUMERIC and fact.value.kind in NUMERIC and not ours.is_ending:
        return _of_numbers(ours, fact)
    return "same" if _is_same(ours, fact, evidence) else None


def _is_same(ours: Value, fact: Fact, evidence: Evidence) -> bool:
    theirs = fact.value
    first, other = ours.readings[0], theirs.readings[0]
    if ours.kind == "date":
        return theirs.kind == "date" and _is_same_day(ours, fact, evidence)
    if ours.kind == "time":
        return theirs.kind == "time" and _is_same_time(ours, fact, evidence)
    if theirs.kind == "date":
        return ours.kind == "number" and first == other.year
    if theirs.kind == "time" or (type(other) is int and other > LARGEST):
        return False
    if ours.is_ending:
        return theirs.kind in ("number", "id", "phone") and str(other).endswith(str(first))
    if ours.kind == "number":  # the digits of an id
        is_a_code = theirs.kind in ("id", "phone")
        if theirs.kind == "phone" and len(str(first)) >= PHONE_TAIL:
            return bool(other.endswith(str(first)))
        return is_a_code and any(int(run[:40]) == first for run in _LONG_DIGITS.findall(other))
    if ours.kind == "phone" and theirs.kind in ("phone", "number", "id"):
        # One of the two may lack the country code, or have a zero in its place.
        short, long = sorted((first.lstrip("0"), str(other).lstrip("0")), key=len)
        is_ours_longer = len(first.lstrip("0")) > len(short)
        return (
            len(short) >= PHONE_TAIL
            and long.endswith(short)
            and (not is_ours_longer or len(long) <= len(short) + 3)
        )
    if (ours.kind, theirs.kind) == ("url", "email"):
        return bool(other.endswith(f"@{first}"))
    if ours.kind == theirs.kind == "url":
        return bool(first == other or (other.startswith(f"{first}/") and "/" not in first))
    return ours.kind not in NUMERIC and str(first) == str(other)


def _is_same_day(ours: Value, fact: Fact, evidence: Evidence) -> bool:
    for day in ours.readings:
        for theirs in fact.value.readings:
            if (theirs.day or not day.day) and day.agrees(theirs):
                return True
    # A text may give only the weekday of a date that is near, and so may the user.
    other, today = fact.value.readings[0], evidence.today
    if (
        today is None
        or other.day
        or other.month
        or (fact.value.is_ambiguous and fact.cell.is_prose)
    ):
        return False
    near = ours.readings[0].nearest(today)
    is_asked = ours.is_spelled or bool(ours.parts) or fact.cell.provenance.origin == "user"
    return bool(
        near
        and is_asked
        and 0 <= (near - today).days <= 14
        and other == Day(weekday=near.weekday())
    )


def _is_same_time(ours: Value, fact: Fact, evidence: Evidence) -> bool:
    theirs = fact.value
    zones = theirs.zones
    if ours.zones and not zones:  # the record may say which zone its clock is in
        around = datetime.combine(evidence.today or datetime(2000, 1, 1), datetime.min.time())
        offsets = (zone.utcoffset(around) for zone in evidence.zones_at(fact.cell.record))
        local = tuple(offset / timedelta(hours=1) for offset in offsets if offset is not None)
        if not _in_utc(ours.readings, ours.zones).isdisjoint(_in_utc(theirs.readings, local)):
            return True
    if ours.zones and zones:
        return not _in_utc(ours.readings, ours.zones).isdisjoint(_in_utc(theirs.readings, zones))
    return any(minutes in theirs.readings for minutes in ours.readings)


def _in_utc(times: Sequence[int], zones: Sequence[float]) -> set[float]:
    return {(minutes - 60 * hours) % MINUTES_IN_DAY for minutes in times for hours in zones}


def _of_numbers(ours: Value, fact: Fact) -> Likeness | None:
    verdict: Likeness | None = None
    for theirs, likeness in amounts(ours.unit, fact):
        if (
            likeness == "scaled"
            and (ours.step >= 1 or ours.is_spelled)
            and not (fact.cell.field.sort or unit_of(fact, MONEY))
        ):
            continue
        for number in ours.readings:
            gap = abs(abs(number) - abs(theirs))
            if gap > EXACT and not (
                gap <= ours.tolerance + EXACT and _may_round(ours, theirs, likeness)
            ):
                continue
            if number * theirs >= 0 or _is_sign_free(ours, fact.cell):
                return "converted" if likeness == "same" and gap > EXACT else likeness
            verdict = "other sign"
    has_its_digits = any(abs(number) in map(abs, fact.value.readings) for number in ours.readings)
    return verdict or ("other unit" if has_its_digits else None)


def _may_round(ours: Value, theirs: float, likeness: Likeness) -> bool:
    if likeness == "converted" or ours.step > 1 or ours.is_rough:
        return True
    if ours.kind == "money":
        return ours.step <= 0.01 or (
            ours.step == 1 and ours.tolerance <= abs(theirs) * _ROUGHEST_PRICE
        )
    is_long = round(theirs, 1) != theirs
    return ours.unit is not None or (is_long and (ours.step < 1 or abs(theirs) > 10))


def _is_sign_free(ours: Value, cell: Cell) -> bool:
    """A ledger writes a payment with a minus and a person does not, but a balance needs it."""
    if ours.is_unsigned:
        return ours.readings[0] > 0 or ours.kind == "money"
    return ours.kind == "money" and not cell.field.key.has("balance")


def amounts(unit: Unit | None, fact: Fact) -> Iterator[tuple[float, Likeness]]:
    """What the fact's number may be in this unit."""
    theirs, field = unit_of(fact, unit), fact.cell.field
    for number in fact.value.readings:
        if abs(number) > LARGEST:
            continue
        if unit is None:
            yield number, "same"
            if theirs and theirs.dimension == "money" and theirs.size != 1:
                yield number * theirs.size, "same"
        elif theirs is None:
            yield number, "same"
            if unit.dimension == "money" and unit.size != 1:
                yield number / unit.size, "same"
            elif unit.dimension == "duration" and field.key.has("duration"):
                yield from ((one.convert(number, unit), "converted") for one in (SECOND, MINUTE))
            if unit is PERCENT and abs(number) <= 1:
                yield number * 100, "same"
            elif unit is PERCENT and field.key.has("basis"):
                yield number / 100, "same"
        elif unit.dimension == theirs.dimension:
            if unit.currencies and theirs.currencies and not unit.currencies & theirs.currencies:
                continue
            is_same = unit.dimension == "money" or unit.size == theirs.size
            yield theirs.convert(number, unit), "same" if is_same else "converted"
            if unit is PERCENT and abs(number) <= 1 and not fact.value.unit:
                yield number * 100, "same"
        # Payment services give whole cents beside a currency, and do not say so.
        is_bare = fact.value.unit is field.unit is None and type(number) is int
        may_be_minor = is_bare and field.sort in ("money", None) and abs(number) >= 100
        is_plain = theirs is None or theirs[:2] == MONEY[:2]
        if unit and unit.dimension == "money" and may_be_minor and is_plain and _has_cents(theirs):
            yield CENTS.convert(number, unit), "scaled"


def _has_cents(unit: Unit | None) -> bool:
    from babel.numbers import get_currency_precision

    return not (unit and unit.currencies) or any(map(get_currency_precision, unit.currencies))


def unit_of(fact: Fact, wanted: Unit | None) -> Unit | None:
    """From the text, the field's name, the schema, or a field nearby that holds a unit."""
    cell = fact.cell
    unit = fact.value.unit or cell.field.unit
    if wanted is None or cell.is_prose or (unit and (unit.currencies or unit.dimension != "money")):
        return unit
    if unit and wanted.dimension != "money":
        return unit
    nearby = _unit_nearby(cell, wanted.dimension)
    if unit and nearby:
        from babel.numbers import get_currency_precision

        # The minor unit of the yen is the yen.
        places = [get_currency_precision(code) for code in nearby.currencies]
        size = 10 ** -places[0] if unit == CENTS and len(places) == 1 else unit.size
        return unit._replace(size=size, currencies=nearby.currencies)
    return unit or nearby


def _unit_nearby(cell: Cell, dimension: str) -> Unit | None:
    size = None
    for record in cell.record.lineage():
        found = []
        for other in record.cells[:MAX_CELLS]:
            field = other.field
            if field.holds_a_unit and isinstance(other.raw, str):
                unit = unit_names(DEFAULT).get(fold(other.raw))
                if unit and unit.dimension == dimension == "money" and unit.size != 1:
                    size = unit.size
                elif unit and unit.dimension == dimension and not _is_anothers(other, cell):
                    found.append((len(field.stems & cell.field.stems), unit))
            elif other.raw in (2, 3, 6) and other is not cell and field.key.has("exponent"):
                size = 10 ** -float(other.raw) if dimension == "money" else None
        if found:
            best = {unit for shared, unit in found if shared == max(n for n, _ in found)}
            unit = best.pop() if len(best) == 1 else None
            return unit._replace(size=size) if unit and size else unit
    return MONEY._replace(size=size) if size else None


def _is_anothers(unit: Cell, cell: Cell) -> bool:
    """Whether a unit belongs to another number, as `target_currency` does to `target_amount`."""
    own = unit.field.key.stems - key_stems("unit")
    if not own or not own.isdisjoint(cell.field.stems):
        return False
    numbers = (c for c in unit.record.cells[:MAX_CELLS] if type(c.raw) in (int, float))
    return any(not own.isdisjoint(number.field.key.stems) for number in numbers)
