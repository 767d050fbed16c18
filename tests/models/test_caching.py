"""A provider reads from its cache only as far as a request repeats an earlier one."""

import json
from datetime import datetime, timedelta
from itertools import pairwise

import pytest
from support.server import Answer
from support.turns import price

from grounded_agent import GroundedAgent
from grounded_agent.models import AnthropicModel, BedrockModel


def respond(request):
    if not request.tools:
        return "It is €89."
    calls = sum(item[0] == "call" for item in request.items)
    call = Answer(calls=[(f"call{calls}", "price", '{"product": "Halo"}')])
    return "DONE" if request.items[-1][0] == "output" else call


async def converse(server, model, turns, **options):
    """The first request of each turn."""
    server.respond, history, firsts = respond, [], []
    agent = GroundedAgent(gatherer=model, tools=[price], present_early=False, **options)
    for number in range(turns):
        now = datetime(2027, 3, 1, 9) + timedelta(minutes=7 * number)
        history += (await agent.run(f"Question {number}?", history=history, now=now)).messages
        firsts.append(server.requests[-3])
    return firsts


async def test_each_turn_repeats_the_one_before_up_to_its_question(server, provider):
    for one, later in pairwise(await converse(server, f"{provider}:m", 3)):
        assert (one.system, one.tools) == (later.system, later.tools)
        assert one.items[:-1] == later.items[: len(one.items) - 1]
    assert "09:14" in later.items[-1][1]
    assert len({request.system for request in server.requests if not request.tools}) == 1


async def test_a_long_history_is_cut_in_strides(server):
    firsts = await converse(server, "openai-chat:m", 14, max_history_turns=8)
    oldest = [request.items[0][1].partition("?")[0] for request in firsts[8:]]
    assert oldest == [f"Question {number}" for number in (0, 2, 2, 4, 4, 6)]


@pytest.mark.parametrize(
    ("make", "mark"),
    [(AnthropicModel, "cache_control"), (lambda id: BedrockModel(id, cache=True), "cachePoint")],
)
async def test_the_prompt_the_history_and_the_last_message_are_marked(server, make, mark):
    await converse(server, make("m"), 2)
    *_, gatherer, presenter = (request.body for request in server.requests)
    marked = [at for at, message in enumerate(gatherer["messages"]) if mark in json.dumps(message)]
    assert marked == [3, 6] and len(gatherer["messages"]) == 7
    assert mark in json.dumps(gatherer["system"]) and mark in json.dumps(presenter["system"])
    assert mark not in json.dumps(presenter["messages"])


@pytest.mark.parametrize(
    ("model", "marks"),
    [
        (AnthropicModel("m", cache=False), 0),
        (AnthropicModel("m", cache_control={"type": "ephemeral", "ttl": "1h"}), 1),
        ("bedrock:m", 0),
    ],
)
async def test_with_no_marks_of_ours(server, model, marks):
    await converse(server, model, 1)
    assert {json.dumps(request.body).count('"cache') for request in server.requests} == {marks}
