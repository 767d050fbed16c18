"""The outcome of a turn."""

from dataclasses import dataclass, field
from typing import Any, Literal

from grounded_agent.types.claims import Claim, Rejection
from grounded_agent.types.feeds import Section
from grounded_agent.types.messages import ConversationMessage, ToolCall
from grounded_agent.types.results import CapturedToolResult
from grounded_agent.types.widgets import UIPayload

Outcome = Literal["direct", "grounded", "repaired", "fallback", "flagged", "unchecked", "paused"]
Paused = dict[str, Any]
"""A turn that waits for approval, as plain JSON. It holds tool results, so it is not for users."""


@dataclass(frozen=True, kw_only=True)
class Usage:
    """Tokens as the providers report them. `input_tokens` includes those of the cache."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    model_calls: int = 0
    estimated_calls: int = 0
    """Those that were stopped before their report. They count four characters to a token."""

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in vars(self).items()})


@dataclass(frozen=True, kw_only=True)
class Reply:
    text: str
    outcome: Outcome
    messages: list[ConversationMessage]
    """The question, the calls, their outputs and the reply: what to append to the history."""
    claims: list[Claim] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)
    """What the gate held back. It is for your logs, and not for the user."""
    tools: list[CapturedToolResult] = field(default_factory=list)
    """Every call, in the order that the model asked for them."""
    feed: str | None = None
    """The data that the presenter was given. None where no curator saw the results."""
    ui: UIPayload | None = None
    usage: Usage = Usage()
    truncated: bool = False
    """The text stops early, because the model reached its token limit."""
    approvals: list[ToolCall] = field(default_factory=list)
    """The calls that a paused turn waits on."""
    paused: Paused | None = None
    """What `resume` takes."""
    agent_id: str | None = None
    """Which of a squad's agents answered."""
    doubts: list[Claim] = field(default_factory=list)
    """Findings that rest on a guess. They stopped nothing, and are not checked values."""
    sections: tuple[Section, ...] = field(default=(), repr=False, compare=False)
    """The structure of `feed`, for an outer agent. It is internal."""
