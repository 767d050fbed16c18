"""The check, a passage at a time: parse it, let the rules judge it, and make claims of that."""

from typing import NamedTuple

from grounded_agent.check.assertions import Cites, Equals
from grounded_agent.check.evidence import Cell, Evidence, Fact
from grounded_agent.check.evidence.names import described
from grounded_agent.check.expressions import Working
from grounded_agent.check.limits import MAX_CHARS, MAX_HELD, MAX_SOURCES, MAX_WAITING, too_long
from grounded_agent.check.options import DEFAULT_CHECKS, Checks, allowed_in, vouched
from grounded_agent.check.parse import Parser
from grounded_agent.check.parse.sentence import Sentence
from grounded_agent.check.rules import Finding, explain, judge
from grounded_agent.check.rules.case import Ledger, Level
from grounded_agent.check.rules.reasons import shown
from grounded_agent.check.text.normalize import Folded
from grounded_agent.check.text.split import Passage, Splitter
from grounded_agent.check.values import Span
from grounded_agent.errors import ConfigurationError
from grounded_agent.types.claims import Claim, Source, copy_with


class Checked(NamedTuple):
    """A passage, with findings whose positions count from the start of the whole text."""

    passage: Passage
    claims: list[Claim]
    doubts: list[Claim]
    cells: list[Cell]
    """What it spoke of, or meant to. Those of its failures come first."""

    @property
    def text(self) -> str:
        return self.passage.text

    def at(self, start: int) -> "Checked":
        """The same, in a text where the passage starts here."""
        by = start - self.passage.start
        claims, doubts = (
            [copy_with(claim, start=claim.start + by, end=claim.end + by) for claim in found]
            for found in (self.claims, self.doubts)
        )
        return Checked(self.passage._replace(start=start), claims, doubts, self.cells)


class _Held(NamedTuple):
    passage: Passage
    sentence: Sentence | None
    findings: list[Finding]
    allowed: list[Span]


class Checker:
    """Feed it a reply in any pieces. The claims are those that `verify` finds in the whole.

    A passage that would fail for a value which the next ones may explain is held, with those.
    """

    def __init__(self, evidence: Evidence, checks: Checks = DEFAULT_CHECKS) -> None:
        self._evidence, self._checks = evidence, checks
        self._splitter, self._parser, self._ledger = Splitter(), Parser(evidence), Ledger()
        self._length = 0
        self._held: list[_Held] = []

    def feed(self, piece: str | Working, *, last: bool = False) -> list[Checked]:
        """Return the passages that this piece decides. With `last`, the rest too."""
        self._length += len(piece) if isinstance(piece, str) else piece.length
        if self._length > MAX_CHARS:
            raise too_long("The reply")
        passages = self._splitter.feed(piece, last=last)
        decided = [checked for passage in passages for checked in self.check(passage)]
        return decided + self.flush() if last else decided

    @property
    def is_holding(self) -> bool:
        return bool(self._held)

    def check(self, passage: Passage) -> list[Checked]:
        """For a caller that cuts the passages itself. It gives those that are now decided."""
        sentence, assertions = self._parser.parse(passage) or (None, [])
        is_listed = passage.form in ("item", "row")
        if is_listed:
            self._ledger.items.add(self._ledger.sentence)
        findings = judge(assertions, self._evidence, self._ledger) if sentence else []
        self._held.append(_Held(passage, sentence, findings, self._allowed(passage, sentence)))
        failures = self._failures()
        can_wait = len(self._held) <= MAX_HELD and len(failures) <= MAX_WAITING
        if not (failures and can_wait and all(finding.waiting for finding in failures)):
            return self._release()
        # A list is read to its end, since a total that leaves out a line is a wrong one.
        is_explained = sentence is not None and not is_listed and self._explain(failures)
        return self._release() if is_explained else []

    def flush(self, *, is_whole: bool = True) -> list[Checked]:
        """The passages that are held. Unless the text is whole, nothing more is explained."""
        if is_whole:
            self._explain(self._failures())
        return self._release()

    def _release(self) -> list[Checked]:
        held, self._held = self._held, []
        return list(map(self._checked, held))

    def _explain(self, failures: list[Finding]) -> bool:
        """Explain all the failures that wait, or none: one may rest on a passage with another."""
        if (explained := explain(failures)) is None:
            return False
        for one in self._held:
            one.findings[:] = (explained.get(f.assertion, f) for f in one.findings)
        return True

    def _failures(self) -> list[Finding]:
        """Those of the held passages that `allow` does not clear."""
        return [
            finding
            for passage, sentence, findings, allowed in self._held
            for finding in findings
            if sentence and self._level(finding) == "fail"
            if not (
                allowed and _is_within(_claim(finding, passage, sentence.folded), passage, allowed)
            )
        ]

    def _allowed(self, passage: Passage, sentence: Sentence | None) -> list[Span]:
        allowed = allowed_in(passage.text, self._checks)
        if allowed and sentence and any(map(sentence.language.is_ordinary, sentence.words[:1])):
            # Its capital may have made it a part of the name after it: "Visit Café Zoë".
            start, end = sentence.folded.original(sentence.starts[0], sentence.ends[0])
            allowed += [(start, until) for since, until in allowed if since == end + 1]
        return allowed

    def _checked(self, held: _Held) -> Checked:
        passage, sentence, findings, allowed = held
        checked = Checked(passage, [], [], [])
        if sentence is None:
            return checked
        for finding in findings:
            claim, level = _claim(finding, passage, sentence.folded), self._level(finding)
            if level and _is_within(claim, passage, allowed):
                claim, level = vouched(claim, "allow"), None
            elif level in ("fail", "doubt"):
                claim, level = self._decided(claim, level)
            if level == "doubt":
                checked.doubts.append(claim)
            elif level != "off":
                checked.claims.append(self._described(claim, finding, sentence))
                at = len(checked.cells) if claim.ok else 0
                checked.cells[at:at] = finding.decision.cells
        return checked

    def _described(self, claim: Claim, finding: Finding, sentence: Sentence) -> Claim:
        """Add what a person needs in order to read a passing claim's sources."""
        if not claim.ok:
            return claim
        decision = finding.decision
        cited = (one.cell if isinstance(one, Fact) else one for one in decision.cited[:MAX_SOURCES])
        cells = [one for one in (*decision.cells[:1], *cited) if isinstance(one, Cell)]
        sources = (described(s, _cell_of(s, cells), self._evidence) for s in claim.sources)
        language = (sentence.detected and sentence.detected.code) or None
        return copy_with(claim, sources=tuple(sources), language=language)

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
    assertion, rule, decision, _ = finding
    start = assertion.start if decision.start is None else decision.start
    start, end = folded.original(start, assertion.end)
    if isinstance(predicate := assertion.predicate, Cites):
        start, end = predicate.written_at
    text = passage.text[start:end]
    working = predicate.working if isinstance(predicate, Equals) else None
    what = f'"{shown(text)}"'
    if isinstance(predicate, Working):  # a broken one, which has left no text
        working, what = predicate, f'The working "{shown(predicate.text)}"'
        start, text = (end := max(start, end)), ""
    return Claim(
        start=passage.start + start,
        end=passage.start + end,
        text=text,
        kind=assertion.kind,
        verdict=decision.verdict,
        sources=decision.sources,
        reason=None if decision.ok else f"{what} {decision.why}.",
        rule=rule.name,
        working=working.text if working else None,
    )


def _cell_of(source: Source, cells: list[Cell]) -> Cell | None:
    for cell in cells:
        if cell.pointer == source.pointer and cell.provenance[:2] == (
            source.origin,
            source.call_id,
        ):
            start, end = source.span or (0, 0)
            if not (source.span and cell.span) or cell.span[0] <= start <= end <= cell.span[1]:
                return cell
    return None


def _is_within(claim: Claim, passage: Passage, spans: list[Span]) -> bool:
    """Whether these spans cover it, but for spaces and markup between them."""
    places = range(claim.start - passage.start, claim.end - passage.start)
    left = (passage.text[at] for at in places if not any(a <= at < b for a, b in spans))
    return bool(spans and places) and not "".join(left).strip(" *_`")
