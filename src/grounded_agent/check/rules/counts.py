"""Rules on numbers that count records."""

from collections import Counter
from collections.abc import Iterator, Sequence

from grounded_agent.check.assertions import Compares, Operation
from grounded_agent.check.evidence import Record
from grounded_agent.check.evidence.pages import is_a_size, totals_beside
from grounded_agent.check.evidence.records import Listing, Table
from grounded_agent.check.limits import MAX_CELLS, MAX_ROWS
from grounded_agent.check.rules.case import Decision
from grounded_agent.check.rules.lookup import Lookup
from grounded_agent.check.rules.reasons import stating

_LISTS_COMPARED = 60


def groups_named(case: Lookup, rows: Sequence[Record]) -> Iterator[list[Record]]:
    """The rows that the clause's names, labels or flags pick, one by one and together."""
    rows = rows[:MAX_ROWS]
    picks = [[row for row in rows if hint.reaches(row)] for hint in case.assertion.hints]
    if case.subject:
        picks.append([row for row in rows if not case.subject.rules_out(row)])
        picks += ([row for row in rows if named.reaches(row)] for named in case.subject)
    for field in rows[0].table.fields.values() if rows else ():
        if not field.telling_stems.isdisjoint(case.wording.sentence):
            true = {cell.record for cell in field.cells[:MAX_ROWS] if cell.truth}
            picks.append([row for row in rows if (row in true) != case.assertion.negated])
    picks = [pick for pick in picks if 0 < len(pick) < len(rows)]
    yield from picks
    if len(picks) > 1:
        common = set(picks[0]).intersection(*picks[1:])
        yield [row for row in rows if row in common]


def groups_unnamed(rows: Sequence[Record]) -> Iterator[list[Record]]:
    """The rows that share a value or a month, and the others."""
    groups: dict[object, list[Record]] = {}
    for row in rows[:MAX_ROWS]:
        for cell in row.cells[:MAX_CELLS]:
            if type(cell.raw) in (int, float):
                continue
            days = [value.readings[0] for value in cell.plain_values if value.kind == "date"]
            for key in [days[0][:2], days[0]] if days else [cell.raw]:
                groups.setdefault((cell.field, key), []).append(row)
    for group in groups.values():
        if len(group) < len(rows) and (len(group) > 1 or len(rows) < 10):
            members = set(group)
            yield group
            yield [row for row in rows if row not in members]


def _named_lists(case: Lookup) -> list[Listing]:
    stems = case.wording.after or case.wording.before
    lists = [x for x in case.evidence.listings if not x.stems.isdisjoint(stems)]
    lists = lists or [x for x in case.evidence.listings if x.rows[1:] and _has_ids_of(x, stems)]
    return lists[:_LISTS_COMPARED]


def _has_ids_of(listing: Listing, stems: frozenset[str]) -> bool:
    """As rows that begin with `flight` or `flight_id` are flights, whatever their list's name."""
    firsts = (cell for cell in listing.rows[0].cells[:1] if isinstance(cell.raw, str))
    return any(c.field.is_distinct and not c.field.telling_stems.isdisjoint(stems) for c in firsts)


def _lists(case: Lookup) -> list[Listing]:
    """Those that it may count. With no word for them, "LK412 has 1 stop" counts no flights."""
    count = case.predicate.count
    if count is None:
        return []
    named = _named_lists(case)
    nouns = case.wording.after.difference(*(listing.stems for listing in named))
    is_all = count.scope == "all" and not count.is_of_one_record
    if not is_all and any(nouns & field.stems for field in case.named_fields):
        return []  # "a 5 star hotel" is no count of hotels
    if named:
        return named
    if case.named_fields and count.scope == "unclear" and not count.is_of_any:
        return []
    lists = case.evidence.listings[:_LISTS_COMPARED]
    if count.is_of_one_record:  # so it counts the record's own list, and not the record's like
        reaches = case.subject.reaches
        return [
            x
            for x in lists
            if (case.subject or not x.rows) and sum(map(reaches, x.rows[:MAX_ROWS])) != 1
        ]
    return lists


def _is_of_a_part(case: Lookup, rows: Sequence[Record]) -> bool:
    """As "Lark Air has 3 flights" is, where some flights are another airline's."""
    is_of_one = case.predicate.count is not None and case.predicate.count.is_of_one_record
    return is_of_one and any(map(case.subject.sure.rules_out, rows[:MAX_ROWS]))


def _sizes(case: Lookup, listing: Listing) -> Iterator[int]:
    if not _is_of_a_part(case, listing.rows):
        yield listing.size
    yield from map(len, groups_named(case, listing.rows))
    for field in listing.rows[0].table.fields.values() if listing.rows else ():
        if not field.stems.isdisjoint(case.wording.after):  # "3 cities"
            yield len({cell.raw for cell in field.cells[:MAX_ROWS]})


def count(case: Lookup) -> Decision | None:
    """It is the size of a list, or of the part of one that the clause names."""
    if case.predicate.count is None:
        return None
    number, lists = case.value.readings[0], _lists(case)
    for listing in lists:
        if totals := [cell for cell in totals_beside(listing) if cell.raw == number]:
            return Decision("supported", totals[:1], cells=totals[:1])
        may_be_meant = number <= listing.size and not case.rules_out(listing.owner)
        if may_be_meant and number in _sizes(case, listing):
            return Decision("derived", [listing], is_worked_out=True)
    # Records may be in several lists, or come one to a call.
    by_kind: dict[Table, list[Record]] = {}
    tables = (table for result in case.evidence.results for table in result.contents.tables)
    for table in tables if lists or not case.named_fields else ():
        by_kind.setdefault(case.evidence.kind(table), []).extend(table.records[:MAX_ROWS])
    for kind, rows in by_kind.items():
        stems = kind.stems.union(
            *(field.stems for field in kind.fields.values() if field.sort == "id")
        )
        is_named = not stems.isdisjoint(case.wording.after)
        is_meant = is_named or (len(rows) > 1 and not case.predicate.count.is_of_one_record)
        result = case.evidence.result_of(kind)
        if number == 1 == len(rows) and result and not result.is_a_look_up:  # "I booked 1 seat"
            has_a_count = any(field.sort == "count" for field in kind.fields.values())
            is_done = not kind.stems.isdisjoint(case.wording.before)
            is_done = is_done or not case.predicate.count.is_of_one_record
            is_meant = is_meant or (case.assertion.is_stated and is_done and not has_a_count)
        cells = [row.cells[0] for row in rows if row.cells]
        sizes = [] if _is_of_a_part(case, rows) else [len(rows)]
        if is_meant and cells and number in (*sizes, *map(len, groups_named(case, rows))):
            return Decision("derived", cells, is_worked_out=True)
    return None


def selection(case: Lookup) -> Decision | None:
    """The reply picks some of a list: "here are 2", "3 of them"."""
    count = case.predicate.count
    if count is None or count.scope != "some":
        return None
    lists = _lists(case)
    fitting = [x for x in lists if 0 < case.value.readings[0] <= x.size]
    return Decision("derived", fitting[:1], is_worked_out=True) if fitting else None


def wrong_count(case: Lookup) -> Decision | None:
    """The reply says how many there are, and the list that it names has another size."""
    predicate, number = case.predicate, case.value.readings[0]
    if predicate.count is None or predicate.count.scope != "all" or isinstance(predicate, Compares):
        return None
    lists, named = _lists(case), _named_lists(case)
    is_the_only = len(lists) == 1 and case.subject.sure and not case.assertion.has_a_limit
    lists = [
        x for x in lists if x in named or (x.rows and (predicate.count.is_of_any or is_the_only))
    ]
    found = case.in_fields.found
    if not lists or not case.assertion.is_stated or case.assertion.negated or case.value.is_rough:
        return None
    # In "I found 12 products", one product's stock of 12 is no support.
    if found and not any(x.rows and x.rows[0].table is found.fact.cell.field.table for x in lists):
        return None
    if found and (
        found.fact.cell.field in case.named_fields or case.subject.reaches(found.fact.cell.record)
    ):
        return None
    for total in totals_beside(lists[0]) if len(lists) == 1 else ():
        if number == lists[0].size and is_a_size(total, lists[0]):
            return Decision("contradicted", [total], f"counts one page only: {stating(total)}")
    if count(case) or case.in_prose.found or (case.predicate.operations and not found):
        return None
    is_a_group = any(len(group) == number for x in lists for group in groups_unnamed(x.rows))
    is_a_group = is_a_group and number > 1 and _may_mean_a_part(case)
    if is_a_group and not any(any(groups_named(case, x.rows)) for x in lists):
        return None
    return Decision("contradicted", lists[:1], f"is the wrong count: the list has {lists[0].size}")


def _may_mean_a_part(case: Lookup) -> bool:
    """Whether the sentence or the question has any word but for the things and their finding."""
    asked = (word for message in case.evidence.messages[:1] for word in message.prose_words)
    has_a_label = any(word in r.labels_by_word for word in asked for r in case.evidence.results)
    return has_a_label or bool(case.wording.sentence - case.wording.after - case.wording.before)


def partial_count(case: Lookup) -> Decision | None:
    """It may count a part of a list, and the wording does not say which."""
    if case.predicate.count is None:
        return None
    counts_things = case.wording.after or case.predicate.near & Operation.DIFFERENCE  # "3 more"
    if not (counts_things or _named_lists(case) or case.predicate.count.scope == "all"):
        return None
    number = case.value.readings[0]
    for listing in _lists(case):
        if 0 < number < listing.size and listing.rows:
            is_whole = case.predicate.count.scope == "all" and not _has_a_filter(case)
            if not is_whole or number in Counter(map(len, groups_unnamed(listing.rows))):
                why = f"may count only some of the {listing.size} in the list"
                return Decision("unsupported", [listing], why, is_worked_out=True)
    return None


def _has_a_filter(case: Lookup) -> bool:
    """Whether the sentence has a limit or a date that may choose among the rows."""
    kinds = {operand.value.kind for operand in case.ledger.here}
    return case.assertion.has_a_limit or not kinds.isdisjoint(("date", "time"))
