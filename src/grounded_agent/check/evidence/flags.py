"""The fields that say yes or no: booleans, nulls, and counts that may be zero."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grounded_agent.check.evidence.records import Field
from grounded_agent.check.languages import DEFAULT, key_words
from grounded_agent.check.limits import MAX_CELLS
from grounded_agent.check.text.words import key_stems, stem


class Flag(NamedTuple):
    field: Field
    stems: frozenset[str]
    """Together they say it. Empty for a field of availability, which has its own phrases."""
    is_count: bool


def flags_among(fields: Sequence[Field]) -> Iterator[Flag]:
    answers = key_words("true") | key_words("false") | key_words("null")
    availability, openings = key_stems("availability"), None
    for field in fields:
        raws = {
            cell.raw if type(cell.raw) is not bool else None for cell in field.cells[:MAX_CELLS]
        }
        is_count = None not in raws and not any(
            type(r) is str and r.lower() in answers for r in raws
        )
        is_available = not field.stems.isdisjoint(availability)
        if is_count and not (is_available or field.sort == "count" or 0 in raws or "0" in raws):
            continue
        if is_count and not all(type(raw) in (int, str) and str(raw).isdigit() for raw in raws):
            continue
        words = field.key.words
        if len(words) > 1:
            openings = openings or Counter((f.table, f.path[:-1], f.key.words[:1]) for f in fields)
            if openings[field.table, field.path[:-1], words[:1]] > 2:
                words = words[1:]  # a prefix that several fields share
        # The last word is a part of the meaning, whatever it is: `take_out`, `checked_in`.
        kept = [w for w in words if w not in DEFAULT.function or w is words[-1] is not words[0]]
        stems = frozenset(map(stem, kept))
        stems = stems - key_stems("flag") or stems
        if is_available and (is_count or stems <= availability):
            yield Flag(field, frozenset(), is_count)
        elif stems:
            yield Flag(field, stems, is_count)
            if len(words) == 2:  # `WiFi`, `take_out`
                yield Flag(field, frozenset([stem("".join(words))]), is_count)
