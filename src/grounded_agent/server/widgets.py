"""A widget's requests: for its own template, and for the tools that it may call."""

from itertools import pairwise
from typing import Any

from starlette.exceptions import HTTPException

from grounded_agent.agents import Agent
from grounded_agent.agents.adapter import as_builtin
from grounded_agent.agents.builtin import toolsets_within
from grounded_agent.agents.history import read_history
from grounded_agent.orchestrator import AgentSquad
from grounded_agent.server.access import User
from grounded_agent.server.views import Json, resource_view, result_view
from grounded_agent.storage import TurnStorage
from grounded_agent.storage.conversation import Conversation
from grounded_agent.tools import AgentTool, AgentTools, ToolContext
from grounded_agent.tools.provenance import Provenance
from grounded_agent.types import ToolCall


async def answer_widget(
    squad: AgentSquad, storage: TurnStorage, user: User, thread_id: str, request: Any
) -> Json:
    """Answer a widget. It is looked up in this user's thread, so a client can name no other."""
    match request:
        case {"serverId": str(turn_id), "method": str(method), "params": dict(params)}:
            turn = await storage.fetch_turn(user.id, thread_id, turn_id)
        case _:
            raise HTTPException(422, "A widget's request needs serverId, method and params.")
    if not (turn and turn.widget):
        raise HTTPException(404, "This thread has no such widget.")
    if method == "resources/read" and params.get("uri") == turn.widget.ui.resource_uri:
        return {"contents": [resource_view(turn.widget.ui)]}
    if method != "tools/call":
        raise HTTPException(403, "A widget may only read its own template and call tools.")

    call = ToolCall.parse(str(params.get("name")), params.get("arguments"))
    if call.fault:
        raise HTTPException(422, call.fault)
    toolset, tool = _app_tool(squad.everyone.get(turn.agent_id), turn.widget.result.name, call.name)
    conversation = Conversation(storage, user.id, thread_id)
    history = await conversation.history(turn.agent_id) if tool.grounded else []
    context = ToolContext(user.context, user.id, thread_id)
    provenance = Provenance("", read_history(history), None)
    result = await toolset.call_from_widget(tool, call.arguments, context, provenance)
    if result.approval:
        raise HTTPException(403, "That needs your approval. Ask for it in the conversation.")
    return result_view(result)


def _app_tool(agent: Agent | None, maker: str, name: str) -> tuple[AgentTools, AgentTool]:
    """Find a tool that a widget may call, on its maker's MCP server or among the same functions."""
    toolsets = toolsets_within(as_builtin(agent)) if agent else []
    makers = [(tools, tool) for tools in toolsets for tool in tools.tools if tool.name == maker]
    refusal = HTTPException(403, "This widget may not call that tool.")
    # If two members have different tools of that name, it is not known whose widget this is.
    if any(one.func != other.func for (_, one), (_, other) in pairwise(makers)):
        raise refusal
    for toolset, made_by in makers:
        for tool in toolset.tools:
            if tool.server is made_by.server and tool.own_name == name and "app" in tool.visibility:
                return toolset, tool
    raise refusal
