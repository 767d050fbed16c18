"""Looking a value up on the record and the field that its clause speaks of."""

from collections.abc import Iterator
from itertools import islice

from grounded_agent.check.evidence import Fact
from grounded_agent.check.judging.finding import Finding, described, stating
from grounded_agent.check.judging.objections import counts_something_else, is_misplaced
from grounded_agent.check.judging.statement import Statement
from grounded_agent.check.language import Cue
from grounded_agent.check.matching import Likeness, matches, near_matches

Match = tuple[Fact, Likeness]

_CANDIDATES = 5


def look_up(statement: Statement) -> Finding | None:
    for index in statement.evidence.indexes():
        for find in (matches, near_matches):
            fitting = _fitting(statement, find(statement.value, statement.sentence, index))
            if candidates := list(islice(fitting, _CANDIDATES)):
                if len(candidates) > 1:
                    candidates.sort(key=lambda match: _fitness(statement, match), reverse=True)
                statement.fact, likeness = candidates[0]
                sources = [statement.fact.source()]
                return statement.finding("supported" if likeness == "same" else "derived", sources)
    return None


def _fitting(statement: Statement, found: Iterator[Match]) -> Iterator[Match]:
    sentence, start = statement.sentence, statement.value.start
    # "Not €59" is true wherever the 59 belongs.
    is_denied = sentence.has(Cue.NOT, max(statement.clause.start, start - 12), start)
    for fact, likeness in found:
        record = fact.cell.record
        if counts_something_else(statement, fact):
            continue
        is_retold = record.document.second_hand and statement.miss
        if is_retold and not statement.clause.named.is_named_in(record):
            continue
        if likeness in ("same", "converted") and (is_denied or not is_misplaced(statement, fact)):
            yield fact, likeness
        elif statement.miss is None and likeness != "converted":
            statement.miss = fact, likeness


def _fitness(statement: Statement, match: Match) -> tuple[bool, bool, int]:
    cell = match[0].cell
    named = len(cell.field.stems & statement.wording.anywhere)
    return match[1] == "same", statement.clause.subject.reaches(cell.record), named


def failure(statement: Statement) -> Finding:
    """Say where the value does belong, and what the data has in its place, if that is clear."""
    rivals = statement.rivals
    is_clear = len(rivals) == 1 or (rivals and statement.wording.named_fields)
    has_one_value = len({cell.entry for cell in rivals if cell.field is rivals[0].field}) == 1
    right = rivals[:1] if is_clear and has_one_value else []
    instead = "".join(f"; {stating(cell)}" for cell in right)
    if statement.miss is None:
        sources = [cell.source() for cell in right]
        return statement.finding("unsupported", sources, f"is not in the data{instead}")
    fact, likeness = statement.miss
    if likeness == "same":
        why = f"is {described(fact.cell)}{instead}"
        return statement.finding("misattributed", [fact.source()], why)
    what = "sign" if likeness == "other sign" else "unit or currency"
    why = f"has the wrong {what}: {stating(fact.cell)}"
    return statement.finding("contradicted", [fact.source()], why)
