"""From a name such as `anthropic:claude-haiku-4-5` to a model."""

from collections.abc import Callable

from grounded_agent.errors import ConfigurationError
from grounded_agent.models.anthropic import AnthropicModel
from grounded_agent.models.bedrock import BedrockModel
from grounded_agent.models.local import LocalModel
from grounded_agent.models.model import Model
from grounded_agent.models.openai import is_openai_itself
from grounded_agent.models.openai_chat import OpenAIChatModel
from grounded_agent.models.openai_responses import OpenAIResponsesModel

PROVIDERS: dict[str, Callable[[str], Model]] = {
    "anthropic": AnthropicModel,
    "openai": lambda id: OpenAIResponsesModel(id) if is_openai_itself() else OpenAIChatModel(id),
    "openai-responses": OpenAIResponsesModel,
    "openai-chat": OpenAIChatModel,
    "bedrock": BedrockModel,
    "local": LocalModel,
}


def resolve_model(model: str | Model) -> Model:
    if isinstance(model, Model):
        return model
    if not isinstance(model, str):
        raise ConfigurationError(f"Expected a model's name or a Model, not {type(model).__name__}.")
    provider, _, model_id = (part.strip() for part in model.partition(":"))
    if provider.lower() not in PROVIDERS or not model_id:
        raise ConfigurationError(
            f"{model!r} is not a model name. Write PROVIDER:ID, where PROVIDER is one of "
            f"{', '.join(PROVIDERS)}."
        )
    return PROVIDERS[provider.lower()](model_id)
