"""Hooks around each tool call."""

from typing import Any


class AgentToolCallbacks:
    """Override the hooks that you need.

    An exception in `on_tool_start` fails the call before it runs. One in the other hooks is
    logged, and changes nothing.
    """

    async def on_tool_start(
        self,
        tool_name: str,
        payload_input: Any,
        run_id: Any = None,
        tags: list[str] | None = None,
        metadata: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> Any: ...

    async def on_tool_end(
        self,
        tool_name: str,
        payload_input: Any,
        output: Any,
        run_id: Any = None,
        tags: list[str] | None = None,
        metadata: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> Any: ...

    async def on_tool_error(
        self,
        tool_name: str,
        payload_input: Any,
        error: Exception,
        run_id: Any = None,
        tags: list[str] | None = None,
        metadata: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> Any: ...
