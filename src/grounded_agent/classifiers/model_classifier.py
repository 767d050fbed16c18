"""The classifier that asks a model, and agent-squad's form of it for each provider."""

import json
import logging
import re
from collections.abc import Iterable, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

from grounded_agent.agents import Agent, AnthropicAgent, BedrockLLMAgent, OpenAIAgent
from grounded_agent.agents.adapter import as_builtin
from grounded_agent.agents.agent import Listener
from grounded_agent.agents.builtin import model_within
from grounded_agent.agents.model_agent import required_model_id
from grounded_agent.classifiers.classifier import (
    EARLIER,
    PROMPT,
    Classifier,
    ClassifierCallbacks,
    ClassifierResult,
    follow_up_agent,
)
from grounded_agent.errors import ConfigurationError
from grounded_agent.models import Model, ModelRequest, ModelResponse
from grounded_agent.models.asking import ask_model
from grounded_agent.models.names import resolve_model
from grounded_agent.options import read_options
from grounded_agent.types import ConversationMessage
from grounded_agent.types.results import json_text

log = logging.getLogger(__name__)

MAX_QUESTION_CHARS = 4000
MAX_ANSWER_CHARS = 400
ASKING = "Message: {}\nWhich agent should answer it?"

_AGENTS_KEYS = {"max_tokens": "maxTokens", "top_p": "topP", "stop_sequences": "stopSequences"}


class ModelClassifier(Classifier):
    """Routes by asking a model. It answers in plain text, as even a small local one can.

    Args:
        model: A model's name or a `Model`. By default, that of the first agent that has one.
        examples: Messages, each with the id of its agent. Small models need them.
    """

    # The history goes with the message, so that the prompt and the examples can be cached.
    prompt_template = PROMPT

    def __init__(
        self,
        model: str | Model | None = None,
        *,
        examples: Mapping[str, str] | None = None,
        callbacks: ClassifierCallbacks | None = None,
    ) -> None:
        self.model = None if model is None else resolve_model(model)
        self.examples = dict(examples or {})
        self.callbacks = callbacks or ClassifierCallbacks()

    async def prepare(self) -> None:
        await self._model().prepare()

    def _model(self) -> Model:
        models = (self.model, *(model_within(as_builtin(a)) for a in self.agents.values()))
        if model := next(filter(None, models), None):
            return model
        raise ConfigurationError(
            'No agent has a model. Pass classifier="PROVIDER:ID" to the squad.'
        )

    async def process_request(
        self, input_text: str, chat_history: list[ConversationMessage]
    ) -> ClassifierResult:
        listener, name = Listener(self.callbacks), type(self).__name__
        await listener.notify("on_classifier_start", name, input_text)
        if agent_id := follow_up_agent(input_text, chat_history):
            result = ClassifierResult(self.agents.get(agent_id), 1.0)
        else:
            result = self._read(await self._ask(input_text))
        await listener.notify("on_classifier_stop", name, result)
        return result

    async def _ask(self, question: str) -> ConversationMessage:
        messages = []
        for example, agent_id in self.examples.items():
            messages += [_question_message(example), ConversationMessage("assistant", agent_id)]
        adds_history = self.history and "{{HISTORY}}" not in self.prompt_template
        messages.append(
            _question_message(question, f"{EARLIER}\n{self.history}\n\n" if adds_history else "")
        )
        request = ModelRequest(system=self.system_prompt, messages=messages)
        text = ""
        async with aclosing(ask_model(self._model(), request)) as deltas:
            async for delta in deltas:
                if isinstance(delta, ModelResponse):
                    answer = delta.message
                elif len(text := text + delta) > MAX_ANSWER_CHARS:  # it is not choosing
                    return ConversationMessage("assistant")
        return answer

    def _read(self, answer: ConversationMessage) -> ClassifierResult:
        """Read the choice. A prompt written for agent-squad may get a call, or JSON arguments."""
        log.debug("The classifier answered %r", answer.content)
        given = answer.tool_calls[0].arguments if answer.tool_calls else {}
        with suppress(ValueError):
            given = given or json.loads("".join(re.findall(r"(?s)\{.*\}", answer.text)))
        agent = _named_in(str(given.get("selected_agent", answer.text)), self.agents.values())
        confidence = 1.0
        with suppress(TypeError, ValueError):
            confidence = min(1.0, max(0.0, float(given.get("confidence", 1))))
        return ClassifierResult(agent, confidence if agent else 0.0)


def _question_message(message: str, earlier: str = "") -> ConversationMessage:
    return ConversationMessage(
        "user", earlier + ASKING.format(json_text(message[:MAX_QUESTION_CHARS]))
    )


def _named_in(answer: str, agents: Iterable[Agent]) -> Agent | None:
    """Return the one agent that the answer names. A name inside a longer one does not count."""
    text, found = _padded_words(answer), {}
    for agent in sorted(agents, key=lambda agent: -len(agent.id)):
        for name in filter(str.strip, {_padded_words(agent.id), _padded_words(agent.name)}):
            if name in text:
                text = text.replace(name, " ")
                found[agent.id] = agent
    is_none = _padded_words(answer).startswith(" none ") and " none " in text
    return found.popitem()[1] if len(found) == 1 and not is_none else None


def _padded_words(text: str) -> str:
    return " {} ".format(" ".join(re.findall(r"[^\W_]+", text.casefold())))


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
    """Return the keywords for the provider's agent, whose model the classifier takes."""
    config = {
        _AGENTS_KEYS.get(k, k): value for k, value in (options.inference_config or {}).items()
    }
    model_id = required_model_id("model_id", options.model_id)
    return vars(options) | {"model_id": model_id, "inference_config": config, "callbacks": None}
