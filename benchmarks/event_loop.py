"""How long a turn with a 10 MB result holds the event loop: python benchmarks/event_loop.py

CPU is the longest stretch of work on the loop's own thread. Wall is the longest that another task
waited, which includes the time for which a thread held the GIL. Replies are freed after the clock
stops, since it is their owner who lets go of them.
"""

import asyncio
import json
import tempfile
import time
from collections.abc import Awaitable, Callable
from typing import Any

from grounded_agent import (
    AgentSquad,
    AgentTool,
    ChainAgent,
    GroundedAgent,
    SqlChatStorage,
    ToolCall,
    ToolResult,
    UIPayload,
)
from grounded_agent.storage import TurnStorage
from grounded_agent.testing import ScriptedModel

ROWS = [
    {"name": f"Item {n}", "price_eur": 100 + n, "cost_eur": 41, "by": "Brightway", "sku": f"S-{n}"}
    for n in range(110_000)
]
SHAPES = {
    "list of dicts": ROWS,
    "dict with one list": {"total": len(ROWS), "rows": ROWS},
    "dict by key": {row["sku"]: row for row in ROWS},
    "one string": "Item 1 costs €101. " * 530_000,
    "JSON text": json.dumps(ROWS),
    "widget": ToolResult("", ROWS, UIPayload("ui://table", structured_content=ROWS)),
}


def shop(result: Any) -> GroundedAgent:
    model = ScriptedModel([ToolCall("export"), "DONE", "Here you are."])
    return GroundedAgent(gatherer=model, tools=[AgentTool("export", func=lambda: result)])


async def plain(result: Any) -> object:
    return await shop(result).run("Item 1?")


async def paused(result: Any, storage: TurnStorage | None = None) -> object:
    """A chain in a squad, which is paused, stored and resumed."""
    last = GroundedAgent(
        name="Last",
        gatherer=ScriptedModel([ToolCall("pay"), "DONE", "Here you are."]),
        tools=[AgentTool("pay", func=lambda: "Paid.", needs_approval=True)],
    )
    chain = ChainAgent(name="Chain", agents=[shop(result), last])
    squad = AgentSquad(agents=[chain], storage=storage)
    reply = await squad.run("Item 1?", "user", "session")
    return reply, await squad.resume(reply.paused, True, "user", "session")


async def paused_in_sqlite(result: Any) -> object:
    with tempfile.TemporaryDirectory() as folder:
        storage = SqlChatStorage(f"{folder}/chat.db")
        replies = await paused(result, storage)
        await storage.close()
    return replies


async def longest_hold(work: Awaitable[object]) -> tuple[float, float]:
    task = asyncio.ensure_future(work)
    cpu = wall = 0.0
    while not task.done():
        cpu_before, wall_before = time.thread_time(), time.perf_counter()
        await asyncio.sleep(0.001)
        cpu = max(cpu, time.thread_time() - cpu_before)
        wall = max(wall, time.perf_counter() - wall_before)
    task.result()
    return cpu, wall


async def main() -> None:
    turns: list[Callable[[Any], Awaitable[object]]] = [plain, paused, paused_in_sqlite]
    print(f"{'turn':18}{'result':20}{'CPU ms':>8}{'wall ms':>9}{'all CPU s':>11}")
    for turn in turns:
        await turn(ROWS[:3])  # loads what the first turn of a process loads
        for shape, result in SHAPES.items():
            start = time.process_time()
            cpu, wall = await longest_hold(turn(result))
            spent = time.process_time() - start
            print(f"{turn.__name__:18}{shape:20}{cpu * 1e3:8.0f}{wall * 1e3:9.0f}{spent:11.2f}")


if __name__ == "__main__":
    asyncio.run(main())
