"""Binding to prose, where sentences differ too much to be each other's rivals as rows are."""

from grounded_agent.check.binding.clauses import Clause
from grounded_agent.check.evidence import Evidence, Fact
from grounded_agent.check.evidence.records import Entry
from grounded_agent.check.language import ENGLISH
from grounded_agent.check.language.stems import stem
from grounded_agent.check.reading.value import Value


def is_in_a_rival_sentence(fact: Fact, clause: Clause, evidence: Evidence) -> bool:
    """The fact's sentence names something else, and the subject's own has a value like it."""
    record, subject = fact.cell.record, clause.subject
    if not record.table.is_prose or not subject or subject.reaches(record):
        return False
    theirs = [c.entry for above in record.lineage() if above.table.is_prose for c in above.cells]
    own = subject.records()
    if record.document.second_hand and record.document.origin == "tool":
        # A curator's own sentences are not among the subject's records.
        if clause.named.is_named_in(record):
            return False
        titles = [referent.cells[0].entry.words for referent in clause.named if referent.cells]
        own += [
            c.record for name in titles for e in evidence.retold.with_words(name) for c in e.cells
        ]
    for named in own:
        ours = [cell.entry for below in (named, *named.children) for cell in below.cells]
        values = (value for entry in ours for value in entry.values)
        if named.table is record.table and any(_are_alike(fact.value, value) for value in values):
            only_theirs = {w for e in theirs for w in e.words} - {w for e in ours for w in e.words}
            said = set(clause.sentence.content(clause.start, clause.end))
            names = {word for entry in theirs for word in _names(entry) & only_theirs}
            return bool(names) and said.isdisjoint(map(stem, only_theirs))
    return False


def _are_alike(one: Value, other: Value) -> bool:
    if one.unit and other.unit:
        return one.unit.dimension == other.unit.dimension
    return one.kind == other.kind


def _names(entry: Entry) -> set[str]:
    """Its words with a capital that are no everyday words, and its long numbers."""
    assert entry.folded
    cased, lower = entry.folded.cased, entry.folded.lower
    return {
        word
        for word in entry.words
        if (cased[lower.find(word)].isupper() and not ENGLISH.is_ordinary(word))
        or (word.isdigit() and len(word) > 3)
    }
