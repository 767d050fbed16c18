"""A progress bar on standard error, once a file has taken a moment."""

import io
import os
import sys
import time

WIDTH, SECONDS_BEFORE, SECONDS_BETWEEN = 30, 0.5, 0.1


class Progress:
    def __init__(self, stream: io.BufferedReader | None = None) -> None:
        self._stream = stream if sys.stderr.isatty() else None
        self._size = os.fstat(stream.fileno()).st_size if stream and stream.seekable() else 0
        self._due = time.monotonic() + SECONDS_BEFORE
        self._shown = 0

    def show(self, replies: int, share: float | None) -> None:
        """Without a `share`, it is that of the file which has been read."""
        if self._stream is None or time.monotonic() < self._due:
            return
        self._due = time.monotonic() + SECONDS_BETWEEN
        if share is None and self._size and not self._stream.closed:
            share = self._stream.tell() / self._size
        bar = "" if share is None else f"[{'#' * round(WIDTH * share):.<{WIDTH}}] {share:4.0%}  "
        line = f"{bar}{replies:,} replies"
        print(f"\r{line}", end="", file=sys.stderr, flush=True)
        self._shown = len(line)

    def clear(self) -> None:
        if self._shown:
            print(f"\r{' ' * self._shown}\r", end="", file=sys.stderr, flush=True)
            self._shown = 0
