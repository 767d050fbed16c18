"""What may explain a capital letter, other than a name that was made up."""

import re

from grounded_agent.check.evidence import Evidence
from grounded_agent.check.language import calendar
from grounded_agent.check.language.english import COMMON_ABBREVIATIONS
from grounded_agent.check.language.places import place_codes
from grounded_agent.check.language.units import unit_names
from grounded_agent.check.reading.sentence import Sentence

_OF_A_PLACE = ("an", "ish", "ese", "ch", "ic", "i")
_CODE_IN_BRACKETS = re.compile(r"[^()\d.;|]{0,30}\( *([A-Z]{2,5}) *[),]")


def is_known(sentence: Sentence, at: int, evidence: Evidence) -> bool:
    """Whether the word is the language's, a field's, or another form of one in the evidence."""
    word = sentence.words[at]
    singular = word.removesuffix("s")
    if len(word) < 2 or word in sentence.language.function_words or word in COMMON_ABBREVIATIONS:
        return True
    if sentence.stems[at] in evidence.key_stems or word in evidence.key_stems:
        return True
    written = sentence.cased[sentence.starts[at] : sentence.ends[at]]
    if (word.upper() if len(word) == 2 else written) in calendar.ZONES:  # WEST, and not West
        return True
    if word in unit_names() or word in calendar.months():
        return True
    if singular in calendar.weekdays() or word in calendar.weekdays("abbreviated"):
        return True
    forms, labels = [singular, f"{word}s"], evidence.data.by_word
    if any(form in evidence.prose_words for form in (word, *forms)):
        return True
    if word in labels:
        return False  # a part of some name, which has to fit the words beside it
    if len(word) > 5 and word.endswith(_OF_A_PLACE):  # "Italian", "French"
        forms += [word[:-cut] + end for cut in (1, 2, 3) for end in ("", "a", "e", "o", "y")]
        codes = place_codes().get(word, frozenset())
        forms += [
            name for name, theirs in place_codes().items() if codes & theirs and len(theirs) < 3
        ]
    if any(form in labels or form in evidence.prose_words for form in forms):
        return True
    is_technical = len(word) > 5 and written[0].islower()  # "microSD"
    return is_technical and any(label.startswith(word) for label in labels)


def spells_out_a_code(sentence: Sentence, run: range, evidence: Evidence) -> bool:
    """As "Chicago (ORD)" does, or "California" where the data has CA. Or the other way round."""
    labels, start = evidence.data.by_words, sentence.starts[run.start]
    code = _CODE_IN_BRACKETS.match(sentence.cased, sentence.ends[run.stop - 1])
    if code and (code[1].lower(),) in labels:
        return True
    if sentence.text.endswith("(", 0, start) and sentence.word_before(start) in evidence.codes:
        return True
    words = sentence.words[run.start : run.stop]
    places = frozenset.intersection(*(place_codes().get(word, frozenset()) for word in words))
    if any((place,) in labels for place in places):
        return True
    if len(words) > 1 and _is_shortened_in(words, evidence):
        return True
    if len(words) > 1:
        initials = _initials(words)
        is_short_in_prose = initials not in sentence.language.function_words and any(
            short in evidence.prose_words
            for short in (initials, f"{initials}c")  # NY, NYC
        )
        return is_short_in_prose or any(code.startswith(initials) for code in evidence.codes)
    name = words[0]
    if sentence.cased[start : start + len(name)].isupper():
        return any(len(label) > 1 and name in (i := _initials(label), f"{i}c") for label in labels)
    return any(code[0] == name[0] and _is_within(code, name) for code in evidence.codes)


def _is_shortened_in(words: list[str], evidence: Evidence) -> bool:
    """As "Oak Street" is in "Oak St", and "Whole Foods" in "WHOLEFDS"."""
    for entry in evidence.data.with_words(words[:-1])[:20]:
        if any(
            word[0] == words[-1][0] and 1 < len(word) < 5 and _is_within(word, words[-1])
            for word in entry.words
        ):
            return True
    joined = "".join(words)
    alike = (word for word in evidence.data.by_word if word.startswith(joined[:4]))
    return any(len(word) > len(words[0]) + 1 and _is_within(word, joined) for word in alike)


def _initials(words: list[str] | tuple[str, ...]) -> str:
    return "".join(word[0] for word in words)


def _is_within(letters: str, word: str) -> bool:
    remaining = iter(word)
    return all(letter in remaining for letter in letters)
