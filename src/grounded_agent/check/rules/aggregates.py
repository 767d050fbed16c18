"""Choosing the rows that a working's `sum`, `count`, `mean`, `min` or `max` reads."""

import operator
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from grounded_agent.check.evidence import Cell, Fact, Field
from grounded_agent.check.evidence.records import Listing
from grounded_agent.check.expressions import (
    Aggregate,
    Column,
    Condition,
    Expression,
    Function,
    Moment,
    Number,
    Product,
    Sum,
)
from grounded_agent.check.limits import MAX_CELLS, MAX_ROWS
from grounded_agent.check.rules.lookup import Lookup
from grounded_agent.check.values import NUMERIC

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

Row = dict[str, list[Cell]]
"""The cells of one row, by the name that the working gives their field."""


class WorkingError(Exception):
    """A working does not hold. It has the name of the rule that says so, and the reason."""

    def __init__(self, rule: str, why: str) -> None:
        super().__init__(why)
        self.rule, self.why = rule, why


def broken(fault: str) -> WorkingError:
    return WorkingError("broken_working", f"has a working that {fault}")


class Selection(NamedTuple):
    """The rows of one list that meet a working's conditions."""

    aggregate: Aggregate
    listing: Listing
    rows: list[Row]
    places: list[int]
    """Of those rows, in the list."""


def select(case: Lookup, aggregate: Aggregate) -> Selection:
    """Find the one list that an aggregate reads, and apply its conditions."""
    conditions = [one for alternative in aggregate.alternatives for one in alternative]
    names = {one.column.name for one in conditions} | set(_names_in(aggregate.term))
    found = []
    for listing in case.evidence.listings[:MAX_CELLS]:
        is_named = aggregate.name == "count" and _is_called(listing, aggregate.term)
        wanted = {one.column.name for one in conditions} if is_named else names
        if (rows := _rows_of(listing, wanted)) is not None and (wanted or is_named or listing.rows):
            places = [at for at, row in enumerate(rows) if _counts(case, row, aggregate)]
            found.append(Selection(aggregate, listing, [rows[at] for at in places], places))
    if not found:
        raise broken("names a field or a list that the data does not have")
    selection = _the_one_meant(case, found)
    if case.evidence.is_partial(selection.listing):
        raise broken("reads a list of which the data has only a part")
    return selection


def _the_one_meant(case: Lookup, found: list[Selection]) -> Selection:
    """Narrow several lists down by newer results, by the subject and by the conditions."""
    evidence = case.evidence
    tests: list[Callable[[Selection], object]] = [
        lambda one: not evidence.is_superseded(one.listing),
        lambda one: not case.subject.sure.rules_out(one.listing.owner),
        lambda one: one.rows,
    ]
    for test in tests:
        found = list(filter(test, found)) or found
    if len(found) > 1 and any(one.rows for one in found):
        raise broken("could read more than one list. Write its numbers out")
    return found[0]


def _names_in(expression: Expression | None) -> Iterator[str]:
    match expression:
        case Column(name):
            yield name
        case Sum(parts) | Product(parts):
            yield from (name for _, part in parts for name in _names_in(part))
        case Function(_, arguments):
            yield from (name for part in arguments for name in _names_in(part))


def _squeezed(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _is_called(listing: Listing, term: Expression | None) -> bool:
    """Whether a name is the list's own, as in `count(items)`."""
    if not isinstance(term, Column):
        return False
    name, key = _squeezed(term.name.rpartition(".")[2]), listing.pointer.rpartition("/")[2]
    tool = listing.owner.table.provenance.tool or ""
    return name == _squeezed(key) if key else name in _squeezed(tool)


def _fields_called(name: str, fields: list[Field]) -> set[Field]:
    """Return the fields whose path ends in this name. A shorter path is the likelier one."""
    wanted, found = _squeezed(name), []
    for field in fields:
        path = [*field.table.name.split("/"), *field.path]
        if any(_squeezed("".join(path[at:])) == wanted for at in range(len(path))):
            found.append(field)
    shortest = min((len(field.path) for field in found), default=0)
    return {field for field in found if len(field.path) == shortest}


def _rows_of(listing: Listing, names: set[str]) -> list[Row] | None:
    """Return a list's rows, or None if it lacks one of these fields."""
    if not listing.rows:  # of plain values, or empty
        cells = [c for c in listing.owner.cells[:MAX_ROWS] if c.field.is_list]
        cells = [cell for cell in cells if cell.pointer.rpartition("/")[0] == listing.pointer]
        if cells and not all(_fields_called(name, [cells[0].field]) for name in names):
            return None
        is_root = listing.owner.parent is None or listing.owner.parent.parent is None
        return [dict.fromkeys(names, [cell]) for cell in cells] if cells or is_root else None  # noqa: RUF024
    fields = list(listing.rows[0].table.fields.values())
    called = {name: _fields_called(name, fields) for name in names}
    if not all(len(same) == 1 for same in called.values()):
        return None
    return [
        {name: [c for c in row.cells[:MAX_CELLS] if c.field in called[name]] for name in names}
        for row in listing.rows[:MAX_ROWS]
    ]


def _counts(case: Lookup, row: Row, aggregate: Aggregate) -> bool:
    """Whether a row meets the conditions, and has a value in each field of the term."""
    cells = [row[name] for name in _names_in(aggregate.term) if name in row]
    if not all(any(c.raw is not None and c.raw is not False for c in one) for one in cells):
        return False
    return not aggregate.alternatives or any(
        all(_meets(case, row[one.column.name], one) for one in conditions)
        for conditions in aggregate.alternatives
    )


def _meets(case: Lookup, cells: list[Cell], condition: Condition) -> bool:
    _, comparison, operand = condition
    if comparison == "!=":
        return not _meets(case, cells, condition._replace(operator="="))
    if operand is None:
        return all(cell.raw is None for cell in cells)
    if isinstance(operand, bool):
        return any(cell.truth is operand for cell in cells)
    text = (operand if isinstance(operand, str) else operand.text).casefold().strip()
    if comparison == "~":
        return any(text in str(cell.raw).casefold() for cell in cells)
    if isinstance(operand, str):
        pairs = [(str(cell.raw).casefold().strip(), text) for cell in cells]
    elif isinstance(operand, Number):
        facts = filter(None, map(number_in, cells))
        return any(
            _OPERATORS[comparison](decimal(f.value.readings[0]), operand.amount) for f in facts
        )
    else:
        return any(
            _OPERATORS[comparison](*pair) for c in cells for pair in _moments(case, c, operand)
        )
    return any(_OPERATORS[comparison](*pair) for pair in pairs)


def _moments(case: Lookup, cell: Cell, moment: Moment) -> Iterator[tuple[object, object]]:
    """Yield a cell's date or time and the condition's, each to the condition's precision."""
    today, parts = case.evidence.today, {value.kind: value.readings[0] for value in cell.values}
    day = today if moment.clock else moment.day
    theirs = parts["date"].nearest(today) if "date" in parts else None
    minutes = moment.time_of_day and moment.time_of_day.hour * 60 + moment.time_of_day.minute
    if day and theirs:
        yield (theirs, parts.get("time", 0) if moment.time_of_day else 0), (day, minutes or 0)
    elif moment.time_of_day and not day and "time" in parts:
        yield parts["time"], minutes


def number_in(cell: Cell) -> Fact | None:
    """Return the number that a cell holds, if it holds little else."""
    return next((Fact(v, cell) for v in cell.plain_values if v.kind in NUMERIC), None)


def decimal(number: float) -> Decimal:
    """Return a number as it is written, and not as its nearest binary fraction."""
    return Decimal(str(number))
