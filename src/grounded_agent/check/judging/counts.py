"""Numbers that count records."""

from collections import Counter
from collections.abc import Sequence

from grounded_agent.check.evidence import Evidence, Fact
from grounded_agent.check.evidence.records import Listing
from grounded_agent.check.judging.clauses import Clause
from grounded_agent.check.judging.faults import Wording
from grounded_agent.check.language import Cue
from grounded_agent.check.reading.value import Value
from grounded_agent.types.claims import Source


class Count:
    """A whole number, read as a count of the things that the noun beside it names."""

    def __init__(self, value: Value, clause: Clause, wording: Wording, evidence: Evidence) -> None:
        sentence = clause.sentence
        self._number, self._clause, self._evidence = value.readings[0], clause, evidence
        nouns = sentence.nouns_after(value.end)
        until = sentence.ends[nouns[-1]] if nouns else value.end
        self._names_field = bool(wording.named_fields())
        self._is_found = sentence.has(Cue.FOUND, clause.start, clause.end)
        self._is_about_any = sentence.has(Cue.RESULTS, value.end, until)
        self._is_attribute = sentence.word_before(value.start) in ("a", "an", "with")
        self._has_noun = bool(nouns)
        words = wording.after or wording.before
        self._words = words
        self.named = [listing for listing in evidence.listings if listing.stems & words]
        self.is_about_the_reply = sentence.has(Cue.TALK, value.end, until) and not self._is_found

    def is_only_a_field(self, fact: Fact) -> bool:
        """In "I found 12 products", one product's stock of 12 is no support."""
        if not (self._is_found and self._has_noun) or fact.cell.field.stems & self._words:
            return False
        lists = self.named or (self._evidence.listings if self._is_about_any else [])
        table = fact.cell.record.table
        return any(listing.rows and listing.rows[0].table is table for listing in lists)

    def sources(self) -> Sequence[Source]:
        """The lists of which this is the length, or the length of a part. Empty if there is none."""
        if self._names_field:
            whole = self._evidence.listings if self._is_found and not self._is_attribute else self.named
            return [listing.source for listing in whole if listing.size == self._number][:1]
        for listing in self.named or self._evidence.listings:
            if listing.size == self._number and not self._clause.rules_out(listing.owner):
                return [listing.source]
        about_any = self._is_about_any or (self._has_noun and not self._names_field)
        lists = self.named or (self._evidence.listings if about_any else [])
        if self._number == sum(listing.size for listing in self.named) and self.named:
            return [listing.source for listing in self.named]
        for listing in lists:
            if self._number < listing.size and self._may_be_part_of(listing):
                return [listing.source]
        tables = {field.table for field in self._evidence.fields if field.stems & self._words}
        for table in tables if self._has_noun and not self._names_field else ():
            if self._number <= len(table.records) and table.records[0].cells:
                return [table.records[0].cells[0].source()]
        return []

    def _may_be_part_of(self, listing: Listing) -> bool:
        """A reply may show some of the results, but what it "found" is all, or all that are alike."""
        if not (self.named or self._is_about_any or not self._is_found):
            return False
        sentence = self._clause.sentence
        if not self._is_found or sentence.has(Cue.BELOW) or sentence.has(Cue.ABOVE):
            return bool(listing.rows or self.named)
        alike = Counter((c.field, c.entry) for row in listing.rows[:1000] for c in row.cells)
        sizes = {*alike.values(), *(listing.size - size for size in alike.values() if size > 1)}
        return self._number in sizes or (self._number == listing.size - 1 and len(sentence.words) > 6)
