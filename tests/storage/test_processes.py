"""Real processes on one database, and real kills."""

import signal
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.bank import Bank
from support.server import Answer

from grounded_agent import AgentSquad, SqlChatStorage

OPENING = """
import asyncio, os, sys
from support.bank import Bank
from grounded_agent import AgentSquad, SqlChatStorage
from grounded_agent.errors import NotPausedError
storage = SqlChatStorage(sys.argv[1])
"""
TALK = """
squad = AgentSquad(agents=[Bank(needs_approval=False).agent], storage=storage)
async def talk(session):
    for number in range(int(sys.argv[2]), int(sys.argv[3])):
        await squad.run(f"pay {number}", "u", str(session))
        print(session, number, flush=True)
async def main():
    await asyncio.gather(*map(talk, range(50)))
asyncio.run(main())
"""
DIE_IN_A_CALL = """
class Dying(Bank):
    async def pay(self, amount: int):
        if amount == 2:
            os.kill(os.getpid(), 9)
        return "The first is paid."
bank = Dying(needs_approval=False)
bank.tools[1].parallel = False
AgentSquad(agents=[bank.agent], storage=storage).run_sync("pay 1;pay 2", "u", "s")
"""
APPROVE = """
bank = Bank()
squad = AgentSquad(agents=[bank.agent], storage=storage)
paused = asyncio.run(squad.paused("u", "s"))
print("ready", flush=True)
input()
try:
    print(asyncio.run(squad.resume(paused, True, "u", "s")).text, bank.ran)
except NotPausedError:
    print("too late", bank.ran)
"""


def start(program, *arguments):
    command = [sys.executable, "-c", OPENING + program, *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, cwd=Path(__file__).parents[1], text=True, **pipes)


async def test_a_thousand_turns_from_two_processes_of_which_one_is_killed(database):
    with (
        start(TALK, database, 0, 15) as lives,
        start(TALK, database, 100, 110) as dies,
        ThreadPoolExecutor() as pool,
    ):
        survivors = pool.submit(lives.stdout.readlines)
        acknowledged = [dies.stdout.readline() for _ in range(250)]
        dies.kill()
        acknowledged += dies.stdout.readlines() + survivors.result()
    assert (lives.returncode, dies.returncode) == (0, -signal.SIGKILL)
    assert 1000 <= len(acknowledged) < 1250

    expected = defaultdict(list)
    for session, number in map(str.split, acknowledged):
        expected[session, int(number) < 100].append(int(number))
    storage = SqlChatStorage(database)
    assert len(await storage.list_sessions("u")) == 50
    for (session, is_survivor), numbers in expected.items():
        turns = await storage.fetch_turns("u", session)
        turns = [turn for turn in turns if (int(turn.question[4:]) < 100) == is_survivor]
        # The killed process may have saved one more turn than it could acknowledge.
        assert len(numbers) <= len(turns) <= len(numbers) + (not is_survivor)
        for turn, number in zip(turns, numbers, strict=False):
            question, call, output, answer = turn.messages
            assert (question.text, answer.text) == (f"pay {number}", "Paid.")
            assert call.tool_calls[0].arguments == {"amount": number}
            assert f'"paid_eur": {number},' in output.tool_outputs[0].content


async def test_after_a_kill_the_calls_are_on_record_for_every_provider(database, server):
    with start(DIE_IN_A_CALL, database) as process:
        assert process.wait() == -signal.SIGKILL
    server.respond = lambda request: Answer(["Hello."])
    for provider in ("anthropic", "openai-chat", "openai-responses", "bedrock"):
        agent = Bank(gatherer=f"{provider}:m").agent
        await AgentSquad(agents=[agent], storage=SqlChatStorage(database)).run("Well?", "u", "s")
        first, second = [item[2] for item in server.requests[-1].items if item[0] == "output"]
        assert first == "The first is paid." and "may still have taken effect" in second


async def test_two_new_processes_approve_at_once(database):
    await AgentSquad(agents=[Bank().agent], storage=SqlChatStorage(database)).run(
        "balance;pay 5", "u", "s"
    )
    with start(APPROVE, database) as one, start(APPROVE, database) as other:
        assert one.stdout.readline() == other.stdout.readline() == "ready\n"
        for process in (one, other):
            print(file=process.stdin, flush=True)
        said = sorted([one.stdout.read(), other.stdout.read()])
    assert said == ["Paid. ['pay 5 as u']\n", "too late []\n"]
