"""The cases in a recording, which is one case, a conversation, or the saved turns of a session."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date, datetime
from functools import cache
from typing import Any

from grounded_agent.cli.logs.cases import Case, Conversation, Location, objects
from grounded_agent.cli.logs.messages import (
    asks_again,
    is_message,
    message_id,
    read_message,
    text_of,
)
from grounded_agent.errors import InvalidInputError
from grounded_agent.storage import SavedTurn
from grounded_agent.types import Claim

MAX_EARLIER_TURNS = 100
"""Of a saved session, as many as a squad gives its agent by default."""

_BAD_FORMAT = (
    'It is not a case with "reply", a conversation in the form of OpenAI, Anthropic, Bedrock, '
    "pydantic-ai, LangChain or grounded-agent, or spans in OTLP JSON."
)


def split_recordings(data: Any) -> list[Any]:
    """Return the recordings in a document, which holds either one or a list of them."""
    is_one = not isinstance(data, list) or any(is_message(d) or _is_turn(d) for d in data[:1])
    return [data] if is_one else data


def read_cases(data: Any, location: Location) -> Iterator[Case]:
    """Yield a case for each reply in a recording."""
    listed = data if isinstance(data, list) else [data]
    if any(map(_is_turn, listed[:1])):
        yield from saved_cases(map(_read_turn, listed), location)
        return
    data = {"messages": data} if isinstance(data, list) else data
    if not isinstance(data, dict):
        raise InvalidInputError(_BAD_FORMAT)
    name, today = str(data.get("id", "")), _parse_today(data.get("today"))
    if "reply" in data:
        if not isinstance(data["reply"], str):
            raise InvalidInputError('"reply" must be a string.')
        keys = ("question", "history", "prompt", "available_tools")
        options = {key: data[key] for key in keys if data.get(key)} | {"today": today}
        location = location._replace(name=name or location.name)
        yield Case(location, data["reply"], data.get("tools") or [], options)
        return
    request, response = (data.get(part, data) for part in ("request", "response"))
    messages = _messages(request, response)
    conversation = Conversation(request.get("tools"), today)
    conversation.add_text("system", text_of(request.get("system") or request.get("instructions")))
    for number, message in enumerate(messages, 1):
        if not isinstance(message, dict):
            raise InvalidInputError(f"Message {number} is not an object.")
        reply = read_message(message, conversation)
        if reply and not any(map(asks_again, messages[number : number + 1])):
            at = location._replace(name=f"{name} message {number}".strip())
            yield conversation.case(at, reply, message_id=message_id(message))


def _parse_today(given: Any) -> date | None:
    try:
        return None if not given else (date if len(given) <= 10 else datetime).fromisoformat(given)
    except (TypeError, ValueError):
        raise InvalidInputError(f'"today" is {given!r:.40}, and not like 2026-01-31.') from None


def _messages(request: Any, response: Any) -> list[Any]:
    """Return the messages of a recorded request, followed by those of its response."""
    if not isinstance(request, dict) or not isinstance(response, dict):
        raise InvalidInputError(_BAD_FORMAT)
    sent = request.get("messages", request.get("input", []))
    sent = [{"role": "user", "content": sent}] if isinstance(sent, str) else sent
    choices = [c.get("message") for c in objects(response.get("choices"))[:1]]
    answered = objects(response.get("output")) or choices or [response] * is_message(response)
    if not isinstance(sent, list) or not (sent or answered):
        raise InvalidInputError(_BAD_FORMAT)
    return [*sent, *answered]


def _is_turn(data: Any) -> bool:
    return isinstance(data, dict) and {"messages", "agent_id", "saved_at"} <= data.keys()


def _read_turn(data: Any) -> SavedTurn:
    try:
        turn = SavedTurn.from_dict(data)
        _ = turn.text  # it raises if a block has the wrong form
        return replace(turn, claims=_claims_reader()(data["claims"]))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InvalidInputError(f"It is not a whole saved turn: {error!r:.100}.") from None


@cache
def _claims_reader() -> Callable[[Any], list[Claim]]:
    """Return a function that checks the types in claims, since some are reported as they are."""
    from pydantic import TypeAdapter  # slow to load

    return TypeAdapter(list[Claim]).validate_python


def saved_cases(turns: Iterable[SavedTurn], location: Location) -> Iterator[Case]:
    """Yield a case for each turn of a session that has a model's reply."""
    recent: deque[SavedTurn] = deque(maxlen=MAX_EARLIER_TURNS + 1)
    for turn in turns:
        recent.append(turn)
        if turn.outcome in ("paused", "unfinished") or not turn.text:
            continue
        conversation = Conversation(today=turn.saved_at.date())
        for message in (m for one in recent if one.agent_id == turn.agent_id for m in one.messages):
            read_message({"role": message.role, "content": message.content}, conversation)
        calls = {str(tool["id"]) for tool in conversation.tools}
        settled = [claim for claim in turn.claims if not _can_be_redone(claim, calls)]
        at = location._replace(name=f"{location.name} turn {turn.id}".strip())
        yield conversation.case(at, turn.text, settled=settled)


def _can_be_redone(claim: Claim, calls: set[str]) -> bool:
    """Return whether its evidence is at hand. A turn is saved with no prompts and no workings."""
    if not claim.ok:
        return claim.rule != "judge"
    return not claim.working and all(source.call_id in calls for source in claim.sources)
