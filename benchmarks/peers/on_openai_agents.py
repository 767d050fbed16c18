"""The turn on openai-agents, and that of a plain agent with one model."""

import json

import scenario
from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_tracing_disabled
from openai import AsyncOpenAI, DefaultAioHttpClient

set_tracing_disabled(True)


def build(url, tools, history, kind=None):
    transport = DefaultAioHttpClient() if kind == "aiohttp" else None
    client = AsyncOpenAI(base_url=url, api_key="dummy", http_client=transport)
    model = OpenAIChatCompletionsModel(kind or "model", client)
    described = [function_tool(tool) for tool in tools]
    gatherer = Agent("gatherer", instructions=scenario.INSTRUCTIONS, model=model, tools=described)
    presenter = Agent("presenter", instructions=scenario.PRESENTER_PROMPT, model=model)
    messages = [{"role": role, "content": text} for role, text in history]

    async def turn(question):
        asked = [*messages, {"role": "user", "content": question}]
        if kind == "plain":
            run = Runner.run_streamed(gatherer, asked)
        else:
            items = (await Runner.run(gatherer, asked)).new_items
            feed = json.dumps(
                [item.output for item in items if item.type == "tool_call_output_item"]
            )
            run = Runner.run_streamed(presenter, scenario.presenter_message(question, feed))
        async for event in run.stream_events():
            if (
                event.type == "raw_response_event"
                and event.data.type == "response.output_text.delta"
            ):
                yield event.data.delta

    return turn
