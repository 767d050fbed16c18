"""What a tool returns, and the record that a turn keeps of each call."""

import json
from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass, field, fields, is_dataclass
from enum import Enum
from functools import cached_property, partial
from typing import Any, Literal, Self

from grounded_agent.types.frames import array_values, frame_values, is_frame, is_missing
from grounded_agent.types.large import converted_in_pieces, printed_in_pieces
from grounded_agent.types.messages import sendable
from grounded_agent.types.widgets import UIPayload

MAX_RESULT_CHARS = 20_000

_ENCODER = json.JSONEncoder(ensure_ascii=False)
SCALARS = frozenset({str, int, float, bool, type(None)})


@dataclass
class ToolResult:
    """A result in parts: `content` for the gatherer, data for the feed, a widget for the host."""

    content: str = ""
    structured_content: Any = field(default_factory=dict)
    ui: UIPayload | None = None


@dataclass
class MCPResult(ToolResult):
    whole: dict[str, Any] = field(default_factory=dict, repr=False)
    """As the server sent it, for a widget that made the call."""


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
    for_user: str | None = field(default=None, repr=False)
    """Why it failed, in the tool's own words for the user."""
    approval: Literal["approved", "refused", "not_asked"] | None = None
    """For a call that needed approval. One with wrong arguments fails before anyone is asked."""
    pauses: int = field(default=0, repr=False)
    """How often the turn had paused before it. Calls answered together have the same count."""
    may_have_run: bool = False
    """The call failed, but in a way that leaves open whether it took effect."""
    is_hearsay: bool = field(default=False, repr=False)
    """It holds other agents' answers. A model's words are never evidence."""
    max_chars: int = MAX_RESULT_CHARS
    writes: Literal["declared", "inferred"] | None = field(default=None, repr=False)
    """Set if its tool changes something: by `writes=True`, or to judge by other signs."""
    step: int = field(default=0, repr=False)
    """It is the same for calls that were asked for together, and higher for later ones."""
    is_repeat: bool = field(default=False, repr=False)
    """It is a write that was asked for again in its turn, and was not started again."""
    content: str = field(init=False)
    """The tool's text. Where it gave none, its data as JSON text."""
    structured_content: Any = field(init=False)
    """The tool's data as plain JSON values. None where it returned a string."""
    ui: UIPayload | None = field(init=False)
    has_text: bool = field(init=False, repr=False)

    def __post_init__(self) -> None:
        match self.result:
            case ToolResult():
                parts = self.result
            case UIPayload():
                parts = ToolResult(ui=self.result)
            case str() if self.result.strip():
                parts = ToolResult(self.result, None)
            case _:
                parts = ToolResult("", self.result)
        text = parts.content or ""
        text = text if isinstance(text, str) else json_text(plain_data(text))
        self.ui = parts.ui
        self.has_text = bool(text.strip())
        self.structured_content = plain_data(parts.structured_content)
        self.content = sendable(text if self.has_text else json_text(self.structured_content))

    @cached_property
    def excerpts(self) -> dict[tuple[str, int], str]:
        """Its long texts as they were cut, by the text and the limit, since both may be changed."""
        return {}

    @property
    def state(self) -> Literal["done", "refused", "failed", "unknown"]:
        if self.error is None:
            return "done"
        if self.approval == "refused":
            return "refused"
        return "unknown" if self.may_have_run else "failed"

    def to_dict(self) -> dict[str, Any]:
        """As plain JSON, which has no room for the classes of what the tool returned."""
        text = self.content if self.has_text else ""
        ui = self.ui and plain_data(vars(self.ui))
        returned = {"text": text, "data": self.structured_content, "ui": ui}
        in_parts = isinstance(self.result, ToolResult | UIPayload)
        details = {part.name: getattr(self, part.name) for part in fields(self) if part.init}
        return details | {"result": returned | {"in_parts": in_parts}}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        returned = data["result"]
        ui = returned["ui"] and UIPayload.from_dict(returned["ui"])
        parts = ToolResult(returned["text"], returned["data"], ui)
        result: Any = parts if returned["in_parts"] else parts.content or parts.structured_content
        return cls(**data | {"result": result})


def json_text(data: Any) -> str:
    return printed_in_pieces(data, _ENCODER)


def plain_data(value: Any) -> Any:
    """A copy in JSON values, which keeps the names of fields and drops widgets."""
    from pydantic_core import to_jsonable_python  # slow to load, and `verify` seldom needs it

    convert = partial(to_jsonable_python, inf_nan_mode="null", fallback=str)
    return converted_in_pieces(_unwrapped(value), convert)


def _unwrapped(value: Any) -> Any:
    """Open the containers that pydantic would misread, or turn into their `repr`."""
    kind = type(value)
    if kind in SCALARS:
        return value
    if kind is dict:  # copied at once, as its owner may change it while a thread reads it
        return {k: v if type(v) in SCALARS else _unwrapped(v) for k, v in value.copy().items()}
    if kind is list:
        return [item if type(item) in SCALARS else _unwrapped(item) for item in value]
    if isinstance(value, str | int | float) or hasattr(value, "__pydantic_serializer__"):
        return value
    if isinstance(value, UIPayload) or is_missing(value):
        return None
    if isinstance(value, ToolResult):
        return _unwrapped(value.structured_content or value.content)
    if isinstance(value, bytes | bytearray | memoryview):
        return f"({len(value)} bytes)"
    if is_frame(value):
        return _unwrapped(frame_values(value, plain_data))
    if hasattr(value, "tolist"):
        return _unwrapped(array_values(value))
    if hasattr(value, "_asdict"):  # named tuples
        value = value._asdict()
    elif is_dataclass(value):
        value = {part.name: getattr(value, part.name) for part in fields(value)}
    if hasattr(value, "keys"):  # also database rows, which are not mappings
        return {key: _unwrapped(item) for key, item in dict(value).items()}
    if isinstance(value, Collection) and not isinstance(value, Enum):
        return [_unwrapped(item) for item in value]
    return value
