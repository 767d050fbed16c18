"""The settings of a grounded agent. Its turn is in `grounded_turn`."""

import copy
from collections.abc import Callable, Iterable
from contextlib import aclosing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack, get_args

from grounded_agent.agents.agent import Agent, AgentOptions, AgentStreamResponse
from grounded_agent.agents.callbacks import AgentCallbacks
from grounded_agent.agents.grounded_turn import GroundedTurn
from grounded_agent.agents.model_agent import ModelAgent, as_toolset, is_plain
from grounded_agent.agents.parts import Parts
from grounded_agent.agents.policy import OnUngrounded, Policy
from grounded_agent.agents.roles import gatherer_from, presenter_from
from grounded_agent.agents.settings import at_least, one_of, read_budget, read_options
from grounded_agent.agents.streaming_agent import StreamingAgent, on_model, prepare_each
from grounded_agent.agents.streams import Chunks
from grounded_agent.agents.turn import Turn
from grounded_agent.budget import Budget
from grounded_agent.check import Checks, verify
from grounded_agent.check.options import read_checks
from grounded_agent.errors import ConfigurationError
from grounded_agent.grounding.curators import (
    Curate,
    Curator,
    DataBlockCurator,
    curate_function,
)
from grounded_agent.grounding.examples import Example, example_messages
from grounded_agent.grounding.fallback import Fallback, FallbackChoice
from grounded_agent.grounding.prompts import DEFAULT_PRESENTER_PROMPT as DEFAULT_PRESENTER_PROMPT
from grounded_agent.grounding.prompts import (
    PresenterInput,
    PresenterPrompt,
)
from grounded_agent.models import Model
from grounded_agent.models.names import resolve_model
from grounded_agent.threads import run_in_thread
from grounded_agent.tools import AgentTool, AgentTools, MCPServerConfig
from grounded_agent.types import (
    UIPolicy,
)
from grounded_agent.types.events import Events
from grounded_agent.unsupported import explain_missing_names

Tools = AgentTools | Iterable[Callable[..., Any] | AgentTool | AgentTools | MCPServerConfig]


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
    on_ungrounded: OnUngrounded = "repair"
    max_repairs: int = 1
    fallback: FallbackChoice | None = None
    """Other fixed words, one sentence for every case, or a function of the `Rejection`."""
    present_early: bool | None = None
    """Start the presenter while the gatherer decides. By default, if its model is hosted."""
    budget: Budget | None = None
    checks: Checks | None = None
    """What to allow, and which of the check's rules fail a reply."""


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
    on_ungrounded: OnUngrounded
    max_repairs: int
    fallback: FallbackChoice | None
    present_early: bool | None
    budget: Budget | None
    checks: Checks | None


class GroundedAgent(StreamingAgent):
    """A gatherer calls tools, and a presenter with none writes the reply from their results."""

    def __init__(
        self, options: GroundedAgentOptions | None = None, **fields: Unpack[_Keywords]
    ) -> None:
        options = read_options(GroundedAgentOptions, options, fields)
        super().__init__(options)
        has_own_tools = isinstance(options.gatherer, StreamingAgent) and not isinstance(
            options.gatherer, ModelAgent
        )
        if options.gatherer is None or (options.tools is None and not has_own_tools):
            raise ConfigurationError("A GroundedAgent needs gatherer= and tools=.")
        self.tools = as_toolset(options.tools or [])
        self.gatherer = gatherer_from(options.gatherer, self.tools, options.instructions)
        self.presenter = presenter_from(options.presenter, self.gatherer)
        self.instructions = options.instructions
        self.examples = example_messages(options.examples, self.tools)
        self.curator = options.curator or DataBlockCurator()
        self.curate = curate_function(self.curator)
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
        policy = Policy(options.on_ungrounded, options.max_repairs, options.fallback or Fallback())
        self.on_ungrounded, self.max_repairs = policy.mode, policy.max_repairs
        self.fallback = policy.fallback
        self.checks = read_checks(options.checks)
        self.budget = read_budget(options.budget)
        self.present_early = options.present_early
        if not isinstance(self.present_early, bool | None):
            raise ConfigurationError("present_early must be True, False or None.")
        if self.present_early and not (is_plain(self.gatherer) and is_plain(self.presenter)):
            raise ConfigurationError(
                "present_early needs a model, or a provider's agent, as gatherer and as presenter."
            )

    @property
    def policy(self) -> Policy:
        return Policy(self.on_ungrounded, self.max_repairs, self.fallback, self.checks)

    @property
    def parts(self) -> Parts:
        prompts = [self.presenter_prompt.resolve(name) for name in (None, *self.tools.offered)]
        return Parts([self.gatherer], self.tools, [self.instructions or "", *prompts])

    def _work(self, turn: Turn) -> Events:
        return GroundedTurn(self, turn).events()

    async def _chunks(self, events: Events) -> Chunks:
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
        await prepare_each([self.gatherer, self.presenter])
        if self.policy.mode != "off":  # loads the check's locale data
            await run_in_thread(lambda: verify("€1 on Monday, May 1", []))

    def with_model(self, model: str | Model) -> Self:
        shared = resolve_model(model)
        changed = copy.copy(self)
        changed.gatherer = on_model(self.gatherer, shared)
        changed.presenter = on_model(self.presenter, shared)
        return changed


if not TYPE_CHECKING:
    __getattr__ = explain_missing_names(__name__)
