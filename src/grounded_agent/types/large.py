"""Tell large data from small, and work through it a piece at a time.

One call into C holds the GIL until it returns, and so stops the event loop even from a thread.
"""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from itertools import islice
from typing import Any

LARGE_CHARS = 100_000
"""This much takes a few milliseconds to copy or print. Less is not worth a thread."""
VALUE_CHARS = 8
OBJECT_CHARS = 60
"""A dataclass, a date or the like is short in print, but slow to convert."""
PIECE_ITEMS = 250
MAX_DEPTH = 12
"""What lies deeper is done in one call, which also reports data that holds itself."""

_SCALARS = frozenset({int, float, bool, type(None)})
_WITHOUT_PARTS = (Decimal, date, Enum, bytes, bytearray, memoryview)


def is_large(data: object) -> bool:
    """Whether it is as much work as `LARGE_CHARS` of JSON. It stops looking once it knows."""
    left = LARGE_CHARS
    waiting: list[Any] = [data]
    for value in waiting:
        kind = type(value)
        if kind is str:
            left -= len(value)
        elif kind not in _SCALARS:
            parts: Collection[Any] | None
            if kind is dict or kind is list:
                parts = value.values() if kind is dict else value
            else:
                parts, left = _parts(value), left - OBJECT_CHARS
            if parts is None or (left := left - VALUE_CHARS * len(parts)) < 0:
                return True
            waiting += parts
    return left < 0


def _parts(value: Any) -> Collection[Any] | None:
    """The values within an object. None for an array or a frame, whose cells are slow to reach."""
    if isinstance(value, _WITHOUT_PARTS):
        return ()
    if isinstance(value, str):
        return [str.__str__(value)]
    if hasattr(type(value), "__pydantic_serializer__") and hasattr(value, "__dict__"):
        return [*vars(value).values(), getattr(value, "__pydantic_extra__", None)]
    if is_dataclass(value):
        return [getattr(value, part.name, None) for part in fields(value)]
    if isinstance(value, Mapping):
        return value.values()
    if hasattr(type(value), "__array__"):
        return None if getattr(value, "shape", ()) else ()
    return value if isinstance(value, Collection) else ()


def converted_in_pieces(data: Any, convert: Callable[[Any], Any], depth: int = 0) -> Any:
    """`convert(data)`, for a function that makes a list of a list and a dict of a dict."""
    if type(data) not in (list, dict) or depth > MAX_DEPTH or not is_large(data):
        return convert(data)
    whole = type(data)()
    add = whole.extend if isinstance(whole, list) else whole.update
    for piece in _pieces(data):
        if len(piece) > 1:
            add(convert(piece))
        elif isinstance(piece, list):
            add([converted_in_pieces(piece[0], convert, depth + 1)])
        else:
            [(key, value)] = piece.items()
            add(dict.fromkeys(convert({key: None}), converted_in_pieces(value, convert, depth + 1)))
    return whole


def printed_in_pieces(data: Any, encoder: json.JSONEncoder, depth: int = 0) -> str:
    """`encoder.encode(data)`, for an encoder that neither indents nor sorts."""
    if type(data) not in (list, dict, str) or depth > MAX_DEPTH or not is_large(data):
        return encoder.encode(data)
    if isinstance(data, str):
        slices = (data[at : at + LARGE_CHARS] for at in range(0, len(data), LARGE_CHARS))
        return "".join(['"', *(encoder.encode(text)[1:-1] for text in slices), '"'])
    texts = []
    for piece in _pieces(data):
        if len(piece) > 1:
            texts.append(encoder.encode(piece)[1:-1])
        elif isinstance(piece, list):
            texts.append(printed_in_pieces(piece[0], encoder, depth + 1))
        else:
            [(key, value)] = piece.items()
            label = encoder.encode({key: None})[1:].removesuffix("null}")
            texts.append(label + printed_in_pieces(value, encoder, depth + 1))
    inside = encoder.item_separator.join(texts)
    return f"[{inside}]" if isinstance(data, list) else f"{{{inside}}}"


def parsed_in_pieces(text: str) -> Any:
    """`json.loads(text)`. Other threads get their turn whenever it calls a Python function."""
    if len(text) <= LARGE_CHARS:
        return json.loads(text)
    return json.loads(
        text,
        object_hook=lambda entries: entries,
        parse_int=lambda digits: int(digits),
        parse_float=lambda digits: float(digits),
    )


def free_in_pieces(unwanted: list[Any]) -> None:
    """Empty a list of JSON values, which are not changed, as others may still hold them.

    Dropping the last reference to a value frees all of it in one call, unless its parts are held.
    """
    while unwanted:
        value = unwanted.pop()
        if type(value) is dict:
            unwanted += value.values()
        elif type(value) is list:
            unwanted += value


def _pieces(data: Any) -> Iterator[Any]:
    """Split a list or a dict into shorter ones. Each is small, or has only one item."""
    kind = type(data)
    items = iter(data.items() if kind is dict else data)
    while batch := list(islice(items, PIECE_ITEMS)):
        if is_large(piece := kind(batch)):
            yield from (kind([item]) for item in batch)
        else:
            yield piece
