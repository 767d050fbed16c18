"""The base class of every classifier, and the rule that keeps a follow-up with its agent."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from grounded_agent.agents import Agent
from grounded_agent.errors import ConfigurationError
from grounded_agent.grounding.prompts import fill_template
from grounded_agent.types import ConversationMessage, TemplateVariables

MAX_MESSAGE_CHARS = 500
PROMPT = """\
Choose the agent that should answer the user's message. The agents, each after its id:
{{AGENT_DESCRIPTIONS}}

A message that goes on from the last reply stays with the agent that wrote it. \
Answer with the agent's id alone, or with "none" if no agent fits."""
EARLIER = "The conversation so far, where each reply starts with its agent's id:"

# One classifier serves many users at once, so the history belongs to the task that set it.
_history: ContextVar[str] = ContextVar("history", default="")

MAX_FOLLOW_UP_WORDS = 8
_NUMBER = re.compile(r"\d+(st|nd|rd|th)?")
_FOLLOW_UP_WORDS = frozenset(
    """
    yes yeah yep yup y no nope nah n ok okay sure fine right correct exactly maybe please
    ja nein oui non si sí sim não
    first second third fourth fifth last former latter other next same both neither either all none
    one ones two three four five six seven eight nine ten number option
    the a that this those these it them its thats is and or of not just only then
    do dont go ahead take want i id ill lets with
    """.split()  # noqa: SIM905
)


@dataclass
class ClassifierResult:
    selected_agent: Agent | None
    confidence: float


class ClassifierCallbacks:
    """Override the hooks that you need. An exception in one is logged, and changes nothing."""

    async def on_classifier_start(self, name: str, payload_input: Any, **kwargs: Any) -> Any: ...

    async def on_classifier_stop(self, name: str, output: Any, **kwargs: Any) -> Any: ...


class Classifier(ABC):
    """Implement `process_request` to route by your own rules."""

    # Defaults of the class, so that a subclass need not call `__init__`.
    agents: Mapping[str, Agent] = MappingProxyType({})
    agent_descriptions = ""
    prompt_template = f"{PROMPT}\n\n{EARLIER}\n{{{{HISTORY}}}}"
    custom_variables: Mapping[str, str | list[str]] = MappingProxyType({})

    @abstractmethod
    async def process_request(
        self, input_text: str, chat_history: list[ConversationMessage]
    ) -> ClassifierResult: ...

    async def classify(
        self, input_text: str, chat_history: list[ConversationMessage]
    ) -> ClassifierResult:
        """Where `process_request` finds no agent, a short follow-up stays with the last one."""
        self.set_history(chat_history)
        result = await self.process_request(input_text, chat_history)
        if not isinstance(result, ClassifierResult):
            raise ConfigurationError(
                f"{type(self).__name__}.process_request must return a ClassifierResult."
            )
        if result.selected_agent is None and (
            agent_id := follow_up_agent(input_text, chat_history)
        ):
            return ClassifierResult(self.agents.get(agent_id), 1.0)
        return result

    def set_agents(self, agents: Mapping[str, Agent]) -> None:
        self.agents = agents
        self.agent_descriptions = "\n".join(f"{id}: {a.description}" for id, a in agents.items())

    def get_agent_by_id(self, agent_id: str | None) -> Agent | None:
        """Find the agent whose id is the first word of `agent_id`, in any case."""
        words = agent_id.lower().split() if isinstance(agent_id, str) else []
        return self.agents.get(words[0]) if words else None

    def set_history(self, messages: Sequence[ConversationMessage]) -> None:
        """Set the history, a line for each message, so that none can pass for another speaker's."""
        lines = (f"{m.role}: {' '.join(m.text[:MAX_MESSAGE_CHARS].split())}" for m in messages)
        self.history = "\n".join(lines)

    @property
    def history(self) -> str:
        return _history.get()

    @history.setter
    def history(self, text: str) -> None:
        _history.set(text)

    def set_system_prompt(
        self, template: str | None = None, variables: TemplateVariables | None = None
    ) -> None:
        """The template may hold `{{AGENT_DESCRIPTIONS}}`, `{{HISTORY}}` and your variables."""
        self.prompt_template = template or self.prompt_template
        self.custom_variables = variables or self.custom_variables

    @property
    def system_prompt(self) -> str:
        ours = {"AGENT_DESCRIPTIONS": self.agent_descriptions, "HISTORY": self.history}
        return fill_template(self.prompt_template, {**self.custom_variables, **ours})

    @system_prompt.setter
    def system_prompt(self, template: str) -> None:
        self.set_system_prompt(template)


def follow_up_agent(message: str, history: Sequence[ConversationMessage]) -> str | None:
    """Return the id of the agent that spoke last, if the message has no subject of its own."""
    words = re.findall(r"\w+", re.sub("['\u2019]", "", message[:200].lower()))
    is_bare = all(word in _FOLLOW_UP_WORDS or _NUMBER.fullmatch(word) for word in words)
    is_an_id = re.fullmatch(r"\W*[\w-]*\d[\w-]*\W*", message[:200], re.ASCII) and message.isascii()
    replies = [earlier.text for earlier in history if earlier.role == "assistant"]
    if not (replies and (is_bare or is_an_id) and len(words) <= MAX_FOLLOW_UP_WORDS):
        return None
    signature = re.match(r"\[(.*?)\] ", replies[-1])
    return signature[1] if signature else None
