"""What a field's name tells: its words, and perhaps a unit or a sort of value.

A name only ever narrows what a number may be. Records never depend on one.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from grounded_agent.check.language import ENGLISH
from grounded_agent.check.language.folding import WORD, fold
from grounded_agent.check.language.stems import stem
from grounded_agent.check.language.units import CENTS, Unit, unit_names

Sort = Literal["money", "count", "score", "id"]

# The first line that has a word of the name decides: `payment_id`, `stock_price`.
_SORTS: list[tuple[Sort, str]] = [
    ("id", "id ids zip postcode phone year sku"),
    ("count", "count number num qty quantity anzahl menge nombre cantidad"),
    (
        "money",
        """price prices cost costs amount subtotal fare fares fee fees rent balance charge refund
        salary preis betrag kosten saldo prix montant solde precio importe""",
    ),
    ("score", "rating ratings stars score bewertung"),
    ("count", "stock inventory seats reviews bestand"),
]
_WORDS_OF_SORT = [(sort, frozenset(words.split())) for sort, words in _SORTS]
_UNIT_FIELDS = frozenset(
    "currency ccy wahrung devise moneda unit units uom einheit unite unidad".split()  # noqa: SIM905
)
_SHORT_UNITS = {"c": "°c", "f": "°f", "percentage": "%", "mps": "m/s"}
_SPANS_OF_TIME = frozenset(["duration", "time", "eta", "delay", "wait", "length", "runtime"])
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[a-zA-Z])(?=\d)")


class Key(NamedTuple):
    words: tuple[str, ...]
    stems: frozenset[str]
    """Less those of function words."""
    sort: Sort | None
    unit: Unit | None
    gives: bool
    """It holds the unit or the currency of the fields beside it."""


@lru_cache(maxsize=4096)
def read_key(name: str) -> Key:
    words = tuple(WORD.findall(fold(_HUMP.sub(" ", name[:200]))))
    stems = frozenset(stem(word) for word in words if word not in ENGLISH.function_words)
    sort = next((sort for sort, known in _WORDS_OF_SORT if not known.isdisjoint(words)), None)
    unit = _unit(name[:200], words)
    if words == ("total",) or (unit and unit.dimension == "money"):
        sort = "money"
    elif sort == "money" and unit and unit.dimension != "percent":  # `price_kg`
        unit = None
    return Key(words, stems, sort, unit, not _UNIT_FIELDS.isdisjoint(words))


def is_a_name(key: str) -> bool:
    """Whether a key is written like the name of a thing, and not like that of a field."""
    words = read_key(key).words
    return key.istitle() and read_key(key).sort is None and ENGLISH.everyday.isdisjoint(words)


def _unit(name: str, words: tuple[str, ...]) -> Unit | None:
    names = unit_names()
    if "cents" in words or "minor" in words:
        return CENTS
    if (bracket := re.search(r"[(\[]([^()\[\]]+)[)\]]$", name)) and fold(bracket[1]) in names:
        return names[fold(bracket[1])]
    if not words:
        return None
    last = "".join(words[-2:]) if words[-1] == "2" else words[-1]  # `area_m2`
    unit = names.get(_SHORT_UNITS.get(last, last))
    if unit is None or (len(words) == 1 and len(last) < 3):
        return None
    if "per" in words and not unit.currencies:  # `price_per_kg`
        return None
    is_plural = len(last) > 3 and last.endswith("s")
    if unit.dimension == "duration" and not is_plural:  # not `temp_min` or `birth_year`
        return unit if _SPANS_OF_TIME.intersection(words) else None
    if last in ("m", "ms") and not {"speed", "wind"}.isdisjoint(words):
        return None
    return unit
