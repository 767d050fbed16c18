"""What the parts of a turn report. This class records none of it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Self

from grounded_agent.types import (
    CapturedToolResult,
    Claim,
    ConversationMessage,
    Reply,
    ToolCall,
    Usage,
)


class Span:
    """A traced step. It is passed down, as a context variable cannot span a stream's `yield`s."""

    def agent(self, name: str, id: str, session_id: str, question: str) -> "Span":
        return self

    def model(
        self, name: str, role: str | None, system: str, messages: Sequence[ConversationMessage]
    ) -> "Span":
        return self

    def tool(self, call: ToolCall) -> "Span":
        return self

    def gate(self, mode: str, model: str | None) -> "Span":
        return self

    def judge(self) -> "Span":
        return self

    def as_current(self) -> AbstractContextManager[object]:
        """For the spans of the application's own code and libraries. Do not `yield` within."""
        return nullcontext()

    def replied(self, reply: Reply) -> None: ...

    def responded(self, message: ConversationMessage | None, usage: Usage) -> None:
        """A call that was stopped has no message."""

    def returned(self, result: CapturedToolResult) -> None: ...

    def checked(self, claims: Sequence[Claim], doubts: Sequence[Claim]) -> None: ...

    def ruled(self, ruling: str) -> None: ...

    def count_turn(self, outcome: str, model: str) -> None:
        """Count the turn of another framework's agent, whose span is that framework's."""

    def end(self, error: BaseException | None = None) -> None:
        """Only the first call counts."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.end(error)


UNTRACED = Span()
