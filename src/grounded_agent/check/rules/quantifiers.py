"""Whether a flag, a status or a limit holds for all of some rows, for none, or for one only."""

from collections.abc import Sequence

from grounded_agent.check.assertions import Compares, Has, IsOneOf, Quantifies
from grounded_agent.check.evidence import Cell, Fact, Field, Record
from grounded_agent.check.evidence.compare import amounts
from grounded_agent.check.limits import MAX_CELLS, MAX_ROWS, SAMPLE
from grounded_agent.check.rules.case import Case, Decision
from grounded_agent.check.rules.columns import (
    Filter,
    Outcome,
    best_named,
    best_of,
    cell_of,
    fits,
    listing_of,
    peers,
    unless_partial,
)
from grounded_agent.check.rules.reasons import at_odds_with


def judge_quantifier(case: Case[Quantifies]) -> Outcome | None:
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
    if isinstance(said.predicate, Compares):
        return _is_within(cell, said.predicate)
    if isinstance(said.predicate, IsOneOf):
        return set(said.predicate.words) <= set(cell.words)
    is_denied = said.negated and case.predicate.which != "none"
    return None if cell.truth is None else cell.truth != is_denied


def _is_within(cell: Cell, limit: Compares) -> bool | None:
    bound: float = limit.value.readings[0]
    for value in cell.plain_values[:1]:
        for number, _ in amounts(limit.value.unit, Fact(value, cell)):
            size = abs(number) if cell.field.is_money else number
            return size <= bound if limit.is_upper else size >= bound
    return None


def _rows_meant(case: Case[Quantifies], rows: list[Record]) -> list[Record]:
    """The rows that "all" or "none" is said of."""
    subject, size = case.predicate.subject, case.predicate.size
    labels = case.predicate.scope.stems - rows[0].table.stems
    labels &= frozenset().union(*(row.stems for row in rows[:MAX_CELLS])) if labels else labels
    rows = [row for row in rows if labels <= row.stems] if labels else rows
    named = [row for row in rows if subject.reaches(row) and not subject.rules_out(row)]
    earlier = [row for row in rows if row in case.ledger.records]
    said, about = case.predicate.said.predicate, list(case.subject)
    if isinstance(said, IsOneOf):  # the name of the class, as in "all are in Porto", picks no rows
        about = [x for x in about if not any(map(said.keys.intersection, x.keys))]
    if about != [*case.subject] and not case.predicate.scope.is_of_those_shown:
        earlier = []
    if size is None and any(x.rules_out(row) for x in about for row in rows) and not named[1:]:
        return earlier if earlier[1:] else []  # "all" may be of one record's parts
    return next((x for x in (named, earlier, rows) if x[1:] and size in (None, len(x))), [])


def _others(case: Case[Quantifies], rows: list[Record], field: Field) -> list[Record]:
    """The rows that "only" denies it of. There are none unless it holds for those named."""
    subject = case.predicate.subject
    holders = [row for row in rows if subject.reaches(row) and not subject.rules_out(row)]
    cells = [cell_of(row, field.path) for row in holders]
    if not cells or not all(cell and _is_so(case, cell) for cell in cells):
        return []
    admits = Filter(holders[0], case.predicate.scope, case.evidence, [field]).admits
    own = set(holders)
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
    is_counted = claim.size is not None
    may_have_a_noun = is_counted or not scope.stems & cell.field.table.stems
    # A count says which rows are meant, so one more word only adds to what is said of them.
    allowed = may_have_a_noun + (is_counted and claim.which == "all")
    if len(nouns) > allowed or len(scope.values) > int(is_counted):
        return None
    is_asked_for_some = scope.may_be_narrowed or case.evidence.asked
    is_open = not is_counted and (
        is_asked_for_some or _is_narrowed_by_user(claim, rows, cell.field)
    )
    is_sure = not is_open and case.assertion.tense != "changing"
    return Outcome("wrong" if is_sure else "guessed", at_odds_with(cell))


def _is_narrowed_by_user(claim: Quantifies, rows: Sequence[Record], field: Field) -> bool:
    """Whether the user had a word that only some of the rows have."""
    words = [
        frozenset().union(*(c.stems for c in row.cells[:MAX_CELLS] if c.field is not field))
        & claim.scope.context
        for row in rows[:MAX_CELLS]
    ]
    return len(set(words)) > 1
