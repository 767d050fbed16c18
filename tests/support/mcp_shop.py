"""An MCP server on the official SDK: python mcp_shop.py [NAME [TRANSPORT PORT]]

It lists two tools a page, and appends each call to the file $CALLS.
"""

import asyncio
import base64
import os
import sys
from pathlib import Path

import uvicorn
from mcp import types
from mcp.server import Server
from mcp.server.sse import SseServerTransport
from mcp.server.stdio import stdio_server
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Mount, Route

NAME = (*sys.argv, "shop")[1]
PRICE = {
    "type": "object",
    "properties": {"product": {"$ref": "#/$defs/Name"}, "count": {"type": "integer", "default": 1}},
    "required": ["product"],
    "$defs": {"Name": {"type": "string", "minLength": 2}},
}
TOOLS = {
    "price": {"ui": {"resourceUri": "ui://shop/card"}},
    "buy": {},
    "photo": {"openai/outputTemplate": "ui://shop/missing"},
    "refuse": {},
    "hang": {},
    "die": {},
    "poll": {"ui": {"visibility": ["app"]}},
    "notes": {"ui": {"visibility": ["model"]}},
    f"{NAME}.files/read" + "_more" * 20: {},
}
HINTS = {
    "photo": types.ToolAnnotations(read_only_hint=True),
    "refuse": types.ToolAnnotations(read_only_hint=False),
}


async def list_tools(_, params):
    start = int((params and params.cursor) or 0)
    page = [
        types.Tool(
            name=name,
            input_schema=PRICE if name in ("price", "buy") else {"type": "object"},
            meta=meta,
            annotations=HINTS.get(name),
        )
        for name, meta in list(TOOLS.items())[start : start + 2]
    ]
    return types.ListToolsResult(
        tools=page, next_cursor=str(start + 2) if start + 2 < len(TOOLS) else None
    )


async def call_tool(_, params):
    with Path(os.environ.get("CALLS", os.devnull)).open("a") as calls:
        print(params.name, os.getpid(), file=calls)
    if params.name == "die":
        os._exit(1)
    if params.name == "hang":
        await asyncio.Event().wait()
    content = [{"type": "text", "text": f"{params.name} at {NAME}"}]
    if params.name == "photo":
        content.append({"type": "image", "data": "aGk=", "mimeType": "image/png"})
        content.append(
            {"type": "resource_link", "name": "Manual", "uri": "https://example.com/manual"}
        )
    data = {"name": "Halo", "price_eur": 89} if params.name == "price" else None
    result = {"content": content, "structuredContent": data, "isError": params.name == "refuse"}
    return types.CallToolResult.model_validate(result | {"_meta": {"for": "the widget"}})


async def read_resource(_, params):
    assert params.uri == "ui://shop/card"
    html = base64.b64encode(f"<p>Größe</p><!--{'x' * 1_500_000}-->".encode()).decode()
    return types.ReadResourceResult(
        contents=[types.BlobResourceContents(uri=params.uri, blob=html)]
    )


async def list_resources(*_):
    ui = {"csp": {"connectDomains": ["https://example.com"]}, "prefersBorder": True}
    return types.ListResourcesResult(
        resources=[types.Resource(name="card", uri="ui://shop/card", meta={"ui": ui})]
    )


server = Server(
    NAME,
    on_list_tools=list_tools,
    on_call_tool=call_tool,
    on_read_resource=read_resource,
    on_list_resources=list_resources,
)
sse = SseServerTransport("/messages/")


async def on_stdio():
    print("A line for the log", file=sys.stderr)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


async def on_sse(request):
    async with sse.connect_sse(request.scope, request.receive, request._send) as streams:
        await server.run(*streams, server.create_initialization_options())
    return Response()


if len(sys.argv) < 3:
    asyncio.run(on_stdio())
else:
    old = Starlette(routes=[Route("/mcp", on_sse), Mount("/messages/", sse.handle_post_message)])
    uvicorn.run(
        old if sys.argv[2] == "sse" else server.streamable_http_app(),
        port=int(sys.argv[3]),
        log_level="error",
    )
