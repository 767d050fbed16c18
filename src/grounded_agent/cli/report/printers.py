"""The report on standard output, as text or as JSON, and the progress bar beside it."""

import json
import sys
import time
from collections.abc import Sequence

from grounded_agent.check.text.split import split
from grounded_agent.cli.jobs import Checked
from grounded_agent.cli.report.summary import Summary
from grounded_agent.cli.terminal import BOLD, DIM, RED, one_line, styled
from grounded_agent.types import Claim

BAR_WIDTH, BAR_DELAY_SECONDS, BAR_REFRESH_SECONDS = 30, 0.5, 0.1
CONTEXT_CHARS, VALUE_CHARS, VALUES_SHOWN = 100, 40, 10


class ProgressBar:
    """A progress bar on standard error, which appears once a run has taken a moment."""

    def __init__(self) -> None:
        self._due = time.monotonic() + BAR_DELAY_SECONDS if sys.stderr.isatty() else float("inf")
        self._shown_width = 0

    def show(self, replies: int, fraction: float | None) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + BAR_REFRESH_SECONDS
        line = f"{replies:,} replies"
        if fraction is not None:
            line = f"[{'#' * round(BAR_WIDTH * fraction):.<{BAR_WIDTH}}] {fraction:4.0%}  {line}"
        print(f"\r{line:<{self._shown_width}}", end="", file=sys.stderr, flush=True)
        self._shown_width = len(line)

    def clear(self) -> None:
        if self._shown_width:
            print(f"\r{' ' * self._shown_width}\r", end="", file=sys.stderr, flush=True)
            self._shown_width = 0


class TextPrinter:
    """Prints each failing value in its sentence, and then the summary."""

    def __init__(self, bar: ProgressBar) -> None:
        self._bar = bar

    def add(self, result: Checked) -> None:
        failures = iter(sorted(result.new_failures, key=lambda claim: claim.start))
        if not (claim := next(failures, None)):
            return
        self._bar.clear()
        print(styled(one_line(str(result.case.location)), BOLD, sys.stdout))
        text = result.case.reply
        for passage in split(text):
            end = passage.start + len(passage.text)
            while claim and claim.start < end:
                before, after = text[passage.start : claim.start], text[claim.end : end]
                print(f"  {_in_context(claim, before, after)}")
                reason = f"    {claim.verdict}: {one_line(claim.reason or '')} ({claim.rule})"
                print(styled(reason, DIM, sys.stdout))
                claim = next(failures, None)
        print()

    def finish(self, summary: Summary) -> None:
        if not summary.replies:
            return

        def share(count: int) -> str:
            return f"{count:,} ({percent(count / summary.replies)})" if count else "-"

        rules = [(r["rule"], share(r["failed"]), share(r["doubted"])) for r in summary.rules()]
        _print_table(("rule", "replies failed", "doubted"), rules)
        values = [
            (_cut(v["value"]), f"{v['replies']:,} {v['level']}", v["rule"], v["setting"] or "")
            for v in summary.values()[:VALUES_SHOWN]
        ]
        _print_table(("repeated value", "replies", "rule", "if a false alarm, in --checks"), values)
        print("\n".join(closing_lines(summary)))


def closing_lines(summary: Summary) -> list[str]:
    kinds = ", ".join(f"{n:,} {verdict}" for verdict, n in summary.failed_verdicts.most_common())
    passed, replies = summary.replies - summary.failed, _count(summary.replies, "reply", "replies")
    values = _count(summary.verdicts.total(), "value", "values")
    lines = [f"{passed:,} of {replies} passed. {values} checked, {kinds or 'none failed'}."]
    if summary.has_baseline:
        new = _count(summary.newly_failed, "reply has", "replies have")
        lines.append(f"{new} a failure that is not in the baseline.")
    if summary.max_rate is not None and summary.replies:
        rate, limit = percent(summary.newly_failed / summary.replies), float(summary.max_rate * 100)
        where = "within" if summary.ok else "above"
        lines.append(f"The failure rate is {rate}, {where} the limit of {limit:g}%.")
    if summary.errors:
        lines.append(f"{_count(len(summary.errors), 'input', 'inputs')} could not be read.")
    return lines


class JsonPrinter:
    """Prints one JSON object, a reply at a time."""

    def __init__(self) -> None:
        self._has_begun = False

    def add(self, result: Checked) -> None:
        case, report, known = result
        entry = case.location._asdict() | {"ok": report.ok, "text": case.reply}
        entry["claims"] = [
            claim.to_dict() | ({"in_baseline": True} if claim in known else {})
            for claim in report.claims
        ]
        entry["doubts"] = [doubt.to_dict() for doubt in report.doubts]
        print(",\n" if self._has_begun else '{"replies": [\n', json.dumps(entry), sep="", end="")
        self._has_begun = True

    def finish(self, summary: Summary) -> None:
        totals = {"replies": summary.replies, "failed": summary.failed, **summary.verdicts}
        rest = {
            "errors": [one.location._asdict() | {"error": one.text} for one in summary.errors],
            "summary": totals | ({"new": summary.newly_failed} if summary.has_baseline else {}),
            "rules": summary.rules(),
            "tools": summary.tools(),
            "values": summary.values(),
        }
        print("\n]," if self._has_begun else '{"replies": [],', json.dumps(rest)[1:])


def percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 or not share else "<0.1%"


def _print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if not rows:
        return
    table = [header, *([one_line(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    first, *rest = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
    print(styled(first, BOLD, sys.stdout), *rest, "", sep="\n")


def _cut(text: str) -> str:
    return text if len(text) <= VALUE_CHARS else f"{text[: VALUE_CHARS - 1]}…"


def _in_context(claim: Claim, before: str, after: str) -> str:
    before = before if len(before) <= CONTEXT_CHARS else f"…{before[-CONTEXT_CHARS:]}"
    after = after if len(after) <= CONTEXT_CHARS else f"{after[:CONTEXT_CHARS]}…"
    left, right = one_line(f"{before}»"), one_line(f"«{after}")
    return f"{left}{styled(one_line(claim.text[:CONTEXT_CHARS]), RED, sys.stdout)}{right}"


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
