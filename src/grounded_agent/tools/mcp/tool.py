"""One tool of an MCP server."""

import asyncio
import logging
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.validators import validator_for
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.types import INVALID_PARAMS
from referencing import Registry

from grounded_agent.errors import ToolError
from grounded_agent.tools.context import ToolContext
from grounded_agent.tools.mcp.connection import Connection, UnreachableError, submit
from grounded_agent.tools.mcp.results import (
    Json,
    as_json,
    read_result,
    read_template,
    template_uri,
    ui_of,
)
from grounded_agent.tools.parameters import wrong_arguments
from grounded_agent.tools.running import UnknownOutcomeError
from grounded_agent.tools.tool import AgentTool, Binder
from grounded_agent.types import ToolResult, UIPayload

log = logging.getLogger(__name__)


class MCPTool(AgentTool):
    server: Connection

    def __init__(self, name: str, described: Json, server: Connection) -> None:
        self.server, self._described = server, described
        self._kept: tuple[Any, UIPayload] | None = None
        config, own_name = server.config, described["name"]
        seen_by = ui_of(described).get("visibility")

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
        )
        self.own_name = own_name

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
            raise ToolError("The tool did not run, as its server cannot be reached.") from error
        except ConnectionClosedError as error:
            raise UnknownOutcomeError(
                "The connection broke. The call may still have taken effect."
            ) from error
        except MCPError as error:
            if error.code == INVALID_PARAMS:
                raise wrong_arguments([error.message]) from error
            raise
        return read_result(as_json(result), template)

    async def _template(self) -> UIPayload | None:
        """A widget that cannot be read leaves the result as it is."""
        if (uri := template_uri(self._described)) is None:
            return None
        try:
            async with asyncio.timeout(self.server.config.timeout / 3):
                return await self.server.request(lambda client: self._read_once(client, uri))
        except Exception:
            log.exception("The widget %s cannot be read", uri)
            return None

    async def _read_once(self, client: Any, uri: str) -> UIPayload:
        """For each connection, as a restarted server may be a newer one."""
        if self._kept is None or self._kept[0] is not client:
            self._kept = client, await read_template(client, uri)
        return self._kept[1]


class SchemaParameters:
    """Checked here as well as by the server, so that nobody approves a call that cannot run."""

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
