"""Several agents behind one conversation, which is stored."""

from grounded_agent.orchestrator.squad import AgentSquad
from grounded_agent.types import AgentSquadConfig

__all__ = ["AgentSquad", "AgentSquadConfig"]
