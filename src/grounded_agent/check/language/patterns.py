"""Patterns that few texts need, and that would slow down every import."""

import re
from collections.abc import Callable
from functools import cache


def lazy(pattern: str, flags: int = 0) -> Callable[[], re.Pattern[str]]:
    """A function that gives the pattern, and compiles it the first time."""
    return cache(lambda: re.compile(pattern, flags))
