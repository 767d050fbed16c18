"""Whether a number is the result of some working that the reply has earned."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, groupby

from grounded_agent.check.evidence import Cell, Fact, Field
from grounded_agent.check.judging import arithmetic
from grounded_agent.check.judging.finding import Finding
from grounded_agent.check.judging.operands import Operand, Result, Working
from grounded_agent.check.judging.periods import periods
from grounded_agent.check.judging.statement import MAX_SOURCES, Statement
from grounded_agent.check.language import Cue
from grounded_agent.check.matching import matches
from grounded_agent.check.matching.quantities import in_unit_of, is_hedged, tolerance
from grounded_agent.check.reading.value import NUMERIC, Value

_EXACT, _FEW_RECORDS = 1e-6, 3


def as_result(statement: Statement, working: Working) -> Finding | None:
    value, sentence = statement.value, statement.sentence
    if value.kind not in NUMERIC or abs(value.readings[0]) > arithmetic.LARGEST:
        return None
    results = chain(
        arithmetic.results(value, working),
        _of_columns(statement, working),
        _between_records(statement, working),
        _for_several(statement, working),
        periods(statement, working),
    )
    slack, is_rough = tolerance(value, sentence), is_hedged(value, sentence)
    for result in results:
        allowed = slack if is_rough or result.is_quotient else 0
        if any(abs(abs(result.number) - abs(n)) <= allowed + _EXACT for n in value.readings):
            return statement.finding("derived", result.sources)
    return None


def _of_columns(statement: Statement, working: Working) -> Iterator[Result]:
    """The sum or the mean of all the values of one field in one list.

    The parts of a record, such as an order's items, add up to its price with no word for it.
    """
    value, clause, wording = statement.value, statement.clause, statement.wording
    cues = working.cues if value.kind != "percent" else {c for c in Cue if clause.has(c)}
    adds, averages = Cue.SUM in cues, Cue.MEAN in cues
    if not (adds or averages or value.kind == "money"):
        return
    fields = wording.named_fields if value.kind != "money" else []
    counts = arithmetic.counts(working.operands[-6:]) if cues - {Cue.MEAN, Cue.PERIOD} else []
    is_of_one = clause.has(Cue.SAME) or bool(clause.own)  # "its average rating" is a field
    for field in fields or filter(wording.might_hold, statement.evidence.fields):
        are_parts = value.kind == "money" and field.table.parent is not None
        for cells in _lists(field, and_all=adds) if adds or averages or are_parts else ():
            if numbers := _numbers(value, cells):
                whole = Result(sum(numbers), [cell.source() for cell in cells[:MAX_SOURCES]])
                if adds and min(numbers) < 0 < max(numbers):  # what went out, and what came in
                    for sign in (1, -1):
                        yield whole._replace(number=sum(n for n in numbers if n * sign > 0))
                if adds or are_parts:
                    yield whole
                    yield from (whole.times(count.number, count.sources) for count in counts)
                if averages and not (is_of_one and any(clause.rules_out(c.record) for c in cells)):
                    yield whole.times(1 / len(numbers), [], is_quotient=True)


def _lists(field: Field, *, and_all: bool) -> list[list[Cell]]:
    lists = [list(cells) for _, cells in groupby(field.cells, lambda cell: cell.record.parent)]
    lists += [field.cells] if and_all and len(lists) > 1 else []
    return [cells for cells in lists if len(cells) > 1]


def _numbers(claim: Value, cells: Sequence[Cell]) -> list[float]:
    """Empty unless each cell is one number that can have the claim's unit."""
    numbers = []
    for cell in cells:
        values = cell.entry.values
        is_number = len(values) == 1 and values[0].kind in NUMERIC
        converted = next(in_unit_of(claim, Fact(values[0], cell)), None) if is_number else None
        if converted is None:
            return []
        numbers.append(converted[0])
    return numbers


def _for_several(statement: Statement, working: Working) -> Iterator[Result]:
    """As in "three Halos cost €267": a count of the user's or the reply's, times the price."""
    if statement.value.kind != "money":
        return
    counts = arithmetic.counts([o for o in working.operands if _is_how_many(o, statement)])
    for cell in statement.rivals[:_FEW_RECORDS] if counts else ():
        for price in _numbers(statement.value, [cell]):
            yield from (count.times(price, [cell.source()]) for count in counts)


def _is_how_many(operand: Operand, statement: Statement) -> bool:
    """A total may leave the user's count unsaid. A field's value, such as a stock, is no count."""
    value, sentence = operand.value, statement.sentence
    if value not in sentence.values:
        is_theirs = any(source.origin == "user" for source in operand.sources)
        return is_theirs and statement.clause.has(Cue.SUM)
    is_counted = operand.is_result and value.kind == "number" and not sentence.has(Cue.FOUND)
    return is_counted or any(matches(value, sentence, statement.evidence.said))


def _between_records(statement: Statement, working: Working) -> Iterator[Result]:
    """A difference may leave one side unsaid, if the reply has named the record that holds it."""
    if Cue.DIFFERENCE not in working.cues:
        return
    value = statement.value
    cells = [
        c for r in working.records for c in r.cells[:60] if statement.wording.might_hold(c.field)
    ]
    held = [Result(n, [cell.source()]) for cell in cells for n in _numbers(value, [cell])]
    held = arithmetic.distinct(held)[: 2 * arithmetic.RECENT]
    said = arithmetic.terms(value, working.operands[-4:])
    # With cents, and few values, a chance hit is rare enough to leave both sides unsaid.
    both = held if value.step < 1 and len(held) <= arithmetic.RECENT else []
    by_field: dict[Field, list[Result]] = {}
    for cell in cells if len(working.records) <= _FEW_RECORDS else ():
        by_field.setdefault(cell.field, []).extend(
            Result(n, [cell.source()]) for n in _numbers(value, [cell])
        )
    for column in by_field.values() if value.unit else ():
        yield from (one.minus(other) for one, other in combinations(column, 2))
    if value.kind == "number":  # "25 more", past those that are listed
        held += [
            Result(listing.size, [listing.source]) for listing in statement.evidence.listings[:3]
        ]
    yield from (one.minus(other) for one in said + both for other in held)
    # Or it is between two fields that stand together, such as what is allowed and what is used.
    for record in statement.clause.subject.records()[:1] or statement.evidence.only_records[:3]:
        numbers = (c for c in record.cells[:60] if statement.wording.might_hold(c.field))
        for _, group in groupby(numbers, lambda cell: cell.field.path[:-1]):
            pair = [Result(n, [cell.source()]) for cell in group for n in _numbers(value, [cell])]
            yield from (a.minus(b) for a, b in combinations(pair, 2) if len(pair) <= 3)
