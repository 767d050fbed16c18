"""Curators turn the results of a turn into the feed: all the data that the presenter gets."""

import inspect
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any, Literal, Protocol

from grounded_agent.errors import ConfigurationError
from grounded_agent.tools.excerpts import cut_data, cut_text, excerpt_of
from grounded_agent.types import CapturedToolResult
from grounded_agent.types.messages import sendable

MAX_FEED_CHARS = 200_000
FAILED = "This look-up failed."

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
    """One `### tool_name` section for each call. `prefer` decides when a result has both parts."""

    def __init__(self, prefer: Literal["structured", "text"] = "structured") -> None:
        if prefer not in ("structured", "text"):
            raise ConfigurationError(f'prefer must be "structured" or "text", not {prefer!r}.')
        self.prefer = prefer

    def curate(self, results: list[CapturedToolResult]) -> str:
        return "\n\n".join(self.section(result, self.prefer) for result in results)

    @staticmethod
    def section(
        result: CapturedToolResult, prefer: Literal["structured", "text"] = "structured"
    ) -> str:
        has_data = result.structured_content not in (None, {}, [])
        if result.has_text and (prefer == "text" or not has_data):
            body = excerpt_of(result, result.content)
        else:
            body = cut_data(result.structured_content, result.max_chars, _indented)
        return f"### {result.name}\n{body}"


class PerToolCurator(ToolOutputCurator):
    """A formatter for each tool name. Other tools get `default`, else a data block."""

    def __init__(
        self, formatters: Mapping[str, Formatter], default: Formatter | None = None
    ) -> None:
        self.formatters = dict(formatters)
        self.default = default or DataBlockCurator.section

    def curate(self, results: list[CapturedToolResult]) -> str:
        return "\n\n".join(self.formatters.get(r.name, self.default)(r) for r in results)


def curate_function(curator: Curator | Curate) -> Curate:
    curate: Curate = getattr(curator, "curate", curator)  # type: ignore[arg-type]
    if isinstance(curator, type) or not callable(curate) or inspect.iscoroutinefunction(curate):
        raise ConfigurationError(
            "A curator is a sync function of the results, or an instance with such a `curate`."
        )
    return curate


def make_feed(
    curate: Curate,
    results: Sequence[CapturedToolResult],
    tools: Container[str],
    curated: str | None = None,
) -> str:
    """Failures are stated here, so that no curator has to handle one, or can hide one.

    Args:
        curated: The feed that other agents have made of these results. What their curators
            rewrote stays as it is, so that no left-out field comes back.
    """
    succeeded = [result for result in results if result.error is None]
    if curated is None:
        sections = [_failure(result, tools) for result in results if result.error is not None]
    else:
        blocks = [(result, DataBlockCurator.section(result)) for result in succeeded]
        blocks = [(result, block) for result, block in blocks if block in curated]
        succeeded = [result for result, _ in blocks]
        for _, block in blocks:
            curated = curated.replace(block, "", 1)
        sections = [curated.strip()] if curated.strip() else []
    if succeeded:
        text = curate(succeeded)
        if not isinstance(text, str):
            raise ConfigurationError(f"The curator returned {type(text).__name__}, not str.")
        sections.insert(0, cut_text(sendable(text), MAX_FEED_CHARS))
    return "\n\n".join(sections)


def _failure(result: CapturedToolResult, tools: Container[str]) -> str:
    # A name that is not among the tools is the gatherer's own word, and must not become data.
    name = result.name if result.name in tools else "unknown"
    is_refused = result.approval == "refused"
    return f"### {name}\n{'The user declined, so this was not done.' if is_refused else FAILED}"


def primary_result(results: Sequence[CapturedToolResult]) -> CapturedToolResult:
    """The call that picks the prompt and the widget: the last with a widget, else the last."""
    return next((result for result in reversed(results) if result.ui), results[-1])


def _indented(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False, indent=2, sort_keys=True)
