"""What speech providers share: the two interfaces, and the download of model files."""

from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path

from grounded_agent.errors import ConfigurationError
from grounded_agent.extras import import_extra
from grounded_agent.models.failures import one_line
from grounded_agent.voice.audio import Audio


class SpeechToText(ABC):
    """The base class of speech recognizers. One instance serves many sessions at once."""

    async def prepare(self) -> None:  # noqa: B027
        """Find the API key or load the weights, before the first use."""

    @abstractmethod
    async def transcribe(self, audio: Audio) -> str:
        """Return the text of one utterance, which comes at 16 kHz, or "" if it has no words."""


class TextToSpeech(ABC):
    """The base class of speech synthesizers. One instance serves many sessions at once."""

    async def prepare(self) -> None:  # noqa: B027
        """Find the API key or load the weights, before the first use."""

    @abstractmethod
    async def speak(self, text: str) -> Audio:
        """Synthesize one sentence, at any rate. It has its values in words and no Markdown."""


def download(repository: str, name: str, extra: str) -> Path:
    """Return the path of a Hugging Face file. Once it is cached, this needs no network."""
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
