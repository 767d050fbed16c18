"""What is believed of a request to `/agent`: the newest user message, and approval answers."""

import asyncio
import json
from contextlib import aclosing
from typing import Any

from ag_ui.core import ResumeEntry, RunAgentInput
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from grounded_agent.agents.approvals import NOT_WAITING
from grounded_agent.types.messages import sendable
from grounded_agent.types.reply import Paused

BODY_SECONDS = 30
MAX_ID_CHARS = 500


async def read_run(request: Request, max_bytes: int) -> RunAgentInput:
    # A form on another site can send any other type without asking first.
    content_type = request.headers.get("content-type", "").partition(";")[0]
    if content_type.strip().lower() != "application/json":
        raise HTTPException(400, "The Content-Type must be application/json.")
    try:
        data = json.loads(await _body(request, max_bytes), parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        why = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise HTTPException(400, f"The body is not JSON: {why}.") from error
    try:
        run = RunAgentInput.model_validate(data)
    except ValidationError as error:
        causes = (
            f"{'.'.join(map(str, e['loc'])) or 'body'}: {e['msg']}"[:200]
            for e in error.errors()[:3]
        )
        raise HTTPException(422, f"The body is no RunAgentInput. {'; '.join(causes)}.") from error
    for name, id in (("threadId", run.thread_id), ("runId", run.run_id)):
        if not 0 < len(id) <= MAX_ID_CHARS or sendable(id) != id:
            raise HTTPException(
                422, f"{name} must be 1 to {MAX_ID_CHARS} characters of valid text."
            )
    return run


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is no JSON value")


async def _body(request: Request, max_bytes: int) -> bytes:
    too_large = HTTPException(413, f"The body is larger than {max_bytes} bytes.")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and float(declared) > max_bytes:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS), aclosing(request.stream()) as chunks:
            async for chunk in chunks:
                body += chunk
                if len(body) > max_bytes:
                    raise too_large
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, f"The body did not arrive in {BODY_SECONDS} s.") from error
    return bytes(body)


def question_in(run: RunAgentInput, max_chars: int) -> str:
    newest = next((message for message in reversed(run.messages) if message.role == "user"), None)
    if newest is None:
        raise HTTPException(422, "messages has no user message.")
    parts: Any = newest.content
    if not isinstance(parts, str) and any(part.type != "text" for part in parts):
        raise HTTPException(422, "Only text is read, and the message has other parts.")
    text = parts if isinstance(parts, str) else "\n".join(part.text for part in parts)
    if len(text) > max_chars:
        raise HTTPException(413, f"The message is longer than {max_chars} characters.")
    if not text.strip():
        raise HTTPException(422, "The message is empty.")
    return text


def interrupt_id(paused: Paused, call_id: str) -> str:
    """A model may use a call's id again, so it alone would let an old yes pass for a new call."""
    return f"{paused['id']}.{call_id}"


def decisions_in(answers: list[ResumeEntry], paused: Paused) -> dict[str, bool]:
    given = {answer.interrupt_id: _is_yes(answer) for answer in answers}
    waiting = {interrupt_id(paused, call["id"]): call["id"] for call in paused["calls"]}
    if not given.keys() <= waiting.keys():
        raise HTTPException(409, NOT_WAITING)
    if not len(answers) == len(given) == len(waiting):
        raise HTTPException(422, "resume must answer each open interrupt once.")
    return {waiting[id]: is_yes for id, is_yes in given.items()}


def _is_yes(answer: ResumeEntry) -> bool:
    match answer.status, answer.payload:
        case "cancelled", _:
            return False
        case _, {"approved": bool(approved)}:
            return approved
    raise HTTPException(422, 'A resolved interrupt needs the payload {"approved": true or false}.')
