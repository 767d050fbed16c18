"""The shape of the evidence: tables of records, whose fields hold cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grounded_agent.check.language.folding import WORD, Folded
from grounded_agent.check.language.keys import read_key
from grounded_agent.check.reading.value import Value
from grounded_agent.types.claims import Origin, Source

_TITLE_CANDIDATES = 30

UNREAD: Sequence[Value] = ()

Scalar = str | int | float | bool | None


@dataclass(frozen=True)
class Document:
    """One tool result, prompt or message."""

    origin: Origin
    call_id: str | None = None
    tool: str | None = None
    second_hand: bool = False
    """It retells data, so it cannot move a value to a record that the data denies it."""


@dataclass(slots=True, eq=False)
class Table:
    """Records of one kind, which a reply could mix up."""

    name: str
    parent: "Table | None"
    is_prose: bool = False
    fields: dict[tuple[str, ...], "Field"] = field(default_factory=dict)
    records: list["Record"] = field(default_factory=list)

    def lineage(self) -> Iterator["Table"]:
        table: Table | None = self
        while table:
            yield table
            table = table.parent


class Field:
    __slots__ = ("cells", "gives", "is_list", "key", "path", "sort", "stems", "table", "unit")

    def __init__(self, table: Table, path: tuple[str, ...]) -> None:
        """`path` leads from a record to the value: ("prices", "economy")."""
        self.table, self.path = table, path
        self.key = read_key(path[-1] if path else "")
        self.stems, self.sort, self.unit = self.key.stems, self.key.sort, self.key.unit
        self.gives = self.key.gives
        for name in reversed(path[:-1]):
            outer = read_key(name)
            self.gives = self.gives or outer.gives
            self.stems |= outer.stems
            self.sort = self.sort or outer.sort
            self.unit = self.unit or (outer.unit if len(outer.words) > 1 else None)
        self.is_list = False
        self.cells: list[Cell] = []

    @property
    def label(self) -> str:
        return " ".join(word for name in self.path[-2:] for word in read_key(name).words)


class Record:
    """An element of a list, an entry of a map, a whole result, or a sentence of a text."""

    __slots__ = ("cells", "children", "document", "parent", "table")

    def __init__(self, table: Table, parent: "Record | None", document: Document) -> None:
        self.table, self.parent, self.document = table, parent, document
        self.cells: list[Cell] = []
        self.children: list[Record] = []
        table.records.append(self)
        if parent:
            parent.children.append(self)

    def lineage(self) -> Iterator["Record"]:
        record: Record | None = self
        while record:
            yield record
            record = record.parent

    @property
    def title(self) -> "Cell | None":
        """The cell that a person would call this record by."""
        cells = self.cells[:_TITLE_CANDIDATES]
        return max(filter(_could_be_a_title, cells), key=_fitness_as_title, default=None)


def _could_be_a_title(cell: "Cell") -> bool:
    if len(cell.field.path) > 1 or cell.field.gives or cell.field.is_list:
        return False
    is_text = 0 < len(cell.entry.words) <= 12 and not str(cell.entry.raw).islower()
    is_a_value = any(value.kind not in ("id", "number") for value in cell.entry.values[:1])
    return cell.field.sort == "id" or cell.field.path == ("",) or (is_text and not is_a_value)


def _fitness_as_title(cell: "Cell") -> tuple[bool, ...]:
    """Of those that fit alike, the first is taken."""
    entry = cell.entry
    is_own = len(entry.cells) == 1 or len(entry.cells) < len(cell.field.cells)
    is_called_so = not {"name", "title"}.isdisjoint(cell.field.key.words)
    is_name = str(entry.raw).istitle() and not any(map(str.isdigit, str(entry.raw)[:1]))
    return is_own, is_called_so, is_name or any(value.kind == "id" for value in entry.values)


class Entry:
    """A distinct value. It is read once, however many cells hold it."""

    __slots__ = ("cells", "folded", "raw", "values", "words")

    def __init__(self, raw: Scalar) -> None:
        self.raw = raw
        self.cells: list[Cell] = []
        self.values: Sequence[Value] = UNREAD
        self.folded = Folded(raw) if isinstance(raw, str) else None
        self.words: list[str] = WORD.findall(self.folded.lower) if self.folded else []

    def without_cells(self) -> "Entry":
        copy = Entry(None)
        copy.raw, copy.values = self.raw, self.values
        copy.folded, copy.words = self.folded, self.words
        return copy


class Cell:
    __slots__ = ("entry", "field", "pointer", "record", "span")

    def __init__(
        self, entry: Entry, field: Field, record: Record, pointer: str, span: tuple[int, int] | None
    ) -> None:
        """`span` is the cell's place in the text at `pointer`, if it is a part of one."""
        self.entry, self.field, self.record = entry, field, record
        self.pointer, self.span = pointer, span
        entry.cells.append(self)
        field.cells.append(self)
        record.cells.append(self)

    def source(self, within: tuple[int, int] | None = None) -> Source:
        """`within` is a span of the entry's folded text."""
        span, value, folded = self.span, self.entry.raw, self.entry.folded
        if within and folded and isinstance(value, str) and within != (0, len(folded.lower)):
            start, end = folded.original(*within)
            if span is None or span[1] - span[0] == len(value):  # or else it is escaped there
                offset = span[0] if span else 0
                span = offset + start, offset + end
            value = value[start:end]
        document = self.record.document
        return Source(
            origin=document.origin,
            call_id=document.call_id,
            tool=document.tool,
            pointer=self.pointer,
            span=span,
            value=value,
        )


class Fact(NamedTuple):
    value: Value
    cell: Cell

    def source(self) -> Source:
        return self.cell.source((self.value.start, self.value.end))


class Listing(NamedTuple):
    """A list in the data, which can be counted."""

    stems: frozenset[str]
    """Of its key, or of the tool that returned it."""
    size: int
    owner: Record
    rows: Sequence[Record]
    source: Source
