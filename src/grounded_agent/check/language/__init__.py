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


def detect(words: Sequence[str], before: Language) -> Language:
    """By function words. A text with too few of them goes on in the language `before` it."""
    used = set(words)
    hits = {language: len(used & language.function_words) for language in LANGUAGES}
    best = max(hits, key=hits.__getitem__)
    # One word in any language may be a name, or a word of another: "Die Hard", "Los Angeles".
    if hits[best] >= hits.get(before, 0) + 2 or (before is UNKNOWN and hits[best] * 5 > len(used)):
        return best
    return before
