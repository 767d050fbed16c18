"""The JSON that a browser is sent. No other tool result, prompt or exception gets there."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import zip_longest
from typing import Any

from starlette.responses import Response

from grounded_agent.agents.approvals import NOT_APPROVED, undecided
from grounded_agent.orchestrator.progress import waiting_action
from grounded_agent.server.cards import MAX_SOURCES, card_view
from grounded_agent.storage import SavedTurn
from grounded_agent.storage.saved import Action, as_text
from grounded_agent.types import CapturedToolResult, Claim, UIPayload, UISecurity, WidgetEvent
from grounded_agent.types.reply import Paused
from grounded_agent.types.results import MCPResult, json_text, plain_data

Json = dict[str, Any]

RUNNING_FOR = timedelta(minutes=2)
"""A running turn that has not been saved for longer is taken to have died with its process."""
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


def resource_view(ui: UIPayload) -> Json:
    security = ui.security or UISecurity()
    csp = {
        "connectDomains": security.connect_domains,
        "resourceDomains": security.resource_domains,
        "frameDomains": security.frame_domains,
        "baseUriDomains": security.base_uri_domains,
    }
    permissions: Json = {name: {} for name in security.permissions}
    meta = {"csp": csp, "permissions": permissions, "prefersBorder": security.prefers_border}
    return {
        "uri": ui.resource_uri,
        "mimeType": ui.mime_type,
        "text": ui.template or "",
        "_meta": {"ui": meta},
    }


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
            "message": " ".join(filter(None, [call.get("warning"), _question_about(call)])),
            "toolCallId": call["id"],
            "responseSchema": _ANSWER,
            "metadata": {
                "tool": call["name"],
                "arguments": call["arguments"],
                "summary": call.get("summary"),
                **({"warning": call["warning"]} if "warning" in call else {}),
            },
        }
        for call in paused["calls"]
    ]


def _question_about(call: Json) -> str:
    return call.get("summary") or f"Approve {call['name']} with {json_text(call['arguments'])}?"


def actions_view(actions: Mapping[str, Action], **states: str) -> list[Json]:
    """Show actions, with other `states` in the place of some."""
    return [
        {"id": id, **action, "state": states.get(action["state"], action["state"])}
        for id, action in actions.items()
    ]


def thread_view(turns: Sequence[SavedTurn]) -> Json:
    said = [turn for turn in turns if turn.messages]
    shown = (turn for turn, later in zip_longest(said, said[1:]) if not _is_retried(turn, later))
    return {"turns": [_turn_view(turn, is_last=turn is turns[-1]) for turn in shown]}


def _is_retried(turn: SavedTurn, later: SavedTurn | None) -> bool:
    """Whether to hide an unfinished turn that was asked again. One with a write is still shown."""
    has_nothing = turn.outcome == "unfinished" and not turn.actions
    return has_nothing and later is not None and later.question == turn.question


def _actions_of(turn: SavedTurn) -> dict[str, Action]:
    """A turn that an earlier release paused has its waiting calls only in its messages."""
    waiting = {o.id for m in turn.messages for o in m.tool_outputs if o.content == NOT_APPROVED}
    calls = [call for m in turn.messages for call in m.tool_calls if call.id in waiting]
    calls += undecided(turn.paused, {}) if turn.paused else []  # these have their summaries
    return turn.actions | {c.id: waiting_action(c) for c in calls if c.id not in turn.actions}


def _turn_view(turn: SavedTurn, *, is_last: bool) -> Json:
    # A pause that is gone was dropped by a later question, or else has just been answered.
    is_resuming = is_last and turn.outcome == "paused" and not turn.paused
    is_running = turn.is_running and datetime.now(UTC) - turn.saved_at < RUNNING_FOR
    states = {} if is_running else {"running": "unknown"}
    if not turn.paused:
        states["waiting"] = "running" if is_resuming else "failed"
    return {
        "id": turn.id,
        "savedAt": turn.saved_at.isoformat(),
        "running": is_running or is_resuming,
        "question": turn.question,
        "text": "" if turn.paused else turn.text,
        "outcome": turn.outcome,
        "truncated": turn.truncated,
        "claims": claims_view(turn.claims),
        "widget": turn.widget and widget_view(turn.widget, turn.id),
        "decided": list(turn.decided.values()),
        "actions": actions_view(_actions_of(turn), **states),
        "interrupts": interrupts_view(turn.paused),
    }


def json_response(
    data: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    """Respond with JSON. Starlette's own fails on half a surrogate pair, which a text may hold."""
    ours = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return Response(as_text(data), status, {**ours, **(headers or {})}, "application/json")
