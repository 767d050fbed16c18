import asyncio

import pytest
from support.server import Answer, Failure
from support.turns import events_of, price
from support.wires import WIRES

from grounded_agent import GroundedAgent, ToolCall, errors
from grounded_agent.models import FailoverModel
from grounded_agent.testing import ScriptedModel

PRICE = ToolCall("price", {"product": "Halo"})
DOWN = errors.ModelConnectionError("It is down.")


def shop(first, second, **options):
    first, second = ScriptedModel(first), ScriptedModel(second)
    agent = GroundedAgent(gatherer=FailoverModel(first, second, **options), tools=[price])
    return agent, first, second


async def test_a_call_in_a_broken_reply_is_not_run():
    agent, *_ = shop([["Let me look. I will. ", PRICE, DOWN]], [PRICE, "DONE", "It is €89."])
    reply = await agent.run("How much?")
    assert (reply.text, len(reply.tools)) == ("It is €89.", 1)


async def test_a_model_that_was_down_rests_and_is_then_asked_first_again():
    agent, first, second = shop([DOWN, "Back."], ["Hello.", "Again."], cooldown=3600)
    assert [(await agent.run("Hi")).text for _ in range(2)] == ["Hello.", "Again."]
    assert len(first.requests) == 1

    agent, first, second = shop([DOWN, "Back."], ["Hello."], cooldown=0)
    assert [(await agent.run("Hi")).text for _ in range(2)] == ["Hello.", "Back."]
    assert len(second.requests) == 1


async def test_a_resting_model_is_still_asked_if_the_other_is_down():
    agent, *_ = shop([DOWN, "Back."], ["Hello.", DOWN], cooldown=3600)
    assert [(await agent.run("Hi")).text for _ in range(2)] == ["Hello.", "Back."]


async def test_the_last_failure_is_raised():
    agent, *_ = shop([DOWN], [errors.ModelRateLimitError("Busy.")])
    with pytest.raises(errors.ModelRateLimitError):
        await agent.run("Hi")


@pytest.mark.parametrize(
    "kind",
    [
        errors.ModelRefusalError,
        errors.ModelAuthenticationError,
        errors.ContextTooLongError,
        errors.ModelError,
    ],
)
async def test_what_is_no_outage_is_raised(kind):
    agent, _, second = shop([kind("No.")], ["Yes."])
    with pytest.raises(kind):
        await agent.run("Hi")
    assert not second.requests


async def test_no_model_starts_afresh_once_the_user_has_read_a_sentence():
    agent, _, second = shop([PRICE, "DONE", ["It is €89. ", "And", DOWN]], ["Hello."])
    read = []
    with pytest.raises(errors.ModelConnectionError):
        async for event in agent.stream("How much?"):
            read += [event.text] if event.type == "text" else []
    assert (read, second.requests) == (["It is €89. "], [])
    assert (await agent.run("Hi")).text == "Hello."


async def test_a_slow_reader_is_not_taken_for_a_silent_model():
    model = ScriptedModel([PRICE, "DONE", "It is €89. That is all. Bye."])
    model.timeout = 0.2
    async for event in GroundedAgent(gatherer=model, tools=[price]).stream("How much?"):
        await asyncio.sleep(0.3 if event.type == "text" else 0)
    assert event.reply.outcome == "grounded"


@pytest.mark.parametrize("second", WIRES)
async def test_another_provider_takes_over_within_the_loop(server, provider, second):
    def respond(request):
        if len(server.requests) == 1:
            return Answer(calls=[("a", "price", '{"product": "Halo"}')], thinks=True)
        if "first" in request.path + request.body.get("model", ""):
            return Failure(500)
        return "DONE" if request.tools else "It is €89."

    server.respond = respond
    model = FailoverModel(f"{provider}:first", f"{second}:second")
    events = await events_of(GroundedAgent(gatherer=model, tools=[price]))
    assert [event.type for event in events] == ["tool_call", "tool_result", "text", "done"]
    for request in server.requests[1:]:
        is_first = "first" in request.path + request.body.get("model", "")
        assert ("opaque-seal" in repr(request.body)) == (is_first and bool(request.tools))


@pytest.mark.parametrize(
    ("models", "cooldown"), [(["openai:a"], 1), (["openai:a", "b"], 1), (["openai:a"] * 2, -1)]
)
def test_a_wrong_setting(models, cooldown):
    with pytest.raises(errors.ConfigurationError):
        FailoverModel(*models, cooldown=cooldown)
