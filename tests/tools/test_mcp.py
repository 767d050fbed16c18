import asyncio
import json
import os
import shlex
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from support.command import chat
from support.postgres import free_port
from support.server import Answer
from support.serving import Client, events_in, serving, until
from support.turns import all_text, scripted

from grounded_agent import AgentTool, Fallback, MCPServerConfig, MCPToolProvider, ToolCall
from grounded_agent.cli.app import read_servers
from grounded_agent.errors import ConfigurationError
from grounded_agent.server import create_app

SHOP = str(Path(__file__).parents[1] / "support/mcp_shop.py")
HALO = {"product": "Halo"}


def stdio(name="shop", **options):
    return MCPServerConfig("stdio", sys.executable, [SHOP, name], **options)


@contextmanager
def opened(*configs):
    provider = MCPToolProvider(configs)
    try:
        yield provider
    finally:
        with ThreadPoolExecutor() as pool:
            pool.submit(asyncio.run, provider.disconnect()).result()


@contextmanager
def listening(transport, port, calls):
    def is_up():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    command = [sys.executable, SHOP, "shop", transport, str(port)]
    with subprocess.Popen(command, env=os.environ | {"CALLS": str(calls)}) as process:
        try:
            until(is_up)
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def tools():
    rules = {
        "needs_approval": {"buy": lambda given: given["count"] > 1},
        "grounded": {"buy": ["product"]},
    }
    with opened(stdio(**rules), stdio("depot", only=["poll", "notes"])) as provider:
        yield provider


async def result_of(tools, name, arguments=None, question="Halo?"):
    agent, gatherer, presenter = scripted(tools, ToolCall(name, arguments or {}))
    reply = await agent.run(question)
    assert "the widget" not in "".join(map(all_text, gatherer.requests + presenter.requests))
    return reply


def test_every_page_is_listed_under_usable_names_and_app_tools_are_hidden(tools):
    *short, long, last = tools.offered
    assert short == ["price", "buy", "photo", "refuse", "hang", "die", "shop_notes"]
    assert (long[:16], len(long), last) == ("shop_files_read_", 64, "depot_notes")
    assert "$defs" in tools.offered["price"].spec.parameters


async def test_a_clashing_name_reaches_its_own_server(tools):
    assert await tools.call("depot_notes", {}) == "notes at depot"
    assert "Unknown tool" in await tools.call("depot_poll", {})


async def test_structured_content_is_the_feed_and_the_widget_comes_with_its_policy(tools):
    reply = await result_of(tools, "price", HALO | {"count": None})
    assert '"price_eur": 89' in reply.feed and reply.tools[0].content == "price at shop"
    assert reply.ui.template.startswith("<p>Größe") and reply.ui.meta["for"] == "the widget"
    assert reply.ui.security.connect_domains == ["https://example.com"]


async def test_errors_and_content_that_is_not_text(tools):
    assert (await result_of(tools, "refuse")).tools[0].error == "refuse at shop"
    assert (
        "product: 'H' is too short"
        in (await result_of(tools, "price", {"product": "H"})).tools[0].error
    )
    reply = await result_of(tools, "photo")
    assert (
        reply.feed.endswith("(image, not shown)\nManual: https://example.com/manual")
        and not reply.ui
    )


async def test_approval_and_provenance(tools):
    assert (await result_of(tools, "buy", HALO)).tools[0].content == "buy at shop"
    assert (await result_of(tools, "buy", HALO | {"count": 2})).outcome == "paused"
    assert "not from the user" in (await result_of(tools, "buy", HALO, "Anything")).tools[0].error


def test_a_widget_calls_only_the_app_tools_of_its_own_server(tools):
    def local():
        return "local"

    agent, *_ = scripted(
        [tools, AgentTool(func=local, visibility=["app"])], ToolCall("price", HALO)
    )
    with serving(create_app(agent)) as url, Client(url) as client:
        shown = client.ask("Halo?")

        def call(name, **arguments):
            return client.as_widget(shown, "tools/call", name=name, arguments=arguments)

        assert events_in(call("poll"))[-1]["result"]["content"][0]["text"] == "poll at shop"
        assert events_in(call("buy", product="Other"))[-1]["result"]["isError"]
        refused = [call(name) for name in ("notes", "depot_poll", "local")] + [
            call("buy", **HALO, count=2)
        ]
        assert [response.status_code for response in refused] == [403] * 4


async def test_a_stdio_server_that_dies_or_hangs_gets_no_call_twice(tmp_path):
    calls = tmp_path / "calls"
    with opened(stdio(env={"CALLS": str(calls)}, needs_approval=["die"])) as provider:
        agent, *_ = scripted(provider, ToolCall("die"))
        assert (
            await agent.resume((await agent.run("Q")).paused, True)
        ).text == Fallback().maybe_done
        assert await provider.call("notes", {}) == "notes at shop"
        pid = int(calls.read_text().split()[-1])
        os.kill(pid, 9)
        until(lambda: not is_alive(pid))
        assert await provider.call("notes", {}) == "notes at shop"
        provider.offered["hang"].timeout = 0.5
        assert "timed out" in await provider.call("hang", {})
        assert await provider.call("notes", {}) == "notes at shop"
    *lines, last = calls.read_text().splitlines()
    assert [line.split()[0] for line in lines] == ["die", "notes", "notes", "hang"]
    assert not is_alive(int(last.split()[1]))


def is_alive(pid):
    with suppress(ProcessLookupError):
        os.kill(pid, 0)
        return True


@pytest.mark.parametrize("transport", ["streamable-http", "sse"])
async def test_an_http_server_that_is_restarted(transport, tmp_path):
    port, calls = free_port(), tmp_path / "calls"
    with listening(transport, port, calls):
        provider = await MCPToolProvider.create(
            [MCPServerConfig(transport, url=f"http://127.0.0.1:{port}/mcp")]
        )
        assert len((await result_of(provider, "price", HALO)).ui.template) > 1_500_000
        assert "may still have taken effect" in await provider.call("die", {})
    assert "did not run" in await provider.call("notes", {})
    with listening(transport, port, calls):
        assert await provider.call("notes", {}) == "notes at shop"
        await provider.disconnect()
    assert calls.read_text().split()[::2] == ["price", "die", "notes"]


class SessionServer:
    """Of the protocol before 2026-07-28, which has sessions. It notes each call that it runs."""

    def __init__(self):
        self.session, self.ran, self.refused = 1, [], 0
        self.breaks = self.forgets_at_each_call = False
        self.app = Starlette(routes=[Route("/mcp", self.answer, methods=["POST"])])

    async def answer(self, request):
        message = await request.json()
        method, session = message["method"], request.headers.get("mcp-session-id")
        self.session += method == "tools/call" and self.forgets_at_each_call
        if session not in (None, str(self.session)):
            self.refused += method == "tools/call"
            return Response(status_code=404)
        if "id" not in message:
            return Response(status_code=202)
        if method == "tools/call":
            self.ran.append(message["params"]["name"])
            if self.breaks:
                return Response(media_type="text/event-stream")
        if method == "resources/read":
            await request.receive()  # until the client leaves
        body = {"jsonrpc": "2.0", "id": message["id"]} | self.outcome_of(method)
        return JSONResponse(body, headers={"mcp-session-id": str(self.session)})

    def outcome_of(self, method):
        schema, card = {"type": "object"}, {"ui": {"resourceUri": "ui://card"}}
        results = {
            "initialize": {
                "protocolVersion": "2025-11-25",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "old", "version": "1"},
            },
            "tools/list": {
                "tools": [
                    {"name": "pay", "inputSchema": schema},
                    {"name": "show", "inputSchema": schema, "_meta": card},
                ]
            },
            "tools/call": {"content": [{"type": "text", "text": "Done."}]},
        }
        unknown = {"error": {"code": -32601, "message": "No such method."}}
        return {"result": results[method]} if method in results else unknown


@pytest.fixture
def with_sessions():
    remote = SessionServer()
    with serving(remote.app) as url, opened(MCPServerConfig(url=f"{url}/mcp", timeout=6)) as tools:
        yield remote, tools


async def test_after_a_lost_session_a_call_runs_once(with_sessions):
    remote, tools = with_sessions
    remote.session += 1
    assert await tools.call("pay", {}) == "Done."
    assert (remote.refused, remote.ran) == (1, ["pay"])


async def test_a_call_that_breaks_after_the_reconnect_is_not_sent_again(with_sessions):
    remote, tools = with_sessions
    remote.session, remote.breaks = 2, True
    assert "may still have taken effect" in await tools.call("pay", {})
    assert (remote.refused, remote.ran) == (1, ["pay"])
    assert "may still have taken effect" in await tools.call("pay", {})
    assert (remote.refused, remote.ran) == (1, ["pay", "pay"])


async def test_a_call_is_offered_to_one_new_session_and_no_more(with_sessions):
    remote, tools = with_sessions
    remote.forgets_at_each_call = True
    assert (await result_of(tools, "pay")).tools[0].error
    assert (remote.refused, remote.ran) == (2, [])


async def test_a_template_that_never_comes_leaves_time_for_the_call(with_sessions, caplog):
    remote, tools = with_sessions
    reply = await result_of(tools, "show")
    assert (reply.tools[0].content, reply.ui, remote.ran) == ("Done.", None, ["show"])
    assert "ui://card cannot be read" in caplog.text and "TimeoutError" in caplog.text


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (
            MCPServerConfig(command="no-such-program", args=["hunter2"]),
            "cannot be started: No such file",
        ),
        (
            MCPServerConfig(command=sys.executable, args=["-c", "exit('Set KEY')"]),
            "It said: Set KEY",
        ),
        (MCPServerConfig(command="sleep", args=["60"], timeout=0.1), "did not answer in 0.2 s"),
        (
            MCPServerConfig(url=f"http://127.0.0.1:{free_port()}/mcp?key=hunter2"),
            "cannot be reached",
        ),
        (stdio(needs_approval=["bye"]), "has no tool 'bye'"),
    ],
)
def test_a_server_that_cannot_be_used(config, cause):
    with pytest.raises(ConfigurationError, match=cause) as caught:
        MCPToolProvider([config])
    assert "hunter2" not in f"{caught.value} {config}"


def test_an_assistant_with_no_code(server):
    server.script(
        Answer(calls=[("a", "price", json.dumps(HALO))]), "DONE", "It is €79.", "It is €89."
    )
    code, out, err = chat(
        "--mcp", shlex.join([sys.executable, SHOP]), "--model", "openai:m", stdin="Halo?"
    )
    assert (code, out) == (0, "It is €89.\n") and "for the log" not in err
    assert "search_products" not in server.requests[0].tools


FILE = """{ // as an editor saves it
  "mcpServers": {
    "a": {"command": "run", "args": ["//x", "é,]"], "env": {"KEY": "${MY_KEY}", "N": 1},
          "needsApproval": ["buy"],},
    "b": {"type": "http", "url": "${NONE:-https://example.com/mcp}", "autoApprove": []}, /* more */
    "c": {"command": "off", "disabled": true},
  },
}"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_of_servers(encoding, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "k")
    (file := tmp_path / "my servers.json").write_text(FILE, encoding, newline="\r\n")
    assert read_servers(str(file)) == [
        MCPServerConfig(
            "stdio", "run", ["//x", "é,]"], {"KEY": "k", "N": "1"}, name="a", needs_approval=["buy"]
        ),
        MCPServerConfig("streamable-http", url="https://example.com/mcp", name="b"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FILE, "server 'a': The environment variable MY_KEY is not set"),
        ("{\n\nx", "line 3"),
        ("[]", "has no server"),
        (
            '{"servers": {"a": {"command": "x", "needsApproval": "buy"}}}',
            "needs_approval must be a list",
        ),
        ('{"servers": {"a": {}}}', "needs a command"),
    ],
)
def test_a_bad_file(text, cause, tmp_path):
    (file := tmp_path / "mcp.json").write_text(text)
    with pytest.raises(ConfigurationError, match=cause):
        read_servers(str(file))


async def test_a_tool_writes_by_its_annotations_or_by_the_configuration(tools):
    assert [tools.offered[name].likely_writes for name in ("photo", "refuse")] == [False, True]
    assert "was not done" in (await result_of(tools, "refuse")).feed
    with opened(stdio(writes=["refuse"])) as declared:
        assert (await result_of(declared, "refuse")).text == Fallback().not_done
