"""Changes to a request that one server needs and another would refuse.

A server says which it needs by refusing, so no list of servers or models has to be kept.
"""

import hashlib
import logging
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import aclosing
from functools import partial
from typing import Any

from grounded_agent.errors import ModelError
from grounded_agent.models.wire import WireEvents

log = logging.getLogger(__name__)

Body = dict[str, Any]
Change = Callable[[Body], Body]

INCLUDE_USAGE = {"include_usage": True}
INCLUDE_REASONING = ["reasoning.encrypted_content"]
# Google's stand-in for the signature of a call that its model did not make.
UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
STANDARD_FIELDS = {"role", "content", "tool_calls", "tool_call_id", "id", "type", "function"}

REFUSED_SCHEMA = re.compile(
    r"schema for function '(?P<name>[\w-]+)'"
    r"|tools\.(?P<at>\d+)\.(custom\.input_schema|input_schema|toolSpec\.inputSchema)"
    r"|tools\[(?P<tool>\d+)\]\.(function\.|function_declarations\[(?P<within>\d+)\]\.)?parameters"
)


class Workarounds:
    """Sends a refused request again with the change that the refusal asks for.

    A change that got a request through is made to that model's later requests from the start.

    Args:
        known: Changes by a pattern of the refusal's words. The first that fits is tried first.
    """

    def __init__(self, known: Mapping[str, Change]) -> None:
        self._known = known
        self._learned: dict[str, Change] = {}

    async def events(self, send: Callable[[Body], WireEvents], body: Body) -> WireEvents:
        for change in self._learned.values():
            body = change(body)
        tried: dict[str, Change] = {}
        refusals: list[str] = []
        while True:
            async with aclosing(send(body)) as events:
                try:
                    first = await anext(events, ())
                except ModelError as error:
                    for name, change in self._asked_for(str(error), body):
                        if name not in tried and (changed := change(body)) != body:
                            tried[name], body = change, changed
                            refusals.append(str(error))
                            break
                    else:
                        raise
                    continue
                if tried:
                    self._learn(tried, refusals)
                yield first
                async for batch in events:
                    yield batch
                return

    def _learn(self, tried: dict[str, Change], refusals: list[str]) -> None:
        # The newest goes last, as it may undo an earlier one: a gateway's upstream can change.
        self._learned = {k: v for k, v in self._learned.items() if k not in tried} | tried
        for name, refusal in zip(tried, refusals, strict=True):
            if name in self._known:
                log.info("Requests are now changed to suit this refusal: %s", refusal)
            else:
                log.warning("The tool %s is no longer offered to this model: %s", name, refusal)

    def _asked_for(self, refusal: str, body: Body) -> Iterator[tuple[str, Change]]:
        if tool := _refused_tool(refusal, _tools_in(body)):
            yield _name_of(tool), partial(_without_tool, tool)
        for words, change in self._known.items():
            if re.search(words, refusal, re.IGNORECASE):
                yield words, change


def _tools_in(body: Body) -> list[Body]:
    return list(body.get("toolConfig", body).get("tools", ()))


def _name_of(tool: Body) -> str:
    return str((tool.get("function") or tool.get("toolSpec") or tool)["name"])


def _refused_tool(refusal: str, tools: list[Body]) -> Body | None:
    """Return the tool whose schema a refusal names, by its name or its place."""
    if not (found := REFUSED_SCHEMA.search(refusal)):
        return None
    if found["name"]:
        return next((tool for tool in tools if _name_of(tool) == found["name"]), None)
    at = sum(int(place or 0) for place in found.group("at", "tool", "within"))
    return tools[at] if at < len(tools) else None


def _without_tool(refused: Body, body: Body) -> Body:
    """Leave out a tool, unless it is the only one: a gatherer with none would make things up."""
    if not (kept := [tool for tool in _tools_in(body) if tool != refused]):
        return body
    return body | ({"toolConfig": {"tools": kept}} if "toolConfig" in body else {"tools": kept})


def _without_default(name: str, default: object, body: Body) -> Body:
    return {key: value for key, value in body.items() if (key, value) != (name, default)}


def _in_each_message(change: Change) -> Change:
    return lambda body: body | {"messages": [change(message) for message in body["messages"]]}


@_in_each_message
def _with_reasoning(message: Body) -> Body:
    if message["role"] != "assistant" or message.get("reasoning_content"):
        return message
    return message | {"reasoning_content": " "}  # some take an empty one for a missing one


@_in_each_message
def _with_signature(message: Body) -> Body:
    if not (calls := message.get("tool_calls")):
        return message
    return message | {"tool_calls": [{"extra_content": UNSIGNED} | calls[0], *calls[1:]]}


@_in_each_message
def _with_short_ids(message: Body) -> Body:
    if message["role"] == "tool":
        return message | {"tool_call_id": _short(message["tool_call_id"])}
    calls = [call | {"id": _short(call["id"])} for call in message.get("tool_calls", ())]
    return message | {"tool_calls": calls} if calls else message


def _short(id: str) -> str:
    is_short = re.fullmatch("[a-zA-Z0-9]{9}", id)
    return id if is_short else hashlib.sha256(id.encode()).hexdigest()[:9]


@_in_each_message
def _standard(message: Body) -> Body:
    kept = {name: value for name, value in message.items() if name in STANDARD_FIELDS}
    if isinstance(parts := kept["content"], list):
        kept["content"] = "".join(p["text"] for p in parts if p.get("type") == "text") or None
    if calls := kept.get("tool_calls"):
        kept["tool_calls"] = [{k: v for k, v in c.items() if k in STANDARD_FIELDS} for c in calls]
    return kept


FOR_CHAT: dict[str, Change] = {
    r"reasoning_content.*(passed back|missing)|missing.*reasoning_content": _with_reasoning,
    r"missing.{0,12}thought.signature": _with_signature,
    r"call id.*length (of )?9": _with_short_ids,
    r"stream_options": partial(_without_default, "stream_options", INCLUDE_USAGE),
    # Some servers send a field that they do not take back.
    r"^(?=.*(messages|reasoning|thinking|extra_content)).*(unsupported|unrecognized|remove the"
    r"|not (supported|permitted|allowed)|extra_forbidden|unknown (field|name|param))": _standard,
}
FOR_RESPONSES: dict[str, Change] = {
    r"encrypted.content|\binclude\b": partial(_without_default, "include", INCLUDE_REASONING),
}
