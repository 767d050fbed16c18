"""Whether a value in a reply and one in the evidence are the same, whatever their records."""

from grounded_agent.check.matching.facts import matches, near_matches
from grounded_agent.check.matching.quantities import Likeness

__all__ = ["Likeness", "matches", "near_matches"]
