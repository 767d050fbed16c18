"""The AG-UI protocol: read a request to `/agent`, and answer it with a stream of events.

Only the newest user message and the answers to approvals are taken from a request.
"""

import asyncio
import json
import logging
import re
import uuid
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import AbstractContextManager, aclosing, suppress
from functools import partial
from typing import Any

from ag_ui import core
from ag_ui.encoder import EventEncoder
from pydantic import ValidationError
from pydantic_core import PydanticSerializationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from grounded_agent.agents.approvals import NOT_WAITING
from grounded_agent.errors import NotPausedError
from grounded_agent.orchestrator.progress import Progress
from grounded_agent.server.views import (
    Json,
    actions_view,
    claims_view,
    interrupt_id,
    interrupts_view,
    resource_view,
    widget_view,
)
from grounded_agent.threads import run_in_thread_if
from grounded_agent.types import CapturedToolResult, Claim, Event, Reply, ToolCall, WidgetEvent
from grounded_agent.types.events import Events
from grounded_agent.types.large import is_large
from grounded_agent.types.messages import sendable
from grounded_agent.types.reply import Paused
from grounded_agent.types.results import json_text

log = logging.getLogger(__name__)

BODY_SECONDS = 30
MAX_ID_CHARS = 500

WireEvents = AsyncGenerator[core.BaseEvent, None]

KEEP_ALIVE_SECONDS = 15
HEADERS = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}


async def read_run(request: Request, max_bytes: int) -> core.RunAgentInput:
    # A form on another site can send any other type without asking first.
    content_type = request.headers.get("content-type", "").partition(";")[0]
    if content_type.strip().lower() != "application/json":
        raise HTTPException(400, "The Content-Type must be application/json.")
    try:
        data = json.loads(await _body(request, max_bytes), parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        why = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise HTTPException(400, f"The body is not JSON: {why}.") from error
    try:
        run = core.RunAgentInput.model_validate(data)
    except ValidationError as error:
        causes = (
            f"{'.'.join(map(str, e['loc'])) or 'body'}: {e['msg']}"[:200]
            for e in error.errors()[:3]
        )
        raise HTTPException(422, f"The body is no RunAgentInput. {'; '.join(causes)}.") from error
    for name, id in (("threadId", run.thread_id), ("runId", run.run_id)):
        if not 0 < len(id) <= MAX_ID_CHARS or sendable(id) != id:
            raise HTTPException(
                422, f"{name} must be 1 to {MAX_ID_CHARS} characters of valid text."
            )
    return run


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is no JSON value")


async def _body(request: Request, max_bytes: int) -> bytes:
    too_large = HTTPException(413, f"The body is larger than {max_bytes} bytes.")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and float(declared) > max_bytes:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS), aclosing(request.stream()) as chunks:
            async for chunk in chunks:
                body += chunk
                if len(body) > max_bytes:
                    raise too_large
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, f"The body did not arrive in {BODY_SECONDS} s.") from error
    return bytes(body)


def question_in(run: core.RunAgentInput, max_chars: int) -> str:
    newest = next((message for message in reversed(run.messages) if message.role == "user"), None)
    if newest is None:
        raise HTTPException(422, "messages has no user message.")
    parts: Any = newest.content
    if not isinstance(parts, str) and any(part.type != "text" for part in parts):
        raise HTTPException(422, "Only text is read, and the message has other parts.")
    text = parts if isinstance(parts, str) else "\n".join(part.text for part in parts)
    if len(text) > max_chars:
        raise HTTPException(413, f"The message is longer than {max_chars} characters.")
    if not text.strip():
        raise HTTPException(422, "The message is empty.")
    return text


def turn_id_in(run: core.RunAgentInput) -> str | None:
    """Return the id that the client gave its turn, by which it finds it if the stream is lost."""
    match run.forwarded_props:
        case {"turnId": str(id)} if re.fullmatch(r"[0-9a-f]{32}", id):
            return id
        case {"turnId": _}:
            raise HTTPException(422, "turnId must be 32 hexadecimal digits in lower case.")
    return None


def decisions_in(answers: list[core.ResumeEntry], paused: Paused) -> dict[str, bool]:
    given = {answer.interrupt_id: _is_yes(answer) for answer in answers}
    waiting = {interrupt_id(paused, call["id"]): call["id"] for call in paused["calls"]}
    if not given.keys() <= waiting.keys():
        raise HTTPException(409, NOT_WAITING)
    if not len(answers) == len(given) == len(waiting):
        raise HTTPException(422, "resume must answer each open interrupt once.")
    return {waiting[id]: is_yes for id, is_yes in given.items()}


def _is_yes(answer: core.ResumeEntry) -> bool:
    match answer.status, answer.payload:
        case "cancelled", _:
            return False
        case _, {"approved": bool(approved)}:
            return approved
    raise HTTPException(422, 'A resolved interrupt needs the payload {"approved": true or false}.')


async def result_run(run: core.RunAgentInput, result: Any) -> WireEvents:
    yield core.RunStartedEvent(thread_id=run.thread_id, run_id=run.run_id)
    yield core.RunFinishedEvent(thread_id=run.thread_id, run_id=run.run_id, result=result)


class TurnRun:
    def __init__(self, run: core.RunAgentInput, apology: str, progress: Progress) -> None:
        self._run, self._apology, self._progress = run, apology, progress
        self._announced = set(progress.actions)  # by the run that asked about them
        self._message_id = uuid.uuid4().hex
        self._has_text = self._has_claims = False
        self._actions: list[Json] = []
        self._shown: CapturedToolResult | None = None
        """The result whose widget was sent last."""

    async def of(self, turn: Events) -> WireEvents:
        yield core.RunStartedEvent(thread_id=self._run.thread_id, run_id=self._run.run_id)
        try:
            async with aclosing(self._progress.follow(turn)) as events:
                async for event in events:
                    for translated in self._changed_actions() + await self._all_translated(event):
                        yield translated
        except NotPausedError:
            yield core.RunErrorEvent(message=NOT_WAITING, code="not_paused")
        except Exception:
            log.exception("The turn failed")
            apology = await self._progress.apology()
            for changed in self._changed_actions():
                yield changed
            if apology and (widget := self._progress.widget):
                # With its template, since the database may be what failed.
                show = partial(self._widget, widget, resource=resource_view(widget.ui))
                yield await run_in_thread_if(is_large(widget.ui), show)
            yield core.RunErrorEvent(message=sendable(apology or self._apology), code="failed")

    async def _all_translated(self, event: Event) -> list[core.BaseEvent]:
        widget = self._progress.widget
        if event.type == "done" and widget and widget.result is not self._shown:
            # It is that of a write which the reply does not tell of.
            return await self._all_translated(widget) + await self._all_translated(event)
        is_slow = event.type == "widget" and is_large(event.ui)
        return await run_in_thread_if(is_slow, lambda: list(self._translated(event)))

    def _translated(self, event: Event) -> Iterator[core.BaseEvent]:
        if event.type == "tool_call":  # its arguments may come from a result that is not shown
            yield from self._call(event.call, "{}")
        elif event.type == "approval":
            yield from self._call(event.call, json_text(event.call.arguments))
        elif event.type == "tool_result":
            yield core.ToolCallResultEvent(
                message_id=uuid.uuid4().hex,
                tool_call_id=event.result.id,
                content=event.result.state,
            )
        elif event.type == "widget":
            yield self._widget(event)
        elif event.type == "text" and event.text:
            if not self._has_text:
                yield core.TextMessageStartEvent(message_id=self._message_id, role="assistant")
            self._has_text = True
            yield core.TextMessageContentEvent(
                message_id=self._message_id, delta=sendable(event.text)
            )
            yield from self._claims(event.claims)
        elif event.type == "done":
            yield from self._end(event.reply)

    def _widget(self, widget: WidgetEvent, **more: Json) -> core.BaseEvent:
        turn_id, self._shown = self._progress.turn_id, widget.result
        return core.ActivitySnapshotEvent(
            message_id=f"widget-{turn_id}",
            activity_type="mcp-apps",
            content=widget_view(widget, turn_id) | more,
            replace=True,
        )

    def _changed_actions(self) -> list[core.BaseEvent]:
        sent, self._actions = self._actions, actions_view(self._progress.actions)
        is_new = self._actions != sent
        return [core.CustomEvent(name="actions", value=self._actions)] if is_new else []

    def _call(self, call: ToolCall, arguments: str) -> Iterator[core.BaseEvent]:
        if call.id not in self._announced:
            yield core.ToolCallStartEvent(tool_call_id=call.id, tool_call_name=call.name)
            yield core.ToolCallArgsEvent(tool_call_id=call.id, delta=arguments)
            yield core.ToolCallEndEvent(tool_call_id=call.id)

    def _claims(self, claims: Sequence[Claim]) -> Iterator[core.BaseEvent]:
        if claims:
            self._has_claims = True
            value = {"messageId": self._message_id, "claims": claims_view(claims)}
            yield core.CustomEvent(name="claims", value=value)

    def _end(self, reply: Reply) -> Iterator[core.BaseEvent]:
        if not self._has_claims:  # where text is not held, they come last
            yield from self._claims(reply.claims)
        if self._has_text:
            yield core.TextMessageEndEvent(message_id=self._message_id)
        interrupts = [core.Interrupt.model_validate(one) for one in interrupts_view(reply.paused)]
        yield core.RunFinishedEvent(
            thread_id=self._run.thread_id,
            run_id=self._run.run_id,
            result=None if interrupts else {"outcome": reply.outcome, "truncated": reply.truncated},
            outcome=core.RunFinishedInterruptOutcome(interrupts=interrupts)
            if interrupts
            else core.RunFinishedSuccessOutcome(),
        )


class EventStream(Response):
    """Server-sent events that stop when the reader leaves. Starlette may notice only on a send."""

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
                    is_slow = isinstance(event, core.ActivitySnapshotEvent) and is_large(
                        event.content
                    )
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


def _encoded(event: core.BaseEvent) -> str:
    try:
        return EventEncoder().encode(event)
    except PydanticSerializationError:  # half a surrogate pair in a tool's data
        return f"data: {json.dumps(event.model_dump(by_alias=True, exclude_none=True))}\n\n"
