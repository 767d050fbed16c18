"""The chat page's files, and the sandbox's."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from grounded_agent.server.json_response import json_response
from grounded_agent.server.sandbox import sandbox_origin, widget_policy

HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors {}; frame-src {}"
)


@cache
def _files() -> dict[str, bytes]:
    folder = files(__package__).joinpath("static")
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


class Page:
    def __init__(
        self, settings: Mapping[str, Any], sandbox: str | None, origins: list[str]
    ) -> None:
        self._settings, self._sandbox, self._origins = settings, sandbox, origins

    async def index(self, request: Request) -> Response:
        ancestors = " ".join(["'self'", *self._origins])
        policy = _POLICY.format(ancestors, sandbox_origin(request, self._sandbox) or "'self'")
        return HTMLResponse(
            _files()["index.html"], headers=HEADERS | {"Content-Security-Policy": policy}
        )

    async def file(self, request: Request) -> Response:
        name = request.path_params["name"]
        kind = _TYPES.get(name.rpartition(".")[2])
        if not (kind and name in _files()):
            raise HTTPException(404)
        return Response(_files()[name], media_type=kind, headers=HEADERS)

    async def settings(self, request: Request) -> Response:
        return json_response({**self._settings, "sandbox": sandbox_origin(request, self._sandbox)})

    async def sandbox(self, request: Request) -> Response:
        """It holds nothing of any user, so it needs no sign-in."""
        policy = widget_policy(request.query_params.get("csp", "{}"))
        return HTMLResponse(
            _files()["sandbox.html"], headers=HEADERS | {"Content-Security-Policy": policy}
        )
