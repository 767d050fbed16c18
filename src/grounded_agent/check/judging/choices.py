"""One of a field's few values, such as an order's status."""

import re
from collections.abc import Sequence

from grounded_agent.check.binding.binder import Bound
from grounded_agent.check.binding.clauses import Clause
from grounded_agent.check.evidence import Cell, Evidence
from grounded_agent.check.judging.finding import Finding, stating
from grounded_agent.check.language import Cue
from grounded_agent.check.language.folding import WORD, fold
from grounded_agent.check.language.keys import read_key
from grounded_agent.check.language.stems import stem
from grounded_agent.check.reading.sentence import Span

MAX_CHOICES = 12
_WIDEST_RECORD = 200


def judge_choices(bound: Bound, others: Sequence[Finding], evidence: Evidence) -> list[Finding]:
    found = []
    for (start, end), keys in _choices_said(bound, evidence).items():
        clause = bound.clauses.at(start)
        is_taken = any(other.start < end and start < other.end for other in others)
        if (
            clause.asserts
            and not is_taken
            and not bound.sentence.has(Cue.NOT, clause.thought, start)
        ):
            found.append(_judge(clause, (start, end), keys, evidence))
    return [finding for finding in found if finding]


def _choices_said(bound: Bound, evidence: Evidence) -> dict[Span, set[str]]:
    """With the keys of the fields that have each, in some record or in a schema."""
    sentence = bound.sentence
    said: dict[Span, set[str]] = {}
    for hint in bound.mentions.hints:
        said[hint.start, hint.end] = {key for path in hint.referent.keys for key in path}
    for key, choices in evidence.choices.items():
        for words in filter(None, (WORD.findall(fold(choice)) for choice in choices)):
            for match in re.finditer(rf"\b{'[ _-]'.join(words)}\b", sentence.text):
                said.setdefault(match.span(), set()).add(key)
    return said


def _judge(clause: Clause, span: Span, keys: set[str], evidence: Evidence) -> Finding | None:
    records = clause.subject.records() or evidence.only_records
    cells = [cell for record in records for cell in record.cells[:_WIDEST_RECORD]]
    cell = next((c for c in cells if keys.intersection(c.field.path[-1:]) and c.entry.words), None)
    if cell is None or not _is_said_of_the_subject(clause, span, cell):
        return None
    words = clause.sentence.words_in(*span)
    cells += (c for r in records for part in r.children[:50] for c in part.cells[:_WIDEST_RECORD])
    for other in cells:
        is_initial = other.field is cell.field and other.entry.words == [words[0][0]]  # size M
        if is_initial or set(words) <= set(other.entry.words):
            return Finding(*span, "choice", "supported", [other.source()], cells=[other])
    if len({other.entry for other in cell.field.cells[:1000]}) > MAX_CHOICES:
        return None
    why = f"does not match the data: {stating(cell)}"
    return Finding(*span, "choice", "contradicted", [cell.source()], why, [cell])


def _is_said_of_the_subject(clause: Clause, span: Span, cell: Cell) -> bool:
    """As in "it is delivered", "Status: delivered" and "#123 (delivered)"."""
    sentence, (start, end) = clause.sentence, span
    before = sentence.content(clause.start, start)
    if sentence.nouns_after(end) or clause.has(Cue.OTHER):
        return False
    if before and before[-1] in cell.field.stems:
        return True
    if sentence.leads(Cue.COPULA, start) is None:
        is_alone = not sentence.text[clause.start : start].strip(" (|")
        return (
            is_alone
            and sentence.text[end : clause.end].strip() == ""
            and clause.start > 0
            and sentence.text[clause.start] in "(|"
        )
    # Whatever else the clause begins with, such as "the refund", is what it is said of.
    record = cell.record
    ours = {stem(word) for other in record.cells[:_WIDEST_RECORD] for word in other.entry.words}
    ours |= cell.field.stems | read_key(f"{record.table.name} {record.document.tool}").stems
    has_no_noun = sentence.has(Cue.COPULA, clause.start, clause.start + 12)
    return not before or before[0] in ours or has_no_noun
