"""JSON for a browser."""

from collections.abc import Mapping
from typing import Any

from starlette.responses import Response

from grounded_agent.storage.rows import as_text


def json_response(
    data: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    """Starlette's own fails on half a surrogate pair, which a stored text may hold."""
    ours = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return Response(as_text(data), status, {**ours, **(headers or {})}, "application/json")
