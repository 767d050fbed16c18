"""What follows from dates and times: "in 3 days", "a 90 minute stop", "the next day", a weekday."""

from collections.abc import Iterator
from datetime import date
from itertools import combinations, pairwise

from grounded_agent.check.evidence import Fact, Record
from grounded_agent.check.judging.finding import Finding
from grounded_agent.check.judging.operands import Operand, Result, Working
from grounded_agent.check.judging.statement import Statement
from grounded_agent.check.language import Cue
from grounded_agent.check.language.keys import Key, read_key
from grounded_agent.check.language.stems import stem
from grounded_agent.check.language.units import DAY, MINUTE
from grounded_agent.check.reading.dates import nearest_date
from grounded_agent.check.reading.times import MINUTES_IN_DAY
from grounded_agent.types.claims import Source

_RECENT, _WIDEST_RECORD = 6, 60
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_NIGHTS = frozenset(["night", "nacht", "nuit", "noch"])


def periods(statement: Statement, working: Working) -> Iterator[Result]:
    """A duration's unit is all the wording that it needs."""
    unit, today = statement.value.unit, statement.evidence.today
    if not (unit.dimension == "duration" if unit else _NIGHTS & statement.wording.after):
        return
    moments = [*_of_the_subject(statement), *working.operands]
    days = _days(moments, today)
    for (first, one), (last, other) in pairwise(days):
        length = abs((last - first).days)
        for count in (length, length + 1) if unit == DAY else (length,):
            yield Result(DAY.convert(count, unit or DAY), [*one.sources, *other.sources])
    if unit is None:
        return
    for day, operand in days:
        if today:
            yield Result(DAY.convert(abs((day - today).days), unit), operand.sources)
    times = [operand for operand in moments if operand.value.kind == "time"][-_RECENT:]
    timed = list(_ends_of_durations(statement))
    for one, other in combinations(times, 2):
        if any(ends.issuperset([*one.sources, *other.sources]) for ends in timed):
            continue
        minutes = (other.value.readings[0] - one.value.readings[0]) % MINUTES_IN_DAY
        yield Result(MINUTE.convert(minutes, unit), [*one.sources, *other.sources])


def _ends_of_durations(statement: Statement) -> Iterator[set[Source]]:
    """The two times of each record that says how long it lasts. They may be in different zones."""
    for record in _records(statement):
        cells = record.cells[:_WIDEST_RECORD]
        own = read_key(f"{record.table.name} {record.document.tool} total").stems
        ends = {Fact(v, c).source() for c in cells for v in c.entry.values if v.kind == "time"}
        if len(ends) == 2 and any(
            _is_the_duration(c.field.key, own) for c in cells if c.entry.values
        ):
            yield ends


def _is_the_duration(key: Key, own: frozenset[str]) -> bool:
    """Of the record itself, as `flight_duration` is of a flight and `slot_duration` is not."""
    words = key.words[:-1] if key.unit else key.words
    return set(map(stem, words)) - own == {stem("duration")}


def as_next_day(statement: Statement, working: Working) -> Finding | None:
    value, sentence, evidence = statement.value, statement.sentence, statement.evidence
    day = nearest_date(value.readings[0], evidence.today) if value.kind == "date" else None
    if day is None:
        return None
    for known, operand in _days([o for o in working.operands if o.is_result], evidence.today):
        if known == day:
            return statement.finding("derived", operand.sources)
    times = [other.readings[0] for other in sentence.values if other.kind == "time"]
    if sentence.has(Cue.NEXT_DAY) or times != sorted(times):  # or it ends after midnight
        days = _days([*_of_the_subject(statement), *working.operands], evidence.today)
    elif _was_asked_for(statement):
        held = [Operand(v, [entry.cells[0].source()]) for v, entry in evidence.data.of_kind("date")]
        days = _days(held, evidence.today, most=len(held))
    else:
        return None
    before = [operand for known, operand in days if (day - known).days == 1]
    return statement.finding("derived", before[0].sources) if before else None


def _was_asked_for(statement: Statement) -> bool:
    """Whether the user wants "the day after", and a look-up was for this very day."""
    evidence = statement.evidence
    phrases = statement.sentence.language.phrases_for(Cue.NEXT_DAY)
    return any(map(evidence.said.with_phrase, phrases)) and evidence.was_asked_for(statement.value)


def judge_weekday(statement: Statement, finding: Finding) -> Iterator[Finding]:
    """The weekday beside a date that holds."""
    value = statement.value
    if value.kind != "date" or not value.parts:
        return
    days = [*value.readings, *(statement.fact.value.readings if statement.fact else ())]
    known = [day.weekday for day in days if day.weekday is not None]
    if not known and statement.evidence.today:
        known = [day.weekday() for day in [nearest_date(days[0], statement.evidence.today)] if day]
    said = value.parts[0]
    if said.readings[0].weekday in known:
        yield Finding(said.start, said.end, "date", "derived", finding.sources)
    elif known:
        why = f"is the wrong day: that date is a {_WEEKDAYS[known[0]]}"
        yield Finding(
            said.start, said.end, "date", "contradicted", finding.sources, why, finding.cells
        )


def _days(
    operands: list[Operand], today: date | None, most: int = _RECENT
) -> list[tuple[date, Operand]]:
    dated = [operand for operand in operands if operand.value.kind == "date"][-most:]
    return [(day, o) for o in dated if (day := nearest_date(o.value.readings[0], today))]


def _records(statement: Statement) -> list[Record]:
    return (statement.clause.subject.records() or statement.evidence.only_records)[:3]


def _of_the_subject(statement: Statement) -> Iterator[Operand]:
    for cell in (cell for record in _records(statement) for cell in record.cells[:_WIDEST_RECORD]):
        for value in cell.entry.values:
            if value.kind in ("date", "time"):
                yield Operand(value, [Fact(value, cell).source()])
