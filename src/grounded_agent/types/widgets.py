"""Widgets that a tool returns for the host to draw. No model sees them."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self


class UIPolicy(StrEnum):
    """Whether the primary tool's widget reaches the caller."""

    FORWARD = "forward"
    SUPPRESS = "suppress"


@dataclass
class UISecurity:
    """What a widget may reach. The host turns it into a Content Security Policy."""

    connect_domains: list[str] = field(default_factory=list)
    resource_domains: list[str] = field(default_factory=list)
    frame_domains: list[str] = field(default_factory=list)
    permissions: list[str] = field(default_factory=list)
    domain: str | None = None
    prefers_border: bool = False
    base_uri_domains: list[str] = field(default_factory=list)


@dataclass
class UIPayload:
    """An MCP App: an HTML template and the data that it shows."""

    resource_uri: str
    mime_type: str = "text/html;profile=mcp-app"
    template: str | None = None
    structured_content: Any = field(default_factory=dict)
    meta: dict[str, Any] | None = None
    security: UISecurity | None = None
    content: list[dict[str, Any]] = field(default_factory=list)
    """MCP content blocks, which the widget gets beside its data."""

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        security = UISecurity(**data["security"]) if data["security"] else None
        return replace(cls(**data), security=security)
