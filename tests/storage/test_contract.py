"""What every built-in store does, in memory, on SQLite and on PostgreSQL."""

import asyncio
from dataclasses import replace

import pytest
from support.bank import Bank
from support.turns import price

from grounded_agent import Agent, AgentSquad, GroundedAgent, ToolCall
from grounded_agent.errors import InvalidInputError, NotPausedError
from grounded_agent.storage import SavedTurn
from grounded_agent.testing import ScriptedModel
from grounded_agent.types import ConversationMessage, ParticipantRole, TimestampedMessage

IDS = [
    *[
        "",
        " ",
        "a",
        "A",
        "a ",
        "a#b",
        "a/b",
        "a%2Fb",
        "1:a",
        "'; DROP TABLE x; --",
        '"',
        "%s",
        "?",
        "%",
    ],
    *[
        "é",
        "e\u0301",
        "😀",
        "\ud83d\ude00",
        "\ud83d",
        "\udc00",
        "\0",
        "a\0b",
        "\\u0000",
        "é" * 50_000,
    ],
]


def pair(question, reply="Yes."):
    return [ConversationMessage("user", question), ConversationMessage("assistant", reply)]


def turn(question, agent_id="shop", **more):
    return SavedTurn(agent_id=agent_id, messages=pair(question), **more)


async def questions(storage, user="u", session="s", **options):
    return [turn.question for turn in await storage.fetch_turns(user, session, **options)]


async def test_a_turn_comes_back_whole(storage):
    reply = await AgentSquad(agents=[Bank().agent], storage=storage).run("balance", "u", "s")
    [saved] = await storage.fetch_turns("u", "s")
    assert (saved.agent_id, saved.text, saved.outcome) == ("bank", "You have €250.", "grounded")
    assert saved.messages == reply.messages and len(saved.messages) == 4
    assert saved.claims == reply.claims and saved.claims[0].sources[0].pointer == "/balance_eur"
    assert (saved.widget.ui, saved.widget.result) == (reply.ui, reply.tools[0])
    assert await storage.fetch_turns("u", "s", widgets=False) == [replace(saved, widget=None)]


async def test_a_turn_keeps_its_doubts_and_their_rules(storage):
    said = "The Halo is €89. It pairs well with Spotify."
    model = ScriptedModel([ToolCall("price", {"product": "Halo"}), "DONE", said])
    squad = AgentSquad(agents=[GroundedAgent(gatherer=model, tools=[price])], storage=storage)
    reply = await squad.run("Halo?", "u", "s")
    [saved] = await storage.fetch_turns("u", "s")
    assert (saved.text, saved.claims, saved.doubts) == (said, reply.claims, reply.doubts)
    assert [claim.rule for claim in saved.claims] == ["known_name", "in_field"]
    assert [(doubt.text, doubt.rule) for doubt in saved.doubts] == [("Spotify", "unfamiliar_name")]


async def test_turns_by_agent_and_the_last_few(storage):
    await storage.save_turns("u", "s", [turn(str(n), "ab"[n % 2]) for n in range(5)])
    assert await questions(storage) == list("01234")
    assert await questions(storage, agent_id="a", last=2) == ["2", "4"]
    assert await questions(storage, last=0) == await questions(storage, agent_id="c") == []


async def test_a_turn_replaces_its_earlier_state_in_its_own_session_alone(storage):
    await storage.save_turns("other", "s", [turn("theirs", id="1")])
    await storage.save_turns("u", "s", [turn("begun", id="1"), turn("second")])
    await storage.save_turns("u", "s", [turn("ended", id="1")])
    assert (
        await questions(storage) == await questions(storage, agent_id="shop") == ["second", "ended"]
    )
    assert await questions(storage, "other") == ["theirs"]


async def test_turns_are_saved_all_or_none(storage):
    circular = []
    circular.append(circular)
    with pytest.raises(ValueError, match="Circular"):
        await storage.save_turns(
            "u", "s", [turn("fine"), turn("bad", paused={"id": "p", "x": circular})]
        )
    assert await questions(storage) == await storage.list_sessions("u") == []


async def test_any_text_is_an_id_and_no_two_share_a_conversation(storage):
    keys = [(id, "s", "x") for id in IDS] + [("u", id, "x") for id in IDS]
    keys += [
        ("a#b", "c", "x"),
        ("a", "b#c", "x"),
        ("ab", "", "x"),
        ("", "ab", "x"),
        ("a", "b", "c#x"),
    ]
    for number, (user, session, agent) in enumerate(keys):
        await storage.save_turns(user, session, [turn(str(number), agent)])
    for number, (user, session, agent) in enumerate(keys):
        assert await questions(storage, user, session, agent_id=agent) == [str(number)]
    assert [session.id for session in await storage.list_sessions("u")] == IDS[::-1]


async def test_nul_and_lone_surrogates_in_a_message(storage):
    text = "a\0b \ud83d c \\u0000 😀"
    await storage.save_chat_messages("u", "s", "shop", pair(text, text))
    assert await storage.fetch_chat("u", "s", "shop") == pair(text, text)
    reply = await AgentSquad(agents=[Bank().agent], storage=storage).run(text, "u", "s")
    assert reply.text == "Hello." and len(await questions(storage)) == 2


async def test_sessions_are_listed_and_deleted(storage):
    for user, session, question in ["ua1", "ub2", "va3", "ua4"]:
        await storage.save_turns(user, session, [turn(question, paused={"id": question})])
    sessions = await storage.list_sessions("u")
    assert [(session.id, session.title) for session in sessions] == [("a", "1"), ("b", "2")]
    assert sessions[0].updated_at > sessions[1].updated_at
    assert await storage.list_sessions("u", 1) == sessions[:1]
    await storage.delete_session("u", "a")
    assert await storage.list_sessions("u") == sessions[1:]
    assert await questions(storage, "u", "a") == await storage.fetch_paused("u", "a") == []
    await storage.delete_user("u")
    assert await storage.list_sessions("u") == await questions(storage, "u", "b") == []
    assert await questions(storage, "v", "a") == ["3"]


async def test_one_caller_wins_a_paused_turn(storage):
    await storage.save_turns("u", "s", [turn("pay", paused={"id": "p"}), turn("other")])
    assert not await storage.claim_paused("v", "s", "p")
    assert [turn.paused for turn in await storage.fetch_paused("u", "s")] == [{"id": "p"}]
    won = await asyncio.gather(*(storage.claim_paused("u", "s", "p") for _ in range(20)))
    assert sum(won) == 1
    assert await storage.fetch_paused("u", "s") == []
    assert [turn.paused for turn in await storage.fetch_turns("u", "s")] == [None, None]


async def test_a_call_approved_many_times_at_once_runs_once(storage):
    bank = Bank()
    squad = AgentSquad(agents=[bank.agent], storage=storage)
    paused = (await squad.run("pay 5", "u", "s")).paused
    tries = [squad.resume(paused, True, "u", "s") for _ in range(10)]
    outcomes = await asyncio.gather(*tries, return_exceptions=True)
    assert sum(isinstance(outcome, NotPausedError) for outcome in outcomes) == 9
    assert bank.ran == ["pay 5 as u"]
    assert [turn.text for turn in await storage.fetch_turns("u", "s")] == ["Paid."]


async def test_turns_at_once_in_one_session_stay_whole(storage):
    squad = AgentSquad(agents=[Bank(needs_approval=False).agent], storage=storage)
    replies = await asyncio.gather(*(squad.run(f"pay {n}", "u", "s") for n in range(20)))
    saved = {turn.question: turn.messages for turn in await storage.fetch_turns("u", "s")}
    assert saved == {f"pay {n}": reply.messages for n, reply in enumerate(replies)}


async def test_a_reader_cannot_change_what_is_stored(storage):
    await storage.save_turns("u", "s", [turn("one")])
    (await storage.fetch_turns("u", "s"))[0].messages[0].content[0]["text"] = "changed"
    assert await questions(storage) == ["one"]


async def test_agent_squad_s_four_methods(storage):
    asked = TimestampedMessage(ParticipantRole.USER, [{"text": "one"}])
    assert await storage.save_chat_message("u", "s", "shop", asked)
    assert not await storage.save_chat_message("u", "s", "shop", asked)
    await storage.save_chat_message("u", "s", "shop", pair("")[1])
    await storage.save_chat_messages("u", "s", "orders", pair("two"))
    await storage.save_chat_messages("u", "s", "shop", pair("three"))
    assert await storage.fetch_chat("u", "s", "shop") == pair("one") + pair("three")
    assert await storage.fetch_chat("u", "s", "shop", 3) == pair("three")
    everything = [m.content[0]["text"] for m in await storage.fetch_all_chats("u", "s")]
    assert everything == ["one", "[shop] Yes.", "two", "[orders] Yes.", "three", "[shop] Yes."]
    await storage.save_chat_messages("u", "s", "shop", pair("four"), max_history_size=4)
    assert await questions(storage) == ["two", "three", "four"]


async def test_a_count_cannot_be_negative_and_may_be_huge(storage):
    for _ in range(2):
        with pytest.raises(InvalidInputError, match="last must be 0 or more, not -1"):
            await storage.fetch_turns("u", "s", last=-1)
        with pytest.raises(InvalidInputError, match="limit must be 0 or more, not -1"):
            await storage.list_sessions("u", -1)
        await storage.save_turns("u", "s", [turn("one", id="1")])
    assert await questions(storage, last=10**30) == ["one"]


class Says(Agent):
    answer = ConversationMessage("assistant", "See the", [{"page": 3}], truncated=True)

    async def process_request(self, *_):
        return self.answer


async def test_a_reply_keeps_its_citations_and_that_it_was_cut(storage):
    await AgentSquad(agents=[Says(name="Shop")], storage=storage).run("Why?", "u", "s")
    await storage.save_chat_message("u", "s", "other", Says.answer)
    for agent_id in ("shop", "other"):
        assert (await storage.fetch_chat("u", "s", agent_id))[-1] == Says.answer
    assert (await storage.fetch_all_chats("u", "s"))[1].citations == [{"page": 3}]
    assert [turn.truncated for turn in await storage.fetch_turns("u", "s")] == [True, True]


async def test_a_follow_up_stays_with_an_agent_whose_words_are_not_saved(storage):
    agents = [Says(name="Shop"), Says(name="Doctor", save_chat=False)]
    choices = ScriptedModel(["doctor", "shop", "doctor", "shop"])
    said = ["A secret", "yes", "Lamps?", "A secret", "yes", "no", "Cables?", "yes"]
    answered = []
    for question in said:  # each by another replica
        squad = AgentSquad(agents=agents, classifier=choices, storage=storage)
        answered.append((await squad.run(question, "u", "s")).agent_id)
    assert answered == ["doctor"] * 2 + ["shop"] + ["doctor"] * 3 + ["shop"] * 2
    assert await questions(storage) == ["Lamps?", "", "Cables?", "yes"]
    assert await storage.fetch_chat("u", "s", "doctor") == []
    assert [session.title for session in await storage.list_sessions("u")] == ["Lamps?"]
