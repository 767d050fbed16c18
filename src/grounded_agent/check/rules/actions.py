"""Rules on actions."""

from grounded_agent.check.rules.case import Rule

RULES: tuple[Rule, ...] = ()
