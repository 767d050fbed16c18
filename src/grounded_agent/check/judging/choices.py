"""One of a field's few values, such as an order's status."""

import re
from collections.abc import Iterator, Sequence

from grounded_agent.check.evidence import Cell, Evidence
from grounded_agent.check.evidence.keys import read_key
from grounded_agent.check.language.stems import stem
from grounded_agent.check.judging.clauses import Clause, Clauses
from grounded_agent.check.judging.finding import Finding, stating
from grounded_agent.check.judging.subjects import Mention
from grounded_agent.check.language import Cue
from grounded_agent.check.language.folding import WORD, fold
from grounded_agent.check.reading.sentence import Sentence

MAX_CHOICES = 12


def choice_findings(
    sentence: Sentence, hints: Sequence[Mention], clauses: Clauses, evidence: Evidence
) -> Iterator[Finding]:
    """The alternatives come from other records, or from a schema."""
    said: dict[tuple[int, int], set[str]] = {}
    for hint in hints:
        words = sentence.words[slice(*_bounds(sentence, hint))]
        cells = hint.referent.cells[:50]
        if names := {c.field.path[-1] for c in cells if c.field.path and c.entry.words == words}:
            said[hint.start, hint.end] = names
    for name, choices in evidence.choices.items():
        for words in filter(None, (WORD.findall(fold(choice)) for choice in choices)):
            for match in re.finditer(rf"\b{'[ _-]'.join(words)}\b", sentence.text):
                said.setdefault(match.span(), set()).add(name)
    for (start, end), names in said.items():
        clause = clauses.at(start)
        if clause.asserts and not sentence.has(Cue.NOT, clause.thought, start):
            yield from _judge(clause, start, end, names, evidence)


def _bounds(sentence: Sentence, mention: Mention) -> tuple[int, int]:
    words = sentence.between(mention.start, mention.end)
    return words.start, words.stop


def _judge(clause: Clause, start: int, end: int, names: set[str], evidence: Evidence) -> Iterator[Finding]:
    sentence = clause.sentence
    records = clause.subject.records() or evidence.only_records
    cells = [c for r in records for c in r.cells[:200] if c.field.path[-1:] and c.field.path[-1] in names]
    if not cells or not _is_said_of_the_subject(clause, start, end, cells[0]):
        return
    words = WORD.findall(sentence.text[start:end])
    every = (c for r in records for below in (r, *r.children[:50]) for c in below.cells[:200])
    for cell in every:
        is_initial = cell.field.path[-1:] == cells[0].field.path[-1:] and cell.entry.words == [words[0][0]]
        if is_initial or set(words) <= set(cell.entry.words):
            yield Finding(start, end, "choice", "supported", [cell.source()], cells=[cell])
            return
    cell = cells[0]
    is_few = len({other.entry for other in cell.field.cells[:1000]}) <= MAX_CHOICES
    if is_few and cell.entry.words:
        yield Finding(start, end, "choice", "contradicted", [cell.source()], f"is not so: {stating(cell)}", [cell])


def _is_said_of_the_subject(clause: Clause, start: int, end: int, cell: Cell) -> bool:
    """As in "it is delivered", "Status: delivered" and "#123 (delivered)"."""
    sentence = clause.sentence
    before = sentence.content(clause.start, start)
    if sentence.nouns_after(end) or clause.has(Cue.OTHER):
        return False
    if before and before[-1] in cell.field.stems:
        return True
    if sentence.leads(Cue.COPULA, start) is not None:
        # Whatever else the clause names, such as "the refund", may be what it is said of.
        ours = {stem(word) for other in cell.record.cells[:200] for word in other.entry.words}
        ours |= cell.field.stems | read_key(f"{cell.field.table.name} {cell.record.document.tool}").stems
        return not before or before[0] in ours or sentence.has(Cue.COPULA, clause.start, clause.start + 12)
    return not sentence.text[clause.start : start].strip(" (|") and not sentence.text[end : clause.end].strip()
