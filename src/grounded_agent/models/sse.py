"""Server-sent events.

The SDKs' own iterators hide `[DONE]`, which is the only finish event that some servers send.
"""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

END_OF_STREAM = {"type": "[DONE]"}
PING = {"type": "ping"}


class SseDecoder:
    def __init__(self) -> None:
        self._line: list[bytes] = []
        self._data: list[bytes] = []
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[bytes]:
        """The data of each event that this chunk completes."""
        if not chunk:
            return []
        if self._after_cr:
            chunk = chunk.removeprefix(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        lines = chunk.splitlines()
        rest = lines.pop() if lines and not chunk.endswith((b"\r", b"\n")) else b""
        if lines:
            lines[0] = b"".join([*self._line, lines[0]]).removeprefix(b"\xef\xbb\xbf")
            self._line = []
        self._line.append(rest)
        events = []
        for line in lines:
            if not line:
                if self._data:
                    events.append(b"\n".join(self._data))
                    self._data = []
            elif line.startswith(b"data:"):
                self._data.append(line[5:].removeprefix(b" "))
        return events

    def close(self) -> list[bytes]:
        """A last event whose lines are whole, but which lacks the blank line after it."""
        return [] if any(self._line) else self.feed(b"\r")


def parsed(found: list[bytes]) -> tuple[list[Any], ValueError | None]:
    """The events up to one that is not JSON. A keep-alive does not show the model at work."""
    events: list[Any] = []
    from_json = _quick_parser()
    for data in found:
        try:
            event = from_json(data)
        except ValueError:
            if not (data := data.strip()):
                continue
            try:  # this slower parser also takes half a surrogate pair
                event = END_OF_STREAM if data == b"[DONE]" else json.loads(data)
            except ValueError as error:
                return events, error
        if event != PING:
            events.append(event)
    return events, None


@cache
def _quick_parser() -> Callable[[bytes], Any]:
    from pydantic_core import from_json

    return from_json
