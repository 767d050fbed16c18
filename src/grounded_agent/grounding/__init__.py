"""From tool results to what the user reads: curators, prompts and the gate."""

from grounded_agent.grounding.curators import DataBlockCurator, PerToolCurator, ToolOutputCurator
from grounded_agent.grounding.examples import Example
from grounded_agent.grounding.fallback import Fallback
from grounded_agent.grounding.prompts import PresenterPrompt

__all__ = [
    "DataBlockCurator",
    "Example",
    "Fallback",
    "PerToolCurator",
    "PresenterPrompt",
    "ToolOutputCurator",
]
