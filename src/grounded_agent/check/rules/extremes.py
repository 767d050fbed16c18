"""Superlatives: whether a row is the cheapest, the largest, the next or the last of its list."""

from collections.abc import Sequence

from grounded_agent.check.assertions import Extreme
from grounded_agent.check.evidence import Cell, Field, Record
from grounded_agent.check.lazy import lazy
from grounded_agent.check.limits import MAX_CELLS, MAX_RECORDS, SAMPLE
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

_VAGUE, _OF_TIME = ("amount", "size"), ("time", "turn")


def judge_extreme(case: Case[Extreme]) -> Outcome | None:
    lists = picked(case, case.predicate.holder)
    return best_of(_Ranking(case, holders, rows).outcome() for holders, rows in lists if rows[1:])


class _Ranking:
    """One list, and the rows in it that the superlative may be said of."""

    def __init__(self, case: Case[Extreme], holders: list[Record], rows: list[Record]) -> None:
        self._case, self._evidence, self._claim = case, case.evidence, case.predicate
        self._holders, self._rows = holders, rows
        self._scale, self._scope = case.predicate.scale, case.predicate.scope
        self._said = [fact.cell for fact in facts_of(case, case.predicate.holder.values)]

    def outcome(self) -> Outcome | None:
        fields, is_named = self._columns()
        cells = (cell_of(row, f.path) for row in self._holders[:SAMPLE] for f in fields[:SAMPLE])
        beaten: dict[Cell, list[Cell]] = {}
        for cell in filter(self._can_be_ranked, filter(None, cells)):
            admits = Filter(cell.record, self._scope, self._evidence, fields).admits
            # The best rate may be at either end of its column, but not in the middle.
            signs = (1, -1) if self._scale == "merit" else (1,)
            ends = ([c for c in self._rivals(cell, sign) if admits(c.record)] for sign in signs)
            beaten[cell] = min(ends, key=len)
            if not beaten[cell]:
                has_peers = any(admits(row) for row in self._rows if row is not cell.record)
                is_meant = (is_named or self._has_given(cell.field)) and not signs[1:]
                return self._passing(cell) if has_peers and is_meant else None
        if not beaten or self._holders[SAMPLE:] or fields[SAMPLE:]:
            return None
        return self._beaten(*min(beaten.items(), key=lambda pair: len(pair[1])), is_named)

    # The column

    def _columns(self) -> tuple[list[Field], bool]:
        """Those that the superlative may speak of, and whether the wording names them."""
        row, scope, scale = self._holders[0], self._scope, self._scale
        own = list(row.table.fields.values())[:MAX_CELLS]
        fitting = [field for field in own if fits(field, scale)]
        stems = (scope.stems | self._claim.holder.stems) - row.table.stems
        said = [cell.field for cell in self._said]
        words = self._claim.stems
        if scale == "merit":
            return best_named(fitting, words - row.table.stems), True
        if words and any(words <= field.stems for field in (*said, *best_named(own, stems))):
            return [], False  # the field's own name has the word: `last_login`
        if scale in _VAGUE or (scale == "area" and not fitting):
            return self._vague_columns([f for f in own if fits(f, "amount")], stems)
        named = best_named(fitting, stems - scope.conditions) or best_named(fitting, stems)
        stated = [field for field in fitting if field in said]
        if scale in _OF_TIME and not (named or (row.table.stems | row.stems) & scope.stems):
            is_clear = (
                (stated or not scope.stems)
                if scale == "time"
                else stated and scope.stems & scope.asked
            )
            fitting = fitting if is_clear else []  # "the next step", "the latest news"
        prices = [field for field in fitting if scale == "price" and field.has_role("price")]
        asked = best_named(fitting, scope.context)
        return fitting and (named or stated or asked or prices or fitting), True

    def _vague_columns(self, own: list[Field], stems: frozenset[str]) -> tuple[list[Field], bool]:
        """As `_columns`, for words such as "highest" and "largest", which name none."""
        row, scope = self._holders[0], self._scope
        varying = list(filter(self._varies, own))
        if named := best_named(varying, stems - scope.conditions) or best_named(varying, stems):
            return named, True
        stated = [field for field in varying if any(cell.field is field for cell in self._said)]
        if self._scale == "amount" and scope.stems - row.table.stems - row.stems:
            # It may be the most of what no column holds, and a price or a score goes with any.
            is_usual = any(f.is_money or f.has_role("price") or f.has_role("score") for f in stated)
            return stated, len(varying) == 1 or not is_usual
        sizes = [field for field in varying if self._scale == "size" and field.has_role("extent")]
        fitting = [field for field in varying if fits(field, self._scale)]
        return stated + sizes or fitting, bool(stated or sizes)

    def _varies(self, field: Field) -> bool:
        return len({measure(cell_of(row, field.path)) for row in self._rows[:MAX_RECORDS]}) > 1

    def _has_given(self, field: Field) -> bool:
        """Whether the reply has given a value from this column."""
        return any(o.fact and o.fact.cell.field is field for o in self._case.ledger.operands)

    def _can_be_ranked(self, cell: Cell) -> bool:
        is_next = self._scale == "turn" and not self._claim.is_high
        if is_next and not (self._evidence.today and "date" in cell.field.kinds):
            return False
        return measure(cell) is not None and not self._evidence.replacement(cell)

    # The order

    def _rivals(self, cell: Cell, sign: int = 1) -> list[Cell]:
        """The cells of its column that are further along the scale, the furthest first."""
        sign *= 1 if self._claim.is_high != is_inverse(cell.field, self._scale) else -1
        cells = filter(None, (cell_of(row, cell.field.path) for row in self._rows))
        column = {c: n for c in cells if (n := measure(c)) is not None and _unit(c) == _unit(cell)}
        if "date" in cell.field.kinds:
            column = self._around_today(cell, column)
        elif cell.field.is_money and not cell.field.has_role("balance"):
            column = self._as_amounts(cell, column)
        ahead = (other for other in column if sign * column[other] > sign * column[cell])
        return sorted(ahead, key=lambda other: -sign * column[other])

    def _around_today(self, cell: Cell, column: dict[Cell, float]) -> dict[Cell, float]:
        """The last may be the last so far, and the next is the first to come."""
        if self._evidence.today is None:
            return column
        today, ours = start_of(self._evidence.today), column[cell]
        tomorrow = today + MINUTES_IN_DAY
        if self._claim.is_high:
            kept = {c: n for c, n in column.items() if n < today or ours >= tomorrow}
        elif self._scale == "turn":  # one of today's may be over, or still to come
            kept = {c: n for c, n in column.items() if n >= tomorrow}
            ours = ours if ours >= today else float("inf")
        else:
            kept = {c: n for c, n in column.items() if n >= today or ours < today}
        return kept | {cell: ours}

    def _as_amounts(self, cell: Cell, column: dict[Cell, float]) -> dict[Cell, float]:
        """A ledger writes what was spent with a minus, so the largest payment is the lowest."""
        ours, end = column[cell], max if self._claim.is_high else min
        if self._scale == "amount" and (ours >= 0 or ours == end(column.values())):
            return column
        return {other: abs(n) for other, n in column.items() if (n < 0) == (ours < 0)}

    def _passing(self, cell: Cell) -> Outcome:
        decision = Decision("derived", [cell], cells=[cell])
        if self._scale in _OF_TIME and self._rows[2:]:
            column = [measure(cell_of(row, cell.field.path)) or 0 for row in self._rows]
            if column == sorted(column, reverse=self._claim.is_high):
                return Outcome("holds", decision)  # any further page goes on in that order
        return unless_partial(decision, listing_of(cell.record, self._evidence), self._evidence)

    # Ways in which it may still be true

    def _beaten(self, cell: Cell, rivals: list[Cell], is_named: bool) -> Outcome | None:
        if self._scope.is_of_those_shown:
            rivals = [rival for rival in rivals if rival.record in self._case.ledger.records]
        if not rivals or any(map(self._evidence.replacement, rivals[:SAMPLE])):
            return None
        holder, others = cell.record, [rival.record for rival in rivals]
        shown = self._shown_behind(holder, others)
        if shown and self._was_shown(holder):
            return Outcome("holds", Decision("derived", [cell], cells=[cell]))
        apart = classes_apart(holder, others)
        if self._is_narrowed(holder, apart) or not (is_named or self._is_surely_by(cell)):
            return None
        is_open = len(shown) > 1 or self._may_be_narrowed(holder, apart)
        return Outcome("guessed" if is_open else "wrong", at_odds_with(rivals[0]))

    @lazy
    def _counts(self) -> set[float]:
        """How many rows the phrase says there are: "of the two"."""
        operands = (o for o in self._case.ledger.here if o.value in self._scope.values)
        return {
            operand.value.readings[0]
            for operand in operands
            if operand.value.kind == "number"
            if not (operand.fact and operand.fact.cell.record in self._holders)
        }

    def _shown_behind(self, holder: Record, rivals: Sequence[Record]) -> set[Record]:
        """The other rows that the reply has spoken of, if none of them is a rival."""
        named = set(self._case.ledger.records).intersection(self._rows) - {holder}
        shown = {row for row in named if not self._claim.holder.subject.reaches(row)}
        return shown if shown.isdisjoint(rivals) and len(self._rows) not in self._counts else set()

    def _was_shown(self, row: Record) -> bool:
        ledger = self._case.ledger
        earlier = (o.fact for o in ledger.operands if o.place[0] < ledger.sentence)
        return any(fact and fact.cell.record is row for fact in earlier)

    def _is_surely_by(self, cell: Cell) -> bool:
        """Whether no other measure can be meant, where the wording names no column."""
        if cell not in self._said and unread(cell.record, self._scope.stems, self._evidence):
            return False
        others = [c for c in cell.record.cells[:MAX_CELLS] if fits(c.field, "amount")]
        others = [c for c in others[:SAMPLE] if measure(c) is not None and self._varies(c.field)]
        return all(map(self._rivals, others))

    def _is_narrowed(self, holder: Record, apart: Sequence[Cell]) -> bool:
        """Whether the phrase picks some rows by words that the data lacks.

        One such word is taken for the rows' noun, unless another word is that noun.
        """
        scope = self._scope
        if scope.is_narrowed or unread(holder, scope.conditions, self._evidence):
            return True
        # In "the nearest beach", the noun is what the distance is to.
        has_a_noun = self._scale == "distance" or holder.table.stems & scope.stems
        allowed = 0 if has_a_noun else 1 if apart else 2
        is_of_some = self._counts - {len(self._rows)}
        return bool(is_of_some) or self._unknown_words(holder) > allowed

    def _unknown_words(self, holder: Record) -> int:
        """How many words of the phrase the data lacks, less one that may name a given figure."""
        count = len(unread(holder, self._scope.stems, self._evidence))
        return count - (self._scale == "amount" and bool(self._said))

    def _may_be_narrowed(self, holder: Record, apart: Sequence[Cell]) -> bool:
        """Whether the user's words, or a noun in another language, may pick some of the rows."""
        scope, evidence = self._scope, self._evidence
        limits = (fact.value for fact in evidence.asked if fact.value.kind not in ("date", "id"))
        if scope.may_be_narrowed or any(limit.readings[0] != len(self._rows) for limit in limits):
            return True
        asked = len(unread(holder, scope.asked, evidence))
        if asked > 2 and any(cell.raw is True for cell in apart):
            return True
        if scope.is_in_the_datas_language:
            is_of_a_class = any(isinstance(cell.raw, str) for cell in apart)
            return is_of_a_class and scope.was_asked_for and asked > 3
        has_a_noun = self._unknown_words(holder) > 0
        return bool(apart) and (has_a_noun or (scope.was_asked_for and asked > 2))


def _unit(cell: Cell) -> object:
    """What has to be the same for two cells of a column to be compared."""
    unit = cell.plain_values[0].unit
    return unit and (unit.dimension, unit.zero, unit.currencies)
