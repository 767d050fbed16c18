"""Ways to read a stream of events."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine, Sequence
from contextlib import aclosing
from typing import Any

from grounded_agent.agents.agent import AgentStreamResponse
from grounded_agent.errors import ConfigurationError
from grounded_agent.threads import cancel_all
from grounded_agent.types import Event, Reply
from grounded_agent.types.events import Events

Screen = Callable[[Events], Events]
Chunks = AsyncGenerator[AgentStreamResponse, None]


async def reply_of(events: Events) -> Reply:
    [reply] = [event.reply async for event in events if event.type == "done"]
    return reply


def run_blocking(start: Callable[[], Coroutine[Any, Any, Reply]]) -> Reply:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        raise ConfigurationError("An event loop is running. Use `await agent.run(...)` here.")
    return asyncio.run(start())


async def chunks_of(events: Events) -> Chunks:
    async with aclosing(events):
        async for event in events:
            if event.type == "widget":
                yield AgentStreamResponse(ui=event.ui)
            elif event.type == "text":
                yield AgentStreamResponse(text=event.text)
            elif event.type == "done":
                yield AgentStreamResponse(final_message=event.reply.messages[-1])


async def merged(streams: Sequence[Events]) -> Events:
    """They run at once. Each waits until its event is read, so a call is saved before it runs."""
    queue: asyncio.Queue[tuple[Event, asyncio.Event] | asyncio.Task[None]] = asyncio.Queue()

    async def pump(stream: Events) -> None:
        async with aclosing(stream):
            async for event in stream:
                queue.put_nowait((event, was_read := asyncio.Event()))
                await was_read.wait()

    tasks = [asyncio.create_task(pump(stream)) for stream in streams]
    for task in tasks:
        task.add_done_callback(queue.put_nowait)
    try:
        for _ in tasks:
            while not isinstance(item := await queue.get(), asyncio.Task):
                yield item[0]
                item[1].set()
            item.result()
    finally:
        await cancel_all(tasks)
