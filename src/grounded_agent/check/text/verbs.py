"""What a verb means, in a form that compares across languages and with the names of tools."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from grounded_agent.check.languages import DEFAULT, Language
from grounded_agent.check.languages.en import (
    DERIVED_ENDINGS,
    IRREGULAR,
    KINDS,
    OPPOSITES,
    VERB_ROLES,
)
from grounded_agent.check.text.words import stem, stems_of

_SHORTEST_ROOT, _LONGEST_BEGINNING = 5, 14
_OPPOSITES = {*OPPOSITES, *(pair[::-1] for pair in OPPOSITES)}


class Verb(NamedTuple):
    """What a word means as a verb, in a form that compares across languages."""

    stems: frozenset[str] = frozenset()
    """Its own, and those of the English verbs for it."""
    kinds: frozenset[str] = frozenset()
    """The classes of synonyms that it is in."""
    roles: frozenset[str] = frozenset()
    """Keys of `VERB_ROLES`, or `harmless`."""

    @property
    def is_known(self) -> bool:
        """Whether it is a common verb for changing something."""
        return bool(self.kinds) or "light" in self.roles

    def is_like(self, other: "Verb") -> bool:
        return bool(self.stems & other.stems or self.kinds & other.kinds)

    def is_opposite_of(self, other: "Verb") -> bool:
        pairs = ((ours, theirs) for ours in self.kinds for theirs in other.kinds)
        return not self.is_like(other) and not _OPPOSITES.isdisjoint(pairs)


@lru_cache(maxsize=16_384)
def roots(word: str) -> frozenset[str]:
    """A word's stem, and a long one less its last letters, so that related words have one alike."""
    root = _plain_stem(word)
    return frozenset([root, *(r for r in (root[:-1], root[:-2]) if len(r) >= _SHORTEST_ROOT)])


def _plain_stem(word: str) -> str:
    for ending, plain in DERIVED_ENDINGS.items():
        if word[3:].endswith(ending):
            return stem(word.removesuffix(ending) + plain)
    return stem(IRREGULAR.get(word, word))


def stems_in(words: Iterable[str]) -> frozenset[str]:
    """Return the stems of these words, less those of function words and numbers."""
    kept = [word for word in words if word[0] > "9" and word not in DEFAULT.function]
    is_unspaced = any(len(word) == 1 and not word.isascii() for word in kept)
    return frozenset(stems_of(kept) if is_unspaced else ()).union(*map(roots, kept))


@cache
def _classes(role_or_kind: Literal["kinds", "roles"]) -> dict[str, frozenset[str]]:
    """By an English verb's stem, its kinds or its roles."""
    roles = VERB_ROLES | {"harmless": DEFAULT.actions.harmless}
    found: dict[str, frozenset[str]] = {}
    for name, verbs in (KINDS if role_or_kind == "kinds" else roles).items():
        for root in map(_plain_stem, verbs.split()):
            found[root] = found.get(root, frozenset()) | {name}
    return found


@cache
def _beginnings(language: Language) -> dict[str, list[str]]:
    """By a verb's beginning, the English verbs for it. A harmless one has none."""
    words = language.actions
    found: dict[str, list[str]] = {beginning: [] for beginning in words.harmless.split()}
    for english, beginnings in words.verbs.items():
        found |= dict.fromkeys(beginnings.split(), english.split())
    return found


def known_beginning(text: str, language: Language) -> str:
    """Return the longest beginning of a verb in the language's lists that the text starts with."""
    beginnings = _beginnings(language)
    starts = (text[:size] for size in range(min(len(text), _LONGEST_BEGINNING), 0, -1))
    return next((start for start in starts if start in beginnings), "")


@lru_cache(maxsize=4096)
def read_verb(word: str, language: Language = DEFAULT) -> Verb:
    """Return what a folded word of this language means as a verb."""
    own, english = {word}, [word]
    if language is not DEFAULT:
        own.add(word.replace(language.actions.infix, "", 1))
        beginning = max((known_beginning(form, language) for form in sorted(own)), key=len)
        english = _beginnings(language).get(beginning, [])
        if beginning and not english:
            return Verb(roles=frozenset(["harmless"]))
        own.add(beginning)
    kinds, roles = (
        frozenset().union(*(classes.get(_plain_stem(verb), ()) for verb in english))
        for classes in (_classes("kinds"), _classes("roles"))
    )
    return Verb(frozenset().union(*map(roots, filter(None, [*own, *english]))), kinds, roles)
