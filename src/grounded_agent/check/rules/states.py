"""Rules on a record's state: a yes or no, or one of a field's few values."""

from grounded_agent.check.assertions import Has, IsOneOf
from grounded_agent.check.evidence import Cell
from grounded_agent.check.limits import MAX_CELLS, MAX_RECORDS, MAX_ROWS
from grounded_agent.check.rules.case import Case, Decision
from grounded_agent.check.rules.reasons import at_odds_with

MAX_CHOICES = 12


def _deciding(case: Case[Has]) -> Cell | None:
    """A cell that agrees, if any does. But what is said of "all" or "both" has to hold for each."""
    says_yes, subject = not case.assertion.negated, case.subject
    cells = [
        c for field in case.predicate.fields for c in field.cells if not subject.rules_out(c.record)
    ]
    wanted = not (case.predicate.is_of_all and subject)
    return next(
        (c for c in cells if (bool(c.truth) == says_yes) == wanted), next(iter(cells), None)
    )


def flag(case: Case[Has]) -> Decision | None:
    """The subject's boolean, null or count agrees."""
    cell = _deciding(case)
    if cell and bool(cell.truth) != case.assertion.negated:
        return Decision("supported", [cell], cells=[cell])
    return None


def _disagreeing(case: Case[Has]) -> tuple[Decision | None, bool]:
    """The finding, and whether the phrase is surely about that field of that record."""
    cell = _deciding(case)
    if cell is None or (cell.truth is None and case.predicate.is_particular):
        return None, False
    is_named = case.subject.sure.reaches(cell.record)
    is_the_only = len(cell.field.cells) == 1
    # A policy that has these words may be what is meant.
    is_plain = is_the_only and cell.truth is not None
    own = case.evidence.result_of(cell.field.table) if is_plain else None
    texts = (d for d in (*case.evidence.results, *case.evidence.prompts) if d is not own)
    is_in_prose = any(document.sentences_with(case.predicate.words) for document in texts)
    if is_in_prose and not (is_named and cell.truth is not None):
        return None, False
    decision = at_odds_with(cell, "unsupported" if cell.truth is None else "contradicted")
    if case.predicate.is_label:  # after talk of a change, a form may show what is proposed
        return decision, is_named and case.assertion.tense == "present"
    return decision, (is_named or is_the_only) and case.assertion.tense in ("present", "unclear")


def wrong_flag(case: Case[Has]) -> Decision | None:
    decision, is_sure = _disagreeing(case)
    return decision if is_sure else None


def guessed_flag(case: Case[Has]) -> Decision | None:
    return _disagreeing(case)[0]


def _field_cell(case: Case[IsOneOf]) -> Cell | None:
    """The subject's cell that the value is said of."""
    predicate, wording = case.predicate, case.assertion.wording
    cells = (cell for record in case.records() for cell in record.cells[:MAX_CELLS])
    cell = next(
        (c for c in cells if predicate.keys.intersection(c.field.path[-1:]) and c.words), None
    )
    if cell is None:
        return None
    # Whatever else the clause begins with, such as "the refund", is what it is said of.
    ours = cell.field.stems
    if not wording.is_label:
        ids = (field.stems for field in cell.field.table.fields.values() if field.sort == "id")
        ours = ours.union(cell.field.table.stems, cell.record.stems, next(ids, ()))
    return cell if wording.before <= ours else None


def choice(case: Case[IsOneOf]) -> Decision | None:
    """The subject has the status, or whichever of a field's few values it is."""
    if (cell := _field_cell(case)) is None:
        return None
    words = case.predicate.words
    family = (
        part for record in case.records() for part in (record, *record.children[:MAX_RECORDS])
    )
    for other in (cell for record in family for cell in record.cells[:MAX_CELLS]):
        is_initial = other.field is cell.field and other.words == [words[0][0]]  # size M
        if is_initial or set(words) <= set(other.words):
            return Decision("supported", [other], cells=[other])
    return None


def _is_overtaken(case: Case[IsOneOf], cell: Cell) -> bool:
    """Whether a later action on the subject has this value in its result."""
    results, label = case.evidence.results, tuple(case.predicate.words)
    result = case.evidence.result_of(cell.field.table)
    later = results[: results.index(result)] if result else []
    return any(not new.is_a_look_up and label in new.labels for new in later)


def wrong_choice(case: Case[IsOneOf]) -> Decision | None:
    cell = _field_cell(case)
    if cell is None or _is_overtaken(case, cell):
        return None
    if len({other.raw for other in cell.field.cells[:MAX_ROWS]}) > MAX_CHOICES:
        return None
    result = case.evidence.result_of(cell.field.table)
    words = list(case.predicate.words)
    allowed = result.choices.get(cell.field.path[-1]) if result else None
    kind = case.evidence.kind
    fields = (
        f
        for f in case.evidence.fields
        if f.path == cell.field.path and kind(f.table) is kind(cell.field.table)
    )
    is_sure = case.subject.sure or not (case.subject or case.assertion.wording.is_label)
    tense, is_label = case.assertion.tense, case.assertion.wording.is_label
    is_a_proposal = tense == "changing" or (tense == "past" and is_label)
    is_sure = is_sure and case.predicate.is_alone and not is_a_proposal
    is_an_alternative = words in (allowed or ()) or any(
        c.words == words for f in fields for c in f.cells[:MAX_ROWS]
    )
    return at_odds_with(cell) if is_an_alternative and is_sure else None
