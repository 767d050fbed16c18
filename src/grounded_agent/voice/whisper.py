"""Transcription on this machine, by Whisper on CTranslate2."""

import threading
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grounded_agent.errors import ConfigurationError
from grounded_agent.extras import import_extra
from grounded_agent.models.failures import one_line
from grounded_agent.models.local.conversion import vocabulary
from grounded_agent.threads import run_in_thread
from grounded_agent.voice.audio import Audio
from grounded_agent.voice.speech import SpeechToText
from grounded_agent.voice.whisper_weights import converted

RATE, WINDOW, HOP, FRAMES = 16_000, 400, 160, 3000
MAX_TOKENS = 448
# A token has one character for each byte: itself if it is printable, or else one from U+0100 up.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_HIDDEN = [byte for byte in range(256) if byte not in _PRINTABLE]
_BYTES = {chr(byte): byte for byte in _PRINTABLE} | {chr(256 + n): b for n, b in enumerate(_HIDDEN)}


class Whisper(SpeechToText):
    def __init__(self, source: str = "openai/whisper-base.en", *, language: str = "en") -> None:
        """`source` is a Hugging Face name or a folder, in safetensors or CTranslate2's form."""
        self._source, self._language = str(source), language
        self._model: Any = None
        self._lock = threading.Lock()

    async def prepare(self) -> None:
        if self._model is None:
            await run_in_thread(self._load)

    async def transcribe(self, audio: Audio) -> str:
        await self.prepare()
        return await run_in_thread(lambda: self._transcribe(audio), daemon=False)

    def _load(self) -> None:
        self._runtime = import_extra("ctranslate2", "whisper")
        with self._lock:
            if self._model:
                return
            try:
                folder = converted(self._source)
                known = set(vocabulary(folder / "tokenizer.json").values())
                model = self._runtime.models.Whisper(str(folder), compute_type="auto")
            except ConfigurationError:
                raise
            except Exception as error:
                raise ConfigurationError(
                    f"{self._source} cannot be loaded as Whisper: {one_line(error)}"
                ) from error
            code = self._language.lower().replace("_", "-").partition("-")[0]
            task = [f"<|{code}|>", "<|transcribe|>"] if model.is_multilingual else []
            self._prompt = ["<|startoftranscript|>", *task, "<|notimestamps|>"]
            if not known.issuperset(task) or not (task or code == "en"):
                raise ConfigurationError(
                    f"{self._source} does not know the language {self._language!r}."
                )
            self._model = model

    def _transcribe(self, audio: Audio) -> str:
        features = _log_mel(audio.at(RATE).samples, self._model.n_mels)
        [result] = self._model.generate(
            self._runtime.StorageView.from_array(features[np.newaxis]),
            [self._prompt],
            beam_size=1,
            max_length=MAX_TOKENS,
            return_scores=True,
            return_no_speech_prob=True,
        )
        # Whisper makes up words for noise. These are its authors' thresholds for telling so.
        is_noise = result.no_speech_prob > 0.6 and result.scores[0] < -1
        text = _decoded(result.sequences[0])
        return "" if is_noise or not any(map(str.isalnum, text)) else text


def _decoded(tokens: list[str]) -> str:
    signs = "".join(token for token in tokens if not token.startswith("<|"))
    return bytes(_BYTES[sign] for sign in signs).decode(errors="ignore").strip()


def _log_mel(samples: NDArray[np.float32], bands: int) -> NDArray[np.float32]:
    """What Whisper reads: always 30 s, of which the silent rest needs no transform."""
    padded = np.pad(np.pad(samples[: FRAMES * HOP], (0, WINDOW)), WINDOW // 2, "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, WINDOW)[::HOP][:FRAMES]
    power = np.abs(np.fft.rfft(windows * np.hanning(WINDOW + 1)[:-1])) ** 2
    mel = np.pad(_filters(bands) @ power.T, ((0, 0), (0, FRAMES - len(windows))))
    levels = np.log10(np.maximum(mel, 1e-10))
    return np.ascontiguousarray((np.maximum(levels, levels.max() - 8) + 4) / 4, np.float32)


@cache
def _filters(bands: int) -> NDArray[Any]:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz (15 mel)."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(WINDOW, 1 / RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.array(
        [np.interp(hertz, three, [0, 2 / (three[2] - three[0]), 0]) for three in corners]
    )
