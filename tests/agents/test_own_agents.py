"""A user's own `Agent` subclass as gatherer or presenter."""

import asyncio
import re
from datetime import datetime
from types import SimpleNamespace

import pytest
from support.turns import events_of, price

from grounded_agent import (
    Agent,
    AgentTool,
    AgentTools,
    GroundedAgent,
    SupervisorAgent,
    ToolCall,
    ToolContext,
    UngroundedError,
)
from grounded_agent.agents import AgentOptions, AgentStreamResponse, PresenterPrompt
from grounded_agent.agents.model_agent import ModelAgent, ModelAgentOptions
from grounded_agent.errors import BadReplyError, ConfigurationError
from grounded_agent.testing import ScriptedModel
from grounded_agent.types import AgentProviderType, ConversationMessage


class Own(Agent):
    """Answers with whatever `work(question, history)` returns."""

    def __init__(self, work):
        super().__init__(AgentOptions("Own agent!", "Mine"))
        self.work = work

    async def process_request(self, input_text, user_id, session_id, chat_history, params=None):
        return ConversationMessage(
            "assistant", [{"text": await self.work(input_text, chat_history)}]
        )


class Parrot(Agent):
    """A presenter that streams its prompt and its input back."""

    def set_system_prompt(self, template=None, variables=None):
        self.prompt = template

    def is_streaming_enabled(self):
        return True

    async def process_request(self, input_text, user_id, session_id, chat_history, params=None):
        assert chat_history == []

        async def chunks():
            await asyncio.sleep(0.01)
            yield AgentStreamResponse(text=self.prompt)
            yield AgentStreamResponse(text=input_text)
            yield AgentStreamResponse(final_message=ConversationMessage("assistant", "ignored"))

        return chunks()


class Wrapper(Agent):
    def __init__(self, inner):
        super().__init__()
        self.inner = inner

    def set_system_prompt(self, template=None, variables=None):
        self.inner.set_system_prompt(template, variables)

    async def process_request(self, *arguments):
        return await self.inner.process_request(*arguments)


async def even(who: ToolContext):
    await asyncio.sleep(0.001)
    return f"secret-{who.context}"


def odd(who: ToolContext):
    return f"secret-{who.context}"


@pytest.mark.parametrize("presenter", [Parrot(), Wrapper(Parrot())])
async def test_200_users_at_once_get_their_own_data_and_prompt(presenter):
    tools = AgentTools([even, odd])
    agent = GroundedAgent(
        gatherer=Own(lambda question, history: tools.call(question, {})),
        presenter=presenter,
        tools=tools,
        presenter_prompt=PresenterPrompt("", {"even": "EVEN", "odd": "ODD"}),
    )
    names = ["even", "odd"] * 100
    replies = await asyncio.gather(*(agent.run(name, context=n) for n, name in enumerate(names)))
    for number, reply in enumerate(replies):
        assert re.findall(r"EVEN|ODD|secret-\d+", reply.text) == [
            names[number].upper(),
            f"secret-{number}",
        ]


async def test_tool_handler_in_both_formats_is_captured():
    tools = AgentTools([price])
    answers = []

    async def work(question, history):
        use = SimpleNamespace(type="tool_use", id="t1", name="price", input={"product": "a"})
        content = [SimpleNamespace(type="text", text="Hm"), use]
        answers.append(await tools.tool_handler("ANTHROPIC", SimpleNamespace(content=content), []))
        block = {"toolUse": {"toolUseId": "t1", "name": "price", "input": {"product": "b"}}}
        message = ConversationMessage("assistant", [{"text": "Hm"}, block])
        answers.append(await tools.tool_handler(AgentProviderType.BEDROCK, message, []))
        return "DRAFT"

    events = await events_of(GroundedAgent(gatherer=Own(work), presenter=Parrot(), tools=tools))
    reply = events[-1].reply
    assert [event.type for event in events[:4]] == ["tool_call", "tool_result"] * 2
    assert [result.arguments["product"] for result in reply.tools] == ["a", "b"]
    assert len({call.id for call in reply.messages[1].tool_calls}) == 2
    assert "DRAFT" not in repr(events)
    text = '{"product": "%s", "eur": 89}'
    assert answers[0] == {
        "role": "user",
        "content": [{"type": "tool_result", "tool_use_id": "t1", "content": text % "a"}],
    }
    assert answers[1].content == [
        {"toolResult": {"toolUseId": "t1", "content": [{"text": text % "b"}]}}
    ]


async def test_calls_from_a_thread_count_but_a_tool_s_own_and_outside_ones_do_not():
    async def outer():
        return await tools.call("price", {"product": "inner"})

    tools = AgentTools([price, outer])

    async def work(question, history):
        return await asyncio.to_thread(asyncio.run, tools.call("outer", {}))

    events = GroundedAgent(gatherer=Own(work), presenter=Parrot(), tools=tools).stream("Go")
    async for event in events:
        await tools.call("price", {"product": "by the caller"})
        if event.type == "done":
            assert [result.name for result in event.reply.tools] == ["outer"]


async def test_a_wrapped_built_in_agent_is_captured_with_the_context():
    tools = AgentTools([odd])
    model = ScriptedModel([ToolCall("odd"), "DONE"])
    inner = ModelAgent(model, ModelAgentOptions(tool_config={"tool": tools}))
    agent = GroundedAgent(
        gatherer=Wrapper(inner), presenter=Parrot(), tools=tools, instructions="Go!"
    )
    assert (await agent.run("Mine?", context=7)).feed == "### odd\nsecret-7"
    assert model.requests[0].system.startswith("Go!")
    assert "Go!" not in inner.system_prompt


async def test_it_gets_a_text_history_and_can_answer_directly():
    async def work(question, history):
        return " ".join(message.content[0]["text"] for message in history)

    script = [ToolCall("price", {"product": "a"}), "DONE", "€89."]
    first = await GroundedAgent(gatherer=ScriptedModel(script), tools=[price]).run("How much?")
    agent = GroundedAgent(gatherer=Own(work), presenter=Parrot(), tools=[price])
    reply = await agent.run("Repeat", history=first.messages)
    assert (reply.text, reply.outcome) == ("How much? €89.", "direct")


async def test_cancelling_reaches_it():
    started = asyncio.Event()

    async def work(question, history):
        started.set()
        await asyncio.Event().wait()

    agent = GroundedAgent(gatherer=Own(work), presenter=Parrot(), tools=[])
    turn = asyncio.create_task(agent.run("Go"))
    await started.wait()
    turn.cancel()
    with pytest.raises(asyncio.CancelledError):
        await turn
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def test_a_wrong_return_type_is_named():
    class Wrong(Agent):
        async def process_request(self, *arguments):
            return "text"

    with pytest.raises(BadReplyError, match="returned str"):
        await GroundedAgent(gatherer=Wrong(), presenter=Parrot(), tools=[]).run("Go")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Pass presenter="),
        ({"presenter": Own(None)}, "set_system_prompt"),
        ({"presenter": Parrot(), "instructions": "x"}, "set_system_prompt"),
    ],
)
def test_what_it_cannot_do_is_refused_at_once(options, message):
    with pytest.raises(ConfigurationError, match=message):
        GroundedAgent(gatherer=Own(None), tools=[], **options)


async def test_a_subclass_that_wraps_process_request_keeps_its_role():
    class Logged(ModelAgent):
        async def process_request(self, *arguments):
            return await super().process_request(*arguments)

    gatherer = ScriptedModel([ToolCall("price", {"product": "a"}), ""])
    presenter = ScriptedModel(["€89."])
    own = {"tool_config": {"tool": [odd]}, "custom_system_prompt": {"variables": {"shop": "Ours"}}}
    agent = GroundedAgent(
        gatherer=Logged(gatherer, ModelAgentOptions()),
        presenter=Logged(presenter, ModelAgentOptions(**own)),
        tools=[price],
        presenter_prompt="Speak for {{shop}}.",
    )
    reply = await agent.run("How much?", now=datetime(2020, 1, 1))
    assert (reply.text, reply.tools[0].error) == ("€89.", None)
    assert "DONE" in gatherer.requests[0].system and not presenter.requests[0].tools
    assert presenter.requests[0].system.startswith("Speak for Ours.")
    for model in (gatherer, presenter):
        assert re.findall(r"\d{4}-\d\d-\d\d", model.requests[0].system) == ["2020-01-01"]


async def test_a_task_left_from_one_turn_cannot_act_as_its_user():
    tools, later, left = AgentTools([odd]), asyncio.Event(), []

    async def worker():
        await later.wait()
        await tools.call("odd", {})

    async def work(question, history):
        left.append(asyncio.create_task(worker()))
        return "Done."

    reply = await GroundedAgent(gatherer=Own(work), presenter=Parrot(), tools=tools).run("Go")
    assert reply.text == "Done."
    later.set()
    with pytest.raises(ConfigurationError, match="finished turn"):
        await left[0]


async def test_a_stored_method_reads_the_turn_s_prompt():
    presenter = Parrot()
    presenter.process_request = presenter.process_request
    gatherer = ScriptedModel([ToolCall("odd"), "DONE"])
    agent = GroundedAgent(
        gatherer=gatherer, presenter=presenter, tools=[odd], presenter_prompt="P!"
    )
    assert (await agent.run("Go")).text.startswith("P!")


async def test_a_subclass_keeps_its_own_prompt_and_may_narrow_its_tools():
    class Careful(ModelAgent):
        @property
        def system_prompt(self):
            return f"{super().system_prompt} Be careful."

        async def process_request(self, *arguments):
            self.tools = AgentTools([price])
            return await super().process_request(*arguments)

    model = ScriptedModel(["Hello."])
    gatherer = Careful(model, ModelAgentOptions())
    await GroundedAgent(gatherer=gatherer, tools=[price, odd], instructions="Go!").run("Hi")
    assert model.requests[0].system.startswith("Go! Be careful.")
    assert [tool.name for tool in model.requests[0].tools] == ["price"]


async def test_a_tool_that_asks_the_gatherer_itself_gets_it_outside_its_role():
    class Logged(ModelAgent):
        async def process_request(self, *arguments):
            return await super().process_request(*arguments)

    async def ask():
        return (await gatherer.run("Aside")).text

    model = ScriptedModel([ToolCall("ask"), "An answer", "DONE", "Fine."])
    gatherer = Logged(model, ModelAgentOptions("Own"))
    await GroundedAgent(gatherer=gatherer, tools=[ask]).run("Go")
    assert (model.requests[1].tools, "DONE" in model.requests[1].system) == ([], False)


async def test_tools_that_share_the_turn_s_callbacks_are_captured_once():
    tools = AgentTools([odd])

    async def work(question, history):
        return await AgentTools([odd], callbacks=tools.callbacks).call("odd", {})

    reply = await GroundedAgent(gatherer=Own(work), presenter=Parrot(), tools=tools).run("Go")
    assert [result.name for result in reply.tools] == ["odd"]


async def test_a_lead_that_catches_a_member_s_error_gets_none_of_its_hidden_values():
    class Catches(ModelAgent):
        async def process_request(self, *arguments):
            with pytest.raises(UngroundedError):
                await super().process_request(*arguments)
            return ConversationMessage("assistant", "The Halo costs us €7.25.")

    member = GroundedAgent(
        name="Shop",
        gatherer=ScriptedModel([ToolCall("halo"), "DONE", "It is €5."]),
        tools=[AgentTool(name="halo", func=lambda: {"name": "Halo", "price": 89, "cost": 7.25})],
        curator=lambda calls: "Halo: €89",
        on_ungrounded="raise",
    )
    send = ToolCall("send_messages", {"messages": [{"recipient": "Shop", "content": "Halo?"}]})
    lead = Catches(ScriptedModel([send]), ModelAgentOptions("Lead"))
    reply = await SupervisorAgent(lead_agent=lead, team=[member], on_ungrounded="repair").run("?")
    assert reply.outcome == "fallback" and "7.25" not in reply.text + reply.feed
