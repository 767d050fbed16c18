"""A voice call in audio time, with a voice whose sound can be read back as text."""

import asyncio
from array import array
from contextlib import aclosing, asynccontextmanager

from grounded_agent.voice import Audio, SpeechToText, TextToSpeech

RATE = 24_000
FRAME = bytes(960)  # 20 ms
SAMPLES_A_LETTER = 960


def sound_of(text):
    return b"".join(array("H", [ord(letter)] * SAMPLES_A_LETTER).tobytes() for letter in text)


def words_in(pcm):
    return "".join(map(chr, array("H", pcm)[::SAMPLES_A_LETTER]))


class Letters(TextToSpeech):
    async def speak(self, text):
        return Audio(sound_of(f"{text} "), RATE)


class Hears(SpeechToText):
    def __init__(self, *texts):
        self.texts, self.audio = list(texts), []

    async def transcribe(self, audio):
        self.audio.append(audio)
        if isinstance(text := self.texts.pop(0), Exception):
            raise text
        return text


async def frames_of(*sounds):
    for sound in sounds:
        yield sound


async def all_events(session, *sounds):
    return [event async for event in session.run(frames_of(*sounds))]


def of_type(events, kind):
    return [event for event in events if event.type == kind]


def spoken(events):
    return words_in(b"".join(event.pcm for event in of_type(events, "audio"))).strip()


class Call:
    """The test sends the microphone's frames one at a time."""

    def __init__(self, speech):
        self.events, self.frames_sent = [], 0
        self.last_audio_at = None
        self._speech, self._frames = speech, asyncio.Queue()

    async def _microphone(self):
        while (frame := await self._frames.get()) is not None:
            yield frame
            self._frames.task_done()

    async def _read(self, session):
        async with aclosing(session.run(self._microphone())) as events:
            async for event in events:
                self.events.append(event)
                if event.type == "audio":
                    self.last_audio_at = self.frames_sent

    async def send(self, pcm):
        for at in range(0, len(pcm), len(FRAME)):
            self.frames_sent += 1
            self._frames.put_nowait(pcm[at : at + len(FRAME)])
            await self._frames.join()

    async def say(self):
        await self.send(self._speech + FRAME * 40)

    async def until(self, condition):
        async with asyncio.timeout(20):
            while not condition():
                await self.send(FRAME)
                await asyncio.sleep(0.001)

    async def until_said(self, words):
        await self.until(lambda: words in spoken(self.events))


@asynccontextmanager
async def calling(session, speech):
    call = Call(speech)
    reader = asyncio.create_task(call._read(session))
    try:
        yield call
    finally:
        call._frames.put_nowait(None)
        await reader
