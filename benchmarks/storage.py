"""The cost of a turn by the length of its session: python benchmarks/storage.py [POSTGRES_URL]"""

import asyncio
import statistics
import sys
import tempfile
import time
import uuid
from dataclasses import replace

from grounded_agent import AgentSquad, GroundedAgent, SqlChatStorage, ToolCall
from grounded_agent.storage import InMemoryChatStorage, TurnStorage
from grounded_agent.storage.conversation import Conversation
from grounded_agent.testing import ScriptedModel

LOADED = 10


def balance() -> dict:
    return {"balance_eur": 250}


async def load_time(storage: TurnStorage, count: int) -> float:
    user = uuid.uuid4().hex
    model = ScriptedModel([ToolCall("balance"), "DONE", "You have €250."])
    agent = GroundedAgent(gatherer=model, tools=[balance])
    await AgentSquad(agents=[agent], storage=storage).run("My balance?", user, "s")
    [turn] = await storage.fetch_turns(user, "s")
    for start in range(1, count, 500):
        batch = [replace(turn, id=str(n)) for n in range(start, min(start + 500, count))]
        await storage.save_turns(user, "s", batch)
    conversation, seconds = Conversation(storage, user, "s", LOADED), []
    for _ in range(200):
        start = time.perf_counter()
        await conversation.overview(LOADED)
        await conversation.history(agent.id)
        await conversation.paused()
        seconds.append(time.perf_counter() - start)
    await storage.delete_user(user)
    return statistics.median(seconds)


async def main(folder: str) -> None:
    stores = {"memory": InMemoryChatStorage(), "SQLite": SqlChatStorage(f"{folder}/chat.db")}
    if len(sys.argv) > 1:
        stores["PostgreSQL"] = SqlChatStorage(sys.argv[1])
    for name, storage in stores.items():
        for count in (10, 100_000):
            print(f"{name:11}{count:8} turns: {await load_time(storage, count) * 1000:.2f} ms")
        await storage.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(folder))
