"""Tool calls for any chat model, whether or not its template knows of tools.

The tools are described in the system prompt and a call is a line of JSON. A grammar holds each
call to its tool's schema, which small models do not manage on their own. It allows one call a
step: given room for more, they fill it with variations of the first.
"""

import json
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from grounded_agent.models.model import ModelRequest
from grounded_agent.types import ConversationMessage, ToolCall, ToolSpec
from grounded_agent.types.results import json_text

HOW_TO_CALL = 'To call a tool, answer with only {"name": ..., "arguments": {...}}. The tools:'

# llama.cpp reads "<|im_end|>" or "[INST]" anywhere in a prompt as a control token.
_TOKEN_START = re.compile(r"<(?=[^\s<>]{1,40}>)|\[(?=/?[A-Z_]{3,40}\])")


def chat_messages(request: ModelRequest) -> list[dict[str, str]]:
    system = request.system
    if request.tools and not request.must_answer:
        system = "\n".join([system, "", HOW_TO_CALL, *map(_described, request.tools)])
    turns = [("system", system), *((m.role, _as_text(m)) for m in request.messages)]
    return [
        {"role": role, "content": _TOKEN_START.sub(r"\g<0> ", "\n\n".join(t for _, t in group))}
        # Many templates refuse two messages of one role in a row.
        for role, group in groupby((turn for turn in turns if turn[1]), lambda turn: turn[0])
    ]


def _described(tool: ToolSpec) -> str:
    schema = tool.parameters
    shapes = f" {json_text({'$defs': schema['$defs']})}" if "$defs" in schema else ""
    return f"- {tool.name}: {tool.description} Arguments: {json_text(schema['properties'])}{shapes}"


def _as_text(message: ConversationMessage) -> str:
    calls = [json_text({"name": c.name, "arguments": c.arguments}) for c in message.tool_calls]
    outputs = [f"Result of {output.name}: {output.content}" for output in message.tool_outputs]
    return "\n".join(calls or [*outputs, message.text]).strip()


def starts_a_call(text: str) -> bool:
    """Also in the forms that models are trained on: a list, a code block or a tag."""
    return text.startswith(("{", "[", "`", "<"))


def call_grammar(tools: Sequence[ToolSpec]) -> str:
    """One call to any of the tools, in LLGuidance's Lark form."""
    rules = ["%llguidance {}", f"start: {' | '.join(f'call_{n}' for n in range(len(tools)))}"]
    for number, tool in enumerate(tools):
        opening = json.dumps(f'{{"name": "{tool.name}", "arguments": ')
        rules.append(f'call_{number}: {opening} arguments_{number} "}}"')
        rules.append(f"arguments_{number}: %json {json.dumps(_closed(tool.parameters))}")
    return "\n".join(rules)


def _closed(schema: dict[str, Any]) -> dict[str, Any]:
    spacing = {"item_separator": ", ", "key_separator": ": ", "whitespace_flexible": False}
    # Lenient: a keyword that the grammar cannot hold is left to the tool's own validation.
    return {**schema, "additionalProperties": False, "x-guidance": {**spacing, "lenient": True}}


def read_call(text: str) -> ToolCall:
    """By its fixed parts, so that a call which the token limit cut still has its name."""
    name, _, arguments = text.removeprefix('{"name": "').partition('", "arguments": ')
    return ToolCall.parse(name, arguments.removesuffix("}"))
