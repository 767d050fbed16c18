"""Messages for the APIs that want user and assistant to alternate, with no empty content."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from grounded_agent.types.messages import Block, ConversationMessage


def alternating(
    messages: Sequence[ConversationMessage], convert: Callable[[Block], Block | None]
) -> list[dict[str, Any]]:
    blocks = [
        (message.role, converted)
        for message in messages
        for block in message.content
        if (converted := convert(block))
    ]
    return [
        {"role": role, "content": [block for _, block in group]}
        for role, group in groupby(blocks, lambda pair: pair[0])
    ]


def worth_caching(messages: list[dict[str, Any]], output_key: str) -> list[dict[str, Any]]:
    """The end of the history, which the next turn repeats, and the last, which the next step does.

    Args:
        output_key: One that only a tool's output has, in this provider's blocks.
    """
    questions = (
        at
        for at, message in enumerate(messages)
        if message["role"] == "user" and output_key not in message["content"][0]
    )
    question = max(questions, default=0)
    return [*messages[:question][-1:], *messages[-1:]]
