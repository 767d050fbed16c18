"""What the readers of values share."""

import re
from collections.abc import Iterable
from datetime import date

from grounded_agent.check.languages import Language
from grounded_agent.check.values import Value


class Scan:
    """A folded text, and the values that have been read from it so far."""

    __slots__ = ("cased", "language", "since", "text", "today", "values")

    def __init__(self, cased: str, language: Language, today: date | None) -> None:
        self.cased, self.text = cased, cased.lower()
        self.language, self.today = language, today
        self.values: list[Value] = []
        self.since = 0
        """The end of the last value. No reader looks back further."""

    def before(self, pattern: re.Pattern[str], at: int, reach: int) -> re.Match[str] | None:
        """Match a pattern that ends with `$` against what stands right before a position."""
        return pattern.search(self.text, max(self.since, at - reach), at)


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of these phrases that fits. With none, it fits nothing."""
    return "|".join(map(re.escape, sorted(phrases, key=len, reverse=True))) or "(?!)"
