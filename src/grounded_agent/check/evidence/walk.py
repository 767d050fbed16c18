"""Walking a tool's result into records and cells."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from grounded_agent.check.evidence import shapes
from grounded_agent.check.evidence.embedded import Excerpt
from grounded_agent.check.evidence.layouts import layouts
from grounded_agent.check.evidence.limits import MAX_DEPTH, too_deep
from grounded_agent.check.evidence.prose import Prose, Text
from grounded_agent.check.evidence.records import Document, Record
from grounded_agent.check.evidence.store import Path, Store
from grounded_agent.check.reading.sentence import Span
from grounded_agent.types.results import plain_data

LONGEST_LABEL = 100
_MORE_THAN_A_LABEL = re.compile(r"""\n.|^\s*[{\[]["'{\[]|[.!?](?<=\w\w\w.) [A-Z]""")
_SCALARS = frozenset([str, int, float, bool, type(None)])


class Hidden:
    """Stands for a value that is no evidence, so that those after it keep their pointers."""


class _Place(NamedTuple):
    pointer: str = ""
    depth: int = 0
    offset: int | None = None
    """Within a text the pointer goes no deeper, and places are counted from here."""
    exact: Span | None = None
    """The span to cite instead, where escapes hide the places within it."""

    def inside(self, key: Any) -> "_Place":
        if self.depth >= MAX_DEPTH:
            raise too_deep()
        pointer = self.pointer + pointer_step(key) if self.offset is None else self.pointer
        return _Place(pointer, self.depth + 1, self.offset, self.exact)


@lru_cache(maxsize=1024, typed=True)
def pointer_step(key: Any) -> str:
    return "/" + str(key).replace("~", "~0").replace("/", "~1")


def _is_label(text: str) -> bool:
    if len(text) > LONGEST_LABEL:
        return False
    return text.isalnum() or not _MORE_THAN_A_LABEL.search(text)


class Walk:
    def __init__(self, store: Store, prose: Prose) -> None:
        self._store, self._prose = store, prose
        self._attribute_keys: set[shapes.Pair] = set()

    def add(self, result: Any, document: Document) -> None:
        self._visit(result, Record(self._store.roots, None, document), (), _Place())

    def _visit(
        self, data: Any, record: Record, path: Path, place: _Place, beside: Any = None
    ) -> None:
        if type(data) in _SCALARS:
            self._leaf(data, record, path, place, None)
        elif type(data) is Excerpt:
            offset = place.offset or 0
            span = place.exact or (offset + data.start, offset + data.end)
            self._leaf(data.value, record, path, place, span)
        elif isinstance(data, dict):
            self._object(data, record, path, place)
        elif isinstance(data, list | tuple):
            self._array(data, record, path, place, beside)
        elif data is not Hidden:
            plain = plain_data(data)
            self._visit(str(data) if type(plain) is type(data) else plain, record, path, place)

    def _object(self, data: dict[Any, Any], record: Record, path: Path, place: _Place) -> None:
        if shapes.is_map(data):
            self._rows(data.items(), record, path, place, keyed=True)
        elif record.parent is None and not path:
            row = Record(self._store.table(record, path, data), record, record.document)
            self._object(data, row, path, place)
        elif count := shapes.columns_of(data):
            table = self._store.table(record, path, data)
            for at in range(count):
                row = Record(table, record, record.document)
                for key, column in data.items():
                    self._visit(column[at], row, (str(key),), place.inside(key).inside(at))
        else:
            add, is_plain = self._store.add, place.offset is None
            for key, value in data.items():
                kind = type(value)
                # Most values are plain ones, and they take the short way.
                if is_plain and (_is_label(value) if kind is str else kind in _SCALARS):
                    add(value, record, (*path, str(key)), place.pointer + pointer_step(key), None)
                else:
                    self._visit(value, record, (*path, str(key)), place.inside(key), data)

    def _array(
        self, items: Sequence[Any], record: Record, path: Path, place: _Place, beside: Any
    ) -> None:
        if header := shapes.header_of(items, beside):
            names, skipped = header
            table = self._store.table(record, path, names)
            rows = [Record(table, record, record.document) for _ in items[skipped:]]
            for at, row in enumerate(rows, skipped):
                for column, cell in enumerate(items[at]):
                    self._visit(cell, row, (names[column],), place.inside(at).inside(column))
            self._store.add_list(record, path, place.pointer, len(rows), rows)
        elif keys := shapes.attribute_keys(items, self._attribute_keys):
            for at, item in enumerate(items):
                name, inside = str(shapes.bare(item[keys[0]])), place.inside(at).inside(keys[1])
                self._visit(item[keys[1]], record, (*path, name), inside)
        elif any(map(_is_a_record, items)):
            self._rows(enumerate(items), record, path, place)
        else:
            for at, item in enumerate(items):
                self._visit(item, record, path, place.inside(at))
            self._store.add_list(record, path, place.pointer, len(items), [])

    def _rows(
        self,
        items: Iterable[tuple[Any, Any]],
        parent: Record,
        path: Path,
        place: _Place,
        *,
        keyed: bool = False,
    ) -> None:
        table, rows = None, []
        for key, item in items:
            if item is Hidden or item == {}:
                continue
            is_object = isinstance(item, dict)
            table = table or self._store.table(parent, path, item if is_object else ())
            rows.append(Record(table, parent, parent.document))
            inside = place.inside(key)
            if keyed:
                self._store.add(str(key)[:LONGEST_LABEL], rows[-1], ("",), inside.pointer, None)
            self._visit(item, rows[-1], () if is_object else path[-1:], inside)
        self._store.add_list(parent, path, place.pointer, len(rows), rows)

    def _leaf(
        self, value: Any, record: Record, path: Path, place: _Place, span: Span | None
    ) -> None:
        if type(value) is not str or (_is_label(value) and (path or " " not in value)):
            self._store.add(value, record, path, place.pointer, span)
            return
        exact = span if span and span[1] - span[0] != len(value) else None
        offset = span[0] if span else 0
        inside = _Place(place.pointer, place.depth, offset, exact).inside("")
        at = 0
        for start, end, data in [*layouts(value), (len(value), len(value), Hidden)]:
            if value[at:start].strip():
                text = Text(value[at:start], record, path, place.pointer, offset + at, exact)
                self._prose.add(text)
            self._visit(data, record, path, inside)
            at = end


def _is_a_record(item: Any) -> bool:
    """A string in a list is one too if it says something of its own: "Aurora: €89"."""
    value = shapes.bare(item)
    if isinstance(value, str):
        return value.count(" ") > 2 and any(map(str.isdigit, value[:LONGEST_LABEL]))
    return type(value) not in _SCALARS and value is not Hidden and value != {}
