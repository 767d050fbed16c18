"""Rules on what follows from dates and times: "in 3 days", "a 90 minute stop", a weekday."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import chain, combinations, islice, pairwise

from grounded_agent.check.assertions import Operation, Weekday
from grounded_agent.check.evidence import Fact, Record
from grounded_agent.check.evidence.evidence import instant
from grounded_agent.check.limits import MAX_CELLS, SAMPLE
from grounded_agent.check.rules.arithmetic import Term, first_equal
from grounded_agent.check.rules.case import Case, Cited, Decision, Operand
from grounded_agent.check.rules.lookup import Lookup
from grounded_agent.check.rules.reasons import stating
from grounded_agent.check.values import DAY, HOUR, MINUTE, MINUTES_IN_DAY, MONTH, NUMERIC, Day, Unit
from grounded_agent.types.claims import Source

_RECENT, _FEW_RECORDS, _LONGEST_DAYS = 6, 3, 40_000
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def _records(case: Lookup) -> list[Record]:
    records = case.subject.records()[:_FEW_RECORDS] or case.ledger.records[:1]
    return records if case.subject else [*records, *case.evidence.only_records[:_FEW_RECORDS]]


def _facts(record: Record) -> list[Fact]:
    return [
        Fact(value, cell)
        for cell in record.cells[:MAX_CELLS]
        for value in (cell.values if cell.is_prose else cell.plain_values)
    ]


def _held(case: Lookup, kind: str) -> list[Operand]:
    return [
        Operand.of(f) for record in _records(case) for f in _facts(record) if f.value.kind == kind
    ]


def _said(case: Lookup, kind: str) -> list[Operand]:
    return [o for o in (*case.asked, *case.ledger.operands) if o.value.kind == kind][-_RECENT:]


def _days(operands: list[Operand], today: date | None) -> list[tuple[date, Operand]]:
    return [(day, o) for o in operands if (day := _whole(o).nearest(today))]


def _whole(operand: Operand) -> Day:
    """The date as its source has it, since a reply may leave out the year or give the weekday."""
    said: Day = operand.value.readings[0]
    if not (operand.fact and operand.fact.value.kind == "date"):
        return said
    held: Day = operand.fact.value.readings[0]
    return held if held.year and said.agrees(held) else said


def duration(case: Lookup) -> Decision | None:
    """It is the time between two moments, or since or until one. Its unit names the operation."""
    for other in case.predicate.also:
        if other.kind == "quantity" and (
            case.value.kind != "time"
            or case.predicate.operations
            or case.assertion.mood == "supposed"
            or not case.expected
        ):
            case = case.with_value(other)
    unit = case.value.unit or (DAY if case.predicate.operations & Operation.NIGHTS else None)
    if unit is None or unit.dimension != "duration":
        return None
    return first_equal(case, _days_between(case, unit)) or first_equal(
        case, _times_between(case, unit)
    )


def _days_between(case: Lookup, unit: Unit) -> Iterator[Term]:
    today = case.evidence.today
    said, held = _days(_said(case, "date"), today), _days(_held(case, "date")[:_RECENT], today)
    pairs = [*pairwise(said), *(combinations(held, 2) if len(held) <= 4 else pairwise(held))]
    pairs += [(one, other) for one in said[-1:] for other in held]
    for (first, one), (last, other) in pairs:
        for number in _lengths(first, last, unit, is_inclusive=case.value.unit == DAY):
            yield Term(number, [*one.cited, *other.cited])
    for day, operand in (*said, *held) if today and case.value.unit else ():
        assert today
        yield from (Term(number, operand.cited) for number in _lengths(today, day, unit))


def _lengths(first: date, last: date, unit: Unit, *, is_inclusive: bool = False) -> list[float]:
    first, last = sorted((first, last))
    days = (last - first).days
    if unit.size < MONTH.size:
        return [DAY.convert(days + extra, unit) for extra in range(1 + is_inclusive)]
    last += timedelta(last < date.max)  # January 1 to December 31 is a year
    months = (last.year - first.year) * 12 + last.month - first.month - (last.day < first.day)
    return [DAY.convert(days, unit), MONTH.convert(months, unit) // 1]


def _times_between(case: Lookup, unit: Unit) -> Iterator[Term]:
    times = [*_held(case, "time")[:_RECENT], *_said(case, "time")][-_RECENT - 2 :]
    timed = [record for record in _records(case) if _says_its_duration(record)]
    for one, other in combinations(times if unit.size <= HOUR.size else (), 2):
        cells = [o.fact.cell for o in (one, other) if o.fact]
        # The two ends of a record that says how long it lasts may be in different zones.
        if not (len(cells) == 2 and cells[0].record is cells[1].record in timed):
            minutes = (other.value.readings[0] - one.value.readings[0]) % MINUTES_IN_DAY
            for length in (
                (minutes, MINUTES_IN_DAY - minutes) if minutes > MINUTES_IN_DAY / 2 else (minutes,)
            ):
                yield Term(MINUTE.convert(length, unit), [*one.cited, *other.cited])
    stamps = list(_stamps(case))[: 2 * _RECENT]
    now = case.evidence.now
    for (first, one_fact), (last, other_fact) in combinations(stamps, 2):
        if one_fact.cell.record not in timed and bool(first.tzinfo) == bool(last.tzinfo):
            yield Term((last - first).total_seconds() / unit.size, [one_fact, other_fact])
    for moment, fact in stamps if now else ():
        assert now
        if not (moment.tzinfo and now.tzinfo):
            moment = moment.replace(tzinfo=now.tzinfo)
        length = abs((now - moment).total_seconds()) / unit.size
        yield from (Term(length, [fact], True), Term(length // 1, [fact]))


def _stamps(case: Lookup) -> Iterator[tuple[datetime, Fact]]:
    said = [o.fact.cell.record for o in _said(case, "time") if o.fact]
    for record in dict.fromkeys([*_records(case), *said[-2:]]):
        for day, time in pairwise(_facts(record)):
            if day.cell is time.cell and (moment := instant(day.value, time.value)):
                yield moment, time


def _says_its_duration(record: Record) -> bool:
    """As `flight_duration` does of a flight, and `slot_duration` does not."""
    fields = (cell.field for cell in record.cells[:MAX_CELLS] if cell.values)
    return any(field.is_the_duration for field in fields)


def offset(case: Lookup) -> Decision | None:
    """It is a date or a time that lies a stated length of time from a known one."""
    value, today = case.value, case.evidence.today
    if value.kind not in ("date", "time"):
        return None
    lengths = [
        o for o in _said(case, "quantity") if o.value.unit and o.value.unit.dimension == "duration"
    ]
    lengths = [
        o
        for o in lengths
        if o.place[0] >= case.ledger.sentence - 1 or (o.place[0] < 0 and not case.expected)
    ][-3:]
    worked_out = [o for o in case.ledger.operands if o.is_worked_out and o.value.kind == value.kind]
    if value.kind == "time":
        return _time_offset(case, lengths, worked_out)
    day = value.readings[0].nearest(today)
    known = _days([*_said(case, "date"), *_held(case, "date")[:_RECENT]], today)
    if today:
        known.append((today, Operand(value, [Cited(Source(origin="prompt", value=str(today)))])))
    for other, operand in _days(worked_out, today):
        if other == day:
            return Decision("derived", operand.cited, is_worked_out=True)
    is_ahead = day is not None and today is not None and day >= today
    is_ahead = is_ahead or (today is None and case.assertion.tense != "past")
    times = [o.value.readings[0] for o in case.ledger.here if o.value.kind == "time"]
    is_here = any(length.place[0] == case.ledger.sentence for length in lengths)
    is_next_day = case.predicate.operations & Operation.NEXT_DAY or times != sorted(times)
    for other, operand in known if day else ():
        assert day
        if is_next_day and (day - other).days == 1:
            return Decision("derived", operand.cited, is_worked_out=True)
        # A date that has passed is a fact, which only "3 days ago" works out.
        for length in lengths if is_ahead or (other == today and is_here) else ():
            unit, number = length.value.unit, length.value.readings[0]
            assert unit
            is_whole = unit.size < MONTH.size or day.day == other.day
            if number and is_whole and number in _lengths(other, day, unit):
                return Decision("derived", [*operand.cited, *length.cited], is_worked_out=True)
    return None


def _time_offset(
    case: Lookup, lengths: list[Operand], worked_out: list[Operand]
) -> Decision | None:
    readings = case.value.readings
    for operand in worked_out:
        if operand.value.readings[0] in readings:
            return Decision("derived", operand.cited, is_worked_out=True)
    for start in [*_said(case, "time"), *_held(case, "time")[:_RECENT]]:
        minutes = [
            (o.value.unit.convert(o.value.readings[0], MINUTE), o.cited)
            for o in lengths
            if o.value.unit
        ]
        minutes += [(-number, cited) for number, cited in minutes]
        if start.fact and start.place[0] == case.ledger.sentence:  # its record's own duration
            for fact in _facts(start.fact.cell.record):
                unit = fact.value.unit or fact.cell.field.unit
                if (
                    unit
                    and unit.dimension == "duration"
                    and fact.value.kind in ("number", "quantity")
                ):
                    minutes.append(
                        (unit.convert(min(fact.value.readings[0], _LONGEST_DAYS), MINUTE), [fact])
                    )
        for length, cited in minutes:
            if 0 < abs(length) < MINUTES_IN_DAY and any(
                (begin + length) % MINUTES_IN_DAY in readings for begin in start.value.readings
            ):
                return Decision("derived", [*start.cited, *cited], is_worked_out=True)
    return None


def _true_weekday(case: Case[Weekday]) -> tuple[int, Operand] | None:
    dated = (o for o in reversed(case.ledger.operands) if o.value is case.predicate.date)
    operand = next(dated, None)
    if operand is None:
        return None
    whole = _whole(operand)
    day = whole.nearest(case.evidence.today) if whole.year or case.evidence.today else None
    return (day.weekday(), operand) if day else None


def weekday(case: Case[Weekday]) -> Decision | None:
    """The weekday beside a date is that date's."""
    found = _true_weekday(case)
    return (
        Decision("derived", found[1].cited)
        if found and found[0] == case.predicate.weekday
        else None
    )


def wrong_weekday(case: Case[Weekday]) -> Decision | None:
    if found := _true_weekday(case):
        cells = [found[1].fact.cell] if found[1].fact else []
        why = f"is the wrong day: that date is a {_WEEKDAYS[found[0]]}"
        return Decision("contradicted", found[1].cited, why, cells)
    return None


def guessed_deadline(case: Lookup) -> Decision | None:
    """A deadline lies some length of time in the data from a moment in it. No word says which."""
    value, today = case.value, case.evidence.today
    if not case.predicate.is_a_deadline:
        return None
    starts = [*_said(case, value.kind), *_held(case, value.kind)[:_RECENT]]
    day = value.readings[0].nearest(today) if value.kind == "date" else None
    for fact, unit in islice(_lengths_held(case), 2 * _RECENT):
        number = min(fact.value.readings[0], _LONGEST_DAYS)
        if value.kind == "date":
            days = _days(starts, today)
            fitting = [o for other, o in days if day and number in _lengths(other, day, unit)]
        else:
            length = unit.convert(number, MINUTE)
            ends = {(at + by) % MINUTES_IN_DAY for at in value.readings for by in (length, -length)}
            fitting = [o for o in starts if not ends.isdisjoint(o.value.readings)]
        if fitting and number:
            why = f"is not in the data, but may be worked out from it: {stating(fact.cell)}"
            return Decision("unsupported", [*fitting[0].cited, fact], why, is_worked_out=True)
    return None


def _lengths_held(case: Lookup) -> Iterator[tuple[Fact, Unit]]:
    """The lengths of time in the sentences of results, and in fields that have few."""
    texts = (text for result in case.evidence.results for text in result.contents.texts)
    sentences = (cell for text in islice(texts, _RECENT) for cell in text.sentences[:SAMPLE])
    cells = (cell for f in case.evidence.fields if not f.cells[_FEW_RECORDS:] for cell in f.cells)
    for cell in islice(chain(cells, sentences), MAX_CELLS):
        for value in cell.values:
            unit = value.unit or cell.field.unit
            if value.kind in NUMERIC and unit and unit.dimension == "duration":
                yield Fact(value, cell), unit
