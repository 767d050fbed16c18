"""A model that follows a script, for testing an assistant with no key and no network."""

import asyncio
import inspect
import re
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Sequence

from grounded_agent.errors import GroundedAgentError
from grounded_agent.models import Model, ModelRequest, ModelResponse
from grounded_agent.models.model import Deltas
from grounded_agent.types import ConversationMessage, ToolCall

__all__ = ["ScriptExhaustedError", "ScriptedModel"]

Part = str | ToolCall | Exception
Step = Part | Sequence[Part]
Responder = Callable[[ModelRequest], Step | Awaitable[Step]]


class ScriptExhaustedError(GroundedAgentError, AssertionError):
    """The agent made more model calls than the script has steps."""


class ScriptedModel(Model):
    """Answers each model call with the next step of `script`, and keeps the `requests`.

    A step is text, which is streamed word by word; a `ToolCall`; an exception to raise; or a list
    of those, whose texts are streamed as they are. In place of the script, a function can make
    each step from the request.
    """

    name = "scripted"

    def __init__(self, script: Iterable[Step] | Responder) -> None:
        self.requests: list[ModelRequest] = []
        self.unused_steps: deque[Step] = deque()
        self._respond = script if callable(script) else self._next_step
        if not callable(script):
            self.unused_steps.extend([script] if isinstance(script, str) else script)

    def _next_step(self, request: ModelRequest) -> Step:
        if not self.unused_steps:
            raise ScriptExhaustedError(f"The script has no step for call {len(self.requests)}.")
        return self.unused_steps.popleft()

    async def stream(self, request: ModelRequest) -> Deltas:
        self.requests.append(request)
        made = self._respond(request)
        step = await made if inspect.isawaitable(made) else made
        if isinstance(step, str):
            step = re.findall(r"\s*\S+|\s+", step)
        parts = step if isinstance(step, Sequence) else [step]
        for part in parts:
            await asyncio.sleep(0)  # lets other turns run in between, as a real model does
            if isinstance(part, Exception):
                raise part
            if isinstance(part, str):
                yield part
        text = "".join(part for part in parts if isinstance(part, str))
        calls = [part.block() for part in parts if isinstance(part, ToolCall)]
        yield ModelResponse(ConversationMessage("assistant", [{"text": text}, *calls]))
