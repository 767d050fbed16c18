"""Comparisons and changes: whether one thing is above or below another, or what it was."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

from grounded_agent.check.evidence import Cell, Fact, Field, Record
from grounded_agent.check.evidence.compare import EXACT
from grounded_agent.check.limits import MAX_CELLS, MAX_RECORDS, MAX_ROWS, SAMPLE
from grounded_agent.check.relation_assertions import Direction, Side, has_role, stems_without
from grounded_agent.check.rules.case import Case, Citable, Decision
from grounded_agent.check.rules.columns import (
    Outcome,
    best_named,
    cell_of,
    facts_of,
    fits,
    is_a_moment,
    is_inverse,
    measure,
    peers,
    picked,
    size_of,
    unread,
)
from grounded_agent.check.rules.reasons import shown, stating
from grounded_agent.check.values import NUMERIC, Value


class _Pair(NamedTuple):
    """One reading of what is compared."""

    ours: float
    theirs: float
    cited: Sequence[Citable]
    told: str
    """What the data has, for a reason."""
    is_sure: bool = True
    scale: float = 1
    """The size of the column's unit, in which a gap may be given."""


def judge_direction(case: Case[Direction]) -> Outcome | None:
    direction = case.predicate
    if direction.against == "each step":
        return _steadily(case)
    for reading in (
        _stated,
        _as_a_change,
        _between_rows,
        _against_the_past,
        _against_a_field,
        _by_the_gap,
    ):
        pairs = [p for p in islice(reading(case), MAX_ROWS) if _has_the_gap(p, direction.gap)]
        if pairs:
            return _outcome(case, pairs)
    # In "it is €93 over the limit", the amount may be its own and no gap.
    for value, cell in facts_of(case, [direction.gap] if direction.gap else []):
        if cell.record in _rows(case, direction.ours) and any(direction.theirs):
            ours = direction.ours._replace(values=[*direction.ours.values, value])
            plain = replace(case.assertion, predicate=direction._replace(ours=ours, gap=None))
            return judge_direction(Case(plain, case.evidence, case.ledger))
    return None


def _outcome(case: Case[Direction], pairs: Sequence[_Pair]) -> Outcome | None:
    direction = case.predicate
    for pair in pairs:
        if _holds(pair, direction):
            cells = [one for one in pair.cited if isinstance(one, Cell)]
            return Outcome("holds", Decision("derived", pair.cited, cells=cells))
    is_sure = direction.gap is not None or all(pair.is_sure for pair in pairs)
    return _wrong(pairs[0], is_sure=is_sure)


def _holds(pair: _Pair, direction: Direction) -> bool:
    return pair.ours > pair.theirs if direction.is_high else pair.ours < pair.theirs


def _wrong(pair: _Pair, *, is_sure: bool) -> Outcome:
    cells = [one for one in pair.cited if isinstance(one, Cell)]
    decision = Decision("contradicted", pair.cited, f"does not match the data: {pair.told}", cells)
    return Outcome("wrong" if is_sure else "guessed", decision)


def _has_the_gap(pair: _Pair, gap: Value | None) -> bool:
    """Whether the two are as far apart as the reply says, which shows that they are meant."""
    if gap is None:
        return True
    apart, number = abs(pair.ours - pair.theirs), abs(gap.readings[0])
    size = gap.unit.size if gap.unit and gap.unit.size and not gap.unit.zero else 1
    readings = [apart * pair.scale / size, *([apart] if pair.scale == 1 or not gap.unit else [])]
    if gap.kind == "percent" and pair.theirs:
        readings.append(100 * apart / abs(pair.theirs))
    return apart > 0 and any(abs(one - number) <= gap.tolerance + EXACT for one in readings)


def _pair(
    case: Case[Direction], ours: Cell, theirs: Cell | None, is_sure: bool = True
) -> Iterator[_Pair]:
    one, other = measure(ours), measure(theirs)
    if one is None or other is None or theirs is None or theirs is ours:
        return
    if case.evidence.replacement(ours) or _currency(ours) != _currency(theirs):
        return
    field = ours.field
    if field.is_money and min(one, other) < 0 and has_role(field, "balance"):
        return  # a debt grows as its balance falls
    if field.is_money and max(one, other) <= 0:
        one, other = -one, -other  # a ledger writes what was spent with a minus
    if is_inverse(field, case.predicate.scale):
        one, other = -one, -other
    size = (
        60 if is_a_moment(field) else field.unit.size if field.unit and not field.unit.zero else 1
    )
    told = f"{stating(ours)}, and {stating(theirs)}"
    yield _Pair(one, other, [ours, theirs], told, is_sure, size or 1)


def _currency(cell: Cell) -> object:
    units = [c.raw for c in cell.record.cells[:MAX_CELLS] if c.field.holds_a_unit]
    unit = cell.plain_values[0].unit
    return units, unit and unit.currencies


def _stated(case: Case[Direction]) -> Iterator[_Pair]:
    """Both values stand in the sentence: "from 155 to 187", "€41, below the €60 cap"."""
    direction = case.predicate
    is_plain = direction.scale in ("amount", "price") and not direction.measure
    if not (is_plain or (direction.gap and direction.scale != "speed")):
        return
    said = {operand.value: operand for operand in case.ledger.here}
    theirs = [v for v in direction.theirs.values if v.kind in NUMERIC and v in said]
    ours = [
        v for v in direction.ours.values if v in said and any(_are_alike(v, o) for o in theirs[:1])
    ]
    is_between_rows = direction.theirs.subject and not direction.gap
    for value in ours if not is_between_rows else ():
        one, other = size_of(value), size_of(theirs[0])
        cited = [*said[value].cited[:1], *said[theirs[0]].cited[:1]]
        if one is not None and other is not None and one != other and cited:
            how = "above" if one > other else "below"
            told = f"{shown(value.readings[0])} is {how} {shown(theirs[0].readings[0])}"
            is_sure = direction.against == "past" or not (ours[1:] or theirs[1:])
            yield _Pair(one, other, cited, told, is_sure and min(one, other) >= 0)


def _are_alike(one: Value, other: Value) -> bool:
    units = [value.unit and (value.unit.dimension, value.unit.zero) for value in (one, other)]
    return (
        one.kind == other.kind and units[0] == units[1] and not (one.is_ordinal or other.is_ordinal)
    )


def _as_a_change(case: Case[Direction]) -> Iterator[_Pair]:
    """The gap is itself in the data, with its sign: `change: -32`."""
    gap = case.predicate.gap
    for _, cell in facts_of(case, [gap] if gap and case.predicate.against == "past" else []):
        number = measure(cell)
        if number and has_role(cell.field, "change") and gap:
            yield _Pair(
                abs(gap.readings[0]) * (1 if number > 0 else -1),
                0,
                [cell],
                stating(cell),
                scale=size_of(gap) / gap.readings[0] if gap.readings[0] else 1,
            )


def _rows(case: Case[Direction], side: Side) -> list[Record]:
    return [row for rows, _ in picked(case, side) for row in rows][:MAX_RECORDS]


def _cells(case: Case[Direction], row: Record) -> tuple[list[Cell], bool]:
    """The row's cells that may be compared, and whether the wording shows that they are."""
    direction = case.predicate
    cells = [c for c in row.cells[:MAX_CELLS] if fits(c.field, direction.scale)]
    if (
        direction.measure
        and unread(row, direction.measure, case.evidence)
        and direction.scale == "amount"
    ):
        return [], False  # it may be more of something that no column holds
    stems = direction.measure or direction.ours.stems
    named = best_named((cell.field for cell in cells), stems)
    said = [fact.cell.field for fact in facts_of(case, direction.ours.values)]
    if direction.gap:
        unit = direction.gap.unit
        is_money = unit is not None and unit.dimension == "money"
        return [c for c in cells if not is_money or c.field.sort in ("money", None)], True
    chosen = [c for c in cells if c.field in named] or [c for c in cells if c.field in said]
    prices = [c for c in cells if direction.scale == "price" and has_role(c.field, "price")]
    is_vague = direction.scale in ("amount", "size")
    return chosen or prices or cells, bool(chosen) or not is_vague or len(cells) == 1


def _between_rows(case: Case[Direction]) -> Iterator[_Pair]:
    """Two rows of a kind: "A is cheaper than B", "than the others"."""
    direction, kind = case.predicate, case.evidence.kind
    ours, theirs = _rows(case, direction.ours), _rows(case, direction.theirs)
    is_unsaid = direction.against == "unsaid"
    if direction.against == "past" and not theirs:
        return
    for row in ours[:SAMPLE]:
        others = (
            theirs if direction.against != "rest" and not is_unsaid else peers(row, case.evidence)
        )
        others = [o for o in others if o not in ours and kind(o.table) is kind(row.table)]
        cells, is_sure = _cells(case, row)
        verbs, conditions = (
            unread(row, side.stems, case.evidence) for side in (direction.ours, direction.theirs)
        )
        is_sure = is_sure and not (
            ours[1:]
            or len(verbs) > 1
            or len(conditions) > 1
            or (conditions and direction.theirs.values)
        )
        for cell in cells if is_sure or direction.gap else ():
            rivals = [cell_of(other, cell.field.path) for other in others[:MAX_RECORDS]]
            if direction.is_summed and rivals[1:]:
                yield from _against_a_sum(cell, rivals) if not others[MAX_RECORDS:] else ()
            else:
                yield from (
                    pair
                    for rival in rivals
                    for pair in _pair(case, cell, rival, not is_unsaid or len(rivals) == 1)
                )


def _against_a_sum(cell: Cell, rivals: Sequence[Cell | None]) -> Iterator[_Pair]:
    ours, total = measure(cell), sum(abs(measure(rival) or 0) for rival in rivals)
    if ours is not None and not is_a_moment(cell.field):
        told = f"{stating(cell)}, and the others come to {shown(round(total, 6))}"
        yield _Pair(abs(ours), total, [cell, *filter(None, rivals)], told)


def _subjects(case: Case[Direction]) -> Iterator[tuple[Cell, bool]]:
    """The cells that our side may speak of, and whether it surely does."""
    direction = case.predicate
    facts = [
        f for f in facts_of(case, direction.ours.values) if fits(f.cell.field, direction.scale)
    ]
    yield from ((fact.cell, True) for fact in facts)
    if direction.gap:  # it will tell which of the values just given is meant
        recent = (operand.fact for operand in case.ledger.operands[-SAMPLE:])
        gaps = (one for o in case.ledger.here if o.value is direction.gap for one in o.cited[:2])
        yield from (
            (f.cell, False)
            for f in (*recent, *gaps)
            if isinstance(f, Fact)
            and not f.cell.is_prose
            and not direction.ours.subject.rules_out(f.cell.record)
            and (direction.against == "past" or not facts)
        )
    if not facts:
        rows = _rows(case, direction.ours) or case.evidence.only_records
        for row in rows[:SAMPLE]:
            cells, is_sure = _cells(case, row)
            yield from ((cell, is_sure and not rows[1:]) for cell in cells)


def older_twins(cell: Cell) -> list[Cell]:
    """The cells of its record that hold what it was: `previous_level` beside `level`."""
    if has_role(cell.field, "older"):
        return []
    roles = ("older", "newer", "period")
    ours = stems_without(cell.field, *roles)
    return [
        other
        for other in cell.record.cells[:MAX_CELLS]
        if has_role(other.field, "older") and is_a_moment(other.field) == is_a_moment(cell.field)
        if (theirs := stems_without(other.field, *roles)) <= ours
        if theirs or len(ours) < 2
    ]


def _series(row: Record, case: Case[Direction]) -> list[Record]:
    """The rows of its list in the order of time, if they differ in their date and their figures."""
    rows = peers(row, case.evidence)
    dates = [c.field.path for c in row.cells[:MAX_CELLS] if "date" in c.field.kinds][:1]
    times = {other: measure(cell_of(other, path)) for path in dates for other in rows}
    if None in times.values() or len(set(times.values())) < len(rows):
        return []
    return sorted(times, key=lambda other: times[other] or 0)


def _has_labels(row: Record) -> bool:
    """Whether the rows of its list are different things, and not one thing over time."""
    texts = (c for c in row.cells[:MAX_CELLS] if c.words and not c.plain_values)
    return any(len({other.raw for other in c.field.cells[:SAMPLE]}) > 1 for c in texts)


def _against_the_past(case: Case[Direction]) -> Iterator[_Pair]:
    """A value and what it was: in a field beside it, or in the rows of earlier dates."""
    direction = case.predicate
    if direction.against != "past":
        return
    amounts = [fact.cell for fact in facts_of(case, [direction.gap] if direction.gap else [])]
    for cell, is_sure in islice(_subjects(case), MAX_RECORDS):
        if cell in amounts:  # "4 mm fell on Tuesday"
            continue
        twins = older_twins(cell)
        is_the_only = not (direction.ours.values or direction.ours.subject) and _is_the_only_pair(
            cell
        )
        for twin in twins if is_sure or is_the_only or direction.gap else ():
            yield from _pair(case, cell, twin, is_sure or _is_asked_about(case))
        is_named = is_sure and not cell.field.stems.isdisjoint(direction.ours.stems)
        if twins or not (direction.gap or (is_named and not _has_labels(cell.record))):
            continue
        series = _series(cell.record, case)
        earlier = series[: series.index(cell.record)] if series else []
        is_dated = any(is_a_moment(f.cell.field) for f in facts_of(case, direction.ours.values))
        for row in earlier[::-1][: 1 if direction.gap or is_dated else MAX_RECORDS]:
            yield from _pair(case, cell, cell_of(row, cell.field.path))


def _is_asked_about(case: Case[Direction]) -> bool:
    """Whether the question has each word for what has changed."""
    texts = (text for message in case.evidence.messages[:1] for text in message.contents.texts)
    asked = (cell.stems for text in texts for cell in text.sentences[:SAMPLE])
    return not case.predicate.ours.stems.difference(*asked)


def _is_the_only_pair(cell: Cell) -> bool:
    """Whether its record has no figure but this one and what it was."""
    return sum(fits(other.field, "amount") for other in cell.record.cells[:MAX_CELLS]) == 2


def _against_a_field(case: Case[Direction]) -> Iterator[_Pair]:
    """Two fields of a record: "the balance is above your limit"."""
    direction = case.predicate
    if direction.against != "side" or direction.theirs.subject or not direction.theirs.stems:
        return
    for cell, is_sure in islice(_subjects(case), MAX_RECORDS):
        around = [c for above in cell.record.lineage() for c in above.cells[:MAX_CELLS]]
        around = [c for c in around if c is not cell and fits(c.field, direction.scale)]
        named = best_named((c.field for c in around), direction.theirs.stems - cell.field.stems)
        for other in (
            c for c in around if c.field in named and _have_one_unit(c.field, cell.field)
        ):
            if is_sure or direction.gap:
                is_whole = not unread(other.record, direction.theirs.stems, case.evidence)
                yield from _pair(case, cell, other, is_whole)


def _have_one_unit(one: Field, other: Field) -> bool:
    sorts = {one.sort, other.sort} - {None}
    return one.unit == other.unit and len(sorts) < 2 and one.kinds == other.kinds


def _by_the_gap(case: Case[Direction]) -> Iterator[_Pair]:
    """The gap was worked out from two cells, and the reply gives one: "up €5, to €9"."""
    direction = case.predicate
    if direction.against != "past":
        return
    gaps = (o for o in case.ledger.here if o.value is direction.gap and len(o.cited) == 2)
    cells = {one.cell for gap in gaps for one in gap.cited if isinstance(one, Fact)}
    ours = cells & {fact.cell for fact in facts_of(case, direction.ours.values)}
    if len(cells) == 2 and len(ours) == 1:
        yield from _pair(case, next(iter(ours)), (cells - ours).pop())


def _steadily(case: Case[Direction]) -> Outcome | None:
    """Each row of a series is above or below the one before it: "it has grown every month"."""
    direction = case.predicate
    fields = best_named(
        (f for f in case.evidence.fields if f.cells[2:] and fits(f, "amount")), direction.ours.stems
    )
    if len(fields) != 1 or direction.gap or _has_labels(fields[0].cells[0].record):
        return None
    cells = [cell_of(row, fields[0].path) for row in _series(fields[0].cells[0].record, case)]
    steps = [pair for old, new in pairwise(cells) if new for pair in _pair(case, new, old)]
    against = [step for step in steps if not _holds(step, direction)]
    if not against:
        return _outcome(case, steps) if steps else None
    return (
        None
        if direction.ours.values or direction.theirs.values
        else _wrong(against[0], is_sure=True)
    )
