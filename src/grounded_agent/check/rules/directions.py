"""Comparisons and changes: whether one thing is above or below another, or what it was."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise, permutations
from math import nan
from typing import NamedTuple

from grounded_agent.check.assertions import Direction, Side
from grounded_agent.check.evidence import Cell, Fact, Field, Record
from grounded_agent.check.evidence.compare import EXACT, LARGEST
from grounded_agent.check.limits import MAX_CELLS, MAX_RECORDS, MAX_ROWS, SAMPLE
from grounded_agent.check.rules.case import Case, Citable, Decision, Operand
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
    place_of,
    scale_of,
    unread,
)
from grounded_agent.check.rules.reasons import shown, stating
from grounded_agent.check.values import MINUTE, NUMERIC, Value

_Rows = list[Record]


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
    by_columns = _as_a_change, _between_rows, _against_the_past, _against_a_field
    for reading in (_stated, *by_columns, _by_the_gap):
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
    """The relation holds if it does for any reading."""
    holding = [pair for pair in pairs if _holds(pair, case.predicate)]
    pair = (holding or pairs)[0]
    cells = [one for one in pair.cited if isinstance(one, Cell)]
    if holding:
        return Outcome("holds", Decision("derived", pair.cited, cells=cells))
    decision = Decision("contradicted", pair.cited, f"does not match the data: {pair.told}", cells)
    is_sure = case.predicate.gap is not None or all(pair.is_sure for pair in pairs)
    return Outcome("wrong" if is_sure else "guessed", decision)


def _holds(pair: _Pair, direction: Direction) -> bool:
    return pair.ours > pair.theirs if direction.is_high else pair.ours < pair.theirs


def _has_the_gap(pair: _Pair, gap: Value | None) -> bool:
    """Whether the two are as far apart as the reply says, which shows that they are meant."""
    if gap is None:
        return True
    apart, number = abs(pair.ours - pair.theirs), abs(gap.readings[0])
    readings = [apart * pair.scale / scale_of(gap.unit)]
    if pair.scale == 1 or not gap.unit:  # the data may not say its unit
        readings.append(apart)
    if gap.kind == "percent" and pair.theirs:
        readings.append(100 * apart / abs(pair.theirs))
    if apart == 0 or number > LARGEST:
        return False
    return any(abs(reading - number) <= gap.tolerance + EXACT for reading in readings)


def _pair(
    case: Case[Direction], ours: Cell, theirs: Cell | None, is_sure: bool = True
) -> Iterator[_Pair]:
    """The two cells as a pair, if they can be compared."""
    one, other, field = measure(ours), measure(theirs), ours.field
    if one is None or other is None or theirs is None or theirs is ours:
        return
    if case.evidence.replacement(ours) or _currency(ours) != _currency(theirs):
        return
    if field.is_money and min(one, other) < 0 and field.has_role("balance"):
        return  # a debt grows as its balance falls
    is_spent = field.is_money and max(one, other) <= 0  # a ledger writes that with a minus
    if is_spent or is_inverse(field, case.predicate.scale):
        one, other = -one, -other
    scale = scale_of(MINUTE if is_a_moment(field) else field.unit)
    told = f"{stating(ours)}, and {stating(theirs)}"
    yield _Pair(one, other, [ours, theirs], told, is_sure, scale)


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
    ours = direction.ours.values
    is_bare = not (direction.gap or ours or direction.ours.subject)
    if is_bare and len(direction.ours.stems) < 2 and direction.against == "side":  # "that is over"
        said = {operand.value: operand for operand in _recent(case, 1)}
        ours = [value for value in said if value not in theirs[:1]]
    ours = [v for v in ours if v in said and any(_are_alike(v, other) for other in theirs[:1])]
    is_between_rows = direction.theirs.subject and direction.ours.values and not direction.gap
    is_sure = direction.against == "past" or not (ours[1:] or theirs[1:])
    for value in ours if not is_between_rows else ():
        for pair in _as_a_pair(case, said[value], said[theirs[0]]):
            yield pair._replace(is_sure=is_sure and min(pair.ours, pair.theirs) >= 0)


def _are_alike(one: Value, other: Value) -> bool:
    sorts = {(v.kind, v.unit and (v.unit.dimension, v.unit.zero)) for v in (one, other)}
    return len(sorts) == 1 and not (one.is_ordinal or other.is_ordinal)


def _as_a_change(case: Case[Direction]) -> Iterator[_Pair]:
    """The gap is itself in the data, with its sign: `change: -32`."""
    for cell in _cells_of_the_gap(case) if case.predicate.against == "past" else ():
        if (change := measure(cell)) and cell.field.has_role("change"):
            yield _Pair(change, 0, [cell], stating(cell))


def _cells_of_the_gap(case: Case[Direction]) -> list[Cell]:
    return [fact.cell for fact in facts_of(case, list(filter(None, [case.predicate.gap])))]


def _rows(case: Case[Direction], side: Side) -> list[Record]:
    return [row for rows, _ in picked(case, side) for row in rows][:MAX_RECORDS]


def _cells(case: Case[Direction], row: Record) -> tuple[list[Cell], bool]:
    """The row's cells that may be compared, and whether the wording shows that they are."""
    direction, scale = case.predicate, case.predicate.scale
    if scale == "amount" and unread(row, direction.measure, case.evidence):
        return [], False  # it may be more of something that no column holds
    cells = [cell for cell in row.cells[:MAX_CELLS] if fits(cell.field, scale)]
    if direction.gap:
        is_money = direction.gap.kind == "money"
        return [c for c in cells if not is_money or c.field.sort in ("money", None)], True
    named = best_named((cell.field for cell in cells), direction.measure or direction.ours.stems)
    said = [fact.cell.field for fact in facts_of(case, direction.ours.values)]
    chosen = [c for c in cells if c.field in named] or [c for c in cells if c.field in said]
    usual = [c for c in cells if scale == "price" and c.field.has_role("price")]
    usual += [c for c in cells if scale == "size" and c.field.has_role("extent")]
    is_sure = bool(chosen or usual) or scale not in ("amount", "size") or len(cells) == 1
    if direction.against == "unsaid" and not chosen and scale in ("amount", "time"):
        given = [o.fact.cell.field for o in _recent(case, 2) if o.fact]
        is_sure = is_sure and any(cell.field in given for cell in cells)
    return chosen or usual or cells, is_sure


def _between_rows(case: Case[Direction]) -> Iterator[_Pair]:
    """Two rows of a kind: "A is cheaper than B", "than the others"."""
    direction, kind = case.predicate, case.evidence.kind
    ours, theirs = _rows(case, direction.ours), _rows(case, direction.theirs)
    for row in ours[:SAMPLE]:
        others = peers(row, case.evidence) if direction.against in ("rest", "unsaid") else theirs
        others = [o for o in others if o not in ours and kind(o.table) is kind(row.table)]
        if direction.against == "unsaid":  # it is against those just given
            given = {o.fact.cell.record for o in _recent(case, 2) if o.fact}
            others = [other for other in others if other in given] or others
        cells, is_sure = _cells(case, row)
        is_sure = is_sure and not (ours[1:] or _has_conditions(case, row))
        for cell in cells if (is_sure or direction.gap) and not others[MAX_RECORDS:] else ():
            yield from _against_each(case, cell, [cell_of(o, cell.field.path) for o in others])


def _has_conditions(case: Case[Direction], row: Record) -> bool:
    """Whether a side has more words that the data lacks than one verb or noun: "for 20 people"."""
    direction = case.predicate
    ours, theirs = (unread(row, x.stems, case.evidence) for x in (direction.ours, direction.theirs))
    return len(ours) > 1 or len(theirs) > (0 if direction.theirs.values else 1)


def _against_each(case: Case[Direction], cell: Cell, rivals: list[Cell | None]) -> Iterator[_Pair]:
    direction = case.predicate
    if direction.is_summed and rivals[1:]:
        return _against_a_sum(cell, rivals)
    is_sure = direction.against != "unsaid" or len(rivals) == 1
    pairs = [pair for rival in rivals for pair in _pair(case, cell, rival, is_sure)]
    against = [pair for pair in pairs if not _holds(pair, direction)]
    if direction.against == "rest" and not direction.gap and 0 < len(against) < len(pairs):
        return iter([against[0]._replace(is_sure=False)])  # "the others" may be only some
    return iter(pairs)


def _against_a_sum(cell: Cell, rivals: Sequence[Cell | None]) -> Iterator[_Pair]:
    ours, total = measure(cell), sum(abs(measure(rival) or 0) for rival in rivals)
    if ours is not None and not is_a_moment(cell.field):
        told = f"{stating(cell)}, and the others come to {shown(round(total, 6))}"
        yield _Pair(abs(ours), total, [cell, *filter(None, rivals)], told)


def _subjects(case: Case[Direction]) -> Iterator[tuple[Cell, bool]]:
    """The cells that our side may speak of, and whether it surely does."""
    direction, ledger = case.predicate, case.ledger
    stated = (fact.cell for fact in facts_of(case, direction.ours.values))
    cells = [cell for cell in stated if fits(cell.field, direction.scale)]
    # A figure that no cell holds, such as a sum, may be the one that is compared.
    figures = [value for value in direction.ours.values if value.kind in NUMERIC]
    is_worked_out = len(facts_of(case, figures)) < len(figures)
    yield from ((cell, not is_worked_out) for cell in cells)
    if direction.gap and (direction.against == "past" or not cells):
        # The gap will tell which of the values just given is meant.
        recent = [o.fact.cell for o in ledger.operands[-SAMPLE:] if o.fact]
        named = best_named(case.evidence.fields, direction.ours.stems) if not cells else []
        for cell in (*recent, *(cell for field in named for cell in field.cells[-SAMPLE:])):
            if not (cell.is_prose or direction.ours.subject.rules_out(cell.record)):
                yield cell, False
    if not (cells or is_worked_out):
        rows = _rows(case, direction.ours) or case.evidence.only_records
        for row in rows[:SAMPLE]:
            own, is_sure = _cells(case, row)
            yield from ((cell, is_sure and not rows[1:]) for cell in own)


def older_twins(cell: Cell) -> list[Cell]:
    """The cells of its record that hold what it was: `previous_level` beside `level`."""
    if cell.field.has_role("older"):
        return []
    roles = ("older", "newer", "period")
    ours = cell.field.stems_without(*roles)
    return [
        other
        for other in cell.record.cells[:MAX_CELLS]
        if other.field.has_role("older") and is_a_moment(other.field) == is_a_moment(cell.field)
        if (theirs := other.field.stems_without(*roles)) <= ours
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
    direction, amounts = case.predicate, _cells_of_the_gap(case)
    is_unnamed = not any(value.kind in NUMERIC for value in direction.ours.values)
    subjects = islice(_subjects(case), MAX_RECORDS) if direction.against == "past" else ()
    for cell, is_sure in subjects:
        twins = older_twins(cell)
        unknown = direction.ours.stems - cell.record.table.stems - direction.asked
        if is_sure or direction.gap or (is_unnamed and _is_the_only_pair(cell)):
            for twin in twins:
                yield from _pair(case, cell, twin, is_sure or not unknown)
        is_named = is_sure and cell.field.stems & direction.ours.stems
        is_a_series = direction.gap or (is_named and not _has_labels(cell.record))
        if is_a_series and not (twins or cell in amounts):  # not "4 mm fell on Tuesday"
            yield from _against_earlier_rows(case, cell)


def _against_earlier_rows(case: Case[Direction], cell: Cell) -> Iterator[_Pair]:
    """With a date or a gap it is against the row before. Else it may be against any earlier one."""
    direction, series = case.predicate, _series(cell.record, case)
    earlier = series[: series.index(cell.record)] if series else []
    is_dated = any(is_a_moment(f.cell.field) for f in facts_of(case, direction.ours.values))
    for row in earlier[::-1][: 1 if direction.gap or is_dated else MAX_RECORDS]:
        yield from _pair(case, cell, cell_of(row, cell.field.path))


def _is_the_only_pair(cell: Cell) -> bool:
    """Whether it is the only figure of its record that has an older value beside it."""
    figures = (other for other in cell.record.cells[:MAX_CELLS] if fits(other.field, "amount"))
    return list(filter(older_twins, figures)) == [cell]


def _against_a_field(case: Case[Direction]) -> Iterator[_Pair]:
    """Two fields of a record: "the balance is above your limit"."""
    direction = case.predicate
    if direction.against != "side" or direction.theirs.subject or not direction.theirs.stems:
        return
    for cell, is_sure in islice(_subjects(case), MAX_RECORDS):
        around = [c for above in cell.record.lineage() for c in above.cells[:MAX_CELLS]]
        around = [c for c in around if c is not cell and fits(c.field, direction.scale)]
        named = best_named((c.field for c in around), direction.theirs.stems - cell.field.stems)
        for other in around:
            is_meant = other.field in named and _have_one_unit(other.field, cell.field)
            if is_meant and (is_sure or direction.gap):
                is_whole = not unread(other.record, direction.theirs.stems, case.evidence)
                yield from _pair(case, cell, other, is_whole)


def _have_one_unit(one: Field, other: Field) -> bool:
    sorts = {one.sort, other.sort} - {None}
    return one.unit == other.unit and len(sorts) < 2 and one.kinds == other.kinds


def _recent(case: Case[Direction], count: int) -> list[Operand]:
    """The values of this sentence, and of so many sentences before it."""
    ledger = case.ledger
    return [o for o in ledger.operands[-2 * SAMPLE :] if o.place[0] >= ledger.sentence - count]


def _by_the_gap(case: Case[Direction]) -> Iterator[_Pair]:
    """Any two figures that are the gap apart, in the reply, in its working or in the question."""
    direction, gap = case.predicate, case.predicate.gap
    if gap is None:
        return
    terms = (x for o in case.ledger.here if o.value is gap and len(o.cited) == 2 for x in o.cited)
    facts = [*(term for term in terms if isinstance(term, Fact)), *case.evidence.asked]
    figures = [o for o in _recent(case, 2) if o.value is not gap] + list(map(Operand.of, facts))
    figures = [o for o in figures if not (o.fact and o.fact.cell.field.key.has("rank"))]
    ours, theirs = _rows(case, direction.ours), _rows(case, direction.theirs)
    signs = [(figure, _signs(case, figure, ours, theirs)) for figure in figures]
    for (one, its), (other, others) in permutations(signs, 2):
        leans = (a > b for a, b in zip(its, others, strict=True) if abs(a - b) > 0)
        if next(leans, False) and _are_comparable(one.value, other.value, direction):
            yield from _as_a_pair(case, one, other)


def _signs(case: Case[Direction], figure: Operand, ours: _Rows, theirs: _Rows) -> list[float]:
    """The signs that a figure is on our side, the surest first. One that is unknown is NaN."""
    direction, fact = case.predicate, None if figure.is_worked_out else figure.fact
    row, field = (fact.cell.record, fact.cell.field) if fact else (None, None)
    is_past = direction.against == "past"
    dates = [measure(c) for c in row.cells[:MAX_CELLS] if "date" in c.field.kinds] if row else []
    refers_back = any(direction.theirs) and not any(direction.ours)
    return [
        figure.value not in direction.theirs.values,
        row not in theirs,
        not (field and field.stems & direction.theirs.stems - direction.ours.stems),
        not (is_past and field and field.has_role("older")),
        (is_past and dates and dates[0]) or nan,
        figure.value in direction.ours.values,
        not is_past and row in ours,
        refers_back and figure.place[0] == case.ledger.sentence - 1,
    ]


def _are_comparable(one: Value, other: Value, direction: Direction) -> bool:
    """Whether the two are of one kind, and of the gap's. A bare number is of any."""
    kinds, units = {one.kind, other.kind}, {one.unit, other.unit} - {None}
    if not kinds <= NUMERIC:
        return kinds in ({"time"}, {"date"}) and direction.scale == "time"
    gap = direction.gap.unit if direction.gap and direction.gap.kind != "percent" else None
    has_one_unit = len(units) < 2 and len({u.dimension for u in (*units, gap) if u}) < 2
    return has_one_unit and min(one.readings[0], other.readings[0]) >= 0


def _as_a_pair(case: Case[Direction], ours: Operand, theirs: Operand) -> Iterator[_Pair]:
    """Two figures as a pair. A bare number is in the other's unit."""
    unit, values = ours.value.unit or theirs.value.unit, (ours.value, theirs.value)
    one, other = (place_of(replace(v, unit=v.unit or unit), case.evidence.today) for v in values)
    cited = [*ours.cited[:1], *theirs.cited[:1]]
    if one is None or other is None or one == other or not cited:
        return
    told = "it is the later of the two" if one > other else "it is the earlier of the two"
    if is_a_number := ours.value.kind in NUMERIC:
        how = "above" if one > other else "below"
        told = f"{shown(ours.value.readings[0])} is {how} {shown(theirs.value.readings[0])}"
    if case.predicate.scale == "speed" and not (unit and unit.dimension == "speed"):
        one, other = -one, -other
    size = scale_of(unit)
    yield _Pair(one / size, other / size, cited, told, scale=size if is_a_number else MINUTE.size)


def _steadily(case: Case[Direction]) -> Outcome | None:
    """Each row of a series is above or below the one before it: "it has grown every month"."""
    direction = case.predicate
    numeric = (f for f in case.evidence.fields if f.cells[2:] and fits(f, "amount"))
    fields = best_named(numeric, direction.ours.stems)
    if len(fields) != 1 or direction.gap or _has_labels(fields[0].cells[0].record):
        return None
    cells = [cell_of(row, fields[0].path) for row in _series(fields[0].cells[0].record, case)]
    steps = [pair for old, new in pairwise(cells) if new for pair in _pair(case, new, old)]
    against = [step for step in steps if not _holds(step, direction)]
    is_of_a_part = direction.ours.values or direction.theirs.values
    return _outcome(case, against or steps) if steps and not (against and is_of_a_part) else None
