"""Superlatives: whether a row is the cheapest, the largest, the next or the last of its list."""

from collections.abc import Sequence

from grounded_agent.check.evidence import Cell, Field, Record
from grounded_agent.check.limits import MAX_CELLS, MAX_RECORDS, SAMPLE
from grounded_agent.check.relation_assertions import Extreme, has_role
from grounded_agent.check.rules.case import Case, Decision
from grounded_agent.check.rules.columns import (
    Filter,
    Outcome,
    best_named,
    best_of,
    cell_of,
    classes_apart,
    facts_of,
    fits,
    is_inverse,
    listing_of,
    measure,
    picked,
    start_of,
    unless_partial,
    unread,
)
from grounded_agent.check.rules.reasons import at_odds_with
from grounded_agent.check.values import MINUTES_IN_DAY

_VAGUE = ("amount", "size")


def judge_extreme(case: Case[Extreme]) -> Outcome | None:
    lists = picked(case, case.predicate.holder)
    return best_of(_in_list(case, holders, rows) for holders, rows in lists if rows[1:])


def _in_list(case: Case[Extreme], holders: list[Record], rows: list[Record]) -> Outcome | None:
    fields, is_sure = _columns(case, holders[0], rows)
    cells = [cell_of(row, field.path) for row in holders[:MAX_RECORDS] for field in fields]
    beaten: dict[Cell, list[Cell]] = {}
    for cell in (cell for cell in cells if cell and _can_be_ranked(case, cell)):
        admits = Filter(cell.record, case.predicate.scope, case.evidence, fields).admits
        beaten[cell] = [rival for rival in _rivals(case, cell, rows) if admits(rival.record)]
        if not beaten[cell]:
            has_rivals = any(admits(row) for row in rows if row is not cell.record)
            is_checked = has_rivals and (is_sure or _is_said(case, cell))
            return _passing(case, cell, rows) if is_checked else None
    if not beaten or holders[MAX_RECORDS:]:
        return None
    cell, rivals = min(beaten.items(), key=lambda pair: len(pair[1]))
    shown = {
        row
        for row in set(case.ledger.records).intersection(rows)
        if not case.predicate.holder.subject.reaches(row)
    } - {cell.record}
    leads_those_shown = bool(shown) and shown.isdisjoint(rival.record for rival in rivals)
    if leads_those_shown and _was_shown(case, cell):
        return Outcome("holds", Decision("derived", [cell], cells=[cell]))
    if case.predicate.scope.is_narrowed or _may_be_worked_out(case, cell, rivals, rows, is_sure):
        return None
    return _beaten(case, cell.record, rivals, leads_those_shown)


def _beaten(
    case: Case[Extreme], holder: Record, rivals: Sequence[Cell], is_open: bool
) -> Outcome | None:
    """Words that the data lacks may name a class of rows that has the holder and no rival.

    One such word is taken for the rows' noun, if the reply is in the language of the data.
    """
    scope = case.predicate.scope
    apart = classes_apart(holder, [rival.record for rival in rivals])
    said, asked = (
        len(unread(holder, stems, case.evidence)) for stems in (scope.stems, scope.asked)
    )
    is_an_adjective = said > 0 and not holder.table.stems.isdisjoint(scope.stems)
    is_conditional = is_an_adjective or unread(holder, scope.conditions, case.evidence)
    if is_conditional or said > 2 or (said == 2 and apart):
        return None
    is_apart = asked > 2 and any(cell.raw is True for cell in apart)
    if scope.is_in_the_datas_language:
        is_apart = is_apart or (scope.was_asked_for and asked > 3 and len(holder.cells) > 2)
    elif apart:
        is_apart = is_apart or said > 0 or (scope.was_asked_for and asked > 2)
    limits = (fact.value for fact in case.evidence.asked if fact.value.kind not in ("date", "id"))
    has_limits = any(limit.readings[0] != len(holder.table.records) for limit in limits)  # "top 5"
    is_open = is_open or is_apart or has_limits or scope.may_be_narrowed
    return Outcome("guessed" if is_open else "wrong", at_odds_with(rivals[0]))


def _columns(case: Case[Extreme], row: Record, rows: list[Record]) -> tuple[list[Field], bool]:
    """The columns that the superlative may speak of, and whether the wording names them."""
    extreme, scale = case.predicate, case.predicate.scale
    own = list(row.table.fields.values())[:MAX_CELLS]
    said = {fact.cell.field for fact in facts_of(case, extreme.holder.values)}
    stems = extreme.scope.stems | extreme.holder.stems
    if any(
        extreme.stems <= field.stems for field in (*said, *best_named(own, stems)) if extreme.stems
    ):
        return [], False  # it is the field's own name: `last_login`
    fitting = [field for field in own if fits(field, scale)]
    is_of_the_rows = (row.table.stems | row.stems) & extreme.scope.stems or best_named(
        fitting, stems
    )
    is_dated = scale == "time" and (said.intersection(fitting) or not extreme.scope.stems)
    if scale in ("turn", "time") and not (is_of_the_rows or is_dated):
        return [], False  # "the next step", "the latest news"
    numeric = [f for f in own if fits(f, "amount") and _varies(f, rows)]
    if named := best_named(numeric if scale in _VAGUE else fitting, stems - row.table.stems):
        return named, True
    if scale == "amount" and extreme.scope.stems - row.table.stems - row.stems:
        return [f for f in numeric if f in said], len(numeric) == 1
    if scale in _VAGUE:
        stated = [field for field in numeric if field in said]
        sizes = [field for field in fitting if has_role(field, "extent")] if scale == "size" else []
        return stated + sizes or [f for f in fitting if f in numeric], False
    prices = [field for field in fitting if scale == "price" and has_role(field, "price")]
    stated = [field for field in fitting if field in said]
    return stated or best_named(fitting, extreme.scope.context) or prices or fitting, True


def _varies(field: Field, rows: Sequence[Record]) -> bool:
    return len({measure(cell_of(row, field.path)) for row in rows[:MAX_RECORDS]}) > 1


def _is_said(case: Case[Extreme], cell: Cell) -> bool:
    """Whether the reply has given a value from the cell's column."""
    return any(o.fact and o.fact.cell.field is cell.field for o in case.ledger.operands)


def _can_be_ranked(case: Case[Extreme], cell: Cell) -> bool:
    is_next = case.predicate.scale == "turn" and not case.predicate.is_high
    needs_today = is_next and not (case.evidence.today and "date" in cell.field.kinds)
    return measure(cell) is not None and not needs_today and not case.evidence.replacement(cell)


def _rivals(case: Case[Extreme], cell: Cell, rows: Sequence[Record]) -> list[Cell]:
    """The cells of its column that are further along the scale, the furthest first."""
    scale, ours = case.predicate.scale, measure(cell) or 0
    sign = 1 if case.predicate.is_high != is_inverse(cell.field, scale) else -1
    cells = filter(None, (cell_of(row, cell.field.path) for row in rows))
    column = {c: n for c in cells if (n := measure(c)) is not None and _is_alike(c, cell)}
    if (today := case.evidence.today) and "date" in cell.field.kinds:
        tomorrow = start_of(today) + MINUTES_IN_DAY
        if sign > 0 and ours < tomorrow:  # the latest so far
            column = {c: n for c, n in column.items() if n < start_of(today) or n < ours}
        elif sign < 0 and (ours >= start_of(today) or scale == "turn"):  # the first to come
            column = {
                c: n
                for c, n in column.items()
                if n >= tomorrow or (n >= start_of(today) and scale == "time")
            }
            ours = ours if ours >= start_of(today) else float("inf")
    elif (
        cell.field.is_money
        and (ours < 0 or scale != "amount")
        and not has_role(cell.field, "balance")
    ):
        # A ledger writes what was spent with a minus, and the largest payment is the lowest.
        if scale == "amount" and not any(sign * n > sign * ours for n in column.values()):
            return []
        column = {c: abs(n) for c, n in column.items() if (n < 0) == (ours < 0)}
        ours = abs(ours)
    return sorted(
        (c for c in column if sign * column[c] > sign * ours), key=lambda c: -sign * column[c]
    )


def _is_alike(one: Cell, other: Cell) -> bool:
    """Whether the two are of one kind and currency."""
    ours, theirs = one.plain_values[0].unit, other.plain_values[0].unit
    return not (ours and theirs) or (ours.dimension, ours.zero, ours.currencies) == (
        theirs.dimension,
        theirs.zero,
        theirs.currencies,
    )


def _passing(case: Case[Extreme], cell: Cell, rows: list[Record]) -> Outcome:
    decision = Decision("derived", [cell], cells=[cell])
    column = [measure(cell_of(row, cell.field.path)) or 0 for row in rows]
    is_in_order = rows[2:] and column == sorted(column, reverse=case.predicate.is_high)
    if is_in_order and case.predicate.scale in ("time", "turn"):
        return Outcome("holds", decision)  # the further pages go on in that order
    return unless_partial(decision, listing_of(cell.record, case.evidence), case.evidence)


def _was_shown(case: Case[Extreme], cell: Cell) -> bool:
    """Whether an earlier sentence gave a value of the cell's row."""
    earlier = (o.fact for o in case.ledger.operands if o.place[0] < case.ledger.sentence)
    return any(fact and fact.cell.record is cell.record for fact in earlier)


def _may_be_worked_out(
    case: Case[Extreme], cell: Cell, rivals: Sequence[Cell], rows: Sequence[Record], is_sure: bool
) -> bool:
    """Whether it may be first by a figure that is in no such column, such as a price with fees."""
    row, extreme = cell.record, case.predicate
    others = [c for c in row.cells[:MAX_CELLS] if c is not cell and fits(c.field, "amount")]
    if extreme.scale == "price":
        paths = [c.field.path for c in (cell, *others) if c.field.is_money][:SAMPLE]
        totals = [
            sum(measure(cell_of(r, p)) or 0 for p in paths)
            for r in (row, *(c.record for c in rivals))
        ]
        return (
            bool(paths[1:])
            and totals[0] == (max if extreme.is_high else min)(totals)
            and bool(unread(row, extreme.scope.stems, case.evidence))
        )
    if is_sure:
        return False
    is_stated = any(fact.cell is cell for fact in facts_of(case, extreme.holder.values))
    if not is_stated and unread(row, extreme.scope.stems, case.evidence):
        return True
    others = [c for c in others[:SAMPLE] if _varies(c.field, rows) and measure(c) is not None]
    return any(not _rivals(case, other, rows) for other in others)
