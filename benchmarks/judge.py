"""Score the check and a judge together on labelled replies.

    python benchmarks/judge.py FILE... --model NAME [--answers FILE] [--when doubt] [--sample N]
    python benchmarks/judge.py FILE... --answers FILE --requests FILE

The files and the figures are those of accuracy.py. Each reply that the check alone does not stop
goes through `Guard` in "flag" mode.

`--answers` keeps the judge's answers, as lines of {"id", "answer"}. With no model, each request
that has none is written to `--requests`, as {"id", "system", "user"}: have a batch service answer
those, add its answers, and run this again. A judge that gives no ruling stops a true reply, and
catches nothing.
"""

import argparse
import asyncio
import hashlib
import json
import logging
import random
from contextlib import aclosing
from pathlib import Path

from accuracy import check, is_wrong, keywords, outcomes, print_figures, read_cases

from grounded_agent import Guard, Judge
from grounded_agent.models import Model, ModelResponse
from grounded_agent.models.names import resolve_model
from grounded_agent.types import Claim, ConversationMessage, Report

NO_RULING = Claim(start=0, end=0, text="", kind="statement", verdict="unsupported")


class Recorded(Model):
    """Gives the recorded answer to a request. For another it asks the model, or notes it."""

    name, timeout = "recorded", None

    def __init__(self, model, path):
        self._model, self._path = model, path
        rows = read_cases(path) if path and path.exists() else []
        self._answers = {row["id"]: row["answer"] for row in rows}
        self.unanswered = {}

    async def stream(self, request):
        asked = {"system": request.system, "user": request.messages[0].text}
        key = hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:12]
        if key not in self._answers and self._model:
            await self._model.prepare()
            async with aclosing(self._model.stream(request)) as deltas:
                [done] = [delta async for delta in deltas if isinstance(delta, ModelResponse)]
            self._answers[key] = done.message.text
            if self._path:
                with self._path.open("a", encoding="utf-8") as file:
                    print(json.dumps({"id": key, "answer": done.message.text}), file=file)
        if key not in self._answers:
            self.unanswered[key] = {"id": key, **asked}
        yield ModelResponse(ConversationMessage("assistant", self._answers.get(key, "[]")))


def is_settled(case, report):
    """Whether the check alone has stopped it, so that no ruling could change its score."""
    return outcomes(case, report)["caught"] if is_wrong(case) else not report.ok


async def judged(cases, judge, at_once):
    guard, slots = Guard(on_ungrounded="flag", judge=judge), asyncio.Semaphore(at_once)

    async def one(case):
        async with slots:
            return await guard.run(lambda note: case["reply"], case["tools"], **keywords(case))

    return await asyncio.gather(*map(one, cases))


def print_scores(name, cases, alone, replies):
    """`replies` has those that the check did not settle, by their place among the cases."""
    both = list(alone)
    for at, reply in replies.items():
        is_closed = reply.outcome == "unchecked" and not is_wrong(cases[at])
        both[at] = Report(reply.claims + [NO_RULING] * is_closed, reply.doubts)
    print_figures(f"{name}, the check", cases, alone)
    print_figures(f"{name}, with the judge", cases, both)
    true = [at for at in replies if not is_wrong(cases[at])]
    print(
        f"{name}: of {len(true)} true replies that pass the check, the judge is called for "
        f"{sum(replies[at].usage.model_calls > 0 for at in true)} and stops "
        f"{sum(not both[at].ok for at in true)}. It gives no ruling on "
        f"{sum(reply.outcome == 'unchecked' for reply in replies.values())} of {len(replies)}"
    )


async def main(arguments):
    model = Recorded(arguments.model and resolve_model(arguments.model), arguments.answers)
    judge = Judge(model, when=arguments.when, timeout=None)
    for path in arguments.files:
        cases = read_cases(path)
        cases = random.Random(0).sample(cases, min(arguments.sample or len(cases), len(cases)))
        before = len(model.unanswered)
        alone = [check(case) for case in cases]
        places = [at for at, case in enumerate(cases) if not is_settled(case, alone[at])]
        replies = await judged([cases[at] for at in places], judge, arguments.at_once)
        if waiting := len(model.unanswered) - before:
            print(f"{path.name}: {waiting} requests wait for an answer")
        else:
            print_scores(path.name, cases, alone, dict(zip(places, replies, strict=True)))
    if arguments.requests:
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in model.unanswered.values())
        arguments.requests.write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--model", help="the judge, such as anthropic:ID")
    parser.add_argument("--answers", type=Path, help="keeps the judge's answers")
    parser.add_argument("--requests", type=Path, help="where to write unanswered requests")
    parser.add_argument("--when", choices=["always", "doubt"], default="always")
    parser.add_argument("--sample", type=int, metavar="N", help="so many cases of each file")
    parser.add_argument("--at-once", type=int, default=4, metavar="N", help="calls side by side")
    arguments = parser.parse_args()
    if not (arguments.model or arguments.answers or arguments.requests):
        parser.error("give --model, --answers or --requests")
    if missing := [str(path) for path in arguments.files if not path.is_file()]:
        parser.error(f"missing: {', '.join(missing)}")
    logging.disable()  # each answer that is no ruling is counted instead
    asyncio.run(main(arguments))
