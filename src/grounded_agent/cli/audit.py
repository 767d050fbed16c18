"""What `check` prints: each failing value in its sentence and a summary, or all of it as JSON."""

import json
import sys
from collections import Counter
from typing import Any, NamedTuple

from grounded_agent.check.text.split import split
from grounded_agent.cli.progress import Progress
from grounded_agent.cli.screen import BOLD, DIM, RED, Screen, one_line, styled
from grounded_agent.types import Claim, Report

CONTEXT_CHARS = 100


class Place(NamedTuple):
    file: str
    line: int | None = None
    name: str = ""

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''} {self.name}".strip()


class Audit:
    def __init__(self, screen: Screen) -> None:
        self.progress = Progress()
        self.replies = self.failed_replies = 0
        self.faults: list[tuple[Place, str]] = []
        self._verdicts: Counter[str] = Counter()
        self._failures: Counter[str] = Counter()
        self._screen = screen

    def reply(self, place: Place, text: str, report: Report) -> None:
        self._show(place, text, report)
        self.replies += 1
        self.failed_replies += not report.ok
        self._verdicts.update(claim.verdict for claim in report.claims)
        self._failures.update(claim.verdict for claim in report.failures)

    def fault(self, place: Place, problem: str) -> None:
        self.faults.append((place, problem))
        self.progress.clear()
        self._screen.error(f"{place} {problem}")

    def _show(self, place: Place, text: str, report: Report) -> None:
        if report.ok:
            return
        self.progress.clear()
        print(styled(one_line(str(place)), BOLD, sys.stdout))
        failures = iter(report.failures)
        claim = next(failures, None)
        for passage in split(text):
            end = passage.start + len(passage.text)
            while claim and claim.start < end:
                before, after = text[passage.start : claim.start], text[claim.end : end]
                print(f"  {_in_context(claim, before, after)}")
                print(
                    styled(
                        f"    {claim.verdict}: {one_line(claim.reason or '')} ({claim.rule})",
                        DIM,
                        sys.stdout,
                    )
                )
                claim = next(failures, None)
        print()

    def finish(self) -> None:
        if not self.replies:
            return
        kinds = ", ".join(f"{count:,} {verdict}" for verdict, count in self._failures.most_common())
        passed = (
            f"{self.replies - self.failed_replies:,} of {_count(self.replies, 'reply', 'replies')}"
        )
        values = _count(self._verdicts.total(), "value", "values")
        print(f"{passed} passed. {values} checked, {kinds or 'none failed'}.")
        if self.faults:
            print(f"{_count(len(self.faults), 'input', 'inputs')} could not be read.")


class JsonAudit(Audit):
    """One JSON object, written as the replies come."""

    def _show(self, place: Place, text: str, report: Report) -> None:
        claims = [claim.to_dict() for claim in report.claims]
        entry = place._asdict() | {"ok": report.ok, "text": text, "claims": claims}
        entry["doubts"] = [doubt.to_dict() for doubt in report.doubts]
        print(",\n" if self.replies else '{"replies": [\n', json.dumps(entry), sep="", end="")

    def finish(self) -> None:
        rest: dict[str, Any] = {
            "errors": [place._asdict() | {"error": problem} for place, problem in self.faults],
            "summary": {"replies": self.replies, "failed": self.failed_replies, **self._verdicts},
        }
        print("\n]," if self.replies else '{"replies": [],', json.dumps(rest)[1:])


def _in_context(claim: Claim, before: str, after: str) -> str:
    before = before if len(before) <= CONTEXT_CHARS else f"…{before[-CONTEXT_CHARS:]}"
    after = after if len(after) <= CONTEXT_CHARS else f"{after[:CONTEXT_CHARS]}…"
    left, right = one_line(f"{before}»"), one_line(f"«{after}")
    return f"{left}{styled(one_line(claim.text[:CONTEXT_CHARS]), RED, sys.stdout)}{right}"


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
