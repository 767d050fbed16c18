"""Work beside the current task, in threads and in other tasks.

Each blocking job has its own daemon thread. In asyncio's small shared pool one user's slow tool
would make others wait, and a tool that hangs would keep the program from exiting.
"""

import asyncio
import contextvars
import queue
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import aclosing, suppress
from typing import Any, TypeVar

T = TypeVar("T")
_END = object()


def run_in_thread(job: Callable[[], T], *, daemon: bool = True) -> asyncio.Future[T]:
    """Start `job`. Cancelling the future abandons the thread: Python cannot stop one.

    A short job in a C++ library should be no `daemon`, which would abort the program at its exit.
    """
    future: Future[T] = Future()

    def work() -> None:
        try:
            future.set_result(job())
        except StopIteration as error:  # asyncio cannot carry this one, and would wait for ever
            wrapped = RuntimeError("The function raised StopIteration.")
            wrapped.__cause__ = error
            future.set_exception(wrapped)
        except BaseException as error:
            future.set_exception(error)

    future.set_running_or_notify_cancel()
    threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=daemon).start()
    return asyncio.wrap_future(future)


async def run_in_thread_if(is_slow: bool, job: Callable[[], T]) -> T:
    """Run `job`, in a thread only if it is slow. A thread costs more than a quick job does."""
    return await run_in_thread(job) if is_slow else job()


async def stream_from_thread(
    produce: Callable[[Callable[[Any], bool]], object],
) -> AsyncGenerator[Any, None]:
    """Yield each item that `produce` passes to its argument, which returns True to say "stop"."""
    loop = asyncio.get_running_loop()
    items: asyncio.Queue[Any] = asyncio.Queue()

    def emit(item: Any) -> bool:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(items.put_nowait, item)
        return reader_left.is_set()

    reader_left = threading.Event()
    job = run_in_thread(lambda: produce(emit))
    job.add_done_callback(lambda _: items.put_nowait(_END))
    try:
        while (item := await items.get()) is not _END:
            yield item
        job.result()
    finally:
        reader_left.set()
        job.cancel()


async def run_to_end(work: Awaitable[object]) -> None:
    """Await `work`. A cancellation waits for its end, and is raised then."""
    task = asyncio.ensure_future(work)
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.gather(task, return_exceptions=True)
        raise


def read_blocking(stream: AsyncGenerator[T, None]) -> Iterator[T]:
    """Yield an async stream's items to sync code, even if that runs within an event loop."""
    items: queue.SimpleQueue[Any] = queue.SimpleQueue()
    outcome: Future[None] = Future()
    reader_left = threading.Event()

    async def read() -> None:
        async with aclosing(stream):
            async for item in stream:
                if reader_left.is_set():
                    break
                items.put(item)

    def work() -> None:
        try:
            outcome.set_result(asyncio.run(read()))
        except BaseException as error:
            outcome.set_exception(error)
        items.put(_END)

    threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True).start()
    try:
        while (item := items.get()) is not _END:
            yield item
        outcome.result()
    finally:
        reader_left.set()


async def cancel_all(tasks: Iterable[asyncio.Task[Any]]) -> None:
    """Wait until they have cleaned up. Their results and exceptions are dropped."""
    if running := [task for task in tasks if task.cancel()]:
        await asyncio.gather(*running, return_exceptions=True)
