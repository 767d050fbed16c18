"""The gatherer and the presenter, whether each is a model or a user's own agent."""

from dataclasses import replace

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.model_agent import ModelAgent, ModelAgentOptions, Screen
from grounded_agent.agents.own_loop import own_loop, prompted_copy
from grounded_agent.agents.turn import Turn
from grounded_agent.errors import ConfigurationError
from grounded_agent.grounding.prompts import DEFAULT_INSTRUCTIONS, dated, gatherer_prompt
from grounded_agent.models import Model
from grounded_agent.models.names import resolve_model
from grounded_agent.tools import AgentTools
from grounded_agent.types.events import Events

NO_TOOLS = AgentTools([])


def gatherer_from(given: str | Model | Agent, tools: AgentTools, instructions: str | None) -> Agent:
    gatherer = _as_agent(given, "Gatherer")
    if isinstance(gatherer, ModelAgent):
        ours = {tool.name for tool in tools.tools}
        if missing := [tool.name for tool in gatherer.tools.tools if tool.name not in ours]:
            raise ConfigurationError(
                f"The gatherer has the tool {missing[0]}, but tools= does not."
            )
    elif instructions:
        _check_promptable(gatherer, "instructions")
    return gatherer


def presenter_from(given: str | Model | Agent | None, gatherer: Agent) -> Agent:
    if given is None:
        if not isinstance(gatherer, ModelAgent):
            raise ConfigurationError("This gatherer has no model to share. Pass presenter=.")
        options = ModelAgentOptions("Presenter", streaming=gatherer.streaming)
        return ModelAgent(gatherer.model, options)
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
        agent = prompted_copy(agent, gatherer_prompt(instructions, turn.now))
    return events_of(agent, turn)


def present(agent: Agent, turn: Turn, prompt: str, message: str, screen: Screen | None) -> Events:
    if isinstance(agent, ModelAgent):
        agent = agent.in_role("presenter", prompt, NO_TOOLS, None)
    else:  # as in agent-squad it gets the prompt word for word, unless the caller gave a time
        agent = prompted_copy(agent, dated(prompt, turn.now) if turn.now else prompt)
    return events_of(agent, replace(turn, question=message, history=()), screen)


def events_of(agent: Agent, turn: Turn, screen: Screen | None = None) -> Events:
    """Any but a plain model agent is asked through `process_request`, with its calls captured."""
    if isinstance(agent, ModelAgent) and type(agent).process_request is ModelAgent.process_request:
        return agent.role_events(turn, screen)
    return screen(own_loop(agent, turn)) if screen else own_loop(agent, turn)
