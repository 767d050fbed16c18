"""Where a call's arguments come from: the user, a tool's result, or the model alone."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from grounded_agent.check import Evidence
from grounded_agent.check.evidence.match import places_of
from grounded_agent.check.text.spelled import dictated
from grounded_agent.check.text.words import read_key
from grounded_agent.check.values import CENTS
from grounded_agent.errors import ToolError
from grounded_agent.tools.excerpts import output_for_gatherer
from grounded_agent.types import CapturedToolResult, ConversationMessage, ToolCall
from grounded_agent.types.results import json_text

LONGEST_VALUE = 2000
NOT_RUN = "The tool did not run"
"""It opens the error of a call that never started, and so may be made again."""


class Provenance:
    """What one turn's gatherer has read, other than its examples and its own words."""

    def __init__(
        self, question: str, history: Sequence[ConversationMessage], now: datetime | None
    ) -> None:
        self.messages = [*history, ConversationMessage("user", question)]
        self._now = now
        self.results: list[CapturedToolResult] = []
        self.pauses = 0

    def require(self, call: ToolCall, names: Sequence[str]) -> None:
        """Raise a `ToolError` unless each of these arguments has a source."""
        evidence = self._evidence()
        documents = [*evidence.results, *evidence.retold, *evidence.messages]
        for name in names:
            for value in _leaves(call.arguments.get(name)):
                spellings = (text for text in _spellings(name, value) if len(text) < LONGEST_VALUE)
                if not any(next(places_of(text, documents, evidence), None) for text in spellings):
                    raise ToolError(
                        f"{NOT_RUN}: {name}={json_text(value)[:80]} is not from the "
                        "user or from a tool's result. Look it up, or let the user give it."
                    )

    def _evidence(self) -> Evidence:
        evidence = Evidence(self._now or datetime.now())
        arguments = {c.id: c.arguments for message in self.messages for c in message.tool_calls}
        outputs = [output for message in self.messages for output in message.tool_outputs]
        for message in self.messages:
            if message.role == "user":
                for words in (*dictated(message.text), message.text):
                    evidence.add_message(words)
            elif not outputs:  # in a text-only history, replies stand in for the lost results
                evidence.add_retold(message.text, "history")
        for result in list(self.results):
            arguments[result.id] = result.arguments
            outputs.append(output_for_gatherer(result))
        for output in outputs:
            if not output.failed:
                own = arguments.get(output.id, {})
                evidence.add_result(output.id, output.name, _less(own, output.content), own)
        return evidence


def _less(arguments: dict[str, Any], output: str) -> Any:
    """A result without the fields that only hand back the call's own arguments."""
    try:
        data = json.loads(output)
    except (ValueError, RecursionError):
        return output
    if not isinstance(data, dict):
        return data
    return {key: value for key, value in data.items() if arguments.get(key, ...) != value}


def _leaves(value: Any) -> Iterator[str | float]:
    """A yes or no, and a value that is left out, need no source."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None and value != "" and not isinstance(value, bool):
        yield value


def _spellings(name: str, value: str | float) -> list[str]:
    if isinstance(value, str):
        return [value]
    number = Decimal(str(value))
    unit = read_key(name).unit
    is_in_cents = unit is not None and (unit.dimension, unit.size) == CENTS[:2]
    return [f"{n:f}" for n in (number, *([number / 100] if is_in_cents else []))]
