"""The voice session, which takes audio frames from any source and yields events.

`VoiceSession` detects and transcribes utterances, `Dialogue` decides how to respond to each, and
`SpokenTurn` plays one turn of the agent.
"""

import asyncio
import logging
import uuid
from collections.abc import AsyncGenerator, AsyncIterable
from contextlib import aclosing
from dataclasses import replace
from typing import Unpack

from grounded_agent.agents import Agent
from grounded_agent.agents.adapter import as_builtin
from grounded_agent.agents.history import cut_short
from grounded_agent.agents.request import CallerOptions
from grounded_agent.errors import AudioError, ConfigurationError, InvalidInputError
from grounded_agent.orchestrator.progress import Progress
from grounded_agent.orchestrator.squad import AgentSquad, apology, as_squad
from grounded_agent.storage import SavedTurn, TurnStorage
from grounded_agent.threads import run_in_thread
from grounded_agent.types import (
    ConversationMessage,
    DoneEvent,
    Event,
    Reply,
    RouteEvent,
    TextEvent,
    WidgetEvent,
)
from grounded_agent.types.events import Events
from grounded_agent.voice.approvals import PendingApproval, Phrases
from grounded_agent.voice.audio import MAX_RATE, MIN_RATE, Audio
from grounded_agent.voice.events import ErrorEvent, HeardEvent, InterruptedEvent, VoiceEvent
from grounded_agent.voice.playback import AudioOutput, Clock, Player, SentenceBuffer
from grounded_agent.voice.realtime import Realtime
from grounded_agent.voice.speech import SpeechToText, TextToSpeech
from grounded_agent.voice.vad import UtteranceDetector

log = logging.getLogger(__name__)

SLICE_SECONDS = 0.1


class VoiceSession:
    """A spoken conversation between one user and an agent.

    Args:
        stt: The speech recognizer. With `tts`, it is used around the agent's own models.
        realtime: A model that replaces `stt`, `tts` and the agent's own models.
        rate: The sample rate of both input and output, in Hz.
        silence: The seconds of quiet that end an utterance.
        language: The language spoken. Values are put into words in English, and else by `tts`.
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
        **setting: Unpack[CallerOptions],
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
        if unknown := setting.keys() - CallerOptions.__annotations__.keys():
            raise ConfigurationError(f"Unknown option {unknown.pop()!r}.")
        self.rate, self.session_id = rate, uuid.uuid4().hex if session_id is None else session_id
        self._stt, self._tts, self._silence, self._language = stt, tts, silence, language
        self._phrases = phrases or Phrases()
        self._dialogue = Dialogue(self._squad, user_id, self.session_id, setting, self._phrases)
        self._is_running = self._is_hung_up = False
        self._pending_utterances = 0
        self._transcribing: asyncio.Task[str] | None = None

    async def prepare(self) -> None:
        """Load the models now. Otherwise `run` loads them before it reads any audio."""
        for part in (self._tts, self._stt, self._squad):
            await part.prepare()

    async def run(self, frames: AsyncIterable[bytes]) -> AsyncGenerator[VoiceEvent, None]:
        """Listen to `frames` of 16-bit mono samples, and yield the session's events.

        When the frames end, the last answer is given in full. Closing the stream hangs up, and so
        does an exception from `frames`. A later `run` continues the conversation.
        """
        if self._is_running:
            raise ConfigurationError("This session is already running. Make one for each call.")
        self._is_running, self._is_hung_up, self._pending_utterances = True, False, 0
        events: asyncio.Queue[VoiceEvent | asyncio.Task[None]] = asyncio.Queue()
        utterances: asyncio.Queue[Audio | AudioError | None] = asyncio.Queue()
        tasks: list[asyncio.Task[None]] = []
        try:
            await self.prepare()
            detector = await run_in_thread(lambda: UtteranceDetector(self.rate, self._silence))
            self._dialogue.output = AudioOutput(
                self._tts, self.rate, self._language, Clock(), events.put_nowait
            )
            listening = asyncio.create_task(self._listen(frames, detector, utterances))
            tasks = [listening, asyncio.create_task(self._respond(utterances))]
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
                self._dialogue.barge_in()
                utterances.put_nowait(None)
                await asyncio.wait(tasks)
            if isinstance(self._tts, Realtime):
                await self._tts.close()
            self._is_running = False

    async def _listen(
        self,
        frames: AsyncIterable[bytes],
        detector: UtteranceDetector,
        utterances: asyncio.Queue[Audio | AudioError | None],
    ) -> None:
        """Queue each utterance in `frames`, and interrupt the reply as soon as one starts."""
        clock, size = self._dialogue.output.clock, 2 * round(self.rate * SLICE_SECONDS)
        async for frame in frames:
            if not isinstance(frame, bytes | bytearray | memoryview):
                raise InvalidInputError(f"A frame must be bytes, not {type(frame).__name__}.")
            pcm = bytes(frame)
            for piece in (pcm[at : at + size] for at in range(0, len(pcm), size)):
                clock.receive(len(piece) / 2 / self.rate)
                for signal in detector.feed(piece):
                    if signal == "started":
                        self._pending_utterances += 1
                        self._dialogue.barge_in()
                    else:
                        utterances.put_nowait(signal)
                await asyncio.sleep(0)  # a whole file must not hold up other calls
        for last in (*detector.end(), None):
            utterances.put_nowait(last)
        clock.release()

    async def _respond(self, utterances: asyncio.Queue[Audio | AudioError | None]) -> None:
        """Transcribe the utterances, and answer them as one once the user has finished."""
        dialogue, words = self._dialogue, ""
        failure: Exception | None = None
        while (utterance := await utterances.get()) is not None and not self._is_hung_up:
            try:
                words = f"{words} {await self._transcribe(utterance)}".strip()
            except Exception as error:
                failure = error
            self._pending_utterances -= 1
            if self._pending_utterances or self._is_hung_up:
                continue
            dialogue.may_speak = True
            if failure:  # drop the rest, which alone could mislead: "Don't … do it"
                message = self._phrases.too_long if isinstance(failure, AudioError) else None
                await dialogue.fail(failure, message)
                words, failure = "", None
            elif not words:
                await dialogue.handle_noise()
            elif await dialogue.answer(words):
                words = ""

    async def _transcribe(self, utterance: Audio | AudioError) -> str:
        if isinstance(utterance, AudioError):
            raise utterance
        if not utterance.pcm:
            return ""
        self._transcribing = asyncio.create_task(self._stt.transcribe(utterance))
        await asyncio.wait([self._transcribing])
        text = "" if self._transcribing.cancelled() else self._transcribing.result().strip()
        if text:
            self._dialogue.output.emit(HeardEvent(text))
        return text


class Dialogue:
    """The dialogue manager, which responds to the user with a turn, an approval or an apology."""

    output: AudioOutput

    def __init__(
        self,
        squad: AgentSquad,
        user_id: str,
        session_id: str,
        setting: CallerOptions,
        phrases: Phrases,
    ) -> None:
        if not isinstance(squad.storage, TurnStorage):
            raise ConfigurationError("Voice needs a TurnStorage, such as SqlChatStorage.")
        self._squad, self._storage, self._ids = squad, squad.storage, (user_id, session_id)
        self._setting, self._phrases = setting, phrases
        self._approval: PendingApproval | None = None
        self._turn: SpokenTurn | None = None
        self._player: Player | None = None
        self._was_interrupted = False
        self._reported: Progress | None = None
        """That of the last turn whose writes have been accounted for."""
        self._untold: list[str] = []
        """What came of writes whose reply the user did not hear. It is said before all else."""
        self.may_speak = True
        """Whether the assistant may speak. False from a barge-in until the user has finished."""

    def barge_in(self) -> None:
        """Stop the current turn and playback, because the user has started to speak."""
        if self.may_speak:
            self._was_interrupted = bool(self._turn or self._player)
        self.may_speak = False
        if self._turn:
            self._turn.interrupt()
        if player := self._player:
            self._player = None
            player.stop()
            self.output.emit(InterruptedEvent(player.heard))

    async def answer(self, words: str) -> bool:
        """Respond to a transcript. Return False if the user spoke again before it had effect."""
        try:
            approval, meaning = await self._pending_approval(), self._phrases.read(words)
            if not self.may_speak:  # as in "Yes … but not that one"
                return False
            if approval and meaning != "other":
                await self._decide(approval, meaning)
            else:
                if approval or self._reported is None:  # it is dropped, or a call was cut off
                    agents = self._squad.everyone
                    await self._note(await Progress.of_last_turn(self._storage, agents, *self._ids))
                await self._tell()
                progress = Progress()
                events = self._squad.stream(words, *self._ids, **self._setting)
                if not (self.may_speak and await self._run_turn(words, events, progress)):
                    return False
            await self._tell()
            await self._ask_approval()
        except Exception as error:
            await self.fail(error)
        return True

    async def handle_noise(self) -> None:
        """Recover from an interruption that had no words in it, such as a cough."""
        try:
            if self._was_interrupted and await self._pending_approval():
                await self._ask_approval()
            elif self._untold:
                await self._tell()
            elif self._was_interrupted:
                await self._say(self._phrases.missed)
        except Exception as error:
            await self.fail(error)

    async def _decide(self, approval: PendingApproval, meaning: str) -> None:
        approval.answer(meaning)
        if approval.next_call is None:
            paused, decisions, self._approval = approval.paused, approval.decisions, None
            progress = Progress().resuming(paused, decisions)
            events = self._squad.resume_stream(paused, decisions, *self._ids, **self._setting)
            await self._run_turn(paused["question"], events, progress)

    async def fail(self, error: Exception, words: str | None = None) -> None:
        """Report an error, and apologise. After a write, say what came of it instead."""
        if self._approval:
            self._approval.was_heard = False
        log.error("A spoken turn failed", exc_info=error)
        self.output.emit(ErrorEvent(error))
        try:
            if self._untold and self._reported:
                await self._say(self._reported.words.unfinished)
                await self._tell()
            else:
                await self._say(words or apology(self._squad.config))
        except Exception:
            log.exception("The apology could not be spoken either")

    async def _note(self, progress: Progress) -> None:
        if not (self._reported and self._reported.turn_id == progress.turn_id):
            self._untold += await progress.report()
        self._reported = progress

    async def _tell(self) -> None:
        """Say what is untold. It counts as told once its first line has been heard."""
        while self._untold:
            first, _, details = self._untold[0].partition("\n")
            if not (await self._say(f"{first}\n", f"{details}\n")).startswith(first):
                return
            del self._untold[0]

    async def _pending_approval(self) -> PendingApproval | None:
        paused = await self._squad.paused(*self._ids)
        if not (paused and self._approval and self._approval.paused["id"] == paused["id"]):
            self._approval = PendingApproval(paused) if paused else None
        return self._approval

    async def _run_turn(self, question: str, events: Events, progress: Progress) -> bool:
        """Speak a turn. Return False if it was interrupted and left nothing to keep."""
        turn = self._turn = SpokenTurn(self._squad, self.output, progress.of(events), progress)
        try:
            try:
                await turn.finish()
            finally:
                self._turn = None
                is_kept = await turn.save_heard_part(self._storage, *self._ids, question)
        finally:
            if turn.reply and turn.was_heard and progress.is_told_by(turn.reply):
                self._reported = Progress()
            elif not (turn.reply and turn.reply.paused):
                await self._note(progress)
                if progress.widget and progress.widget != turn.widget:
                    self.output.emit(progress.widget)
        if turn.reply and not turn.is_interrupted:
            self.output.emit(DoneEvent(turn.reply))
        return is_kept or not turn.is_interrupted

    async def _ask_approval(self) -> None:
        if (approval := await self._pending_approval()) and (call := approval.next_call):
            details = self._phrases.describe(call)
            heard = await self._say(details, self._phrases.confirm)
            approval.was_heard = heard.startswith(details)

    async def _say(self, *texts: str) -> str:
        """Speak fixed phrases, and return as much of them as the user heard."""
        if not self.may_speak:
            return ""
        player = self._player = Player(self.output)
        for text in texts:
            player.say(TextEvent(text))
        try:
            await player.finish()
        finally:
            self._player = None
        return player.heard


class SpokenTurn:
    """One turn of the agent, spoken as it streams and open to barge-in."""

    def __init__(
        self, squad: AgentSquad, output: AudioOutput, events: Events, progress: Progress
    ) -> None:
        """Start the turn. The calls that the user has answered always run."""
        self._squad, self._output, self._progress = squad, output, progress
        self._player, self._sentences = Player(output), SentenceBuffer("whole")
        self._route: RouteEvent | None = None
        self._running_calls = set(progress.actions)
        self._task = asyncio.create_task(self._consume(events))
        self.is_interrupted = False
        self.reply: Reply | None = None
        self.widget: WidgetEvent | None = None

    def interrupt(self) -> None:
        """Stop playback and the turn. Running tools finish first, as they may have effects."""
        if not self.is_interrupted:
            self.is_interrupted = True
            self._player.stop()
            self._output.emit(InterruptedEvent(self._player.heard))
            if not self._running_calls:
                self._task.cancel()

    async def finish(self) -> None:
        """Wait until the turn is spoken or stopped. Raise any error of the turn or playback."""
        await asyncio.wait([self._task])
        await self._player.finish()
        if not self._task.cancelled():
            self._task.result()

    @property
    def was_heard(self) -> bool:
        """Whether the turn had a reply, and the user heard all of it."""
        return self.reply is not None and self._player.heard.strip() == self.reply.text.strip()

    async def _consume(self, events: Events) -> None:
        async with aclosing(events):
            async for event in events:
                self._handle(event)
                if self.is_interrupted and not self._running_calls:
                    return

    def _handle(self, event: Event) -> None:
        if event.type == "text":
            for sentence in self._sentences.feed(event):
                self._player.say(sentence)
        elif event.type == "done":
            self.reply = event.reply
            self._running_calls.clear()
            for sentence in self._sentences.end():
                self._player.say(sentence)
        else:
            self._output.emit(event)
        if event.type == "route":
            self._route, agent = event, self._squad.everyone[event.agent_id]
            is_gated = as_builtin(agent).reply_guard.holds_text
            if not isinstance(self._output.tts, Realtime):  # its audio cannot be cut into sentences
                self._sentences = SentenceBuffer("sentences" if is_gated else "tokens")
        elif event.type == "widget":
            self.widget = event
        elif event.type == "tool_call" and not event.asks_agents:
            self._running_calls.add(event.call.id)
        elif event.type == "tool_result":
            self._running_calls.discard(event.result.id)

    async def save_heard_part(
        self, storage: TurnStorage, user_id: str, session_id: str, question: str
    ) -> bool:
        """Cut the stored turn down to what the user heard.

        Return whether any of the turn is left. If none is, its question is still unanswered.
        """
        heard = self._player.heard
        if self.was_heard:
            return True
        await self._progress.settle()
        if self._route is None:
            return False
        route, asked = self._route, ConversationMessage("user", question)
        saved = await storage.fetch_turn(user_id, session_id, route.turn_id)
        if saved and saved.outcome == "paused":
            return True
        steps = saved.messages[:-1] if saved else [asked]
        if not heard.strip() and len(steps) == 1 and not self._progress.actions:
            await storage.delete_turns(user_id, session_id, [route.turn_id])
            return False
        answer = ConversationMessage("assistant", cut_short(heard))
        saved = saved or SavedTurn(id=route.turn_id, agent_id=route.agent_id, messages=[])
        claims = [claim for claim in self._player.claims if claim.end <= len(heard)]
        if self._squad.everyone[route.agent_id].save_chat:
            doubts = [doubt for doubt in saved.doubts if doubt.end <= len(heard)]
            cut = replace(
                saved,
                messages=[*steps, answer],
                claims=claims,
                doubts=doubts,
                outcome="unfinished",
                actions=self._progress.actions,
                is_running=False,
            )
            await storage.save_turns(user_id, session_id, [cut])
        return True
