"""Whether a call may run, must wait for the user, or is answered without running."""

import inspect
import logging
from dataclasses import dataclass, replace
from typing import Literal

from grounded_agent.errors import ToolError
from grounded_agent.tools.context import Caller
from grounded_agent.tools.provenance import Provenance
from grounded_agent.tools.running import UNEXPECTED, require_sources
from grounded_agent.tools.tool import AgentTool
from grounded_agent.types import ToolCall

log = logging.getLogger(__name__)

REFUSED = "The user did not approve this call, so it was not run. Do not ask for it again."
CANNOT_ASK = "The tool did not run. It needs the user's approval, which cannot be asked for here."


@dataclass(frozen=True)
class Ruling:
    call: ToolCall
    """With a `fault` if it must not run."""
    approval: Literal["approved", "refused", "not_asked"] | None = None
    waits: bool = False
    for_user: str | None = None


async def rule_on(tool: AgentTool | None, call: ToolCall, caller: Caller) -> Ruling:
    provenance, decisions = caller.provenance, caller.decisions
    if decisions and call.id in decisions:
        return Ruling(call, "approved") if decisions[call.id] else _refused(call)
    if tool is None or not tool.needs_approval:
        return Ruling(call)
    is_needed = tool.needs_approval is True  # a function might not have asked about this call
    try:
        if not await _must_ask(tool, call, provenance):
            return Ruling(call)
        is_needed = True
        summary = await tool.summary_of(call.arguments, caller.tool_context)
    except Exception as error:
        if not isinstance(error, ToolError):
            log.exception("The arguments of %s could not be checked", tool.name)
        told = error if isinstance(error, ToolError) else ToolError(UNEXPECTED)
        approval: Literal["not_asked"] | None = "not_asked" if is_needed else None
        return Ruling(replace(call, fault=str(told)), approval, for_user=told.for_user)
    if decisions is None:
        return Ruling(replace(call, fault=CANNOT_ASK), "not_asked")
    earlier = provenance.results if provenance else []
    if any(
        (r.approval, r.name, r.arguments) == ("refused", call.name, call.arguments) for r in earlier
    ):
        return _refused(call)
    return Ruling(replace(call, summary=summary), waits=True)


def _refused(call: ToolCall) -> Ruling:
    return Ruling(replace(call, fault=REFUSED), "refused")


async def _must_ask(tool: AgentTool, call: ToolCall, provenance: Provenance | None) -> bool:
    """It raises for a call that could not run anyway, so that nobody is asked about one."""
    if call.fault:
        raise ToolError(call.fault)
    arguments = tool.validated(call.arguments)
    if tool.grounded:
        await require_sources(tool, call, provenance)
    if not callable(tool.needs_approval):
        return True
    try:
        verdict = tool.needs_approval(arguments)
        return bool(await verdict if inspect.isawaitable(verdict) else verdict)
    except Exception:
        log.exception("needs_approval of %s failed, so the user is asked", tool.name)
        return True
