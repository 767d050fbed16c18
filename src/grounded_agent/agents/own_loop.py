"""The events of a turn by a user's own `Agent`, which has only `process_request`."""

import asyncio
import copy
import inspect
from collections.abc import AsyncIterable
from contextlib import suppress
from types import MethodType
from typing import Any

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.turn import Turn
from grounded_agent.errors import BadReplyError
from grounded_agent.grounding.curators import DataBlockCurator, make_feed
from grounded_agent.threads import cancel_all
from grounded_agent.tools.context import Caller, Capture, current_capture
from grounded_agent.types import (
    CapturedToolResult,
    ConversationMessage,
    DoneEvent,
    Event,
    Reply,
    TextEvent,
    UIPayload,
    WidgetEvent,
)
from grounded_agent.types.events import Events
from grounded_agent.types.messages import text_only


def prompted_copy(agent: Agent, prompt: str) -> Agent:
    """`set_system_prompt` changes the agent, so each turn calls it on a copy."""
    prompted: Any = _copy(agent, {})
    prompted.set_system_prompt(prompt)
    return prompted  # type: ignore[no-any-return]


def _copy(agent: Agent, copies: dict[int, Agent]) -> Agent:
    """Shallow, since clients and locks must stay shared, but a wrapped agent is copied too."""
    if id(agent) not in copies:
        copied = copies[id(agent)] = copy.copy(agent)
        for name, value in vars(agent).items():
            if isinstance(value, Agent):
                vars(copied)[name] = _copy(value, copies)
            elif isinstance(value, MethodType) and isinstance(value.__self__, Agent):
                vars(copied)[name] = MethodType(value.__func__, _copy(value.__self__, copies))
    return copies[id(agent)]


async def own_loop(agent: Agent, turn: Turn) -> Events:
    loop = asyncio.get_running_loop()
    events: asyncio.Queue[Event | None] = asyncio.Queue()

    def report(event: Event | None) -> None:
        with suppress(RuntimeError):  # from a thread that has outlived the loop
            loop.call_soon_threadsafe(events.put_nowait, event)

    caller = Caller(turn.tool_context, turn.provenance, turn.meter, turn.span)
    capture = Capture(caller, turn.now, report, turn.is_held)
    task = asyncio.create_task(_answer(agent, turn, capture))
    task.add_done_callback(lambda _: report(None))
    asked: dict[str, CapturedToolResult | None] = {}
    ui = None
    try:
        while (event := await events.get()) is not None:
            if event.type == "tool_call":
                asked[event.call.id] = None
            elif event.type == "widget":
                ui = event.ui
            elif event.type == "tool_result":
                asked[event.result.id] = event.result
            yield event
        answer = task.result()
    finally:
        capture.ended = True
        await cancel_all([task])

    results = [result for result in asked.values() if result]
    yield DoneEvent(
        Reply(
            text=answer.text,
            outcome="unchecked" if results else "direct",
            messages=[*turn.steps(results), answer],
            tools=results,
            feed=_feed(capture, results),
            ui=ui or next((inner.ui for inner in reversed(capture.replies) if inner.ui), None),
            truncated=answer.truncated,
        )
    )


def _feed(capture: Capture, results: list[CapturedToolResult]) -> str | None:
    """What a wrapped agent's curator left out stays out."""
    if not capture.curated_ids:
        return None
    rest = [result for result in results if result.id not in capture.curated_ids]
    feeds = [
        *(inner.feed for inner in capture.replies),
        make_feed(DataBlockCurator().curate, rest, ()),
    ]
    return "\n\n".join(filter(None, feeds))


async def _answer(agent: Agent, turn: Turn, capture: Capture) -> ConversationMessage:
    who = turn.tool_context
    current_capture.set(capture)
    history = text_only(turn.history)
    output: Any = agent.process_request(
        turn.asked, who.user_id, who.session_id, history, who.additional_params
    )
    if inspect.isawaitable(output):
        output = await output

    streamed = ""
    if isinstance(output, AsyncIterable):
        chunks, output = output, ConversationMessage("assistant")
        async for chunk in chunks:
            output = getattr(chunk, "final_message", None) or output
            if isinstance(ui := getattr(chunk, "ui", None), UIPayload):
                capture.report(WidgetEvent(ui, CapturedToolResult(agent.id, ui)))
            if text := chunk if isinstance(chunk, str) else chunk.text:
                streamed += text
                capture.report(TextEvent(text))
    if not isinstance(output, ConversationMessage):
        raise BadReplyError(
            f"{agent.name}.process_request returned {type(output).__name__}. "
            "It must return a ConversationMessage or a stream."
        )
    if output.text and not streamed:
        capture.report(TextEvent(output.text))
    return ConversationMessage(
        "assistant", streamed or output.text, output.citations, truncated=output.truncated
    )
