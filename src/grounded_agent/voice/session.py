"""Audio frames in, events out. It does not know where the audio comes from."""

import asyncio
import uuid
from collections.abc import AsyncGenerator, AsyncIterable
from typing import Unpack

from grounded_agent.agents import Agent
from grounded_agent.agents.turn import Setting
from grounded_agent.errors import AudioError, ConfigurationError, InvalidInputError
from grounded_agent.orchestrator.squad import AgentSquad, as_squad
from grounded_agent.threads import run_in_thread
from grounded_agent.voice.audio import MAX_RATE, MIN_RATE, Audio
from grounded_agent.voice.clock import Clock
from grounded_agent.voice.consent import Phrases
from grounded_agent.voice.dialogue import Dialogue
from grounded_agent.voice.events import HeardEvent, VoiceEvent
from grounded_agent.voice.realtime import Realtime
from grounded_agent.voice.speaker import Line
from grounded_agent.voice.speech import SpeechToText, TextToSpeech
from grounded_agent.voice.utterances import Utterances

SLICE_SECONDS = 0.1


class VoiceSession:
    """One user's call.

    Args:
        stt: With `tts`, a cascade around the agent's own models.
        realtime: In place of those two. It also takes the place of the agent's models.
        rate: Samples a second, both in and out.
        silence: The seconds of quiet that end an utterance.
        language: In English, values are put into words. In any other, that is left to `tts`.
    """

    def __init__(
        self,
        agent: Agent | AgentSquad,
        *,
        stt: SpeechToText | None = None,
        tts: TextToSpeech | None = None,
        realtime: Realtime | None = None,
        rate: int = 24_000,
        silence: float = 0.6,
        language: str = "en",
        phrases: Phrases | None = None,
        user_id: str = "",
        session_id: str | None = None,
        **setting: Unpack[Setting],
    ) -> None:
        self._squad = as_squad(agent)
        if realtime and not (stt or tts):
            stt = tts = own = realtime.for_session()
            self._squad = self._squad.with_model(own)
        elif realtime or not (isinstance(stt, SpeechToText) and isinstance(tts, TextToSpeech)):
            raise ConfigurationError(
                "Pass a SpeechToText as stt and a TextToSpeech as tts, or else realtime."
            )
        if not (isinstance(rate, int) and MIN_RATE <= rate <= MAX_RATE):
            raise ConfigurationError(f"rate must be from {MIN_RATE} to {MAX_RATE}, not {rate!r}.")
        if unknown := setting.keys() - Setting.__annotations__.keys():
            raise ConfigurationError(f"Unknown option {unknown.pop()!r}.")
        self.rate, self.session_id = rate, uuid.uuid4().hex if session_id is None else session_id
        self._stt, self._tts, self._silence, self._language = stt, tts, silence, language
        self._phrases = phrases or Phrases()
        self._dialogue = Dialogue(self._squad, user_id, self.session_id, setting, self._phrases)
        self._is_running = self._is_hung_up = False
        self._unanswered = 0
        self._transcribing: asyncio.Task[str] | None = None

    async def prepare(self) -> None:
        """Load the models now. `run` does so too, before it reads any audio."""
        for part in (self._tts, self._stt, self._squad):
            await part.prepare()

    async def run(self, frames: AsyncIterable[bytes]) -> AsyncGenerator[VoiceEvent, None]:
        """`frames` are 16-bit mono samples. Once they end, the last answer is given in full.

        Closing the stream hangs up, and so does an exception from `frames`.
        A later `run` goes on with the conversation.
        """
        if self._is_running:
            raise ConfigurationError("This session is already running. Make one for each call.")
        self._is_running, self._is_hung_up, self._unanswered = True, False, 0
        events: asyncio.Queue[VoiceEvent | asyncio.Task[None]] = asyncio.Queue()
        said: asyncio.Queue[Audio | AudioError | None] = asyncio.Queue()
        tasks: list[asyncio.Task[None]] = []
        try:
            await self.prepare()
            utterances = await run_in_thread(lambda: Utterances(self.rate, self._silence))
            self._dialogue.line = Line(
                self._tts, self.rate, self._language, Clock(), events.put_nowait
            )
            tasks.append(listening := asyncio.create_task(self._listen(frames, utterances, said)))
            tasks.append(asyncio.create_task(self._converse(said)))
            for task in tasks:
                task.add_done_callback(events.put_nowait)
            for _ in tasks:
                while not isinstance(event := await events.get(), asyncio.Task):
                    yield event
                event.result()
        finally:
            self._is_hung_up = True
            if tasks:  # the conversation is not cancelled, as a tool may be running
                listening.cancel()
                if self._transcribing:
                    self._transcribing.cancel()
                self._dialogue.give_way()
                said.put_nowait(None)
                await asyncio.wait(tasks)
            if isinstance(self._tts, Realtime):
                await self._tts.close()
            self._is_running = False

    async def _listen(
        self,
        frames: AsyncIterable[bytes],
        utterances: Utterances,
        said: asyncio.Queue[Audio | AudioError | None],
    ) -> None:
        clock, size = self._dialogue.line.clock, 2 * round(self.rate * SLICE_SECONDS)
        async for frame in frames:
            if not isinstance(frame, bytes | bytearray | memoryview):
                raise InvalidInputError(f"A frame must be bytes, not {type(frame).__name__}.")
            pcm = bytes(frame)
            for piece in (pcm[at : at + size] for at in range(0, len(pcm), size)):
                clock.receive(len(piece) / 2 / self.rate)
                for signal in utterances.feed(piece):
                    if signal == "started":
                        self._unanswered += 1
                        self._dialogue.give_way()
                    else:
                        said.put_nowait(signal)
                await asyncio.sleep(0)  # a whole file must not hold up other calls
        for last in (*utterances.end(), None):
            said.put_nowait(last)
        clock.release()

    async def _converse(self, said: asyncio.Queue[Audio | AudioError | None]) -> None:
        """What the user says with pauses is taken up together, once they have finished."""
        dialogue, words = self._dialogue, ""
        failure: Exception | None = None
        while (utterance := await said.get()) is not None and not self._is_hung_up:
            try:
                words = f"{words} {await self._transcribed(utterance)}".strip()
            except Exception as error:
                failure = error
            self._unanswered -= 1
            if self._unanswered or self._is_hung_up:
                continue
            dialogue.has_the_floor = True
            if failure:  # the rest alone could mean something else: "Don't … do it"
                await dialogue.fail(
                    failure, self._phrases.too_long if isinstance(failure, AudioError) else None
                )
                words, failure = "", None
            elif not words:
                await dialogue.go_on()
            elif await dialogue.answer(words):
                words = ""

    async def _transcribed(self, utterance: Audio | AudioError) -> str:
        if isinstance(utterance, AudioError):
            raise utterance
        if not utterance.pcm:
            return ""
        self._transcribing = asyncio.create_task(self._stt.transcribe(utterance))
        await asyncio.wait([self._transcribing])
        text = "" if self._transcribing.cancelled() else self._transcribing.result().strip()
        if text:
            self._dialogue.line.emit(HeardEvent(text))
        return text
