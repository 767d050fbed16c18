"""The turn's three requests by hand on the OpenAI SDK and aiohttp, with no framework or check."""

import json

import httpx2
import scenario
from openai import AsyncOpenAI, DefaultAioHttpClient


def build(url, tools, history):
    client = AsyncOpenAI(base_url=url, api_key="dummy", http_client=DefaultAioHttpClient())
    specs = [{"type": "function", "function": {"name": tool.__name__}} for tool in tools]
    earlier = [{"role": role, "content": text} for role, text in history]

    async def deltas(messages, **fields):
        body = {"model": "model", "messages": messages, "stream": True, **fields}
        response = await client.post(
            "/chat/completions", body=body, cast_to=httpx2.Response, stream=True
        )
        async for line in response.aiter_lines():
            if line.startswith("data: {"):
                for choice in json.loads(line[6:])["choices"]:
                    yield choice["delta"]

    async def turn(question):
        messages = [*earlier, {"role": "user", "content": question}]
        calls = [d["tool_calls"][0] async for d in deltas(messages, tools=specs) if d]
        arguments = json.loads("".join(call["function"]["arguments"] for call in calls))
        feed = json.dumps(await tools[0](**arguments))
        messages += [
            {"role": "assistant", "tool_calls": calls[:1]},
            {"role": "tool", "tool_call_id": calls[0]["id"], "content": feed},
        ]
        async for _ in deltas(messages, tools=specs):
            pass
        asked = {"role": "user", "content": scenario.presenter_message(question, feed)}
        async for delta in deltas([asked]):
            yield delta.get("content", "")

    return turn
