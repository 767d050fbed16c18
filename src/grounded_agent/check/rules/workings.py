"""Rules on a value that has a working: its result, and whether that is about the right records."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta, timezone
from decimal import Decimal

from grounded_agent.check.assertions import Compares, Operation
from grounded_agent.check.evidence import Cell, Fact
from grounded_agent.check.expressions import Condition, Expression, Working
from grounded_agent.check.limits import MAX_CELLS, MAX_ROWS, MAX_SOURCES
from grounded_agent.check.rules.aggregates import Selection, WorkingError, broken, decimal
from grounded_agent.check.rules.case import Case, Decision
from grounded_agent.check.rules.evaluation import (
    Amount,
    Evaluation,
    Instant,
    Result,
    as_instant,
    in_unit,
)
from grounded_agent.check.rules.lookup import Lookup
from grounded_agent.check.rules.operands import SCALES, Operands
from grounded_agent.check.rules.reasons import described, stating
from grounded_agent.check.values import (
    CENTS,
    DAY,
    HOUR,
    MINUTE,
    MONTH,
    NUMERIC,
    PERCENT,
    Day,
    Value,
)

Outcome = tuple[str, Decision]
"""The name of the rule that a working comes under, and its decision."""


class Worked(Lookup):
    """The case of a value with a working. Several rules ask for its outcome."""

    _outcome: tuple[int, Outcome | None] | None = None

    def outcome(self) -> Outcome | None:
        """Judge the working. None leaves a converted value to the rules on plain ones."""
        passed = len(self.ledger.operands)  # a later value of the sentence may be an operand
        if self._outcome is None or self._outcome[0] != passed:
            self._outcome = passed, _judge(self)
        return self._outcome[1]


def with_outcome(name: str) -> Callable[[Worked], Decision | None]:
    """Return the rule for the workings that have this outcome."""

    def rule(case: Worked) -> Decision | None:
        outcome = case.outcome()
        return outcome[1] if outcome and outcome[0] == name else None

    return rule


def unusable(case: Case[Working]) -> Decision:
    """The working could not be parsed, or no value goes with it."""
    return Decision("unsupported", why=case.predicate.fault)


def _judge(case: Lookup) -> Outcome | None:
    assert case.predicate.working and case.predicate.working.expression
    try:
        evaluation = _evaluate(case, case.predicate.working.expression)
    except WorkingError as error:
        if error.rule == "unknown_operand" and _is_a_known_conversion(case):
            return "working", _derived_from_field(case)
        is_wrong = error.rule == "wrong_result"
        return error.rule, Decision(
            "contradicted" if is_wrong else "unsupported", why=error.why, cells=case.expected
        )
    operands = evaluation.operands
    cited = [place for operand in operands.found[:MAX_SOURCES] for place in operand.cited]
    cells = [place.cell for place in cited if isinstance(place, Fact)]
    if not cited:
        return "unknown_operand", Decision(
            "unsupported", why="has a working with no value of the data"
        )
    if (
        len({id(one.places[0]) for one in operands.found if one.places}) == 1
        and not evaluation.selections
    ):
        if (found := case.in_fields.found or case.in_prose.found) and found.fact.cell in _cells_of(
            operands
        ):
            return "working", Decision("derived", [found.fact], cells=[found.fact.cell])
        if any(match.fact.cell in _cells_of(operands) for match in case.objections.values()):
            return None
    if objection := _objection(case, evaluation):
        return objection
    if operands.guesses_a_unit:
        why = "holds only for a unit that the data does not name"
        return "minor_units", Decision("unsupported", cited, why, cells, is_worked_out=True)
    return "working", Decision("derived", cited, cells=cells, is_worked_out=True)


def _cells_of(operands: Operands) -> set[Cell]:
    return {fact.cell for operand in operands.found for fact in operand.facts}


def _is_a_known_conversion(case: Lookup) -> bool:
    """Whether the check makes this conversion itself, as for degrees and time zones."""
    found = case.in_fields.found
    return found is not None and (found.likeness == "converted" or bool(found.fact.value.zones))


def _derived_from_field(case: Lookup) -> Decision:
    assert case.in_fields.found
    fact = case.in_fields.found.fact
    return Decision("derived", [fact], cells=[fact.cell])


def _evaluate(case: Lookup, expression: Expression) -> Evaluation:
    """Return an evaluation whose result is the value, or raise with the right result."""
    first = Evaluation(case, MINUTE)
    if (right := _instead(case, first, expression)) is None:
        return first
    others = [Evaluation(case, unit) for unit in (HOUR, DAY) if first.subtracts_times]
    for other in (*others, Evaluation(case, MINUTE, prefers_factors=True)):
        with suppress(WorkingError):
            if _instead(case, other, expression) is None:
                return other
    why = f"is not the result of its working, which is {_printed(case.value, right)}"
    raise WorkingError("wrong_result", why)


def _instead(case: Lookup, evaluation: Evaluation, expression: Expression) -> Result | None:
    """Return the working's result, or None if the value is that result."""
    operands = evaluation.operands
    try:
        result = evaluation.result(expression)
        readings = list(_readings(case, result, operands))
    except (ArithmeticError, ValueError):
        raise broken("gives a result that is out of range") from None
    values = (case.value, *case.predicate.also)
    if any(_is_result(case, value, reading) for value in values for reading in readings):
        return None
    cents = _from_bare_cents(case, result, operands)
    if cents and _is_result(case, case.value, cents):
        operands.guesses_a_unit = True
        return None
    return readings[0]


def _readings(case: Lookup, result: Result, operands: Operands) -> Iterator[Result]:
    """Yield what a result may be in the value's unit or time zone, the likeliest first."""
    value = case.value
    if value.kind not in NUMERIC and (instant := as_instant(result)):
        yield from _in_each_zone(case, instant, operands)
    elif isinstance(result, Instant) or result.unit or operands.converts:
        yield result
        if isinstance(result, Amount) and operands.converts and value.step > 1:  # "$2.66 million"
            yield from (Amount(result.number * scale) for scale in SCALES)
    elif value.unit is PERCENT:  # a share, or a difference of percentages
        has_percents = any(PERCENT in one.units(PERCENT) for one in operands.found if one.is_raw)
        share = Amount(result.number * 100)
        if operands.divides and not has_percents and abs(result.number) <= 1:
            yield share
        else:
            yield from (
                (result, share) if has_percents or abs(result.number) > 1 else (share, result)
            )
    else:
        yield from (Amount(result.number * scale) for scale in _scales(value, operands))


def _scales(value: Value, operands: Operands) -> list[Decimal]:
    """Return the factors from the operands' unit to the value's, for a working that has none."""
    unit, shared = value.unit, None
    for operand in operands.found[:MAX_SOURCES] if unit and unit.size and not unit.zero else ():
        assert unit
        sizes = {u and u.dimension == unit.dimension and u.size for u in operand.units(unit)}
        if all(sizes):
            shared = sizes if shared is None else shared & sizes
    if not (shared and unit):
        return [Decimal(1)]
    # Like over like has no unit: 52 hours, at 8 hours a day.
    is_a_ratio = operands.divides and len(operands.found) > 1
    scales = [decimal(float(size or 1)) / decimal(unit.size) for size in shared]
    return scales + [Decimal(1)] * is_a_ratio


def _from_bare_cents(case: Lookup, result: Result, operands: Operands) -> Amount | None:
    """Return a result as if its whole numbers were minor units, which the data does not say."""
    if isinstance(result, Instant) or case.value.kind != "money" or operands.converts:
        return None
    facts = [fact for operand in operands.found if operand.is_raw for fact in operand.facts[:1]]
    is_bare = (f.value.unit is f.cell.field.unit is None and f.value.readings[0] for f in facts)
    has_cents = any(type(number) is int and abs(number) >= 100 for number in is_bare)
    return Amount(result.number * decimal(CENTS.size)) if has_cents else None


def _in_each_zone(case: Lookup, instant: Instant, operands: Operands) -> Iterator[Instant]:
    if instant.at.tzinfo and not case.value.zones:
        records = [fact.cell.record for one in operands.found for fact in one.facts[:1]][:1]
        zones = [zone for record in records for zone in case.evidence.zones_at(record)]
        yield from (instant._replace(at=instant.at.astimezone(zone)) for zone in zones)
    for hours in case.value.zones if instant.at.tzinfo else ():
        yield instant._replace(at=instant.at.astimezone(timezone(timedelta(hours=hours))))
    if not (instant.at.tzinfo and case.value.zones):
        yield instant


def _is_result(case: Lookup, value: Value, result: Result) -> bool:
    """Whether a value is this result, to the precision that it shows."""
    if isinstance(result, Instant):
        if value.kind == "time":
            return result.has_time and result.at.hour * 60 + result.at.minute in value.readings
        day = Day.of(result.at.date())
        if value.kind == "date":
            return result.has_day and any(map(day.agrees, value.readings))
        # A bare number may be its year or its day, as in "from the 18th to the 19th".
        return (
            result.has_day
            and value.unit in (None, DAY)
            and value.readings[0] in (day.year, day.day)
        )
    if value.kind not in NUMERIC:
        return False
    is_a_length = bool(result.unit and value.unit and value.unit.dimension == "duration")
    number = in_unit(result, value.unit) if is_a_length else result.number
    slack = decimal(value.tolerance)
    for ours in map(decimal, value.readings):
        theirs = number.copy_sign(ours) if _may_drop_sign(case, result) else number
        if abs(theirs - ours) <= slack:
            return True
        if isinstance(case.predicate, Compares):  # "over €200", for 225
            is_on_its_side = theirs < ours if case.predicate.is_upper else theirs > ours
            if is_on_its_side and abs(theirs - ours) <= max(abs(ours), abs(theirs)) / 2:
                return True
        # Months and years count once they are complete, as in an age.
        is_long = is_a_length and value.unit is not None and value.unit.size >= MONTH.size
        if is_long and 0 <= theirs - ours < value.step:
            return True
    return False


def _may_drop_sign(case: Lookup, result: Amount) -> bool:
    """Whether words may say the sign, as in "€30 less". A balance of -30 is not one of €30."""
    fields = (field for field in case.named_fields if field.key.has("balance"))
    is_said = case.value.is_unsigned or case.predicate.operations & Operation.DIFFERENCE
    return bool(is_said or result.unit or (case.value.readings[0] >= 0 and not any(fields)))


def _printed(value: Value, result: Result) -> str:
    if isinstance(result, Instant):
        wants_time = result.has_time and (value.kind == "time" or not result.has_day)
        return f"{result.at:%H:%M}" if wants_time else result.at.date().isoformat()
    is_a_length = value.unit is not None and value.unit.dimension == "duration"
    number = in_unit(result, value.unit) if is_a_length else result.number
    text = f"{number:.4f}".rstrip("0").rstrip(".") if abs(number) < 10**20 else f"{number:.3e}"
    return f"{text}%" if value.unit is PERCENT else text


def _objection(case: Lookup, evaluation: Evaluation) -> Outcome | None:
    """Return what speaks against a true result: that the sentence is about something else."""
    for selection in evaluation.selections if len(evaluation.selections) == 1 else ():
        if objection := _of_the_filter(case, selection):
            return objection
    facts = [one.facts for one in evaluation.operands.found[:MAX_CELLS] if one.facts]
    of_a_record = None if evaluation.selections else _of_another_record(case, facts)
    return of_a_record or _of_a_field(case, facts) or _of_the_money(case, evaluation.operands)


def _of_the_filter(case: Lookup, selection: Selection) -> Outcome | None:
    """Object if the sentence names other rows than the conditions choose."""
    rows, alternatives = selection.listing.rows[:MAX_ROWS], selection.aggregate.alternatives
    why = "has a working that reads other rows than the sentence names"
    wrong = Decision("misattributed", [selection.listing], why)
    conditions = [one for alternative in alternatives for one in alternative]
    # "Apart from Lidl" names the rows that it leaves out, in words that may not be known.
    is_sure = all(one.operator != "!=" for one in conditions)
    if is_sure and _names_another_value(case, selection, conditions):
        return "wrong_rows", wrong
    named = {at for at, row in enumerate(rows) if not case.subject.sure.rules_out(row)}
    if not named or len(named) == len(rows) or selection.aggregate.name in ("min", "max"):
        return None
    is_sure = is_sure and case.assertion.names_its_subject
    if not selection.rows:  # "none at Lidl in May" is true, but not for a misspelt name
        columns = (one for one in conditions if isinstance(one.operand, str))
        return ("wrong_rows", wrong) if is_sure and any(columns) and len(conditions) == 1 else None
    if alternatives and named.isdisjoint(selection.places):
        return "wrong_rows" if is_sure else "guessed_record", wrong
    is_a_part = any(operand.value.kind == case.value.kind for operand in case.ledger.here)
    has_others = len(named) > 1 and not named.issuperset(selection.places)
    if has_others and case.assertion.names_its_subject and not is_a_part:
        is_sure = is_sure and bool(case.predicate.near & Operation.SUM)
        return "wrong_rows" if is_sure else "guessed_record", wrong
    return None


def _names_another_value(case: Lookup, selection: Selection, conditions: list[Condition]) -> bool:
    """Whether the clause has another value of a condition's field: "open" for "settled"."""
    for name in {one.column.name for one in conditions if isinstance(one.operand, str)}:
        chosen = [cell for row in selection.rows for cell in row[name]]
        others = [cell for cell in chosen[0].field.cells[:MAX_ROWS] if cell.stems] if chosen else []
        is_named = any(cell.stems & case.wording.sentence for cell in chosen)
        if not is_named and any(cell.stems <= case.wording.clause for cell in others):
            return True
    return False


def _of_another_record(case: Lookup, operands: list[list[Fact]]) -> Outcome | None:
    """Object if the working has another record's value in place of a named one's."""
    used = [fact.cell for facts in operands for fact in facts]
    for facts in operands if case.subject.sure else ():
        cell = facts[0].cell
        if not all(case.rules_out(fact.cell.record) for fact in facts):
            continue
        alike = [other.record for other in used if other.field.path == cell.field.path]
        for named in (one for one in case.subject.sure if not any(map(one.reaches, alike))):
            ours = (c for c in cell.field.cells[:MAX_ROWS] if named.reaches(c.record))
            if right := next((c for c in ours if not case.rules_out(c.record)), None):
                why = f"has a working with {described(cell)}, but {stating(right)}"
                is_sure = case.assertion.names_its_subject and not case.assertion.turns
                decision = Decision("misattributed", facts[:1], why, [right], is_worked_out=True)
                return "wrong_record" if is_sure else "guessed_record", decision
    return None


def _of_a_field(case: Lookup, operands: list[list[Fact]]) -> Outcome | None:
    """Object to "The Drift costs <<89 - 59>>€30": that says what a field is, and it is not."""
    predicate, wording, subject = case.predicate, case.wording, case.subject.sure
    is_bare = predicate.is_predicate and case.assertion.is_stated and not predicate.operations
    if not (is_bare and subject and case.value.kind in NUMERIC) or case.in_fields.found:
        return None
    expected = case.expected
    if not expected or len({cell.record for cell in expected}) > 1 or case.ledger.here:
        return None
    right = expected[0]
    explained = right.field.stems | right.record.stems | right.field.table.stems
    unexplained = case.evidence.telling(wording.sentence - explained)
    has_a_sibling = any(
        all(fact.cell.field is right.field and fact.cell is not right for fact in facts)
        for facts in operands
    )
    if unexplained & wording.clause or (unexplained and not has_a_sibling):
        return None  # "With your voucher it costs €49"
    why = f"does not match the data: {stating(right)}"
    return "wrong_field", Decision("contradicted", [right], why, [right])


def _of_the_money(case: Lookup, operands: Operands) -> Outcome | None:
    """Object to a count given as money, or a sum of euros in dollars. A rate would have no unit."""
    unit = case.value.unit
    facts = [fact for operand in operands.found[:MAX_SOURCES] for fact in operand.facts]
    has_an_amount = any(f.value.kind in NUMERIC and f.cell.field.sort != "count" for f in facts)
    if case.value.kind == "money" and not has_an_amount:
        return "wrong_unit", Decision(
            "contradicted", facts, "has a working with no amount of money"
        )
    if not (unit and unit.currencies):
        return None
    for operand in (found := operands.found[:MAX_SOURCES]):
        if any(
            not u or not u.currencies or u.currencies & unit.currencies for u in operand.units(unit)
        ):
            return None
    facts = found[0].facts[:1]
    why = "is in another currency than its working"
    return "wrong_unit", Decision("contradicted", facts, why, [fact.cell for fact in facts])
