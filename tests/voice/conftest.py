import asyncio
import json
import sys

import numpy as np
import pytest
from support.calls import RATE

from grounded_agent.voice import Piper


@pytest.fixture(scope="session")
def steady_voice(tmp_path_factory):
    """The path of the default voice, less the random noise that makes each recording differ."""
    if sys.version_info >= (3, 15):
        pytest.importorskip("piper", reason="Piper needs onnxruntime, which has no wheel for 3.15")
    model, settings = Piper()._files()
    config = json.loads(settings.read_text())
    config["inference"] |= {"noise_scale": 0, "noise_w": 0}
    path = tmp_path_factory.mktemp("voice") / "steady.onnx"
    path.symlink_to(model)
    path.with_suffix(".onnx.json").write_text(json.dumps(config))
    return path


@pytest.fixture(scope="session")
def question(steady_voice):
    return asyncio.run(Piper(steady_voice).speak("How much are the Halo headphones?")).at(RATE)


@pytest.fixture(scope="session")
def speech(question):
    """Real speech for the real detector, which starts with its first sound."""
    return question.pcm[2 * int(np.argmax(np.abs(question.samples) > 0.02)) :]
