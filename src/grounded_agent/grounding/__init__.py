"""From tool results to what the presenter reads: curators and prompts."""

from grounded_agent.grounding.curators import DataBlockCurator, PerToolCurator, ToolOutputCurator
from grounded_agent.grounding.examples import Example
from grounded_agent.grounding.prompts import DEFAULT_PRESENTER_PROMPT, PresenterPrompt

__all__ = [
    "DEFAULT_PRESENTER_PROMPT",
    "DataBlockCurator",
    "Example",
    "PerToolCurator",
    "PresenterPrompt",
    "ToolOutputCurator",
]
