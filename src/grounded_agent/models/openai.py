"""OpenAI's two APIs: Chat Completions, which many other servers also speak, and Responses."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from grounded_agent.errors import ModelAuthenticationError
from grounded_agent.extras import import_extra
from grounded_agent.models.failures import refusal, reported_failure
from grounded_agent.models.model import Deltas, ModelRequest, ModelResponse
from grounded_agent.models.sdk import END_OF_STREAM, SdkModel
from grounded_agent.models.wire import ReplyReader, WireEvent
from grounded_agent.types import ConversationMessage, ToolCall, ToolOutput, Usage
from grounded_agent.types.formats import openai_tool
from grounded_agent.types.messages import Block

THINK_OPEN, THINK_CLOSE = "<think>", "</think>"


def is_openai_itself(base_url: object = None) -> bool:
    url = str(base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com")
    return bool(re.match(r"https://([\w-]+\.)*api\.openai\.com(:443)?(/|$)", url))


class OpenAISdkModel(SdkModel):
    request_options = {"security": {"bearer_auth": True}}  # noqa: RUF012 - never the admin key

    def _new_client(self) -> Any:
        sdk = import_extra("openai", "openai")
        key = self._api_key or os.environ.get("OPENAI_API_KEY")
        if not key and is_openai_itself(self._base_url):
            raise ModelAuthenticationError(f"{self.name} needs a key. Set OPENAI_API_KEY.")
        # Many compatible servers take no key, but the SDK insists on one.
        return sdk.AsyncOpenAI(
            api_key=key or "unused",
            base_url=self._base_url,
            http_client=self._http_client(sdk, "openai"),
        )

    def _options(self, with_tools: bool) -> dict[str, Any]:
        """Return the options. Those about tools are refused without any, as when presenting."""
        dropped = () if with_tools else ("tool_choice", "parallel_tool_calls")
        return {key: value for key, value in self.options.items() if key not in dropped}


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
class _PartialCall:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""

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


class ChatReader(ReplyReader):
    def __init__(self, model: str) -> None:
        super().__init__(model)
        self._text = ThinkTagFilter()
        self._refusal = ""
        self._calls: list[_PartialCall] = []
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
        index, id = fragment.get("index"), fragment.get("id") or ""
        name, arguments = function.get("name") or "", function.get("arguments") or ""
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments)
        begun = (c for c in reversed(self._calls) if c.continued_by(index, id, name, arguments))
        if (call := next(begun, None)) is None:
            self._calls.append(call := _PartialCall(index))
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


class OpenAIResponsesModel(OpenAISdkModel):
    provider = "openai-responses"
    path = "/responses"

    def stream(self, request: ModelRequest) -> Deltas:
        # Unless told not to, OpenAI keeps each conversation for 30 days.
        body = {"store": False, **self._options(bool(request.tools))}
        items = (_item(m.role, block) for m in request.messages for block in m.content)
        body["input"] = [item for item in items if item]
        if request.system:
            body["instructions"] = request.system
        if request.tools:
            # Strict mode refuses a schema that has an optional parameter.
            body["tools"] = [
                {"type": "function", **vars(t), "strict": False} for t in request.tools
            ]
            if request.must_answer:
                body["tool_choice"] = "none"
        return ResponsesReader(self.name).deltas(self._events(body), joined=request.is_held)


def _item(role: str, block: Block) -> dict[str, Any]:
    original: dict[str, Any] = block.get("openai", {})
    if "tool_call" in block:
        call = ToolCall(**block["tool_call"])
        ours = {"type": "function_call", "call_id": call.id, "name": call.name}
        return {"arguments": json.dumps(call.arguments), **original, **ours}
    if "tool_output" in block:
        output = ToolOutput(**block["tool_output"])
        return {"type": "function_call_output", "call_id": output.id, "output": output.content}
    if original or not block.get("text"):
        return original
    return {"type": "message", "role": role, "content": block["text"]}


class ResponsesReader(ReplyReader):
    def __init__(self, model: str) -> None:
        super().__init__(model)
        self._items: list[dict[str, Any]] = []
        self._in_commentary = False
        self._final: dict[str, Any] = {}

    def read(self, event: WireEvent) -> str:
        match event.get("type", "error"):
            case "response.output_item.added":
                self._in_commentary = _is_commentary(event["item"])
            case "response.output_text.delta" if not self._in_commentary:
                return event["delta"] or ""
            case "response.output_item.done":
                self._items.append(event["item"])
            case "response.completed" | "response.incomplete" | "response.failed":
                self._final = event["response"]
                self.finished = True
            case "error":
                raise reported_failure(self.model, event)
        return ""

    def response(self) -> ModelResponse:
        status = self._final.get("status") or "completed"
        if status not in ("completed", "incomplete"):
            raise reported_failure(self.model, self._final.get("error") or status)
        if (self._final.get("incomplete_details") or {}).get("reason") == "content_filter":
            raise refusal(self.model, "content_filter")
        # An item that the token limit cut short may appear in the final event alone.
        items = self._items + (self._final.get("output") or [])[len(self._items) :]
        usage = self._final.get("usage") or {}
        details = usage.get("input_tokens_details") or {}
        return ModelResponse(
            ConversationMessage(
                "assistant",
                [self._our_block(item) for item in items],
                truncated=status == "incomplete",
            ),
            Usage(
                input_tokens=usage.get("input_tokens") or 0,
                output_tokens=usage.get("output_tokens") or 0,
                cache_read_tokens=details.get("cached_tokens") or 0,
                cache_write_tokens=details.get("cache_write_tokens") or 0,
            ),
        )

    def _our_block(self, item: dict[str, Any]) -> Block:
        block: Block = {"openai": item}
        if item["type"] == "function_call":
            call_id = item.get("call_id") or ""
            return block | ToolCall.parse(item["name"], item.get("arguments"), call_id).block()
        if item["type"] == "message" and not _is_commentary(item):
            parts = item.get("content") or []
            if refused := [part["refusal"] for part in parts if part["type"] == "refusal"]:
                raise refusal(self.model, refused[0])
            block["text"] = "".join(part.get("text") or "" for part in parts)
        return block


def _is_commentary(item: dict[str, Any]) -> bool:
    return item.get("phase") == "commentary"
