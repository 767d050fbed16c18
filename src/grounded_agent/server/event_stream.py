"""A response of server-sent events, whose work ends when its reader leaves."""

import asyncio
import json
from contextlib import AbstractContextManager, aclosing, suppress
from functools import partial

from ag_ui.core import ActivitySnapshotEvent, BaseEvent
from ag_ui.encoder import EventEncoder
from pydantic_core import PydanticSerializationError
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from grounded_agent.server.ag_ui import WireEvents
from grounded_agent.threads import run_in_thread_if
from grounded_agent.types.large import is_large

KEEP_ALIVE_SECONDS = 15
HEADERS = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}


class EventStream(Response):
    """Starlette's own may notice a disconnect only when it next has something to send."""

    media_type = "text/event-stream"

    def __init__(self, events: WireEvents, slot: AbstractContextManager[None]) -> None:
        self._events, self._slot = events, slot
        self.status_code, self.background = 200, None
        self.init_headers(HEADERS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def write(text: str, is_last: bool = False) -> None:
            await send(
                {"type": "http.response.body", "body": text.encode(), "more_body": not is_last}
            )

        async def pump() -> None:
            async with aclosing(self._events):
                async for event in self._events:
                    is_slow = isinstance(event, ActivitySnapshotEvent) and is_large(event.content)
                    await write(await run_in_thread_if(is_slow, partial(_encoded, event)))

        async def until_gone() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        # The slot is taken here, where it is sure to be given back. Its 429 comes before the start.
        with self._slot, suppress(OSError):
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            pumping = asyncio.create_task(pump())
            tasks = [pumping, asyncio.create_task(until_gone())]
            try:
                while not any(task.done() for task in tasks):
                    done, _ = await asyncio.wait(
                        tasks, timeout=KEEP_ALIVE_SECONDS, return_when="FIRST_COMPLETED"
                    )
                    if not done:
                        await write(": waiting\n\n")  # or else a proxy takes a slow model for dead
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
            if not pumping.cancelled():
                pumping.result()
                await write("", is_last=True)


def _encoded(event: BaseEvent) -> str:
    try:
        return EventEncoder().encode(event)
    except PydanticSerializationError:  # half a surrogate pair in a tool's data
        return f"data: {json.dumps(event.model_dump(by_alias=True, exclude_none=True))}\n\n"
