"""The totals of a run, by rule, by tool and by value, and the setting that clears a finding."""

import json
import sqlite3
import unicodedata
from collections import Counter, defaultdict
from fractions import Fraction
from typing import Any

from grounded_agent.check import Checks
from grounded_agent.check.options import DEFAULT_LEVELS, allowed_in
from grounded_agent.cli.jobs import Checked
from grounded_agent.cli.logs import Problem
from grounded_agent.errors import ConfigurationError
from grounded_agent.types import Claim
from grounded_agent.types.messages import sendable

MAX_VALUES = 100
"""The repeated values that are listed."""
NO_CALL = "(no call)"

_COUNT_AGAIN = "UPDATE findings SET replies = replies + 1 WHERE (key, rule, level) = (?, ?, ?)"
_REPEATED = """SELECT value, rule, level, setting, replies FROM findings WHERE replies > 1
    ORDER BY replies DESC, level DESC, rowid LIMIT ?"""


class Summary:
    def __init__(self, checks: Checks, max_rate: Fraction | None, *, has_baseline: bool) -> None:
        self.max_rate, self.has_baseline = max_rate, has_baseline
        self.replies = self.failed = self.doubted = self.newly_failed = 0
        self.verdicts: Counter[str] = Counter()
        self.failed_verdicts: Counter[str] = Counter()
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []
        self._checks = checks
        self._rules: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._tools: defaultdict[str, Counter[str]] = defaultdict(Counter)
        # Most wrong values occur once, so their counts grow with the log. They spill to disk here.
        self._values = sqlite3.connect("")
        self._values.execute(
            "CREATE TABLE findings (key, rule, level, value, setting, replies, "
            "UNIQUE (key, rule, level))"
        )

    def close(self) -> None:
        self._values.close()

    @property
    def ok(self) -> bool:
        return self.newly_failed <= (self.max_rate or 0) * self.replies

    def add_problem(self, problem: Problem) -> None:
        (self.warnings if problem.is_warning else self.errors).append(problem)

    def add(self, result: Checked) -> None:
        report = result.report
        self.replies += 1
        self.failed += not report.ok
        self.doubted += bool(report.doubts)
        self.newly_failed += bool(result.new_failures)
        self.verdicts.update(claim.verdict for claim in report.claims)
        self.failed_verdicts.update(claim.verdict for claim in report.failures)
        for tool in tools_called(result):
            self._tools[tool].update(replies=1, failed=not report.ok, doubted=bool(report.doubts))
        for level, findings in (("failed", report.failures), ("doubted", report.doubts)):
            for rule in {str(claim.rule) for claim in findings}:
                self._rules[rule][level] += 1
            for (key, rule), claim in {
                (value_key(c.text), str(c.rule)): c for c in findings
            }.items():
                if not self._values.execute(_COUNT_AGAIN, (key, rule, level)).rowcount:
                    setting = clearing_setting(claim, result, self._checks)
                    row = (key, rule, level, sendable(claim.text), setting)
                    self._values.execute("INSERT INTO findings VALUES (?, ?, ?, ?, ?, 1)", row)

    def rules(self) -> list[dict[str, Any]]:
        """For each rule, how many replies it failed and doubted. The most failures come first."""
        return _ranked("rule", self._rules, ("failed", "doubted"))

    def tools(self) -> list[dict[str, Any]]:
        """For each tool, the replies whose turn called it."""
        return _ranked("tool", self._tools, ("failed", "doubted", "replies"))

    def values(self) -> list[dict[str, Any]]:
        """The values that a rule found in more than one reply, the most frequent first."""
        names = ("value", "rule", "level", "setting", "replies")
        rows = self._values.execute(_REPEATED, [MAX_VALUES])
        return [dict(zip(names, row, strict=True)) for row in rows]


def _ranked(
    label: str, counts: dict[str, Counter[str]], columns: tuple[str, ...]
) -> list[dict[str, Any]]:
    names = sorted(counts, key=lambda name: ([-counts[name][c] for c in columns], name))
    return [{label: name} | {c: int(counts[name][c]) for c in columns} for name in names]


def tools_called(result: Checked) -> list[str]:
    """Return the names of the tools that were called between the question and the reply."""
    tools = result.case.tools[result.case.turn_start :]
    return list(dict.fromkeys(str(tool.get("name") or "(unnamed)") for tool in tools)) or [NO_CALL]


def value_key(text: str) -> str:
    """Return a finding's text, without what differs between two spellings of one value."""
    return sendable(" ".join(unicodedata.normalize("NFKC", text).casefold().split()))


def clearing_setting(claim: Claim, result: Checked, checks: Checks) -> str | None:
    """Return the line of a checks file that clears a finding. None clears a judge's objection."""
    if claim.rule not in DEFAULT_LEVELS:
        return None
    # A value that the data lacks may be general knowledge. One at odds with the data is not.
    is_a_value = claim.verdict == "unsupported" and claim.kind not in ("action", "relation")
    text = " ".join(claim.text.split())
    if is_a_value and text.isprintable() and _allows(text, claim, result.case.reply):
        return f"allow = [{json.dumps(text, ensure_ascii=False)}]"
    can_be_a_doubt = claim in result.report.claims and not checks.strict
    return f'levels.{claim.rule} = "{"doubt" if can_be_a_doubt else "off"}"'


def _allows(text: str, claim: Claim, reply: str) -> bool:
    """Return whether allowing a text would cover a claim. It would not within a longer word."""
    try:
        checks = Checks(allow=[text])
    except ConfigurationError:  # it is all markup, as "[6]" is
        return False
    start = max(claim.start - 1, 0)
    spans = allowed_in(reply[start : claim.end + 1], checks)
    return any(start + a <= claim.start and claim.end <= start + b for a, b in spans)
