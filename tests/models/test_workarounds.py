"""A server that refuses a request for a known reason gets it again, changed."""

import asyncio
import logging
import re

import pytest
from support.server import Answer, Failure, error_body
from support.turns import price

from grounded_agent import Example, GroundedAgent, ToolCall, errors
from grounded_agent.models import OpenAIChatModel, OpenAIResponsesModel


def calls_in(body):
    return [call for message in body["messages"] for call in message.get("tool_calls", ())]


def deepseek(body):
    said = [message for message in body["messages"] if message["role"] == "assistant"]
    if not all(message.get("reasoning_content") for message in said):
        return Failure(400, "The `reasoning_content` in the thinking mode must be passed back.")
    return None


def gemini(body):
    if not all("extra_content" in call for call in calls_in(body)):
        message = "Function call is missing a thought_signature in functionCall parts."
        return error_body(400, [{"error": {"code": 400, "message": message}}])
    return None


def mistral(body):
    for id in (call["id"] for call in calls_in(body)):
        if not re.fullmatch("[a-zA-Z0-9]{9}", id):
            message = f"Tool call id was {id} but must be a-z, A-Z, 0-9, with a length of 9."
            return error_body(400, {"object": "error", "message": message})
    return None


def mistral_behind_a_gateway(body):
    if refused := mistral(body):
        said = {"message": "Provider returned error", "metadata": {"raw": refused.body.decode()}}
        return error_body(400, {"error": said})
    return None


def takes_nothing_back(body):
    for at, message in enumerate(body["messages"]):
        for name in message.keys() - {"role", "content", "tool_calls", "tool_call_id"}:
            return Failure(400, f"'messages.{at}' : property '{name}' is unsupported")
    return None


def no_stream_options(body):
    if "stream_options" in body:
        problem = {"type": "extra_forbidden", "loc": ["body", "stream_options"]}
        return error_body(422, {"object": "error", "message": {"detail": [problem]}})
    return None


def no_encryption(body):
    if "include" in body:
        return Failure(400, "Encrypted content is not supported with this model.")
    return None


def serve(server, *rules):
    """Answer as a model that calls `price` once, and return the list of refused requests."""
    refused = []

    def respond(request):
        if failure := next(filter(None, (rule(request.body) for rule in rules)), None):
            refused.append(request)
            return failure
        if not request.tools:
            return "It is €89."
        if request.items[-1][0] == "output":
            return "DONE"
        return Answer(calls=[("call_1", "price", '{"product": "a"}')], thinks=True)

    server.respond = respond
    return refused


def shop(model, *tools):
    examples = [Example("Tea?", ToolCall("price", {"product": "tea"}))]
    return GroundedAgent(
        gatherer=model, tools=[price, *tools], examples=examples, present_early=False
    )


@pytest.mark.parametrize(
    ("provider", "rules"),
    [
        ("openai-chat", [deepseek]),
        ("openai-chat", [gemini]),
        ("openai-chat", [mistral]),
        ("openai-chat", [mistral_behind_a_gateway]),
        ("openai-chat", [takes_nothing_back]),
        ("openai-chat", [no_stream_options, mistral, takes_nothing_back]),
        ("openai-responses", [no_encryption]),
    ],
)
async def test_each_refusal_comes_once_in_a_conversation(server, provider, rules):
    refused, agent = serve(server, *rules), shop(f"{provider}:m")
    first = await agent.run("How much?")
    second = await agent.run("And now?", history=first.messages)
    assert (first.outcome, second.outcome, len(refused)) == ("grounded", "grounded", len(rules))
    assert first.usage.model_calls == 3
    assert first.tools[0].id == "call_1"


async def test_a_stand_in_replaces_nothing_that_the_server_sent(server):
    serve(server, deepseek)
    await shop("openai-chat:m").run("How much?")
    *earlier, own = (m for m in server.requests[-2].body["messages"] if m["role"] == "assistant")
    assert {message["reasoning_content"] for message in earlier} == {" "}
    assert own["reasoning_content"] == "private thought"


async def test_a_server_that_changes_its_mind_is_followed(server):
    agent = shop("openai-chat:m")
    for rule in (deepseek, takes_nothing_back, deepseek):
        refused = serve(server, rule)
        assert ((await agent.run("How much?")).outcome, len(refused)) == ("grounded", 1)


async def test_turns_that_are_refused_together_all_go_on(server):
    serve(server, gemini)
    agent = shop("openai-chat:m")
    replies = await asyncio.gather(*(agent.run("How much?") for _ in range(10)))
    assert {reply.outcome for reply in replies} == {"grounded"}


async def test_a_change_that_does_not_help_is_tried_once_and_not_kept(server):
    agent = shop("openai-chat:m")
    server.respond = lambda request: Failure(400, "Unknown field stream_options")
    with pytest.raises(errors.ModelError, match="stream_options"):
        await agent.run("Hi")
    server.script("Hello.")
    await agent.run("Hi")
    assert ["stream_options" in request.body for request in server.requests] == [True, False, True]


@pytest.mark.parametrize(
    ("kind", "option", "rule"),
    [
        (OpenAIChatModel, {"stream_options": {"include_usage": False}}, no_stream_options),
        (OpenAIResponsesModel, {"include": ["message.output_text.logprobs"]}, no_encryption),
    ],
)
async def test_an_option_of_the_caller_is_not_dropped(server, kind, option, rule):
    refused = serve(server, rule)
    with pytest.raises(errors.ModelError):
        await shop(kind("m", **option)).run("Hi")
    assert len(refused) == len(server.requests) == 1


def odd(größe: int) -> str:
    return "Never called."


SCHEMA_REFUSALS = [
    ("anthropic", "tools.1.custom.input_schema.properties: Property keys should match pattern"),
    ("bedrock", "The json schema definition at toolConfig.tools.1.toolSpec.inputSchema is invalid"),
    ("openai-responses", "Invalid schema for function 'odd': 'x' is not a 'regex'."),
    ("openai-chat", "* GenerateContentRequest.tools[0].function_declarations[1].parameters: bad"),
    ("openai-chat", "tools[1].function.parameters is not a valid schema"),
]


@pytest.mark.parametrize(("provider", "message"), SCHEMA_REFUSALS)
async def test_a_tool_whose_schema_is_refused_is_left_out(server, caplog, provider, message):
    refused = serve(server, lambda body: "größe" in repr(body) and Failure(400, message))
    agent = shop(f"{provider}:m", odd)
    outcomes = [(await agent.run("How much?")).outcome for _ in range(2)]
    assert (outcomes, len(refused)) == (["grounded", "grounded"], 1)
    assert server.requests[-2].tools == ["price"]
    [warning] = [r.getMessage() for r in caplog.records if r.levelno >= logging.WARNING]
    assert warning.startswith("The tool odd is no longer offered") and message[:30] in warning


async def test_the_only_tool_is_not_left_out(server):
    serve(server, lambda body: Failure(400, "Invalid schema for function 'odd'"))
    with pytest.raises(errors.ModelError, match="Invalid schema"):
        await GroundedAgent(gatherer="openai-chat:m", tools=[odd]).run("Hi")
    assert len(server.requests) == 1
