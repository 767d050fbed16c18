"""What every hosted provider must do, through its real SDK and over HTTP."""

import asyncio
import json
import socket
import threading

import pytest
from support.server import Answer, Failure
from support.turns import events_of, price
from support.wires import WIRES

from grounded_agent import GroundedAgent, errors
from grounded_agent.agents.model_agent import ModelAgent, ModelAgentOptions
from grounded_agent.models.names import PROVIDERS, resolve_model
from grounded_agent.types import Usage

CALL = Answer(calls=[("id1", "price", '{"product": "Häló"}')])


def shop(provider, presenter=None, timeout=20, **options):
    model = resolve_model(f"{provider}:some-model")
    model.timeout = timeout
    options["on_ungrounded"] = "off"  # so that the text comes as the adapter gives it
    return GroundedAgent(gatherer=model, presenter=presenter, tools=[price], **options)


async def test_a_grounded_turn(server, provider):
    server.script(CALL, "DONE", Answer(["It costs ", "€89.\u2028", "😀"]))
    events = await events_of(shop(provider, instructions="Gather."), "How much?")

    assert [e.text for e in events if e.type == "text"] == ["It costs ", "€89.\u2028", "😀"]
    assert events[-1].reply.usage == Usage(
        input_tokens=45, output_tokens=21, cache_read_tokens=15, model_calls=3
    )
    first, second, presenter = server.requests
    assert first.system.startswith("Gather.")
    assert first.tools == second.tools == ["price"]
    assert second.items == [
        ("user", "How much?"),
        ("call", "id1", "price", {"product": "Häló"}),
        ("output", "id1", '{"product": "Häló", "eur": 89}'),
    ]
    assert presenter.tools == []
    assert [kind for kind, _ in presenter.items] == ["user"]
    assert "some-model" in first.path + json.dumps(first.body)


@pytest.mark.parametrize("presenter", WIRES)
async def test_any_mix_and_a_history_from_another_provider(server, provider, presenter):
    odd_id = Answer(calls=[("functions.price:0", "price", '{"product": "a"}')], thinks=True)
    server.script(odd_id, "DONE", "€89.", odd_id, "DONE", "Still €89.")
    first = await shop(provider, f"{presenter}:other").run("How much?")
    second = await shop(presenter).run("And now?", history=first.messages)

    assert second.text == "Still €89."
    assert server.requests[2].path.endswith(WIRES[presenter][0])
    kinds = [item[0] for item in server.requests[3].items]
    assert kinds == ["user", "call", "output", "assistant", "user"]
    assert "opaque-seal" not in json.dumps(server.requests[3].body)
    assert "functions.price:0" not in json.dumps(server.requests[3].body)


async def test_calls_asked_for_together_are_answered_together(server, provider):
    calls = [("a", "price", '{"product": "x"}'), ("b", "price", '{"product": "y"}')]
    server.script(Answer(["Let me look."], calls), "DONE", "Both €89.")
    reply = await shop(provider).run("Both?")
    assert [result.arguments for result in reply.tools] == [{"product": "x"}, {"product": "y"}]
    assert [item[1] for item in server.requests[1].items if item[0] == "output"] == ["a", "b"]
    assert "Let me look" not in repr(reply.messages)


async def test_reasoning_goes_back_within_the_loop(server, provider):
    server.script(Answer(calls=CALL.calls, thinks=True), "DONE", "€89.")
    await shop(provider).run("How much?")
    sent = json.dumps(server.requests[1].body)
    assert sent.index("opaque-seal") < sent.index("id1")
    assert provider == "openai-responses" or "private thought" in sent
    assert provider.startswith("openai") or '"c2VjcmV0"' in sent


async def test_reasoning_is_not_reply_text(server, provider):
    server.script(Answer(["Hello."], thinks=True))
    assert (await shop(provider).run("Hi")).text == "Hello."


async def test_no_sampling_value_is_sent_unless_set(server, provider):
    server.script("Hello.")
    await shop(provider).run("Hi")
    assert not any(
        word in repr(server.requests[0].body) for word in ("temperature", "top_p", "topP")
    )


async def test_options_pass_through(server, provider):
    options = {"temperature": 0.5, "new_field": [1]}
    if provider == "bedrock":
        options = {
            "inferenceConfig": {"temperature": 0.5},
            "additionalModelRequestFields": {"k": 1},
        }
    server.script("Hello.")
    await GroundedAgent(gatherer=PROVIDERS[provider]("m", **options), tools=[]).run("Hi")
    assert options.items() <= server.requests[0].body.items()


@pytest.mark.parametrize("provider", ["anthropic", "openai-chat", "openai-responses"])
async def test_the_sdks_extra_options_pass_through(server, provider):
    extras = {"extra_headers": {"x-team": "a"}, "extra_body": {"k": 1}}
    server.script("Hello.")
    await GroundedAgent(gatherer=PROVIDERS[provider]("m", **extras), tools=[]).run("Hi")
    [request] = server.requests
    assert (request.headers["x-team"], request.body["k"]) == ("a", 1)
    assert not request.body.keys() & extras.keys()


async def test_the_sdks_sentinels_and_classes_are_options_too(server):
    from openai import omit
    from openai.types import Reasoning

    options = {"temperature": omit, "stream_options": omit, "reasoning": Reasoning(effort="low")}
    server.script("Hello.")
    await GroundedAgent(gatherer=PROVIDERS["openai-chat"]("m", **options), tools=[]).run("Hi")
    body = server.requests[0].body
    assert {name: body[name] for name in options if name in body} == {
        "reasoning": {"effort": "low"}
    }


@pytest.mark.parametrize("provider", ["anthropic", "openai-chat"])
async def test_a_base_url_with_a_password(server, provider):
    model = PROVIDERS[provider]("m", base_url=server.url.replace("//", "//user:word@"))
    server.script("Hello.")
    await GroundedAgent(gatherer=model, tools=[], instructions="Half a pair: \ud83d").run("Hi")
    assert "Basic dXNlcjp3b3Jk" in server.requests[0].headers.values()


def test_an_option_cannot_replace_the_messages(provider):
    with pytest.raises(errors.ConfigurationError, match="'messages'"):
        PROVIDERS[provider]("m", messages=[])


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (("id1", "price", '{"product": '), "not valid JSON"),
        (("id1", "price", '{"product": NaN}'), "not valid JSON"),
        (("id1", "price", ""), "product: Field required"),
        (("id1", "no such/tool", "{}"), "The tools are: price"),
    ],
)
async def test_a_bad_call_is_answered_and_the_turn_goes_on(server, provider, call, told):
    if provider == "openai-responses" and "NaN" in call[2]:
        call = ("id1", "price", "{'product': 1}")
    server.script(Answer(calls=[call]), CALL, "DONE", "€89.")
    reply = await shop(provider).run("How much?")
    assert told in server.requests[1].items[-1][2]
    assert [result.error is None for result in reply.tools] == [False, True]


async def test_a_call_cut_at_the_token_limit_does_not_run(server, provider):
    calls = [*CALL.calls, ("id2", "price", '{"product": "cut"}')]
    server.script(Answer(calls=calls, stop="length"), "DONE", "€89.")
    whole, cut = (await shop(provider).run("How much?")).tools
    assert whole.error is None
    assert "token limit" in cut.error


async def test_a_reply_cut_at_the_token_limit_says_so(server, provider):
    server.script(CALL, "DONE", Answer(["It costs €8"], stop="length"))
    reply = await shop(provider).run("How much?")
    assert (reply.text, reply.truncated, reply.messages[-1].truncated) == (
        "It costs €8",
        True,
        True,
    )


async def test_a_plain_agent_at_its_limit_is_asked_for_an_answer(server, provider):
    options = ModelAgentOptions(tool_config={"tool": [price], "toolMaxRecursions": 1})
    server.script(CALL, "€89.")
    reply = await ModelAgent(resolve_model(f"{provider}:m"), options).run("How much?")
    assert reply.text == "€89."
    assert server.requests[1].tools == ["price"]
    expected = {"anthropic": {"type": "none"}, "bedrock": None}.get(provider, "none")
    assert server.requests[1].body.get("tool_choice") == expected


@pytest.mark.parametrize(
    ("failure", "expected"),
    [
        (Failure(401), errors.ModelAuthenticationError),
        (Failure(429), errors.ModelRateLimitError),
        (Failure(400, "prompt is too long: 300000 tokens"), errors.ContextTooLongError),
        (Failure(400, "Input is too long for requested model."), errors.ContextTooLongError),
        (Failure(400, "The maximum context length is 8192"), errors.ContextTooLongError),
        (Failure(404), errors.ModelError),
        (Failure(500, "two\nlines"), errors.ModelServerError),
    ],
)
async def test_a_refused_request(server, provider, failure, expected):
    server.respond = lambda request: failure
    with pytest.raises(errors.ModelError) as raised:
        await shop(provider).run("Hi")
    assert type(raised.value) is expected
    assert type(raised.value.__cause__).__module__.startswith(("anthropic", "openai", "botocore"))
    assert f"{provider}:some-model" in str(raised.value)
    assert "\n" not in str(raised.value)
    assert len(server.requests) <= 3, "the SDK's retries are the only ones"


@pytest.mark.parametrize("role", ["gatherer", "presenter"])
@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (Answer(["I will not."], stop="refusal"), errors.ModelRefusalError),
        (Answer(), errors.BadReplyError),
    ],
    ids=["refusal", "empty"],
)
async def test_no_answer_is_an_error(server, provider, role, answer, expected):
    server.script(*([CALL, "DONE"] if role == "presenter" else []), answer, answer)
    with pytest.raises(expected):
        await shop(provider).run("How much?")


async def test_a_request_that_is_never_answered_times_out(server, provider):
    server.respond = lambda request: Answer(fault="silence")
    with pytest.raises(errors.ModelTimeoutError, match=r"silent for 0\.5 s"):
        await shop(provider, timeout=0.5).run("Hi")


def test_the_default_timeout_is_a_minute(provider):
    assert resolve_model(f"{provider}:m").timeout == 60


async def test_nothing_listening(server, provider, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for name in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "AWS_ENDPOINT_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(errors.ModelConnectionError) as raised:
            await shop(provider).run("Hi")
    assert raised.value.__cause__


@pytest.mark.parametrize("how", ["cancel", "close"])
async def test_leaving_a_turn_closes_its_connection_and_tasks(server, provider, how):
    server.script(CALL, "DONE", Answer(["It costs"], fault="stall"))
    threads = set(threading.enumerate())
    events = shop(provider).stream("How much?")
    while (await anext(events)).type != "text":
        pass
    if how == "close":
        await events.aclose()
    else:
        waiting = asyncio.ensure_future(anext(events))
        await asyncio.sleep(0.05)
        waiting.cancel()
        with pytest.raises(asyncio.CancelledError):
            await waiting

    assert server.client_left.wait(10)
    await asyncio.sleep(0.05)
    assert asyncio.all_tasks() == {asyncio.current_task()}
    for thread in set(threading.enumerate()) - threads:
        if "(run)" in thread.name:  # ours; the others are the server's and asyncio's
            thread.join(10)
            assert not thread.is_alive()


def test_one_agent_serves_one_event_loop_after_another(server, provider):
    server.script("One.", "Two.")
    agent = shop(provider)
    assert [agent.run_sync("Hi").text, agent.run_sync("Hi").text] == ["One.", "Two."]
    assert len(server.requests) == 2


async def test_200_users_at_once_share_nothing(server, provider):
    def respond(request):
        if not request.tools:
            return request.items[0][1]
        if request.items[-1][0] == "output":
            return "DONE"
        return Answer(calls=[("same", "price", json.dumps({"product": request.items[0][1]}))])

    server.respond = respond
    agent = shop(provider, presenter_input="data_only")
    replies = await asyncio.gather(*(agent.run(f"secret-{n}-") for n in range(200)))
    for number, reply in enumerate(replies):
        assert f"secret-{number}-" in reply.text
    seen = [repr(request.body).count("secret-") for request in server.requests if not request.tools]
    assert seen == [1] * 200


async def test_a_missing_key_says_which_to_set(server, provider, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))  # no saved profile
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for name in (
        "ANTHROPIC_API_KEY",
        "OPENAI_API_KEY",
        "AWS_ACCESS_KEY_ID",
        "AWS_SECRET_ACCESS_KEY",
    ):
        monkeypatch.delenv(name)
    if provider.startswith("openai"):
        monkeypatch.delenv("OPENAI_BASE_URL")  # a compatible server needs no key
    agent = shop(provider)
    with pytest.raises(errors.ModelAuthenticationError, match=r"Set (\w+_API_KEY|AWS_PROFILE)"):
        await (agent.run("Hi") if provider == "bedrock" else agent.prepare())
    assert not server.requests
