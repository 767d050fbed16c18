"""The sizes past which the check refuses, and the caps that keep its work linear."""

from typing import Any

from grounded_agent.errors import TooLargeError

MAX_CHARS = 20_000_000
"""Of a reply, and of all the evidence. Each value counts its text and `VALUE_CHARS` more."""
VALUE_CHARS = 4
MAX_DEPTH = 100
MAX_INTEGER_BITS = 4096

CACHED_CHARS = 1_000_000
"""Of results and texts that stay indexed between turns."""
LONGEST_LABEL = 100
"""A longer string is prose."""
LONGEST_NAME = 24
"""In words."""
MAX_SOURCES = 40
"""Of one claim."""
MAX_MATCHES = 2000
"""The cells with a claim's value that are looked at."""
MAX_RECORDS = 40
"""The records of a subject that a claim is compared with."""
MAX_CELLS = 200
"""The cells of one record that are looked at."""
MAX_ROWS = 5000
"""The rows of one list that are grouped or compared."""
MAX_HELD = 16
"""The passages that are read for the figures behind a value, before it fails."""
MAX_WAITING = 6
"""The values in them that may wait for their figures at once."""
MAX_WORKING_CHARS = 500
MAX_WORKING_DEPTH = 10
"""Of the brackets within a working."""
SAMPLE = 8
"""The cells from which a field's kind is told."""


def too_deep() -> TooLargeError:
    return TooLargeError(f"The data holds itself, or is nested more than {MAX_DEPTH} levels deep.")


def too_long(what: str) -> TooLargeError:
    return TooLargeError(f"{what} is longer than {MAX_CHARS:,} characters.")


def size_of(data: Any, up_to: int = MAX_CHARS) -> int:
    """Count the characters in nested data. It stops once it is past `up_to`."""
    if isinstance(data, dict | list | tuple):
        return _size(data, up_to, 0, {})
    return len(data) if isinstance(data, str) else 0


def _size(data: Any, up_to: int, depth: int, known: dict[int, int]) -> int:
    if depth > MAX_DEPTH:
        raise too_deep()
    size = VALUE_CHARS * len(data)
    for item in data.values() if isinstance(data, dict) else data:
        if type(item) is str:
            size += len(item)
        elif size > up_to:
            break
        elif isinstance(item, (dict, list, tuple)):
            # A part that occurs twice is measured once, as data may be huge only in print.
            size += known.get(id(item)) or _size(item, up_to, depth + 1, known)
    if size > LONGEST_LABEL:
        known[id(data)] = size
    return size
