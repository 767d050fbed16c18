"""Keeping a model's own words out of a result that only hands them back."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from grounded_agent.check.evidence.calls import has_failed
from grounded_agent.check.evidence.load import Hidden
from grounded_agent.check.languages import key_words
from grounded_agent.check.text.normalize import fold
from grounded_agent.check.text.scan import any_of

_LONGEST_MESSAGE = 400
_DEEPEST = 4


def without_echoes(result: Any, arguments: Any) -> Any:
    """An error or an empty result, with the call's arguments blanked out. Any other, as it is."""
    if not arguments or not found_nothing(result, arguments):
        return result
    return _blanked(result, _echo(arguments), _DEEPEST)


def error_texts(error: Any, result: Any, arguments: Any) -> list[str]:
    """Return the messages of a failed call, with its arguments blanked out."""
    inner = (result.get(key) for key in key_words("error")) if isinstance(result, dict) else ()
    texts = [text[:_LONGEST_MESSAGE] for text in (error, result, *inner) if isinstance(text, str)]
    return list(dict.fromkeys(_blanked(texts, _echo(arguments), 1) if arguments else texts))


def _echo(arguments: Any) -> re.Pattern[str]:
    words = {word for word in _texts(arguments) if word.strip()}
    return re.compile(rf"(?<![^\W_])(?:{any_of(words)})(?:\.0+)?(?![^\W_])", re.IGNORECASE)


@cache
def _failure() -> re.Pattern[str]:
    anywhere = any_of(word.replace("_", " ") for word in key_words("failure"))
    return re.compile(rf"\b(?:{anywhere})\b|^\W*(?:{any_of(key_words('none'))})\b")


def reports_an_error(result: Any) -> bool:
    if isinstance(result, str):
        return len(result) <= _LONGEST_MESSAGE and bool(_failure().search(fold(result)))
    if not isinstance(result, dict):
        return False
    if any(result.get(key) for key in key_words("error")):
        return True
    messages = (value for value in result.values() if isinstance(value, str) and " " in value)
    return len(result) <= 2 and any(map(reports_an_error, messages))


def details_of_error(result: Any) -> dict[Any, Any] | None:
    """Return the fields that an error comes with, such as a limit or other free times, if any.

    The error's key stays, without its text, so that the call still counts as failed.
    """
    if not isinstance(result, dict):
        return None
    errors = {key: result[key] for key in key_words("error") if result.get(key)}
    if not (errors or has_failed(result)):
        return None
    texts = {key: True for key, error in errors.items() if not isinstance(error, dict | list)}
    return result | (texts if errors else {"error": True})


def found_nothing(result: Any, arguments: Any) -> bool:
    if reports_an_error(result):
        return True
    if not isinstance(result, dict) or len(result) > 6:
        return False
    lists = [value for value in result.values() if isinstance(value, list)]
    if not lists or any(lists):
        return False
    own = set(_texts(result)) - set(_texts(arguments)) - {"0", "1"}
    return not any(character.isdigit() for text in own for character in text)


def _texts(data: Any, depth: int = _DEEPEST) -> Iterator[str]:
    if isinstance(data, dict | list) and depth:
        for value in data.values() if isinstance(data, dict) else data:
            yield from _texts(value, depth - 1)
    elif isinstance(data, float):
        yield str(data).removesuffix(".0")
    elif isinstance(data, str) or (type(data) is int and abs(data) < 10**30):
        yield str(data)[:_LONGEST_MESSAGE]


def _blanked(data: Any, echo: re.Pattern[str], depth: int) -> Any:
    if isinstance(data, str):
        return echo.sub(lambda match: " " * len(match[0]), data)
    if isinstance(data, dict) and depth:
        return {key: _blanked(value, echo, depth - 1) for key, value in data.items()}
    if isinstance(data, list) and depth:
        return [_blanked(value, echo, depth - 1) for value in data]
    return Hidden if any(map(echo.fullmatch, _texts(data, 0))) else data
