"""The gatherer and the presenter, whether each is a model or a user's own agent."""

from dataclasses import replace
from typing import TypeGuard

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.loop import tool_loop
from grounded_agent.agents.model_agent import ModelAgent, ModelAgentOptions
from grounded_agent.agents.own_loop import own_loop, prompted_copy
from grounded_agent.agents.turn import Turn, with_callbacks
from grounded_agent.errors import ConfigurationError
from grounded_agent.grounding.prompts import DEFAULT_INSTRUCTIONS, dated, gatherer_prompt
from grounded_agent.models import Model
from grounded_agent.models.names import resolve_model
from grounded_agent.tools import AgentTools
from grounded_agent.types.events import Events

NO_TOOLS = AgentTools([])


def gatherer_from(given: str | Model | Agent, tools: AgentTools, instructions: str | None) -> Agent:
    gatherer = _as_agent(given, "Gatherer")
    if runs_our_loop(gatherer):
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


def runs_our_loop(agent: Agent) -> TypeGuard[ModelAgent]:
    """False too for a subclass that has put its own `process_request` in the way."""
    return (
        isinstance(agent, ModelAgent) and type(agent).process_request is ModelAgent.process_request
    )


def gather(
    agent: Agent, turn: Turn, instructions: str | None, tools: AgentTools, max_steps: int | None
) -> Events:
    if not runs_our_loop(agent):
        if instructions:
            agent = prompted_copy(agent, gatherer_prompt(instructions, turn.now))
        return own_loop(agent, turn)

    def work(turn: Turn) -> Events:
        return tool_loop(
            turn,
            name=agent.name,
            model=agent.model,
            system=gatherer_prompt(instructions or agent.system_prompt, turn.now),
            tools=tools,
            max_steps=max_steps or agent.max_steps,
            gathers=True,
        )

    return with_callbacks(agent, turn, work, speaks=False)


def present(agent: Agent, turn: Turn, prompt: str, message: str) -> Events:
    turn = replace(turn, question=message, history=())
    if not runs_our_loop(agent):
        # As in agent-squad it gets the prompt word for word, unless the caller gave a time.
        return own_loop(prompted_copy(agent, dated(prompt, turn.now) if turn.now else prompt), turn)

    def work(turn: Turn) -> Events:
        return tool_loop(
            turn,
            name=agent.name,
            model=agent.model,
            system=dated(prompt, turn.now),
            tools=NO_TOOLS,
            max_steps=1,
            gathers=False,
        )

    return with_callbacks(agent, turn, work)
