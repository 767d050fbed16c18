"""A message as each provider and framework writes it. The form is told from its keys."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

from grounded_agent.cli.logs.cases import Conversation, first_object, objects

Message = dict[str, Any]

_LANGCHAIN_ROLES = {
    "human": "user",
    "ai": "assistant",
    "AIMessageChunk": "assistant",
    "system": "system",
    "tool": "tool",
}
_RESPONSES_ITEM = re.compile(r"function_call|reasoning|mcp_|\w+_call(_output)?$")
_OPENAI_AGENTS_FAILURE = re.compile(
    r"An error occurred while running the tool\.|Tool execution was not approved\."
    r"|(?P<timeout>Tool '[^']*' timed out after)"
)
"""Its items have no mark for a failed call, only these fixed words."""


def is_message(data: Any) -> bool:
    if not isinstance(data, dict) or "reply" in data:
        return False
    is_framework = _is_pydantic_ai(data) or bool(_langchain_fields(data))
    return "role" in data or is_framework or bool(_RESPONSES_ITEM.match(str(data.get("type"))))


def read_message(message: Message, conversation: Conversation) -> str:
    """Add a message's evidence to the conversation. If it is a reply, return its text."""
    if _is_pydantic_ai(message):
        return _read_pydantic_ai(message, conversation)
    if fields := _langchain_fields(message):
        return _read_langchain(fields, conversation)
    if "parts" in message and "content" not in message:
        return _read_genai(message, conversation)
    return _read_chat(message, conversation)


def message_id(message: Message) -> str | None:
    """Return what tells a framework's message from all others, if it has that."""
    if _is_pydantic_ai(message):
        return message.get("timestamp") and f"{message.get('run_id')} {message['timestamp']}"
    id = _langchain_fields(message).get("id")
    return str(id) if id else None


def asks_again(message: Any) -> bool:
    """Return whether pydantic-ai rejected the response before this message, so no user saw it."""
    parts = objects(first_object(message).get("parts"))
    kinds = (part.get("part_kind") for part in parts if not part.get("tool_name"))
    return any(kind in ("retry-feedback", "retry-prompt") for kind in kinds)


def text_of(content: Any, key: str = "text") -> str:
    """Return the text of a string or of a list of blocks, less any images and reasoning."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    blocks = ({"text": block} if isinstance(block, str) else block for block in content)
    texts = (
        block.get(key)
        for block in blocks
        if isinstance(block, dict) and str(block.get("type", "text")).endswith("text")
    )
    return "\n".join(text for text in texts if isinstance(text, str))


def _result(content: Any) -> Any:
    """Return the text of a list of text blocks. Any other result is data, and stays as it is."""
    blocks = [block for block in objects(content) if str(block.get("type")).endswith("text")]
    return text_of(blocks) or content


def _said(role: Any, text: str, conversation: Conversation) -> str:
    if role == "assistant":
        return text
    conversation.add_text(str(role), text)
    return ""


def _read_chat(message: Message, conversation: Conversation) -> str:
    """Read the forms of OpenAI Chat and Responses, of Anthropic, of Bedrock, and our own."""
    role, content = message.get("role"), message.get("content")
    if role in ("tool", "function"):
        id, name = message.get("tool_call_id") or message.get("name"), message.get("name")
        conversation.add_result(id, _result(content), name=name, failed=message.get("is_error"))
        return ""
    for block in [message, *objects(content), *objects(message.get("tool_calls"))]:
        if "type" in block:
            _read_provider_block(block, conversation)
        else:
            _read_untyped_block(block, conversation)
    return _said(role, text_of(content), conversation)


def _read_provider_block(block: dict[str, Any], conversation: Conversation) -> None:
    kind = str(block["type"])
    id = block.get("tool_use_id") or block.get("call_id") or block.get("id")
    is_call = kind.endswith(("tool_use", "_call", "function"))
    if is_call:
        call = first_object(block.get("function"), block)
        conversation.add_call(id, call.get("name"), call.get("arguments", call.get("input")))
    # A call has an output if the provider ran the tool.
    if kind.endswith(("tool_result", "call_output")) or (is_call and "output" in block):
        result = _result(block.get("content", block.get("output")))
        said = _OPENAI_AGENTS_FAILURE.match(str(result)) if kind == "function_call_output" else None
        failed = block.get("is_error") or block.get("error") or said
        name, is_timeout = block.get("name"), bool(said and said["timeout"])
        conversation.add_result(id, result, name=name, failed=failed, may_have_run=is_timeout)


def _read_untyped_block(block: dict[str, Any], conversation: Conversation) -> None:
    """Read one of ours, or one of Bedrock's, whose text blocks are the same as ours."""
    match block:
        case {"tool_call": {"id": id, "name": name} as call}:
            conversation.add_call(id, name, call.get("arguments"))
        case {"tool_output": {"id": id, "content": content} as output}:
            name, failed = output.get("name"), output.get("failed")
            conversation.add_result(id, content, name=name, failed=failed)
        case {"toolUse": {"toolUseId": id, "name": name} as call}:
            conversation.add_call(id, name, call.get("input"))
        case {"toolResult": {"toolUseId": id, "content": content} as output}:
            parts = [part.get("json", part.get("text")) for part in objects(content)]
            result = parts[0] if len(parts) == 1 else parts
            conversation.add_result(id, result, failed=output.get("status") == "error")
        case {"feed": dict(feed)}:
            conversation.show_only(feed)
        case {"steps": steps}:  # as a `ChatStorage` keeps a turn. The first is the question
            for step in objects(steps)[1:]:
                _read_chat(step, conversation)


def _is_pydantic_ai(message: Message) -> bool:
    return message.get("kind") in ("request", "response") and "parts" in message


def _read_pydantic_ai(message: Message, conversation: Conversation) -> str:
    if message["kind"] == "request":
        conversation.instructions = (
            text_of(message.get("instructions")) or conversation.instructions
        )
    with suppress(TypeError, ValueError):
        conversation.today = datetime.fromisoformat(message.get("timestamp", "")).date()
    texts = []
    for part in objects(message["parts"]):
        kind, content = str(part.get("part_kind")), part.get("content")
        id, name = part.get("tool_call_id"), part.get("tool_name")
        if kind == "text":
            texts.append(text_of(content))
        elif kind == "user-prompt":
            conversation.add_text("user", text_of(content))
        elif kind in ("system-prompt", "instruction-delta"):
            conversation.add_text("system", text_of(content))
        elif kind.endswith("tool-call"):
            conversation.add_call(id, name, part.get("args"))
        elif kind.endswith("tool-return") or (kind == "retry-prompt" and name):
            failed = kind == "retry-prompt" or part.get("outcome") not in (None, "success")
            was_cut = part.get("outcome") == "interrupted"
            conversation.add_result(id, content, name=name, failed=failed, may_have_run=was_cut)
    return "\n".join(texts)


def _langchain_fields(message: Message) -> dict[str, Any]:
    """Return the fields of a message from `messages_to_dict`, `dumpd` or `model_dump`."""
    fields = first_object(message.get("kwargs"), message.get("data"), message)
    kind = str(fields.get("type", message.get("type")))
    is_one = kind in _LANGCHAIN_ROLES and "content" in fields and "role" not in message
    return fields | {"role": _LANGCHAIN_ROLES[kind]} if is_one else {}


def _read_langchain(fields: dict[str, Any], conversation: Conversation) -> str:
    if fields["role"] == "tool":  # its `artifact` is no evidence, as the model never saw it
        id, name, failed = fields.get("tool_call_id"), fields.get("name"), fields.get("status")
        conversation.add_result(id, _result(fields["content"]), name=name, failed=failed == "error")
        return ""
    for block in objects(fields["content"]):  # those of tools that the provider ran
        if "type" in block:
            _read_provider_block(block, conversation)
    for call in objects(fields.get("tool_calls")):
        conversation.add_call(call.get("id"), call.get("name"), call.get("args"))
    return _said(fields["role"], text_of(fields["content"]), conversation)


def _read_genai(message: Message, conversation: Conversation) -> str:
    """Read the form of OpenTelemetry's GenAI conventions."""
    for part in objects(message["parts"]):
        id, name = part.get("id"), part.get("name")
        if part.get("type") == "tool_call":
            conversation.add_call(id, name, part.get("arguments"))
        elif part.get("type") == "tool_call_response":
            result = part.get("response", part.get("result"))  # pydantic-ai writes `result`
            conversation.add_result(id, _result(result), name=name or message.get("name"))
    return _said(message.get("role"), text_of(message["parts"], "content"), conversation)
