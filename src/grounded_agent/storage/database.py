"""Transactions, run on a few threads that each keep a connection."""

import asyncio
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar
from weakref import finalize

from grounded_agent.errors import StorageError
from grounded_agent.storage import schema
from grounded_agent.storage.drivers import Driver, Transaction
from grounded_agent.threads import run_in_thread

T = TypeVar("T")
Work = Callable[[Transaction], T]


class Database:
    """It belongs to no event loop, so `run_sync` and a server can share it."""

    def __init__(self, driver: Driver, timeout: float) -> None:
        self._driver, self._timeout = driver, timeout
        self._open()

    def _open(self) -> None:
        self._process = os.getpid()
        self._threads = ThreadPoolExecutor(self._driver.connections, "grounded-agent-storage")
        self._connections: dict[int, Any] = {}
        self._closer = finalize(self, _close, self._connections, self._process)

    async def close(self) -> None:
        threads, closer = self._threads, self._closer
        self._open()
        await run_in_thread(threads.shutdown)
        closer()

    async def run(self, work: Work[T], *, writes: bool) -> T:
        """`work` may run twice, if a connection breaks. Once begun, it outlives a cancellation."""
        if self._process != os.getpid():  # a forked worker has none of its parent's threads
            self._open()
        deadline = time.monotonic() + self._timeout
        job = self._threads.submit(self._in_thread, self._connections, work, writes, deadline)
        try:
            # The driver's own limits come first: one for the queue, a connection and a lock each.
            async with asyncio.timeout(3 * self._timeout + 2):
                return await asyncio.wrap_future(job)
        except TimeoutError:
            raise StorageError(f"{self._driver.name} does not answer.") from None
        except self._driver.error as error:
            why = self._driver.explain(error).rstrip(".")
            raise StorageError(f"{self._driver.name} {why}.") from error

    def _in_thread(
        self, connections: dict[int, Any], work: Work[T], writes: bool, deadline: float
    ) -> T:
        if time.monotonic() > deadline:
            raise StorageError(f"{self._driver.name} is locked or too busy to answer in time.")
        thread = threading.get_ident()
        if kept := connections.get(thread):
            try:
                return self._transact(kept, work, writes)
            except self._driver.error:
                if not self._driver.is_broken(kept):  # as it is after a restart of the server
                    raise
                connections.pop(thread).close()
        connections[thread] = self._connect()
        return self._transact(connections[thread], work, writes)

    def _connect(self) -> Any:
        connection = self._driver.connect()
        try:
            if not self._transact(connection, schema.is_current, writes=False):
                self._transact(connection, schema.migrate, writes=True)
        except BaseException:
            connection.close()
            raise
        return connection

    def _transact(self, connection: Any, work: Work[T], writes: bool) -> T:
        try:
            connection.execute(self._driver.begin_writing if writes else self._driver.begin)
            result = work(Transaction(self._driver, connection))
            connection.execute("COMMIT")
        except BaseException:
            with suppress(self._driver.error):
                connection.execute("ROLLBACK")
            raise
        return result


def _close(connections: dict[int, Any], owner: int) -> None:
    while connections and os.getpid() == owner:
        connections.popitem()[1].close()
