"""What single providers and compatible servers do differently."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.server import Raw, stream
from support.turns import price
from support.wires import chunk

from grounded_agent import GroundedAgent, errors
from grounded_agent.models import OpenAIChatModel, OpenAIResponsesModel
from grounded_agent.models.names import resolve_model
from grounded_agent.models.openai_chat import ThinkTagFilter
from grounded_agent.models.sdk import SseDecoder

A, B = '{"product": "a"}', '{"product": "b"}'


def fragment(arguments, name=None, **where):
    return chunk(tool_calls=[{**where, "function": {"name": name, "arguments": arguments}}])


def ask(model):
    return GroundedAgent(gatherer=model, tools=[price], on_ungrounded="off").run("Go")


@pytest.mark.parametrize("ending", [[chunk("stop")], ["[DONE]"]], ids=["stop", "no reason"])
@pytest.mark.parametrize(
    "fragments",
    [
        [fragment(A, "price", id="1", index=0), fragment(B, "price", id="2", index=0)],
        [fragment(A[:4], "price", id="1"), fragment(A[4:]), fragment(B, "price", id="2")],
        [fragment(A, "price", id="", index=0), fragment(B, "price", id="", index=1)],
        [fragment(A, "price"), fragment(B, "price")],
        [fragment(A, "price", id="1", index=0), fragment(B, "price", id="1", index=1)],
        [fragment(json.loads(A), "price", index=0), fragment(json.loads(B), "price", index=1)],
        [
            fragment(A[:4], "price", id="1", index=0),
            fragment(B[:4], "price", id="2", index=1),
            fragment(A[4:], "price", id="1", index=0),
            fragment(B[4:], index=1),
        ],
    ],
    ids=["index 0", "no index", "empty ids", "neither", "one id", "objects", "interleaved"],
)
async def test_calls_from_compatible_servers(server, fragments, ending):
    server.script(stream(*fragments, *ending), "DONE", "Both.")
    reply = await ask("openai:m")
    assert [result.result["product"] for result in reply.tools] == ["a", "b"]


async def test_text_from_compatible_servers(server):
    def counted(event, tokens):
        return {**event, "usage": {"prompt_tokens": 5, "completion_tokens": tokens}}

    events = [
        {"choices": None},
        counted(chunk(reasoning="hm", content="<thi"), 1),
        counted(chunk(content="nk>€1?</think>\n\nHello"), 2),
        {"choices": [{"delta": None, "finish_reason": "tool_calls"}]},
    ]
    server.script(stream(*events))
    reply = await ask("openai:m")
    assert (reply.text, reply.outcome, reply.usage.total_tokens) == ("Hello", "direct", 7)


async def test_a_compatible_server_needs_no_key(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    server.script("Hello.")
    assert (await ask("openai:m")).text == "Hello."


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        ("", OpenAIResponsesModel),
        ("https://eu.api.openai.com/v1", OpenAIResponsesModel),
        ("http://127.0.0.1:1/v1", OpenAIChatModel),
    ],
)
def test_openai_picks_its_api_by_the_base_url(monkeypatch, url, kind):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    model = resolve_model("openai:llama3:8b")
    assert (type(model), model.model_id) == (kind, "llama3:8b")


async def test_responses_are_not_stored(server):
    server.script("Hello.")
    await ask("openai-responses:m")
    assert server.requests[0].body["store"] is False


def anthropic_reply(reason, block):
    return stream(
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "message_delta", "delta": {"stop_reason": reason}},
        {"type": "message_stop"},
    )


async def test_a_paused_reply_is_sent_back_to_go_on(server):
    server.script(anthropic_reply("pause_turn", {"type": "text", "text": "Hel"}), "lo.")
    assert (await ask("anthropic:m")).text == "Hello."
    assert server.requests[1].items[-1] == ("assistant", "Hel")


USE = {"type": "tool_use", "id": "a", "name": "price", "input": {"product": "a"}}
FAILED = {"status": "failed", "error": {"code": "server_error", "message": "Oops"}}


@pytest.mark.parametrize(
    ("model", "answer", "expected"),
    [
        ("anthropic", anthropic_reply("schema_enforcement_failed", USE), errors.BadReplyError),
        ("anthropic", stream({"type": "content_block_delta"}), errors.BadReplyError),
        ("openai", stream(chunk(content=["not", "text"])), errors.BadReplyError),
        ("openai", stream([1, 2]), errors.BadReplyError),
        ("openai", Raw(b"<html>Log in</html>", "text/html"), errors.BadReplyError),
        ("openai", stream(chunk("stop", refusal="No.")), errors.ModelRefusalError),
        ("openai", stream(chunk("error", content="Half")), errors.ModelServerError),
        (
            "openai-responses",
            stream({"type": "response.failed", "response": FAILED}),
            errors.ModelServerError,
        ),
    ],
)
async def test_replies_that_cannot_be_used(server, model, answer, expected):
    server.script(answer)
    with pytest.raises(errors.ModelError) as raised:
        await ask(f"{model}:m")
    assert type(raised.value) is expected
    assert len(server.requests) == 1


def pieces(whole, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(whole)), max_size=12)))
    return [whole[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


lines = st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n")), min_size=1)


@given(st.lists(lines, max_size=4), st.sampled_from(["\n", "\r\n", "\r"]), st.booleans(), st.data())
def test_events_survive_any_chunking(events, newline, closed, data):
    blocks = [": keep-alive\nevent: x\n" + "".join(f"data: {line}\n" for line in e) for e in events]
    whole = ("\n".join(blocks) + "\n" * closed).replace("\n", newline).encode()
    decoder = SseDecoder()
    read = [event for piece in pieces(whole, data) for event in decoder.feed(piece)]
    assert read + decoder.close() == ["\n".join(event).encode() for event in events]


def test_half_a_line_is_no_event():
    decoder = SseDecoder()
    assert decoder.feed(b'data: {"text": "$1') + decoder.close() == []


@given(
    st.sampled_from(["", "<think>a <b> </thin</think>\n\n", " <think></think>"]),
    st.sampled_from(["Hi", "<", "<thin", "<b>5 < 6</b>", "Use <think> tags"]),
    st.data(),
)
def test_reasoning_tags_survive_any_chunking(thought, text, data):
    tags = ThinkTagFilter()
    assert "".join(map(tags.feed, pieces(thought + text, data))) + tags.close() == text


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
async def test_keys_and_urls_as_people_paste_them(server, monkeypatch, provider):
    server.script("Hello.")
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "dummy\r")
    assert (await ask(f"{provider}:m")).text == "Hello."

    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "“dummy”")
    with pytest.raises(errors.ModelAuthenticationError, match="Copy it again"):
        await ask(f"{provider}:m")

    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", "http://127.0.0.1:80a")
    with pytest.raises(errors.ConfigurationError, match="Check the base URL"):
        await ask(f"{provider}:m")
