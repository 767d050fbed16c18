"""The turn on grounded-agent, with the gate on."""

import scenario

from grounded_agent import GroundedAgent
from grounded_agent.models import AnthropicModel, OpenAIChatModel


def build(url, tools, history, kind="chat"):
    def model(name):
        if kind == "anthropic":
            return AnthropicModel(name, base_url=url, api_key="dummy")
        return OpenAIChatModel(name, base_url=url, api_key="dummy")

    agent = GroundedAgent(
        gatherer=model("gatherer"),
        presenter=model("presenter"),
        tools=tools,
        instructions=scenario.INSTRUCTIONS,
        presenter_prompt=scenario.PRESENTER_PROMPT,
    )
    messages = [{"role": role, "content": text} for role, text in history]

    async def turn(question):
        async for event in agent.stream(question, history=messages):
            if event.type == "text":
                yield event.text
        assert event.reply.outcome == "grounded" and len(event.reply.claims) >= 7

    return turn
