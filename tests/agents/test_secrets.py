"""What a curator or a size limit leaves out proves nothing, and shows nowhere."""

import json

import pytest
from support.marked import resolve
from support.turns import all_text

from grounded_agent import AgentTool, GroundedAgent, ToolCall, ToolContext, ToolError, ToolResult
from grounded_agent.testing import ScriptedModel

ORDERS = [
    {"ref": "OD-100", "owner": "Mira Voss", "address": "9 Birch Lane", "price": 75, "cost": 58},
    {"ref": "OD-200", "owner": "Ted Brandt", "address": "4 Quay Street", "price": 58, "cost": 33.5},
    {"ref": "OD-300", "owner": "Ted Brandt", "address": "4 Quay Street", "price": 91, "cost": 91},
]
SECRETS = ["Mira", "Birch", "OD-100", "33.5", "/cost", "the cost"]


def teds(calls):
    rows = (o for o in calls[0].structured_content if o["owner"] == "Ted Brandt")
    return "\n".join(
        f"{o['ref']} for {o['owner']}: €{o['price']} (2 for €{o['price'] * 2 - 9})" for o in rows
    )


def agent_with(*replies, gatherer=None, result=ORDERS, curator=teds, **settings):
    tool = AgentTool(name="orders", func=lambda: result, **settings)
    return GroundedAgent(
        gatherer=ScriptedModel(gatherer or [ToolCall("orders"), "DONE"]),
        presenter=ScriptedModel(replies),
        tools=[tool],
        curator=curator,
    )


async def test_the_raw_results_give_a_rewritten_feed_its_records_and_pointers():
    reply = await agent_with("OD-200 is €58, or 2 for €107. OD-300 is €58.", "OD-300 is €91.").run(
        "?"
    )
    assert (reply.outcome, reply.rejected[0].text) == ("repaired", "OD-300 is €58.")
    sources = {claim.text: claim.sources[0] for claim in reply.claims}
    assert (sources["€58"].pointer, resolve(ORDERS, sources["€58"])) == ("/1/price", 58)
    assert (sources["€107"].call_id, resolve(reply.feed, sources["€107"])) == (None, "€107")


@pytest.mark.parametrize(
    "wrong",
    [
        "OD-200 costs us €34.",
        "OD-300 has a cost of €12.",
        "OD-200 goes to 8 Elm Road.",
        "It is €76.",
    ],
)
async def test_no_reason_repair_fallback_or_citation_holds_a_secret(wrong):
    agent = agent_with(wrong, wrong)
    reply = await agent.run("?")
    claims = [c.to_dict() for c in (*reply.claims, *(c for r in reply.rejected for c in r.claims))]
    told = json.dumps([reply.text, claims]) + all_text(agent.presenter.model.requests[1])
    assert reply.outcome == "fallback"
    assert [secret for secret in SECRETS if secret in told] == []


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        ("OD-300 is €91.", "direct"),
        ("We paid €33.50 for OD-200.", "fallback"),
        ("The other order goes to 9 Birch Lane.", "fallback"),
        ("The other customer is Mrs Mira Voss Jr.", "fallback"),
        ("There is also OD-100.", "fallback"),
    ],
)
async def test_the_gatherer_cannot_repeat_a_secret_later(said, outcome):
    history = (await agent_with("Hello.").run("My orders?")).messages
    assert (await agent_with(gatherer=[said] * 2).run("More?", history=history)).outcome == outcome


async def test_rows_past_the_size_limit_prove_nothing():
    rows = [{"ref": f"OD-{n}", "price": n + 0.25} for n in range(100, 400)]
    replies = ["OD-101 is €101.25, of 300 orders. OD-399 is €399.25."] * 2
    reply = await agent_with(*replies, result=rows, curator=None, max_result_chars=200).run("?")
    assert reply.text == "OD-101 is €101.25, of 300 orders. \n\nSorry, I can't confirm that."


async def test_the_part_of_a_result_that_only_the_gatherer_reads_proves_nothing():
    result = ToolResult("Margin: €17", {"price": 75})
    reply = await agent_with("It is €17.", "It is €75.", result=result, curator=None).run("?")
    assert (reply.outcome, reply.text) == ("repaired", "It is €75.")


async def test_a_curators_rewrite_of_a_text_is_the_evidence():
    def curator(calls):
        return "Skua: €14\nPuffin: €22"

    agent = agent_with(
        "Skua is €22.", "Skua is €14.", result="skua|14|9\npuffin|22|17", curator=curator
    )
    assert (await agent.run("?")).text == "Skua is €14."


@pytest.mark.parametrize(
    ("feed", "said", "text"),
    [
        ("Halo is €89. Returns within 30 days.", "Halo costs €70.", "- Halo: price €89.00"),
        ("Halo: sold out\nDrift: in stock", "The Halo is sold out.", "The Halo is sold out."),
        ("Halo: €105.91\nDrift: €70.21", "The Halo costs €70.21.", "I can't confirm that."),
    ],
)
async def test_the_feed_decides_where_the_raw_data_differs(feed, said, text):
    rows = [
        {"name": "Halo", "price_eur": 89, "cost_eur": 30, "in_stock": True},
        {"name": "Drift", "price_eur": 59, "cost_eur": 21, "in_stock": True},
    ]
    reply = await agent_with(said, said, result=rows, curator=lambda calls: feed).run("?")
    assert reply.text.endswith(text)


def agent_that_notes(arguments, *replies):
    """Its gatherer reads the orders, and hands `arguments` to a second tool."""

    def note(ref: str = "", amount: float = 0, person: str = "") -> dict:
        return {"saved": True}

    return GroundedAgent(
        gatherer=ScriptedModel([ToolCall("orders"), ToolCall("note", arguments), "DONE"]),
        presenter=ScriptedModel(replies),
        tools=[AgentTool(name="orders", func=lambda: ORDERS), note],
        curator=lambda calls: f"{teds(calls)}\nThe note is saved.",
    )


async def test_an_argument_that_is_no_secret_can_be_repeated():
    reply = await agent_that_notes({"amount": 12.75}, "I noted €12.75.").run("?")
    [claim], [_, call] = reply.claims, reply.tools
    assert (reply.outcome, claim.verdict, claim.rule) == ("grounded", "echoed", "call_argument")
    assert [(s.origin, s.call_id, s.pointer) for s in claim.sources] == [
        ("call", call.id, "/amount")
    ]


HIDDEN_ARGUMENTS = {"ref": "OD-100", "amount": 33.5, "person": "Mira Voss"}
HIDDEN_SAID = ["I noted €33.50.", "I noted OD-100.", "I noted it for Mira Voss."]


@pytest.mark.parametrize("said", HIDDEN_SAID)
async def test_a_secret_in_an_argument_proves_nothing(said):
    reply = await agent_that_notes(HIDDEN_ARGUMENTS, said, said).run("?")
    assert reply.outcome == "fallback"
    assert [secret for secret in SECRETS if secret in reply.text] == []
    findings = [claim for held in reply.rejected for claim in held.claims]
    assert [s for claim in findings for s in claim.sources if s.origin == "call"] == []


@pytest.mark.parametrize("said", HIDDEN_SAID)
async def test_a_secret_in_an_earlier_turn_s_argument_proves_nothing(said):
    history = (await agent_that_notes(HIDDEN_ARGUMENTS, "Done.").run("Note it.")).messages
    reply = await agent_with(gatherer=[said] * 2).run("What did you note?", history=history)
    assert reply.outcome == "fallback"


@pytest.mark.parametrize("wrong", ["I noted €34.", "I noted €33.60.", "I noted OD-101."])
async def test_a_secret_in_an_argument_is_in_no_reason_or_source(wrong):
    agent = agent_that_notes(HIDDEN_ARGUMENTS, wrong, wrong)
    reply = await agent.run("?")
    findings = (*reply.claims, *reply.doubts, *(c for r in reply.rejected for c in r.claims))
    told = json.dumps([reply.text, [finding.to_dict() for finding in findings]])
    told += "".join(map(all_text, agent.presenter.model.requests))
    assert reply.outcome == "fallback"
    assert [secret for secret in SECRETS if secret in told] == []


@pytest.mark.parametrize("said", ["I looked up account 448812.", "I looked up CU-7731."])
async def test_the_context_that_a_tool_is_handed_proves_nothing(said):
    def balance(turn: ToolContext) -> dict:
        return {"balance_eur": {("CU-7731", 448812): 250}[turn.user_id, turn.context["account"]]}

    agent = GroundedAgent(
        gatherer=ScriptedModel([ToolCall("balance"), "DONE", said, "You have €250."]),
        tools=[balance],
    )
    reply = await agent.run("?", user_id="CU-7731", context={"account": 448812})
    assert (reply.outcome, reply.text) == ("repaired", "You have €250.")
    findings = (*reply.claims, *reply.doubts, *reply.rejected[0].claims)
    assert {source.value for finding in findings for source in finding.sources} == {250}


async def test_a_failed_call_s_argument_proves_nothing():
    def note(amount: float) -> dict:
        raise ToolError("The ledger is closed.")

    script = [ToolCall("note", {"amount": 12.75}), "DONE", *["I noted €12.75."] * 2]
    reply = await GroundedAgent(gatherer=ScriptedModel(script), tools=[note]).run("?")
    assert "12.75" not in reply.text
