"""All that a reply may draw on."""

from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from datetime import date, datetime, timedelta, timezone, tzinfo
from itertools import pairwise
from typing import Any

from grounded_agent.check.evidence.calls import CallLog
from grounded_agent.check.evidence.document import Document, cache
from grounded_agent.check.evidence.echoes import reports_an_error
from grounded_agent.check.evidence.labels import values_at
from grounded_agent.check.evidence.load import are_alike
from grounded_agent.check.evidence.pages import is_a_page
from grounded_agent.check.evidence.passages import CitablePassage, citable_passages
from grounded_agent.check.evidence.records import (
    KEY,
    Cell,
    Fact,
    Field,
    Listing,
    Provenance,
    Record,
    Table,
)
from grounded_agent.check.languages import DEFAULT, LANGUAGES, key_words
from grounded_agent.check.lazy import lazy
from grounded_agent.check.limits import MAX_CELLS, MAX_CHARS, MAX_ROWS, size_of, too_long
from grounded_agent.check.text.words import key_stems, read_key
from grounded_agent.check.values import Value
from grounded_agent.types import ConversationMessage
from grounded_agent.types.claims import Origin
from grounded_agent.types.feeds import ShownFeed

_MOST_ZONES, _KINDS_COMPARED, _ASKED = 3, 100, 10


class Evidence:
    """Add everything in the order in which it happened, and then hand it to any checkers."""

    def __init__(self, now: date | None = None, log: CallLog | None = None) -> None:
        """A datetime also gives the time of day and the customer's zone."""
        self.now = now if isinstance(now, datetime) else None
        self.today = now.date() if isinstance(now, datetime) else now
        self.log = log or CallLog()
        # In each list the newest comes first.
        self.results: list[Document] = []
        self.prompts: list[Document] = []
        self.retold: list[Document] = []
        """Earlier replies, and a curator's own words."""
        self.messages: list[Document] = []
        """The user's."""
        self.errors: list[Document] = []
        """What failed calls said, where the writer has read that."""
        self.withheld: list[tuple[Document, Document]] = []
        """Results as the gatherer read them, each with what of it a curator let through."""
        self._size = 0
        self._cut: set[str] = set()
        """The calls whose results were cut to size."""
        self._kinds: dict[Table, Table] = {}
        self._lineages: dict[Table, list[Table]] = {}

    def add_result(
        self,
        call_id: str | None,
        tool: str | None,
        result: Any,
        arguments: Any = None,
        schema: Any = None,
    ) -> None:
        """Add what a successful call returned."""
        self.results.insert(
            0, self._document(Provenance("tool", call_id, tool), result, arguments, schema)
        )

    def add_error(self, call_id: str, tool: str, text: str) -> None:
        self.errors.insert(0, self._document(Provenance("tool", call_id, tool), text))

    def add_output(self, call_id: str, output: str, shown: Any) -> None:
        """Add a result as the gatherer read it, and what of it the curator let through."""
        provenance = Provenance("tool", call_id)
        self.withheld.append(
            (self._document(provenance, output), self._document(provenance, shown))
        )

    def add_withheld(self, messages: Sequence[ConversationMessage]) -> None:
        """Add the outputs of earlier calls, so that what a curator left out is known as such."""
        outputs = [output for message in messages for output in message.tool_outputs]
        feeds = (feed for message in messages if outputs and (feed := message.feed))
        shown = {result["id"]: result["data"] for feed in feeds for result in feed.results}
        for output in outputs:
            self.add_output(output.id, output.content, shown.get(output.id))

    def add_prompt(self, text: str) -> None:
        if text:
            self.prompts.insert(0, self._document(Provenance("prompt"), text))

    def add_retold(self, text: str, origin: Origin) -> None:
        if text:
            self.retold.insert(
                0, self._document(Provenance(origin, is_retold=True, today=self.today), text)
            )

    def add_message(self, text: str) -> None:
        """Add the user's words. The last are the question."""
        self.messages.insert(0, self._document(Provenance("user", today=self.today), text))

    def add_feed(self, feed: ShownFeed, schemas: Mapping[str, Any] | None = None) -> None:
        """`schemas` are those of the results, by the call's id."""
        for result in feed.results:
            self._cut.update([result["id"]] if result.get("is_cut") else ())
            schema = (schemas or {}).get(result["id"])
            self.add_result(
                result["id"], result["name"], result["data"], result["arguments"], schema
            )
        if all(result["data"] for result in feed.results):
            self.add_retold(feed.text, "tool")
        elif feed.text:  # for some result, the curator's words are all that there is
            self.add_result(None, None, feed.text)

    def add_history(self, messages: Sequence[ConversationMessage]) -> None:
        """Add the user's words and each turn's feed. Where a turn has none, its reply stands in."""
        has_feed = False
        for message in messages:
            if feed := message.feed:
                self.add_feed(feed)
                has_feed = True
            elif message.role in ("system", "developer"):
                self.add_prompt(message.text)
            elif message.role == "user" and not message.tool_outputs:
                self.add_message(message.text)
                has_feed = False
            elif message.role == "assistant" and not (has_feed or message.tool_calls):
                self.add_retold(message.text, "history")

    def _document(
        self, provenance: Provenance, data: Any, arguments: Any = None, schema: Any = None
    ) -> Document:
        size = len(data) if provenance.is_text else sum(map(size_of, (data, arguments, schema)))
        self._size += size
        if self._size > MAX_CHARS:
            raise too_long("The evidence")
        return cache.document(provenance, (data, arguments, schema), size)

    @property
    def question(self) -> str:
        return str(self.messages[0].data) if self.messages else ""

    @lazy
    def asked(self) -> list[Fact]:
        """The last values in the question."""
        texts = (text for message in self.messages[:1] for text in message.contents.texts)
        cells = [cell for text in texts for cell in text.sentences[-_ASKED:]]
        facts = [Fact(value, cell) for cell in cells for value in cell.values]
        return [fact for fact in facts if not fact.value.is_ambiguous][-_ASKED:]

    @lazy
    def has_weekday_keys(self) -> bool:
        """Whether fields are named for days, as those of opening hours are."""
        return len(DEFAULT.weekdays.keys() & self.key_stems) > 1

    @lazy
    def has_minor_units(self) -> bool:
        """Whether anything in the data says that an amount is in parts of its currency."""
        is_said = any(w in r.labels_by_word for r in self.results for w in key_words("micro"))
        return is_said or any(
            field.key.has("exponent") or (field.unit and field.unit.size < 1)
            for field in self.fields
        )

    @lazy
    def key_months(self) -> set[int]:
        """The months that fields are named for, as a spreadsheet's columns may be."""
        words = {word for field in self.fields for word in field.key.words}
        return {month for x in LANGUAGES for name, month in x.months.items() if name in words}

    @lazy
    def calls(self) -> dict[Document, Document]:
        """The arguments of each call that succeeded, and its result."""
        return {
            Document(
                result.provenance._replace(origin="call"), result.arguments, None, None
            ): result
            for result in self.results
            if result.arguments and not reports_an_error(result.data)
        }

    @lazy
    def passages(self) -> list[CitablePassage]:
        return citable_passages(self.results)

    @lazy
    def fields(self) -> list[Field]:
        return [field for result in self.results for field in result.contents.fields]

    @lazy
    def listings(self) -> list[Listing]:
        return [listing for result in self.results for listing in result.contents.listings]

    @lazy
    def fields_by_stem(self) -> dict[str, list[Field]]:
        found: dict[str, list[Field]] = {}
        for result in self.results:
            for stem, fields in result.fields_by_stem.items():
                found[stem] = found[stem] + fields if stem in found else fields
        return found

    @lazy
    def key_stems(self) -> set[str]:
        """Of the names of fields, lists and tools."""
        stems = set(self.fields_by_stem)
        for result in self.results:
            stems |= read_key(result.provenance.tool or "").stems
            stems.update(*(read_key(table.name).stems for table in result.contents.tables))
        return stems

    @staticmethod
    def telling(stems: Set[str]) -> Set[str]:
        """Those that say more of a value than its kind, as "price" does not."""
        return stems - key_stems("generic")

    @lazy
    def only_records(self) -> list[Record]:
        """Those with no other of their kind, which a reply can mean without naming them."""
        by_kind: dict[Table, list[Record]] = {}
        for table in (table for result in self.results for table in result.contents.tables):
            by_kind.setdefault(self.kind(table), []).extend(table.records[:2])
        return [records[0] for records in by_kind.values() if len(records) == 1]

    def is_partial(self, listing: Listing) -> bool:
        """Whether a list may lack rows, since it is one page or was cut to size."""
        is_cut = listing.size > MAX_ROWS or listing.owner.table.provenance.call_id in self._cut
        return is_cut or is_a_page(listing)

    def is_superseded(self, listing: Listing) -> bool:
        """Whether the call that gave a list has run again."""
        old = self.result_of(listing.owner.table)
        newer = self.results[: self.results.index(old)] if old else []
        return old is not None and any(_is_rerun(old, new) for new in newer)

    def result_of(self, table: Table) -> Document | None:
        return self._by_provenance.get(id(table.provenance))

    @lazy
    def _by_provenance(self) -> dict[int, Document]:
        return {id(result.provenance): result for result in self.results}

    def kind(self, table: Table) -> Table:
        """One table for all those that hold the same kind of record, in whichever call."""
        if table.language or not table.records:
            return table
        if table not in self._kinds:
            above = table.parent and self.kind(table.parent)
            known = list(dict.fromkeys(self._kinds.values()))[-_KINDS_COMPARED:]
            same = (
                other
                for other in known
                if are_alike(table.keys, other.keys)
                and above is (other.parent and self._kinds[other.parent])
                and (table.name == other.name or len(table.keys & other.keys) > 2)
                and table.provenance is not other.provenance
            )
            self._kinds[table] = next(same, table)
        return self._kinds[table]

    def lineage(self, table: Table) -> list[Table]:
        """The table's kind, and those of the tables that hold it."""
        if table not in self._lineages:
            above = self.lineage(table.parent) if table.parent else []
            self._lineages[table] = [self.kind(table), *above]
        return self._lineages[table]

    @lazy
    def moments(self) -> dict[Hashable, list[Fact]]:
        """The dates in fields by their day, and the times by their minutes after midnight."""
        found: dict[Hashable, list[Fact]] = {"date": [], "time": []}
        for result in self.results:
            for fact in (*result.moments, *self._in_local_time(result)):
                value = fact.value
                found[value.kind].append(fact)
                for reading in value.readings:
                    key = ("day", reading.day) if value.kind == "date" else ("time", reading)
                    found.setdefault(key, []).append(fact)
        return found

    def _in_local_time(self, result: Document) -> Iterator[Fact]:
        """Each timestamp in its record's zone, or else those of the data, and in the customer's."""
        for (day, cell), (time, other) in pairwise(result.moments):
            if cell is other and time.zones and (moment := instant(day, time)):
                for zone in self.zones_at(cell.record):
                    for value in values_at(moment.astimezone(zone), day.start, time.end):
                        yield Fact(value, cell)

    def zones_at(self, record: Record) -> list[tzinfo]:
        own = (self._zones[above] for above in record.lineage() if above in self._zones)
        zones = next(own, None) or self._all_zones
        return [*zones, self.now.tzinfo] if self.now and self.now.tzinfo else zones

    @lazy
    def _zones(self) -> dict[Record, list[tzinfo]]:
        found: dict[Record, list[tzinfo]] = {}
        for cell, zone in (pair for result in self.results for pair in result.zones):
            found[cell.record] = [*found.get(cell.record, ()), zone][:_MOST_ZONES]
        return found

    @lazy
    def _all_zones(self) -> list[tzinfo]:
        zones = dict.fromkeys(zone for zones in self._zones.values() for zone in zones)
        return list(zones)[:_MOST_ZONES]

    def replacement(self, cell: Cell) -> Cell | None:
        """The cell of a newer result that has another value for the same record and field."""
        old = self.result_of(cell.field.table)
        if old is None or old is self.results[0] or cell.is_prose or cell.field.is_list:
            return None
        for new in self.results[: self.results.index(old)]:
            twin = self._twin(cell.record, old, new)
            for other in twin.cells[:MAX_CELLS] if twin else ():
                if other.field.path == cell.field.path:
                    return None if str(other.raw) == str(cell.raw) else other
        return None

    def is_dropped(self, record: Record) -> bool:
        """Whether the same look-up has run again, and no longer gives this record."""
        old = self.result_of(record.table)
        if old is None or record.table.language or not record.cells:
            return False
        new = next(result for result in self.results if result is old or _is_rerun(old, result))
        return new is not old and old.is_a_look_up and self._twin(record, old, new) is None

    def _twin(self, record: Record, old: Document, new: Document) -> Record | None:
        """The same record in another result."""
        kind = self.kind(record.table)
        tables = [table for table in new.contents.tables if self.kind(table) is kind]
        if record.parent is None or not tables:
            return new.contents.root if record.parent is None and _is_rerun(old, new) else None
        identity = _identity(record)
        is_inner = record.table.parent is not None
        if not (_is_rerun(old, new) or is_inner or (identity and identity.field.sort == "id")):
            return None
        if is_inner:
            parent = self._twin(record.parent, old, new)
            records = [r for r in parent.children if r.table in tables] if parent else []
        else:
            records = [other for table in tables for other in table.records]
        if identity is None:
            is_alone = len(records) == 1 and len(record.table.records) == 1
            return records[0] if is_alone else None
        if not identity.field.is_distinct and not is_inner:
            return None
        fields = (table.fields.get(identity.field.path) for table in tables)
        same = [c.record for f in fields if f for c in f.cells if c.raw == identity.raw]
        same = [other for other in same if not is_inner or other in records]
        if len(same) != 1:
            return None
        # Two bookings of one flight differ in their references, and two days' fares in their dates.
        ids = {(c.field.path, c.raw) for c in record.cells[:MAX_CELLS] if _is_a_key(c)}
        theirs = {c.field.path: c.raw for c in same[0].cells[:MAX_CELLS]}
        is_same = _is_rerun(old, new) or all(theirs.get(path, raw) == raw for path, raw in ids)
        return same[0] if is_same and _may_be_the_same(old, new) else None


def _is_rerun(old: Document, new: Document) -> bool:
    is_known = old.arguments is not None and bool(old.provenance.tool)
    return is_known and (old.provenance.tool, old.arguments) == (new.provenance.tool, new.arguments)


def _may_be_the_same(old: Document, new: Document) -> bool:
    """Not if one look-up was asked for two things, such as a room's rate in two months."""
    is_other = old.provenance.tool == new.provenance.tool and old.arguments != new.arguments
    return not (old.is_a_look_up and is_other)


def _is_a_key(cell: Cell) -> bool:
    return cell.field.sort == "id" and len(cell.field.path) == 1


def _identity(record: Record) -> Cell | None:
    ids = (cell for cell in record.cells[:MAX_CELLS] if _is_a_key(cell) or cell.field.path == KEY)
    return next(ids, None) or record.title


def instant(day: Value, time: Value) -> datetime | None:
    """The moment that a date and the time after it give. It is naive if the time has no zone."""
    if (day.kind, time.kind) != ("date", "time") or None in day.readings[0]:
        return None
    year, month, number, _ = day.readings[0]
    is_aware = bool(time.zones) and abs(time.zones[0]) < 24
    zone = timezone(timedelta(hours=time.zones[0])) if is_aware else None
    return datetime(year, month, number, tzinfo=zone) + timedelta(minutes=time.readings[0])
