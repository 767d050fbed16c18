"""The check, a passage at a time: parse it, let the rules judge it, and make claims of that."""

from typing import NamedTuple

from grounded_agent.check.evidence import Cell, Evidence
from grounded_agent.check.limits import MAX_CHARS, too_long
from grounded_agent.check.options import DEFAULT_CHECKS, Checks, allowed_in, vouched
from grounded_agent.check.parse import Parser
from grounded_agent.check.rules import Finding, Level, judge
from grounded_agent.check.rules.case import Ledger
from grounded_agent.check.rules.reasons import shown
from grounded_agent.check.text.normalize import Folded
from grounded_agent.check.text.split import Passage, Splitter
from grounded_agent.check.values import Span
from grounded_agent.errors import ConfigurationError
from grounded_agent.types.claims import Claim


class Checked(NamedTuple):
    """A passage, with findings whose positions count from the start of the whole text."""

    text: str
    claims: list[Claim]
    doubts: list[Claim]
    cells: list[Cell]
    """What it spoke of, or meant to."""


class Checker:
    """Feed it a reply in any pieces. The claims are those that `verify` finds in the whole."""

    def __init__(self, evidence: Evidence, checks: Checks = DEFAULT_CHECKS) -> None:
        self._evidence, self._checks = evidence, checks
        self._splitter, self._parser, self._ledger = Splitter(), Parser(evidence), Ledger()
        self._length = 0

    def feed(self, chunk: str, *, last: bool = False) -> list[Checked]:
        """The passages that this chunk completes. With `last`, the rest too."""
        self._length += len(chunk)
        if self._length > MAX_CHARS:
            raise too_long("The reply")
        return [self.check(passage) for passage in self._splitter.feed(chunk, last=last)]

    def check(self, passage: Passage) -> Checked:
        """For a caller that cuts the passages itself."""
        checked = Checked(passage.text, [], [], [])
        parsed = self._parser.parse(passage)
        if parsed is None:
            return checked
        sentence, assertions = parsed
        allowed = allowed_in(passage.text, self._checks)
        if allowed and sentence.words and sentence.language.is_ordinary(sentence.words[0]):
            # Its capital may have made it a part of the name after it: "Visit Café Zoë".
            start, end = sentence.folded.original(sentence.starts[0], sentence.ends[0])
            allowed += [(start, until) for since, until in allowed if since == end + 1]
        for finding in judge(assertions, self._evidence, self._ledger):
            claim, level = _claim(finding, passage, sentence.folded), self._level(finding)
            if level and _is_within(claim, passage, allowed):
                claim, level = vouched(claim, "allow"), None
            elif level in ("fail", "doubt"):
                claim, level = self._decided(claim, level)
            if level == "doubt":
                checked.doubts.append(claim)
            elif level != "off":
                checked.claims.append(claim)
                checked.cells.extend(finding.decision.cells)
        return checked

    def _level(self, finding: Finding) -> Level | None:
        rule = finding.rule
        level = (
            None
            if finding.decision.ok
            else rule.level and self._checks.levels.get(rule.name, rule.level)
        )
        if level == "fail" and rule.needs_words and not finding.assertion.is_understood:
            level = "doubt"
        return "fail" if level == "doubt" and self._checks.strict else level

    def _decided(self, claim: Claim, level: Level) -> tuple[Claim, Level | None]:
        answer = self._checks.decide(claim) if self._checks.decide else None
        if not isinstance(answer, bool | None):
            kind = type(answer).__name__
            raise ConfigurationError(f"decide must return True, False or None, not {kind}.")
        if answer:
            return vouched(claim, "decide"), None
        return claim, level if answer is None else "fail"


def _claim(finding: Finding, passage: Passage, folded: Folded) -> Claim:
    assertion, rule, decision = finding
    start = assertion.start if decision.start is None else decision.start
    start, end = folded.original(start, assertion.end)
    text = passage.text[start:end]
    return Claim(
        start=passage.start + start,
        end=passage.start + end,
        text=text,
        kind=assertion.kind,
        verdict=decision.verdict,
        sources=decision.sources,
        reason=None if decision.ok else f'"{shown(text)}" {decision.why}.',
        rule=rule.name,
    )


def _is_within(claim: Claim, passage: Passage, spans: list[Span]) -> bool:
    """Whether these spans cover it, but for spaces and markup between them."""
    places = range(claim.start - passage.start, claim.end - passage.start)
    left = (passage.text[at] for at in places if not any(a <= at < b for a, b in spans))
    return bool(spans) and not "".join(left).strip(" *_`")
