"""The size and the nesting past which the check refuses."""

from typing import Any

from grounded_agent.errors import TooLargeError

MAX_CHARS = 20_000_000
"""Of a reply, and of all the evidence. Each value counts its text and `VALUE_CHARS` more."""
VALUE_CHARS = 4
MAX_DEPTH = 100
MAX_INTEGER_BITS = 4096


def too_deep() -> TooLargeError:
    return TooLargeError(f"The data holds itself, or is nested more than {MAX_DEPTH} levels deep.")


def too_long(what: str) -> TooLargeError:
    return TooLargeError(f"{what} is longer than {MAX_CHARS:,} characters.")


def size_of(data: Any, up_to: int = MAX_CHARS) -> int:
    """It stops counting once it is past `up_to`."""
    return _size(data, up_to, 0, {})


def _size(data: Any, up_to: int, depth: int, known: dict[int, int]) -> int:
    """Parts that occur twice are measured once, so data that is huge only in print is no trap."""
    if not isinstance(data, dict | list | tuple):
        return len(data) if isinstance(data, str) else 0
    if depth > MAX_DEPTH:
        raise too_deep()
    if id(data) not in known:
        size = VALUE_CHARS * len(data)
        for item in data.values() if isinstance(data, dict) else data:
            if size > up_to:
                break
            if type(item) is str:
                size += len(item)
            elif isinstance(item, dict | list | tuple):
                size += _size(item, up_to, depth + 1, known)
        known[id(data)] = size
    return known[id(data)]
