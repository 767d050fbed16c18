"""The whole of a large result is touched only in a thread, and a small one needs none."""

import json
import threading
from dataclasses import dataclass, replace
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel
from support.turns import one_call, scripted

from grounded_agent import (
    AgentSquad,
    AgentTool,
    ChainAgent,
    SqlChatStorage,
    ToolCall,
    ToolResult,
    UIPayload,
)
from grounded_agent.grounding.curators import DataBlockCurator
from grounded_agent.storage import InMemoryChatStorage, saved
from grounded_agent.tools import excerpts
from grounded_agent.types import large, results

ROWS = [{"id": n, "name": f"Product {n}", "price": 10.5 + n} for n in range(8000)]
SHAPES = {
    "list": ROWS,
    "dict with a list": {"total": len(ROWS), "rows": ROWS},
    "dict by key": {row["name"]: row for row in ROWS},
    "string": "It costs €89. " * 30_000,
    "json text": json.dumps(ROWS),
    "widget": ToolResult("", ROWS, UIPayload("ui://table", structured_content=ROWS)),
}


@pytest.fixture
def large_work(monkeypatch):
    """The threads that have copied, printed or parsed something large."""
    threads = []

    def watch(module, name):
        work = getattr(module, name)

        def watched(data, *more):
            if large.is_large(data):
                threads.append(threading.current_thread())
            return work(data, *more)

        monkeypatch.setattr(module, name, watched)

    for module in (results, saved, excerpts):
        for name in vars(module).keys() & {
            "converted_in_pieces",
            "printed_in_pieces",
            "parsed_in_pieces",
            "sendable",
        }:
            watch(module, name)
    return threads


@pytest.mark.parametrize("in_sqlite", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
async def test_a_chain_is_paused_stored_and_resumed_off_the_loop(
    shape, in_sqlite, large_work, tmp_path
):
    export = AgentTool("export", func=lambda: SHAPES[shape])
    pay = AgentTool("pay", func=lambda: "Paid.", needs_approval=True)
    links = [scripted([tool], ToolCall(tool.name), name=tool.name)[0] for tool in (export, pay)]
    storage = SqlChatStorage(tmp_path / "chat.db") if in_sqlite else None
    squad = AgentSquad(agents=[ChainAgent(name="Chain", agents=links)], storage=storage)
    first = await squad.run("Question?", "user", "session")
    second = await squad.resume(first.paused, True, "user", "session")
    await squad.storage.close()
    assert second.tools[0].content == first.tools[0].content
    assert second.ui == first.tools[0].ui
    assert large_work and threading.current_thread() not in large_work


@pytest.mark.parametrize("is_resumed", [True, False])
@pytest.mark.parametrize("count", [3, len(ROWS)])
async def test_only_a_large_paused_turn_is_freed_in_a_thread(count, is_resumed):
    threads = []

    class Witness(str):
        def __del__(self):
            threads.append(threading.current_thread())

    class Storage(InMemoryChatStorage):
        async def fetch_paused(self, *ids):
            turns = await super().fetch_paused(*ids)
            return [replace(turn, paused=turn.paused | {"witness": Witness()}) for turn in turns]

    export = AgentTool("export", func=lambda: ROWS[:count])
    pay = AgentTool("pay", func=lambda: "Paid.", needs_approval=True)
    agent, _, _ = scripted([export, pay], ToolCall("export"), ToolCall("pay"), "Hello.")
    squad = AgentSquad(agents=[agent], storage=Storage())
    first = await squad.run("Question?", "user", "session")
    if is_resumed:
        await squad.resume(first.paused, True, "user", "session")
    else:
        await squad.run("Another?", "user", "session")
    assert threads and (threading.current_thread() in threads) == (count == 3)


def test_freeing_leaves_data_whole_for_its_other_owners():
    data = {"rows": [{"id": 1, "tags": ["new"]}]}
    unwanted = [data]
    large.free_in_pieces(unwanted)
    assert (unwanted, data) == ([], {"rows": [{"id": 1, "tags": ["new"]}]})


@dataclass(slots=True)
class Box:
    items: list


class Page(BaseModel):
    items: list


@pytest.mark.parametrize("wrap", [list, tuple, Box, lambda items: Page(items=items), ToolResult])
@pytest.mark.parametrize("count", [3, 50_000])
async def test_only_a_large_result_is_read_in_a_thread(wrap, count):
    threads = set()

    class Witness:
        def __str__(self):
            threads.add(threading.current_thread())
            return "seen"

    await one_call(AgentTool("all", func=lambda: wrap([Witness(), *range(count)])))
    assert threads and (threading.current_thread() in threads) == (count == 3)


@pytest.mark.parametrize(("shape", "parses"), [("list", 0), ("json text", 1)])
async def test_a_result_is_parsed_only_if_it_came_as_text(shape, parses):
    with patch.object(excerpts, "parsed_in_pieces", wraps=json.loads) as parse:
        await one_call(AgentTool("all", func=lambda: SHAPES[shape]))
    assert parse.call_count == parses


@pytest.mark.parametrize(
    "shaped",
    [list, lambda rows: {"rows": rows}, lambda rows: {str(n): r for n, r in enumerate(rows)}],
)
def test_cutting_visits_no_more_records_for_a_longer_result(shaped):
    def visited(count):
        seen = set()

        class Row(dict):
            def values(self):
                seen.add(id(self))
                return super().values()

        excerpts.cut_data(shaped([Row(id=7) for _ in range(count)]), 500)
        return len(seen)

    assert 0 < visited(2000) < 1000 and visited(50_000) <= visited(2000)


def test_a_total_after_many_long_lists_stays():
    data = {f"shop {n}": ROWS for n in range(100)} | {"total": 7}
    assert '"total": 7}' in excerpts.cut_data(data, 2000)


async def test_what_a_curator_removes_from_a_long_result_stays_out():
    def without_names(found):
        for row in found[0].structured_content:
            row.pop("name", None)
        found[1].content = found[1].content.replace("Product", "Thing")
        return DataBlockCurator().curate(found)

    tools = [AgentTool("a", func=lambda: ROWS), AgentTool("b", func=lambda: json.dumps(ROWS))]
    agent, _, _ = scripted(tools, [ToolCall("a"), ToolCall("b")], curator=without_names)
    feed = (await agent.run("Question?")).feed
    assert "Thing" in feed and "Product" not in feed


def test_data_that_holds_itself_counts_as_large():
    data = []
    data.append(data)
    assert large.is_large(data)


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=80),
    lambda inner: st.lists(inner, max_size=8) | st.dictionaries(st.text(max_size=8), inner),
)


@given(values)
def test_work_in_pieces_gives_what_one_call_gives(data):
    text, plain = json.dumps(data, ensure_ascii=False), results.plain_data(data)
    with patch.multiple(large, LARGE_CHARS=30, PIECE_ITEMS=3):
        assert results.json_text(data) == text
        assert repr(large.parsed_in_pieces(text)) == repr(data)
        assert repr(results.plain_data(data)) == repr(plain)


@given(values, st.integers(0, 200))
def test_a_size_is_exact_up_to_its_limit(data, limit):
    exact = len(results.json_text(data))
    assert min(excerpts._size(data, limit), limit + 1) == min(exact, limit + 1)
