"""From and to: whether a record has the two ends of a way the other way round."""

from collections.abc import Iterator, Sequence
from itertools import islice

from grounded_agent.check.assertions import Way
from grounded_agent.check.evidence import Cell, Record
from grounded_agent.check.evidence.match import Query
from grounded_agent.check.limits import MAX_CELLS, MAX_MATCHES, SAMPLE
from grounded_agent.check.rules.case import Case, Decision
from grounded_agent.check.rules.directions import older_twins
from grounded_agent.check.rules.reasons import stating
from grounded_agent.check.subjects import Referent
from grounded_agent.check.values import Value


def _cells_with(case: Case[Way], end: Referent | Value) -> Sequence[Cell]:
    if isinstance(end, Referent):
        return end.cells[:MAX_MATCHES]
    matches = islice(Query(end, case.evidence).in_fields(case.evidence.results), MAX_MATCHES)
    return [fact.cell for fact, likeness in matches if likeness == "same"]


def _runs(origin: Cell, destination: Cell) -> bool:
    """Whether the names of the two fields say that a way or a change runs from one to the other."""
    ours, theirs = origin.field, destination.field
    is_a_way = ours.has_role("origin") and theirs.has_role("destination")
    is_a_way = is_a_way and not (ours.has_role("destination") or theirs.has_role("origin"))
    return is_a_way or origin in older_twins(destination)


def _on_one_record(firsts: Sequence[Cell], seconds: Sequence[Cell]) -> Iterator[tuple[Cell, Cell]]:
    by_record: dict[Record, list[Cell]] = {}
    for cell in seconds:
        by_record.setdefault(cell.record, []).append(cell)
    return ((one, other) for one in firsts for other in by_record.get(one.record, ())[:SAMPLE])


def wrong_way_round(case: Case[Way]) -> Decision | None:
    """A record has the two ends the other way round, and nothing has them this way round."""
    origin, destination = case.predicate
    if _is_in_order(origin, destination):
        return None  # a stay runs from an arrival to a departure
    firsts = _cells_with(case, origin)
    if not any(c.field.has_role("destination") or older_twins(c) for c in firsts[:MAX_CELLS]):
        return None
    seconds = _cells_with(case, destination)
    pairs = list(_on_one_record(firsts, seconds))
    reverse = next(((one, other) for one, other in pairs if _runs(other, one)), None)
    if reverse is None or any(_runs(one, other) for one, other in pairs):
        return None
    is_to_come = isinstance(origin, Value) and case.assertion.tense not in ("past", "changing")
    if is_to_come and reverse[1] in older_twins(reverse[0]):
        return None  # a price may go back to what it was
    # A journey may leave the one place on its first leg, and reach the other on its last.
    starts = {c.record.parent for c in firsts if c.field.has_role("origin")}
    if any(c.record.parent in starts for c in seconds if c.field.has_role("destination")):
        return None
    why = f"is the wrong way round: {stating(reverse[1])}, and {stating(reverse[0])}"
    return Decision("contradicted", reverse, why, reverse)


def _is_in_order(first: Referent | Value, second: Referent | Value) -> bool:
    """Whether they are two times or two dates, of which the second may be the later."""
    if not (isinstance(first, Value) and isinstance(second, Value) and first.kind == second.kind):
        return False
    if first.kind == "date":
        start = first.readings[0].nearest(None)
        end = second.readings[0].nearest(start)
        return not (start and end) or start <= end
    return first.kind == "time" and first.readings[0] <= second.readings[0]
