"""One model, one prompt and its tools: a plain agent, or one role of a grounded one."""

import copy
from dataclasses import dataclass
from typing import Any, Self, TypeGuard

from grounded_agent.agents.agent import AgentOptions
from grounded_agent.agents.loop import Loop
from grounded_agent.agents.parts import Parts
from grounded_agent.agents.settings import at_least
from grounded_agent.agents.streaming_agent import StreamingAgent, has_our_loop
from grounded_agent.agents.streams import Screen
from grounded_agent.agents.turn import Turn
from grounded_agent.agents.watching import with_callbacks
from grounded_agent.errors import ConfigurationError
from grounded_agent.grounding.prompts import dated, filled, gatherer_prompt
from grounded_agent.models import Model
from grounded_agent.models.model import Role
from grounded_agent.models.names import resolve_model
from grounded_agent.tools import AgentTools
from grounded_agent.types import TemplateVariables
from grounded_agent.types.events import Events

DEFAULT_MAX_STEPS = 5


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
        self._briefing = ""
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
        return filled(self._template, self._variables)

    @property
    def parts(self) -> Parts:
        return Parts(tools=self.tools, prompts=[self.system_prompt], model=self.model)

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

    def as_lead(self, tools: AgentTools, briefing: str, max_steps: int) -> Self:
        """A copy for one turn of a supervisor."""
        cast = copy.copy(self)
        cast.tools, cast._briefing, cast.max_steps = tools, briefing, max_steps
        return cast

    def outer_events(self, turn: Turn) -> Events:
        # In a role it gets here from a subclass's own `process_request`.
        return self.inner_events(turn, None) if self._role else super().outer_events(turn)

    def inner_events(self, turn: Turn, screen: Screen | None) -> Events:
        """A role has no budget or span of its own, and a gatherer's text is for nobody."""
        if self._role is None:
            return super().inner_events(turn, screen)

        def work(turn: Turn) -> Events:
            return screen(self._work(turn)) if screen else self._work(turn)

        speaks = self._role == "presenter" and (bool(screen) or not turn.is_held)
        return with_callbacks(self, turn, work, speaks=speaks)

    def loop(self, turn: Turn) -> Loop:
        prompt = self.system_prompt + self._briefing
        system = dated(gatherer_prompt(prompt) if self._role == "gatherer" else prompt, turn.now)
        return Loop(turn, self.name, self.model, system, self.tools, self.max_steps, self._role)

    def _work(self, turn: Turn) -> Events:
        return self.loop(turn).events()


def is_plain(agent: object) -> TypeGuard[ModelAgent]:
    """One model on our loop, whose tools can be swapped for a turn."""
    return isinstance(agent, ModelAgent) and has_our_loop(agent)


def as_toolset(tools: Any) -> AgentTools:
    return tools if isinstance(tools, AgentTools) else AgentTools(tools)
