"""The words that say which field a value is: "rated 4.6", "3 bedrooms", a column's heading."""

from collections.abc import Iterator
from functools import cached_property

from grounded_agent.check.binding.clauses import Clause
from grounded_agent.check.evidence import Cell, Evidence, Fact, Field
from grounded_agent.check.language import ENGLISH
from grounded_agent.check.language.stems import stem
from grounded_agent.check.reading.value import NUMERIC, Value

# These say what kind a value is, and so cannot tell two fields of that kind apart.
_GENERIC = frozenset(
    map(stem, ["price", "amount", "value", "time", "date", "number", "count", "day"])
)
_LARGEST_COUNT = 20
_ONLY = frozenset(map(stem, ["currently", "today", "priced"]))
_NOT_MONEY = ("count", "score", "id")
_WORDS_BEFORE, _SAMPLE, _WIDEST_RECORD = 3, 5, 200


class Wording:
    def __init__(self, value: Value, clause: Clause, evidence: Evidence) -> None:
        self._value, self._clause, self._evidence = value, clause, evidence
        sentence = clause.sentence
        last, until = None, clause.end
        for other in clause.values:
            if not other.is_ordinal and other.end <= value.start:
                last = other
            elif not other.is_ordinal and other.start >= value.end:
                until = min(until, other.start)
        since = last.end if last else clause.start
        is_a_name = last and (last.kind == "id" or clause.is_named_by(last))  # "LK412 departs"
        theirs = sentence.nouns_after(since) if last and not is_a_name else []
        if theirs and ":" not in sentence.text[since : value.start]:
            since = sentence.ends[theirs[-1]]  # the words right after an earlier value are its own
        after = [at for at in sentence.nouns_after(value.end) if sentence.ends[at] <= until]
        self.after = self._with_beginnings([sentence.stems[at] for at in after])
        self.before = self._with_beginnings(sentence.content(since, value.start)[-_WORDS_BEFORE:])
        if heading := clause.heading:
            self.before |= set(heading.sentence.content(heading.start, heading.end))
        for place in () if value.is_ordinal else clause.values:
            if place.is_ordinal and value.end <= place.start < until:
                nouns = {sentence.stems[at] for at in sentence.nouns_after(place.end)}
                self.after |= {str(place.readings[0]), *nouns}  # "2 in the 3rd quarter": `quarter3`

    @cached_property
    def anywhere(self) -> set[str]:
        clause = self._clause
        in_clause = self._with_beginnings(clause.sentence.content(clause.start, clause.end))
        return self.before | self.after | in_clause

    def _with_beginnings(self, stems: list[str]) -> set[str]:
        """A word also names the field that it begins with, as "bedrooms" does `beds`."""
        known, found = self._evidence.fields_by_stem, set(stems)
        for word in stems:
            if len(word) > 6 and word not in known:
                found.update(known.keys() & (word[:n] for n in range(3, min(len(word), 20) - 3)))
        return found

    @cached_property
    def named_fields(self) -> list[Field]:
        """Those of the value's kind that the nearest words name."""
        is_counted = self._value.kind == "number"
        for words in (self.after, self.before) if is_counted else (self.before, self.after):
            named = (f for w in sorted(words) for f in self._evidence.fields_by_stem.get(w, ()))
            if fields := [field for field in dict.fromkeys(named) if self._can_be_named(field)]:
                return fields
        return []

    def _can_be_named(self, field: Field) -> bool:
        """Small whole numbers are counts, as in "Bags: €50". Others may be money."""
        if self.could_hold(field):
            return True
        held = (value for cell in field.cells[:_SAMPLE] for value in cell.entry.values[:1])
        numbers = (value.readings[0] for value in held if value.kind in NUMERIC)
        return self.might_hold(field) and any(abs(n) > _LARGEST_COUNT or n % 1 for n in numbers)

    def could_hold(self, field: Field) -> bool:
        """Whether its name and its values fit the claim's kind."""
        value = self._value
        if (value.kind == "money") != (field.sort == "money") and (value.unit or self.after):
            return False
        if value.unit and (field.unit or value.unit).dimension != value.unit.dimension:
            return False
        return any(map(self._is_like, field.cells[:_SAMPLE]))

    def has_the_unit(self, field: Field) -> bool:
        units = (value.unit for cell in field.cells[:_SAMPLE] for value in cell.entry.values[:1])
        return bool(field.unit or field.sort == "money" or any(units)) and self.could_hold(field)

    def might_hold(self, field: Field) -> bool:
        """As `could_hold`, but a field whose name says nothing may be money too."""
        if self._value.kind == "money" and field.sort is None and field.unit is None:
            return any(map(self._is_like, field.cells[:_SAMPLE]))
        return field.sort != "id" and self.could_hold(field)

    def _is_like(self, cell: Cell) -> bool:
        """Whether the cell holds a value of this kind, and little else."""
        ours, entry = self._value, cell.entry
        if ours.kind not in NUMERIC:
            return any(theirs.kind == ours.kind for theirs in entry.values[:2])
        if not entry.values or entry.values[0].kind not in NUMERIC or len(entry.words) > 3:
            return False
        theirs = entry.values[0]
        if theirs.unit and ours.unit:
            return theirs.unit.dimension == ours.unit.dimension
        return entry.folded is None or theirs.end - theirs.start == len(entry.folded.lower)

    def names_another_field(self, fact: Fact) -> bool:
        cell, value, field = fact.cell, self._value, fact.cell.field
        if fact.value.kind == "number" and value.unit and not field.table.is_prose:
            other_sorts = _NOT_MONEY if value.kind == "money" else ("money", "id")
            if field.sort in other_sorts:
                return not (field.stems - _GENERIC) & self.anywhere
        if not self.named_fields:
            return field.sort == "money" and value.kind == "number" and self._counts_a_thing(field)
        if self.named_fields == [field]:
            return False
        own = field.stems | set(map(stem, cell.entry.words[:_WIDEST_RECORD]))
        for other in self.named_fields:
            for_other = (other.stems & (self.after | self.before)) - own - _GENERIC
            for_own = (own & self.anywhere) - other.stems
            is_preferred = for_other and not (
                for_own - _GENERIC if value.kind != "money" else for_own
            )
            if is_preferred and (other.table is field.table or self._is_spoken_of(other)):
                return True
        return False

    def _counts_a_thing(self, field: Field) -> bool:
        """As in "79 decibels". In another language the noun may be a currency that we lack."""
        sentence = self._clause.sentence
        nouns = [sentence.words[at] for at in sentence.nouns_after(self._value.end)[:1]]
        is_plural = bool(nouns) and nouns[0].endswith("s") and nouns[0] not in ENGLISH.everyday
        return sentence.language is ENGLISH and is_plural and not field.stems & self.anywhere

    def passes_over_a_field(self, fact: Fact) -> bool:
        """Whether a bare price is from a note, though the note's record has a field for prices."""
        cell, clause = fact.cell, self._clause
        if self._value.kind != "money" or (
            len(cell.entry.words) < 5 and not cell.field.table.is_prose
        ):
            return False
        names = {
            word for name in clause.own for word in clause.sentence.content(name.start, name.end)
        }
        money = set(clause.sentence.content(self._value.start, self._value.end))
        if (self.before | self.after) - names - money - _GENERIC - _ONLY:
            return False
        others = (
            other for record in cell.record.lineage() for other in record.cells[:_WIDEST_RECORD]
        )
        return any(
            other.field.sort == "money" and other.field is not cell.field for other in others
        )

    def _is_spoken_of(self, field: Field) -> bool:
        if subject := self._clause.subject:
            return any(record.table is field.table for record in subject.records())
        return self._value.kind == "number" and bool(field.stems & self.after)

    def rivals(self) -> Iterator[Cell]:
        """The cells that the clause seems to speak of: what the value should have been."""
        value, clause = self._value, self._clause
        for record in clause.subject.records() or self._evidence.only_records:
            family = [r for r in (record, *record.children[:_SAMPLE]) if not clause.rules_out(r)]
            cells = [cell for member in family for cell in member.cells[:_WIDEST_RECORD]]
            if self.named_fields:
                cells = [cell for cell in cells if cell.field in self.named_fields]
            else:
                cells = list(filter(self._has_the_kind, cells)) if value.kind != "number" else []
            yield from sorted(cells, key=lambda cell: -len(cell.field.stems & self.anywhere))

    def _has_the_kind(self, cell: Cell) -> bool:
        kind = self._value.kind
        if cell.field.table.is_prose:
            return any(theirs.kind == kind for theirs in cell.entry.values)
        return self.has_the_unit(cell.field) if kind in NUMERIC else self._is_like(cell)
