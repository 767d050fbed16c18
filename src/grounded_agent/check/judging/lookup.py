"""Looking a value up on the record and the field that its clause speaks of."""

import re
from collections.abc import Iterator
from itertools import islice

from grounded_agent.check.binding.sentences import is_in_a_rival_sentence
from grounded_agent.check.evidence import Fact
from grounded_agent.check.judging.counts import counts_the_rows_of
from grounded_agent.check.judging.finding import Finding, described, stating
from grounded_agent.check.judging.statement import Statement
from grounded_agent.check.language import ENGLISH, Cue
from grounded_agent.check.language.stems import stem
from grounded_agent.check.matching import Likeness, matches, near_matches

Match = tuple[Fact, Likeness]

_CANDIDATES, _SMALL = 5, 12
_NOUN = re.compile(" ([a-z]+)")


def look_up(statement: Statement) -> Finding | None:
    for index in statement.evidence.indexes():
        for find in (matches, near_matches):
            fitting = _fitting(statement, find(statement.value, statement.sentence, index))
            if candidates := list(islice(fitting, _CANDIDATES)):
                statement.fact, likeness = max(candidates, key=lambda m: _fitness(statement, m))
                sources = [statement.fact.source()]
                return statement.finding("supported" if likeness == "same" else "derived", sources)
    return None


def _fitting(statement: Statement, found: Iterator[Match]) -> Iterator[Match]:
    sentence, start = statement.sentence, statement.value.start
    # "Not €59" is true wherever the 59 belongs.
    is_denied = sentence.has(Cue.NOT, max(statement.clause.start, start - 12), start)
    for fact, likeness in found:
        record = fact.cell.record
        if _counts_something_else(statement, fact):
            continue
        is_retold = record.document.second_hand and statement.miss
        if is_retold and not statement.clause.named.is_named_in(record):
            continue
        if likeness in ("same", "converted") and (is_denied or not _is_misplaced(statement, fact)):
            yield fact, likeness
        elif statement.miss is None and likeness != "converted":
            statement.miss = fact, likeness


def _counts_something_else(statement: Statement, fact: Fact) -> bool:
    """The 1 of "1 matching product" is no support for "1 year", nor "two ways" for "2 rooms"."""
    theirs, value, entry = fact.value, statement.value, fact.cell.entry
    if theirs.kind != "number" or not fact.cell.record.table.is_prose or not entry.folded:
        return False
    noun = _NOUN.match(entry.folded.lower, theirs.end)
    has_noun = noun is not None and noun[1] not in ENGLISH.function_words
    ours = statement.wording.after | set(statement.sentence.content(value.start, value.end))
    is_counted = (value.unit and has_noun) or (theirs.spelled and (value.unit or ours))
    is_small = theirs.readings[0] <= _SMALL
    return bool(is_counted) and is_small and ours.isdisjoint(map(stem, entry.words))


def _is_misplaced(statement: Statement, fact: Fact) -> bool:
    return (
        statement.clause.rules_out(fact.cell.record)
        or is_in_a_rival_sentence(fact, statement.clause, statement.evidence)
        or statement.wording.names_another_field(fact)
        or statement.wording.passes_over_a_field(fact)
        or _is_said_as_a_difference(statement, fact)
        or _is_said_of_an_extra(statement, fact)
        or counts_the_rows_of(statement, fact)
    )


def _is_said_as_a_difference(statement: Statement, fact: Fact) -> bool:
    """In "A is €49 more than B", the price of A or of B is no support."""
    sentence, clause, end = statement.sentence, statement.clause, statement.value.end
    if not (statement.value.unit and clause.own and sentence.has(Cue.DIFFERENCE, end, end + 9)):
        return False
    compared = sentence.words_in(end, end + 20)[1:3]
    return (
        "than" in compared
        and len(clause.subject.records()) > 1
        and (fact.cell.field in statement.wording.named_fields or statement.miss is not None)
    )


def _is_said_of_an_extra(statement: Statement, fact: Fact) -> bool:
    """In "shipping for the Halo is €89", its price is no support if the data knows no shipping."""
    sentence, evidence = statement.sentence, statement.evidence
    if statement.value.kind != "money" or fact.cell.field.stems.isdisjoint(
        map(stem, ("price", "rate"))
    ):
        return False
    for start, end in sentence.cues.get(Cue.EXTRA, ()):
        at = sentence.between(start, end).start
        is_unknown = (
            sentence.stems[at] not in evidence.key_stems
            and sentence.words[at] not in evidence.data.by_word
        )
        if (
            is_unknown
            and statement.clause.start <= start
            and end < statement.value.start
            and at < 2
        ):
            return True
    return False


def _fitness(statement: Statement, match: Match) -> tuple[bool, bool, int]:
    cell = match[0].cell
    named = len(cell.field.stems & statement.wording.anywhere)
    return match[1] == "same", statement.clause.subject.reaches(cell.record), named


def failure(statement: Statement) -> Finding:
    """Say where the value does belong, and what the data has in its place, if that is clear."""
    rivals = statement.rivals
    is_clear = len(rivals) == 1 or (rivals and statement.wording.named_fields)
    right = (
        rivals[:1]
        if is_clear and len({c.entry for c in rivals if c.field is rivals[0].field}) == 1
        else []
    )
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
