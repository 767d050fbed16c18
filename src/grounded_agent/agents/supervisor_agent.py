"""A lead that asks the members of its team, and answers from what they found."""

import copy
import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any, cast

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.composed_agent import ComposedAgent, ComposedAgentOptions, read_agents
from grounded_agent.agents.findings import Findings
from grounded_agent.agents.history import with_calls_to
from grounded_agent.agents.model_agent import ModelAgent, ModelAgentOptions, as_toolset, is_plain
from grounded_agent.agents.parts import Parts, prompts_within
from grounded_agent.agents.retelling import Retelling
from grounded_agent.agents.settings import read_options
from grounded_agent.agents.team import Team, sending_tool
from grounded_agent.agents.team_memory import TeamMemory
from grounded_agent.agents.turn import Turn
from grounded_agent.errors import ConfigurationError
from grounded_agent.grounding.prompts import team_briefing
from grounded_agent.models import Model
from grounded_agent.models.names import resolve_model
from grounded_agent.storage import ChatStorage, InMemoryChatStorage
from grounded_agent.tools import AgentTool, AgentTools
from grounded_agent.types import DoneEvent, TemplateVariables
from grounded_agent.types.events import Events
from grounded_agent.types.messages import text_only

log = logging.getLogger(__name__)

MAX_STEPS = 40
MESSAGES_RECALLED = 10


@dataclass
class SupervisorAgentOptions(ComposedAgentOptions):
    lead_agent: str | Model | Agent | None = None
    """A model's name, a `Model`, or a provider's agent, which then gives the name."""
    team: Sequence[Agent] = ()
    storage: ChatStorage | None = None
    """For the members' exchanges. Without it they travel in `reply.messages`."""
    trace: bool | None = None
    """Log each message and answer."""
    extra_tools: AgentTools | Iterable[Callable[..., Any] | AgentTool] | None = None


class SupervisorAgent(ComposedAgent):
    def __init__(self, options: SupervisorAgentOptions | None = None, **fields: Any) -> None:
        options = read_options(SupervisorAgentOptions, options, fields)
        lead, team = _lead_from(options), read_agents("team", options.team)
        options.name, options.description = lead.name, lead.description or options.description
        super().__init__(options, [lead, *team])
        ids = [member.id for member in team]
        if repeated := [member.name for member in team if ids.count(member.id) > 1]:
            raise ConfigurationError(f"Two members are named {repeated[0]!r}. Rename one.")
        self.extra_tools = as_toolset(options.extra_tools or [])
        self._sending = sending_tool(team)
        AgentTools([self._sending, self.extra_tools])  # refuses a clash of names
        self.trace = bool(options.trace)
        self._has_storage = options.storage is not None
        self.storage = InMemoryChatStorage() if options.storage is None else options.storage

    @property
    def lead_agent(self) -> ModelAgent:
        return cast(ModelAgent, self._members[0])

    @property
    def team(self) -> list[Agent]:
        return self._members[1:]

    @property
    def parts(self) -> Parts:
        return Parts(self._members, self.extra_tools)

    def is_streaming_enabled(self) -> bool:
        return self.lead_agent.is_streaming_enabled()

    def set_system_prompt(
        self, template: str | None = None, variables: TemplateVariables | None = None
    ) -> None:
        """The lead's."""
        lead = copy.copy(self.lead_agent)
        lead.set_system_prompt(template, variables)
        self._members = [lead, *self.team]

    async def _work(self, turn: Turn) -> Events:
        state = turn.resumed or {}
        findings = await Findings.of(
            prompts_within(self), state.get("findings"), turn.provenance.results
        )
        is_stored = turn.tool_context.session_id and (self._has_storage or not turn.keeps_messages)
        memory = TeamMemory(turn, self.storage if is_stored else None)
        team = Team(self._sending, self.extra_tools, self.team, turn, findings, memory)
        earlier = [text_only(await memory.history(m, []))[-MESSAGES_RECALLED:] for m in self.team]
        briefing = team_briefing([(m.name, m.description) for m in self.team], earlier)
        # The members' results hold what their curators left out.
        history = with_calls_to(self.extra_tools.offered, turn.history)
        asked = turn._replace(history=history, resumed=state.get("lead"), gathers=False)
        lead = self.lead_agent.as_lead(team, briefing, MAX_STEPS)
        async with aclosing(Retelling(self, turn, findings, lead, asked).events()) as events:
            async for event in events:
                if self.trace and event.type == "tool_result" and event.result.is_hearsay:
                    log.info(
                        "%s sent %r and got %r",
                        self.name,
                        event.result.arguments,
                        event.result.result,
                    )
                if event.type == "done" and event.reply.approvals:
                    paused = {
                        "lead": event.reply.paused,
                        "team": team.state(),
                        "findings": await findings.state(),
                    }
                    event = DoneEvent(replace(event.reply, paused=paused))
                yield event


def _lead_from(options: SupervisorAgentOptions) -> ModelAgent:
    lead = options.lead_agent
    if isinstance(lead, str | Model):
        return ModelAgent(resolve_model(lead), ModelAgentOptions(options.name, options.description))
    if not is_plain(lead):
        raise ConfigurationError(
            "lead_agent must be a model's name, a Model, or an AnthropicAgent, OpenAIAgent or "
            "BedrockLLMAgent."
        )
    if lead.tools.tools:
        raise ConfigurationError(
            "Pass the lead's tools as extra_tools, and not in its tool_config."
        )
    return lead
