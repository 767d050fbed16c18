"""The chat page, and the sandbox: a second origin where each widget runs under its own policy."""

import json
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from grounded_agent.errors import ConfigurationError
from grounded_agent.server.access import host_of
from grounded_agent.server.views import json_response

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

MAX_DOMAINS = 50
_HOST = r"([a-z0-9-]+(\.[a-z0-9-]+)*|\[[0-9a-f:]+\])(:\d{1,5})?"
_ORIGIN = re.compile(rf"https?://{_HOST}", re.ASCII)
# A lone "*" or a bare scheme would open everything, and ";" or a space would add to the policy.
_SOURCE = re.compile(
    rf"((https?|wss?)://)?(\*\.(?=.+\.))?{_HOST}(/[\w./~%-]*)?", re.ASCII | re.IGNORECASE
)
_OTHER_NAME = {"localhost": "127.0.0.1", "127.0.0.1": "localhost"}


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
        """Serve the sandbox page. It holds nothing of any user, so it needs no sign-in."""
        policy = widget_policy(request.query_params.get("csp", "{}"))
        return HTMLResponse(
            _files()["sandbox.html"], headers=HEADERS | {"Content-Security-Policy": policy}
        )


def read_origin(option: str, url: str) -> str:
    origin = url.strip().rstrip("/").lower()
    if not _ORIGIN.fullmatch(origin):
        raise ConfigurationError(
            f"{option} must be an origin such as https://example.com, not {url!r}."
        )
    return origin.removesuffix(":443" if origin.startswith("https") else ":80")


def sandbox_origin(request: Request, configured: str | None) -> str | None:
    """Return the widgets' origin: on loopback the server's other name. None means opaque."""
    address, port = request.scope.get("server") or (None, None)
    other = _OTHER_NAME.get(host_of(request) or "")
    if configured or not other or address != "127.0.0.1" or request.url.port != port:
        return configured
    return f"{request.url.scheme}://{other}:{port}"


def widget_policy(declared: str) -> str:
    """Build a widget's CSP from its `csp` as JSON. What cannot be read of that allows nothing."""
    try:
        csp = json.loads(declared)
    except (ValueError, RecursionError):
        csp = {}
    resources = _sources(csp, "resourceDomains")
    directives = {
        "default-src": [],
        "script-src": ["'unsafe-inline'", *resources],
        "style-src": ["'unsafe-inline'", *resources],
        "img-src": ["data:", "blob:", *resources],
        "font-src": ["data:", *resources],
        "media-src": ["data:", "blob:", *resources],
        "connect-src": _sources(csp, "connectDomains"),
        "frame-src": _sources(csp, "frameDomains"),
        "base-uri": _sources(csp, "baseUriDomains"),
        "form-action": [],
        "object-src": [],
    }
    return "; ".join(
        " ".join([name, *(sources or ["'none'"])]) for name, sources in directives.items()
    )


def _sources(csp: Any, name: str) -> list[str]:
    listed = csp.get(name) if isinstance(csp, dict) else None
    domains = listed[:MAX_DOMAINS] if isinstance(listed, list) else []
    return [domain for domain in domains if isinstance(domain, str) and _SOURCE.fullmatch(domain)]
