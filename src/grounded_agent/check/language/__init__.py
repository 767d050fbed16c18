"""The languages that the check reads in full, and telling which one a text is in."""

from collections.abc import Sequence

from grounded_agent.check.language.english import ENGLISH
from grounded_agent.check.language.french import FRENCH
from grounded_agent.check.language.german import GERMAN
from grounded_agent.check.language.spanish import SPANISH
from grounded_agent.check.language.vocabulary import Cue, Language

__all__ = ["ARITHMETIC", "ENGLISH", "GERMAN", "LANGUAGES", "UNKNOWN", "Cue", "Language", "detect"]

ARITHMETIC = (Cue.SUM, Cue.DIFFERENCE, Cue.PRODUCT, Cue.MEAN)
LANGUAGES = (ENGLISH, GERMAN, FRENCH, SPANISH)
UNKNOWN = Language("", cues={}, numbers={}, ordinals={})
_EVERYDAY = frozenset(word for language in LANGUAGES for word in language.everyday)
_LEAD = 2


def detect(words: Sequence[str], before: Language) -> Language:
    """By everyday words. A text with too few of them goes on in the language `before` it."""
    used = set(words)
    # One word may be a name, or a word of both: "Die Hard", "Los Angeles".
    if before is not UNKNOWN and len((used - before.everyday) & _EVERYDAY) < _LEAD:
        return before
    hits = {language: len(used & language.everyday) for language in LANGUAGES}
    best = max(hits, key=hits.__getitem__)
    if before is UNKNOWN:
        return best if hits[best] * 4 >= sum(map(str.isalpha, used)) > 0 else UNKNOWN
    return best if hits[best] >= hits[before] + _LEAD else before
