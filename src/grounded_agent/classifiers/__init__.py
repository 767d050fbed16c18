"""Which of a squad's agents answers."""

from typing import TYPE_CHECKING

from grounded_agent.classifiers.classifier import Classifier, ClassifierCallbacks, ClassifierResult
from grounded_agent.classifiers.model_classifier import (
    AnthropicClassifier,
    AnthropicClassifierOptions,
    BedrockClassifier,
    BedrockClassifierOptions,
    ModelClassifier,
    OpenAIClassifier,
    OpenAIClassifierOptions,
)
from grounded_agent.compat import alias_submodules, explain_missing_names

__all__ = [
    "AnthropicClassifier",
    "AnthropicClassifierOptions",
    "BedrockClassifier",
    "BedrockClassifierOptions",
    "Classifier",
    "ClassifierCallbacks",
    "ClassifierResult",
    "ModelClassifier",
    "OpenAIClassifier",
    "OpenAIClassifierOptions",
]

alias_submodules(__name__, "anthropic_classifier bedrock_classifier openai_classifier")

if not TYPE_CHECKING:
    __getattr__ = explain_missing_names(__name__)
