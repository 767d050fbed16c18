"""The two speech parts of a cascade. One instance of each serves many sessions at once."""

from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path

from grounded_agent.errors import ConfigurationError
from grounded_agent.extras import import_extra
from grounded_agent.models.failures import one_line
from grounded_agent.voice.audio import Audio


class SpeechToText(ABC):
    async def prepare(self) -> None:  # noqa: B027
        """Find the key or load the weights, ahead of the first use."""

    @abstractmethod
    async def transcribe(self, audio: Audio) -> str:
        """One utterance, at 16 kHz. Empty if it holds no words."""


class TextToSpeech(ABC):
    async def prepare(self) -> None:  # noqa: B027
        """Find the key or load the weights, ahead of the first use."""

    @abstractmethod
    async def speak(self, text: str) -> Audio:
        """One sentence, with its values in words and no Markdown. Any rate will do."""


def download(repository: str, name: str, extra: str) -> Path:
    """Once it has been fetched, later starts need no network."""
    hub = import_extra("huggingface_hub", extra)
    with suppress(Exception):
        return Path(hub.hf_hub_download(repository, name, local_files_only=True))
    try:
        return Path(hub.hf_hub_download(repository, name))
    except Exception as error:
        raise ConfigurationError(
            f"Could not get {name} of {repository}: {one_line(error).rstrip('.')}. "
            "Check the name and the network, or give a path."
        ) from error
