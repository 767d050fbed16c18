"""agent-squad's classifier for each provider. Its model is that of the provider's agent."""

from dataclasses import dataclass
from typing import Any

from grounded_agent.agents import AnthropicAgent, BedrockLLMAgent, OpenAIAgent
from grounded_agent.agents.model_agent import required_model_id
from grounded_agent.classifiers.classifier import ClassifierCallbacks
from grounded_agent.classifiers.model_classifier import ModelClassifier
from grounded_agent.options import read_options

_AGENTS_KEYS = {"max_tokens": "maxTokens", "top_p": "topP", "stop_sequences": "stopSequences"}


@dataclass
class AnthropicClassifierOptions:
    api_key: str | None = None
    model_id: str | None = None
    inference_config: dict[str, Any] | None = None
    callbacks: ClassifierCallbacks | None = None


@dataclass
class OpenAIClassifierOptions(AnthropicClassifierOptions):
    pass


@dataclass
class BedrockClassifierOptions:
    model_id: str | None = None
    region: str | None = None
    inference_config: dict[str, Any] | None = None
    client: Any = None
    callbacks: ClassifierCallbacks | None = None


class AnthropicClassifier(ModelClassifier):
    def __init__(self, options: AnthropicClassifierOptions | None = None, **fields: Any) -> None:
        options = read_options(AnthropicClassifierOptions, options, fields)
        super().__init__(AnthropicAgent(**_for_agent(options)).model, callbacks=options.callbacks)


class OpenAIClassifier(ModelClassifier):
    def __init__(self, options: OpenAIClassifierOptions | None = None, **fields: Any) -> None:
        options = read_options(OpenAIClassifierOptions, options, fields)
        given = _for_agent(options)
        agent = OpenAIAgent(model=given.pop("model_id"), **given)
        super().__init__(agent.model, callbacks=options.callbacks)


class BedrockClassifier(ModelClassifier):
    def __init__(self, options: BedrockClassifierOptions | None = None, **fields: Any) -> None:
        options = read_options(BedrockClassifierOptions, options, fields)
        super().__init__(BedrockLLMAgent(**_for_agent(options)).model, callbacks=options.callbacks)


def _for_agent(options: AnthropicClassifierOptions | BedrockClassifierOptions) -> dict[str, Any]:
    config = {
        _AGENTS_KEYS.get(k, k): value for k, value in (options.inference_config or {}).items()
    }
    model_id = required_model_id("model_id", options.model_id)
    return vars(options) | {"model_id": model_id, "inference_config": config, "callbacks": None}
