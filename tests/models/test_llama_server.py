"""The OpenAI adapters against a server that others wrote, running a real model."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import pytest
from support.turns import events_of, price

from grounded_agent import Example, GroundedAgent, ToolCall
from grounded_agent.errors import ContextTooLongError, ModelAuthenticationError
from grounded_agent.models import OpenAIChatModel, OpenAIResponsesModel

pytestmark = [
    pytest.mark.alone,
    pytest.mark.downloads,
    pytest.mark.skipif(
        not shutil.which("llama-server") and not os.environ.get("CI"),
        reason="llama-server is not on PATH",
    ),
]


@pytest.fixture(scope="module")
def base_url(small_gguf):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = ["llama-server", "--model", small_gguf, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--api-key", "dummy", "--ctx-size", "2048", "--parallel", "1", "--jinja"]
    command += ["--chat-template-file", Path(__file__).with_name("tool_template.jinja")]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not is_healthy(port):
                assert process.poll() is None, "llama-server did not start"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def is_healthy(port):
    with suppress(OSError):
        connection = HTTPConnection("127.0.0.1", port)
        with closing(connection):
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
    return False


@pytest.fixture(
    params=[(OpenAIChatModel, "max_tokens"), (OpenAIResponsesModel, "max_output_tokens")],
    ids=["chat", "responses"],
)
def model(request, base_url):
    kind, limit = request.param

    def make(api_key="dummy"):
        return kind("small", base_url=base_url, api_key=api_key, temperature=0, **{limit: 60})

    return make


async def test_a_grounded_turn_and_a_follow_up(model):
    names = ("tea", "jam", "ham")
    examples = [
        Example(f"Price of {name}?", ToolCall("price", {"product": name})) for name in names
    ]
    shop = GroundedAgent(
        gatherer=model(), tools=[price], examples=examples, max_steps=2, on_ungrounded="off"
    )
    events = await events_of(shop, "Price of rice?")
    reply = events[-1].reply
    assert reply.tools[0].result == {"product": "rice", "eur": 89}
    assert len([event for event in events if event.type == "text"]) > 1
    assert reply.usage.input_tokens > 0 and reply.usage.output_tokens > 0

    follow_up = await shop.run("Price of milk?", history=reply.messages)
    assert follow_up.text


async def test_the_token_limit_is_reported(base_url):
    # Over Responses, this server calls a cut reply "completed".
    model = OpenAIChatModel("small", base_url=base_url, api_key="dummy", max_tokens=3)
    assert (
        await GroundedAgent(gatherer=model, tools=[], on_ungrounded="off").run("Tell a story.")
    ).truncated


async def test_its_errors_are_ours(model):
    with pytest.raises(ModelAuthenticationError):
        await GroundedAgent(gatherer=model(api_key="wrong"), tools=[]).run("Hi")
    with pytest.raises(ContextTooLongError):
        await GroundedAgent(gatherer=model(), tools=[]).run("word " * 3000)
