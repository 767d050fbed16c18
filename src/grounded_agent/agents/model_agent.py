"""Plain agents, with one model, one prompt and tools, and agent-squad's class for each provider."""

import copy
from dataclasses import dataclass
from typing import Any, Self

from grounded_agent.agents.agent import Agent, AgentOptions
from grounded_agent.agents.builtin import BuiltinAgent, Components
from grounded_agent.agents.loop import Loop
from grounded_agent.agents.request import Request, Role
from grounded_agent.errors import ConfigurationError
from grounded_agent.grounding.prompts import fill_template, gatherer_prompt, with_date
from grounded_agent.models import (
    AnthropicModel,
    BedrockModel,
    Model,
    OpenAIChatModel,
    OpenAIResponsesModel,
)
from grounded_agent.models.names import resolve_model
from grounded_agent.models.openai import is_openai_itself
from grounded_agent.options import at_least, read_options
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


class ModelAgent(BuiltinAgent):
    """One model on the tool loop. It answers alone, or under a `Role` for another agent."""

    takes_roles = True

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
        custom = options.custom_system_prompt or {}
        self.set_system_prompt(custom.get("template"), custom.get("variables"))

    def is_streaming_enabled(self) -> bool:
        return self.streaming

    def set_system_prompt(
        self, template: str | None = None, variables: TemplateVariables | None = None
    ) -> None:
        """Set the prompt. Each `{{name}}` in it is replaced by its variable, if it has one."""
        self._template = template or self._template
        self._variables = variables or self._variables

    @property
    def system_prompt(self) -> str:
        return fill_template(self._template, self._variables)

    @property
    def own_components(self) -> Components:
        return Components(tools=self.tools, prompts=[self.system_prompt], model=self.model)

    async def prepare(self) -> None:
        await self.model.prepare()

    def with_model(self, model: str | Model) -> Self:
        changed = copy.copy(self)
        changed.model = resolve_model(model)
        return changed

    def loop(self, request: Request) -> Loop:
        """Return the loop for a request, with the agent's own settings where its role has none."""
        role = request.role or Role()
        prompt = self._prompt_from(role.prompt) + role.prompt_suffix
        prompt = gatherer_prompt(prompt) if role.name == "gatherer" else prompt
        system, tools = with_date(prompt, request.context.now), role.tools or self.tools
        return Loop(request, self.name, self.model, system, tools, role.max_steps or self.max_steps)

    def _prompt_from(self, template: str | None) -> str:
        """Return the system prompt that this template gives. A subclass may have its own way."""
        if template is None:
            return self.system_prompt
        scratch = copy.copy(self)
        scratch.set_system_prompt(template)
        return scratch.system_prompt

    def _work(self, request: Request) -> Events:
        return self.loop(request).events()


def is_hosted(agent: Agent) -> bool:
    """Whether an agent is one model that a provider runs, and so is likely a large one."""
    model = getattr(agent, "model", None) if isinstance(agent, ModelAgent) else None
    return isinstance(model, Model) and model.is_hosted


def as_toolset(tools: Any) -> AgentTools:
    return tools if isinstance(tools, AgentTools) else AgentTools(tools)


@dataclass
class AnthropicAgentOptions(ModelAgentOptions):
    api_key: str | None = None
    model_id: str | None = None
    additional_model_request_fields: dict[str, Any] | None = None


@dataclass
class OpenAIAgentOptions(ModelAgentOptions):
    api_key: str | None = None
    model: str | None = None


@dataclass
class BedrockLLMAgentOptions(ModelAgentOptions):
    model_id: str | None = None
    region: str | None = None
    guardrail_config: dict[str, Any] | None = None
    additional_model_request_fields: dict[str, Any] | None = None


class AnthropicAgent(ModelAgent):
    def __init__(self, options: AnthropicAgentOptions | None = None, **fields: Any) -> None:
        options = read_options(AnthropicAgentOptions, options, fields)
        settings = _inference(options, maxTokens="max_tokens", stopSequences="stop_sequences")
        settings |= options.additional_model_request_fields or {}
        model_id = required_model_id("model_id", options.model_id)
        model = AnthropicModel(model_id, api_key=options.api_key, client=options.client, **settings)
        super().__init__(model, options)


class OpenAIAgent(ModelAgent):
    def __init__(self, options: OpenAIAgentOptions | None = None, **fields: Any) -> None:
        options = read_options(OpenAIAgentOptions, options, fields)
        own = is_openai_itself(getattr(options.client, "base_url", None))
        limit = "max_completion_tokens" if own else "max_tokens"
        settings = _inference(options, maxTokens=limit, stopSequences="stop")
        responses = own and "stop" not in settings  # Responses has no stop sequences
        if responses and limit in settings:
            settings["max_output_tokens"] = settings.pop(limit)
        kind = OpenAIResponsesModel if responses else OpenAIChatModel
        model_id = required_model_id("model", options.model)
        model = kind(model_id, api_key=options.api_key, client=options.client, **settings)
        super().__init__(model, options)


class BedrockLLMAgent(ModelAgent):
    def __init__(self, options: BedrockLLMAgentOptions | None = None, **fields: Any) -> None:
        options = read_options(BedrockLLMAgentOptions, options, fields)
        parts = {
            "inferenceConfig": _inference(options, topP="topP"),
            "guardrailConfig": options.guardrail_config,
            "additionalModelRequestFields": options.additional_model_request_fields,
        }
        settings: dict[str, Any] = {name: part for name, part in parts.items() if part}
        model_id = required_model_id("model_id", options.model_id)
        model = BedrockModel(model_id, region=options.region, client=options.client, **settings)
        super().__init__(model, options, max_steps=20)


def _inference(options: ModelAgentOptions, **names: str) -> dict[str, Any]:
    """Return `inference_config` with its keys renamed to a provider's own."""
    names = {"topP": "top_p", **names}
    config = options.inference_config or {}
    return {names.get(key, key): value for key, value in config.items() if value not in (None, [])}


def required_model_id(name: str, model_id: str | None) -> str:
    if not model_id:
        raise ConfigurationError(f"Pass {name}=. There is no default, as providers retire models.")
    return model_id
