"""A turn that waits for the user's yes: its JSON, its resumption, and the words for a no."""

import threading
import uuid
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from datetime import datetime
from typing import Any, Unpack

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.history import WAITING
from grounded_agent.agents.parts import agents_within, tools_within
from grounded_agent.agents.turn import ResumeOptions, State, Turn, new_turn
from grounded_agent.errors import InvalidInputError, NotPausedError
from grounded_agent.grounding.fallback import Fallback
from grounded_agent.storage.rows import as_stored, as_text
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


def pausing(turn: Turn, calls: list[ToolCall], state: State) -> Reply:
    """An inner agent's reply. Each agent around it wraps `state` in its own."""
    messages = [*turn.steps(), ConversationMessage("assistant", WAITING)]
    return Reply(text="", outcome="paused", messages=messages, approvals=calls, paused=state)


async def sealed(agent: Agent, turn: Turn, reply: Reply) -> Reply:
    """With all that another process needs, and the history of a turn that ends here."""
    results = list(turn.provenance.results)
    whole = {
        "version": VERSION,
        "id": uuid.uuid4().hex,
        "agents": [inner.id for inner in agents_within(agent)],
        "user_id": turn.tool_context.user_id,
        "session_id": turn.tool_context.session_id,
        "question": turn.question,
        "now": turn.now and turn.now.isoformat(),
        "calls": [call.block()["tool_call"] for call in reply.approvals],
        "pauses": turn.provenance.pauses + 1,
        "call_ids": sorted(turn.call_ids),
        "history": conversation_to_dict(turn.history),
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
    messages = without_reply(turn.question, steps, WAITING)
    return replace(reply, messages=messages, tools=results, paused=paused)


def undecided(paused: Paused, decisions: Decisions) -> list[ToolCall]:
    return [ToolCall(**call) for call in paused["calls"] if call["id"] not in decisions]


def without_reply(
    question: str, steps: Sequence[tuple[ToolCall, ToolOutput]], last_words: str
) -> list[ConversationMessage]:
    """A turn that stopped after these calls, as a history that every provider accepts."""
    calls = ConversationMessage("assistant", [call.block() for call, _ in steps])
    outputs = ConversationMessage("user", [output.block() for _, output in steps])
    between = [calls, outputs] if steps else []
    return [
        ConversationMessage("user", question),
        *between,
        ConversationMessage("assistant", last_words),
    ]


async def resumed_turn(
    agent: Agent, paused: Paused, decisions: Decisions | bool, **options: Unpack[ResumeOptions]
) -> Turn:
    return await run_in_thread_if(
        is_large(paused), lambda: _resumed_turn(agent, paused, decisions, **options)
    )


def _resumed_turn(
    agent: Agent, paused: Paused, decisions: Decisions | bool, **options: Unpack[ResumeOptions]
) -> Turn:
    if not isinstance(paused, Mapping) or "version" not in paused:
        raise InvalidInputError("paused must be the `paused` of a reply or an approval event.")
    if paused["version"] != VERSION:
        raise InvalidInputError("This turn was paused by a newer release. Upgrade grounded-agent.")
    try:
        paused = as_stored(paused)  # the turn changes its own copy
        ids = {name: paused[name] for name in ("user_id", "session_id")}
        if any(as_text(options.get(name, id)) != as_text(id) for name, id in ids.items()):
            raise NotPausedError(NOT_WAITING)
        if paused["agents"] != [inner.id for inner in agents_within(agent)]:
            raise NotPausedError(f"This turn was not paused by {agent.name} as it is set up now.")
        now = options.get("now") or (paused["now"] and datetime.fromisoformat(paused["now"]))
        given: Any = {**ids, **options, "now": now, "history": paused["history"]}
        turn = new_turn(paused["question"], **given)
        tools = tools_within(agent)
        turn.provenance.results += [_restored(result, tools) for result in paused["results"]]
        turn.provenance.pauses = paused["pauses"]
        answers = _answers(decisions, [call["id"] for call in paused["calls"]])
        return turn._replace(
            resumed=paused["state"], decisions=answers, call_ids=set(paused["call_ids"])
        )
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
    with _resumed_lock:
        if paused["id"] in _resumed:
            raise NotPausedError(NOT_WAITING)
        _resumed[paused["id"]] = None
        if len(_resumed) > MAX_REMEMBERED:
            del _resumed[next(iter(_resumed))]


async def with_fixed_words(events: Events, words: Fallback) -> Events:
    """No model is trusted to say that a call which needed approval was not done."""
    is_in_doubt = False
    held: list[TextEvent] = []
    async with aclosing(events):
        async for event in events:
            if event.type == "tool_result" and event.result.approval and event.result.error:
                is_in_doubt = True
            elif event.type == "text" and is_in_doubt:
                held.append(event)
                continue
            elif event.type == "done" and not event.reply.approvals:
                if text := words.undone(event.reply.tools):
                    held, event = [TextEvent(text)], DoneEvent(_saying(event.reply, text))
                for piece in held:
                    yield piece
            yield event


def _saying(reply: Reply, text: str) -> Reply:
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
