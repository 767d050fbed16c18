"""One message from a lead to a member, and what comes of it."""

import logging
from contextlib import aclosing
from dataclasses import dataclass, field

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.history import UNFINISHED
from grounded_agent.agents.roles import events_of
from grounded_agent.agents.turn import Turn
from grounded_agent.errors import BudgetExceededError, StorageError, UngroundedError
from grounded_agent.grounding.curators import FAILED
from grounded_agent.types import CapturedToolResult, ConversationMessage, Reply
from grounded_agent.types.events import Events

log = logging.getLogger(__name__)

RAN = "This call succeeded, but its result is not available."


@dataclass
class Errand:
    member: Agent
    turn: Turn
    results: list[CapturedToolResult]
    """So far, with those from before a pause."""
    reply: Reply = field(init=False)

    async def events(self) -> Events:
        """The member's calls and their results."""
        try:
            async with aclosing(events_of(self.member, self.turn)) as events:
                async for event in events:
                    if event.type == "tool_result" and not event.result.is_hearsay:
                        self.results.append(event.result)
                    if event.type == "done":
                        self.reply = event.reply
                    elif event.type in ("tool_call", "tool_result"):
                        yield event
        except (BudgetExceededError, UngroundedError, StorageError):
            raise
        except Exception:
            log.exception("%s failed, and its lead goes on without it", self.member.name)
            self.reply = self._failure()

    def _failure(self) -> Reply:
        """Its calls stay on record, but no curator has passed their results."""
        ran = [f"### {result.name}\n{RAN}" for result in self.results if result.error is None]
        steps = self.turn.steps(self.results)
        return Reply(
            text="",
            outcome="unchecked",
            messages=[*steps, ConversationMessage("assistant", UNFINISHED)],
            tools=self.results,
            feed="\n\n".join(ran) or f"### {self.member.name}\n{FAILED}",
        )
