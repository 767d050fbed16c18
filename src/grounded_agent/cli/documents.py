"""The JSON documents in a file: one, several, or one to a line. It may be compressed."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any, NamedTuple, cast

from grounded_agent.cli.decoding import text_lines

MAX_DOCUMENT_CHARS = 100_000_000
_TOO_LONG = f"is longer than {MAX_DOCUMENT_CHARS:,} characters. Put each case on its own line"
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(strict=False)

Line = tuple[int, str]


class Document(NamedTuple):
    line: int
    data: Any = None
    fault: str | None = None


def documents(stream: io.BufferedReader) -> Iterator[Document]:
    """Each line that cannot be read gives a document with a `fault`, and the rest go on."""
    number = 0
    try:
        is_gzip = stream.peek(2)[:2] == b"\x1f\x8b"
        plain = gzip.GzipFile(fileobj=stream) if is_gzip else stream
        lines = text_lines(cast(IO[bytes], plain), plain.peek(4), MAX_DOCUMENT_CHARS + 1)
        filled = ((at, line) for at, line in enumerate(lines, 1) if line.strip())
        first = list(islice(filled, 2))
        is_one_a_line = any(_is_an_object(line) for _, line in first) and first[0][1].strip() != "["
        parts = (
            ([line] for line in chain(first, filled)) if is_one_a_line else [chain(first, filled)]
        )
        for part in parts:
            for document in _parse(part):
                number = document.line
                yield document
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        yield Document(number + 1, fault=f"cannot be read: {error}")


def _is_an_object(line: str) -> bool:
    """A whole one, with no indent: not a part of a document that is spread over lines."""
    return line[0] in "{[" and next(_parse([(1, line)])).fault is None


def _parse(lines: Iterable[Line]) -> Iterator[Document]:
    numbers, texts, size = [], [], 0
    for number, line in lines:
        numbers.append(number)
        texts.append(line)
        size += len(line)
        if size > MAX_DOCUMENT_CHARS:
            yield Document(numbers[0], fault=_TOO_LONG)
            return
    text, at, row = "".join(texts), 0, 0
    while (start := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        row += text.count("\n", at, start)
        try:
            data, at = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            number = numbers[min(error.lineno, len(numbers)) - 1]
            yield Document(number, fault=f"is not JSON: {error.msg} (column {error.colno})")
            return
        except (RecursionError, ValueError):
            yield Document(numbers[row], fault="is nested too deeply, or has a huge integer")
            return
        yield Document(numbers[row], data)
        row += text.count("\n", start, at)
