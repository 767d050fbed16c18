"""The JSON that a browser is sent. No other tool result, prompt or exception gets there."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

from starlette.responses import Response

from grounded_agent.agents.history import UNFINISHED
from grounded_agent.server.cards import MAX_SOURCES, card_view
from grounded_agent.storage import SavedTurn
from grounded_agent.storage.saved import as_text
from grounded_agent.types import CapturedToolResult, Claim, UIPayload, WidgetEvent
from grounded_agent.types.reply import Paused
from grounded_agent.types.results import MCPResult, json_text, plain_data

Json = dict[str, Any]

_ANSWER = {
    "type": "object",
    "properties": {"approved": {"type": "boolean"}},
    "required": ["approved"],
}


def claims_view(claims: Sequence[Claim]) -> list[Json]:
    """Show claims, less a failed one's sources and reason: the reply does not cite their values."""
    return [
        {
            "start": claim.start,
            "end": claim.end,
            "text": claim.text,
            "kind": claim.kind,
            "verdict": claim.verdict,
            "ok": claim.ok,
            "card": card_view(claim),
            "sources": [
                {
                    "origin": s.origin,
                    "tool": s.tool,
                    "pointer": s.pointer,
                    "value": s.value,
                    "record": s.record,
                }
                for s in (claim.sources[:MAX_SOURCES] if claim.ok else ())
            ],
        }
        for claim in claims
    ]


def widget_view(widget: WidgetEvent, turn_id: str) -> Json:
    """AG-UI's `mcp-apps` activity. The turn stands for the server: it says what may be called."""
    return {
        "result": _widget_data(widget.ui),
        "resourceUri": widget.ui.resource_uri,
        "toolInput": widget.result.arguments,
        "serverId": turn_id,
        "serverHash": turn_id,
    }


def _widget_data(ui: UIPayload) -> Json:
    parts = {"content": ui.content, "structuredContent": ui.structured_content, "_meta": ui.meta}
    return {name: plain_data(part) for name, part in parts.items() if part is not None}


def result_view(call: CapturedToolResult) -> Json:
    """Show a call's result to the widget that made the call."""
    if call.error is not None:
        return {"content": [{"type": "text", "text": "The call failed."}], "isError": True}
    if isinstance(call.result, MCPResult):
        return call.result.whole
    if call.ui:
        return _widget_data(call.ui)
    view: Json = {"content": [{"type": "text", "text": call.content}]}
    if isinstance(call.structured_content, dict):
        view["structuredContent"] = call.structured_content
    return view


def interrupt_id(paused: Paused, call_id: str) -> str:
    """Name a call by its pause too. Models reuse ids, and an old yes must not pass a new call."""
    return f"{paused['id']}.{call_id}"


def interrupts_view(paused: Paused | None) -> list[Json]:
    if not paused:
        return []
    return [
        {
            "id": interrupt_id(paused, call["id"]),
            "reason": "tool_call",
            "message": call.get("summary")
            or f"Approve {call['name']} with {json_text(call['arguments'])}?",
            "toolCallId": call["id"],
            "responseSchema": _ANSWER,
            "metadata": {
                "tool": call["name"],
                "arguments": call["arguments"],
                "summary": call.get("summary"),
            },
        }
        for call in paused["calls"]
    ]


def thread_view(turns: Sequence[SavedTurn]) -> Json:
    said = [turn for turn in turns if turn.messages]
    pairs = zip_longest(said, said[1:])
    return {"turns": [_turn_view(turn) for turn, later in pairs if not _is_retried(turn, later)]}


def _is_retried(turn: SavedTurn, later: SavedTurn | None) -> bool:
    """Whether to hide a failed turn that was asked again. The history keeps it for its calls.

    One with an answered approval is still shown.
    """
    has_nothing = turn.text == UNFINISHED and not turn.decided
    return has_nothing and later is not None and later.question == turn.question


def _turn_view(turn: SavedTurn) -> Json:
    return {
        "question": turn.question,
        "text": "" if turn.paused else turn.text,
        "outcome": turn.outcome,
        "truncated": turn.truncated,
        "claims": claims_view(turn.claims),
        "widget": turn.widget and widget_view(turn.widget, turn.id),
        "decided": list(turn.decided.values()),
        "interrupts": interrupts_view(turn.paused),
    }


def json_response(
    data: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    """Respond with JSON. Starlette's own fails on half a surrogate pair, which a text may hold."""
    ours = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return Response(as_text(data), status, {**ours, **(headers or {})}, "application/json")
