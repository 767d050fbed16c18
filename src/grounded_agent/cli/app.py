"""Load the agent that a command runs, from its APP, `--model`, `--mcp` and `--db` arguments."""

import importlib
import importlib.util
import json
import logging
import os
import re
import shlex
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from grounded_agent.agents import Agent, GroundedAgent
from grounded_agent.agents.adapter import as_builtin
from grounded_agent.agents.builtin import BuiltinAgent
from grounded_agent.agents.composite import CompositeAgent
from grounded_agent.agents.model_agent import ModelAgent
from grounded_agent.cli.decoding import text_lines
from grounded_agent.demo.agent import LOCAL_MODEL
from grounded_agent.demo.cancellations import CANCELLATIONS
from grounded_agent.errors import ConfigurationError
from grounded_agent.guard import Judge
from grounded_agent.models.names import resolve_model
from grounded_agent.orchestrator.squad import AgentSquad, as_squad
from grounded_agent.storage import InMemoryChatStorage, SqlChatStorage
from grounded_agent.tools import AgentTools, MCPServerConfig

log = logging.getLogger(__name__)

DEMO = "grounded_agent.demo:shop"


def load_app(app: str | None, model: str | None, mcp: Sequence[str] = ()) -> AgentSquad:
    """Return the squad that APP names, or else the demo, with the given model and MCP servers."""
    servers = [server for value in mcp for server in read_servers(value)]
    if servers and app is None:
        found: Agent | AgentSquad = GroundedAgent(gatherer=LOCAL_MODEL, tools=servers)
    else:
        found = _with_servers(_find_agent(app or DEMO), servers)
    if model and not isinstance(found, AgentSquad | BuiltinAgent):
        raise ConfigurationError(f"{app} brings its own model. Leave out --model.")
    squad = as_squad(found)
    model = model or os.environ.get("GROUNDED_AGENT_MODEL")
    return squad.with_model(model) if model else squad


def set_judge(squad: AgentSquad, model: str) -> None:
    """Have a model judge the replies of each agent that takes a judge. Its own settings stay."""
    agents = [a for a in squad.everyone.values() if isinstance(a, GroundedAgent | CompositeAgent)]
    if not agents:
        raise ConfigurationError(
            "--judge needs a GroundedAgent, a ChainAgent or a SupervisorAgent."
        )
    shared = resolve_model(model)
    for agent in agents:
        agent.judge = replace(agent.judge, model=shared) if agent.judge else Judge(shared)


def _with_servers(found: Agent | AgentSquad, servers: list[MCPServerConfig]) -> Agent | AgentSquad:
    if not servers:
        return found
    if not (
        isinstance(found, GroundedAgent) and isinstance(as_builtin(found.gatherer), ModelAgent)
    ):
        raise ConfigurationError(
            "--mcp adds tools only to a GroundedAgent whose gatherer is a model."
        )
    found.tools = AgentTools([found.tools, *servers])
    return found


def _find_agent(app: str) -> Agent | AgentSquad:
    module, agent = find_attribute(app)
    if not isinstance(agent, Agent | AgentSquad):
        source, _, attribute = app.rpartition(":")
        found = [name for name, one in vars(module).items() if isinstance(one, Agent | AgentSquad)]
        advice = f"Try {source}:{found[-1]}." if found else "Assign a GroundedAgent to that name."
        raise ConfigurationError(f"{source} has no agent named {attribute!r}. {advice}")
    return agent


def configure_storage(squad: AgentSquad, url: str | None) -> None:
    """Store conversations at `url`, else in the squad's persistent storage or the data folder."""
    if url is not None:
        squad.storage = SqlChatStorage(url)
    elif type(squad.storage) is InMemoryChatStorage:
        folder = Path(
            os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "grounded-agent"
        )
        with suppress(OSError):  # the storage reports the problem
            folder.mkdir(parents=True, exist_ok=True)
        squad.storage = SqlChatStorage(folder / "chat.db")
    CANCELLATIONS.start(squad.storage)  # only the demo's tools read it


def find_attribute(reference: str) -> tuple[ModuleType, object]:
    """Import `module:attribute` or `file.py:attribute`. Return the module and the value or None."""
    source, _, attribute = reference.rpartition(":")
    if not source or not attribute:
        raise ConfigurationError(
            f"APP must be module:attribute or file.py:attribute, not {reference!r}."
        )
    module = _load_module(source)
    try:
        return module, attrgetter(attribute)(module)
    except AttributeError:
        return module, None


def _load_module(source: str) -> ModuleType:
    file = Path(source).expanduser().resolve() if source.endswith(".py") else None
    if file and not file.is_file():
        raise ConfigurationError(f"There is no file {source}. Check the path in APP.")
    if not source.startswith("grounded_agent."):
        sys.path.insert(0, str(file.parent if file else Path.cwd()))
    try:
        return _run_file(file) if file else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        log.exception("Could not load %s", source)
        if isinstance(error, ModuleNotFoundError) and f"{source}.".startswith(f"{error.name}."):
            raise ConfigurationError(
                f"There is no module {source}. Run this from its folder, or give file.py:attribute."
            ) from error
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f" at line {frame.lineno}" for frame in frames if frame.name == "<module>"]
        raise ConfigurationError(
            f"Loading {source} failed{''.join(lines[:1])} with {type(error).__name__}: "
            f"{str(error).rstrip('.')}. Add --verbose for the traceback."
        ) from error


@cache  # two arguments may name one file
def _run_file(file: Path) -> ModuleType:
    # Under its own name, a file called json.py would replace the module of that name.
    name = f"_app_{file.stem}" if file.stem in sys.modules else file.stem
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


MAX_FILE_BYTES = 10_000_000
_MCP_OPTIONS = {
    name: name for name in ("command", "args", "env", "url", "headers", "cwd", "only", "grounded")
}
_MCP_OPTIONS |= {"serverurl": "url", "httpurl": "url", "needsapproval": "needs_approval"}
_MCP_TRANSPORTS = {"http": "streamable-http", "streamablehttp": "streamable-http"}
_STRING = r'("(?:[^"\\\n]|\\.)*+")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[}}\]])")
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")


def read_servers(value: str) -> list[MCPServerConfig]:
    """Return the servers of one `--mcp` value: a command, a URL or an `mcpServers` JSON file."""
    value = value.strip()
    if re.match(r"(?i)https?://", value):
        return [_server_config({"url": value})]
    file = Path(value).expanduser() if "\0" not in value else Path()
    if value.lower().endswith((".json", ".jsonc")) and (" " not in value or os.path.isfile(file)):  # noqa: PTH113
        return _servers_in_file(file)
    try:
        command, *args = shlex.split(value, posix=os.name != "nt") or [""]
    except ValueError as error:
        raise ConfigurationError(f"The --mcp command cannot be read: {error}.") from error
    return [MCPServerConfig("stdio", command, args)]


def _servers_in_file(file: Path) -> list[MCPServerConfig]:
    data = _read_jsonc(file)
    servers = data.get("mcpServers", data.get("servers")) if isinstance(data, dict) else None
    configs = []
    for name, entry in servers.items() if isinstance(servers, dict) else ():
        try:
            if not isinstance(entry, dict):
                raise ConfigurationError("It must be an object with a command or a url.")
            if not entry.get("disabled"):
                configs.append(_server_config(_expand_variables(entry), name))
        except ConfigurationError as error:
            raise ConfigurationError(f"{file}, server {name!r}: {error}") from error
    if not configs:
        raise ConfigurationError(
            f'{file} has no server. Write {{"mcpServers": {{"NAME": {{"command": …}}}}}}.'
        )
    return configs


def _read_jsonc(file: Path) -> Any:
    """Parse a JSON file that may have comments and trailing commas, which editors allow."""
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise ConfigurationError(f"{file} is larger than {MAX_FILE_BYTES} bytes.")
        with file.open("rb") as stream:
            text = "".join(line.text for line in text_lines(stream))
        for pattern in (_COMMENT, _TRAILING_COMMA):
            text = pattern.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
        return json.loads(text)
    except OSError as error:
        raise ConfigurationError(f"{file} cannot be read: {error.strerror}.") from error
    except (json.JSONDecodeError, RecursionError) as error:
        raise ConfigurationError(f"{file} is not JSON: {error}.") from error


def _server_config(entry: dict[str, Any], name: str | None = None) -> MCPServerConfig:
    """Build a server's configuration from its entry, ignoring the keys of other programs."""
    plain = {_normalize_key(key): value for key, value in entry.items() if value is not None}
    options = {_MCP_OPTIONS[key]: value for key, value in plain.items() if key in _MCP_OPTIONS}
    if misspelt := [k for k in plain if re.search("approval|ground", k) and k not in _MCP_OPTIONS]:
        raise ConfigurationError(f"{misspelt[0]!r} is not known. Write needsApproval or grounded.")
    if isinstance(env := options.get("env"), dict):
        options["env"] = {key: v if isinstance(v, str) else json.dumps(v) for key, v in env.items()}
    kind = _normalize_key(str(plain.get("type", plain.get("transport", ""))))
    if not kind and re.search(r"/sse/?(\?|$)", str(options.get("url"))):
        kind = "sse"
    return MCPServerConfig(_MCP_TRANSPORTS.get(kind, kind) or None, name=name, **options)


def _normalize_key(key: str) -> str:
    return re.sub(r"[\s_-]", "", key.lower())


def _expand_variables(value: Any) -> Any:
    """Replace `${NAME}` and `${NAME:-default}` with values from the environment."""
    if isinstance(value, dict):
        return {key: _expand_variables(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_expand_variables(item) for item in value]
    return _VARIABLE.sub(_variable, value) if isinstance(value, str) else value


def _variable(found: re.Match[str]) -> str:
    if (value := os.environ.get(found[1], found[2])) is None:
        raise ConfigurationError(f"The environment variable {found[1]} is not set.")
    return value
