"""The `grounded-agent` command."""

from grounded_agent.cli.command import main

__all__ = ["main"]
