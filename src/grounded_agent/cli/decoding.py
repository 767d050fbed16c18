"""Decode the lines of a file or a pipe whose text encoding is not known."""

import io
import json
from collections.abc import Iterator
from typing import IO


def text_lines(stream: IO[bytes], start: bytes, longest: int = -1) -> Iterator[str]:
    """Yield a stream's lines as UTF-8, UTF-16 or UTF-32, or Windows-1252 where UTF-8 fails.

    `start` is the stream's first bytes. A line of more than `longest` characters comes in pieces.
    """
    encoding = json.detect_encoding(start[:4])
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    with io.TextIOWrapper(stream, encoding, errors) as text:
        while line := text.readline(longest):
            yield _decode(line).lstrip("\ufeff").replace("\x1a", "")


def _decode(line: str) -> str:
    raw = line.encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")
