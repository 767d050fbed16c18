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
