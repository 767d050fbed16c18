"""What an agent is made of, through any depth of composition."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grounded_agent.agents.agent import Agent
from grounded_agent.models import Model
from grounded_agent.tools import AgentTool, AgentTools


@dataclass(frozen=True)
class Parts:
    agents: Sequence[Agent] = ()
    tools: AgentTools | None = None
    prompts: Sequence[str] = ()
    model: Model | None = None


def _parts(agent: Agent) -> Parts:
    """Of a user's own agent, only its prompt and the agents in its attributes are known."""
    if isinstance(parts := getattr(agent, "parts", None), Parts):
        return parts
    prompt = getattr(agent, "system_prompt", None)
    wrapped = [value for value in vars(agent).values() if isinstance(value, Agent)]
    return Parts(wrapped, prompts=[prompt] if isinstance(prompt, str) else [])


def agents_within(agent: Agent, around: Sequence[Agent] = ()) -> Iterator[Agent]:
    yield agent
    for inner in _parts(agent).agents:
        if inner is not agent and inner not in around:  # an own agent may know its owner
            yield from agents_within(inner, [*around, agent])


def toolsets_within(agent: Agent) -> list[AgentTools]:
    return [tools for inner in agents_within(agent) if (tools := _parts(inner).tools)]


def tools_within(agent: Agent) -> dict[str, AgentTool]:
    return {tool.name: tool for toolset in toolsets_within(agent) for tool in toolset.tools}


def prompts_within(agent: Agent) -> list[str]:
    return list(dict.fromkeys(p for inner in agents_within(agent) for p in _parts(inner).prompts))


def model_within(agent: Agent) -> Model | None:
    return next(filter(None, (_parts(inner).model for inner in agents_within(agent))), None)


def tool_needing_approval(agent: Agent) -> str | None:
    tools = (tool for toolset in toolsets_within(agent) for tool in toolset.tools)
    return next((tool.name for tool in tools if tool.needs_approval), None)
