"""What a tool returns, and the record that a turn keeps of each call."""

import json
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from pydantic_core import to_jsonable_python

from grounded_agent.types.messages import sendable
from grounded_agent.types.widgets import UIPayload

MAX_RESULT_CHARS = 20_000


@dataclass
class ToolResult:
    """A result in parts: `content` for the gatherer, data for the feed, a widget for the host."""

    content: str = ""
    structured_content: Any = field(default_factory=dict)
    ui: UIPayload | None = None


@dataclass
class CapturedToolResult:
    """One call and its outcome, never cut to size."""

    name: str
    result: Any
    """The tool's return value, untouched. None for a failed call."""
    _: KW_ONLY
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = ""
    error: str | None = None
    """What the gatherer was told, if the call failed."""
    max_chars: int = MAX_RESULT_CHARS
    content: str = field(init=False)
    """The tool's text. Where it gave none, its data as JSON text."""
    structured_content: Any = field(init=False)
    """The tool's data as plain JSON values. None where it returned a string."""
    ui: UIPayload | None = field(init=False)
    has_text: bool = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if isinstance(self.result, ToolResult):
            parts = self.result
        elif isinstance(self.result, str):
            parts = ToolResult(self.result, None)
        else:
            parts = ToolResult("", self.result)
        self.ui = parts.ui
        self.has_text = bool(parts.content.strip())
        self.structured_content = to_jsonable_python(
            parts.structured_content, inf_nan_mode="null", fallback=_plain
        )
        self.content = sendable(
            parts.content if self.has_text else json_text(self.structured_content)
        )


def json_text(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False)


def _plain(value: Any) -> Any:
    # Database rows act like dicts without being one.
    return dict(value) if hasattr(value, "keys") else str(value)
