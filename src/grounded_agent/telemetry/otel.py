"""Spans and metrics by OpenTelemetry's GenAI conventions, through its API package alone."""

import json
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any

from opentelemetry import metrics, trace

from grounded_agent.telemetry.span import Span
from grounded_agent.types import (
    CapturedToolResult,
    Claim,
    ConversationMessage,
    Reply,
    ToolCall,
    Usage,
)
from grounded_agent.types.messages import sendable

Attributes = dict[str, Any]

SCOPE = "grounded_agent"
PROVIDERS = {"openai-chat": "openai", "openai-responses": "openai", "bedrock": "aws.bedrock"}


class _Instruments:
    def __init__(self, tracers: trace.TracerProvider, meters: metrics.MeterProvider) -> None:
        self.tracer = tracers.get_tracer(SCOPE)
        meter = meters.get_meter(SCOPE)
        self.turns = meter.create_counter(f"{SCOPE}.turns", "{turn}", "Turns, by their outcome")
        self.claims = meter.create_counter(f"{SCOPE}.claims", "{claim}", "Values, by their verdict")
        self.doubts = meter.create_counter(f"{SCOPE}.doubts", "{doubt}", "Doubts, by their rule")
        self.reviews = meter.create_counter(
            f"{SCOPE}.reviews", "{review}", "A judge's reviews, by their ruling"
        )
        self.tokens = meter.create_histogram(
            "gen_ai.client.token.usage",
            "{token}",
            explicit_bucket_boundaries_advisory=[4**power for power in range(14)],
        )
        self.duration = meter.create_histogram(
            "gen_ai.client.operation.duration",
            "s",
            explicit_bucket_boundaries_advisory=[0.01 * 2**power for power in range(14)],
        )


_instruments_of = lru_cache(maxsize=1)(_Instruments)


class OtelSpan(Span):
    def __init__(self, instruments: _Instruments, span: trace.Span, labels: Attributes) -> None:
        """`labels` are the attributes with few values, which its metrics have too."""
        self._instruments, self._span, self._labels = instruments, span, labels
        self._is_turn = self._has_ended = False
        self._outcome: str | None = None
        self._start = time.perf_counter()

    @classmethod
    def root(cls) -> "OtelSpan":
        instruments = _instruments_of(trace.get_tracer_provider(), metrics.get_meter_provider())
        return cls(instruments, trace.get_current_span(), {})

    def agent(self, name: str, id: str, session_id: str, question: str) -> Span:
        labels = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}
        details = {"gen_ai.agent.id": id, "gen_ai.conversation.id": session_id or None}
        span = self._child(f"invoke_agent {name}", labels, details)
        span._is_turn = not self._labels
        asked = ConversationMessage("user", question)
        span._capture("gen_ai.input.messages", lambda: _input_messages([asked]))
        return span

    def model(
        self, name: str, role: str | None, system: str, messages: Sequence[ConversationMessage]
    ) -> Span:
        labels = {"gen_ai.operation.name": "chat", f"{SCOPE}.role": role, **_model_labels(name)}
        title = f"chat {labels['gen_ai.request.model']}"
        span = self._child(title, labels, {}, trace.SpanKind.CLIENT)
        span._capture("gen_ai.system_instructions", lambda: [_text_part(system)])
        span._capture("gen_ai.input.messages", lambda: _input_messages(messages))
        return span

    def tool(self, call: ToolCall) -> Span:
        labels = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": call.name}
        details = {"gen_ai.tool.call.id": call.id, "gen_ai.tool.type": "function"}
        span = self._child(f"execute_tool {call.name}", labels, details)
        span._capture("gen_ai.tool.call.arguments", lambda: call.arguments)
        return span

    def gate(self, mode: str, model: str | None) -> Span:
        return self._child("gate", _model_labels(model) if model else {}, {f"{SCOPE}.mode": mode})

    def judge(self) -> Span:
        return self._child("judge", {}, {})

    def as_current(self) -> AbstractContextManager[object]:
        return trace.use_span(self._span, record_exception=False, set_status_on_exception=False)

    def replied(self, reply: Reply) -> None:
        self._outcome = reply.outcome
        # Under our own names, or a sum over the spans would have each token twice.
        self._span.set_attribute(f"{SCOPE}.total_tokens", reply.usage.total_tokens)
        self._span.set_attribute(f"{SCOPE}.outcome", reply.outcome)
        answer = ConversationMessage("assistant", reply.text, truncated=reply.truncated)
        self._capture("gen_ai.output.messages", lambda: _output_messages(answer))

    def responded(self, message: ConversationMessage | None, usage: Usage) -> None:
        self._span.set_attributes(
            {
                "gen_ai.usage.input_tokens": usage.input_tokens,
                "gen_ai.usage.output_tokens": usage.output_tokens,
                "gen_ai.usage.cache_read.input_tokens": usage.cache_read_tokens,
                "gen_ai.usage.cache_write.input_tokens": usage.cache_write_tokens,
                # Its earlier name, which dashboards still read.
                "gen_ai.usage.cache_creation.input_tokens": usage.cache_write_tokens,
            }
        )
        for kind, count in (("input", usage.input_tokens), ("output", usage.output_tokens)):
            self._instruments.tokens.record(count, self._labels | {"gen_ai.token.type": kind})
        if message:
            reasons = [_finish_reason(message)]
            self._span.set_attribute("gen_ai.response.finish_reasons", reasons)
            self._capture("gen_ai.output.messages", lambda: _output_messages(message))

    def returned(self, result: CapturedToolResult) -> None:
        if result.error is None and self._takes_content:
            # Not through `_capture`, which would go over a long text that is sendable already.
            self._span.set_attribute("gen_ai.tool.call.result", result.content)

    def checked(self, claims: Sequence[Claim], doubts: Sequence[Claim]) -> None:
        failed = [claim for claim in claims if not claim.ok]
        self._span.set_attribute(f"{SCOPE}.claims", len(claims))
        self._span.set_attribute(f"{SCOPE}.failed_claims", len(failed))
        if failed:
            self._capture(f"{SCOPE}.reasons", lambda: [claim.reason for claim in failed])
        counters = (self._instruments.claims, claims), (self._instruments.doubts, doubts)
        for counter, found in counters:
            for key, count in Counter((c.verdict, c.kind, c.rule) for c in found).items():
                names = (f"{SCOPE}.{name}" for name in ("verdict", "kind", "rule"))
                counter.add(count, self._labels | _given(dict(zip(names, key, strict=True))))

    def ruled(self, ruling: str) -> None:
        self._span.set_attribute(f"{SCOPE}.ruling", ruling)
        self._instruments.reviews.add(1, self._labels | {f"{SCOPE}.ruling": ruling})

    def count_turn(self, outcome: str, model: str) -> None:
        self._instruments.turns.add(1, _model_labels(model) | {f"{SCOPE}.outcome": outcome})

    def end(self, error: BaseException | None = None) -> None:
        if self._has_ended:
            return
        self._has_ended, labels = True, self._labels
        if isinstance(error, Exception):  # its message may quote content, so it stays out
            labels = labels | {"error.type": type(error).__name__}
            self._span.set_attributes(labels)
            self._span.set_status(trace.StatusCode.ERROR)
        elif error:
            self._span.set_attribute(f"{SCOPE}.cancelled", True)
        if self._is_turn:
            outcome = self._outcome or ("error" if "error.type" in labels else "cancelled")
            self._instruments.turns.add(1, labels | {f"{SCOPE}.outcome": outcome})
        if "gen_ai.operation.name" in labels:
            self._instruments.duration.record(time.perf_counter() - self._start, labels)
        self._span.end()

    def _child(
        self,
        name: str,
        labels: Attributes,
        details: Attributes,
        kind: trace.SpanKind = trace.SpanKind.INTERNAL,
    ) -> "OtelSpan":
        labels = _given({"gen_ai.agent.name": self._labels.get("gen_ai.agent.name")} | labels)
        parent = trace.set_span_in_context(self._span)
        span = self._instruments.tracer.start_span(name, parent, kind, labels | _given(details))
        return OtelSpan(self._instruments, span, labels)

    @property
    def _takes_content(self) -> bool:
        return self._span.is_recording() and _captures_content()

    def _capture(self, name: str, make: Callable[[], object]) -> None:
        if self._takes_content:
            data = make()
            text = (
                data if isinstance(data, str) else json.dumps(data, ensure_ascii=False, default=str)
            )
            self._span.set_attribute(name, sendable(text))


def _model_labels(name: str) -> Attributes:
    provider, _, model_id = name.partition(":")
    return {
        "gen_ai.provider.name": PROVIDERS.get(provider, provider),
        "gen_ai.request.model": model_id or name,
    }


def _given(attributes: Attributes) -> Attributes:
    return {name: value for name, value in attributes.items() if value is not None}


def _captures_content() -> bool:
    setting = os.environ.get("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "")
    return setting.strip().lower() in ("true", "span_only", "span_and_event")


def _input_messages(messages: Sequence[ConversationMessage]) -> list[dict[str, Any]]:
    return [
        {"role": "tool" if message.tool_outputs else message.role, "parts": list(_parts(message))}
        for message in messages
    ]


def _output_messages(message: ConversationMessage) -> list[dict[str, Any]]:
    return [_input_messages([message])[0] | {"finish_reason": _finish_reason(message)}]


def _finish_reason(message: ConversationMessage) -> str:
    return "length" if message.truncated else "tool_call" if message.tool_calls else "stop"


def _text_part(text: str) -> dict[str, Any]:
    return {"type": "text", "content": text}


def _parts(message: ConversationMessage) -> Iterator[dict[str, Any]]:
    if message.text:
        yield _text_part(message.text)
    for call in message.tool_calls:
        yield {"type": "tool_call", "id": call.id, "name": call.name, "arguments": call.arguments}
    for output in message.tool_outputs:
        yield {"type": "tool_call_response", "id": output.id, "response": output.content}
