"""A message as each provider and framework writes it. The form is told from its keys."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import groupby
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
_TEXT_TYPES = ("text", "input_text", "output_text")
_FILE_TYPES = ("image", "image_url", "input_image", "audio", "video", "file", "input_file")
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
    return "\n".join(text for text in _texts(content, key) if text is not None)


def reply_of(content: Any, key: str = "text") -> str:
    """Return a reply as its user read it. A citation cuts a sentence into adjacent blocks."""
    runs = groupby(_texts(content, key), lambda text: text is not None)
    return "\n".join("".join(filter(None, run)) for is_text, run in runs if is_text)


def _texts(content: Any, key: str) -> list[str | None]:
    """Return the text of each block, and None for a block of another kind."""
    blocks = content if isinstance(content, list) else [content]
    texts = (
        block.get(key)
        if isinstance(block, dict) and block.get("type", "text") in _TEXT_TYPES
        else block
        for block in blocks
    )
    return [text if isinstance(text, str) else None for text in texts]


def _result(content: Any) -> Any:
    """Return the text of a list of text blocks and files. Any other result is data."""
    if not isinstance(content, list):
        return content
    kept = [block for block in content if first_object(block).get("type") not in _FILE_TYPES]
    if all(first_object(block).get("type") in _TEXT_TYPES for block in kept):
        return text_of(kept) or content
    return kept if text_of(content) else content


def _said(role: Any, content: Any, conversation: Conversation, key: str = "text") -> str:
    if role == "assistant":
        return reply_of(content, key)
    conversation.add_text(str(role), text_of(content, key))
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
    return _said(role, content, conversation)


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
    parts = objects(message["parts"])
    for part in parts:
        kind, content = str(part.get("part_kind")), part.get("content")
        id, name = part.get("tool_call_id"), part.get("tool_name")
        if kind == "user-prompt":
            conversation.add_text("user", text_of(content))
        elif kind in ("system-prompt", "instruction-delta"):
            conversation.add_text("system", text_of(content))
        elif first_object(part.get("source")).get("source_kind") == "operator":  # such as state
            conversation.add_text("system", text_of(first_object(content, part).get("content")))
        elif kind.endswith("tool-call"):
            conversation.add_call(id, name, part.get("args"))
        elif kind.endswith("tool-return") or (kind == "retry-prompt" and name):
            failed = kind == "retry-prompt" or part.get("outcome") not in (None, "success")
            was_cut = part.get("outcome") == "interrupted"
            conversation.add_result(id, content, name=name, failed=failed, may_have_run=was_cut)
    return reply_of([part | {"type": part.get("part_kind")} for part in parts], "content")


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
    return _said(fields["role"], fields["content"], conversation)


def _read_genai(message: Message, conversation: Conversation) -> str:
    """Read the form of OpenTelemetry's GenAI conventions."""
    for part in objects(message["parts"]):
        id, name = part.get("id"), part.get("name")
        if part.get("type") == "tool_call":
            conversation.add_call(id, name, part.get("arguments"))
        elif part.get("type") == "tool_call_response":
            result = part.get("response", part.get("result"))  # pydantic-ai writes `result`
            conversation.add_result(id, _result(result), name=name or message.get("name"))
    return _said(message.get("role"), message["parts"], conversation, "content")
