"""agent-squad's agent for each provider: its options, translated to a model."""

from dataclasses import dataclass
from typing import Any

from grounded_agent.agents.model_agent import ModelAgent, ModelAgentOptions
from grounded_agent.agents.settings import read_options
from grounded_agent.errors import ConfigurationError
from grounded_agent.models import (
    AnthropicModel,
    BedrockModel,
    OpenAIChatModel,
    OpenAIResponsesModel,
)
from grounded_agent.models.openai import is_openai_itself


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
    names = {"topP": "top_p", **names}
    config = options.inference_config or {}
    return {names.get(key, key): value for key, value in config.items() if value not in (None, [])}


def required_model_id(name: str, model_id: str | None) -> str:
    if not model_id:
        raise ConfigurationError(f"Pass {name}=. There is no default, as providers retire models.")
    return model_id
