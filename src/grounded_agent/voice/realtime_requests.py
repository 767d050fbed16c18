"""The two things that are asked of a Realtime socket: a transcript, and a response."""

import base64
from collections import defaultdict
from dataclasses import dataclass

from grounded_agent.errors import ModelError, ModelRefusalError
from grounded_agent.models import ModelRequest, ModelResponse
from grounded_agent.models.failures import reported_failure
from grounded_agent.types import ConversationMessage, ToolCall, Usage
from grounded_agent.types.results import json_text
from grounded_agent.voice.audio import Audio
from grounded_agent.voice.realtime_socket import Json, RealtimeSocket, tag_of

RATE = 24_000
APPEND_BYTES = 96_000


@dataclass(frozen=True)
class Take:
    """A whole response. Nothing says which of its audio goes with which of its words."""

    response: ModelResponse
    audio: Audio


async def transcribe(socket: RealtimeSocket, name: str, audio: Audio) -> tuple[str, str]:
    """The id of the utterance's item, and its words."""
    pcm, item_id, endings = audio.at(RATE).pcm, None, {}
    async with socket.request() as (tag, events):
        for at in range(0, len(pcm), APPEND_BYTES):
            piece = base64.b64encode(pcm[at : at + APPEND_BYTES]).decode()
            await socket.send({"type": "input_audio_buffer.append", "audio": piece})
        await socket.send({"type": "input_audio_buffer.commit", "event_id": tag})
        while item_id not in endings:
            event = await anext(events)
            if event["type"] == "input_audio_buffer.committed":
                item_id = event["item_id"]
            elif event["type"].endswith(("transcription.completed", "transcription.failed")):
                endings[event["item_id"]] = event
    if "transcript" not in endings[item_id]:
        raise reported_failure(name, endings[item_id])
    return str(item_id), endings[item_id]["transcript"].strip()


async def respond(
    socket: RealtimeSocket, name: str, request: ModelRequest, items: list[Json]
) -> Take:
    """Out of band, so that it reads only `items` and adds nothing that we did not hear."""
    settings = {
        "conversation": "none",
        "input": items,
        "instructions": request.system,
        "output_modalities": ["audio" if request.role == "presenter" else "text"],
        "tools": [{"type": "function", **vars(tool)} for tool in request.tools],
        "tool_choice": "auto" if request.tools and not request.must_answer else "none",
    }
    # By response, as pieces may come before the event that says whose they are.
    pieces: dict[str | None, list[tuple[str, str]]] = defaultdict(list)
    whole_items: set[str] = set()
    own_id, done = None, None
    async with socket.request() as (tag, events):
        try:
            await socket.send(
                {
                    "type": "response.create",
                    "event_id": tag,
                    "response": settings | {"metadata": {"tag": tag}},
                }
            )
            while done is None or (done["status"] == "completed" and _spoken(done) - whole_items):
                event = await anext(events)
                if event["type"] == "response.output_audio.delta":
                    pieces[event["response_id"]].append((event["item_id"], event["delta"]))
                elif event["type"] == "response.output_audio.done":
                    whole_items.add(event["item_id"])
                elif tag_of(event.get("response") or {}) == tag:
                    own_id = event["response"]["id"]
                    done = event["response"] if event["type"] == "response.done" else done
        finally:
            if own_id and done is None:
                await socket.cancel(own_id)
    assert done
    # Audio that has no transcript cannot be checked.
    spoken = _spoken(done)
    pcm = b"".join(base64.b64decode(piece) for item, piece in pieces[own_id] if item in spoken)
    return Take(_read(done, name), Audio(pcm if done["status"] == "completed" else b"", RATE))


def _spoken(response: Json) -> set[str]:
    parts = (
        (item["id"], part)
        for item in response.get("output") or ()
        for part in item.get("content") or ()
    )
    return {id for id, part in parts if part.get("transcript")}


def _read(response: Json, name: str) -> ModelResponse:
    details = response.get("status_details") or {}
    if details.get("reason") == "content_filter":
        raise ModelRefusalError(f"{name} declined to answer.")
    if response["status"] == "cancelled":
        raise ModelError(f"{name} cancelled its response.")
    if response["status"] == "failed":
        raise reported_failure(name, details)
    output = response.get("output") or []
    parts = [part for item in output for part in item.get("content") or ()]
    text = " ".join(filter(None, (part.get("transcript") or part.get("text") for part in parts)))
    calls = [
        ToolCall.parse(c["name"], c["arguments"], c["call_id"]).block()
        for c in output
        if c["type"] == "function_call"
    ]
    counts = response.get("usage") or {}
    usage = Usage(
        input_tokens=counts.get("input_tokens", 0),
        output_tokens=counts.get("output_tokens", 0),
        cache_read_tokens=(counts.get("input_token_details") or {}).get("cached_tokens", 0),
    )
    is_cut = response["status"] == "incomplete"
    return ModelResponse(
        ConversationMessage("assistant", [{"text": text}, *calls], truncated=is_cut), usage
    )


def items_of(message: ConversationMessage) -> list[Json]:
    kind = "input_text" if message.role == "user" else "output_text"
    said = {
        "type": "message",
        "role": message.role,
        "content": [{"type": kind, "text": message.text}],
    }
    return [
        *(
            {"type": "function_call_output", "call_id": _short(o.id), "output": o.content}
            for o in message.tool_outputs
        ),
        *([said] if message.text else []),
        *(
            {
                "type": "function_call",
                "call_id": _short(c.id),
                "name": c.name,
                "arguments": json_text(c.arguments),
            }
            for c in message.tool_calls
        ),
    ]


def _short(call_id: str) -> str:
    """A history may come from a provider with longer ids than Realtime takes."""
    return call_id[-32:]
