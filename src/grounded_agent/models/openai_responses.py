"""OpenAI's Responses API."""

import json
from typing import Any

from grounded_agent.models.failures import refusal, reported_failure
from grounded_agent.models.model import Deltas, ModelRequest, ModelResponse
from grounded_agent.models.openai import OpenAISdkModel
from grounded_agent.models.reading import ReplyReader, WireEvent
from grounded_agent.types import ConversationMessage, ToolCall, ToolOutput, Usage
from grounded_agent.types.messages import Block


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
