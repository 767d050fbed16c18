"""Run one call. Whatever goes wrong becomes a result that the gatherer can act on."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any

from grounded_agent.errors import ConfigurationError, ToolError
from grounded_agent.threads import run_in_thread, run_in_thread_if
from grounded_agent.tools.callbacks import AgentToolCallbacks
from grounded_agent.tools.context import Caller, ToolContext, current_capture
from grounded_agent.tools.excerpts import cut_ahead
from grounded_agent.tools.provenance import Provenance
from grounded_agent.tools.tool import AgentTool
from grounded_agent.types import CapturedToolResult, ToolCall
from grounded_agent.types.large import is_large
from grounded_agent.types.messages import sendable

log = logging.getLogger(__name__)

UNEXPECTED = "The tool failed. Try again, use another tool, or go on without this result."


class UnknownOutcomeError(ToolError):
    """The call failed, but may have taken effect."""


def failed(call: ToolCall, error: str) -> CapturedToolResult:
    return CapturedToolResult(
        call.name, None, arguments=call.arguments, id=call.id, error=sendable(error)
    )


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
            result = await _captured(returned, tool, call)
            span.returned(result)
    except Exception as error:
        if isinstance(error, ToolError):
            log.info("Tool %s: %r", tool.name, str(error))
        else:
            log.exception("Tool %s failed", tool.name)
        await notify("on_tool_error", error)
        result = failed(call, str(error) if isinstance(error, ToolError) else UNEXPECTED)
        result.for_user = error.for_user if isinstance(error, ToolError) else None
        result.may_have_run = isinstance(error, UnknownOutcomeError)
        return await run_in_thread_if(is_large(result.error), lambda: cut_ahead(result))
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


async def _captured(returned: Any, tool: AgentTool, call: ToolCall) -> CapturedToolResult:
    def capture() -> CapturedToolResult:
        result = CapturedToolResult(
            tool.name,
            returned,
            arguments=call.arguments,
            id=call.id,
            max_chars=tool.max_result_chars,
        )
        return cut_ahead(result)

    try:
        return await run_in_thread_if(is_large(returned), capture)
    except Exception as error:
        log.exception("The result of %s cannot be made JSON", tool.name)
        raise UnknownOutcomeError(
            "The tool ran, but its result cannot be read. Do not repeat it."
        ) from error
