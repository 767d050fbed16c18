"""From what follows `local:` to a GGUF file on disk, downloading and converting it once."""

import re
from functools import partial
from pathlib import Path

import huggingface_hub as hub

from grounded_agent.errors import ConfigurationError
from grounded_agent.models.failures import one_line
from grounded_agent.models.local.conversion import cache_path, made_once
from grounded_agent.models.local.convert import check_convertible, convert

PREFERRED_QUANTISATIONS = ("q4_k_m", "q8_0")
SMALL_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
REPOSITORY = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:/(.+\.gguf))?")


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
    """Once a name has been fetched, later starts need no network."""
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
    """The hub is asked each time, so that all files are of one revision, and in one folder."""
    return [Path(hub.hf_hub_download(repository, name)) for name in names]


def _choose(files: list[str], source: str) -> str | None:
    models = sorted(name for name in files if name.endswith(".gguf") and "mmproj" not in name)
    preferred = [name for q in PREFERRED_QUANTISATIONS for name in models if q in name.lower()]
    if len(models) > 1 and not preferred:
        raise ConfigurationError(f"{source} has several models. Name one: {source}/{models[0]}")
    return next(iter(preferred or models), None)


def _cache_file(label: str, identity: str) -> Path:
    return Path(f"{cache_path(label, identity, 'local')}.gguf")
