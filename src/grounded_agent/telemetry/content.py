"""Messages in the form that OpenTelemetry's GenAI conventions give them."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from grounded_agent.types import ConversationMessage


def captures_content() -> bool:
    setting = os.environ.get("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "")
    return setting.strip().lower() in ("true", "span_only", "span_and_event")


def input_messages(messages: Sequence[ConversationMessage]) -> list[dict[str, Any]]:
    return [
        {"role": "tool" if message.tool_outputs else message.role, "parts": list(_parts(message))}
        for message in messages
    ]


def output_messages(message: ConversationMessage) -> list[dict[str, Any]]:
    return [input_messages([message])[0] | {"finish_reason": finish_reason(message)}]


def finish_reason(message: ConversationMessage) -> str:
    return "length" if message.truncated else "tool_call" if message.tool_calls else "stop"


def text_part(text: str) -> dict[str, Any]:
    return {"type": "text", "content": text}


def _parts(message: ConversationMessage) -> Iterator[dict[str, Any]]:
    if message.text:
        yield text_part(message.text)
    for call in message.tool_calls:
        yield {"type": "tool_call", "id": call.id, "name": call.name, "arguments": call.arguments}
    for output in message.tool_outputs:
        yield {"type": "tool_call_response", "id": output.id, "response": output.content}
