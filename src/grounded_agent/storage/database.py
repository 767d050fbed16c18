"""A SQLite or PostgreSQL database: its connections, transactions, tables and migrations."""

import asyncio
import os
import re
import sqlite3
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeVar
from weakref import finalize

from grounded_agent.errors import ConfigurationError, StorageError
from grounded_agent.extras import import_extra
from grounded_agent.threads import run_in_thread

T = TypeVar("T")
Work = Callable[["Transaction"], T]

_LOCKED = "is locked by another program, which did not let go in {:g} s"

# A released step never changes. A new version is a new step at the end.
MIGRATIONS: list[Sequence[str]] = [
    (
        """CREATE TABLE grounded_sessions (
            session_key TEXT PRIMARY KEY,
            user_key TEXT NOT NULL,
            user_id TEXT NOT NULL,
            session_id TEXT NOT NULL,
            title TEXT NOT NULL,
            updated_at TEXT NOT NULL
        )""",
        "CREATE INDEX grounded_sessions_by_user ON grounded_sessions (user_key, updated_at)",
        """CREATE TABLE grounded_turns (
            seq {serial_key},
            session_key TEXT NOT NULL REFERENCES grounded_sessions ON DELETE CASCADE,
            agent_key TEXT NOT NULL,
            turn_key TEXT NOT NULL,
            paused_key TEXT,
            body TEXT NOT NULL,
            widget TEXT,
            paused TEXT
        )""",
        "CREATE UNIQUE INDEX grounded_turns_by_id ON grounded_turns (turn_key)",
        "CREATE INDEX grounded_turns_by_session ON grounded_turns (session_key, seq)",
        "CREATE INDEX grounded_turns_by_agent ON grounded_turns (agent_key, seq)",
        """CREATE INDEX grounded_turns_paused ON grounded_turns (session_key, seq)
            WHERE paused_key IS NOT NULL""",
    ),
]


class Driver(ABC):
    """The little that differs between SQLite and PostgreSQL."""

    name: str
    """For messages. It holds no password."""
    error: type[Exception]
    connections: ClassVar[int]
    placeholder: ClassVar[str]
    serial_key: ClassVar[str]
    begin: str
    begin_writing: str
    find_table: ClassVar[str]
    lock_schema: ClassVar[str]

    @abstractmethod
    def connect(self) -> Any:
        """A DB-API connection in autocommit mode."""

    def may_exist(self) -> bool:
        return True

    @abstractmethod
    def is_broken(self, connection: Any) -> bool: ...

    @abstractmethod
    def explain(self, error: Exception) -> str: ...


class Sqlite(Driver):
    error = sqlite3.Error
    connections = 1  # it has one writer at a time, and a queue is fairer than its polling
    placeholder = "?"
    serial_key = "INTEGER PRIMARY KEY"
    begin, begin_writing = "BEGIN", "BEGIN IMMEDIATE"
    find_table = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?"
    lock_schema = "SELECT 1"  # a writer has locked the whole file

    def __init__(self, path: str, timeout: float) -> None:
        self._file = None if path == ":memory:" else Path(path).expanduser().absolute()
        self._timeout = timeout
        self.name = f"The database {self._file or path}"

    def connect(self) -> sqlite3.Connection:
        if self._file:
            self._create(self._file)
        connection = sqlite3.connect(
            self._file or ":memory:",
            timeout=self._timeout,
            isolation_level=None,
            check_same_thread=False,
        )
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")  # a deleted user is gone from the file
        return connection

    def may_exist(self) -> bool:
        return self._file is None or self._file.exists()

    def _create(self, file: Path) -> None:
        """Create the file for its owner alone, since it will hold what customers say."""
        try:
            if file.is_dir():
                raise StorageError(f"{self.name} is a folder. Name a file.")
            if not file.exists():
                os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
        except OSError as error:
            is_missing = isinstance(error, FileNotFoundError)
            why = "its folder does not exist" if is_missing else error.strerror
            raise StorageError(f"{self.name} cannot be created: {why}.") from error

    def is_broken(self, connection: Any) -> bool:
        return False

    def explain(self, error: Exception) -> str:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith("SQLITE_BUSY"):
            return _LOCKED.format(self._timeout)
        if code == "SQLITE_READONLY_DBMOVED":
            return "was moved or deleted while it was open"
        if code.startswith("SQLITE_READONLY"):
            return "is read-only. The file and its folder must be writable"
        return "is not a SQLite file" if code == "SQLITE_NOTADB" else f"failed: {error}"


class Postgres(Driver):
    connections = 8
    placeholder = "%s"
    serial_key = "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
    find_table = (
        "SELECT 1 FROM pg_tables WHERE tablename = ? AND schemaname = ANY (current_schemas(false))"
    )
    lock_schema = "SELECT pg_advisory_xact_lock(hashtext('grounded_schema'))"

    def __init__(self, url: str, timeout: float) -> None:
        self._psycopg = import_extra("psycopg", "postgres")
        self.error, self._timeout = self._psycopg.Error, timeout
        unreadable = ConfigurationError(
            "The PostgreSQL URL cannot be read. Write postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "and percent-encode characters such as @, / and % in the password."
        )
        try:
            given = self._psycopg.conninfo.conninfo_to_dict(url)
        except (self._psycopg.Error, UnicodeError):
            raise unreadable from None  # the driver's message may quote the password
        if any("@" in given.get(part, "") for part in ("host", "port", "dbname")):
            raise unreadable  # and so would ours, as part of it was taken for the address
        milliseconds = round(timeout * 1000)
        # Whatever the server's default is: a stricter level would fail one of two saves at once.
        self.begin = self.begin_writing = (
            f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {milliseconds}"
        )
        waits = {"connect_timeout": max(2, round(timeout)), "tcp_user_timeout": milliseconds}
        self._settings = waits | given
        place = ":".join(given[part] for part in ("host", "port") if part in given)
        self.name = f"The database postgresql://{place}/{given.get('dbname', '')}"

    def connect(self) -> Any:
        # Prepared statements would not survive a pooler such as PgBouncer.
        return self._psycopg.connect(autocommit=True, prepare_threshold=None, **self._settings)

    def is_broken(self, connection: Any) -> bool:
        return bool(connection.closed)

    def explain(self, error: Exception) -> str:
        state, said = getattr(error, "sqlstate", None), str(error).partition("\n")[0]
        if state == "55P03":
            return _LOCKED.format(self._timeout)
        if state == "25006":
            return "is read-only"
        return f"failed: {said}" if state else f"cannot be reached: {said}"


@dataclass
class Transaction:
    """Runs statements, which are written once for both drivers, with `?` for each value."""

    driver: Driver
    connection: Any

    def run(self, statement: str, *values: Any) -> int:
        """Run a statement, and return the number of rows that it changed."""
        return int(self._cursor(statement, values).rowcount)

    def rows(self, statement: str, *values: Any) -> list[Any]:
        return list(self._cursor(statement, values).fetchall())

    def _cursor(self, statement: str, values: tuple[Any, ...]) -> Any:
        return self.connection.execute(statement.replace("?", self.driver.placeholder), values)


def driver_for(url: str | os.PathLike[str], timeout: float) -> Driver:
    text = os.fspath(url).strip() if isinstance(url, str | os.PathLike) else ""
    # SQLAlchemy's URLs may name a driver, as in postgresql+psycopg://.
    if found := re.match(r"(?i)postgres(ql)?(\+\w+)?://", text):
        return Postgres(f"postgresql://{text[found.end() :]}", timeout)
    path = re.sub(r"(?i)^(sqlite(\+\w+)?:///|file:(//(?=/))?)", "", text)
    if not path or "\0" in path or re.match(r"(?i)\w{2,}(\+\w+)?:|\w+=", path):
        raise ConfigurationError(
            "The database must be sqlite:///FILE, the path of a file, or postgresql://HOST/NAME."
        )
    return Sqlite(path, timeout)


class Database:
    """Runs transactions on a few threads that each keep a connection.

    It belongs to no event loop, so `run_sync` and a server can share it.
    """

    def __init__(self, driver: Driver, timeout: float, *, prepares: bool = True) -> None:
        """Without `prepares`, it creates nothing, and refuses a database that is not ready."""
        self._driver, self._timeout, self._prepares = driver, timeout, prepares
        self._open()

    def _open(self) -> None:
        self._process = os.getpid()
        self._threads = ThreadPoolExecutor(self._driver.connections, "grounded-agent-storage")
        self._connections: dict[int, Any] = {}
        self._closer = finalize(self, _close, self._connections, self._process)

    async def close(self) -> None:
        threads, closer = self._threads, self._closer
        self._open()
        await run_in_thread(threads.shutdown)
        closer()

    async def run(self, work: Work[T], *, writes: bool) -> T:
        """`work` may run twice, if a connection breaks. Once begun, it outlives a cancellation."""
        if self._process != os.getpid():  # a forked worker has none of its parent's threads
            self._open()
        deadline = time.monotonic() + self._timeout
        job = self._threads.submit(self._in_thread, self._connections, work, writes, deadline)
        try:
            # The driver's own limits come first: one for the queue, a connection and a lock each.
            async with asyncio.timeout(3 * self._timeout + 2):
                return await asyncio.wrap_future(job)
        except TimeoutError:
            raise StorageError(f"{self._driver.name} does not answer.") from None
        except self._driver.error as error:
            why = self._driver.explain(error).rstrip(".")
            raise StorageError(f"{self._driver.name} {why}.") from error

    def _in_thread(
        self, connections: dict[int, Any], work: Work[T], writes: bool, deadline: float
    ) -> T:
        if time.monotonic() > deadline:
            raise StorageError(f"{self._driver.name} is locked or too busy to answer in time.")
        thread = threading.get_ident()
        if kept := connections.get(thread):
            try:
                return self._transact(kept, work, writes)
            except self._driver.error:
                if not self._driver.is_broken(kept):  # as it is after a restart of the server
                    raise
                connections.pop(thread).close()
        connections[thread] = self._connect()
        return self._transact(connections[thread], work, writes)

    def _connect(self) -> Any:
        if not (self._prepares or self._driver.may_exist()):
            raise StorageError(f"{self._driver.name} does not exist.")
        connection = self._driver.connect()
        try:
            if not self._transact(connection, _is_current, writes=False):
                if not self._prepares:
                    raise StorageError(f"{self._driver.name} has no tables of grounded-agent.")
                self._transact(connection, _migrate, writes=True)
        except BaseException:
            connection.close()
            raise
        return connection

    def _transact(self, connection: Any, work: Work[T], writes: bool) -> T:
        try:
            connection.execute(self._driver.begin_writing if writes else self._driver.begin)
            result = work(Transaction(self._driver, connection))
            connection.execute("COMMIT")
        except BaseException:
            with suppress(self._driver.error):
                connection.execute("ROLLBACK")
            raise
        return result


def _close(connections: dict[int, Any], owner: int) -> None:
    while connections and os.getpid() == owner:
        connections.popitem()[1].close()


def _is_current(database: Transaction) -> bool:
    """Whether the schema is up to date. It only reads, so such a database may be read-only."""
    return _version(database) == len(MIGRATIONS)


def _migrate(database: Transaction) -> None:
    """Run all missing steps or none. Others may be starting too, so lock before reading."""
    database.rows(database.driver.lock_schema)
    for step in MIGRATIONS[_version(database) :]:
        for statement in step:
            database.run(statement.format(serial_key=database.driver.serial_key))
    database.run("CREATE TABLE IF NOT EXISTS grounded_schema (version INTEGER NOT NULL)")
    database.run("DELETE FROM grounded_schema")
    database.run("INSERT INTO grounded_schema VALUES (?)", len(MIGRATIONS))


def _version(database: Transaction) -> int:
    has_table = database.rows(database.driver.find_table, "grounded_schema")
    rows = has_table and database.rows("SELECT version FROM grounded_schema")
    version: int = rows[0][0] if rows else 0
    if version > len(MIGRATIONS):
        raise StorageError(
            f"{database.driver.name} has schema version {version}, and this release reads up to "
            f"{len(MIGRATIONS)}. Upgrade grounded-agent. The database was not changed."
        )
    return version
