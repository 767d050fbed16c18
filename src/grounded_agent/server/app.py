"""The ASGI application."""

import logging
from collections.abc import Awaitable, Callable, Sequence

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from grounded_agent.agents import Agent
from grounded_agent.errors import StorageError
from grounded_agent.orchestrator.squad import AgentSquad, as_squad
from grounded_agent.server.access import Access, Authenticate
from grounded_agent.server.api import Api
from grounded_agent.server.json_response import json_response
from grounded_agent.server.limits import Limits
from grounded_agent.server.page import Page
from grounded_agent.server.sandbox import read_origin

log = logging.getLogger(__name__)

Endpoint = Callable[[Request], Awaitable[Response]]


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
    }
    page = Page(settings, sandbox, origins)

    def route(path: str, endpoint: Endpoint, *methods: str) -> Route:
        async def guarded(request: Request) -> Response:
            if sandbox and request.headers.get("host", "").lower() == sandbox.partition("://")[2]:
                raise HTTPException(404, "This origin serves only widgets.")
            access.check_place(request)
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
