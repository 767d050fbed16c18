"""Rules on names: the data's own, and those that it lacks."""

from collections.abc import Sequence

from grounded_agent.check.assertions import Introduces, Names
from grounded_agent.check.evidence import Cell
from grounded_agent.check.evidence.document import Document
from grounded_agent.check.limits import MAX_CELLS, MAX_RECORDS
from grounded_agent.check.rules.case import NO_CLAIM, Case, Cited, Decision
from grounded_agent.check.rules.reasons import at_odds_with, described, stating


def _cell(case: Case[Names]) -> Cell:
    cells = case.predicate.referent.cells
    return next((c for c in cells[:MAX_RECORDS] if not case.subject.rules_out(c.record)), cells[0])


def wrong_number_in_name(case: Case[Names]) -> Decision | None:
    """The name has another number in the data: "9 Mill Road" for "6 Mill Road"."""
    if not case.predicate.has_other_number:
        return None
    is_wanted = case.assertion.tense == "changing" or case.assertion.mood == "quoted"
    if is_wanted and (cell := _with_name(case.predicate.words, case.evidence.messages)):
        return Decision("echoed", [Cited(cell.source_of(case.predicate.words))])
    return at_odds_with(_cell(case))


def mixed_records(case: Case[Names]) -> Decision | None:
    """Names that are said of one record stand on different ones: "Colors, by Lizzo"."""
    if (
        not case.predicate.beside
        or case.assertion.mood == "quoted"
        or case.assertion.tense == "changing"
    ):
        return None
    cell = _cell(case)
    records = case.subject.records()[:1]
    right = [c for record in records for c in record.cells[:MAX_CELLS] if c.field is cell.field]
    why = "is not on the same record as the other names here"
    why = f"is {described(cell)}; {stating(right[0])}" if right else why
    return Decision("misattributed", [cell], why, right)


def known_name(case: Case[Names]) -> Decision:
    """The data has the name."""
    cell = _cell(case)
    return Decision("supported", [Cited(cell.source_of(case.predicate.words))], cells=[cell])


def _with_name(words: Sequence[str], documents: Sequence[Document]) -> Cell | None:
    for document in documents:
        for label in document.labels_with(words)[:1]:
            return document.labels[label][0]
        for cell in document.sentences_with(words)[:1]:
            return cell
    return None


def _is_withheld(case: Case[Introduces]) -> bool:
    """Whether a word of it is in a result as a name, and nowhere in what the reply may draw on."""
    evidence = case.evidence
    known = [*evidence.results, *evidence.prompts, *evidence.retold, *evidence.messages]
    outputs = [output for output, _ in evidence.withheld]
    known += (shown for _, shown in evidence.withheld)
    for word in case.predicate.words if outputs else ():
        cell = None if _with_name([word], known) else _with_name([word], outputs)
        if cell and (word in cell.names or case.predicate.place != "opening"):
            return True
    return False


def withheld_name(case: Case[Introduces]) -> Decision | None:
    """A curator left the name out. The reason gives nothing of it away."""
    return Decision("unsupported", why="is not in the data") if _is_withheld(case) else None


def repeated_name(case: Case[Introduces]) -> Decision | None:
    """An earlier reply, the user or a call's arguments have the name."""
    evidence, (words, place, is_given_a_value) = case.evidence, case.predicate
    if place == "opening":
        return NO_CLAIM
    if cell := _with_name(words, evidence.retold):
        return Decision("supported", [Cited(cell.source_of(words))])
    cell = _with_name(words, evidence.messages) or _with_name(words, list(evidence.calls))
    if cell and is_given_a_value and case.assertion.mood == "confirmed" and not case.subject:
        return None  # "Yes, the Tower Penthouse costs €140", which is another room's price
    if cell:
        return Decision("echoed", [Cited(cell.source_of(words))])
    everything = [*evidence.results, *evidence.retold, *evidence.messages, *evidence.calls]
    heard = [_with_name([word], everything[len(evidence.results) :]) for word in words]
    is_pieced = any(heard) and all(
        c or _with_name([w], everything) for c, w in zip(heard, words, strict=True)
    )
    return NO_CLAIM if is_pieced else None


def unknown_name(case: Case[Introduces]) -> Decision | None:
    """A name that is nowhere stands where the data's would: as a result, or as a field's value."""
    is_in_place = case.predicate.place in ("result", "value")
    return Decision("unsupported", why="is not in the data") if is_in_place else None


def unfamiliar_name(case: Case[Introduces]) -> Decision:
    """Capitalised words are nowhere, and may be general knowledge or no name at all."""
    return Decision("unsupported", why="is not in the data")
