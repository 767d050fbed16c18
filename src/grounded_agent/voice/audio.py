"""Sound, as 16-bit mono samples."""

import io
import os
import wave
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import soxr
from numpy.typing import NDArray

from grounded_agent.errors import AudioError
from grounded_agent.extras import import_extra

MIN_RATE, MAX_RATE = 8000, 384_000
MAX_FILE_SECONDS = 600
FULL_SCALE = 32768


@dataclass(frozen=True)
class Audio:
    pcm: bytes = field(repr=False)
    """Little-endian."""
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.pcm) // 2 / self.rate

    @property
    def samples(self) -> NDArray[np.float32]:
        """From -1 to 1."""
        whole = np.frombuffer(self.pcm, "<i2", len(self.pcm) // 2)
        return whole.astype(np.float32) / np.float32(FULL_SCALE)

    @classmethod
    def of(cls, samples: NDArray[Any], rate: int) -> Self:
        scaled = np.rint(np.clip(np.nan_to_num(samples), -1, 1) * FULL_SCALE)
        return cls(np.minimum(scaled, FULL_SCALE - 1).astype("<i2").tobytes(), rate)

    def at(self, rate: int) -> Self:
        if rate == self.rate:
            return self
        return self.of(soxr.resample(self.samples, self.rate, rate), rate)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """A WAV file of any rate, depth and number of channels. FLAC, Ogg and MP3 work too."""
        soundfile = import_extra("soundfile", "voice")
        try:
            with Path(path).expanduser().open("rb") as stream, soundfile.SoundFile(stream) as sound:
                if not MIN_RATE <= sound.samplerate <= MAX_RATE:
                    raise AudioError(
                        f"The rate of {path} must be from {MIN_RATE} to {MAX_RATE} Hz."
                    )
                if sound.frames > MAX_FILE_SECONDS * sound.samplerate:
                    raise AudioError(f"{path} is longer than {MAX_FILE_SECONDS} s.")
                channels, rate = sound.read(dtype="float32", always_2d=True), sound.samplerate
        except OSError as error:
            raise AudioError(f"{path} cannot be read: {error.strerror}.") from error
        except soundfile.SoundFileError as error:
            raise AudioError(f"{path} is not audio, or is damaged. Give a WAV file.") from error
        # The loudest channel. In a mean, a silent one would halve it and an inverted one erase it.
        return cls.of(channels[:, np.nansum(np.abs(channels), axis=0).argmax()], rate)

    def wav(self) -> bytes:
        with wave.open(file := io.BytesIO(), "wb") as writer:
            writer.setparams((1, 2, self.rate, 0, "NONE", ""))
            writer.writeframes(self.pcm)
        return file.getvalue()
