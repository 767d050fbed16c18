"""The base classes of stores: `ChatStorage` keeps messages, and `TurnStorage` whole turns.

`ChatStorage` has agent-squad's four methods. In a `TurnStorage` they are a view of the turns' text.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from grounded_agent.errors import InvalidInputError
from grounded_agent.storage.saved import SavedTurn, Session
from grounded_agent.types import ConversationMessage
from grounded_agent.types.messages import turns_of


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


class TurnStorage(ChatStorage):
    """Subclass it for a store of your own that also has approvals and lists of sessions."""

    @abstractmethod
    async def save_turns(self, user_id: str, session_id: str, turns: Sequence[SavedTurn]) -> None:
        """Put them at the session's end, all or none. Each replaces any turn with its id."""

    @abstractmethod
    async def fetch_turns(
        self,
        user_id: str,
        session_id: str,
        *,
        agent_id: str | None = None,
        last: int | None = None,
        widgets: bool = True,
    ) -> list[SavedTurn]:
        """Oldest first. Widgets can be large, so a caller that does not need them says so."""

    @abstractmethod
    async def fetch_turn(self, user_id: str, session_id: str, turn_id: str) -> SavedTurn | None: ...

    @abstractmethod
    async def fetch_paused(self, user_id: str, session_id: str) -> list[SavedTurn]:
        """The turns that wait for approval, oldest first."""

    @abstractmethod
    async def claim_paused(self, user_id: str, session_id: str, paused_id: str) -> bool:
        """Clear `paused` on the turn whose `paused["id"]` this is. Only one caller gets True."""

    @abstractmethod
    async def list_sessions(self, user_id: str, limit: int | None = None) -> list[Session]:
        """The most recently used first."""

    @abstractmethod
    async def delete_turns(self, user_id: str, session_id: str, ids: Sequence[str]) -> None: ...

    @abstractmethod
    async def delete_session(self, user_id: str, session_id: str) -> None: ...

    @abstractmethod
    async def delete_user(self, user_id: str) -> None: ...

    async def replace_turn(self, user_id: str, session_id: str, turn: SavedTurn) -> None:
        """Save a turn over the one with its id, unless that is gone. Override it to be atomic."""
        if await self.fetch_turn(user_id, session_id, turn.id):
            await self.save_turns(user_id, session_id, [turn])

    async def initialize(self) -> None:
        """Open the store now, and not on first use, so that a fault shows at the start."""

    async def close(self) -> None:
        """Let go of the connections. A later use opens new ones."""

    async def save_chat_message(
        self,
        user_id: str,
        session_id: str,
        agent_id: str,
        new_message: ConversationMessage,
        max_history_size: int | None = None,
    ) -> bool:
        """As in agent-squad, a message of the same role as the last is not saved."""
        last = await self.fetch_turns(user_id, session_id, agent_id=agent_id, last=1, widgets=False)
        if last and self.is_same_role_as_last_message(last[0].messages, new_message):
            return False
        return await self.save_chat_messages(
            user_id, session_id, agent_id, [new_message], max_history_size
        )

    async def save_chat_messages(
        self,
        user_id: str,
        session_id: str,
        agent_id: str,
        new_messages: list[ConversationMessage],
        max_history_size: int | None = None,
    ) -> bool:
        """With `max_history_size`, the agent's older messages are deleted."""
        parts = turns_of([_with_plain_blocks(message) for message in new_messages])
        turns = [SavedTurn(agent_id=agent_id, messages=part) for part in parts]
        if turns:
            await self.save_turns(user_id, session_id, turns)
        if max_history_size is not None:
            await self._keep_last(user_id, session_id, agent_id, max(2, max_history_size // 2 * 2))
        return True

    async def _keep_last(self, user_id: str, session_id: str, agent_id: str, count: int) -> None:
        turns = await self.fetch_turns(user_id, session_id, agent_id=agent_id, widgets=False)
        while turns and count > 0:
            count -= len(_text_messages(turns.pop()))
        if turns:
            await self.delete_turns(user_id, session_id, [turn.id for turn in turns])

    async def fetch_chat(
        self, user_id: str, session_id: str, agent_id: str, max_history_size: int | None = None
    ) -> list[ConversationMessage]:
        turns = await self.fetch_turns(
            user_id, session_id, agent_id=agent_id, last=max_history_size, widgets=False
        )
        said = [message for turn in turns for message in _text_messages(turn)]
        return self.trim_conversation(said, max_history_size)

    async def fetch_all_chats(self, user_id: str, session_id: str) -> list[ConversationMessage]:
        return with_agent_ids(await self.fetch_turns(user_id, session_id, widgets=False))


def read_count(name: str, count: int | None) -> int:
    """How many to fetch at most. Each store would read a negative number in its own way."""
    if count is not None and count < 0:
        raise InvalidInputError(f"{name} must be 0 or more, not {count}.")
    return sys.maxsize if count is None else min(count, sys.maxsize)


def with_agent_ids(turns: Sequence[SavedTurn]) -> list[ConversationMessage]:
    """The questions and the replies, with each reply's agent named before it."""
    return [
        _with_text(m, f"[{turn.agent_id}] {m.text}") if m.role == "assistant" else m
        for turn in turns
        for m in _text_messages(turn)
    ]


def _text_messages(turn: SavedTurn) -> list[ConversationMessage]:
    said = [] if turn.is_bare_question else turn.messages
    return [_with_text(m, m.text) for m in said if m.text and not m.tool_calls]


def _with_plain_blocks(message: ConversationMessage) -> ConversationMessage:
    """agent-squad programs also put an SDK's block objects into a message."""
    is_plain = all(isinstance(block, dict) for block in message.content)
    return message if is_plain else _with_text(message, message.text)


def _with_text(message: ConversationMessage, text: str) -> ConversationMessage:
    return ConversationMessage(message.role, text, message.citations, truncated=message.truncated)
