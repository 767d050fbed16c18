"""Walking a tool's result into records and cells."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from grounded_agent.check.evidence import shapes
from grounded_agent.check.evidence.embedded import Excerpt
from grounded_agent.check.evidence.index import Index
from grounded_agent.check.evidence.keys import read_key
from grounded_agent.check.evidence.layouts import layouts
from grounded_agent.check.evidence.limits import MAX_DEPTH, MAX_INTEGER_BITS, too_deep
from grounded_agent.check.evidence.prose import Prose, Text
from grounded_agent.check.evidence.records import Cell, Document, Field, Listing, Record, Table
from grounded_agent.errors import TooLargeError
from grounded_agent.types.claims import Source
from grounded_agent.types.results import plain_data

LONGEST_LABEL = 100
_MORE_THAN_A_LABEL = re.compile(r"""\n.|^\s*[{\[]["'{\[]|\w\w\w[.!?] [A-Z]""")
_TABLES_COMPARED = 20
_SCALARS = frozenset([str, int, float, bool, type(None)])

Path = tuple[str, ...]


class Hidden:
    """Stands for a value that is no evidence, so that those after it keep their pointers."""


class _Place(NamedTuple):
    pointer: str
    offset: int | None = None
    """Within a text the pointer goes no deeper, and places are counted from here."""
    exact: tuple[int, int] | None = None
    """The span to cite instead, where escapes hide the places within it."""

    def inside(self, key: object) -> "_Place":
        if self.offset is not None:
            return self
        return _Place(f"{self.pointer}/{str(key).replace('~', '~0').replace('/', '~1')}")


class Walk:
    def __init__(self, data: Index, prose: Prose) -> None:
        self._data, self._prose = data, prose
        self._tables: dict[tuple[Table | None, str], list[tuple[set[Any], Table]]] = {}
        self._root = Table("", None)
        self.fields: list[Field] = []
        self.listings: list[Listing] = []

    def add(self, result: Any, document: Document) -> None:
        root = Record(self._root, None, document)
        if isinstance(result, dict) and not shapes.is_map(result):
            self._rows([(0, result)], root, (), _Place(""), 0, listed=False)
        else:
            self._visit(result, root, (), _Place(""), 0)

    def _visit(
        self, data: Any, record: Record, path: Path, place: _Place, depth: int, beside: Any = None
    ) -> None:
        if depth > MAX_DEPTH:
            raise too_deep()
        if type(data) in _SCALARS:
            self._leaf(data, record, path, place, None, depth)
        elif type(data) is Excerpt:
            offset = place.offset or 0
            span = place.exact or (offset + data.start, offset + data.end)
            self._leaf(data.value, record, path, place, span, depth)
        elif isinstance(data, dict):
            self._object(data, record, path, place, depth + 1)
        elif isinstance(data, list | tuple):
            self._array(data, record, path, place, depth + 1, beside)
        elif data is not Hidden:
            plain = plain_data(data)
            self._visit(plain if type(plain) is not type(data) else str(data), record, path, place, depth + 1)

    def _object(
        self, data: dict[Any, Any], record: Record, path: Path, place: _Place, depth: int
    ) -> None:
        if shapes.is_map(data):
            self._rows(data.items(), record, path, place, depth, keyed=True)
        elif count := shapes.columns_of(data):
            table = self._table(record, path, data)
            rows = [Record(table, record, record.document) for _ in range(count)]
            for key, column in data.items():
                for at, row in enumerate(rows):
                    self._visit(column[at], row, (str(key),), place.inside(key).inside(at), depth)
        else:
            for key, value in data.items():
                self._visit(value, record, (*path, str(key)), place.inside(key), depth, data)

    def _array(
        self, items: Sequence[Any], record: Record, path: Path, place: _Place, depth: int, beside: Any
    ) -> None:
        if items and (header := shapes.header_of(items, beside)):
            names, skipped = header
            table = self._table(record, path, names)
            rows = []
            for at in range(skipped, len(items)):
                rows.append(Record(table, record, record.document))
                for column, cell in enumerate(items[at]):
                    name = names[column] or str(column)
                    self._visit(cell, rows[-1], (name,), place.inside(at).inside(column), depth)
            self._list(record, path, place, len(rows), rows)
        elif keys := shapes.attribute_keys(items):
            for at, item in enumerate(items):
                name, inside = str(shapes.bare(item[keys[0]])), place.inside(at).inside(keys[1])
                self._visit(item[keys[1]], record, (*path, name), inside, depth)
        elif any(type(shapes.bare(item)) not in _SCALARS and item is not Hidden for item in items):
            self._rows(enumerate(items), record, path, place, depth)
        else:
            for at, item in enumerate(items):
                self._visit(item, record, path, place.inside(at), depth)
            self._list(record, path, place, len(items), [])

    def _rows(
        self,
        items: Iterable[tuple[Any, Any]],
        parent: Record,
        path: Path,
        place: _Place,
        depth: int,
        *,
        keyed: bool = False,
        listed: bool = True,
    ) -> None:
        table, rows, size = None, [], 0
        for key, item in items:
            size += 1
            if item is Hidden:
                continue
            table = table or self._table(parent, path, item if isinstance(item, dict) else ())
            rows.append(Record(table, parent, parent.document))
            inside = place.inside(key) if listed else place
            if keyed:
                self._leaf(str(key), rows[-1], ("",), inside, None, depth)
            self._visit(item, rows[-1], () if isinstance(item, dict) else path[-1:], inside, depth)
        if listed:
            self._list(parent, path, place, size, rows)

    def _list(self, owner: Record, path: Path, place: _Place, size: int, rows: list[Record]) -> None:
        document = owner.document
        stems = read_key(path[-1]).stems if path else frozenset()
        if len(list(owner.lineage())) <= 2 and (rows or not path):
            stems |= read_key(document.tool or "").stems
        source = Source(
            origin=document.origin,
            call_id=document.call_id,
            tool=document.tool,
            pointer=place.pointer,
        )
        self.listings.append(Listing(stems, size, owner, rows, source))

    def _table(self, parent: Record, path: Path, keys: Iterable[Any]) -> Table:
        """Records with mostly the same keys are of one table, whichever call they came from."""
        name, wanted = "/".join(path), set(keys)
        above = None if parent.table is self._root else parent.table
        known = self._tables.setdefault((above, name), [])
        for theirs, table in known[-_TABLES_COMPARED:]:
            if 2 * len(wanted & theirs) >= len(wanted | theirs):
                return table
        known.append((wanted, Table(name, above)))
        return known[-1][1]

    def _leaf(
        self,
        value: Any,
        record: Record,
        path: Path,
        place: _Place,
        span: tuple[int, int] | None,
        depth: int,
    ) -> None:
        if type(value) is str:
            is_note = not path and " " in value
            if is_note or len(value) > LONGEST_LABEL or _MORE_THAN_A_LABEL.search(value):
                self._text(value, record, path, place.pointer, span, depth)
                return
        elif type(value) is float and not math.isfinite(value):
            value = None
        elif type(value) is int and value.bit_length() > MAX_INTEGER_BITS:
            raise TooLargeError(f"The data has an integer of more than {MAX_INTEGER_BITS} bits.")
        field = record.table.fields.get(path)
        if field is None:
            field = record.table.fields[path] = Field(record.table, path)
            self.fields.append(field)
        Cell(self._data.entry(value), field, record, place.pointer, span)

    def _text(
        self,
        text: str,
        record: Record,
        path: Path,
        pointer: str,
        span: tuple[int, int] | None,
        depth: int,
    ) -> None:
        exact = span if span and span[1] - span[0] != len(text) else None
        place = _Place(pointer, span[0] if span else 0, exact)
        at = 0
        for start, end, data in [*layouts(text), (len(text), len(text), Hidden)]:
            if text[at:start].strip():
                offset = at + (place.offset or 0)
                self._prose.add(Text(text[at:start], record, path, pointer, offset, exact))
            if isinstance(data, dict) and record.parent is None and not shapes.is_map(data):
                self._rows([(0, data)], record, path, place, depth + 1, listed=False)
            else:
                self._visit(data, record, path, place, depth + 1)
            at = end
