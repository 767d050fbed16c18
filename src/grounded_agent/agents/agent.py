"""The base class that users subclass, with its options, responses and callbacks."""

import logging
import re
from abc import ABC, abstractmethod
from collections.abc import AsyncIterable
from dataclasses import dataclass, field
from typing import Any

from grounded_agent.options import read_options
from grounded_agent.types import ConversationMessage, Reply, UIPayload

log = logging.getLogger(__name__)


class AgentCallbacks:
    """Hooks around a turn and its model calls. An exception in one is logged, and is ignored."""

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
        """Called first. What it returns reaches the other hooks as `agent_tracking_info`."""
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
        """Called with each piece of text that is meant for the user."""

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
    """Calls an agent's or a classifier's hooks during one turn, and logs their exceptions."""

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


@dataclass
class AgentOptions:
    name: str = "Assistant"
    description: str = ""
    save_chat: bool = True
    callbacks: AgentCallbacks | None = None
    LOG_AGENT_DEBUG_TRACE: bool | None = False
    """Accepted for agent-squad programs. Set the `grounded_agent` logger's level instead."""


@dataclass
class AgentStreamResponse:
    """A chunk of a streamed `process_request`. The last one has `final_message`."""

    text: str = ""
    thinking: str = ""
    final_message: ConversationMessage | None = None
    final_thinking: str | None = None
    ui: UIPayload | None = None


@dataclass
class AgentProcessingResult:
    """The metadata of a squad's response. For a stream it is complete once that has ended."""

    user_input: str
    agent_id: str
    agent_name: str
    user_id: str
    session_id: str
    additional_params: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    """Why the configured message stands in for an answer. It is not for the user."""


@dataclass
class AgentResponse:
    metadata: AgentProcessingResult
    output: ConversationMessage | AsyncIterable[AgentStreamResponse]
    streaming: bool
    """Whether `output` is a stream."""
    reply: Reply | None = field(default=None, repr=False)
    """The turn's claims, widget and approvals. For a stream it is set at the end."""


class Agent(ABC):
    """The base of every agent. Implement `process_request` to bring your own."""

    # On the class too, so that a mock made with `spec=Agent` has them.
    name = description = id = ""
    save_chat = True
    callbacks = AgentCallbacks()

    def __init__(self, options: AgentOptions | None = None, **fields: Any) -> None:
        options = read_options(AgentOptions, options, fields)
        self.name = options.name
        self.description = options.description
        self.id = self.generate_key_from_name(options.name)
        self.save_chat = options.save_chat
        self.callbacks = options.callbacks or AgentCallbacks()

    @staticmethod
    def generate_key_from_name(name: str) -> str:
        kept = re.sub(r"[^a-z0-9\s-]", "", name.lower())
        # Names in other scripts would all have the same empty key.
        return "-".join(re.split(r"\s+", kept if re.search(r"\w", kept) else name.lower()))

    def is_streaming_enabled(self) -> bool:
        """Whether `process_request` gives a stream."""
        return False

    @abstractmethod
    async def process_request(
        self,
        input_text: str,
        user_id: str,
        session_id: str,
        chat_history: list[ConversationMessage],
        additional_params: dict[str, Any] | None = None,
    ) -> ConversationMessage | AsyncIterable[AgentStreamResponse]: ...
