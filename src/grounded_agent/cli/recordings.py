"""The replies in a recording: one of our cases, or a conversation in a provider's form."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from grounded_agent.errors import InvalidInputError

_FORMS = 'a case with "reply", or a conversation in OpenAI or Anthropic form'


@dataclass
class Case:
    name: str
    reply: Any
    tools: Any
    options: dict[str, Any] = field(default_factory=dict)
    """The keywords of `verify`."""


def is_message(data: Any) -> bool:
    if not isinstance(data, dict) or "reply" in data:
        return False
    return "role" in data or str(data.get("type")).startswith(("function_call", "reasoning"))


def recordings(data: Any) -> list[Any]:
    """A document may be a list of them."""
    return data if isinstance(data, list) and not any(map(is_message, data[:1])) else [data]


def cases(data: Any) -> Iterator[Case]:
    data = {"messages": data} if isinstance(data, list) else data
    if not isinstance(data, dict):
        raise InvalidInputError(f"It is not {_FORMS}.")
    name, today = str(data.get("id", "")), _today(data.get("today"))
    if "reply" in data:
        options = {key: data[key] for key in ("question", "history", "prompt") if data.get(key)}
        yield Case(name, data["reply"], data.get("tools") or [], options | {"today": today})
        return
    conversation = _Conversation()
    for position, item in enumerate(_items(data), 1):
        if not isinstance(item, dict):
            raise InvalidInputError(f"Message {position} is not an object.")
        for reply in conversation.read(item):
            history = list(conversation.said)
            question = history.pop()["text"] if conversation.asked else ""
            options = {"question": question, "history": history, "today": today}
            yield Case(
                f"{name} message {position}".strip(), reply, list(conversation.tools), options
            )


def _today(given: Any) -> date | None:
    try:
        return None if not given else (date if len(given) <= 10 else datetime).fromisoformat(given)
    except (TypeError, ValueError):
        raise InvalidInputError(f'"today" is {given!r:.40}, and not like 2026-01-31.') from None


def _items(data: dict[str, Any]) -> list[Any]:
    """The messages of a request, and then those of its response."""
    request, response = (data.get(part, data) for part in ("request", "response"))
    if not isinstance(request, dict) or not isinstance(response, dict):
        raise InvalidInputError(f"It is not {_FORMS}.")
    sent = request.get("messages", request.get("input", []))
    sent = [{"role": "user", "content": sent}] if isinstance(sent, str) else sent
    choices = [c.get("message") for c in _objects(response.get("choices"))[:1]]
    answered = _objects(response.get("output")) or choices or [response] * is_message(response)
    if not isinstance(sent, list) or not (sent or answered):
        raise InvalidInputError(f"It is not {_FORMS}.")
    prompt = request.get("system") or request.get("instructions")
    if prompt and sent and isinstance(sent[0], dict):  # with the first, so that the count holds
        sent = [sent[0] | {"prompt": prompt}, *sent[1:]]
    return [*sent, *answered]


class _Conversation:
    """Earlier replies are no evidence here, since the results behind them are."""

    def __init__(self) -> None:
        self.said: list[dict[str, str]] = []
        self.tools: list[dict[str, Any]] = []
        self._calls: dict[str, dict[str, Any]] = {}

    @property
    def asked(self) -> bool:
        return bool(self.said) and self.said[-1]["role"] == "user"

    def read(self, item: dict[str, Any]) -> Iterator[str]:
        """Take in one message, and give its text if it is a reply."""
        role, content = item.get("role"), item.get("content")
        if "prompt" in item:
            self.said.append({"role": "system", "text": _text(item["prompt"])})
        if role in ("tool", "function"):
            self._result(item.get("tool_call_id") or item.get("name"), content, item)
            return
        for block in [item, *_objects(content), *_objects(item.get("tool_calls"))]:
            kind = str(block.get("type"))
            if kind.endswith(("tool_result", "call_output")):
                call = block.get("tool_use_id") or block.get("call_id")
                self._result(call, block.get("content", block.get("output")), block)
            elif kind.endswith(("tool_use", "_call", "function")):
                self._call(block)
        if text := _text(content):
            if role == "assistant":
                yield text
            else:
                self.said.append({"role": str(role), "text": text})

    def _call(self, block: dict[str, Any]) -> None:
        function = (_objects([block.get("function")]) or [block])[0]
        arguments: Any = function.get("arguments", function.get("input"))
        with suppress(TypeError, ValueError, RecursionError):
            arguments = json.loads(arguments)
        call = block.get("call_id") or block.get("id")
        self._calls[str(call)] = {"name": function.get("name"), "arguments": arguments}
        if "output" in block:  # a tool that the provider ran
            self._result(call, block["output"], block)

    def _result(self, call: Any, content: Any, block: dict[str, Any]) -> None:
        known = self._calls.get(str(call), {"name": block.get("name")})
        outcome = {"id": call, "result": _text(content) or content, "error": block.get("is_error")}
        self.tools.append(known | outcome)


def _objects(items: Any) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    blocks = (block for block in _objects(content) if str(block.get("type")).endswith("text"))
    return "\n".join(block["text"] for block in blocks if isinstance(block.get("text"), str))
