"""What is stored of a turn. Every later release must be able to read this JSON."""

import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, Self, TypedDict

from grounded_agent.types import Claim, ConversationMessage, WidgetEvent
from grounded_agent.types.messages import conversation_to_dict
from grounded_agent.types.reply import Outcome, Paused, Reply

MAX_TITLE_CHARS = 100


class Decided(TypedDict):
    name: str
    arguments: dict[str, Any]
    state: Literal["done", "refused", "failed", "unknown"]


@dataclass(frozen=True, kw_only=True)
class SavedTurn:
    agent_id: str
    messages: list[ConversationMessage]
    """The question, the calls, their outputs and the reply. They are always a valid history."""
    outcome: Outcome | Literal["unfinished"] = "unchecked"
    """An unfinished turn is still running, or it failed after it had called a tool."""
    claims: list[Claim] = field(default_factory=list)
    widget: WidgetEvent | None = None
    decided: dict[str, Decided] = field(default_factory=dict)
    """By id, the calls that the user was asked about and has answered."""
    paused: Paused | None = None
    """Set for as long as the turn waits for approval."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    saved_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    @classmethod
    def of(cls, agent_id: str, reply: Reply, **more: Any) -> Self:
        kept = {name: getattr(reply, name) for name in ("messages", "outcome", "claims", "paused")}
        return cls(agent_id=agent_id, **kept, **more)

    @property
    def question(self) -> str:
        return self.messages[0].text if self.messages[0].role == "user" else ""

    @property
    def text(self) -> str:
        return self.messages[-1].text if self.messages[-1].role == "assistant" else ""

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "messages": conversation_to_dict(self.messages),
            "claims": [claim.to_dict() for claim in self.claims],
            "widget": self.widget and self.widget.result.to_dict(),
            "saved_at": self.saved_at.isoformat(),
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        read: dict[str, Any] = {
            "messages": [ConversationMessage(**message) for message in data["messages"]],
            "claims": [Claim.from_dict(claim) for claim in data["claims"]],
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
