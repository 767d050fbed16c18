"""Rules on citation markers: the source exists, and has the values of the sentence."""

from grounded_agent.check.assertions import Cites
from grounded_agent.check.evidence.match import Query
from grounded_agent.check.rules.case import Case, Decision, Rule
from grounded_agent.check.rules.reasons import shown


def unknown_source(case: Case[Cites]) -> Decision | None:
    """No passage has the marker's number."""
    if case.predicate.has_an_unknown:
        return Decision("unsupported", why="cites a source that is not in the data")
    return None


def wrong_source(case: Case[Cites]) -> Decision | None:
    """A value of the sentence is in another passage, and in none that it cites."""
    evidence = case.evidence
    searches = {id(one.document.provenance) for one in evidence.passages}
    allowed = [one.document for one in case.predicate.beside] + evidence.messages[:1]
    allowed += (result for result in evidence.results if id(result.provenance) not in searches)
    for words, value in case.predicate.values:
        query = Query(value, evidence)
        if value.is_ambiguous or any(query.anywhere(allowed)):
            continue
        for other in evidence.passages:
            if any(query.anywhere([other.document])):
                why = f'is the wrong source for "{shown(words)}", which is in source {other.number}'
                return Decision("misattributed", [other], why)
    return None


def cited_source(case: Case[Cites]) -> Decision:
    return Decision("supported", case.predicate.cited)


RULES = (
    Rule("unknown_source", Cites, unknown_source, "fail", needs_words=False),
    Rule("wrong_source", Cites, wrong_source, "fail"),
    Rule("cited_source", Cites, cited_source),
)
