"""Pausing a turn for the user's approval, resuming it, and the reply when an action fails."""

import threading
import uuid
from collections.abc import Callable, Mapping
from contextlib import aclosing
from dataclasses import replace
from datetime import datetime
from typing import Any

from grounded_agent.agents.history import WAITING, turn_messages, unanswered_turn
from grounded_agent.agents.request import Request, ResumeOptions, State, new_request
from grounded_agent.errors import InvalidInputError, NotPausedError
from grounded_agent.guard.fallback import Fallback, failed_actions
from grounded_agent.storage.saved import as_stored, as_text
from grounded_agent.threads import run_in_thread_if
from grounded_agent.tools import AgentTool
from grounded_agent.tools.context import Decisions
from grounded_agent.tools.excerpts import cut_ahead, output_for_gatherer
from grounded_agent.types import (
    CapturedToolResult,
    ConversationMessage,
    DoneEvent,
    Reply,
    TextEvent,
    ToolCall,
    ToolOutput,
    ToolResult,
)
from grounded_agent.types.events import Events
from grounded_agent.types.large import is_large
from grounded_agent.types.messages import conversation_to_dict
from grounded_agent.types.reply import Paused

VERSION = 1
MAX_REMEMBERED = 100_000
NOT_APPROVED = "Error: This call was not run, as the user did not approve it."
NOT_WAITING = (
    "No such approval is waiting. It may have been answered, or dropped by a new question."
)

_resumed: dict[str, None] = {}
_resumed_lock = threading.Lock()


def paused_reply(request: Request, calls: list[ToolCall], state: State) -> Reply:
    """Return the reply of a loop that waits. Each agent around it wraps `state` in its own."""
    messages = [*turn_messages(request.question), ConversationMessage("assistant", WAITING)]
    return Reply(text="", outcome="paused", messages=messages, approvals=calls, paused=state)


async def serialize_pause(request: Request, reply: Reply, agent_ids: list[str]) -> Reply:
    """Add to a paused reply all that another process needs to resume it, as plain JSON."""
    context = request.context
    results = list(context.provenance.results)
    whole = {
        "version": VERSION,
        "id": uuid.uuid4().hex,
        "agents": agent_ids,
        "user_id": context.tool_context.user_id,
        "session_id": context.tool_context.session_id,
        "question": request.question,
        "now": context.now and context.now.isoformat(),
        "calls": [call.block()["tool_call"] for call in reply.approvals],
        "pauses": context.provenance.pauses + 1,
        "call_ids": sorted(context.call_ids),
        "history": conversation_to_dict(request.history),
        "state": reply.paused,
    }
    paused = await run_in_thread_if(
        is_large([whole, results]),
        lambda: as_stored(whole | {"results": [result.to_dict() for result in results]}),
    )
    steps = [(ToolCall(r.name, r.arguments, r.id), output_for_gatherer(r)) for r in results]
    steps += [
        (replace(call, summary=None), ToolOutput(call.id, call.name, NOT_APPROVED, True))
        for call in reply.approvals
    ]
    messages = unanswered_turn(request.question, steps, WAITING)
    return replace(reply, messages=messages, tools=results, paused=paused)


def undecided(paused: Paused, decisions: Decisions) -> list[ToolCall]:
    """Return the waiting calls that the user has not yet answered."""
    return [ToolCall(**call) for call in paused["calls"] if call["id"] not in decisions]


def read_pause(
    paused: Paused,
    decisions: Decisions | bool,
    options: ResumeOptions,
    *,
    agent_name: str,
    agent_ids: list[str],
    tools: Mapping[str, AgentTool],
) -> Request:
    """Return the request that goes on with a paused turn, if it is this user's and this agent's."""
    if not isinstance(paused, Mapping) or "version" not in paused:
        raise InvalidInputError("paused must be the `paused` of a reply or an approval event.")
    if paused["version"] != VERSION:
        raise InvalidInputError("This turn was paused by a newer release. Upgrade grounded-agent.")
    try:
        paused = as_stored(paused)  # the turn changes its own copy
        ids = {name: paused[name] for name in ("user_id", "session_id")}
        if any(as_text(options.get(name, id)) != as_text(id) for name, id in ids.items()):
            raise NotPausedError(NOT_WAITING)
        if paused["agents"] != agent_ids:
            raise NotPausedError(f"This turn was not paused by {agent_name} as it is set up now.")
        now = options.get("now") or (paused["now"] and datetime.fromisoformat(paused["now"]))
        given: Any = {**ids, **options, "now": now, "history": paused["history"]}
        request = new_request(paused["question"], **given)
        provenance = request.context.provenance
        provenance.results += [_restored(result, tools) for result in paused["results"]]
        provenance.pauses = paused["pauses"]
        answers = _answers(decisions, [call["id"] for call in paused["calls"]])
        context = request.context._replace(decisions=answers, call_ids=set(paused["call_ids"]))
        return request._replace(context=context, resumed=paused["state"])
    except (KeyError, TypeError) as error:
        raise InvalidInputError(f"The paused turn is damaged: {error!r}.") from error


def _restored(data: dict[str, Any], tools: Mapping[str, AgentTool]) -> CapturedToolResult:
    result = cut_ahead(CapturedToolResult.from_dict(data))
    tool = tools.get(result.name)
    if tool and result.error is None and not isinstance(result.result, ToolResult):
        result.result = tool.restored(result.result)
    return result


def _answers(decisions: Decisions | bool, ids: list[str]) -> Decisions:
    answers = dict.fromkeys(ids, decisions) if isinstance(decisions, bool) else decisions
    # Strictly, since the string "no" would count as true.
    if not isinstance(answers, Mapping) or not all(isinstance(a, bool) for a in answers.values()):
        raise InvalidInputError("decisions must be True, False, or a dict of those by call id.")
    if answers.keys() != set(ids):
        raise InvalidInputError(f"decisions must answer exactly these calls: {', '.join(ids)}.")
    return dict(answers)


def claim_in_process(paused: Paused) -> None:
    """Mark a pause as resumed, or raise if this process has resumed it before."""
    with _resumed_lock:
        if paused["id"] in _resumed:
            raise NotPausedError(NOT_WAITING)
        _resumed[paused["id"]] = None
        if len(_resumed) > MAX_REMEMBERED:
            del _resumed[next(iter(_resumed))]


async def with_failed_action_reply(events: Events, words: Callable[[], Fallback]) -> Events:
    """Pass an agent's events on, with fixed words as its reply if an action was not done."""
    has_error = False
    held: list[TextEvent] = []
    async with aclosing(events):
        async for event in events:
            if event.type == "tool_result":
                has_error = has_error or bool(failed_actions([event.result]))
            elif event.type == "text" and has_error:
                held.append(event)
                continue
            elif event.type == "done" and not event.reply.approvals:
                if failed_actions(event.reply.tools):
                    text = words().for_failed_action(event.reply.tools)
                    held, event = [TextEvent(text)], DoneEvent(_with_text(event.reply, text))
                for piece in held:
                    yield piece
            yield event


def _with_text(reply: Reply, text: str) -> Reply:
    messages = [*reply.messages[:-1], ConversationMessage("assistant", text)]
    return replace(
        reply,
        text=text,
        messages=messages,
        outcome="fallback",
        claims=[],
        doubts=[],
        truncated=False,
    )
