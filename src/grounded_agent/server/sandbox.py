"""The second origin, where widgets run, and the policy that each runs under."""

import json
import re
from typing import Any

from starlette.requests import Request

from grounded_agent.errors import ConfigurationError
from grounded_agent.server.access import host_of

MAX_DOMAINS = 50
_HOST = r"([a-z0-9-]+(\.[a-z0-9-]+)*|\[[0-9a-f:]+\])(:\d{1,5})?"
_ORIGIN = re.compile(rf"https?://{_HOST}", re.ASCII)
# A lone "*" or a bare scheme would open everything, and ";" or a space would add to the policy.
_SOURCE = re.compile(
    rf"((https?|wss?)://)?(\*\.(?=.+\.))?{_HOST}(/[\w./~%-]*)?", re.ASCII | re.IGNORECASE
)
_OTHER_NAME = {"localhost": "127.0.0.1", "127.0.0.1": "localhost"}


def read_origin(option: str, url: str) -> str:
    origin = url.strip().rstrip("/").lower()
    if not _ORIGIN.fullmatch(origin):
        raise ConfigurationError(
            f"{option} must be an origin such as https://example.com, not {url!r}."
        )
    return origin.removesuffix(":443" if origin.startswith("https") else ":80")


def sandbox_origin(request: Request, configured: str | None) -> str | None:
    """On loopback it is the server's other name. With None, the sandbox gets an opaque origin."""
    address, port = request.scope.get("server") or (None, None)
    other = _OTHER_NAME.get(host_of(request) or "")
    if configured or not other or address != "127.0.0.1" or request.url.port != port:
        return configured
    return f"{request.url.scheme}://{other}:{port}"


def widget_policy(declared: str) -> str:
    """`declared` is the widget's `csp` as JSON. What cannot be read of it allows nothing."""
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
