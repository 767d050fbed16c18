"""What is stored of a turn, and its JSON text. Every later release must be able to read it."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple, NotRequired, Self, TypedDict

from grounded_agent.threads import run_in_thread_if
from grounded_agent.types import Claim, ConversationMessage, WidgetEvent
from grounded_agent.types.large import free_in_pieces, is_large, parsed_in_pieces, printed_in_pieces
from grounded_agent.types.reply import Outcome, Paused, Reply
from grounded_agent.types.results import plain_data

MAX_TITLE_CHARS = 100
UNFINISHED = "This answer was not finished."

INLINE_CHARS = 250_000
"""More stored text than this is read in a thread, so that other turns go on."""

_ENCODER = json.JSONEncoder(separators=(",", ":"), default=plain_data)


class Decided(TypedDict):
    name: str
    arguments: dict[str, Any]
    summary: NotRequired[str | None]
    state: Literal["done", "refused", "failed", "unknown"]


class Action(TypedDict):
    """A call that changes something or needs approval, and what came of it."""

    name: str
    state: Literal["waiting", "running", "done", "refused", "failed", "unknown"]
    arguments: NotRequired[dict[str, Any]]
    """Only if the user was asked about it. Those of another call may hold what a curator hid."""
    summary: NotRequired[str | None]
    details: NotRequired[str]
    """Where no reply tells of it: its result's shown fields in Markdown, or why it failed."""


def decided_among(actions: dict[str, Action]) -> dict[str, Decided]:
    return {
        id: Decided(
            name=action["name"],
            arguments=action["arguments"],
            summary=action.get("summary"),
            state="unknown" if state == "running" else state,
        )
        for id, action in actions.items()
        if "arguments" in action and (state := action["state"]) != "waiting"
    }


@dataclass(frozen=True, kw_only=True)
class SavedTurn:
    agent_id: str
    messages: list[ConversationMessage]
    """The question, the calls, their outputs and the reply. They are always a valid history.

    There are none in the note that an agent with `save_chat=False` has answered.
    """
    outcome: Outcome | Literal["unfinished"] = "unchecked"
    """An unfinished turn is still running, or it failed or was stopped."""
    claims: list[Claim] = field(default_factory=list)
    doubts: list[Claim] = field(default_factory=list)
    widget: WidgetEvent | None = None
    decided: dict[str, Decided] = field(default_factory=dict)
    """By id, the calls that the user was asked about and has answered."""
    actions: dict[str, Action] = field(default_factory=dict)
    """By id, those calls and all other writes."""
    is_running: bool = False
    """It had not ended when it was saved. Its process may have died since."""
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

    @property
    def is_bare_question(self) -> bool:
        """Whether it broke off before any call or reply. No model is shown such a turn."""
        return self.outcome == "unfinished" and len(self.messages) == 2 and self.text == UNFINISHED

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
            "actions": data.get("actions", data.get("decided", {})),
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


class Row(NamedTuple):
    """A turn as text, in the parts that are read or changed on their own."""

    body: str
    widget: str | None
    paused: str | None

    @classmethod
    def of(cls, turn: SavedTurn) -> Self:
        body = turn.to_dict()
        widget, paused = body.pop("widget"), body.pop("paused")
        return cls(as_text(body), widget and _long_text(widget), paused and _long_text(paused))

    def turn(self) -> SavedTurn:
        parts = {"widget": self.widget, "paused": self.paused}
        read = {name: text and parsed_in_pieces(text) for name, text in parts.items()}
        return SavedTurn.from_dict(json.loads(self.body) | read)


async def read_turns(rows: Sequence[Row]) -> list[SavedTurn]:
    chars = sum(len(text) for row in rows for text in row if text)
    return await run_in_thread_if(chars > INLINE_CHARS, lambda: [row.turn() for row in rows])


async def discard(unwanted: list[Any]) -> None:
    """Free JSON that was read from a store. The list should hold the last references to it."""
    await run_in_thread_if(is_large(unwanted), lambda: free_in_pieces(unwanted))


def as_stored(value: Any) -> Any:
    """A copy, as it would come back from a store."""
    return parsed_in_pieces(_long_text(value))


def as_text(value: Any) -> str:
    """JSON in ASCII, so that NUL and lone surrogates fit any database in any encoding."""
    return _ENCODER.encode(value)


def _long_text(value: Any) -> str:
    """`as_text` for what may hold whole results."""
    return printed_in_pieces(value, _ENCODER)
