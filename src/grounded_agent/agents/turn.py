"""One turn: what the caller gave, and the stream of events that answers it."""

from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import datetime

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.callbacks import Listener
from grounded_agent.tools import ToolContext
from grounded_agent.tools.excerpts import output_for_gatherer
from grounded_agent.tools.provenance import Provenance
from grounded_agent.types import CapturedToolResult, ConversationMessage, ToolCall
from grounded_agent.types.events import Events


@dataclass(frozen=True)
class Turn:
    question: str
    history: Sequence[ConversationMessage]
    tool_context: ToolContext
    now: datetime | None
    provenance: Provenance
    drafts: bool = False
    """The text of this turn's models has yet to pass the gate, so no callback may see it."""
    note: str = ""
    """What the library adds to the question for another try."""
    listeners: tuple[Listener, ...] = ()
    """Of the agent at work and those around it. They all hear of each model call."""

    @property
    def asked(self) -> str:
        return f"{self.question}\n\n{self.note}" if self.note else self.question

    def messages(
        self, steps: Sequence[Sequence[CapturedToolResult]], answer: ConversationMessage
    ) -> list[ConversationMessage]:
        """This turn for the history, without drafts and without a provider's private data."""
        messages = [ConversationMessage("user", self.question)]
        for results in steps:
            calls = [ToolCall(result.name, result.arguments, result.id) for result in results]
            messages.append(ConversationMessage("assistant", [call.block() for call in calls]))
            messages.append(outputs_message(results))
        return [*messages, answer]


def outputs_message(results: Sequence[CapturedToolResult]) -> ConversationMessage:
    return ConversationMessage("user", [output_for_gatherer(r).block() for r in results])


async def with_callbacks(
    agent: Agent, turn: Turn, work: Callable[[Turn], Events], *, speaks: bool = True
) -> Events:
    """The events of `work`, with the agent's callbacks told of them."""
    listener = Listener(agent.callbacks)
    await listener.start(
        agent.name,
        turn.question,
        list(turn.history),
        user_id=turn.tool_context.user_id,
        session_id=turn.tool_context.session_id,
        additional_params=turn.tool_context.additional_params,
    )
    async with aclosing(work(replace(turn, listeners=(*turn.listeners, listener)))) as events:
        async for event in events:
            if event.type == "text" and speaks:
                await listener.notify("on_llm_new_token", event.text)
            elif event.type == "done":
                messages = event.reply.messages
                if turn.drafts and not speaks:
                    messages = [*messages[:-1], messages[-1].without("text")]
                await listener.notify("on_agent_end", agent.name, messages[-1], messages)
            yield event
