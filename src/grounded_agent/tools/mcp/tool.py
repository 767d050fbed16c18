"""An MCP server's tools as ours: listing and naming them, calling them, and reading results."""

import asyncio
import base64
import hashlib
import logging
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.validators import validator_for
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.types import INVALID_PARAMS
from referencing import Registry

from grounded_agent.errors import ConfigurationError, ToolError
from grounded_agent.tools.context import ToolContext
from grounded_agent.tools.mcp.connection import Connection, UnreachableError, submit
from grounded_agent.tools.parameters import wrong_arguments
from grounded_agent.tools.provenance import NOT_RUN
from grounded_agent.tools.running import UnknownOutcomeError
from grounded_agent.tools.tool import AgentTool, Binder
from grounded_agent.types import ToolResult, UIPayload, UISecurity
from grounded_agent.types.results import MCPResult

log = logging.getLogger(__name__)

Json = dict[str, Any]

MAX_PAGES = 1000


class MCPTool(AgentTool):
    server: Connection

    def __init__(self, name: str, described: Json, server: Connection) -> None:
        self.server, self._described = server, described
        self._kept: tuple[Any, UIPayload] | None = None
        config, own_name = server.config, described["name"]
        seen_by = _ui_of(described).get("visibility")

        async def call(**arguments: Any) -> ToolResult:
            return await asyncio.wrap_future(submit(self._call(arguments)))

        super().__init__(
            name,
            described.get("description") or described.get("title") or own_name,
            func=call,
            visibility=[who for who in ("model", "app") if seen_by is None or who in seen_by],
            timeout=config.timeout,
            grounded=config.grounded.get(own_name, ()),
            needs_approval=config.approval_rules.get(own_name, config.needs_approval is True),
            ends_gathering=own_name in config.ends_gathering,
            writes=True if own_name in config.writes else None,
        )
        self.own_name = own_name

    @property
    def likely_writes(self) -> bool | None:
        hints = self._described.get("annotations") or {}
        if self.writes or self.needs_approval or hints.get("readOnlyHint") is False:
            return True
        if hints.get("readOnlyHint"):
            return False
        return hints.get("destructiveHint") or super().likely_writes

    def _read_parameters(self, *_: Any) -> Binder:
        return SchemaParameters(self._described["inputSchema"])

    def validated(self, arguments: dict[str, Any]) -> dict[str, Any]:
        parts = self.properties.items()
        defaults = {
            name: p["default"] for name, p in parts if isinstance(p, dict) and "default" in p
        }
        return defaults | super().validated(arguments)

    def result_schema(self, result: Any) -> list[dict[str, Any]]:
        return [self._described.get("outputSchema") or {}]

    async def _call(self, arguments: dict[str, Any]) -> ToolResult:
        # First, so that nothing can go wrong between the call and its result.
        template = await self._template()
        try:
            result = await self.server.request(
                lambda client: client.call_tool(self.own_name, arguments)
            )
        except UnreachableError as error:
            log.warning("%s", error)
            raise ToolError(f"{NOT_RUN}, as its server cannot be reached.") from error
        except ConnectionClosedError as error:
            raise UnknownOutcomeError(
                "The connection broke. The call may still have taken effect."
            ) from error
        except MCPError as error:
            if error.code == INVALID_PARAMS:
                raise wrong_arguments([error.message]) from error
            raise
        return _read_result(_as_json(result), template)

    async def _template(self) -> UIPayload | None:
        """Fetch the tool's widget. One that cannot be read leaves the result as it is."""
        if (uri := _template_uri(self._described)) is None:
            return None
        try:
            async with asyncio.timeout(self.server.config.timeout / 3):
                return await self.server.request(lambda client: self._read_once(client, uri))
        except Exception:
            log.exception("The widget %s cannot be read", uri)
            return None

    async def _read_once(self, client: Any, uri: str) -> UIPayload:
        """Read the template once for each connection, as a restarted server may be newer."""
        if self._kept is None or self._kept[0] is not client:
            self._kept = client, await _read_template(client, uri)
        return self._kept[1]


class SchemaParameters:
    """Validates arguments before the server does, so nobody approves a call that cannot run."""

    def __init__(self, schema: Json) -> None:
        parts = {
            "properties": schema.get("properties") or {},
            "required": schema.get("required") or [],
        }
        self.schema = {**schema, "type": "object", **parts}
        kind = validator_for(schema, default=Draft202012Validator)
        self._validator = kind(self.schema, registry=Registry())  # which fetches no `$ref`

    def bind(self, arguments: dict[str, Any], context: ToolContext) -> dict[str, Any]:
        # Models often write null for "not given".
        refused = {problem.path[0] for problem in self._problems(arguments) if problem.path}
        given = {k: v for k, v in arguments.items() if v is not None or k not in refused}
        if problems := self._problems(given):
            places = (
                (".".join(map(str, p.path)) or "arguments", p.message[:200]) for p in problems
            )
            raise wrong_arguments([f"{place}: {message}" for place, message in places])
        return given

    def _problems(self, arguments: dict[str, Any]) -> list[Any]:
        try:
            return list(self._validator.iter_errors(arguments))
        except Exception:  # such as a pattern that only JavaScript reads. The server will judge
            return []


async def list_tools(servers: Sequence[Connection], taken: Sequence[str]) -> list[MCPTool]:
    """List the servers' tools. A name that two have, or that is `taken`, gets a server prefix."""
    try:
        listings = await asyncio.gather(*map(_listing, servers))
        counts = Counter(
            [*taken, *(_valid_name(t["name"]) for _, tools in listings for t in tools)]
        )
        named: dict[str, MCPTool] = {}
        for server, (prefix, tools) in zip(servers, listings, strict=True):
            for tool in tools:
                name = _valid_name(tool["name"])
                name = _valid_name(f"{prefix}_{name}") if counts[name] > 1 else name
                while name in named or name in taken:
                    name = _valid_name(f"{name}_2")
                named[name] = MCPTool(name, tool, server)
    except BaseException:
        await asyncio.gather(*(server.close() for server in servers))
        raise
    return list(named.values())


async def _listing(server: Connection) -> tuple[str, list[Json]]:
    config = server.config

    async def read(client: Any) -> tuple[str, list[Json]]:
        async with asyncio.timeout(config.timeout):
            listed = await _all_pages(client.list_tools, "tools")
        return config.name or getattr(client.server_info, "name", "mcp"), listed

    try:
        prefix, listed = await server.request(read)
    except ConfigurationError:
        raise
    except Exception as error:
        raise ConfigurationError(f"{config.label} did not list its tools: {error!r}.") from error
    tools = {tool["name"]: tool for tool in listed}
    # A slip of the pen must not leave a tool without its approval.
    mentioned = [
        *(config.only or ()),
        *config.approval_rules,
        *config.grounded,
        *config.ends_gathering,
        *config.writes,
    ]
    if unknown := [name for name in mentioned if name not in tools]:
        raise ConfigurationError(
            f"{config.label} has no tool {unknown[0]!r}. It has: {', '.join(tools)}."
        )
    return prefix, [
        tool for name, tool in tools.items() if config.only is None or name in config.only
    ]


def _valid_name(name: str) -> str:
    plain = re.sub(r"[^a-zA-Z0-9_-]", "_", name) or "tool"
    digest = hashlib.sha256(ascii(name).encode()).hexdigest()[:8]
    return plain if len(plain) <= 64 else f"{plain[:55]}_{digest}"


def _as_json(message: Any) -> Json:
    return dict(message.model_dump(mode="json", by_alias=True, exclude_none=True))


async def _all_pages(fetch: Any, key: str) -> list[Json]:
    """Fetch every page. A cursor that comes twice ends the list, which would never end."""
    items: list[Json] = []
    seen: set[str | None] = set()
    cursor = None
    while cursor not in seen and len(seen) < MAX_PAGES:
        seen.add(cursor)
        page = await fetch(cursor=cursor)
        # Not `exclude_none`, which would drop a schema's `"default": null`.
        items += [item.model_dump(mode="json", by_alias=True) for item in getattr(page, key)]
        cursor = page.next_cursor or None
    return items


def _ui_of(described: Json) -> Json:
    ui = (described.get("_meta") or {}).get("ui")
    return ui if isinstance(ui, dict) else {}


def _template_uri(tool: Json) -> str | None:
    meta = tool.get("_meta") or {}
    uris = (
        _ui_of(tool).get("resourceUri"),
        meta.get("ui/resourceUri"),
        meta.get("openai/outputTemplate"),
    )
    return next((uri for uri in uris if isinstance(uri, str) and uri.startswith("ui://")), None)


async def _read_template(client: Any, uri: str) -> UIPayload:
    item = _as_json((await client.read_resource(uri)).contents[0])
    html = (
        item["text"] if "text" in item else base64.b64decode(item["blob"]).decode(errors="replace")
    )
    ui = _ui_of(item)
    if not ui:
        with suppress(MCPError):  # a server need not list its resources
            listed = await _all_pages(client.list_resources, "resources")
            ui = next((_ui_of(entry) for entry in listed if entry["uri"] == uri), {})
    csp = ui.get("csp") or {}
    security = UISecurity(
        connect_domains=csp.get("connectDomains") or [],
        resource_domains=csp.get("resourceDomains") or [],
        frame_domains=csp.get("frameDomains") or [],
        base_uri_domains=csp.get("baseUriDomains") or [],
        permissions=list(ui.get("permissions") or []),
        domain=ui.get("domain"),
        prefers_border=bool(ui.get("prefersBorder")),
    )
    return UIPayload(uri, item.get("mimeType", UIPayload.mime_type), html, security=security)


def _read_result(whole: Json, template: UIPayload | None) -> MCPResult:
    blocks, data = whole.get("content", []), whole.get("structuredContent")
    text = "\n".join(filter(None, map(_as_text, blocks)))
    if whole.get("isError"):
        raise ToolError(text or "The tool failed.")
    ui = template and replace(
        template, structured_content=data, meta=whole.get("_meta"), content=blocks
    )
    return MCPResult(text, data, ui, whole)


def _as_text(block: Json) -> str:
    """Return a block as text for a model. Of any other kind, say only that it was there."""
    match block:
        case {"text": str(text)} | {"resource": {"text": str(text)}}:
            return text
        case {"type": "resource_link", "uri": uri}:
            return f"{block.get('title') or block.get('name', 'Link')}: {uri}"
    kind = "a file" if block.get("type") == "resource" else block.get("type")
    return f"({kind}, not shown)"
