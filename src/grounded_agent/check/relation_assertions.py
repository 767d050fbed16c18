"""What a clause asserts of how records relate: which is the most, which is more, and of all."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from grounded_agent.check.assertions import Assertion
from grounded_agent.check.evidence import Field
from grounded_agent.check.subjects import ANY_RECORD, Referent, Subject
from grounded_agent.check.text.words import key_stems, read_key
from grounded_agent.check.values import Value

Which = Literal["all", "none", "only"]
Against = Literal["side", "unsaid", "rest", "past", "each step"]
"""What is compared with: the other side, nothing, "the others", or what came before."""


class Side(NamedTuple):
    """What a stretch of a sentence picks records by."""

    subject: Subject = ANY_RECORD
    values: Sequence[Value] = ()
    stems: frozenset[str] = frozenset()
    """Of its other words."""


class Scope(NamedTuple):
    """What may narrow the rows that a relation is said of."""

    stems: frozenset[str] = frozenset()
    """Of its own phrase: "the cheapest economy fare"."""
    conditions: frozenset[str] = frozenset()
    """Those of them that stand apart from its noun: "the cheapest for teams"."""
    values: Sequence[Value] = ()
    context: frozenset[str] = frozenset()
    """Of the lines that lead in to it, and of the user's last messages."""
    asked: frozenset[str] = frozenset()
    """Of the question alone."""
    is_narrowed: bool = False
    """A word such as "second" or "except" narrows them, in a way that no field shows."""
    may_be_narrowed: bool = False
    """The user had such a word."""
    was_asked_for: bool = False
    """The user had a superlative, which the question's other words may narrow."""
    is_in_the_datas_language: bool = True


class Extreme(NamedTuple):
    """The holder is at one end of a scale: "the cheapest", "your next"."""

    scale: str
    is_high: bool
    holder: Side
    scope: Scope
    stems: frozenset[str]
    """Of the words that say so. A field such as `last_login` has them itself."""


class Direction(NamedTuple):
    """One side is above or below the other, or above or below what it was."""

    scale: str
    is_high: bool
    ours: Side
    theirs: Side
    measure: frozenset[str]
    """The stems of what there is more or less of."""
    gap: Value | None = None
    against: Against = "side"
    is_summed: bool = False
    """The other side's rows are taken together."""


class Quantifies(NamedTuple):
    """What another assertion says holds for all of some rows, for none, or only for those named."""

    which: Which
    said: Assertion[Any]
    subject: Subject
    scope: Scope
    size: int | None = None
    """How many rows there are, as "both" and "all three" say."""


class Absent(NamedTuple):
    """There are no such things."""

    things: frozenset[str]
    scope: Scope
    is_of_any: bool
    """Its noun would do for the rows of any list."""
    failed_tool: str | None
    """One that is named for these things, and whose last call broke."""


class Way(NamedTuple):
    """Something goes from one place, time or value to another."""

    origin: Referent | Value
    destination: Referent | Value


def has_role(field: Field, role: str) -> bool:
    """Whether the field's name has a word with this role, or the name of the object around it."""
    return any(read_key(name).has(role) for name in field.path[-2:])


def stems_without(field: Field, *roles: str) -> frozenset[str]:
    """The stems of the field's name, less those with these roles."""
    return field.stems.difference(*map(key_stems, roles))


def is_void(text: str) -> bool:
    """Whether a short value, such as a status, says that its row does not count."""
    key = read_key(text)
    return len(key.words) < 3 and key.has("void")
