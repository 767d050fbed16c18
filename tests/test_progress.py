"""What a squad keeps of a turn's writes, and says of them when there is no reply."""

import asyncio
from contextlib import aclosing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from support.bank import Bank
from support.endings import Desk, Ending, state_in
from support.turns import all_text

from grounded_agent import (
    Agent,
    AgentSquad,
    AgentTool,
    AgentTools,
    Budget,
    ChainAgent,
    Fallback,
    GroundedAgent,
    SupervisorAgent,
    ToolCall,
)
from grounded_agent.errors import BudgetExceededError, ModelError, StorageError
from grounded_agent.orchestrator.progress import Progress
from grounded_agent.server.views import thread_view
from grounded_agent.storage import InMemoryChatStorage
from grounded_agent.testing import ScriptedModel
from grounded_agent.types.events import reply_of

PAY = ToolCall("pay", {"amount": 5})


def pay(amount: int):
    return {"reference": "QX7", "branch": "Soho", "margin_eur": 4171}


def paying(*steps, func=pay, tool=None, **options):
    tools = [AgentTool("pay", func=func, **tool or {"writes": True})]
    return GroundedAgent(name="A", gatherer=ScriptedModel(steps), tools=tools, **options)


async def told(agent, question="Pay"):
    return (await AgentSquad(agents=[agent]).route_request(question, "u", "s")).output.text


@pytest.mark.parametrize("streams", [False, True])
async def test_route_request_reports_a_write_in_place_of_its_apology(tmp_path, streams):
    desk = Desk(Ending("presenter fails", "done", None), tmp_path)
    output = (await desk.squad.route_request("Book", "u", "s", stream_response=streams)).output
    said = "".join([c.text async for c in output]) if hasattr(output, "aclose") else output.text
    desk.check(state_in(said), said)


async def test_the_error_has_the_words_in_the_user_s_language_and_the_application_s_own_win():
    agent = paying(PAY, ModelError("down"), fallback=Fallback(unfinished="Oh je."))
    with pytest.raises(ModelError) as raised:
        await AgentSquad(agents=[agent]).run("Bitte bezahle das für mich", "u", "s")
    assert raised.value.for_user.startswith("Oh je.\n\nAusgeführt: pay.\n- ")


async def test_a_reference_is_listed_although_it_comes_late():
    late = {"name": "Halo", **{f"field_{c}": c for c in "abcdefghijkl"}, "receipt": "QX7"}
    assert "QX7" in await told(paying(PAY, ModelError("down"), func=lambda amount: late))


@pytest.mark.parametrize("around", ["chain", "supervisor", "grounded agent"])
async def test_only_what_every_curator_on_the_way_lets_through_is_reported(around):
    inner = paying(PAY, "DONE", "Paid.", curator=lambda _: "Reference QX7, in Soho.")
    send = ToolCall("send_messages", {"messages": [{"recipient": "A", "content": "Pay"}]})
    down = ScriptedModel([ModelError("down")])
    if around == "chain":
        agent = ChainAgent(agents=[inner, GroundedAgent(gatherer=down, tools=[])])
    elif around == "supervisor":
        agent = SupervisorAgent(lead_agent=ScriptedModel([send, ModelError("down")]), team=[inner])
    else:
        agent = GroundedAgent(gatherer=inner, presenter=down, curator=lambda _: "QX7, for €4171")
    said = await told(agent)
    assert "Done: pay." in said and "QX7" in said and "171" not in said
    assert ("Soho" in said) == (around != "grounded agent")


async def test_a_curator_that_fails_costs_only_the_fields():
    said = await told(paying(PAY, "DONE", curator=lambda _: 1 / 0))
    assert said == "Sorry, I could not finish my answer.\n\nDone: pay."


async def test_the_write_of_an_agent_with_its_own_loop_and_no_saved_chat_is_reported():
    class Own(Agent):
        async def process_request(self, *_):
            await AgentTools([pay]).call("pay", {"amount": 5})
            raise OSError

    assert (await told(Own(save_chat=False))).endswith("\n\nDone: pay.")


@pytest.mark.parametrize(
    ("calls", "lines"),
    [
        ([PAY, PAY], ["Done: pay."]),
        ([ToolCall("pay"), PAY], ["Done: pay."]),
        ([[PAY, PAY]], ["Done: pay."] * 2),
    ],
    ids=["asked for again", "wrong arguments first", "asked for together"],
)
async def test_each_write_that_ran_is_reported_once(calls, lines):
    said = await told(paying(*calls, ModelError("down"), curator=lambda _: ""))
    assert said.split("\n\n")[1:] == lines


async def test_a_write_that_is_known_by_its_name_is_not_called_nothing():
    tools = [pay, AgentTool("refund", func=pay, needs_approval=True)]
    model = ScriptedModel([PAY, replace(PAY, name="refund"), "DONE"])
    agent = GroundedAgent(gatherer=model, tools=tools)
    assert (
        await agent.resume((await agent.run("Go")).paused, False)
    ).text == Fallback().partly_done


async def test_an_approved_call_that_lost_its_connection_is_unknown():
    def lose(amount: int):
        raise ConnectionResetError

    agent = paying(PAY, "DONE", func=lose, tool={"needs_approval": True})
    assert (await agent.resume((await agent.run("Go")).paused, True)).text == Fallback().maybe_done


async def test_a_failed_save_does_not_cut_off_the_write_beside_it():
    has_failed = asyncio.Event()

    class Failing(InMemoryChatStorage):
        async def replace_turn(self, user_id, session_id, turn):
            if any(action["state"] == "done" for action in turn.actions.values()):
                has_failed.set()
                raise StorageError("The disk is full.")

    async def slow(amount: int):
        if amount == 6:
            await has_failed.wait()

    agent = paying([PAY, ToolCall("pay", {"amount": 6})], func=slow)
    response = await AgentSquad(agents=[agent], storage=Failing()).route_request("Pay", "u", "s")
    assert response.output.text.count("Done: pay.") == 2


@pytest.mark.parametrize(
    ("first", "is_approved", "warns"),
    [(5, True, True), ("5", True, True), (6, True, False), (5, False, False)],
)
async def test_only_the_same_call_that_was_done_has_a_warning(first, is_approved, warns):
    steps = [ToolCall("pay", {"amount": first}), "DONE", *["Paid."] * is_approved, PAY]
    squad = AgentSquad(agents=[paying(*steps, tool={"needs_approval": True})])
    reply = await squad.run("Pay", "u", "s")
    assert reply.approvals[0].warning is None
    await squad.resume(reply.paused, is_approved, "u", "s")
    [call] = (await squad.run("Pay", "u", "s")).approvals
    assert call.warning == (Fallback().already_done if warns else None)


@pytest.mark.parametrize("deletes", ["session", "user"])
async def test_a_running_turn_does_not_bring_a_deleted_session_back(storage, deletes):
    squad = AgentSquad(agents=[Bank().agent], storage=storage)
    async for event in squad.stream("balance", "u", "s"):
        if event.type == "tool_result":
            ids = ("u", "s") if deletes == "session" else ("u",)
            await getattr(storage, f"delete_{deletes}")(*ids)
    assert event.reply.text == "You have €250."
    assert await storage.list_sessions("u") == await storage.fetch_turns("u", "s") == []


async def test_no_model_reads_a_question_that_was_kept_with_no_answer(storage):
    bank = Bank(gatherer=ScriptedModel([ModelError("too long"), "Hello."]))
    choices = ScriptedModel(["bank", "bank"])
    agents = [bank.agent, Bank(name="Other").agent]
    squad = AgentSquad(agents=agents, classifier=choices, storage=storage)
    with pytest.raises(ModelError):
        async for _ in Progress(keeps_question=True).of(squad.stream("Poison", "u", "s")):
            pass
    await squad.run("Good morning to you", "u", "s")
    assert (await storage.fetch_turns("u", "s"))[0].question == "Poison"
    assert "Poison" not in all_text(choices.requests[1]) + str(
        await storage.fetch_all_chats("u", "s")
    )
    assert "Poison" not in all_text(bank.agent.gatherer.model.requests[1])


async def test_a_write_whose_process_has_died_is_shown_as_unknown():
    stored = []

    async def look(amount: int):
        stored.extend(await squad.storage.fetch_turns("u", "s"))

    squad = AgentSquad(agents=[paying(PAY, "DONE", "Paid.", func=look)])
    await squad.run("Pay", "u", "s")
    old = replace(stored[0], saved_at=datetime.now(UTC) - timedelta(minutes=3))
    views = [thread_view([turn])["turns"][0] for turn in (stored[0], old)]
    states = [(view["running"], view["actions"][0]["state"]) for view in views]
    assert states == [(True, "running"), (False, "unknown")]


async def test_a_write_that_has_not_started_does_not_run_after_stop():
    bank, progress = Bank(needs_approval=False), Progress()
    turn = progress.of(AgentSquad(agents=[bank.agent]).stream("pay 5", "u", "s"))
    async with aclosing(progress.follow(turn)) as events:
        while (await anext(events)).type != "tool_call":
            pass
    assert (await progress.report(), bank.ran) == (["Not done: pay."], [])


async def test_a_write_that_the_time_budget_cuts_off_is_unknown():
    async def hang(amount: int):
        await asyncio.Event().wait()

    agent = paying(PAY, func=hang, tool={"needs_approval": True})
    squad = AgentSquad(agents=[agent])
    paused = (await squad.run("Pay", "u", "s")).paused
    agent.budget = Budget(seconds=0.1)
    with pytest.raises(BudgetExceededError) as raised:
        await squad.resume(paused, True, "u", "s")
    assert raised.value.for_user.endswith(f"{Fallback().action_unknown} pay, amount 5.")


async def test_a_subclass_may_override_stream_with_its_own_keywords():
    class Logged(AgentSquad):
        def stream(self, question, user_id, session_id, *, context=None):
            return super().stream(question, user_id, session_id, context=context)

    squad, progress = Logged(agents=[Bank(needs_approval=False).agent]), Progress()
    await reply_of(progress.of(squad.stream("pay 5", "u", "s")))
    assert [action["state"] for action in progress.actions.values()] == ["done"]
