"""The guard: a model's text goes out once it has passed the check, or is repaired or replaced."""

from grounded_agent.guard.fallback import Fallback
from grounded_agent.guard.guard import Guard
from grounded_agent.guard.judge import Judge, Objection, Review

__all__ = ["Fallback", "Guard", "Judge", "Objection", "Review"]
