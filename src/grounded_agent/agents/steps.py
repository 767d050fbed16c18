"""How far a tool loop has come, in a form that outlasts a pause."""

from dataclasses import dataclass, field
from typing import Self

from grounded_agent.agents.turn import State
from grounded_agent.tools.excerpts import output_for_gatherer
from grounded_agent.types import CapturedToolResult, ConversationMessage, ToolCall, ToolOutput
from grounded_agent.types.messages import Block, call_ids_in, conversation_to_dict

_OUR_KEYS = ("text", "tool_call", "tool_output")


@dataclass
class Steps:
    messages: list[ConversationMessage]
    """From the question on, with the provider's private data."""
    results: dict[str, CapturedToolResult] = field(default_factory=dict)
    outputs: dict[str, ToolOutput] = field(default_factory=dict)
    """Of the step that is under way."""

    @classmethod
    def resumed(cls, state: State, results: list[CapturedToolResult], prefix: str) -> Self:
        messages = [ConversationMessage(**message) for message in state["messages"]]
        # A provider refuses its signed reasoning once the prompt or the tools before it differ.
        if prefix != state["prefix"]:
            messages = [ConversationMessage(m.role, _public(m.content)) for m in messages]
        outputs = {output["id"]: ToolOutput(**output) for output in state["outputs"]}
        return cls(messages, {result.id: result for result in results}, outputs)

    def state(self, prefix: str) -> State:
        outputs = [vars(output) for output in self.outputs.values()]
        return {
            "prefix": prefix,
            "messages": conversation_to_dict(self.messages),
            "outputs": outputs,
        }

    @property
    def count(self) -> int:
        return (len(self.messages) - 1) // 2

    @property
    def open_calls(self) -> list[ToolCall]:
        return [call for call in self.messages[-1].tool_calls if call.id not in self.outputs]

    def add(self, result: CapturedToolResult) -> None:
        self.outputs[result.id] = output_for_gatherer(result)
        if not result.is_hearsay:
            self.results[result.id] = result

    def close(self) -> None:
        blocks = [self.outputs[call.id].block() for call in self.messages[-1].tool_calls]
        self.messages.append(ConversationMessage("user", blocks))
        self.outputs = {}

    def by_step(self) -> list[list[CapturedToolResult]]:
        asked = (call_ids_in([message]) for message in self.messages)
        steps = ([self.results[id] for id in ids if id in self.results] for ids in asked)
        return [step for step in steps if step]

    def in_order(self) -> list[CapturedToolResult]:
        return [result for step in self.by_step() for result in step]


def _public(blocks: list[Block]) -> list[Block]:
    kept = ({key: block[key] for key in _OUR_KEYS if key in block} for block in blocks)
    return [block for block in kept if block]
