"""The seam between the tool loop and a provider: messages and tools in, deltas out."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from grounded_agent.types import ConversationMessage, ToolSpec, Usage

DEFAULT_TIMEOUT = 60.0

Role = Literal["gatherer", "presenter", "judge"]


@dataclass(frozen=True, kw_only=True)
class ModelRequest:
    system: str
    messages: Sequence[ConversationMessage]
    tools: Sequence[ToolSpec] = ()
    must_answer: bool = False
    """No more calls will be run. The tools stay listed, as the earlier calls refer to them."""
    discards_text: bool = False
    """Only calls count in this reply, so a model that is able to may cut its text short."""
    is_held: bool = False
    """Nobody reads the text as it comes, so pieces that arrive together may be joined."""
    role: Role | None = None
    """In a grounded turn. A model that is able to may also speak a presenter's reply."""


@dataclass(frozen=True)
class ModelResponse:
    message: ConversationMessage
    usage: Usage = field(default_factory=Usage)


Deltas = AsyncGenerator[str | ModelResponse, None]


class Model(ABC):
    """Subclass it for another provider. One instance serves many turns at once."""

    name: str = "model"
    timeout: float | None = DEFAULT_TIMEOUT
    """Seconds that `stream` may yield nothing."""
    is_hosted: bool = False
    """It serves calls side by side, so by default a presenter on it starts early."""

    async def prepare(self) -> None:  # noqa: B027
        """Find the key or load the weights. It runs before each call, outside the timeout."""

    @abstractmethod
    def stream(self, request: ModelRequest) -> Deltas:
        """Yield the text in pieces, then one `ModelResponse`. An empty piece is a sign of life."""
