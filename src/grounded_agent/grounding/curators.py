"""Curators turn the results of a turn into the feed: all the data that the presenter gets."""

import inspect
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Literal, Protocol

from grounded_agent.errors import ConfigurationError
from grounded_agent.tools.excerpts import excerpt_of, fit_data
from grounded_agent.types import CapturedToolResult
from grounded_agent.types.feeds import Section

_CUT_NOTE = re.compile(r"\n\[Cut to size\. .*\]\Z")

Prefer = Literal["structured", "text"]
Formatter = Callable[[CapturedToolResult], str]
Curate = Callable[[list[CapturedToolResult]], str]


class Curator(Protocol):
    def curate(self, results: list[CapturedToolResult], /) -> str: ...


class ToolOutputCurator(ABC):
    """An optional base class: any object with `curate`, or a plain function, is a curator."""

    @abstractmethod
    def curate(self, results: list[CapturedToolResult]) -> str:
        """Render the calls that succeeded. It runs on the event loop, so it must do no I/O."""


class DataBlockCurator(ToolOutputCurator):
    """Prints a `### tool_name` section for each call. `prefer` chooses between text and data."""

    def __init__(self, prefer: Prefer = "structured") -> None:
        if prefer not in ("structured", "text"):
            raise ConfigurationError(f'prefer must be "structured" or "text", not {prefer!r}.')
        self.prefer = prefer

    def curate(self, results: list[CapturedToolResult]) -> str:
        return "\n\n".join(self.section(result, self.prefer) for result in results)

    @staticmethod
    def section(result: CapturedToolResult, prefer: Prefer = "structured") -> str:
        return data_block(result, prefer).text


class PerToolCurator(ToolOutputCurator):
    """Prints each call with its tool's formatter. Other tools get `default`, else a data block."""

    def __init__(
        self, formatters: Mapping[str, Formatter], default: Formatter | None = None
    ) -> None:
        self.formatters = dict(formatters)
        self.default = default or DataBlockCurator.section

    def curate(self, results: list[CapturedToolResult]) -> str:
        return "\n\n".join(self.formatters.get(r.name, self.default)(r) for r in results)


def curate_function(curator: Curator | Curate) -> Curate:
    """Return the function that does a curator's work, or raise if it is no curator."""
    curate: Curate = getattr(curator, "curate", curator)  # type: ignore[arg-type]
    if isinstance(curator, type) or not callable(curate) or inspect.iscoroutinefunction(curate):
        raise ConfigurationError(
            "A curator is a sync function of the results, or an instance with such a `curate`."
        )
    return curate


def data_block(result: CapturedToolResult, prefer: Prefer = "structured") -> Section:
    """Print a result under its tool's name, cut to size, as `DataBlockCurator` does."""
    has_data = result.structured_content not in (None, {}, [])
    if result.has_text and (prefer == "text" or not has_data):
        body = excerpt_of(result, result.content)
        found = _CUT_NOTE.search(body)
        note = found[0] if found else ""
        text = f"### {result.name}\n{body}"
        return Section(text, result.id, body.removesuffix(note), note, hides_data=has_data)
    data, note = fit_data(result.structured_content, result.max_chars)
    body = json.dumps(data, ensure_ascii=False, indent=2, sort_keys=True)
    return Section(f"### {result.name}\n{body}{note}", result.id, data, note)
