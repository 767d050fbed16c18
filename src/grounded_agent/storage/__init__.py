"""Conversations and paused turns: in memory, in SQLite or PostgreSQL, or in a store of your own."""

from typing import TYPE_CHECKING

from grounded_agent.storage.chat_storage import ChatStorage
from grounded_agent.storage.memory import InMemoryChatStorage
from grounded_agent.storage.saved import SavedTurn, Session
from grounded_agent.storage.sql import SqlChatStorage
from grounded_agent.storage.turn_storage import TurnStorage
from grounded_agent.unsupported import explain_missing_names

__all__ = [
    "ChatStorage",
    "InMemoryChatStorage",
    "SavedTurn",
    "Session",
    "SqlChatStorage",
    "TurnStorage",
]

if not TYPE_CHECKING:
    __getattr__ = explain_missing_names(__name__)
