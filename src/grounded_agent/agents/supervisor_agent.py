"""The supervisor: a lead that asks the members of its team, and answers from what they found."""

import asyncio
import copy
import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from typing import Any, cast

from grounded_agent.agents.adapter import as_builtin, require_pausable
from grounded_agent.agents.agent import Agent
from grounded_agent.agents.builtin import Components, tools_within, toolsets_within
from grounded_agent.agents.composite import (
    CompositeAgent,
    CompositeAgentOptions,
    FinalAnswer,
    MemberResults,
    read_agents,
)
from grounded_agent.agents.history import read_history, turn_messages, with_calls_to
from grounded_agent.agents.model_agent import ModelAgent, ModelAgentOptions, as_toolset
from grounded_agent.agents.request import Request, Role, State
from grounded_agent.errors import (
    BudgetExceededError,
    ConfigurationError,
    StorageError,
    ToolError,
    UngroundedError,
)
from grounded_agent.grounding.feed import FAILED, Feed
from grounded_agent.grounding.prompts import team_briefing
from grounded_agent.models import Model
from grounded_agent.models.names import resolve_model
from grounded_agent.options import read_options
from grounded_agent.storage import ChatStorage, InMemoryChatStorage, SavedTurn
from grounded_agent.storage.conversation import Conversation
from grounded_agent.storage.saved import UNFINISHED
from grounded_agent.threads import cancel_all
from grounded_agent.tools import AgentTool, AgentTools
from grounded_agent.tools.context import Caller
from grounded_agent.tools.running import failed
from grounded_agent.types import (
    ApprovalEvent,
    CapturedToolResult,
    ConversationMessage,
    DoneEvent,
    Event,
    Reply,
    TemplateVariables,
    ToolCall,
    ToolCallEvent,
    ToolResultEvent,
)
from grounded_agent.types.events import Events
from grounded_agent.types.feeds import Section
from grounded_agent.types.messages import (
    Block,
    conversation_to_dict,
    sendable,
    text_only,
    turns_of,
)

log = logging.getLogger(__name__)

MAX_STEPS = 40
MESSAGES_RECALLED = 10
MAX_MESSAGES = 20
NO_ANSWER = "(It gave no answer. If it has acted, do not ask it to act again.)"
RAN = "This call succeeded, but its result is not available."


@dataclass
class SupervisorAgentOptions(CompositeAgentOptions):
    lead_agent: str | Model | Agent | None = None
    """A model's name, a `Model`, or a provider's agent, which then gives the name."""
    team: Sequence[Agent] = ()
    storage: ChatStorage | None = None
    """For the members' exchanges. Without it they travel in `reply.messages`."""
    trace: bool | None = None
    """Log each message and answer."""
    extra_tools: AgentTools | Iterable[Callable[..., Any] | AgentTool] | None = None


class SupervisorAgent(CompositeAgent):
    """Lets a lead model send messages to a team of agents, and checks its final answer."""

    def __init__(self, options: SupervisorAgentOptions | None = None, **fields: Any) -> None:
        options = read_options(SupervisorAgentOptions, options, fields)
        lead, team = _lead_from(options), read_agents("team", options.team)
        options.name, options.description = lead.name, lead.description or options.description
        super().__init__(options, [lead, *team])
        ids = [member.id for member in team]
        if repeated := [member.name for member in team if ids.count(member.id) > 1]:
            raise ConfigurationError(f"Two members are named {repeated[0]!r}. Rename one.")
        self.extra_tools = as_toolset(options.extra_tools or [])
        self._sending = _sending_tool(team)
        AgentTools([self._sending, self.extra_tools])  # refuses a clash of names
        require_pausable(as_builtin(lead), *toolsets_within(self))
        self.trace = bool(options.trace)
        self._has_storage = options.storage is not None
        self.storage = InMemoryChatStorage() if options.storage is None else options.storage

    @property
    def lead_agent(self) -> ModelAgent:
        return cast(ModelAgent, self._members[0])

    @property
    def team(self) -> list[Agent]:
        return self._members[1:]

    @property
    def own_components(self) -> Components:
        return super().own_components._replace(tools=self.extra_tools)

    def is_streaming_enabled(self) -> bool:
        return self.lead_agent.is_streaming_enabled()

    def set_system_prompt(
        self, template: str | None = None, variables: TemplateVariables | None = None
    ) -> None:
        """Set the lead's prompt."""
        lead = copy.copy(self.lead_agent)
        lead.set_system_prompt(template, variables)
        self._members = [lead, *self.team]

    async def _work(self, request: Request) -> Events:
        state, context = request.resumed or {}, request.context
        found = await MemberResults.start(self, request)
        needs_storage = self._has_storage or not context.returns_messages
        storage = self.storage if context.tool_context.session_id and needs_storage else None
        memory = TeamMemory(request, storage)
        team = Team(self._sending, self.extra_tools, self.team, request, found, memory)
        earlier = [text_only(await memory.history(m, []))[-MESSAGES_RECALLED:] for m in self.team]
        briefing = team_briefing([(m.name, m.description) for m in self.team], earlier)
        asked = request._replace(
            role=Role(prompt_suffix=briefing, tools=team, max_steps=MAX_STEPS),
            # The members' results hold what their curators left out.
            history=with_calls_to(self.extra_tools.offered, request.history),
            resumed=state.get("lead"),
        )
        answer = FinalAnswer(self, request, found, as_builtin(self.lead_agent))
        async with aclosing(answer.events(asked)) as events:
            async for event in events:
                if self.trace and event.type == "tool_result" and event.result.is_hearsay:
                    sent, got = event.result.arguments, event.result.result
                    log.info("%s sent %r and got %r", self.name, sent, got)
                if event.type == "done" and (reply := event.reply).approvals:
                    event = DoneEvent(await found.paused(reply, lead=reply.paused, team=team.state))
                yield event


def _lead_from(options: SupervisorAgentOptions) -> ModelAgent:
    lead = options.lead_agent
    if isinstance(lead, str | Model):
        return ModelAgent(resolve_model(lead), ModelAgentOptions(options.name, options.description))
    if not isinstance(lead, ModelAgent):
        raise ConfigurationError(
            "lead_agent must be a model's name, a Model, or an AnthropicAgent, OpenAIAgent or "
            "BedrockLLMAgent."
        )
    if tools_within(as_builtin(lead)):
        raise ConfigurationError(
            "Pass the lead's tools as extra_tools, and not in its tool_config."
        )
    return lead


@dataclass
class Message:
    recipient: str
    content: str


def send_messages(messages: list[Message]) -> None:
    """Ask members of your team, each by its name. They work at the same time."""


def _sending_tool(members: Sequence[Agent]) -> AgentTool:
    """Return the tool that describes and validates `send_messages`. `Team` runs its calls."""
    fields = {
        "recipient": {"type": "string", "enum": [member.name for member in members]},
        "content": {"type": "string", "description": "All that the member needs to know."},
    }
    message = {"type": "object", "properties": fields, "required": list(fields)}
    return AgentTool(
        func=send_messages, properties={"messages": {"type": "array", "items": message}}
    )


class Team(AgentTools):
    """A lead's tools for one turn: `send_messages`, which runs its members, and any others."""

    def __init__(
        self,
        sending: AgentTool,
        others: AgentTools,
        members: Sequence[Agent],
        request: Request,
        found: MemberResults,
        memory: "TeamMemory",
    ) -> None:
        super().__init__([sending, others] if members else [others])
        self._sending, self._request, self._found, self._memory = sending, request, found, memory
        self._members = {name.casefold(): m for m in members for name in (m.id, m.name)}
        self.state: State = (request.resumed or {}).get("team", {"answers": {}, "paused": {}})
        # Each is by the call's id and the message's place in it.
        self._answers: dict[str, str] = self.state["answers"]
        self._paused: dict[str, Any] = self.state["paused"]

    def run_step(self, calls: Sequence[ToolCall], caller: Caller) -> Events:
        sends = [call for call in calls if call.name == self._sending.name]
        others = [call for call in calls if call not in sends]
        running = super().run_step(others, caller)
        return _merged([*map(self._send, sends), running])

    async def _send(self, call: ToolCall) -> Events:
        yield ToolCallEvent(call, asks_agents=True)
        try:
            if call.fault:
                raise ToolError(call.fault)
            listed = self._sending.validated(call.arguments)["messages"]
            if not (0 < len(listed) <= MAX_MESSAGES and all(m.content.strip() for m in listed)):
                raise ToolError(f"Wrong arguments. Send 1 to {MAX_MESSAGES} messages, none empty.")
        except ToolError as error:
            yield ToolResultEvent(replace(failed(call, str(error)), is_hearsay=True))
            return
        messages = {f"{call.id}/{place}": message for place, message in enumerate(listed)}
        sent = {}
        for key, message in messages.items():
            if key not in self._answers and (delegation := await self._delegate(key, message)):
                sent[key] = delegation
        try:
            async with aclosing(_merged([one.events() for one in sent.values()])) as events:
                async for event in events:
                    yield event
        except BaseException:  # a lead's own `process_request` may catch this, and go on
            for one in sent.values():
                self._found.add(one.failure_reply(), ())
            raise
        for key, delegation in sent.items():  # in the order asked, however they finished
            await self._record(key, delegation)
            for waiting in delegation.reply.approvals:
                yield ApprovalEvent(waiting)
        if messages.keys() <= self._answers.keys():
            answers = [
                {"from": m.recipient, "answer": self._answers[key]} for key, m in messages.items()
            ]
            result = CapturedToolResult(
                call.name, answers, arguments=call.arguments, id=call.id, is_hearsay=True
            )
            yield ToolResultEvent(result)

    async def _delegate(self, key: str, message: Message) -> "Delegation | None":
        if (member := self._members.get(message.recipient.strip().casefold())) is None:
            names = dict.fromkeys(known.name for known in self._members.values())
            self._answers[key] = f"(There is no such member. The team is: {', '.join(names)}.)"
            return None
        paused = self._paused.pop(key, {"inner": None, "results": []})
        history = await self._memory.history(member, self._found.exchanges)
        asked = self._found.member_request(
            self._request, sendable(message.content), paused["inner"]
        )
        earlier = [r for r in asked.context.provenance.results if r.id in paused["results"]]
        return Delegation(member, asked._replace(history=history, note=""), earlier)

    async def _record(self, key: str, delegation: "Delegation") -> None:
        member, reply = delegation.member, delegation.reply
        if reply.approvals:
            self._paused[key] = {
                "inner": reply.paused,
                "results": [r.id for r in delegation.results],
            }
        else:
            self._answers[key] = reply.text.strip() or NO_ANSWER
            self._found.add(reply, tools_within(as_builtin(member)))
            self._found.exchanges += await self._memory.keep(member, reply)


@dataclass
class Delegation:
    """One message from a lead to a member, and the member's reply."""

    member: Agent
    request: Request
    results: list[CapturedToolResult]
    """The member's results so far, with those from before a pause."""
    reply: Reply = field(init=False)

    async def events(self) -> Events:
        """Run the member, yield its tool events, and set `reply`. Most errors become a reply."""
        try:
            async with aclosing(as_builtin(self.member).inner_events(self.request)) as events:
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
            self.reply = self.failure_reply()

    def failure_reply(self) -> Reply:
        """Return the reply of a member that raised. No curator has passed its results."""
        ran = [f"### {result.name}\n{RAN}" for result in self.results if result.error is None]
        steps = turn_messages(self.request.question, self.results)
        reply = Reply(
            text="",
            outcome="unchecked",
            messages=[*steps, ConversationMessage("assistant", UNFINISHED)],
            tools=self.results,
        )
        return Feed([Section("\n\n".join(ran) or f"### {self.member.name}\n{FAILED}")]).added_to(
            reply
        )


class TeamMemory:
    """Keeps each member's earlier exchanges with its lead, in `storage` or else in the history."""

    def __init__(self, request: Request, storage: ChatStorage | None) -> None:
        who = request.context.tool_context
        self._history = request.history
        self._stored = (
            None if storage is None else Conversation(storage, who.user_id, who.session_id)
        )

    async def history(self, member: Agent, this_turn: Sequence[Block]) -> list[ConversationMessage]:
        if not member.save_chat:
            return []
        if self._stored:
            return read_history(await self._stored.history(member.id))
        earlier = [m for turn in turns_of(self._history) for m in _part_in(turn, member)]
        return read_history([*earlier, *_exchanged(this_turn, member)])

    async def keep(self, member: Agent, reply: Reply) -> list[Block]:
        """Save an exchange, or return the block that carries it in the turn's messages."""
        if not member.save_chat:
            return []
        if self._stored:
            await self._stored.save(SavedTurn.of(member.id, reply))
            return []
        return [
            {"exchange": {"agent": member.id, "messages": conversation_to_dict(reply.messages)}}
        ]


def _part_in(turn: list[ConversationMessage], member: Agent) -> list[ConversationMessage]:
    """Return a member's own messages from an earlier turn."""
    if any("exchange" in block for block in turn[0].content):
        return _exchanged(turn[0].content, member)
    # A turn that broke off has only its calls, which the member should not make again.
    own = with_calls_to(tools_within(as_builtin(member)), turn)
    return [message.without("feed") for message in own] if any(m.tool_calls for m in own) else []


def _exchanged(blocks: Sequence[Block], member: Agent) -> list[ConversationMessage]:
    exchanges = (block["exchange"] for block in blocks if "exchange" in block)
    return read_history(
        [m for one in exchanges if one["agent"] == member.id for m in one["messages"]]
    )


async def _merged(streams: Sequence[Events]) -> Events:
    """Run streams at once, and yield their events.

    Each waits until its event has been read, so that a call is saved before it runs.
    """
    queue: asyncio.Queue[tuple[Event, asyncio.Event] | asyncio.Task[None]] = asyncio.Queue()

    async def pump(stream: Events) -> None:
        async with aclosing(stream):
            async for event in stream:
                queue.put_nowait((event, was_read := asyncio.Event()))
                await was_read.wait()

    tasks = [asyncio.create_task(pump(stream)) for stream in streams]
    for task in tasks:
        task.add_done_callback(queue.put_nowait)
    try:
        for _ in tasks:
            while not isinstance(item := await queue.get(), asyncio.Task):
                yield item[0]
                item[1].set()
            item.result()
    finally:
        await cancel_all(tasks)
