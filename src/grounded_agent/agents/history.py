"""Reading a caller's history, and writing a turn's, as messages that every provider accepts."""

import math
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from grounded_agent.errors import InvalidInputError
from grounded_agent.storage.saved import UNFINISHED
from grounded_agent.tools.excerpts import output_for_gatherer
from grounded_agent.types import (
    CapturedToolResult,
    ConversationMessage,
    Reply,
    ToolCall,
    ToolOutput,
)
from grounded_agent.types.feeds import ShownFeed, ShownResult
from grounded_agent.types.messages import Block, call_ids_in, sendable, turns_of

History = Iterable[ConversationMessage | Mapping[str, Any]]

# Some providers refuse a conversation that the assistant opens.
OPENING = "(The conversation begins.)"
# The last words of a paused turn.
WAITING = "This needs your approval, and has not been done."
CUT_MARK = " …"


def read_history(history: History | None) -> list[ConversationMessage]:
    """Validate and copy a history. A call or an output that has lost its other half is dropped."""
    if isinstance(history, str | Mapping) or not isinstance(history, Iterable | None):
        raise InvalidInputError(f"history must be a list, not {type(history).__name__}.")
    messages = []
    for number, entry in enumerate(history or ()):
        try:
            messages.append(_read_message(entry))
        except (TypeError, ValueError) as error:
            raise InvalidInputError(f"history[{number}] cannot be read: {error}") from error
    if any("text" not in block for message in messages for block in message.content):
        messages = list(_paired(_without_resumed(messages)))
        _make_ids_unique(messages)
    return _opened_by_user([message for message in messages if message.content])


def last_turns(messages: Sequence[ConversationMessage], count: int) -> list[ConversationMessage]:
    """Return at most `count` whole turns from the end of a history.

    The cut moves a quarter of the count at a time, as each move voids the provider's cache.
    """
    turns, stride = turns_of(messages), max(1, count // 4)
    first = math.ceil(max(0, len(turns) - count) / stride) * stride
    return [message for turn in turns[first:] for message in turn]


def with_calls_to(
    tools: Container[str], messages: Sequence[ConversationMessage]
) -> list[ConversationMessage]:
    """Return the messages without the calls to any other tool, or their outputs."""
    kept = [
        ConversationMessage(
            m.role,
            [b for b in m.content if "tool_call" not in b or b["tool_call"]["name"] in tools],
        )
        for m in messages
    ]
    return [message for message in _paired(kept) if message.content]


def with_outputs_of(
    tools: Container[str], messages: Sequence[ConversationMessage]
) -> list[ConversationMessage]:
    """Blank the outputs of all other tools, which hold what another agent's curator left out."""

    def seen(block: Block) -> Block:
        if (output := block.get("tool_output")) and output["name"] not in tools:
            return {"tool_output": output | {"content": "(Another agent has read this.)"}}
        return block

    return [ConversationMessage(m.role, [seen(block) for block in m.content]) for m in messages]


def turn_messages(question: str, *steps: Sequence[CapturedToolResult]) -> list[ConversationMessage]:
    """Return a turn's question, and the calls and outputs of each step, for the history."""
    messages = [ConversationMessage("user", question)]
    for results in filter(None, steps):
        calls = [ToolCall(result.name, result.arguments, result.id) for result in results]
        messages += _step_messages(calls, map(output_for_gatherer, results))
    return messages


def unanswered_turn(
    question: str, steps: Sequence[tuple[ToolCall, ToolOutput]], last_words: str
) -> list[ConversationMessage]:
    """Return the messages of a turn that stopped after these calls, with no reply."""
    between = _step_messages(*zip(*steps, strict=True)) if steps else []
    return [
        ConversationMessage("user", question),
        *between,
        ConversationMessage("assistant", last_words),
    ]


def cut_short(text: str) -> str:
    """Return the last words of a turn of whose reply the user got only `text`."""
    return text.rstrip() + CUT_MARK if text.strip() else UNFINISHED


def with_messages(
    reply: Reply, steps: Sequence[ConversationMessage], shown: ShownFeed | None
) -> Reply:
    """Give a reply its messages: the steps, with the feed beside the last outputs, and its text."""
    messages = [message.without("feed") for message in steps]
    if shown and messages[-1].tool_outputs:
        messages[-1].content.append(shown.block())
    answer = ConversationMessage("assistant", reply.text, truncated=reply.truncated)
    return replace(reply, messages=[*messages, answer])


def _step_messages(
    calls: Iterable[ToolCall], outputs: Iterable[ToolOutput]
) -> list[ConversationMessage]:
    return [
        ConversationMessage("assistant", [call.block() for call in calls]),
        ConversationMessage("user", [output.block() for output in outputs]),
    ]


def _read_message(entry: Any) -> ConversationMessage:
    if isinstance(entry, ConversationMessage):
        entry = vars(entry)
    if not (isinstance(entry, (dict, Mapping)) and "role" in entry and "content" in entry):
        raise TypeError("it must be a ConversationMessage, or a dict with role and content.")
    role = getattr(entry["role"], "value", entry["role"])
    if role not in ("user", "assistant"):
        raise ValueError(
            f'its role is {role!r}, not "user" or "assistant". A system prompt goes in '
            "`instructions`, and tool results come with `reply.messages`."
        )
    content = entry["content"] or []
    if isinstance(content, str):
        return ConversationMessage(role, sendable(content) if content.strip() else [])
    blocks = [content] if isinstance(content, Mapping) else content
    read = [_read_block(block, role) for block in blocks]
    return ConversationMessage(role, [block for block in read if block.get("text", "-").strip()])


def _read_block(block: Any, role: str) -> Block:
    match block:
        case {"tool_call": {"name": str(), "id": str(), "arguments": dict()} as call} if (
            role == "assistant"
        ):
            return ToolCall(**call).block()
        case {"tool_output": {"content": str()} as output} if role == "user":
            return ToolOutput(**output).block()
        case {"feed": {"results": list(results), "text": str(text)}} if role == "user":
            if all(
                isinstance(r, dict) and ShownResult.__required_keys__ <= r.keys() for r in results
            ):
                return ShownFeed([result.copy() for result in results], text).block()
        case {"exchange": {"agent": str(agent), "messages": list(messages)}} if role == "user":
            return {"exchange": {"agent": agent, "messages": messages}}
        case str(text) | {"text": str(text)} | object(text=str(text)):
            return {"text": sendable(text)}
    raise ValueError(f"{repr(block)[:80]} is not text, or a call or output from `reply.messages`.")


def _without_resumed(messages: list[ConversationMessage]) -> list[ConversationMessage]:
    """Drop a paused turn if the caller also appended its resumption, which repeats it."""
    kept: list[ConversationMessage] = []
    for turn, following in pairwise([*turns_of(messages), []]):
        waited = call_ids_in(turn[1:2]) if len(turn) > 2 and turn[-1].text == WAITING else []
        is_resumed = waited and waited[-1] in call_ids_in(following)
        if not (is_resumed and turn[0].text == following[0].text):
            kept += turn
    return kept


def _paired(messages: list[ConversationMessage]) -> Iterator[ConversationMessage]:
    edge = ConversationMessage("user")
    for before, message, after in zip([edge, *messages], messages, [*messages[1:], edge]):  # noqa: B905
        kind, other, neighbour = (
            ("tool_output", "tool_call", before)
            if message.role == "user"
            else ("tool_call", "tool_output", after)
        )
        whole = {block[other]["id"] for block in neighbour.content if other in block}
        kept = [b for b in message.content if kind not in b or b[kind]["id"] in whole]
        if not any("tool_output" in block for block in kept):
            kept = [block for block in kept if "feed" not in block]
        yield ConversationMessage(message.role, kept)


def _make_ids_unique(messages: list[ConversationMessage]) -> None:
    """Rename repeated call ids. Some servers number the calls of each turn from zero."""
    taken: set[str] = set()
    renamed: dict[str, str] = {}
    for block in (block for message in messages for block in message.content):
        if call := block.get("tool_call"):
            usable = ToolCall(**call).storable(taken)
            renamed[call["id"]] = usable.id
            taken.add(usable.id)
            block.update(usable.block())
        elif output := block.get("tool_output"):
            output["id"] = renamed[output["id"]]
        elif feed := block.get("feed"):
            for result in feed["results"]:
                result["id"] = renamed.get(result["id"], result["id"])


def _opened_by_user(messages: list[ConversationMessage]) -> list[ConversationMessage]:
    if messages and messages[0].role == "assistant":
        return [ConversationMessage("user", OPENING), *messages]
    return messages
