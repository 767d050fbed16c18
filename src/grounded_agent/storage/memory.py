"""Conversations that last as long as the process."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from grounded_agent.storage.chat_storage import TurnStorage, read_count
from grounded_agent.storage.saved import Row, SavedTurn, Session, read_turns, title_of
from grounded_agent.threads import run_in_thread_if
from grounded_agent.types.large import is_large


@dataclass
class _Chat:
    session: Session
    # Each is by the turn's id, oldest first. JSON text, so that no reader can change a turn.
    rows: dict[str, tuple[str, Row]] = field(default_factory=dict)
    """Each with its agent's id."""
    paused: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each with the id that claims it."""

    def put(self, turn: SavedTurn, row: Row) -> None:
        self.rows[turn.id] = turn.agent_id, row._replace(paused=None)
        self.paused.pop(turn.id, None)
        if turn.paused and row.paused:
            self.paused[turn.id] = turn.paused["id"], row.paused

    def remove(self, turn_id: str) -> None:
        self.rows.pop(turn_id, None)
        self.paused.pop(turn_id, None)

    def row(self, turn_id: str, *, widgets: bool) -> Row:
        _, row = self.rows[turn_id]
        _, paused = self.paused.get(turn_id, (None, None))
        return Row(row.body, row.widget if widgets else None, paused)


async def _rows_of(turns: Sequence[SavedTurn]) -> list[Row]:
    is_slow = is_large([[turn.widget, turn.paused] for turn in turns])
    return await run_in_thread_if(is_slow, lambda: [Row.of(turn) for turn in turns])


class InMemoryChatStorage(TurnStorage):
    def __init__(self) -> None:
        self._users: dict[str, dict[str, _Chat]] = {}
        self._lock = threading.Lock()  # `run_sync` may be called from several threads

    def _chat(self, user_id: str, session_id: str) -> _Chat | None:
        return self._users.get(user_id, {}).get(session_id)

    async def save_turns(self, user_id: str, session_id: str, turns: Sequence[SavedTurn]) -> None:
        rows = await _rows_of(turns)
        with self._lock:
            for turn, row in zip(turns, rows, strict=True):
                chat = self._touch(user_id, session_id, turn)
                chat.remove(turn.id)
                chat.put(turn, row)

    async def replace_turn(self, user_id: str, session_id: str, turn: SavedTurn) -> None:
        [row] = await _rows_of([turn])
        with self._lock:
            if (chat := self._chat(user_id, session_id)) and turn.id in chat.rows:
                self._touch(user_id, session_id, turn).put(turn, row)

    def _touch(self, user_id: str, session_id: str, turn: SavedTurn) -> _Chat:
        chats = self._users.setdefault(user_id, {})
        chat = chats.pop(session_id, None) or _Chat(Session(session_id, "", turn.saved_at))
        chats[session_id] = chat  # the most recently used is the last
        chat.session = Session(session_id, chat.session.title or title_of(turn), turn.saved_at)
        return chat

    async def fetch_turns(
        self,
        user_id: str,
        session_id: str,
        *,
        agent_id: str | None = None,
        last: int | None = None,
        widgets: bool = True,
    ) -> list[SavedTurn]:
        count = read_count("last", last)
        with self._lock:
            if (chat := self._chat(user_id, session_id)) is None:
                return []
            ids = (id for id, (own, _) in reversed(chat.rows.items()) if agent_id in (None, own))
            rows = [chat.row(id, widgets=widgets) for id in islice(ids, count)]
        return await read_turns(rows[::-1])

    async def fetch_turn(self, user_id: str, session_id: str, turn_id: str) -> SavedTurn | None:
        with self._lock:
            chat = self._chat(user_id, session_id)
            row = chat.row(turn_id, widgets=True) if chat and turn_id in chat.rows else None
        return (await read_turns([row]))[0] if row else None

    async def fetch_paused(self, user_id: str, session_id: str) -> list[SavedTurn]:
        with self._lock:
            chat = self._chat(user_id, session_id)
            rows = [chat.row(id, widgets=True) for id in chat.paused] if chat else []
        return await read_turns(rows)

    async def claim_paused(self, user_id: str, session_id: str, paused_id: str) -> bool:
        with self._lock:
            waiting = chat.paused if (chat := self._chat(user_id, session_id)) else {}
            for turn_id, (id, _) in waiting.items():
                if id == paused_id:
                    del waiting[turn_id]
                    return True
            return False

    async def list_sessions(self, user_id: str, limit: int | None = None) -> list[Session]:
        with self._lock:
            chats = reversed(self._users.get(user_id, {}).values())
            return [chat.session for chat in islice(chats, read_count("limit", limit))]

    async def delete_turns(self, user_id: str, session_id: str, ids: Sequence[str]) -> None:
        with self._lock:
            if chat := self._chat(user_id, session_id):
                for turn_id in ids:
                    chat.remove(turn_id)

    async def delete_session(self, user_id: str, session_id: str) -> None:
        with self._lock:
            self._users.get(user_id, {}).pop(session_id, None)

    async def delete_user(self, user_id: str) -> None:
        with self._lock:
            self._users.pop(user_id, None)
