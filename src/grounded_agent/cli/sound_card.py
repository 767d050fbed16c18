"""The default microphone and speaker."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, Self

from grounded_agent.errors import AudioError
from grounded_agent.extras import import_extra

BLOCK_SECONDS = 0.02
ECHO_SECONDS = 0.3
STALL_SECONDS = 3
USE_FILES = "To use files instead, pass --input and --output."


class SoundCard:
    def __init__(self, rate: int, is_half_duplex: bool) -> None:
        """Half duplex, the microphone is deaf while the speaker plays, and so hears no echo."""
        self._rate, self._is_half_duplex = rate, is_half_duplex
        self._to_play, self._lock = bytearray(), threading.Lock()
        self._deaf_until = 0.0
        self._heard: asyncio.Queue[bytes] = asyncio.Queue()
        self._loop: asyncio.AbstractEventLoop | None = None

    def __enter__(self) -> Self:
        try:
            devices = import_extra("sounddevice", "voice")
        except OSError as error:
            raise AudioError(
                f"Audio devices need PortAudio (on Debian, libportaudio2). {USE_FILES}"
            ) from error
        try:
            self._stream = devices.RawStream(
                self._rate,
                round(self._rate * BLOCK_SECONDS),
                channels=1,
                dtype="int16",
                latency="low",
                callback=self._exchange,
            )
            self._stream.start()
        except devices.PortAudioError as error:
            raise AudioError(
                f"No microphone and speaker can be opened ({error}). {USE_FILES}"
            ) from error
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.close()

    async def frames(self) -> AsyncIterator[bytes]:
        self._loop = asyncio.get_running_loop()
        while True:
            try:
                frame = await asyncio.wait_for(self._heard.get(), STALL_SECONDS)
            except TimeoutError:
                raise AudioError("The microphone has stopped. Was it unplugged?") from None
            yield frame

    def play(self, pcm: bytes) -> None:
        with self._lock:
            self._to_play += pcm

    def silence(self) -> None:
        with self._lock:
            self._to_play.clear()

    def _exchange(self, incoming: Any, outgoing: Any, *_: object) -> None:
        """PortAudio calls this from its own thread."""
        with self._lock:
            playing = bytes(self._to_play[: len(outgoing)])
            del self._to_play[: len(outgoing)]
        outgoing[:] = playing.ljust(len(outgoing), b"\0")
        if playing and self._is_half_duplex:
            self._deaf_until = time.monotonic() + ECHO_SECONDS
        frame = bytes(len(incoming)) if time.monotonic() < self._deaf_until else bytes(incoming)
        if self._loop:
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(self._heard.put_nowait, frame)
