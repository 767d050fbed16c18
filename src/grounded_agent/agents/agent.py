"""The base class of every agent, and the one that users subclass."""

import re
from abc import ABC, abstractmethod
from collections.abc import AsyncIterable
from dataclasses import dataclass
from typing import Any

from grounded_agent.agents.callbacks import AgentCallbacks
from grounded_agent.agents.settings import read_options
from grounded_agent.types import ConversationMessage, UIPayload


@dataclass
class AgentOptions:
    name: str = "Assistant"
    description: str = ""
    save_chat: bool = True
    callbacks: AgentCallbacks | None = None
    LOG_AGENT_DEBUG_TRACE: bool | None = False
    """Accepted for agent-squad programs. Set the `grounded_agent` logger's level instead."""


@dataclass
class AgentStreamResponse:
    """A chunk of a streamed `process_request`. The last one has `final_message`."""

    text: str = ""
    thinking: str = ""
    final_message: ConversationMessage | None = None
    final_thinking: str | None = None
    ui: UIPayload | None = None


class Agent(ABC):
    """Implement `process_request` to bring your own gatherer or presenter."""

    def __init__(self, options: AgentOptions | None = None, **fields: Any) -> None:
        options = read_options(AgentOptions, options, fields)
        self.name = options.name
        self.description = options.description
        self.id = self.generate_key_from_name(options.name)
        self.save_chat = options.save_chat
        self.callbacks = options.callbacks or AgentCallbacks()

    @staticmethod
    def generate_key_from_name(name: str) -> str:
        return "-".join(re.split(r"\s+", re.sub(r"[^a-z0-9\s-]", "", name.lower())))

    def is_streaming_enabled(self) -> bool:
        """Whether `process_request` gives a stream."""
        return False

    @abstractmethod
    async def process_request(
        self,
        input_text: str,
        user_id: str,
        session_id: str,
        chat_history: list[ConversationMessage],
        additional_params: dict[str, Any] | None = None,
    ) -> ConversationMessage | AsyncIterable[AgentStreamResponse]: ...
