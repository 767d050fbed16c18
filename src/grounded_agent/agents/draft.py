"""The presenter's call, made while the gatherer is still deciding whether it needs more."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import aclosing

from grounded_agent.models import ModelResponse
from grounded_agent.models.failover import OUTAGES
from grounded_agent.models.model import Deltas
from grounded_agent.threads import cancel_all
from grounded_agent.types import CapturedToolResult

log = logging.getLogger(__name__)


class Draft:
    """Buffers a presenter's output. No guard, callback or user sees it until it is taken."""

    def __init__(self, ask: Callable[[list[CapturedToolResult]], Deltas | None]) -> None:
        self._ask = ask
        self._task: asyncio.Task[None] | None = None
        self._written: list[str | ModelResponse] = []
        self._has_news = asyncio.Event()

    def start(self, results: list[CapturedToolResult]) -> None:
        """Ask the presenter about the results so far."""
        try:
            deltas = self._ask(results)
        except Exception:  # a curator may count on a result that is yet to come
            log.debug("The presenter cannot start early", exc_info=True)
            return
        if deltas:
            self._written = []
            self._task = asyncio.create_task(self._write(deltas))
            self._task.add_done_callback(lambda _: self._has_news.set())

    def take(self) -> Deltas | None:
        """Return the output so far and the rest, or None if there is no draft or it broke off."""
        task, self._task = self._task, None
        if task is None or (task.done() and isinstance(task.exception(), OUTAGES)):
            return None
        return self._read(task)

    async def drop(self) -> None:
        task, self._task = self._task, None
        await cancel_all([task] if task else [])

    async def close(self) -> None:
        """Drop the draft, and make no more."""
        self._ask = lambda _: None  # the old one holds the turn, in a cycle that keeps its results
        await self.drop()

    async def _write(self, deltas: Deltas) -> None:
        async with aclosing(deltas):
            async for delta in deltas:
                self._written.append(delta)
                self._has_news.set()

    async def _read(self, task: asyncio.Task[None]) -> Deltas:
        try:
            while self._written or not task.done():
                if not self._written:
                    self._has_news.clear()
                    await self._has_news.wait()
                written, self._written = self._written, []
                for delta in written:
                    yield delta
            task.result()
        finally:
            await cancel_all([task])
