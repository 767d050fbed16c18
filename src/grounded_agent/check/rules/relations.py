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
    Status,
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


def _rows_meant(case: Case[Quantifies], rows: list[Record]) -> list[Record]:
    """The rows that "all" or "none" is said of."""
    subject, size = case.predicate.subject, case.predicate.size
    labels = case.predicate.scope.stems - rows[0].table.stems
    labels &= frozenset().union(*(row.stems for row in rows[:MAX_CELLS])) if labels else labels
    rows = [row for row in rows if labels <= row.stems] if labels else rows
    named = [row for row in rows if subject.reaches(row) and not subject.rules_out(row)]
    earlier = [row for row in rows if row in case.ledger.records]
    if size is None and any(map(case.subject.rules_out, rows)) and not named[1:]:
        return earlier if earlier[1:] else []  # "all" may be of one record's parts
    return next((x for x in (named, earlier, rows) if x[1:] and size in (None, len(x))), [])


def _others(case: Case[Quantifies], rows: list[Record], field: Field) -> list[Record]:
    """The rows that "only" denies it of. There are none unless it holds for those named."""
    subject = case.predicate.subject
    holders = [row for row in rows if subject.reaches(row) and not subject.rules_out(row)]
    cells = [cell_of(row, field.path) for row in holders]
    if not cells or not all(cell and _is_so(case, cell) for cell in cells):
        return []
    admits, own = (
        Filter(holders[0], case.predicate.scope, case.evidence, [field]).admits,
        set(holders),
    )
    return [row for row in rows if row not in own and admits(row)]


def _in_column(case: Case[Quantifies], field: Field) -> Outcome | None:
    claim, evidence = case.predicate, case.evidence
    first = next((c for c in field.cells[:MAX_ROWS] if not claim.subject.rules_out(c.record)), None)
    rows = peers(first.record, evidence) if first else []
    if not rows[1:] or evidence.is_dropped(rows[0]):
        return None
    meant = _others(case, rows, field) if claim.which == "only" else _rows_meant(case, rows)
    cells = [cell for row in meant if (cell := cell_of(row, field.path))]
    answers = {cell: _is_so(case, cell) for cell in cells}
    if not cells or None in answers.values() or any(map(evidence.replacement, cells[:SAMPLE])):
        return None
    if against := [cell for cell in cells if answers[cell] != (claim.which == "all")]:
        return _exception(case, against[0], meant)
    is_of_the_whole = claim.which == "only" or (meant == rows and claim.size is None)
    listing = listing_of(rows[0], evidence) if is_of_the_whole else None
    return unless_partial(Decision("derived", cells, cells=cells[:SAMPLE]), listing, evidence)


def _exception(case: Case[Quantifies], cell: Cell, rows: Sequence[Record]) -> Outcome | None:
    """The finding for a row that does not fit, unless other words may have left it out."""
    claim, scope = case.predicate, case.predicate.scope
    nouns = scope.stems - cell.field.table.stems - cell.field.stems - cell.record.stems
    may_have_a_noun = claim.which != "only" and not scope.is_in_the_datas_language
    if (
        len(nouns) > (may_have_a_noun or claim.size is not None)
        or scope.values[claim.size is not None :]
    ):
        return None
    is_open = (
        scope.may_be_narrowed
        or case.evidence.asked
        or _is_narrowed_by_user(claim, rows, cell.field)
    )
    is_open = (is_open and claim.size is None) or case.assertion.tense == "changing"
    return Outcome("guessed" if is_open else "wrong", at_odds_with(cell))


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
    lists = [
        x
        for x in lists
        if x.owner.table.provenance.tool != claim.failed_tool or not claim.failed_tool
    ]
    if empty := [listing for listing in lists if not listing.size]:
        return unless_partial(Decision("supported", empty[:1]), empty[0], evidence)
    fields = (field for thing in claim.things for field in evidence.fields_by_stem.get(thing, ()))
    if (
        claim.failed_tool
        and not lists
        and all(f.table.provenance.tool == claim.failed_tool for f in fields)
    ):
        why = f"is not known: the call of {shown(claim.failed_tool)} failed"
        return Outcome("unchecked", Decision("unsupported", why=why))
    if claim.scope.is_narrowed:
        return None
    if not lists and claim.is_of_any and claim.scope.stems:
        lists = evidence.listings[:SAMPLE]
    # An older list of the same things may be of another search.
    return next((_in_listing(case, listing) for listing in lists), None)


def _in_listing(case: Case[Absent], listing: Listing) -> Outcome | None:
    scope, rows = case.predicate.scope, listing.rows[:MAX_ROWS]
    wanted = scope.stems.difference(listing.stems, *map(_words_of, listing.owner.lineage()))
    fitting = [r for r in rows if wanted <= _words_of(r) and _has_all(case, r, scope.values)]
    fitting = [row for row in fitting if wanted or not is_out(row)]
    if not fitting and (rows or wanted or scope.values):
        flags = (c.field.stems for r in rows[:1] for c in r.cells if isinstance(c.raw, bool))
        if wanted and wanted <= frozenset().union(*flags):
            return unless_partial(Decision("derived", [listing]), listing, case.evidence)
        return None
    titles = [title for row in fitting[:1] if (title := row.title)]
    example = f", such as {shown(titles[0].raw)}" if titles else ""
    why = f"does not match the data: the list has {len(fitting) or listing.size}{example}"
    asked = [fact.value for fact in case.evidence.asked]
    is_open = asked and not any(_has_all(case, row, asked) for row in fitting[:MAX_CELLS])
    # "Am I free at lunch?" "There are no events."
    is_an_answer = (
        not (wanted or scope.values)
        and len(unread(listing.owner, scope.asked - listing.stems, case.evidence)) > 1
    )
    is_open = is_open or is_an_answer
    status: Status = "guessed" if is_open or scope.may_be_narrowed else "wrong"
    return Outcome(status, Decision("contradicted", [listing], why, titles))


def _words_of(row: Record) -> set[str]:
    """The stems of its labels and of the flags that are set. A place may be either end of a way."""
    cells = [c for c in row.cells[:MAX_CELLS] if not c.field.is_list]
    cells = [
        c for c in cells if not (has_role(c.field, "origin") or has_role(c.field, "destination"))
    ]
    return set().union(*(c.field.stems if c.raw is True else c.stems for c in cells))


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
    if reverse[1] in older_twins(reverse[0]) and case.assertion.tense not in ("past", "changing"):
        return None  # a price may go back to what it was
    # A journey may leave the one place on its first leg, and reach the other on its last.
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


def _rule(name: str, handles: type, status: Status, level: Level | None = None) -> Rule:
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
