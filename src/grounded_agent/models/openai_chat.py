"""OpenAI's Chat Completions API, which many other servers also speak."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from grounded_agent.models.failures import BadCallError, refusal, reported_failure
from grounded_agent.models.model import Deltas, ModelRequest, ModelResponse
from grounded_agent.models.openai import OpenAISdkModel, read_usage
from grounded_agent.models.sdk import END_OF_STREAM
from grounded_agent.models.wire import ReplyReader, WireEvent, messages_for
from grounded_agent.models.workarounds import FOR_CHAT, INCLUDE_USAGE
from grounded_agent.types import ConversationMessage, ToolCall
from grounded_agent.types.formats import openai_tool
from grounded_agent.types.messages import Block

THINK_OPEN, THINK_CLOSE = "<think>", "</think>"

# The fields of a message that go back. Others, such as token ids and sources, only describe it.
SENT_BACK = re.compile("reasoning|thinking|thought|signature|encrypted|extra_content|specific")
# The fields of a reasoning part that come in pieces. Its other fields come whole, or repeat.
STREAMED = ("text", "summary", "thinking")


class OpenAIChatModel(OpenAISdkModel):
    provider = "openai-chat"
    path = "/chat/completions"
    workarounds = FOR_CHAT

    def stream(self, request: ModelRequest) -> Deltas:
        system = [{"role": "system", "content": request.system}] if request.system else []
        body = {"stream_options": INCLUDE_USAGE, **self._options(bool(request.tools))}
        body["messages"] = [*system, *_wire_messages(messages_for(self._source, request.messages))]
        if request.tools:
            body["tools"] = [openai_tool(tool) for tool in request.tools]
            if request.must_answer:
                body["tool_choice"] = "none"
        return ChatReader(self.name, self._source).deltas(self._events(body), request)


def _wire_messages(messages: Sequence[ConversationMessage]) -> Iterator[dict[str, Any]]:
    sent_ids: dict[str, str] = {}
    for message in messages:
        blocks = message.content
        if len(blocks) == 1 and len(blocks[0]) == 1 and blocks[0].get("text"):  # as most are
            yield {"role": message.role, "content": blocks[0]["text"]}
            continue
        for output in message.tool_outputs:
            id = sent_ids.get(output.id, output.id)
            yield {"role": "tool", "tool_call_id": id, "content": output.content}
        wire: dict[str, Any] = {"role": message.role, "content": message.text or None}
        for block in blocks:
            if "tool_call" in block:
                wire.setdefault("tool_calls", []).append(_wire_call(block, sent_ids))
            else:
                wire |= block.get("openai-chat", {})
        if message.text or "tool_calls" in wire:
            yield wire


def _wire_call(block: Block, sent_ids: dict[str, str]) -> dict[str, Any]:
    """Convert a call. It has the id that its server gave it, which some models read, if unique."""
    call, original = ToolCall(**block["tool_call"]), block.get("openai-chat", {})
    id = original.get("id")
    sent_ids[call.id] = id if id and id not in sent_ids.values() else call.id
    function = {"name": call.name, "arguments": json.dumps(call.arguments)}
    return {**original, "id": sent_ids[call.id], "type": "function", "function": function}


@dataclass
class _PartialCall:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    others: dict[str, Any] = field(default_factory=dict)
    """What else the server sent with it, such as a signature."""

    def continued_by(self, index: int | None, id: str, name: str, arguments: str) -> bool:
        """Whether a fragment belongs to this call. Servers omit or repeat index, id and name."""
        differs = (
            (index is not None and index != self.index)
            or (id and self.id and id != self.id)
            or (name and self.name and name != self.name)
        )
        starts_again = name and arguments.lstrip().startswith("{") and self._is_whole()
        return not (differs or starts_again)

    def _is_whole(self) -> bool:
        return bool(self.arguments.strip()) and not ToolCall.parse("", self.arguments).fault

    def block(self) -> Block:
        call = ToolCall.parse(self.name, self.arguments, self.id)
        return call.block() | {"openai-chat": {**self.others, "id": self.id}}


class ChatReader(ReplyReader):
    def __init__(self, model: str, source: str = "") -> None:
        super().__init__(model, source)
        self._text = ThinkTagFilter()
        self._content = ""
        self._parts: list[dict[str, Any]] = []
        self._reasoning: dict[str, Any] = {}
        self._refusal = ""
        self._calls: list[_PartialCall] = []
        self._finish_reason = ""
        self._usage: dict[str, Any] = {}

    def read(self, event: WireEvent) -> str:
        if event.get("error") or event.get("object") == "error":
            raise reported_failure(self.model, event)
        choice = (event.get("choices") or [{}])[0]
        usage = event.get("usage") or (event.get("x_groq") or choice).get("usage")
        self._usage = usage or self._usage  # a running total, where it repeats
        text = self._text.feed(self._read_delta(choice.get("delta") or {}))
        if choice.get("finish_reason"):
            self._finish(choice)
        if self._finish_reason or event is END_OF_STREAM:
            self.finished = True
            text += self._text.close()
        return text

    def _read_delta(self, delta: dict[str, Any]) -> str:
        for name, piece in delta.items():
            if name == "content" or piece is None:
                continue
            if name == "tool_calls":
                for fragment in piece or ():
                    self._add(fragment)
            elif name == "refusal":
                self._refusal += piece or ""
            elif SENT_BACK.search(name):
                self._reasoning[name] = _extended(self._reasoning.get(name), piece)
        content = delta.get("content") or ""
        if isinstance(content, list):
            if self._content and not self._parts:
                self._parts = [{"type": "text", "text": self._content}]
            self._parts = _extended(self._parts, content)
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        elif self._parts and content:
            self._parts = _extended(self._parts, [{"type": "text", "text": content}])
        self._content += content
        return content

    def _finish(self, choice: dict[str, Any]) -> None:
        self._finish_reason = choice["finish_reason"]
        reasons = f"{self._finish_reason} {choice.get('native_finish_reason')}"
        if "malformed_function_call" in reasons.lower():
            self.bad_call = BadCallError(self.model, "MALFORMED_FUNCTION_CALL")
        elif choice.get("error"):
            raise reported_failure(self.model, choice)

    def _add(self, fragment: dict[str, Any]) -> None:
        function = fragment.get("function") or {}
        index, id = fragment.get("index"), fragment.get("id") or ""
        name, arguments = function.get("name") or "", function.get("arguments") or ""
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments)
        begun = (c for c in reversed(self._calls) if c.continued_by(index, id, name, arguments))
        if (call := next(begun, None)) is None:
            self._calls.append(call := _PartialCall(index))
        call.id, call.name = call.id or id, call.name or name
        call.arguments += arguments
        for key in fragment.keys() - {"index", "id", "type", "function"}:
            call.others = _updated(call.others, {key: fragment[key]})

    def response(self) -> ModelResponse:
        reason = self._finish_reason
        if self._refusal or reason.startswith("content_filter"):
            raise refusal(self.model, self._refusal or reason)
        if reason in ("error", "abort", "insufficient_system_resource") and not self.bad_call:
            raise reported_failure(self.model, f"it stopped with {reason!r}")
        said: Block = {"text": self._text.released}
        if any(part.get("type") != "text" for part in self._parts):
            self._reasoning["content"] = self._parts
        elif self._content.lstrip().startswith(THINK_OPEN):
            self._reasoning["content"] = self._content
        if self._reasoning:
            said["openai-chat"] = self._reasoning
        blocks = [said, *(call.block() for call in self._calls)]
        return ModelResponse(
            ConversationMessage(
                "assistant", blocks, truncated=reason in ("length", "model_length")
            ),
            read_usage(self._usage),
        )


def _extended(whole: Any, piece: Any) -> Any:
    """Add a delta's piece to a field, which then is as a reply that was not streamed has it."""
    if isinstance(piece, str) and isinstance(whole, str):
        return whole + piece
    if not isinstance(piece, list):
        return _updated(whole, piece)
    parts = whole if isinstance(whole, list) else []
    for part in piece:
        if parts and _continues(parts[-1], part):
            joined = {k: _extended(parts[-1].get(k), part[k]) for k in STREAMED if k in part}
            parts[-1] = _updated(parts[-1], part) | joined
        else:
            parts.append(part)
    return parts


def _continues(last: Any, part: Any) -> bool:
    """Whether a part is more of the last one. A signature holds only for the whole of its text."""
    if not (isinstance(last, dict) and isinstance(part, dict)) or "data" in last or "data" in part:
        return False
    if last.get("signature") and (
        any(map(part.get, STREAMED)) or part.get("signature") not in (None, "", last["signature"])
    ):
        return False
    known = (key for key in ("type", "index", "id") if None not in (last.get(key), part.get(key)))
    is_streamed = not last.keys().isdisjoint((*STREAMED, "signature"))
    return is_streamed and all(last[key] == part[key] for key in known)


def _updated(old: Any, new: Any) -> Any:
    """Merge values that come whole. An empty one replaces nothing."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {k: _updated(old.get(k), v) for k, v in new.items() if v is not None}
    return old if old is not None and new in (None, "") else new


class ThinkTagFilter:
    """Drops the `<think>` block that some servers start with, and the space around it."""

    def __init__(self) -> None:
        self.released = ""
        self._held = ""
        self._thinking = False

    def feed(self, chunk: str) -> str:
        """Return the text that is safe to show. A chunk may end inside a tag."""
        if self.released:
            return self._release(chunk)
        self._held += chunk
        while True:
            if self._thinking:
                if THINK_CLOSE not in self._held:
                    self._held = self._held[-len(THINK_CLOSE) :]
                    return ""
                self._held, self._thinking = self._held.partition(THINK_CLOSE)[2], False
            self._held = self._held.lstrip()
            if not self._held.startswith(THINK_OPEN):
                return "" if THINK_OPEN.startswith(self._held) else self.close()
            self._held, self._thinking = self._held.removeprefix(THINK_OPEN), True

    def close(self) -> str:
        """Release what only looked like the start of a tag."""
        held, self._held = self._held, ""
        return "" if self._thinking else self._release(held)

    def _release(self, text: str) -> str:
        self.released += text
        return text
