import asyncio
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from support.bank import Bank
from support.server import Answer
from support.turns import events_of, scripted

from grounded_agent import Agent, AgentSquad, AgentTool, AgentTools, Fallback, ToolCall, ToolError
from grounded_agent.agents import AgentCallbacks, AnthropicAgent
from grounded_agent.errors import ConfigurationError, InvalidInputError, NotPausedError

WORDS = Fallback()


def stored(paused):
    return json.loads(json.dumps(paused, allow_nan=False))


async def test_a_turn_pauses_and_goes_on_in_another_agent_object():
    bank, later = Bank(), Bank()
    events = await events_of(bank.agent, "pay 5;balance", user_id="u")
    assert [event.type for event in events] == ["tool_call", "tool_result", "approval", "done"]
    call, paused = events[2].call, events[3].reply
    assert (call.name, call.arguments) == ("pay", {"amount": 5})
    assert (paused.outcome, paused.text, paused.approvals) == ("paused", "", [call])
    assert events[2].paused == paused.paused and bank.ran == ["balance"]

    reply = await later.agent.resume(stored(paused.paused), {call.id: True}, context="gold")
    assert (reply.text, reply.outcome, later.ran) == ("Paid.", "grounded", ["pay 5 as u"])
    assert reply.tools[0].result == {"paid_eur": 5, "context": "gold"}
    assert reply.tools[1] == paused.tools[0] and reply.ui == paused.tools[0].ui


async def test_a_refusal_goes_to_the_gatherer_and_fixed_words_to_the_user():
    bank = Bank(fallback=Fallback(refused="Nichts wurde getan."))
    paused = (await bank.agent.run("pay 5")).paused
    events = [event async for event in bank.agent.resume_stream(paused, False)]
    assert [event.text for event in events if event.type == "text"] == ["Nichts wurde getan."]
    assert events[-1].reply.messages[-1].text == "Nichts wurde getan."
    assert "did not approve" in bank.gatherer.requests[-1].messages[-1].tool_outputs[0].content
    assert bank.ran == bank.presenter.requests == []


@pytest.mark.parametrize(
    ("question", "answers", "said"),
    [
        ("pay 999", [True], WORDS.not_done),
        ("pay", [], WORDS.not_done),
        ("pay 1;pay 2", [True, False], WORDS.partly_done),
        ("pay 1;pay 2", [False, True], WORDS.partly_done),
        ("balance;pay 2", [False], WORDS.refused),
    ],
)
async def test_what_the_user_is_told(question, answers, said):
    agent = Bank().agent
    reply = await agent.run(question)
    if answers:
        reply = await agent.resume(
            reply.paused, dict(zip([c.id for c in reply.approvals], answers, strict=True))
        )
    assert reply.text == said and "hunter2" not in repr(reply.messages)


async def test_a_later_approval_is_reported_by_the_model():
    agent, *_ = scripted(Bank().tools, *(ToolCall("pay", {"amount": n}) for n in (1, 2)))
    again = await agent.resume((await agent.run("Pay")).paused, False)
    assert (await agent.resume(again.paused, True)).text == "Here you are."


async def test_a_timeout_is_not_called_undone():
    async def pay():
        await asyncio.Event().wait()

    agent, *_ = scripted([AgentTool(func=pay, needs_approval=True, timeout=0.01)], ToolCall("pay"))
    assert (await agent.resume((await agent.run("Pay")).paused, True)).text == WORDS.maybe_done


async def test_a_refused_call_is_not_asked_about_again():
    bank, call = Bank(), ToolCall("pay", {"amount": 5})
    agent, *_ = scripted(bank.tools, call, call)
    reply = await agent.resume((await agent.run("Pay")).paused, False)
    assert (reply.text, len(reply.tools), bank.ran) == (WORDS.refused, 2, [])


async def test_an_approval_covers_one_call_even_if_the_model_uses_its_id_again():
    bank = Bank()
    agent, *_ = scripted(bank.tools, *(ToolCall("pay", {"amount": n}, "call_0") for n in (1, 2)))
    again = await agent.resume((await agent.run("Pay", user_id="u")).paused, {"call_0": True})
    assert again.approvals[0].arguments == {"amount": 2} and bank.ran == ["pay 1 as u"]
    reply = await agent.resume(stored(again.paused), True)
    assert len(reply.tools) == 2 and bank.ran == ["pay 1 as u", "pay 2 as u"]


async def test_a_call_that_runs_alone_holds_up_those_after_it():
    bank = Bank()
    bank.tools[1].parallel = False
    paused = (await bank.agent.run("pay 5;balance", user_id="u")).paused
    assert bank.ran == []
    await bank.agent.resume(paused, True)
    assert bank.ran == ["pay 5 as u", "balance"]


async def is_large(arguments):
    return arguments["amount"] > 100


@pytest.mark.parametrize(
    ("rule", "amount", "pauses"),
    [
        (is_large, 100, False),
        (is_large, "101", True),
        (lambda a: a["missing"], 1, True),
        (is_large, "x", False),
    ],
)
async def test_a_rule_gets_validated_arguments_and_asks_when_it_fails(rule, amount, pauses):
    agent, *_ = scripted(Bank(rule).tools, ToolCall("pay", {"amount": amount}))
    assert ((await agent.run("Pay")).outcome == "paused") == pauses


@pytest.mark.parametrize(
    "rule", [lambda amount: amount == 5, lambda a, b: True, lambda **a: True, "yes"]
)
def test_a_rule_of_another_shape_is_refused(rule):
    with pytest.raises(ConfigurationError, match="function of one dict"):
        Bank(rule)


async def test_nobody_is_asked_about_a_made_up_argument():
    tool = AgentTool(func=Bank().pay, needs_approval=True, grounded=["amount"])
    agent, *_ = scripted([tool], ToolCall("pay", {"amount": 77}))
    assert (await agent.run("Pay 5")).text == WORDS.not_done


async def test_bad_answers_lose_nothing_and_a_second_good_one_is_refused():
    bank = Bank()
    reply = await bank.agent.run("pay 5", user_id="u", session_id="s")
    paused, id = reply.paused, reply.approvals[0].id
    for decisions in ({}, {id: "no"}, {id: True, "other": True}, "yes", None):
        with pytest.raises(InvalidInputError, match="decisions must"):
            await bank.agent.resume(paused, decisions)
    for damaged in (None, {"version": 1}, paused | {"version": 2}):
        with pytest.raises(InvalidInputError):
            await bank.agent.resume(damaged, True)
    with pytest.raises(NotPausedError):
        await bank.agent.resume(paused, True, user_id="v")
    with pytest.raises(NotPausedError, match="not paused by Other"):
        await Bank(name="Other").agent.resume(paused, True)
    await asyncio.gather(
        *(bank.agent.resume(stored(paused), True) for _ in "ab"), return_exceptions=True
    )
    assert bank.ran == ["pay 5 as u"]


@pytest.mark.parametrize("resumes", [True, False])
async def test_a_paused_reply_s_messages_can_be_appended_either_way(resumes):
    bank = Bank()
    reply = await bank.agent.run("balance;pay 5")
    history = reply.messages + (
        (await bank.agent.resume(reply.paused, True)).messages if resumes else []
    )
    await bank.agent.run("Thanks", history=history)
    outputs = [o for m in bank.gatherer.requests[-1].messages for o in m.tool_outputs]
    assert [(o.name, o.failed) for o in outputs] == [("balance", False), ("pay", not resumes)]


@dataclass
class Fee:
    eur: Decimal


async def test_a_curator_gets_the_classes_of_the_return_hint_after_a_pause():
    def fees() -> list[Fee]:
        return [Fee(Decimal("1.50"))]

    steps = ToolCall("fees"), ToolCall("pay", {"amount": 5})
    agent, *_ = scripted(
        [fees, *Bank().tools], *steps, curator=lambda r: f"{r[0].result[0].eur * 2}"
    )
    assert (await agent.resume(stored((await agent.run("Pay")).paused), True)).feed == "3.00"


@pytest.mark.parametrize("same_prompt", [True, False])
async def test_signed_reasoning_goes_back_only_under_the_same_prompt(provider, server, same_prompt):
    server.script(Answer(calls=[("a", "pay", '{"amount": 5}')], thinks=True), "DONE")
    paused = (
        await Bank(gatherer=f"{provider}:m").agent.run("Pay", now=datetime(2027, 1, 1, tzinfo=UTC))
    ).paused
    later = Bank(gatherer=f"{provider}:m", instructions=None if same_prompt else "New.")
    assert (await later.agent.resume(stored(paused), True)).text == "Paid."
    assert ("opaque-seal" in json.dumps(server.requests[1].body)) == same_prompt
    assert "2027-01-01" in server.requests[1].system


async def test_a_plain_agent_is_not_trusted_with_a_refusal_either(server):
    heard = []

    class Tokens(AgentCallbacks):
        async def on_llm_new_token(self, token, **_):
            heard.append(token)

    server.script(Answer(calls=[("a", "pay", '{"amount": 5}')]), "I have paid it.")
    agent = AnthropicAgent(model_id="m", tool_config={"tool": Bank().tools}, callbacks=Tokens())
    reply = await agent.resume((await agent.run("Pay")).paused, False)
    assert [reply.text] == heard == [WORDS.refused]


class Own(Agent):
    async def process_request(self, *_): ...


async def test_a_loop_that_cannot_pause_never_runs_the_tool():
    with pytest.raises(ConfigurationError, match="pay needs approval, but Own"):
        Bank(gatherer=Own())
    bank = Bank()
    assert "needs the user's approval" in await AgentTools(bank.tools).call("pay", {"amount": 5})
    with pytest.raises(ConfigurationError, match="process_request cannot pause"):
        await bank.agent.process_request("pay 5", "u", "s", [])
    assert bank.ran == []


async def test_in_a_squad_only_that_user_answers_and_only_the_stored_call_runs():
    bank = Bank()
    squad = AgentSquad(agents=[bank.agent])
    async for event in squad.stream("pay 5", "u", "s"):
        if event.type == "approval":
            paused = await squad.paused("u", "s")
            assert paused == event.paused
    assert await squad.paused("v", "s") is None
    for user, session in ("vs", "ut"):
        with pytest.raises(NotPausedError):
            await squad.resume(paused, True, user, session)
    forged = json.loads(json.dumps(paused).replace('"amount": 5', '"amount": 200'))
    await squad.resume(forged, True, "u", "s")
    assert bank.ran == ["pay 5 as u"]


async def test_a_new_question_drops_the_approval_and_keeps_what_had_run():
    bank = Bank()
    squad = AgentSquad(agents=[bank.agent])
    response = await squad.route_request("balance;pay 5", "u", "s")
    assert "needs your approval" in response.output.content[0]["text"]
    await squad.run("Hi", "u", "s")
    with pytest.raises(NotPausedError):
        await squad.resume(response.reply.paused, True, "u", "s")
    done, dropped = bank.gatherer.requests[-1].messages[2].tool_outputs
    assert "250" in done.content and "not run" in dropped.content and bank.ran == ["balance"]


async def test_a_summary_is_made_from_the_arguments_and_the_user():
    async def summarize(amount, who):
        return f"Pay €{amount} as {who.user_id}"

    bank = Bank()
    tool = AgentTool(func=bank.pay, needs_approval=True, summarize=summarize)
    agent, *_ = scripted([tool], ToolCall("pay", {"amount": "5"}))
    reply = await agent.run("Pay", user_id="u")
    assert (
        reply.approvals[0].summary == stored(reply.paused)["calls"][0]["summary"] == "Pay €5 as u"
    )
    assert "as u" not in repr(reply.messages) and not bank.ran


@pytest.mark.parametrize("rule", [True, lambda arguments: True])
async def test_a_call_that_cannot_be_summarized_is_neither_offered_nor_run(rule):
    bank = Bank()
    tool = AgentTool(func=bank.pay, needs_approval=rule, summarize=lambda: 1 / 0)
    reply = await scripted([tool], ToolCall("pay", {"amount": 5}))[0].run("Pay")
    assert (reply.text, reply.approvals, bank.ran) == (WORDS.not_done, [], [])


@pytest.mark.parametrize(("needs", "summarize"), [(False, lambda: ""), (True, lambda sum: "")])
def test_a_wrong_summarize(needs, summarize):
    with pytest.raises(ConfigurationError, match="summarize"):
        AgentTool(func=Bank().pay, needs_approval=needs, summarize=summarize)


async def test_a_tool_may_tell_the_user_why_it_was_not_done():
    def book():
        raise ToolError("SEATS=0", for_user="That flight is sold out.")

    agent, *_ = scripted([AgentTool(func=book, needs_approval=True)], ToolCall("book"))
    reply = await agent.resume((await agent.run("Book")).paused, True)
    assert reply.text == f"{WORDS.not_done} That flight is sold out."
