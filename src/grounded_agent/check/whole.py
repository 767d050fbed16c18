"""The check on a whole reply."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, NamedTuple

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
    if not isinstance(text, str):
        raise InvalidInputError(f"text must be a string, not {type(text).__name__}.")
    evidence = read_inputs(tools, question, history, today, prompt).evidence()
    passages = Checker(evidence, read_checks(checks)).feed(text, last=True)
    claims = [claim for passage in passages for claim in passage.claims]
    return Report(claims, [doubt for passage in passages for doubt in passage.doubts])


class Inputs(NamedTuple):
    """The arguments of `verify` that make up the evidence, once they have been validated."""

    tools: list[dict[str, Any]]
    question: str
    history: list[ConversationMessage]
    today: date | None
    prompt: str

    def evidence(self) -> Evidence:
        evidence = Evidence(self.today)
        evidence.add_prompt(self.prompt)
        evidence.add_history(self.history)
        evidence.add_withheld(self.history)
        evidence.add_message(self.question)
        for tool in self.tools:
            if isinstance(result := tool["result"], ToolResult):
                result = result.structured_content or result.content
            if not tool.get("error"):
                details = tool.get("arguments"), tool.get("schema")
                evidence.add_result(tool["id"], tool["name"], result, *details)
        return evidence


def read_inputs(
    tools: Results, question: str, history: History | None, today: date | None, prompt: str
) -> Inputs:
    for name, given in {"question": question, "prompt": prompt}.items():
        if not isinstance(given, str):
            raise InvalidInputError(f"{name} must be a string, not {type(given).__name__}.")
    if not isinstance(today, date | None):
        raise InvalidInputError(f"today must be a date, not {type(today).__name__}.")
    messages = [_message(*one) for one in enumerate(_listed("history", history or ()))]
    calls = [_call(*one) for one in enumerate(_listed("tools", tools))]
    return Inputs(calls, question, messages, today, prompt)


def _listed(name: str, items: Any) -> Iterable[Any]:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise InvalidInputError(f"{name} must be a list, not {type(items).__name__}.")
    return items


def _call(position: int, tool: Any) -> dict[str, Any]:
    if isinstance(tool, CapturedToolResult):
        tool = vars(tool)
    if not isinstance(tool, Mapping) or "result" not in tool:
        raise InvalidInputError(f'tools[{position}] must be a dict with a "result".')
    return {**tool, "id": str(tool.get("id") or position), "name": str(tool.get("name") or "")}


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
