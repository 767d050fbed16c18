"""Looking a value up, and telling why a fact with the right value may still not support it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from grounded_agent.check.assertions import Assertion, Equals
from grounded_agent.check.evidence import Cell, Evidence, Fact, Field, Record
from grounded_agent.check.evidence.compare import unit_of
from grounded_agent.check.evidence.document import Document
from grounded_agent.check.evidence.match import Match, Query
from grounded_agent.check.lazy import lazy
from grounded_agent.check.limits import MAX_CELLS, MAX_MATCHES, MAX_ROWS, MAX_SOURCES, SAMPLE
from grounded_agent.check.rules.case import Case, Ledger, Operand
from grounded_agent.check.values import MONEY, NUMERIC, Value

Objection = Literal[
    "minor units",
    "other context",
    "dropped",
    "maybe stale",
    "maybe other field",
    "maybe other record",
    "stale",
    "other record",
    "other field",
    "other unit",
]
"""The mildest comes first."""

_CANDIDATES, _SMALL, _FEW_WORDS = 5, 12, 5
_OTHER_SORTS = {"money": ("count", "score", "id"), "percent": ("count", "money", "id")}


class Search(NamedTuple):
    found: Match | None
    """The best of those to which there is no objection."""
    objections: dict[Objection, Match]
    cells: Sequence[Cell] = ()
    """All that have the value, if they are few."""


class Lookup(Case[Equals]):
    """The case of a value. Several rules need the same searches, so each is made once."""

    def __init__(self, assertion: Assertion[Equals], evidence: Evidence, ledger: Ledger) -> None:
        super().__init__(assertion, evidence, ledger)
        self.value, self.wording = assertion.predicate.value, assertion.wording

    def with_value(self, value: Value, **changes: Any) -> "Lookup":
        """The same case, for another reading of the words."""
        predicate = replace(self.predicate, value=value, also=(), **changes)
        return Lookup(replace(self.assertion, predicate=predicate), self.evidence, self.ledger)

    @lazy
    def _queries(self) -> list[Query]:
        return [Query(value, self.evidence) for value in (self.value, *self.predicate.also)]

    def anywhere(self, documents: Sequence[Document]) -> Iterator[Fact]:
        """The facts with the value in these documents, whatever their place."""
        return (fact for query in self._queries for fact in query.anywhere(documents))

    @lazy
    def in_fields(self) -> Search:
        results = self.evidence.results
        exact = self._search(match for query in self._queries for match in query.in_fields(results))
        if exact.found or self.value.kind not in NUMERIC:
            return exact
        near = self._search(self._queries[0].converted(results))
        return Search(near.found, near.objections | exact.objections, exact.cells or near.cells)

    @lazy
    def in_prose(self) -> Search:
        documents = [*self.evidence.results, *self.evidence.prompts]
        return self._search(match for query in self._queries for match in query.in_prose(documents))

    @lazy
    def said_by_user(self) -> Fact | None:
        return next(self.anywhere(self.evidence.messages), None)

    @lazy
    def asked(self) -> list[Operand]:
        """The values in the question, which are operands as those of the reply are."""
        return [Operand.of(fact) for fact in self.evidence.asked]

    @lazy
    def objections(self) -> dict[Objection, Match]:
        return self.in_prose.objections | self.in_fields.objections

    def _search(self, matches: Iterable[Match]) -> Search:
        fitting: list[Match] = []
        objections: dict[Objection, Match] = {}
        cells: list[Cell] = []
        for match in islice(matches, MAX_MATCHES * 10):
            if self.counts_something_else(match.fact):
                continue
            cells.append(match.fact.cell)
            if objection := self._objection(match):
                objections.setdefault(objection, match)
                continue
            fitting.append(match)
            if len(fitting) == _CANDIDATES:
                cells = []
                break
        best = max(fitting, key=self._fitness) if fitting[1:] else next(iter(fitting), None)
        return Search(best, objections, cells)

    def _fitness(self, match: Match) -> tuple[bool, bool, int]:
        cell = match.fact.cell
        named = len(cell.field.stems & self.wording.clause)
        return match.likeness == "same", self.subject.reaches(cell.record), named

    def _objection(self, match: Match) -> Objection | None:
        fact, likeness = match
        if likeness in ("other unit", "other sign"):
            return "other unit"
        if self.predicate.is_denied:  # "not €59" is true wherever the 59 belongs
            return None
        objections = self._of_record(fact), self._of_field(fact), self._of_age(fact.cell)
        sure = (one for one in objections if one in ("stale", "other record", "other field"))
        mild = next(filter(None, objections), "minor units" if likeness == "scaled" else None)
        return next(sure, mild)

    def counts_something_else(self, fact: Fact) -> bool:
        """In a text, "under 50 words" is no support for €50, nor "two ways" for "2 rooms"."""
        theirs, ours = fact.value, self.value
        if ours.kind == "number" and theirs.kind == "money" and self.wording.after:
            return (
                self.assertion.is_understood and fact.cell.stems.isdisjoint(self.wording.after)
            ) or any(other.unit for other in self.predicate.also)
        if theirs.kind != "number" or ours.kind not in NUMERIC or not fact.cell.is_prose:
            return False
        nouns = fact.nouns
        if not nouns.isdisjoint(self.wording.clause):
            return False
        if ours.unit and nouns:
            return (
                ours.kind == "money"
                or theirs.readings[0] <= _SMALL
                or fact.cell.provenance.origin == "prompt"
            )
        is_counted = theirs.is_spelled and bool(ours.unit or self.wording.after)
        return (
            is_counted
            and theirs.readings[0] <= _SMALL
            and fact.cell.stems.isdisjoint(self.wording.after)
        )

    # The record

    def rules_out(self, record: Record) -> bool:
        if not self.subject.rules_out(record):
            return False
        # "The Zephyr is €39, and the red one €59."
        return not any(
            hint.reaches(record) and any(named.clashes(hint) for named in self.subject)
            for hint in self.assertion.hints
        )

    def _of_record(self, fact: Fact) -> Objection | None:
        cell = fact.cell
        if not self.subject:
            return None
        if cell.is_prose and (objection := self._of_another_sentence(fact)):
            return objection
        if not self.rules_out(cell.record):
            return None
        if cell.is_prose:
            cells = (c for record in self.subject.records() for c in record.cells[:MAX_CELLS])
            has_its_own = any(
                c.is_prose and _are_alike(v, fact.value) for c in cells for v in c.values
            )
        else:
            has_its_own = not (cell.field.is_list and not cell.plain_values) and self._has_its_own(
                cell.field
            )
        is_sure = has_its_own and self.subject.sure.rules_out(cell.record)
        return "other record" if is_sure else "maybe other record"

    def _has_its_own(self, field: Field) -> bool:
        """Whether the subject has a value in this field, which the reply could have given."""
        kind = self.evidence.kind
        fields = (
            f
            for f in self.evidence.fields
            if f.path == field.path and kind(f.table) is kind(field.table)
        )
        return any(self.subject.reaches(c.record) for f in fields for c in f.cells[: 10 * MAX_ROWS])

    def _of_another_sentence(self, fact: Fact) -> Objection | None:
        """The fact's sentence names something else, and the subject's own has a like value."""
        record = fact.cell.record
        if self.subject.reaches(record):
            return None
        theirs = [cell for above in record.lineage() for cell in above.cells[:1] if cell.is_prose]
        for named in self.subject.records():
            ours = [cell for below in (named, *named.children[:SAMPLE]) for cell in below.cells]
            alike = [c for c in ours if any(_are_alike(v, fact.value) for v in c.values)]
            if named.table is not record.table or not alike:
                continue
            names, stems = (
                set().union(*map(part, theirs)) - set().union(*map(part, ours))
                for part in (attrgetter("names"), attrgetter("stems"))
            )
            if not names or not stems.isdisjoint(self.wording.clause):
                return None
            # It is sure only if the two say the same of different things, as rows do.
            is_parallel = any(len(cell.stems ^ fact.cell.stems) <= _FEW_WORDS for cell in alike)
            return "other record" if is_parallel and self.subject.sure else "maybe other record"
        return None

    # The field

    @lazy
    def named_fields(self) -> list[Field]:
        """Those of the value's kind that the nearest words name."""
        wording, by_stem = self.wording, self.evidence.fields_by_stem
        is_counted = self.value.kind == "number"
        for stems in (wording.after, wording.before)[:: 1 if is_counted else -1]:
            named = dict.fromkeys(
                field for stem in sorted(stems) for field in by_stem.get(stem, ())
            )
            if fields := list(filter(self.can_be_named, named)):
                return fields
        return []

    def can_be_named(self, field: Field) -> bool:
        """Small whole numbers are counts, as in "Bags: €50". Others may be money."""
        if self.could_hold(field):
            return True
        numbers = (value.readings[0] for value in field.sample if value.kind in NUMERIC)
        return self.might_hold(field) and any(abs(n) > 20 or n % 1 for n in numbers)

    def could_hold(self, field: Field) -> bool:
        """Whether its name and its values fit the value's kind."""
        value = self.value
        if value.kind in NUMERIC:
            if (value.kind == "money") != field.is_money and (value.unit or self.wording.after):
                return False
            if value.unit and (field.unit or value.unit).dimension != value.unit.dimension:
                return False
        return self._is_alike(field)

    def might_hold(self, field: Field) -> bool:
        """As `could_hold`, but a field whose name says nothing may be money too."""
        if self.value.kind == "money" and field.sort is None and field.unit is None:
            return self._is_alike(field)
        return field.sort != "id" and self.could_hold(field)

    def has_the_unit(self, field: Field) -> bool:
        has_one = field.unit or field.is_money or any(value.unit for value in field.sample)
        return bool(has_one) and self.could_hold(field)

    def _is_alike(self, field: Field) -> bool:
        ours = self.value
        if ours.kind not in NUMERIC:
            return ours.kind in field.kinds
        if "date" in field.kinds or field.kinds.isdisjoint(NUMERIC):  # a Unix time is no number
            return False
        return any(
            theirs.kind in NUMERIC
            and (not (theirs.unit and ours.unit) or theirs.unit.dimension == ours.unit.dimension)
            for theirs in field.sample
        )

    def _of_field(self, fact: Fact) -> Objection | None:
        cell, value, wording, field = fact.cell, self.value, self.wording, fact.cell.field
        if cell.is_prose or (isinstance(cell.raw, str) and cell.raw.count(" ") > 3):
            return self._of_a_note(fact)
        is_named = not field.telling_stems.isdisjoint(wording.clause)
        is_a_ratio = value.kind == "percent" and fact.value.kind == "number"
        is_a_ratio = is_a_ratio and 0 < fact.value.readings[0] < 1
        if fact.value.kind == "number" and value.unit and not (is_named or is_a_ratio):
            unit = unit_of(fact, value.unit)
            is_its_unit = unit is not None and unit.dimension == value.unit.dimension
            if field.sort in _OTHER_SORTS.get(value.kind, ("money", "id")) and (
                value.kind == "money" or not is_its_unit
            ):
                is_sure = (
                    field.sort != "money" or unit_of(fact, MONEY) or not field.key.has("balance")
                )
                return "other field" if is_sure else "maybe other field"
        if self.predicate.is_a_gap and value.unit and self._is_one_side(cell):
            return "other field"
        if not self.assertion.is_understood or value.is_ending:
            return None
        if not self.named_fields:
            counts_a_thing = value.kind == "number" and wording.after and field.is_money
            return "maybe other field" if counts_a_thing and not is_named else None
        return None if self.named_fields == [field] else self._of_a_better_field(cell)

    def _of_a_better_field(self, cell: Cell) -> Objection | None:
        wording, field = self.wording, cell.field
        own, near = field.stems | cell.stems, wording.before | wording.after
        objection: Objection | None = None
        for other in self.named_fields:
            if field.unit and self.value.kind == "quantity" and not other.unit:
                continue
            if (
                self.value.kind == "percent"
                and not (other.unit or _holds_ratios(other))
                and _holds_ratios(field)
            ):
                continue
            for_other = (other.telling_stems & near) - own
            for_own = (own & wording.clause) - other.stems
            if not for_other or (
                for_own
                if self.value.kind == "money"
                else for_own & (field.telling_stems | cell.stems)
            ):
                continue
            if other.table is field.table:
                beside = (c for c in cell.record.cells[:MAX_CELLS] if c.field is other)
                said = {o.fact.cell for o in self.ledger.here[-4:] if o.fact}
                if any(c.raw is not None and c not in said for c in beside):
                    missing = other.telling_stems - wording.clause - field.stems
                    if not missing:
                        return "other field"
                    objection = "maybe other field"
            elif self._is_spoken_of(other) and cell.record.stems.isdisjoint(wording.clause):
                objection = "maybe other field"
        return objection

    def _is_spoken_of(self, field: Field) -> bool:
        if self.subject:
            return any(record.table is field.table for record in self.subject.records())
        return self.value.kind == "number" and not field.stems.isdisjoint(self.wording.after)

    def _is_one_side(self, cell: Cell) -> bool:
        """In "A is €49 more than B", the price of A or of B is no support."""
        named = self.ledger.records[:2]
        is_of_both = len(named) == 2 and named[0].table is named[1].table is cell.field.table
        return is_of_both and cell.field.telling_stems.isdisjoint(self.wording.sentence)

    def _of_a_note(self, fact: Fact) -> Objection | None:
        """A value in a sentence keeps its context, and a bare price is one from a price's field."""
        cell, wording = fact.cell, self.wording
        if self.value.kind == "money" and not self.evidence.telling(wording.before | wording.after):
            others = (
                other for record in cell.record.lineage() for other in record.cells[:MAX_CELLS]
            )
            if any(other.field.is_money and other.field is not cell.field for other in others):
                return "other field"
        if cell.provenance.origin != "prompt" or self.value.kind not in NUMERIC:
            return None
        context = set().union(*(c.stems for above in cell.record.lineage() for c in above.cells))
        if self.evidence.telling(context & wording.sentence):
            return None
        return (
            "other field"
            if self.subject.sure and self.named_fields and self.expected
            else "other context"
        )

    # The time

    def _of_age(self, cell: Cell) -> Objection | None:
        tense = self.assertion.tense
        if (
            tense in ("past", "changing")
            or len(self.evidence.results) < 2
            or self.value.kind == "id"
        ):
            return None
        if self.evidence.replacement(cell):
            return "stale" if tense == "present" and self.assertion.is_stated else "maybe stale"
        return "dropped" if self.evidence.is_dropped(cell.record) else None

    @lazy
    def expected(self) -> list[Cell]:
        """The cells that the clause seems to speak of: what the value should have been."""
        return list(islice(self._expected(), MAX_SOURCES))

    def _expected(self) -> Iterator[Cell]:
        for record in self.records():
            family = [r for r in (record, *record.children[:SAMPLE]) if not self.rules_out(r)]
            cells = [c for member in family for c in member.cells[:MAX_CELLS] if c.raw is not None]
            if self.named_fields:
                cells = [cell for cell in cells if cell.field in self.named_fields]
            else:
                cells = (
                    list(filter(self._has_the_kind, cells)) if self.value.kind != "number" else []
                )
            cells = [cell for cell in cells if not self.evidence.replacement(cell)]
            yield from sorted(cells, key=lambda cell: -len(cell.field.stems & self.wording.clause))

    def _has_the_kind(self, cell: Cell) -> bool:
        kind = self.value.kind
        if cell.is_prose:
            return any(theirs.kind == kind for theirs in cell.values)
        return self.has_the_unit(cell.field) if kind in NUMERIC else self._is_alike(cell.field)


def _holds_ratios(field: Field) -> bool:
    return all(value.kind in NUMERIC and abs(value.readings[0]) <= 1 for value in field.sample)


def _are_alike(one: Value, other: Value) -> bool:
    if one.unit and other.unit:
        return one.unit.dimension == other.unit.dimension
    return one.kind == other.kind
