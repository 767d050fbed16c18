"""Each provider's ways of failing, as our exceptions."""

import re
from collections.abc import Iterator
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
# An error inside a stream has status 200, and most causes share 400: those go by their words.
BY_WORDS: dict[str, type[ModelError]] = {
    r"rate.?limit|overloaded|throttl|quota": ModelRateLimitError,
    r"context.(length|size|window|limit)|(prompt|input) is too long|too many input tokens": (
        ContextTooLongError
    ),
    r"authentication|permission_error|api.key|accessdenied|expiredtoken": ModelAuthenticationError,
    r"content.(filter|policy)|policy_violation|bio_policy|invalid_prompt": ModelRefusalError,
    r"timeout_error|timeoutexception": ModelTimeoutError,
}
ADVICE: dict[type[ModelError], str] = {
    ModelAuthenticationError: " Check the key, and that it may use this model.",
    ContextTooLongError: " Lower max_history_turns, or the tools' max_result_chars.",
}


def one_line(text: object) -> str:
    line = " ".join(str(text)[: 10 * MAX_DETAIL_CHARS].split())
    return line if len(line) <= MAX_DETAIL_CHARS else f"{line[:MAX_DETAIL_CHARS]}…"


def reported_failure(model: str, body: Any, status: int | None = None) -> ModelError:
    """The exception for an error that the provider described."""
    if isinstance(body, dict):
        body = body.get("error", body)
    fields = body if isinstance(body, dict) else {"message": body}
    detail = ": ".join(str(fields[key]) for key in ("type", "code", "message") if fields.get(key))
    detail = one_line(detail or body).rstrip(".")
    matching = (kind for words, kind in BY_WORDS.items() if re.search(words, detail, re.IGNORECASE))
    is_our_fault = 300 <= (status or 0) < 500 or re.search("invalid_request|validation", detail)
    kind = BY_STATUS.get(status or 0) or next(
        matching, ModelError if is_our_fault else ModelServerError
    )
    advice = " Check the model's id and the base URL." if status == 404 else ADVICE.get(kind, "")
    code = f" with status {status}" if status and status != 200 else ""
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
