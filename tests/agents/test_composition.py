import asyncio
import json

import pytest
from support.bank import Bank
from support.server import Answer
from support.turns import all_text, events_of

from grounded_agent import (
    Agent,
    AgentSquad,
    AgentTool,
    ChainAgent,
    Fallback,
    GroundedAgent,
    SupervisorAgent,
    ToolCall,
    ToolContext,
    UngroundedError,
)
from grounded_agent.agents import (
    AgentCallbacks,
    AnthropicAgent,
    ChainAgentOptions,
    SupervisorAgentOptions,
)
from grounded_agent.errors import ConfigurationError, ModelConnectionError
from grounded_agent.storage import InMemoryChatStorage
from grounded_agent.testing import ScriptedModel
from grounded_agent.types import ConversationMessage


def search() -> list[dict]:
    return [
        {"name": "Halo", "price_eur": 89, "cost_eur": 41},
        {"name": "Drift", "price_eur": 59, "cost_eur": 23},
    ]


def without_cost(results):
    return "\n".join(
        f"{p['name']}: €{p['price_eur']}" for r in results for p in r.structured_content
    )


def shop(name="Shop", tool=search, says="The Halo costs €89.", **options):
    call = ToolCall(tool.__name__, id="call_0")
    gatherer = ScriptedModel(lambda request: "DONE" if request.messages[-1].tool_outputs else call)
    presenter = ScriptedModel(lambda request: says)
    return GroundedAgent(name=name, gatherer=gatherer, presenter=presenter, tools=[tool], **options)


def plain(*script, **options):
    return AnthropicAgent(model_id="m", **options).with_model(ScriptedModel(script))


def send(**messages):
    listed = [{"recipient": name, "content": text} for name, text in messages.items()]
    return ToolCall("send_messages", {"messages": listed})


def supervised(team, *script, **options):
    return SupervisorAgent(lead_agent=plain(*script, name="Lead"), team=team, **options)


def chained(member, *script, **options):
    return ChainAgent(agents=[member, plain(*script)], **options)


def led(member, *script, **options):
    return supervised([member], send(**{member.name: "balance"}), *script, **options)


class Says(Agent):
    def __init__(self, say, name="Own"):
        super().__init__(name=name)
        self.say, self.asked = say, []

    async def process_request(self, text, user_id, session_id, history, params=None):
        self.asked.append((text, [message.text for message in history]))
        return ConversationMessage("assistant", self.say(text))


composed = pytest.mark.parametrize("compose", [chained, led])


@composed
async def test_a_member_s_results_claims_and_widget_reach_the_outer_reply(compose):
    events = await events_of(compose(Bank().agent, "Good news. Your balance is €250."), "balance")
    reply = events[-1].reply
    assert [e.type for e in events][-4:] == ["widget", "text", "text", "done"]
    assert (reply.outcome, reply.ui.resource_uri) == ("grounded", "ui://bank/card")
    [result], [claim] = reply.tools, reply.claims
    assert (claim.sources[0].call_id, claim.sources[0].pointer) == (result.id, "/balance_eur")
    assert reply.text[claim.start : claim.end] == "€250"
    assert reply.usage.model_calls == (4 if compose is chained else 5)
    assert [call.name for m in reply.messages for call in m.tool_calls] == ["balance"]


@composed
@pytest.mark.parametrize(
    "wrong", ["The Halo costs €79.", "The Halo costs €59.", "We pay €41 for the Halo."]
)
async def test_a_retelling_is_held_to_the_member_s_feed(compose, wrong):
    agent = compose(shop(curator=without_cost), f"Hello. {wrong}", "It costs €89.")
    events = await events_of(agent)
    reply = events[-1].reply
    assert (
        "".join(e.text for e in events if e.type == "text") == reply.text == "Hello. It costs €89."
    )
    assert (reply.outcome, len(reply.tools), reply.rejected[0].text) == ("repaired", 1, wrong)
    repair = agent.own_components.agents[compose is chained].model.requests[-1]
    assert not repair.tools and "cost_eur" not in all_text(repair)


@composed
async def test_the_member_s_policy_holds_unless_another_is_given(compose):
    wrong = "The Halo costs €79."
    assert (await compose(shop(fallback="No."), wrong, wrong).run("Q")).text == "No."
    with pytest.raises(UngroundedError):
        await compose(shop(on_ungrounded="raise"), wrong).run("Q")
    for mode, outcome in {"flag": "flagged", "off": "unchecked"}.items():
        events = await events_of(compose(shop(), wrong, on_ungrounded=mode))
        assert (events[-1].reply.outcome, events[-2].text) == (outcome, " €79.")


@composed
async def test_a_member_s_words_are_no_evidence_but_its_prompt_is(compose):
    member = shop(says="It costs €79.", on_ungrounded="flag", instructions="Returns take 30 days.")
    agent = compose(
        member, "Returns take 30 days. It costs €79.", "Ask us.", on_ungrounded="repair"
    )
    assert (await agent.run("Q")).text == "Returns take 30 days. Ask us."


async def test_a_chain_hands_on_each_text_with_the_same_history():
    first, second = Says(str.upper), Says(lambda text: f"{text}!")
    chain = ChainAgent(
        ChainAgentOptions([first, plain("middle", streaming=True), second], name="Chain")
    )
    history = [ConversationMessage("user", "Hi"), ConversationMessage("assistant", "Hello")]
    assert (await chain.process_request("a", "u", "s", history)).content == [{"text": "middle!"}]
    assert (first.asked, second.asked) == ([("a", ["Hi", "Hello"])], [("middle", ["Hi", "Hello"])])


@pytest.mark.parametrize("place", [0, 1])
async def test_a_link_that_says_nothing_gives_the_default_output(place):
    links = [Says(str.upper), Says(str.upper)]
    links[place] = Says(lambda text: "")
    assert (await ChainAgent(agents=links, default_output="Nothing.").run("Q")).text == "Nothing."


async def test_an_own_link_is_checked_and_a_link_in_between_cannot_launder_a_value():
    cheaper = Says(lambda text: text.replace("89", "79"))
    for rest in ([cheaper], [cheaper, Says(str)]):
        reply = await ChainAgent(agents=[shop(), *rest]).run("Q")
        assert reply.outcome == "fallback" and "79" not in reply.text and "89" in reply.text


async def test_a_grounded_link_may_repeat_what_an_earlier_one_found():
    def stock():
        return {"left": 12}

    second = shop("Stock", stock, "The Halo costs €89. There are 12 left.")
    reply = await ChainAgent(agents=[shop(), second]).run("Q")
    assert reply.outcome == "grounded" and len({result.id for result in reply.tools}) == 2
    assert [claim.sources[0].tool for claim in reply.claims] == ["search", "search", "stock"]


async def test_members_run_at_once_as_their_caller():
    both = asyncio.Barrier(4)

    async def whoami(who: ToolContext):
        await both.wait()
        return [who.user_id, who.session_id, who.context, who.additional_params]

    lead = ScriptedModel(lambda r: "Done." if r.messages[-1].tool_outputs else send(A="?", b="?"))
    agent = SupervisorAgent(lead_agent=lead, team=[shop(name, whoami, "Found.") for name in "AB"])
    turns = (
        agent.run("Q", user_id=u, session_id="s", context=u, additional_params={u: 1}) for u in "uv"
    )
    for user, reply in zip("uv", await asyncio.gather(*turns), strict=True):
        assert [result.result for result in reply.tools] == [[user, "s", user, {user: 1}]] * 2
        assert len({result.id for result in reply.tools}) == 2


async def test_a_lead_on_any_provider(provider, server):
    call = Answer(
        ["One moment, for €5."],
        calls=[("a", "send_messages", json.dumps(send(Shop="Halo?").arguments))],
    )
    server.script(call, "The Halo costs €89.", "As I said, the Halo costs €89.")
    agent = SupervisorAgent(
        lead_agent=f"{provider}:m", team=[shop(curator=without_cost, description="Sells.")]
    )
    reply = await agent.run("Q")
    again = await agent.run("Again?", history=reply.messages)
    assert (reply.text, again.outcome) == ("The Halo costs €89.", "direct")
    assert again.claims[-1].sources[0].call_id == reply.tools[0].id
    assert "Sells." in server.requests[0].system and "Halo?" in server.requests[2].system
    assert "cost_eur" not in json.dumps([request.body for request in server.requests])


async def test_the_lead_s_callbacks_hear_only_what_is_released():
    heard = []

    class Tokens(AgentCallbacks):
        async def on_llm_new_token(self, token, **_):
            heard.append(token)

    lead = plain(send(Shop="?"), "It costs €79.", "It costs €89.", name="Lead", callbacks=Tokens())
    agent = SupervisorAgent(SupervisorAgentOptions("Other", "", lead_agent=lead, team=[shop()]))
    await agent.run("Q")
    assert (agent.name, heard) == ("Lead", ["It costs €89."])


@pytest.mark.parametrize("way", ["history", "process_request", "storage"])
async def test_a_member_remembers_its_own_exchanges_with_this_user_alone(way):
    member, storage = Says(str.upper), InMemoryChatStorage() if way == "storage" else None
    script = [step for text in ("one", "other", "two") for step in (send(Own=text), "Done.")]
    agent = supervised([member], *script, storage=storage)
    squad = AgentSquad(agents=[agent])
    for user in "uvu":
        await (
            agent.process_request("Q", user, "s", [])
            if way == "process_request"
            else squad.run("Q", user, "s")
        )
    assert member.asked == [("one", []), ("other", []), ("two", ["one", "ONE"])]
    assert len(await agent.storage.fetch_chat("u", "s", "own")) == (0 if way == "history" else 4)


async def test_the_lead_hears_of_wrong_messages_and_of_a_failed_member_without_its_exception():
    broken = shop(says=ModelConnectionError("password=hunter2"), curator=without_cost)
    script = (
        ToolCall("send_messages", {"messages": []}),
        send(Nobody="?", Shop="?"),
        "We pay €41.",
        "No luck.",
    )
    agent = supervised([broken], *script)
    reply = await agent.run("Q")
    read = all_text(agent.lead_agent.model.requests[2])
    assert all(words in read for words in ("Wrong arguments", "no such member", "gave no answer"))
    assert "hunter2" not in read and (reply.text, len(reply.tools)) == ("No luck.", 1)


async def test_a_lead_cannot_give_an_argument_its_source():
    bank = Bank()
    bank.tools[1] = AgentTool(func=bank.pay, grounded=["amount"])
    member = GroundedAgent(
        name="Bank", gatherer=bank.gatherer, presenter=bank.presenter, tools=bank.tools
    )
    await supervised([member], send(Bank="pay 77"), send(Bank="pay 5"), "Done.").run(
        "Pay 5", user_id="u"
    )
    assert bank.ran == ["pay 5 as u"]


async def test_a_supervisor_as_a_gatherer():
    def hours():
        return {"opens": "09:00", "note": "internal"}

    team = [shop(curator=without_cost), Says(lambda text: "It costs €5.")]
    lead = supervised(
        team, [send(Shop="?", Own="?"), ToolCall("hours")], "It costs €5.", extra_tools=[hours]
    )
    presenter = ScriptedModel(["It costs €5.", "The Halo costs €89."])
    agent = GroundedAgent(
        gatherer=lead, presenter=presenter, curator=lambda results: "Opens at 09:00"
    )
    reply = await agent.run("Q")
    assert reply.feed == "Opens at 09:00\n\nHalo: €89\nDrift: €59"
    assert (reply.text, reply.outcome) == ("The Halo costs €89.", "repaired")
    assert reply.claims[-1].sources[0].pointer == "/0/price_eur"


def nested(bank, other):
    def lead(request):
        return (
            "It is all paid."
            if request.messages[-1].tool_outputs
            else send(Bank="balance;pay 5", Other="balance")
        )

    supervisor = SupervisorAgent(lead_agent=ScriptedModel(lead), team=[bank.agent, other.agent])
    return ChainAgent(agents=[Says(str), supervisor, Says(lambda text: "All paid. You have €250.")])


@pytest.mark.parametrize("approved", [True, False])
async def test_a_pause_deep_inside_is_resumed_after_a_restart(approved):
    storage, banks = InMemoryChatStorage(), [Bank(name=name) for name in ("Bank", "Other") * 2]
    paused = await AgentSquad(agents=[nested(*banks[:2])], storage=storage).run("Q", "u", "s")
    assert [call.name for call in paused.approvals] == ["pay"]
    agent = nested(*banks[2:])
    reply = await AgentSquad(agents=[agent], storage=storage).resume(
        paused.paused, approved, "u", "s"
    )
    assert [bank.ran for bank in banks] == [["balance"], ["balance"], ["pay 5 as u"] * approved, []]
    assert reply.text == ("All paid. You have €250." if approved else Fallback().refused)
    assert sorted(result.name for result in reply.tools) == ["balance", "balance", "pay"]
    assert agent.agents[0].asked == [] and len(await storage.fetch_turns("u", "s")) == 1


async def test_after_a_failed_turn_a_member_sees_what_it_had_done():
    bank = Bank(needs_approval=False)
    script = send(Bank="pay 5"), ModelConnectionError("down"), send(Bank="Well?"), "Hello."
    squad = AgentSquad(agents=[supervised([bank.agent], *script)])
    assert (await squad.route_request("Pay", "u", "s")).metadata.error
    await squad.run("Well?", "u", "s")
    assert "paid_eur" in all_text(bank.gatherer.requests[-1])


async def test_cancelling_a_turn_stops_its_members():
    started, tasks = asyncio.Event(), asyncio.all_tasks()

    async def slow():
        started.set()
        await asyncio.Event().wait()

    turn = asyncio.create_task(led(shop(tool=slow)).run("Q"))
    await started.wait()
    turn.cancel()
    await asyncio.wait([turn])
    assert asyncio.all_tasks() == tasks


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: ChainAgent(agents=[]), "at least one"),
        (lambda: ChainAgent(agents=["openai:m"]), "takes agents"),
        (lambda: SupervisorAgent(lead_agent=Says(str)), "lead_agent must be"),
        (lambda: SupervisorAgent(lead_agent=plain(tool_config={"tool": [search]})), "extra_tools"),
        (lambda: supervised([shop(), shop()]), "Two members"),
        (lambda: GroundedAgent(gatherer=supervised([]), tools=[search]), "No agent of Lead has"),
    ],
)
def test_wrong_settings(make, cause):
    with pytest.raises(ConfigurationError, match=cause):
        make()


async def answered(agent, *answers):
    reply = await agent.run("Q", user_id="u")
    for answer in answers:
        reply = await agent.resume(reply.paused, answer)
    return reply


async def test_a_member_that_fails_after_two_pauses_keeps_what_it_did():
    calls = [ToolCall("pay", {"amount": n}) for n in (1, 2)]
    member = Bank(gatherer=ScriptedModel([*calls, ModelConnectionError("down")])).agent
    reply = await answered(led(member, "Done."), True, False)
    assert (reply.text, len(reply.tools)) == (Fallback().partly_done, 2)
    assert "pay\nThis call succeeded" in reply.feed


async def test_the_last_approval_counts_whoever_asked_for_it():
    book = AgentTool("book", func=lambda: "Booked.", needs_approval=True)
    agent = supervised(
        [Bank().agent], ToolCall("book"), send(Bank="pay 5"), "All done.", extra_tools=[book]
    )
    assert (await answered(agent, True, False)).text == Fallback().partly_done


async def test_a_refusal_does_not_bring_back_left_out_fields():
    gatherer = ScriptedModel([ToolCall("search"), ToolCall("pay", {"amount": 5}), "DONE"])
    member = GroundedAgent(gatherer=gatherer, tools=[search, *Bank().tools], curator=without_cost)
    reply = await answered(chained(member), False)
    assert "cost_eur" not in repr((reply.feed, reply.messages[-2].feed))


class Wrapper(Agent):
    def __init__(self, inner):
        super().__init__(name=inner.name)
        self.inner = inner

    async def process_request(self, *arguments):
        return await self.inner.process_request(*arguments)


@composed
async def test_a_wrapped_member_keeps_its_curator_and_its_check(compose):
    agent = compose(
        Wrapper(shop(curator=without_cost)), "We pay €41 for the Halo.", "It costs €89."
    )
    assert (await agent.run("Q")).text == "It costs €89."


async def test_a_link_does_not_read_another_link_s_outputs_in_the_history():
    editor = plain("Fine.", "Still €89.", tool_config={"tool": [Bank().balance]})
    chain = ChainAgent(agents=[shop(curator=without_cost), editor])
    await chain.run("Again", history=(await chain.run("Q")).messages)
    assert "cost_eur" not in all_text(editor.model.requests[-1])


async def test_a_member_s_suppressed_widget_stays_so():
    lead = led(Bank(ui_policy="suppress").agent, "Done.")
    assert (
        await GroundedAgent(gatherer=lead, presenter=ScriptedModel(["Hi."])).run("Q")
    ).ui is None
