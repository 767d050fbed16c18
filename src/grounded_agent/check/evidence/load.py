"""Walking a tool's result into records and cells. Records are told from its shape alone."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from grounded_agent.check.evidence.formats import Layout, Located, embedded_data, read_yaml
from grounded_agent.check.evidence.labels import languages_by_date_word, read_label
from grounded_agent.check.evidence.prose import Text
from grounded_agent.check.evidence.records import (
    KEY,
    Cell,
    Field,
    Listing,
    Path,
    Provenance,
    Record,
    Table,
    pointer_step,
)
from grounded_agent.check.evidence.tables import rows_in
from grounded_agent.check.limits import LONGEST_LABEL, MAX_DEPTH, MAX_INTEGER_BITS, too_deep
from grounded_agent.check.text.words import is_a_name, read_key
from grounded_agent.check.values import Span
from grounded_agent.errors import TooLargeError
from grounded_agent.types.results import SCALARS, plain_data

_MORE_THAN_A_LABEL = re.compile(
    r"""[\n\r].|^\s*[{\[]["'{\[(]|^[A-Z]\w*\(\w+=|[.!?](?<=\w\w\w.) [A-Z]"""
)
_ONLY_WORDS = re.compile(r"[A-Za-z0-9 _:#,-]*")
_TABLES_COMPARED = 20
_LARGE = 1 << 63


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
        pointer, depth, offset, exact = self
        if depth >= MAX_DEPTH:
            raise too_deep()
        if offset is None:
            pointer += f"/{key}" if type(key) is int else pointer_step(key)
        return _Place(pointer, depth + 1, offset, exact)


class Contents:
    """The records, lists and texts of one result."""

    def __init__(self, data: Any, provenance: Provenance) -> None:
        self.root = Record(Table(provenance), None, "")
        self.tables: list[Table] = []
        self.fields: list[Field] = []
        self.listings: list[Listing] = []
        self.texts: list[Text] = []
        if provenance.is_text:
            self.texts.append(Text(data, self.root))
            return
        try:
            self._visit(data, self.root, (), _Place())
        except RecursionError:  # in an object that holds itself
            raise too_deep() from None

    def _visit(
        self, data: Any, record: Record, path: Path, place: _Place, beside: Any = None
    ) -> None:
        if isinstance(data, dict):
            self._object(data, record, path, place)
        elif isinstance(data, list | tuple) and not hasattr(data, "_fields"):
            self._array(data, record, path, place, beside)
        elif type(data) is Located:
            offset = place.offset or 0
            span = place.exact or (offset + data.start, offset + data.end)
            self._leaf(data.value, record, path, place, span)
        elif type(data) in SCALARS:
            self._leaf(data, record, path, place, None)
        elif data is not Hidden:
            plain = plain_data(data)
            self._visit(str(data) if type(plain) is type(data) else plain, record, path, place)

    def _object(self, data: dict[Any, Any], record: Record, path: Path, place: _Place) -> None:
        if (rows := _column_keys(data)) is not None:
            table = self._table(record, path, data)
            made = [self._record(table, record, place) for _ in rows]
            for row, at in zip(made, rows, strict=True):
                for key, column in data.items():
                    self._visit(column[at], row, (str(key),), place.inside(key).inside(at))
            self._add_list(record, path, place, made)
        elif _is_map(data):
            self._rows(data.items(), record, path, place, is_keyed=True)
        elif record.parent is None and not path:
            self._fill(
                data, self._record(self._table(record, path, data), record, place), (), place
            )
        else:
            self._fill(data, record, path, place)

    def _fill(self, data: dict[Any, Any], record: Record, path: Path, place: _Place) -> None:
        fields, cells = record.table.fields, record.cells
        is_at_path = place.offset is None and (
            not path or place.pointer == record.pointer + "".join(map(pointer_step, path))
        )
        for key, value in data.items():
            inner = (*path, str(key))
            # Most values are plain ones, and they take the short way.
            if is_at_path and _is_plain(value):
                field = fields.get(inner) or self._field(record.table, inner)
                cell = Cell(value, field, record)
                field.cells.append(cell)
                cells.append(cell)
            else:
                self._visit(value, record, inner, place.inside(key), data)

    def _array(
        self, items: Sequence[Any], record: Record, path: Path, place: _Place, beside: Any
    ) -> None:
        if header := _header_of(items, beside):
            names, skipped = header
            table = self._table(record, path, names)
            rows = [self._record(table, record, place) for _ in items[skipped:]]
            for at, row in enumerate(rows, skipped):
                for column, cell in enumerate(items[at]):
                    self._visit(cell, row, (names[column],), place.inside(at).inside(column))
            self._add_list(record, path, place, rows)
        elif keys := _label_and_value(items):
            for at, item in enumerate(items):
                name, inside = str(_bare(item[keys[0]])), place.inside(at).inside(keys[1])
                self._visit(item[keys[1]], record, (*path, name), inside)
        elif any(map(_is_a_record, items)):
            self._rows(enumerate(items), record, path, place)
        else:
            for at, item in enumerate(items):
                self._visit(item, record, path, place.inside(at))
            if items and path in record.table.fields:
                record.table.fields[path].is_list = True
            self._add_list(record, path, place, [], len(items))

    def _rows(
        self,
        items: Iterable[tuple[Any, Any]],
        parent: Record,
        path: Path,
        place: _Place,
        *,
        is_keyed: bool = False,
    ) -> None:
        table, rows = None, []
        columns: dict[Any, Field] = {}
        for key, item in items:
            if columns and not is_keyed and (row := _flat_row(item, columns, parent, place, key)):
                rows.append(row)
                continue
            is_object = isinstance(item, dict)
            if item is Hidden or (is_object and not item):
                continue
            table = table or self._table(parent, path, item if is_object else ())
            inside = place.inside(key)
            rows.append(self._record(table, parent, inside))
            if is_keyed:
                self._add(str(key)[:LONGEST_LABEL], rows[-1], KEY, inside.pointer, None)
            if is_object:
                self._object(item, rows[-1], (), inside)
                columns = columns or (_columns(item, rows[-1]) if place.offset is None else {})
            else:
                self._visit(item, rows[-1], path[-1:], inside)
        self._add_list(parent, path, place, rows)

    def _leaf(
        self, value: Any, record: Record, path: Path, place: _Place, span: Span | None
    ) -> None:
        if type(value) is not str or (_is_label(value) and (path or " " not in value)):
            self._add(value, record, path, place.pointer, span)
            return
        exact = span if span and span[1] - span[0] != len(value) else None
        offset = span[0] if span else 0
        inside = _Place(place.pointer, place.depth, offset, exact).inside("")
        at = 0
        for start, end, data in [*_layouts(value), (len(value), len(value), Hidden)]:
            if value[at:start].strip():
                self.texts.append(
                    Text(value[at:start], record, path, place.pointer, offset + at, exact)
                )
            self._visit(data, record, path, inside)
            at = end

    def _table(self, parent: Record, path: Path, keys: Iterable[Any]) -> Table:
        """Records at the same place with mostly the same keys are of one table."""
        name, wanted = "/".join(path), frozenset(map(str, keys))
        above = None if parent is self.root else parent.table
        for table in self.tables[-_TABLES_COMPARED:]:
            if table.parent is above and table.name == name and are_alike(table.keys, wanted):
                return table
        self.tables.append(Table(self.root.table.provenance, name, above, wanted))
        return self.tables[-1]

    def _record(self, table: Table, parent: Record, place: _Place) -> Record:
        record = Record(table, parent, place.pointer)
        table.records.append(record)
        parent.adopt(record)
        return record

    def _field(self, table: Table, path: Path) -> Field:
        field = table.fields[path] = Field(table, path)
        self.fields.append(field)
        return field

    def _add(self, value: Any, record: Record, path: Path, pointer: str, span: Span | None) -> None:
        if type(value) is float and not math.isfinite(value):
            value = None
        elif type(value) is int and value.bit_length() > MAX_INTEGER_BITS:
            raise TooLargeError(f"The data has an integer of more than {MAX_INTEGER_BITS} bits.")
        field = record.table.fields.get(path) or self._field(record.table, path)
        cell = Cell(value, field, record, pointer, span)
        field.cells.append(cell)
        record.cells.append(cell)

    def _add_list(
        self, owner: Record, path: Path, place: _Place, rows: list[Record], size: int = 0
    ) -> None:
        stems = read_key(path[-1]).stems if path else frozenset()
        if owner.parent is None or (rows and owner.parent.parent is None):  # the result itself
            stems |= read_key(self.root.table.provenance.tool or "").stems
        self.listings.append(Listing(stems, size or len(rows), owner, rows, place.pointer))


def are_alike(keys: frozenset[str], others: frozenset[str]) -> bool:
    return 2 * len(keys & others) >= len(keys | others)


def _columns(item: dict[Any, Any], row: Record) -> dict[Any, Field]:
    """The field for each key, if the row was read as plain values and nothing else."""
    fields = [cell.field for cell in row.cells]
    is_flat = [field.path for field in fields] == [(key,) for key in item]
    return dict(zip(item, fields, strict=True)) if is_flat else {}


def _flat_row(
    item: Any, columns: dict[Any, Field], parent: Record, place: _Place, at: int
) -> Record | None:
    """The short way for a row of plain values in known columns, as most of a long list are."""
    if type(item) is not dict or item.keys() != columns.keys():
        return None
    if not all(map(_is_plain, item.values())):
        return None
    table = next(iter(columns.values())).table
    row = Record(table, parent, f"{place.pointer}/{at}")
    for key, value in item.items():
        field = columns[key]
        field.cells.append(cell := Cell(value, field, row))
        row.cells.append(cell)
    table.records.append(row)
    parent.adopt(row)
    return row


def _is_plain(value: Any) -> bool:
    kind = type(value)
    if kind is str:
        return _is_label(value)
    return value is None or (kind in SCALARS and -_LARGE < value < _LARGE)


def _layouts(text: str) -> Iterator[Layout]:
    """The data that is laid out in a text, in order. What lies between is prose."""
    if (data := read_yaml(text)) is not None:
        yield 0, len(text), data
        return
    at = 0
    for start, end, data in (
        embedded_data(text) if "{" in text or "[" in text or "=" in text else ()
    ):
        yield from rows_in(text, at, start)
        yield start, end, data
        at = end
    yield from rows_in(text, at, len(text))


def _bare(value: Any) -> Any:
    return value.value if type(value) is Located else value


def _is_label(text: str) -> bool:
    if len(text) > LONGEST_LABEL:
        return False
    return bool(_ONLY_WORDS.fullmatch(text)) or not _MORE_THAN_A_LABEL.search(text)


def _is_a_record(item: Any) -> bool:
    """A string in a list is one too if it says something of its own: "Aurora: €89"."""
    value = _bare(item)
    if isinstance(value, str):
        return value.count(" ") > 2 and any(map(str.isdigit, value[:LONGEST_LABEL]))
    return (
        type(value) not in SCALARS
        and value is not Hidden
        and not (type(value) is dict and not value)
    )


def _is_map(data: dict[Any, Any]) -> bool:
    """Whether the keys name records, such as ids, cities or dates, and not fields."""
    if not data:
        return False
    key, first = next(iter(data.items()))
    key = str(key)
    if not isinstance(first, dict):
        if key.islower() and key not in languages_by_date_word():
            return False
        if all(_is_datum(str(key)) for key in data):
            return True
        is_a_name_each = len(data) > 1 and all(is_a_name(str(key)) for key in data)
        values = map(_bare, data.values())
        return is_a_name_each and all(type(v) in (int, float) or _is_an_amount(v) for v in values)
    if not all(isinstance(value, dict) for value in data.values()):
        return False
    texts = (value for value in map(_bare, first.values()) if isinstance(value, str))
    if key in texts or all(_is_datum(str(key)) for key in data):
        return True
    alike = len(data) > 1 and all(value.keys() == first.keys() for value in data.values())
    return alike and (len(data) > 2 or not (key.isalpha() and key[0].islower()))


def _is_an_amount(value: Any) -> bool:
    return isinstance(value, str) and len(value) < 20 and any(v.unit for v in read_label(value))


def _is_datum(key: str) -> bool:
    return not key.strip("0123456789-/:.TZ #") or key.lower() in languages_by_date_word()


def _label_and_value(items: Sequence[Any]) -> tuple[Any, Any] | None:
    """The two keys, if this list only spells out the fields of one thing.

    Its values then differ in form ("6 inches", "OLED"), which those of a column do not.
    """
    if not items or not all(isinstance(item, dict) and len(item) == 2 for item in items):
        return None
    label, value = items[0]
    labels = [_bare(item.get(label)) for item in items]
    values = [_bare(item.get(value)) for item in items]
    if not all(isinstance(text, str) and text[:1].isalpha() for text in labels):
        return None
    if all(isinstance(inner, list) for inner in values):  # such lists in groups
        return (label, value) if any(map(_label_and_value, values)) else None
    if not all(isinstance(text, str) for text in values):
        return None
    forms = {re.sub(r"\d[\d.,]*", "9", text) if re.search(r"\d", text) else "" for text in values}
    is_short = max(map(len, labels)) <= max(map(len, values))
    return (label, value) if is_short and len(forms) > max(1, len(values) / 3) else None


def _header_of(rows: Sequence[Any], beside: dict[Any, Any] | None) -> tuple[list[str], int] | None:
    """For rows of plain values: their columns' names, and how many rows are no data."""
    if not rows or not isinstance(rows[0], list | tuple) or not rows[0]:
        return None
    width = len(rows[0])
    if hasattr(rows[0], "_fields") or any(isinstance(cell, dict | list) for cell in rows[0]):
        return None
    if not all(isinstance(row, list | tuple) and len(row) == width for row in rows):
        return None
    for other in beside.values() if beside else ():
        if other is not rows and (names := _names(other, width)):
            return names, 0
    names = _names(rows[0], width) if len(rows) > 1 else None
    if names and not _names(rows[1], width):
        return names, 1
    return [str(column) for column in range(width)], 0


def _names(row: Any, width: int) -> list[str] | None:
    """A column may be described by an object that begins with its name."""
    if not isinstance(row, list | tuple) or len(row) != width:
        return None
    names = [_bare(next(iter(n.values()), None) if isinstance(n, dict) else n) for n in row]
    is_text = all(isinstance(name, str) and name[:1].isalpha() for name in names)
    return names if is_text else None


def _column_keys(data: dict[Any, Any]) -> Sequence[Any] | None:
    """The rows' places, if this is a table stored column by column, as data frames are."""
    first = next(iter(data.values()), None)
    if not isinstance(first, list | dict) or len(first) < 2 or len(data) < 2:
        return None
    if not all(
        type(column) is type(first) and len(column) == len(first) for column in data.values()
    ):
        return None
    if isinstance(first, dict):
        is_indexed = all(str(key).isdigit() for key in first)
        is_even = is_indexed and all(column.keys() == first.keys() for column in data.values())
        return list(first) if is_even else None
    heads = [_bare(column[0]) for column in data.values()]
    if any(isinstance(head, dict | list) for head in heads):
        return None
    # Lists of words alone, such as sizes and colours, may be as long as each other by chance.
    has_numbers = any(isinstance(head, int | float) for head in heads)
    return range(len(first)) if has_numbers else None
