"""Speech-to-text and text-to-speech through OpenAI's audio API, or a compatible server."""

from typing import Any

from grounded_agent.models.model import DEFAULT_TIMEOUT
from grounded_agent.models.openai_chat import OpenAIChatModel
from grounded_agent.voice.audio import Audio
from grounded_agent.voice.speech import SpeechToText, TextToSpeech

RATE = 24_000


class _OpenAIAudio:
    def __init__(
        self,
        model_id: str,
        *,
        api_key: str | None = None,
        base_url: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        **options: Any,
    ) -> None:
        """Configure the client. `options` are request fields, such as `language` or `voice`."""
        self._provider = openai_provider(model_id, api_key, base_url)
        self._options = {"model": model_id, "timeout": timeout, **options}

    async def prepare(self) -> None:
        await self._provider.prepare()


class OpenAITranscriber(_OpenAIAudio, SpeechToText):
    async def transcribe(self, audio: Audio) -> str:
        client, file = await self._provider.client(), ("utterance.wav", audio.wav(), "audio/wav")
        with self._provider.failures():
            heard = await client.audio.transcriptions.create(file=file, **self._options)
        return str(getattr(heard, "text", heard) or "")


class OpenAISpeech(_OpenAIAudio, TextToSpeech):
    async def speak(self, text: str) -> Audio:
        client, options = await self._provider.client(), {"voice": "alloy", **self._options}
        with self._provider.failures():
            speech = await client.audio.speech.create(input=text, response_format="pcm", **options)
        return Audio(speech.content, RATE)


def openai_provider(model_id: str, api_key: str | None, base_url: str | None) -> OpenAIChatModel:
    """Return a chat model that is used only for its OpenAI client and its error mapping."""
    provider = OpenAIChatModel(model_id, api_key=api_key, base_url=base_url)
    provider.name = f"openai:{model_id}"
    return provider
