"""Each recipe in docs/models.md, against an imitation of its server on loopback."""

import json
import re
from pathlib import Path

import pytest
from openai import AsyncAzureOpenAI
from support.server import Answer, stream
from support.turns import price
from support.wires import chunk

from grounded_agent import GroundedAgent
from grounded_agent.models import OpenAIResponsesModel

PAGE = (Path(__file__).parents[2] / "docs/models.md").read_text("utf-8")
ARGUMENTS = '{"product": "a"}'
FUNCTION = {"name": "price", "arguments": ARGUMENTS}
SIGNED = {"google": {"thought_signature": "c2ln"}}
DETAIL = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
CALL = {"index": 0, "id": "call_x1", "type": "function", "function": FUNCTION}
AZURE_CALL = Answer(calls=[("call_x1", "price", ARGUMENTS)], thinks=True)

# The path, the key, how the server streams a call, and what must come back with that call.
SERVERS = {
    "gemini": (
        "/v1beta/openai/chat/completions",
        "GEMINI_API_KEY",
        stream(
            chunk(tool_calls=[{"id": "x1", "function": FUNCTION, "extra_content": SIGNED}]),
            chunk("stop"),
        ),
        f'"extra_content": {json.dumps(SIGNED)}',
    ),
    "azure": (
        "/openai/v1/responses",
        "AZURE_OPENAI_API_KEY",
        AZURE_CALL,
        '"encrypted_content": "opaque-seal"',
    ),
    "ollama": (
        "/v1/chat/completions",
        "unused",
        stream(chunk(content="", reasoning="Look"), chunk(tool_calls=[CALL]), chunk("stop")),
        '"reasoning": "Look"',
    ),
    "vllm": (
        "/v1/chat/completions",
        "unused",
        stream(
            chunk(reasoning="Lo"),
            chunk(reasoning="ok"),
            chunk(
                tool_calls=[
                    CALL | {"id": "chatcmpl-tool-" + "a" * 32, "function": {"name": "price"}}
                ]
            ),
            chunk("tool_calls", tool_calls=[{"index": 0, "function": {"arguments": ARGUMENTS}}]),
        ),
        '"reasoning": "Look"',
    ),
    "openrouter": (
        "/api/v1/chat/completions",
        "OPENROUTER_API_KEY",
        stream(
            chunk(reasoning="Look", reasoning_details=[DETAIL | {"text": "Look"}]),
            chunk(reasoning=None, reasoning_details=[DETAIL | {"signature": "c2ln"}]),
            chunk("tool_calls", tool_calls=[CALL]),
        ),
        json.dumps([DETAIL | {"text": "Look", "signature": "c2ln"}]),
    ),
}


def recipes(url):
    """Run the recipes as they are written, with `url` in place of each host."""
    section = PAGE.partition("## Compatible servers")[2].partition("\n## ")[0]
    program = "\n".join(re.findall(r"^```python\n(.*?)^```", section, re.M | re.S))
    made = {}
    exec(re.sub(r"https?://[\w.:-]+", url, program), made)
    return made


async def two_turns(server, model, call, sent_back):
    assert str((await model.client()).base_url).startswith(server.url)
    server.script(*[call, "DONE", "It is €89."] * 2)
    agent = GroundedAgent(gatherer=model, tools=[price], present_early=False)
    first = await agent.run("How much?")
    second = await agent.run("And now?", history=first.messages)
    assert (first.outcome, second.outcome) == ("grounded", "grounded")
    counts = [json.dumps(request.body).count(sent_back) for request in server.requests]
    assert counts == [0, 1, 0] * 2


@pytest.mark.parametrize("name", SERVERS)
async def test_a_recipe(server, monkeypatch, name):
    for variable in re.findall(r'os.environ\["(\w+)"\]', PAGE):
        monkeypatch.setenv(variable, variable)
    path, key, call, sent_back = SERVERS[name]
    await two_turns(server, recipes(server.url)[name], call, sent_back)
    assert {(r.path, r.headers["authorization"]) for r in server.requests} == {
        (path, f"Bearer {key}")
    }


async def test_azure_with_entra_id(server):
    async with AsyncAzureOpenAI(
        base_url=f"{server.url}/openai/v1/",
        api_version="preview",
        azure_ad_token_provider=lambda: "token",
    ) as client:
        model = OpenAIResponsesModel("my-deployment", client=client)
        await two_turns(server, model, AZURE_CALL, "opaque-seal")
    assert {(r.path, r.headers["authorization"]) for r in server.requests} == {
        ("/openai/v1/responses?api-version=preview", "Bearer token")
    }
