"""The presenter that starts while the gatherer decides, and the tool that ends the gathering."""

import asyncio
import gc
import threading
import weakref
from contextlib import aclosing

import pytest
from support.server import Answer
from support.turns import events_of, price, scripted

from grounded_agent import Agent, AgentTool, GroundedAgent, ToolCall, ToolError, errors
from grounded_agent.agents import AgentCallbacks
from grounded_agent.models import LocalModel
from grounded_agent.testing import ScriptedModel

PRICE, STOCK = ToolCall("price", {"product": "Halo"}), ToolCall("stock")


async def stock():
    return {"left": 12}


class Heard(AgentCallbacks):
    def __init__(self):
        self.words = []

    async def on_llm_new_token(self, token, **_):
        self.words.append(token)

    async def on_llm_end(self, name, output, **_):
        self.words.append(output.text)


class Shop:
    """Its gatherer takes each step after the first only once the presenter has been asked."""

    def __init__(self, steps, replies, tools=(price, stock), **options):
        self._steps, self._replies, self._asked = list(steps), list(replies), asyncio.Event()
        self.presenter = ScriptedModel(self._present)
        self.agent = GroundedAgent(
            gatherer=ScriptedModel(self._gather),
            presenter=self.presenter,
            tools=tools,
            present_early=True,
            **options,
        )

    async def _gather(self, request):
        if request.discards_text:
            await asyncio.wait_for(self._asked.wait(), 5)
            await asyncio.sleep(0.02)
            self._asked.clear()
        return self._steps.pop(0)

    async def _present(self, request):
        self._asked.set()
        return self._replies.pop(0) or await asyncio.Event().wait()


async def test_a_draft_that_is_kept_costs_no_call_and_the_curator_runs_once():
    curated = []
    shop = Shop([PRICE, "DONE"], ["It is €89."], curator=lambda r: curated.append(r) or "€89")
    reply = await shop.agent.run("How much?")
    assert (reply.text, reply.outcome, reply.usage.model_calls) == ("It is €89.", "grounded", 3)
    assert len(curated) == len(shop.presenter.requests) == 1


async def test_a_finished_turn_frees_its_results_with_no_garbage_collection():
    shop = Shop([PRICE, "DONE"], ["It is €89."])
    gc.disable()
    try:
        result = weakref.ref((await shop.agent.run("How much?")).tools[0])
        await asyncio.sleep(0.01)
        assert result() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("mode", ["repair", "flag", "off"])
async def test_a_dropped_draft_reaches_nobody(mode):
    heard = Heard()
    replies = ["EARLY. It is €89. So.", "We have 12."]
    shop = Shop([PRICE, STOCK, "DONE"], replies, on_ungrounded=mode, callbacks=heard)
    events = await events_of(shop.agent)
    assert events[-1].reply.text == "We have 12."
    assert "EARLY" not in repr((events, heard.words))
    assert "### stock" in shop.presenter.requests[-1].messages[0].text
    assert (events[-1].reply.usage.model_calls, events[-1].reply.usage.estimated_calls) == (5, 0)


async def test_a_draft_that_is_stopped_is_estimated():
    reply = await Shop([PRICE, STOCK, "DONE"], [None, "We have 12."]).agent.run("How many?")
    assert (reply.usage.model_calls, reply.usage.estimated_calls) == (5, 1)
    assert 50 < reply.usage.input_tokens < 200


async def test_a_draft_is_checked_and_repaired():
    reply = await Shop([PRICE, "DONE"], ["Yes. It is €79.", "It is €89."]).agent.run("How much?")
    assert (reply.text, reply.outcome) == ("Yes. It is €89.", "repaired")


async def test_a_draft_that_broke_off_is_asked_for_again_and_a_refusal_stands():
    cut = ["EARLY. It is", errors.ModelConnectionError("Cut.")]
    assert (await Shop([PRICE, STOCK, "DONE"], [cut, "Here."]).agent.run("Hi")).text == "Here."
    assert (await Shop([PRICE, "DONE"], [cut, "Here."]).agent.run("Hi")).text == "Here."
    with pytest.raises(errors.ModelRefusalError):
        await Shop([PRICE, "DONE"], [errors.ModelRefusalError("No."), "Here."]).agent.run("Hi")


async def test_a_pause_drops_the_draft():
    tools = [price, AgentTool(func=stock, needs_approval=True)]
    shop = Shop([PRICE, STOCK, "DONE"], [None, "We have 12."], tools)
    paused = await shop.agent.run("How many?")
    assert (paused.outcome, paused.usage.estimated_calls) == ("paused", 1)
    assert asyncio.all_tasks() == {asyncio.current_task()}
    assert (await shop.agent.resume(paused.paused, True)).text == "We have 12."


async def test_no_draft_is_made_of_a_refused_call():
    tools = [AgentTool(func=stock, needs_approval=True)]
    agent, _, presenter = scripted(tools, STOCK, present_early=True)
    await agent.resume((await agent.run("How many?")).paused, False)
    assert not presenter.requests


@pytest.mark.parametrize("last", ["DONE", errors.ModelServerError("Down.")])
async def test_no_task_is_left_by_a_reader_that_leaves_or_a_gatherer_that_fails(last):
    shop = Shop([PRICE, last], [["Yes. ", "It ", *["is "] * 10_000]])
    try:
        async with aclosing(shop.agent.stream("How much?")) as events:
            assert await anext(event async for event in events if event.type == "text")
    except errors.ModelServerError:
        assert last != "DONE"
    await asyncio.sleep(0.01)
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def test_a_curator_may_count_on_a_result_that_comes_later():
    options = {"curator": lambda results: str(results[1].result), "present_early": True}
    agent, _, presenter = scripted([price, stock], PRICE, STOCK, **options)
    assert (await agent.run("How many?")).feed == "{'left': 12}"
    assert len(presenter.requests) == 1


async def test_a_hosted_presenter_starts_early_by_default(server, provider):
    has_started, waits = threading.Event(), []

    def respond(request):
        if not request.tools:
            has_started.set()
            return "It is €89."
        if request.items[-1][0] != "output":
            return Answer(calls=[("a", "price", '{"product": "Halo"}')])
        waits.append(has_started.wait(10))
        return "DONE"

    server.respond = respond
    reply = await GroundedAgent(gatherer=f"{provider}:m", tools=[price]).run("How much?")
    assert (waits, reply.text, reply.usage.total_tokens) == ([True], "It is €89.", 3 * 22)


async def test_other_presenters_wait_by_default():
    agent, _, presenter = scripted([price, stock], PRICE, STOCK)
    await agent.run("How many?")
    assert len(presenter.requests) == 1 and not LocalModel("model.gguf").is_hosted


def test_an_own_agent_cannot_be_asked_to():
    class Own(Agent):
        async def process_request(self, *_): ...

    with pytest.raises(errors.ConfigurationError, match="present_early"):
        GroundedAgent(gatherer=Own(), presenter="openai:m", tools=[], present_early=True)


async def test_a_tool_ends_the_gathering_once_it_succeeds():
    def search(word: str):
        if word == "wrong":
            raise ToolError("Try another word.")
        return {"price_eur": 89}

    calls = [ToolCall("search", {"word": word}) for word in ("wrong", "right")]
    agent, gatherer, _ = scripted([AgentTool(func=search, ends_gathering=True)], *calls)
    reply = await agent.run("How much?")
    assert (reply.outcome, reply.usage.model_calls) == ("grounded", 3)
    assert list(gatherer.unused_steps) == ["DONE"]
