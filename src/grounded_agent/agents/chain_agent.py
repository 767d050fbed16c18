"""The chain: agents in a row, called its links."""

from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from grounded_agent.agents.adapter import as_builtin
from grounded_agent.agents.agent import Agent
from grounded_agent.agents.builtin import tools_within
from grounded_agent.agents.composite import (
    CompositeAgent,
    CompositeAgentOptions,
    FinalAnswer,
    MemberResults,
    read_agents,
)
from grounded_agent.agents.history import with_outputs_of
from grounded_agent.agents.request import Request
from grounded_agent.errors import ConfigurationError
from grounded_agent.options import read_options
from grounded_agent.types import DoneEvent, Reply, TextEvent
from grounded_agent.types.events import Events


@dataclass(init=False)
class ChainAgentOptions(CompositeAgentOptions):
    agents: Sequence[Agent] = ()
    default_output: str | None = None
    """The reply when a link writes nothing."""

    def __init__(
        self, agents: Sequence[Agent] = (), default_output: str | None = None, **fields: Any
    ) -> None:
        super().__init__(**fields)
        self.agents, self.default_output = agents, default_output


class ChainAgent(CompositeAgent):
    """Runs agents in turn, and gives each one's answer to the next as its question."""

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

    async def _work(self, request: Request) -> Events:
        state = request.resumed or {"link": 0, "question": request.question, "inner": None}
        found = await MemberResults.start(self, request)
        question, inner = state["question"], state["inner"]
        for number, link in list(enumerate(map(as_builtin, self.agents)))[state["link"] :]:
            is_last = number == len(self.agents) - 1
            history = with_outputs_of(tools_within(link), request.history)
            asked = found.member_request(request, question, inner)._replace(history=history)
            run = FinalAnswer(self, request, found, link).events if is_last else link.inner_events
            async with aclosing(run(asked)) as events:
                async for event in events:
                    if event.type == "done":
                        reply = event.reply
                    elif is_last or event.type not in ("text", "widget"):
                        yield event
            if reply.approvals:
                reply = await found.paused(
                    reply, link=number, question=question, inner=reply.paused
                )
                break
            if not is_last:
                found.add_with_exchanges(reply, tools_within(link))
            if not reply.text.strip() or found.has_failed_action:
                yield TextEvent(self.default_output)
                ended = Reply(text=self.default_output, outcome="fallback", messages=[])
                reply = await found.added_to(ended, request)
                break
            question, inner = reply.text, None
        yield DoneEvent(reply)
