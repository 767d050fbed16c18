"""The command, as processes."""

import socket
import sys
from pathlib import Path

import pytest
from support.command import COMMAND, run
from support.serving import Client, events_in, run_input, serve_command, text_in, until

TESTS = Path(__file__).parents[1]
SHOP = "support.shop:shop"
WAITING = """
import asyncio, pathlib
from grounded_agent import GroundedAgent, ToolCall
from grounded_agent.testing import ScriptedModel

async def wait():
    while not pathlib.Path("go").exists():
        await asyncio.sleep(0.01)

agent = GroundedAgent(gatherer=ScriptedModel([ToolCall("wait"), "DONE", "At last."]), tools=[wait])
"""


@pytest.fixture
def waiting(tmp_path):
    (tmp_path / "slow.py").write_text(WAITING)
    with serve_command("slow.py:agent", cwd=tmp_path) as process:
        yield process


def test_two_replicas_serve_one_conversation_in_turn(postgres):
    arguments = [SHOP, "--db", postgres.new_database()]
    with (
        serve_command(*arguments, cwd=TESTS) as a,
        serve_command(*arguments, cwd=TESTS) as b,
        Client(a.url) as one,
        Client(b.url) as two,
    ):
        shown = one.ask("Where is 1042?")
        refreshed = two.as_widget(
            shown, "tools/call", name="refresh_order", arguments={"order_id": "1042"}
        )
        assert events_in(refreshed)[-1]["result"]["structuredContent"]["status"] == "shipped"
        paused = two.ask("Cancel 1045")
        assert (
            text_in(events_in(one.answer(paused, True)))
            == "Order 1045 has been cancelled successfully."
        )
        assert two.answer(paused, True).status_code == 409
        assert len(two.get("threads/t").json()["turns"]) == 2


def test_five_hundred_streams_at_once():
    code, out, err = run([sys.executable, TESTS.parent / "benchmarks/streams.py"])
    assert (code, err) == (0, "") and out.startswith("500 of 500 right")


def test_sigterm_lets_a_running_turn_finish(waiting, tmp_path):
    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", int(waiting.url.rpartition(":")[2])))

    with (
        Client(waiting.url) as client,
        client.stream("POST", "agent", json=run_input("Hi")) as response,
    ):
        waiting.terminate()
        until(is_closed)
        (tmp_path / "go").touch()
        response.read()
    assert text_in(events_in(response)) == "At last." and waiting.wait() == 0


def test_what_stops_it_from_starting():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        causes = {
            "pass --token": ["--host", "0.0.0.0"],
            "in use": ["--port", str(taken.getsockname()[1])],
        }
        for cause, arguments in causes.items():
            code, _, err = run([*COMMAND, "serve", *arguments])
            assert (code, err.count("\n")) == (2, 1) and cause in err
