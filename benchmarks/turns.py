"""Whole turns, with a presenter whose answers were written offline.

    python benchmarks/turns.py [CASES.json ANSWERS.json] [--requests FILE] [--replies FILE]

Each request with no answer yet, first or repair, is written to `--requests`. Have a model answer
those, add its texts to the answers under the same keys, and run this again. It needs `tokenizers`.
"""

import argparse
import asyncio
import json
from collections import Counter
from datetime import datetime
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from grounded_agent import AgentTool, GroundedAgent, ToolCall
from grounded_agent.check.text.workings import without_workings
from grounded_agent.models import Model, ModelResponse
from grounded_agent.testing import ScriptedModel
from grounded_agent.types import ConversationMessage

HERE = Path(__file__).parent
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"


class UnansweredError(Exception):
    pass


class Replay(Model):
    """Gives the recorded answers to one question, and notes a request that has none."""

    name, is_hosted = "replay", True

    def __init__(self, key, answers, requests):
        self._key, self._answers, self._requests = key, answers, requests
        self.written = []

    async def stream(self, request):
        key = f"{self._key}/{len(self.written)}"
        if key not in self._answers:
            self._requests[key] = {"system": request.system, "user": request.messages[-1].text}
            raise UnansweredError
        self.written.append(self._answers[key])
        yield ModelResponse(ConversationMessage("assistant", self._answers[key]))


def tool_for(call):
    return AgentTool(
        name=call["name"],
        description=call["description"],
        properties={name: {} for name in call.get("arguments", {})},
        func=lambda **arguments: call["result"],
    )


def agent_for(case, presenter, **options):
    calls = [ToolCall(call["name"], call["arguments"]) for call in case["calls"]]
    tools = {call["name"]: call for call in case["other_tools"] + case["calls"]}
    return GroundedAgent(
        gatherer=ScriptedModel([*calls, "DONE"]),
        presenter=presenter,
        tools=list(map(tool_for, tools.values())),
        present_early=False,
        **options,
    )


def now_of(case):
    return datetime.fromisoformat(f"{case['today']}T10:00")


def load_tokenizer():
    return Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json")).compile()


async def turn(case, question, presenter):
    reply = await agent_for(case, presenter).run(question, now=now_of(case))
    assert [result.result for result in reply.tools] == [call["result"] for call in case["calls"]]
    return reply


async def main(arguments):
    cases = json.loads(arguments.cases.read_text("utf-8"))
    answers = json.loads(arguments.answers.read_text("utf-8"))
    requests, replies, tokens = {}, {}, Counter()
    tokenizer = load_tokenizer()
    for case in cases:
        for number, question in enumerate(case["questions"]):
            key = f"{case['domain']}/{number}"
            presenter = Replay(key, answers, requests)
            try:
                reply = await turn(case, question, presenter)
            except UnansweredError:
                continue
            failures = [c for held in reply.rejected for c in held.claims if not c.ok]
            replies[key] = {
                "question": question,
                "text": reply.text,
                "outcome": reply.outcome,
                "stopped": [f"{claim.rule}: {claim.reason}" for claim in failures],
                "doubts": [f"{claim.rule}: {claim.reason}" for claim in reply.doubts],
            }
            first, *repairs = presenter.written
            tokens["text"] += len(tokenizer.encode(without_workings(first)).ids)
            tokens["first"] += len(tokenizer.encode(first).ids)
            tokens["repairs"] += sum(len(tokenizer.encode(text).ids) for text in repairs)
    for path, data in ((arguments.requests, requests), (arguments.replies, replies)):
        if path:
            path.write_text(json.dumps(data, ensure_ascii=False, indent=1), "utf-8")

    print(f"{len(replies)} turns ended, and {len(requests)} requests wait for an answer")
    print(dict(Counter(reply["outcome"] for reply in replies.values())))
    print(f"with a doubt: {sum(bool(reply['doubts']) for reply in replies.values())}")
    if text := tokens["text"]:
        print(
            f"{text / len(replies):.1f} output tokens a reply. Workings add "
            f"{tokens['first'] / text - 1:.1%}, and repairs {tokens['repairs'] / text:.1%}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="?", default=HERE / "turn_cases.json")
    parser.add_argument("answers", type=Path, nargs="?", default=HERE / "turn_answers.json")
    parser.add_argument("--requests", type=Path, help="where to write unanswered requests")
    parser.add_argument("--replies", type=Path, help="where to write the replies, to read them")
    asyncio.run(main(parser.parse_args()))
