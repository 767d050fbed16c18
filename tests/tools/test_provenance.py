"""Arguments that must come from the user or from a tool."""

from datetime import datetime

import pytest

from grounded_agent import Agent, AgentTool, AgentTools, Example, GroundedAgent, ToolCall, ToolError
from grounded_agent.errors import ConfigurationError
from grounded_agent.testing import ScriptedModel
from grounded_agent.types import ConversationMessage

NOW = datetime(2027, 3, 8, 9)


def find(query: str):
    """Find an order."""
    if query == "ZZ-1":
        raise ToolError(f"No order {query}")
    return {"query": query, "orders": []} if query != "mine" else {"id": "RB-7741", "total": 42.5}


def agent_that(*steps, **options):
    ran = []

    def refund(value=None, amount_cents: int = 0, reason: str = ""):
        ran.append(value)
        return "Done."

    tool = AgentTool(func=refund, grounded=["value", "amount_cents"])
    presenter = ScriptedModel(lambda request: "All right.")
    options = {"gatherer": ScriptedModel([*steps, "DONE"])} | options
    return GroundedAgent(presenter=presenter, tools=[find, tool], **options), ran


def refund(value, **more):
    return ToolCall("refund", {"value": value, "reason": "my own 123 words"} | more)


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("Refund order rb-7741 please", "RB-7741", "RB-7714"),
        ("Refund #1042", "1042", "104"),
        ("Give me twenty-five euros", 25, 20),
        ("Give me €1,299.50", 1299.5, -1299.5),
        ("Erstatten Sie mir bitte die 12,50 €", "12.50", "1250"),
        ("Book it for tomorrow at 3 pm", "2027-03-09T15:00:00", "2027-03-09T03:00:00"),
        ("Send it to Ana Müller", "ana muller", "Ana Miller"),
        ("Mail ana@shop.example", "ana@shop.example", "ana@shop.example.org"),
        ("Items A1 and B2", ["A1", {"id": "B2"}], ["A1", {"id": "C3"}]),
    ],
)
async def test_an_argument_from_the_users_words(question, right, wrong):
    agent, ran = agent_that(refund(wrong), refund(right))
    reply = await agent.run(question, now=NOW)
    assert ran == [right]
    told = agent.gatherer.model.requests[1].messages[-1].tool_outputs[0]
    assert told.failed and "The tool did not run: value=" in told.content
    assert "This action failed, and was not done." in reply.feed


async def test_an_argument_from_a_result_of_this_turn_or_an_earlier_one():
    look, pay = ToolCall("find", {"query": "mine"}), refund("RB-7741", amount_cents=4250)
    agent, ran = agent_that(pay, look, pay)
    first = await agent.run("Refund my order")
    assert ran == ["RB-7741"]
    agent, ran = agent_that(refund("RB-7741", amount_cents=4200), pay)
    await agent.run("Again", history=first.messages)
    assert ran == ["RB-7741"]


@pytest.mark.parametrize("made_up", ["ZZ-1", "ZZ-2"])
async def test_the_model_cannot_launder_a_value_through_a_tool(made_up):
    agent, ran = agent_that(ToolCall("find", {"query": made_up}), refund(made_up))
    await agent.run("Refund my order")
    assert ran == []


async def test_examples_are_no_source():
    agent, ran = agent_that(refund("EX-55"), examples=[Example("Refund EX-55", refund("EX-55"))])
    await agent.run("Refund my order")
    assert ran == []


async def test_a_users_own_gatherer_is_held_to_it_too():
    class Own(Agent):
        async def process_request(self, *_):
            for value in ("AB-2", "AB-1"):
                await agent.tools.call("refund", {"value": value})
            return ConversationMessage("assistant", "DONE")

    agent, ran = agent_that(gatherer=Own())
    await agent.run("Refund AB-1")
    assert ran == ["AB-1"]


async def test_outside_a_turn_nothing_has_a_source():
    agent, ran = agent_that()
    assert "failed" in await AgentTools(agent.tools.tools).call("refund", {"value": 1})
    assert ran == []


def test_grounded_must_name_parameters():
    with pytest.raises(ConfigurationError, match="'order', which is no parameter"):
        AgentTool(func=find, grounded=["order"])
