"""Telling the records in JSON from its shape."""

import re
from collections.abc import Sequence
from itertools import permutations
from typing import Any

from grounded_agent.check.evidence.embedded import Excerpt
from grounded_agent.check.language import calendar
from grounded_agent.check.language.keys import is_a_name

Pair = tuple[Any, Any]

_NUMBER = re.compile(r"\d[\d.,]*")


def bare(value: Any) -> Any:
    return value.value if type(value) is Excerpt else value


def is_map(data: dict[Any, Any]) -> bool:
    """Whether the keys name records, such as ids, cities or dates, and not fields."""
    if not data:
        return False
    key, first = next(iter(data.items()))
    if not isinstance(first, dict):
        if isinstance(bare(first), int | float) and len(data) > 1 and is_a_name(str(key)):
            return all(
                is_a_name(str(k)) and isinstance(bare(v), int | float) for k, v in data.items()
            )
        if not (str(key)[:1].isdigit() or str(key).lower() in calendar.weekdays()):
            return False
        return all(_is_datum(str(key)) for key in data)
    if not all(isinstance(value, dict) for value in data.values()):
        return False
    if key in map(bare, first.values()) or all(_is_datum(str(key)) for key in data):
        return True
    alike = len(data) > 1 and all(value.keys() == first.keys() for value in data.values())
    return alike and (len(data) > 2 or not (str(key).isalpha() and str(key)[0].islower()))


def _is_datum(key: str) -> bool:
    return not key.strip("0123456789-/:.TZ #") or key.lower() in calendar.weekdays()


def attribute_keys(items: Sequence[Any], known: set[Pair], depth: int = 2) -> Pair | None:
    """The keys of label and value, if this list only spells out the fields of one thing.

    Its values then differ in form ("6 inches", "OLED"), which those of a column do not. Such keys
    are added to `known`, and then decide for lists that are too short to tell.
    """
    if not items or not all(isinstance(item, dict) and len(item) == 2 for item in items):
        return None
    if any(item.keys() != items[0].keys() for item in items):
        return None
    for label, value in permutations(items[0]):
        labels = [bare(item[label]) for item in items]
        values = [bare(item[value]) for item in items]
        if not all(isinstance(text, str) for text in labels):
            continue
        if depth and all(isinstance(inner, list) for inner in values):
            if any([attribute_keys(inner, known, depth - 1) for inner in values]):  # noqa: C419
                return label, value
        elif all(isinstance(text, str) for text in values):
            are_labels = sum(text[:1].isdigit() for text in labels) * 2 < len(labels)
            are_short = max(map(len, labels)) <= max(map(len, values))
            if (label, value) in known or (are_labels and are_short and _differ_in_form(values)):
                known.add((label, value))
                return label, value
    return None


def _differ_in_form(texts: list[str]) -> bool:
    forms = {_NUMBER.sub("9", text) if _NUMBER.search(text) else "" for text in texts}
    return len(forms) > max(1, len(texts) / 3)


def header_of(rows: Sequence[Any], beside: dict[Any, Any] | None) -> tuple[list[str], int] | None:
    """For rows of plain values: their columns' names, and how many rows are no data."""
    if not rows or not isinstance(rows[0], list | tuple) or not rows[0]:
        return None
    width = len(rows[0])
    if not all(isinstance(row, list | tuple) and len(row) == width for row in rows):
        return None
    if any(isinstance(bare(cell), dict | list) for cell in rows[0]):
        return None
    for other in beside.values() if beside else ():
        if names := _names(other, width):
            return names, 0
    names = _names(rows[0], width) if len(rows) > 1 else None
    if names and not _names(rows[1], width):
        return names, 1
    return [str(column) for column in range(width)], 0


def _names(row: Any, width: int) -> list[str] | None:
    if not isinstance(row, list | tuple) or len(row) != width:
        return None
    names = [bare(name) for name in row]
    is_text = all(isinstance(name, str) and name[:1].isalpha() for name in names)
    return names if is_text else None


def columns_of(data: dict[Any, Any]) -> int:
    """The number of rows, if this is a table stored column by column."""
    first = next(iter(data.values()), None)
    if not isinstance(first, list) or len(first) < 2 or len(data) < 2:
        return 0
    if not all(isinstance(column, list) and len(column) == len(first) for column in data.values()):
        return 0
    heads = [bare(column[0]) for column in data.values()]
    if any(isinstance(head, dict | list) for head in heads):
        return 0
    # Lists of words alone, such as sizes and colours, may be as long as each other by chance.
    return len(first) if any(isinstance(head, int | float) for head in heads) else 0
