"""Numbers that count records."""

from collections import Counter

from grounded_agent.check.binding.clauses import Clause
from grounded_agent.check.evidence import Fact
from grounded_agent.check.evidence.records import Listing
from grounded_agent.check.judging.finding import Finding
from grounded_agent.check.judging.statement import Statement
from grounded_agent.check.language import ENGLISH, Cue
from grounded_agent.check.language.keys import read_key
from grounded_agent.check.language.stems import stem
from grounded_agent.check.language.units import DAY
from grounded_agent.types.claims import Source

_ROWS_COMPARED = 1000


def as_count(statement: Statement) -> Finding | None:
    value = statement.value
    if value.unit == DAY:
        sources = _of_days(statement)
    elif value.kind == "number" and isinstance(value.readings[0], int):
        sources = _of_all(statement) or _of_some(statement) or _of_one(statement)
    else:
        return None
    return statement.finding("derived", sources) if sources else None


def counts_the_rows_of(statement: Statement, fact: Fact) -> bool:
    """In "I found 12 products", one product's stock of 12 is no support."""
    if statement.value.kind != "number" or not statement.clause.has(Cue.FOUND):
        return False
    after = statement.wording.after
    if not after or fact.cell.field.stems & after:
        return False
    lists = _named(statement) or (statement.evidence.listings if _is_of_any(statement) else [])
    return any(
        listing.rows and listing.rows[0].table is fact.cell.record.table for listing in lists
    )


def _named(statement: Statement) -> list[Listing]:
    words = statement.wording.after or statement.wording.before
    return [listing for listing in statement.evidence.listings if listing.stems & words]


def _is_of_any(statement: Statement) -> bool:
    """Whether the noun would do for any records, as "results" does."""
    sentence, end = statement.sentence, statement.value.end
    nouns = sentence.nouns_after(end)
    return bool(nouns) and sentence.has(Cue.RESULTS, end, sentence.ends[nouns[-1]])


def _unnamed(statement: Statement) -> list[Listing]:
    """The lists that it may count with no word for them. "LK412 has 1 stop" counts no flights."""
    clause, sentence, value = statement.clause, statement.sentence, statement.value
    listings = statement.evidence.listings
    is_of_a_record = clause.asserts and (
        clause.own or sentence.has(Cue.SAME, clause.start, value.start)
    )
    if not is_of_a_record or sentence.language is not ENGLISH or _is_of_any(statement):
        return listings
    if any(map(clause.has, (Cue.FOUND, Cue.OTHER))) or statement.follows(Cue.AMONG):
        return listings
    if sentence.has(Cue.EXAMPLE, value.end, clause.end):
        return listings
    return [listing for listing in listings if not _has_the_subject(listing, clause)]


def _has_the_subject(listing: Listing, clause: Clause) -> bool:
    """Whether just one of its rows is what the clause speaks of."""
    rows = listing.rows[:_ROWS_COMPARED]
    return sum(clause.named.reaches(row) and not clause.named.rules_out(row) for row in rows) == 1


def _of_all(statement: Statement) -> list[Source]:
    number, clause, named = statement.value.readings[0], statement.clause, _named(statement)
    lists = named or _unnamed(statement)
    if statement.wording.named_fields:  # "a 5 star hotel" is no count of hotels
        is_attribute = statement.sentence.word_before(statement.value.start) in ("a", "an", "with")
        lists = (
            [] if is_attribute else statement.evidence.listings if clause.has(Cue.FOUND) else named
        )
    for listing in lists:
        if listing.size == number and not clause.rules_out(listing.owner):
            return [listing.source]
    is_sum = bool(lists) and number == sum(listing.size for listing in named)
    return [listing.source for listing in named] if is_sum else []


def _of_some(statement: Statement) -> list[Source]:
    """A reply may show some of the results. What it "found" is all, or all that are alike."""
    number, sentence, evidence = statement.value.readings[0], statement.sentence, statement.evidence
    if any(start == statement.value.end + 1 for start, _ in sentence.cues.get(Cue.OF_THEM, ())):
        return [part.source for part in evidence.listings if part.rows and number <= part.size][:1]
    if statement.wording.named_fields or not (statement.wording.after or _named(statement)):
        return []
    is_filtered = sentence.has(Cue.BELOW) or sentence.has(Cue.ABOVE)
    is_found = statement.clause.has(Cue.FOUND) and not is_filtered
    is_loose = statement.sentence.word_before(statement.value.start) not in ("a", "an", "with")
    for listing in _named(statement) or (_unnamed(statement) if is_loose else []):
        if number < listing.size and (
            number in _group_sizes(listing) if is_found else listing.rows
        ):
            return [listing.source]
    # Records may come one to a call, with no list around them.
    named = {
        field.table: None for field in evidence.fields if field.stems & statement.wording.after
    }
    firsts = (table.records[0].cells for table in named if number <= len(table.records))
    return [cells[0].source() for cells in firsts if cells][:1]


def _of_one(statement: Statement) -> list[Source]:
    """As in "I have booked 1 seat", where a call gave one record that counts nothing itself."""
    value, clause, sentence = statement.value, statement.clause, statement.sentence
    if value.readings[0] != 1 or statement.wording.named_fields:
        return []
    verb = stem(sentence.word_before(value.start))
    is_our_doing = sentence.has(Cue.SPEAKER, clause.start, value.start)
    for record in (r.children[0] for r in statement.evidence.results if len(r.children) == 1):
        is_meant = verb in read_key(record.document.tool or "").stems or (
            is_our_doing and clause.subject.reaches(record)
        )
        counts = any(c.field.sort == "count" or c.field.is_list for c in record.cells)
        if is_meant and not (counts or record.children or clause.rules_out(record)):
            return [cell.source() for cell in record.cells[:1]]
    return []


def _group_sizes(listing: Listing) -> set[int]:
    alike = Counter((c.field, c.entry) for row in listing.rows[:_ROWS_COMPARED] for c in row.cells)
    return {size for count in alike.values() for size in (count, listing.size - count)}


def _of_days(statement: Statement) -> list[Source]:
    """As in "seven days a week" and "a five-day forecast"."""
    for listing in statement.evidence.listings:
        cells = (cell for row in listing.rows[:_ROWS_COMPARED] for cell in row.cells)
        days = {v.readings[0] for cell in cells for v in cell.entry.values if v.kind == "date"}
        if len(days) == statement.value.readings[0] > 4:
            return [listing.source]
    return []
