"""The guard's settings, and the async driver that runs a model's text through the gate."""

import inspect
import threading
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple, Self, TypedDict, Unpack, get_args

from grounded_agent.budget import Meter
from grounded_agent.check import Checks, Evidence, verify
from grounded_agent.check.limits import size_of
from grounded_agent.check.options import read_checks
from grounded_agent.check.whole import AvailableTools, History, Inputs, Results, read_inputs
from grounded_agent.errors import (
    ConfigurationError,
    InvalidInputError,
    TooLargeError,
    UngroundedError,
)
from grounded_agent.guard.fallback import Fallback, FallbackChoice
from grounded_agent.guard.gate import HOLDING_MODES, Gate, OnUngrounded, Ruling
from grounded_agent.guard.judge import JudgeChoice, Review, read_judge
from grounded_agent.guard.judging import Judging, context_of
from grounded_agent.guard.repair import SHOW_WORKING
from grounded_agent.options import at_least, one_of, read_switch
from grounded_agent.telemetry import Span, root_span
from grounded_agent.threads import run_in_thread, run_in_thread_if
from grounded_agent.types import (
    CapturedToolResult,
    ConversationMessage,
    DoneEvent,
    Event,
    Reply,
    TextEvent,
)
from grounded_agent.types.events import Events, reply_of
from grounded_agent.types.large import is_large

MODES: tuple[OnUngrounded, ...] = get_args(OnUngrounded)
"""From the strictest to the laxest."""
MAX_INLINE_CHARS = 20_000
"""More evidence than this is read and searched in a thread, so that other turns go on."""

Text = str | AsyncIterable[str | None]
Write = Callable[[str], Text | Awaitable[Text]]

_has_run = threading.Event()
"""The first check in a process loads locale data, which takes a thread too."""


class Sources(NamedTuple):
    """What one reply is checked against, and where that is reported."""

    build_evidence: Callable[[], Evidence]
    raw: object
    """The data that `build_evidence` reads. Its size tells whether that needs a thread."""
    feed: Callable[[], str]
    """The turn's data, as the writer read it."""
    history: Sequence[ConversationMessage]
    """The earlier messages, if the writer saw them."""
    meter: Meter
    span: Span
    model: str | None = None


class _Keywords(TypedDict, total=False):
    question: str
    history: History | None
    today: date | None
    prompt: str
    available_tools: AvailableTools | None


class Guard:
    """Checks any model's reply against tool results as it streams, and repairs it if it fails.

    It holds only settings, so any number of turns can share one.

    Args:
        on_ungrounded: What a failing value leads to: "repair", "raise", "flag" or "off".
        max_repairs: How often the model is asked again before the fallback ends the reply.
        fallback: Other fixed words, one sentence for every case, or a function of the `Rejection`.
        checks: What to allow, and which of the check's rules fail a reply.
        show_working: Your model's prompt has `instructions`, so its workings are checked, and
            are taken out of its text.
        judge: A model, an async function or a `Judge`, which reads what passes the check.
    """

    def __init__(
        self,
        *,
        on_ungrounded: OnUngrounded = "repair",
        max_repairs: int = 1,
        fallback: FallbackChoice | None = None,
        checks: Checks | None = None,
        show_working: bool = False,
        judge: JudgeChoice | None = None,
    ) -> None:
        one_of(MODES, "on_ungrounded", on_ungrounded)
        self.on_ungrounded = on_ungrounded
        self.max_repairs = at_least(0, "max_repairs", max_repairs)
        self.fallback = fallback or Fallback()
        is_sync = callable(self.fallback) and not inspect.iscoroutinefunction(self.fallback)
        if not (is_sync or isinstance(self.fallback, Fallback | str)):
            raise ConfigurationError("fallback must be a Fallback, a string or a sync function.")
        self.checks, self.judge = read_checks(checks), read_judge(judge)
        self.show_working = (
            bool(read_switch("show_working", show_working)) and on_ungrounded != "off"
        )

    @property
    def instructions(self) -> str:
        """The text to add to the model's system prompt. It is empty without `show_working`."""
        return f"\n\n{SHOW_WORKING}" if self.show_working else ""

    @property
    def holds_text(self) -> bool:
        """Whether text waits for the check before it goes out."""
        return self.on_ungrounded in HOLDING_MODES

    def replace(self, **settings: Any) -> Self:
        """Return a guard that differs from this one in these settings."""
        return type(self)(**{**vars(self), **settings})

    async def prepare(self) -> None:
        """Load the check's locale data and the judge's model now, and not in the first reply."""
        if self.on_ungrounded != "off":
            await run_in_thread(lambda: verify("€1 on Monday, May 1", []))
            if self.judge:
                await self.judge.prepare()

    async def run(self, write: Write, tools: Results, **keywords: Unpack[_Keywords]) -> Reply:
        """Return the whole reply. It takes the arguments of `stream`."""
        return await reply_of(self.stream(write, tools, **keywords))

    async def stream(
        self,
        write: Write,
        tools: Results,
        *,
        question: str = "",
        history: History | None = None,
        today: date | None = None,
        prompt: str = "",
        available_tools: AvailableTools | None = None,
    ) -> Events:
        """Yield a `text` event for each passage that may go out, and then `done` with the reply.

        Args:
            write: Asks your model, and yields its text or returns it whole. It is called with
                "" at first. For a repair it is called again, with a note to add to the input.
            tools: The results that the model was given. This and the rest are as for `verify`.
        """
        if not callable(write):
            raise InvalidInputError(f"write must be a function, not {type(write).__name__}.")
        inputs = read_inputs(tools, question, history, today, prompt, available_tools)
        async with aclosing(self.filter_inputs(lambda n: _events(write, n), inputs)) as events:
            async for event in events:
                yield event

    async def filter_inputs(
        self,
        attempt: Callable[[str], Events],
        inputs: Inputs,
        model: str | None = None,
        *,
        goes_on: Callable[[], Awaitable[bool]] | None = None,
    ) -> Events:
        """Do as `filter`, for a model that was given these inputs by none of our agents."""
        question = inputs.question
        results = await run_in_thread_if(
            is_large(inputs.tools), lambda: list(map(_as_result, inputs.tools))
        )
        base = Reply(
            text="",
            outcome="unchecked" if results else "direct",
            messages=[ConversationMessage("user", question)] if question else [],
            tools=results,
        )
        history, meter = inputs.history, Meter()
        raw = [[r.content for r in results], [m.content for m in history], question, inputs.prompt]
        sources = Sources(
            inputs.evidence, raw, lambda: _as_feed(results), history, meter, root_span(), model
        )
        async with aclosing(self.filter(attempt, sources, base, goes_on=goes_on)) as events:
            async for event in events:
                if event.type == "done":
                    event = DoneEvent(replace(event.reply, usage=meter.usage))
                yield event

    async def filter(
        self,
        attempt: Callable[[str], Events | None],
        sources: Sources,
        base: Reply,
        *,
        all_or_nothing: bool = False,
        goes_on: Callable[[], Awaitable[bool]] | None = None,
    ) -> Events:
        """Drive a `Gate` over a model's attempts at a reply. Every checked reply comes by here.

        Args:
            attempt: Starts the model, with a note if this is a repair. If it returns None, the
                reply ends as it stands, and the caller has to repair it in another way.
            base: See `Gate`, as for `all_or_nothing`.
            goes_on: Asked before a repair or the fallback. True says that the model has also
                called a tool and will write again, so this text just ends where it was stopped.
        """
        gate = Gate(
            sources.build_evidence,
            base,
            mode=self.on_ungrounded,
            max_repairs=self.max_repairs,
            fallback=self.fallback,
            checks=self.checks,
            judge=self.judge,
            show_working=self.show_working,
            all_or_nothing=all_or_nothing,
        )
        is_on = self.on_ungrounded != "off"
        span = sources.span.gate(self.on_ungrounded, sources.model) if is_on else Span()
        is_heavy = is_on and (not _has_run.is_set() or _is_heavy(sources.raw))
        loading = run_in_thread(gate.load_evidence) if is_heavy else None  # while the model thinks

        def context() -> Review:
            return context_of(gate.evidence, sources.feed(), sources.history, self.checks)

        judge = self.judge if is_on else None
        judging = Judging(judge, context, sources.meter, span, is_heavy) if judge else None
        try:
            then, note = "repair", ""
            while then == "repair" and (written := attempt(note)):
                async with aclosing(judging.beside(written) if judging else written) as events:
                    async for event in events:
                        if unheld := _feed(gate, event):
                            yield TextEvent(unheld)
                        if not gate.can_decide or (judging and judging.has_more_text):
                            continue
                        if loading:
                            await loading
                        is_slow = is_heavy or gate.is_slow
                        released, then, note = await run_in_thread_if(is_slow, gate.decide)
                        if judging and then in ("read_on", "wait"):
                            judging.go_on(gate.next_review(), needs_text=then == "read_on")
                        for passage in released:
                            yield passage
                        if then not in ("read_on", "wait"):
                            break
                if goes_on and then in ("repair", "fall_back") and await goes_on():
                    then = "finish"
            if then == "raise":
                raise UngroundedError([c for c in gate.reply().rejected[-1].claims if not c.ok])
            if then == "fall_back":  # the application's own function stays on the event loop
                is_slow = is_heavy and not callable(self.fallback)
                yield await run_in_thread_if(is_slow, gate.fall_back)
        finally:
            if loading:
                loading.cancel()
            if gate.all_claims:
                _has_run.set()
            span.checked(gate.all_claims, gate.doubts)
            span.end(gate.error)
        yield DoneEvent(gate.reply())


NO_GUARD = Guard(on_ungrounded="off")


def _feed(gate: Gate, event: Event | Ruling) -> str:
    """Hand the gate what has come, and return any text that goes out unchecked."""
    if isinstance(event, Ruling):
        gate.take_ruling(event)
    elif event.type == "text":
        return gate.feed(event.text)
    elif event.type == "done":
        return gate.finish(truncated=event.reply.truncated)
    return ""


async def _events(write: Write, note: str) -> Events:
    """Call an application's `write`, and stream what it gives as events."""
    written: Any = write(note)
    if inspect.isawaitable(written):
        written = await written
    if isinstance(written, str):
        yield TextEvent(written)
    elif isinstance(written, AsyncIterable):
        async with AsyncExitStack() as stack:
            if close := getattr(written, "aclose", None):
                stack.push_async_callback(close)
            async for chunk in written:
                if not isinstance(chunk, str | None):
                    raise InvalidInputError(
                        f"write must yield strings, not {type(chunk).__name__}."
                    )
                yield TextEvent(chunk or "")
    else:
        advice = " Make it an async generator." if isinstance(written, Iterable) else ""
        kind = type(written).__name__
        raise InvalidInputError(f"write must give a string or an async stream, not {kind}.{advice}")
    yield DoneEvent(Reply(text="", outcome="unchecked", messages=[]))


def _as_result(call: Mapping[str, Any]) -> CapturedToolResult:
    known = {key: call[key] for key in ("arguments", "approval", "may_have_run") if call.get(key)}
    error = str(call["error"]) if call.get("error") else None
    return CapturedToolResult(call["name"], call["result"], id=call["id"], error=error, **known)


def _as_feed(results: Sequence[CapturedToolResult]) -> str:
    """Print an application's own results, with the errors that its model was told."""
    errors = (f"Failed: {result.error}\n" if result.error else "" for result in results)
    pairs = zip(results, errors, strict=True)
    return "\n\n".join(f"### {result.name}\n{error}{result.content}" for result, error in pairs)


def _is_heavy(raw: object) -> bool:
    try:
        return size_of(raw, MAX_INLINE_CHARS) > MAX_INLINE_CHARS
    except TooLargeError:
        return True
