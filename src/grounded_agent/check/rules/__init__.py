"""The rules that judge assertions, in the order in which they are tried. None reads text."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from grounded_agent.check.assertions import (
    Assertion,
    Compares,
    Did,
    Equals,
    Has,
    Introduces,
    IsOneOf,
    Names,
    Weekday,
)
from grounded_agent.check.evidence import Evidence, Fact
from grounded_agent.check.expressions import Working
from grounded_agent.check.limits import SAMPLE
from grounded_agent.check.rules import (
    actions,
    arithmetic,
    citations,
    counts,
    limits,
    names,
    periods,
    relations,
    states,
    values,
)
from grounded_agent.check.rules.breakdowns import breakdown, may_follow
from grounded_agent.check.rules.case import NO_CLAIM, Case, Decision, Ledger, Rule
from grounded_agent.check.rules.consistency import Vote, outvoted
from grounded_agent.check.rules.lookup import Lookup
from grounded_agent.check.rules.workings import Worked, unusable, with_outcome
from grounded_agent.check.subjects import Referent

# These come first for all of a sentence, since its other values may be worked out from theirs.
_DIRECT = (
    Rule("wrong_number_in_name", Names, names.wrong_number_in_name, "fail"),
    Rule("mixed_records", Names, names.mixed_records, "fail"),
    Rule("broken_working", Working, unusable, "fail", needs_words=False),
    Rule("known_name", Names, names.known_name),
    Rule("denied_value", Equals, values.denied_value, "fail"),
    Rule("wrong_count", Equals, counts.wrong_count, "fail"),
    Rule("in_field", Equals, values.in_field),
)
_INDIRECT = (
    Rule("in_parts", Equals, values.in_parts),
    Rule("count", Equals, counts.count),
    Rule("in_text", Equals, values.in_text),
    Rule("minor_units", Equals, values.objected("minor units"), "doubt"),
)
_OTHERS = (
    Rule("no_claim", Equals, values.in_key),
    Rule("within_limit", Equals, limits.within_limit),
    Rule("repeated", Equals, arithmetic.repeated),
    Rule("duration", Equals, periods.duration),
    Rule("sum", Equals, arithmetic.sum_of),
    Rule("difference", Equals, arithmetic.difference),
    Rule("product", Equals, arithmetic.product),
    Rule("mean", Equals, arithmetic.mean),
    Rule("percent", Equals, arithmetic.percent),
    Rule("offset", Equals, periods.offset),
    Rule("selection", Equals, counts.selection),
    Rule("earlier_reply", Equals, values.earlier_reply),
    Rule("wrong_limit", Equals, limits.wrong_limit, "fail"),
    Rule("call_argument", Equals, values.call_argument),
    Rule("confirmed_echo", Equals, values.confirmed_echo, "fail"),
    Rule("guessed_echo", Equals, values.guessed_echo, "doubt"),
    Rule("echo", Equals, values.echo),
    Rule("today", Equals, values.today),
    Rule("no_claim", Equals, values.no_claim),
    Rule("minor_units", Equals, arithmetic.scaled_arithmetic, "doubt"),
    Rule("prompt_context", Equals, values.objected("other context"), "doubt"),
    Rule("older_value", Equals, values.objected("dropped", "maybe stale"), "doubt"),
    Rule("guessed_field", Equals, values.objected("maybe other field"), "doubt"),
    Rule("guessed_record", Equals, values.objected("maybe other record"), "doubt"),
    Rule("partial_count", Equals, counts.partial_count, "doubt"),
    Rule("number_in_code", Equals, values.number_in_code, "doubt"),
    Rule("guessed_deadline", Equals, periods.guessed_deadline, "doubt"),
    Rule("unnamed_group", Equals, arithmetic.unnamed_group, "doubt"),
    Rule("stale_value", Equals, values.objected("stale"), "fail"),
    Rule("wrong_record", Equals, values.objected("other record"), "fail"),
    Rule("wrong_field", Equals, values.objected("other field"), "fail"),
    Rule("wrong_unit", Equals, values.objected("other unit"), "fail"),
    Rule("in_error", Equals, values.in_error, "doubt"),
    Rule("unread_wording", Equals, values.unread_wording, "doubt"),
    Rule("not_in_data", Equals, values.not_in_data, "fail", needs_words=False),
    Rule("weekday", Weekday, periods.weekday),
    Rule("wrong_weekday", Weekday, periods.wrong_weekday, "fail"),
    Rule("withheld_name", Introduces, names.withheld_name, "fail", needs_words=False),
    Rule("repeated_name", Introduces, names.repeated_name),
    Rule("unknown_name", Introduces, names.unknown_name, "fail"),
    Rule("unfamiliar_name", Introduces, names.unfamiliar_name, "doubt"),
    Rule("flag", Has, states.flag),
    Rule("wrong_flag", Has, states.wrong_flag, "fail"),
    Rule("guessed_flag", Has, states.guessed_flag, "doubt"),
    Rule("choice", IsOneOf, states.choice),
    Rule("wrong_choice", IsOneOf, states.wrong_choice, "fail"),
    *actions.RULES,
    *relations.RULES,
    *citations.RULES,
)
_WORKINGS = (
    Rule("working", Equals, with_outcome("working")),
    *(
        Rule(name, Equals, with_outcome(name), "fail", needs_words=False)
        for name in ("broken_working", "unknown_operand", "wrong_result")
    ),
    *(
        Rule(name, Equals, with_outcome(name), "fail")
        for name in ("wrong_rows", "wrong_record", "wrong_field", "wrong_unit")
    ),
    *(
        Rule(name, Equals, with_outcome(name), "doubt")
        for name in ("minor_units", "guessed_record")
    ),
)
_ODD_ONE_OUT = Rule("odd_one_out", Vote, outvoted, "fail")
_BREAKDOWN = Rule("breakdown", Equals, breakdown)
_STAGES = (_DIRECT, _INDIRECT, _OTHERS, ())
# A working fails only at the very end, since any value of its sentence may be an operand.
_STAGES_OF_A_WORKING = ((), (), _WORKINGS[:1], (*_WORKINGS, *_DIRECT, *_INDIRECT, *_OTHERS))
RULES = (*_DIRECT, *_INDIRECT, *_OTHERS, *_WORKINGS, _ODD_ONE_OUT, _BREAKDOWN)
_MAY_WAIT = ("not_in_data", "wrong_unit")
_MOST_VOTES = 12


class Finding(NamedTuple):
    assertion: Assertion[Any]
    rule: Rule
    decision: Decision
    waiting: tuple[Lookup, int] | None = None
    """Its case and its sentence's number, if later sentences may yet show how it is worked out."""


def judge(
    assertions: Sequence[Assertion[Any]], evidence: Evidence, ledger: Ledger
) -> list[Finding]:
    """Judge the assertions of one sentence, and note in the ledger what they said."""
    waiting = [_case_type(one.predicate)(one, evidence, ledger) for one in assertions]
    findings: dict[Case[Any], Finding] = {}
    # A weekday is judged by its date, which may stand after it.
    waiting.sort(key=lambda case: isinstance(case.predicate, Weekday))
    for stage in range(len(_STAGES)):
        cases, waiting = waiting, []
        for case in cases:
            rules = _rules_for(case.predicate.__class__, stage, isinstance(case, Worked))
            finding = _first_finding(case, rules)
            if finding is None:
                waiting.append(case)
            elif finding.decision is not NO_CLAIM:
                findings[case] = finding
                _note(finding, ledger)
    ledger.end_sentence()
    if len(findings) < 2:
        return list(findings.values())
    votes = {case: vote for case, found in findings.items() if (vote := _vote(case, found))}
    together = list(votes.values())[:_MOST_VOTES]
    for case, vote in islice(votes.items(), _MOST_VOTES):
        if findings[case].decision.ok and (decision := _ODD_ONE_OUT.judge(vote, together)):
            findings[case] = Finding(case.assertion, _ODD_ONE_OUT, decision)

    return sorted(findings.values(), key=lambda finding: finding.assertion.start)


def explain(failures: Sequence[Finding]) -> dict[Assertion[Any], Finding] | None:
    """New findings for all of these, by what the reply has said since. None if any is left."""
    waiting = [finding.waiting for finding in failures if finding.waiting]
    if not waiting or len(waiting) < len(failures):
        return None
    ledger, explained = waiting[0][0].ledger, dict[Assertion[Any], Finding]()
    operands = list(ledger.operands)
    # Both ways, since a total may follow from a subtotal, and a share from the total.
    for case, sentence in (*reversed(waiting), *(waiting if waiting[1:] else ())):
        if case.assertion not in explained and (decision := _BREAKDOWN.judge(case, sentence)):
            explained[case.assertion] = Finding(case.assertion, _BREAKDOWN, decision)
            ledger.add(case.value, decision, sentence)
    if len(explained) == len(waiting):
        return explained
    ledger.operands = operands
    return None


def _vote(case: Case[Any], finding: Finding) -> Vote | None:
    """None for what is worked out, or is on too many records to tell one."""
    if isinstance(case.predicate, Names):
        referent = case.predicate.referent
    elif isinstance(case, Lookup) and finding.rule.name in ("in_field", "wrong_record"):
        is_telling = case.value.kind != "number" or abs(case.value.readings[0]) > 99
        cells = case.in_fields.cells if is_telling else []
        if not cells or isinstance(case.predicate, Compares):
            return None
        referent = Referent(cells, case.evidence)
    else:
        return None
    is_a_row = referent.cells[0].field.cells[1:] and not referent.cells[0].is_prose
    vote = Vote(case.assertion, referent, not finding.decision.ok)
    return vote if is_a_row and len(referent.cells) <= SAMPLE else None


def _case_type(predicate: object) -> type[Case[Any]]:
    if not isinstance(predicate, Equals):
        return actions.ActionCase if isinstance(predicate, Did) else Case
    return Worked if predicate.working else Lookup


@cache
def _rules_for(predicate: type, stage: int, has_working: bool) -> list[Rule]:
    stages = _STAGES_OF_A_WORKING if has_working else _STAGES
    return [rule for rule in stages[stage] if issubclass(predicate, rule.handles)]


def _first_finding(case: Case[Any], rules: Sequence[Rule]) -> Finding | None:
    for rule in rules:
        if decision := rule.judge(case):
            if rule.name in _MAY_WAIT and type(case) is Lookup and may_follow(case):
                return Finding(case.assertion, rule, decision, (case, case.ledger.sentence))
            return Finding(case.assertion, rule, decision)
    return None


def _note(finding: Finding, ledger: Ledger) -> None:
    """A doubt stops nothing, so its value is an operand too."""
    predicate, decision = finding.assertion.predicate, finding.decision
    if finding.rule.level == "fail" and not decision.ok:
        return
    if isinstance(predicate, Names) and len(predicate.referent.cells) <= 6:
        ledger.name(cell.record for cell in predicate.referent.cells if not cell.is_prose)
    elif isinstance(predicate, Equals):
        ledger.add(predicate.value, decision, ledger.sentence)
        facts = [
            one
            for one in decision.cited[:1]
            if isinstance(one, Fact) and not decision.is_worked_out
        ]
        if facts and not facts[0].cell.is_prose and facts[0].cell.provenance.origin == "tool":
            ledger.name([facts[0].cell.record])
