"""What the gate adds to a turn, and how long large evidence holds up other turns.

python benchmarks/gate_speed.py
"""

import asyncio
import statistics
import time

from grounded_agent import AgentTool, GroundedAgent, ToolCall
from grounded_agent.testing import ScriptedModel

SENTENCES, TURNS = 10, 200


def rows(count):
    return [{"name": f"Lamp {n}", "sku": f"SK-{n:05}", "price": 20 + n / 4} for n in range(count)]


def agent(data, mode, **options):
    reply = [f"{row['sku']} costs €{row['price']:.2f}. " for row in data[:SENTENCES]]
    tool = AgentTool(name="search", func=lambda: data)
    gatherer = ScriptedModel(
        lambda request: "DONE" if request.discards_text else ToolCall("search")
    )
    presenter = ScriptedModel(lambda request: reply)
    return GroundedAgent(
        gatherer=gatherer, presenter=presenter, tools=[tool], on_ungrounded=mode, **options
    )


async def seconds(shop):
    start = time.perf_counter()
    reply = await shop.run("Any lamps?")
    assert reply.outcome in ("grounded", "unchecked"), reply
    return time.perf_counter() - start


async def longest_stall(shop):
    """The longest that a task which wakes every millisecond has to wait during one turn."""
    turn, stalls = asyncio.create_task(seconds(shop)), []
    while not turn.done():
        start = time.perf_counter()
        await asyncio.sleep(0.001)
        stalls.append(time.perf_counter() - start)
    return max(stalls), turn.result()


async def main():
    on, off = (agent(rows(SENTENCES), mode) for mode in ("repair", "off"))
    await on.prepare()
    added = [await seconds(on) - await seconds(off) for _ in range(TURNS)]
    each = 1000 * statistics.median(added) / SENTENCES
    print(f"added for each sentence, indexing included: {each:.2f} ms")
    for mode in ("off", "repair"):
        # A megabyte as JSON. The gate has to find in it what this curator prints.
        shop = agent(
            rows(18_000), mode, curator=lambda calls: "\n".join(map(str, calls[0].result[:3000]))
        )
        stall, whole = await longest_stall(shop)
        print(f"1 MB, {mode}: longest stall {1000 * stall:.0f} ms, in a turn of {whole:.2f} s")


if __name__ == "__main__":
    asyncio.run(main())
