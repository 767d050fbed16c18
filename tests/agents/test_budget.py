import asyncio
import pickle

import pytest
from support.server import Answer
from support.turns import price, scripted

from grounded_agent import (
    Agent,
    AgentTool,
    AgentTools,
    Budget,
    ChainAgent,
    GroundedAgent,
    SupervisorAgent,
    ToolCall,
)
from grounded_agent.errors import BudgetExceededError, ConfigurationError
from grounded_agent.testing import ScriptedModel
from grounded_agent.types import ConversationMessage

PRICE = ToolCall("price", {"product": "Halo"})


async def stopped(agent):
    with pytest.raises(BudgetExceededError) as raised:
        await agent.run("How much?")
    assert asyncio.all_tasks() == {asyncio.current_task()}
    return raised.value


async def test_a_turn_may_spend_all_of_its_budget_each_time():
    gatherer = ScriptedModel(lambda request: "DONE" if request.discards_text else PRICE)
    budget = Budget(model_calls=3, tool_calls=1, seconds=60, tokens=1)
    agent = GroundedAgent(
        gatherer=gatherer, presenter=ScriptedModel(["€89."] * 2), tools=[price], budget=budget
    )
    assert [(await agent.run("How much?")).outcome for _ in range(2)] == ["grounded"] * 2


async def test_model_calls():
    agent, _, presenter = scripted([price], PRICE, budget=Budget(model_calls=2))
    error = await stopped(agent)
    assert (error.cap, error.usage.model_calls, presenter.requests) == ("model_calls", 2, [])
    assert str(pickle.loads(pickle.dumps(error))).endswith("budget of model_calls=2.")


async def test_no_call_of_a_step_that_goes_past_the_cap_is_run():
    ran = []

    def note(word: str):
        ran.append(word)

    a, b, c = (ToolCall("note", {"word": word}) for word in "abc")
    agent, *_ = scripted([note], a, [b, c], budget=Budget(tool_calls=2))
    assert ((await stopped(agent)).cap, ran) == ("tool_calls", ["a"])


async def test_tokens(server, provider):
    server.respond = lambda request: Answer(calls=[("a", "price", '{"product": "Halo"}')])
    options = {"budget": Budget(tokens=40), "present_early": False}
    error = await stopped(GroundedAgent(gatherer=f"{provider}:m", tools=[price], **options))
    assert (error.cap, error.usage.total_tokens, len(server.requests)) == ("tokens", 44, 2)


@pytest.mark.parametrize("slow", ["gatherer", "tool", "presenter"])
async def test_seconds(slow):
    async def wait_if(part, then):
        return await asyncio.Event().wait() if part == slow else then

    async def price(product: str):
        return await wait_if("tool", 89)

    agent = GroundedAgent(
        gatherer=ScriptedModel(lambda r: wait_if("gatherer", "DONE" if r.discards_text else PRICE)),
        presenter=ScriptedModel(lambda _: wait_if("presenter", "€89.")),
        tools=[price],
        budget=Budget(seconds=0.2),
    )
    assert (await stopped(agent)).cap == "seconds"


async def test_the_readers_time_does_not_count():
    agent, *_ = scripted([price], PRICE, budget=Budget(seconds=2))
    await agent.prepare()
    async for event in agent.stream("How much?"):
        await asyncio.sleep(2.1 if event.type == "tool_result" else 0)
    assert event.reply.outcome == "grounded"


async def test_a_call_that_waits_is_counted_before_the_user_is_asked():
    def agent(calls):
        tool = AgentTool(func=price, needs_approval=True)
        return scripted([tool], [PRICE, PRICE], budget=Budget(tool_calls=calls))[0]

    assert (await stopped(agent(1))).cap == "tool_calls"
    shop = agent(2)
    assert (await shop.resume((await shop.run("Buy")).paused, True)).outcome == "grounded"


async def test_no_draft_uses_up_calls_that_the_turn_needs():
    agent, *_ = scripted([price], PRICE, PRICE, present_early=True, budget=Budget(model_calls=4))
    assert (await agent.run("How much?")).outcome == "grounded"


async def test_a_chains_budget_and_usage_cover_its_links():
    def chain(calls):
        links = [scripted([price], PRICE, name=name)[0] for name in "ab"]
        return ChainAgent(agents=links, budget=Budget(model_calls=calls))

    assert (await chain(6).run("How much?")).usage.model_calls == 6
    assert (await stopped(chain(5))).usage.model_calls == 5


async def test_a_lead_does_not_go_on_past_its_budget():
    member, *_ = scripted([price], [PRICE, PRICE], name="Shop")
    ask = ToolCall("send_messages", {"messages": [{"recipient": "Shop", "content": "Price?"}]})
    lead = ScriptedModel([ask, "I do not know."])
    team = SupervisorAgent(lead_agent=lead, team=[member], budget=Budget(tool_calls=1))
    assert (await stopped(team)).cap == "tool_calls"


async def test_an_own_loops_calls_count():
    tools = AgentTools([price])

    class Restless(Agent):
        async def process_request(self, *_):
            for _ in range(3):
                await tools.call("price", PRICE.arguments)
            return ConversationMessage("assistant", "DONE")

    options = {"presenter": ScriptedModel([]), "budget": Budget(tool_calls=2)}
    agent = GroundedAgent(gatherer=Restless(), tools=tools, **options)
    assert (await stopped(agent)).cap == "tool_calls"


@pytest.mark.parametrize("cap", [0, -1, "5", True, float("nan")])
def test_a_wrong_cap(cap):
    with pytest.raises(ConfigurationError, match="seconds"):
        Budget(seconds=cap)


def test_a_budget_of_the_wrong_type():
    with pytest.raises(ConfigurationError, match="must be a Budget"):
        scripted([], budget={"tokens": 5})
