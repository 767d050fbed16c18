"""What a voice session reports, beside the events of its turns."""

from dataclasses import dataclass, field
from typing import Literal

from grounded_agent.types import Event


@dataclass(frozen=True)
class HeardEvent:
    text: str
    type: Literal["heard"] = field(default="heard", init=False)


@dataclass(frozen=True)
class AudioEvent:
    """Play it at once. It comes just ahead of its time."""

    pcm: bytes = field(repr=False)
    type: Literal["audio"] = field(default="audio", init=False)


@dataclass(frozen=True)
class InterruptedEvent:
    """Drop any audio that has yet to be played."""

    heard: str
    """As much of the reply as the user has heard."""
    type: Literal["interrupted"] = field(default="interrupted", init=False)


@dataclass(frozen=True)
class ErrorEvent:
    """The session goes on. The error is for your log, and not for the user."""

    error: Exception
    type: Literal["error"] = field(default="error", init=False)


VoiceEvent = Event | HeardEvent | AudioEvent | InterruptedEvent | ErrorEvent
