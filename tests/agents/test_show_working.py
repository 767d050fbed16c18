"""Workings in a turn: who is asked for them, and that nobody sees one."""

import asyncio
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.server import Answer
from support.turns import all_text, events_of

from grounded_agent import (
    AgentTool,
    ChainAgent,
    GroundedAgent,
    Guard,
    SupervisorAgent,
    ToolCall,
)
from grounded_agent.agents import AgentCallbacks
from grounded_agent.agents.model_agent import ModelAgent, ModelAgentOptions
from grounded_agent.errors import ConfigurationError
from grounded_agent.testing import ScriptedModel

BIKES = [
    {"name": "Marlin", "price_eur": 1299, "cost_eur": 811.25, "bell_eur": 17},
    {"name": "Wren", "price_eur": 640.5, "cost_eur": 402.75, "bell_eur": 23},
]
WORKED = "Good choice. It is <<(1299 + 17) - (640.5 + 23)>>€652.50 in the end. Bye!"
SHOWN = "Good choice. It is €652.50 in the end. Bye!"


def shop(*replies, result=BIKES, settings=None, **options):
    tool = AgentTool(name="bikes", func=lambda: result, **settings or {})
    options = {"presenter": ScriptedModel(replies), "show_working": True} | options
    gatherer = ScriptedModel([ToolCall("bikes", id="look"), "DONE"])
    return GroundedAgent(gatherer=gatherer, tools=[tool], **options)


class Hears(AgentCallbacks):
    def __init__(self):
        self.all = []

    async def hear(self, *arguments, **kwargs):
        self.all.append(arguments)

    on_agent_end = on_llm_new_token = on_llm_end = hear


@given(st.lists(st.integers(0, len(WORKED))), st.sampled_from(["repair", "raise", "flag"]))
def test_a_working_reaches_nobody_whatever_the_chunks(cuts, mode):
    chunks = [WORKED[a:b] for a, b in pairwise([0, *sorted(cuts), 999])]
    hears = Hears()
    presenter = ModelAgent(ScriptedModel([chunks]), ModelAgentOptions("P", callbacks=hears))
    *events, done = asyncio.run(
        events_of(shop(presenter=presenter, on_ungrounded=mode, callbacks=hears))
    )
    reply = done.reply
    assert "".join(event.text for event in events if event.type == "text") == reply.text == SHOWN
    [claim] = reply.claims
    assert (reply.outcome, reply.text[claim.start : claim.end]) == ("grounded", "€652.50")
    assert claim.working == "(1299 + 17) - (640.5 + 23)"
    assert "1299 + 17" not in repr([hears.all, reply.messages])


BROKEN = {
    "It is <<1299 - 640.5 €658.50.": "is not closed",
    f"It is <<{'1 + ' * 50_000}1>>€658.50.": "is longer than 500 characters",
    f"It is <<{'(' * 99}1299{')' * 99}>>€1,299.": "more than 10 levels",
    "It is <<1299 / (17 - 17)>>€658.50.": "divides by zero",
    "It is <<__import__('os').getcwd()>>€658.50.": "unknown function",
    "It is <<1299 - 640.5>> less.": "no value right after it",
}


@pytest.mark.parametrize("text", BROKEN, ids=BROKEN.values())
async def test_a_broken_working_fails_with_a_reason(text):
    agent = shop(f"Hello. {text}", "It is <<1299 - 640.5>>€658.50.")
    reply = await agent.run("?")
    assert (reply.outcome, reply.text) == ("repaired", "Hello. It is €658.50.")
    assert BROKEN[text] in agent.presenter.model.requests[1].messages[-1].text
    flagged = await shop(f"Hello. {text}", on_ungrounded="flag").run("?")
    assert flagged.outcome == "flagged" and flagged.text.startswith("Hello. It is ")
    assert "<" not in flagged.text and ">" not in flagged.text


async def test_a_repair_asks_for_the_working_of_an_unexplained_number():
    agent = shop(SHOWN, WORKED)
    reply = await agent.run("?")
    assert (reply.outcome, reply.text) == ("repaired", SHOWN)
    assert "<<working>>" in agent.presenter.model.requests[1].messages[-1].text


async def test_a_hosted_presenter_is_asked_by_default_and_its_examples_prove_nothing(server):
    call = Answer(calls=[("a", "bikes", "{}")])
    agent = shop(presenter="openai:m", show_working=None, max_repairs=0).with_model("openai:m")
    agent.present_early = False
    server.script(call, "DONE", WORKED, call, "DONE", "It is €149.03.")
    assert (await agent.run("?")).text == SHOWN
    assert (await agent.run("Again?")).outcome == "fallback"
    first, second = server.requests[2].system, server.requests[5].system
    assert first == second and "<<89 - 59>>" in first
    assert "<<" not in server.requests[0].system


@pytest.mark.parametrize("options", [{"show_working": None}, {"on_ungrounded": "off"}])
async def test_where_none_was_asked_for_the_brackets_are_left_alone(options):
    agent = shop("Press <<1299>> now.", **options)
    assert (await agent.run("?")).text == "Press <<1299>> now."
    assert "<<" not in agent.presenter.model.requests[0].system


def test_a_wrong_setting_is_refused():
    with pytest.raises(ConfigurationError, match="show_working"):
        shop(show_working="yes")


@pytest.mark.parametrize(
    "working", ["sum(cost_eur)", "811.25 + 402.75", "max(cost_eur)", "count(cost_eur > 500)"]
)
async def test_no_reason_gives_away_a_hidden_value(working):
    def curator(calls):
        return "\n".join(f"{bike['name']}: €{bike['price_eur']}" for bike in BIKES)

    agent = shop(*[f"It is <<{working}>>€5."] * 2, curator=curator)
    reply = await agent.run("?")
    told = reply.text + all_text(agent.presenter.model.requests[1])
    assert reply.outcome == "fallback" and "1214" not in told and "which is 811" not in told
    assert [c.sources for held in reply.rejected for c in held.claims] == [(), ()]


async def test_a_list_that_was_cut_to_size_has_no_sum():
    rows = [{"ref": f"OD-{n}", "price": 10} for n in range(300)]
    agent = shop("It is <<sum(price)>>€60.", result=rows, settings={"max_result_chars": 200})
    agent.max_repairs = 0
    [claim] = (await agent.run("?")).rejected[0].claims
    assert claim.reason.endswith("reads a list of which the data has only a part.")


async def test_a_later_link_may_repeat_what_a_member_worked_out():
    editor = ModelAgent(ScriptedModel(["Lovely, that is €652.50."]), ModelAgentOptions("Editor"))
    reply = await ChainAgent(agents=[shop(WORKED), editor]).run("?")
    assert (reply.outcome, reply.text) == ("grounded", "Lovely, that is €652.50.")


async def test_a_lead_shows_its_working():
    send = ToolCall("send_messages", {"messages": [{"recipient": "Shop", "content": "Prices?"}]})
    lead = ScriptedModel([send, WORKED])
    desk = SupervisorAgent(lead_agent=lead, team=[shop("Hi.", name="Shop")], show_working=True)
    reply = await desk.run("?")
    assert (reply.outcome, reply.text, reply.messages[-1].text) == ("grounded", SHOWN, SHOWN)
    assert "<<89 - 59>>" in lead.requests[0].system


async def test_a_guard_gives_the_instruction_and_takes_workings_out():
    guard = Guard(show_working=True)
    assert "<<89 - 59>>" in guard.instructions and Guard().instructions == ""
    assert (await guard.run(lambda note: WORKED, [{"result": BIKES}])).text == SHOWN
