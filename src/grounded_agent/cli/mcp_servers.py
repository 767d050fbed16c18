"""From `--mcp` to servers: a command, a URL, or the usual `mcpServers` JSON file."""

import json
import os
import re
import shlex
from pathlib import Path
from typing import Any

from grounded_agent.cli.decoding import text_lines
from grounded_agent.errors import ConfigurationError
from grounded_agent.tools import MCPServerConfig

MAX_FILE_BYTES = 10_000_000
_OPTIONS = {
    name: name for name in ("command", "args", "env", "url", "headers", "cwd", "only", "grounded")
}
_OPTIONS |= {"serverurl": "url", "httpurl": "url", "needsapproval": "needs_approval"}
_TYPES = {"http": "streamable-http", "streamablehttp": "streamable-http"}
_STRING = r'("(?:[^"\\\n]|\\.)*+")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[}}\]])")
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")


def read_servers(value: str) -> list[MCPServerConfig]:
    value = value.strip()
    if re.match(r"(?i)https?://", value):
        return [_config({"url": value})]
    file = Path(value).expanduser() if "\0" not in value else Path()
    if value.lower().endswith((".json", ".jsonc")) and (" " not in value or os.path.isfile(file)):  # noqa: PTH113
        return _in_file(file)
    try:
        command, *args = shlex.split(value, posix=os.name != "nt") or [""]
    except ValueError as error:
        raise ConfigurationError(f"The --mcp command cannot be read: {error}.") from error
    return [MCPServerConfig("stdio", command, args)]


def _in_file(file: Path) -> list[MCPServerConfig]:
    data = _json_in(file)
    servers = data.get("mcpServers", data.get("servers")) if isinstance(data, dict) else None
    configs = []
    for name, entry in servers.items() if isinstance(servers, dict) else ():
        try:
            if not isinstance(entry, dict):
                raise ConfigurationError("It must be an object with a command or a url.")
            if not entry.get("disabled"):
                configs.append(_config(_expanded(entry), name))
        except ConfigurationError as error:
            raise ConfigurationError(f"{file}, server {name!r}: {error}") from error
    if not configs:
        raise ConfigurationError(
            f'{file} has no server. Write {{"mcpServers": {{"NAME": {{"command": …}}}}}}.'
        )
    return configs


def _json_in(file: Path) -> Any:
    """Editors allow comments and last commas in these files."""
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise ConfigurationError(f"{file} is larger than {MAX_FILE_BYTES} bytes.")
        with file.open("rb") as stream:
            text = "".join(text_lines(stream, stream.peek(4)))
        for pattern in (_COMMENT, _LAST_COMMA):
            text = pattern.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
        return json.loads(text)
    except OSError as error:
        raise ConfigurationError(f"{file} cannot be read: {error.strerror}.") from error
    except (json.JSONDecodeError, RecursionError) as error:
        raise ConfigurationError(f"{file} is not JSON: {error}.") from error


def _config(entry: dict[str, Any], name: str | None = None) -> MCPServerConfig:
    """Keys of other programs are passed over."""
    plain = {_plain(key): value for key, value in entry.items() if value is not None}
    options = {_OPTIONS[key]: value for key, value in plain.items() if key in _OPTIONS}
    if misspelt := [k for k in plain if re.search("approval|ground", k) and k not in _OPTIONS]:
        raise ConfigurationError(f"{misspelt[0]!r} is not known. Write needsApproval or grounded.")
    if isinstance(env := options.get("env"), dict):
        options["env"] = {key: v if isinstance(v, str) else json.dumps(v) for key, v in env.items()}
    kind = _plain(str(plain.get("type", plain.get("transport", ""))))
    if not kind and re.search(r"/sse/?(\?|$)", str(options.get("url"))):
        kind = "sse"
    return MCPServerConfig(_TYPES.get(kind, kind) or None, name=name, **options)


def _plain(key: str) -> str:
    return re.sub(r"[\s_-]", "", key.lower())


def _expanded(value: Any) -> Any:
    """`${NAME}` and `${NAME:-default}` come from the environment."""
    if isinstance(value, dict):
        return {key: _expanded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_expanded(item) for item in value]
    return _VARIABLE.sub(_variable, value) if isinstance(value, str) else value


def _variable(found: re.Match[str]) -> str:
    if (value := os.environ.get(found[1], found[2])) is None:
        raise ConfigurationError(f"The environment variable {found[1]} is not set.")
    return value
