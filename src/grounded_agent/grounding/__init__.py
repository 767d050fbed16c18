"""From tool results to what the presenter reads: curators, the feed and the prompts."""

from grounded_agent.grounding.curators import DataBlockCurator, PerToolCurator, ToolOutputCurator
from grounded_agent.grounding.examples import Example
from grounded_agent.grounding.prompts import PresenterPrompt

__all__ = [
    "DataBlockCurator",
    "Example",
    "PerToolCurator",
    "PresenterPrompt",
    "ToolOutputCurator",
]
