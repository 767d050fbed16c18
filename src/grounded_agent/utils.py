"""agent-squad's import path for tools and widgets."""

import logging
from typing import Any, cast

from grounded_agent.compat import alias_submodules
from grounded_agent.tools import AgentTool, AgentToolCallbacks, AgentTools
from grounded_agent.types import ToolResult, UIPayload, UIPolicy, UISecurity
from grounded_agent.types.messages import conversation_to_dict
from grounded_agent.types.routing import is_tool_input


class _CallableLogger(logging.Logger):
    """A standard logger that can also be called, as agent-squad's `Logger` class is."""

    def __call__(self, config: Any = None, logger: logging.Logger | None = None) -> logging.Logger:
        return logger or self

    def get_logger(self) -> logging.Logger:
        return self

    def log_header(self, title: str) -> None:
        self.info("** %s **", title.upper())


# It has to stay the very object that `logging` hands out, whichever class that was made of.
Logger = cast(_CallableLogger, logging.getLogger("grounded_agent"))
Logger.__class__ = type("Logger", (_CallableLogger, type(Logger)), {})

__all__ = [
    "AgentTool",
    "AgentToolCallbacks",
    "AgentTools",
    "Logger",
    "ToolResult",
    "UIPayload",
    "UIPolicy",
    "UISecurity",
    "conversation_to_dict",
    "is_tool_input",
]

alias_submodules(__name__, "helpers logger tool ui")
