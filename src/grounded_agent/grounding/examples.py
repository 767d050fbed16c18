"""Example turns, which teach a small gatherer when to call which tool."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from grounded_agent.errors import ConfigurationError
from grounded_agent.grounding.prompts import DONE, EXAMPLES_END
from grounded_agent.tools import AgentTools
from grounded_agent.types import ConversationMessage, ToolCall, ToolOutput


@dataclass(frozen=True)
class Example:
    """A question, and the gatherer's `answer`: its own words, or a call that gives `output`."""

    question: str
    answer: str | ToolCall
    output: str = "(left out)"


def example_messages(examples: Iterable[Example], tools: AgentTools) -> list[ConversationMessage]:
    """Return the examples as one earlier conversation, marked off from the real one."""
    messages = []
    for number, example in enumerate(examples):
        if not isinstance(example, Example):
            raise ConfigurationError(f"examples[{number}] must be an Example(question, answer).")
        messages.append(ConversationMessage("user", example.question))
        if isinstance(example.answer, str):
            messages.append(ConversationMessage("assistant", example.answer))
            continue
        call = replace(example.answer, id=f"example_{number}")
        if call.name not in tools.offered:
            raise ConfigurationError(f"examples[{number}] calls {call.name}, which is not offered.")
        messages += [
            ConversationMessage("assistant", [call.block()]),
            ConversationMessage("user", [ToolOutput(call.id, call.name, example.output).block()]),
            ConversationMessage("assistant", DONE),
        ]
    if messages:
        messages += [ConversationMessage(role, text) for role, text in EXAMPLES_END]
    return messages
