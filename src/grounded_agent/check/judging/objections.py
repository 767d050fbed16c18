"""Why a fact with the right value may still not support it."""

import re

from grounded_agent.check.binding.sentences import is_in_a_rival_sentence
from grounded_agent.check.evidence import Fact
from grounded_agent.check.judging.counts import counts_the_rows_of
from grounded_agent.check.judging.statement import Statement
from grounded_agent.check.language import ENGLISH, Cue
from grounded_agent.check.language.stems import stem

_SMALL = 12
_NOUN = re.compile(" ([a-z]+)")
_PRICES = frozenset(map(stem, ["price", "rate"]))


def counts_something_else(statement: Statement, fact: Fact) -> bool:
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


def is_misplaced(statement: Statement, fact: Fact) -> bool:
    clause = statement.clause
    return (
        # With "respectively", an id may stand in the clause that has another record's value.
        (clause.rules_out(fact.cell.record) and not clause.is_named_by(statement.value))
        or is_in_a_rival_sentence(fact, clause, statement.evidence)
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
    if statement.value.kind != "money" or fact.cell.field.stems.isdisjoint(_PRICES):
        return False
    for start, end in sentence.cues.get(Cue.EXTRA, ()):
        at = sentence.between(start, end).start
        opens_the_clause = at < 2 and statement.clause.start <= start < end < statement.value.start
        is_a_key = sentence.stems[at] in evidence.key_stems
        if opens_the_clause and not (is_a_key or sentence.words[at] in evidence.data.by_word):
            return True
    return False
