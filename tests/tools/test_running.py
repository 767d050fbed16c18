import asyncio
import json
import sqlite3
import sys
import threading
from collections import namedtuple
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import count

import numpy
import pytest
from pydantic import BaseModel
from support.turns import all_text, one_call, price, scripted

from grounded_agent import AgentTool, AgentTools, ToolCall, ToolError, ToolResult, UIPayload
from grounded_agent.tools import AgentToolCallbacks

CARD = UIPayload("ui://card", meta={"token": "secret"})


@dataclass
class Line:
    total: Decimal
    day: date


class Invoice(BaseModel):
    lines: list[Line]


def database_row():
    with closing(sqlite3.connect(":memory:")) as db:
        db.row_factory = sqlite3.Row
        return db.execute("select 1 as id").fetchone()


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (
            Invoice(lines=[Line(Decimal("19.90"), date(2027, 1, 2))]),
            '{"lines": [{"total": "19.90", "day": "2027-01-02"}]}',
        ),
        ({1: "ü", "nan": float("nan")}, '{"1": "ü", "nan": null}'),
        ([database_row()], '[{"id": 1}]'),
        (None, "null"),
        ("", '""'),
        ([namedtuple("Room", "price stock")(89, 12)], '[{"price": 89, "stock": 12}]'),
        ({"a": 1}.values(), "[1]"),
        ({"n": numpy.int64(3), "all": numpy.array([False])}, '{"n": 3, "all": [false]}'),
        ({"photo": b"\xff\xd8"}, '{"photo": "(2 bytes)"}'),
        (ToolResult(None, {"a": 1}), '{"a": 1}'),
        (ToolResult({"a": 1}), '{"a": 1}'),
        ([ToolResult("x", {"a": 1}, CARD), {"card": CARD}], '[{"a": 1}, {"card": null}]'),
        (CARD, "{}"),
        ([], "[]"),
        (0, "0"),
        ("half \ud83d", "half ?"),
        (["half \ud83d"], '["half ?"]'),
    ],
    ids=count(),
)
async def test_results_become_text(value, text):
    reply, output = await one_call(AgentTool("tool", func=lambda: value))
    assert (output.content, output.failed) == (text, False)
    assert reply.tools[0].result is value
    json.dumps(reply.feed, ensure_ascii=False).encode()


async def test_calls_of_one_step_run_together_and_keep_their_order():
    everyone = threading.Barrier(41, timeout=10)

    def blocking(n: int):
        everyone.wait()
        return n

    async def waiting():
        await asyncio.to_thread(everyone.wait)
        await asyncio.sleep(0.05)
        return "first asked, last done"

    calls = [ToolCall("waiting"), *(ToolCall("blocking", {"n": n}) for n in range(40))]
    reply = await scripted([blocking, waiting], calls)[0].run("All?")
    assert [result.result for result in reply.tools] == ["first asked, last done", *range(40)]


async def test_a_tool_can_run_alone():
    log = []

    async def work(tag: str):
        log.append(f"+{tag}")
        await asyncio.sleep(0.01)
        log.append("-")

    tools = [work, AgentTool("alone", func=work, parallel=False)]
    names = {"a": "work", "b": "work", "X": "alone", "Y": "alone", "c": "work"}
    await scripted(tools, [ToolCall(name, {"tag": tag}) for tag, name in names.items()])[0].run(
        "Go"
    )
    assert "".join(log) == "+a+b--+X-+Y-+c-"


@pytest.mark.parametrize("kind", ["sync", "async"])
async def test_a_timeout_is_told_and_the_turn_goes_on(kind):
    release = threading.Event()

    async def wait():
        await asyncio.Event().wait()

    func = wait if kind == "async" else lambda: release.wait(30)
    reply, output = await one_call(AgentTool("slow", func=func, timeout=0.05))
    release.set()
    assert output.failed and "timed out after 0.05 s" in output.content
    assert reply.text == "Here you are."


def cyclic():
    data = []
    data.append(data)
    return data


async def cancelled_inside():
    raise asyncio.CancelledError


def raises(error):
    def tool():
        raise error

    return tool


@pytest.mark.parametrize(
    "func",
    [
        raises(RuntimeError("password=hunter2")),
        raises(TimeoutError("password=hunter2")),
        lambda: next(iter([])),
        lambda: sys.exit("password=hunter2"),
        cancelled_inside,
    ],
)
async def test_an_exception_goes_to_the_log_alone(func, caplog):
    agent, gatherer, presenter = scripted([AgentTool("lookup", func=func)], ToolCall("lookup"))
    reply = await agent.run("Well?")
    assert "The tool failed" in all_text(gatherer.requests[1])
    assert reply.feed == "### lookup\nThis look-up failed."
    assert "hunter2" not in repr(reply) + "".join(
        map(all_text, gatherer.requests + presenter.requests)
    )
    assert "Traceback" in caplog.text


async def test_a_tool_error_reaches_the_gatherer_only():
    reply, output = await one_call(AgentTool("t", func=raises(ToolError("Ask for the postcode."))))
    assert output.content == "Error: Ask for the postcode."
    assert "postcode" not in reply.feed


async def test_an_app_only_tool_is_hidden_and_refused():
    hidden = AgentTool("refresh", func=lambda: pytest.fail("it ran"), visibility=["app"])
    tools = AgentTools([price, hidden])
    agent, gatherer, _ = scripted(tools, [ToolCall("refresh"), ToolCall("missing")])
    refused, unknown = (await agent.run("Refresh")).tools
    assert [tool.name for tool in gatherer.requests[0].tools] == ["price"]
    assert refused.error == unknown.error.replace("missing", "refresh")
    formats = tools.to_claude_format() + tools.to_bedrock_format() + tools.to_openai_format()
    assert "refresh" not in repr(formats)


class Recorder(AgentToolCallbacks):
    def __init__(self, breaks=None):
        self.log, self.breaks = [], breaks

    def note(self, hook, *details):
        self.log.append((hook, *details))
        if hook == self.breaks:
            raise RuntimeError("broken callback")

    async def on_tool_start(self, tool_name, payload_input, **kwargs):
        self.note("start", tool_name, payload_input)

    async def on_tool_end(self, tool_name, payload_input, output, **kwargs):
        self.note("end", output)

    async def on_tool_error(self, tool_name, payload_input, error, **kwargs):
        self.note("error", str(error))


async def test_callbacks_hear_of_their_own_tools():
    inner, outer = Recorder(), Recorder()
    tools = AgentTools(
        [AgentTools([price], inner), AgentTool("bad", func=raises(OSError("x")))], outer
    )
    await scripted(tools, ToolCall("price", {"product": "a"}), ToolCall("bad"))[0].run("Go")
    assert inner.log == [("start", "price", {"product": "a"}), ("end", {"product": "a", "eur": 89})]
    assert outer.log == [*inner.log, ("start", "bad", {}), ("error", "x")]


@pytest.mark.parametrize(("breaks", "runs"), [("start", False), ("end", True)])
async def test_only_a_failing_start_callback_stops_the_call(breaks, runs):
    tools = AgentTools([price], Recorder(breaks))
    reply = await scripted(tools, ToolCall("price", {"product": "a"}))[0].run("Go")
    assert (reply.tools[0].error is None) is runs


async def test_cancelling_a_turn_cancels_its_tools():
    started, stopped = asyncio.Event(), asyncio.Event()

    async def slow():
        started.set()
        try:
            await asyncio.Event().wait()
        finally:
            stopped.set()

    turn = asyncio.create_task(scripted([slow], ToolCall("slow"))[0].run("Go"))
    await started.wait()
    turn.cancel()
    with pytest.raises(asyncio.CancelledError):
        await turn
    assert stopped.is_set()
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def test_an_unreadable_result_is_not_to_be_repeated():
    _, output = await one_call(cyclic)
    assert output.failed and "The tool ran" in output.content


async def test_generators_are_read_off_the_event_loop_and_within_limits():
    def rows():
        yield threading.current_thread() is threading.main_thread()

    async def pages():
        yield "page"

    assert (await one_call(rows))[1].content == "[false]"
    assert (await one_call(pages))[1].content == '["page"]'
    assert (await one_call(AgentTool("endless", func=lambda: count())))[1].failed
