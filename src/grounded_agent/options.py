"""Validation of constructor arguments, with errors that name the one at fault."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from grounded_agent.errors import ConfigurationError

OptionsT = TypeVar("OptionsT")


def read_options(
    kind: type[OptionsT], options: OptionsT | None, fields: Mapping[str, Any]
) -> OptionsT:
    """Return a copy of a constructor's options object, with its keyword arguments applied."""
    if options is not None and not isinstance(options, kind):
        raise ConfigurationError(f"Pass {kind.__name__} or keywords, not {type(options).__name__}.")
    given = vars(options or kind())
    if unknown := sorted(fields.keys() - given.keys()):
        raise ConfigurationError(f"Unknown option {unknown[0]!r}. Known: {', '.join(given)}.")
    read = copy.copy(options or kind())
    vars(read).update(fields)
    return read


def at_least(least: int, name: str, value: object) -> int:
    if not isinstance(value, int) or value < least:
        raise ConfigurationError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return value


def one_of(choices: Sequence[str], name: str, value: object) -> None:
    if value not in choices:
        raise ConfigurationError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def read_switch(name: str, value: object) -> bool | None:
    if not isinstance(value, bool | None):
        raise ConfigurationError(f"{name} must be True, False or None.")
    return value
