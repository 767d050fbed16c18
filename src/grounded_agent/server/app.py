"""The ASGI application and its routes."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext

from ag_ui.core import RunAgentInput
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from grounded_agent.agents import Agent
from grounded_agent.agents.answers import POLITE, TYPED_NO, TYPED_YES
from grounded_agent.agents.approvals import NOT_WAITING
from grounded_agent.errors import ConfigurationError, StorageError
from grounded_agent.orchestrator.progress import Progress
from grounded_agent.orchestrator.squad import AgentSquad, apology, as_squad
from grounded_agent.server.access import Access, Authenticate, Limits, Slots, User
from grounded_agent.server.ag_ui import (
    EventStream,
    TurnRun,
    WireEvents,
    decisions_in,
    question_in,
    read_run,
    result_run,
    turn_id_in,
)
from grounded_agent.server.page import Page, read_origin
from grounded_agent.server.views import json_response, thread_view
from grounded_agent.server.widgets import answer_widget
from grounded_agent.storage import TurnStorage
from grounded_agent.types.reply import Paused

log = logging.getLogger(__name__)

Endpoint = Callable[[Request], Awaitable[Response]]

MAX_THREADS, MAX_TURNS = 200, 200


def create_app(
    agent: Agent | AgentSquad,
    *,
    token: str | None = None,
    authenticate: Authenticate | None = None,
    sandbox_origin: str | None = None,
    allow_origins: Sequence[str] = (),
    limits: Limits | None = None,
    title: str | None = None,
    suggestions: Sequence[str] = (),
) -> Starlette:
    """Run it, or mount it. With no token and no `authenticate`, it serves loopback alone.

    Args:
        agent: A squad, with its storage. A lone agent's conversations are kept in memory.
        token: A secret that requests send as `Authorization: Bearer`.
        authenticate: A sync or async function from the request to a `User`, or to None.
        sandbox_origin: A second name of this server, on which only widgets are served.
        allow_origins: Other sites whose pages may call it, or show its page in a frame.
        suggestions: Questions that the empty page offers.
    """
    squad = as_squad(agent)
    listed = [allow_origins] if isinstance(allow_origins, str) else allow_origins
    origins = [read_origin("An allowed origin", origin) for origin in listed]
    sandbox = sandbox_origin and read_origin("The sandbox origin", sandbox_origin)
    access, limits = Access(token, authenticate, origins), limits or Limits()
    api = Api(squad, access, limits)
    only = next(iter(squad.everyone.values())) if len(squad.everyone) == 1 else None
    settings = {
        "title": title or (only.name if only else "Assistant"),
        "suggestions": list(suggestions),
        "access": access.kind,
        "maxChars": limits.message_chars,
        "answers": {"yes": TYPED_YES, "no": TYPED_NO, "polite": POLITE},
    }
    page = Page(settings, sandbox, origins)

    def route(path: str, endpoint: Endpoint, *methods: str) -> Route:
        async def guarded(request: Request) -> Response:
            if sandbox and request.headers.get("host", "").lower() == sandbox.partition("://")[2]:
                raise HTTPException(404, "This origin serves only widgets.")
            access.check_host(request)
            return await endpoint(request)

        return Route(path, guarded, methods=methods or None)

    async def refuse(request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return json_response({"error": error.detail}, error.status_code, error.headers)
        log.error("The request failed", exc_info=error)
        return json_response(
            {"error": api.apology}, 503 if isinstance(error, StorageError) else 500
        )

    cors = Middleware(
        CORSMiddleware, origins, allow_methods=["*"], allow_headers=["*"], allow_credentials=True
    )
    return Starlette(
        routes=[
            route("/", page.index),
            route("/static/{name}", page.file),
            route("/settings", page.settings),
            route("/agent", api.agent, "POST"),
            route("/threads", api.threads),
            route("/threads/{id:path}", api.thread, "GET", "DELETE"),
            route("/healthz", api.health),
            Route("/sandbox", page.sandbox),
        ],
        middleware=[cors] if origins else [],
        exception_handlers=dict.fromkeys([HTTPException, StorageError, Exception], refuse),
    )


class Api:
    """The routes that act for a user. A thread is that user's session, whatever its id."""

    def __init__(self, squad: AgentSquad, access: Access, limits: Limits) -> None:
        if not isinstance(squad.storage, TurnStorage):
            raise ConfigurationError("The server needs a TurnStorage, such as SqlChatStorage.")
        self._squad, self._storage = squad, squad.storage
        self._access, self._limits = access, limits
        self._turns = Slots("turns", limits.turns, limits.turns_per_user)
        self._widget_requests = Slots(
            "widget requests", limits.widget_requests, limits.widget_requests_per_user
        )
        self.apology = apology(squad.config)

    async def agent(self, request: Request) -> Response:
        user = await self._access.user(request)
        run = await read_run(request, self._limits.body_bytes)
        match run.forwarded_props:
            case {"__proxiedMCPRequest": asked}:
                with self._widget_requests.taken_by(user.id):
                    result = await answer_widget(
                        self._squad, self._storage, user, run.thread_id, asked
                    )
                return EventStream(result_run(run, result), nullcontext())
        return EventStream(await self._turn(run, user), self._turns.taken_by(user.id))

    async def _turn(self, run: RunAgentInput, user: User) -> WireEvents:
        squad, ids = self._squad, (user.id, run.thread_id)
        paused = await squad.paused(*ids) if run.resume else None
        if run.resume and not _asks_something_new(run, paused):
            if paused is None:
                raise HTTPException(409, NOT_WAITING)
            decisions = decisions_in(run.resume, paused)
            progress = Progress(keeps_question=True).resuming(paused, decisions)
            events = squad.resume_stream(paused, decisions, *ids, context=user.context)
        else:
            question, turn_id = question_in(run, self._limits.message_chars), turn_id_in(run)
            if turn_id and await self._storage.fetch_turn(*ids, turn_id):
                raise HTTPException(409, "This thread already has a turn with that turnId.")
            progress = Progress(turn_id, keeps_question=True)
            events = squad.stream(question, *ids, context=user.context)
        return TurnRun(run, self.apology, progress).of(progress.of(events))

    async def threads(self, request: Request) -> Response:
        user = await self._access.user(request)
        sessions = await self._storage.list_sessions(user.id, MAX_THREADS)
        listed = [
            {"id": s.id, "title": s.title, "updatedAt": s.updated_at.isoformat()} for s in sessions
        ]
        return json_response({"threads": listed})

    async def thread(self, request: Request) -> Response:
        user, thread_id = await self._access.user(request), request.path_params["id"]
        if request.method == "DELETE":
            await self._storage.delete_session(user.id, thread_id)
            return Response(status_code=204)
        turns = await self._storage.fetch_turns(user.id, thread_id, last=MAX_TURNS)
        return json_response(thread_view(turns))

    async def health(self, request: Request) -> Response:
        await self._storage.initialize()
        return json_response({"status": "ok"})


def _asks_something_new(run: RunAgentInput, paused: Paused | None) -> bool:
    """Whether the run has a new question. To ask one, AG-UI clients cancel the open interrupts."""
    if any(answer.status != "cancelled" for answer in run.resume or ()) or not run.messages:
        return False
    last = run.messages[-1]
    return last.role == "user" and (paused is None or last.content != paused["question"])
