"""Real speech models, files, the command, and OpenAI's audio API through its SDK."""

import asyncio
import importlib
import re
from pathlib import Path

import numpy as np
import pytest
import soundfile
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from support.calls import Hears, Letters, all_events, sound_of, spoken
from support.command import COMMAND, run
from support.server import Answer
from support.serving import serving
from support.shop import shop
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve

from grounded_agent.cli.voice import AudioDevice
from grounded_agent.errors import ModelAuthenticationError
from grounded_agent.voice import (
    Audio,
    OpenAISpeech,
    OpenAITranscriber,
    Piper,
    VoiceSession,
    Whisper,
)

pytestmark = pytest.mark.downloads


def voice(*arguments, **options):
    return run([*COMMAND, "voice", *map(str, arguments)], **options)


def test_a_spoken_question_gets_the_catalogue_s_price_aloud_and_no_other(
    question, steady_voice, server, tmp_path
):
    (tmp_path / "q.wav").write_bytes(question.wav())
    search = Answer(calls=[("a", "search_products", '{"query": "Halo"}')])
    server.script(search, "DONE", "The Halo costs €45.00.", "The **Halo** costs €89.00.")
    files = ["--input", "q.wav", "--output", "a.wav"]
    code, out, err = voice(
        "--model", "openai:m", "--tts", f"piper:{steady_voice}", *files, cwd=tmp_path
    )
    assert code == 0, err
    assert re.fullmatch(r"(?i)you> How much .* headphones.\nThe \*\*Halo\*\* costs €89.00.\n", out)
    heard = asyncio.run(Whisper().transcribe(Audio.read(tmp_path / "a.wav")))
    assert re.findall(r"\d\d", heard) == ["89"] or "eighty-nine" in heard, heard


async def test_the_test_voice_gives_the_same_recording_each_time(steady_voice):
    first, second = [await Piper(steady_voice).speak("The Halo costs 89 euros.") for _ in range(2)]
    assert first.pcm == second.pcm and len(first.pcm) > 20_000


@pytest.mark.parametrize("rate", [8000, 22_050, 44_100, 96_000])
@pytest.mark.parametrize("depth", ["PCM_16", "PCM_24", "FLOAT"])
@pytest.mark.parametrize("channels", [[1], [1, 1], [0, 1], [1, -1]])
def test_any_usual_wav_is_the_same_sound(question, rate, depth, channels, tmp_path):
    soundfile.write(tmp_path / "q.wav", np.outer(question.at(rate).samples, channels), rate, depth)
    read, clean = Audio.read(tmp_path / "q.wav").at(8000).samples, question.at(8000).samples
    assert np.abs(read[:10_000] - clean[:10_000]).max() < 0.05


def test_what_stops_the_command(question, tmp_path):
    (tmp_path / "notes.wav").write_text("These are my notes.")
    (tmp_path / "q.wav").write_bytes(question.wav())
    causes = {
        "is not audio": ["--input", "notes.wav", "--output", "a.wav"],
        "is also an input": ["--input", "q.wav", "--output", "./q.wav"],
        "--tts must be": ["--tts", "openai"],
    }
    if not Path("/dev/snd").exists():
        causes["pass --input and --output"] = []
    for cause, arguments in causes.items():
        code, _, err = voice(*arguments, cwd=tmp_path)
        assert (code, err.count("\n")) == (2, 1) and cause in err


async def test_the_sound_card_plays_what_is_queued_and_can_be_deaf_meanwhile():
    device, outgoing = AudioDevice(24_000, is_half_duplex=True), bytearray(4)
    frames = device.frames()
    waiting = asyncio.ensure_future(anext(frames))
    await asyncio.sleep(0)
    device._callback(b"mine", outgoing)
    device.play(b"abcdef")
    device._callback(b"echo", outgoing)
    assert (await waiting, await anext(frames), outgoing) == (b"mine", bytes(4), b"abcd")
    device.stop_playback()
    device._callback(b"echo", outgoing)
    assert outgoing == bytes(4)
    await frames.aclose()


async def test_openai_s_audio_api(speech):
    async def transcriptions(request):
        if request.headers["authorization"] != "Bearer dummy":
            return JSONResponse({"error": {"message": "Wrong key"}}, 401)
        async with request.form() as form:
            assert (form["model"], form["language"], await form["file"].read(4)) == (
                "ears",
                "en",
                b"RIFF",
            )
        return JSONResponse({"text": "Where is order 1042?"})

    async def speak(request):
        asked = await request.json()
        assert (asked["response_format"], asked["voice"]) == ("pcm", "marin")
        return Response(sound_of(asked["input"]))

    routes = {"/audio/transcriptions": transcriptions, "/audio/speech": speak}
    with serving(
        Starlette(routes=[Route(*route, methods=["POST"]) for route in routes.items()])
    ) as url:
        stt = OpenAITranscriber("ears", api_key="dummy", base_url=url, language="en")
        tts = OpenAISpeech("mouth", api_key="dummy", base_url=url, voice="marin")
        events = await all_events(VoiceSession(shop, stt=stt, tts=tts), speech)
        assert spoken(events).startswith("Order one zero four two will arrive on")
        with pytest.raises(ModelAuthenticationError):
            await OpenAITranscriber("ears", api_key="wrong", base_url=url).transcribe(
                Audio(speech, 24_000)
            )


async def test_the_bridge_example(question, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    bridge = importlib.import_module("voice_bridge")
    for name, part in {"shop": shop, "stt": Hears("Hi"), "tts": Letters()}.items():
        monkeypatch.setattr(bridge, name, part)
    async with (
        serve(bridge.call, "127.0.0.1", 0) as server,
        connect(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", proxy=None) as phone,
    ):
        await phone.send(question.at(8000).pcm + bytes(16_000))
        messages = [await phone.recv()]
        while "done" not in str(messages[-1]):
            messages.append(await phone.recv())
    assert "Hello!" in messages[1] and len(b"".join(messages[2:-1])) == 4480
