"""Durations that follow from dates and times: "in 3 days", "4 nights", "a 90 minute stop"."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import pairwise

from grounded_agent.check.judging.arithmetic import Operand, Result
from grounded_agent.check.language.units import DAY, MINUTE
from grounded_agent.check.reading.times import MINUTES_IN_DAY
from grounded_agent.check.reading.value import Day, Value
from grounded_agent.check.reading.dates import nearest_date, whole_day
from grounded_agent.types.claims import Source

_RECENT = 6


def periods(claim: Value, operands: Sequence[Operand], today: date | None) -> Iterator[Result]:
    """A number with no unit counts days, as in "4 nights"."""
    unit = claim.unit or DAY
    if unit.dimension != "duration":
        return
    days = [(day, o) for o in operands if o.value.kind == "date" and (day := nearest_date(o.value.readings[0], today))]
    for (first, one), (last, other) in pairwise(days[-_RECENT:]):
        length = abs((last - first).days)
        for count in (length, length + 1) if claim.unit == DAY else (length,):
            yield Result(DAY.convert(count, unit), [*one.sources, *other.sources], True)
    if claim.unit is None:
        return
    for day, operand in days[-_RECENT:] if today else ():
        yield Result(DAY.convert(abs((day - today).days), unit), operand.sources, True)
    times = [operand for operand in operands if operand.value.kind == "time"][-_RECENT:]
    for at, one in enumerate(times):
        for other in times[at + 1 :]:
            minutes = (other.value.readings[0] - one.value.readings[0]) % MINUTES_IN_DAY
            yield Result(MINUTE.convert(minutes, unit), [*one.sources, *other.sources])


def days_after(operands: Sequence[Operand], today: date | None) -> Iterator[tuple[Day, Sequence[Source]]]:
    for operand in [operand for operand in operands if operand.value.kind == "date"][-_RECENT:]:
        if day := nearest_date(operand.value.readings[0], today):
            yield whole_day(day + timedelta(1))._replace(year=None, weekday=None), operand.sources
