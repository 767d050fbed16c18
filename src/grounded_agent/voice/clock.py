"""The time of a call, by which its audio is paced."""

import asyncio
import time
from contextlib import suppress


class Clock:
    """It keeps real time, or that of the incoming audio where this runs faster."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._received = 0.0
        self._moved = asyncio.Event()
        self.is_released = False
        """The input has ended. Nobody can interrupt, so nothing has to wait."""

    @property
    def now(self) -> float:
        return time.monotonic() - self._start

    def receive(self, seconds: float) -> None:
        self._received += seconds
        self._start -= max(0.0, self._received - self.now)
        self._moved.set()

    def release(self) -> None:
        self.is_released = True
        self._moved.set()

    async def until(self, moment: float) -> None:
        while not self.is_released and (left := moment - self.now) > 0:
            self._moved.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(left):
                    await self._moved.wait()
