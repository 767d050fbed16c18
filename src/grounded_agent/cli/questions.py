"""Questions from a keyboard or a pipe."""

import io
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

from grounded_agent.cli.decoding import text_lines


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
    for line in text_lines(pipe, pipe.peek(4)):
        if question := " ".join(unicodedata.normalize("NFC", line).replace("\ufeff", "").split()):
            yield question


def questions() -> Iterator[str]:
    if sys.stdin.isatty():
        return typed_questions()
    assert isinstance(sys.stdin.buffer, io.BufferedReader)
    return piped_questions(sys.stdin.buffer)
