"""Rules on relations. Those on "all", absence, and from and to are judged here."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from grounded_agent.check.assertions import Compares, Has, IsOneOf
from grounded_agent.check.evidence import Cell, Fact, Field, Record
from grounded_agent.check.evidence.compare import amounts
from grounded_agent.check.evidence.match import Query
from grounded_agent.check.evidence.records import Listing
from grounded_agent.check.limits import MAX_CELLS, MAX_MATCHES, MAX_ROWS, SAMPLE
from grounded_agent.check.relation_assertions import (
    Absent,
    Direction,
    Extreme,
    Quantifies,
    Way,
    has_role,
)
from grounded_agent.check.rules.case import Case, Decision, Level, Rule
from grounded_agent.check.rules.columns import (
    Filter,
    Outcome,
    best_named,
    best_of,
    cell_of,
    fits,
    has_value,
    is_out,
    listing_of,
    peers,
    unless_partial,
    unread,
)
from grounded_agent.check.rules.directions import judge_direction, older_twins
from grounded_agent.check.rules.extremes import judge_extreme
from grounded_agent.check.rules.reasons import at_odds_with, shown, stating
from grounded_agent.check.subjects import Referent
from grounded_agent.check.values import Value

# All, none and only


def _judge_quantifier(case: Case[Quantifies]) -> Outcome | None:
    fields = [field for field in _fields_said(case) if field.cells[1:] and not field.is_list]
    return best_of(_in_column(case, field) for field in fields[:SAMPLE])


def _fields_said(case: Case[Quantifies]) -> Sequence[Field]:
    said = case.predicate.said
    if isinstance(said.predicate, Has):
        return said.predicate.fields
    if isinstance(said.predicate, IsOneOf):
        return [f for f in case.evidence.fields if said.predicate.keys.intersection(f.path[-1:])]
    numeric = [field for field in case.evidence.fields if fits(field, "amount")]
    if named := best_named(numeric, said.wording.clause):
        return named
    prices = [field for field in numeric if field.is_money and said.kind == "money"]
    return prices if len(prices) == 1 else []


def _is_so(case: Case[Quantifies], cell: Cell) -> bool | None:
    """Whether the cell has what is said. None if it does not tell."""
    said = case.predicate.said
    predicate = said.predicate
    if isinstance(predicate, Compares):
        limit = predicate.value
        numbers = (
            n for value in cell.plain_values[:1] for n, _ in amounts(limit.unit, Fact(value, cell))
        )
        number = next(numbers, None)
        return (
            None
            if number is None
            else abs(number) <= limit.readings[0]
            if predicate.is_upper
            else abs(number) >= limit.readings[0]
        )
    if isinstance(predicate, IsOneOf):
        return set(predicate.words) <= set(cell.words)
    is_denied = said.negated and case.predicate.which != "none"
    return None if cell.truth is None else cell.truth != is_denied


def _rows_meant(case: Case[Quantifies], rows: list[Record]) -> tuple[list[Record], bool]:
    """The rows that "all" or "none" is said of, and whether that is sure."""
    subject, size = case.predicate.holder.subject, case.predicate.size
    named = [row for row in rows if subject.reaches(row) and not subject.rules_out(row)]
    earlier = [row for row in rows if row in case.ledger.records]
    for meant in (named, earlier, rows):
        if meant[1:] and size in (None, len(meant)):
            return meant, meant is not rows or size is not None or not subject
    return [], False


def _in_column(case: Case[Quantifies], field: Field) -> Outcome | None:
    claim, evidence = case.predicate, case.evidence
    subject = claim.holder.subject
    first = next((c for c in field.cells[:MAX_ROWS] if not subject.rules_out(c.record)), None)
    rows = peers(first.record, evidence) if first else []
    if not rows[1:] or evidence.is_dropped(rows[0]):
        return None
    if claim.which == "only":
        holders = [row for row in rows if subject.reaches(row) and not subject.rules_out(row)]
        if not holders or not all(
            _is_so(case, c) for row in holders if (c := cell_of(row, field.path))
        ):
            return None
        admits = Filter(holders[0], claim.scope, evidence, [field]).admits
        meant, is_sure = [row for row in rows if row not in holders and admits(row)], True
    else:
        meant, is_sure = _rows_meant(case, rows)
    cells = [cell for row in meant if (cell := cell_of(row, field.path))]
    answers = [_is_so(case, cell) for cell in cells]
    if not cells or None in answers or any(map(evidence.replacement, cells[:SAMPLE])):
        return None
    against = [
        c for c, is_so in zip(cells, answers, strict=True) if is_so != (claim.which == "all")
    ]
    if not against:
        is_of_the_whole = claim.which == "only" or (meant is rows and claim.size is None)
        listing = listing_of(rows[0], evidence) if is_of_the_whole else None
        return unless_partial(Decision("derived", cells, cells=cells[:SAMPLE]), listing, evidence)
    is_plain = not (
        claim.scope.stems - rows[0].table.stems - field.stems
        or claim.scope.values[claim.size is not None :]
    )
    if not (is_plain or (claim.size and len(unread(rows[0], claim.scope.stems)) < 2)):
        return None
    is_open = claim.size is None and (
        claim.scope.may_be_narrowed
        or bool(evidence.asked)
        or (
            claim.which != "only"
            and bool(against[0].record.stems ^ meant[0].stems)
            and _is_narrowed_by_user(claim, meant, field)
        )
    )
    is_sure = is_sure and not is_open and case.assertion.tense != "changing"
    return Outcome("wrong" if is_sure else "guessed", at_odds_with(against[0]))


def _is_narrowed_by_user(claim: Quantifies, rows: Sequence[Record], field: Field) -> bool:
    """Whether the user had a word that only some of the rows have."""
    words = [
        frozenset().union(*(c.stems for c in row.cells[:MAX_CELLS] if c.field is not field))
        & claim.scope.context
        for row in rows[:MAX_CELLS]
    ]
    return len(set(words)) > 1


# Absence


def _judge_absence(case: Case[Absent]) -> Outcome | None:
    claim, evidence = case.predicate, case.evidence
    lists = [x for x in evidence.listings if x.stems & claim.things]
    lists = [x for x in lists if not claim.scope.stems or not case.subject.sure.rules_out(x.owner)]
    if empty := [listing for listing in lists if not listing.size]:
        return unless_partial(Decision("supported", empty[:1]), empty[0], evidence)
    if claim.failed_tool and not lists and evidence.key_stems.isdisjoint(claim.things):
        why = f"is not known: the call of {shown(claim.failed_tool)} failed"
        return Outcome("unchecked", Decision("unsupported", why=why))
    if claim.scope.is_narrowed:
        return None
    if not lists and claim.is_of_any and claim.scope.stems:
        lists = evidence.listings[:SAMPLE]
    # An older list of the same things may be of another search.
    return next((_in_listing(case, listing) for listing in lists if listing.rows), None)


def _in_listing(case: Case[Absent], listing: Listing) -> Outcome | None:
    scope, rows = case.predicate.scope, listing.rows[:MAX_ROWS]
    wanted = scope.stems - listing.stems
    fitting = [
        row for row in rows if wanted <= _words_of(row) and _has_all(case, row, scope.values)
    ]
    fitting = [row for row in fitting if wanted or not is_out(row)]
    if not fitting:
        flags = (
            field.stems
            for field in rows[0].table.fields.values()
            if isinstance(field.cells[0].raw, bool)
        )
        is_read = wanted and wanted <= frozenset().union(*flags) and not scope.values
        return (
            unless_partial(Decision("derived", [listing]), listing, case.evidence)
            if is_read
            else None
        )
    title = fitting[0].title or next(iter(fitting[0].cells), None)
    example = f", such as {shown(title.raw)}" if title else ""
    why = f"does not match the data: the list has {len(fitting)}{example}"
    asked = [fact.value for fact in case.evidence.asked]
    is_open = scope.may_be_narrowed or not any(
        _has_all(case, row, asked) for row in fitting[:MAX_CELLS]
    )
    decision = Decision("contradicted", [listing], why, [title] if title else [])
    return Outcome("guessed" if is_open else "wrong", decision)


def _words_of(row: Record) -> set[str]:
    """The stems of its labels, and of the names of its flags that are set."""
    flags = (cell.field.stems for cell in row.cells[:MAX_CELLS] if cell.raw is True)
    return row.stems.union(*flags)


def _has_all(case: Case[Any], row: Record, values: Sequence[Value]) -> bool:
    paths = [cell.field.path for cell in row.cells[:MAX_CELLS]]
    return all(
        any(has_value(row, path, value, case.evidence) for path in paths) for value in values
    )


# From and to


def _cells_with(case: Case[Way], end: Referent | Value) -> Sequence[Cell]:
    if isinstance(end, Referent):
        return end.cells[:MAX_MATCHES]
    matches = Query(end, case.evidence).in_fields(case.evidence.results)
    return [
        fact.cell
        for (fact, likeness), _ in zip(matches, range(MAX_MATCHES), strict=False)
        if likeness == "same"
    ]


def _runs(origin: Cell, destination: Cell) -> bool:
    """Whether the names of the two fields say that a way or a change runs from one to the other."""
    ours, theirs = origin.field, destination.field
    is_a_way = has_role(ours, "origin") and has_role(theirs, "destination")
    is_a_way = is_a_way and not (has_role(ours, "destination") or has_role(theirs, "origin"))
    return is_a_way or origin in older_twins(destination)


def _on_one_record(firsts: Sequence[Cell], seconds: Sequence[Cell]) -> Iterator[tuple[Cell, Cell]]:
    by_record: dict[Record, list[Cell]] = {}
    for cell in seconds:
        by_record.setdefault(cell.record, []).append(cell)
    return ((one, other) for one in firsts for other in by_record.get(one.record, ())[:SAMPLE])


def wrong_way_round(case: Case[Way]) -> Decision | None:
    """A record has the two ends the other way round, and nothing has them this way round."""
    origin, destination = case.predicate
    if (
        isinstance(origin, Value)
        and isinstance(destination, Value)
        and _is_in_order(origin, destination)
    ):
        return None  # a stay runs from an arrival to a departure
    firsts = _cells_with(case, origin)
    if not any(
        has_role(cell.field, "destination") or older_twins(cell) for cell in firsts[:MAX_CELLS]
    ):
        return None
    seconds = _cells_with(case, destination)
    pairs = list(_on_one_record(firsts, seconds))
    reverse = next(((one, other) for one, other in pairs if _runs(other, one)), None)
    if reverse is None or any(_runs(one, other) for one, other in pairs):
        return None
    # A journey of several legs may leave the one place in one record, and reach the other in the next.
    starts = {c.record.parent for c in firsts if has_role(c.field, "origin")}
    if any(c.record.parent in starts for c in seconds if has_role(c.field, "destination")):
        return None
    why = f"is the wrong way round: {stating(reverse[1])}, and {stating(reverse[0])}"
    return Decision("contradicted", reverse, why, reverse)


def _is_in_order(first: Value, second: Value) -> bool:
    if first.kind == second.kind == "date":
        days = [tuple(part or 0 for part in value.readings[0][:3]) for value in (first, second)]
        return (
            days[0][1:] <= days[1][1:] or 0 < days[0][0] < days[1][0] or days[0][1] - days[1][1] > 6
        )
    return first.kind == second.kind == "time" and first.readings[0] <= second.readings[0]


_JUDGES: dict[type, Callable[[Case[Any]], Outcome | None]] = {
    Extreme: judge_extreme,
    Direction: judge_direction,
    Quantifies: _judge_quantifier,
    Absent: _judge_absence,
}
_outcomes: WeakKeyDictionary[Case[Any], Outcome | None] = WeakKeyDictionary()


def _rule(name: str, handles: type, status: str, level: Level | None = None) -> Rule:
    """The rule for one status of a relation, which is judged once for all of its rules."""

    def judge(case: Case[Any]) -> Decision | None:
        if case not in _outcomes:
            _outcomes[case] = _JUDGES[handles](case)
        outcome = _outcomes[case]
        return outcome.decision if outcome and outcome.status == status else None

    return Rule(name, handles, judge, level)


RULES: tuple[Rule, ...] = (
    _rule("extreme", Extreme, "holds"),
    _rule("wrong_extreme", Extreme, "wrong", "fail"),
    _rule("guessed_extreme", Extreme, "guessed", "doubt"),
    _rule("direction", Direction, "holds"),
    _rule("wrong_direction", Direction, "wrong", "fail"),
    _rule("guessed_direction", Direction, "guessed", "doubt"),
    _rule("all_or_only", Quantifies, "holds"),
    _rule("wrong_all_or_only", Quantifies, "wrong", "fail"),
    _rule("guessed_all_or_only", Quantifies, "guessed", "doubt"),
    _rule("absence", Absent, "holds"),
    _rule("wrong_absence", Absent, "wrong", "fail"),
    _rule("guessed_absence", Absent, "guessed", "doubt"),
    _rule("unchecked_absence", Absent, "unchecked", "fail"),
    *(_rule("partial_list", kind, "partial", "doubt") for kind in (Extreme, Quantifies, Absent)),
    Rule("wrong_way_round", Way, wrong_way_round, "fail"),
)
