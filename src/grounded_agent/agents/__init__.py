"""The agents. Curators and prompts can be imported from here too, as in agent-squad."""

from typing import TYPE_CHECKING

from grounded_agent.agents.agent import (
    Agent,
    AgentCallbacks,
    AgentOptions,
    AgentProcessingResult,
    AgentResponse,
    AgentStreamResponse,
)
from grounded_agent.agents.chain_agent import ChainAgent, ChainAgentOptions
from grounded_agent.agents.grounded_agent import GroundedAgent, GroundedAgentOptions
from grounded_agent.agents.model_agent import (
    AnthropicAgent,
    AnthropicAgentOptions,
    BedrockLLMAgent,
    BedrockLLMAgentOptions,
    OpenAIAgent,
    OpenAIAgentOptions,
)
from grounded_agent.agents.supervisor_agent import SupervisorAgent, SupervisorAgentOptions
from grounded_agent.compat import alias_submodules, explain_missing_names
from grounded_agent.grounding import (
    DataBlockCurator,
    PerToolCurator,
    PresenterPrompt,
    ToolOutputCurator,
)
from grounded_agent.types import CapturedToolResult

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

alias_submodules(
    __name__,
    """anthropic_agent openai_agent bedrock_llm_agent amazon_bedrock_agent bedrock_flows_agent
    bedrock_inline_agent bedrock_translator_agent comprehend_filter_agent lambda_agent
    lex_bot_agent strands_agent""",
)

if not TYPE_CHECKING:
    __getattr__ = explain_missing_names(__name__)
