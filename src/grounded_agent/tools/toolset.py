"""A set of tools, and the running of the calls that a model asks for in one step."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import aclosing
from dataclasses import replace
from itertools import groupby
from typing import Any

from grounded_agent.errors import ConfigurationError
from grounded_agent.threads import cancel_all
from grounded_agent.tools.approval import Ruling, rule_on
from grounded_agent.tools.callbacks import AgentToolCallbacks
from grounded_agent.tools.context import Caller, ToolContext, active_capture, current_capture
from grounded_agent.tools.excerpts import output_for_gatherer
from grounded_agent.tools.mcp.config import MCPServerConfig
from grounded_agent.tools.mcp.opening import OpenServers
from grounded_agent.tools.provenance import Provenance
from grounded_agent.tools.running import CapturingCallbacks, failed, repeated, run_call, writes_of
from grounded_agent.tools.tool import AgentTool
from grounded_agent.types import (
    AgentProviderType,
    ApprovalEvent,
    CapturedToolResult,
    ConversationMessage,
    ToolCall,
    ToolCallEvent,
    ToolOutput,
    ToolResultEvent,
)
from grounded_agent.types.events import Events
from grounded_agent.types.formats import anthropic_output, bedrock_output


class AgentTools:
    """Tools that share callbacks. It holds nothing of a turn, so any number can use it at once."""

    def __init__(
        self,
        tools: Iterable["Callable[..., Any] | AgentTool | AgentTools | MCPServerConfig"],
        callbacks: AgentToolCallbacks | None = None,
    ) -> None:
        if not isinstance(tools, Iterable) or isinstance(tools, str):
            raise ConfigurationError(f"tools must be a list, not {type(tools).__name__}.")
        self.tools: list[AgentTool] = []
        self.callbacks = callbacks or AgentToolCallbacks()
        self._subsets: list[AgentTools] = []
        servers = []
        for item in tools:
            if isinstance(item, MCPServerConfig):
                servers.append(item)
            elif isinstance(item, AgentTools):
                self._subsets.append(item)
                self.tools += item.tools
            else:
                self.tools.append(item if isinstance(item, AgentTool) else AgentTool(func=item))
        if servers:
            self.tools += OpenServers(servers, [tool.name for tool in self.tools]).tools
        names = [tool.name for tool in self.tools]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ConfigurationError(f"Two tools are named {twice[0]!r}. Rename one.")

    @property
    def callbacks(self) -> AgentToolCallbacks:
        """The hooks. Within a user's own agent, a call that is reported to them joins the turn."""
        capture = current_capture.get()
        if capture is None or capture.ended:
            return self._callbacks
        return CapturingCallbacks(self._callbacks, capture, self.offered)

    @callbacks.setter
    def callbacks(self, callbacks: AgentToolCallbacks) -> None:
        is_wrapped = isinstance(callbacks, CapturingCallbacks)
        self._callbacks: AgentToolCallbacks = (
            vars(callbacks)["_wrapped"] if is_wrapped else callbacks
        )

    @property
    def offered(self) -> dict[str, AgentTool]:
        """The tools that a model may see and call, by name."""
        return {tool.name: tool for tool in self.tools if "model" in tool.visibility}

    def to_claude_format(self) -> list[dict[str, Any]]:
        return [tool.to_claude_format() for tool in self.offered.values()]

    def to_bedrock_format(self) -> list[dict[str, Any]]:
        return [tool.to_bedrock_format() for tool in self.offered.values()]

    def to_openai_format(self) -> list[dict[str, Any]]:
        return [tool.to_openai_format() for tool in self.offered.values()]

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        """For an agent with its own loop: run one call, and return the text for its model."""
        [output] = await self._answer([ToolCall(name, arguments)], None)
        return output.content

    async def tool_handler(
        self,
        provider_type: AgentProviderType | str,
        response: Any,
        _conversation: Any = None,
        agent_info: dict[str, Any] | None = None,
    ) -> ConversationMessage | dict[str, Any]:
        """For an agent with its own loop: answer the calls in an Anthropic or Bedrock message."""
        provider = str(getattr(provider_type, "value", provider_type)).upper()
        if provider not in AgentProviderType.__members__:
            raise ConfigurationError(f"tool_handler cannot read {provider}. Use AgentTools.call.")
        blocks = [
            block if isinstance(block, dict) else _fields(block) for block in response.content
        ]
        if provider == AgentProviderType.BEDROCK.value:
            uses = [block["toolUse"] for block in blocks if "toolUse" in block]
            calls = [ToolCall(u["name"], u.get("input") or {}, u["toolUseId"]) for u in uses]
            outputs = await self._answer(calls, agent_info)
            return ConversationMessage("user", [bedrock_output(output) for output in outputs])
        uses = [block for block in blocks if block["type"] == "tool_use"]
        calls = [ToolCall(u["name"], u["input"] or {}, u["id"]) for u in uses]
        outputs = await self._answer(calls, agent_info)
        return {"role": "user", "content": [anthropic_output(output) for output in outputs]}

    async def _answer(self, calls: list[ToolCall], agent_info: Any) -> list[ToolOutput]:
        capture = active_capture()
        caller = replace(capture.caller if capture else Caller(), agent_info=agent_info)
        # The turn needs ids that are unique in the conversation; the agent needs its own back.
        ours = [ToolCall(call.name, call.arguments).storable() for call in calls]
        running = self.run_step(ours, caller)
        async with aclosing(capture.forward(running) if capture else running) as events:
            results = {e.result.id: e.result async for e in events if e.type == "tool_result"}
        outputs = [output_for_gatherer(results[call.id]) for call in ours]
        return [
            ToolOutput(call.id, call.name, output.content, output.failed)
            for call, output in zip(calls, outputs, strict=True)
        ]

    async def run_step(self, calls: Sequence[ToolCall], caller: Caller) -> Events:
        """Announce each call as it starts and its result as it ends.

        A call that waits for approval is announced as such, and holds up the later batches.
        """
        offered = self.offered
        results = caller.provenance.results if caller.provenance else []
        step = len(results)
        for batch in self._batches(calls):
            # Calls that were asked for together all run, unless one may already have taken effect.
            earlier = [*results[:step], *(one for one in results[step:] if one.may_have_run)]
            rulings = [await rule_on(offered.get(c.name), c, caller) for c in batch]
            ready = [ruling for ruling in rulings if not ruling.waits]
            # A call that waits is counted now, so that no approval is spent on one that cannot run.
            new = [r for r in rulings if not r.call.fault and r.approval != "approved"]
            caller.meter.start_tool_calls(len(new))
            for ruling in ready:
                yield ToolCallEvent(ruling.call)
            tasks = [
                asyncio.create_task(self._run(ruling, caller, earlier, step)) for ruling in ready
            ]
            try:
                for finished in asyncio.as_completed(tasks):
                    result = await finished
                    if caller.provenance:
                        caller.provenance.results.append(result)
                    yield ToolResultEvent(result)
            finally:
                await cancel_all(tasks)
            if waiting := [ruling.call for ruling in rulings if ruling.waits]:
                for call in waiting:
                    yield ApprovalEvent(call)
                return

    async def call_from_widget(
        self,
        tool: AgentTool,
        arguments: dict[str, Any],
        context: ToolContext,
        provenance: Provenance,
    ) -> CapturedToolResult:
        """A call that would need approval is not run."""
        caller = Caller(context, provenance)
        ruling = await rule_on(tool, ToolCall(tool.name, arguments).storable(), caller)
        if ruling.call.fault:
            return replace(failed(ruling.call, ruling.call.fault), approval=ruling.approval)
        callbacks = self._callbacks_for(tool)
        return await asyncio.create_task(run_call(tool, ruling.call, caller, callbacks))

    def _batches(self, calls: Sequence[ToolCall]) -> list[list[ToolCall]]:
        """Neighbours run together. A call that runs alone keeps its place in the order."""
        alone = {tool.name for tool in self.tools if not tool.parallel}
        batches: list[list[ToolCall]] = []
        for runs_alone, group in groupby(calls, lambda call: call.name in alone):
            neighbours = list(group)
            batches += [[call] for call in neighbours] if runs_alone else [neighbours]
        return batches

    async def _run(
        self, ruling: Ruling, caller: Caller, earlier: Sequence[CapturedToolResult], step: int
    ) -> CapturedToolResult:
        call, offered = ruling.call, self.offered
        if (tool := offered.get(call.name)) is None:
            # The same words for a hidden tool, so that a model cannot learn that it exists.
            problem = call.fault or f"Unknown tool {call.name}."
            result = failed(call, f"{problem} The tools are: {', '.join(offered)}.")
        elif ruling.approval == "refused":
            result = failed(call, str(call.fault))
        elif tool.writes and not ruling.approval and (repeat := repeated(tool, call, earlier)):
            result, step, repeat.is_repeat = repeat, repeat.step, True
        else:
            result = await run_call(tool, call, caller, self._callbacks_for(tool))
        result.approval, result.for_user = ruling.approval, result.for_user or ruling.for_user
        result.pauses = caller.provenance.pauses if caller.provenance else 0
        result.step, result.writes = step, writes_of(tool)
        return result

    def _callbacks_for(self, tool: AgentTool) -> list[AgentToolCallbacks]:
        holders = (subset for subset in self._subsets if tool in subset.tools)
        return [self._callbacks, *(c for subset in holders for c in subset._callbacks_for(tool))]


def _fields(block: Any) -> dict[str, Any]:
    return {name: getattr(block, name, None) for name in ("type", "id", "name", "input")}


NO_TOOLS = AgentTools([])
