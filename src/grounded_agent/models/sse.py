"""Server-sent events.

The SDKs' own iterators hide `[DONE]`, which is the only finish event that some servers send.
"""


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
