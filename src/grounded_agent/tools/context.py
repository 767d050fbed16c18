"""What a tool may know about the turn that calls it."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from grounded_agent.types import ToolCallEvent, ToolResultEvent


@dataclass(frozen=True)
class ToolContext:
    """Annotate a tool's parameter with this class to receive it. No model sees it or sets it."""

    context: Any = None
    user_id: str = ""
    session_id: str = ""
    additional_params: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Capture:
    """A turn that wants to hear of the calls made by an agent with its own loop."""

    tool_context: ToolContext
    report: Callable[[ToolCallEvent | ToolResultEvent], object]


# A context variable belongs to one task and its children, so turns that share an `AgentTools`
# never see each other's calls.
current_capture: ContextVar[Capture | None] = ContextVar("current_capture", default=None)
