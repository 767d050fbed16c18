"""A working: the expression that a writer puts before a value, as in `<<89 - 59>>€30`."""

from collections.abc import Sequence
from datetime import date, time
from decimal import Decimal
from typing import Literal, NamedTuple

from grounded_agent.check.values import Unit

Aggregator = Literal["sum", "count", "mean", "min", "max"]
Rounder = Literal["round", "floor", "ceil", "abs"]
Clock = Literal["today", "now"]


class Number(NamedTuple):
    text: str
    amount: Decimal
    unit: Unit | None = None
    """Set for a duration or a percentage."""


class Moment(NamedTuple):
    """A date, a time of day, or both."""

    text: str
    day: date | None = None
    time_of_day: time | None = None
    clock: Clock | None = None
    """Set in place of the others if it is the present."""


class Column(NamedTuple):
    """A field of each row of a list."""

    name: str


class Sum(NamedTuple):
    terms: Sequence[tuple[int, "Expression"]]
    """Each with its sign."""


class Product(NamedTuple):
    factors: Sequence[tuple[int, "Expression"]]
    """Each with 1 if it multiplies, and -1 if it divides."""


class Function(NamedTuple):
    """A function of the values that are written out in it."""

    name: Aggregator | Rounder
    arguments: Sequence["Expression"]


class Condition(NamedTuple):
    column: Column
    operator: str
    """One of = != < <= > >=, or ~ for "contains"."""
    operand: str | bool | Number | Moment | None


class Aggregate(NamedTuple):
    """A function of the rows of a list."""

    name: Aggregator
    term: "Expression | None"
    alternatives: Sequence[Sequence[Condition]]
    """A row counts if it meets all the conditions of any one of these, or if there are none."""


Expression = Number | Moment | Column | Sum | Product | Function | Aggregate


class Working(NamedTuple):
    text: str
    """The expression as it was written."""
    length: int
    """The characters that it took up in the reply, with its brackets."""
    expression: Expression | None = None
    fault: str = ""
    """Why there is no expression, in words that go on after "the working"."""
