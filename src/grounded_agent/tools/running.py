"""Run one call. Whatever goes wrong becomes a result that the gatherer can act on."""

import asyncio
import copy
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from grounded_agent.errors import ConfigurationError, ToolError
from grounded_agent.threads import run_in_thread, run_in_thread_if
from grounded_agent.tools.callbacks import AgentToolCallbacks
from grounded_agent.tools.context import Caller, Capture, ToolContext, current_capture
from grounded_agent.tools.excerpts import cut_ahead
from grounded_agent.tools.provenance import NOT_RUN, Provenance
from grounded_agent.tools.tool import AgentTool
from grounded_agent.types import CapturedToolResult, ToolCall, ToolCallEvent, ToolResultEvent
from grounded_agent.types.large import is_large
from grounded_agent.types.messages import sendable
from grounded_agent.types.results import MAX_RESULT_CHARS, plain_data

log = logging.getLogger(__name__)

UNEXPECTED = "The tool failed. Try again, use another tool, or go on without this result."
_LOST_ANSWER = TimeoutError | ConnectionResetError


class UnknownOutcomeError(ToolError):
    """The call failed, but may have taken effect."""


def failed(call: ToolCall, error: str) -> CapturedToolResult:
    return CapturedToolResult(
        call.name, None, arguments=call.arguments, id=call.id, error=sendable(error)
    )


def writes_of(tool: AgentTool | None) -> Literal["declared", "inferred"] | None:
    if tool is None or not tool.likely_writes:
        return None
    return "declared" if tool.writes else "inferred"


def repeated(
    tool: AgentTool, call: ToolCall, earlier: Sequence[CapturedToolResult]
) -> CapturedToolResult | None:
    """Return the answer to a write that must not start again in this turn, or None if it may."""
    own = [result for result in earlier if result.name == call.name]
    if any(result.may_have_run for result in own):  # other arguments could still do it twice
        refusal = f"{NOT_RUN}, as its last call may have taken effect. Do not retry."
        return replace(failed(call, refusal), step=len(earlier))
    for result in reversed(own):
        if not is_same_call(tool, result, call):
            continue
        # Freezing, unfreezing and freezing again is no retry.
        since = (r for r in earlier if r.step > result.step and r.writes and r.error is None)
        if not (result.error or "").startswith(NOT_RUN) and (result.error or not any(since)):
            again = copy.copy(result)
            again.id = call.id
            return again
    return None


def is_same_call(
    tool: AgentTool | None, one: ToolCall | CapturedToolResult, other: ToolCall
) -> bool:
    return one.name == other.name and _meant(tool, one.arguments) == _meant(tool, other.arguments)


def _meant(tool: AgentTool | None, arguments: dict[str, Any]) -> dict[str, Any]:
    """Return a call's arguments as the tool would get them, so that "20" is the same as 20."""
    try:
        return tool.validated(arguments) if tool else arguments
    except Exception:
        return arguments


async def run_call(
    tool: AgentTool, call: ToolCall, caller: Caller, callbacks: Sequence[AgentToolCallbacks]
) -> CapturedToolResult:
    """Run this as a task of its own, because it changes a context variable."""
    # Calls that a tool makes for itself are not the gatherer's.
    current_capture.set(None)
    details: dict[str, Any] = {"run_id": call.id, "metadata": {"agent_info": caller.agent_info}}

    async def notify(hook: str, outcome: Any) -> None:
        for listener in callbacks:
            try:
                await getattr(listener, hook)(tool.name, call.arguments, outcome, **details)
            except Exception:
                log.exception("The callback %s failed", hook)

    try:
        with caller.span.tool(call) as span, span.as_current():
            if tool.grounded and not call.fault:
                await require_sources(tool, call, caller.provenance)
            for listener in callbacks:
                await listener.on_tool_start(tool.name, call.arguments, **details)
            returned = await _invoke_in_time(tool, call, caller.tool_context)
            result = await _captured(returned, call, tool.max_result_chars)
            span.returned(result)
    except Exception as error:
        if isinstance(error, ToolError):
            log.info("Tool %s: %r", tool.name, str(error))
        else:
            log.exception("Tool %s failed", tool.name)
        await notify("on_tool_error", error)
        result = await _failure(call, error)
        if (tool.writes or tool.needs_approval) and isinstance(error, _LOST_ANSWER):
            result.may_have_run = True
        return result
    await notify("on_tool_end", result.result)
    return result


async def require_sources(tool: AgentTool, call: ToolCall, provenance: Provenance | None) -> None:
    if provenance is None:
        raise ConfigurationError(f"{tool.name} has grounded arguments, so it runs only in a turn.")
    await run_in_thread(lambda: provenance.require(call, tool.grounded))


async def _invoke_in_time(tool: AgentTool, call: ToolCall, context: ToolContext) -> Any:
    if call.fault:
        raise ToolError(call.fault)
    try:
        async with asyncio.timeout(tool.timeout) as deadline:
            return await tool.invoke(call.arguments, context)
    except TimeoutError as error:
        if not deadline.expired():
            raise
        log.warning("Tool %s timed out after %g s", tool.name, tool.timeout)
        raise UnknownOutcomeError(
            f"The tool timed out after {tool.timeout:g} s. It may still have taken effect."
        ) from error
    except (SystemExit, asyncio.CancelledError) as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        # The tool raised this itself. It must end neither the turn nor the program.
        raise RuntimeError(f"The tool raised {error!r}.") from error


async def _failure(call: ToolCall, error: Exception) -> CapturedToolResult:
    result = failed(call, str(error) if isinstance(error, ToolError) else UNEXPECTED)
    result.for_user = error.for_user if isinstance(error, ToolError) else None
    result.may_have_run = isinstance(error, UnknownOutcomeError)
    return await run_in_thread_if(is_large(result.error), lambda: cut_ahead(result))


async def _captured(returned: Any, call: ToolCall, max_chars: int) -> CapturedToolResult:
    def capture() -> CapturedToolResult:
        result = CapturedToolResult(
            call.name, returned, arguments=call.arguments, id=call.id, max_chars=max_chars
        )
        return cut_ahead(result)

    try:
        return await run_in_thread_if(is_large(returned), capture)
    except Exception as error:
        log.exception("The result of %s cannot be made JSON", call.name)
        raise UnknownOutcomeError(
            "The tool ran, but its result cannot be read. Do not repeat it."
        ) from error


class CapturingCallbacks(AgentToolCallbacks):
    """Tool callbacks that also record the calls which a user's agent runs by itself.

    agent-squad learns of a gatherer's calls in this way, so its agents report them here.
    """

    def __init__(
        self, wrapped: AgentToolCallbacks, capture: Capture, tools: Mapping[str, AgentTool]
    ) -> None:
        vars(self).update(_wrapped=wrapped, _capture=capture, _tools=tools)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._wrapped, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._wrapped, name, value)

    async def on_tool_start(self, *args: Any, **kwargs: Any) -> Any:
        self._capture.caller.meter.start_tool_calls(1)
        return await self._wrapped.on_tool_start(*args, **kwargs)

    async def on_tool_end(
        self, tool_name: str, payload_input: Any, output: Any, *args: Any, **kwargs: Any
    ) -> Any:
        call, tool = _reported_call(tool_name, payload_input), self._tools.get(tool_name)
        max_chars = tool.max_result_chars if tool else MAX_RESULT_CHARS
        self._record(call, await _captured(output, call, max_chars))
        return await self._wrapped.on_tool_end(tool_name, payload_input, output, *args, **kwargs)

    async def on_tool_error(
        self, tool_name: str, payload_input: Any, error: Exception, *args: Any, **kwargs: Any
    ) -> Any:
        call = _reported_call(tool_name, payload_input)
        self._record(call, await _failure(call, error))
        return await self._wrapped.on_tool_error(tool_name, payload_input, error, *args, **kwargs)

    def _record(self, call: ToolCall, result: CapturedToolResult) -> None:
        result.writes = writes_of(self._tools.get(call.name))
        if provenance := self._capture.caller.provenance:
            result.step = len(provenance.results)
            provenance.results.append(result)
        self._capture.report(ToolCallEvent(call))
        self._capture.report(ToolResultEvent(result))


def _reported_call(name: str, payload: Any) -> ToolCall:
    arguments = plain_data({} if payload is None else payload)
    arguments = arguments if isinstance(arguments, dict) else {"input": arguments}
    return ToolCall(str(name), arguments).storable()
