"""What the converters of chat models and of Whisper share."""

import hashlib
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from grounded_agent.extras import import_extra


def cache_path(label: str, identity: str, extra: str) -> Path:
    folder: Path = import_extra("huggingface_hub", extra).cached_assets_path("grounded-agent")
    return folder / f"{label}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"


def made_once(target: Path, make: Callable[[Path], None]) -> Path:
    """Make a missing file or folder. It is renamed when whole, so an interruption does no harm."""
    if not target.exists():
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            make(partial := Path(scratch, target.name))
            try:
                partial.rename(target)
            except OSError:
                if not target.exists():  # or else another process was quicker
                    raise
    return target


def vocabulary(tokenizer_file: Path) -> dict[int, str]:
    tokenizer = json.loads(tokenizer_file.read_bytes())
    tokens = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    return tokens | {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
