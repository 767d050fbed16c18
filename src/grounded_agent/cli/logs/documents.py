"""The JSON documents of a file: one, several, or one on each line, plain or in gzip."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple, cast

from grounded_agent.cli.decoding import Line, text_lines

MAX_DOCUMENT_CHARS = 100_000_000
_TOO_LONG = f"is longer than {MAX_DOCUMENT_CHARS:,} characters. Put each case on its own line"
_DAMAGED = "is damaged: it has bytes that are not in the encoding of the text around them"
_NOT_UTF8 = (
    "is not UTF-8, and such lines are read as Windows-1252. If the file was saved as UTF-8, it is "
    "damaged, and their verdicts may be wrong"
)
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(strict=False)


class Document(NamedTuple):
    """One JSON value from a file, or the error that reading it gave."""

    line: int
    data: Any = None
    error: str | None = None


def read_documents(stream: io.BufferedReader, warnings: list[Document]) -> Iterator[Document]:
    """Yield each document. A line that cannot be read gives an `error`, and reading continues.

    The first line that was read as Windows-1252 is noted in `warnings`.
    """
    number = 0
    try:
        if stream.peek(16).startswith(b"SQLite format 3\0"):
            yield Document(0, error="is a SQLite database. Give it as --db FILE")
            return
        if stream.peek(2)[:2] == b"\x1f\x8b":
            stream = cast(io.BufferedReader, gzip.GzipFile(fileobj=stream))
        nonblank = _nonblank_lines(stream, warnings)
        first = list(islice(nonblank, 2))
        is_json_lines = any(_is_json_line(line.text) for _, line in first)
        is_json_lines = is_json_lines and first[0][1].text.strip() != "["
        numbered = chain(first, nonblank)
        for part in ([line] for line in numbered) if is_json_lines else [numbered]:
            for document in _parse(part):
                number = document.line
                yield document
    except (OSError, EOFError, zlib.error) as error:
        yield Document(number + 1, error=f"cannot be read: {error}")


def _nonblank_lines(
    stream: io.BufferedReader, warnings: list[Document]
) -> Iterator[tuple[int, Line]]:
    for number, line in enumerate(text_lines(stream, MAX_DOCUMENT_CHARS + 1), 1):
        if line.fault == "windows-1252" and not warnings:
            warnings.append(Document(number, error=_NOT_UTF8))
        if line.text.strip():
            yield number, line


def _is_json_line(text: str) -> bool:
    """Return whether a line is a whole, unindented object or array, not part of a larger one."""
    return text[0] in "{[" and next(_parse([(1, Line(text))])).error is None


def _parse(lines: Iterable[tuple[int, Line]]) -> Iterator[Document]:
    numbers, texts, size = [], [], 0
    for number, line in lines:
        numbers.append(number)
        texts.append(line.text)
        size += len(line.text)
        if line.fault == "damaged":
            yield Document(number, error=_DAMAGED)
            return
        if size > MAX_DOCUMENT_CHARS:
            yield Document(numbers[0], error=_TOO_LONG)
            return
    text, at, row = "".join(texts), 0, 0
    while (start := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        row += text.count("\n", at, start)
        try:
            data, at = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            number = numbers[min(error.lineno, len(numbers)) - 1]
            yield Document(number, error=f"is not JSON: {error.msg} (column {error.colno})")
            return
        except (RecursionError, ValueError):
            yield Document(numbers[row], error="is nested too deeply, or has a huge integer")
            return
        yield Document(numbers[row], data)
        row += text.count("\n", start, at)
