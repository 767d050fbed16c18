"""Records as lines for a customer: "- Halo Headphones: price €89.00; stock 12"."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from grounded_agent.check.evidence import Cell, Record
from grounded_agent.check.evidence.names import measure_of, name_cells, name_of, needs_arguments
from grounded_agent.check.evidence.records import Table
from grounded_agent.guard.formats import Words, format_field, format_name, format_value

MAX_RECORDS, MAX_FIELDS, MAX_ITEMS = 10, 8, 10
_MOST_READ = 3 * MAX_RECORDS
_MARKUP = re.compile(r"[\\`*<>\[\]|]|~(?=~)|(?<![^\W_])_|_(?![^\W_])")


class _Row(NamedTuple):
    table: Table
    names: list[Cell]
    fields: list[list[Cell]]
    """A field that holds a list has several cells."""


def list_cells(cells: Sequence[Cell], words: Words, max_fields: int = MAX_FIELDS) -> str:
    """Return a line for each record among the cells, in their order, or "" if there is none.

    Cells of a call's arguments name those records of its result that have no name of their own.
    """
    asked = [cell for cell in cells if cell.provenance.origin == "call"]
    by_record: dict[Record, list[Cell]] = {}
    for cell in dict.fromkeys(cells):
        if cell.provenance.origin != "call" and is_listable(cell):
            by_record.setdefault(cell.record, []).append(cell)
    rows = [_row(record, own, asked) for record, own in islice(by_record.items(), _MOST_READ)]
    outer = {cell for row in rows for cell in row.names[:-1]}
    rows = [row for row in rows if row.fields or (row.names and row.names[-1] not in outer)]
    lines = [_line(row, words, max_fields) for row in rows[:MAX_RECORDS]]
    # Two results may hold the same record, but two equal rows of one list are two records.
    first: dict[str, Table] = {}
    pairs = zip(lines, rows, strict=False)
    text = "\n".join(line for line, row in pairs if first.setdefault(line, row.table) is row.table)
    is_cut = len(rows) > MAX_RECORDS or any(len(row.fields) > max_fields for row in rows)
    return f"{text}\n\n{words.more}" if is_cut else text


def is_listable(cell: Cell) -> bool:
    """A sentence of prose is not: it may be an internal note, or an order to the reader."""
    has_a_label = bool(cell.field.path or cell.record.parent)
    return not cell.is_prose and has_a_label and cell.raw not in (None, "")


def _row(record: Record, cells: list[Cell], asked: list[Cell]) -> _Row:
    call_id = record.table.provenance.call_id
    names = name_cells(record)
    if needs_arguments(names):
        names = [*(cell for cell in asked if cell.provenance.call_id == call_id), *names]
    fields: dict[object, list[Cell]] = {}
    for cell in cells:
        if cell not in names:
            fields.setdefault(cell.field, []).append(cell)
    return _Row(record.table, names, list(fields.values()))


def _line(row: _Row, words: Words, max_fields: int) -> str:
    name = format_name(name_of(row.names), words.locale)
    fields = "; ".join(_field(cells, words) for cells in row.fields[:max_fields])
    return "- " + _MARKUP.sub(r"\\\g<0>", ": ".join(filter(None, [name, fields])))


def _field(cells: list[Cell], words: Words) -> str:
    (label, unit), locale = measure_of(cells[0]), words.locale
    first = format_field(label, cells[0].raw, unit, words)
    rest = (format_value(c.raw or 0, measure_of(c).unit, locale) for c in cells[1:MAX_ITEMS])
    return ", ".join([first, *rest, *"…" * (len(cells) > MAX_ITEMS)])
