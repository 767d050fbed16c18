"""The check on a whole reply."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from grounded_agent.check.checker import Checker
from grounded_agent.check.evidence import Evidence
from grounded_agent.check.options import Checks, read_checks
from grounded_agent.errors import InvalidInputError
from grounded_agent.types import CapturedToolResult, ConversationMessage, ToolResult
from grounded_agent.types.claims import Report

Results = Iterable[Mapping[str, Any] | CapturedToolResult]
History = Iterable[Mapping[str, Any] | ConversationMessage]


def verify(
    text: str,
    tools: Results,
    *,
    question: str = "",
    history: History | None = None,
    today: date | None = None,
    prompt: str = "",
    checks: Checks | None = None,
) -> Report:
    """Trace each value in `text` to the tool results.

    Args:
        tools: Dicts with `result`, and optionally `name`, `arguments`, `id` and a JSON `schema`
            of the result. A reply's `tools` will do too. The newest comes last.
        question: The user's words can be repeated, and are never confirmed.
        history: Earlier messages, with `role` and `content` or `text`.
        today: What "tomorrow" counts from. A datetime also gives the customer's time zone.
        prompt: The application's own instructions, whose values are evidence.
        checks: What to allow, and which rules fail a reply.

    Raises:
        InvalidInputError: An argument has the wrong form.
        TooLargeError: The text or the evidence is past a limit of size or nesting.
    """
    for name, given in {"text": text, "question": question, "prompt": prompt}.items():
        if not isinstance(given, str):
            raise InvalidInputError(f"{name} must be a string, not {type(given).__name__}.")
    if not isinstance(today, date | None):
        raise InvalidInputError(f"today must be a date, not {type(today).__name__}.")
    evidence = Evidence(today)
    evidence.add_prompt(prompt)
    messages = [_message(*one) for one in enumerate(_listed("history", history or ()))]
    evidence.add_history(messages)
    evidence.add_withheld(messages)
    evidence.add_message(question)
    for position, tool in enumerate(_listed("tools", tools)):
        _add_result(evidence, position, tool)
    passages = Checker(evidence, read_checks(checks)).feed(text, last=True)
    claims = [claim for passage in passages for claim in passage.claims]
    return Report(claims, [doubt for passage in passages for doubt in passage.doubts])


def _listed(name: str, items: Any) -> Iterable[Any]:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise InvalidInputError(f"{name} must be a list, not {type(items).__name__}.")
    return items


def _add_result(evidence: Evidence, position: int, tool: Any) -> None:
    if isinstance(tool, CapturedToolResult):
        tool = vars(tool)
    if not isinstance(tool, Mapping) or "result" not in tool:
        raise InvalidInputError(f'tools[{position}] must be a dict with a "result".')
    result = tool["result"]
    if isinstance(result, ToolResult):
        result = result.structured_content or result.content
    if not tool.get("error"):
        evidence.add_result(
            str(tool.get("id") or position),
            str(tool.get("name") or ""),
            result,
            tool.get("arguments"),
            tool.get("schema"),
        )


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
