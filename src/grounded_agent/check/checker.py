"""The check, a passage at a time: read it, find its subjects, and judge each value."""

from typing import NamedTuple

from grounded_agent.check.evidence import Cell, Evidence
from grounded_agent.check.evidence.limits import MAX_CHARS, too_long
from grounded_agent.check.judging.finding import Finding, shown
from grounded_agent.check.pipeline import Pipeline
from grounded_agent.check.reading.passages import Passage, Splitter
from grounded_agent.check.reading.sentence import Sentence
from grounded_agent.types.claims import Claim


class Checked(NamedTuple):
    """A passage, with claims whose positions count from the start of the whole text."""

    text: str
    claims: list[Claim]
    cells: list[Cell]
    """What it spoke of, or meant to."""


class Checker:
    """Feed it a reply in any pieces. The claims are those that `verify` finds in the whole."""

    def __init__(self, evidence: Evidence) -> None:
        self._splitter = Splitter()
        self._pipeline = Pipeline(evidence)
        self._length = 0

    def feed(self, chunk: str, *, last: bool = False) -> list[Checked]:
        """The passages that this chunk completes. With `last`, the rest too."""
        self._length += len(chunk)
        if self._length > MAX_CHARS:
            raise too_long("The reply")
        return [self.check(passage) for passage in self._splitter.feed(chunk, last=last)]

    def check(self, passage: Passage) -> Checked:
        """For a caller that cuts the passages itself."""
        read = self._pipeline.run(passage)
        if read is None:
            return Checked(passage.text, [], [])
        sentence, findings = read
        claims = [_claim(finding, sentence) for finding in findings]
        cells = [cell for finding in findings for cell in finding.cells]
        return Checked(passage.text, claims, cells)


def _claim(finding: Finding, sentence: Sentence) -> Claim:
    start, end = sentence.folded.original(finding.start, finding.end)
    passage = sentence.passage
    text = passage.text[start:end]
    return Claim(
        start=passage.start + start,
        end=passage.start + end,
        text=text,
        kind=finding.kind,
        verdict=finding.verdict,
        sources=tuple(finding.sources),
        reason=None if finding.ok else f'"{shown(text)}" {finding.why}.',
    )
