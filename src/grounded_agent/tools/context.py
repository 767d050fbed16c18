"""What a tool may know about the turn that calls it."""

from collections.abc import Callable, Mapping
from contextlib import aclosing
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NoReturn

from grounded_agent.budget import Meter
from grounded_agent.errors import ConfigurationError
from grounded_agent.telemetry import Span, root_span
from grounded_agent.tools.provenance import Provenance
from grounded_agent.types import Event, Reply
from grounded_agent.types.events import Events

Decisions = Mapping[str, bool]
"""The user's answers, by the id of the call."""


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


@dataclass(frozen=True)
class Caller:
    """What running a call needs of its turn. The defaults are for a call outside of any."""

    tool_context: ToolContext = field(default_factory=ToolContext)
    provenance: Provenance | None = None
    meter: Meter = field(default_factory=Meter)
    span: Span = field(default_factory=root_span)
    decisions: Decisions | None = None
    """None where the caller's loop cannot be paused."""
    agent_info: Any = None


@dataclass
class Capture:
    """Collects, for the turn that runs it, the calls that a user's own agent makes."""

    caller: Caller
    now: datetime | None
    report: Callable[[Event], object]
    is_held: bool
    """The agent's text has yet to pass the gate."""
    curated_ids: set[str] = field(default_factory=set)
    replies: list[Reply] = field(default_factory=list)
    """These two are from built-in agents with a curator, to which the agent passed its work on."""
    ended: bool = False

    async def forward(self, events: Events, *, is_curated: bool = False) -> Events:
        """Pass a stream on, and report its calls. With `is_curated`, keep its feed as well."""
        async with aclosing(events):
            async for event in events:
                if event.type in ("tool_call", "tool_result"):
                    self.report(event)
                if is_curated and event.type == "tool_call":
                    self.curated_ids.add(event.call.id)
                elif is_curated and event.type == "done":
                    self.replies.append(event.reply)
                yield event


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
