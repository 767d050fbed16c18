"""Playback of a reply: split it into sentences, synthesize them, and pace their audio."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from grounded_agent.check.text.split import Splitter
from grounded_agent.types import Claim, TextEvent
from grounded_agent.voice.audio import Audio
from grounded_agent.voice.events import AudioEvent, VoiceEvent
from grounded_agent.voice.normalization import TextNormalizer
from grounded_agent.voice.speech import TextToSpeech


class Clock:
    """The clock that paces a call's audio.

    It follows real time, or the incoming audio when that arrives faster.
    """

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._received = 0.0
        self._changed = asyncio.Event()
        self._is_released = False

    @property
    def now(self) -> float:
        return time.monotonic() - self._start

    def receive(self, seconds: float) -> None:
        """Count `seconds` more of incoming audio, and move the clock forward if it is behind."""
        self._received += seconds
        self._start -= max(0.0, self._received - self.now)
        self._changed.set()

    def release(self) -> None:
        """End all waiting. Call it when the input ends, since nobody can interrupt after that."""
        self._is_released = True
        self._changed.set()

    async def wait_until(self, deadline: float) -> None:
        while not self._is_released and (left := deadline - self.now) > 0:
            self._changed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(left):
                    await self._changed.wait()


Granularity = Literal["tokens", "sentences", "whole"]


class SentenceBuffer:
    """A buffer that regroups a turn's text events into the pieces to synthesize.

    `granularity` says how the text arrives. "tokens" wait for the next word to end a sentence.
    "sentences", which a gate gives, need not. With "whole", all is spoken in one piece at the end.
    """

    def __init__(self, granularity: Granularity) -> None:
        self._granularity, self._splitter = granularity, Splitter()
        self._text = ""
        self._claims: list[Claim] = []

    def feed(self, event: TextEvent) -> Iterator[TextEvent]:
        self._text += event.text
        self._claims += event.claims
        if self._granularity != "whole":
            yield from self._split(event.text, last=self._granularity == "sentences")

    def end(self) -> Iterator[TextEvent]:
        if self._granularity == "whole" and self._text:
            yield TextEvent(self._text, tuple(self._claims))
        yield from self._split("", last=True)

    def _split(self, text: str, *, last: bool) -> Iterator[TextEvent]:
        for passage in self._splitter.feed(text, last=last):
            span = range(passage.start, passage.start + len(passage.text))
            yield TextEvent(passage.text, tuple(c for c in self._claims if c.start in span))


FRAME_SECONDS = 0.02
LEAD_SECONDS = 0.06
"""How early audio is sent: enough to absorb jitter, little to drop on barge-in."""


@dataclass(frozen=True)
class AudioOutput:
    """The synthesizer, settings, clock and event sink that one call's playback uses."""

    tts: TextToSpeech
    rate: int
    language: str
    clock: Clock
    emit: Callable[[VoiceEvent], None]


@dataclass(frozen=True)
class _PlayedSentence:
    text: TextEvent
    start: float
    seconds: float


class Player:
    """The playback of one reply. Each sentence is synthesized while the one before it plays."""

    def __init__(self, output: AudioOutput) -> None:
        self._output, self._normalizer = output, TextNormalizer(output.language)
        self._texts: asyncio.Queue[TextEvent | None] = asyncio.Queue()
        self._clips: asyncio.Queue[tuple[TextEvent, Audio] | None] = asyncio.Queue(2)
        self._played: list[_PlayedSentence] = []
        self._stopped_at = math.inf
        self._tasks = [asyncio.create_task(self._synthesize()), asyncio.create_task(self._play())]

    def say(self, text: TextEvent) -> None:
        self._texts.put_nowait(text)

    async def finish(self) -> None:
        """Wait until playback ends or is stopped. Raise if a sentence failed to synthesize."""
        self._texts.put_nowait(None)
        for outcome in await asyncio.gather(*self._tasks, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome

    def stop(self) -> None:
        if not self._tasks[1].done():
            self._stopped_at = min(self._stopped_at, self._output.clock.now)
        for task in self._tasks:
            task.cancel()

    @property
    def heard(self) -> str:
        """The text that the user has heard so far.

        Within a sentence it is estimated from the time, and never ends inside a word or a value.
        """
        heard = ""
        for played in self._played:
            text, elapsed = played.text.text, self._stopped_at - played.start
            if elapsed < played.seconds:
                end = text.rfind(" ", 0, max(0, int(len(text) * elapsed / played.seconds))) + 1
                cut = len(heard) + end
                starts = [c.start for c in played.text.claims if c.start < cut < c.end]
                return (heard + text)[: min([cut, *starts])]
            heard += text
        return heard

    @property
    def claims(self) -> list[Claim]:
        return [claim for played in self._played for claim in played.text.claims]

    async def _synthesize(self) -> None:
        tts, rate = self._output.tts, self._output.rate
        try:
            while (text := await self._texts.get()) is not None:
                words = self._normalizer.normalize(text.text)
                audio = (await tts.speak(words)).at(rate) if words else Audio(b"", rate)
                await self._clips.put((text, audio))
        except Exception:
            await self._clips.put(None)  # what was synthesized is still played
            raise
        await self._clips.put(None)

    async def _play(self) -> None:
        clock, size, end = self._output.clock, 2 * round(self._output.rate * FRAME_SECONDS), 0.0
        while (clip := await self._clips.get()) is not None:
            text, audio = clip
            await clock.wait_until(end - LEAD_SECONDS)
            self._played.append(_PlayedSentence(text, max(end, clock.now), audio.seconds))
            self._output.emit(text)
            for at in range(0, len(audio.pcm), size):
                await clock.wait_until(end - LEAD_SECONDS)
                frame = Audio(audio.pcm[at : at + size], audio.rate)
                self._output.emit(AudioEvent(frame.pcm))
                end = max(end, clock.now) + frame.seconds
        await clock.wait_until(end)
