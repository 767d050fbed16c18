"""What a tool may know about the turn that calls it."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NoReturn

from grounded_agent.errors import ConfigurationError
from grounded_agent.tools.provenance import Provenance
from grounded_agent.types import Event, Reply


@dataclass(frozen=True)
class ToolContext:
    """Annotate a tool's parameter with this class to receive it. No model sees it or sets it."""

    context: Any = None
    user_id: str = ""
    session_id: str = ""
    additional_params: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> NoReturn:
        # Inside another type, it would be among the arguments that a model fills in.
        raise ConfigurationError("A ToolContext must be a parameter of its own.")


@dataclass
class Capture:
    """A turn that wants to hear of the calls made by an agent with its own loop."""

    tool_context: ToolContext
    now: datetime | None
    report: Callable[[Event], object]
    provenance: Provenance
    drafts: bool
    """The agent's text has yet to pass the gate."""
    curated_ids: set[str] = field(default_factory=set)
    replies: list[Reply] = field(default_factory=list)
    """These two are from built-in agents with a curator, to which the agent passed its work on."""
    ended: bool = False


# A context variable belongs to one task and its children, so turns that share an `AgentTools`
# never see each other's calls.
current_capture: ContextVar[Capture | None] = ContextVar("current_capture", default=None)


def active_capture() -> Capture | None:
    capture = current_capture.get()
    if capture and capture.ended:
        raise ConfigurationError(
            "A task from a finished turn called a tool, which would run as that turn's user. "
            "Make each turn's calls from tasks that the turn itself starts."
        )
    return capture
