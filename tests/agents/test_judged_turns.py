"""A judge in whole turns: what it sees, what it costs, and that its objections reach nobody."""

import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grounded_agent import (
    AgentSquad,
    AgentTool,
    Budget,
    BudgetExceededError,
    ChainAgent,
    Fallback,
    GroundedAgent,
    Objection,
    SupervisorAgent,
    ToolCall,
    ToolResult,
    UngroundedError,
)
from grounded_agent.agents import AgentCallbacks, AnthropicAgent
from grounded_agent.testing import ScriptedModel

PROMISE, TRUE = "We guarantee a refund. ", "The Halo costs €89. "
SEND = ToolCall("send_messages", {"messages": [{"recipient": "Shop", "content": "Price?"}]})


def search() -> dict:
    return {"name": "Halo", "price_eur": 89, "cost_eur": 41.5, "supplier": "Zentrix"}


def note(text: str, amount: float = 0) -> dict:
    return {"saved": True}


class Judge:
    def __init__(self, pauses=0):
        self.reviews, self._pauses = [], pauses

    async def __call__(self, review):
        self.reviews.append(review)
        for _ in range(self._pauses):
            await asyncio.sleep(0)
        return [Objection("guarantee", "No policy says so.")] * ("guarantee" in review.text)


def shop(*replies, gatherer=None, **options):
    gatherer = ScriptedModel(gatherer or [ToolCall("search"), "DONE"])
    presenter = ScriptedModel(replies)
    return GroundedAgent(
        name="Shop", gatherer=gatherer, presenter=presenter, tools=[search, note], **options
    )


def plain(*script, **options):
    return AnthropicAgent(model_id="m", **options).with_model(ScriptedModel(script))


async def test_it_sees_nothing_that_the_curator_left_out():
    calls = [ToolCall("search"), ToolCall("note", {"text": "Halo by ZENTRIX", "amount": 41.50})]
    judge = Judge()
    agent = shop(TRUE, gatherer=[*calls, "DONE"], judge=judge, curator=lambda _: "Halo: €89")
    reply = await agent.run("Price?")
    [review] = judge.reviews
    assert (review.feed, review.question) == (reply.feed, "Price?")
    assert review.calls == [
        ("search", {}, "done"),
        ("note", {"text": "Halo by •••", "amount": "•••"}, "done"),
    ]


@pytest.mark.parametrize(
    ("result", "given", "shown"),
    [
        (ToolResult("Halo, Zentrix", {"name": "Halo"}), "Halo by Zentrix", "Halo by •••"),
        ({"name": "Halo", "row": "7\tZentrix"}, "Halo by Zentrix", "Halo by •••"),
        (json.dumps({"name": "Halo", "maker": "Müller"}), "Halo by Müller", "Halo by •••"),
        ({"name": "Halo", "maker": "Zentrix"}, {"Zentrix": "Halo"}, {"•••": "Halo"}),
    ],
)
async def test_an_argument_is_masked_however_the_result_held_it(result, given, shown):
    def find():
        return result

    def save(text: str | dict):
        return "Saved."

    judge, calls = Judge(), [ToolCall("find"), ToolCall("save", {"text": given})]
    model = ScriptedModel([*calls, "DONE", "We have the Halo."])
    agent = GroundedAgent(gatherer=model, tools=[find, save], judge=judge, curator=lambda _: "Halo")
    await agent.run("Any?")
    assert judge.reviews[0].calls[1].arguments == {"text": shown}


async def test_in_flag_mode_a_turn_with_no_call_does_not_wait_for_it():
    judge = Judge(pauses=50)
    events = shop(gatherer=[PROMISE], judge=judge, on_ungrounded="flag").stream("Refund?")
    assert ((await anext(events)).text, judge.reviews) == (PROMISE, [])
    [done] = [event async for event in events]
    assert (done.reply.text, done.reply.outcome) == (PROMISE, "flagged")


def cancel_order() -> dict:
    return {"status": "cancelled"}


CANCELLED = "I've cancelled your order"


@pytest.mark.parametrize(
    ("repair", "ending"),
    [
        ("I can't promise a refund.", f"\n\n{Fallback.carried_out}"),
        (f"{CANCELLED}.", ""),
    ],
)
async def test_a_write_is_reported_though_its_sentence_was_stopped(repair, ending):
    script = [ToolCall("cancel_order"), "DONE", f"{CANCELLED}, and we guarantee a refund.", repair]
    tools = [AgentTool(func=cancel_order, writes=True)]
    agent = GroundedAgent(gatherer=ScriptedModel(script), tools=tools, judge=Judge())
    *events, done = [event async for event in agent.stream("Cancel my order")]
    text = "".join(event.text for event in events if event.type == "text")
    assert text == done.reply.text == repair + ending


@pytest.mark.parametrize("is_chained", [False, True])
async def test_a_pause_keeps_what_was_rejected_before_it(is_chained):
    tools = [AgentTool(func=cancel_order, needs_approval=True)]
    script = [*[PROMISE] * (not is_chained), ToolCall("cancel_order")]
    agent = GroundedAgent(gatherer=ScriptedModel(script), tools=tools, judge=Judge())
    if is_chained:
        agent = ChainAgent(agents=[shop(PROMISE, TRUE, judge=Judge()), agent])
    reply = await agent.run("Cancel my order")
    assert (reply.outcome, [held.text for held in reply.rejected]) == ("paused", [PROMISE])


async def test_a_reply_keeps_what_its_gatherers_members_rejected():
    chain = ChainAgent(agents=[shop(PROMISE, TRUE, judge=Judge())])
    reply = await GroundedAgent(gatherer=chain, presenter=ScriptedModel([TRUE])).run("Price?")
    assert (reply.text, [held.text for held in reply.rejected]) == (TRUE, [PROMISE])


@pytest.mark.parametrize(("second", "outcome"), [(TRUE, "repaired"), ("It is €7.", "fallback")])
async def test_a_chains_judge_keeps_the_outcome_of_its_last_link(second, outcome):
    chain = ChainAgent(agents=[shop("It is €7.", second)], judge=Judge())
    assert (await chain.run("Price?")).outcome == outcome


async def test_a_turn_with_no_call_is_judged_by_the_prompts_and_the_earlier_feeds():
    judge, script = Judge(), [ToolCall("search"), "DONE", PROMISE, "I can't promise that."]
    agent = shop(
        TRUE, gatherer=script, judge=judge, instructions="No refunds.", curator=lambda _: TRUE
    )
    first = await agent.run("Price?")
    second = await agent.run("And a refund?", history=first.messages)
    review = judge.reviews[-1]
    assert (second.text, second.outcome) == ("I can't promise that.", "repaired")
    assert "No refunds." in review.prompt and "€89" in review.feed and "Zentrix" not in repr(review)
    assert [message.text for message in review.history] == ["Price?", TRUE]
    assert "No policy says so." in agent.gatherer.model.requests[-1].messages[-1].text


@pytest.mark.parametrize("is_inherited", [False, True])
@pytest.mark.parametrize("kind", ["chain", "supervisor"])
async def test_a_composed_reply_is_judged(kind, is_inherited):
    judge = Judge()
    own, members = ({}, {"judge": judge}) if is_inherited else ({"judge": judge}, {})
    if kind == "chain":
        agent = ChainAgent(agents=[shop(TRUE, **members), plain(PROMISE, TRUE)], **own)
    else:
        lead = plain(SEND, PROMISE, TRUE)
        agent = SupervisorAgent(lead_agent=lead, team=[shop(TRUE, **members)], **own)
    reply = await agent.run("Price?")
    assert (reply.text, reply.outcome) == (TRUE, "repaired") and "89" in judge.reviews[-1].feed


async def test_a_judge_turns_the_gate_on_in_a_chain_of_plain_agents():
    reply = await ChainAgent(agents=[plain(PROMISE, "I cannot say.")], judge=Judge()).run("Refund?")
    assert reply.text == "I cannot say."


async def test_a_last_link_with_the_same_judge_is_judged_once():
    judge = Judge()
    await ChainAgent(agents=[shop("It is €89.", judge=judge)]).run("Price?")
    assert len(judge.reviews) == 1


async def test_its_calls_count_in_the_usage_and_the_budget():
    reply = await shop("It is €89.", judge=ScriptedModel(["[]"])).run("Price?")
    assert reply.usage.model_calls == 4
    agent = shop("It is €89.", judge=ScriptedModel(["[]"]), budget=Budget(model_calls=3))
    with pytest.raises(BudgetExceededError):
        await agent.run("Price?")


async def test_with_model_replaces_the_judges_too():
    model = ScriptedModel([ToolCall("search"), "DONE", "It is €89.", "[]"])
    await shop(judge="anthropic:m").with_model(model).run("Price?")
    assert model.requests[-1].role == "judge"


class Recorder(AgentCallbacks):
    def __init__(self):
        self.heard = []

    async def hear(self, *arguments, **keywords):
        self.heard.append(repr((arguments, keywords)))

    on_agent_start = on_agent_end = on_llm_start = on_llm_end = on_llm_new_token = hear


texts = st.lists(st.sampled_from([TRUE, PROMISE, "Hello! ", "\n- a guarantee\n", "It is €7. "]))


@settings(max_examples=120)
@given(
    texts.map(lambda parts: "".join(parts) or PROMISE),
    texts.map(lambda parts: "".join(parts) or TRUE),
    st.integers(1, 40),
    st.integers(0, 30),
    st.sampled_from(["repair", "raise"]),
    st.sampled_from(["presenter", "gatherer", "last link", "grounded link", "lead"]),
)
def test_no_event_callback_or_stored_message_holds_what_was_objected_to(
    first, second, size, pauses, mode, writer
):
    attempts = [[t[at : at + size] for at in range(0, len(t), size)] for t in (first, second)]
    recorder = Recorder()
    options = {"judge": Judge(pauses), "on_ungrounded": mode, "callbacks": recorder}
    if writer == "presenter":
        agent = shop(*attempts, **options)
    elif writer == "gatherer":
        agent = shop(gatherer=attempts, **options)
    elif writer == "last link":
        agent = ChainAgent(agents=[shop(TRUE), plain(*attempts, callbacks=recorder)], **options)
    elif writer == "grounded link":
        gatherer = ScriptedModel([ToolCall("search"), "DONE"])
        presenter = plain(*attempts, callbacks=recorder)
        link = GroundedAgent(gatherer=gatherer, presenter=presenter, tools=[search])
        agent = ChainAgent(agents=[link], **options)
    else:
        lead = plain(SEND, *attempts, callbacks=recorder)
        agent = SupervisorAgent(lead_agent=lead, team=[shop(TRUE)], **options)

    async def turn():
        squad, seen = AgentSquad(agents=[agent]), []
        try:
            async for event in squad.stream("Price?", user_id="u", session_id="s"):
                is_done = event.type == "done"
                seen.append((event.reply.text, event.reply.messages) if is_done else event)
        except UngroundedError:
            assert mode == "raise"
        assert asyncio.all_tasks() == {asyncio.current_task()}
        return seen, await squad.storage.fetch_all_chats("u", "s")

    assert "guarantee" not in repr((asyncio.run(turn()), recorder.heard)) and recorder.heard
