"""A value as it was read from a text."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from grounded_agent.check.language.units import Unit
from grounded_agent.types.claims import Kind

NUMERIC = frozenset(["number", "money", "percent", "quantity"])


class Day(NamedTuple):
    """As much of a date as the text gave."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None

    def agrees(self, other: "Day") -> bool:
        pairs = [pair for pair in zip(self, other, strict=True) if None not in pair]
        return bool(pairs) and all(ours == theirs for ours, theirs in pairs)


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
    spelled: bool = False
    """It is written in words."""
    faint: bool = False
    """It is as often no value at all: "one", "2nd", "today"."""
    is_ordinal: bool = False
