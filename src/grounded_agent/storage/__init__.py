"""Conversations and paused turns: in memory, in SQLite or PostgreSQL, or in a store of your own."""

from typing import TYPE_CHECKING

from grounded_agent.compat import alias_submodules, explain_missing_names
from grounded_agent.storage.chat_storage import ChatStorage, TurnStorage
from grounded_agent.storage.memory import InMemoryChatStorage
from grounded_agent.storage.saved import SavedTurn, Session
from grounded_agent.storage.sql import SqlChatStorage

__all__ = [
    "ChatStorage",
    "InMemoryChatStorage",
    "SavedTurn",
    "Session",
    "SqlChatStorage",
    "TurnStorage",
]

alias_submodules(
    __name__,
    "in_memory_chat_storage sql_chat_storage dynamodb_chat_storage summarizing_chat_storage",
)

if not TYPE_CHECKING:
    __getattr__ = explain_missing_names(__name__)
