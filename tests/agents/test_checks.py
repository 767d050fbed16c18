"""`checks=` on an agent, and what becomes of a doubt."""

import re

import pytest
from support.turns import events_of

from grounded_agent import (
    AgentTool,
    ChainAgent,
    Checks,
    GroundedAgent,
    SupervisorAgent,
    ToolCall,
    UngroundedError,
)
from grounded_agent.agents import AnthropicAgent
from grounded_agent.errors import ConfigurationError
from grounded_agent.testing import ScriptedModel

TRUE = "The Halo costs €89."
DOUBTED = "The Halo costs €89. It pairs well with Spotify."
HOTLINE = "The Halo costs €89. Call 0800 123 4567 to order."
FEE = "The Halo costs €89. Delivery is €7."
STRICT = Checks(strict=True)


def search() -> list[dict]:
    return [{"name": "Halo", "price_eur": 89}, {"name": "Drift", "price_eur": 59}]


def shop(*says, name="Shop", **options):
    """Its presenter says these in turn, or else what is true."""
    call = ToolCall("search")
    gatherer = ScriptedModel(lambda request: "DONE" if request.messages[-1].tool_outputs else call)
    presenter = ScriptedModel(says or (lambda request: TRUE))
    return GroundedAgent(
        name=name, gatherer=gatherer, presenter=presenter, tools=[search], **options
    )


def plain(*script, **options):
    return AnthropicAgent(model_id="m", **options).with_model(ScriptedModel(script))


def chained(members, *says, **options):
    return ChainAgent(agents=[*members, plain(*says)], **options)


def led(members, *says, **options):
    messages = [{"recipient": member.name, "content": "Prices?"} for member in members]
    lead = plain(ToolCall("send_messages", {"messages": messages}), *says, name="Lead")
    return SupervisorAgent(lead_agent=lead, team=members, **options)


composed = pytest.mark.parametrize("compose", [chained, led])


def found(claims):
    return [(claim.text, claim.rule) for claim in claims]


def stopped(reply):
    return found(claim for held in reply.rejected for claim in held.claims if not claim.ok)


@pytest.mark.parametrize("mode", ["repair", "raise", "flag"])
async def test_a_doubt_reaches_the_reply_and_stops_nothing(mode):
    events = await events_of(shop(DOUBTED, on_ungrounded=mode))
    reply = events[-1].reply
    assert "".join(event.text for event in events if event.type == "text") == reply.text == DOUBTED
    assert (reply.outcome, reply.rejected) == ("grounded", [])
    assert [(claim.text, claim.ok) for claim in reply.claims] == [("Halo", True), ("€89", True)]
    [doubt] = reply.doubts
    assert (reply.text[doubt.start : doubt.end], doubt.rule) == ("Spotify", "unfamiliar_name")
    assert not doubt.ok and "Spotify" in doubt.reason
    assert doubt not in [c for event in events if event.type == "text" for c in event.claims]


async def test_a_name_in_prose_is_a_doubt_before_any_record_is_named():
    reply = await shop("It pairs well with Spotify.", on_ungrounded="flag").run("Halo?")
    assert (found(reply.claims), found(reply.doubts)) == ([], [("Spotify", "unfamiliar_name")])


async def test_an_unchecked_reply_has_no_doubts():
    reply = await shop(DOUBTED, on_ungrounded="off").run("Halo?")
    assert (reply.text, reply.claims, reply.doubts) == (DOUBTED, [], [])


async def test_a_direct_reply_has_its_doubts():
    agent = GroundedAgent(gatherer=ScriptedModel([DOUBTED]), tools=[search])
    reply = await agent.run("Hello", history=(await shop().run("Halo?")).messages)
    assert (reply.outcome, found(reply.doubts)) == ("direct", [("Spotify", "unfamiliar_name")])


async def test_after_a_repair_the_doubts_are_those_of_the_text_that_was_shown():
    wrong = "Hello. It pairs well with Deezer and costs €79."
    reply = await shop(wrong, DOUBTED).run("Halo?")
    assert (reply.outcome, reply.text) == ("repaired", f"Hello. {DOUBTED}")
    assert [reply.text[doubt.start : doubt.end] for doubt in reply.doubts] == ["Spotify"]


async def test_strict_stops_a_doubt():
    reply = await shop(DOUBTED, "Anything else?", checks=STRICT).run("Halo?")
    assert (reply.outcome, reply.text) == ("repaired", f"{TRUE} Anything else?")
    assert (stopped(reply), reply.doubts) == ([("Spotify", "unfamiliar_name")], [])
    with pytest.raises(UngroundedError, match="Spotify"):
        await shop(DOUBTED, checks=STRICT, on_ungrounded="raise").run("Halo?")


@pytest.mark.parametrize("allowed", ["0800 123 4567", re.compile(r"0800( \d+)+")])
async def test_allow_clears_a_false_alarm(allowed):
    assert (await shop(HOTLINE, HOTLINE).run("Halo?")).outcome == "fallback"
    reply = await shop(HOTLINE, checks=Checks(allow=[allowed])).run("Halo?")
    assert (reply.outcome, reply.text) == ("grounded", HOTLINE)
    claim = reply.claims[-1]
    assert (claim.text, claim.rule, claim.sources[0].origin) == ("0800 123 4567", "allow", "prompt")


async def test_the_checks_hold_for_a_repair_too():
    reply = await shop("It is €79.", HOTLINE, checks=Checks(allow=["0800 123 4567"])).run("Halo?")
    assert (reply.outcome, reply.text) == ("repaired", HOTLINE)
    assert stopped(reply) == [("€79", "not_in_data")]


@pytest.mark.parametrize(("level", "doubts"), [("doubt", [("€7", "not_in_data")]), ("off", [])])
async def test_a_rule_s_level_can_be_lowered(level, doubts):
    reply = await shop(FEE, checks=Checks(levels={"not_in_data": level})).run("Halo?")
    assert (reply.outcome, reply.text, found(reply.doubts)) == ("grounded", FEE, doubts)
    assert [claim.text for claim in reply.claims] == ["Halo", "€89"]


async def test_decide_passes_a_failure_and_fails_a_doubt():
    checks = Checks(decide=lambda claim: claim.text == "€7")
    reply = await shop(f"{FEE} It pairs well with Spotify.", "Enjoy.", checks=checks).run("Halo?")
    assert (reply.text, found(reply.claims)[-1]) == (f"{FEE} Enjoy.", ("€7", "decide"))
    assert stopped(reply) == [("Spotify", "unfamiliar_name")]


async def test_the_checks_outlast_a_pause_and_a_change_of_model():
    tool = AgentTool("search", func=search, needs_approval=True)
    agent = GroundedAgent(gatherer=ScriptedModel([]), tools=[tool], checks=Checks(allow=["€7"]))
    said = f"{FEE} It pairs well with Spotify."
    agent = agent.with_model(ScriptedModel([ToolCall("search"), "DONE", said]))
    reply = await agent.resume((await agent.run("Halo?")).paused, True)
    assert (reply.text, found(reply.doubts)) == (said, [("Spotify", "unfamiliar_name")])


@pytest.mark.parametrize(
    "build", [shop, lambda **options: chained([shop()], **options)], ids=["grounded", "composed"]
)
def test_checks_of_another_type_are_refused(build):
    with pytest.raises(ConfigurationError, match="checks must be a Checks, not dict"):
        build(checks={"strict": True})


@composed
@pytest.mark.parametrize("mode", ["repair", "flag"])
async def test_a_composed_reply_has_the_doubts_of_its_final_text(compose, mode):
    member = shop("Yes. The Drift costs €59. It pairs well with Deezer.")
    reply = await compose([member], DOUBTED, on_ungrounded=mode).run("Halo?")
    assert (reply.outcome, reply.text) == ("grounded", DOUBTED)
    assert [reply.text[doubt.start : doubt.end] for doubt in reply.doubts] == ["Spotify"]


@composed
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("checks", "others", "outcome"), [(STRICT, None, "repaired"), (None, STRICT, "grounded")]
)
async def test_the_checks_are_those_of_the_member_with_the_strictest_mode(
    compose, order, checks, others, outcome
):
    members = [shop(checks=checks), shop(name="Lax", on_ungrounded="flag", checks=others)]
    assert (await compose(members[::order], DOUBTED, "Enjoy.").run("Halo?")).outcome == outcome


@composed
@pytest.mark.parametrize("order", [1, -1])
async def test_of_members_with_one_mode_the_strict_one_counts(compose, order):
    members = [shop(checks=STRICT), shop(name="Lax")]
    reply = await compose(members[::order], DOUBTED, "Enjoy.").run("Halo?")
    assert stopped(reply) == [("Spotify", "unfamiliar_name")]


@composed
async def test_what_any_member_allows_passes(compose):
    members = [
        shop(checks=Checks(allow=["0800 123 4567"], strict=True)),
        shop(name="Lax", on_ungrounded="flag", checks=Checks(allow=["Spotify"])),
    ]
    said = f"{HOTLINE} It pairs well with Spotify."
    reply = await compose(members, said).run("Halo?")
    assert (reply.outcome, reply.text) == ("grounded", said)
    assert found(reply.claims)[-2:] == [("0800 123 4567", "allow"), ("Spotify", "allow")]


@composed
async def test_a_composed_agent_s_own_checks_replace_its_members(compose):
    member = shop(checks=Checks(allow=["€7"], strict=True))
    said = f"{DOUBTED} Delivery is €7."
    reply = await compose([member], said, "Enjoy.", checks=Checks()).run("Halo?")
    assert (reply.text, stopped(reply)) == (f"{DOUBTED} Enjoy.", [("€7", "not_in_data")])
    assert found(reply.doubts) == [("Spotify", "unfamiliar_name")]


@pytest.mark.parametrize("whose", ["the chain's", "an earlier link's"])
async def test_strict_holds_for_a_last_link_that_checks_itself(whose):
    own, earlier = (STRICT, None) if whose == "the chain's" else (None, STRICT)
    links = [shop(checks=earlier), shop(DOUBTED, "Enjoy.", name="Last")]
    reply = await ChainAgent(agents=links, checks=own).run("Halo?")
    assert "Spotify" not in reply.text
    assert stopped(reply) == [("Spotify", "unfamiliar_name")]
