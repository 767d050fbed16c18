"""A text that readers take values out of, one after the other."""

import re
from collections.abc import Callable, Iterable
from datetime import date

from grounded_agent.check.language import Language
from grounded_agent.check.reading.value import Value

TAKEN = "\x01"


class Scan:
    def __init__(self, cased: str, language: Language, today: date | None) -> None:
        self.cased = cased
        self.text = cased.lower()
        """What is left to read."""
        self.language = language
        self.today = today
        self.values: list[Value] = []

    def take(
        self, pattern: re.Pattern[str], read: Callable[["Scan", re.Match[str]], Iterable[Value]]
    ) -> None:
        """Keep the values that `read` makes of each match, and hide them from later readers."""
        for match in pattern.finditer(self.text):
            for value in read(self, match):
                self.values.append(value)
                blank = TAKEN * (value.end - value.start)
                self.text = self.text[: value.start] + blank + self.text[value.end :]


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of these phrases that fits."""
    return "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
