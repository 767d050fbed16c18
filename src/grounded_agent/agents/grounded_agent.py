"""The grounded turn: gather, curate, present."""

import copy
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack, get_args

from grounded_agent.agents.agent import Agent, AgentOptions, AgentStreamResponse
from grounded_agent.agents.callbacks import AgentCallbacks
from grounded_agent.agents.history import last_turns, text_only
from grounded_agent.agents.model_agent import ModelAgent, as_toolset
from grounded_agent.agents.roles import gather, gatherer_from, present, presenter_from
from grounded_agent.agents.settings import at_least, one_of, read_options
from grounded_agent.agents.streaming_agent import StreamingAgent
from grounded_agent.agents.turn import Turn
from grounded_agent.errors import BadReplyError, ConfigurationError
from grounded_agent.grounding.curators import (
    Curate,
    Curator,
    DataBlockCurator,
    curate_function,
    make_feed,
    primary_result,
)
from grounded_agent.grounding.examples import Example, example_messages
from grounded_agent.grounding.prompts import (
    ASK_AGAIN,
    PresenterInput,
    PresenterPrompt,
    presenter_message,
    without_closing_word,
)
from grounded_agent.grounding.prompts import DEFAULT_PRESENTER_PROMPT as DEFAULT_PRESENTER_PROMPT
from grounded_agent.models import Model
from grounded_agent.models.names import resolve_model
from grounded_agent.tools import AgentTool, AgentTools
from grounded_agent.types import (
    ConversationMessage,
    DoneEvent,
    Reply,
    TextEvent,
    UIPolicy,
    Usage,
    WidgetEvent,
)
from grounded_agent.types.events import Events
from grounded_agent.unsupported import explain_missing_names

Tools = AgentTools | Iterable[Callable[..., Any] | AgentTool | AgentTools]


@dataclass
class GroundedAgentOptions(AgentOptions):
    gatherer: str | Model | Agent | None = None
    presenter: str | Model | Agent | None = None
    """By default the gatherer's model."""
    tools: Tools | None = None
    curator: Curator | Curate | None = None
    presenter_prompt: PresenterPrompt | str | None = None
    ui_policy: UIPolicy | str = UIPolicy.FORWARD
    instructions: str | None = None
    """The gatherer's system prompt."""
    examples: Iterable[Example] = ()
    """Turns that the gatherer reads before the history. Small models need them."""
    presenter_input: PresenterInput = "question_and_data"
    max_steps: int | None = None
    """The gatherer's model calls in a turn. By default 5, or a gatherer agent's own limit."""
    max_history_turns: int = 20


class _Keywords(TypedDict, total=False):
    """The fields above, so that editors and type checkers know the constructor's keywords."""

    name: str
    description: str
    save_chat: bool
    callbacks: AgentCallbacks | None
    LOG_AGENT_DEBUG_TRACE: bool | None
    gatherer: str | Model | Agent
    presenter: str | Model | Agent | None
    tools: Tools
    curator: Curator | Curate | None
    presenter_prompt: PresenterPrompt | str | None
    ui_policy: UIPolicy | str
    instructions: str | None
    examples: Iterable[Example]
    presenter_input: PresenterInput
    max_steps: int | None
    max_history_turns: int


class GroundedAgent(StreamingAgent):
    """A gatherer calls tools, and a presenter with none writes the reply from their results."""

    def __init__(
        self, options: GroundedAgentOptions | None = None, **fields: Unpack[_Keywords]
    ) -> None:
        options = read_options(GroundedAgentOptions, options, fields)
        super().__init__(options)
        if options.gatherer is None or options.tools is None:
            raise ConfigurationError("A GroundedAgent needs gatherer= and tools=.")
        self.tools = as_toolset(options.tools)
        self.gatherer = gatherer_from(options.gatherer, self.tools, options.instructions)
        self.presenter = presenter_from(options.presenter, self.gatherer)
        self.instructions = options.instructions
        self._examples = example_messages(options.examples, self.tools)
        self.curator = options.curator or DataBlockCurator()
        self._curate = curate_function(self.curator)
        prompt = options.presenter_prompt or PresenterPrompt.default()
        self.presenter_prompt = PresenterPrompt(prompt) if isinstance(prompt, str) else prompt
        self.presenter_input = options.presenter_input
        one_of(get_args(PresenterInput), "presenter_input", self.presenter_input)
        one_of([policy.value for policy in UIPolicy], "ui_policy", options.ui_policy)
        self.ui_policy = UIPolicy(options.ui_policy)
        self.max_history_turns = at_least(0, "max_history_turns", options.max_history_turns)
        self.max_steps = options.max_steps
        if self.max_steps is not None:
            at_least(1, "max_steps", self.max_steps)

    async def _work(self, turn: Turn) -> Events:
        turn = replace(turn, history=last_turns(turn.history, self.max_history_turns))
        async with aclosing(self._gather(turn)) as events:
            async for event in events:
                if event.type == "done":
                    gathered = event.reply
                else:
                    yield event
        if not gathered.tools:
            yield TextEvent(gathered.text)
            yield DoneEvent(gathered)
            return

        primary = primary_result(gathered.tools)
        ui = primary.ui if self.ui_policy is UIPolicy.FORWARD else None
        if ui:
            yield WidgetEvent(ui, primary)

        feed = make_feed(self._curate, gathered.tools, self.tools.offered)
        prompt = self.presenter_prompt.resolve(primary.name)
        earlier = text_only(turn.history)
        message = presenter_message(self.presenter_input, turn.question, feed, earlier)
        async with aclosing(present(self.presenter, turn, prompt, message)) as events:
            async for event in events:
                if event.type == "done":
                    presented = event.reply
                elif event.type == "text":
                    yield event
        yield DoneEvent(
            Reply(
                text=presented.text,
                outcome="unchecked",
                messages=[*gathered.messages[:-1], presented.messages[-1]],
                tools=gathered.tools,
                feed=feed,
                ui=ui,
                usage=gathered.usage + presented.usage,
                truncated=presented.truncated,
            )
        )

    async def _gather(self, turn: Turn) -> Events:
        """The gatherer's calls, their results and its reply. Its text is held back.

        It may close without a call or an answer, as after "that's all". It is asked again, once.
        """
        knows_closing_word = isinstance(self.gatherer, ModelAgent) or self.instructions
        question = ConversationMessage("user", turn.question)
        turn = replace(turn, history=[*self._examples, *turn.history])
        usage = Usage()
        for _ in range(2 if knows_closing_word else 1):
            work = gather(self.gatherer, turn, self.instructions, self.tools, self.max_steps)
            async with aclosing(work) as events:
                async for event in events:
                    if event.type == "done":
                        reply = event.reply
                    elif event.type != "text":
                        yield event
            usage += reply.usage
            text = without_closing_word(reply.text) if knows_closing_word else reply.text
            if reply.tools or text.strip():
                answer = ConversationMessage("assistant", text, truncated=reply.truncated)
                messages = [question, *reply.messages[1:-1], answer]
                yield DoneEvent(replace(reply, text=text, usage=usage, messages=messages))
                return
            turn = replace(turn, question=f"{turn.question}\n\n{ASK_AGAIN}")
        why = " before its token limit. Raise that limit" if reply.truncated else ""
        raise BadReplyError(f"The gatherer of {self.name} neither called a tool nor answered{why}.")

    async def _chunks(self, events: Events) -> AsyncGenerator[AgentStreamResponse, None]:
        """As in agent-squad, a turn with no call is one chunk, with the text and the message."""
        async with aclosing(events):
            first = await anext(events)  # either that text or a call, which has no chunk
            if first.type == "text":
                [reply] = [event.reply async for event in events if event.type == "done"]
                yield AgentStreamResponse(text=first.text, final_message=reply.messages[-1])
            async with aclosing(super()._chunks(events)) as chunks:
                async for chunk in chunks:
                    yield chunk

    def is_streaming_enabled(self) -> bool:
        return self.presenter.is_streaming_enabled()

    async def prepare(self) -> None:
        for role in (self.gatherer, self.presenter):
            if isinstance(role, StreamingAgent):
                await role.prepare()

    def with_model(self, model: str | Model) -> Self:
        shared = resolve_model(model)
        changed = copy.copy(self)
        changed.gatherer, changed.presenter = (
            role.with_model(shared) if isinstance(role, StreamingAgent) else role
            for role in (self.gatherer, self.presenter)
        )
        return changed


if not TYPE_CHECKING:
    __getattr__ = explain_missing_names(__name__)
