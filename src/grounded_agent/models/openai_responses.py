"""OpenAI's Responses API."""

import json
from typing import Any

from grounded_agent.models.failures import refusal, reported_failure
from grounded_agent.models.model import Deltas, ModelRequest, ModelResponse
from grounded_agent.models.openai import OpenAISdkModel, read_usage
from grounded_agent.models.wire import ReplyReader, WireEvent, messages_for
from grounded_agent.models.workarounds import FOR_RESPONSES, INCLUDE_REASONING
from grounded_agent.types import ConversationMessage, ToolCall, ToolOutput
from grounded_agent.types.messages import Block

Item = dict[str, Any]


class OpenAIResponsesModel(OpenAISdkModel):
    provider = "openai-responses"
    path = "/responses"
    workarounds = FOR_RESPONSES

    def stream(self, request: ModelRequest) -> Deltas:
        # Unless told not to, OpenAI keeps each conversation for 30 days.
        body = {"store": False, **self._options(bool(request.tools))}
        messages = messages_for(self._source, request.messages)
        if body["store"] is False:
            body.setdefault("include", INCLUDE_REASONING)
            messages = [m.without_provider_data() if _needs_store(m) else m for m in messages]
        items = (_item(m.role, block) for m in messages for block in m.content)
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
        return ResponsesReader(self.name, self._source).deltas(self._events(body), request)


def _needs_store(message: ConversationMessage) -> bool:
    """Whether its reasoning is only an id. Without that item, its calls' ids are refused too."""
    return any(
        item["type"] == "reasoning" and not (item.get("encrypted_content") or item.get("content"))
        for block in message.content
        if (item := block.get("openai"))
    )


def _item(role: str, block: Block) -> Item:
    original: Item = block.get("openai", {})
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
    def __init__(self, model: str, source: str) -> None:
        super().__init__(model, source)
        self._items: dict[object, Item] = {}
        self._in_commentary = False
        self._final: dict[str, Any] = {}

    def read(self, event: WireEvent) -> str:
        match event.get("type", "error"):
            case "response.output_item.added":
                self._in_commentary = _is_commentary(event["item"])
            case "response.output_text.delta" if not self._in_commentary:
                return event["delta"] or ""
            case "response.output_item.done":
                self._items[_key(event["item"]) or len(self._items)] = event["item"]
            case "response.completed" | "response.incomplete" | "response.failed":
                self._final = event["response"]
                self.finished = True
                if self._final.get("error"):
                    raise reported_failure(self.model, self._final)
            case "error":
                raise reported_failure(self.model, event)
        return ""

    def response(self) -> ModelResponse:
        status = self._final.get("status") or "completed"
        if status not in ("completed", "incomplete") and not self.bad_call:
            raise reported_failure(self.model, status)
        if (self._final.get("incomplete_details") or {}).get("reason") == "content_filter":
            raise refusal(self.model, "content_filter")
        blocks = [self._our_block(item) for item in self._output()]
        return ModelResponse(
            ConversationMessage("assistant", blocks, truncated=status == "incomplete"),
            read_usage(self._final.get("usage") or {}),
        )

    def _output(self) -> list[Item]:
        """Merge the streamed items with those of the final event. Either may leave some out.

        The longer list says which there are, since some servers give an item a new id at the end.
        """
        done, final = list(self._items.values()), self._final.get("output") or []
        copies: dict[object, Item] = {key: item for item in final if (key := _key(item))}
        merged = []
        for item in final if len(final) >= len(done) else done:
            streamed = self._items.get(_key(item), item)
            given = {name: value for name, value in streamed.items() if value is not None}
            merged.append(streamed | copies.get(_key(item), {}) | given)
        return merged

    def _our_block(self, item: Item) -> Block:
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


def _key(item: Item) -> tuple[str, str] | None:
    id = item.get("call_id") or item.get("id")
    return (item["type"], id) if id else None


def _is_commentary(item: Item) -> bool:
    return item.get("phase") == "commentary"
