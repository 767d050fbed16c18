"""Questions from a keyboard or a pipe."""

import io
import json
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import suppress


def typed_questions() -> Iterator[str]:
    with suppress(ImportError):  # Windows has no readline, and edits lines without it
        import readline  # noqa: F401

    while True:
        try:
            question = input("\nyou> ").strip()
        except KeyboardInterrupt:
            print("\n(Ctrl-D or /quit leaves.)")
            continue
        except EOFError:
            print()
            return
        if question.lower() in ("/quit", "quit", "exit"):
            return
        if question:
            yield question


def piped_questions(pipe: io.BufferedReader) -> Iterator[str]:
    """One a line, in UTF-8 or UTF-16, or in Windows-1252 where a line is not UTF-8."""
    encoding = json.detect_encoding(pipe.peek(4)[:4])
    is_utf8 = encoding.startswith("utf-8")
    with io.TextIOWrapper(pipe, encoding, "surrogateescape" if is_utf8 else "replace") as lines:
        for line in lines:
            text = unicodedata.normalize("NFC", _decoded(line)).replace("\ufeff", "")
            if question := " ".join(text.split()).strip("\x1a"):
                yield question


def _decoded(line: str) -> str:
    raw = line.encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")


def questions() -> Iterator[str]:
    if sys.stdin.isatty():
        return typed_questions()
    assert isinstance(sys.stdin.buffer, io.BufferedReader)
    return piped_questions(sys.stdin.buffer)
