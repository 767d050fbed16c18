"""The turn on pydantic-ai."""

import json

import scenario
from pydantic_ai import Agent
from pydantic_ai.messages import ModelRequest, ModelResponse, TextPart, UserPromptPart
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider


def build(url, tools, history):
    model = OpenAIChatModel("model", provider=OpenAIProvider(base_url=url, api_key="dummy"))
    gatherer = Agent(model, instructions=scenario.INSTRUCTIONS, tools=tools)
    presenter = Agent(model, instructions=scenario.PRESENTER_PROMPT)
    messages = [
        ModelRequest([UserPromptPart(text)]) if role == "user" else ModelResponse([TextPart(text)])
        for role, text in history
    ]

    async def turn(question):
        gathered = await gatherer.run(question, message_history=messages)
        parts = (part for message in gathered.new_messages() for part in message.parts)
        feed = json.dumps([part.content for part in parts if part.part_kind == "tool-return"])
        async with presenter.run_stream(scenario.presenter_message(question, feed)) as result:
            async for text in result.stream_text(delta=True, debounce_by=None):
                yield text

    return turn
