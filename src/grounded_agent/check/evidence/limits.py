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


def size_of(data: Any, depth: int = 0, known: dict[int, int] | None = None) -> int:
    """Parts that occur twice are measured once, so data that is huge only in print is no trap."""
    if not isinstance(data, dict | list | tuple):
        return VALUE_CHARS + (len(data) if isinstance(data, str) else 0)
    known = {} if known is None else known
    if depth > MAX_DEPTH:
        raise too_deep()
    if id(data) not in known:
        size = VALUE_CHARS * len(data)
        if size <= MAX_CHARS:
            for item in data.values() if isinstance(data, dict) else data:
                if type(item) is str:
                    size += len(item)
                elif isinstance(item, dict | list | tuple):
                    size += size_of(item, depth + 1, known)
                if size > MAX_CHARS:
                    break
        known[id(data)] = size
    return known[id(data)]
