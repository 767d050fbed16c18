"""One turn: what the caller gave, and the stream of events that answers it."""

from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, TypedDict

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.callbacks import Listener
from grounded_agent.agents.findings import Findings
from grounded_agent.agents.history import History, read_history
from grounded_agent.errors import InvalidInputError
from grounded_agent.tools import ToolContext
from grounded_agent.tools.approval import Decisions
from grounded_agent.tools.context import active_capture
from grounded_agent.tools.excerpts import output_for_gatherer
from grounded_agent.tools.provenance import Provenance
from grounded_agent.types import CapturedToolResult, ConversationMessage, Reply, ToolCall
from grounded_agent.types.events import Events
from grounded_agent.types.feeds import Feed
from grounded_agent.types.messages import sendable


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
    call_ids: set[str] = field(default_factory=set)
    """Those that any agent of this turn has used."""
    resumed: Any = None
    """The state in which the agent at work paused."""
    decisions: Decisions = field(default_factory=dict)
    inherited: Findings | None = None
    """Set if the question may be another agent's words: what the agents so far have found."""
    gathers: bool = False
    """A grounded agent will write the reply, and check it."""
    keeps_messages: bool = True
    """False if the caller gets only the reply's text, and so cannot hand the rest back."""

    @property
    def asked(self) -> str:
        return f"{self.question}\n\n{self.note}" if self.note else self.question

    def steps(self, steps: Sequence[Sequence[CapturedToolResult]]) -> list[ConversationMessage]:
        """The question and the calls for the history, without a provider's private data."""
        messages = [ConversationMessage("user", self.question)]
        for results in steps:
            calls = [ToolCall(result.name, result.arguments, result.id) for result in results]
            outputs = map(output_for_gatherer, results)
            messages.append(ConversationMessage("assistant", [call.block() for call in calls]))
            messages.append(ConversationMessage("user", [output.block() for output in outputs]))
        return messages

    def for_member(self, question: str, findings: Findings, resumed: Any) -> "Turn":
        """For an agent whose answer goes to another agent, and not to the user."""
        inherited = findings.after(self.inherited)
        return replace(
            self,
            question=question,
            inherited=inherited,
            resumed=resumed,
            drafts=True,
            gathers=False,
        )


class Setting(TypedDict, total=False):
    context: Any
    additional_params: dict[str, Any] | None
    now: datetime | None


class ResumeOptions(Setting, total=False):
    user_id: str
    session_id: str


class TurnOptions(ResumeOptions, total=False):
    history: History | None


def new_turn(
    question: str,
    *,
    history: History | None = None,
    context: Any = None,
    user_id: str = "",
    session_id: str = "",
    additional_params: dict[str, Any] | None = None,
    now: datetime | None = None,
) -> Turn:
    if not isinstance(question, str) or not question.strip():
        raise InvalidInputError(f"The question must be some text, not {repr(question)[:40]}.")
    if not isinstance(now, datetime | None):
        raise InvalidInputError(f"now must be a datetime, not {type(now).__name__}.")
    who = ToolContext(context, user_id, session_id, dict(additional_params or {}))
    question, messages = sendable(question), read_history(history)
    if outer := active_capture():  # a user's own agent passes its work on to one of ours
        return Turn(question, messages, who, now, outer.provenance, outer.drafts)
    return Turn(question, messages, who, now, Provenance(question, messages, now))


def answered(
    steps: Sequence[ConversationMessage], shown: Feed | None, reply: Reply
) -> list[ConversationMessage]:
    """The question and the calls, then the reply. The feed travels with the last outputs."""
    messages = [message.without("feed") for message in steps]
    if shown and messages[-1].tool_outputs:
        messages[-1].content.append(shown.block())
    return [*messages, ConversationMessage("assistant", reply.text, truncated=reply.truncated)]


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
