"""Many turns, a tenth of them faulty or cancelled: memory, open files, threads and tasks.

    python benchmarks/soak.py [TURNS]

The four hosted adapters take turns, 20 at once, against the tests' server in another process.
It reads /proc, so it needs Linux.
"""

import asyncio
import gc
import logging
import multiprocessing
import os
import re
import sys
import threading
import time
from collections import Counter, deque
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.server import Answer, Failure, Server

from grounded_agent import GroundedAgent, GroundedAgentError, ToolContext
from grounded_agent.models.names import PROVIDERS

FAULTS = [429, 500, "cut", "end", "error", "garbage", "stall", "cancel"]
HOSTED = ["anthropic", "openai-chat", "openai-responses", "bedrock"]
AT_ONCE, TIMEOUT = 20, 3


def fault_of(number):
    """The fault of each tenth turn, and its role."""
    count = number // 10
    role = "gatherer" if count // len(FAULTS) % 2 else "presenter"
    return (None, None) if number % 10 else (FAULTS[count % len(FAULTS)], role)


def respond(request):
    number = int(re.search(r"lamp (\d+)", request.items[0][1])[1])
    if request.tools and request.items[-1][0] != "output":
        return Answer(calls=[("a", "price", f'{{"number": {number}}}')])
    text = [f"It costs €{number}", ".50. Is that ", "all?"]
    fault, role = fault_of(number)
    if role != ("gatherer" if request.tools else "presenter"):
        return "DONE" if request.tools else Answer(text)
    if isinstance(fault, int):
        return Failure(fault)
    return Answer(text, fault="stall" if fault == "cancel" else fault)


def serve(urls):
    server = Server()
    server.respond, server.requests = respond, deque(maxlen=1)
    urls.put(server.url)
    server.serve_forever()


def price(number: int, turn: ToolContext) -> dict:
    turn.context.append(number)
    return {"name": f"Lamp {number}", "price_eur": number + 0.5}


async def one(agent, number):
    runs, is_cancelled = [], fault_of(number)[0] == "cancel"
    try:
        async with asyncio.timeout(TIMEOUT / 2 if is_cancelled else None):
            reply = await agent.run(f"How much is lamp {number}?", context=runs)
    except (GroundedAgentError, TimeoutError) as error:
        assert fault_of(number)[0] and len(runs) <= 1, repr(error)
        return "cancelled" if is_cancelled else type(error).__name__
    assert (runs, reply.text) == ([number], f"It costs €{number}.50. Is that all?")
    return reply.outcome


def footprint():
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    files = len(list(Path("/proc/self/fd").iterdir()))
    return (
        f"{pages * os.sysconf('SC_PAGE_SIZE') / 1e6:.1f} MB, {len(gc.get_objects())} objects, "
        f"{files} open files, {threading.active_count()} threads, {len(asyncio.all_tasks())} tasks"
    )


async def main(turns):
    models = [PROVIDERS[provider]("m", timeout=TIMEOUT) for provider in HOSTED]
    agents = [GroundedAgent(gatherer=model, tools=[price]) for model in models]
    for agent in agents:
        await agent.prepare()
    endings, start = Counter(), time.monotonic()

    async def user(numbers):
        for number in numbers:
            agent = agents[number // (20 * len(FAULTS)) % len(agents)]  # each meets every fault
            endings.update([await one(agent, number)])

    for done in range(0, turns, tenth := turns // 10):
        numbers = iter(range(done, done + tenth))
        await asyncio.gather(*(user(numbers) for _ in range(AT_ONCE)))
        print(f"{done + tenth} turns, {time.monotonic() - start:.0f} s: {footprint()}", flush=True)
    print(dict(endings))


if __name__ == "__main__":
    logging.disable()
    urls = multiprocessing.Queue()
    multiprocessing.Process(target=serve, args=[urls], daemon=True).start()
    os.environ |= dict.fromkeys(
        ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "AWS_ENDPOINT_URL"], urls.get()
    )
    keys = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]
    os.environ |= dict.fromkeys(keys, "dummy")
    os.environ |= {"AWS_REGION": "eu-west-1", "AWS_MAX_ATTEMPTS": "1"}
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 20_000))
