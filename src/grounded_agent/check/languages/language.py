"""The shape of a language's file.

A list of words is one string, in lower case and without accents. An underscore joins a phrase.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, NamedTuple

from grounded_agent.check.lazy import lazy

# Scripts that are written without spaces have one character to a word.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af"
WORD = re.compile(rf"[a-z]+|[0-9]+|[{UNSPACED}]|[^\W\x00-\x7f{UNSPACED}]+")

_bits = (1 << place for place in count())


class Cue:
    """What a word says about the values near it. Each is one bit: an enum would be slower."""

    # Clauses
    AND = next(_bits)  # ends a clause
    BUT = next(_bits)  # ends a clause, and the reach of a negation or a condition
    NOT = next(_bits)
    IF = next(_bits)  # what follows is supposed, wished for or unknown
    CAN = next(_bits)  # it is possible, and not said to be so
    QUOTE = next(_bits)  # the clause reports what the user said or wants
    YES = next(_bits)  # the sentence confirms what the user asked
    COPULA = next(_bits)
    DISABLED = next(_bits)  # a no, after "is"
    PAST = next(_bits)
    CHANGE = next(_bits)  # the sentence is about giving a record a new value
    NOW = next(_bits)
    COURTESY = next(_bits)
    # Subjects
    THE = next(_bits)
    A = next(_bits)
    PRONOUN = next(_bits)  # still the record of the sentence before
    OTHER = next(_bits)  # no longer that record
    UNLIKE = next(_bits)  # the name that follows is there for contrast
    VERSUS = next(_bits)
    TOWARD = next(_bits)
    ALL = next(_bits)
    RESPECTIVELY = next(_bits)
    OFFER = next(_bits)  # the name that follows is put forward as a result
    TIME_OF_DAY = next(_bits)
    # Around a value
    ABOUT = next(_bits)
    BELOW = next(_bits)
    ABOVE = next(_bits)
    UP_TO = next(_bits)  # of the words for BELOW, those that say how much is allowed
    AT_MOST = next(_bits)  # as BELOW, but after the value
    AT_LEAST = next(_bits)
    RANGE = next(_bits)
    AROUND = next(_bits)  # leads a place that is no field's value
    UNTIL = next(_bits)  # stands by a deadline
    OUT_OF = next(_bits)
    ENDING = next(_bits)  # "ending in 4821"
    EXAMPLE = next(_bits)  # "such as 2026-01-31"
    REQUEST = next(_bits)  # the sentence asks the user for a value
    NUMBERED = next(_bits)  # "Option 2"
    DOWN = next(_bits)  # says the minus sign in words
    SEARCH = next(_bits)  # the sentence says what was looked for
    # Arithmetic
    SUM = next(_bits)
    DIFFERENCE = next(_bits)
    MORE = next(_bits)  # the direction of a change
    LESS = next(_bits)
    THAN = next(_bits)
    PRODUCT = next(_bits)
    PERIOD = next(_bits)  # "a month", "yearly"
    MEAN = next(_bits)
    NEXT_DAY = next(_bits)
    NIGHTS = next(_bits)
    # Counts
    FOUND = next(_bits)  # the count that follows is that of a whole result
    SOME = next(_bits)  # it is that of a selection: "here are", "the top"
    OF_THEM = next(_bits)
    AMONG = next(_bits)  # "one of 3"
    RESULTS = next(_bits)  # a noun for any records
    TALK = next(_bits)  # a noun for parts of the reply itself
    # Availability
    IN_STOCK = next(_bits)
    SOLD_OUT = next(_bits)


@dataclass(frozen=True, kw_only=True)
class Calendar:
    months: str = ""
    """In order. A slash separates the spellings of one."""
    weekdays: str = ""
    """From Monday. Each spelling after the first is short, unless the script has no spaces."""
    also_words: str = ""
    """Months and days that are ordinary words too: "may"."""
    days_from_today: Mapping[int, str] = field(default_factory=dict)
    not_a_day: str = ""
    """Phrases that hold such a day's word in another sense: "guten morgen"."""
    this: str = ""
    next: str = ""
    last: str = ""
    fillers: str = ""
    """What may stand between a day, its month and its year: "of", "de"."""
    before_day: str = ""
    before_month: str = ""
    marks: str = ""
    """What follows the year, the month and the day, in scripts that mark each."""
    morning: str = ""
    evening: str = ""
    named_hours: Mapping[int, str] = field(default_factory=dict)
    clock: str = ""
    """What makes a time of the number before it: "o'clock"."""
    hours: str = ""
    """What does so only after one of `at`, since it is also a duration: "heures"."""
    at: str = ""
    at_alone: str = ""
    """What makes a time of the bare number after it: "a las"."""
    minutes_before_hour: Mapping[int, str] = field(default_factory=dict)
    minutes_after_hour: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Numerals:
    cardinals: Mapping[str, int] = field(default_factory=dict)
    ordinals: Mapping[str, int] = field(default_factory=dict)
    ordinal_endings: str = ""
    scales: Mapping[int, str] = field(default_factory=dict)
    """What may follow digits: "million", "k"."""
    joint: str = ""
    point: str = ""
    minus: str = ""
    also_words: str = ""
    """Numbers that are ordinary words too, as one is in every language."""
    are_compounds: bool = False
    """A number is written as one word."""
    has_twenties: bool = False
    """Eighty is "four twenties"."""
    spoken: Mapping[str, str] = field(default_factory=dict)
    """The words for `zero`, `double`, `half` and `thousand` in numbers that are said aloud."""


Role = Literal[
    "least",  # these four are the degrees of a scale
    "less",
    "more",
    "most",
    "rise",
    "fall",
    "up",  # as "rise", but only beside an amount
    "down",
    "above",
    "below",
    "before",
    "after",
    "than",
    "versus",  # leads the other side where there is no "than": "up €5 on last year's €9"
    "by",  # leads a gap
    "at",  # leads a value that is no gap
    "become",  # makes a comparative a change
    "among",  # leads the rows that a superlative picks from
    "shown",  # those rows are the ones that the reply has given: "of these"
    "any",  # as "none", in a clause that is denied
    "since",  # leads the old value, or the place of departure
    "to",  # joins that to the new one
    "past",  # an earlier period: "last month"
    "steadily",  # "every month"
    "rest",  # "the others"
    "all",
    "both",
    "none",
    "only",
    "absent",  # "there are no"
    "unfound",  # "I found no"
    "narrow",  # only some rows are meant, and no field may say which: "second", "except"
    "qualify",  # as "narrow", but too common to mean that in the user's words
    "loose",  # it has other senses, and needs more to go by: "over"
    "grades",  # it makes a superlative of any adjective: "most"
    "inverse",  # more of it is less in the data: "save"
    "bound",  # "limit", "budget"
    "back",  # the way may be the opposite of a record's
    "has",
    "own",  # "your"
    "things",  # a noun for the rows of any list
    "filler",  # says nothing of which rows are meant
    "idiom",  # holds one of the other phrases in another sense: "at least"
]
_DEGREES: tuple[Role, ...] = ("least", "less", "more", "most")


class Phrase(NamedTuple):
    words: list[str]
    roles: set[Role]
    scale: str


@dataclass(frozen=True, kw_only=True)
class RelationWords:
    """The phrases that compare records, or speak of all or none of them."""

    degrees: Mapping[str, str] = field(default_factory=dict)
    """By scale, the phrases for "least | less | more | most".

    Where the comparative and the superlative are the same words, it is "low = high".
    """
    roles: Mapping[Role, str] = field(default_factory=dict)
    endings: str = ""
    """What a hyphen in a phrase stands for."""
    is_head_last: bool = False
    """The words for "than", "only" and "there is no" follow what they speak of."""

    @lazy
    def phrases(self) -> dict[str, list[Phrase]]:
        """By their first word, the longest first."""
        lists: list[tuple[Role, str, str]] = []
        for scale, degrees in self.degrees.items():
            low, same, high = degrees.partition("=")
            parts = [low, low, high, high] if same else degrees.split("|")
            lists += zip(_DEGREES, [scale] * 4, parts, strict=True)
        lists += ((role, "", phrases) for role, phrases in self.roles.items())
        known: dict[str, Phrase] = {}
        for role, scale, phrases in lists:
            for ending in self.endings.split() or [""]:
                for text in phrases.replace("-", ending).split():
                    known.setdefault(text, Phrase(WORD.findall(text), set(), scale)).roles.add(role)
        found: dict[str, list[Phrase]] = {}
        for phrase in sorted(known.values(), key=lambda phrase: -len(phrase.words)):
            found.setdefault(phrase.words[0], []).append(phrase)
        return found


@dataclass(frozen=True, kw_only=True, eq=False)
class ActionWords:
    """How one language reports an action."""

    # The grammar of a report
    own: str = ""
    """Auxiliaries by which the writer did it: "I have"."""
    event: str = ""
    """Those by which it happened: "has been"."""
    state: str = ""
    """Those by which it is so: "is"."""
    trailing: str = ""
    """Those of the three lists that follow their verb."""
    fillers: str = ""
    """What may stand between an auxiliary and its verb."""
    is_verb_far: bool = False
    """Anything in the clause may stand there."""
    participle: str = ""
    """A pattern for a participle as it is written, with accents. Its first group is the root."""
    also_orders: str = ""
    """Participles that are imperatives too, and so report nothing without an auxiliary."""
    particles: str = ""
    """What follows a verb, and is one word with it in a tool's name: "rolled back"."""
    infix: str = ""
    """What a participle has within it, and the verb's other forms lack."""
    own_past: str = ""
    """A pattern, with accents, for a first person's past that needs no auxiliary."""
    before_infinitive: str = ""
    """Those of `own` that take an infinitive: "acabo de"."""
    me: str = ""
    """What makes an event in its clause the writer's own."""
    just_now: str = ""
    """What makes an event of a state: "successfully"."""
    done: str = ""
    """What reports an action with no verb or auxiliary: "all set"."""

    # What makes it no report, or a weak one
    modals: str = ""
    """They stand right before an auxiliary: "would have been"."""
    relatives: str = ""
    """So do these: "the items that were sent"."""
    hedges: str = ""
    """In its clause, they make a passive a rule or a hope: "usually"."""
    complements: str = ""
    """After a verb, they make it one of saying: "I confirmed that"."""
    idioms: str = ""
    """Phrases in which a verb is no action: "added up"."""
    setbacks: str = ""
    """After a "but", they say that an attempt came to nothing."""
    already: str = ""
    """They show that it may be read from a record."""
    long_ago: str = ""
    """They put it before this conversation."""
    about_reply: str = ""
    """They show that the writer may have done it to the reply itself: "below"."""
    drafts: str = ""
    """Before a colon, they introduce a text that is written for someone else."""
    yours: str = ""
    """They make it the user's affair."""
    determiners: str = ""
    """The word after one is a noun."""

    # Verbs. Outside English each is given by its beginning, and the longest that fits counts.
    verbs: Mapping[str, str] = field(default_factory=dict)
    """By the English verbs that a tool's name would have, the words for them."""
    harmless: str = ""
    """Verbs of reading, thinking, saying and happening, which report no action."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Language:
    code: str
    letters: str = ""
    """A character class of its letters beyond ASCII."""
    decimal_mark: str = ","
    is_day_first: bool = True
    is_unspaced: bool = False
    capitalizes_nouns: bool = False
    function_words: str = ""
    """Articles, prepositions and pronouns, which are never a name or a field."""
    everyday_words: str = ""
    """Others that a capital letter alone does not make a name."""
    everyday_endings: str = ""
    comparative_endings: str = ""
    abbreviations: str = ""
    """Their full stop ends no sentence."""
    apologies: str = ""
    cues: Mapping[int, str] = field(default_factory=dict)
    relations: RelationWords = RelationWords()
    numerals: Numerals = Numerals()
    calendar: Calendar = Calendar()
    actions: ActionWords = field(default_factory=ActionWords)
    units: Mapping[str, str] = field(default_factory=dict)
    """Names that Babel lacks, by a unit's name in CLDR or by currency codes."""
    not_units: str = ""
    """Names that Babel has, and that more often mean something else."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """By the English word that a field would have, the words that name it."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """By what they tell, the words in names of fields and tools."""

    @lazy
    def function(self) -> frozenset[str]:
        return frozenset(self.function_words.split())

    @lazy
    def phrases(self) -> dict[str, list[tuple[list[str], int]]]:
        """By its first word, the rest of each phrase and its cues."""
        cues: dict[str, int] = {}
        for cue, phrases in self.cues.items():
            for phrase in phrases.split():
                cues[phrase] = cues.get(phrase, 0) | cue
        found: dict[str, list[tuple[list[str], int]]] = {}
        for phrase, cue in cues.items():
            first, *rest = WORD.findall(phrase)
            found.setdefault(first, []).append((rest, cue))
        return found

    @lazy
    def everyday(self) -> frozenset[str]:
        lists = [self.function_words, self.everyday_words, *self.cues.values()]
        words = WORD.findall(" ".join([*lists, *self.synonyms.values()]))
        return frozenset([*words, *self.numerals.cardinals, *self.numerals.ordinals])

    @lazy
    def _endings(self) -> tuple[str, ...]:
        return tuple(self.everyday_endings.split())

    def is_ordinary(self, word: str) -> bool:
        """Whether it is a common word, or is formed like one."""
        singular = word.removesuffix("s")
        if word in self.everyday or singular in self.everyday:
            return True
        return word[3:].endswith(self._endings) or singular[3:].endswith(self._endings)

    @lazy
    def months(self) -> dict[str, int]:
        return counted(self.calendar.months, 1)

    @lazy
    def weekdays(self) -> dict[str, int]:
        """Monday is 0."""
        return counted(self.calendar.weekdays)


def counted(words: str, start: int = 0, step: int = 1) -> dict[str, int]:
    """Number the words in turn. A slash separates spellings of the same number."""
    return {
        spelling.replace("_", " "): start + step * position
        for position, word in enumerate(words.split())
        for spelling in word.split("/")
    }


def listed(words: str) -> list[str]:
    """The words and phrases of a list."""
    return [phrase.replace("_", " ") for phrase in words.split()]


def by_phrase(lists: Mapping[int, str]) -> dict[str, int]:
    return {phrase: number for number, words in lists.items() for phrase in listed(words)}
