"""The check on a whole reply."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from typing import Any, Literal, NamedTuple

from grounded_agent.check.checker import Checker
from grounded_agent.check.evidence import Evidence
from grounded_agent.check.evidence.calls import Call, CallLog, Tool
from grounded_agent.check.evidence.echoes import details_of_error, error_texts
from grounded_agent.check.expressions import Working
from grounded_agent.check.options import Checks, read_checks
from grounded_agent.check.text.workings import WorkingFilter
from grounded_agent.errors import InvalidInputError
from grounded_agent.types import CapturedToolResult, ConversationMessage, ToolResult
from grounded_agent.types.claims import Claim, Report

Results = Iterable[Mapping[str, Any] | CapturedToolResult]
History = Iterable[Mapping[str, Any] | ConversationMessage]
AvailableTools = Iterable[Mapping[str, Any]]


def verify(
    text: str,
    tools: Results,
    *,
    question: str = "",
    history: History | None = None,
    today: date | None = None,
    prompt: str = "",
    checks: Checks | None = None,
    available_tools: AvailableTools | None = None,
) -> Report:
    """Trace each value in `text` to the tool results, and check its actions and relations.

    Args:
        tools: Dicts with `result`, and optionally `name`, `arguments`, `id` and a JSON `schema`
            of the result. One that failed has `error`. A reply's `tools` will do too. The newest
            comes last.
        question: The user's words can be repeated, and are never confirmed.
        history: Earlier messages, with `role` and `content` or `text`.
        today: What "tomorrow" counts from. A datetime also gives the customer's time zone.
        prompt: The application's own instructions, whose values are evidence.
        checks: What to allow, and which rules fail a reply.
        available_tools: What could have been called: dicts with `name`, and optionally
            `description` and `writes`. They tell which call a reported action needs.

    Raises:
        InvalidInputError: An argument has the wrong form.
        TooLargeError: The text or the evidence is past a limit of size or nesting.
    """
    if not isinstance(text, str):
        raise InvalidInputError(f"text must be a string, not {type(text).__name__}.")
    evidence = read_inputs(tools, question, history, today, prompt, available_tools).evidence()
    checker = Checker(evidence, read_checks(checks))
    pieces = list(WorkingFilter(were_asked_for=False).feed(text, last=True))
    passages = [passage for piece in pieces for passage in checker.feed(piece)]
    passages += checker.feed("", last=True)
    claims = [claim for passage in passages for claim in passage.claims]
    doubts = [doubt for passage in passages for doubt in passage.doubts]
    if any(isinstance(piece, Working) for piece in pieces):
        claims, doubts = (_as_given(found, pieces, text) for found in (claims, doubts))
    return Report(claims, doubts)


def _as_given(claims: list[Claim], pieces: list[str | Working], text: str) -> list[Claim]:
    """Move claims from their places in the text less its workings to those in the whole text."""
    places, removed, place = [], [0], 0
    for piece in pieces:
        if isinstance(piece, str):
            place += len(piece)
        else:
            places.append(place)
            removed.append(removed[-1] + piece.length)
    moved = []
    for claim in claims:
        # One with no text is that of a working which has no value, and takes in that working.
        start, end = sorted(
            (
                claim.start + removed[bisect_right(places, claim.start)],
                claim.end + removed[bisect_left(places, claim.end)],
            )
        )
        moved.append(replace(claim, start=start, end=end, text=text[start:end]))
    return moved


class Inputs(NamedTuple):
    """The arguments of `verify` that make up the evidence, once they have been validated."""

    tools: list[dict[str, Any]]
    question: str
    history: list[ConversationMessage]
    today: date | None
    prompt: str
    available_tools: list[Tool] | None

    def evidence(self) -> Evidence:
        calls = [
            Call(tool["id"], tool["name"], tool.get("arguments"), tool["result"], _state(tool))
            for tool in self.tools
        ]
        evidence = Evidence(self.today, CallLog(calls, self.history, self.available_tools))
        evidence.add_prompt(self.prompt)
        evidence.add_history(self.history)
        evidence.add_withheld(self.history)
        evidence.add_message(self.question)
        for tool in self.tools:
            if tool.get("error"):
                for text in error_texts(tool["error"], tool["result"], tool.get("arguments")):
                    evidence.add_error(tool["id"], tool["name"], text)
                if explained := details_of_error(tool["result"]):
                    evidence.add_result(tool["id"], tool["name"], explained, tool.get("arguments"))
            else:
                details = tool.get("arguments"), tool.get("schema")
                evidence.add_result(tool["id"], tool["name"], tool["result"], *details)
        return evidence


def read_inputs(
    tools: Results,
    question: str,
    history: History | None,
    today: date | None,
    prompt: str,
    available: AvailableTools | None,
) -> Inputs:
    for name, given in {"question": question, "prompt": prompt}.items():
        if not isinstance(given, str):
            raise InvalidInputError(f"{name} must be a string, not {type(given).__name__}.")
    if not isinstance(today, date | None):
        raise InvalidInputError(f"today must be a date, not {type(today).__name__}.")
    messages = [_message(*one) for one in enumerate(_listed("history", history or ()))]
    calls = [_call(*one) for one in enumerate(_listed("tools", tools))]
    offered = None
    if available is not None:
        offered = [_tool(*one) for one in enumerate(_listed("available_tools", available))]
    return Inputs(calls, question, messages, today, prompt, offered)


def _listed(name: str, items: Any) -> Iterable[Any]:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise InvalidInputError(f"{name} must be a list, not {type(items).__name__}.")
    return items


def _call(position: int, tool: Any) -> dict[str, Any]:
    if isinstance(tool, CapturedToolResult):
        tool = vars(tool)
    if not isinstance(tool, Mapping) or not ("result" in tool or tool.get("error")):
        raise InvalidInputError(f'tools[{position}] must be a dict with a "result".')
    if isinstance(result := tool.get("result"), ToolResult):
        result = result.structured_content or result.content
    names = {"id": str(tool.get("id") or position), "name": str(tool.get("name") or "")}
    return {**tool, **names, "result": result}


def _state(call: Mapping[str, Any]) -> Literal["done", "refused", "failed", "unknown"]:
    if not call.get("error"):
        return "done"
    if call.get("approval") == "refused":
        return "refused"
    return "unknown" if call.get("may_have_run") else "failed"


def _tool(position: int, tool: Any) -> Tool:
    if not (isinstance(tool, Mapping) and isinstance(tool.get("name"), str)):
        raise InvalidInputError(f'available_tools[{position}] must be a dict with a "name".')
    if not isinstance(tool.get("writes"), bool | None):
        raise InvalidInputError(f"available_tools[{position}]: writes must be True, False or None.")
    return Tool(tool["name"], str(tool.get("description") or ""), tool.get("writes"))


def _message(position: int, message: Any) -> ConversationMessage:
    if isinstance(message, Mapping) and "role" in message:
        content = message.get("content", message.get("text")) or ""
        if isinstance(content, list):
            content = [{"text": block} if isinstance(block, str) else block for block in content]
        if isinstance(content, str) or (
            isinstance(content, list) and all(isinstance(b, dict) for b in content)
        ):
            message = ConversationMessage(message["role"], content)
    if not isinstance(message, ConversationMessage):
        raise InvalidInputError(f"history[{position}] must have a role, and content or text.")
    return message
