"""From the APP argument to an agent."""

import importlib
import importlib.util
import logging
import os
import sys
import traceback
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from types import ModuleType

from grounded_agent.agents import Agent
from grounded_agent.agents.streaming_agent import StreamingAgent
from grounded_agent.errors import ConfigurationError
from grounded_agent.orchestrator import AgentSquad
from grounded_agent.storage import InMemoryChatStorage, SqlChatStorage

log = logging.getLogger(__name__)

DEMO = "grounded_agent.demo:shop"


def load_app(app: str, model: str | None) -> AgentSquad:
    """A lone agent becomes a squad of one, which stores its turns and makes no routing call."""
    found = _find(app)
    if model and not isinstance(found, AgentSquad | StreamingAgent):
        raise ConfigurationError(f"{app} brings its own model. Leave out --model.")
    squad = found if isinstance(found, AgentSquad) else AgentSquad(agents=[found])
    model = model or os.environ.get("GROUNDED_AGENT_MODEL")
    return squad.with_model(model) if model else squad


def _find(app: str) -> Agent | AgentSquad:
    source, _, attribute = app.rpartition(":")
    if not source or not attribute:
        raise ConfigurationError(f"APP must be module:attribute or file.py:attribute, not {app!r}.")
    module = _load_module(source)
    try:
        agent = attrgetter(attribute)(module)
    except AttributeError:
        agent = None
    if not isinstance(agent, Agent | AgentSquad):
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


def _load_module(source: str) -> ModuleType:
    file = Path(source).expanduser().resolve() if source.endswith(".py") else None
    if file and not file.is_file():
        raise ConfigurationError(f"There is no file {source}. Check the path in APP.")
    if source != DEMO.partition(":")[0]:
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


def _run_file(file: Path) -> ModuleType:
    # Under its own name, a file called json.py would replace the module of that name.
    name = f"_app_{file.stem}" if file.stem in sys.modules else file.stem
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
