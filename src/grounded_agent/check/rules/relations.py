"""The rules on relations. Each kind is judged once, and has a rule for each outcome."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from grounded_agent.check.assertions import Absent, Direction, Extreme, Quantifies, Way
from grounded_agent.check.rules.absence import judge_absence
from grounded_agent.check.rules.case import Case, Decision, Level, Rule
from grounded_agent.check.rules.columns import Outcome, Status
from grounded_agent.check.rules.directions import judge_direction
from grounded_agent.check.rules.extremes import judge_extreme
from grounded_agent.check.rules.quantifiers import judge_quantifier
from grounded_agent.check.rules.ways import wrong_way_round

_JUDGES: dict[type, Callable[[Case[Any]], Outcome | None]] = {
    Extreme: judge_extreme,
    Direction: judge_direction,
    Quantifies: judge_quantifier,
    Absent: judge_absence,
}
_outcomes: WeakKeyDictionary[Case[Any], Outcome | None] = WeakKeyDictionary()


def _rule(name: str, handles: type, status: Status, level: Level | None = None) -> Rule:
    """The rule for one status of a relation, which is judged once for all of its rules."""

    def judge(case: Case[Any]) -> Decision | None:
        if case not in _outcomes:
            _outcomes[case] = _JUDGES[handles](case)
        outcome = _outcomes[case]
        return outcome.decision if outcome and outcome.status == status else None

    return Rule(name, handles, judge, level)


RULES: tuple[Rule, ...] = (
    _rule("extreme", Extreme, "holds"),
    _rule("wrong_extreme", Extreme, "wrong", "fail"),
    _rule("guessed_extreme", Extreme, "guessed", "doubt"),
    _rule("direction", Direction, "holds"),
    _rule("wrong_direction", Direction, "wrong", "fail"),
    _rule("guessed_direction", Direction, "guessed", "doubt"),
    _rule("all_or_only", Quantifies, "holds"),
    _rule("wrong_all_or_only", Quantifies, "wrong", "fail"),
    _rule("guessed_all_or_only", Quantifies, "guessed", "doubt"),
    _rule("absence", Absent, "holds"),
    _rule("wrong_absence", Absent, "wrong", "fail"),
    _rule("guessed_absence", Absent, "guessed", "doubt"),
    _rule("unchecked_absence", Absent, "unchecked", "fail"),
    *(_rule("partial_list", kind, "partial", "doubt") for kind in (Extreme, Quantifies, Absent)),
    Rule("wrong_way_round", Way, wrong_way_round, "fail"),
)
