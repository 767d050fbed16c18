"""The user's own values, which a reply may repeat and may not confirm."""

from itertools import chain, islice

from grounded_agent.check.judging.bounds import limit_of
from grounded_agent.check.judging.finding import Finding, stating
from grounded_agent.check.judging.statement import Statement
from grounded_agent.check.language import Cue
from grounded_agent.check.language.stems import stem
from grounded_agent.check.matching import matches, near_matches
from grounded_agent.check.reading.dates import whole_day
from grounded_agent.check.reading.value import NUMERIC
from grounded_agent.types.claims import Source


def as_echo(statement: Statement) -> Finding | None:
    """Today's date is treated alike: it can be said, but not of a record that has another."""
    value, evidence = statement.value, statement.evidence
    found = chain(
        *(find(value, statement.sentence, evidence.said) for find in (matches, near_matches))
    )
    said = [fact for fact, likeness in islice(found, 20) if likeness in ("same", "converted")]
    today = evidence.today if value.kind == "date" else None
    if not said and not (today and any(whole_day(today).agrees(day) for day in value.readings)):
        return None
    if _is_stated_of_a_record(statement):
        right = statement.rivals[0]
        why = f"does not match the data: {stating(right)}"
        return statement.finding("contradicted", [right.source()], why)
    if said and _is_confirmed(statement):
        return None
    if said:
        return statement.finding("echoed", [said[0].source()])
    return statement.finding("supported", [Source(origin="prompt", value=str(today))])


def _is_confirmed(statement: Statement) -> bool:
    """As in "Yes, it is €10" and "I found 4 rooms", where the data has nothing to compare."""
    value, clause, sentence = statement.value, statement.clause, statement.sentence
    if (
        not clause.asserts
        or sentence.has(Cue.NOT)
        or sentence.has(Cue.THEIRS)
        or limit_of(statement)
    ):
        return False
    if value.kind == "number" and statement.follows(Cue.FOUND):
        return bool(statement.evidence.listings)
    is_a_price = value.kind == "money" and stem(sentence.word_before(value.start)) == stem("price")
    is_stated = value.kind in NUMERIC and statement.follows(Cue.COPULA)
    return is_a_price or (is_stated and sentence.has(Cue.YES, 0, sentence.ends[0]))


def _is_stated_of_a_record(statement: Statement) -> bool:
    value, clause, sentence = statement.value, statement.clause, statement.sentence
    if not clause.asserts or sentence.has(Cue.NOT, clause.thought, value.start):
        return False
    if sentence.has(Cue.THEIRS) or statement.follows(Cue.PRODUCT) or limit_of(statement):
        return False
    if not statement.rivals:
        return False
    if value.kind in NUMERIC:
        return bool(statement.wording.named_fields) or statement.follows(Cue.COPULA)
    if value.kind not in ("date", "time"):
        return False
    is_of_a_record = clause.subject or clause.has(Cue.SAME) or statement.wording.named_fields
    return bool(is_of_a_record) and not statement.evidence.was_asked_for(value)
