"""A squad's settings: its agents, its classifier and its storage."""

import copy
import logging
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any, Self

from grounded_agent.agents import Agent
from grounded_agent.agents.composed_agent import read_agents
from grounded_agent.agents.parts import tool_needing_approval
from grounded_agent.agents.settings import at_least
from grounded_agent.agents.streaming_agent import on_model, prepare_each
from grounded_agent.classifiers import Classifier, ModelClassifier
from grounded_agent.errors import ConfigurationError
from grounded_agent.models import Model
from grounded_agent.models.names import resolve_model
from grounded_agent.storage import ChatStorage, InMemoryChatStorage, TurnStorage
from grounded_agent.types import AgentSquadConfig


class Roster:
    def __init__(
        self,
        options: AgentSquadConfig | Mapping[str, Any] | None = None,
        storage: ChatStorage | None = None,
        classifier: Classifier | Model | str | None = None,
        logger: logging.Logger | None = None,
        default_agent: Agent | None = None,
        *,
        agents: Iterable[Agent] = (),
    ) -> None:
        """
        Args:
            storage: By default in memory.
            classifier: Or a model to classify with. By default the first agent's model.
            default_agent: It answers what the classifier gives to no agent.
        """
        self.config = _config_from(options)
        at_least(1, "MAX_MESSAGE_PAIRS_PER_AGENT", self.config.MAX_MESSAGE_PAIRS_PER_AGENT)
        self.storage = InMemoryChatStorage() if storage is None else storage
        if not isinstance(self.storage, ChatStorage):
            raise ConfigurationError(
                'storage must be a ChatStorage, such as SqlChatStorage("chat.db").'
            )
        self.classifier = (
            classifier if isinstance(classifier, Classifier) else ModelClassifier(classifier)
        )
        self.logger = logger or logging.getLogger("grounded_agent.orchestrator")
        self.agents: dict[str, Agent] = {}
        self.default_agent: Agent | None = None
        for agent in read_agents("agents", agents):
            self.add_agent(agent)
        self.set_default_agent(default_agent)

    def add_agent(self, agent: Agent) -> None:
        self._check(agent)
        default = self.default_agent or agent
        if agent.id in self.agents or (default.id == agent.id and default is not agent):
            raise _same_id(agent)
        self.agents[agent.id] = agent
        self.classifier.set_agents(self.agents)

    def get_all_agents(self) -> dict[str, dict[str, str]]:
        return {id: {"name": a.name, "description": a.description} for id, a in self.agents.items()}

    def get_default_agent(self) -> Agent | None:
        return self.default_agent

    def set_default_agent(self, agent: Agent | None) -> None:
        if agent is not None:
            self._check(agent)
            if self.agents.get(agent.id, agent) is not agent:
                raise _same_id(agent)
        self.default_agent = agent

    @property
    def everyone(self) -> dict[str, Agent]:
        """The agents that may answer, by id. The default agent need not have been added."""
        default = self.default_agent if self.config.USE_DEFAULT_AGENT_IF_NONE_IDENTIFIED else None
        return ({default.id: default} if default else {}) | self.agents

    def _check(self, agent: Agent) -> None:
        read_agents("A squad", [agent])
        if not (tool := tool_needing_approval(agent)):
            return
        if not isinstance(self.storage, TurnStorage):
            raise ConfigurationError(
                f"{tool} needs approval, but {type(self.storage).__name__} has no atomic claim on "
                "a paused turn. Use SqlChatStorage, or make it a TurnStorage."
            )
        if not agent.save_chat:
            raise ConfigurationError(f"{tool} needs approval, which is stored. Set save_chat=True.")

    async def prepare(self) -> None:
        """Open the storage, find keys and load local weights now, so that a fault shows early."""
        if not self.everyone:
            raise ConfigurationError("The squad has no agent. Add one with add_agent.")
        if isinstance(self.storage, TurnStorage):
            await self.storage.initialize()
        await prepare_each(self.everyone.values())
        if len(self.everyone) > 1 and isinstance(self.classifier, ModelClassifier):
            await self.classifier.prepare()

    def with_model(self, model: str | Model) -> Self:
        """A copy that uses `model` wherever this squad uses one."""
        shared = resolve_model(model)
        changed = copy.copy(self)
        changed.agents = {id: on_model(agent, shared) for id, agent in self.agents.items()}
        if default := self.default_agent:
            changed.default_agent = changed.agents.get(default.id) or on_model(default, shared)
        changed.classifier = copy.copy(self.classifier)
        changed.classifier.set_agents(changed.agents)
        if isinstance(changed.classifier, ModelClassifier):
            changed.classifier.model = shared
        return changed


def _same_id(agent: Agent) -> ConfigurationError:
    return ConfigurationError(f"An agent with the id {agent.id!r} already exists. Rename one.")


def _config_from(options: AgentSquadConfig | Mapping[str, Any] | None) -> AgentSquadConfig:
    if isinstance(options, AgentSquadConfig):
        return copy.copy(options)
    if not isinstance(options, Mapping | None):
        raise ConfigurationError(
            "options must be an AgentSquadConfig or a dict. Pass agents as agents=[...]."
        )
    known = {field.name for field in fields(AgentSquadConfig)}
    return AgentSquadConfig(**{k: value for k, value in (options or {}).items() if k in known})
