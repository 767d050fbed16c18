"""What an application may change about the check."""

import inspect
import json
import os
import pkgutil
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self, get_args

from grounded_agent.check.rules import RULES
from grounded_agent.check.rules.case import Level
from grounded_agent.check.text.normalize import Folded
from grounded_agent.check.values import Span
from grounded_agent.errors import ConfigurationError
from grounded_agent.types.claims import Claim, Source

DEFAULT_LEVELS = {rule.name: rule.level for rule in RULES if rule.level}


@dataclass(frozen=True, kw_only=True)
class Checks:
    """Settings of the check, for `verify` and for an agent."""

    allow: Iterable[str | re.Pattern[str]] = ()
    """Texts and patterns that the application vouches for. They pass, and support nothing else."""
    levels: Mapping[str, Level] = field(default_factory=dict)
    """By a rule's name, whether its findings fail, are doubts, or are dropped."""
    strict: bool = False
    """Each doubt is a failure."""
    decide: Callable[[Claim], bool | None] | None = None
    """Called with each failure and doubt. True passes it, False fails it, and None leaves it."""
    _patterns: Sequence[re.Pattern[str]] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if isinstance(self.allow, str | re.Pattern) or not isinstance(self.allow, Iterable):
            raise ConfigurationError('allow must be a list, such as allow=["SEPA"].')
        if not isinstance(self.levels, Mapping):
            raise ConfigurationError('levels must be a dict, such as {"unknown_name": "doubt"}.')
        for name, level in self.levels.items():
            if name not in DEFAULT_LEVELS:
                names = ", ".join(sorted(DEFAULT_LEVELS))
                raise ConfigurationError(f"levels has no rule {name!r}. The rules are: {names}.")
            if level not in get_args(Level):
                raise ConfigurationError(f'A level is "fail", "doubt" or "off", not {level!r}.')
        if not isinstance(self.strict, bool):
            raise ConfigurationError("strict must be True or False.")
        is_sync = callable(self.decide) and not inspect.iscoroutinefunction(self.decide)
        if not (self.decide is None or is_sync):
            raise ConfigurationError("decide must be a sync function of a claim.")
        object.__setattr__(self, "allow", tuple(self.allow))
        object.__setattr__(self, "levels", dict(self.levels))
        object.__setattr__(self, "_patterns", [_pattern(entry) for entry in self.allow])

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read the fields from a TOML file.

        A pattern is written `{ pattern = '...' }`, and `decide` as "module:function".

        Raises:
            ConfigurationError: The file cannot be read, or a setting in it is wrong.
        """
        try:
            raw = Path(path).read_bytes()
            return cls(**_from_toml(tomllib.loads(raw.decode(json.detect_encoding(raw)))))
        except OSError as error:
            raise ConfigurationError(f"{path} cannot be read: {error.strerror}.") from error
        except ConfigurationError as error:
            raise ConfigurationError(f"{path}: {error}") from error
        except UnicodeError as error:
            raise ConfigurationError(f"{path} must be saved as UTF-8: {error}.") from error
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise ConfigurationError(f"{path} is not TOML: {error}.") from error


def _from_toml(table: dict[str, Any]) -> dict[str, Any]:
    names = [one.name for one in fields(Checks) if one.init]
    if unknown := [key for key in table if key not in names]:
        raise ConfigurationError(f"There is no setting {unknown[0]!r}. Use {', '.join(names)}.")
    if isinstance(levels := table.get("levels"), dict) and (late := levels.keys() & names):
        raise ConfigurationError(f"{min(late)} must stand above [levels].")
    if "allow" in table:
        if not isinstance(table["allow"], list):
            raise ConfigurationError('allow must be a list, such as allow = ["SEPA"].')
        table["allow"] = [_allowed_in_toml(entry) for entry in table["allow"]]
    if "decide" in table:
        try:
            table["decide"] = pkgutil.resolve_name(table["decide"])
        except Exception as error:  # importing runs the application's code
            raise ConfigurationError(
                f'decide must be a "module:function" that can be imported: {error}.'
            ) from error
    return table


def _allowed_in_toml(entry: object) -> str | re.Pattern[str]:
    match entry:
        case str():
            return entry
        case {"pattern": str(pattern), **others} if not others:
            try:
                return re.compile(pattern)
            except re.error as error:
                raise ConfigurationError(f"The pattern {pattern!r} is wrong: {error}.") from error
    raise ConfigurationError(f"allow takes \"texts\" and {{ pattern = '...' }}, not {entry!r}.")


def _pattern(entry: object) -> re.Pattern[str]:
    """A text matches in any case, with or without accents, and with any marks between its parts."""
    if isinstance(entry, re.Pattern) and isinstance(entry.pattern, str):
        return entry
    parts = re.findall(r"\d[.,]\d|[^\s()-]", Folded(entry).lower) if isinstance(entry, str) else []
    if not parts:
        raise ConfigurationError(f"allow takes strings and compiled patterns, not {entry!r}.")
    body = r"[\s()-]{0,3}".join(map(re.escape, parts))
    return re.compile(rf"(?<![a-z0-9])\(?{body}(?![a-z0-9])", re.IGNORECASE)


def read_checks(checks: object) -> Checks:
    if not isinstance(checks, Checks | None):
        raise ConfigurationError(f"checks must be a Checks, not {type(checks).__name__}.")
    return checks or DEFAULT_CHECKS


def allowed_in(text: str, checks: Checks) -> list[Span]:
    """The spans of a passage that the application vouches for."""
    if not checks._patterns:
        return []
    folded, spans = Folded(text), []
    for pattern in checks._patterns:
        spans += [match.span() for match in pattern.finditer(text)]
        spans += [
            folded.original(*match.span()) for match in pattern.finditer(folded.cased) if match[0]
        ]
    return spans


def vouched(claim: Claim, rule: str) -> Claim:
    source = Source(origin="prompt", value=claim.text)
    return replace(claim, verdict="supported", sources=(source,), reason=None, rule=rule)


DEFAULT_CHECKS = Checks()
