"""Reading all of a command's files and its database, as one stream of cases and problems."""

import hashlib
import io
import os
import sqlite3
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Any

from grounded_agent.cli.logs.cases import Case, Location, Problem
from grounded_agent.cli.logs.documents import Document, read_documents
from grounded_agent.cli.logs.messages import is_message
from grounded_agent.cli.logs.recordings import read_cases, saved_cases, split_recordings
from grounded_agent.cli.logs.traces import Traces, is_otlp
from grounded_agent.errors import GroundedAgentError, InvalidInputError
from grounded_agent.storage.sql import scan_turns

Entry = Case | Problem
_NO_REPLY = "has no reply in it."


class LogReader:
    """Reads as it is iterated, so that its memory does not grow with the logs."""

    def __init__(self, files: Sequence[str], database: str | None = None) -> None:
        self._files, self._database = files, database
        self.fraction: float | None = None
        """How much of the current file has been read, if that is known."""

    def __iter__(self) -> Iterator[Entry]:
        with closing(Traces()) as traces, closing(sqlite3.connect("")) as seen:
            seen.execute("CREATE TABLE replies (key BLOB PRIMARY KEY) WITHOUT ROWID")
            for file in self._files:
                yield from (entry for entry in self._open(file, traces) if _is_new(entry, seen))
            self.fraction = None
            yield from traces.cases()
        if self._database is not None:
            yield from _read_database(self._database)

    def _open(self, file: str, traces: Traces) -> Iterator[Entry]:
        try:
            stream = sys.stdin.buffer if file == "-" else Path(file).open("rb")  # noqa: SIM115
        except OSError as error:
            yield Problem(Location(file), f"cannot be read: {error.strerror}.")
            return
        assert isinstance(stream, io.BufferedReader)
        is_empty, warnings = True, list[Document]()
        with stream:
            for location, recording in self._recordings(file, stream, warnings):
                try:
                    if is_otlp(recording):
                        is_empty = False
                        traces.add(recording, location)
                        continue
                    is_problem = isinstance(recording, Problem)
                    for entry in [recording] if is_problem else read_cases(recording, location):
                        is_empty = False
                        yield entry
                except InvalidInputError as error:
                    is_empty = False
                    yield Problem(location, f"cannot be checked: {error}")
        for warning in warnings:
            yield Problem(Location(file, warning.line), f"{warning.error}.", is_warning=True)
        if is_empty:
            yield Problem(Location(file), _NO_REPLY)

    def _recordings(
        self, file: str, stream: io.BufferedReader, warnings: list[Document]
    ) -> Iterator[tuple[Location, Any]]:
        """Yield each recording of a file, or a `Problem` in its place."""
        size = os.fstat(stream.fileno()).st_size if stream.seekable() else 0
        for line, data, error in _join_messages(read_documents(stream, warnings)):
            location = Location(file, line or None)
            parts = [Problem(location, f"{error}.")] if error else split_recordings(data)
            for number, recording in enumerate(parts, 1):
                if len(parts) > 1:
                    self.fraction, location = (
                        number / len(parts),
                        Location(file, line, f"item {number}"),
                    )
                else:
                    self.fraction = stream.tell() / size if size and not stream.closed else None
                yield location, recording


def _join_messages(documents: Iterable[Document]) -> Iterator[Document]:
    """Join consecutive messages into a conversation, for files with a message on each line."""

    def conversation_of(document: Document) -> list[Any]:
        is_one = is_message(document.data) and "messages" not in document.data
        return [document.data.get("conversation_id")] if is_one else []

    for conversation, group in groupby(documents, conversation_of):
        if conversation:
            messages = list(group)
            yield Document(messages[0].line, [message.data for message in messages])
        else:
            yield from group


def _is_new(entry: Entry, seen: sqlite3.Connection) -> bool:
    """Return False for a reply that came before, as in a log of the history after each turn."""
    if isinstance(entry, Problem) or entry.message_id is None:
        return True
    key = hashlib.sha256(ascii((entry.message_id, entry.question, entry.reply)).encode()).digest()
    return seen.execute("INSERT OR IGNORE INTO replies VALUES (?)", [key]).rowcount > 0


def _read_database(url: str) -> Iterator[Entry]:
    # The URL may hold a password, so no location has it.
    database, is_empty = Location("database"), True
    try:
        for (user, session), rows in groupby(scan_turns(url), lambda row: row[:2]):
            location = database._replace(name=f"user {user} session {session}")
            try:
                for case in saved_cases((row.turn() for _, _, row in rows), location):
                    is_empty = False
                    yield case
            except (AttributeError, KeyError, TypeError, ValueError):
                yield Problem(location, "cannot be checked: One of its turns is damaged.")
    except GroundedAgentError as error:
        yield Problem(database, f"cannot be read: {error}")
    else:
        if is_empty:
            yield Problem(database, _NO_REPLY)
