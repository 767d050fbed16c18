"""What an agent is asked in one call, and what all the agents of a turn share."""

from collections.abc import Sequence
from datetime import datetime
from types import MappingProxyType
from typing import Any, NamedTuple, TypedDict

from grounded_agent.agents.agent import Listener
from grounded_agent.agents.draft import Draft
from grounded_agent.agents.history import History, read_history
from grounded_agent.budget import Meter
from grounded_agent.errors import InvalidInputError
from grounded_agent.grounding.feed import Feed
from grounded_agent.models.model import Role as RoleName
from grounded_agent.telemetry import Span
from grounded_agent.tools import AgentTool, AgentTools, ToolContext
from grounded_agent.tools.context import Caller, Decisions, active_capture
from grounded_agent.tools.provenance import Provenance
from grounded_agent.types import ConversationMessage
from grounded_agent.types.messages import sendable

State = dict[str, Any]
"""An agent's progress at a pause, as plain JSON."""


class RunContext(NamedTuple):
    """What every agent in a turn shares."""

    tool_context: ToolContext
    now: datetime | None
    provenance: Provenance
    """The user's words and every result so far."""
    call_ids: set[str]
    """The ids that calls have used."""
    tools: dict[str, AgentTool]
    """Those of all the turn's agents, by name."""
    decisions: Decisions = MappingProxyType({})
    """The user's answers, if the turn was resumed."""
    returns_messages: bool = True
    """False if the caller gets only the reply's text, and so cannot hand the rest back."""

    @property
    def users_words(self) -> list[str]:
        """The user's own messages, the latest last."""
        return [m.text for m in self.provenance.messages if m.role == "user" and m.text]


class Role(NamedTuple):
    """The settings under which an agent works for another. Where one is None, its own holds."""

    name: RoleName | None = None
    """None for a writer that answers as itself, such as a supervisor's lead."""
    prompt: str | None = None
    prompt_suffix: str = ""
    tools: AgentTools | None = None
    max_steps: int | None = None
    draft: Draft | None = None
    """The presenter's early call, which a gatherer starts and the presenter takes over."""


class Upstream(NamedTuple):
    """The evidence of the members that worked before an agent in a chain or a team."""

    prompts: Sequence[str]
    feed: Feed
    worked_out: Sequence[str] = ()


class Request(NamedTuple):
    """The arguments of one call to an agent."""

    context: RunContext
    question: str
    history: Sequence[ConversationMessage]
    meter: Meter
    span: Span
    listeners: tuple[Listener, ...] = ()
    """The callbacks of this agent and those around it. They all hear of each model call."""
    role: Role | None = None
    note: str = ""
    """What the library adds to the question for another try."""
    is_held: bool = False
    """The text that is written has yet to pass a guard, so no callback may see it."""
    has_workings: bool = False
    """The text has workings in it, which no callback may see either."""
    resumed: State | None = None
    """What this agent had put into `reply.paused`."""
    upstream: Upstream | None = None
    """Set for a member of a chain or a team, whose question may be another agent's words."""

    @property
    def question_with_note(self) -> str:
        return f"{self.question}\n\n{self.note}" if self.note else self.question

    def caller(self, agent_name: str) -> Caller:
        """Return what the tools need to know in order to run this agent's calls."""
        shared, info = self.context, {"agent_name": agent_name}
        return Caller(
            shared.tool_context, shared.provenance, self.meter, self.span, shared.decisions, info
        )


class CallerOptions(TypedDict, total=False):
    context: Any
    additional_params: dict[str, Any] | None
    now: datetime | None


class ResumeOptions(CallerOptions, total=False):
    user_id: str
    session_id: str


class TurnOptions(ResumeOptions, total=False):
    history: History | None


def read_question(question: object) -> str:
    if not isinstance(question, str) or not question.strip():
        raise InvalidInputError(f"The question must be some text, not {repr(question)[:40]}.")
    return sendable(question)


def new_request(
    question: str,
    *,
    history: History | None = None,
    context: Any = None,
    user_id: str = "",
    session_id: str = "",
    additional_params: dict[str, Any] | None = None,
    now: datetime | None = None,
) -> Request:
    """Validate the application's arguments, and start a turn."""
    if not isinstance(now, datetime | None):
        raise InvalidInputError(f"now must be a datetime, not {type(now).__name__}.")
    who = ToolContext(context, user_id, session_id, dict(additional_params or {}))
    question, messages = read_question(question), read_history(history)
    outer = active_capture()  # set if a user's own agent passes its work on to one of ours
    caller = outer.caller if outer else Caller()
    provenance = caller.provenance or Provenance(question, messages, now)
    shared, is_held = RunContext(who, now, provenance, set(), {}), bool(outer and outer.is_held)
    return Request(shared, question, messages, caller.meter, caller.span, is_held=is_held)
