"""The plain data that the layers share."""

from typing import TYPE_CHECKING

from grounded_agent.compat import alias_submodules, explain_missing_names
from grounded_agent.types.claims import Claim, Rejection, Report, Source
from grounded_agent.types.events import (
    ApprovalEvent,
    DoneEvent,
    Event,
    RouteEvent,
    TextEvent,
    ToolCallEvent,
    ToolResultEvent,
    WidgetEvent,
)
from grounded_agent.types.messages import (
    AgentProviderType,
    ConversationMessage,
    ParticipantRole,
    TemplateVariables,
    TimestampedMessage,
    ToolCall,
    ToolOutput,
    ToolSpec,
)
from grounded_agent.types.reply import Reply, Usage
from grounded_agent.types.results import CapturedToolResult, ToolResult
from grounded_agent.types.routing import AgentSquadConfig, AgentTypes, RequestMetadata, ToolInput
from grounded_agent.types.widgets import UIPayload, UIPolicy, UISecurity

__all__ = [
    "AgentProviderType",
    "AgentSquadConfig",
    "AgentTypes",
    "ApprovalEvent",
    "CapturedToolResult",
    "Claim",
    "ConversationMessage",
    "DoneEvent",
    "Event",
    "ParticipantRole",
    "Rejection",
    "Reply",
    "Report",
    "RequestMetadata",
    "RouteEvent",
    "Source",
    "TemplateVariables",
    "TextEvent",
    "TimestampedMessage",
    "ToolCall",
    "ToolCallEvent",
    "ToolInput",
    "ToolOutput",
    "ToolResult",
    "ToolResultEvent",
    "ToolSpec",
    "UIPayload",
    "UIPolicy",
    "UISecurity",
    "Usage",
    "WidgetEvent",
]

alias_submodules(__name__, "types")

if not TYPE_CHECKING:
    __getattr__ = explain_missing_names(__name__)
