"""A turn's events, as AG-UI's."""

import logging
import uuid
from collections.abc import AsyncGenerator, Collection, Iterator, Sequence
from contextlib import aclosing
from typing import Any

from ag_ui import core

from grounded_agent.agents.approvals import NOT_WAITING
from grounded_agent.errors import NotPausedError
from grounded_agent.server.views import claims_view, interrupts_view, widget_view
from grounded_agent.threads import run_in_thread_if
from grounded_agent.types import Claim, Event, Reply, ToolCall
from grounded_agent.types.events import Events
from grounded_agent.types.large import is_large
from grounded_agent.types.messages import sendable
from grounded_agent.types.results import json_text

log = logging.getLogger(__name__)

WireEvents = AsyncGenerator[core.BaseEvent, None]


async def result_run(run: core.RunAgentInput, result: Any) -> WireEvents:
    yield core.RunStartedEvent(thread_id=run.thread_id, run_id=run.run_id)
    yield core.RunFinishedEvent(thread_id=run.thread_id, run_id=run.run_id, result=result)


class TurnRun:
    def __init__(
        self, run: core.RunAgentInput, apology: str, approved: Collection[str] = ()
    ) -> None:
        """`approved` are the calls that the run before this one has announced."""
        self._run, self._apology, self._announced = run, apology, set(approved)
        self._message_id, self._turn_id = uuid.uuid4().hex, ""
        self._has_text = self._has_claims = False

    async def of(self, events: Events) -> WireEvents:
        yield core.RunStartedEvent(thread_id=self._run.thread_id, run_id=self._run.run_id)
        try:
            async with aclosing(events):
                async for event in events:
                    for translated in await self._all_translated(event):
                        yield translated
        except NotPausedError:
            yield core.RunErrorEvent(message=NOT_WAITING, code="not_paused")
        except Exception:
            log.exception("The turn failed")
            yield core.RunErrorEvent(message=self._apology, code="failed")

    async def _all_translated(self, event: Event) -> list[core.BaseEvent]:
        is_slow = event.type == "widget" and is_large(event.ui)
        return await run_in_thread_if(is_slow, lambda: list(self._translated(event)))

    def _translated(self, event: Event) -> Iterator[core.BaseEvent]:
        if event.type == "route":
            self._turn_id = event.turn_id
        elif event.type == "tool_call":  # its arguments may come from a result that is not shown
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
            yield core.ActivitySnapshotEvent(
                message_id=f"widget-{self._turn_id}",
                activity_type="mcp-apps",
                content=widget_view(event, self._turn_id),
                replace=True,
            )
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
