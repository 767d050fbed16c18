"""Whisper's safetensors in CTranslate2's form. Its own converter would need torch."""

import json
import shutil
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from grounded_agent.errors import ConfigurationError
from grounded_agent.extras import import_extra
from grounded_agent.models.local.conversion import cache_path, made_once, vocabulary
from grounded_agent.voice.hub import hub_file

FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")


def converted(source: str) -> Path:
    """A folder that CTranslate2 can load. The conversion is made once."""
    folder = Path(source).expanduser()
    if (folder / "model.bin").is_file():
        return folder
    files = {
        name: folder / name if folder.is_dir() else hub_file(source, name, "whisper")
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
        config[f"{half}_{size}"]
        for half in ("encoder", "decoder")
        for size in ("layers", "attention_heads")
    ]
    spec = import_extra("ctranslate2.specs", "whisper").WhisperSpec(*sizes)
    _fill_half(spec.encoder, _Tensors(tensors, "model.encoder"))
    _fill_half(spec.decoder, _Tensors(tensors, "model.decoder"))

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
    """Those under one prefix."""

    def __init__(self, tensors: dict[str, Any], prefix: str) -> None:
        self._tensors, self._prefix = tensors, prefix

    def under(self, name: str) -> "_Tensors":
        return _Tensors(self._tensors, f"{self._prefix}.{name}")

    def weight(self, name: str) -> Any:
        return self._tensors[f"{self._prefix}.{name}.weight"].astype(np.float32)

    def bias(self, name: str) -> Any:
        """The keys of attention have none."""
        found = self._tensors.get(f"{self._prefix}.{name}.bias", np.zeros(len(self.weight(name))))
        return found.astype(np.float32)

    def fill_linear(self, spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([self.weight(name) for name in names])
        spec.bias = np.concatenate([self.bias(name) for name in names])

    def fill_norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self.weight(name), self.bias(name)


def _fill_half(half: Any, tensors: _Tensors) -> None:
    half.position_encodings.encodings = tensors.weight("embed_positions")
    tensors.fill_norm(half.layer_norm, "layer_norm")
    is_decoder = hasattr(half, "embeddings")
    if is_decoder:
        half.embeddings.weight = half.projection.weight = tensors.weight("embed_tokens")
    else:
        tensors.fill_linear(half.conv1, "conv1")
        tensors.fill_linear(half.conv2, "conv2")
    for number, layer in enumerate(half.layer):
        own = tensors.under(f"layers.{number}")
        _fill_attention(layer.self_attention, own, "self_attn", ["q k v", "out"])
        if is_decoder:
            _fill_attention(layer.attention, own, "encoder_attn", ["q", "k v", "out"])
        own.fill_linear(layer.ffn.linear_0, "fc1")
        own.fill_linear(layer.ffn.linear_1, "fc2")
        own.fill_norm(layer.ffn.layer_norm, "final_layer_norm")


def _fill_attention(spec: Any, layer: _Tensors, name: str, fused: list[str]) -> None:
    """CTranslate2 makes one matrix of the projections that read the same input."""
    layer.fill_norm(spec.layer_norm, f"{name}_layer_norm")
    for linear, parts in zip(spec.linear, fused, strict=True):
        layer.under(name).fill_linear(linear, *(f"{part}_proj" for part in parts.split()))
