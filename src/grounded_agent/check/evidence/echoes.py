"""Keeping a model's own words out of the evidence, where a tool only hands them back."""

import re
from collections.abc import Iterator
from typing import Any

from grounded_agent.check.evidence.walk import Hidden

_FAILURE = re.compile(
    r"\b(?:error|exception|failed|invalid|unknown|not found|no such|nothing|fehler|erreur)\b"
    r"|^\W*(?:no|kein\w*|aucune?|ningun\w*|sorry)\b",
    re.IGNORECASE,
)
_FAILURE_KEYS = ("error", "errors", "exception")
_LONGEST_MESSAGE = 400
_DEEPEST = 4


def without_echoes(result: Any, arguments: Any) -> Any:
    """An error or an empty result, with the call's arguments blanked out. Any other, as it is."""
    if not arguments or not _found_nothing(result):
        return result
    words = {re.escape(word) for word in argument_texts(arguments) if word.strip()}
    if not words:
        return result
    longest_first = "|".join(sorted(words, key=len, reverse=True))
    echo = re.compile(rf"(?<![^\W_])(?:{longest_first})(?:\.0+)?(?![^\W_])", re.IGNORECASE)
    return _blanked(result, echo, _DEEPEST)


def _found_nothing(result: Any) -> bool:
    if isinstance(result, str):
        return len(result) <= _LONGEST_MESSAGE and bool(_FAILURE.search(result))
    if not isinstance(result, dict):
        return False
    if any(result.get(key) for key in _FAILURE_KEYS):
        return True
    lists = [value for value in result.values() if isinstance(value, list)]
    has_no_rows = bool(lists) and not any(lists) and len(result) <= 4
    return has_no_rows or (len(result) <= 2 and any(map(_is_failure_text, result.values())))


def _is_failure_text(value: Any) -> bool:
    return isinstance(value, str) and " " in value and _found_nothing(value)


def argument_texts(arguments: Any, depth: int = _DEEPEST) -> Iterator[str]:
    if isinstance(arguments, dict | list) and depth:
        for value in arguments.values() if isinstance(arguments, dict) else arguments:
            yield from argument_texts(value, depth - 1)
    elif isinstance(arguments, float):
        yield str(arguments).removesuffix(".0")
    elif isinstance(arguments, str) or (type(arguments) is int and abs(arguments) < 10**30):
        yield str(arguments)[:_LONGEST_MESSAGE]


def _blanked(data: Any, echo: re.Pattern[str], depth: int) -> Any:
    if isinstance(data, str):
        return echo.sub(lambda match: " " * len(match[0]), data)
    if isinstance(data, dict) and depth:
        return {key: _blanked(value, echo, depth - 1) for key, value in data.items()}
    if isinstance(data, list) and depth:
        return [_blanked(value, echo, depth - 1) for value in data]
    return Hidden if any(map(echo.fullmatch, argument_texts(data, 0))) else data
