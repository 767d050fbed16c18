"""`grounded-agent check`: check recorded replies against their tool results.

A file holds JSON documents, and a document holds recordings. A recording is either a case in our
own format or a provider's conversation, which gives a case for each reply. Each case is verified,
and a `Reporter` prints the outcome.
"""

import asyncio
import gzip
import io
import json
import os
import re
import sys
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from itertools import chain, groupby, islice
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from grounded_agent.check import verify
from grounded_agent.check.text.split import split
from grounded_agent.cli.decoding import text_lines
from grounded_agent.cli.terminal import BOLD, DIM, RED, Terminal, one_line, styled
from grounded_agent.errors import InvalidInputError
from grounded_agent.guard import Guard
from grounded_agent.types import Claim, Report

MAX_DOCUMENT_CHARS = 100_000_000
_TOO_LONG = f"is longer than {MAX_DOCUMENT_CHARS:,} characters. Put each case on its own line"
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(strict=False)


class Document(NamedTuple):
    """One JSON value from a file, or the error that reading it gave."""

    line: int
    data: Any = None
    error: str | None = None


def _read_documents(stream: io.BufferedReader) -> Iterator[Document]:
    """Yield the JSON documents of a plain or gzip file: one, several, or one on each line.

    A line that cannot be read gives a document with an `error`, and reading continues.
    """
    number = 0
    try:
        is_gzip = stream.peek(2)[:2] == b"\x1f\x8b"
        plain = gzip.GzipFile(fileobj=stream) if is_gzip else stream
        lines = text_lines(cast(IO[bytes], plain), plain.peek(4), MAX_DOCUMENT_CHARS + 1)
        nonblank = ((at, line) for at, line in enumerate(lines, 1) if line.strip())
        first = list(islice(nonblank, 2))
        is_json_lines = any(_is_json_line(line) for _, line in first) and first[0][1].strip() != "["
        numbered = chain(first, nonblank)
        for part in ([line] for line in numbered) if is_json_lines else [numbered]:
            for document in _parse_documents(part):
                number = document.line
                yield document
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        yield Document(number + 1, error=f"cannot be read: {error}")


def _is_json_line(line: str) -> bool:
    """Return whether a line is a whole, unindented object or array, not part of a larger one."""
    return line[0] in "{[" and next(_parse_documents([(1, line)])).error is None


def _parse_documents(lines: Iterable[tuple[int, str]]) -> Iterator[Document]:
    numbers, texts, size = [], [], 0
    for number, line in lines:
        numbers.append(number)
        texts.append(line)
        size += len(line)
        if size > MAX_DOCUMENT_CHARS:
            yield Document(numbers[0], error=_TOO_LONG)
            return
    text, at, row = "".join(texts), 0, 0
    while (start := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        row += text.count("\n", at, start)
        try:
            data, at = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            number = numbers[min(error.lineno, len(numbers)) - 1]
            yield Document(number, error=f"is not JSON: {error.msg} (column {error.colno})")
            return
        except (RecursionError, ValueError):
            yield Document(numbers[row], error="is nested too deeply, or has a huge integer")
            return
        yield Document(numbers[row], data)
        row += text.count("\n", start, at)


_BAD_FORMAT = 'It is not a case with "reply", or a conversation in OpenAI or Anthropic form.'


@dataclass
class Case:
    """One reply to check, with its tool results. `options` are the keywords of `verify`."""

    name: str
    reply: Any
    tools: Any
    options: dict[str, Any]


def _is_message(data: Any) -> bool:
    if not isinstance(data, dict) or "reply" in data:
        return False
    return "role" in data or str(data.get("type")).startswith(("function_call", "reasoning"))


def _split_recordings(data: Any) -> list[Any]:
    """Return the recordings in a document, which holds either one or a list of them."""
    return data if isinstance(data, list) and not any(map(_is_message, data[:1])) else [data]


def _read_cases(data: Any) -> Iterator[Case]:
    """Yield a case for each reply in a recording."""
    data = {"messages": data} if isinstance(data, list) else data
    if not isinstance(data, dict):
        raise InvalidInputError(_BAD_FORMAT)
    name, today = str(data.get("id", "")), _parse_today(data.get("today"))
    if "reply" in data:
        keys = ("question", "history", "prompt", "available_tools")
        options = {key: data[key] for key in keys if data.get(key)}
        yield Case(name, data["reply"], data.get("tools") or [], options | {"today": today})
        return
    conversation, offered = _Conversation(), _offered_tools(data.get("request", data))
    for position, item in enumerate(_messages(data), 1):
        if not isinstance(item, dict):
            raise InvalidInputError(f"Message {position} is not an object.")
        for reply in conversation.read(item):
            history = list(conversation.history)
            question = history.pop()["text"] if conversation.ends_with_question else ""
            options = {"question": question, "history": history, "today": today}
            options |= {"available_tools": offered or None}
            label = f"{name} message {position}".strip()
            yield Case(label, reply, list(conversation.tools), options)


def _offered_tools(request: Any) -> list[dict[str, Any]]:
    """Return the tools that a recorded request lists, in any provider's form."""
    listed = _objects(request.get("tools")) if isinstance(request, dict) else []
    tools = ((_objects([tool.get("function")]) or [tool])[0] for tool in listed)
    return [tool for tool in tools if isinstance(tool.get("name"), str)]


def _parse_today(given: Any) -> date | None:
    try:
        return None if not given else (date if len(given) <= 10 else datetime).fromisoformat(given)
    except (TypeError, ValueError):
        raise InvalidInputError(f'"today" is {given!r:.40}, and not like 2026-01-31.') from None


def _messages(data: dict[str, Any]) -> list[Any]:
    """Return the messages of a recorded request, followed by those of its response."""
    request, response = (data.get(part, data) for part in ("request", "response"))
    if not isinstance(request, dict) or not isinstance(response, dict):
        raise InvalidInputError(_BAD_FORMAT)
    sent = request.get("messages", request.get("input", []))
    sent = [{"role": "user", "content": sent}] if isinstance(sent, str) else sent
    choices = [c.get("message") for c in _objects(response.get("choices"))[:1]]
    answered = _objects(response.get("output")) or choices or [response] * _is_message(response)
    if not isinstance(sent, list) or not (sent or answered):
        raise InvalidInputError(_BAD_FORMAT)
    prompt = request.get("system") or request.get("instructions")
    if prompt and sent and isinstance(sent[0], dict):
        # Attach it to the first message, so that the message numbers do not shift.
        sent = [sent[0] | {"prompt": prompt}, *sent[1:]]
    return [*sent, *answered]


class _Conversation:
    """The history and tool results of a recorded conversation, built message by message.

    Earlier replies are left out: the results behind them are the evidence.
    """

    def __init__(self) -> None:
        self.history: list[dict[str, str]] = []
        self.tools: list[dict[str, Any]] = []
        self._calls: dict[str, dict[str, Any]] = {}

    @property
    def ends_with_question(self) -> bool:
        return bool(self.history) and self.history[-1]["role"] == "user"

    def read(self, item: dict[str, Any]) -> Iterator[str]:
        """Add one message, and yield its text if it is a reply."""
        role, content = item.get("role"), item.get("content")
        if "prompt" in item:
            self.history.append({"role": "system", "text": _text(item["prompt"])})
        if role in ("tool", "function"):
            self._add_result(item.get("tool_call_id") or item.get("name"), content, item)
            return
        for block in [item, *_objects(content), *_objects(item.get("tool_calls"))]:
            kind = str(block.get("type"))
            if kind.endswith(("tool_result", "call_output")):
                call = block.get("tool_use_id") or block.get("call_id")
                self._add_result(call, block.get("content", block.get("output")), block)
            elif kind.endswith(("tool_use", "_call", "function")):
                self._add_call(block)
        if text := _text(content):
            if role == "assistant":
                yield text
            else:
                self.history.append({"role": str(role), "text": text})

    def _add_call(self, block: dict[str, Any]) -> None:
        function = (_objects([block.get("function")]) or [block])[0]
        arguments: Any = function.get("arguments", function.get("input"))
        with suppress(TypeError, ValueError, RecursionError):
            arguments = json.loads(arguments)
        call = block.get("call_id") or block.get("id")
        self._calls[str(call)] = {"name": function.get("name"), "arguments": arguments}
        if "output" in block:  # a tool that the provider ran
            self._add_result(call, block["output"], block)

    def _add_result(self, call: Any, content: Any, block: dict[str, Any]) -> None:
        known = self._calls.get(str(call), {"name": block.get("name")})
        outcome = {"id": call, "result": _text(content) or content, "error": block.get("is_error")}
        self.tools.append(known | outcome)


def _objects(items: Any) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    blocks = (block for block in _objects(content) if str(block.get("type")).endswith("text"))
    return "\n".join(block["text"] for block in blocks if isinstance(block.get("text"), str))


BAR_WIDTH, BAR_DELAY_SECONDS, BAR_REFRESH_SECONDS = 30, 0.5, 0.1


class ProgressBar:
    """A progress bar on standard error, which appears once a file has taken a moment."""

    def __init__(self, stream: io.BufferedReader | None = None) -> None:
        self._stream = stream if sys.stderr.isatty() else None
        self._size = os.fstat(stream.fileno()).st_size if stream and stream.seekable() else 0
        self._due = time.monotonic() + BAR_DELAY_SECONDS
        self._shown_width = 0

    def show(self, replies: int, fraction: float | None) -> None:
        """Redraw the bar. `fraction` defaults to how much of the file has been read."""
        if self._stream is None or time.monotonic() < self._due:
            return
        self._due = time.monotonic() + BAR_REFRESH_SECONDS
        if fraction is None and self._size and not self._stream.closed:
            fraction = self._stream.tell() / self._size
        line = f"{replies:,} replies"
        if fraction is not None:
            line = f"[{'#' * round(BAR_WIDTH * fraction):.<{BAR_WIDTH}}] {fraction:4.0%}  {line}"
        print(f"\r{line}", end="", file=sys.stderr, flush=True)
        self._shown_width = len(line)

    def clear(self) -> None:
        if self._shown_width:
            print(f"\r{' ' * self._shown_width}\r", end="", file=sys.stderr, flush=True)
            self._shown_width = 0


CONTEXT_CHARS = 100


class Location(NamedTuple):
    file: str
    line: int | None = None
    name: str = ""

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''} {self.name}".strip()


class Reporter:
    """The text report: each failing value in its sentence, and then a summary."""

    def __init__(self, terminal: Terminal) -> None:
        self.progress = ProgressBar()
        self.replies = self.failed_replies = 0
        self.errors: list[tuple[Location, str]] = []
        self._verdicts: Counter[str] = Counter()
        self._failures: Counter[str] = Counter()
        self._terminal = terminal

    def reply(self, location: Location, text: str, report: Report) -> None:
        self._show(location, text, report)
        self.replies += 1
        self.failed_replies += not report.ok
        self._verdicts.update(claim.verdict for claim in report.claims)
        self._failures.update(claim.verdict for claim in report.failures)

    def error(self, location: Location, problem: str) -> None:
        self.errors.append((location, problem))
        self.progress.clear()
        self._terminal.error(f"{location} {problem}")

    def _show(self, location: Location, text: str, report: Report) -> None:
        if report.ok:
            return
        self.progress.clear()
        print(styled(one_line(str(location)), BOLD, sys.stdout))
        failures = iter(report.failures)
        claim = next(failures, None)
        for passage in split(text):
            end = passage.start + len(passage.text)
            while claim and claim.start < end:
                before, after = text[passage.start : claim.start], text[claim.end : end]
                print(f"  {_in_context(claim, before, after)}")
                reason = f"    {claim.verdict}: {one_line(claim.reason or '')} ({claim.rule})"
                print(styled(reason, DIM, sys.stdout))
                claim = next(failures, None)
        print()

    def finish(self) -> None:
        if not self.replies:
            return
        kinds = ", ".join(f"{count:,} {verdict}" for verdict, count in self._failures.most_common())
        passed = self.replies - self.failed_replies
        replies = _count(self.replies, "reply", "replies")
        values = _count(self._verdicts.total(), "value", "values")
        print(f"{passed:,} of {replies} passed. {values} checked, {kinds or 'none failed'}.")
        if self.errors:
            print(f"{_count(len(self.errors), 'input', 'inputs')} could not be read.")


class JsonReporter(Reporter):
    """The `--json` report: one JSON object, written as the replies are checked."""

    def _show(self, location: Location, text: str, report: Report) -> None:
        claims = [claim.to_dict() for claim in report.claims]
        entry = location._asdict() | {"ok": report.ok, "text": text, "claims": claims}
        entry["doubts"] = [doubt.to_dict() for doubt in report.doubts]
        print(",\n" if self.replies else '{"replies": [\n', json.dumps(entry), sep="", end="")

    def finish(self) -> None:
        errors = [location._asdict() | {"error": problem} for location, problem in self.errors]
        summary = {"replies": self.replies, "failed": self.failed_replies, **self._verdicts}
        rest = json.dumps({"errors": errors, "summary": summary})
        print("\n]," if self.replies else '{"replies": [],', rest[1:])


def _in_context(claim: Claim, before: str, after: str) -> str:
    before = before if len(before) <= CONTEXT_CHARS else f"…{before[-CONTEXT_CHARS:]}"
    after = after if len(after) <= CONTEXT_CHARS else f"{after[:CONTEXT_CHARS]}…"
    left, right = one_line(f"{before}»"), one_line(f"«{after}")
    return f"{left}{styled(one_line(claim.text[:CONTEXT_CHARS]), RED, sys.stdout)}{right}"


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"


ALL_PASS, VALUE_FAILED, UNREADABLE = 0, 1, 2


def check(files: Sequence[str], reporter: Reporter, judge: str | None = None) -> int:
    """Check every reply in `files`, and return the exit code."""
    if judge is None:
        return _check_files(files, reporter, _verified)
    guard = Guard(on_ungrounded="flag", judge=judge)
    with asyncio.Runner() as runner:
        runner.run(guard.prepare())
        return _check_files(files, reporter, lambda case: runner.run(_judged(case, guard)))


def _verified(case: Case) -> Report:
    return verify(case.reply, case.tools, **case.options)


async def _judged(case: Case, guard: Guard) -> Report:
    reply = await guard.run(lambda note: case.reply, case.tools, **case.options)
    if reply.outcome == "unchecked":
        raise InvalidInputError("the judge gave no ruling.")
    return Report(reply.claims, reply.doubts)


def _check_files(files: Sequence[str], reporter: Reporter, run: Callable[[Case], Report]) -> int:
    for file in files:
        try:
            stream = sys.stdin.buffer if file == "-" else Path(file).open("rb")  # noqa: SIM115
        except OSError as error:
            reporter.error(Location(file), f"cannot be read: {error.strerror}.")
            continue
        assert isinstance(stream, io.BufferedReader)
        with stream:
            _check_file(file, stream, reporter, run)
    reporter.finish()
    return UNREADABLE if reporter.errors else VALUE_FAILED if reporter.failed_replies else ALL_PASS


def _check_file(
    file: str, stream: io.BufferedReader, reporter: Reporter, run: Callable[[Case], Report]
) -> None:
    before = reporter.replies + len(reporter.errors)
    reporter.progress = ProgressBar(stream)
    for document in _join_messages(_read_documents(stream)):
        if document.error:
            reporter.error(Location(file, document.line), f"{document.error}.")
            continue
        parts = _split_recordings(document.data)
        is_list = len(parts) > 1
        for number, recording in enumerate(parts, 1):
            location = Location(file, document.line, f"item {number}" if is_list else "")
            _check_recording(recording, location, reporter, run)
            reporter.progress.show(reporter.replies, number / len(parts) if is_list else None)
    reporter.progress.clear()
    if reporter.replies + len(reporter.errors) == before:
        reporter.error(Location(file), "has no reply in it.")


def _check_recording(
    recording: object, location: Location, reporter: Reporter, run: Callable[[Case], Report]
) -> None:
    try:
        for case in _read_cases(recording):
            if not isinstance(case.reply, str):
                raise InvalidInputError('"reply" must be a string.')
            report = run(case)
            reporter.reply(location._replace(name=case.name or location.name), case.reply, report)
    except InvalidInputError as error:
        reporter.error(location, f"cannot be checked: {error}")


def _join_messages(documents: Iterable[Document]) -> Iterator[Document]:
    """Join consecutive messages into one conversation, for files with a message on each line."""
    groups = groupby(documents, lambda d: _is_message(d.data) and "messages" not in d.data)
    for are_messages, group in groups:
        if are_messages:
            messages = list(group)
            yield Document(messages[0].line, [message.data for message in messages])
        else:
            yield from group
