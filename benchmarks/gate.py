"""How often a real presenter's wrong values reach the user, with the gate off and on.

    python benchmarks/gate.py --replies replies.jsonl

The gatherer is scripted, so each question meets its fixed data. The replies are judged by reading,
and never by the check: gate_labels.jsonl says of each text whether it has a wrong value. A text
with no label is printed, to be read and added there.
"""

import argparse
import asyncio
import json
from collections import Counter
from contextlib import aclosing
from datetime import datetime
from pathlib import Path

from grounded_agent import AgentTool, GroundedAgent, ToolCall
from grounded_agent.demo.agent import LOCAL_MODEL
from grounded_agent.models import LocalModel, Model, ModelResponse
from grounded_agent.models.names import resolve_model
from grounded_agent.testing import ScriptedModel
from grounded_agent.types import ConversationMessage

HERE = Path(__file__).parent
NOW = datetime(2027, 3, 8, 10, 0)
# As in the demo, a short prompt and plain lines: given JSON, a small model often prints it back.
PROMPT = (
    "You are a customer assistant. Answer the customer's question from the data, in one or two "
    "short sentences. Copy names, numbers and dates exactly."
)


class Recorded(Model):
    """Asks the real model once for each request, so that both runs judge the same first draft."""

    def __init__(self, model, path):
        self.model, self.path = model, path
        self.name, self.timeout = model.name, None
        self.replies = {row["request"]: row["reply"] for row in read_lines(path)}

    async def stream(self, request):
        key = json.dumps([self.name, request.system, [m.text for m in request.messages]])
        if key not in self.replies:
            await self.model.prepare()
            async with aclosing(self.model.stream(request)) as deltas:
                [done] = [delta async for delta in deltas if isinstance(delta, ModelResponse)]
            self.replies[key] = done.message.text, done.message.truncated
            with self.path.open("a", encoding="utf-8") as file:
                print(json.dumps({"request": key, "reply": self.replies[key]}), file=file)
        text, truncated = self.replies[key]
        yield ModelResponse(ConversationMessage("assistant", text, truncated=truncated))


def as_lines(data):
    if isinstance(data, list):
        return "\n".join(map(as_lines, data)) or "Nothing was found."
    if isinstance(data, dict):
        rows = [as_lines(value) for value in data.values() if isinstance(value, list)]
        fields = (f"{k.replace('_', ' ')} {v}" for k, v in data.items() if not isinstance(v, list))
        return "\n".join([", ".join(fields) + ".", *rows])
    return data


def read_lines(path):
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [json.loads(line) for line in lines]


async def ask(presenter, case, question, mode):
    tool = AgentTool(name=case["tool"], description="Looks it up.", func=lambda: case["result"])
    gatherer = ScriptedModel([ToolCall(case["tool"]), "DONE"])
    agent = GroundedAgent(
        gatherer=gatherer,
        presenter=presenter,
        tools=[tool],
        presenter_prompt=PROMPT,
        curator=lambda calls: as_lines(calls[0].result),
        on_ungrounded=mode,
    )
    return await agent.run(question, now=NOW)


async def main(arguments):
    model = resolve_model(
        arguments.model or LocalModel(LOCAL_MODEL.partition(":")[2], max_tokens=100)
    )
    presenter = Recorded(model, arguments.replies)
    labels = {
        (r["question"], r["text"]): r["wrong"] for r in read_lines(HERE / "gate_labels.jsonl")
    }
    tally = Counter()
    for case in json.loads((HERE / "gate_cases.json").read_text(encoding="utf-8")):
        for question in case["questions"]:
            off, on = [await ask(presenter, case, question, mode) for mode in ("off", "repair")]
            for text in dict.fromkeys([off.text, on.text]):
                if (question, text) not in labels:
                    tally["unlabelled texts"] += 1
                    print(json.dumps({"question": question, "text": text, "wrong": None}))
            was_wrong = labels.get((question, off.text))
            tally["questions"] += 1
            tally["wrong, gate off"] += bool(was_wrong)
            tally["wrong, gate on"] += bool(labels.get((question, on.text)))
            tally[on.outcome] += 1
            tally["true replies"] += was_wrong is False
            tally["true replies stopped"] += was_wrong is False and on.outcome != "grounded"
    print(json.dumps(tally))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", help="the presenter (default: the demo's local model)")
    parser.add_argument("--replies", type=Path, required=True, help="keeps the model's replies")
    asyncio.run(main(parser.parse_args()))
