"""Amazon Bedrock's Converse API. boto3 blocks, so each call has a thread."""

import base64
import os
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import aclosing, closing, suppress
from typing import Any

from grounded_agent.errors import (
    BadReplyError,
    ConfigurationError,
    GroundedAgentError,
    ModelAuthenticationError,
    ModelError,
)
from grounded_agent.extras import import_extra
from grounded_agent.models.failures import (
    one_line,
    refusal,
    reported_failure,
    transport_failure,
)
from grounded_agent.models.model import DEFAULT_TIMEOUT, Deltas, Model, ModelRequest, ModelResponse
from grounded_agent.models.sdk import refuse_reserved
from grounded_agent.models.wire import (
    ReplyReader,
    WireEvent,
    WireEvents,
    alternating,
    cache_breakpoints,
)
from grounded_agent.threads import run_in_thread, stream_from_thread
from grounded_agent.types import ConversationMessage, ToolCall, ToolOutput, Usage
from grounded_agent.types.formats import bedrock_output, bedrock_tool
from grounded_agent.types.messages import Block

POOLED_CONNECTIONS = 200
CACHE_POINT = {"cachePoint": {"type": "default"}}


class BedrockModel(Model):
    """A model on Bedrock. Credentials and the endpoint come from boto3's usual sources.

    Args:
        client: Your own `bedrock-runtime` client, in place of `region`.
        timeout: Seconds that the stream may be silent.
        cache: Mark cache points. It is off by default, as some models refuse them.
        options: Fields of the Converse request, such as `inferenceConfig`, sent as they are.
    """

    is_hosted = True

    def __init__(
        self,
        model_id: str,
        *,
        region: str | None = None,
        client: Any = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        cache: bool = False,
        **options: Any,
    ) -> None:
        refuse_reserved(options, {"modelId", "messages", "system", "toolConfig"})
        self.name = f"bedrock:{model_id}"
        self.model_id = model_id
        self.timeout = timeout
        self.options = options
        self._cache = cache
        self._region = region
        self._client = client
        self._connecting = threading.Lock()

    async def prepare(self) -> None:
        if self._client is None:
            await run_in_thread(self._connect)

    def _connect(self) -> None:
        with self._connecting:
            if self._client is not None:
                return
            boto3 = import_extra("boto3", "bedrock")
            config = import_extra("botocore.config", "bedrock").Config(
                # Ours ends the turn. This one then frees the thread.
                read_timeout=self.timeout and self.timeout + 5,
                max_pool_connections=POOLED_CONNECTIONS,
            )
            try:
                session = boto3.Session(region_name=self._region or os.environ.get("AWS_REGION"))
                self._client = session.client("bedrock-runtime", config=config)
            except Exception as error:
                raise self._failure(error) from error

    def stream(self, request: ModelRequest) -> Deltas:
        body = {**self.options, "modelId": self.model_id}
        messages = body["messages"] = alternating(request.messages, _wire_block)
        if self._cache and request.tools:
            for message in cache_breakpoints(messages, "toolResult"):
                message["content"].append(CACHE_POINT)
        if self._cache and request.role == "judge":  # its first block is the same in each call
            messages[0]["content"].insert(1, CACHE_POINT)
        if request.system:
            body["system"] = [{"text": request.system}]
            if self._cache:
                body["system"].append(CACHE_POINT)
        if request.tools:  # Converse cannot forbid calls, so `must_answer` is left to the loop
            body["toolConfig"] = {"tools": [bedrock_tool(tool) for tool in request.tools]}
        return BedrockReader(self.name).deltas(self._events(body))

    async def _events(self, body: dict[str, Any]) -> WireEvents:
        await self.prepare()
        opened = []

        def converse(emit: Callable[[WireEvent], bool]) -> None:
            with closing(self._client.converse_stream(**body)["stream"]) as stream:
                opened.append(stream)
                if not emit({}):
                    any(emit(event) for event in stream)

        try:
            async with aclosing(stream_from_thread(converse)) as events:
                async for event in events:
                    yield [event]
        except Exception as error:
            raise self._failure(error) from error
        finally:
            for stream in opened:
                # The public `close` would wait for the thread's read, which this interrupts.
                with suppress(AttributeError, OSError, RuntimeError, ValueError):
                    stream._raw_stream.shutdown()

    def _failure(self, error: Exception) -> GroundedAgentError:
        kind = type(error).__name__
        if isinstance(response := getattr(error, "response", None), dict):
            fields = {key.lower(): value for key, value in response.get("Error", {}).items()}
            status = response.get("ResponseMetadata", {}).get("HTTPStatusCode")
            return reported_failure(self.name, fields, status)
        if kind == "NoRegionError":
            return ConfigurationError(f"{self.name} needs a region. Set AWS_REGION.")
        if kind in ("ParamValidationError", "ProfileNotFound", "InvalidRegionError"):
            return ConfigurationError(f"{self.name}: {one_line(error)}")
        if any(word in kind for word in ("Credential", "Token", "SSO")):
            return ModelAuthenticationError(
                f"{self.name} needs AWS credentials. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and "
                f"AWS_SECRET_ACCESS_KEY. ({one_line(error)})"
            )
        return transport_failure(self.name, error) or ModelError(f"{self.name}: {one_line(error)}")


def _wire_block(block: Block) -> Block | None:
    if "tool_call" in block:
        call = ToolCall(**block["tool_call"])
        return {"toolUse": {"toolUseId": call.id, "name": call.name, "input": call.arguments}}
    if "tool_output" in block:
        return bedrock_output(ToolOutput(**block["tool_output"]))
    if reasoning := block.get("bedrock"):
        if redacted := reasoning.get("redactedContent"):
            return {"reasoningContent": {"redactedContent": base64.b64decode(redacted)}}
        return {"reasoningContent": {"reasoningText": {"text": "", **reasoning}}}
    return {"text": block["text"]} if block.get("text", "").strip() else None


class BedrockReader(ReplyReader):
    def __init__(self, model: str) -> None:
        super().__init__(model)
        self._blocks: dict[int, dict[str, Any]] = defaultdict(dict)
        self._stop_reason = ""
        self._usage: dict[str, int] = {}

    def read(self, event: WireEvent) -> str:
        match event:
            case {"contentBlockStart": {"contentBlockIndex": index, "start": {"toolUse": use}}}:
                self._blocks[index]["toolUse"] = dict(use)
            case {"contentBlockDelta": {"contentBlockIndex": index, "delta": delta}}:
                _append(self._blocks[index], delta)
                return str(delta.get("text", ""))
            case {"messageStop": {"stopReason": reason}}:
                self._stop_reason, self.finished = reason, True
            case {"metadata": {"usage": usage}}:
                self._usage = usage
        return ""

    def response(self) -> ModelResponse:
        if self._stop_reason in ("guardrail_intervened", "content_filtered", "refusal"):
            raise refusal(self.model, self._stop_reason)
        if self._stop_reason.startswith("malformed"):
            raise BadReplyError(f"{self.model} stopped with {self._stop_reason}.")
        read = self._usage.get("cacheReadInputTokens", 0)
        written = self._usage.get("cacheWriteInputTokens", 0)
        return ModelResponse(
            ConversationMessage(
                "assistant",
                [_our_block(block) for block in self._blocks.values()],
                truncated=self._stop_reason in ("max_tokens", "model_context_window_exceeded"),
            ),
            Usage(
                input_tokens=self._usage.get("inputTokens", 0) + read + written,
                output_tokens=self._usage.get("outputTokens", 0),
                cache_read_tokens=read,
                cache_write_tokens=written,
            ),
        )


def _append(block: dict[str, Any], delta: dict[str, Any]) -> None:
    for key, piece in delta.items():
        if isinstance(piece, dict):
            _append(block.setdefault(key, {}), piece)
        else:
            block[key] = block[key] + piece if key in block else piece


def _our_block(block: dict[str, Any]) -> Block:
    if use := block.get("toolUse"):
        return ToolCall.parse(use["name"], use.get("input"), use["toolUseId"]).block()
    if reasoning := block.get("reasoningContent"):
        if redacted := reasoning.get("redactedContent"):  # bytes, where a block must be JSON
            return {"bedrock": {"redactedContent": base64.b64encode(redacted).decode()}}
        return {"bedrock": reasoning}
    return {"text": block.get("text", "")}
