"""Each provider's ways of failing, as our exceptions."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from grounded_agent.errors import (
    BadReplyError,
    ContextTooLongError,
    ModelAuthenticationError,
    ModelConnectionError,
    ModelError,
    ModelRateLimitError,
    ModelRefusalError,
    ModelServerError,
    ModelTimeoutError,
)
from grounded_agent.tools.provenance import NOT_RUN
from grounded_agent.types import ToolCall
from grounded_agent.types.messages import sendable

MAX_DETAIL_CHARS = 300

BY_STATUS: dict[int, type[ModelError]] = {
    401: ModelAuthenticationError,
    403: ModelAuthenticationError,
    408: ModelTimeoutError,
    413: ContextTooLongError,
    429: ModelRateLimitError,
    504: ModelTimeoutError,
    529: ModelRateLimitError,
}
TOO_LONG = (
    r"context.(length|size|window|limit)|(prompt|input|messages?) (is |are )?too (long|large)"
    r"|too.many.(input|prompt).tokens|(input|prompt) (tokens?|length)\b.{0,30}\bexceed"
    r"|maximum (prompt|input|model) length|model token limit|reduce the length of the messages"
    r"|range of input length|`inputs` tokens \+"
)
BAD_CALL = re.compile(
    r"tool_use_failed|pars(e|ing) tool call|invalid sequence as part of tooluse"
    r"|malformed.function.call",
    re.IGNORECASE,
)
# An error inside a stream has status 200, and most causes share 400: those go by their words.
BY_WORDS: dict[str, type[ModelError]] = {
    r"rate.?limit|overloaded|throttl|quota": ModelRateLimitError,
    TOO_LONG: ContextTooLongError,
    r"authentication|permission_error|api.key|accessdenied|expiredtoken": ModelAuthenticationError,
    r"content.(filter|policy)|policy_violation|bio_policy|invalid_prompt": ModelRefusalError,
    r"timeout_error|timeoutexception": ModelTimeoutError,
}
ADVICE: dict[type[ModelError], str] = {
    ModelAuthenticationError: " Check the key, and that it may use this model.",
    ContextTooLongError: " Lower max_history_turns, or the tools' max_result_chars.",
}


class BadCallError(BadReplyError):
    """The server could not read or accept a tool call that its own model wrote.

    Args:
        written: What the model wrote, if the server says.
    """

    def __init__(self, model: str, reason: str, written: object = None) -> None:
        super().__init__(model, reason)
        call = ToolCall("")
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            fields = json.loads(str(written))
            call = ToolCall.parse(str(fields["name"]), fields.get("arguments"))
        fault = f"{NOT_RUN}, as the call was malformed: {sendable(reason)}. Try again."
        self.call = replace(call, fault=fault)

    def __str__(self) -> str:
        return f"{self.args[0]} wrote a malformed tool call: {self.args[1]}."


def one_line(text: object) -> str:
    line = " ".join(str(text)[: 10 * MAX_DETAIL_CHARS].split())
    return line if len(line) <= MAX_DETAIL_CHARS else f"{line[:MAX_DETAIL_CHARS]}…"


def reported_failure(model: str, body: Any, status: int | None = None) -> ModelError:
    """The exception for an error that the provider described."""
    if isinstance(body, list) and body:  # as Gemini sends it
        body = body[0]
    if isinstance(body, dict):
        body = body.get("error", body)
    fields = body if isinstance(body, dict) else {"message": body}
    words = [fields.get(key) for key in ("type", "code", "message")]
    if isinstance(metadata := fields.get("metadata"), dict):
        words.append(metadata.get("raw"))  # what OpenRouter's own provider said
    detail = one_line(": ".join(str(word) for word in words if word) or body).rstrip(".")
    if BAD_CALL.search(detail):
        return BadCallError(model, detail, fields.get("failed_generation"))
    if status in (None, 200):  # within a stream, where some give the status as a field
        given = (fields.get(key) for key in ("status_code", "code"))
        status = next((n for n in given if isinstance(n, int) and 400 <= n < 600), None)
    matching = (kind for words, kind in BY_WORDS.items() if re.search(words, detail, re.IGNORECASE))
    is_our_fault = 300 <= (status or 0) < 500 or re.search("invalid_request|validation", detail)
    kind = BY_STATUS.get(status or 0) or next(
        matching, ModelError if is_our_fault else ModelServerError
    )
    advice = " Check the model's id and the base URL." if status == 404 else ADVICE.get(kind, "")
    code = f" with status {status}" if status else ""
    return kind(f"{model} failed{code}: {detail}.{advice}")


def transport_failure(model: str, error: Exception) -> ModelError | None:
    """The exception for a network fault. It goes by name, as five HTTP stacks can raise one."""
    # The SDKs' aiohttp transport calls each lost connection a timeout, so its cause decides.
    error = next((cause for cause in _causes(error) if _is_from_aiohttp(cause)), error)
    names = " ".join(kind.__name__ for kind in type(error).__mro__)
    if "Timeout" in names:
        return ModelTimeoutError(f"{model} timed out.")
    if re.search("Connection|Transport|Protocol|ClientError|SSLError", names):
        return ModelConnectionError(
            f"The connection to {model} failed: {one_line(error).rstrip('.')}. "
            "Check the network and the base URL."
        )
    if re.search("Decod|Parser", names):
        return malformed(model, error)
    return None


def _causes(error: BaseException | None) -> Iterator[Exception]:
    while isinstance(error, Exception):
        yield error
        error = error.__cause__


def _is_from_aiohttp(error: Exception) -> bool:
    return type(error).__module__.startswith("aiohttp")


def malformed(model: str, error: Exception) -> BadReplyError:
    return BadReplyError(f"{model} sent a malformed reply: {one_line(repr(error))}")


def unfinished(model: str) -> ModelConnectionError:
    return ModelConnectionError(f"The stream from {model} ended before its finish event.")


def refusal(model: str, reason: object) -> ModelRefusalError:
    return ModelRefusalError(f"{model} declined to answer: {one_line(reason)}")
