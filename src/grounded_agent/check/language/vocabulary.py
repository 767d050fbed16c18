"""The shape of a language's word lists. Words are written in lower case and without accents."""

import re
from collections import defaultdict
from collections.abc import Mapping
from enum import Enum, auto

_ORDINARY_ENDING = re.compile(r"...(?:tion|sion|ment|ity|ing|ed|ly|[ae]nce|ness|[ai]ble|ful|al)s?$")


class Cue(Enum):
    """What a word tells the check about the values near it."""

    # Grammar
    FUNCTION = auto()  # articles, prepositions, pronouns: never a name or a field
    JOIN = auto()  # ends a clause
    CONTRAST = auto()  # ends a clause, and the reach of a negation
    TOWARD = auto()
    VERSUS = auto()
    CHANGE = auto()  # the sentence is about giving a record a new value
    YES = auto()
    COPULA = auto()
    NOT = auto()
    UNSURE = auto()  # the clause asks, supposes or promises, and so states nothing
    THEIRS = auto()  # the clause reports what the user said or wants
    SAME = auto()  # still the record of the sentence before
    OTHER = auto()  # no longer that record
    TIME_OF_DAY = auto()
    SPEAKER = auto()  # "I", "we"
    IN_TURN = auto()  # "respectively"
    ALL = auto()
    REQUEST = auto()  # the sentence asks the user for a value
    COURTESY = auto()
    # Around a number
    ABOUT = auto()
    BELOW = auto()
    ABOVE = auto()
    RANGE = auto()
    SCALE = auto()  # "out of 5"
    ENDING = auto()  # "ending in 4821"
    FORMAT = auto()  # "such as 2026-01-31"
    NUMBERED = auto()  # "Option 2"
    DOWN = auto()  # says the minus sign in words
    # Arithmetic
    SUM = auto()
    DIFFERENCE = auto()
    PRODUCT = auto()
    PERIOD = auto()  # "a month", "yearly"
    MEAN = auto()
    NEXT_DAY = auto()
    FOUND = auto()  # the count that follows is that of a whole result
    OF_THEM = auto()  # "2 are open"
    AMONG = auto()  # "the best of the 3"
    EXAMPLE = auto()  # "3 hotels, including the Astoria"
    RESULTS = auto()  # a noun for any records
    TALK = auto()  # a noun for parts of the reply itself
    EXTRA = auto()  # a charge beside the price: "shipping for"
    # Availability
    IN_STOCK = auto()
    SOLD_OUT = auto()

    __hash__ = object.__hash__  # Enum's own is written in Python, and cues are looked up often


class Language:
    def __init__(
        self,
        code: str,
        *,
        cues: Mapping[Cue, str],
        numbers: Mapping[str, int],
        ordinals: Mapping[str, int],
        number_joint: str = "",
        decimal_word: str = "",
        everyday: str = "",
    ) -> None:
        """In a list of cues, an underscore joins the words of a phrase."""
        self.code, self._cues = code, cues
        self.numbers = numbers
        self.ordinals = ordinals
        self.number_joint = number_joint
        self.decimal_word = decimal_word
        self.function_words = frozenset(cues.get(Cue.FUNCTION, "").split())
        self.phrases: dict[str, list[tuple[list[str], Cue]]] = defaultdict(list)
        """By its first word, the rest of each phrase and its cue."""
        for cue, phrases in cues.items():
            for phrase in phrases.split() if cue is not Cue.FUNCTION else ():
                first, *rest = phrase.split("_")
                self.phrases[first].append((rest, cue))
        self.everyday = frozenset(
            [*self.function_words, *self.phrases, *numbers, *everyday.split()]
        )
        """Words that a capital letter alone does not make a name."""

    def is_ordinary(self, word: str) -> bool:
        is_listed = word in self.everyday or word.removesuffix("s") in self.everyday
        return is_listed or _ORDINARY_ENDING.search(word) is not None

    def phrases_for(self, cue: Cue) -> list[list[str]]:
        return [phrase.split("_") for phrase in self._cues.get(cue, "").split()]


def counted(words: str, start: int = 0, step: int = 1) -> dict[str, int]:
    """Number the words in turn. A slash separates spellings of the same number."""
    return {
        spelling: start + step * position
        for position, word in enumerate(words.split())
        for spelling in word.split("/")
    }
