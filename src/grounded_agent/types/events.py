"""The events of a turn. Test `event.type`, and ignore the types that you do not know."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from grounded_agent.types.claims import Claim
from grounded_agent.types.messages import ToolCall
from grounded_agent.types.reply import Paused, Reply
from grounded_agent.types.results import CapturedToolResult
from grounded_agent.types.widgets import UIPayload


@dataclass(frozen=True)
class RouteEvent:
    """A squad has chosen the agent."""

    agent_id: str
    agent_name: str
    turn_id: str
    """The id under which the turn is saved."""
    type: Literal["route"] = field(default="route", init=False)


@dataclass(frozen=True)
class ToolCallEvent:
    call: ToolCall
    asks_agents: bool = field(default=False, repr=False)
    """It is a lead's message to its team, whose own calls follow."""
    type: Literal["tool_call"] = field(default="tool_call", init=False)


@dataclass(frozen=True)
class ToolResultEvent:
    result: CapturedToolResult
    type: Literal["tool_result"] = field(default="tool_result", init=False)


@dataclass(frozen=True)
class WidgetEvent:
    ui: UIPayload
    result: CapturedToolResult
    """The call behind the widget. An MCP App is sent its arguments and its result."""
    type: Literal["widget"] = field(default="widget", init=False)

    @classmethod
    def from_result(cls, data: dict[str, Any] | None) -> Self | None:
        """From the `to_dict` of its result, which holds the widget too."""
        result = CapturedToolResult.from_dict(data) if data else None
        return cls(result.ui, result) if result and result.ui else None


@dataclass(frozen=True)
class TextEvent:
    text: str
    claims: tuple[Claim, ...] = ()
    """Their positions count from the start of the reply."""
    type: Literal["text"] = field(default="text", init=False)


@dataclass(frozen=True)
class ApprovalEvent:
    """A call that has not run, and waits for the user's yes. The turn ends as paused."""

    call: ToolCall
    paused: Paused = field(default_factory=dict, repr=False)
    type: Literal["approval"] = field(default="approval", init=False)


@dataclass(frozen=True)
class DoneEvent:
    reply: Reply
    type: Literal["done"] = field(default="done", init=False)


Event = (
    RouteEvent
    | ToolCallEvent
    | ToolResultEvent
    | WidgetEvent
    | TextEvent
    | ApprovalEvent
    | DoneEvent
)
Events = AsyncGenerator[Event, None]


async def reply_of(events: Events) -> Reply:
    """Read a stream to its end, and return its reply."""
    [reply] = [event.reply async for event in events if event.type == "done"]
    return reply


async def replay(reply: Reply) -> Events:
    """Stream a finished reply, with its text in one piece."""
    yield TextEvent(reply.text, tuple(reply.claims))
    yield DoneEvent(reply)
