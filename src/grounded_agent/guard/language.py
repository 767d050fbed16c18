"""Which language to answer a conversation in, where no model writes the answer."""

import re
from collections.abc import Sequence
from functools import cache

from grounded_agent.check.languages import DEFAULT, LANGUAGES, Language, detect
from grounded_agent.check.text.normalize import fold, words_of

_LAST_TEXTS, _FIRST_CHARS = 10, 400
_WORD = re.compile(r"[^\W\d_]{2,}")
_SPACED = [language for language in LANGUAGES if not language.is_unspaced]


def language_of(conversation: Sequence[str]) -> str:
    """Return the code of the language of the latest text that shows one, or else English's."""
    told = (_language_of(text[:_FIRST_CHARS]) for text in reversed(conversation[-_LAST_TEXTS:]))
    return next(filter(None, told), DEFAULT).code


def _language_of(text: str) -> Language | None:
    """It asks for more than `detect` does, since a wrong guess here is shown to the user."""
    guess = None if text.isascii() else detect(text, words_of(text), None)
    if guess and guess.is_unspaced:
        return guess
    written = _WORD.findall(text)
    plain = {fold(word) for at, word in enumerate(written) if not (at and word[0].isupper())}
    nouns = {fold(word) for word in written} - plain  # or names, such as El Paso
    accented = {c for word in written if word.islower() for c in word if not c.isascii()}
    known = {
        x: sum(_knows(x, word) for word in (plain | nouns if x.capitalizes_nouns else plain))
        + bool(accented and accented <= set(x.letters))
        for x in _SPACED
    }
    best = max(known, key=lambda x: (known[x], len(plain & x.function)))
    needed = len(plain) // 2 + 1 if len(plain) < 6 else max(3, len(plain) / 3)
    return best if known[best] >= max(2, needed) else None


def _knows(language: Language, word: str) -> bool:
    return word in language.everyday or word.startswith(_verbs(language))


@cache
def _verbs(language: Language) -> tuple[str, ...]:
    """Return the beginnings of its verbs of action, less those too short to tell by."""
    verbs = language.actions.verbs
    words = " ".join([*verbs.values(), *(verbs if language is DEFAULT else ())]).split()
    return tuple(word for word in words if len(word) > 3)
