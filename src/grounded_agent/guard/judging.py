"""A judge at work on one reply: what it is shown, and its calls beside the writer's stream."""

import asyncio
import logging
import re
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import cache
from typing import Any

from grounded_agent.budget import Meter
from grounded_agent.check import Checks, Evidence
from grounded_agent.errors import BadReplyError, BudgetExceededError, ModelTimeoutError
from grounded_agent.guard.gate import Ruling
from grounded_agent.guard.judge import Judge, LoggedCall, Objection, Review
from grounded_agent.telemetry import Span
from grounded_agent.threads import run_in_thread_if
from grounded_agent.types import Claim, ConversationMessage, Event
from grounded_agent.types.events import Events
from grounded_agent.types.messages import sendable, text_only
from grounded_agent.types.results import json_text, plain_data

log = logging.getLogger(__name__)

MASK = "•••"
MAX_REASON_CHARS, MAX_OBJECTIONS = 300, 20
_WORD = re.compile(r"[^\W_]+")
_JSON_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[\\bfnrt])")
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")


class Judging:
    """Asks a judge about one reply's passages, a call at a time, while the writer goes on."""

    def __init__(
        self, judge: Judge, context: Callable[[], Review], meter: Meter, span: Span, is_heavy: bool
    ) -> None:
        """`context` gives all of a review but its passages. If it `is_heavy`, in a thread."""
        self._judge, self._context, self._is_heavy = judge, cache(context), is_heavy
        self._meter, self._span = meter, span
        self._news: asyncio.Queue[Event | asyncio.Task[Any]] = asyncio.Queue()
        self._unread = 0
        self._writing: asyncio.Task[None] | None = None
        self._reading: asyncio.Task[Ruling] | None = None

    async def beside(self, events: Events) -> AsyncGenerator[Event | Ruling, None]:
        """Yield the writer's events and the judge's rulings as they come, until it is closed."""
        self._news, self._unread = asyncio.Queue(), 0
        self._writing = writing = asyncio.create_task(self._write(events))
        writing.add_done_callback(self._news.put_nowait)
        try:
            while True:
                item = await self._news.get()
                if self._reading and item is self._reading:
                    yield self._reading.result()
                elif self._writing and item is writing:
                    writing.result()  # raises what the writer raised
                elif self._writing and not isinstance(item, asyncio.Task):
                    self._unread -= 1
                    yield item
        finally:
            # A writer that `go_on` has stopped is closing its connection. Another cancel would
            # break that off.
            for task in filter(None, (self._writing, self._reading)):
                task.cancel()
            await asyncio.gather(*filter(None, (writing, self._reading)), return_exceptions=True)

    async def _write(self, events: Events) -> None:
        """Read the stream in one task, since a library's timeouts and scopes are tied to theirs."""
        async with aclosing(events):
            async for event in events:
                if event.type in ("text", "done"):
                    self._news.put_nowait(event)
                    self._unread += 1

    @property
    def has_more_text(self) -> bool:
        """Whether more has come already. If that is read first, one call can take all of it."""
        return bool(self._writing and self._unread)

    def go_on(self, passages: Review | None, *, needs_text: bool) -> None:
        """Start a call about any passages, and end the writer's stream if it is of no more use."""
        if passages:
            self._reading = asyncio.create_task(self._rule(passages))
            self._reading.add_done_callback(self._news.put_nowait)
        if self._writing and not needs_text:
            self._writing.cancel()
            self._writing = None

    async def _rule(self, passages: Review) -> Ruling:
        judge, found = self._judge, list[Claim | None]()
        with self._span.judge() as span:
            try:
                context = await run_in_thread_if(self._is_heavy, self._context)
                review = replace(
                    context, text=passages.text, released=passages.released, doubts=passages.doubts
                )
                await judge.prepare()
                async with asyncio.timeout(judge.timeout):
                    objections = await judge.ask(review, self._meter, span)
                found = [_as_claim(one, review) for one in objections[:MAX_OBJECTIONS]]
                if None in found:
                    raise BadReplyError("The judge objected to words that are not in the text.")
            except BudgetExceededError:
                raise
            except Exception as error:
                then = "is released" if judge.on_error == "release" else "does not go out"
                log.error("The judge gave no ruling, so any held text %s", then, exc_info=error)
                span.ruled(_kind_of(error))
                span.end(error)
                return Ruling([claim for claim in found if claim], has_failed=True)
            span.ruled("objected" if found else "passed")
            return Ruling([claim for claim in found if claim])


def _kind_of(error: Exception) -> str:
    if isinstance(error, TimeoutError | ModelTimeoutError):
        return "timeout"
    return "nonsense" if isinstance(error, BadReplyError) else "error"


def _as_claim(objection: Objection, review: Review) -> Claim | None:
    """Return an objection as a failure at its words, or None if the text does not have them."""
    quote = objection.quote.replace("&lt;", "<").strip()
    if len(quote) > 2 * len(review.text) or not (words := _WORD.findall(quote)):
        return None
    # A model copies the words, but not always their markup, case or quotation marks.
    loosely = r"[\W_]*+".join(map(re.escape, words))
    match = re.search(re.escape(quote), review.text) or re.search(loosely, review.text, re.I)
    if match is None:
        return None
    reason = " ".join(sendable(objection.reason).split())[:MAX_REASON_CHARS]
    return Claim(
        start=len(review.released) + match.start(),
        end=len(review.released) + match.end(),
        text=match[0],
        kind="statement",
        verdict="unsupported",
        reason=f'"{" ".join(match[0].split())}" is not supported: {reason}',
        rule="judge",
    )


def context_of(
    evidence: Evidence, feed: str, history: Sequence[ConversationMessage], checks: Checks
) -> Review:
    """Return a review with no passages yet: what the writer saw, and the log of calls."""
    prompts = [str(prompt.data) for prompt in reversed(evidence.prompts)]
    if allowed := [entry for entry in checks.allow if isinstance(entry, str)]:
        prompts.append(f"These are known to be true: {json_text(allowed)}")
    review = Review(
        text="",
        question=evidence.question,
        feed="\n\n".join(filter(None, [*_earlier_feeds(history), feed])),
        prompt="\n\n".join(prompts),
        history=[m for m in text_only(history) if m.role in ("user", "assistant")],
        today=evidence.today,
    )
    seen = [review.question, review.feed, review.prompt, *(m.text for m in review.history)]
    return replace(review, calls=_masked_calls(evidence, "\n".join(seen)))


def _earlier_feeds(history: Sequence[ConversationMessage]) -> list[str]:
    parts = []
    for feed in filter(None, (message.feed for message in history)):
        shown = (result for result in feed.results if result["data"] is not None)
        parts += [f"### {r['name']}, in an earlier turn\n{json_text(r['data'])}" for r in shown]
        parts.append(feed.text)
    return parts


def _masked_calls(evidence: Evidence, seen: str) -> list[LoggedCall]:
    """Return the calls, less each word of an argument that a result has and the writer never saw.

    A gatherer reads whole results, so its arguments may carry what a curator left out.
    """

    @cache
    def hidden() -> set[str]:
        results = (plain_data(call.result) for call in evidence.log.calls)
        texts = (data if isinstance(data, str) else json_text(data) for data in results)
        outputs = (str(output.data) for output, _ in evidence.withheld)
        return _tokens("\n".join([*texts, *outputs])) - _tokens(seen)

    def masked(data: Any) -> Any:
        if isinstance(data, dict):
            return {masked(key): masked(value) for key, value in data.items()}
        if isinstance(data, list):
            return list(map(masked, data))
        if isinstance(data, str):
            return _TOKEN.sub(lambda t: MASK if _tokens(t[0]) & hidden() else t[0], data)
        return MASK if type(data) in (int, float) and _tokens(str(data)) & hidden() else data

    def masked_values(arguments: Any) -> Any:
        """The parameters' names are the application's own."""
        if isinstance(arguments, dict):
            return {k if k.isidentifier() else masked(k): masked(v) for k, v in arguments.items()}
        return masked(arguments)

    return [
        LoggedCall(one.call.name, masked_values(plain_data(one.call.arguments or {})), one.outcome)
        for one in evidence.log.attempts
    ]


def _tokens(text: str) -> set[str]:
    """Return the words and the numbers of a text, in a form in which 41.50 is 41.5."""
    text = _JSON_ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text)
    tokens = (token.replace(",", "") for token in _TOKEN.findall(text.lower()))
    return {token.rstrip("0").rstrip(".") if "." in token else token for token in tokens}
