"""The turn on agent-squad. Its OpenAI agent takes no tools, so this one speaks to Anthropic."""

import logging

import scenario
from agent_squad.agents import (
    AnthropicAgent,
    AnthropicAgentOptions,
    GroundedAgent,
    GroundedAgentOptions,
    PresenterPrompt,
)
from agent_squad.types import ConversationMessage
from agent_squad.utils import AgentTool, AgentTools
from anthropic import AsyncAnthropic

logging.disable(logging.INFO)  # or it logs each request


def build(url, tools, history):
    client = AsyncAnthropic(base_url=url, api_key="dummy")
    described = [AgentTool(name=tool.__name__, func=tool) for tool in tools]
    messages = [ConversationMessage(role, [{"text": text}]) for role, text in history]
    shared = {"description": "", "client": client, "streaming": True}
    presenter = AnthropicAgent(AnthropicAgentOptions(name="presenter", **shared))

    idle = []

    def new_agent():
        own = AgentTools(described)
        prompt = {"template": scenario.INSTRUCTIONS}
        gatherer = AnthropicAgentOptions(
            name="gatherer", tool_config={"tool": own}, custom_system_prompt=prompt, **shared
        )
        options = GroundedAgentOptions(
            name="shop",
            description="",
            gatherer=AnthropicAgent(gatherer),
            presenter=presenter,
            tools=own,
            presenter_prompt=PresenterPrompt(scenario.PRESENTER_PROMPT),
        )
        return GroundedAgent(options)

    async def turn(question):
        # A turn swaps its tools' callbacks, so turns that run at once need an agent each.
        agent = idle.pop() if idle else new_agent()
        async for chunk in await agent.process_request(question, "", "", messages):
            yield chunk.text
        idle.append(agent)

    return turn
