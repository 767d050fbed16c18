"""Rows that can be compared, and the columns to compare them by."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any, Literal, NamedTuple

from grounded_agent.check.assertions import Scope, Side
from grounded_agent.check.evidence import Cell, Evidence, Fact, Field, Record
from grounded_agent.check.evidence.compare import LARGEST, likeness_of
from grounded_agent.check.evidence.evidence import instant
from grounded_agent.check.evidence.records import Listing, Path
from grounded_agent.check.limits import MAX_CELLS, MAX_ROWS, SAMPLE
from grounded_agent.check.rules.case import Case, Decision
from grounded_agent.check.values import MINUTES_IN_DAY, MONEY, NUMERIC, Unit, Value

Status = Literal["holds", "wrong", "guessed", "partial", "unchecked"]

_END_OF_NIGHT = 4 * 60
_SCALES = {  # the dimensions of a column's unit, and the roles of the words in its name
    "price": (("money",), ("price",)),
    "size": (("money", "area", "volume", "digital"), ("extent",)),
    "rating": ((), ("score",)),
    "length": (("duration", "length"), ("duration", "distance")),
    "speed": (("duration", "speed"), ("duration", "pace")),
    "distance": (("length",), ("distance",)),
    "weight": (("mass",), ("weight",)),
    "area": (("area",), ("area",)),
    "warmth": (("temperature",), ("warmth",)),
}


class Outcome(NamedTuple):
    """What the data says of a relation."""

    status: Status
    decision: Decision


def cell_of(row: Record, path: Path) -> Cell | None:
    return next((cell for cell in row.cells[:MAX_CELLS] if cell.field.path == path), None)


def is_a_moment(field: Field) -> bool:
    return not field.kinds.isdisjoint(("date", "time"))


def measure(cell: Cell | None) -> float | None:
    """The cell's place on its scale: a number in its base unit, or a moment in minutes."""
    values = cell.plain_values if cell else ()
    moments = [value for value in values if value.kind in ("date", "time")]
    if moments:
        return _minutes(moments)
    sizes = [place_of(value) for value in values if value.kind in NUMERIC]
    return sizes[0] if len(sizes) == 1 else None


def place_of(value: Value, today: date | None = None) -> float | None:
    """A number in its base unit, or a date or a time in minutes."""
    first = value.readings[0]
    if value.kind == "date":
        return start_of(day) if (day := first.nearest(today)) else None
    return float(first * scale_of(value.unit)) if abs(first) <= LARGEST else None


def scale_of(unit: Unit | None) -> float:
    """The unit's size in its base unit. Temperatures stay in their own."""
    return unit.size if unit and unit.size and not unit.zero else 1


def _minutes(moments: Sequence[Value]) -> float | None:
    first = moments[0].readings[0]
    if moments[0].kind == "time":  # the small hours may end a day, or begin it
        return float(first) if first >= _END_OF_NIGHT else None
    if not (first.year and first.month):
        return None
    day = first._replace(day=first.day or 1).nearest(None)
    moment = instant(moments[0], moments[1]) if day and moments[1:] else None
    offset = moment.utcoffset() if moment else None
    minutes = (
        moments[1].readings[0] - (offset.total_seconds() / 60 if offset else 0) if moment else 0
    )
    return start_of(day) + minutes if day else None


def start_of(day: date) -> float:
    return day.toordinal() * MINUTES_IN_DAY


def fits(field: Field, scale: str) -> bool:
    """Whether a column can be what a word on this scale speaks of."""
    if field.is_list or field.sort == "id" or not field.sample or field.key.has("rank"):
        return False
    if scale in ("time", "turn") or is_a_moment(field):
        return scale in ("time", "turn") and is_a_moment(field)
    if scale not in _SCALES or field.kinds.isdisjoint(NUMERIC):
        return not field.kinds.isdisjoint(NUMERIC)
    if (
        scale == "speed"
        and is_inverse(field, scale)
        and any(fits(other, "distance") for other in field.table.fields.values())
    ):
        return False  # the shortest run need not be the fastest
    dimensions, roles = _SCALES[scale]
    unit = field.unit or field.sample[0].unit or (MONEY if field.is_money else None)
    return unit.dimension in dimensions if unit else any(field.has_role(role) for role in roles)


def is_inverse(field: Field, scale: str) -> bool:
    """Whether more on the scale is less in the column, as faster is less time."""
    unit = field.unit or field.sample[0].unit
    return scale == "speed" and not (field.has_role("pace") or (unit and unit.dimension == "speed"))


def best_named(fields: Iterable[Field], stems: frozenset[str]) -> list[Field]:
    """The fields that most of these words name."""
    shared = {field: len(field.stems & stems) for field in fields}
    return [field for field, count in shared.items() if 0 < count == max(shared.values())]


def facts_of(case: Case[Any], values: Sequence[Value]) -> list[Fact]:
    """Where in the results these values of the reply were found."""
    operands = (o for o in case.ledger.operands if o.value in values and not o.is_worked_out)
    return [
        Fact(operand.value, fact.cell)
        for operand in operands
        if (fact := operand.fact) and not fact.cell.is_prose
        if fact.cell.provenance.origin == "tool"
    ]


def has_value(row: Record, path: Path, value: Value, evidence: Evidence) -> bool:
    cell = cell_of(row, path)
    facts = (Fact(theirs, cell) for theirs in cell.values) if cell else ()
    return any(likeness_of(value, fact, evidence) in ("same", "converted") for fact in facts)


def peers(row: Record, evidence: Evidence) -> list[Record]:
    """The rows of its list. If it came alone, the like records that other calls gave."""
    parent = row.parent
    if parent is None or row.table.language:
        return []
    if parent.parent and not parent.cells and parent.parent.children[1:]:
        return []  # the legs of one journey among several are no rivals
    rows = [other for other in parent.children[: MAX_ROWS + 1] if other.table is row.table]
    if rows[1:] or parent.parent or row.pointer:
        return rows if row in rows else []
    tables = (table for result in evidence.results for table in result.contents.tables[:1])
    alike = (t.records[0] for t in tables if evidence.kind(t) is evidence.kind(row.table))
    return [other for other in alike if other is row or not _is_old(other, evidence)]


def _is_old(row: Record, evidence: Evidence) -> bool:
    return any(map(evidence.replacement, row.cells[:MAX_CELLS]))


def picked(case: Case[Any], side: Side) -> Iterator[tuple[list[Record], list[Record]]]:
    """For each list that the side picks some rows of, those rows and the whole list."""
    facts, evidence = facts_of(case, side.values), case.evidence
    seen: set[Record] = set()
    for record in [*side.subject.records(), *(fact.cell.record for fact in facts)][:SAMPLE]:
        if record in seen or evidence.is_dropped(record):
            continue
        rows = peers(record, evidence) or [record]
        seen.update(rows)
        named = [
            row for row in rows if side.subject.reaches(row) and not side.subject.rules_out(row)
        ]
        chosen = named or rows
        for value, cell in (fact for fact in facts if fact.cell.field.table is record.table):
            chosen = [r for r in chosen if has_value(r, cell.field.path, value, evidence)] or chosen
        if len(chosen) < len(rows) or not rows[1:]:
            yield chosen, rows


def unread(row: Record, stems: frozenset[str], evidence: Evidence) -> frozenset[str]:
    """The stems that are not in the row, in the records around it, or in its call's arguments."""
    for above in row.lineage() if stems else ():
        names = (cell.field.stems for cell in above.cells[:MAX_CELLS])
        stems = stems.difference(above.table.stems, above.stems, *names)
    result = evidence.result_of(row.table)
    calls = (arguments for arguments, its in evidence.calls.items() if its is result and stems)
    fields = (field for arguments in calls for field in arguments.contents.fields[:MAX_CELLS])
    return stems.difference(*(field.cells[0].stems for field in fields))


class Filter:
    """Tells which rows are of the sort that the wording speaks of, as the holder is."""

    def __init__(self, holder: Record, scope: Scope, evidence: Evidence, besides: Sequence[Field]):
        """`besides` are the fields that the relation is about, which narrow nothing."""
        self._holder, self._evidence = holder, evidence
        skipped = {field.path for field in besides}
        cells = holder.cells[:MAX_CELLS]
        values = [*scope.values, *(fact.value for fact in evidence.asked)]
        self._values = [
            (cell.field.path, value)
            for cell in cells
            for value in values
            if value.kind == "date" or (value.kind != "money" and cell.field.path not in skipped)
            if has_value(holder, cell.field.path, value, evidence)
            if _is_common(value, cell, evidence)
            or (value.kind == "date" and value in scope.values and cell.field.path not in skipped)
        ]
        cells = [cell for cell in cells if cell.field.path not in skipped]
        self._words = [(cell, stems) for cell in cells if (stems := _narrowing(cell, scope))]
        said = (scope.stems | scope.context).difference(*(field.stems for field in besides))
        self._fields = [
            cell
            for cell in cells
            if cell.field.holds_a_unit or (_is_a_class(cell) and cell.field.telling_stems & said)
            if not cell.field.key.has("availability")  # 5 in stock is no other class than 9
        ]

    def admits(self, row: Record) -> bool:
        if is_out(row) and not is_out(self._holder):
            return False
        for cell, stems in self._words:
            others = (c for c in row.cells[:MAX_CELLS] if c.field.path == cell.field.path)
            if not stems <= set().union(*(other.stems for other in others)):
                return False
        return all(_is_shared(cell, row) for cell in self._fields) and all(
            has_value(row, path, value, self._evidence) for path, value in self._values
        )


def _is_common(value: Value, cell: Cell, evidence: Evidence) -> bool:
    """Whether another row has the value too. If none has, it names the row and narrows nothing."""
    others = (other.record for other in cell.field.cells[:MAX_CELLS] if other is not cell)
    return any(has_value(row, cell.field.path, value, evidence) for row in others)


def _narrowing(cell: Cell, scope: Scope) -> set[str]:
    """The cell's words that the wording has. A user who names the row itself narrows nothing."""
    asked = cell.stems & scope.context
    if asked and cell is cell.record.title and cell.field.is_distinct:
        others = (other.stems for other in cell.field.cells[:MAX_CELLS] if other is not cell)
        is_its_name = cell.words[0].startswith(tuple(asked))
        asked = asked & set().union(*others) if is_its_name else asked
    return asked | (cell.stems & scope.stems)


def _is_a_class(cell: Cell) -> bool:
    """Whether the cell sorts rows into a few classes, as a flag or a number of stops does."""
    if isinstance(cell.raw, str):
        return not (cell.field.is_distinct or cell.plain_values)
    return cell.raw is None or (isinstance(cell.raw, int) and 0 <= cell.raw <= 5)


def _is_shared(cell: Cell, row: Record) -> bool:
    other = cell_of(row, cell.field.path)
    return other is not None and other.raw == cell.raw


def is_out(row: Record) -> bool:
    """Whether the row is sold out, cancelled or the like."""
    return any(
        (cell.field.key.has("availability") and not cell.truth)
        or (cell.raw == 0 and cell.field.key.has("left") and len(cell.field.key.words) == 1)
        or (cell.raw is True and cell.field.key.has("void"))
        or cell.is_void
        for cell in row.cells[:MAX_CELLS]
    )


def classes_apart(holder: Record, rivals: Sequence[Record]) -> list[Cell]:
    """The holder's cells that put it in a class with none of its rivals."""
    classes = filter(_is_a_class, holder.cells[:MAX_CELLS])
    return [cell for cell in classes if not any(_is_shared(cell, row) for row in rivals)]


def listing_of(row: Record, evidence: Evidence) -> Listing | None:
    lists = (x for x in evidence.listings if x.owner is row.parent and x.rows)
    return next((x for x in lists if x.rows[0].table is row.table), None)


def unless_partial(decision: Decision, listing: Listing | None, evidence: Evidence) -> Outcome:
    """What holds for the rows that are shown need not hold for the rest."""
    if listing and evidence.is_partial(listing):
        why = f"may not hold for the whole list: the data shows only {listing.size} of its rows"
        return Outcome("partial", Decision("unsupported", [listing], why))
    return Outcome("holds", decision)


def best_of(outcomes: Iterable[Outcome | None]) -> Outcome | None:
    """The mildest, since a relation is true if any reading of it is."""
    order = ("holds", "partial", "guessed", "wrong")
    return min(filter(None, outcomes), key=lambda one: order.index(one.status), default=None)
