"""What a clause asserts when it says that something was done."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from grounded_agent.check.evidence import Cell
from grounded_agent.check.evidence.calls import Verb
from grounded_agent.check.subjects import Referent

Voice = Literal["own", "event", "state"]
"""As in "I have cancelled it", "it has been cancelled" and "it is cancelled"."""


class Target(NamedTuple):
    """An id or a name that an action is said to be for."""

    words: Sequence[str]
    referent: Referent | None
    """None if the data lacks it."""
    is_an_id: bool


@dataclass(slots=True, eq=False)
class Did:
    """This action was done."""

    verb: Verb
    """A light verb has the meanings of its nouns too: "the refund was processed"."""
    voice: Voice
    nouns: frozenset[str]
    """The stems of the other words that are said of it."""
    targets: Sequence[Sequence[Target]]
    """For each thing that it was done to, the words that pick that thing."""
    states: Sequence[Cell]
    """The cells that have its verb as a value, in a field's name or in their text."""
    is_asked_for: bool
    """The last few messages ask for it or offer it."""
    is_fresh: bool
    """A word such as "successfully" says that it has just happened."""
    is_particular: bool
    """It is said of a certain thing, and not of things in general."""
    is_long_ago: bool
    may_be_history: bool
    """It has a date or an "already", as a report of a record's past would."""
    may_be_about_the_reply: bool
    """As in "I've added the prices below"."""
    was_reported: Callable[[], bool]
    """Whether an earlier reply, in a turn with no call on record, reports it too."""
