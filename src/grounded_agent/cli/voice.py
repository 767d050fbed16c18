"""`grounded-agent voice`: a conversation by microphone, or from and to files."""

import argparse
import asyncio
import threading
import time
from collections.abc import AsyncIterable, AsyncIterator, Callable
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any, Self

from grounded_agent.cli.chat import USER
from grounded_agent.cli.terminal import Terminal
from grounded_agent.errors import AudioError, ConfigurationError
from grounded_agent.extras import import_extra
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

BLOCK_SECONDS = 0.02
ECHO_SECONDS = 0.3
STALL_SECONDS = 3
USE_FILES = "To use files instead, pass --input and --output."


class AudioDevice:
    """The default microphone and speaker, opened through PortAudio.

    In half duplex the microphone is muted while the speaker plays, so that it picks up no echo.
    """

    def __init__(self, rate: int, is_half_duplex: bool) -> None:
        self._rate, self._is_half_duplex = rate, is_half_duplex
        self._playback_buffer, self._lock = bytearray(), threading.Lock()
        self._muted_until = 0.0
        self._captured: asyncio.Queue[bytes] = asyncio.Queue()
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
                callback=self._callback,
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
                frame = await asyncio.wait_for(self._captured.get(), STALL_SECONDS)
            except TimeoutError:
                raise AudioError("The microphone has stopped. Was it unplugged?") from None
            yield frame

    def play(self, pcm: bytes) -> None:
        with self._lock:
            self._playback_buffer += pcm

    def stop_playback(self) -> None:
        with self._lock:
            self._playback_buffer.clear()

    def _callback(self, incoming: Any, outgoing: Any, *_: object) -> None:
        """Play one block and capture one. PortAudio calls this from its own thread."""
        with self._lock:
            playing = bytes(self._playback_buffer[: len(outgoing)])
            del self._playback_buffer[: len(outgoing)]
        outgoing[:] = playing.ljust(len(outgoing), b"\0")
        if playing and self._is_half_duplex:
            self._muted_until = time.monotonic() + ECHO_SECONDS
        frame = bytes(len(incoming)) if time.monotonic() < self._muted_until else bytes(incoming)
        if self._loop:
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(self._captured.put_nowait, frame)


def voice(squad: AgentSquad, arguments: argparse.Namespace, terminal: Terminal) -> bool:
    """Run the `voice` command. Return True if nothing failed."""
    if bool(arguments.input) != bool(arguments.output):
        raise ConfigurationError("Pass both --input and --output, or neither for the microphone.")
    terminal.shows_agent_names = len(squad.everyone) > 1
    chat = VoiceChat(_session(squad, arguments), terminal)
    if arguments.input:
        questions = {name: Audio.read(name) for name in dict.fromkeys(arguments.input)}
        output = _output_path(arguments.output, arguments.input)
        asyncio.run(chat.run_files([(name, questions[name]) for name in arguments.input], output))
    else:
        with AudioDevice(chat.session.rate, arguments.half_duplex) as device:
            asyncio.run(chat.run_live(device))
    return not chat.has_failed


class VoiceChat:
    """A voice session whose words are shown in the terminal."""

    def __init__(self, session: VoiceSession, terminal: Terminal) -> None:
        self.session, self._terminal = session, terminal
        self.has_failed = False

    async def run_files(self, questions: list[tuple[str, Audio]], output: Path) -> None:
        answer: list[bytes] = []
        for name, question in questions:
            before = len(answer)
            await self._run(_once(question.at(self.session.rate).pcm), answer.append, lambda: None)
            if len(answer) == before and not self.has_failed:
                self._terminal.note(f"No speech was found in {name}.")
        try:
            output.write_bytes(Audio(b"".join(answer), self.session.rate).wav())
        except OSError as error:
            raise AudioError(f"{output} cannot be written: {error.strerror}.") from error

    async def run_live(self, device: AudioDevice) -> None:
        await self.session.prepare()
        self._terminal.note("Listening. Ctrl-C leaves. Without headphones, add --half-duplex.")
        await self._run(device.frames(), device.play, device.stop_playback)

    async def _run(
        self,
        frames: AsyncIterable[bytes],
        play: Callable[[bytes], None],
        stop_playback: Callable[[], None],
    ) -> None:
        terminal = self._terminal
        async with aclosing(self.session.run(frames)) as events:
            async for event in events:
                if event.type == "audio":
                    play(event.pcm)
                elif event.type == "heard":
                    terminal.heard(event.text)
                elif event.type == "interrupted":
                    stop_playback()
                    terminal.note("Interrupted.")
                elif event.type == "error":
                    self.has_failed = True
                    terminal.failure(event.error)
                else:
                    terminal.show(event)
        terminal.end_line()


async def _once(pcm: bytes) -> AsyncIterator[bytes]:
    yield pcm


def _output_path(name: str, inputs: list[str]) -> Path:
    """Validate the output path. Call it before the models load, so a mistake fails at once."""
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
    kind, name = _parse_option("--stt", arguments.stt or "openai:gpt-transcribe", local="whisper")
    if kind != "openai" or arguments.tts or arguments.model:
        raise ConfigurationError(
            "--realtime is the model and the voice. It takes only --stt openai:ID."
        )
    return Realtime(arguments.realtime, transcriber=name)


def _stt(value: str | None, language: str) -> SpeechToText:
    kind, name = _parse_option("--stt", value or "whisper", local="whisper")
    if kind == "openai":
        return OpenAITranscriber(name)
    return Whisper(name, language=language) if name else Whisper(language=language)


def _tts(value: str | None) -> TextToSpeech:
    kind, name = _parse_option("--tts", value or "piper", local="piper")
    if kind == "openai":
        return OpenAISpeech(name)
    return Piper(name) if name else Piper()


def _parse_option(option: str, value: str, *, local: str) -> tuple[str, str]:
    """Split an option's `KIND:NAME` value. The `local` kind may leave out the name."""
    kind, _, name = value.partition(":")
    kind, name = kind.strip().lower(), name.strip()
    if kind != local and not (kind == "openai" and name):
        raise ConfigurationError(f"{option} must be {local}:NAME or openai:ID, not {value!r}.")
    return kind, name
