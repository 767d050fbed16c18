"""A reply to check with its evidence, and the conversation that collects that evidence."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from grounded_agent.types import Claim


class Location(NamedTuple):
    file: str
    line: int | None = None
    name: str = ""

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''} {self.name}".strip()


class Problem(NamedTuple):
    """Some input that could not be checked. With `is_warning` it was, but on a guess."""

    location: Location
    text: str
    is_warning: bool = False


@dataclass
class Case:
    location: Location
    reply: str
    tools: Any
    options: dict[str, Any]
    """The keywords of `verify`."""
    turn_start: int = 0
    """The place in `tools` of the first call since the question."""
    settled: Sequence[Claim] = ()
    """Claims that were made when the reply was written, and that the log is too little to redo."""
    message_id: str | None = None
    """It is the same in each dump of a conversation that holds this reply."""

    @property
    def question(self) -> str:
        return str(self.options.get("question", ""))


class Conversation:
    """The evidence of a recorded conversation, built message by message.

    Earlier replies are left out: the results behind them are the evidence.
    """

    def __init__(self, offered: Any = None, today: date | None = None) -> None:
        """`offered` are the tools that the request lists, in any provider's form."""
        self.today = today
        self.instructions = ""
        """A prompt that each request gives anew. Only the latest counts."""
        self.tools: list[dict[str, Any]] = []
        self._history: list[dict[str, str]] = []
        self._calls: dict[str, dict[str, Any]] = {}
        self._turn_start = 0
        described = (first_object(tool.get("function"), tool) for tool in objects(offered))
        self._offered = [tool for tool in described if isinstance(tool.get("name"), str)]

    @property
    def has_question(self) -> bool:
        return any(message["role"] == "user" for message in self._history)

    def add_text(self, role: str, text: str) -> None:
        """Add the words of the user or of a prompt."""
        if text:
            self._history.append({"role": role, "text": text})
            self._turn_start = len(self.tools) if role == "user" else self._turn_start

    def add_call(self, id: Any, name: Any, arguments: Any) -> None:
        self._calls[str(id)] = {"name": name, "arguments": parsed(arguments)}

    def add_result(
        self,
        id: Any,
        result: Any,
        *,
        name: Any = None,
        failed: Any = False,
        may_have_run: bool = False,
    ) -> None:
        call = self._calls.get(str(id), {"name": name})
        outcome = {"result": result, "error": bool(failed), "may_have_run": may_have_run}
        self.tools.append(call | {"id": id and str(id)} | outcome)

    def show_only(self, feed: dict[str, Any]) -> None:
        """Replace this turn's results with what its presenter was shown of them."""
        shown = {str(result.get("id")): result for result in objects(feed.get("results"))}
        words = feed.get("text") if not all(r.get("data") for r in shown.values()) else None
        for at, tool in enumerate(self.tools[self._turn_start :], self._turn_start):
            if not tool["error"]:
                self.tools[at] = tool | {"result": shown.pop(str(tool["id"]), {}).get("data")}
        for id, result in shown.items():  # another agent's calls
            self.add_call(id, result.get("name"), result.get("arguments"))
            self.add_result(id, result.get("data"))
        if words:  # for some result, a curator's words are all that there is
            self.add_result("feed", words)

    def case(self, location: Location, reply: str, **details: Any) -> Case:
        history = list(self._history)
        asked = [at for at, message in enumerate(history) if message["role"] == "user"]
        question = history.pop(asked[-1])["text"] if asked else ""
        options = {
            "question": question,
            "history": history,
            "today": self.today,
            "prompt": self.instructions,
            "available_tools": self._offered or None,
        }
        return Case(location, reply, list(self.tools), options, self._turn_start, **details)


def objects(items: Any) -> list[dict[str, Any]]:
    """Return the objects in a JSON list. Any other value has none."""
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def first_object(*values: Any) -> dict[str, Any]:
    return next((value for value in values if isinstance(value, dict)), {})


def parsed(value: Any) -> Any:
    """Return the data in a JSON text, and anything else as it is."""
    with suppress(TypeError, ValueError, RecursionError):
        return json.loads(value)
    return value
