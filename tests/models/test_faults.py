"""Each fault of each provider, in each role: a whole reply, a fallback or our exception."""

import asyncio
import gc
import json
import time

import pytest
from support.server import Answer, Failure

from grounded_agent import GroundedAgent, errors
from grounded_agent.models import FailoverModel
from grounded_agent.models.names import PROVIDERS

REPLY = ["It costs €8", "9. Anything ", "else?"]
FAULTS = {
    "429": (Failure(429), errors.ModelRateLimitError),
    "500": (Failure(500), errors.ModelServerError),
    "cut connection": (Answer(REPLY, fault="cut"), errors.ModelConnectionError),
    "no finish event": (Answer(REPLY, fault="end"), errors.ModelConnectionError),
    "error event": (Answer(REPLY, fault="error"), errors.ModelRateLimitError),
    "bad JSON": (Answer(REPLY, fault="garbage"), errors.BadReplyError),
    "stall": (Answer(REPLY, fault="stall"), errors.ModelTimeoutError),
}

each_role = pytest.mark.parametrize("role", ["gatherer", "presenter", "judge"])


class Shop:
    """The model named "down" fails in one role, as the gatherer once the tool has run."""

    def __init__(self, server, provider, role, fault, times=99):
        self.runs, self.text, self.failures_left = 0, "", times
        self._server, self._provider, self._role, self._fault = server, provider, role, fault
        server.respond = self._respond

    def _respond(self, request):
        if request.tools and request.items[-1][0] != "output":
            return Answer(calls=[("a", "price", "{}")])
        is_judge = "<text to judge>" in request.system
        role = "gatherer" if request.tools else "judge" if is_judge else "presenter"
        is_down = "down" in request.path + json.dumps(request.body.get("model"))
        if is_down and role == self._role and self.failures_left:
            self.failures_left -= 1
            return self._fault
        return {"gatherer": "DONE", "presenter": Answer(REPLY), "judge": "[]"}[role]

    async def price(self):
        self.runs += 1
        return {"price_eur": 89}

    async def ask(self, second=False):
        is_stall = self._fault is FAULTS["stall"][0]
        model = PROVIDERS[self._provider]("down", timeout=1.5 if is_stall else 30)
        model = FailoverModel(model, f"{self._provider}:up") if second else model
        judge = model if self._role == "judge" else None
        agent = GroundedAgent(gatherer=model, tools=[self.price], judge=judge)
        async for event in agent.stream("How much?"):
            self.text += event.text if event.type == "text" else ""
        return event.reply

    def run(self, turn):
        """On a loop of its own, whose end closes the connections that wait in the pool."""

        async def watched():
            try:
                return await turn
            except errors.GroundedAgentError as error:
                return type(error)
            finally:
                await asyncio.sleep(0.02)  # in which the loop closes the HTTP client's generators
                assert asyncio.all_tasks() == {asyncio.current_task()}
                await asyncio.to_thread(until_empty, self._server.answering)

        outcome = asyncio.run(watched())
        if self._provider == "bedrock":  # boto3's pool goes with its client
            gc.collect()
        until_empty(self._server.connections)
        assert self.runs == 1
        return outcome


def until_empty(items):
    deadline = time.monotonic() + 10
    while items:
        assert time.monotonic() < deadline, "a socket was left open"
        time.sleep(0.005)


@each_role
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_our_exception_or_a_judges_closes_the_gate(
    server, provider, role, fault, caplog
):
    caplog.set_level("CRITICAL", "grounded_agent.guard")  # a kept traceback holds boto3's pool
    answer, expected = FAULTS[fault]
    shop = Shop(server, provider, role, answer)
    outcome = shop.run(shop.ask())
    if role == "judge":
        assert outcome.outcome == "fallback" and "costs" not in shop.text
        return
    assert outcome is expected
    assert shop.text == "", "half a sentence is never released"


@each_role
@pytest.mark.parametrize("fault", FAULTS)
def test_a_second_model_takes_over(server, provider, role, fault):
    shop = Shop(server, provider, role, FAULTS[fault][0])
    reply = shop.run(shop.ask(second=True))
    assert shop.text == reply.text == "".join(REPLY)
    calls = (5, 6) if role == "judge" else (4,)  # a judge reads the sentences in one call or two
    assert reply.outcome == "grounded" and reply.usage.model_calls in calls


@each_role
@pytest.mark.parametrize("status", [429, 500])
def test_the_sdk_retries_a_refused_request(server, provider, role, status, monkeypatch):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "2")
    shop = Shop(server, provider, role, Failure(status), times=1)
    assert shop.run(shop.ask()).text == "".join(REPLY)
    assert shop.failures_left == 0


@each_role
@pytest.mark.parametrize("second", [False, True])
def test_a_cancellation(server, provider, role, second):
    shop = Shop(server, provider, role, Answer(REPLY, fault="stall"))

    async def cancelled():
        turn = asyncio.create_task(shop.ask(second))
        assert await asyncio.to_thread(server.stalled.wait, 10)
        turn.cancel()
        await asyncio.wait([turn])
        return turn.cancelled()

    assert shop.run(cancelled()) is True
    assert shop.text == ""
