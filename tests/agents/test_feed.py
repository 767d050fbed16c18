"""A feed keeps its structure, so only a custom curator's text is searched for its data."""

import pytest

from grounded_agent import (
    ChainAgent,
    DataBlockCurator,
    GroundedAgent,
    PerToolCurator,
    SupervisorAgent,
    ToolCall,
)
from grounded_agent.agents.model_agent import ModelAgent, ModelAgentOptions
from grounded_agent.grounding import alignment
from grounded_agent.testing import ScriptedModel

TEXT = "The Halo costs €89."
ASK = ToolCall("send_messages", {"messages": [{"recipient": "Shop", "content": "Halo?"}]})


def product():
    return {"name": "Halo", "price_eur": 89, "cost_eur": 41}


def hours():
    return "We open at 9:00."


def broken():
    raise OSError


def brief(result):
    return "Halo: €89"


def shop(curator=None, says=TEXT):
    def gather(request):
        calls = [ToolCall(tool.name) for tool in request.tools]
        return "DONE" if request.messages[-1].tool_outputs else calls

    return GroundedAgent(
        name="Shop",
        gatherer=ScriptedModel(gather),
        presenter=ScriptedModel(lambda _: says),
        tools=[product, hours, broken],
        curator=curator,
    )


def chain(agent, says=TEXT):
    last = ModelAgent(ScriptedModel(lambda _: says), ModelAgentOptions("Editor"))
    return ChainAgent(name="Shop", agents=[agent, last])


def supervisor(agent, says=TEXT):
    lead = ScriptedModel(lambda request: says if request.messages[-1].tool_outputs else ASK)
    return SupervisorAgent(name="Shop", lead_agent=lead, team=[agent])


SHAPES = {
    "alone": lambda agent: agent,
    "chain": chain,
    "supervisor": supervisor,
    "supervisor in a chain": lambda agent: chain(supervisor(agent)),
    "chain in a team": lambda agent: supervisor(chain(agent)),
    "supervisor as gatherer": lambda agent: GroundedAgent(
        gatherer=supervisor(agent), presenter=ScriptedModel(lambda _: TEXT)
    ),
}
each_shape = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


@pytest.fixture
def searched(monkeypatch):
    """The texts that were searched."""
    texts, aligner = [], alignment._Aligner
    monkeypatch.setattr(
        alignment, "_Aligner", lambda text, raw: texts.append(text) or aligner(text, raw)
    )
    return texts


def source_of_the_price(reply):
    assert (reply.text, reply.outcome) == (TEXT, "grounded")
    return reply.claims[-1].sources[0].tool, reply.claims[-1].sources[0].pointer


@each_shape
@pytest.mark.parametrize("curator", [None, DataBlockCurator("text"), PerToolCurator({})])
async def test_a_built_in_curators_feed_is_never_searched(shape, curator, searched):
    agent = shape(shop(curator))
    first = await agent.run("Halo?")
    second = await agent.run("Again?", history=first.messages)
    assert source_of_the_price(first) == source_of_the_price(second) == ("product", "/price_eur")
    assert searched == []


@each_shape
@pytest.mark.parametrize("curator", [brief, PerToolCurator({"product": brief})])
async def test_a_custom_curators_text_is_searched(shape, curator, searched):
    reply = await shape(shop(curator)).run("Halo?")
    assert source_of_the_price(reply) == ("product", "/price_eur")
    assert searched and all("Halo: €89" in text and "9:00" not in text for text in searched)


@pytest.mark.parametrize("outer", [chain, supervisor])
@pytest.mark.parametrize(("curator", "passes"), [(None, True), (brief, False)])
async def test_only_what_the_feed_shows_is_evidence(outer, curator, passes):
    reply = await outer(shop(curator), says="Its cost is €41.").run("Halo?")
    assert ("41" in reply.text, "41" in reply.feed) == (passes, passes)
