"""What servers say of a bad tool call, a long request and the tokens used."""

import json

import pytest
from support.server import Answer, Failure, error_body, stream
from support.turns import price
from support.wires import chunk

from grounded_agent import AgentTool, GroundedAgent, errors
from grounded_agent.types import Usage

ARGUMENTS = '{"product": "a"}'
CALL = Answer(calls=[("a", "price", ARGUMENTS)])


def shop(provider="openai-chat", tool=price, **options):
    return GroundedAgent(gatherer=f"{provider}:m", tools=[tool], present_early=False, **options)


def groq(written):
    message = "Tool call validation failed: missing properties: 'product'"
    return {"error": {"code": "tool_use_failed", "message": message, "failed_generation": written}}


WRONG = groq('{"name": "price", "arguments": {"thing": "a"}}')
MALFORMED = chunk("function_call_filter: MALFORMED_FUNCTION_CALL")
BEHIND_A_GATEWAY = {
    "choices": [{"finish_reason": "error", "native_finish_reason": "MALFORMED_FUNCTION_CALL"}]
}
FAILED = {"type": "response.failed", "response": {"status": "failed", **WRONG}}


@pytest.mark.parametrize(
    ("provider", "answers", "name", "told"),
    [
        ("openai-chat", [stream(WRONG)], "price", "missing properties: 'product'"),
        ("openai-chat", [error_body(400, WRONG)], "price", "missing properties: 'product'"),
        ("openai-responses", [stream(FAILED)], "price", "missing properties: 'product'"),
        ("openai-chat", [stream(groq("<function=pri"))], None, "The tools are: price"),
        ("openai-chat", [stream(groq("[1]"))], None, "missing properties"),
        ("openai-chat", [stream(MALFORMED)], None, "malformed"),
        ("openai-chat", [stream(BEHIND_A_GATEWAY)], None, "malformed"),
        ("openai-chat", [Failure(500, "error parsing tool call: raw='{'")] * 3, None, "raw='{'"),
        ("bedrock", [Answer(stop="malformed_tool_use")], None, "malformed"),
        ("bedrock", [Failure(424, "invalid sequence as part of ToolUse")], None, "malformed"),
    ],
)
async def test_the_model_is_told_of_a_bad_call_and_tries_again(
    server, provider, answers, name, told
):
    server.script(*answers, CALL, "DONE", "It is €89.")
    reply = await shop(provider).run("How much?")
    bad, good = reply.tools
    assert (reply.text, reply.outcome, good.error) == ("It is €89.", "grounded", None)
    assert (bad.name, bad.arguments) == (
        (name, {"thing": "a"}) if name else ("invalid-tool-name", {})
    )
    assert told in server.requests[len(answers)].items[-1][2]


async def test_no_call_of_a_reply_with_a_bad_one_runs_and_a_write_may_be_made_again(server):
    ran = []

    def buy(product: str):
        ran.append(product)
        return {"bought": product}

    begun = chunk(tool_calls=[{"id": "x", "function": {"name": "buy", "arguments": ARGUMENTS}}])
    again = Answer(calls=[("y", "buy", ARGUMENTS)])
    server.script(stream(begun, MALFORMED), again, "DONE", "Here you are.")
    reply = await shop(tool=AgentTool(func=buy, writes=True)).run("Buy a")
    assert [result.error is None for result in reply.tools] == [False, True]
    assert (ran, reply.text) == (["a"], "Here you are.")


async def test_bad_calls_end_at_the_limit_of_steps(server):
    server.respond = lambda request: stream(WRONG) if request.tools else "I could not look."
    reply = await shop(max_steps=3).run("How much?")
    assert [bool(result.error) for result in reply.tools] == [True] * 3


@pytest.mark.parametrize("ending", [WRONG, MALFORMED])
async def test_a_presenter_that_breaks_off_for_a_call_has_not_replied(server, ending):
    server.script(CALL, "DONE", stream(chunk(content="It is"), ending))
    with pytest.raises(errors.BadReplyError, match="wrote a malformed tool call"):
        await shop().run("How much?")


@pytest.mark.parametrize(
    "message",
    [
        "Input Tokens Exceeded: Number of input tokens exceeds maximum length.",
        "The total length of all messages is too long.",
        "too_many_prompt_tokens",
        "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).",
        "This model's maximum prompt length is 131072 but the request contains 537812 tokens.",
        "Please reduce the length of the messages or completion.",
        "Your request exceeded model token limit: 262144",
        "The decoder prompt (length 9000) is longer than the maximum model length of 8192.",
        "Range of input length should be [1, 129024]",
        "prompt token count of 140000 exceeds the limit of 128000",
        "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096.",
    ],
)
async def test_words_for_a_request_that_is_too_long(server, message):
    server.script(Failure(400, message))
    with pytest.raises(errors.ContextTooLongError):
        await shop().run("Hi")


def said(message, **more):
    return {"error": {"message": message, **more}}


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (Failure(400, "Invalid 'tools[0].function.name': string too long."), errors.ModelError),
        (Failure(400, "max_tokens is too large: 90000."), errors.ModelError),
        (stream(said("Input tokens exceed your rate limit")), errors.ModelRateLimitError),
        (stream(said("Slow down", code=429)), errors.ModelRateLimitError),
        (stream(said("No such model", status_code=400)), errors.ModelError),
        (stream(said("Upstream went away", code=502)), errors.ModelServerError),
        (error_body(400, [said("API key not valid.")]), errors.ModelAuthenticationError),
        (
            error_body(400, said("Provider error", metadata={"raw": "prompt is too long"})),
            errors.ContextTooLongError,
        ),
        (
            stream({"choices": [{"finish_reason": "error", **said("Busy", code=429)}]}),
            errors.ModelRateLimitError,
        ),
        (stream(chunk("content_filter: PROHIBITED_CONTENT")), errors.ModelRefusalError),
        (stream(chunk("insufficient_system_resource", content="Ha")), errors.ModelServerError),
    ],
)
async def test_other_errors_of_compatible_servers(server, answer, expected):
    server.script(answer)
    with pytest.raises(errors.ModelError) as raised:
        await shop().run("Hi")
    assert type(raised.value) is expected
    assert "{" not in str(raised.value)


COUNTS = {"prompt_tokens": 35, "completion_tokens": 12}


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ({"usage": COUNTS | {"total_tokens": 47}}, {}),
        ({"usage": COUNTS | {"total_tokens": 109}}, {"output_tokens": 74}),
        ({"usage": {"input_tokens": 35, "output_tokens": 12, "total_tokens": None}}, {}),
        ({"x_groq": {"usage": COUNTS}}, {}),
        ({"choices": [{"usage": COUNTS | {"cached_tokens": 5}}]}, {"cache_read_tokens": 5}),
        ({"usage": COUNTS | {"prompt_cache_hit_tokens": 5}}, {"cache_read_tokens": 5}),
        ({"usage": COUNTS | {"cache_creation_input_tokens": 5}}, {"cache_write_tokens": 5}),
    ],
    ids=lambda value: json.dumps(value)[-40:],
)
async def test_usage_wherever_it_is_reported(server, event, expected):
    server.script(stream(chunk("stop", content="Hello."), event, {"usage": None, "x_groq": {}}))
    counts = {"input_tokens": 35, "output_tokens": 12, "model_calls": 1} | expected
    assert (await shop().run("Hi")).usage == Usage(**counts)


async def test_a_reply_that_fills_the_context_is_truncated(server):
    server.script(stream(chunk("model_length", content="Hello and")))
    assert (await shop().run("Hi")).truncated
