"""The two speech parts of a cascade. One instance of each serves many sessions at once."""

from abc import ABC, abstractmethod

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
