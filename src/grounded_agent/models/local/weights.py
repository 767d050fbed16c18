"""From what follows `local:` to a GGUF file on disk, downloading and converting it once."""

import json
import math
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import gguf
import huggingface_hub as hub
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from grounded_agent.errors import ConfigurationError
from grounded_agent.models.failures import one_line
from grounded_agent.models.local.conversion import cache_path, made_once, vocabulary

PREFERRED_QUANTISATIONS = ("q4_k_m", "q8_0")
SMALL_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
REPOSITORY = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:/(.+\.gguf))?")

Q8 = gguf.GGMLQuantizationType.Q8_0
STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
# Quantising makes several float copies, so a large tensor goes in slices.
ROWS_AT_ONCE = 2048


def gguf_file(source: str) -> Path:
    path = Path(source).expanduser()
    named = REPOSITORY.fullmatch(source)
    try:
        if path.is_file():
            return _checked(path.resolve())
        if path.is_dir():
            return _from_folder(path.resolve())
        # "models/small.gguf" is a mistyped path, and must not be sent to the hub as a name.
        if named and not named[1].endswith(".gguf"):
            return _from_hub(named[1], named[2])
    except ConfigurationError:
        raise
    except Exception as error:  # the hub, the disk and a damaged file each have their own
        raise ConfigurationError(
            f"Could not get the model {source}: {one_line(error).rstrip('.')}. "
            "Check the name, the network and the free disk space, or give a GGUF file."
        ) from error
    raise ConfigurationError(
        f"There is no model at {source}. Give a GGUF file, or a Hugging Face name like owner/repo."
    )


def _checked(file: Path) -> Path:
    with file.open("rb") as stream:
        if stream.read(4) != b"GGUF":
            raise ConfigurationError(f"{file} is not a GGUF file. Give one, or the model's folder.")
    return file


def _from_folder(folder: Path) -> Path:
    if chosen := _choose([file.name for file in folder.iterdir()], str(folder)):
        return _checked(folder / chosen)
    check_convertible(folder, str(folder))
    versions = [(file, file.stat().st_mtime_ns) for file in sorted(folder.glob("*.safetensors"))]
    return made_once(_cache_file(folder.name, repr(versions)), partial(convert, folder))


def _from_hub(repository: str, filename: str | None) -> Path:
    """Fetch a model from Hugging Face. After that, later starts need no network."""
    cached = _cache_file(repository.split("/")[1], f"{repository}/{filename}")
    pointer = cached.with_suffix(".path")
    if cached.exists():
        return cached
    if pointer.exists() and (file := Path(pointer.read_text(encoding="utf-8"))).is_file():
        return file

    files = hub.list_repo_files(repository)
    if chosen := filename or _choose(files, repository):
        stem = re.sub(r"-00001-of-\d+\.gguf$", "-", chosen)  # a large model comes in parts
        _download(repository, [name for name in files if name.startswith(stem) and name != chosen])
        file = _download(repository, [chosen])[0]
        pointer.write_text(str(file), encoding="utf-8")
        return file

    small = _download(repository, [name for name in files if name in SMALL_FILES])
    folder = small[0].parent if small else cached.parent
    check_convertible(folder, repository)
    _download(repository, [name for name in files if re.fullmatch(r"[^/]+\.safetensors", name)])
    return made_once(cached, partial(convert, folder))


def _download(repository: str, names: list[str]) -> list[Path]:
    """Download files. The hub is asked each time, so all are of one revision, in one folder."""
    return [Path(hub.hf_hub_download(repository, name)) for name in names]


def _choose(files: list[str], source: str) -> str | None:
    models = sorted(name for name in files if name.endswith(".gguf") and "mmproj" not in name)
    preferred = [name for q in PREFERRED_QUANTISATIONS for name in models if q in name.lower()]
    if len(models) > 1 and not preferred:
        raise ConfigurationError(f"{source} has several models. Name one: {source}/{models[0]}")
    return next(iter(preferred or models), None)


def _cache_file(label: str, identity: str) -> Path:
    return Path(f"{cache_path(label, identity, 'local')}.gguf")


@dataclass(frozen=True)
class Tensor:
    name: str
    file: Path
    offset: int
    dtype: str
    shape: tuple[int, ...]

    def read(self) -> NDArray[Any]:
        stored = np.fromfile(
            self.file, STORED_AS[self.dtype], math.prod(self.shape), offset=self.offset
        )
        return stored.reshape(self.shape)


def check_convertible(folder: Path, name: str) -> None:
    """Refuse a model that `convert` would get wrong. It reads the small files only."""
    config = _json(folder / "config.json")
    plain_llama = config.get("model_type") == "llama" and not (
        config.get("rope_scaling") or config.get("attention_bias") or config.get("mlp_bias")
    )
    if not plain_llama or not _splits_like_smollm(_json(folder / "tokenizer.json")):
        raise ConfigurationError(
            f"{name} has no GGUF file, and only SmolLM2-style safetensors are converted. "
            "Name a GGUF file or repository instead."
        )


def convert(folder: Path, target: Path) -> None:
    """Write the Llama safetensors in `folder` as an 8-bit GGUF file, one tensor at a time."""
    config = _json(folder / "config.json")
    tensors = [t for file in sorted(folder.glob("*.safetensors")) for t in _tensors_in(file)]
    if not tensors:
        raise ConfigurationError(f"{folder} has no .safetensors file. Name a GGUF file instead.")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])

    writer = gguf.GGUFWriter(target, "llama")
    _add_architecture(writer, config)
    _add_tokenizer(writer, folder, config)
    for tensor in tensors:
        name = names.get_name(tensor.name, try_suffixes=[".weight"])
        if name is None:
            raise ConfigurationError(f"{folder} has a tensor that is not known: {tensor.name}.")
        kind = Q8 if len(tensor.shape) == 2 else gguf.GGMLQuantizationType.F32
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kind))
        writer.add_tensor_info(name, tensor.shape, np.dtype("float32"), size, kind)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for tensor in tqdm(tensors, "Converting to 8-bit", unit="tensor", disable=None):
            writer.write_tensor_data(_converted(tensor, config))
    finally:
        writer.close()


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _splits_like_smollm(tokenizer: dict[str, Any]) -> bool:
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    return [step["type"] for step in steps] == ["Digits", "ByteLevel"]


def _tensors_in(file: Path) -> list[Tensor]:
    # The safetensors package cannot hand bfloat16 to numpy, so the header is read here.
    with file.open("rb") as stream:
        header_size = int.from_bytes(stream.read(8), "little")
        header = json.loads(stream.read(min(header_size, file.stat().st_size)))
    header.pop("__metadata__", None)
    start = 8 + header_size
    return [
        Tensor(name, file, start + entry["data_offsets"][0], entry["dtype"], tuple(entry["shape"]))
        for name, entry in header.items()
    ]


def _converted(tensor: Tensor, config: dict[str, Any]) -> NDArray[Any]:
    values = tensor.read()
    if values.ndim == 1:
        return _floats(values)
    if projection := re.search(r"\.([qk])_proj\.", tensor.name):
        # llama.cpp rotates neighbouring rows of a head, where transformers rotates its halves.
        heads = config["num_attention_heads" if projection[1] == "q" else "num_key_value_heads"]
        values = values.reshape(heads, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
    slices = (values[row : row + ROWS_AT_ONCE] for row in range(0, len(values), ROWS_AT_ONCE))
    return np.concatenate([gguf.quantize(_floats(rows), Q8) for rows in slices])


def _floats(values: NDArray[Any]) -> NDArray[np.float32]:
    if values.dtype == np.uint16:  # bfloat16 is the upper half of a float32
        return (values.astype(np.uint32) << 16).view(np.float32)
    return values.astype(np.float32)


def _add_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config.get("rope_parameters", config)["rope_theta"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = _json(folder / "tokenizer.json")
    tokens = vocabulary(folder / "tokenizer.json")
    control = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
    numbers = range(config["vocab_size"])
    merges = tokenizer["model"]["merges"]

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([tokens.get(number, f"[PAD{number}]") for number in numbers])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if n in control else gguf.TokenType.NORMAL for n in numbers]
    )
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    template_file = folder / "chat_template.jinja"
    if template_file.exists():
        writer.add_chat_template(template_file.read_text(encoding="utf-8"))
    elif template := _json(folder / "tokenizer_config.json").get("chat_template"):
        writer.add_chat_template(template)
