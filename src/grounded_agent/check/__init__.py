"""The check: text and tool results in, claims out. It does no I/O and asks no model."""

from grounded_agent.check.checker import Checked, Checker
from grounded_agent.check.evidence import Evidence
from grounded_agent.check.whole import verify

__all__ = ["Checked", "Checker", "Evidence", "verify"]
