"""Where an MCP server is, and the settings of its tools."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from grounded_agent.errors import ConfigurationError
from grounded_agent.tools.tool import NeedsApproval

TYPES = ("stdio", "streamable-http", "sse")
_LISTS: dict[str, tuple[type, ...]] = {
    "args": (list, tuple),
    "only": (list, tuple, set),
    "ends_gathering": (list, tuple, set),
    "writes": (list, tuple, set),
    "needs_approval": (bool, list, tuple, set, Mapping),
}


@dataclass
class MCPServerConfig:
    """Tools go by the server's own names here."""

    type: str | None = None
    """By default `"stdio"` for a command, and `"streamable-http"` for a URL."""
    command: str | None = None
    args: list[str] = field(default_factory=list, repr=False)
    env: dict[str, str] | None = field(default=None, repr=False)
    url: str | None = field(default=None, repr=False)
    headers: dict[str, str] | None = field(default=None, repr=False)
    _: KW_ONLY
    name: str | None = None
    """It goes before a tool's name where that clashes. By default, what the server calls itself."""
    cwd: str | None = None
    timeout: float = 30
    """Seconds for a call. The server has twice as long to start."""
    only: Sequence[str] | None = None
    """The tools to take. By default all."""
    needs_approval: bool | Sequence[str] | Mapping[str, NeedsApproval] = False
    """For all tools, for those in a list, or a rule for each."""
    grounded: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each tool, the arguments that must have a source."""
    ends_gathering: Sequence[str] = ()
    """The tools after whose result the presenter starts."""
    writes: Sequence[str] = ()
    """The tools that change something, as with `AgentTool(writes=True)`."""

    def __post_init__(self) -> None:
        self.type = self.type or ("stdio" if self.command else "streamable-http")
        if self.type not in TYPES:
            raise ConfigurationError(f"type must be one of {', '.join(TYPES)}, not {self.type!r}.")
        if self.type == "stdio" and not (isinstance(self.command, str) and self.command):
            raise ConfigurationError("A stdio MCP server needs a command.")
        if self.type != "stdio" and not _host_of(self.url):
            raise ConfigurationError(
                "An MCP server needs a command, or a url that starts with http."
            )
        if not isinstance(self.timeout, int | float) or self.timeout <= 0:
            raise ConfigurationError(f"timeout must be a number above 0, not {self.timeout!r}.")
        for option in (*_LISTS, "env", "headers", "grounded"):
            value = getattr(self, option)
            if value is not None and not isinstance(value, _LISTS.get(option, Mapping)):
                kind = "list" if option in _LISTS else "dict"
                raise ConfigurationError(f"{option} must be a {kind}.")

    @property
    def label(self) -> str:
        """For messages. The arguments, and a URL's path and query, may hold a key."""
        place = Path(self.command or "").name if self.type == "stdio" else _host_of(self.url)
        return f"The MCP server {shlex.quote(self.name or place)}"

    @property
    def approval_rules(self) -> Mapping[str, NeedsApproval]:
        rules = self.needs_approval
        if isinstance(rules, Mapping):
            return rules
        return dict.fromkeys(() if isinstance(rules, bool) else rules or (), True)


def _host_of(url: object) -> str:
    try:
        parts = urlsplit(url if isinstance(url, str) else "")
    except ValueError:
        return ""
    return parts.netloc.rpartition("@")[2] if parts.scheme in ("http", "https") else ""
