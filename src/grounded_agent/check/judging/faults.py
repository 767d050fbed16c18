"""Why a fact with the right value may still be the wrong one: its record, or its field."""

from collections.abc import Iterator

from grounded_agent.check.evidence import Cell, Evidence, Fact, Field, Record
from grounded_agent.check.evidence.records import Entry
from grounded_agent.check.judging.clauses import Clause
from grounded_agent.check.language import ENGLISH
from grounded_agent.check.language.stems import stem
from grounded_agent.check.reading.value import NUMERIC, Value

# These say what kind a value is, and so cannot tell two fields of that kind apart.
_GENERIC = frozenset(map(stem, "price amount value time date number count day".split()))  # noqa: SIM905
_WORDS_BEFORE = 3
_SAMPLE = 5


class Wording:
    """The words that say which field a value is."""

    def __init__(self, value: Value, clause: Clause, evidence: Evidence) -> None:
        self._value, self._clause, self._evidence = value, clause, evidence
        sentence = clause.sentence
        since = max((v.end for v in clause.values if v.end <= value.start), default=clause.start)
        if since > clause.start:  # the words right after an earlier value are its own
            theirs = sentence.nouns_after(since)
            is_label = ":" in sentence.text[since : value.start]
            since = sentence.ends[theirs[-1]] if theirs and not is_label else since
        until = min((v.start for v in clause.values if v.start >= value.end), default=clause.end)
        after = [at for at in sentence.nouns_after(value.end) if sentence.ends[at] <= until]
        self.after = self._resolved([sentence.stems[at] for at in after])
        self.before = self._resolved(sentence.content(since, value.start)[-_WORDS_BEFORE:])
        if heading := clause.heading:
            self.before |= self._resolved(heading.sentence.content(heading.start, heading.end))
        self.anywhere = self.before | self._resolved(sentence.content(clause.start, clause.end))

    def _resolved(self, stems: list[str]) -> set[str]:
        """A word also names the field that it begins with, as "bedrooms" does `beds`."""
        known = self._evidence.fields_by_stem
        starts = (s[:n] for s in stems if s not in known for n in range(3, len(s) - 3))
        return {*stems, *(start for start in starts if start in known)}

    def named_fields(self) -> list[Field]:
        """Those of the value's kind that the nearest words name."""
        sides = (self.after, self.before) if self._value.kind == "number" else (self.before, self.after)
        for words in sides:
            named = (f for word in words for f in self._evidence.fields_by_stem.get(word, ()))
            if fields := [f for f in dict.fromkeys(named) if self.could_hold(f)]:
                return fields
        return []

    def could_hold(self, field: Field) -> bool:
        value = self._value
        if value.kind == "money" and field.sort != "money":
            return False
        if value.unit and (field.unit or value.unit).dimension != value.unit.dimension:
            return False
        if value.kind != "money" and field.sort == "money" and (value.unit or self.after):
            return False
        return any(self.is_like(cell) for cell in field.cells[:_SAMPLE])

    def may_be(self, field: Field) -> bool:
        """As `could_hold`, but a field whose name says nothing may be money too."""
        if self._value.kind == "money" and field.sort is None and field.unit is None:
            return any(self.is_like(cell) for cell in field.cells[:_SAMPLE])
        return field.sort != "id" and self.could_hold(field)

    def is_like(self, cell: Cell) -> bool:
        """Whether the cell holds a value of this kind and little else."""
        ours = self._value
        for theirs in cell.entry.values[:2]:
            if ours.kind not in NUMERIC:
                if theirs.kind == ours.kind:
                    return True
            elif theirs.kind in NUMERIC and len(cell.entry.words) <= 3:
                is_bare = theirs.end - theirs.start == len(cell.entry.folded.lower if cell.entry.folded else "")
                if theirs.unit and ours.unit:
                    return theirs.unit.dimension == ours.unit.dimension
                return is_bare
        return False

    def names_another_field(self, fact: Fact) -> bool:
        cell, value = fact.cell, self._value
        field = cell.field
        if fact.value.kind == "number" and not cell.record.table.is_prose:
            if value.kind == "money" and field.sort in ("count", "score", "id"):
                return not (field.stems - _GENERIC) & self.anywhere or field.sort == "id"
            if value.unit and value.kind != "money" and field.sort in ("money", "id"):
                return not field.stems & self.anywhere
        own = field.stems | {stem(word) for word in cell.entry.words}
        named = self.named_fields()
        if field in named and len(named) == 1:
            return False
        subject = self._clause.subject
        tables = {record.table for record in subject.records()} if named else set()
        counts = value.kind == "number" and not subject
        for other in named:
            if other.table is field.table or other.table in tables or (counts and other.stems & self.after):
                for_other = (other.stems & (self.after | self.before)) - own - _GENERIC
                for_own = (own & self.anywhere) - other.stems
                if for_other and not for_own - _GENERIC and not (for_own and value.kind == "money"):
                    return True
        return False

    def rivals(self) -> Iterator[Cell]:
        """The cells that the clause seems to speak of: what the value should have been."""
        named = self.named_fields()
        records = self._clause.subject.records()
        for record in records or self._only_records():
            family = [record, *record.children[:_SAMPLE]]
            cells = [c for r in family for c in r.cells[:200] if not self._clause.rules_out(r)]
            fits = [cell for cell in cells if cell.field in named]
            if not named and (self._value.kind not in NUMERIC or self._value.unit):
                fits = [cell for cell in cells if self._is_only_kind(cell)]
            yield from sorted(fits, key=lambda cell: -len(cell.field.stems & self.anywhere))

    def _is_only_kind(self, cell: Cell) -> bool:
        value, field = self._value, cell.field
        if field.table.is_prose:
            return any(theirs.kind == value.kind for theirs in cell.entry.values)
        is_typed = value.kind not in NUMERIC or field.unit or field.sort == "money"
        is_typed = is_typed or any(theirs.unit for theirs in cell.entry.values)
        return bool(is_typed) and self.could_hold(field) and self.is_like(cell)

    def _only_records(self) -> list[Record]:
        return self._evidence.only_records


def is_on_another_record(fact: Fact, clause: Clause) -> bool:
    record = fact.cell.record
    if clause.rules_out(record):
        return True
    return record.table.is_prose and _is_in_a_rival_sentence(fact, clause)


def _is_in_a_rival_sentence(fact: Fact, clause: Clause) -> bool:
    """Its sentence is about something else, and the subject's own has a value like it."""
    record, subject = fact.cell.record, clause.subject
    if not subject or subject.reaches(record):
        return False
    theirs = [cell.entry for above in record.lineage() if above.table.is_prose for cell in above.cells]
    for named in subject.records():
        if named.table is not record.table:
            continue
        ours = [cell.entry for below in (named, *named.children) for cell in below.cells]
        if not any(_are_alike(fact.value, value) for entry in ours for value in entry.values):
            continue
        only_theirs = {w for e in theirs for w in e.words} - {w for e in ours for w in e.words}
        said = clause.sentence.content(clause.start, clause.end)
        is_named = any(_has_name(entry, only_theirs) for entry in theirs)
        return is_named and set(map(stem, only_theirs)).isdisjoint(said)
    return False


def _are_alike(one: Value, other: Value) -> bool:
    if one.unit and other.unit:
        return one.unit.dimension == other.unit.dimension
    return one.kind == other.kind


def _has_name(entry: Entry, among: set[str]) -> bool:
    assert entry.folded
    for word in among.intersection(entry.words) - ENGLISH.everyday:
        written = entry.folded.cased[entry.folded.lower.find(word) :][: len(word)]
        if (written[0].isupper() and not word.endswith("ing")) or (word.isdigit() and len(word) > 3):
            return True
    return False
