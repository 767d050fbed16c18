"""One small `Model` seam, and an adapter for each provider. An SDK is imported on first use."""

from grounded_agent.models.anthropic import AnthropicModel
from grounded_agent.models.bedrock import BedrockModel
from grounded_agent.models.failover import FailoverModel
from grounded_agent.models.local import LocalModel
from grounded_agent.models.model import Model, ModelRequest, ModelResponse
from grounded_agent.models.openai_chat import OpenAIChatModel
from grounded_agent.models.openai_responses import OpenAIResponsesModel

__all__ = [
    "AnthropicModel",
    "BedrockModel",
    "FailoverModel",
    "LocalModel",
    "Model",
    "ModelRequest",
    "ModelResponse",
    "OpenAIChatModel",
    "OpenAIResponsesModel",
]
