import asyncio
import sys

import numpy as np
import pytest
from support.calls import RATE

from grounded_agent.voice import Piper


@pytest.fixture(scope="session")
def question():
    if sys.version_info >= (3, 15):
        pytest.importorskip("piper", reason="Piper needs onnxruntime, which has no wheel for 3.15")
    return asyncio.run(Piper().speak("How much are the Halo headphones?")).at(RATE)


@pytest.fixture(scope="session")
def speech(question):
    """Real speech for the real detector, which starts with its first sound."""
    return question.pcm[2 * int(np.argmax(np.abs(question.samples) > 0.02)) :]
