"""Finding the facts that have a given value, whatever their records.

A value is first searched for by its words, and only the cells that have them are read.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from grounded_agent.check.evidence.document import Document
from grounded_agent.check.evidence.evidence import Evidence
from grounded_agent.check.evidence.records import Cell, Fact
from grounded_agent.check.languages import DEFAULT, WORD, Language
from grounded_agent.check.languages.units import units_of
from grounded_agent.check.limits import MAX_CELLS
from grounded_agent.check.text.lexer import calendar_words, read_values
from grounded_agent.check.text.normalize import Folded, fold
from grounded_agent.check.text.spelled import number_words_in
from grounded_agent.check.text.words import unit_names
from grounded_agent.check.values import (
    CENTS,
    MICROS,
    MINUTE,
    SECOND,
    MINUTES_IN_DAY,
    MONEY,
    NUMERIC,
    PERCENT,
    Day,
    Unit,
    Value,
)

Likeness = Literal["same", "converted", "scaled", "other unit", "other sign"]
"""`scaled` takes a whole number to be minor units, where nothing says that it is."""


class Match(NamedTuple):
    fact: Fact
    likeness: Likeness


EXACT = 1e-9
_PHONE_TAIL = 7
_ROUGHEST_PRICE = 0.02
_LARGEST = 1e30
_LONG_DIGITS = re.compile(r"\d{3,}")


def in_fields(value: Value, documents: Sequence[Document], evidence: Evidence) -> Iterator[Match]:
    """Find the value, as it is written, in the fields of these documents."""
    if value.kind in ("date", "time"):
        facts: Iterable[Fact] = (fact for document in documents for fact in document.moments)
        if documents is evidence.results:
            facts = _indexed_moments(value, evidence)
        yield from (Match(fact, "same") for fact in facts if _is_same(value, fact, evidence))
        return
    words = _words_of(value)
    for document in documents:
        cells = [c for n in _as_numbers(value) for c in document.numbers.get(abs(n), ())]
        if value.kind in NUMERIC and not value.is_ending:
            is_a_part = value.kind == "number" and abs(value.readings[0]) > 99
            wanted = [str(value.readings[0])] if is_a_part else []
        else:
            wanted = _ending_with(value, document) if value.is_ending else words
        for word in wanted:
            cells += (
                c for label in document.labels_by_word.get(word, ()) for c in document.labels[label]
            )
        if value.kind == "phone" or value.is_ending:
            digits = str(value.readings[0])[-_PHONE_TAIL:]
            long = (n for n in document.numbers if type(n) is int and 9999 < n < _LARGEST)
            cells += (c for n in long if str(n).endswith(digits) for c in document.numbers[n])
        if value.kind == "phone":
            cells += (
                c
                for w in _ending_with(value, document)
                for l in document.labels_by_word[w]
                for c in document.labels[l]
            )
        yield from _in_cells(value, dict.fromkeys(cells), evidence)


def converted(value: Value, documents: Sequence[Document], evidence: Evidence) -> Iterator[Match]:
    """Find the value in fields where it takes a change of unit, or rounding."""
    ranges = list(_ranges(value))
    for document in documents if ranges else ():
        numbers = document.sorted_numbers
        for low, high in ranges:
            for number in numbers[bisect_left(numbers, low) : bisect_right(numbers, high)]:
                if number not in value.readings and -number not in value.readings:
                    found = _in_cells(value, document.numbers[number], evidence)
                    yield from (m for m in found if m.likeness not in ("other unit", "other sign"))


def in_prose(value: Value, documents: Sequence[Document], evidence: Evidence) -> Iterator[Match]:
    """Find the value, in any spelling or unit, in the sentences of these documents."""
    words = set(_words_of(value))
    for low, high in _ranges(value, in_text=True):
        words.update(
            word for n in range(int(low), int(min(high, low + 60)) + 1) for word in _digits_of(n)
        )
    for document in documents:
        texts = document.contents.texts
        if not texts:
            continue
        vocabulary = document.prose_words
        wanted = {word for word in words if word in vocabulary}
        wanted |= _spellings(value, vocabulary, texts[0].language)
        if value.is_ending or value.kind == "phone":
            wanted.update(word for word in vocabulary if word.endswith(str(value.readings[0])[-4:]))
        for text in dict.fromkeys(t for word in sorted(wanted) for t in document.texts_with(word)):
            for match in _in_cells(value, text.with_any(wanted), evidence):
                if match.likeness != "scaled":
                    yield match


def anywhere(value: Value, documents: Sequence[Document], evidence: Evidence) -> Iterator[Fact]:
    """The facts that have the value, in fields or in sentences."""
    for find in (in_fields, converted, in_prose):
        found = find(value, documents, evidence)
        yield from (fact for fact, likeness in found if likeness in ("same", "converted", "scaled"))


def places_of(text: str, documents: Sequence[Document], evidence: Evidence) -> Iterator[Cell]:
    """The cells that hold a bare text: one value in any spelling, or else these very words."""
    folded = Folded(text)
    words = WORD.findall(folded.lower)
    values = [
        v for v in read_values(folded.cased, words, DEFAULT, evidence.today) if not v.is_spelled
    ]
    rest = folded.lower[: values[0].start] + folded.lower[values[-1].end :] if values else ""
    if values and not WORD.search(rest) and [v.kind for v in values[1:]] in ([], ["time"]):
        found = [
            [
                m.fact.cell
                for f in (in_fields, in_prose)
                for m in f(value, documents, evidence)
                if m.likeness == "same"
            ]
            for value in values
        ]
        yield from found[0] if all(found) else ()
        return
    phrase = f" {' '.join(words)} "
    for document in documents if words else ():
        cells = [cell for label in document.labels_with(words) for cell in document.labels[label]]
        cells += document.sentences_with(words)
        yield from (cell for cell in cells if phrase in f" {' '.join(cell.words)} ")


# What to search for


def _words_of(value: Value) -> list[str]:
    """A cell that holds the value has one of these words, unless it spells it out."""
    if value.kind in NUMERIC:
        return [word for number in value.readings for word in _digits_of(int(abs(number)))]
    if value.kind == "date":
        return [word for day in value.readings if day.day for word in _digits_of(day.day)]
    if value.kind == "time":
        hours = {minutes // 60 for minutes in value.readings}
        hours |= {hour % 12 or 12 for hour in hours} | {24 * (0 in hours)}
        minutes = [f"{value.readings[0] % 60:02}"] if value.zones else []
        return [word for hour in hours for word in _digits_of(hour)] + minutes
    words: list[str] = WORD.findall(value.readings[0].lower())
    if value.kind == "phone":
        return [words[0], *(words[0][-length:] for length in range(2, 10))]
    if value.kind != "id":
        return [max(words, key=len)] if words else []
    # The data may group the digits in other ways than the reply does.
    digits = max(words, key=lambda word: (word.isdigit(), len(word)))
    return list(
        {digits, digits[-4:], digits[-3:], digits[-2:], digits[:4], digits[-1:], words[0]}
        if len(digits) > 4 or len(words) > 2
        else {digits, words[0]}
    )


def _digits_of(number: int) -> set[str]:
    """Its digits, and the group of them that would be written before a separator or a scale."""
    digits = str(number)
    if len(digits) <= 3:
        return {digits, digits.zfill(2)}
    if not digits.endswith("00"):
        return {digits, digits[-3:]}
    return {digits, digits[: len(digits) % 3 or 3], digits[:-4] or digits}


def _as_numbers(value: Value) -> Sequence[float]:
    if value.kind == "id" and value.readings[0].isdigit() and len(value.readings[0]) <= 30:
        return [int(value.readings[0])]
    return value.readings if value.kind in NUMERIC else ()


def _ending_with(value: Value, document: Document) -> list[str]:
    digits = str(value.readings[0])[-_PHONE_TAIL:]
    return [word for word in document.labels_by_word if word.endswith(digits)]


def _spellings(value: Value, vocabulary: Iterable[str], language: Language) -> set[str]:
    """The words of a text that may say the value without its digits."""
    if value.kind == "date":
        words = set(calendar_words(language).intersection(vocabulary))
        if value.readings[0].day is None:
            return words | {word for word in vocabulary if len(word) == 4 and word[:2] == "20"}
        return (words - language.months.keys()) | (
            language.numerals.ordinals.keys() & vocabulary if words else set()
        )
    if value.kind not in (*NUMERIC, "time", "id"):
        return set()
    words = number_words_in(vocabulary, language)
    if value.kind == "time":
        return words | set(
            calendar_words(language).intersection(vocabulary)
            - language.months.keys()
            - language.weekdays.keys()
        )
    if not words or value.kind == "id":
        return words if len(words) > 1 and len(str(value.readings[0])) < 8 else set()
    number = abs(value.readings[0])
    known = {**language.numerals.cardinals, **language.numerals.ordinals}
    if value.unit and value.unit.dimension == "duration":
        return words
    if number <= 20:
        return {word for word in words if known.get(word, 0) == int(number)}
    leading = int(str(int(number))[0])
    return {
        word
        for word in words
        if known.get(word, 10) >= 10 or (known[word] == leading and len(words) > 2)
    }


def _indexed_moments(value: Value, evidence: Evidence) -> Iterable[Fact]:
    moments = evidence.moments
    if value.zones or (value.kind == "date" and value.readings[0].day is None):
        return moments[value.kind]
    if value.kind == "time":
        return [fact for minutes in value.readings for fact in moments.get(("time", minutes), ())]
    days = dict.fromkeys([*(day.day for day in value.readings), None])
    return [fact for day in days for fact in moments.get(("day", day), ())]


def _ranges(value: Value, *, in_text: bool = False) -> Iterator[tuple[float, float]]:
    """Where a number may lie that is this one, rounded or in another unit."""
    if value.kind not in NUMERIC or abs(value.readings[0]) > _LARGEST:
        return
    unit, slack = value.unit, value.tolerance
    if unit is None or unit.dimension == "money":
        others = [] if in_text else [CENTS, MICROS, Unit("money", 0.001)]
    elif unit is PERCENT:
        others = [Unit("percent", 100), Unit("percent", 0.01)]
    else:
        others = [other for other in units_of(unit.dimension) if other.size != unit.size]
    others += [MONEY] if unit and unit.dimension == "money" and unit.size != 1 else []
    for number in value.readings:
        for other in (unit or MONEY, *others):
            low, high = (
                (unit or MONEY).convert(n, other) for n in (number - slack, number + slack)
            )
            low, high = (0, max(-low, high)) if low < 0 < high else sorted((abs(low), abs(high)))
            yield low * (1 - EXACT), high * (1 + EXACT)


# When two values are the same


def _in_cells(value: Value, cells: Iterable[Cell], evidence: Evidence) -> Iterator[Match]:
    for cell in cells:
        is_found = False
        for theirs in cell.values:
            fact = Fact(theirs, cell)
            likeness: Likeness | None
            if value.kind in NUMERIC and theirs.kind in NUMERIC and not value.is_ending:
                likeness = _likeness(value, fact)
            else:
                likeness = "same" if _is_same(value, fact, evidence) else None
            if likeness:
                is_found = True
                yield Match(fact, likeness)
        if value.kind == "id" and not is_found and _spells(cell.words, value.readings[0]):
            yield Match(Fact(Value("id", 0, len(str(cell.raw)), value.readings), cell), "same")


def _spells(words: list[str], key: str) -> bool:
    """Whether the data has an id with spaces, or within something longer: "LH 400", "v2.1-b"."""
    key = key.replace(".", "")
    for start, word in enumerate(words):
        joined = word
        for following in words[start + 1 : start + 40] if key.startswith(word) else ():
            if len(joined) >= len(key):
                break
            joined += following
        if joined == key:
            return True
    return False


def _is_same(ours: Value, fact: Fact, evidence: Evidence) -> bool:
    theirs = fact.value
    first, other = ours.readings[0], theirs.readings[0]
    if ours.kind == "date":
        return theirs.kind == "date" and _is_same_day(ours, fact, evidence)
    if ours.kind == "time":
        return theirs.kind == "time" and _is_same_time(ours, fact, evidence)
    if theirs.kind == "date":
        return ours.kind == "number" and first == other.year
    if theirs.kind == "time" or (type(other) is int and other > _LARGEST):
        return False
    if ours.is_ending:
        return theirs.kind in ("number", "id", "phone") and str(other).endswith(str(first))
    if ours.kind == "number":  # the digits of an id
        is_a_code = theirs.kind in ("id", "phone")
        return is_a_code and any(int(run[:40]) == first for run in _LONG_DIGITS.findall(other))
    if ours.kind == "phone" and theirs.kind in ("phone", "number", "id"):
        # One of the two may lack the country code, or have a zero in its place.
        short, long = sorted((first.lstrip("0"), str(other).lstrip("0")), key=len)
        is_ours_longer = len(first.lstrip("0")) > len(short)
        return (
            len(short) >= _PHONE_TAIL
            and long.endswith(short)
            and (not is_ours_longer or len(long) <= len(short) + 3)
        )
    if (ours.kind, theirs.kind) == ("url", "email"):
        return bool(other.endswith(f"@{first}"))
    if ours.kind == theirs.kind == "url":
        return bool(first == other or other.startswith(f"{first}/") and "/" not in first)
    return ours.kind not in NUMERIC and str(first) == str(other)


def _is_same_day(ours: Value, fact: Fact, evidence: Evidence) -> bool:
    for day in ours.readings:
        for theirs in fact.value.readings:
            if (theirs.day or not day.day) and day.agrees(theirs):
                return True
    # A text may give only the weekday of a date that is near, and so may the user.
    other, today = fact.value.readings[0], evidence.today
    if today is None or other.day or other.month or fact.value.is_ambiguous:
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


def _likeness(ours: Value, fact: Fact) -> Likeness | None:
    verdict: Likeness | None = None
    for theirs, likeness in amounts(ours.unit, fact):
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
        if abs(number) > _LARGEST:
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
        if unit and unit.dimension == "money" and is_bare and field.sort in ("money", None):
            is_money = theirs.dimension == "money" and theirs.size == 1 if theirs else field.sort
            if is_money and abs(number) >= 100:
                yield CENTS.convert(number, unit), "scaled"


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
                elif unit and unit.dimension == dimension:
                    found.append((len(field.stems & cell.field.stems), unit))
            elif other.raw in (2, 3, 6) and other is not cell and field.key.has("exponent"):
                size = 10 ** -float(other.raw) if dimension == "money" else None
        if found:
            best = {unit for shared, unit in found if shared == max(n for n, _ in found)}
            unit = best.pop() if len(best) == 1 else None
            return unit._replace(size=size) if unit and size else unit
    return MONEY._replace(size=size) if size else None
