"""From the end of speech to the first audio, by stage: python benchmarks/voice.py [--scripted]

A spoken question goes in at real speed. Whisper and Piper are real, and the demo shop runs on its
local model, or on a script. Turns are saved to SQLite.
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import aclosing

import numpy as np

from grounded_agent import AgentSquad, SqlChatStorage, ToolCall
from grounded_agent.demo import shop
from grounded_agent.models import Model
from grounded_agent.testing import ScriptedModel
from grounded_agent.voice import Piper, VoiceSession, Whisper
from grounded_agent.voice.vad import UtteranceDetector

RATE, FRAME = 24_000, 960
QUESTION = "How much are the Halo headphones?"
ANSWER = "The Halo Wireless Headphones cost €89.00. They are rated 4.6, and they are in stock."
MODELS = ("speech to text", "language model", "text to speech")

spans: list[tuple[str, float, float]] = []
moments: dict[str, float] = {}


def timed(stage, call):
    async def wrapped(*arguments):
        start = time.perf_counter()
        try:
            return await call(*arguments)
        finally:
            spans.append((stage, start, time.perf_counter()))

    return wrapped


class Timed(Model):
    timeout = None

    def __init__(self, model: Model) -> None:
        self.model, self.prepare = model, model.prepare

    async def stream(self, request):
        async with aclosing(self.model.stream(request)) as deltas:
            while (delta := await timed("language model", anext)(deltas, None)) is not None:
                yield delta


def script(request):
    if not request.tools:
        return ANSWER
    return (
        "DONE"
        if request.messages[-1].tool_outputs
        else ToolCall("search_products", {"query": "Halo"})
    )


def frame_that_ends(speech: bytes) -> int:
    """The first after which the wait for more speech is over."""
    detector, pcm = UtteranceDetector(RATE, 0.6), speech + bytes(FRAME * 100)
    starts = range(0, len(pcm), FRAME)
    return next(
        at for at in starts if any(s != "started" for s in detector.feed(pcm[at : at + FRAME]))
    )


async def one_call(session: VoiceSession, speech: bytes) -> dict[str, float]:
    spans.clear()
    moments.clear()
    last = frame_that_ends(speech)

    async def microphone():
        start, sent, again = time.perf_counter(), 0, None
        while "interrupted" not in moments:
            if again is None and "audio" in moments:
                again = sent + 25 * FRAME
            at = sent if again is None or sent < again else sent - again
            await asyncio.sleep(start + (sent + FRAME) / 2 / RATE - time.perf_counter())
            marks = {len(speech) // FRAME * FRAME: "silent", last: "waited", again: "speaks again"}
            if sent in marks:
                moments[marks[sent]] = time.perf_counter()
            yield speech[at : at + FRAME].ljust(FRAME, b"\0")
            sent += FRAME

    async with aclosing(session.run(microphone())) as events:
        async for event in events:
            moments.setdefault(event.type, time.perf_counter())
            if event.type in ("interrupted", "error"):
                break

    first = moments["audio"]
    seconds = {"end-of-speech wait": moments["waited"] - moments["silent"]}
    busy_until = moments["waited"]
    seconds |= dict.fromkeys(MODELS, 0.0)
    # While a sentence is synthesised the model writes on, and that time counts once.
    for stage, start, end in sorted(spans, key=lambda span: span[1]):
        end = min(end, first)
        seconds[stage] += max(0, end - max(start, busy_until))
        busy_until = max(busy_until, end)
    total = first - moments["silent"]
    barge_in = moments["interrupted"] - moments["speaks again"] + FRAME / 2 / RATE
    return seconds | {
        "our share": total - sum(seconds.values()),
        "in all": total,
        "barge-in": barge_in,
    }


async def main(is_scripted: bool, calls: int, folder: str) -> None:
    stt, tts = Whisper(), Piper()
    question = (await tts.speak(QUESTION)).at(RATE)
    loud = np.flatnonzero(np.abs(question.samples) > 0.02)
    speech = question.pcm[2 * loud[0] : 2 * loud[-1]]
    stt.transcribe, tts.speak = timed(MODELS[0], stt.transcribe), timed(MODELS[2], tts.speak)
    model = Timed(ScriptedModel(script) if is_scripted else shop.gatherer.model)
    squad = AgentSquad(agents=[shop.with_model(model)], storage=SqlChatStorage(f"{folder}/chat.db"))
    stages = defaultdict(list)
    for number in range(calls + 1):
        seconds = await one_call(VoiceSession(squad, stt=stt, tts=tts, rate=RATE), speech)
        for stage, value in seconds.items() if number else ():  # the first call fills the caches
            stages[stage].append(value * 1000)
    for stage, values in stages.items():
        print(f"{stage:20}median {statistics.median(values):7.0f} ms, at most {max(values):7.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scripted", action="store_true")
    parser.add_argument("--calls", type=int, default=9)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(arguments.scripted, arguments.calls, folder))
