"""The log of a conversation's calls, and the tools that could have been called."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from grounded_agent.check.lazy import lazy
from grounded_agent.types import ConversationMessage


class Tool(NamedTuple):
    name: str
    description: str = ""
    writes: bool | None = None
    """Whether it changes something. None if the application did not say."""


class Call(NamedTuple):
    id: str
    name: str
    arguments: Any
    result: Any
    """All that it returned. A curator may have left some out, so no finding may quote it."""
    state: Literal["done", "refused", "failed", "unknown"] = "done"
    is_earlier: bool = False
    """It is from the history, where a refused call counts as failed."""


class CallLog:
    """What was done in a conversation."""

    def __init__(
        self,
        calls: Sequence[Call] = (),
        history: Sequence[ConversationMessage] = (),
        tools: Sequence[Tool] | None = None,
    ) -> None:
        """`tools` is None if it is not known which tools there are."""
        self._calls, self.history, self.tools = calls, history, tools

    @lazy
    def calls(self) -> list[Call]:
        """Those of the history and then this turn's, oldest first."""
        arguments = {c.id: c.arguments for message in self.history for c in message.tool_calls}
        outputs = (output for message in self.history for output in message.tool_outputs)
        earlier = (
            Call(
                o.id, o.name, arguments.get(o.id), o.content, "failed" if o.failed else "done", True
            )
            for o in outputs
        )
        return [*earlier, *self._calls]
