"""Anthropic's Messages API."""

from collections import defaultdict
from contextlib import aclosing
from typing import Any

from grounded_agent.errors import BadReplyError, ModelAuthenticationError
from grounded_agent.extras import import_extra
from grounded_agent.models.failures import one_line, refusal, reported_failure
from grounded_agent.models.model import Deltas, ModelRequest, ModelResponse
from grounded_agent.models.sdk import SdkModel
from grounded_agent.models.wire import ReplyReader, WireEvent, alternating, cache_breakpoints
from grounded_agent.types import ConversationMessage, ToolCall, ToolOutput, Usage
from grounded_agent.types.formats import anthropic_output, anthropic_tool
from grounded_agent.types.messages import Block

# The API wants a limit, and thinking counts towards it.
DEFAULT_MAX_TOKENS = 8192
MAX_PAUSES = 5
CACHED = {"cache_control": {"type": "ephemeral"}}


class AnthropicModel(SdkModel):
    """With `cache=False`, or a `cache_control` of your own, no cache breakpoints are added."""

    provider = "anthropic"
    path = "/v1/messages"

    def __init__(self, model_id: str, *, cache: bool = True, **settings: Any) -> None:
        super().__init__(model_id, **settings)
        self._cache = cache and "cache_control" not in settings

    def _new_client(self) -> Any:
        sdk = import_extra("anthropic", "anthropic")
        try:
            client = sdk.AsyncAnthropic(
                api_key=self._api_key,
                base_url=self._base_url,
                http_client=self._http_client(sdk, "anthropic"),
                open_telemetry=False,  # the call has a span already
            )
        except sdk.AnthropicError as error:
            raise ModelAuthenticationError(f"{self.name}: {one_line(error)}") from error
        if not (client.api_key or client.auth_token or client.credentials):
            raise ModelAuthenticationError(f"{self.name} needs a key. Set ANTHROPIC_API_KEY.")
        return client

    async def stream(self, request: ModelRequest) -> Deltas:
        reply = ConversationMessage("assistant")
        usage = Usage()
        # A paused reply goes on when it is sent back.
        for _ in range(MAX_PAUSES + 1):
            reader = AnthropicReader(self.name)
            events = self._events(self._body(request, reply))
            async with aclosing(reader.deltas(events, joined=request.is_held)) as deltas:
                async for delta in deltas:
                    if isinstance(delta, str):
                        yield delta
                    else:
                        reply.content += delta.message.content
                        reply.truncated = delta.message.truncated
                        usage += delta.usage
            if reader.stop_reason != "pause_turn":
                yield ModelResponse(reply, usage)
                return
        raise BadReplyError(f"{self.name} paused its reply more than {MAX_PAUSES} times.")

    def _body(self, request: ModelRequest, begun: ConversationMessage) -> dict[str, Any]:
        body = {"max_tokens": DEFAULT_MAX_TOKENS, **self.options}
        messages = body["messages"] = alternating([*request.messages, begun], _wire_block)
        # A presenter's message never comes again, and writing to the cache costs extra.
        if self._cache and request.tools and not begun.content:
            for message in cache_breakpoints(messages, "tool_use_id"):
                message["content"][-1] = message["content"][-1] | CACHED
        if self._cache and request.role == "judge":  # its first block is the same in each call
            messages[0]["content"][0] |= CACHED
        if request.system:
            cached = [{"type": "text", "text": request.system, **CACHED}]
            body["system"] = cached if self._cache else request.system
        if request.tools:
            body["tools"] = [anthropic_tool(tool) for tool in request.tools]
            if request.must_answer:
                body["tool_choice"] = {"type": "none"}
        else:
            body.pop("tool_choice", None)
        return body


def _wire_block(block: Block) -> Block | None:
    if "tool_call" in block:
        call = ToolCall(**block["tool_call"])
        ours = {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
        return {**block.get("anthropic", {}), **ours}
    if "tool_output" in block:
        return anthropic_output(ToolOutput(**block["tool_output"]))
    if block.get("text", "").strip():
        return {"type": "text", "text": block["text"]}
    return block.get("anthropic")


class AnthropicReader(ReplyReader):
    def __init__(self, model: str) -> None:
        super().__init__(model)
        self.stop_reason: str | None = None
        self._stop_details: Any = None
        self._blocks: dict[int, Block] = {}
        self._arguments: dict[int, str] = defaultdict(str)
        self._usage: dict[str, Any] = defaultdict(int)

    def read(self, event: WireEvent) -> str:
        match event["type"]:
            case "message_start":
                self._count(event["message"].get("usage"))
            case "content_block_start":
                block = self._blocks[event["index"]] = event["content_block"]
                return str(block.get("text") or "")
            case "content_block_delta":
                return self._extend(event["index"], event["delta"])
            case "message_delta":
                self.stop_reason = event["delta"].get("stop_reason")
                self._stop_details = event["delta"].get("stop_details")
                self._count(event.get("usage"))
            case "message_stop":
                self.finished = True
            case "error":
                raise reported_failure(self.model, event)
        return ""

    def _count(self, usage: dict[str, Any] | None) -> None:
        # The counts are running totals, and a null means "unchanged".
        self._usage.update({name: count for name, count in (usage or {}).items() if count})

    def _extend(self, index: int, delta: dict[str, str]) -> str:
        block = self._blocks[index]
        self._arguments[index] += delta.get("partial_json", "")
        for part in delta.keys() & {"text", "thinking", "signature"}:
            block[part] = (block.get(part) or "") + delta[part]
        return delta.get("text", "")

    def response(self) -> ModelResponse:
        if self.stop_reason == "refusal":
            raise refusal(self.model, self._stop_details or "no reason given")
        if self.stop_reason == "schema_enforcement_failed":
            raise BadReplyError(f"The reply of {self.model} broke its schema.")
        read = self._usage["cache_read_input_tokens"]
        written = self._usage["cache_creation_input_tokens"]
        return ModelResponse(
            ConversationMessage(
                "assistant",
                [self._our_block(index) for index in self._blocks],
                truncated=self.stop_reason in ("max_tokens", "model_context_window_exceeded"),
            ),
            Usage(
                input_tokens=self._usage["input_tokens"] + read + written,
                output_tokens=self._usage["output_tokens"],
                cache_read_tokens=read,
                cache_write_tokens=written,
            ),
        )

    def _our_block(self, index: int) -> Block:
        block = self._blocks[index]
        if block["type"] == "text":
            return {"text": block["text"]}
        if "input" not in block:
            return {"anthropic": block}
        call = ToolCall.parse(block["name"], self._arguments[index] or block["input"], block["id"])
        ours = call.block() if block["type"] == "tool_use" else {}
        return {**ours, "anthropic": {**block, "input": call.arguments}}
