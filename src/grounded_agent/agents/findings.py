"""What the members of a composed agent have found so far in a turn."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from grounded_agent.grounding.curators import DataBlockCurator, make_feed
from grounded_agent.storage.rows import discard
from grounded_agent.threads import run_in_thread_if
from grounded_agent.types import CapturedToolResult, Rejection, Reply, WidgetEvent
from grounded_agent.types.large import is_large
from grounded_agent.types.messages import Block


@dataclass
class Findings:
    prompts: list[str]
    """The application's own words to those agents, which are evidence too."""
    results: list[CapturedToolResult] = field(default_factory=list)
    feeds: list[str] = field(default_factory=list)
    exchanges: list[Block] = field(default_factory=list)
    widget: WidgetEvent | None = None
    rejected: list[Rejection] = field(default_factory=list)

    @property
    def feed(self) -> str:
        return "\n\n".join(self.feeds)

    def add(self, reply: Reply, tools: Container[str]) -> None:
        """An agent with no curator has read its results whole, so all of them count."""
        feed, ui = reply.feed, reply.ui
        if feed is None:
            feed = make_feed(DataBlockCurator().curate, reply.tools, tools)
            ui = ui or next((result.ui for result in reversed(reply.tools) if result.ui), None)
        self.results += reply.tools
        self.feeds += [feed] if feed else []
        self.rejected += reply.rejected
        if ui:
            behind = (result for result in reply.tools if result.ui == ui)
            self.widget = WidgetEvent(ui, next(behind, CapturedToolResult("widget", ui)))

    def add_link(self, reply: Reply, tools: Container[str]) -> None:
        """A link shares the chain's history, so the exchanges of its own team are kept too."""
        self.add(reply, tools)
        self.exchanges += [block for block in reply.messages[0].content if "exchange" in block]

    def after(self, earlier: "Findings | None") -> "Findings":
        """What the next member inherits."""
        earlier = earlier or Findings([])
        prompts = list(dict.fromkeys(earlier.prompts + self.prompts))
        return Findings(prompts, earlier.results + self.results, earlier.feeds + self.feeds)

    async def state(self) -> dict[str, Any]:
        result = self.widget.result if self.widget else None
        return {
            "results": [result.id for result in self.results],
            "feeds": self.feeds,
            "exchanges": self.exchanges,
            "widget": result and await run_in_thread_if(is_large(result), result.to_dict),
        }

    @classmethod
    async def of(
        cls, prompts: list[str], state: dict[str, Any] | None, known: Sequence[CapturedToolResult]
    ) -> Self:
        """As they were at a pause, if there was one."""
        if state is None:
            return cls(prompts)
        by_id = {result.id: result for result in known}
        results = [by_id[id] for id in state["results"]]
        widget: WidgetEvent | None
        if (behind := state["widget"] and by_id.get(state["widget"]["id"])) and behind.ui:
            widget = WidgetEvent(behind.ui, behind)
            await discard([state.pop("widget")])  # a second copy of that result
        else:
            saved = state["widget"]
            widget = await run_in_thread_if(is_large(saved), lambda: WidgetEvent.from_result(saved))
        return cls(prompts, results, state["feeds"], state["exchanges"], widget)
