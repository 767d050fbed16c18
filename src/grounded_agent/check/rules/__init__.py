"""The rules that judge assertions, in the order in which they are tried. None of them reads text."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from grounded_agent.check.assertions import (
    Assertion,
    Equals,
    Has,
    Introduces,
    IsOneOf,
    Names,
    Weekday,
)
from grounded_agent.check.evidence import Evidence, Fact
from grounded_agent.check.rules import arithmetic, counts, limits, names, periods, states, values
from grounded_agent.check.rules.case import NO_CLAIM, Case, Decision, Ledger
from grounded_agent.check.rules.lookup import Lookup

Level = Literal["fail", "doubt", "off"]


class Rule(NamedTuple):
    name: str
    """Users see and configure it, so it never changes."""
    handles: type
    judge: Callable[[Any], Decision | None]
    """None leaves the assertion to the next rule."""
    level: Level | None = None
    """What its findings are by default. None for a rule that lets an assertion pass."""
    needs_words: bool = True
    """In a language whose words the check does not know, its failures are only doubts."""


_MIXED_RECORDS = Rule("mixed_records", Names, names.mixed_records, "fail")
# These come first for all of a sentence, since its other values may be worked out from theirs.
_DIRECT = (
    Rule("wrong_number_in_name", Names, names.wrong_number_in_name, "fail"),
    _MIXED_RECORDS,
    Rule("known_name", Names, names.known_name),
    Rule("denied_value", Equals, values.denied_value, "fail"),
    Rule("wrong_count", Equals, counts.wrong_count, "fail"),
    Rule("in_field", Equals, values.in_field),
)
_OTHERS = (
    Rule("in_parts", Equals, values.in_parts),
    Rule("count", Equals, counts.count),
    Rule("in_text", Equals, values.in_text),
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
    Rule("minor_units", Equals, values.objected("minor units"), "doubt"),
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
    Rule("unnamed_group", Equals, arithmetic.unnamed_group, "doubt"),
    Rule("stale_value", Equals, values.objected("stale"), "fail"),
    Rule("wrong_record", Equals, values.objected("other record"), "fail"),
    Rule("wrong_field", Equals, values.objected("other field"), "fail"),
    Rule("wrong_unit", Equals, values.objected("other unit"), "fail"),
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
)
RULES = (*_DIRECT, *_OTHERS)


class Finding(NamedTuple):
    assertion: Assertion[Any]
    rule: Rule
    decision: Decision


def judge(
    assertions: Sequence[Assertion[Any]], evidence: Evidence, ledger: Ledger
) -> list[Finding]:
    """Judge the assertions of one sentence, and note in the ledger what they said."""
    waiting: list[Case[Any]] = [
        (Lookup if isinstance(one.predicate, Equals) else Case)(one, evidence, ledger)
        for one in assertions
    ]
    findings: list[Finding] = []
    for rules in (_DIRECT, _OTHERS):
        cases, waiting = waiting, []
        # A weekday is judged by its date, which may stand after it.
        for case in sorted(cases, key=lambda case: isinstance(case.predicate, Weekday)):
            finding = next(_findings(case, rules), None)
            if finding is None:
                waiting.append(case)
            elif finding.decision is not NO_CLAIM:
                findings.append(finding)
                _note(finding, ledger)
    ledger.end_sentence()
    findings = [_outvoted(finding, findings) or finding for finding in findings]
    return sorted(findings, key=lambda finding: finding.assertion.start)


def _outvoted(finding: Finding, findings: Sequence[Finding]) -> Finding | None:
    """Fail a name if two values that are said of it are both on one other record."""
    predicate = finding.assertion.predicate
    if not isinstance(predicate, Names) or not finding.decision.ok:
        return None
    misplaced = [
        f
        for f in findings
        if f.rule.name == "wrong_record" and predicate.referent in f.assertion.subject
    ]
    records = [
        fact.cell.record for f in misplaced for fact in f.decision.cited if isinstance(fact, Fact)
    ]
    decision = names.outvoted(predicate, records)
    return decision and Finding(finding.assertion, _MIXED_RECORDS, decision)


def _findings(case: Case[Any], rules: Sequence[Rule]) -> Iterator[Finding]:
    for rule in rules:
        if isinstance(case.predicate, rule.handles) and (decision := rule.judge(case)):
            yield Finding(case.assertion, rule, decision)


def _note(finding: Finding, ledger: Ledger) -> None:
    """A doubt stops nothing, so its value is an operand too."""
    predicate, decision = finding.assertion.predicate, finding.decision
    if finding.rule.level == "fail" and not decision.ok:
        return
    if isinstance(predicate, Names) and len(predicate.referent.cells) <= 6:
        ledger.name(cell.record for cell in predicate.referent.cells if not cell.is_prose)
    elif isinstance(predicate, Equals):
        ledger.add(predicate.value, decision)
        facts = [
            one
            for one in decision.cited[:1]
            if isinstance(one, Fact) and not decision.is_worked_out
        ]
        if facts and not facts[0].cell.is_prose and facts[0].cell.provenance.origin == "tool":
            ledger.name([facts[0].cell.record])
