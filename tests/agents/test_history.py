import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.server import check_pairs
from support.turns import price, scripted

from grounded_agent import ToolCall
from grounded_agent.agents.history import last_turns, read_history
from grounded_agent.errors import InvalidInputError
from grounded_agent.types import ConversationMessage, ParticipantRole, ToolOutput
from grounded_agent.utils import conversation_to_dict

PRICE = ToolCall("price", {"product": "Halo"}, id="same")


async def sent_with(history, tools=(price,), **options):
    agent, gatherer, _ = scripted(tools, "Yes.", **options)
    await agent.run("In stock?", history=history)
    return list(gatherer.requests[0].messages[:-1])


async def test_calls_and_results_come_back_also_after_json():
    reply = await scripted([price], PRICE)[0].run("How much?")
    stored = json.loads(json.dumps(conversation_to_dict(reply.messages)))
    without_feeds = [message.without("feed") for message in reply.messages]
    assert await sent_with(stored) == await sent_with(reply.messages) == without_feeds
    assert reply.messages[1].tool_calls == [PRICE]
    assert reply.messages[2].tool_outputs[0].content == '{"product": "Halo", "eur": 89}'


async def test_call_ids_are_unique_in_the_conversation():
    first = await scripted([price], [PRICE, PRICE])[0].run("One")
    second = await scripted([price], PRICE)[0].run("Two", history=first.messages)
    assert len({result.id for result in first.tools + second.tools}) == 3


async def test_an_agent_without_tools_gets_the_text_alone():
    reply = await scripted([price], PRICE)[0].run("How much?")
    assert [m.text for m in await sent_with(reply.messages, ())] == ["How much?", "Here you are."]


@pytest.mark.parametrize(
    "entry",
    [
        {"role": "user", "content": "Hi"},
        {"role": "user", "content": [{"type": "text", "text": "Hi"}]},
        ConversationMessage(role=ParticipantRole.USER.value, content=[{"text": "Hi"}]),
        ConversationMessage(ParticipantRole.USER, [SimpleNamespace(type="text", text="Hi")]),
    ],
)
async def test_text_only_forms(entry):
    blank = {"role": "assistant", "content": " "}
    assert await sent_with([entry, blank]) == [ConversationMessage("user", "Hi")]


@pytest.mark.parametrize(
    ("history", "message"),
    [
        ("Hi", "must be a list"),
        (["Hi"], r"history\[0\].*role and content"),
        (
            [{"role": "user", "content": "a"}, {"role": "system", "content": "b"}],
            r"\[1\].*instructions",
        ),
        ([{"role": "user", "content": [{"image": "..."}]}], "is not text"),
        ([{"role": "user", "content": 5}], r"history\[0\]"),
        ([{"role": "user", "content": [{"tool_output": {"content": "x"}}]}], r"history\[0\]"),
    ],
)
async def test_a_bad_history_names_the_entry(history, message):
    with pytest.raises(InvalidInputError, match=message):
        await sent_with(history)


@pytest.mark.parametrize(("limit", "kept"), [(0, []), (2, ["3", "4"]), (9, list("01234"))])
async def test_the_oldest_turns_are_dropped(limit, kept):
    history = []
    for number in range(5):
        history += (await scripted([price], PRICE)[0].run(str(number), history=history)).messages
    sent = await sent_with(history, max_history_turns=limit)
    assert [m.text for m in sent if m.role == "user" and m.text] == kept
    assert len(history) == 20


def conversation(turns):
    for turn, steps in enumerate(turns):
        yield ConversationMessage("user", "Question")
        for step, calls in enumerate(steps):
            ids = [f"{turn}-{step}-{call}" for call in range(calls)]
            yield ConversationMessage("assistant", [ToolCall("t", {}, id).block() for id in ids])
            yield ConversationMessage("user", [ToolOutput(id, "t", "x").block() for id in ids])
        yield ConversationMessage("assistant", "Reply")


@given(st.lists(st.lists(st.integers(1, 3), max_size=3), max_size=5), st.data())
def test_no_slice_and_no_trim_parts_a_call_from_its_output(turns, data):
    whole = list(conversation(turns))
    start, end = sorted(data.draw(st.integers(0, len(whole))) for _ in range(2))
    kept = last_turns(read_history(whole[start:end]), data.draw(st.integers(0, 6)))
    items = []
    for message in [*kept, ConversationMessage("user", "Next")]:
        items += [("call", call.id) for call in message.tool_calls]
        items += [("output", output.id) for output in message.tool_outputs]
        items += [(message.role, message.text)] if message.text else []
    check_pairs(items)
    assert read_history(whole) == whole


async def test_turns_that_were_run_apart_can_be_joined():
    reply = await scripted([price], PRICE)[0].run("How much?")
    sent = await sent_with(reply.messages * 2)
    assert sent[1].tool_calls[0].id != sent[5].tool_calls[0].id == sent[6].tool_outputs[0].id
    assert reply.messages[1].tool_calls == [PRICE]
