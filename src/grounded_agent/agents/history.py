"""Reading a caller's history into messages that every provider accepts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from grounded_agent.errors import InvalidInputError
from grounded_agent.types import ConversationMessage, ToolCall, ToolOutput
from grounded_agent.types.feeds import Feed, ShownResult
from grounded_agent.types.messages import Block, sendable

History = Iterable[ConversationMessage | Mapping[str, Any]]

# Some providers refuse a conversation that the assistant opens.
OPENING = "(The conversation begins.)"


def read_history(history: History | None) -> list[ConversationMessage]:
    """Copy the history, less what a slice or a crash has left half: a call, or an output."""
    if isinstance(history, str | Mapping) or not isinstance(history, Iterable | None):
        raise InvalidInputError(f"history must be a list, not {type(history).__name__}.")
    messages = []
    for number, entry in enumerate(history or ()):
        try:
            messages.append(_read_message(entry))
        except (TypeError, ValueError) as error:
            raise InvalidInputError(f"history[{number}] cannot be read: {error}") from error
    whole = [message for message in _paired(messages) if message.content]
    _make_ids_unique(whole)
    return _opened_by_user(whole)


def last_turns(messages: Sequence[ConversationMessage], count: int) -> list[ConversationMessage]:
    """A turn starts at a question, so the cut never parts a call from its output."""
    starts = [i for i, m in enumerate(messages) if m.role == "user" and not m.tool_outputs]
    if len(starts) <= count:
        return list(messages)
    return list(messages[starts[-count] :]) if count else []


def text_only(messages: Sequence[ConversationMessage]) -> list[ConversationMessage]:
    """The questions and the replies, as an agent-squad program expects a history."""
    return [ConversationMessage(m.role, m.text) for m in messages if m.text and not m.tool_calls]


def _read_message(entry: Any) -> ConversationMessage:
    if isinstance(entry, ConversationMessage):
        entry = vars(entry)
    if not isinstance(entry, Mapping) or not {"role", "content"} <= entry.keys():
        raise TypeError("it must be a ConversationMessage, or a dict with role and content.")
    role = getattr(entry["role"], "value", entry["role"])
    if role not in ("user", "assistant"):
        raise ValueError(
            f'its role is {role!r}, not "user" or "assistant". A system prompt goes in '
            "`instructions`, and tool results come with `reply.messages`."
        )
    content = entry["content"] or []
    blocks = [content] if isinstance(content, str | Mapping) else content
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
                return Feed(results, text).block()
        case str(text) | {"text": str(text)} | object(text=str(text)):
            return {"text": sendable(text)}
    raise ValueError(f"{repr(block)[:80]} is not text, or a call or output from `reply.messages`.")


def _paired(messages: list[ConversationMessage]) -> Iterator[ConversationMessage]:
    edge = ConversationMessage("user")
    for before, message, after in zip([edge, *messages], messages, [*messages[1:], edge]):  # noqa: B905
        whole = {
            "tool_call": {output.id for output in after.tool_outputs},
            "tool_output": {call.id for call in before.tool_calls},
        }
        kept = ConversationMessage(
            message.role,
            [b for b in message.content if all(b[k]["id"] in whole[k] for k in whole if k in b)],
        )
        yield kept if kept.tool_outputs else kept.without("feed")


def _make_ids_unique(messages: list[ConversationMessage]) -> None:
    """A history may join turns that were run apart, and some servers number calls from zero."""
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


def _opened_by_user(messages: list[ConversationMessage]) -> list[ConversationMessage]:
    if messages and messages[0].role == "assistant":
        return [ConversationMessage("user", OPENING), *messages]
    return messages
