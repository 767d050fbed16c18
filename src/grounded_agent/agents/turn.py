"""One turn: what the caller gave, and what its agents hand down to each other."""

from collections.abc import Sequence
from datetime import datetime
from types import MappingProxyType
from typing import Any, NamedTuple, TypedDict

from grounded_agent.agents.callbacks import Listener
from grounded_agent.agents.draft import Draft
from grounded_agent.agents.findings import Findings
from grounded_agent.agents.history import History, read_history
from grounded_agent.budget import Meter
from grounded_agent.errors import InvalidInputError
from grounded_agent.telemetry import Span
from grounded_agent.tools import ToolContext
from grounded_agent.tools.context import Caller, Decisions, active_capture
from grounded_agent.tools.excerpts import output_for_gatherer
from grounded_agent.tools.provenance import Provenance
from grounded_agent.types import CapturedToolResult, ConversationMessage, Reply, ToolCall
from grounded_agent.types.feeds import Feed
from grounded_agent.types.messages import sendable

State = dict[str, Any]


class Turn(NamedTuple):
    question: str
    history: Sequence[ConversationMessage]
    tool_context: ToolContext
    now: datetime | None
    provenance: Provenance
    meter: Meter
    span: Span
    call_ids: set[str]
    """Those that any agent of this turn has used."""
    is_held: bool = False
    """The text of this turn's models has yet to pass the gate, so no callback may see it."""
    note: str = ""
    """What the library adds to the question for another try."""
    listeners: tuple[Listener, ...] = ()
    """Of the agent at work and those around it. They all hear of each model call."""
    resumed: State | None = None
    """What the agent at work had put into `reply.paused`. Only that agent reads it."""
    decisions: Decisions = MappingProxyType({})
    inherited: Findings | None = None
    """Set if the question may be another agent's words: what the agents so far have found."""
    gathers: bool = False
    """A grounded agent will write the reply, and check it."""
    draft: Draft | None = None
    """For a gatherer to start, and for its presenter to take."""
    keeps_messages: bool = True
    """False if the caller gets only the reply's text, and so cannot hand the rest back."""

    @property
    def asked(self) -> str:
        return f"{self.question}\n\n{self.note}" if self.note else self.question

    def caller(self, agent_name: str) -> Caller:
        info = {"agent_name": agent_name}
        return Caller(
            self.tool_context, self.provenance, self.meter, self.span, self.decisions, info
        )

    def steps(self, *steps: Sequence[CapturedToolResult]) -> list[ConversationMessage]:
        """The question and the calls for the history, without a provider's private data."""
        messages = [ConversationMessage("user", self.question)]
        for results in filter(None, steps):
            calls = [ToolCall(result.name, result.arguments, result.id) for result in results]
            outputs = map(output_for_gatherer, results)
            messages.append(ConversationMessage("assistant", [call.block() for call in calls]))
            messages.append(ConversationMessage("user", [output.block() for output in outputs]))
        return messages

    def for_member(self, question: str, findings: Findings, resumed: State | None) -> "Turn":
        """For an agent whose answer goes to another agent, and not to the user."""
        inherited = findings.after(self.inherited)
        return self._replace(
            question=question, inherited=inherited, resumed=resumed, is_held=True, gathers=False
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


def read_question(question: object) -> str:
    if not isinstance(question, str) or not question.strip():
        raise InvalidInputError(f"The question must be some text, not {repr(question)[:40]}.")
    return sendable(question)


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
    if not isinstance(now, datetime | None):
        raise InvalidInputError(f"now must be a datetime, not {type(now).__name__}.")
    who = ToolContext(context, user_id, session_id, dict(additional_params or {}))
    question, messages = read_question(question), read_history(history)
    outer = active_capture()  # set if a user's own agent passes its work on to one of ours
    caller = outer.caller if outer else Caller()
    provenance = caller.provenance or Provenance(question, messages, now)
    is_held = bool(outer and outer.is_held)
    return Turn(question, messages, who, now, provenance, caller.meter, caller.span, set(), is_held)


def answered(
    steps: Sequence[ConversationMessage], shown: Feed | None, reply: Reply
) -> list[ConversationMessage]:
    """The question and the calls, then the reply. The feed travels with the last outputs."""
    messages = [message.without("feed") for message in steps]
    if shown and messages[-1].tool_outputs:
        messages[-1].content.append(shown.block())
    return [*messages, ConversationMessage("assistant", reply.text, truncated=reply.truncated)]
