"""The events that a voice session adds to those of its turns."""

from dataclasses import dataclass, field
from typing import Literal

from grounded_agent.types import Event


@dataclass(frozen=True)
class HeardEvent:
    """The transcript of one utterance by the user."""

    text: str
    type: Literal["heard"] = field(default="heard", init=False)


@dataclass(frozen=True)
class AudioEvent:
    """A frame of the reply's audio. Play it at once: it is sent just before it is due."""

    pcm: bytes = field(repr=False)
    type: Literal["audio"] = field(default="audio", init=False)


@dataclass(frozen=True)
class InterruptedEvent:
    """The user interrupted the reply. Drop any audio that has yet to be played."""

    heard: str
    """The part of the reply that the user heard."""
    type: Literal["interrupted"] = field(default="interrupted", init=False)


@dataclass(frozen=True)
class ErrorEvent:
    """An error for your log, not for the user. The session continues."""

    error: Exception
    type: Literal["error"] = field(default="error", init=False)


VoiceEvent = Event | HeardEvent | AudioEvent | InterruptedEvent | ErrorEvent
