"""A model that runs in this process, on the CPU, through llama.cpp."""

from grounded_agent.models.local.model import LocalModel

__all__ = ["LocalModel"]
