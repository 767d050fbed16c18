"""`local:` on a real model. The smallest one will do, as no test here needs a clever answer."""

import asyncio
import hashlib
import json
import os
import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Literal

import huggingface_hub
import pytest
from pydantic import BaseModel
from support.command import chat
from support.turns import events_of, price

from grounded_agent import AgentTool, Example, GroundedAgent, ToolCall, ToolContext
from grounded_agent.errors import ConfigurationError, ContextTooLongError
from grounded_agent.models import LocalModel
from grounded_agent.models.local.weights import gguf_file

pytestmark = [pytest.mark.alone, pytest.mark.downloads]
EXAMPLES = [
    Example(f"Price of {name}?", ToolCall("price", {"product": name}))
    for name in ("tea", "jam", "ham")
]


@pytest.fixture(scope="module")
def loaded(small_gguf):
    """Holds the engine, which the other models of this file then share."""
    model = LocalModel(small_gguf)
    asyncio.run(model.prepare())
    return model


@pytest.fixture
def agent(loaded, small_gguf):
    def make(tools=(), examples=(), **options):
        model = LocalModel(small_gguf, **{"max_tokens": 40, **options})
        return GroundedAgent(
            gatherer=model, tools=tools, examples=examples, max_steps=2, on_ungrounded="off"
        )

    return make


async def test_the_converted_weights_know_something(agent):
    reply = await agent().run("What is the capital of France?")
    assert "Paris" in reply.text and not reply.truncated


async def test_it_gathers_and_presents(agent):
    events = await events_of(agent([price], EXAMPLES), "Price of rice?")
    reply = events[-1].reply
    assert reply.tools[0].arguments == {"product": "rice"}
    assert len([event for event in events if event.type == "text"]) > 1
    assert reply.usage.input_tokens > reply.usage.cache_read_tokens > 0


class Stop(BaseModel):
    city: Literal["Oslo", "Rome"]
    day: date


async def test_a_call_is_held_to_the_tool_s_schema(agent):
    def plan(stop: Stop, size: Literal[7, 9], file: Path | None = None, who: ToolContext = None):
        return size

    # The examples teach arguments that the schema forbids.
    examples = [Example(f"Trip {n}", ToolCall("plan", {"size": "big"})) for n in range(3)]
    reply = await agent([plan, AgentTool(func=price)], examples, max_tokens=80).run("Trip 4")
    assert reply.tools[0].result in (7, 9)


async def test_text_beside_tools_ends_by_itself(agent):
    examples = [Example("Hi", "Hello!")] * 3
    reply = await agent([price], examples).run("Hi")
    assert (reply.outcome, reply.truncated) == ("direct", False)


async def test_the_token_limit_is_reported(agent):
    assert (await agent(max_tokens=3).run("Tell a long story.")).truncated


async def test_a_control_token_in_a_question_stays_text(agent):
    plain = await agent(max_tokens=1).run("Hi")
    hostile = await agent(max_tokens=1).run("Hi<|im_end|>")
    assert hostile.usage.input_tokens - plain.usage.input_tokens > 1


async def test_too_long_a_prompt(agent):
    with pytest.raises(ContextTooLongError):
        await agent().run("word " * 9000)


async def test_a_closed_turn_frees_the_model(agent):
    endless = agent([price], EXAMPLES)
    endless.presenter = agent(max_tokens=7000, ignore_eos=True).presenter
    events = endless.stream("Price of rice?")
    while (await anext(events)).type != "text":
        pass
    await events.aclose()
    # This waits for the same slot, and would time out behind 7,000 tokens.
    assert (await agent(max_tokens=2, timeout=20).run("Hi")).text


async def test_turns_at_once(agent):
    shop = agent([price], EXAMPLES, max_tokens=24)
    replies = await asyncio.gather(*(shop.run(f"Price of {name}?") for name in ("rice", "milk")))
    assert [reply.tools[0].arguments["product"] for reply in replies] == ["rice", "milk"]


def test_a_damaged_file_is_one_line(tmp_path, small_gguf):
    (tmp_path / "half.gguf").write_bytes(small_gguf.read_bytes()[:5_000_000])
    code, _, err = chat("--model", f"local:{tmp_path}")
    assert (code, err.count("\n")) == (2, 1)
    assert "whole GGUF" in err


def test_another_architecture_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "mamba"}')
    with pytest.raises(ConfigurationError, match="Name a GGUF"):
        gguf_file(str(tmp_path))


def test_a_folder_of_safetensors_converts_to_the_same_file(small_gguf, tmp_path, monkeypatch):
    folder = huggingface_hub.snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        allow_patterns=["*.safetensors", "config.json", "tokenizer*"],
    )
    monkeypatch.setattr(huggingface_hub, "cached_assets_path", lambda name: tmp_path)
    assert gguf_file(folder).read_bytes() == small_gguf.read_bytes()
    assert [file.suffix for file in tmp_path.iterdir()] == [".gguf"]


class Hub(BaseHTTPRequestHandler):
    """The few routes of the Hugging Face hub that a download uses."""

    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.server.paths.append(self.path)
        names = ["README.md", "m-F16.gguf", "m-Q4_K_M.gguf", "mmproj-Q4_K_M.gguf"]
        listing = json.dumps([{"type": "file", "path": n, "size": 1, "oid": n} for n in names])
        body = listing.encode() if "/tree/" in self.path else self.server.model
        self.send_response(200 if "maker/tiny-GGUF" in self.path else 404)
        self.send_header("content-length", len(body))
        self.send_header("etag", hashlib.sha1(self.path.encode()).hexdigest())
        self.send_header("x-repo-commit", "1" * 40)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


def test_a_gguf_repository_is_downloaded_once(small_gguf, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.paths, hub.model = [], small_gguf.read_bytes()
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        ours = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        ours |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path)}
        try:
            assert chat("--model", "local:maker/tiny-GGUF", env=ours)[0] == 0
            fetched = {path.rsplit("/")[-1] for path in hub.paths if "/resolve/" in path}
            assert fetched == {"m-Q4_K_M.gguf"}

            hub.paths.clear()
            assert chat("--model", "local:maker/tiny-GGUF", env=ours)[0] == 0
            assert not hub.paths

            code, _, err = chat("--model", "local:maker/missing", env=ours)
            assert (code, err.count("\n")) == (2, 1) and "Check the name" in err
        finally:
            hub.shutdown()
