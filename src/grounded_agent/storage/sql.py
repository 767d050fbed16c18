"""Conversations in SQLite or PostgreSQL. The statements are the same for both."""

import asyncio
import hashlib
import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, unquote

from grounded_agent.errors import ConfigurationError, InvalidInputError
from grounded_agent.storage.chat_storage import TurnStorage, read_count
from grounded_agent.storage.database import Database, Transaction, driver_for
from grounded_agent.storage.saved import Row, SavedTurn, Session, read_turns, title_of

_TOUCH_SESSION = """INSERT INTO grounded_sessions VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT (session_key) DO UPDATE SET updated_at = excluded.updated_at,
    title = COALESCE(NULLIF(grounded_sessions.title, ''), excluded.title)"""
_ADD_TURN = """INSERT INTO grounded_turns
    (session_key, agent_key, turn_key, paused_key, body, widget, paused)
    VALUES (?, ?, ?, ?, ?, ?, ?)"""
_MARK_SESSION = "UPDATE grounded_sessions SET updated_at = ? WHERE session_key = ?"
_REPLACE_TURN = """UPDATE grounded_turns
    SET agent_key = ?, paused_key = ?, body = ?, widget = ?, paused = ? WHERE turn_key = ?"""
_DELETE_TURN = "DELETE FROM grounded_turns WHERE turn_key = ?"
_PAGE = """SELECT session_key, seq, user_id, session_id, body
    FROM grounded_turns JOIN grounded_sessions USING (session_key)
    WHERE (session_key, seq) > (?, ?) ORDER BY session_key, seq LIMIT 200"""


class SqlChatStorage(TurnStorage):
    """Stores conversations in SQLite or PostgreSQL. It prepares the database on first use.

    Args:
        url: `sqlite:///chat.db`, the path of such a file, or a `postgresql://` URL.
        auth_token: agent-squad's token for Turso, which is not supported.
        timeout: Seconds to wait for a connection or a lock.
    """

    def __init__(
        self, url: str | os.PathLike[str], auth_token: str | None = None, *, timeout: float = 10
    ) -> None:
        if auth_token:
            raise ConfigurationError("auth_token is for Turso. Use SQLite or PostgreSQL.")
        if not isinstance(timeout, int | float) or timeout <= 0:
            raise ConfigurationError(f"timeout must be a number above 0, not {timeout!r}.")
        self._database = Database(driver_for(url, timeout), timeout)

    async def initialize(self) -> None:
        await self._read("SELECT 1")

    async def close(self) -> None:
        await self._database.close()

    async def save_turns(self, user_id: str, session_id: str, turns: Sequence[SavedTurn]) -> None:
        session = _key(user_id, session_id)

        def save(database: Transaction) -> None:
            for turn in turns:
                names = [
                    quote(n, errors="surrogatepass") for n in (user_id, session_id, title_of(turn))
                ]
                # This also locks the session's row, so that its saves take turns.
                database.run(_TOUCH_SESSION, session, _key(user_id), *names, _when(turn))
                agent, own = _key(session, turn.agent_id), _key(session, turn.id)
                paused = turn.paused and _key(turn.paused["id"])
                database.run(_DELETE_TURN, own)
                database.run(_ADD_TURN, session, agent, own, paused, *Row.of(turn))

        await self._database.run(save, writes=True)

    async def replace_turn(self, user_id: str, session_id: str, turn: SavedTurn) -> None:
        session = _key(user_id, session_id)
        agent, own = _key(session, turn.agent_id), _key(session, turn.id)

        def replace(database: Transaction) -> None:
            database.run(_MARK_SESSION, _when(turn), session)  # first, as every save locks it first
            paused = turn.paused and _key(turn.paused["id"])
            database.run(_REPLACE_TURN, agent, paused, *Row.of(turn), own)

        await self._database.run(replace, writes=True)

    async def fetch_turns(
        self,
        user_id: str,
        session_id: str,
        *,
        agent_id: str | None = None,
        last: int | None = None,
        widgets: bool = True,
    ) -> list[SavedTurn]:
        column, key = "session_key", _key(user_id, session_id)
        if agent_id is not None:
            column, key = "agent_key", _key(key, agent_id)
        newest = f"{column} = ? ORDER BY seq DESC LIMIT ?"
        return (await self._turns(newest, key, read_count("last", last), widgets=widgets))[::-1]

    async def fetch_turn(self, user_id: str, session_id: str, turn_id: str) -> SavedTurn | None:
        turns = await self._turns("turn_key = ?", _key(_key(user_id, session_id), turn_id))
        return turns[0] if turns else None

    async def fetch_paused(self, user_id: str, session_id: str) -> list[SavedTurn]:
        waiting = "session_key = ? AND paused_key IS NOT NULL ORDER BY seq"
        return await self._turns(waiting, _key(user_id, session_id))

    async def claim_paused(self, user_id: str, session_id: str, paused_id: str) -> bool:
        return await self._write(
            "UPDATE grounded_turns SET paused_key = NULL, paused = NULL "
            "WHERE session_key = ? AND paused_key = ?",
            _key(user_id, session_id),
            _key(paused_id),
        )

    async def list_sessions(self, user_id: str, limit: int | None = None) -> list[Session]:
        rows = await self._read(
            "SELECT session_id, title, updated_at FROM grounded_sessions "
            "WHERE user_key = ? ORDER BY updated_at DESC LIMIT ?",
            _key(user_id),
            read_count("limit", limit),
        )
        return [
            Session(_unquoted(id), _unquoted(title), datetime.fromisoformat(updated_at))
            for id, title, updated_at in rows
        ]

    async def delete_turns(self, user_id: str, session_id: str, ids: Sequence[str]) -> None:
        keys = [_key(_key(user_id, session_id), id) for id in ids]
        await self._database.run(lambda db: [db.run(_DELETE_TURN, k) for k in keys], writes=True)

    async def delete_session(self, user_id: str, session_id: str) -> None:
        key = _key(user_id, session_id)
        await self._write("DELETE FROM grounded_sessions WHERE session_key = ?", key)

    async def delete_user(self, user_id: str) -> None:
        await self._write("DELETE FROM grounded_sessions WHERE user_key = ?", _key(user_id))

    async def _turns(self, where: str, *values: Any, widgets: bool = True) -> list[SavedTurn]:
        columns = f"body, {'widget' if widgets else 'NULL'}, paused"
        rows = await self._read(f"SELECT {columns} FROM grounded_turns WHERE {where}", *values)
        return await read_turns([Row(*row) for row in rows])

    async def _read(self, statement: str, *values: Any) -> list[Any]:
        return await self._database.run(lambda db: db.rows(statement, *values), writes=False)

    async def _write(self, statement: str, *values: Any) -> bool:
        """Run a statement, and return whether it changed a row."""
        return await self._database.run(lambda db: db.run(statement, *values), writes=True) > 0


def _when(turn: SavedTurn) -> str:
    return turn.saved_at.astimezone(UTC).isoformat(timespec="microseconds")


def scan_turns(url: str, timeout: float = 10) -> Iterator[tuple[str, str, Row]]:
    """Yield each turn of a database with its user and session, a session at a time. It only reads.

    Each page is a short transaction, so an application that is using the database does not wait.
    """
    database = Database(driver_for(url, timeout), timeout, prepares=False)
    after = ["", 0]
    try:
        while rows := asyncio.run(database.run(lambda db: db.rows(_PAGE, *after), writes=False)):
            after[:] = rows[-1][:2]
            for _, _, user_id, session_id, body in rows:
                yield _unquoted(user_id), _unquoted(session_id), Row(body, None, None)
    finally:
        asyncio.run(database.close())


def _unquoted(text: str) -> str:
    return unquote(text, errors="surrogatepass")


def _key(*ids: str) -> str:
    """Hash ids to a key, since an id may be any text: too long for an index, or with a NUL."""
    if not all(isinstance(id, str) for id in ids):
        raise InvalidInputError("The ids of users, sessions and agents must be strings.")
    parts = (f"{len(id)}:{id}".encode(errors="surrogatepass") for id in ids)
    return hashlib.sha256(b"".join(parts)).hexdigest()
