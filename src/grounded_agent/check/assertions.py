"""What a clause asserts. Parsing makes these of a reply, and the rules see nothing else of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from grounded_agent.check.evidence import Cell, Field
from grounded_agent.check.evidence.passages import CitablePassage
from grounded_agent.check.expressions import Working
from grounded_agent.check.subjects import ANY_RECORD, Referent, Subject
from grounded_agent.check.text.verbs import Verb
from grounded_agent.check.values import Span, Unit, Value
from grounded_agent.types.claims import Kind

Mood = Literal["stated", "confirmed", "possible", "supposed", "asked", "quoted"]
"""`confirmed` follows a "yes", `possible` has a "can" or a "would", and `quoted` is the user's."""
Tense = Literal["present", "past", "changing", "unclear"]
"""It is `unclear` once the reply has spoken of the past or of a change."""


class Operation(Flag):
    """The arithmetic that the wording names."""

    NONE = 0
    SUM = auto()
    DIFFERENCE = auto()
    PRODUCT = auto()
    MEAN = auto()
    PER_PERIOD = auto()
    NEXT_DAY = auto()
    NIGHTS = auto()
    RISE = auto()
    FALL = auto()


class Wording(NamedTuple):
    """The stems that may name a value's field, to compare with those of the data's keys."""

    before: frozenset[str] = frozenset()
    """Of the last few words before it, and of its column's heading."""
    after: frozenset[str] = frozenset()
    """Of the nouns right after it."""
    clause: frozenset[str] = frozenset()
    """Of all the words in its clause."""
    sentence: frozenset[str] = frozenset()
    is_label: bool = False
    """`before` is a heading or stands before a colon."""


class Count(NamedTuple):
    """How a whole number counts the things that are named after it."""

    scope: Literal["all", "some", "unclear"]
    is_of_any: bool
    """Its noun would do for any records, as "results" does."""
    is_of_one_record: bool
    """It is a property of one: "LK412 has 1 stop", "a 4 star hotel"."""


@dataclass(slots=True, eq=False)
class Equals:
    """The subject's field has this value, or it follows from others."""

    value: Value
    operations: Operation = Operation.NONE
    near: Operation = Operation.NONE
    """Those of them that its own clause, label or column names."""
    count: Count | None = None
    also: Sequence[Value] = ()
    """Other kinds that a bare number may be of here, such as an hour or a day."""
    is_optional: bool = False
    """It is a claim only if the evidence has it: "one", "two things"."""
    is_denied: bool = False
    """The negation is of this very value: "it is not €89"."""
    is_predicate: bool = False
    """It follows "is" or "costs"."""
    is_criterion: bool = False
    """It says what was looked for, or gives a range."""
    is_a_deadline: bool = False
    """It is a date or a time after "until" or "by"."""
    is_a_gap: bool = False
    """It is how far two things are apart: "€5 more than"."""
    working: Working | None = None
    """How the writer says that it was worked out."""
    periods: frozenset[Unit] = frozenset()
    """The units of time that the sentence of such a value names, as in "€59 a month"."""
    bases: Sequence[float] = ()
    """The amounts that its rates are for, as in "per 100 g"."""


@dataclass(slots=True, eq=False)
class Compares(Equals):
    """The subject's field is below or above this value."""

    is_upper: bool = False
    is_a_cap: bool = False
    """It says how much is allowed: "up to"."""
    start: int = 0
    """Of the words that say so."""


class Weekday(NamedTuple):
    """A date falls on this day of the week."""

    weekday: int
    date: Value


class Names(NamedTuple):
    """The subject has this name or id of the data."""

    referent: Referent
    words: Sequence[str]
    beside: Sequence[Referent] = ()
    """The others that are said of the same record."""
    has_other_number: bool = False
    """It is "9 Mill Road", and the data's is "6 Mill Road"."""


class Introduces(NamedTuple):
    """There is something with this name, which no result has."""

    words: Sequence[str]
    place: Literal["result", "value", "prose", "opening"]
    """It stands as a result or a field's value would, in prose, or where all have capitals."""
    is_given_a_value: bool = False


class Has(NamedTuple):
    """The subject's boolean, null or count says yes. With `negated`, it says no."""

    fields: Sequence[Field]
    words: Sequence[str]
    is_of_all: bool = False
    is_label: bool = False
    """It is a line of a form, which may be a proposal: "Insurance: no"."""
    is_particular: bool = False
    """It is "the" or "any" such thing, which a null does not deny."""


class IsOneOf(NamedTuple):
    """The subject's field has this one of its few values, such as a status."""

    words: Sequence[str]
    keys: frozenset[str]
    """Of the fields that have the value in some record, or in their schema."""
    is_alone: bool = True
    """Nothing follows it in its clause that could change its sense, as in "waiting for you"."""


Predicate = TypeVar("Predicate", covariant=True)


@dataclass(slots=True, eq=False)
class Assertion(Generic[Predicate]):
    start: int
    end: int
    kind: Kind
    subject: Subject
    wording: Wording
    predicate: Predicate
    negated: bool = False
    mood: Mood = "stated"
    tense: Tense = "present"
    hints: Sequence[Referent] = ()
    """Records that ordinary words nearby may mean. They widen the subject and never narrow it."""
    statement: object = None
    """The same for those that no "and" or "but" divides."""
    turns: int = 0
    """How often its sentence has turned to something else before it, as with "another"."""
    names_its_subject: bool = False
    """Its own clause has the name, and not an earlier one."""
    is_of_it: bool = False
    """Its clause has a pronoun, and so speaks of some record even with no subject."""
    has_a_limit: bool = False
    """Its sentence has a word such as "under" or "after"."""
    is_understood: bool = True
    """Its language is one whose words the check knows."""

    @property
    def is_stated(self) -> bool:
        return self.mood in ("stated", "confirmed")


# Relations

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
    is_of_those_shown: bool = False
    """They are those that the reply has given: "of these"."""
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
    asked: frozenset[str] = frozenset()
    """The stems of the question."""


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


# Actions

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
    is_for_the_user: bool
    is_long_ago: bool
    may_be_history: bool
    """It has a date or an "already", as a report of a record's past would."""
    may_be_about_the_reply: bool
    """As in "I've added the prices below"."""
    was_reported: Callable[[], bool]
    """Whether an earlier reply, in a turn with no call on record, reports it too."""


# Citations


class Cites(NamedTuple):
    """A marker such as "[2]" says that its sentence is from these passages."""

    written_at: Span
    """Its place in the passage as it was written, since the folded text has no markers."""
    cited: Sequence[CitablePassage]
    has_an_unknown: bool
    beside: Sequence[CitablePassage]
    """Those that any marker of its sentence cites."""
    values: Sequence[tuple[str, Value]]
    """The sentence's, each with its words. Only its last marker has them."""
