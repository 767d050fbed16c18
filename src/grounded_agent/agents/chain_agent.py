"""Agents in a row. Each is asked what the one before it answered."""

from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.composed_agent import ComposedAgent, ComposedAgentOptions, read_agents
from grounded_agent.agents.findings import Findings
from grounded_agent.agents.history import with_outputs_of
from grounded_agent.agents.parts import prompts_within, tools_within
from grounded_agent.agents.retelling import Retelling, concluded
from grounded_agent.agents.roles import events_of
from grounded_agent.agents.settings import read_options
from grounded_agent.agents.turn import Turn
from grounded_agent.errors import ConfigurationError
from grounded_agent.types import DoneEvent, Reply, TextEvent
from grounded_agent.types.events import Events


@dataclass(init=False)
class ChainAgentOptions(ComposedAgentOptions):
    agents: Sequence[Agent] = ()
    default_output: str | None = None
    """The reply when a link writes nothing."""

    def __init__(
        self, agents: Sequence[Agent] = (), default_output: str | None = None, **fields: Any
    ) -> None:
        super().__init__(**fields)
        self.agents, self.default_output = agents, default_output


class ChainAgent(ComposedAgent):
    def __init__(self, options: ChainAgentOptions | None = None, **fields: Any) -> None:
        options = read_options(ChainAgentOptions, options, fields)
        super().__init__(options, read_agents("agents", options.agents))
        if not self.agents:
            raise ConfigurationError("A ChainAgent needs at least one agent in agents=.")
        self.default_output = options.default_output or "Sorry, I have no answer to that."

    @property
    def agents(self) -> list[Agent]:
        return self._members

    def is_streaming_enabled(self) -> bool:
        return self.agents[-1].is_streaming_enabled()

    async def _work(self, turn: Turn) -> Events:
        state = turn.resumed or {"link": 0, "question": turn.question, "inner": None}
        findings = await Findings.of(
            prompts_within(self), state.get("findings"), turn.provenance.results
        )
        question, inner = state["question"], state["inner"]
        for number, link in list(enumerate(self.agents))[state["link"] :]:
            is_last = number == len(self.agents) - 1
            history = with_outputs_of(tools_within(link), turn.history)
            asked = turn.for_member(question, findings, inner)._replace(history=history)
            events = (
                Retelling(self, turn, findings, link, asked).events()
                if is_last
                else events_of(link, asked)
            )
            async with aclosing(events):
                async for event in events:
                    if event.type == "done":
                        reply = event.reply
                    elif is_last or event.type not in ("text", "widget"):
                        yield event
            if reply.approvals:
                paused = {"link": number, "question": question, "inner": reply.paused}
                yield DoneEvent(
                    replace(reply, paused=paused | {"findings": await findings.state()})
                )
                return
            if not is_last:
                findings.add_link(reply, tools_within(link))
            # A later link could make it sound as if a refused call had been done.
            if not reply.text.strip() or self.policy.words.undone(findings.results):
                yield TextEvent(self.default_output)
                ended = Reply(text=self.default_output, outcome="fallback", messages=[])
                reply = await concluded(turn, findings, ended)
                break
            question, inner = reply.text, None
        yield DoneEvent(reply)
