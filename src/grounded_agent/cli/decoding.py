"""The lines of a file or a pipe, as text."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_BAD_BYTE = re.compile("[\udc00-\udcff]")
_SURELY_UTF8 = re.compile(
    "[\x80-\u017f\u2000-\u2fff\U00010000-\U0010ffff]|[^\x00-\x7f\udc00-\udcff]{2}"
)
"""Not any character beyond ASCII, since „groß“ in Windows-1252 holds a valid one by chance."""


def _keep_bad_bytes(error: UnicodeError) -> tuple[str, int]:
    """As "surrogateescape" does, which refuses the low bytes of UTF-16."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error("grounded_agent.keep", _keep_bad_bytes)


class Line(NamedTuple):
    text: str
    fault: Literal["windows-1252", "damaged"] | None = None
    """Set if it has bytes that are not Unicode text, so that a caller can say so."""


def text_lines(stream: io.BufferedReader, longest: int = -1) -> Iterator[Line]:
    """Yield the lines of a stream in UTF-8, UTF-16, UTF-32 or Windows-1252.

    A line of more than `longest` characters comes in pieces.
    """
    encoding = json.detect_encoding(stream.peek(4)[:4])
    with io.TextIOWrapper(stream, encoding, "grounded_agent.keep") as text:
        while line := text.readline(longest):
            line = line.lstrip("\ufeff").replace("\x1a", "")  # left where files were joined
            if line.isascii() or not _BAD_BYTE.search(line):
                yield Line(line)
            elif encoding != "utf-8" or _SURELY_UTF8.search(line):
                yield Line(_BAD_BYTE.sub("\ufffd", line), "damaged")
            else:
                raw = line.encode(errors="surrogateescape")
                yield Line(raw.decode("cp1252", "replace"), "windows-1252")
