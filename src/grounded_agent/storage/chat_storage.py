"""agent-squad's storage: four methods over messages. That is enough to keep a history."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from grounded_agent.types import ConversationMessage


class ChatStorage(ABC):
    """Subclass it for a store of your own. Approvals and sessions need a `TurnStorage`."""

    @abstractmethod
    async def save_chat_message(
        self,
        user_id: str,
        session_id: str,
        agent_id: str,
        new_message: ConversationMessage,
        max_history_size: int | None = None,
    ) -> Any: ...

    @abstractmethod
    async def save_chat_messages(
        self,
        user_id: str,
        session_id: str,
        agent_id: str,
        new_messages: list[ConversationMessage],
        max_history_size: int | None = None,
    ) -> Any:
        """Add all the messages or none. A squad saves each turn with one call."""

    @abstractmethod
    async def fetch_chat(
        self, user_id: str, session_id: str, agent_id: str, max_history_size: int | None = None
    ) -> list[ConversationMessage]:
        """One agent's messages, oldest first."""

    @abstractmethod
    async def fetch_all_chats(self, user_id: str, session_id: str) -> list[ConversationMessage]:
        """All agents' messages, oldest first, with `[agent_id] ` before the text of each reply."""

    def is_same_role_as_last_message(
        self, conversation: Sequence[ConversationMessage], new_message: ConversationMessage
    ) -> bool:
        return any(last.role == new_message.role for last in conversation[-1:])

    def trim_conversation(
        self, conversation: list[ConversationMessage], max_history_size: int | None = None
    ) -> list[ConversationMessage]:
        """The last messages. An odd size is rounded down, so that pairs stay whole."""
        if max_history_size is None:
            return conversation
        return conversation[max(0, len(conversation) - max_history_size // 2 * 2) :]
