"""The little that differs between SQLite and PostgreSQL."""

import os
import re
import sqlite3
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from grounded_agent.errors import ConfigurationError, StorageError
from grounded_agent.extras import import_extra


class Driver(ABC):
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

    def _create(self, file: Path) -> None:
        """For its owner alone, since it will hold what customers say."""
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
            return f"is locked by another program, which did not let go in {self._timeout:g} s"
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
            return f"is locked by another program, which did not let go in {self._timeout:g} s"
        if state == "25006":
            return "is read-only"
        return f"failed: {said}" if state else f"cannot be reached: {said}"


@dataclass
class Transaction:
    """Statements are written once, with `?` for each value."""

    driver: Driver
    connection: Any

    def run(self, statement: str, *values: Any) -> int:
        """The number of rows that it changed."""
        return int(self._cursor(statement, values).rowcount)

    def rows(self, statement: str, *values: Any) -> list[Any]:
        return list(self._cursor(statement, values).fetchall())

    def has_table(self, name: str) -> bool:
        return bool(self.rows(self.driver.find_table, name))

    def lock_schema(self) -> None:
        self.rows(self.driver.lock_schema)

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
