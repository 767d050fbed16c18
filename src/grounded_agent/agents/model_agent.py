"""One model, one prompt and its tools: a plain agent, or one role of a grounded one."""

import copy
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Self

from grounded_agent.agents.agent import AgentOptions
from grounded_agent.agents.loop import tool_loop
from grounded_agent.agents.settings import at_least
from grounded_agent.agents.streaming_agent import StreamingAgent
from grounded_agent.agents.turn import Turn, with_callbacks
from grounded_agent.errors import ConfigurationError
from grounded_agent.grounding.prompts import dated, gatherer_prompt
from grounded_agent.models import Model
from grounded_agent.models.names import resolve_model
from grounded_agent.tools import AgentTools
from grounded_agent.types import TemplateVariables
from grounded_agent.types.events import Events

DEFAULT_MAX_STEPS = 5

Screen = Callable[[Events], Events]
Role = Literal["gatherer", "presenter"]


@dataclass
class ModelAgentOptions(AgentOptions):
    streaming: bool | None = False
    client: Any = None
    inference_config: dict[str, Any] | None = None
    custom_system_prompt: dict[str, Any] | None = None
    tool_config: dict[str, Any] | None = None
    retriever: Any = None


class ModelAgent(StreamingAgent):
    def __init__(
        self, model: Model, options: ModelAgentOptions, max_steps: int = DEFAULT_MAX_STEPS
    ) -> None:
        super().__init__(options)
        tool_config = options.tool_config or {}
        if tool_config.get("useToolHandler"):
            raise ConfigurationError(
                "useToolHandler is not supported, as its results cannot be captured. "
                'Pass tool_config={"tool": AgentTools([...])}, with callbacks if you need hooks.'
            )
        if options.retriever is not None:
            raise ConfigurationError("retriever is not supported. Make the retrieval a tool.")
        self.model = model
        self.streaming = bool(options.streaming)
        self.tools = as_toolset(tool_config.get("tool", []))
        self.max_steps = at_least(
            1, "toolMaxRecursions", tool_config.get("toolMaxRecursions", max_steps)
        )
        self._template = f"You are {self.name}. {self.description}".strip()
        self._variables: TemplateVariables = {}
        self._role: Role | None = None
        custom = options.custom_system_prompt or {}
        self.set_system_prompt(custom.get("template"), custom.get("variables"))

    def is_streaming_enabled(self) -> bool:
        return self.streaming

    def set_system_prompt(
        self, template: str | None = None, variables: TemplateVariables | None = None
    ) -> None:
        """Each `{{name}}` in the template is replaced by its variable, if it has one."""
        self._template = template or self._template
        self._variables = variables or self._variables

    @property
    def system_prompt(self) -> str:
        def value(match: re.Match[str]) -> str:
            found = self._variables.get(match[1], match[0])
            return "\n".join(map(str, found)) if isinstance(found, list) else str(found)

        return re.sub(r"{{(\w+)}}", value, self._template)

    async def prepare(self) -> None:
        await self.model.prepare()

    def with_model(self, model: str | Model) -> Self:
        changed = copy.copy(self)
        changed.model = resolve_model(model)
        return changed

    def in_role(
        self, role: Role, prompt: str | None, tools: AgentTools, max_steps: int | None
    ) -> Self:
        """A copy for one turn of a grounded agent."""
        cast = copy.copy(self)
        cast._role, cast.tools, cast.max_steps = role, tools, max_steps or self.max_steps
        cast.set_system_prompt(prompt)
        return cast

    def _events(self, turn: Turn) -> Events:
        return self.role_events(turn, None) if self._role else super()._events(turn)

    def role_events(self, turn: Turn, screen: Screen | None) -> Events:
        """The grounded agent judges the answer, and a gatherer's text is for nobody."""
        speaks = self._role == "presenter" and (screen is not None or not turn.drafts)
        work = (lambda inner: screen(self._work(inner))) if screen else self._work
        return with_callbacks(self, turn, work, speaks=speaks)

    def _work(self, turn: Turn) -> Events:
        gathers = self._role == "gatherer"
        return tool_loop(
            turn,
            name=self.name,
            model=self.model,
            system=(gatherer_prompt if gathers else dated)(self.system_prompt, turn.now),
            tools=self.tools,
            max_steps=self.max_steps,
            gathers=gathers,
        )


def as_toolset(tools: Any) -> AgentTools:
    return tools if isinstance(tools, AgentTools) else AgentTools(tools)
