"""Measure one framework once, in its own environment, and print the figures as JSON.

python measure.py PORT MODULE[:KIND] MEASURE...
"""

import asyncio
import importlib
import itertools
import json
import os
import statistics
import sys
import time
from functools import partial

import scenario

REPLIES = {budget: "".join(scenario.reply(budget)) for budget in scenario.BUDGETS}
budgets = itertools.cycle(scenario.BUDGETS)


async def one(turn):
    """The seconds to the first whole sentence of a turn whose reply must be right."""
    budget, text, first = next(budgets), "", None
    sentence = REPLIES[budget].index(". ") + 1
    start = time.perf_counter()
    async for piece in turn(scenario.question(budget)):
        text += piece
        if first is None and len(text) >= sentence:
            first = time.perf_counter() - start
    assert text == REPLIES[budget], text
    return first


async def start_up(build):
    """Milliseconds from before the imports to the end of the first turn."""
    start = time.perf_counter()
    await one(build("0/0", scenario.tools(1), []))
    return 1000 * (time.perf_counter() - start)


async def cpu(build, tools=1, messages=0, pace="0/0", turns=100):
    """Milliseconds of the process's CPU time a turn. By default each reply comes in one piece."""
    turn = build(pace, scenario.tools(tools), scenario.history(messages))
    for _ in range(turns // 5):
        await one(turn)
    start = time.process_time()
    for _ in range(turns):
        await one(turn)
    return 1000 * (time.process_time() - start) / turns


async def throughput(build):
    """Turns a second with 200 users, who each ask three times. A model call takes 50 ms."""
    turn = build("50/0", scenario.tools(1), [])

    async def user(turns):
        for _ in range(turns):
            await one(turn)

    await asyncio.gather(*(user(1) for _ in range(200)))
    start = time.perf_counter()
    await asyncio.gather(*(user(3) for _ in range(200)))
    return 600 / (time.perf_counter() - start)


async def first_sentence(build):
    """Milliseconds, at 400 ms to the first token and 50 tokens a second."""
    turn = build("400/20", scenario.tools(1), [])
    await one(turn)
    return 1000 * statistics.median([await one(turn) for _ in range(3)])


MEASURES = {
    "start_up": start_up,
    "cpu": cpu,
    "cpu_large": partial(cpu, tools=10, messages=40),
    "cpu_paced": partial(cpu, pace="2/2", turns=25),
    "throughput": throughput,
    "first_sentence": first_sentence,
}


async def main(port, subject, *measures):
    module, *kind = subject.split(":")

    def build(pace, tools, history):
        url = f"http://127.0.0.1:{port}/{pace}"
        return importlib.import_module(module).build(url, tools, history, *kind)

    print(json.dumps({name: await MEASURES[name](build) for name in measures}), flush=True)
    os._exit(0)  # the frameworks' clients are still open, and would complain


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
