"""What a word or a field's name tells: its stem, a unit, a place, or a sort of value."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from grounded_agent.check.languages import DEFAULT, LANGUAGES, UNKNOWN, Language, key_words
from grounded_agent.check.languages.en import RATE_PERIODS, WORD_ENDINGS
from grounded_agent.check.languages.units import names_in
from grounded_agent.check.text.normalize import fold, words_of
from grounded_agent.check.values import CENTS, MICROS, PERCENT, Unit

Sort = Literal["money", "count", "score", "id"]

_ENDING = re.compile(rf"(?<=[a-z]{{3}})(?:{'|'.join(WORD_ENDINGS.split())})$")
_DOUBLED = re.compile(r"(?<=[a-z]{2})([a-z])\1$")
_CANONICAL = {
    word: first
    for language in reversed(LANGUAGES)
    for first, words in language.synonyms.items()
    for word in words.split()
}
# The first role that has a word of the name decides: `payment_id`, `stock_price`.
_SORTS: dict[str, Sort] = {"id": "id", "count": "count", "money": "money", "score": "score"}
_SORTS |= {"stock": "count"}
HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_IN_BRACKETS = re.compile(r"[(\[]([^()\[\]]+)[)\]]\W*$")
_FIRST_UNSPACED = "\u0e00"


@lru_cache(maxsize=16_384)
def stem(word: str) -> str:
    """The form by which "rated" in a reply names the field `rating`."""
    return _DOUBLED.sub(r"\1", _ENDING.sub("", _CANONICAL.get(word, word)))


def stems_of(words: Sequence[str]) -> list[str]:
    """One for each word. Where a word is one character, it is taken with the next."""
    if max(words, default="") >= _FIRST_UNSPACED:
        pairs = zip(words, [*words[1:], ""], strict=True)
        words = [a + b if min(a, b) >= _FIRST_UNSPACED else a for a, b in pairs]
    return list(map(stem, words))


@cache
def key_stems(role: str) -> frozenset[str]:
    return frozenset(map(stem, key_words(role)))


@cache
def unit_names(language: Language) -> dict[str, Unit]:
    """Each unit and currency by its folded names, in this language or else the default one."""
    own = {fold(name).strip(" ."): unit for name, unit in names_in(language).items()}
    second = {} if language is DEFAULT else unit_names(DEFAULT)
    # A sign keeps all its meanings: in Japanese, "$" is more than the US dollar.
    signs = {name: unit for name, unit in second.items() if len(name) == 1 and unit.currencies}
    unusable = language.not_units.split()
    names = second | own | signs
    return {name: unit for name, unit in names.items() if name and name not in unusable}


@cache
def place_codes(language: Language) -> dict[str, frozenset[str]]:
    """By each word of a country's or a language's name, the codes that stand for it."""
    from babel import Locale

    locale = Locale((DEFAULT if language is UNKNOWN else language).code)
    codes: dict[str, frozenset[str]] = {}
    for code, name in [*locale.territories.items(), *locale.languages.items()]:
        for word in words_of(name) if len(code) == 2 else ():
            codes[word] = codes.get(word, frozenset()) | {code.lower()}
    return codes


class Key(NamedTuple):
    """A field's name. It only ever narrows what a number may be: no record depends on one."""

    words: tuple[str, ...]
    stems: frozenset[str]
    """Less those of function words."""
    sort: Sort | None
    unit: Unit | None

    def has(self, role: str) -> bool:
        return not key_words(role).isdisjoint(self.words)

    @property
    def periods(self) -> set[Unit]:
        """The units of time that it names, as `monthly_rent` and `grams_per_day` do."""
        return {unit_names(DEFAULT)[RATE_PERIODS[w]] for w in self.words if w in RATE_PERIODS}


@lru_cache(maxsize=4096)
def read_key(name: str) -> Key:
    name = name[:200]
    words = words_of(HUMP.sub(" ", name))
    stems = stems_of(words)
    if len(words) > 1 and words[-1] >= _FIRST_UNSPACED:
        words = [a + b for a, b in pairwise(words)]
        stems.pop()
    sort = next((s for role, s in _SORTS.items() if not key_words(role).isdisjoint(words)), None)
    unit = _unit_in(name, words)
    calendar = DEFAULT.calendar
    periods = key_words("per").union(f"{calendar.this} {calendar.next} {calendar.last}".split())
    if not key_words("year").isdisjoint(words[-1:]) and not unit and periods.isdisjoint(words):
        sort = sort or "id"
    if (len(words) == 1 and words[0] in key_words("total")) or (unit and unit.dimension == "money"):
        sort = "money"
    elif sort == "money" and unit and unit.dimension != "percent":  # `price_kg`
        unit = None
    kept = (s for word, s in zip(words, stems, strict=True) if word not in DEFAULT.function)
    return Key(tuple(words), frozenset(kept), sort, unit)


def unit_in_brackets(text: str, language: Language) -> Unit | None:
    """As in "Weight (kg)"."""
    bracket = _IN_BRACKETS.search(text[-40:])
    return unit_names(language).get(fold(bracket[1]).split("/")[0].strip()) if bracket else None


def _unit_in(name: str, words: list[str]) -> Unit | None:
    names = unit_names(DEFAULT)
    currency = next((names[w] for w in words if w in names and names[w].currencies), None)
    for role, scaled in (("minor", CENTS), ("micro", MICROS)):
        if not key_words(role).isdisjoint(words) and not name.lower().endswith("per_cent"):
            return scaled._replace(currencies=currency.currencies) if currency else scaled
    if not words or (unit := unit_in_brackets(name, DEFAULT)):
        return unit if words else None
    rates = [at for at, word in enumerate(words) if word in key_words("per")]
    if currency and rates and any(names.get(word) is currency for word in words[: rates[0]]):
        return currency  # `usd_per_month`
    if any(names.get(word) is PERCENT for word in words):  # `fee_pct_of_total`
        return PERCENT
    last = "".join(words[-2:]) if words[-1] in ("2", "3") else words[-1]  # `area_m2`
    unit = names.get(f"°{last}") or names.get(last)
    if unit is None and len(words) > 1 and len(words[0]) > 2:  # `minutes_left`, `usd_total`
        first = names.get(words[0])
        is_plain = first and (first.dimension != "duration" or words[0].endswith("s"))
        unit, last = first if is_plain else None, words[0]
    inner = [word for word in words[1:-1] if len(word) > 4 and word[-1] == "s" and word in names]
    if unit is None and inner:  # `total_bytes_read`
        unit, last = names[inner[0]], inner[0]
    if unit is None:
        return None
    is_a_measure = unit.dimension in ("mass", "length") and last not in DEFAULT.function
    if len(words) == 1 and len(last) < (2 if is_a_measure else 3):  # `kg`, but not `ms`
        return None
    if not (unit.currencies or key_words("per").isdisjoint(words)):  # `price_per_kg`
        return None
    is_plural = len(last) > 3 and last.endswith("s")
    if (
        unit.dimension == "duration" and unit.size > 1 and not is_plural
    ):  # not `temp_min` or `birth_year`
        return None if key_words("duration").isdisjoint(words) else unit
    return None if len(last) == 1 and not key_words("speed").isdisjoint(words) else unit


def is_a_name(key: str) -> bool:
    """Whether a key is written like the name of a thing, and not like that of a field."""
    read = read_key(key)
    return key.istitle() and read.sort is None and DEFAULT.everyday.isdisjoint(read.words)
