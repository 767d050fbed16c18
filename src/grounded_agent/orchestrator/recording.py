"""Saving a turn: each call before it runs, each result as it comes, and then the whole."""

import logging
import uuid
from contextlib import aclosing
from dataclasses import replace

from grounded_agent.agents.history import UNFINISHED, unanswered_turn
from grounded_agent.storage import SavedTurn
from grounded_agent.storage.conversation import Conversation
from grounded_agent.storage.saved import Decided
from grounded_agent.tools.excerpts import output_for_gatherer
from grounded_agent.types import (
    ApprovalEvent,
    CapturedToolResult,
    ToolCall,
    ToolOutput,
    WidgetEvent,
)
from grounded_agent.types.events import Events

log = logging.getLogger(__name__)

NO_RESULT = "Error: No result came for this call. It may still have taken effect."


class Recording:
    """Saves a running turn, each time as a valid history, so a crash leaves nothing to repair."""

    def __init__(
        self, conversation: Conversation, agent_id: str, question: str, resumed: SavedTurn | None
    ) -> None:
        self._conversation, self._agent_id, self._question = conversation, agent_id, question
        self.id = resumed.id if resumed else uuid.uuid4().hex
        messages = resumed.messages if resumed else []
        self._widget: WidgetEvent | None = None
        self._decided = dict(resumed.decided) if resumed else {}
        for call in resumed.paused["calls"] if resumed and resumed.paused else ():
            self._decided[call["id"]] = Decided(
                name=call["name"],
                arguments=call["arguments"],
                summary=call.get("summary"),
                state="unknown",
            )
        self._calls = {call.id: call for message in messages for call in message.tool_calls}
        self._outputs = {output.id: output for m in messages for output in m.tool_outputs}

    async def of(self, events: Events) -> Events:
        """Save events and pass them on. An approval and the end go out only once saved."""
        approvals: list[ApprovalEvent] = []
        is_saved = False
        try:
            async with aclosing(events):
                async for event in events:
                    if event.type == "approval":
                        approvals.append(event)
                        continue
                    if event.type == "widget":
                        self._widget = event
                        await self._save_so_far()  # it may call a tool as soon as it is drawn
                    elif event.type == "tool_result":
                        await self._note_result(event.result)
                    elif event.type == "done":
                        is_saved = True
                        turn = SavedTurn.of(
                            self._agent_id,
                            event.reply,
                            id=self.id,
                            widget=self._widget,
                            decided=self._decided,
                        )
                        await self._conversation.save(turn)
                        for approval in approvals:
                            yield approval
                    yield event
                    if event.type == "tool_call":  # it runs when the next event is asked for
                        await self._note_call(event.call)
        finally:
            if self._calls and not (is_saved or self._conversation.can_replace_turns):
                await self._save_at_the_end()

    async def _note_call(self, call: ToolCall) -> None:
        self._calls[call.id] = replace(call, fault=None)
        self._outputs[call.id] = ToolOutput(call.id, call.name, NO_RESULT, failed=True)
        await self._save_so_far()

    async def _note_result(self, result: CapturedToolResult) -> None:
        self._outputs[result.id] = output_for_gatherer(result)
        if result.id in self._decided:
            self._decided[result.id]["state"] = result.state
        if result.is_hearsay:
            self._calls.pop(result.id, None)
        await self._save_so_far()

    async def _save_so_far(self) -> None:
        if self._conversation.can_replace_turns:
            await self._conversation.save(self._unfinished())

    async def _save_at_the_end(self) -> None:
        """Save a failed turn to an append-only store. The turn's own error is the one to raise."""
        try:
            await self._conversation.save(self._unfinished())
        except Exception:
            log.exception("The calls of a failed turn could not be saved")

    def _unfinished(self) -> SavedTurn:
        steps = [(call, self._outputs[call.id]) for call in self._calls.values()]
        messages = unanswered_turn(self._question, steps, UNFINISHED)
        return SavedTurn(
            id=self.id,
            agent_id=self._agent_id,
            messages=messages,
            outcome="unfinished",
            widget=self._widget,
            decided=self._decided,
        )
