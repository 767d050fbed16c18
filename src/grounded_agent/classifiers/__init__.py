"""Which of a squad's agents answers."""

from grounded_agent.classifiers.classifier import Classifier, ClassifierCallbacks, ClassifierResult
from grounded_agent.classifiers.model_classifier import ModelClassifier
from grounded_agent.classifiers.provider_classifiers import (
    AnthropicClassifier,
    AnthropicClassifierOptions,
    BedrockClassifier,
    BedrockClassifierOptions,
    OpenAIClassifier,
    OpenAIClassifierOptions,
)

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
