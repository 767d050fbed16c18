"""A streamed request through an SDK's `post`.

That has the SDK's authentication and retries, without its slow typed requests and chunks.
"""

import inspect
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, closing
from functools import partial
from typing import Any

from grounded_agent.threads import stream_from_thread

RESERVED = {"model", "messages", "input", "system", "instructions", "tools", "stream"}


def post(
    client: Any, path: str, body: dict[str, Any], options: dict[str, Any], *, is_ours: bool
) -> AsyncGenerator[bytes, None]:
    """The bytes of the response, and an empty chunk at their end.

    Args:
        is_ours: Other clients, such as those for Azure and Vertex, may read the path and the body.
    """
    from httpx2 import Response, Timeout
    from pydantic_core import to_json

    fields = {name: value for name, value in body.items() if name not in RESERVED}
    options = options | {
        "headers": fields.pop("extra_headers", None) or {},
        "params": fields.pop("extra_query", None) or {},
    }
    fields |= fields.pop("extra_body", None) or {}
    body = {name: body[name] for name in body if name in RESERVED} | _as_the_sdk_sends(fields)
    request: dict[str, Any] = {"body": body}
    if is_ours:
        path, request = str(client.base_url).rstrip("/") + path, {"content": to_json(body)}
        # The model's own timeout is enough, and this one would be set anew for each packet.
        options["timeout"] = Timeout(None, connect=client.timeout.connect)
    send = partial(client.post, path, options=options, cast_to=Response, stream=True, **request)
    if inspect.iscoroutinefunction(client.post):
        return _read_async(send)
    return stream_from_thread(partial(_read_sync, send))


def _as_the_sdk_sends(option: Any) -> Any:
    """Without `omit` and `NOT_GIVEN`, and with only what was set of the SDK's own classes."""
    if hasattr(option, "model_dump"):
        return option.model_dump(exclude_unset=True, by_alias=True)
    if isinstance(option, dict):
        given = {k: v for k, v in option.items() if type(v).__name__ not in ("Omit", "NotGiven")}
        return {name: _as_the_sdk_sends(value) for name, value in given.items()}
    return list(map(_as_the_sdk_sends, option)) if isinstance(option, list) else option


async def _read_async(send: Callable[[], Any]) -> AsyncGenerator[bytes, None]:
    async with aclosing(await send()) as response, aclosing(response.aiter_bytes()) as chunks:
        async for chunk in chunks:
            yield chunk
    yield b""


def _read_sync(send: Callable[[], Any], emit: Callable[[bytes], bool]) -> None:
    with closing(send()) as response:
        if not any(emit(chunk) for chunk in response.iter_bytes()):
            emit(b"")
