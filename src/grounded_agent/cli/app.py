"""From the APP argument to an agent."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from grounded_agent.agents import Agent, GroundedAgent
from grounded_agent.agents.model_agent import is_plain
from grounded_agent.agents.streaming_agent import StreamingAgent
from grounded_agent.cli.mcp_servers import read_servers
from grounded_agent.cli.modules import find_attribute
from grounded_agent.demo.agent import LOCAL_MODEL
from grounded_agent.errors import ConfigurationError
from grounded_agent.orchestrator.squad import AgentSquad, as_squad
from grounded_agent.storage import InMemoryChatStorage, SqlChatStorage
from grounded_agent.tools import AgentTools, MCPServerConfig

DEMO = "grounded_agent.demo:shop"


def load_app(app: str | None, model: str | None, mcp: Sequence[str] = ()) -> AgentSquad:
    servers = [server for value in mcp for server in read_servers(value)]
    if servers and app is None:
        found: Agent | AgentSquad = GroundedAgent(gatherer=LOCAL_MODEL, tools=servers)
    else:
        found = _with_servers(_find(app or DEMO), servers)
    if model and not isinstance(found, AgentSquad | StreamingAgent):
        raise ConfigurationError(f"{app} brings its own model. Leave out --model.")
    squad = as_squad(found)
    model = model or os.environ.get("GROUNDED_AGENT_MODEL")
    return squad.with_model(model) if model else squad


def _with_servers(found: Agent | AgentSquad, servers: list[MCPServerConfig]) -> Agent | AgentSquad:
    if not servers:
        return found
    if not (isinstance(found, GroundedAgent) and is_plain(found.gatherer)):
        raise ConfigurationError(
            "--mcp adds tools only to a GroundedAgent whose gatherer is a model."
        )
    found.tools = AgentTools([found.tools, *servers])
    return found


def _find(app: str) -> Agent | AgentSquad:
    module, agent = find_attribute(app)
    if not isinstance(agent, Agent | AgentSquad):
        source, _, attribute = app.rpartition(":")
        found = [name for name, one in vars(module).items() if isinstance(one, Agent | AgentSquad)]
        advice = f"Try {source}:{found[-1]}." if found else "Assign a GroundedAgent to that name."
        raise ConfigurationError(f"{source} has no agent named {attribute!r}. {advice}")
    return agent


def keep_conversations(squad: AgentSquad, url: str | None) -> None:
    """At `url`, else in the squad's own lasting storage, else in the user's data folder."""
    if url is not None:
        squad.storage = SqlChatStorage(url)
    elif type(squad.storage) is InMemoryChatStorage:
        folder = Path(
            os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "grounded-agent"
        )
        with suppress(OSError):  # the storage says what is wrong
            folder.mkdir(parents=True, exist_ok=True)
        squad.storage = SqlChatStorage(folder / "chat.db")
