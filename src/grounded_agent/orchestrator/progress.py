"""What a turn's writes have come to, and the words that tell the user if no reply does."""

import asyncio
import logging
import re
import uuid
from collections.abc import Callable, Iterable, Mapping
from contextlib import aclosing
from contextvars import ContextVar
from functools import reduce
from typing import Any, Self

from grounded_agent.agents import Agent, GroundedAgent
from grounded_agent.agents.adapter import AgentAdapter, as_builtin
from grounded_agent.agents.builtin import BuiltinAgent, agents_within, tools_within
from grounded_agent.agents.request import RunContext
from grounded_agent.check.evidence.calls import Tool, has_failed, read_tool
from grounded_agent.grounding.feed import make_feed
from grounded_agent.guard.fallback import Fallback, fixed_words, list_results
from grounded_agent.storage import ChatStorage
from grounded_agent.storage.conversation import Conversation
from grounded_agent.storage.saved import Action
from grounded_agent.threads import cancel_all, run_in_thread
from grounded_agent.tools.context import Decisions
from grounded_agent.types import CapturedToolResult, Event, Reply, ToolCall, UIPolicy, WidgetEvent
from grounded_agent.types.events import Events
from grounded_agent.types.feeds import ShownResult
from grounded_agent.types.reply import Paused
from grounded_agent.types.results import json_text

log = logging.getLogger(__name__)

STOP_SECONDS = 30
"""How long a turn that is stopped waits for its running writes."""
MAX_ARGUMENT_CHARS = 200

# Not an argument of `stream`, which a subclass may override with the keywords that it knows.
_offered: ContextVar["Progress | None"] = ContextVar("progress", default=None)


class Progress:
    """The state of each write in a turn. A squad keeps it up to date, however the turn ends.

    Args:
        turn_id: The id to save the turn under.
        keeps_question: Save the question at once, and keep the text of a reply that breaks off.
    """

    def __init__(self, turn_id: str | None = None, *, keeps_question: bool = False) -> None:
        self.turn_id, self.keeps_question = turn_id or uuid.uuid4().hex, keeps_question
        self.actions: dict[str, Action] = {}
        self.widget: WidgetEvent | None = None
        self._agent: BuiltinAgent | None = None
        self._context: RunContext | None = None
        self._question = ""
        self._started: set[str] = set()
        self._results: dict[str, CapturedToolResult] = {}

    @classmethod
    async def of_last_turn(
        cls, storage: ChatStorage, agents: Mapping[str, Agent], user_id: str, session_id: str
    ) -> Self:
        """Return the progress of a session's last turn. It is empty if that had its reply."""
        for turn in await Conversation(storage, user_id, session_id, max_turns=1).turns():
            if turn.outcome in ("unfinished", "paused") and turn.agent_id in agents:
                progress = cls(turn.id)
                progress.actions, progress._started = turn.actions, set(turn.actions)
                progress._agent = as_builtin(agents[turn.agent_id])
                progress._question = turn.question
                return progress
        return cls()

    async def of(self, turn: Events) -> Events:
        """Pass on the events of a squad's turn, which then keeps this object up to date."""
        async with aclosing(turn):
            token = _offered.set(self)
            try:
                first = await anext(turn, None)
            finally:
                _offered.reset(token)
            if first:
                yield first
            async for event in turn:
                yield event

    @staticmethod
    def take() -> "Progress":
        """Return the object that `of` has offered for the turn that starts now, or a new one."""
        offered = _offered.get()
        _offered.set(None)  # a tool may ask another squad
        return offered or Progress()

    def resuming(self, paused: Paused, decisions: Decisions) -> Self:
        """Note the user's answers to a paused turn, and return this object."""
        self._question = paused.get("question", self._question)
        for call in paused["calls"]:
            action = self.actions[call["id"]] = waiting_action(ToolCall(**call))
            action["state"] = "running" if decisions[call["id"]] else "refused"
        return self

    def begin(self, agent: BuiltinAgent, context: RunContext) -> None:
        self._agent, self._context = agent, context
        self._note_new_results()

    def note_call(self, call: ToolCall) -> None:
        """Note a call that is about to run."""
        assert self._agent
        tool = tools_within(self._agent).get(call.name)
        # A user's own loop has tools that we cannot see, and does not wait until a call is saved.
        is_own_loop = any(isinstance(one, AgentAdapter) for one in agents_within(self._agent))
        writes = tool.likely_writes if tool else is_own_loop and read_tool(Tool(call.name)).writes
        if writes and not call.fault:
            self.actions.setdefault(call.id, Action(name=call.name, state="running"))
        if is_own_loop:
            self.note_start(call)

    def note_start(self, call: ToolCall) -> None:
        self._started.add(call.id)

    def note_result(self, result: CapturedToolResult) -> None:
        self._results[result.id] = result
        if result.is_repeat or not (result.writes or result.approval):
            self.actions.pop(result.id, None)
            return
        action = self.actions.setdefault(result.id, Action(name=result.name, state="unknown"))
        is_an_error = result.error is None and has_failed(
            result.structured_content or result.content
        )
        action["state"] = "failed" if is_an_error else result.state
        for id, other in list(self.actions.items()):  # a new try takes the place of a failed one
            earlier = self._results.get(id, result)
            is_retried = earlier.name == result.name and earlier.step < result.step
            if is_retried and other["state"] == "failed" and "arguments" not in other:
                del self.actions[id]

    def _note_new_results(self) -> None:
        for result in list(self._context.provenance.results if self._context else ()):
            if result.id not in self._results:
                self.note_result(result)

    @property
    def is_writing(self) -> bool:
        """Whether a write is running, or has been approved and is about to."""
        running = (item for item in self.actions.items() if item[1]["state"] == "running")
        return any(id in self._started or "arguments" in action for id, action in running)

    @property
    def words(self) -> Fallback:
        choice = self._agent.reply_guard.fallback if self._agent else Fallback()
        return fixed_words(choice, self._context.users_words if self._context else [self._question])

    def is_told_by(self, reply: Reply) -> bool:
        """Whether a reply can be relied on to say what each write came to."""
        if any(action["state"] == "running" for action in self.actions.values()):
            return False  # a member of a team failed while it ran
        if not self.actions or not (reply.outcome == "fallback" or reply.truncated):
            return True
        first, *others = self.actions.values()
        if others or reply.truncated:
            return False
        words = self.words
        said = {
            "done": [words.done, words.carried_out],
            "failed": [words.not_done],
            "unknown": [words.maybe_done],
        }
        return any(sentence in reply.text for sentence in said.get(first["state"], [""]))

    async def settle(self) -> None:
        """Give each write its last state, and what the user may see of its result."""
        self._note_new_results()
        for id, action in self.actions.items():
            if action["state"] == "running":
                action["state"] = "unknown" if id in self._started else "failed"
            if (result := self._results.get(id)) is None:
                continue
            agents = self._curating(result.name)
            if "details" not in action:
                action["details"] = result.for_user or await self._fields(result, agents)
            allowed = agents and all(agent.ui_policy is UIPolicy.FORWARD for agent in agents)
            if allowed and result.ui and action["state"] == "done":
                self.widget = WidgetEvent(result.ui, result)

    def _curating(self, tool_name: str) -> dict[GroundedAgent, set[str]]:
        """Return the agents whose curators a tool's results pass, with the names of their tools."""
        within = agents_within(self._agent) if self._agent else ()
        found = ((agent.unwrapped, set(tools_within(agent))) for agent in within)
        return {
            a: names for a, names in found if isinstance(a, GroundedAgent) and tool_name in names
        }

    async def _fields(
        self, result: CapturedToolResult, agents: dict[GroundedAgent, set[str]]
    ) -> str:
        """List the fields of a result that every curator on its way lets through."""
        if result.error is not None or not agents:
            return ""

        def listed() -> str:
            shown = (one for feed in feeds for one in feed.find_shown().results)
            data = reduce(_common, (one["data"] for one in shown if one["id"] == result.id))
            only = ShownResult(id=result.id, name=result.name, arguments={}, data=data)
            return list_results([only], self.words)

        try:
            feeds = [
                make_feed([r for r in self._results.values() if r.name in names], names, a.curate)
                for a, names in agents.items()
            ]
            return await run_in_thread(listed)
        except Exception:  # the curator may be what ended the turn
            log.exception("The result of %s cannot be listed", result.name)
            return ""

    async def report(self) -> list[str]:
        """Return a paragraph for each write of a turn that has ended."""
        await self.settle()
        return describe(self.actions.values(), self.words)

    async def apology(self) -> str | None:
        """Return what to say of a failed turn, or None if it has no write and may be repeated."""
        paragraphs = await self.report()
        return "\n\n".join([self.words.unfinished, *paragraphs]) if paragraphs else None

    async def follow(self, events: Events, on_wait: Callable[[], object] | None = None) -> Events:
        """Pass a turn's events on. If the reader leaves, running writes finish before it stops.

        A write that was cut off could only be reported as unknown. Cancel again not to wait.
        """
        ready: asyncio.Queue[Event | None] = asyncio.Queue()
        wanted, has_left = asyncio.Event(), False

        async def pump() -> None:
            async with aclosing(events):
                async for event in events:
                    if not has_left:
                        wanted.clear()
                        ready.put_nowait(event)
                        await wanted.wait()
                    if has_left and not self.is_writing:
                        return

        task = asyncio.create_task(pump())
        task.add_done_callback(lambda _: ready.put_nowait(None))
        try:
            while (event := await ready.get()) is not None:
                yield event
                wanted.set()
        except BaseException:
            has_left = True
            wanted.set()
            task.add_done_callback(_log_failure)
            if self.is_writing:
                if on_wait:
                    on_wait()
                await asyncio.wait([task], timeout=STOP_SECONDS)
            raise
        finally:
            await cancel_all([task])
        task.result()


def waiting_action(call: ToolCall) -> Action:
    return Action(name=call.name, state="waiting", arguments=call.arguments, summary=call.summary)


def describe(actions: Iterable[Action], words: Fallback) -> list[str]:
    """Return a paragraph for each action. Its first line says which it is, and what came of it."""
    paragraphs = []
    for action in actions:
        unknown = words.action_unknown
        states = {"done": words.action_done, "running": unknown, "unknown": unknown}
        about = action.get("summary") or ", ".join(
            f"{_as_words(name)} {value if isinstance(value, str) else json_text(value)}"
            for name, value in action.get("arguments", {}).items()
            if value is not None
        )
        if len(about) > MAX_ARGUMENT_CHARS and not action.get("summary"):
            about = f"{about[:MAX_ARGUMENT_CHARS].rpartition(' ')[0]} …"
        title = ", ".join(filter(None, [_as_words(action["name"]), " ".join(about.split())]))
        line = f"{states.get(action['state'], words.action_not_done)} {title.rstrip('.')}."
        paragraphs.append(f"{line}\n{action.get('details', '')}".strip())
    return paragraphs


def _as_words(name: str) -> str:
    return re.sub(r"[_-]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _common(one: Any, other: Any) -> Any:
    """Return what two partial copies of the same data both have."""
    if isinstance(one, dict) and isinstance(other, dict):
        return {key: _common(value, other[key]) for key, value in one.items() if key in other}
    if isinstance(one, list) and isinstance(other, list):
        return [_common(*pair) for pair in zip(one, other, strict=False)]
    return one if one == other else None


def _log_failure(task: asyncio.Task[None]) -> None:
    if not task.cancelled() and task.exception():
        log.error("A turn failed after it was stopped", exc_info=task.exception())
