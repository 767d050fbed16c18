"""A small electronics shop. `grounded-agent chat` talks to it."""

from grounded_agent.demo.agent import shop

__all__ = ["shop"]
