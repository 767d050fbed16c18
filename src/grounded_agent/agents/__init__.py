"""The agents, over one tool loop. Curators and prompts are here too, as in agent-squad."""

from typing import TYPE_CHECKING

from grounded_agent.agents.agent import (
    Agent,
    AgentOptions,
    AgentProcessingResult,
    AgentResponse,
    AgentStreamResponse,
)
from grounded_agent.agents.callbacks import AgentCallbacks
from grounded_agent.agents.chain_agent import ChainAgent, ChainAgentOptions
from grounded_agent.agents.grounded_agent import GroundedAgent, GroundedAgentOptions
from grounded_agent.agents.provider_agents import (
    AnthropicAgent,
    AnthropicAgentOptions,
    BedrockLLMAgent,
    BedrockLLMAgentOptions,
    OpenAIAgent,
    OpenAIAgentOptions,
)
from grounded_agent.agents.supervisor_agent import SupervisorAgent, SupervisorAgentOptions
from grounded_agent.grounding import (
    DataBlockCurator,
    PerToolCurator,
    PresenterPrompt,
    ToolOutputCurator,
)
from grounded_agent.types import CapturedToolResult
from grounded_agent.unsupported import explain_missing_names

__all__ = [
    "Agent",
    "AgentCallbacks",
    "AgentOptions",
    "AgentProcessingResult",
    "AgentResponse",
    "AgentStreamResponse",
    "AnthropicAgent",
    "AnthropicAgentOptions",
    "BedrockLLMAgent",
    "BedrockLLMAgentOptions",
    "CapturedToolResult",
    "ChainAgent",
    "ChainAgentOptions",
    "DataBlockCurator",
    "GroundedAgent",
    "GroundedAgentOptions",
    "OpenAIAgent",
    "OpenAIAgentOptions",
    "PerToolCurator",
    "PresenterPrompt",
    "SupervisorAgent",
    "SupervisorAgentOptions",
    "ToolOutputCurator",
]

if not TYPE_CHECKING:
    __getattr__ = explain_missing_names(__name__)
