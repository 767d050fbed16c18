"""What a reply may draw on, and the gate that holds it to that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.findings import Findings
from grounded_agent.agents.parts import model_within
from grounded_agent.agents.turn import Turn
from grounded_agent.check import Evidence
from grounded_agent.check.conversation import add_feed, add_history
from grounded_agent.grounding.gate import Gate
from grounded_agent.grounding.shown import shown_by
from grounded_agent.tools import AgentTool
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

    def gate(self, mode: str) -> Gate:
        results = [*self.results, *self._inherited.results]
        data = [result.structured_content or result.content for result in results]
        sources = [self.feed, data, [m.content for m in self._history], self.turn.question]
        model = model_within(self.writer)
        span = self.turn.span.gate(mode, model.name if model else None)
        withheld = None if results else [o.content for m in self._history for o in m.tool_outputs]
        return Gate(self._evidence, sources, span, feed=self.feed, withheld=withheld)

    def _evidence(self) -> Evidence:
        turn, inherited = self.turn, self._inherited
        evidence = Evidence.at(turn.now or datetime.now())
        self.shown = shown_by(self.feed, self.results)
        add_feed(evidence, self.shown)
        if inherited.results:
            add_feed(evidence, shown_by(inherited.feed, inherited.results))
        for prompt in dict.fromkeys([*self.prompts, *inherited.prompts]):
            evidence.add_prompt(prompt)
        if turn.now and not self.results:
            evidence.add_prompt(f"The time is {turn.now:%H:%M}.")
        add_history(evidence, self._history)
        for question in self._users_words():
            evidence.add_question(question)
        for result in self.results:
            if tool := self.tools.get(result.name):
                for schema in tool.result_schema(result.result):
                    evidence.add_schema(schema)
        return evidence

    def _users_words(self) -> list[str]:
        """What another agent asks is a model's words, so the user's own stand in for it."""
        if self.turn.inherited is None:
            return [self.turn.question]
        return [m.text for m in self.turn.provenance.messages if m.role == "user" and m.text]
