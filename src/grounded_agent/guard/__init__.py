"""The guard: a model's text goes out once it has passed the check, or is repaired or replaced."""

from grounded_agent.guard.fallback import Fallback
from grounded_agent.guard.guard import Guard

__all__ = ["Fallback", "Guard"]
