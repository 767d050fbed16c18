"""The `--html` report: one page that needs no other file, and no network.

Its data comes in batches of replies. Each has an index, which the filters read, and its claims and
evidence in gzip, which the browser unpacks only to show them. So a long log opens quickly.
"""

import base64
import gzip
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from grounded_agent.check import Checks
from grounded_agent.check.evidence.records import pointer_step
from grounded_agent.check.limits import MAX_DEPTH
from grounded_agent.cli.jobs import Checked
from grounded_agent.cli.logs.cases import objects
from grounded_agent.cli.logs.messages import text_of
from grounded_agent.cli.report.printers import closing_lines
from grounded_agent.cli.report.summary import Summary, clearing_setting, tools_called, value_key
from grounded_agent.cli.terminal import format_source
from grounded_agent.errors import ConfigurationError
from grounded_agent.types import Claim, Source

BATCH_REPLIES = 50
MAX_SHOWN_CHARS = 200_000
"""Of one result or prompt."""
RECENT_CALLS = 2
"""Those whose results are unfolded, besides any that a claim cites."""
MAX_SOURCES_SHOWN, MAX_PROBLEMS_SHOWN = 6, 100


class Page:
    """Takes the replies as they are checked, and writes its file at the end."""

    def __init__(self, path: Path, checks: Checks) -> None:
        _refuse_if_unwritable(path)
        self._path, self._checks = path, checks
        self._batches = tempfile.TemporaryFile()  # noqa: SIM115
        self._waiting: list[Checked] = []

    def close(self) -> None:
        self._batches.close()

    def add(self, result: Checked) -> None:
        self._waiting.append(result)
        if len(self._waiting) == BATCH_REPLIES:
            self._write_batch()

    def _write_batch(self) -> None:
        texts = _Texts()
        replies = [_details(result, texts, self._checks) for result in self._waiting]
        details = json.dumps({"replies": replies, "texts": list(texts.numbers)}).encode()
        packed = base64.b64encode(gzip.compress(details, 4, mtime=0)).decode()
        batch = {"index": list(map(_index_entry, self._waiting)), "details": packed}
        self._batches.write(_data_element("batch", batch))
        self._waiting.clear()

    def save(self, summary: Summary) -> None:
        self._write_batch()
        problems = [*summary.warnings, *summary.errors][:MAX_PROBLEMS_SHOWN]
        totals = {
            "replies": summary.replies,
            "failed": summary.failed,
            "doubted": summary.doubted,
            "hasBaseline": summary.has_baseline,
            "lines": closing_lines(summary),
            "problems": [f"{problem.location} {problem.text}" for problem in problems],
            "rules": summary.rules(),
            "tools": summary.tools(),
            "values": [row | {"key": value_key(row["value"])} for row in summary.values()],
        }
        before, after = _template().encode().split(b"{data}")
        try:
            with self._path.open("wb") as file:
                file.write(before + _data_element("summary", totals))
                self._batches.seek(0)
                shutil.copyfileobj(self._batches, file)
                file.write(after)
        except OSError as error:
            raise ConfigurationError(
                f"{self._path} cannot be written: {error.strerror}."
            ) from error


def _refuse_if_unwritable(path: Path) -> None:
    """Say so before a long run, and not after it."""
    if not path.parent.is_dir():
        raise ConfigurationError(f"{path} cannot be written: its folder does not exist.")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise ConfigurationError(f"{path} cannot be written: it is a folder, or is read-only.")
    # `--html *.jsonl` would write over the first log.
    if path.is_file() and path.suffix.lower() not in (".html", ".htm") and path.stat().st_size:
        raise ConfigurationError(
            f"--html would write over {path}. Name a file such as report.html."
        )


def _template() -> str:
    """Return the page with its style and script, and a policy that lets nothing else load."""
    page, style, script = (
        (files(__package__) / f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    for name, text in (("style", style), ("script", script)):
        digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        page = page.replace(f"{{{name}_hash}}", digest).replace(f"{{{name}}}", text)
    return page


def _data_element(kind: str, data: Any) -> bytes:
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")  # it cannot end early
    return f'<script type="application/json" class="{kind}">{text}</script>\n'.encode()


def _index_entry(result: Checked) -> dict[str, Any]:
    case, report, _ = result
    return {
        "location": str(case.location),
        "question": case.question,
        "text": case.reply,
        "tools": tools_called(result),
        "failures": [[claim.rule, value_key(claim.text)] for claim in report.failures],
        "doubts": [[claim.rule, value_key(claim.text)] for claim in report.doubts],
        "isNew": bool(result.new_failures),
    }


def _details(result: Checked, texts: "_Texts", checks: Checks) -> dict[str, Any]:
    case, report, known = result
    evidence, calls = [], {}
    for position, tool in enumerate(case.tools):
        error = tool.get("error")
        data = (
            error if tool.get("result") is None and isinstance(error, str) else tool.get("result")
        )
        number, places = texts.add(data)
        calls[str(tool.get("id") or position)] = position, places
        arguments = json.dumps(tool.get("arguments") or {}, ensure_ascii=False)[1:-1][:200]
        evidence.append({
            "title": f"{tool.get('name') or 'result'}({arguments})",
            "text": number,
            "failed": bool(error),
            "isRecent": position >= max(case.turn_start, len(case.tools) - RECENT_CALLS),
        })  # fmt: skip
    said = [{"role": "prompt", "text": case.options.get("prompt")}]
    for message in [*said, *objects(case.options.get("history"))]:
        if text := text_of(message.get("content", message.get("text"))):
            evidence.append({"title": str(message.get("role")), "text": texts.add(text)[0]})

    def place(source: Source) -> list[int] | None:
        """Return the evidence that holds a source, and its characters there."""
        position, places = calls.get(str(source.call_id), (0, {}))
        if source.origin != "tool" or source.pointer not in places:
            return None
        start, end = places[source.pointer]
        return [position, *((start + at for at in source.span) if source.span else (start, end))]

    def shown(claim: Claim, level: str) -> dict[str, Any]:
        return {
            "start": claim.start,
            "end": claim.end,
            "level": level,
            "rule": claim.rule,
            "reason": claim.reason or " ".join(filter(None, (claim.verdict, claim.working))),
            "isKnown": claim in known,
            "sources": [format_source(source) for source in claim.sources[:MAX_SOURCES_SHOWN]],
            "places": list(filter(None, map(place, claim.sources))),
            "setting": None if level == "passed" else clearing_setting(claim, result, checks),
        }

    claims = [shown(claim, "passed" if claim.ok else "failed") for claim in report.claims]
    return {"claims": claims + [shown(d, "doubted") for d in report.doubts], "evidence": evidence}


Places = dict[str, tuple[int, int]]


class _Texts:
    """The results and prompts of a batch, each printed once, as a conversation repeats them."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self._printed: dict[int, tuple[Any, int, Places]] = {}

    def add(self, data: Any) -> tuple[int, Places]:
        """Return the number of the data's text, and by JSON Pointer where each value is in it."""
        if id(data) not in self._printed:
            text, places = _printed(data)
            self._printed[id(data)] = data, self.numbers.setdefault(text, len(self.numbers)), places
        return self._printed[id(data)][1:]


def _printed(data: Any) -> tuple[str, Places]:
    pieces, places, size = [], {}, 0
    for label, pointer, value in _leaves(data, "", "", 0):
        start = size + len(label)
        pieces += [label, value, "\n"]
        places[pointer], size = (start, start + len(value)), start + len(value) + 1
        if size > MAX_SHOWN_CHARS:
            return "".join(pieces)[:MAX_SHOWN_CHARS] + "\n… (The rest is not shown.)", places
    return "".join(pieces)[:-1], places


def _leaves(data: Any, pointer: str, label: str, depth: int) -> Iterator[tuple[str, str, str]]:
    """Yield each plain value with the text before it, laid out as YAML but with no escapes."""
    if not (data and isinstance(data, dict | list)) or depth > MAX_DEPTH:
        yield label, pointer, data if isinstance(data, str) else json.dumps(data)
        return
    indent = "  " * depth
    opening = f"{label.rstrip()}\n{indent}" if label.endswith(": ") else label
    for key, item in data.items() if isinstance(data, dict) else enumerate(data):
        name = f"{key}: " if isinstance(data, dict) else "- "
        yield from _leaves(item, pointer + pointer_step(key), opening + name, depth + 1)
        opening = indent
