"""Rules on a value that is in the evidence: in its place, in another, or in someone's words."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from grounded_agent.check.assertions import Compares, Operation
from grounded_agent.check.evidence import Cell, Fact
from grounded_agent.check.evidence.document import Document
from grounded_agent.check.evidence.match import Match
from grounded_agent.check.limits import MAX_CELLS
from grounded_agent.check.rules.arithmetic import difference, mean, product, sum_of
from grounded_agent.check.rules.case import NO_CLAIM, Cited, Decision
from grounded_agent.check.rules.lookup import Lookup, Objection
from grounded_agent.check.rules.periods import duration
from grounded_agent.check.rules.reasons import at_odds_with, described, stating
from grounded_agent.check.values import DAY, HOUR, MINUTE, MONEY, NUMERIC, Day
from grounded_agent.types.claims import Source, Verdict

_CANDIDATES = 20


def _found(match: Match | None) -> Decision | None:
    if match is None:
        return None
    verdict: Verdict = "supported" if match.likeness == "same" else "derived"
    return Decision(verdict, [match.fact], cells=[match.fact.cell])


def in_field(case: Lookup) -> Decision | None:
    """A field of the subject has the value."""
    return _found(case.in_fields.found)


def in_text(case: Lookup) -> Decision | None:
    """A sentence of a result or of a prompt has the value."""
    found = case.in_prose.found
    if found and "other record" in case.in_fields.objections:  # or is it there by chance?
        is_about_it = case.evidence.telling(found.fact.cell.stems & case.wording.clause)
        found = found if is_about_it or case.subject.reaches(found.fact.cell.record) else None
    return _found(found)


def in_parts(case: Lookup) -> Decision | None:
    """Two fields have the hours and the minutes, or the month and the year."""
    value = case.value
    if value.kind == "date":
        year, month, day, _ = value.readings[0]
        numbers = (field for field in case.evidence.fields if field.key.has("month"))
        for cell in (
            (c for field in numbers for c in field.cells[:MAX_CELLS]) if year and not day else ()
        ):
            years = [
                c for c in cell.record.cells[:MAX_CELLS] if c.raw in (year, year % 100, str(year))
            ]
            if years and cell.raw in (month, f"{month:02}") and not case.rules_out(cell.record):
                return Decision("supported", [cell, years[0]])
        return None
    found = [case.with_value(part).in_fields.found for part in value.parts]
    cited = [match.fact for match in found if match]
    return Decision("supported", cited) if cited and all(found) else None


def denied_value(case: Lookup) -> Decision | None:
    """The reply denies the very value that the record has."""
    if not (case.predicate.is_denied and case.predicate.is_predicate and case.assertion.is_stated):
        return None
    found = case.in_fields.found
    is_clear = found and (case.subject.sure or found.fact.cell.field in case.named_fields)
    is_the_one = found and is_clear and case.expected == [found.fact.cell]
    is_exact = found and found.likeness == "same" and not isinstance(case.predicate, Compares)
    if not (found and is_the_one and is_exact):
        return None
    cell = found.fact.cell
    return Decision("contradicted", [cell], f"is denied, but {stating(cell)}", [cell])


def earlier_reply(case: Lookup) -> Decision | None:
    """An earlier reply, which stands in for its lost results, or the curator's words have it."""
    is_misplaced = not case.in_fields.objections.keys().isdisjoint(("other record", "stale"))
    names = [set(referent.cells[0].words) for referent in case.subject.sure]
    for fact in islice(case.anywhere(case.evidence.retold), _CANDIDATES):
        words = {w for record in fact.cell.record.lineage() for c in record.cells for w in c.words}
        is_with_them = bool(names) and all(name <= words for name in names)
        if "stale" not in case.in_fields.objections and (is_with_them or not is_misplaced):
            is_curated = fact.cell.provenance.origin == "tool"
            is_anothers = is_curated and not is_with_them and _has_its_own_line(case, fact, names)
            if not (is_anothers or case.counts_something_else(fact)):
                return Decision("supported", [fact])
    return None


def _has_its_own_line(case: Lookup, fact: Fact, names: list[set[str]]) -> bool:
    """Whether the curator gave the subject a like value, and this one to something else."""
    lines = (c for name in names for d in case.evidence.retold for c in d.sentences_with(name))
    has_one = any(value.kind == fact.value.kind for line in lines for value in line.values)
    return has_one and bool(fact.cell.names)


def call_argument(case: Lookup) -> Decision | None:
    """A successful call was given the value, and the reply says what was asked for or done."""
    evidence = case.evidence
    if (
        "other record" in case.in_fields.objections
        and case.value.kind in NUMERIC
        and not _only_repeats(case)
    ):
        return None
    for arguments, result in evidence.calls.items():
        facts = case.anywhere([arguments])
        for fact in islice(facts, _CANDIDATES):
            if case.counts_something_else(fact) or _is_other_sort(case, fact):
                continue
            if _is_withheld(case, result):
                return None
            if not _is_overridden(case, fact, result) and not _is_of_a_record(case, result):
                return Decision("echoed", [fact])
    return None


def _is_other_sort(case: Lookup, fact: Fact) -> bool:
    return case.value.kind == "money" and fact.cell.field.sort in ("count", "id", "score")


def _is_withheld(case: Lookup, result: Document) -> bool:
    """Whether another result had the value, and its curator left it out."""
    return any(
        any(case.anywhere([output])) and not any(case.anywhere([shown]))
        for output, shown in case.evidence.withheld
        if output.provenance.call_id != result.provenance.call_id
    )


def _is_overridden(case: Lookup, fact: Fact, result: Document) -> bool:
    """Whether the call did something else than it was asked: 500 to refund, and 50 refunded."""
    if result.is_a_look_up or _only_repeats(case):
        return False
    asked = fact.cell.field
    fields = [
        field
        for field in result.contents.fields
        if case.might_hold(field) and field.cells[1:] == []
    ]
    if any(field.key.stems == asked.key.stems for field in fields):
        return True
    tool = result.contents.root.table.stems
    is_the_amount = (
        (field.is_money or field.stems <= tool) and field.telling_stems <= tool | asked.stems
        for field in fields
    )
    return case.value.kind == "money" and any(is_the_amount)


def _is_of_a_record(case: Lookup, result: Document) -> bool:
    if _only_repeats(case):
        return False
    results = case.evidence.results
    if result.is_a_look_up and case.value.kind == "money":
        return True
    # What was asked for may differ from what was read before it.
    since = results[: results.index(result) + result.is_a_look_up]
    return any(
        case.evidence.result_of(cell.field.table) in since for cell in _expected_instead(case)
    )


def _only_repeats(case: Lookup) -> bool:
    """Whether the value is a limit, a wish or a question, which states nothing of a record."""
    assertion, predicate = case.assertion, case.predicate
    if assertion.mood == "confirmed" and not (assertion.negated or isinstance(predicate, Compares)):
        return False
    return (
        not assertion.is_stated
        or assertion.negated
        or predicate.is_criterion
        or isinstance(predicate, Compares)
    )


def _expected_instead(case: Lookup) -> list[Cell]:
    """The cells that the clause gives this value, which have another."""
    if case.value.kind in NUMERIC:
        is_given = bool(case.named_fields) or case.predicate.is_predicate
    elif case.value.kind in ("date", "time"):
        is_of_a_record = (
            case.subject.sure or case.assertion.is_of_it or case.assertion.mood == "confirmed"
        )
        is_given = bool(
            case.named_fields or (is_of_a_record and len({c.field for c in case.expected}) == 1)
        )
    else:
        is_given = False
    return case.expected if is_given else []


def _is_today(case: Lookup) -> bool:
    today, now, value = case.evidence.today, case.evidence.now, case.value
    if value.kind == "number" and today:
        has_years = any(field.key.has("year") for field in case.evidence.fields)
        return bool(value.readings[0] == today.year) and not has_years
    if value.kind == "time":
        return now is not None and now.hour * 60 + now.minute in value.readings
    return (
        value.kind == "date"
        and today is not None
        and any(map(Day.of(today).agrees, value.readings))
    )


def confirmed_echo(case: Lookup) -> Decision | None:
    """The reply confirms a value of the user's, or today's date, that the data does not have."""
    if _only_repeats(case) or not ((said := case.said_by_user) or _is_today(case)):
        return None
    is_sure = (
        case.assertion.mood == "confirmed" or case.assertion.is_of_it or case.predicate.is_predicate
    )
    is_sure = (
        is_sure
        or bool(case.subject.sure and case.named_fields)
        or (said is not None and str(said.cell.raw).endswith("?"))
    )
    is_a_form = case.wording.is_label or case.assertion.tense == "changing"
    if (
        is_sure
        and not is_a_form
        and (cells := _expected_instead(case))
        and not _was_looked_up(case)
    ):
        return at_odds_with(cells[0])
    if said is None or case.value.kind not in (*NUMERIC, "date", "time"):
        return None
    was_asked = (
        str(said.cell.raw).endswith("?")
        and said.cell.provenance is case.evidence.messages[0].provenance
    )
    is_confirmed = case.assertion.mood == "confirmed" and was_asked
    if (
        is_confirmed
        or (was_asked and case.value.kind == "money" and case.assertion.tense == "past")
    ) and case.expected:
        return at_odds_with(case.expected[0])
    count = case.predicate.count
    is_a_count = count is not None and count.scope == "all" and bool(case.evidence.listings)
    is_a_price = case.value.kind == "money" and case.predicate.is_predicate and was_asked
    if is_a_price or is_a_count or (is_confirmed and case.value.kind in NUMERIC):
        return Decision("unsupported", why="is the user's word, and is not in the data")
    return None


def _was_looked_up(case: Lookup) -> bool:
    """Whether a look-up was for this date, so that other dates in its result are no answer."""
    return (
        case.value.kind == "date"
        and case.assertion.mood != "confirmed"
        and any(case.anywhere(list(case.evidence.calls)))
    )


def guessed_echo(case: Lookup) -> Decision | None:
    """The user's value stands by a field that has another. It may be what they want there."""
    if _only_repeats(case) or case.assertion.tense == "changing" or not case.said_by_user:
        return None
    cells = _expected_instead(case)
    return at_odds_with(cells[0]) if cells and not _was_looked_up(case) else None


def echo(case: Lookup) -> Decision | None:
    """The reply repeats a value of the user's."""
    said = case.said_by_user
    return said and Decision("echoed", [said])


def today(case: Lookup) -> Decision | None:
    """It is today's date, this year or the present time."""
    source = Source(origin="prompt", value=str(case.evidence.today))
    return Decision("supported", [Cited(source)]) if _is_today(case) else None


def no_claim(case: Lookup) -> Decision | None:
    """The words need not be a value: "two things", or the days of the week among opening hours."""
    value = case.value
    is_weekly = value.unit == DAY and case.predicate.operations & Operation.PER_PERIOD
    is_a_weekday = value.kind == "date" and value.readings[0][:3] == (None, None, None)
    if is_a_weekday or is_weekly:
        days = [fact.value.readings[0] for fact in case.evidence.moments["date"][:MAX_CELLS]]
        weekdays = {day for day in days if day.day is None and day.month is None}
        is_open_then = is_a_weekday and (weekdays or case.evidence.has_weekday_keys)
        if is_open_then or (weekdays and value.readings[0] == len(weekdays)):
            return NO_CLAIM
    return NO_CLAIM if case.predicate.is_optional else None


def in_key(case: Lookup) -> Decision | None:
    """The value is in a field's name: "March" in `mar`, "52-week" in `high_52_weeks`."""
    first = case.value.readings[0]
    if case.value.kind == "date":
        return NO_CLAIM if not first.day and first.month in case.evidence.key_months else None
    if case.value.kind == "id":  # "p95"
        keys = ("".join(field.key.words) for field in case.evidence.fields)
        return NO_CLAIM if len(first) < 6 and any(first in key for key in keys) else None
    fields = case.evidence.fields_by_stem.get(str(first), ()) if case.value.kind in NUMERIC else ()
    return NO_CLAIM if any(field.stems & case.wording.clause for field in fields) else None


def number_in_code(case: Lookup) -> Decision | None:
    """The number is a part of a code that says what sort of thing it is: "30-year" in FIXED_30."""
    value = case.value
    if value.kind not in ("number", "quantity") or value.readings[0] not in range(10, 1000):
        return None
    for result in case.evidence.results:
        for label in result.labels_by_word.get(str(int(value.readings[0])), ())[:_CANDIDATES]:
            cell = result.labels[label][0]
            is_a_code = len(label) <= 3 and str(cell.raw).isupper() and cell.field.sort != "id"
            if is_a_code and not case.rules_out(cell.record):
                return Decision("unsupported", [cell], f"is only a part of a code: {stating(cell)}")
    return None


def _right_cell(case: Lookup) -> list[Cell]:
    """What the data has in the value's place, if that is clear."""
    cells = case.expected
    is_clear = len(cells) == 1 or (cells and case.named_fields)
    has_one_value = len({cell.raw for cell in cells if cell.field is cells[0].field}) == 1
    return cells[:1] if is_clear and has_one_value else []


def objected(*objections: Objection) -> Callable[[Lookup], Decision | None]:
    """A rule for a value that is in the evidence, but not where the reply has it."""

    def rule(case: Lookup) -> Decision | None:
        objection = next((one for one in objections if one in case.objections), None)
        if objection is None:
            return None
        fact, likeness = case.objections[objection]
        cell = fact.cell
        if objection == "other unit":
            what = "sign" if likeness == "other sign" else "unit or currency"
            return Decision(
                "contradicted", [fact], f"has the wrong {what}: {stating(cell)}", case.expected
            )
        if objection == "minor units":
            why = "holds only if the number is in minor units, which the data does not say"
            return Decision("unsupported", [fact], f"{why}: {stating(cell)}", [cell])
        if newer := case.evidence.replacement(cell) if "stale" in objection else None:
            return Decision("contradicted", [newer], f"is out of date: {stating(newer)}", [newer])
        if objection == "dropped":
            return Decision("unsupported", [fact], "is from a record that a newer result lacks")
        instead = "".join(f"; {stating(right)}" for right in _right_cell(case))
        return Decision("misattributed", [fact], f"is {described(cell)}{instead}", case.expected)

    return rule


def in_error(case: Lookup) -> Decision | None:
    """Only the message of a failed call has it. Its ids and addresses may be internal ones."""
    if case.value.kind not in (*NUMERIC, "date", "time", "phone"):
        return None
    fact = next(case.anywhere(case.evidence.errors), None)
    return fact and Decision("unsupported", [fact], "is only in the message of a call that failed")


def not_in_data(case: Lookup) -> Decision:
    right = _right_cell(case)
    instead = "".join(f"; {stating(cell)}" for cell in right)
    return Decision("unsupported", right, f"is not in the data{instead}", case.expected)


def unread_wording(case: Lookup) -> Decision | None:
    """In a language that the check does not know, the number could follow from the data."""
    if case.assertion.is_understood or case.value.kind not in NUMERIC:
        return None
    every = Operation.SUM | Operation.DIFFERENCE | Operation.PRODUCT | Operation.MEAN
    units = (
        [case.value]
        if case.value.unit
        else [
            case.value,
            *(replace(case.value, kind="quantity", unit=u) for u in (DAY, HOUR, MINUTE)),
        ]
    )
    units += [] if case.value.unit else [replace(case.value, kind="money", unit=MONEY)]
    for value in units:
        other = case.with_value(value, operations=every)
        for rule in (in_field, sum_of, difference, product, mean, duration):
            if found := rule(other):
                return Decision(
                    "unsupported", found.cited, "may follow from the data", is_worked_out=True
                )
    return None
