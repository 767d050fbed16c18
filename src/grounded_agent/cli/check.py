"""`grounded-agent check`: audit recorded replies."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from grounded_agent.check import verify
from grounded_agent.cli.audit import Audit, Place
from grounded_agent.cli.documents import Document, documents
from grounded_agent.cli.progress import Progress
from grounded_agent.cli.recordings import cases, is_message, recordings
from grounded_agent.errors import InvalidInputError

ALL_PASS, VALUE_FAILED, UNREADABLE = 0, 1, 2


def check(files: Sequence[str], audit: Audit) -> int:
    for file in files:
        try:
            stream = sys.stdin.buffer if file == "-" else Path(file).open("rb")  # noqa: SIM115
        except OSError as error:
            audit.fault(Place(file), f"cannot be read: {error.strerror}.")
            continue
        assert isinstance(stream, io.BufferedReader)
        with stream:
            _check_file(file, stream, audit)
    audit.finish()
    return UNREADABLE if audit.faults else VALUE_FAILED if audit.failed_replies else ALL_PASS


def _check_file(file: str, stream: io.BufferedReader, audit: Audit) -> None:
    before = audit.replies + len(audit.faults)
    audit.progress = Progress(stream)
    for document in _with_messages_joined(documents(stream)):
        if document.fault:
            audit.fault(Place(file, document.line), f"{document.fault}.")
            continue
        parts = recordings(document.data)
        for number, recording in enumerate(parts, 1):
            place = Place(file, document.line, f"item {number}" if len(parts) > 1 else "")
            _check_recording(recording, place, audit)
            audit.progress.show(audit.replies, number / len(parts) if len(parts) > 1 else None)
    audit.progress.clear()
    if audit.replies + len(audit.faults) == before:
        audit.fault(Place(file), "has no reply in it.")


def _check_recording(recording: object, place: Place, audit: Audit) -> None:
    try:
        for case in cases(recording):
            if not isinstance(case.reply, str):
                raise InvalidInputError('"reply" must be a string.')
            report = verify(case.reply, case.tools, **case.options)
            audit.reply(place._replace(name=case.name or place.name), case.reply, report)
    except InvalidInputError as error:
        audit.fault(place, f"cannot be checked: {error}")


def _with_messages_joined(found: Iterable[Document]) -> Iterator[Document]:
    """A file may be one conversation, with a message on each line."""
    for are_messages, group in groupby(
        found, lambda d: is_message(d.data) and "messages" not in d.data
    ):
        if are_messages:
            messages = list(group)
            yield Document(messages[0].line, [message.data for message in messages])
        else:
            yield from group
