"""What a chain and a supervisor share."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from grounded_agent.agents.agent import Agent, AgentOptions
from grounded_agent.agents.parts import Parts, agents_within
from grounded_agent.agents.policy import MODES, UNCHECKED, OnUngrounded, Policy
from grounded_agent.agents.roles import require_pausable
from grounded_agent.agents.settings import read_budget
from grounded_agent.agents.streaming_agent import StreamingAgent, on_model, prepare_each
from grounded_agent.budget import Budget
from grounded_agent.check.options import Checks, read_checks
from grounded_agent.errors import ConfigurationError
from grounded_agent.grounding.fallback import FallbackChoice
from grounded_agent.models import Model
from grounded_agent.models.names import resolve_model


@dataclass(kw_only=True)
class ComposedAgentOptions(AgentOptions):
    on_ungrounded: OnUngrounded | None = None
    """For the final text. This and the next two default to those of the strictest member."""
    max_repairs: int | None = None
    fallback: FallbackChoice | None = None
    budget: Budget | None = None
    checks: Checks | None = None
    """By default those of the strictest member, and what any member allows."""


class ComposedAgent(StreamingAgent):
    def __init__(self, options: ComposedAgentOptions, members: Sequence[Agent]) -> None:
        super().__init__(options)
        self._members = list(members)
        wrapped = (
            a for m in members if not isinstance(m, StreamingAgent) for a in agents_within(m)
        )
        theirs = [
            agent.policy for agent in (*members, *wrapped) if isinstance(agent, StreamingAgent)
        ]
        strictest = min(
            theirs, key=lambda p: (MODES.index(p.mode), not p.checks.strict), default=UNCHECKED
        )
        self.budget = read_budget(options.budget)
        self.has_own_checks = options.checks is not None
        allowed = dict.fromkeys(entry for policy in theirs for entry in policy.checks.allow)
        self._policy = Policy(
            options.on_ungrounded or strictest.mode,
            strictest.max_repairs if options.max_repairs is None else options.max_repairs,
            options.fallback or strictest.fallback,
            read_checks(options.checks or replace(strictest.checks, allow=allowed)),
        )

    @property
    def policy(self) -> Policy:
        return self._policy

    @property
    def parts(self) -> Parts:
        return Parts(self._members)

    async def prepare(self) -> None:
        await prepare_each(self._members)

    def with_model(self, model: str | Model) -> Self:
        shared = resolve_model(model)
        changed = copy.copy(self)
        changed._members = [on_model(member, shared) for member in self._members]
        return changed


def read_agents(option: str, agents: Iterable[Agent]) -> list[Agent]:
    if not isinstance(agents, Iterable) or isinstance(agents, str):
        raise ConfigurationError(f"{option} must be a list of agents, not {type(agents).__name__}.")
    for agent in (agents := list(agents)):
        if not isinstance(agent, Agent):
            raise ConfigurationError(f"{option} takes agents, not {type(agent).__name__}.")
        require_pausable(agent)
    return agents
