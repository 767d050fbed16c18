"""Errors for the parts of agent-squad that are left out, each with what to use instead."""

import re
from collections.abc import Callable
from typing import NoReturn

from grounded_agent.errors import UnsupportedError

INSTEAD = {
    r"\w+_MODEL_ID_\w+": "Write the model's id as a string.",
    r"Grounding": "Read reply.tools, reply.ui and reply.feed.",
    r"\w*Retriever(Options)?": "Make the retrieval a tool, so that its results reach the feed.",
    r"DynamoDbChatStorage": "Use SqlChatStorage, or your own ChatStorage subclass.",
    r"SummarizingChatStorage": "A summary is a model's words, so it could not serve as evidence. "
    "Limit the history with max_history_turns.",
    r"(Lambda|LexBot|AmazonBedrock|Bedrock(Inline|Flows|Translator)|ComprehendFilter|Strands)"
    r"Agent(Options)?": "Call the service from a tool, or from your own Agent subclass.",
}


def explain_missing_names(module: str) -> Callable[[str], NoReturn]:
    """Make a module's `__getattr__`."""

    def missing(name: str) -> NoReturn:
        for pattern, advice in INSTEAD.items():
            if re.fullmatch(pattern, name):
                raise UnsupportedError(f"grounded-agent has no {name}. {advice}")
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return missing
