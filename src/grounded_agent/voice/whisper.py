"""Local speech-to-text with Whisper on CTranslate2.

Safetensors weights are converted here, because CTranslate2's own converter needs torch.
"""

import json
import shutil
import threading
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grounded_agent.errors import ConfigurationError
from grounded_agent.extras import import_extra
from grounded_agent.models.failures import one_line
from grounded_agent.models.local.conversion import cache_path, made_once, vocabulary
from grounded_agent.threads import run_in_thread
from grounded_agent.voice.audio import Audio
from grounded_agent.voice.speech import SpeechToText, download

RATE, WINDOW, HOP, FRAMES = 16_000, 400, 160, 3000
MAX_TOKENS = 448
# A token has one character for each byte: itself if it is printable, or else one from U+0100 up.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_HIDDEN = [byte for byte in range(256) if byte not in _PRINTABLE]
_BYTES = {chr(byte): byte for byte in _PRINTABLE} | {chr(256 + n): b for n, b in enumerate(_HIDDEN)}


class Whisper(SpeechToText):
    def __init__(self, source: str = "openai/whisper-base.en", *, language: str = "en") -> None:
        """Choose a model: a Hugging Face name or a folder, in safetensors or CTranslate2 form."""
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
                folder = _converted_model(self._source)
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
        # Whisper makes up words for noise. These are its authors' thresholds for detecting that.
        is_noise = result.no_speech_prob > 0.6 and result.scores[0] < -1
        text = _decode(result.sequences[0])
        return "" if is_noise or not any(map(str.isalnum, text)) else text


def _decode(tokens: list[str]) -> str:
    characters = "".join(token for token in tokens if not token.startswith("<|"))
    return bytes(_BYTES[character] for character in characters).decode(errors="ignore").strip()


def _log_mel(samples: NDArray[np.float32], bands: int) -> NDArray[np.float32]:
    """Return the log-mel spectrogram, padded to 30 s. The silent padding needs no transform."""
    padded = np.pad(np.pad(samples[: FRAMES * HOP], (0, WINDOW)), WINDOW // 2, "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, WINDOW)[::HOP][:FRAMES]
    power = np.abs(np.fft.rfft(windows * np.hanning(WINDOW + 1)[:-1])) ** 2
    mel = np.pad(_mel_filters(bands) @ power.T, ((0, 0), (0, FRAMES - len(windows))))
    levels = np.log10(np.maximum(mel, 1e-10))
    return np.ascontiguousarray((np.maximum(levels, levels.max() - 8) + 4) / 4, np.float32)


@cache
def _mel_filters(bands: int) -> NDArray[Any]:
    """Return equal-area triangular filters on Slaney's scale, linear up to 1 kHz (15 mel)."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(WINDOW, 1 / RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.array(
        [np.interp(hertz, three, [0, 2 / (three[2] - three[0]), 0]) for three in corners]
    )


FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")


def _converted_model(source: str) -> Path:
    """Return a folder that CTranslate2 can load, converting the weights the first time."""
    folder = Path(source).expanduser()
    if (folder / "model.bin").is_file():
        return folder
    files = {
        name: folder / name if folder.is_dir() else download(source, name, "whisper")
        for name in FILES
    }
    weights = files["model.safetensors"].resolve()
    target = cache_path(folder.name, f"{weights} {weights.stat().st_mtime_ns}", "whisper")
    return made_once(target, partial(_convert, files))


def _convert(files: dict[str, Path], target: Path) -> None:
    config, generation = (json.loads(files[name].read_bytes()) for name in FILES[:2])
    if config.get("model_type") != "whisper":
        raise ConfigurationError(f"That is a {config.get('model_type')} model, and not Whisper.")
    tensors = import_extra("safetensors.numpy", "whisper").load_file(files["model.safetensors"])
    sizes = [
        config[f"{stack}_{size}"]
        for stack in ("encoder", "decoder")
        for size in ("layers", "attention_heads")
    ]
    spec = import_extra("ctranslate2.specs", "whisper").WhisperSpec(*sizes)
    _fill_stack(spec.encoder, _Tensors(tensors, "model.encoder"))
    _fill_stack(spec.decoder, _Tensors(tensors, "model.decoder"))

    tokens = vocabulary(files["tokenizer.json"])
    spec.register_vocabulary([tokens.get(n, f"<|{n}|>") for n in range(config["vocab_size"])])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    spec.validate()
    spec.optimize("int8")
    target.mkdir()
    spec.save(str(target))
    shutil.copy(files["tokenizer.json"], target)


class _Tensors:
    """A view of the tensors whose names start with one prefix."""

    def __init__(self, tensors: dict[str, Any], prefix: str) -> None:
        self._tensors, self._prefix = tensors, prefix

    def under(self, name: str) -> "_Tensors":
        return _Tensors(self._tensors, f"{self._prefix}.{name}")

    def weight(self, name: str) -> Any:
        return self._tensors[f"{self._prefix}.{name}.weight"].astype(np.float32)

    def bias(self, name: str) -> Any:
        """Return a layer's bias, or zeros if it has none, as with attention's key projection."""
        found = self._tensors.get(f"{self._prefix}.{name}.bias", np.zeros(len(self.weight(name))))
        return found.astype(np.float32)

    def fill_linear(self, spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([self.weight(name) for name in names])
        spec.bias = np.concatenate([self.bias(name) for name in names])

    def fill_norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self.weight(name), self.bias(name)


def _fill_stack(stack: Any, tensors: _Tensors) -> None:
    """Copy the weights of the encoder or the decoder into its CTranslate2 spec."""
    stack.position_encodings.encodings = tensors.weight("embed_positions")
    tensors.fill_norm(stack.layer_norm, "layer_norm")
    is_decoder = hasattr(stack, "embeddings")
    if is_decoder:
        stack.embeddings.weight = stack.projection.weight = tensors.weight("embed_tokens")
    else:
        tensors.fill_linear(stack.conv1, "conv1")
        tensors.fill_linear(stack.conv2, "conv2")
    for number, layer in enumerate(stack.layer):
        weights = tensors.under(f"layers.{number}")
        _fill_attention(layer.self_attention, weights, "self_attn", ["q k v", "out"])
        if is_decoder:
            _fill_attention(layer.attention, weights, "encoder_attn", ["q", "k v", "out"])
        weights.fill_linear(layer.ffn.linear_0, "fc1")
        weights.fill_linear(layer.ffn.linear_1, "fc2")
        weights.fill_norm(layer.ffn.layer_norm, "final_layer_norm")


def _fill_attention(spec: Any, layer: _Tensors, name: str, fused: list[str]) -> None:
    """Copy an attention block. CTranslate2 fuses the projections that read the same input."""
    layer.fill_norm(spec.layer_norm, f"{name}_layer_norm")
    for linear, parts in zip(spec.linear, fused, strict=True):
        layer.under(name).fill_linear(linear, *(f"{part}_proj" for part in parts.split()))
