"""Saving a turn: each call before it runs, each result as it comes, and then the whole."""

import logging
from collections.abc import Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any, Self

from grounded_agent.agents.builtin import BuiltinAgent, tools_within
from grounded_agent.agents.history import cut_short, unanswered_turn
from grounded_agent.agents.request import RunContext
from grounded_agent.orchestrator.progress import Progress, waiting_action
from grounded_agent.storage import SavedTurn
from grounded_agent.storage.conversation import Conversation
from grounded_agent.storage.saved import decided_among
from grounded_agent.threads import run_to_end
from grounded_agent.tools.excerpts import output_for_gatherer
from grounded_agent.tools.running import is_same_call
from grounded_agent.types import (
    ApprovalEvent,
    CapturedToolResult,
    Claim,
    DoneEvent,
    Reply,
    ToolCall,
    ToolOutput,
)
from grounded_agent.types.events import Events
from grounded_agent.types.feeds import ShownFeed

log = logging.getLogger(__name__)

NO_RESULT = "Error: No result came for this call. It may still have taken effect."
NOT_STARTED = "Error: This call was not run, as the turn ended before it."


class Recording:
    """Saves a running turn, each time as a valid history, so a crash leaves nothing to repair.

    It is a context manager around the turn, which saves what is left of one that breaks off.
    """

    def __init__(
        self,
        conversation: Conversation,
        question: str,
        progress: Progress,
        resumed: SavedTurn | None = None,
    ) -> None:
        self.conversation, self.progress, self._question = conversation, progress, question
        self._agent: BuiltinAgent | None = None
        self._is_stored, self._is_whole = resumed is not None, False
        self._text, self._claims = "", list[Claim]()
        messages = resumed.messages if resumed else []
        self._calls = {call.id: call for message in messages for call in message.tool_calls}
        self._outputs = {output.id: output for m in messages for output in m.tool_outputs}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        if not self._is_whole:
            await run_to_end(self._break_off(error))

    def begin(self, agent: BuiltinAgent, context: RunContext) -> None:
        self._agent = agent
        self.progress.begin(agent, context)

    async def keep_question(self) -> None:
        if self.progress.keeps_question and not self._is_stored:
            await self._save_so_far()

    async def of(self, events: Events) -> Events:
        """Save events and pass them on. An approval and the end go out only once saved."""
        progress, failure = self.progress, None
        async with aclosing(events):
            async for event in events:
                if event.type == "approval":
                    continue
                if event.type == "tool_call":
                    progress.note_call(event.call)
                elif event.type == "tool_result":
                    self._note_result(event.result)
                    try:
                        await self._save_so_far()
                    except Exception as error:  # it must not cut off a write that runs beside
                        failure = error
                elif event.type == "widget":
                    progress.widget = event
                    await self._save_so_far()  # it may call a tool as soon as it is drawn
                elif event.type == "text":
                    self._text += event.text
                    self._claims += event.claims
                elif event.type == "done":
                    event = DoneEvent(await self._finish(event.reply))
                    for call in event.reply.approvals:
                        yield ApprovalEvent(call, event.reply.paused or {})
                yield event
                if failure and not progress.is_writing:
                    raise failure
                if event.type == "tool_call":  # it runs when the next event is asked for
                    await self._note_call(event.call)

    async def _note_call(self, call: ToolCall) -> None:
        self._calls[call.id] = replace(call, fault=None)
        self._outputs[call.id] = ToolOutput(call.id, call.name, NO_RESULT, failed=True)
        await self._save_so_far()
        self.progress.note_start(call)

    def _note_result(self, result: CapturedToolResult) -> None:
        self.progress.note_result(result)
        self._outputs[result.id] = output_for_gatherer(result)
        if result.is_hearsay:
            self._calls.pop(result.id, None)

    async def _finish(self, reply: Reply) -> Reply:
        progress = self.progress
        # The user may never answer an approval, and must still learn what has been done.
        if reply.paused or not progress.is_told_by(reply):
            await progress.settle()
        if reply.paused:
            calls = await self._with_warnings(reply.approvals)
            listed = [call.block()["tool_call"] for call in calls]
            reply = replace(reply, approvals=calls, paused=reply.paused | {"calls": listed})
        waiting = {call.id: waiting_action(call) for call in reply.approvals}
        turn = SavedTurn.of(self._agent_id, reply, **self._details())
        self._is_whole = True  # a cancellation waits for the save
        try:
            await self._save(replace(turn, actions=turn.actions | waiting))
        except Exception:
            self._is_whole = not self.conversation.can_replace_turns
            raise
        progress.actions |= waiting
        return reply

    async def _with_warnings(self, calls: Sequence[ToolCall]) -> list[ToolCall]:
        """Add a warning to each call that this conversation has already made."""
        assert self._agent
        turns = [*await self.conversation.turns(), self._unfinished()]
        earlier = [outcome for turn in turns for outcome in _outcomes(turn)]
        tools, warned = tools_within(self._agent), []
        for call in calls:
            states = {s for made, s in earlier if is_same_call(tools.get(call.name), made, call)}
            if "done" in states:
                call = replace(call, warning=self.progress.words.already_done)
            elif states & {"running", "unknown"}:
                call = replace(call, warning=self.progress.words.maybe_already_done)
            warned.append(call)
        return warned

    async def _break_off(self, error: BaseException | None) -> None:
        """Save a turn that did not end. Its own error is the one to raise."""
        apology = await self.progress.apology()
        if apology and isinstance(error, Exception):
            with suppress(AttributeError):  # a frozen exception
                error.for_user = apology  # type: ignore[attr-defined]
        for id, action in self.progress.actions.items():
            if action["state"] == "failed" and (output := self._outputs.get(id)):
                is_open = output.content == NO_RESULT
                self._outputs[id] = replace(output, content=NOT_STARTED) if is_open else output
        try:
            if self._calls or self._is_stored:
                await self._save(self._unfinished())
        except Exception:
            log.exception("What is left of a turn could not be saved")

    async def _save_so_far(self) -> None:
        if self.conversation.can_replace_turns:
            await self._save(replace(self._unfinished(), is_running=True))

    async def _save(self, turn: SavedTurn) -> None:
        async def save() -> None:
            # Only the first save adds the turn, so that a deleted conversation does not come back.
            await self.conversation.save(turn, is_new=not self._is_stored)
            self._is_stored = True

        # With no agent there is only a question to keep, and then the turn that it began.
        if self._agent.unwrapped.save_chat if self._agent else self._is_stored or turn.is_running:
            await run_to_end(save())

    @property
    def _agent_id(self) -> str:
        return self._agent.id if self._agent else ""

    def _details(self) -> dict[str, Any]:
        progress = self.progress
        return {
            "id": progress.turn_id,
            "widget": progress.widget,
            "actions": progress.actions,
            "decided": decided_among(progress.actions),
        }

    def _unfinished(self) -> SavedTurn:
        steps = [(call, self._outputs[call.id]) for call in self._calls.values()]
        text = self._text.rstrip() if self.progress.keeps_question else ""
        messages = unanswered_turn(self._question, steps, cut_short(text))
        if text and steps:  # with no feed, later turns would take the text itself for evidence
            messages[-2].content.append(ShownFeed().block())
        return SavedTurn(
            agent_id=self._agent_id,
            messages=messages,
            outcome="unfinished",
            claims=self._claims if text else [],
            **self._details(),
        )


def _outcomes(turn: SavedTurn) -> list[tuple[ToolCall, str]]:
    """Return a turn's calls, each with its state."""
    failed = {o.id: o.failed for message in turn.messages for o in message.tool_outputs}
    states = {id: "failed" if has_failed else "done" for id, has_failed in failed.items()}
    states |= {id: action["state"] for id, action in turn.actions.items()}
    return [(c, states.get(c.id, "failed")) for m in turn.messages for c in m.tool_calls]
