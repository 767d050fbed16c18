"""The turn on grounded-agent. With no `kind`, it has the defaults and the gate is on."""

import scenario

from grounded_agent import AgentTool, GroundedAgent
from grounded_agent.agents import OpenAIAgent
from grounded_agent.models import AnthropicModel, OpenAIChatModel


def build(url, tools, history, kind=None):
    model = AnthropicModel if kind == "anthropic" else OpenAIChatModel
    agent = GroundedAgent(
        gatherer=model("model", base_url=url, api_key="dummy"),
        tools=[AgentTool(func=tool, ends_gathering=kind == "ends") for tool in tools],
        instructions=scenario.INSTRUCTIONS,
        presenter_prompt=scenario.PRESENTER_PROMPT,
        present_early=False if kind == "late" else None,
    )
    if kind == "plain":
        agent = OpenAIAgent(model="plain", tool_config={"tool": tools})
        agent = agent.with_model(model("plain", base_url=url, api_key="dummy"))
    messages = [{"role": role, "content": text} for role, text in history if kind != "stored"]

    async def turn(question):
        while len(messages) < len(history):  # of real turns, with their calls and feeds
            earlier = scenario.question(scenario.BUDGETS[len(messages)])
            messages.extend((await agent.run(earlier, history=messages)).messages)
        async for event in agent.stream(question, history=messages):
            if event.type == "text":
                yield event.text
        assert kind == "plain" or (event.reply.outcome, len(event.reply.claims)) == ("grounded", 7)

    return turn
