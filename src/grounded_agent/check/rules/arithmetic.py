"""Rules on numbers that are worked out. Each needs a word for its operation.

Among enough numbers, almost any number is some pair's sum. So the operands are only the latest
values of the reply and of the question, the fields of records that it has named, and columns.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, combinations, groupby, permutations
from typing import NamedTuple

from grounded_agent.check.assertions import Operation
from grounded_agent.check.evidence import Cell, Fact, Field, Record
from grounded_agent.check.evidence.compare import amounts
from grounded_agent.check.lazy import lazy
from grounded_agent.check.limits import MAX_CELLS, MAX_ROWS, MAX_SOURCES
from grounded_agent.check.rules.case import Citable, Decision, Operand
from grounded_agent.check.rules.counts import groups_named, groups_unnamed
from grounded_agent.check.rules.lookup import Lookup
from grounded_agent.check.values import NUMERIC, Unit, Value

RECENT, _LONGEST_SUM, _FEW_RECORDS = 12, 40, 4
LARGEST_OPERAND, _LARGEST_COUNT = 1e15, 100_000
_EXACT = 1e-6


class Term(NamedTuple):
    number: float
    cited: Sequence[Citable]
    is_quotient: bool = False
    """It may have more places than anyone would write."""

    def times(self, other: "Term") -> "Term":
        is_long = (
            self.is_quotient or other.is_quotient or bool(self.number % 1 and other.number % 1)
        )
        return Term(self.number * other.number, [*self.cited, *other.cited], is_long)

    def over(self, other: "Term") -> "Term":
        return Term(
            self.number / other.number if other.number else 0, [*self.cited, *other.cited], True
        )

    def minus(self, other: "Term") -> "Term":
        return Term(self.number - other.number, [*self.cited, *other.cited])


def total(terms: Sequence[Term]) -> Term:
    cited = [one for term in terms[:MAX_SOURCES] for one in term.cited]
    return Term(sum(term.number for term in terms), cited, any(term.is_quotient for term in terms))


def first_equal(case: Lookup, terms: Iterable[Term]) -> Decision | None:
    """The first of these results that the value is, to the precision that it shows."""
    value = case.value
    numbers, slack = [abs(number) for number in value.readings], value.tolerance + _EXACT
    # An amount may be given in whole units, if little is lost.
    is_rounded = value.is_rough or value.step > 1 or (value.step == 1 and numbers[0] >= 1000)
    for term in terms:
        allowed = slack if is_rounded or term.is_quotient else _EXACT
        for number in numbers:
            if abs(abs(term.number) - number) <= allowed and term.cited:
                return Decision("derived", term.cited, is_worked_out=True)
    return None


class Operands:
    """The numbers that a value may be worked out from, in its unit."""

    def __init__(self, case: Lookup, *, is_scaled: bool = False) -> None:
        """With `is_scaled`, the data's whole numbers count as minor units."""
        self.case, self._value, self._is_scaled = case, case.value, is_scaled
        self.all = [*case.asked, *case.ledger.operands]

    @lazy
    def said(self) -> list[Term]:
        """Those of the question and the reply that can be added to the value."""
        return self.terms(self.all)[-_LONGEST_SUM:]

    @lazy
    def recent(self) -> list[Term]:
        return distinct(self.said)[-RECENT:]

    def terms(self, operands: Iterable[Operand]) -> list[Term]:
        ours, found = self._value, []
        for value, cited, _, _ in operands:
            if value.kind not in NUMERIC or abs(value.readings[0]) > LARGEST_OPERAND:
                continue
            number = abs(value.readings[0]) if ours.kind == "money" else value.readings[0]
            if ours.unit and value.unit:
                if ours.unit.dimension == value.unit.dimension:
                    found.append(Term(value.unit.convert(number, ours.unit), cited))
            elif (
                value.kind == "percent" and ours.kind == "number" and self.case.wording.after
            ) or (
                value.kind in ("number", "quantity")
                and (ours.kind != "money" or (value.step < 1 and not value.unit))
            ):
                found.append(Term(number, cited))
        return found

    @lazy
    def factors(self) -> list[Term]:
        """The latest counts and quantities."""
        counts = (o for o in self.all if o.value.kind in ("number", "quantity"))
        found = [Term(o.value.readings[0], o.cited) for o in counts]
        return distinct([term for term in found if 0 < term.number <= _LARGEST_COUNT])[
            -RECENT // 2 :
        ]

    def held(self, cell: Cell, unit: Unit | None) -> Term | None:
        """The cell's number, if it has just one, in this unit."""
        values = cell.plain_values
        if len(values) != 1 or values[0].kind not in NUMERIC:
            return None
        fact = Fact(values[0], cell)
        found = [n for n, like in amounts(unit, fact) if (like == "scaled") == self._is_scaled]
        return Term(found[-1 if unit is None else 0], [fact]) if found else None

    def of_cells(self, cells: Iterable[Cell]) -> list[Term]:
        return [term for cell in cells if (term := self.held(cell, self._value.unit))]

    @lazy
    def fields(self) -> list[Field]:
        return list(filter(self.case.can_be_named, self.case.evidence.fields))

    @lazy
    def records(self) -> list[Record]:
        """The subject's, those that the reply has named, and those that need no name."""
        case = self.case
        named = [*case.subject.records()[:_FEW_RECORDS], *case.ledger.records]
        return list(dict.fromkeys([*named, *case.evidence.only_records[:_FEW_RECORDS]]))

    def cells_of(self, record: Record) -> list[Cell]:
        fields = set(self.fields)
        return [cell for cell in record.cells[:MAX_CELLS] if cell.field in fields]

    @lazy
    def columns(self) -> list[list[Cell]]:
        """The cells of each field in each list, and in all the lists of its kind."""
        by_kind: dict[object, list[Cell]] = {}
        found: list[list[Cell]] = []
        for field in self.fields:
            cells = field.cells[:MAX_ROWS]
            found += (list(group) for _, group in groupby(cells, _list_of))
            by_kind.setdefault((self.case.evidence.kind(field.table), field.path), []).extend(cells)
        found += (
            cells for cells in by_kind.values() if _list_of(cells[0]) is not _list_of(cells[-1])
        )
        return [cells for cells in found[:MAX_CELLS] if len(cells) > 1]

    def totals(self, columns: Iterable[list[Cell]]) -> Iterator[Term]:
        for cells in columns:
            if terms := self.of_cells(cells):
                yield total(terms)
                out = [term for term in terms if term.number < 0]
                came_in = [term for term in terms if term.number > 0]
                yield from (total(part) for part in (out, came_in) if out and part[1:])

    def in_groups(
        self, groups: Callable[[list[Record]], Iterable[list[Record]]]
    ) -> Iterator[list[Cell]]:
        for cells in self.columns:
            by_row = {cell.record: cell for cell in cells}
            yield from ([by_row[row] for row in rows] for rows in groups(list(by_row)) if rows[1:])


def is_telling(value: Value) -> bool:
    """Whether it has enough digits that a result is seldom equal to it by chance."""
    digits = f"{min(abs(value.readings[0]), LARGEST_OPERAND):.2f}".replace(".", "").strip("0")
    return value.step < 1 or len(digits) > 2


def _list_of(cell: Cell) -> Record | None:
    return cell.record if cell.field.is_list else cell.record.parent


def distinct(terms: Sequence[Term]) -> list[Term]:
    """Each number once, in its last place."""
    return list({term.number: term for term in reversed(terms)}.values())[::-1]


def _sums(operands: Operands) -> Iterator[Term]:
    case, operations = operands.case, operands.case.predicate.operations
    if case.value.kind != "percent" and not operations & Operation.SUM:
        yield from operands.totals(_of_several_rows(operands))
    if case.value.kind == "money":
        yield from operands.totals(_breakdowns(operands))
    if not operations & (Operation.SUM | Operation.PRODUCT):
        return
    said, recent = operands.said, operands.recent
    yield from _runs(said)
    yield from map(total, combinations(recent, 2))
    if case.value.step < 1:  # with cents, chance hits are rare
        yield from map(total, combinations(recent, 3))
    yield from _runs(_lines(operands))
    if len(said) > 1:  # "(€130 + €187) for each of 3"
        latest = [said[-2].minus(said[-1]), *(total(said[-length:]) for length in (2, 3, 4))]
        yield from (part.times(count) for part in latest for count in operands.factors[-2:])
    if operations & Operation.SUM:
        columns = (c for c in operands.columns if not _has_other_rows(case, c))
        for whole in operands.totals(columns):
            yield whole
            yield from (whole.times(count) for count in operands.factors[-2:])
        yield from operands.totals(operands.in_groups(lambda rows: groups_named(case, rows)))
        for record in operands.records[:_FEW_RECORDS]:
            cells = operands.cells_of(record)
            if len(cells) > _FEW_RECORDS:
                cells = [
                    c for c in cells if not c.field.key.stems.isdisjoint(case.wording.sentence)
                ]
            if len(own := operands.of_cells(cells)) <= _FEW_RECORDS:
                yield from map(total, chain(combinations(own, 2), combinations(own, 3)))
                yield from (
                    total([term, other])
                    for term in own
                    for other in recent[-2:]
                    if term.number != other.number
                )


def _has_other_rows(case: Lookup, cells: list[Cell]) -> bool:
    """In "you spent €206 at Shell", the total of all shops is no support."""
    if any(operand.value.kind == case.value.kind for operand in case.ledger.here):
        return False  # "€45 of the €206"
    rules_out = case.subject.sure.rules_out
    is_of_some = case.assertion.names_its_subject and not all(rules_out(c.record) for c in cells)
    return is_of_some and any(rules_out(cell.record) for cell in cells)


def _of_several_rows(operands: Operands) -> Iterator[list[Cell]]:
    """One amount that is said of several rows is their total, with no word for it."""
    case = operands.case

    for cells in operands.columns:
        field = cells[0].field
        is_a_price = case.value.kind == "money" and case.predicate.is_predicate and not case.subject
        is_meant = field in case.named_fields or (case.value.unit and case.has_the_unit(field))
        is_meant = is_meant and not is_a_price
        if is_meant or (case.value.kind == "money" and field.table.parent):
            meant = [cell for cell in cells if not case.subject.rules_out(cell.record)]
            is_all = len(meant) == len(cells)
            is_a_group = len({cell.record for named in case.subject for cell in named.cells}) > len(
                list(case.subject)
            )
            yield from [meant] if meant[1:] and (is_all or is_a_group) else ()


def _breakdowns(operands: Operands) -> Iterator[list[Cell]]:
    """The amounts in an object that the clause names, such as a payment's principal and fees."""
    for record in operands.records[:_FEW_RECORDS]:
        for path, group in groupby(record.cells[:MAX_CELLS], lambda cell: cell.field.path[:-1]):
            cells = list(group)
            stems = cells[0].field.stems - cells[0].field.key.stems
            is_named = path and not stems.isdisjoint(operands.case.wording.before)
            if is_named and cells[1:] and len(operands.of_cells(cells)) == len(cells):
                yield cells


def _runs(said: Sequence[Term]) -> Iterator[Term]:
    """Sums of values that follow each other up to about here, as the lines of a bill do."""
    for end in range(len(said), max(1, len(said) - 4), -1):
        for start in range(end - 1):
            yield total(said[start:end])


def _lines(operands: Operands) -> list[Term]:
    """For lines such as "2 at €39": each price, times the count before it."""
    lines, count = [], None
    for operand in operands.all[-_LONGEST_SUM:]:
        if operand.value.kind == "number":
            count = Term(min(operand.value.readings[0], LARGEST_OPERAND), operand.cited)
            continue
        for term in operands.terms([operand]):
            lines.append(term.times(count) if count else term)
            count = None
    return lines


def _differences(operands: Operands) -> Iterator[Term]:
    case = operands.case
    if not case.predicate.operations & Operation.DIFFERENCE:
        return
    yield from (one.minus(other) for one, other in combinations(operands.recent, 2))
    said = operands.said
    if len(said) > 2:  # what is left of the first, after the others
        for start in range(max(0, len(said) - 6), len(said) - 2):
            yield said[start].minus(total(said[start + 1 :]))
    # One side may be unsaid, if the reply has named the record that holds it.
    cells = [cell for record in operands.records for cell in operands.cells_of(record)]
    held = distinct(operands.of_cells(cells))[: 2 * RECENT]
    lists = case.evidence.listings[:3] if case.value.kind == "number" else []
    counts = [Term(listing.size, [listing]) for listing in lists]  # "25 more", past those listed
    wholes = list(operands.totals(operands.columns[:_FEW_RECORDS]))
    for one in said[-3:]:
        source = one.cited[0] if len(one.cited) == 1 else None
        if isinstance(source, Fact) and source.cell.provenance.origin == "tool":
            beside = _beside(source.cell, cells, operands)
            yield from (one.minus(other) for other in [*beside, *wholes, *counts])
        else:
            yield from (one.minus(other) for other in [*held, *wholes, *counts])
    if not case.predicate.near & Operation.DIFFERENCE and not case.value.step < 1:
        return
    if is_telling(case.value) and len(held) <= RECENT:
        yield from (one.minus(other) for one, other in combinations(held + wholes, 2))
    # Or both: one field of two records, or two fields that stand together.
    by_field: dict[object, list[Cell]] = {}
    for cell in cells if len(case.ledger.records) <= _FEW_RECORDS else ():
        by_field.setdefault(cell.field.path, []).append(cell)
    groups = [*by_field.values(), *(c for c in operands.columns if len(c) <= 3)]
    records = operands.records[:_FEW_RECORDS]
    if is_telling(case.value) and not case.subject:
        records += (
            cell.record for column in operands.columns if len(column) <= 3 for cell in column
        )
    for record in list(dict.fromkeys(records))[:RECENT]:
        own = operands.cells_of(record)
        together = [list(same) for _, same in groupby(own, lambda cell: cell.field.path[:-1])]
        together.append([cell for cell in own if cell.field in case.named_fields])
        groups += (group for group in together if len(group) <= _FEW_RECORDS)
    for group in groups:
        yield from (a.minus(b) for a, b in combinations(operands.of_cells(group[:RECENT]), 2))


def _beside(cell: Cell, named: list[Cell], operands: Operands) -> list[Term]:
    """What a value may be compared with: the rest of its sentence or record, and its like."""
    if cell.is_prose:
        return operands.terms(Operand.of(Fact(value, cell)) for value in cell.values[:RECENT])
    record, title = cell.record, cell.record.title
    twins = (
        c
        for c in cell.field.cells[:MAX_CELLS]
        if title and any(o.raw == title.raw for o in c.record.cells[:RECENT])
    )
    like = (
        c
        for c in named
        if c.field.path[-1:] == cell.field.path[-1:]
        or (c.field.is_money and c.field.table is not cell.field.table)
    )
    return operands.of_cells([*operands.cells_of(record), *like, *twins])[: 2 * RECENT]


def _products(operands: Operands) -> Iterator[Term]:
    case, operations = operands.case, operands.case.predicate.operations
    if case.value.kind == "percent":
        return
    if operations & Operation.PER_PERIOD:
        for periods in (Term(12, ()), Term(52, ())):
            yield from (
                by(periods) for term in operands.recent[-2:] for by in (term.times, term.over)
            )
    is_named = operations & (
        Operation.PER_PERIOD
        | Operation.SUM
        | Operation.DIFFERENCE
        | Operation.PRODUCT
        | Operation.MEAN
    )
    here = case.ledger.here
    # "3 nights at €189: €567"
    before = [o for o in here if o.value.kind != "money" and o.place[1] < case.value.start]
    for each in operands.terms(o for o in here if o.value.kind == "money")[-2:]:
        yield from (
            each.times(Term(o.value.readings[0], o.cited)) for o in before[-1:] if _is_a_count(o)
        )
    rates = [o for o in (operands.all if is_named else here) if o.value.kind == "percent"][-3:]
    prices = operands.of_cells(case.expected[:3]) if case.value.kind == "money" else []
    for term in (*operands.recent, *prices) if is_named or rates else ():
        for count in operands.factors if is_named and term not in prices else ():
            if count.cited is not term.cited:
                yield term.times(count)
            if operations & (Operation.PRODUCT | Operation.MEAN | Operation.PER_PERIOD):
                yield term.over(count)
        for rate in rates:
            share = rate.value.readings[0] / 100
            yield from (
                term.times(Term(n, rate.cited, True)) for n in (share, 1 - share, 1 + share)
            )
    if operations & Operation.PRODUCT:
        yield from (
            term.times(a).times(b)
            for term in operands.recent[-2:]
            for a, b in combinations(operands.factors[-4:], 2)
        )
        # "€18 each", for as many as the data has
        sizes = [Term(x.size, [x]) for x in case.evidence.listings[:RECENT] if 1 < x.size < 10]
        cells = (
            c
            for record in operands.records
            for c in record.cells[:MAX_CELLS]
            if c.field.sort == "count"
        )
        sizes += [t for cell in cells if (t := operands.held(cell, None))][:_FEW_RECORDS]
        yield from (term.times(size) for term in operands.recent[-1:] for size in sizes)
    # "Three Halos cost €267": a count of the user's or the reply's, but not a field's stock.
    for operand in operands.all[-RECENT:] if prices else ():
        is_theirs = any(
            isinstance(c, Fact) and c.cell.provenance.origin != "tool" for c in operand.cited
        )
        if _is_a_count(operand) and (
            (is_theirs or operand.is_worked_out) if operand in here else is_theirs and is_named
        ):
            yield from (
                price.times(Term(operand.value.readings[0], operand.cited)) for price in prices
            )
    for record in (
        operands.records[:_FEW_RECORDS] if is_named and case.value.kind == "money" else ()
    ):
        counts = [
            t
            for c in record.cells[:MAX_CELLS]
            if c.field.sort == "count" and (t := operands.held(c, None))
        ]
        own = operands.of_cells(operands.cells_of(record))[:_FEW_RECORDS]
        yield from (price.times(count) for price in own for count in counts[:2])
        if operations & Operation.PRODUCT:
            parts = (
                [Term(len(record.children), own[0].cited)] if own and record.children[1:] else []
            )
            yield from (price.over(count) for price in own for count in [*counts[:2], *parts])


def _is_a_count(operand: Operand) -> bool:
    value = operand.value
    return value.kind in ("number", "quantity") and 0 <= value.readings[0] < _LARGEST_COUNT


def _means(operands: Operands) -> Iterator[Term]:
    case = operands.case
    if not case.predicate.operations & Operation.MEAN:
        return
    for length in range(2, len(operands.said) + 1):
        yield total(operands.said[-length:]).over(Term(length, ()))
    for cells in chain(operands.columns, operands.in_groups(lambda rows: groups_named(case, rows))):
        is_of_one = case.subject.sure and any(case.rules_out(cell.record) for cell in cells)
        if not is_of_one and (terms := operands.of_cells(cells)):  # "its average rating" is a field
            yield total(terms).over(Term(len(terms), ()))


def _percents(operands: Operands) -> Iterator[Term]:
    """A share, or a change on the base that its direction implies. The sign names both."""
    case, operations = operands.case, operands.case.predicate.operations
    if case.value.kind != "percent":
        return
    rises, falls = bool(operations & Operation.RISE), bool(operations & Operation.FALL)
    for part, whole in _pairs(operands):
        change = part.minus(whole)
        is_rise = abs(part.number) > abs(whole.number)
        if (rises, falls) != (not is_rise, is_rise) and (
            rises or falls or operations & Operation.DIFFERENCE
        ):
            yield change.over(whole).times(Term(100, ()))
        if not is_rise or whole.number * 2 > part.number:
            yield part.over(whole).times(Term(100, ()))


def _pairs(operands: Operands) -> Iterator[tuple[Term, Term]]:
    """Of like amounts, in both orders: two that were said, or one and the field beside it."""
    said = [o for o in operands.all if o.value.kind in NUMERIC - {"percent"}][-RECENT // 2 :]
    said = [o for o in said if abs(o.value.readings[0]) < LARGEST_OPERAND]
    for one, other in permutations(said, 2):
        if _are_alike(one.value, other.value):
            number = other.value.readings[0]
            if one.value.unit and other.value.unit:
                number = other.value.unit.convert(number, one.value.unit)
            yield Term(one.value.readings[0], one.cited), Term(number, other.cited)
    if operands.case.expected:  # a field of percentages is meant
        return
    yield from _shares(operands)
    cells = [o.fact.cell for o in said[-2:] if o.fact and _has_parts(o.value)]
    for record in operands.records[:2] if not said else ():
        numbers = [
            c for c in record.cells[:MAX_CELLS] if c.field.sort != "id" and operands.held(c, None)
        ]
        cells += numbers if len(numbers) <= 3 else ()
    for cell in cells:
        if not cell.is_prose and cell.field.sort != "id" and (own := operands.held(cell, None)):
            beside = [
                c for c in cell.record.cells[:MAX_CELLS] if c is not cell and c.field.sort != "id"
            ]
            column = [t for c in cell.field.cells[:MAX_ROWS] if (t := operands.held(c, None))]
            beside = [c for c in beside if _may_be_alike(c.field, cell.field)]
            beside += (
                other.cells[0]
                for other in operands.case.evidence.fields
                if other.key == cell.field.key and other is not cell.field and not other.cells[1:]
            )
            others = [t for c in beside if (t := operands.held(c, None))][: 2 * _FEW_RECORDS]
            others += [total(column), *(column if len(column) <= 3 else ())] if column[1:] else []
            yield from (pair for other in others for pair in ((own, other), (other, own)))


def _shares(operands: Operands) -> Iterator[tuple[Term, Term]]:
    """The amounts of the rows that the clause names, and those of all the rows."""
    case = operands.case
    for field in [field for field in case.evidence.fields if field.is_money][:_FEW_RECORDS]:
        terms = {c.record: t for c in field.cells[:MAX_ROWS] if (t := operands.held(c, None))}
        for rows in groups_named(case, list(terms)):
            yield total([terms[row] for row in rows]), total(list(terms.values()))


def _has_parts(value: Value) -> bool:
    return value.unit is None or value.unit.dimension != "temperature"


def _may_be_alike(one: Field, other: Field) -> bool:
    return one.unit == other.unit and (one.is_money == other.is_money or other.sort is None)


def _are_alike(one: Value, other: Value) -> bool:
    if one.unit and other.unit:
        return one.unit.dimension == other.unit.dimension
    return "money" not in (one.kind, other.kind)


def _rule(results: Callable[[Operands], Iterator[Term]]) -> Callable[[Lookup], Decision | None]:
    def rule(case: Lookup) -> Decision | None:
        is_a_number = case.value.kind in NUMERIC and abs(case.value.readings[0]) < LARGEST_OPERAND
        return first_equal(case, results(Operands(case))) if is_a_number else None

    return rule


def repeated(case: Lookup) -> Decision | None:
    """The reply has worked this value out before."""
    for value in (case.value, *case.predicate.also):
        earlier = [
            o for o in case.ledger.operands if o.is_worked_out and o.value.kind == value.kind
        ]
        if earlier and value.kind in NUMERIC:
            other = case.with_value(value)
            return first_equal(other, Operands(other).terms(earlier))
    return None


sum_of = _rule(_sums)
difference = _rule(_differences)
product = _rule(_products)
mean = _rule(_means)
percent = _rule(_percents)


def _doubted(case: Lookup, terms: Iterable[Term], why: str) -> Decision | None:
    found = first_equal(case, terms)
    return found and Decision("unsupported", found.cited, why, is_worked_out=True)


def scaled_arithmetic(case: Lookup) -> Decision | None:
    """The value follows from whole numbers of the data, if those are minor units."""
    if case.value.kind != "money" or abs(case.value.readings[0]) > LARGEST_OPERAND:
        return None
    operands = Operands(case, is_scaled=True)
    terms = (
        term for results in (_sums, _differences, _products, _means) for term in results(operands)
    )
    return _doubted(case, terms, "holds only if the data's numbers are in minor units")


def unnamed_group(case: Lookup) -> Decision | None:
    """It is the total of some rows that have something in common, which no word here names."""
    value = case.value
    if value.kind not in NUMERIC or not case.predicate.operations & Operation.SUM:
        return None
    operands = Operands(case)
    columns = operands.in_groups(groups_unnamed) if is_telling(value) else ()
    columns = (
        c
        for c in columns
        if sum(map(bool, (cell.raw for cell in c))) > 1 and _list_of(c[0]) is _list_of(c[-1])
    )
    return _doubted(case, operands.totals(columns), "is the total of only some of the rows")
