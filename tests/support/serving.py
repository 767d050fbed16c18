"""A real server: in a thread of this process, or as the command."""

import asyncio
import json
import subprocess
import threading
import time
from contextlib import contextmanager

import httpx2
import uvicorn

from support.command import COMMAND


def until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


@contextmanager
def serving(app, port=0):
    server = uvicorn.Server(
        uvicorn.Config(app, ws="none", port=port, log_config=None, timeout_graceful_shutdown=2)
    )

    async def serve():
        await server.serve()
        # uvicorn leaves these open when it gives up waiting, and a later test gets the warning.
        for connection in list(server.server_state.connections):
            connection.transport.abort()
        await asyncio.sleep(0)

    thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
    thread.start()
    until(lambda: server.started)
    try:
        yield f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def serve_command(*arguments, port=0, **options):
    """The process, with its address as `url`."""
    command = [*COMMAND, "serve", "--port", str(port), *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            process.url = process.stdout.readline().split()[-1].rstrip("/")
            yield process
        finally:
            process.terminate()


def run_input(question=None, thread="t", **more):
    messages = [{"id": "1", "role": "user", "content": question}] if question else []
    return {"threadId": thread, "runId": "r", "messages": messages, **more}


def events_in(response):
    assert response.status_code == 200, response.text
    return [json.loads(line[5:]) for line in response.text.split("\n") if line.startswith("data:")]


def text_in(events):
    return "".join(event["delta"] for event in events if event["type"] == "TEXT_MESSAGE_CONTENT")


class Client(httpx2.Client):
    def __init__(self, url, **headers):
        super().__init__(base_url=url, headers=headers, timeout=60, trust_env=False)

    def run(self, *arguments, **more):
        return self.post("agent", json=run_input(*arguments, **more))

    def ask(self, *arguments, **more):
        return events_in(self.run(*arguments, **more))

    def answer(self, paused_run, approved, **more):
        interrupts = paused_run[-1]["outcome"]["interrupts"]
        payload = {"status": "resolved", "payload": {"approved": approved}}
        return self.run(
            resume=[{"interruptId": one["id"], **payload} for one in interrupts], **more
        )

    def as_widget(self, events, method, thread="t", **params):
        [widget] = [event["content"] for event in events if event["type"] == "ACTIVITY_SNAPSHOT"]
        asked = {"serverId": widget["serverId"], "method": method, "params": params}
        return self.run(thread=thread, forwardedProps={"__proxiedMCPRequest": asked})
