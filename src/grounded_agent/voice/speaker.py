"""Speaking one reply. A sentence is made while the one before it plays."""

import asyncio
import math
from dataclasses import dataclass

from grounded_agent.types import Claim, TextEvent
from grounded_agent.voice.audio import Audio
from grounded_agent.voice.clock import Clock
from grounded_agent.voice.events import AudioEvent, Emit
from grounded_agent.voice.speech import TextToSpeech
from grounded_agent.voice.wording import Wording

FRAME_SECONDS = 0.02
LEAD_SECONDS = 0.06
"""How far audio is sent ahead of its time: enough to bridge a hiccup, and little to take back."""


@dataclass(frozen=True)
class Line:
    """The way to one user's ear."""

    tts: TextToSpeech
    rate: int
    language: str
    clock: Clock
    emit: Emit


@dataclass(frozen=True)
class _Played:
    text: TextEvent
    start: float
    seconds: float


class Speaker:
    def __init__(self, line: Line) -> None:
        self._line, self._wording = line, Wording(line.language)
        self._texts: asyncio.Queue[TextEvent | None] = asyncio.Queue()
        self._clips: asyncio.Queue[tuple[TextEvent, Audio] | None] = asyncio.Queue(2)
        self._played: list[_Played] = []
        self._stopped_at = math.inf
        self._tasks = [asyncio.create_task(self._make()), asyncio.create_task(self._play())]

    def say(self, text: TextEvent) -> None:
        self._texts.put_nowait(text)

    async def finish(self) -> None:
        """Until all has been played, or stopped. It raises if a sentence could not be made."""
        self._texts.put_nowait(None)
        for outcome in await asyncio.gather(*self._tasks, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome

    def stop(self) -> None:
        if not self._tasks[1].done():
            self._stopped_at = min(self._stopped_at, self._line.clock.now)
        for task in self._tasks:
            task.cancel()

    @property
    def heard(self) -> str:
        """Within a sentence it is judged by the time, and never ends inside a word or a value."""
        heard = ""
        for played in self._played:
            text, elapsed = played.text.text, self._stopped_at - played.start
            if elapsed < played.seconds:
                end = text.rfind(" ", 0, max(0, int(len(text) * elapsed / played.seconds))) + 1
                cut = len(heard) + end
                starts = [
                    claim.start for claim in played.text.claims if claim.start < cut < claim.end
                ]
                return (heard + text)[: min([cut, *starts])]
            heard += text
        return heard

    @property
    def claims(self) -> list[Claim]:
        return [claim for played in self._played for claim in played.text.claims]

    async def _make(self) -> None:
        line = self._line
        try:
            while (text := await self._texts.get()) is not None:
                words = self._wording.spoken(text.text)
                audio = (
                    (await line.tts.speak(words)).at(line.rate) if words else Audio(b"", line.rate)
                )
                await self._clips.put((text, audio))
        except Exception:
            await self._clips.put(None)  # what was made is still played
            raise
        await self._clips.put(None)

    async def _play(self) -> None:
        clock, size, end = self._line.clock, 2 * round(self._line.rate * FRAME_SECONDS), 0.0
        while (clip := await self._clips.get()) is not None:
            text, audio = clip
            await clock.until(end - LEAD_SECONDS)
            self._played.append(_Played(text, max(end, clock.now), audio.seconds))
            self._line.emit(text)
            for at in range(0, len(audio.pcm), size):
                await clock.until(end - LEAD_SECONDS)
                frame = Audio(audio.pcm[at : at + size], audio.rate)
                self._line.emit(AudioEvent(frame.pcm))
                end = max(end, clock.now) + frame.seconds
        await clock.until(end)
