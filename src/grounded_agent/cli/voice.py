"""`grounded-agent voice`: a conversation by microphone, or from and to files."""

import argparse
import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Callable
from contextlib import aclosing
from pathlib import Path

from grounded_agent.cli.chat import USER
from grounded_agent.cli.screen import Screen
from grounded_agent.cli.sound_card import SoundCard
from grounded_agent.errors import AudioError, ConfigurationError
from grounded_agent.orchestrator import AgentSquad
from grounded_agent.voice import (
    Audio,
    OpenAISpeech,
    OpenAITranscriber,
    Piper,
    Realtime,
    SpeechToText,
    TextToSpeech,
    VoiceSession,
    Whisper,
)


def voice(squad: AgentSquad, arguments: argparse.Namespace, screen: Screen) -> bool:
    """Whether nothing failed."""
    if bool(arguments.input) != bool(arguments.output):
        raise ConfigurationError("Pass both --input and --output, or neither for the microphone.")
    screen.names_agents = len(squad.everyone) > 1
    talk = Talk(_session(squad, arguments), screen)
    if arguments.input:
        questions = {name: Audio.read(name) for name in dict.fromkeys(arguments.input)}
        output = _writable(arguments.output, arguments.input)
        asyncio.run(talk.files([(name, questions[name]) for name in arguments.input], output))
    else:
        with SoundCard(talk.session.rate, arguments.half_duplex) as card:
            asyncio.run(talk.live(card))
    return not talk.has_failed


class Talk:
    def __init__(self, session: VoiceSession, screen: Screen) -> None:
        self.session, self._screen = session, screen
        self.has_failed = False

    async def files(self, questions: list[tuple[str, Audio]], output: Path) -> None:
        answer: list[bytes] = []
        for name, question in questions:
            before = len(answer)
            await self._show(_once(question.at(self.session.rate).pcm), answer.append, lambda: None)
            if len(answer) == before and not self.has_failed:
                self._screen.note(f"No speech was found in {name}.")
        try:
            output.write_bytes(Audio(b"".join(answer), self.session.rate).wav())
        except OSError as error:
            raise AudioError(f"{output} cannot be written: {error.strerror}.") from error

    async def live(self, card: SoundCard) -> None:
        await self.session.prepare()
        self._screen.note("Listening. Ctrl-C leaves. Without headphones, add --half-duplex.")
        await self._show(card.frames(), card.play, card.silence)

    async def _show(
        self,
        frames: AsyncIterable[bytes],
        play: Callable[[bytes], None],
        silence: Callable[[], None],
    ) -> None:
        screen = self._screen
        async with aclosing(self.session.run(frames)) as events:
            async for event in events:
                if event.type == "audio":
                    play(event.pcm)
                elif event.type == "heard":
                    screen.heard(event.text)
                elif event.type == "interrupted":
                    silence()
                    screen.note("Interrupted.")
                elif event.type == "error":
                    self.has_failed = True
                    screen.failure(event.error)
                else:
                    screen.show(event)
        screen.end_line()


async def _once(pcm: bytes) -> AsyncIterator[bytes]:
    yield pcm


def _writable(name: str, inputs: list[str]) -> Path:
    """Before the models load, so that a slip costs no wait."""
    output = Path(name).expanduser()
    if output.is_dir() or not output.parent.is_dir():
        raise AudioError(f"{name} cannot be written. Name a file in a folder that exists.")
    if output.exists() and any(output.samefile(Path(one).expanduser()) for one in inputs):
        raise AudioError(f"{name} is also an input. Name another file.")
    return output


def _session(squad: AgentSquad, arguments: argparse.Namespace) -> VoiceSession:
    common = {"language": arguments.language, "user_id": USER, "session_id": arguments.session}
    if arguments.realtime:
        return VoiceSession(squad, realtime=_realtime(arguments), **common)
    stt, tts = _stt(arguments.stt, arguments.language), _tts(arguments.tts)
    return VoiceSession(squad, stt=stt, tts=tts, **common)


def _realtime(arguments: argparse.Namespace) -> Realtime:
    kind, name = _split("--stt", arguments.stt or "openai:gpt-transcribe", local="whisper")
    if kind != "openai" or arguments.tts or arguments.model:
        raise ConfigurationError(
            "--realtime is the model and the voice. It takes only --stt openai:ID."
        )
    return Realtime(arguments.realtime, transcriber=name)


def _stt(value: str | None, language: str) -> SpeechToText:
    kind, name = _split("--stt", value or "whisper", local="whisper")
    if kind == "openai":
        return OpenAITranscriber(name)
    return Whisper(name, language=language) if name else Whisper(language=language)


def _tts(value: str | None) -> TextToSpeech:
    kind, name = _split("--tts", value or "piper", local="piper")
    if kind == "openai":
        return OpenAISpeech(name)
    return Piper(name) if name else Piper()


def _split(option: str, value: str, *, local: str) -> tuple[str, str]:
    """The kind and the name, which a local kind may leave out."""
    kind, _, name = value.partition(":")
    kind, name = kind.strip().lower(), name.strip()
    if kind != local and not (kind == "openai" and name):
        raise ConfigurationError(f"{option} must be {local}:NAME or openai:ID, not {value!r}.")
    return kind, name
