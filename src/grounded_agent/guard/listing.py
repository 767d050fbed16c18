"""Records as lines for a customer: "- Halo Headphones: price €89.00; stock 12"."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from grounded_agent.check.evidence import Cell, Record
from grounded_agent.check.evidence.names import measure_of, name_cells, noun_for
from grounded_agent.guard.formats import format_label, format_value

MAX_RECORDS, MAX_FIELDS, MAX_ITEMS = 10, 8, 10
_MARKUP = re.compile(r"[\\`*<>\[\]|]|~(?=~)|(?<![^\W_])_|_(?![^\W_])")


class Words(Protocol):
    """The part of `Fallback` that a listing needs."""

    @property
    def yes(self) -> str: ...
    @property
    def no(self) -> str: ...
    @property
    def more(self) -> str: ...
    @property
    def locale(self) -> str: ...


class _Row(NamedTuple):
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
    rows = [_row(record, own, asked) for record, own in by_record.items()]
    outer = {cell for row in rows for cell in row.names[:-1]}
    rows = [row for row in rows if row.fields or (row.names and row.names[-1] not in outer)]
    lines = [_line(row, words, max_fields) for row in rows[:MAX_RECORDS]]
    # Two results may hold the same record, but two equal rows of one list are two records.
    tables = [(row.fields[0] if row.fields else row.names)[-1].field.table for row in rows]
    first = dict(reversed(list(zip(lines, tables, strict=False))))
    text = "\n".join(line for line, t in zip(lines, tables, strict=False) if first[line] is t)
    is_cut = len(rows) > MAX_RECORDS or any(len(row.fields) > max_fields for row in rows)
    return f"{text}\n\n{words.more}" if is_cut else text


def is_listable(cell: Cell) -> bool:
    """A sentence of prose is not: it may be an internal note, or an order to the reader."""
    has_a_label = bool(cell.field.path or cell.record.parent)
    return not cell.is_prose and has_a_label and cell.raw not in (None, "")


def _row(record: Record, cells: list[Cell], asked: list[Cell]) -> _Row:
    call_id = record.table.provenance.call_id
    names = name_cells(record) or [c for c in asked if c.provenance.call_id == call_id]
    fields: dict[object, list[Cell]] = {}
    for cell in cells:
        if cell not in names:
            fields.setdefault(cell.field, []).append(cell)
    return _Row(names, list(fields.values()))


def _line(row: _Row, words: Words, max_fields: int) -> str:
    name = ", ".join(_name(cell, words.locale) for cell in row.names)
    fields = "; ".join(_field(cells, words) for cells in row.fields[:max_fields])
    return "- " + _MARKUP.sub(r"\\\g<0>", ": ".join(filter(None, [name, fields])))


def _name(cell: Cell, locale: str) -> str:
    noun = format_label(noun_for(cell), locale).capitalize()
    value = format_value(str(cell.raw), None, locale)
    return f"{noun} {value}" if noun else f"#{value}" if value.isdigit() else value


def _field(cells: list[Cell], words: Words) -> str:
    label = format_label(measure_of(cells[0]).label, words.locale)
    if isinstance(cells[0].raw, bool):
        return f"{label}: {words.yes if cells[0].raw else words.no}"
    values = ", ".join(_values(cells[:MAX_ITEMS], words.locale))
    return f"{label} {values}{', …' * (len(cells) > MAX_ITEMS)}".strip()


def _values(cells: list[Cell], locale: str) -> Iterable[str]:
    return (format_value(c.raw, measure_of(c).unit, locale) for c in cells if c.raw is not None)
