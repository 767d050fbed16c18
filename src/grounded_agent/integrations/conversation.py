"""A framework's messages, collected as the evidence for its model's next reply."""

import json
from contextlib import suppress
from datetime import date
from typing import Any, Literal

from grounded_agent.check.evidence.calls import Tool, read_tool
from grounded_agent.check.whole import Inputs, read_inputs
from grounded_agent.types import ConversationMessage, ToolCall
from grounded_agent.types.feeds import ShownFeed, ShownResult
from grounded_agent.types.messages import ToolOutput
from grounded_agent.types.results import plain_data

State = Literal["done", "refused", "failed", "unknown"]
MAX_PARSED_CHARS = 100_000
"""A longer result stays text, which the check reads off the event loop."""


class Conversation:
    """What a model was shown. Add its messages in order, and then take the `inputs`."""

    def __init__(self) -> None:
        self._prompts: list[str] = []
        self._tools: dict[str, Tool] = {}
        self._history: list[ConversationMessage] = []
        self._calls: dict[str, ToolCall] = {}
        self._question = ""
        self._results: list[tuple[ToolCall, str, State]] = []
        self._replies: list[str] = []
        """These three are of the turn that the user's last message began."""

    def add_prompt(self, text: str) -> None:
        self._prompts.append(text)

    def add_tool(self, name: str, description: str | None, writes: bool | None = None) -> None:
        self._tools[name] = Tool(name, description or "", writes)

    def add_question(self, text: str) -> None:
        self._history += self._turn()
        self._question, self._results, self._replies = text, [], []

    def add_to_question(self, text: str) -> None:
        """Add text that is sent in the user's role, and that begins no turn."""
        self._question = f"{self._question}\n\n{text}".strip()

    def add_reply(self, text: str) -> None:
        if text:
            self._replies.append(text)

    def add_call(self, id: str, name: str, arguments: Any) -> None:
        self._calls[id] = ToolCall.parse(name, plain_data(arguments), id)

    def add_result(self, id: str, text: str, state: State = "done", name: str = "") -> None:
        """`name` is for a result whose call was trimmed from the history."""
        self._results.append((self._calls.get(id) or ToolCall(name, {}, id), text, state))

    def inputs(self) -> Inputs:
        results = [
            {
                "id": call.id,
                "name": call.name,
                "arguments": call.arguments,
                "result": _parsed(text),
                "error": None if state == "done" else text or "The call failed.",
                "approval": "refused" if state == "refused" else None,
                "may_have_run": state == "unknown",
                "writes": self._writes(call.name),
            }
            for call, text, state in self._results
        ]
        tools = [tool._asdict() for tool in self._tools.values()]
        prompt = "\n\n".join(dict.fromkeys(self._prompts))
        return read_inputs(results, self._question, self._history, date.today(), prompt, tools)

    def _writes(self, name: str) -> str | None:
        """Return how a tool is known to change something, which decides the fallback's words."""
        tool = self._tools.get(name) or Tool(name)
        return "declared" if tool.writes else "inferred" if read_tool(tool).writes else None

    def _turn(self) -> list[ConversationMessage]:
        """Return the turn as our own agents store one, so that it counts as theirs would."""
        messages = [ConversationMessage("user", self._question)] if self._question else []
        reply = [{"text": "\n\n".join(self._replies)}] if self._replies else []
        if self._results:
            calls = [call.block() for call, _, _ in self._results]
            outputs = [
                ToolOutput(call.id, call.name, text, failed=state != "done").block()
                for call, text, state in self._results
            ]
            shown = [
                ShownResult(id=call.id, name=call.name, arguments=call.arguments, data=text)
                for call, text, state in self._results
                if state == "done"
            ]
            messages += (
                ConversationMessage("assistant", calls),
                ConversationMessage("user", outputs),
            )
            reply.append(ShownFeed(shown).block())
        return [*messages, ConversationMessage("assistant", reply)] if reply else messages


def _parsed(text: str) -> Any:
    """Return the data of a result in JSON, so that a claim's sources have pointers into it."""
    if len(text) <= MAX_PARSED_CHARS and text.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return text
