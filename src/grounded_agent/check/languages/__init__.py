"""The languages that the check reads, one file each. No other part of the check holds words."""

import re
from collections.abc import Sequence
from functools import cache

from grounded_agent.check.languages.de import GERMAN
from grounded_agent.check.languages.en import ENGLISH
from grounded_agent.check.languages.es import SPANISH
from grounded_agent.check.languages.fr import FRENCH
from grounded_agent.check.languages.it import ITALIAN
from grounded_agent.check.languages.ja import JAPANESE
from grounded_agent.check.languages.language import WORD, Cue, Language
from grounded_agent.check.languages.nl import DUTCH
from grounded_agent.check.languages.pt import PORTUGUESE
from grounded_agent.check.languages.zh import CHINESE

__all__ = ["DEFAULT", "LANGUAGES", "UNKNOWN", "WORD", "Cue", "Language", "detect", "key_words"]

LANGUAGES = (ENGLISH, GERMAN, FRENCH, SPANISH, ITALIAN, PORTUGUESE, DUTCH, JAPANESE, CHINESE)
DEFAULT = ENGLISH
"""That of most data, and the second choice for months and units in any text."""
UNKNOWN = Language(code="")

_UNSPACED = [(x, re.compile(f"[{x.letters}]")) for x in LANGUAGES if x.is_unspaced]
_SPACED = [language for language in LANGUAGES if not language.is_unspaced]
_LOWER_CASE_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{2,}")
_LEAD = 2


def detect(text: str, words: Sequence[str], before: Language | None) -> Language | None:
    """Tell a text's language by its script and its everyday words.

    A text that is too short to tell is in the language `before` it, which may be None.
    """
    used = {word for word in words if len(word) > 1 and word[0] > "9"}
    if before and text.isascii() and _goes_on(used, before):
        return before
    if not text.isascii():
        for language, script in _UNSPACED:
            # A few such characters in a sentence of another language are a name.
            if script.search(text) and sum(word[0] >= "\u3040" for word in words) > len(used):
                return before if before is JAPANESE and len(words) < 12 else language
    hits = {language: len(used & language.everyday) for language in _SPACED}
    best = max(hits, key=hits.__getitem__)
    if before in hits and hits[best] < hits[before] + _LEAD:
        best = before
    common = {word for word in _LOWER_CASE_WORD.findall(text) if not word[0].isupper()}
    foreign = sum(not _alphabet(best).fullmatch(word) for word in common if not word.isascii())
    if hits[best] * 3 >= len(common) + 3 * foreign and hits[best]:
        return best if before in (None, best) or hits[best] >= _LEAD else before
    if before is None:
        likely = hits[best] + sum(map(best.is_ordinary, common - best.everyday))
        is_possible = (likely * 5 >= len(common) or len(common) < 3) and not foreign
        is_possible = is_possible and (best is DEFAULT or hits[best] != 1 or len(common) < 5)
        return (best if hits[best] else None) if is_possible else UNKNOWN
    return UNKNOWN if foreign >= _LEAD or len(common) > 8 * (hits[best] + 1) else before


def _goes_on(used: set[str], language: Language) -> bool:
    """One word may be a name, or a word of two languages: "Die Hard", "Los Angeles"."""
    rest = used - language.everyday
    return len(rest) < len(used) and len(rest & _function_words()) < _LEAD and len(rest) < 20


@cache
def _function_words() -> frozenset[str]:
    return frozenset().union(*(language.function for language in _SPACED))


@cache
def _alphabet(language: Language) -> re.Pattern[str]:
    return re.compile(f"[a-zA-Z{language.letters}é]+")


@cache
def key_words(role: str) -> frozenset[str]:
    """The words with this role in a field's name. Data may be in any language."""
    return frozenset(" ".join(language.keys.get(role, "") for language in LANGUAGES).split())
