"""Server-sent events.

The SDKs' own iterators hide `[DONE]`, which is the only finish event that some servers send.
"""

import re

LINE_END = re.compile(rb"\r\n|\n|\r")


class SseDecoder:
    def __init__(self) -> None:
        self._line: list[bytes] = []
        self._data: list[bytes] = []
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[bytes]:
        """The data of each event that this chunk completes."""
        if not chunk:
            return []
        second_half_of_crlf = self._after_cr and chunk.startswith(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        *ends, rest = LINE_END.split(chunk[1:] if second_half_of_crlf else chunk)
        events = []
        for end in ends:
            line = b"".join([*self._line, end]).removeprefix(b"\xef\xbb\xbf")
            self._line = []
            if line.startswith(b"data:"):
                self._data.append(line[5:].removeprefix(b" "))
            elif not line and self._data:
                events.append(b"\n".join(self._data))
                self._data = []
        self._line.append(rest)
        return events

    def close(self) -> list[bytes]:
        """A last event whose lines are whole, but which lacks the blank line after it."""
        return [] if any(self._line) else self.feed(b"\r")
