"""What is stored of a turn. Every later release must be able to read this JSON."""

import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, NotRequired, Self, TypedDict

from grounded_agent.types import Claim, ConversationMessage, WidgetEvent
from grounded_agent.types.reply import Outcome, Paused, Reply
from grounded_agent.types.results import plain_data

MAX_TITLE_CHARS = 100


class Decided(TypedDict):
    name: str
    arguments: dict[str, Any]
    summary: NotRequired[str | None]
    state: Literal["done", "refused", "failed", "unknown"]


@dataclass(frozen=True, kw_only=True)
class SavedTurn:
    agent_id: str
    messages: list[ConversationMessage]
    """The question, the calls, their outputs and the reply. They are always a valid history.

    There are none in the note that an agent with `save_chat=False` has answered.
    """
    outcome: Outcome | Literal["unfinished"] = "unchecked"
    """An unfinished turn is still running, or it failed after it had called a tool."""
    claims: list[Claim] = field(default_factory=list)
    doubts: list[Claim] = field(default_factory=list)
    widget: WidgetEvent | None = None
    decided: dict[str, Decided] = field(default_factory=dict)
    """By id, the calls that the user was asked about and has answered."""
    paused: Paused | None = None
    """Set for as long as the turn waits for approval."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    saved_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    @classmethod
    def of(cls, agent_id: str, reply: Reply, **more: Any) -> Self:
        return cls(
            agent_id=agent_id,
            messages=reply.messages,
            outcome=reply.outcome,
            claims=reply.claims,
            doubts=reply.doubts,
            paused=reply.paused,
            **more,
        )

    @property
    def question(self) -> str:
        return "".join(first.text for first in self.messages[:1] if first.role == "user")

    @property
    def text(self) -> str:
        return "".join(last.text for last in self.messages[-1:] if last.role == "assistant")

    @property
    def truncated(self) -> bool:
        return any(last.truncated for last in self.messages[-1:])

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "messages": [_message_to_dict(message) for message in self.messages],
            "claims": [claim.to_dict() for claim in self.claims],
            "doubts": [doubt.to_dict() for doubt in self.doubts],
            "widget": self.widget and self.widget.result.to_dict(),
            "saved_at": self.saved_at.isoformat(),
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        read: dict[str, Any] = {
            "messages": [ConversationMessage(**message) for message in data["messages"]],
            "claims": [Claim.from_dict(claim) for claim in data["claims"]],
            "doubts": [Claim.from_dict(doubt) for doubt in data.get("doubts", ())],
            "widget": WidgetEvent.from_result(data["widget"]),
            "saved_at": datetime.fromisoformat(data["saved_at"]),
        }
        return cls(**data | read)


@dataclass(frozen=True)
class Session:
    id: str
    title: str
    """The start of its first question."""
    updated_at: datetime


def title_of(turn: SavedTurn) -> str:
    return " ".join(turn.question[: 2 * MAX_TITLE_CHARS].split())[:MAX_TITLE_CHARS]


def _message_to_dict(message: ConversationMessage) -> dict[str, Any]:
    extras = {"citations": plain_data(message.citations), "truncated": message.truncated}
    present = {name: value for name, value in extras.items() if value}
    return {"role": message.role, "content": message.content, **present}
