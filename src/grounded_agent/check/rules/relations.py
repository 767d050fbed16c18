"""Rules on relations."""

from grounded_agent.check.rules.case import Rule

RULES: tuple[Rule, ...] = ()
