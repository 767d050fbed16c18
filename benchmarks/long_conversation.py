"""What a "Thanks" costs after many turns, each of which had a 10 kB result.

    python benchmarks/long_conversation.py

The model is scripted, so the time is all the framework's. The "Thanks" turn calls no tool. Each
length of conversation has results of its own, and is given whole as the history.
"""

import asyncio
import json
import statistics
import time

from grounded_agent import AgentTool, GroundedAgent, ToolCall
from grounded_agent.testing import ScriptedModel

RESULT_CHARS = 10_000
REPEATS = 9
ANSWERS = {
    "no value": "You're welcome! Anything else I can help with?",
    "an earlier value": "You're welcome! The {name} costs €{price:.2f}.",
}


def product(n):
    name = "".join(chr(97 + n // 26**place % 26) for place in range(4)).title()
    return {"sku": f"SK-{n:06}", "name": f"{name}o Lamp", "price": 5 + n / 4, "stock": n % 50}


def page(number):
    size = RESULT_CHARS // len(json.dumps(product(9_999)) + ", ")
    return [product(n) for n in range(number * size, (number + 1) * size)]


async def turn(question, script, history, result=None):
    """The reply, and the milliseconds of CPU that it took in all threads."""
    tools = [AgentTool("search", func=lambda: result)]
    agent = GroundedAgent(gatherer=ScriptedModel(script), tools=tools)
    start = time.process_time()
    reply = await agent.run(question, history=history)
    spent = 1000 * (time.process_time() - start)
    assert reply.text == script[-1], reply.text
    return reply, spent


async def main():
    print(f"{'turns':>5}  {'the answer has':18}{'first ms':>10}{'median ms':>11}")
    for turns in (1, 10, 100):
        history = []
        for rows in map(page, range(turns, 2 * turns)):
            answer = "The {name} costs €{price:.2f}.".format(**rows[0])
            reply, _ = await turn("More?", [ToolCall("search"), "DONE", answer], history, rows)
            history += reply.messages
        for kind, answer in ANSWERS.items():
            script = [answer.format(**rows[0])]
            times = [(await turn("Thanks", script, history))[1] for _ in range(REPEATS)]
            print(f"{turns:5}  {kind:18}{times[0]:10.1f}{statistics.median(times):11.1f}")


if __name__ == "__main__":
    asyncio.run(main())
