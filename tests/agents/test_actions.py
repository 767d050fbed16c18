"""Replies that report an action, in whole turns: with and without calls, composed, and later."""

import pytest

from grounded_agent import AgentTool, ChainAgent, GroundedAgent, SupervisorAgent, ToolCall
from grounded_agent.agents import AnthropicAgent
from grounded_agent.testing import ScriptedModel

FROZEN, NOT_YET = "I've frozen your card.", "Your card is still active."
LOOK, FREEZE = ToolCall("get_card"), ToolCall("freeze_card")


def get_card() -> dict:
    """Look up the customer's card."""
    return {"card": "4417", "status": "active"}


def freeze_card() -> dict:
    """Freeze the customer's card."""
    return {"card": "4417", "status": "frozen"}


def bank(gatherer, presenter=(), **settings):
    tools = [get_card, AgentTool(func=freeze_card, **settings)]
    models = {"gatherer": ScriptedModel(gatherer), "presenter": ScriptedModel(presenter)}
    return GroundedAgent(name="Bank", tools=tools, **models)


def plain(*script):
    return AnthropicAgent(model_id="m").with_model(ScriptedModel(script))


def rules_of(reply):
    return [claim.rule for held in reply.rejected for claim in held.claims if not claim.ok]


async def test_an_action_cites_its_call():
    reply = await bank([FREEZE, "DONE"], [FROZEN]).run("Freeze my card")
    (claim,) = reply.claims
    assert (reply.outcome, claim.kind, claim.rule) == ("grounded", "action", "action_done")
    assert claim.sources[0].call_id == reply.tools[0].id


async def test_the_repair_says_what_happened_and_orders_no_write():
    agent = bank([LOOK, "DONE"], [FROZEN, NOT_YET])
    reply = await agent.run("Freeze my card")
    note = agent.presenter.model.requests[-1].messages[-1].text
    assert (reply.text, rules_of(reply)) == (NOT_YET, ["action_not_done"])
    assert "no call to freeze_card was made" in note and "You cannot act now" in note
    assert [result.name for result in reply.tools] == ["get_card"]


async def test_a_gatherer_that_only_says_it_acted_is_not_told_to_act():
    agent = bank([FROZEN, "Shall I freeze your card?"])
    reply = await agent.run("I think I lost my card")
    note = agent.gatherer.model.requests[-1].messages[-1].text
    assert (reply.text, rules_of(reply)) == ("Shall I freeze your card?", ["action_not_done"])
    assert "no call to freeze_card was made" in note and "with a tool" not in note


async def test_an_action_of_an_earlier_turn_may_be_confirmed():
    agent = bank([FREEZE, "DONE", "Yes, I've frozen it."], [FROZEN])
    first = await agent.run("Freeze my card")
    second = await agent.run("Did you?", history=first.messages)
    assert (second.outcome, [claim.rule for claim in second.claims]) == ("direct", ["action_done"])


@pytest.mark.parametrize("is_answered", [True, False])
async def test_what_was_refused_or_dropped_is_not_confirmed_later(is_answered):
    script = [FREEZE, *["DONE"] * is_answered, "Yes, it is frozen.", "No, it is not frozen."]
    agent = bank(script, needs_approval=True)
    reply = await agent.run("Freeze my card")
    if is_answered:
        reply = await agent.resume(reply.paused, False)
    later = await agent.run("So is my card frozen now?", history=reply.messages)
    assert (later.text, len(rules_of(later))) == ("No, it is not frozen.", 1)


@pytest.mark.parametrize(("call", "text"), [(FREEZE, FROZEN), (LOOK, NOT_YET)])
async def test_a_chains_last_link_is_held_to_the_calls_before_it(call, text):
    agents = [bank([call, "DONE"], ["Here you are."]), plain(FROZEN, NOT_YET)]
    assert (await ChainAgent(agents=agents).run("Freeze my card")).text == text


@pytest.mark.parametrize(("call", "text"), [(FREEZE, FROZEN), (LOOK, NOT_YET)])
async def test_a_lead_is_held_to_its_teams_calls(call, text):
    send = ToolCall("send_messages", {"messages": [{"recipient": "Bank", "content": "Freeze it"}]})
    team = [bank([call, "DONE"], ["Here you are."])]
    agent = SupervisorAgent(lead_agent=plain(send, FROZEN, NOT_YET), team=team)
    assert (await agent.run("Freeze my card")).text == text
