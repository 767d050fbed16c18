"""Parsing a reply into assertions. Negation, mood and subject are decided here, once a clause."""

from grounded_agent.check.parse.parser import Parser

__all__ = ["Parser"]
