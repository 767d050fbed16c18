"""Ending a wait for a model that has fallen silent."""

import asyncio

from grounded_agent.errors import ModelTimeoutError
from grounded_agent.models.model import Model


class SilenceWatch:
    """`with` it around each wait. It is `asyncio.timeout`, but with one timer for all the waits."""

    def __init__(self, model: Model) -> None:
        self._name, self._seconds = model.name, model.timeout
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._waiter: asyncio.Task[object] | None = None
        self._deadline, self._cancelling, self._has_expired = 0.0, 0, False

    def __enter__(self) -> None:
        if self._seconds is not None and (task := asyncio.current_task(self._loop)):
            self._waiter, self._cancelling = task, task.cancelling()
            self._deadline = self._loop.time() + self._seconds
            self._timer = self._timer or self._loop.call_at(self._deadline, self._look)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        waiter, self._waiter = self._waiter, None
        has_expired, self._has_expired = self._has_expired, False
        is_ours = waiter and has_expired and waiter.uncancel() <= self._cancelling
        if (is_ours and kind is asyncio.CancelledError) or isinstance(error, TimeoutError):
            raise ModelTimeoutError(
                f"{self._name} was silent for {self._seconds} s. "
                "If it needs longer, raise its timeout."
            ) from error

    def _look(self) -> None:
        self._timer = None
        if self._waiter and self._loop.time() < self._deadline:
            self._timer = self._loop.call_at(self._deadline, self._look)
        elif self._waiter:
            self._has_expired = True
            self._waiter.cancel()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
