"""Compatibility with agent-squad: its import paths, and errors for the parts that are left out."""

import re
import sys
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
    """Return a module's `__getattr__`, which says what to use in place of a missing name."""

    def missing(name: str) -> NoReturn:
        for pattern, advice in INSTEAD.items():
            if re.fullmatch(pattern, name):
                raise UnsupportedError(f"grounded-agent has no {name}. {advice}")
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return missing


def alias_submodules(package: str, names: str) -> None:
    """Let each of agent-squad's submodules, such as `utils.logger`, import `package` itself."""
    module = sys.modules[package]
    for name in names.split():
        sys.modules[f"{package}.{name}"] = vars(module)[name] = module
