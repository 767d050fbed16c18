"""An SDK client for each model and event loop, since connections die with their loop."""

import asyncio
import weakref
from collections.abc import AsyncGenerator, Callable
from typing import Any

Clients = dict[weakref.ref[object], Any]

_by_loop: dict[asyncio.AbstractEventLoop, tuple[Clients, AsyncGenerator[None, None]]] = {}


async def client_of(model: object, create: Callable[[], Any]) -> Any:
    loop = asyncio.get_running_loop()
    if loop not in _by_loop:
        _by_loop[loop] = {}, (closer := _close_at_the_end(loop))
        await anext(closer)
    clients, key = _by_loop[loop][0], weakref.ref(model)
    if key not in clients:
        clients[key] = create()
        # A program that makes a model for each request must not pile up their sockets.
        for orphan in [clients.pop(owner) for owner in list(clients) if owner() is None]:
            await orphan.close()
    return clients[key]


async def _close_at_the_end(loop: asyncio.AbstractEventLoop) -> AsyncGenerator[None, None]:
    # A loop has no shutdown hook, but it does close each async generator that is still open.
    try:
        yield
    finally:
        for client in _by_loop.pop(loop)[0].values():
            await client.close()
