"""Programs written for agent-squad."""

import importlib

import anthropic
import openai
import pytest
from support.server import Answer, Failure
from support.turns import price

from grounded_agent import GroundedAgentError
from grounded_agent.agents import (
    AnthropicAgent,
    AnthropicAgentOptions,
    BedrockLLMAgent,
    GroundedAgent,
    GroundedAgentOptions,
    OpenAIAgent,
    OpenAIAgentOptions,
)
from grounded_agent.errors import ModelAuthenticationError
from grounded_agent.models import OpenAIChatModel, OpenAIResponsesModel
from grounded_agent.utils import AgentTools, ToolResult, UIPayload

CALL = Answer(calls=[("id1", "price", '{"product": "a"}')])
INFERENCE = {"maxTokens": 99, "topP": 0.5, "stopSequences": ["END"]}


async def test_a_streaming_presenter_makes_a_stream_with_the_widget_first(server):
    card = UIPayload("ui://card", "text/html;profile=mcp-app")

    def price(product: str):
        return ToolResult("89", ui=card)

    tools = AgentTools([price])
    config = {"tool": tools, "toolMaxRecursions": 1}
    gatherer = AnthropicAgent(AnthropicAgentOptions("G", "g", model_id="m", tool_config=config))
    presenter = OpenAIAgent(OpenAIAgentOptions("P", "p", model="m", streaming=True))
    options = GroundedAgentOptions(
        "My Shop!", "s", gatherer=gatherer, presenter=presenter, tools=tools
    )
    shop = GroundedAgent(options)
    server.script(CALL, Answer(["It is ", "€89."]))

    chunks = [chunk async for chunk in await shop.process_request("How much?", "u", "s", [])]
    assert (shop.id, shop.is_streaming_enabled()) == ("my-shop", True)
    assert [(chunk.ui, chunk.text) for chunk in chunks] == [
        (card, ""),
        (None, "It is €89."),
        (None, ""),
    ]
    assert chunks[-1].final_message.content == [{"text": "It is €89."}]
    assert presenter.system_prompt == "You are P. p"

    server.script(Answer(["Hel", "lo."]))
    [chunk] = [chunk async for chunk in await shop.process_request("Hi", "u", "s", [])]
    assert chunk.text == chunk.final_message.text == "Hello."


@pytest.mark.parametrize(
    ("make", "sent"),
    [
        (
            lambda **o: AnthropicAgent(model_id="m", additional_model_request_fields={"k": 1}, **o),
            {"max_tokens": 99, "top_p": 0.5, "stop_sequences": ["END"], "k": 1},
        ),
        (
            lambda **o: OpenAIAgent(model="m", **o),
            {"max_tokens": 99, "top_p": 0.5, "stop": ["END"]},
        ),
        (
            lambda **o: BedrockLLMAgent(model_id="m", guardrail_config={"trace": "enabled"}, **o),
            {"inferenceConfig": INFERENCE, "guardrailConfig": {"trace": "enabled"}},
        ),
    ],
)
async def test_a_provider_agent_alone(server, make, sent):
    prompt = {
        "template": "{{a}} {{list}} {{unknown}}",
        "variables": {"a": "{{list}}", "list": ["x", "y"]},
    }
    agent = make(
        inference_config=INFERENCE, custom_system_prompt=prompt, tool_config={"tool": [price]}
    )
    server.script(Answer(["Let me see."], CALL.calls), "€89.")
    message = await agent.process_request("How much?", "u", "s", [])
    assert (message.role, message.content) == ("assistant", [{"text": "€89."}])
    assert sent.items() <= server.requests[0].body.items()
    assert server.requests[0].system.startswith("{{list}} x\ny {{unknown}}")


@pytest.mark.parametrize("sdk", [anthropic.Anthropic, openai.OpenAI])
async def test_a_sync_client_of_your_own(server, sdk):
    server.script(Answer(["Hel", "lo."]), Failure(401))
    with sdk(default_headers={"x-mine": "1"}) as client:
        if sdk is openai.OpenAI:
            agent = OpenAIAgent(model="m", client=client)
        else:
            agent = AnthropicAgent(model_id="m", client=client)
        assert (await agent.run("Hi")).text == "Hello."
        with pytest.raises(ModelAuthenticationError):
            await agent.run("Hi")
    assert server.requests[0].headers["x-mine"] == "1"


def test_openai_itself_gets_responses_unless_stop_sequences_are_set():
    model = OpenAIAgent(model="m", inference_config={"maxTokens": 9}).model
    assert (type(model), model.options) == (OpenAIResponsesModel, {"max_output_tokens": 9})
    model = OpenAIAgent(model="m", inference_config=INFERENCE).model
    assert (type(model), model.options["max_completion_tokens"]) == (OpenAIChatModel, 99)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: AnthropicAgent(), "Pass model_id="),
        (lambda: AnthropicAgent(OpenAIAgentOptions()), "Pass AnthropicAgentOptions"),
        (lambda: OpenAIAgent(model="m", retriever=object()), "Make the retrieval a tool"),
        (lambda: OpenAIAgent(model="m", tool_config={"useToolHandler": print}), "AgentTools"),
        (
            lambda: GroundedAgent(
                gatherer=OpenAIAgent(model="m", tool_config={"tool": [price]}), tools=[]
            ),
            "has the tool price",
        ),
    ],
)
def test_a_wrong_option_is_a_value_error(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize(
    ("module", "name", "advice"),
    [
        ("agents", "LambdaAgent", "from a tool"),
        ("agents.grounded_agent", "Grounding", "reply.tools"),
        ("retrievers", "Retriever", "a tool"),
        ("types", "BEDROCK_MODEL_ID_CLAUDE_3_HAIKU", "as a string"),
    ],
)
def test_what_is_left_out_says_what_to_use(module, name, advice):
    with pytest.raises(GroundedAgentError, match=advice):
        exec(f"from grounded_agent.{module} import {name}")
    assert not hasattr(importlib.import_module(f"grounded_agent.{module}"), "Nonsense")
