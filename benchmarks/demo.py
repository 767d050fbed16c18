"""Ask the demo shop its benchmark questions: python benchmarks/demo.py [--model NAME] [--set SET]

A question is right if the gatherer called only tools that fit it, or none where none fits. It is
found if, besides, the feed holds the record that was asked about.
"""

import argparse
import asyncio
import json
import resource
import statistics
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from grounded_agent import GroundedAgent, GroundedAgentError, Reply
from grounded_agent.demo import shop
from grounded_agent.types import ConversationMessage

QUESTIONS = Path(__file__).with_name("demo_questions.jsonl")


@dataclass(frozen=True)
class Score:
    set: str
    kind: str
    right: bool
    found: bool
    seconds: float


def score(case: dict, reply: Reply | None, seconds: float) -> Score:
    called = {result.name for result in reply.tools} if reply else {"(the turn failed)"}
    right = called <= set(case["tools"]) and bool(called) == bool(case["tools"])
    found = right and (case["finds"] or "") in (reply.feed or "")
    return Score(case["set"], case["kind"], right, found, seconds)


async def ask(agent: GroundedAgent, cases: list[dict]) -> list[Score]:
    await agent.prepare()
    histories: dict[int, list[ConversationMessage]] = defaultdict(list)
    scores = []
    for case in cases:
        history = histories[case["conversation"]]
        start = time.perf_counter()
        try:
            reply = await agent.run(case["question"], history=history)
        except GroundedAgentError as error:
            reply, shown = None, repr(error)
        else:
            history += reply.messages
            shown = f"{[(result.name, result.arguments) for result in reply.tools]} {reply.text!r}"
        scores.append(last := score(case, reply, time.perf_counter() - start))
        mark = "found" if last.found else "right" if last.right else "WRONG"
        print(f"{mark} {last.seconds:5.1f} s  {case['question']}\n      {shown}", flush=True)
    return scores


def report(scores: list[Score]) -> None:
    print(f"\n{'':12}{'questions':>10}{'right':>7}{'found':>7}{'median s':>10}")
    groups = defaultdict(list)
    for key in ("set", "kind"):
        for one in scores:
            groups[getattr(one, key)].append(one)
    for name, group in {**groups, "all": scores}.items():
        right, found = sum(s.right for s in group), sum(s.found for s in group)
        median = statistics.median(s.seconds for s in group)
        print(f"{name:12}{len(group):10}{right:7}{found:7}{median:10.1f}")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_bytes = peak if sys.platform == "darwin" else peak * 1024
    print(f"first turn {scores[0].seconds:.1f} s, peak memory {peak_bytes / 1e9:.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--set", choices=["tuning", "held-out"])
    arguments = parser.parse_args()
    cases = [json.loads(line) for line in QUESTIONS.read_text(encoding="utf-8").splitlines()]
    cases = [case for case in cases if arguments.set in (None, case["set"])]
    shop.on_ungrounded = "off"  # or else a nudge would hide a look-up that the gatherer skipped
    report(asyncio.run(ask(shop.with_model(arguments.model) if arguments.model else shop, cases)))
