"""The replies in OpenTelemetry GenAI spans, as OTLP JSON has them."""

import pickle
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any

from grounded_agent.cli.logs.cases import (
    Case,
    Conversation,
    Location,
    Problem,
    first_object,
    objects,
    parsed,
)
from grounded_agent.cli.logs.messages import read_message, reply_of, text_of
from grounded_agent.errors import InvalidInputError

_INPUT, _OUTPUT = "gen_ai.input.messages", "gen_ai.output.messages"
_MODEL_CALLS = ("chat", "text_completion", "generate_content")
_ERROR = (2, "2", "STATUS_CODE_ERROR")
_AGENT_RUNS = ("invoke_agent", "invoke_workflow")

_NO_CONTENT = (
    "was recorded without its messages{others}. Where the agent runs, set "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY, or include_content=True in "
    "pydantic-ai's InstrumentationSettings. With openai-agents, instrument the OpenAI client too."
)
_NO_REPLY = "has no reply in it: no span has text in gen_ai.output.messages."


def is_otlp(data: Any) -> bool:
    signals = {"resourceSpans", "resourceLogs", "resourceMetrics"}
    return isinstance(data, dict) and not signals.isdisjoint(data)


@dataclass(eq=False)
class Span:
    location: Location
    id: str
    attributes: dict[str, Any]
    parent: str = ""
    start: int = 0
    end: int = 0
    failed: bool = False
    is_ours: bool = False
    above: list["Span"] = field(default_factory=list)
    """Its parent, and so on up to the root."""
    below: list["Span"] = field(default_factory=list)
    """All that ran within it, in the order in which they ended."""

    @property
    def operation(self) -> Any:
        return self.attributes.get("gen_ai.operation.name")

    def listed(self, name: str) -> list[dict[str, Any]]:
        """Return the objects of an attribute that is a list, or that list as JSON text."""
        value = parsed(self.attributes.get(name))
        if isinstance(value, str) and value.startswith("["):
            raise InvalidInputError(
                f"Its {name} is cut short. Raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT where the agent "
                "runs, and any limit of the collector."
            )
        return objects(value)

    @property
    def has_content(self) -> bool:
        parts = (part for message in self.listed(_OUTPUT) for part in objects(message.get("parts")))
        return any(part.get("content") or part.get("arguments") is not None for part in parts)


class Traces:
    """Collects spans, and then gives the cases of each trace.

    A trace's spans may lie anywhere in any of the files, so they wait in a temporary database.
    """

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE spans (trace BLOB, span BLOB)")
        self._first: Location | None = None

    def close(self) -> None:
        self._database.close()

    def add(self, export: dict[str, Any], location: Location) -> None:
        self._first = self._first or Location(location.file)
        try:
            rows = [(str(s.location.name), pickle.dumps(s)) for s in _spans(export, location)]
            self._database.executemany("INSERT INTO spans VALUES (?, ?)", rows)
        except (OverflowError, RecursionError, TypeError, ValueError) as error:
            raise InvalidInputError(f"It is not valid OTLP JSON: {error!s:.100}.") from None

    def cases(self) -> Iterator[Case | Problem]:
        is_empty, first_blank, blanks = True, None, 0
        for spans in self._traces():
            try:
                if _lacks_content(spans):
                    first_blank, blanks = first_blank or spans[0].location, blanks + 1
                for case in _cases(spans):
                    is_empty = False
                    yield case
            except InvalidInputError as error:
                is_empty = False
                yield Problem(spans[0].location, f"cannot be checked: {error}")
        if first_blank:
            others = f" ({blanks:,} traces in all)" if blanks > 1 else ""
            yield Problem(first_blank, _NO_CONTENT.format(others=others))
        elif is_empty and self._first:
            yield Problem(self._first, _NO_REPLY)

    def _traces(self) -> Iterator[list[Span]]:
        """Yield each trace's spans, in the order in which they ended."""
        run = self._database.execute
        run("CREATE INDEX by_trace ON spans (trace)")
        for (trace,) in run("SELECT trace FROM spans GROUP BY trace ORDER BY MIN(rowid)"):
            rows = run("SELECT span FROM spans WHERE trace = ? ORDER BY rowid", [trace])
            spans: dict[str, Span] = {}
            # A span comes before the log records that hold its messages.
            for span in sorted((pickle.loads(row) for (row,) in rows), key=lambda s: not s.end):
                known = spans.setdefault(span.id, span)
                known.attributes = span.attributes | known.attributes
            ordered = sorted(spans.values(), key=lambda span: span.end)
            for span in ordered:
                parent = spans.get(span.parent)
                while parent and parent not in span.above:
                    span.above.append(parent)
                    parent.below.append(span)
                    parent = spans.get(parent.parent)
            yield ordered


def _spans(export: dict[str, Any], location: Location) -> Iterator[Span]:
    """Yield the spans of an export, and its log records as parts of their spans."""
    for signal, key in (("Spans", "spans"), ("Logs", "logRecords")):
        for resource in objects(export.get(f"resource{signal}")):
            for scope in objects(resource.get(f"scope{signal}")):
                is_ours = first_object(scope.get("scope")).get("name") == "grounded_agent"
                for item in objects(scope.get(key)):
                    holders = [*objects(item.get("events")), item]
                    pairs = (pair for one in holders for pair in objects(one.get("attributes")))
                    wanted = (
                        p for p in pairs if str(p.get("key")).startswith(("gen_ai", "ground"))
                    )
                    attributes = {pair["key"]: _value(pair.get("value")) for pair in wanted}
                    if signal == "Logs" and _OUTPUT not in attributes:
                        continue
                    # A log record with no span is a trace of its own.
                    trace = item.get("traceId") or f"at {item.get('observedTimeUnixNano')}"
                    yield Span(
                        location._replace(name=f"trace {trace}"),
                        str(item.get("spanId")),
                        attributes,
                        parent=str(item.get("parentSpanId")),
                        start=int(item.get("startTimeUnixNano", 0)),
                        end=int(item.get("endTimeUnixNano", 0)),
                        failed=first_object(item.get("status")).get("code") in _ERROR,
                        is_ours=is_ours,
                    )


def _value(wrapped: Any) -> Any:
    """Return an OTLP `AnyValue` as plain data."""
    match wrapped:
        case {"arrayValue": dict(array)}:
            return [_value(item) for item in objects(array.get("values"))]
        case {"kvlistValue": dict(pairs)}:
            return {str(p.get("key")): _value(p.get("value")) for p in objects(pairs.get("values"))}
        case {"intValue": digits}:
            return int(digits)
    return next(iter(first_object(wrapped).values()), None)


def _lacks_content(spans: list[Span]) -> bool:
    """Return whether a model answered in this trace, and its words were not recorded."""
    ran = [span for span in spans if span.operation in _MODEL_CALLS + _AGENT_RUNS]
    return not (all(span.failed for span in ran) or any(span.has_content for span in ran))


def _cases(spans: list[Span]) -> Iterator[Case]:
    """Yield what a user was told: each model's text, but none from within a tool.

    Our own agents' models also write drafts, so there the agent's output is the reply. It is also
    for any agent whose model calls were not recorded.
    """
    spoken = [
        span
        for span in spans
        if span.has_content and not any(above.operation == "execute_tool" for above in span.above)
    ]
    models = {span for span in spoken if span.operation in _MODEL_CALLS}
    agents = {span for span in spoken if span.operation in _AGENT_RUNS}
    with_models = {above for span in models if not span.is_ours for above in span.above}
    last: tuple[str, int] = ("", 0)
    for span in spoken:
        if span in agents:
            if span in with_models or any(above in agents for above in span.above):
                continue
        elif span.is_ours or span not in models:
            continue
        # Any further outputs of a model are other choices.
        output = span.listed(_OUTPUT)[-1 if span in agents else 0]
        reply = reply_of(output.get("parts"), "content")
        # A framework and its model's client may both record one call.
        is_repeat = reply == last[0] and span.start < last[1]
        if reply and not is_repeat:
            last = reply, span.end
            yield _conversation(span).case(span.location, reply)


def _conversation(span: Span) -> Conversation:
    """Return the evidence for the output of a model call or of an agent's run."""
    is_agent = span.operation in _AGENT_RUNS
    models = [one for one in span.below if one.operation in _MODEL_CALLS]
    # A presenter's input is no conversation, but a feed of results that the gatherer's has too.
    readers = [one for one in models if one.attributes.get("grounded_agent.role") != "presenter"]
    reader = readers[-1] if is_agent and readers else span
    conversation = Conversation(reader.listed("gen_ai.tool.definitions"), _day(span))
    prompts = (parsed(one.attributes.get("gen_ai.system_instructions")) for one in [span, *models])
    texts = (text_of(prompt, "content") for prompt in prompts)
    conversation.instructions = "\n\n".join(dict.fromkeys(filter(None, texts)))
    for message in reader.listed(_INPUT):
        read_message(message, conversation)
    # A model's input lacks the question and older results if its provider keeps the conversation.
    is_whole = not is_agent and conversation.has_question
    for tool in span.below if is_agent else span.above[0].below if span.above else ():
        if tool.operation == "execute_tool" and tool.end <= span.end:
            call = _call(tool)
            if known := _find(call, conversation.tools):  # only the span tells that it failed
                known.update({key: v for key, v in call.items() if v and not known.get(key)})
            elif not is_whole:
                conversation.tools.insert(len(conversation.tools) if is_agent else 0, call)
    return conversation


def _call(span: Span) -> dict[str, Any]:
    id, name, arguments, result = (
        span.attributes.get(f"gen_ai.tool.{key}")
        for key in ("call.id", "name", "call.arguments", "call.result")
    )
    return {
        "id": id,
        "name": name,
        "arguments": parsed(arguments),
        "result": result,
        "error": span.failed,
    }


def _find(call: dict[str, Any], tools: list[dict[str, Any]]) -> dict[str, Any] | None:
    """With no id, a call that failed is told from another try by its result."""
    keys = ["id"] if call["id"] else ["name", "arguments", *["result"] * call["error"]]
    return next((t for t in reversed(tools) if all(t.get(k) == call[k] for k in keys)), None)


def _day(span: Span) -> date | None:
    return datetime.fromtimestamp(span.end / 1e9, UTC).date() if 0 < span.end < 2**64 else None
