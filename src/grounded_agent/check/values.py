"""Typed values, as they are read from a reply or from the evidence."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from grounded_agent.types.claims import Kind

NUMERIC = frozenset(["number", "money", "percent", "quantity"])
MINUTES_IN_DAY = 24 * 60
_ROUGHEST = 0.15

Span = tuple[int, int]


class Unit(NamedTuple):
    dimension: str
    size: float = 1.0
    """In the dimension's base unit. Zero where the name does not say, as with "degrees"."""
    zero: float = 0.0
    currencies: frozenset[str] = frozenset()
    """Those that a sign or word may mean. Empty for any."""

    def convert(self, number: float, to: "Unit") -> float:
        if not self.size or not to.size or (self.size == to.size and self.zero == to.zero):
            return number
        return (number * self.size + self.zero - to.zero) / to.size


MONEY, CENTS, MICROS = Unit("money"), Unit("money", 0.01), Unit("money", 1e-6)
PERCENT = Unit("percent")
MINUTE, HOUR, DAY = Unit("duration", 60), Unit("duration", 3600), Unit("duration", 86_400)
SECOND, MONTH = Unit("duration"), Unit("duration", 2_629_800)


class Day(NamedTuple):
    """As much of a date as the text gave."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None

    @classmethod
    def of(cls, day: date) -> "Day":
        return cls(day.year, day.month, day.day, day.weekday())

    def agrees(self, other: "Day") -> bool:
        """Whether the two have a part in common, and differ in none."""
        shared = False
        for ours, theirs in zip(self, other, strict=True):
            if ours is not None and theirs is not None:
                if ours != theirs:
                    return False
                shared = True
        return shared

    def nearest(self, today: date | None) -> date | None:
        """The whole date. With no year, it is the one that is nearest to today."""
        around = today or date(2000, 7, 1)
        dates = []
        for year in [self.year] if self.year else range(around.year - 1, around.year + 2):
            with suppress(ValueError):
                dates.append(date(year, self.month or 0, self.day or 0))
        return min(dates, key=lambda one: abs(one - around), default=None)


@dataclass(slots=True, eq=False)
class Value:
    kind: Kind
    start: int
    end: int
    readings: tuple[Any, ...]
    """What it may mean, likeliest first: numbers, `Day`s, minutes after midnight, or strings."""
    unit: Unit | None = None
    step: float = 1.0
    """The last place that is written: 0.01 for 4.50."""
    zones: tuple[float, ...] = ()
    """The hours from UTC that the zone of a time may mean."""
    parts: tuple["Value", ...] = ()
    """Both halves of "2 hours 30 minutes", the weekday beside a date, or "3h05" as a duration."""
    is_spelled: bool = False
    """It is written in words."""
    is_ambiguous: bool = False
    """It is as often an ordinary word: "one", "2nd", "today"."""
    is_ordinal: bool = False
    is_rough: bool = False
    """A word such as "about" stands before it."""
    is_unsigned: bool = False
    """A word such as "fell" or "owe" may say its minus sign."""
    is_ending: bool = False
    """It is the end of a longer number: "ending in 4821"."""

    @property
    def tolerance(self) -> float:
        """How far from the true number this one may have been rounded."""
        number, place = abs(self.readings[0]), self.step
        if not self.is_rough:
            return place / 2
        while place >= 1 and number and number % (place * 10) == 0:
            place *= 10
        slack = min(place / 2, number * _ROUGHEST)
        if place >= 1 and number % (place * 5) == 0:  # "about 25", "nearly 1,850"
            slack = max(slack, min(place * 2.5, number * (_ROUGHEST if place == 1 else 0.02)))
        return float(max(slack, min(self.step * 0.99, max(self.step / 2, number * _ROUGHEST))))
