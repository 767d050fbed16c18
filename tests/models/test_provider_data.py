"""Reasoning and signatures go back to the model that sent them, and nowhere else."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.bank import Bank
from support.server import Answer, Failure, Server, stream
from support.serving import Client, events_in, serving, text_in
from support.turns import events_of, price
from support.wires import chunk

from grounded_agent import AgentSquad, GroundedAgent
from grounded_agent.agents import AgentCallbacks
from grounded_agent.models import FailoverModel, OpenAIResponsesModel
from grounded_agent.models.names import PROVIDERS
from grounded_agent.models.openai_chat import ChatReader
from grounded_agent.server import User, create_app
from grounded_agent.storage import SqlChatStorage

FUNCTION = {"name": "price", "arguments": '{"product": "a"}'}
CALL = {"id": "c1", "type": "function", "function": FUNCTION}
SIGNED = {"google": {"thought_signature": "c2ln"}}
THINKS = Answer(calls=[("a", "price", '{"product": "a"}')], thinks=True)
PAYS = replace(THINKS, calls=[("a", "pay", '{"amount": 5}')])


def ask(model, **options):
    return GroundedAgent(gatherer=model, tools=[price], on_ungrounded="off", **options).run("Go")


def is_private(seen):
    return "opaque-seal" in str(seen) or "private thought" in str(seen)


def text(words):
    return {"type": "text", "text": words}


def thought(*words, **more):
    return {"type": "thinking", "thinking": [text(one) for one in words], **more}


def detail(kind, **fields):
    return {"type": f"reasoning.{kind}", "format": "f", "index": 0, **fields}


@pytest.mark.parametrize(
    ("deltas", "back"),
    [
        ([{"reasoning_content": "Lo"}, {"reasoning_content": "ok"}], {"reasoning_content": "Look"}),
        ([{"reasoning_content": ""}, {"reasoning_content": None}], {"reasoning_content": ""}),
        ([{"reasoning": "a", "channel": "analysis", "token_id": 7}] * 2, {"reasoning": "aa"}),
        ([{"reasoning": "\ud83d"}, {"reasoning": "\ude00"}], {"reasoning": "😀"}),
        ([{"extra_content": SIGNED}] * 2, {"extra_content": SIGNED}),
        ([{"reasoning": None, "function_call": None, "refusal": None}], {}),
        (
            [
                {"reasoning_details": [detail("text", text="Lo", signature="")]},
                {"reasoning_details": [detail("text", text="ok", signature=None)]},
                {"reasoning_details": [detail("text", signature="s1")]},
                {"reasoning_details": [detail("text", text="More", signature="s2")]},
                {"reasoning_details": []},
            ],
            {
                "reasoning_details": [
                    detail("text", text="Look", signature="s1"),
                    detail("text", text="More", signature="s2"),
                ]
            },
        ),
        (
            [
                {"reasoning_details": [detail("summary", summary="a")]},
                {"reasoning_details": [detail("summary", summary="b")]},
                {"reasoning_details": [detail("encrypted", data="x")] * 2},
            ],
            {
                "reasoning_details": [
                    detail("summary", summary="ab"),
                    *[detail("encrypted", data="x")] * 2,
                ]
            },
        ),
        (
            [
                {"content": [thought("a")]},
                {"content": [thought("b"), text("On")]},
                {"content": "e"},
            ],
            {"content": [thought("ab"), text("One")]},
        ),
        ([{"content": [text("On")]}, {"content": [text("e")]}], {"content": "One"}),
        ([{"content": "<think>a</th"}, {"content": "ink>b"}], {"content": "<think>a</think>b"}),
    ],
)
async def test_what_comes_with_a_message_goes_back_whole(server, deltas, back):
    events = [json.dumps(chunk(**delta)) for delta in deltas]
    server.script(stream(*events, chunk("stop", tool_calls=[CALL])), "DONE", "€89.")
    await ask("openai-chat:m", present_early=False)
    sent = server.requests[1].body["messages"][2]
    assert sent == {"role": "assistant", "content": None, "tool_calls": [CALL], **back}


async def test_what_comes_with_a_call_goes_back_on_that_call(server):
    fragments = [
        {"index": 0, **CALL, "id": "functions.price:0"},
        {"index": 0, "extra_content": SIGNED},
        {"index": 0, "extra_content": None},
        {"index": 1, **CALL},
    ]
    calls = stream(*(chunk(tool_calls=[one]) for one in fragments), chunk("stop"))
    server.script(calls, calls, "DONE", "€89.")
    reply = await ask("openai-chat:m", present_early=False)

    _, _, first, *outputs, again, _, _ = server.requests[2].body["messages"]
    assert first["tool_calls"] == [
        CALL | {"id": "functions.price:0", "extra_content": SIGNED},
        CALL,
    ]
    assert [output["tool_call_id"] for output in outputs] == ["functions.price:0", "c1"]
    assert [call["id"] for call in again["tool_calls"]] == [r.id for r in reply.tools[2:]]


@given(st.lists(st.lists(st.text(min_size=1), min_size=1), max_size=4), st.booleans(), st.data())
def test_signed_reasoning_is_whole_however_it_was_cut(blocks, is_numbered, data):
    reader, expected = ChatReader("m"), []
    for number, pieces in enumerate(blocks):
        kind = {"type": "reasoning.text", "index": number * is_numbered}
        parts = [kind | {"text": piece} for piece in pieces] + [kind | {"signature": f"s{number}"}]
        expected.append(kind | {"text": "".join(pieces), "signature": f"s{number}"})
        while parts:
            count = data.draw(st.integers(1, len(parts)))
            assert reader.read(chunk(reasoning_details=parts[:count])) == ""
            parts = parts[count:]
    [block] = reader.response().message.content
    assert block.get("openai-chat", {}).get("reasoning_details", []) == expected


async def test_only_the_text_parts_of_content_are_the_reply(server):
    parts = [thought("€1?"), {"type": "reference", "reference_ids": [1]}, text("Hel")]
    server.script(stream(chunk(content=parts), chunk("stop", content="lo.")))
    assert (await ask("openai-chat:m")).text == "Hello."


@pytest.mark.parametrize("provider", ["anthropic", "openai-chat", "openai-responses"])
async def test_the_same_model_on_another_server_gets_none(server, provider):
    server.respond = lambda request: THINKS if len(request.items) == 1 else Failure(500)
    with Server() as other:
        other.script("DONE")
        model = FailoverModel(f"{provider}:m", PROVIDERS[provider]("m", base_url=other.url))
        await ask(model, presenter=Bank().presenter)
    assert is_private(server.requests[-1].body)
    assert [item[0] for item in other.requests[0].items] == ["user", "call", "output"]
    assert not is_private(other.requests[0].body)


async def test_no_event_callback_or_presenter_gets_any(server, provider):
    heard = []

    class Listener(AgentCallbacks):
        async def on_llm_end(self, name, output, **_):
            heard.append(output)

    server.script(THINKS, Answer(["DONE"], thinks=True), Answer(["It is €89."], thinks=True))
    agent = GroundedAgent(gatherer=f"{provider}:m", tools=[price], callbacks=Listener())
    events = await events_of(agent)
    assert events[-1].reply.outcome == "grounded" and heard
    assert not is_private([events, heard, server.requests[2].body])


def test_it_outlasts_a_pause_in_a_database_and_no_user_sees_it(server, provider, database):
    def app():
        squad = AgentSquad(storage=SqlChatStorage(database))
        squad.add_agent(Bank(gatherer=f"{provider}:m").agent)
        return create_app(squad, authenticate=lambda request: User("u"))

    server.script(PAYS, "DONE")
    with serving(app()) as url, Client(url) as client:
        paused = client.ask("pay 5")
        waiting = client.get("threads/t").json()
    with serving(app()) as url, Client(url) as client:
        resumed = events_in(client.answer(paused, True))
        thread = client.get("threads/t").json()
    assert text_in(resumed) == "Paid." and waiting["turns"][0]["interrupts"]
    assert "opaque-seal" in json.dumps(server.requests[1].body)
    assert not is_private([paused, waiting, resumed, thread])


@pytest.mark.parametrize("provider", ["anthropic", "openai-responses", "bedrock"])
async def test_a_pause_from_before_data_had_a_source(server, provider):
    server.script(PAYS, "DONE")
    agent = Bank(gatherer=f"{provider}:m").agent
    stored = json.dumps((await agent.run("Pay")).paused)
    assert '"source"' in stored
    paused = json.loads(stored, object_hook=lambda o: {k: o[k] for k in o if k != "source"})
    await agent.resume(paused, True)
    assert is_private(server.requests[1].body)


def output(*items):
    return stream({"type": "response.completed", "response": {"output": items}})


BARE = {"type": "reasoning", "id": "rs_1", "summary": []}
ITEM = {"type": "function_call", "id": "fc_1", "call_id": "c1", **FUNCTION}


@pytest.mark.parametrize(
    ("reasoning", "store", "ids"),
    [
        (BARE | {"encrypted_content": "c2ln"}, False, ["rs_1", "fc_1"]),
        (BARE | {"content": [{"type": "reasoning_text", "text": "a"}]}, False, ["rs_1", "fc_1"]),
        (BARE, False, [None]),
        (BARE, True, ["rs_1", "fc_1"]),
    ],
)
async def test_responses_refer_to_no_item_that_was_not_stored(server, reasoning, store, ids):
    server.script(output(reasoning, ITEM), "DONE", "€89.")
    await ask(OpenAIResponsesModel("m", store=store), present_early=False)
    first, second, _ = (request.body for request in server.requests)
    assert first.get("include") == (None if store else ["reasoning.encrypted_content"])
    assert [item.get("id") for item in second["input"][1:-1]] == ids


SEALED = BARE | {"encrypted_content": "c2ln"}
OTHER = ITEM | {"id": "fc_2", "call_id": "c2"}


@pytest.mark.parametrize(
    ("done", "final"),
    [
        ([ITEM], [SEALED, ITEM, OTHER]),
        ([OTHER, SEALED, ITEM], [BARE | {"encrypted_content": None}, ITEM, OTHER]),
        ([BARE | {"encrypted_content": None}, ITEM], [SEALED, ITEM, OTHER]),
        ([SEALED, ITEM, OTHER], []),
        ([SEALED, ITEM, ITEM, OTHER], [OTHER]),
        ([SEALED | {"id": "early"}, ITEM, OTHER], [SEALED, ITEM | {"id": "late"}, OTHER]),
    ],
)
async def test_each_item_of_a_response_counts_once(server, done, final):
    events = [{"type": "response.output_item.done", "item": item} for item in done]
    end = {"type": "response.completed", "response": {"output": final}}
    server.script(stream(*events, end), "DONE", "€89.")
    await ask("openai-responses:m", present_early=False)
    assert server.requests[1].body["input"][1:-2] == [SEALED, ITEM, OTHER]
