"""A model server on loopback. It answers from a script, and refuses what a provider would."""

import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from support.wires import sse, wire_for


@dataclass
class Answer:
    text: list[str] = field(default_factory=list)
    calls: list[tuple] = field(default_factory=list)  # (id, name, arguments as JSON text)
    stop: str = "end"  # or "length" or "refusal"
    thinks: bool = False
    # "silence" from the start, or after the first text "cut", "end", "stall", "error" or "garbage"
    fault: str | None = None


@dataclass
class Failure:
    status: int
    message: str = "It went wrong"


@dataclass
class Raw:
    body: bytes
    content_type: str = "text/event-stream"
    status: int = 200


def stream(*events):
    return Raw(b"".join(map(sse, events)))


def error_body(status, body):
    return Raw(json.dumps(body).encode(), "application/json", status)


@dataclass(eq=False)
class Request:
    path: str
    headers: dict
    body: dict
    system: str
    tools: list[str]
    # ("user" | "assistant", text), ("call", id, name, arguments) or ("output", id, text)
    items: list[tuple]
    connection: socket.socket = field(repr=False)

    @property
    def was_dropped(self):
        """Whether its client has hung up."""
        try:
            return not self.connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except OSError as error:
            return isinstance(error, ConnectionError)


class Server(ThreadingHTTPServer):
    request_queue_size = 512
    wire_for = staticmethod(wire_for)

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.complaints = []
        self.stalled = threading.Event()
        self.client_left = threading.Event()
        self.connections, self.answering = set(), set()
        self.script()

    def script(self, *answers):
        """In a turn's own order. A presenter that starts early waits here for its place."""
        steps = list(answers)
        calls = threading.Condition()
        state = SimpleNamespace(is_gathering=False, calls=0)

        def respond(request):
            with calls:
                is_stale = False
                if state.is_gathering and not request.tools:
                    # The gatherer's next answer says whether this is a draft that will be dropped.
                    results = request.items[-1][1].count("\n### ")
                    calls.wait_for(lambda: not state.is_gathering or state.calls > results, 2)
                    is_stale = state.is_gathering and state.calls > results
                # On a busy machine, a draft may get its turn only when the gathering is over.
                if is_stale or (not request.tools and request.was_dropped):
                    self.requests.remove(request)
                    return Answer(fault="silence")
                answer = steps.pop(0)
                asked = len(getattr(answer, "calls", ()))
                state.calls = asked + state.calls * state.is_gathering
                state.is_gathering = bool(asked)
                self.requests.append(self.requests.pop(self.requests.index(request)))
                calls.notify_all()
                return answer

        self.respond = respond

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # a client that hangs up is part of many tests


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        self.server.connections.add(self)
        try:
            super().handle()
        finally:
            self.server.connections.remove(self)
            self.server.answering.discard(self)

    def do_POST(self):
        self.server.answering.add(self)
        self.answer()
        self.server.answering.remove(self)

    def answer(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        wire = self.server.wire_for(self.path)
        try:
            request = Request(
                self.path, dict(self.headers), body, *wire.read(body), self.connection
            )
            check_pairs(request.items)
            self.server.requests.append(request)
            answer = self.server.respond(request)
        except Exception as error:
            self.server.complaints.append((repr(error), body))
            answer = Failure(400, repr(error))
        if isinstance(answer, str):
            answer = Answer([answer])

        if isinstance(answer, Failure):
            headers, payload = wire.failure(answer.status, answer.message)
            headers = {**headers, "content-type": "application/json", "retry-after-ms": "1"}
            self.send_whole(answer.status, headers, json.dumps(payload).encode())
        elif isinstance(answer, Raw):
            headers = {"content-type": answer.content_type, "retry-after-ms": "1"}
            self.send_whole(answer.status, headers, answer.body)
        elif answer.fault == "silence":
            self.stall()
        elif not body.get("stream") and hasattr(wire, "whole"):
            payload = json.dumps(wire.whole(answer)).encode()
            self.send_whole(200, {"content-type": "application/json"}, payload)
        else:
            self.send_stream(wire, answer)

    def send_head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def send_whole(self, status, headers, payload):
        self.send_head(status, {**headers, "content-length": len(payload)})
        self.wfile.write(payload)

    def send_stream(self, wire, answer):
        self.send_head(200, {"content-type": wire.content_type, "transfer-encoding": "chunked"})
        frames = [wire.frame(event) for event in wire.events(answer)]
        if answer.fault:
            first_text = next(i for i, f in enumerate(frames) if answer.text[0].encode() in f)
            extra = {"error": [wire.overloaded], "garbage": [wire.garbage]}
            frames = frames[: first_text + 1] + extra.get(answer.fault, [])
        for frame in frames:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(frame), frame))
        if answer.fault == "cut":
            self.close_connection = True
        elif answer.fault == "stall":
            self.stall()
        else:
            self.wfile.write(b"0\r\n\r\n")

    def stall(self):
        self.server.stalled.set()
        self.close_connection = True
        self.connection.settimeout(30)
        with suppress(ConnectionError):
            self.connection.recv(1)
        self.server.client_left.set()


def check_pairs(items):
    """Every provider wants each call answered at once, under an id of its own."""
    assert items[0][0] == "user", "the user must speak first"
    seen, waiting = set(), set()
    for kind, value, *_ in items:
        if kind == "call":
            assert value not in seen, f"repeated id {value}"
            seen.add(value)
            waiting.add(value)
        elif kind == "output":
            waiting.remove(value)
        elif kind == "user":
            assert not waiting, "a call was not answered"
    assert not waiting, "a call was not answered"
