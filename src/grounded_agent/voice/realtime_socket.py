"""One connection to OpenAI Realtime, whose events may come late, out of order or not at all."""

import asyncio
import json
import uuid
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from grounded_agent.errors import ModelConnectionError, ModelError, ModelTimeoutError
from grounded_agent.models.failures import reported_failure

Json = dict[str, Any]


class RealtimeSocket:
    def __init__(self, name: str, connection: Any, timeout: float) -> None:
        self._name, self._connection, self._timeout = name, connection, timeout
        # Each request hears every event, and picks its own.
        self._requests: dict[str, asyncio.Queue[Json | None]] = {}
        self._reader = asyncio.create_task(self._read())

    @property
    def is_open(self) -> bool:
        return not self._reader.done()

    async def close(self) -> None:
        await self._connection.close()
        await asyncio.wait([self._reader])

    async def send(self, event: Json) -> None:
        try:
            await self._connection.send_raw(json.dumps(event))
        except Exception as error:
            raise self._dropped() from error

    async def cancel(self, response_id: str) -> None:
        with suppress(ModelError):
            await self.send(
                {"type": "response.cancel", "response_id": response_id, "event_id": "cancel"}
            )

    @asynccontextmanager
    async def request(self) -> AsyncIterator[tuple[str, AsyncGenerator[Json, None]]]:
        """A tag to send as `event_id`, and the events from now on."""
        tag = uuid.uuid4().hex
        self._requests[tag] = asyncio.Queue()
        events = self._events(tag)
        try:
            yield tag, events
        finally:
            del self._requests[tag]
            await events.aclose()

    async def _events(self, tag: str) -> AsyncGenerator[Json, None]:
        while True:
            try:
                async with asyncio.timeout(self._timeout):
                    event = await self._requests[tag].get()
            except TimeoutError as error:
                raise ModelTimeoutError(
                    f"{self._name} was silent for {self._timeout:g} s."
                ) from error
            if event is None:
                raise self._dropped()
            if event["type"] != "error":
                yield event
            elif _concerns(tag, event.get("error") or {}):
                raise reported_failure(self._name, event)

    async def _read(self) -> None:
        try:
            with suppress(Exception):  # each waiting request raises for itself
                while True:
                    await self._pass_on(json.loads(await self._connection.recv_bytes()))
        finally:
            for queue in self._requests.values():
                queue.put_nowait(None)

    async def _pass_on(self, event: Json) -> None:
        is_new = event["type"] == "response.created"
        for queue in self._requests.values():
            queue.put_nowait(event)
        # Its request was given up before its id was known.
        if is_new and tag_of(event["response"]) not in self._requests:
            await self.cancel(event["response"]["id"])

    def _dropped(self) -> ModelConnectionError:
        return ModelConnectionError(f"The connection to {self._name} was dropped.")


def tag_of(response: Json) -> str | None:
    return (response.get("metadata") or {}).get("tag")


def _concerns(tag: str, error: Json) -> bool:
    is_harmless = error.get("code") == "response_cancel_not_active"
    return error.get("event_id") in (tag, None) and not is_harmless
