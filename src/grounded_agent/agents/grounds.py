"""What a reply may draw on, and the gate that holds it to that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.findings import Findings
from grounded_agent.agents.parts import model_within
from grounded_agent.agents.policy import Policy
from grounded_agent.agents.turn import Turn
from grounded_agent.check import Evidence
from grounded_agent.grounding.gate import Gate
from grounded_agent.grounding.shown import shown_by
from grounded_agent.tools import AgentTool
from grounded_agent.tools.excerpts import output_for_gatherer
from grounded_agent.types import CapturedToolResult, ConversationMessage
from grounded_agent.types.feeds import Feed


@dataclass
class Grounds:
    turn: Turn
    writer: Agent
    prompts: Sequence[str]
    tools: Mapping[str, AgentTool] = field(default_factory=dict)
    results: Sequence[CapturedToolResult] = ()
    feed: str = ""
    sees_history: bool = True
    shown: Feed = field(default_factory=Feed, init=False)
    """What the feed let through of the results. It is known once the gate is ready."""

    @property
    def _inherited(self) -> Findings:
        return self.turn.inherited or Findings([])

    @property
    def _history(self) -> Sequence[ConversationMessage]:
        return self.turn.history if self.sees_history else ()

    def gate(self, policy: Policy) -> Gate:
        results = [*self.results, *self._inherited.results]
        data = [result.structured_content or result.content for result in results]
        sources = [self.feed, data, [m.content for m in self._history], self.turn.question]
        model = model_within(self.writer)
        span = self.turn.span.gate(policy.mode, model.name if model else None)
        return Gate(self._evidence, sources, span, policy.checks, feed=self.feed)

    def _evidence(self) -> Evidence:
        turn, inherited = self.turn, self._inherited
        evidence = Evidence(turn.now or date.today())
        for prompt in dict.fromkeys([*self.prompts, *inherited.prompts]):
            evidence.add_prompt(prompt)
        evidence.add_history(self._history)
        evidence.add_withheld(turn.history)
        for question in self._users_words():
            evidence.add_message(question)
        if inherited.results:
            _add_results(evidence, shown_by(inherited.feed, inherited.results), inherited.results)
        self.shown = shown_by(self.feed, self.results)
        with_tools = ((r, self.tools[r.name]) for r in self.results if r.name in self.tools)
        schemas = {result.id: tool.result_schema(result.result) for result, tool in with_tools}
        _add_results(evidence, self.shown, self.results, schemas)
        return evidence

    def _users_words(self) -> list[str]:
        """What another agent asks is a model's words, so the user's own stand in for it."""
        if self.turn.inherited is None:
            return [self.turn.question]
        return [m.text for m in self.turn.provenance.messages if m.role == "user" and m.text]


def _add_results(
    evidence: Evidence,
    shown: Feed,
    results: Sequence[CapturedToolResult],
    schemas: Mapping[str, Any] | None = None,
) -> None:
    evidence.add_feed(shown, schemas)
    by_id = {result.id: result for result in results}
    for part in shown.results:
        result = by_id[part["id"]]
        if part["data"] is not result.structured_content:
            evidence.add_output(result.id, output_for_gatherer(result).content, part["data"])
