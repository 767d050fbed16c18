"""All that a reply may draw on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, datetime, tzinfo
from functools import cached_property
from typing import Any

from grounded_agent.check.evidence.echoes import argument_texts, without_echoes
from grounded_agent.check.evidence.index import Index, keys_of
from grounded_agent.check.evidence.limits import MAX_CHARS, size_of, too_deep, too_long
from grounded_agent.check.evidence.prose import Prose, Text
from grounded_agent.check.evidence.records import Document, Field, Record, Table
from grounded_agent.check.evidence.store import Store
from grounded_agent.check.evidence.walk import Walk
from grounded_agent.check.language.keys import read_key
from grounded_agent.check.reading.value import Value


class Evidence:
    """Add everything first, and then hand it to any number of checkers."""

    def __init__(self, today: date | None = None, zone: tzinfo | None = None) -> None:
        self.today = today
        self.data = Index(zone=zone)
        """The values of fields."""
        self._prose = Prose(zone=zone)
        self._retold, self._said = Prose(today), Prose(today)
        store = Store(self.data)
        self._walk = Walk(store, self._prose)
        self.fields, self.listings = store.fields, store.listings
        self.results = store.roots.records
        """The records that stand for whole results."""
        self.choices: dict[str, list[str]] = {}
        """By a field's name, the values that a schema allows."""
        self.question = ""
        self._tools: set[str] = set()
        self._arguments: dict[str | None, Any] = {}
        self._size = 0

    @classmethod
    def at(cls, when: date | None) -> "Evidence":
        """A datetime also gives the customer's time zone."""
        return cls(when.date(), when.tzinfo) if isinstance(when, datetime) else cls(when)

    def add_result(
        self, call_id: str | None, tool: str | None, result: Any, arguments: Any = None
    ) -> None:
        self._count(result)
        self._arguments[call_id] = arguments
        result = without_echoes(result, arguments)
        self._tools.add(tool or "")
        try:
            self._walk.add(result, Document("tool", call_id, tool))
        except RecursionError:  # in an object that holds itself
            raise too_deep() from None

    def add_schema(self, schema: Any) -> None:
        """Take the choices from the JSON Schema of a result."""
        self._count(schema)
        definitions = schema.get("$defs", {}) if isinstance(schema, Mapping) else {}
        self.choices |= dict(_choices(schema, "", definitions))

    def add_prompt(self, text: str) -> None:
        self._add_text(self._prose, text, Document("prompt"))

    def add_retelling(self, text: str, document: Document) -> None:
        self._add_text(self._retold, text, document)

    def add_question(self, text: str) -> None:
        """The user's messages in order, so that the last is the question."""
        self._add_text(self._said, text, Document("user"))
        self.question = text

    def _add_text(self, prose: Prose, text: str, document: Document) -> None:
        self._count(text)
        prose.add(Text(text, Record(Table("", None), None, document)))

    def _count(self, data: Any) -> None:
        self._size += size_of(data)
        if self._size > MAX_CHARS:
            raise too_long("The evidence")

    @property
    def prose(self) -> Index:
        """The sentences of long texts and prompts."""
        return self._prose.index

    @property
    def retold(self) -> Index:
        """The sentences of earlier replies, and of a curator's own words."""
        return self._retold.index

    @property
    def said(self) -> Index:
        """The user's sentences."""
        return self._said.index

    @property
    def prose_words(self) -> frozenset[str]:
        """Far cheaper than `prose`, which few replies need."""
        return self._prose.words

    def indexes(self, *, retold: bool = True) -> Iterator[Index]:
        """Those that can support a claim, the most direct first."""
        yield self.data
        yield self.prose
        if retold:
            yield self.retold

    @cached_property
    def fields_by_stem(self) -> dict[str, list[Field]]:
        found = defaultdict(list)
        for field in self.fields:
            for stem in field.stems:
                found[stem].append(field)
        return dict(found)

    def was_asked_for(self, moment: Value) -> bool:
        """Whether a call had this date or time, and its result is silent on the matter."""
        cells = (cell for _, entry in self.data.of_kind(moment.kind) for cell in entry.cells)
        answered = {cell.record.document.call_id for cell in cells}
        asked = Index()
        for call_id, arguments in self._arguments.items():
            for text in argument_texts(arguments) if call_id not in answered else ():
                asked.entry(text)
        keys = set(keys_of(moment))
        return any(keys.intersection(keys_of(value)) for value, _ in asked.of_kind(moment.kind))

    @cached_property
    def only_records(self) -> list[Record]:
        """Those with no other of their kind, which a reply can mean without naming them."""
        tables = dict.fromkeys(field.table for field in self.fields)
        return [table.records[0] for table in tables if len(table.records) == 1]

    @cached_property
    def codes(self) -> list[str]:
        """Words of a few capital letters, such as CA or ATL."""
        return [
            word
            for word, entries in self.data.by_word.items()
            if 1 < len(word) < 4
            and word.isalpha()
            and any(word.upper() in str(e.raw) for e in entries[:5])
        ]

    @cached_property
    def key_stems(self) -> set[str]:
        """Of the names of fields, lists and tools."""
        keys = {name for field in self.fields for name in (*field.path, field.table.name)}
        stems = {stem for name in keys | self._tools for stem in read_key(name).stems}
        return stems | {"".join(read_key(name).words) for name in keys}


def _choices(schema: Any, name: str, definitions: Any) -> Iterator[tuple[str, list[str]]]:
    if isinstance(schema, list):
        for part in schema:
            yield from _choices(part, name, definitions)
    elif isinstance(schema, Mapping):
        target = definitions.get(str(schema.get("$ref")).rpartition("/")[2], schema)
        if isinstance(target, Mapping) and isinstance(target.get("enum"), list):
            yield name, [choice for choice in target["enum"] if isinstance(choice, str)]
        for key, part in schema.items():
            if key == "properties" and isinstance(part, Mapping):
                for field, inner in part.items():
                    yield from _choices(inner, field, definitions)
            else:
                yield from _choices(part, name, definitions)
