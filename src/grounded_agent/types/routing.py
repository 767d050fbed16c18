"""A squad's settings, and agent-squad's types for routing."""

from dataclasses import dataclass
from enum import Enum
from typing import Any, TypedDict


@dataclass
class AgentSquadConfig:
    LOG_AGENT_CHAT: bool = False
    LOG_CLASSIFIER_CHAT: bool = False
    LOG_CLASSIFIER_RAW_OUTPUT: bool = False
    LOG_CLASSIFIER_OUTPUT: bool = False
    LOG_EXECUTION_TIMES: bool = False
    MAX_RETRIES: int = 3
    """Not read. Each provider's SDK retries by itself."""
    USE_DEFAULT_AGENT_IF_NONE_IDENTIFIED: bool = True
    CLASSIFICATION_ERROR_MESSAGE: str | None = None
    """By default the general message."""
    NO_SELECTED_AGENT_MESSAGE: str | None = None
    GENERAL_ROUTING_ERROR_MSG_MESSAGE: str | None = None
    MAX_MESSAGE_PAIRS_PER_AGENT: int = 100
    """The most recent turns that an agent is handed."""


class AgentTypes(Enum):
    DEFAULT = "Common Knowledge"
    CLASSIFIER = "classifier"


class ToolInput(TypedDict):
    userinput: str
    selected_agent: str
    confidence: str


class RequestMetadata(TypedDict):
    user_input: str
    agent_id: str
    agent_name: str
    user_id: str
    session_id: str
    additional_params: dict[str, str] | None
    error_type: str | None


def is_tool_input(input_obj: Any) -> bool:
    """Whether these are the arguments of a classifier's call."""
    return isinstance(input_obj, dict) and {"selected_agent", "confidence"} <= input_obj.keys()
