"""An MCP server's results and templates, as ours."""

import base64
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mcp.shared.exceptions import MCPError

from grounded_agent.errors import ToolError
from grounded_agent.types import UIPayload, UISecurity
from grounded_agent.types.results import MCPResult

Json = dict[str, Any]

MAX_PAGES = 1000


def as_json(message: Any) -> Json:
    return dict(message.model_dump(mode="json", by_alias=True, exclude_none=True))


async def all_pages(fetch: Any, key: str) -> list[Json]:
    """A cursor that comes twice ends the list, which would otherwise never end."""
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


def ui_of(described: Json) -> Json:
    ui = (described.get("_meta") or {}).get("ui")
    return ui if isinstance(ui, dict) else {}


def template_uri(tool: Json) -> str | None:
    meta = tool.get("_meta") or {}
    uris = (
        ui_of(tool).get("resourceUri"),
        meta.get("ui/resourceUri"),
        meta.get("openai/outputTemplate"),
    )
    return next((uri for uri in uris if isinstance(uri, str) and uri.startswith("ui://")), None)


async def read_template(client: Any, uri: str) -> UIPayload:
    item = as_json((await client.read_resource(uri)).contents[0])
    html = (
        item["text"] if "text" in item else base64.b64decode(item["blob"]).decode(errors="replace")
    )
    ui = ui_of(item)
    if not ui:
        with suppress(MCPError):  # a server need not list its resources
            listed = await all_pages(client.list_resources, "resources")
            ui = next((ui_of(entry) for entry in listed if entry["uri"] == uri), {})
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


def read_result(whole: Json, template: UIPayload | None) -> MCPResult:
    blocks, data = whole.get("content", []), whole.get("structuredContent")
    text = "\n".join(filter(None, map(_as_text, blocks)))
    if whole.get("isError"):
        raise ToolError(text or "The tool failed.")
    ui = template and replace(
        template, structured_content=data, meta=whole.get("_meta"), content=blocks
    )
    return MCPResult(text, data, ui, whole)


def _as_text(block: Json) -> str:
    """Models here read text. Of anything else they learn only that it was there."""
    match block:
        case {"text": str(text)} | {"resource": {"text": str(text)}}:
            return text
        case {"type": "resource_link", "uri": uri}:
            return f"{block.get('title') or block.get('name', 'Link')}: {uri}"
    kind = "a file" if block.get("type") == "resource" else block.get("type")
    return f"({kind}, not shown)"
