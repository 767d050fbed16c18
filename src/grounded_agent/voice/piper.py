"""Local text-to-speech with Piper, which has an extra of its own because it is under the GPL."""

import re
import threading
from pathlib import Path
from typing import Any

from grounded_agent.errors import ConfigurationError
from grounded_agent.extras import import_extra
from grounded_agent.models.failures import one_line
from grounded_agent.threads import run_in_thread
from grounded_agent.voice.audio import Audio
from grounded_agent.voice.speech import TextToSpeech, download

PAUSE_SECONDS = 0.15


class Piper(TextToSpeech):
    def __init__(self, voice: str = "en_US-ljspeech-medium") -> None:
        """Choose a voice: a name in rhasspy/piper-voices, or an .onnx file beside its .json."""
        self._name = str(voice)
        self._voice: Any = None
        self._lock = threading.Lock()

    async def prepare(self) -> None:
        if self._voice is None:
            await run_in_thread(self._load)

    async def speak(self, text: str) -> Audio:
        await self.prepare()
        return await run_in_thread(lambda: self._speak(text), daemon=False)

    def _speak(self, text: str) -> Audio:
        rate = self._voice.config.sample_rate
        pause = bytes(2 * round(rate * PAUSE_SECONDS))
        # Piper would read what stands between double brackets as phonemes.
        chunks = self._voice.synthesize(re.sub(r"[\[\]]", " ", text))
        return Audio(b"".join(chunk.audio_int16_bytes + pause for chunk in chunks), rate)

    def _load(self) -> None:
        piper = import_extra("piper", "piper")
        with self._lock:
            model, settings = self._files()
            try:
                self._voice = self._voice or piper.PiperVoice.load(model, settings)
            except Exception as error:
                raise ConfigurationError(
                    f"The voice {self._name} cannot be loaded: {one_line(error)}"
                ) from error

    def _files(self) -> list[Path]:
        named = re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", self._name)
        if not named:
            return [Path(f"{self._name}{ending}").expanduser() for ending in ("", ".json")]
        stem = "/".join([named[2], named[1], named[3], named[4], self._name])
        return [
            download("rhasspy/piper-voices", stem + end, "piper") for end in (".onnx", ".onnx.json")
        ]
