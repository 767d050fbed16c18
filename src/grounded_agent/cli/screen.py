"""The terminal: replies go on standard output, and all else on standard error."""

import io
import os
import re
import sys
from typing import TextIO

from grounded_agent.types import Event
from grounded_agent.types.results import json_text

# Control characters could move the cursor or retitle the window, and these marks reorder text.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
BOLD, DIM, UNDERLINED, RED = "1", "2", "4", "31"
MAX_CALL_CHARS = 200


def one_line(text: str) -> str:
    return UNSAFE.sub("", " ".join(text.split()))


def styled(text: str, style: str, stream: TextIO) -> str:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not stream.isatty()
    return text if plain else f"\x1b[{style}m{text}\x1b[0m"


class Screen:
    def __init__(self) -> None:
        self._in_line = False
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")

    def show(self, event: Event) -> None:
        if event.type == "text":
            self._text(event.text)
        elif event.type == "tool_call":
            pairs = (f"{key}={json_text(value)}" for key, value in event.call.arguments.items())
            arguments = ", ".join(pairs)
            more = "…" if len(arguments) > MAX_CALL_CHARS else ""
            self.note(f"→ {event.call.name}({arguments[:MAX_CALL_CHARS]}{more})")
        elif event.type == "tool_result" and event.result.error is not None:
            self.note(f"✗ {event.result.name} failed")
        elif event.type == "widget":
            self.note(f"▣ widget {event.ui.resource_uri}")
        elif event.type == "done":
            self.end_line()
            if event.reply.truncated:
                self.note("The reply was cut at the model's token limit.")

    def note(self, text: str) -> None:
        self._aside(text, DIM)

    def error(self, problem: object) -> None:
        self._aside(f"error: {problem}", RED)

    def end_line(self) -> None:
        if self._in_line:
            self._text("\n")

    def _text(self, text: str) -> None:
        if text := UNSAFE.sub("", text):
            print(text, end="", flush=True)
            self._in_line = not text.endswith("\n")

    def _aside(self, text: str, style: str) -> None:
        self.end_line()
        print(styled(one_line(text), style, sys.stderr), file=sys.stderr, flush=True)
