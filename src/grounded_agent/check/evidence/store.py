"""Where a walk puts what it finds: tables, fields, cells and lists."""

import math
from collections.abc import Iterable
from typing import Any

from grounded_agent.check.evidence.index import Index
from grounded_agent.check.evidence.limits import MAX_INTEGER_BITS
from grounded_agent.check.evidence.records import Cell, Field, Listing, Record, Scalar, Table
from grounded_agent.check.language.keys import read_key
from grounded_agent.check.reading.sentence import Span
from grounded_agent.errors import TooLargeError
from grounded_agent.types.claims import Source

Path = tuple[str, ...]

_TABLES_COMPARED = 20


class Store:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.fields: list[Field] = []
        self.listings: list[Listing] = []
        self.roots = Table("", None)
        """Of the records that stand for whole results."""
        self._tables: dict[tuple[Table | None, str], list[tuple[set[Any], Table]]] = {}

    def table(self, parent: Record, path: Path, keys: Iterable[Any]) -> Table:
        """Records with mostly the same keys are of one table, whichever call they came from."""
        name, wanted = "/".join(path), set(keys)
        above = None if parent.table is self.roots else parent.table
        known = self._tables.setdefault((above, name), [])
        for theirs, table in known[-_TABLES_COMPARED:]:
            if 2 * len(wanted & theirs) >= len(wanted | theirs):
                return table
        known.append((wanted, Table(name, above)))
        return known[-1][1]

    def add(
        self, value: Scalar, record: Record, path: Path, pointer: str, span: Span | None
    ) -> None:
        if type(value) is float and not math.isfinite(value):
            value = None
        elif type(value) is int and value.bit_length() > MAX_INTEGER_BITS:
            raise TooLargeError(f"The data has an integer of more than {MAX_INTEGER_BITS} bits.")
        field = record.table.fields.get(path)
        if field is None:
            field = record.table.fields[path] = Field(record.table, path)
            self.fields.append(field)
        Cell(self.index.entry(value), field, record, pointer, span)

    def add_list(
        self, owner: Record, path: Path, pointer: str, size: int, rows: list[Record]
    ) -> None:
        document = owner.document
        if not rows and path in owner.table.fields and size:
            owner.table.fields[path].is_list = True
        stems = read_key(path[-1]).stems if path else frozenset()
        is_the_result = owner.parent is None or (rows and owner.parent.parent is None)
        if is_the_result:
            stems |= read_key(document.tool or "").stems
        source = Source(
            origin=document.origin, call_id=document.call_id, tool=document.tool, pointer=pointer
        )
        self.listings.append(Listing(stems, size, owner, rows, source))
