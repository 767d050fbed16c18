"""Tool results, prompts and the user's words, as typed values on records."""

from grounded_agent.check.evidence.evidence import Evidence
from grounded_agent.check.evidence.records import Cell, Fact, Field, Record

__all__ = ["Cell", "Evidence", "Fact", "Field", "Record"]
