"""A lead's tools in one turn: `send_messages`, which runs its members at once, and any others."""

from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.errand import Errand
from grounded_agent.agents.findings import Findings
from grounded_agent.agents.parts import tools_within
from grounded_agent.agents.streams import merged
from grounded_agent.agents.team_memory import TeamMemory
from grounded_agent.agents.turn import Turn
from grounded_agent.errors import ToolError
from grounded_agent.tools import AgentTool, AgentTools
from grounded_agent.tools.context import Caller
from grounded_agent.tools.running import failed
from grounded_agent.types import (
    ApprovalEvent,
    CapturedToolResult,
    ToolCall,
    ToolCallEvent,
    ToolResultEvent,
)
from grounded_agent.types.events import Events
from grounded_agent.types.messages import sendable

MAX_MESSAGES = 20
NO_ANSWER = "(It gave no answer. If it has acted, do not ask it to act again.)"


@dataclass
class Message:
    recipient: str
    content: str


def send_messages(messages: list[Message]) -> None:
    """Ask members of your team, each by its name. They work at the same time."""


def sending_tool(members: Sequence[Agent]) -> AgentTool:
    """It only describes and validates a call. `Team` runs it."""
    fields = {
        "recipient": {"type": "string", "enum": [member.name for member in members]},
        "content": {"type": "string", "description": "All that the member needs to know."},
    }
    message = {"type": "object", "properties": fields, "required": list(fields)}
    return AgentTool(
        func=send_messages, properties={"messages": {"type": "array", "items": message}}
    )


class Team(AgentTools):
    def __init__(
        self,
        sending: AgentTool,
        others: AgentTools,
        members: Sequence[Agent],
        turn: Turn,
        findings: Findings,
        memory: TeamMemory,
    ) -> None:
        super().__init__([sending, others] if members else [others])
        self._sending, self._turn, self._findings, self._memory = sending, turn, findings, memory
        self._members = {name.casefold(): m for m in members for name in (m.id, m.name)}
        state = turn.resumed["team"] if turn.resumed else {"answers": {}, "paused": {}}
        # Each is by the call's id and the message's place in it.
        self._answers: dict[str, str] = state["answers"]
        self._paused: dict[str, Any] = state["paused"]

    def state(self) -> dict[str, Any]:
        return {"answers": self._answers, "paused": self._paused}

    def run_step(self, calls: Sequence[ToolCall], caller: Caller) -> Events:
        sends = [call for call in calls if call.name == self._sending.name]
        others = [call for call in calls if call not in sends]
        running = super().run_step(others, caller)
        return merged([*map(self._send, sends), running])

    async def _send(self, call: ToolCall) -> Events:
        yield ToolCallEvent(call, asks_agents=True)
        try:
            if call.fault:
                raise ToolError(call.fault)
            listed = self._sending.validated(call.arguments)["messages"]
            if not (0 < len(listed) <= MAX_MESSAGES and all(m.content.strip() for m in listed)):
                raise ToolError(f"Wrong arguments. Send 1 to {MAX_MESSAGES} messages, none empty.")
        except ToolError as error:
            yield ToolResultEvent(replace(failed(call, str(error)), is_hearsay=True))
            return
        messages = {f"{call.id}/{place}": message for place, message in enumerate(listed)}
        errands = {}
        for key, message in messages.items():
            if key not in self._answers and (errand := await self._errand(key, message)):
                errands[key] = errand
        async with aclosing(merged([errand.events() for errand in errands.values()])) as events:
            async for event in events:
                yield event
        for key, errand in errands.items():  # in the order asked, however they finished
            await self._take_back(key, errand)
            for waiting in errand.reply.approvals:
                yield ApprovalEvent(waiting)
        if messages.keys() <= self._answers.keys():
            answers = [
                {"from": m.recipient, "answer": self._answers[key]} for key, m in messages.items()
            ]
            result = CapturedToolResult(
                call.name, answers, arguments=call.arguments, id=call.id, is_hearsay=True
            )
            yield ToolResultEvent(result)

    async def _errand(self, key: str, message: Message) -> Errand | None:
        if (member := self._members.get(message.recipient.strip().casefold())) is None:
            names = dict.fromkeys(known.name for known in self._members.values())
            self._answers[key] = f"(There is no such member. The team is: {', '.join(names)}.)"
            return None
        paused = self._paused.pop(key, {"inner": None, "results": []})
        history = await self._memory.history(member, self._findings.exchanges)
        turn = self._turn.for_member(sendable(message.content), self._findings, paused["inner"])
        earlier = [result for result in turn.provenance.results if result.id in paused["results"]]
        return Errand(member, turn._replace(history=history, note=""), earlier)

    async def _take_back(self, key: str, errand: Errand) -> None:
        member, reply = errand.member, errand.reply
        if reply.approvals:
            self._paused[key] = {"inner": reply.paused, "results": [r.id for r in errand.results]}
        else:
            self._answers[key] = reply.text.strip() or NO_ANSWER
            self._findings.add(reply, tools_within(member))
            self._findings.exchanges += await self._memory.keep(member, reply)
