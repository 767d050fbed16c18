"""Hooks around a turn and its model calls."""

import logging
from typing import Any

log = logging.getLogger(__name__)


class AgentCallbacks:
    """Override the hooks that you need. An exception in one is logged, and changes nothing."""

    async def on_agent_start(
        self,
        agent_name: str,
        payload_input: Any,
        messages: list[Any],
        run_id: Any = None,
        tags: list[str] | None = None,
        metadata: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> dict[str, Any] | None:
        """What this returns reaches the turn's other hooks as `agent_tracking_info`."""
        return {}

    async def on_agent_end(
        self,
        agent_name: str,
        response: Any,
        messages: list[Any],
        run_id: Any = None,
        tags: list[str] | None = None,
        metadata: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> Any: ...

    async def on_llm_start(
        self,
        name: str,
        payload_input: Any,
        run_id: Any = None,
        tags: list[str] | None = None,
        metadata: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> Any: ...

    async def on_llm_new_token(self, token: str, **kwargs: Any) -> Any:
        """Gets only text that is meant for the user."""

    async def on_llm_end(
        self,
        name: str,
        output: Any,
        run_id: Any = None,
        tags: list[str] | None = None,
        metadata: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> Any: ...


class Listener:
    """One agent's or classifier's callbacks, for one turn."""

    def __init__(self, callbacks: object) -> None:
        self._callbacks = callbacks
        self._tracking: dict[str, Any] = {}

    async def start(self, *args: Any, **kwargs: Any) -> None:
        info = await self.notify("on_agent_start", *args, **kwargs)
        self._tracking = {"agent_tracking_info": info}

    async def notify(self, hook: str, *args: Any, **kwargs: Any) -> Any:
        try:
            return await getattr(self._callbacks, hook)(*args, **kwargs, **self._tracking)
        except Exception:
            log.exception("The callback %s failed", hook)
            return None
