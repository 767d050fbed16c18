"""Verdicts on the data's own names, and on ids that stand with another record's name."""

from collections.abc import Iterator

from grounded_agent.check.binding.binder import Bound
from grounded_agent.check.binding.clauses import Clause
from grounded_agent.check.binding.subjects import Mention
from grounded_agent.check.judging.finding import Finding, described, stating
from grounded_agent.types.claims import Kind


def judge_names(bound: Bound) -> Iterator[Finding]:
    for mention in bound.anchors:
        is_name = mention in bound.mentions.names
        if is_name or mention in bound.misfits:
            clause = bound.clauses.at(mention.start)
            yield _judge(mention, clause, "name" if is_name else "id", mention in bound.misfits)
    for number in bound.mentions.misnumbered:
        cell = number.referent.cells[0]
        why = f"does not match the data: {stating(cell)}"
        yield Finding(
            number.start, number.end, "number", "contradicted", [cell.source()], why, [cell]
        )


def _judge(mention: Mention, clause: Clause, kind: Kind, is_misfit: bool) -> Finding:
    cells, subject = mention.referent.cells, clause.subject
    cell = next((cell for cell in cells[:50] if not subject.rules_out(cell.record)), cells[0])
    folded, text = cell.entry.folded, clause.sentence.text[mention.start : mention.end]
    at = folded.lower.find(text) if folded and cell.record.table.is_prose else -1
    sources = [cell.source((at, at + len(text)) if at >= 0 else None)]
    if not is_misfit:
        return Finding(mention.start, mention.end, kind, "supported", sources, cells=[cell])
    right = [c for record in subject.records()[:1] for c in record.cells if c.field is cell.field]
    why = "is not on the same record as the other names here"
    why = f"is {described(cell)}; {stating(right[0])}" if right else why
    return Finding(mention.start, mention.end, kind, "misattributed", sources, why, right)
