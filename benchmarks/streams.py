"""The memory of one `serve` process with many streams at once (Linux): python benchmarks/streams.py

The model is scripted, and no tool returns until every turn is in it. Turns are saved to SQLite.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx2

from grounded_agent import (
    AgentSquad,
    AgentTool,
    GroundedAgent,
    SqlChatStorage,
    ToolCall,
    ToolContext,
)
from grounded_agent.server import User
from grounded_agent.testing import ScriptedModel

STREAMS = 500
everyone = asyncio.Barrier(STREAMS)


async def balance(who: ToolContext) -> dict:
    await everyone.wait()
    return {"balance_eur": int(who.user_id)}


def respond(request):
    last = request.messages[-1]
    if not request.tools:
        return f"You have €{last.text.partition('balance_eur')[2].split()[1]}."
    return "DONE" if last.tool_outputs else ToolCall("balance")


async def user(request) -> User:
    return User(request.headers["user"])


agent = GroundedAgent(
    gatherer=ScriptedModel(respond), tools=[AgentTool(func=balance, timeout=None)]
)
# All the saves queue at once, which takes long on a slow disk.
storage = SqlChatStorage(os.environ.get("STREAMS_DB", ":memory:"), timeout=120)
squad = AgentSquad(agents=[agent], storage=storage)


async def right_replies(url: str) -> int:
    """How many streams were whole, and held their own user's balance."""
    body = {
        "threadId": "t",
        "runId": "r",
        "messages": [{"id": "1", "role": "user", "content": "Balance?"}],
    }

    async def is_right(number: int) -> bool:
        response = await client.post("agent", json=body, headers={"user": str(number)})
        events = [json.loads(line) for line in re.findall(r"^data: (.*)", response.text, re.M)]
        text = "".join(e["delta"] for e in events if e["type"] == "TEXT_MESSAGE_CONTENT")
        return text == f"You have €{number}." and events[-1]["type"] == "RUN_FINISHED"

    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
    async with httpx2.AsyncClient(
        base_url=url, limits=limits, timeout=300, trust_env=False
    ) as client:
        return sum(await asyncio.gather(*map(is_right, range(STREAMS))))


def peak_megabytes(pid: int) -> int:
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1000


if __name__ == "__main__":
    serve = [sys.executable, "-m", "grounded_agent", "serve", f"{__file__}:squad", "--port", "0"]
    with tempfile.TemporaryDirectory() as folder:
        serve += ["--authenticate", f"{__file__}:user"]
        os.environ["STREAMS_DB"] = f"{folder}/chat.db"
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().split()[-1]
                idle, start = peak_megabytes(server.pid), time.perf_counter()
                right = asyncio.run(right_replies(url))
                seconds, peak = time.perf_counter() - start, peak_megabytes(server.pid)
            finally:
                server.terminate()
    print(
        f"{right} of {STREAMS} right in {seconds:.1f} s. Memory: {idle} MB idle, {peak} MB at most"
    )
