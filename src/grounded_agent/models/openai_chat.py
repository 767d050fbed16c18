"""Chat Completions, as OpenAI and the many compatible servers speak it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from grounded_agent.models.failures import refusal, reported_failure
from grounded_agent.models.model import Deltas, ModelRequest, ModelResponse
from grounded_agent.models.openai import OpenAISdkModel
from grounded_agent.models.reading import ReplyReader, WireEvent
from grounded_agent.models.sse import END_OF_STREAM
from grounded_agent.models.think_tags import ThinkTagFilter
from grounded_agent.types import ConversationMessage, ToolCall, Usage
from grounded_agent.types.formats import openai_tool


class OpenAIChatModel(OpenAISdkModel):
    provider = "openai-chat"
    path = "/chat/completions"

    def stream(self, request: ModelRequest) -> Deltas:
        system = [{"role": "system", "content": request.system}] if request.system else []
        body = {"stream_options": {"include_usage": True}, **self._options(bool(request.tools))}
        body["messages"] = system + [wire for m in request.messages for wire in _wire_messages(m)]
        if request.tools:
            body["tools"] = [openai_tool(tool) for tool in request.tools]
            if request.must_answer:
                body["tool_choice"] = "none"
        return ChatReader(self.name).deltas(self._events(body), joined=request.is_held)


def _wire_messages(message: ConversationMessage) -> Iterator[dict[str, Any]]:
    if len(message.content) == 1 and message.content[0].get("text"):  # as most of a history is
        yield {"role": message.role, "content": message.content[0]["text"]}
        return
    for output in message.tool_outputs:
        yield {"role": "tool", "tool_call_id": output.id, "content": output.content}
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        for call in message.tool_calls
    ]
    if calls:
        yield {"role": "assistant", "content": message.text or None, "tool_calls": calls}
    elif message.text:
        yield {"role": message.role, "content": message.text}


@dataclass
class _GrowingCall:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""

    def continued_by(self, index: int | None, id: str, name: str, arguments: str) -> bool:
        """Servers leave out or repeat the index, the id and the name, so all three are weighed."""
        differs = (
            (index is not None and index != self.index)
            or (id and self.id and id != self.id)
            or (name and self.name and name != self.name)
        )
        starts_again = name and arguments.lstrip().startswith("{") and self._is_whole()
        return not (differs or starts_again)

    def _is_whole(self) -> bool:
        return bool(self.arguments.strip()) and not ToolCall.parse("", self.arguments).fault


class ChatReader(ReplyReader):
    def __init__(self, model: str) -> None:
        super().__init__(model)
        self._text = ThinkTagFilter()
        self._refusal = ""
        self._calls: list[_GrowingCall] = []
        self._finish_reason: str | None = None
        self._usage: dict[str, Any] = {}

    def read(self, event: WireEvent) -> str:
        if event.get("error") or event.get("object") == "error":
            raise reported_failure(self.model, event)
        self._usage = event.get("usage") or self._usage  # a running total, where it repeats
        choice = (event.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        self._refusal += delta.get("refusal") or ""
        for fragment in delta.get("tool_calls") or ():
            self._add(fragment)
        text = self._text.feed(delta.get("content") or "")
        self._finish_reason = choice.get("finish_reason") or self._finish_reason
        if self._finish_reason or event is END_OF_STREAM:
            self.finished = True
            text += self._text.close()
        return text

    def _add(self, fragment: dict[str, Any]) -> None:
        function = fragment.get("function") or {}
        index, id, name = (
            fragment.get("index"),
            fragment.get("id") or "",
            function.get("name") or "",
        )
        arguments = function.get("arguments") or ""
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments)
        begun = (c for c in reversed(self._calls) if c.continued_by(index, id, name, arguments))
        if (call := next(begun, None)) is None:
            self._calls.append(call := _GrowingCall(index))
        call.id, call.name = call.id or id, call.name or name
        call.arguments += arguments

    def response(self) -> ModelResponse:
        if self._refusal or self._finish_reason == "content_filter":
            raise refusal(self.model, self._refusal or "content_filter")
        if self._finish_reason in ("error", "abort"):
            raise reported_failure(self.model, f"it stopped with {self._finish_reason!r}")
        calls = [ToolCall.parse(c.name, c.arguments, c.id).block() for c in self._calls]
        details = self._usage.get("prompt_tokens_details") or {}
        return ModelResponse(
            ConversationMessage(
                "assistant",
                [{"text": self._text.released}, *calls],
                truncated=self._finish_reason == "length",
            ),
            Usage(
                input_tokens=self._usage.get("prompt_tokens") or 0,
                output_tokens=self._usage.get("completion_tokens") or 0,
                cache_read_tokens=details.get("cached_tokens") or 0,
                cache_write_tokens=details.get("cache_write_tokens") or 0,
            ),
        )
