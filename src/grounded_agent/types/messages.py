"""Messages, and the tool calls and outputs that they hold."""

import json
import re
import secrets
import time
from collections.abc import Container, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum, StrEnum
from typing import Any, Self

from grounded_agent.types.feeds import ShownFeed

Block = dict[str, Any]
TemplateVariables = dict[str, str | list[str]]

# The strictest rules among the providers, so that any of them can go on with a conversation.
TOOL_NAME = r"[a-zA-Z0-9_-]{1,64}"
CALL_ID = r"[a-zA-Z0-9_-]{1,40}"

OUR_KEYS = frozenset(("text", "tool_call", "tool_output", "feed", "exchange"))


class ParticipantRole(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"


class AgentProviderType(Enum):
    """The wire format that `AgentTools.tool_handler` reads and answers in."""

    BEDROCK = "BEDROCK"
    ANTHROPIC = "ANTHROPIC"


@dataclass(frozen=True)
class ToolSpec:
    """A tool as a model sees it. `parameters` is a JSON Schema."""

    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    """A model's request to run a tool. One with a `fault` is answered with it, and not run."""

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = ""
    _: KW_ONLY
    fault: str | None = None
    summary: str | None = None
    """Of a call that waits for approval: what its tool's `summarize` says that it will do."""
    warning: str | None = None
    """Of such a call in a squad: words for the user, if the conversation has already made it."""

    @classmethod
    def parse(cls, name: str, arguments: Any, id: str = "") -> Self:
        """Make a call from arguments as a provider sent them, which is mostly as JSON text."""
        try:
            parsed = (
                json.loads(arguments.strip() or "{}") if isinstance(arguments, str) else arguments
            )
            # NaN or half a surrogate pair could not be sent back in the next request.
            json.dumps(parsed, allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            return cls(name, {}, id, fault=f"The arguments are not valid JSON: {error}.")
        if not isinstance(parsed, dict | None):
            return cls(name, {}, id, fault="The arguments must be a JSON object.")
        return cls(name, parsed or {}, id)

    def storable(self, taken_ids: Container[str] = ()) -> Self:
        """This call with a name and an id that every provider accepts in a history."""
        usable_id = re.fullmatch(CALL_ID, self.id) and self.id not in taken_ids
        usable_name = re.fullmatch(TOOL_NAME, self.name)
        if usable_id and usable_name:
            return self
        return replace(
            self,
            name=self.name if usable_name else "invalid-tool-name",
            id=self.id if usable_id else f"call_{secrets.token_hex(8)}",
        )

    def block(self) -> Block:
        return {"tool_call": {k: v for k, v in vars(self).items() if v is not None}}


@dataclass(frozen=True)
class ToolOutput:
    """The text that answers the call with this `id`, as the gatherer reads it."""

    id: str
    name: str
    content: str
    failed: bool = False

    def block(self) -> Block:
        return {"tool_output": dict(vars(self))}


@dataclass(init=False)
class ConversationMessage:
    """One side's part of a conversation.

    `content` is plain JSON, so it can be stored as it is: a list of blocks, each with the key
    `text`, `tool_call`, `tool_output`, `feed` or `exchange` (what a supervisor's member was asked,
    and its messages). Within a turn a block may also hold, under a provider's name, data that
    this provider wants back unchanged, and under `source` which model and server sent it.
    """

    role: str
    content: list[Block]
    citations: list[Any] | None
    truncated: bool

    def __init__(
        self,
        role: str,
        content: str | Sequence[Block] | None = None,
        citations: list[Any] | None = None,
        *,
        truncated: bool = False,
    ) -> None:
        self.role = role.value if isinstance(role, Enum) else role
        self.content = [{"text": content}] if isinstance(content, str) else list(content or [])
        self.citations = citations
        self.truncated = truncated

    @property
    def text(self) -> str:
        # agent-squad programs also put the Anthropic SDK's block objects here.
        texts = (
            b.get("text") if isinstance(b, dict) else getattr(b, "text", "") for b in self.content
        )
        return "".join(text for text in texts if text)

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [ToolCall(**b["tool_call"]) for b in self.content if "tool_call" in b]

    @property
    def tool_outputs(self) -> list[ToolOutput]:
        return [ToolOutput(**b["tool_output"]) for b in self.content if "tool_output" in b]

    @property
    def feed(self) -> ShownFeed | None:
        """What the presenter was shown of this turn's results. No model reads it."""
        return next((ShownFeed(**b["feed"]) for b in self.content if "feed" in b), None)

    def without(self, *keys: str) -> "ConversationMessage":
        """A copy with no block of these kinds."""
        kept = [block for block in self.content if block.keys().isdisjoint(keys)]
        return ConversationMessage(self.role, kept)

    def without_provider_data(self) -> "ConversationMessage":
        """A copy without reasoning, signatures and whatever else only its provider may read."""
        kept = ({k: v for k, v in block.items() if k in OUR_KEYS} for block in self.content)
        return ConversationMessage(self.role, list(filter(None, kept)), truncated=self.truncated)


class TimestampedMessage(ConversationMessage):
    """`timestamp` is in milliseconds since 1970, and by default now."""

    def __init__(
        self, role: str, content: str | Sequence[Block] | None = None, timestamp: int = 0
    ) -> None:
        super().__init__(role, content)
        self.timestamp = timestamp or time.time_ns() // 1_000_000


def conversation_to_dict(
    conversation: ConversationMessage | Sequence[ConversationMessage],
) -> dict[str, Any] | list[dict[str, Any]]:
    """A message, or a list of them, as plain JSON that `history=` accepts again."""
    if isinstance(conversation, ConversationMessage):
        return {"role": conversation.role, "content": conversation.content}
    return [{"role": message.role, "content": message.content} for message in conversation]


def has_provider_data(block: Block) -> bool:
    return not OUR_KEYS.issuperset(block)


def sendable(text: str) -> str:
    """Replace halves of surrogate pairs, which no request can encode."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def turns_of(messages: Sequence[ConversationMessage]) -> list[list[ConversationMessage]]:
    turns: list[list[ConversationMessage]] = []
    for message in messages:
        is_user = message.role == "user"
        if not turns or (is_user and not any("tool_output" in block for block in message.content)):
            turns.append([])
        turns[-1].append(message)
    return turns


def text_only(messages: Sequence[ConversationMessage]) -> list[ConversationMessage]:
    """The questions and the replies, as an agent-squad program expects a history."""
    return [ConversationMessage(m.role, m.text) for m in messages if m.text and not m.tool_calls]


def call_ids_in(messages: Sequence[ConversationMessage]) -> list[str]:
    return [b["tool_call"]["id"] for m in messages for b in m.content if "tool_call" in b]
