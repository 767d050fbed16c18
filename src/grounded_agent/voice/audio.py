"""Audio clips, with resampling and file conversion."""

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
    """A clip of 16-bit little-endian mono samples, at `rate` samples a second."""

    pcm: bytes = field(repr=False)
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.pcm) // 2 / self.rate

    @property
    def samples(self) -> NDArray[np.float32]:
        """The samples as floats from -1 to 1."""
        whole = np.frombuffer(self.pcm, "<i2", len(self.pcm) // 2)
        return whole.astype(np.float32) / np.float32(FULL_SCALE)

    @classmethod
    def of(cls, samples: NDArray[Any], rate: int) -> Self:
        """Make a clip from float samples between -1 and 1."""
        scaled = np.rint(np.clip(np.nan_to_num(samples), -1, 1) * FULL_SCALE)
        return cls(np.minimum(scaled, FULL_SCALE - 1).astype("<i2").tobytes(), rate)

    def at(self, rate: int) -> Self:
        """Return the clip resampled to `rate`."""
        if rate == self.rate:
            return self
        return self.of(soxr.resample(self.samples, self.rate, rate), rate)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """Read a WAV file of any rate, depth and number of channels, or FLAC, Ogg or MP3."""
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
        # Take the loudest channel: in a mean, a silent one halves it and an inverted one erases it.
        return cls.of(channels[:, np.nansum(np.abs(channels), axis=0).argmax()], rate)

    def wav(self) -> bytes:
        with wave.open(file := io.BytesIO(), "wb") as writer:
            writer.setparams((1, 2, self.rate, 0, "NONE", ""))
            writer.writeframes(self.pcm)
        return file.getvalue()
