"""The gatherer and the presenter, whether each is a model or a user's own agent."""

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.approvals import with_fixed_words
from grounded_agent.agents.model_agent import ModelAgent, ModelAgentOptions
from grounded_agent.agents.own_loop import own_loop, prompted_copy
from grounded_agent.agents.parts import (
    agents_within,
    model_within,
    tool_needing_approval,
    tools_within,
)
from grounded_agent.agents.streaming_agent import has_our_loop
from grounded_agent.agents.streams import Screen
from grounded_agent.agents.turn import Turn
from grounded_agent.agents.watching import accounted
from grounded_agent.errors import ConfigurationError
from grounded_agent.grounding.fallback import Fallback
from grounded_agent.grounding.prompts import DEFAULT_INSTRUCTIONS, dated, gatherer_prompt, with_time
from grounded_agent.models import Model
from grounded_agent.models.model import Deltas
from grounded_agent.models.names import resolve_model
from grounded_agent.tools import AgentTools
from grounded_agent.types.events import Events

NO_TOOLS = AgentTools([])


def gatherer_from(given: str | Model | Agent, tools: AgentTools, instructions: str | None) -> Agent:
    gatherer = _as_agent(given, "Gatherer")
    require_pausable(gatherer, next((t.name for t in tools.tools if t.needs_approval), None))
    if isinstance(gatherer, ModelAgent):
        ours = {tool.name for tool in tools.tools}
        if missing := [tool.name for tool in gatherer.tools.tools if tool.name not in ours]:
            raise ConfigurationError(
                f"The gatherer has the tool {missing[0]}, but tools= does not."
            )
        return gatherer
    if instructions:
        _check_promptable(gatherer, "instructions")
    if all(map(has_our_loop, agents_within(gatherer))):
        theirs = tools_within(gatherer)
        if unused := [tool.name for tool in tools.tools if tool.name not in theirs]:
            raise ConfigurationError(f"No agent of {gatherer.name} has the tool {unused[0]}.")
    return gatherer


def presenter_from(given: str | Model | Agent | None, gatherer: Agent) -> Agent:
    if given is None:
        if (model := model_within(gatherer)) is None:
            raise ConfigurationError("This gatherer has no model to share. Pass presenter=.")
        options = ModelAgentOptions("Presenter", streaming=gatherer.is_streaming_enabled())
        return ModelAgent(model, options)
    presenter = _as_agent(given, "Presenter")
    _check_promptable(presenter, "the presenter's prompt")
    return presenter


def _as_agent(given: str | Model | Agent, name: str) -> Agent:
    if isinstance(given, Agent):
        return given
    prompt = {"template": DEFAULT_INSTRUCTIONS}
    return ModelAgent(resolve_model(given), ModelAgentOptions(name, custom_system_prompt=prompt))


def _check_promptable(agent: Agent, prompt: str) -> None:
    if not hasattr(agent, "set_system_prompt"):
        raise ConfigurationError(f"{type(agent).__name__} needs set_system_prompt, for {prompt}.")


def gather(
    agent: Agent, turn: Turn, instructions: str | None, tools: AgentTools, max_steps: int | None
) -> Events:
    if isinstance(agent, ModelAgent):
        agent = agent.in_role("gatherer", instructions, tools, max_steps)
    elif instructions:
        agent = prompted_copy(agent, _with_clock(gatherer_prompt(instructions), turn))
    return events_of(agent, turn._replace(gathers=True))


def present(agent: Agent, turn: Turn, prompt: str, message: str, screen: Screen | None) -> Events:
    if isinstance(agent, ModelAgent):
        agent = agent.in_role("presenter", prompt, NO_TOOLS, None)
    else:  # as in agent-squad it gets the prompt word for word, unless the caller gave a time
        agent = prompted_copy(agent, _with_clock(prompt, turn) if turn.now else prompt)
    return events_of(agent, _presenting(turn, message), screen)


def ask_presenter(agent: ModelAgent, turn: Turn, prompt: str, message: str) -> Deltas:
    """The model call that `present` would make."""
    return agent.in_role("presenter", prompt, NO_TOOLS, None).loop(_presenting(turn, message)).ask()


def _presenting(turn: Turn, message: str) -> Turn:
    return turn._replace(question=message, history=(), resumed=None)


def _with_clock(prompt: str, turn: Turn) -> str:
    """A user's own agent gets the question as it is, so the time goes into its prompt."""
    return with_time(dated(prompt, turn.now), turn.now)


def events_of(agent: Agent, turn: Turn, screen: Screen | None = None) -> Events:
    """Of an agent that works for another."""
    if has_our_loop(agent):
        return agent.inner_events(turn, screen)
    return screen(own_loop(agent, turn)) if screen else own_loop(agent, turn)


def outer_events(agent: Agent, turn: Turn) -> Events:
    """Of the agent that the user asked."""
    if has_our_loop(agent):
        return agent.outer_events(turn)
    return accounted(agent, turn, lambda turn: with_fixed_words(own_loop(agent, turn), Fallback()))


def require_pausable(agent: Agent, tool: str | None = None) -> None:
    """Refuse a tool that needs approval in a loop that is not ours, which cannot be paused."""
    if not has_our_loop(agent) and (tool := tool or tool_needing_approval(agent)):
        raise ConfigurationError(
            f"{tool} needs approval, but {type(agent).__name__} has its own process_request, "
            "which cannot be paused. Give the tool to a built-in agent."
        )
