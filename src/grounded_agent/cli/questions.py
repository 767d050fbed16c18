"""Questions from a keyboard or a pipe."""

import io
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

from grounded_agent.cli.decoding import text_lines


class Keyboard:
    """Or a pipe that stands in for one."""

    def __init__(self) -> None:
        self._piped: Iterator[str] | None = None
        if sys.stdin.isatty():
            with suppress(ImportError):  # Windows has no readline, and edits lines without it
                import readline  # noqa: F401
        else:
            assert isinstance(sys.stdin.buffer, io.BufferedReader)
            self._piped = piped_questions(sys.stdin.buffer)

    def read(self, prompt: str) -> str | None:
        """The next line that is not blank. None at the end."""
        return next(self._piped, None) if self._piped else _typed(prompt)


def _typed(prompt: str) -> str | None:
    while True:
        try:
            line = input(prompt).strip()
        except KeyboardInterrupt:
            print("\n(Ctrl-D or /quit leaves.)")
            continue
        except EOFError:
            print()
            return None
        if line:
            return None if line.lower() in ("/quit", "quit", "exit") else line


def piped_questions(pipe: io.BufferedReader) -> Iterator[str]:
    for line in text_lines(pipe, pipe.peek(4)):
        if question := " ".join(unicodedata.normalize("NFC", line).replace("\ufeff", "").split()):
            yield question
