"""The fields that say yes or no: booleans, nulls, and counts that may be zero."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grounded_agent.check.evidence.records import Cell, Field
from grounded_agent.check.language import ENGLISH
from grounded_agent.check.language.stems import stem

_YES_OR_NO = {"true": True, "yes": True, "false": False, "no": False, "none": None}
_AVAILABILITY = frozenset(map(stem, ["stock", "available", "availability"]))
# These only make a name a flag: `pets_allowed` is about pets.
_FILLERS = frozenset(
    map(stem, "allowed enabled included required available offered flag number count".split())  # noqa: SIM905
)
_SAMPLE = 200


class Flag(NamedTuple):
    field: Field
    stems: frozenset[str]
    """Together they say it. Empty for a field of availability, which has its own phrases."""
    is_count: bool


def truth(cell: Cell) -> bool | None:
    raw = cell.entry.raw
    if isinstance(raw, str):
        return _YES_OR_NO.get(raw.lower(), raw.strip() not in ("0", ""))
    return None if raw is None else bool(raw)


def flags_among(fields: Sequence[Field]) -> Iterator[Flag]:
    openings = Counter((field.table, field.path[:-1], field.key.words[:1]) for field in fields)
    for field in fields:
        raws = [cell.entry.raw for cell in field.cells[:_SAMPLE]]
        is_count = not any(map(_is_yes_or_no, raws))
        is_available = bool(field.stems & _AVAILABILITY)
        if is_count and not (is_available or field.sort == "count" or 0 in raws or "0" in raws):
            continue
        if is_count and not all(type(raw) in (int, str) and str(raw).isdigit() for raw in raws):
            continue
        words = field.key.words
        if len(words) > 1 and openings[field.table, field.path[:-1], words[:1]] > 2:
            words = words[1:]  # a prefix that several fields share
        # The last word is a part of the meaning, whatever it is: `take_out`, `checked_in`.
        kept = [
            w for w in words if w not in ENGLISH.function_words or w is words[-1] is not words[0]
        ]
        stems = frozenset(map(stem, kept))
        stems = stems - _FILLERS or stems
        if is_available and (is_count or stems <= _AVAILABILITY):
            yield Flag(field, frozenset(), is_count)
        elif stems:
            yield Flag(field, stems, is_count)
            if len(words) == 2:  # `WiFi`, `take_out`
                yield Flag(field, frozenset([stem("".join(words))]), is_count)


def _is_yes_or_no(raw: object) -> bool:
    return raw is None or type(raw) is bool or (type(raw) is str and raw.lower() in _YES_OR_NO)
