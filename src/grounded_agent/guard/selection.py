"""Which records and fields a fallback lists."""

from collections.abc import Collection, Iterable, Sequence, Set
from itertools import islice

from grounded_agent.check import Checked, Evidence
from grounded_agent.check.evidence import Cell, Field, Record
from grounded_agent.check.evidence.labels import read_label
from grounded_agent.check.evidence.names import (
    asked_for,
    is_a_moment,
    measure_of,
    name_cells,
    name_of,
)
from grounded_agent.check.evidence.records import Path, Table
from grounded_agent.check.limits import LONGEST_LABEL, MAX_CELLS
from grounded_agent.check.text.normalize import words_of
from grounded_agent.check.text.words import key_stems, stems_of
from grounded_agent.guard.layout import is_an_introduction
from grounded_agent.guard.listing import MAX_RECORDS, is_listable

_LISTED = ("item", "row")
_MOST_COMPARED, _QUESTION_CHARS = 500, 1000


def cells_in_question(
    held: Sequence[Checked], released: Sequence[Checked], evidence: Evidence, calls: Collection[str]
) -> list[Cell]:
    """Return the cells that answer in the place of the held passages, the one in question first.

    The model was stopped at its mistake, so the records that it had yet to come to are told from
    the data: those like the ones that it spoke of.

    Args:
        calls: The ids of this turn's calls.
    """
    results = (result for result in evidence.results[::-1] if result.provenance.call_id in calls)
    tables = [table for result in results for table in result.contents.tables]
    asked = set(stems_of(words_of(evidence.question[:_QUESTION_CHARS])))
    in_order = sorted(held, key=lambda one: all(claim.ok for claim in one.claims))
    told = {cell for one in released for cell in _stated(one)}
    spoken = [c for one in in_order for c in one.cells if is_listable(c) and c not in told]
    told_of = {cell.record for cell in told if cell not in name_cells(cell.record)}

    records = list(islice(dict.fromkeys(cell.record for cell in spoken), _MOST_COMPARED))
    is_guessed = not records
    records = records or _named_by_arguments(held, tables, evidence)
    offers_a_list = not records and any(map(_offers_records, held))
    like = _records_like(
        _first_of_longest(tables) if offers_a_list else records, tables, evidence, asked
    )
    untold = (record for record in like if record not in told_of)
    records = list(dict.fromkeys([*records, *untold]))[: 2 * MAX_RECORDS]

    columns = [cell for one in released if one.passage.form in _LISTED for cell in _stated(one)]
    paths = [cell.field.path for cell in (*spoken, *columns)]
    dimensions = _dimensions_that_failed(held) if is_guessed else set()
    cells: list[Cell] = []
    for record in records:
        wanted = _fields_wanted(record.table, paths, dimensions, asked)
        own = [cell for cell in _cells_at(record, [*paths, *wanted]) if cell not in told]
        cells += own or [c for c in name_cells(record) if offers_a_list and c.record is record]
    cells = _with_dates(_newest([evidence.replacement(c) or c for c in cells], evidence))
    call_ids = dict.fromkeys(cell.provenance.call_id for cell in cells)
    return [*cells, *(cell for call_id in call_ids for cell in asked_for(call_id, evidence))]


def _named_by_arguments(
    held: Sequence[Checked], tables: list[Table], evidence: Evidence
) -> list[Record]:
    """Return the records that the text calls by what was looked up, as weather is by its city."""
    words = {word for one in held for word in words_of(one.text)}
    return [
        table.records[0]
        for table in tables
        if table.parent is None and len(table.records) == 1
        if any(words >= set(c.words) for c in asked_for(table.provenance.call_id, evidence))
    ]


def _dimensions_that_failed(held: Sequence[Checked]) -> set[str]:
    failures = (claim for one in held for claim in one.claims if not claim.ok)
    values = (value for claim in failures for value in read_label(claim.text[:LONGEST_LABEL]))
    return {value.unit.dimension for value in values if value.unit}


def _dimension(field: Field) -> str | None:
    return "money" if field.is_money else field.unit.dimension if field.unit else None


def _stated(passage: Checked) -> list[Cell]:
    """Return the cells whose values a passage gave, and not those that it only drew on."""
    claims = (claim for claim in passage.claims if claim.verdict == "supported")
    places = {(source.call_id, source.pointer) for claim in claims for source in claim.sources}
    return [cell for cell in passage.cells if (cell.provenance.call_id, cell.pointer) in places]


def _offers_records(passage: Checked) -> bool:
    is_in_a_list = passage.passage.form in _LISTED or is_an_introduction(passage.text)
    return is_in_a_list or any(claim.rule == "unknown_name" for claim in passage.claims)


def _first_of_longest(tables: list[Table]) -> list[Record]:
    """Return the first record of the longest list, if the data has one."""
    lists = [table for table in tables if len(table.records) > 1]
    return max(lists[::-1], key=lambda table: len(table.records)).records[:1] if lists else []


def _records_like(
    spoken: list[Record], tables: list[Table], evidence: Evidence, asked: Set[str]
) -> list[Record]:
    """Return the records of their lists, or of like calls. The question may single some out."""
    found: list[Record] = []
    for own in dict.fromkeys(record.table for record in spoken):
        ours = [record for record in spoken if record.table is own]
        parents, kind = {record.parent for record in ours}, evidence.kind(own)
        like = [record for record in own.records if record.parent in parents][:_MOST_COMPARED]
        for table in tables:
            if table is not own and table.name == own.name and evidence.kind(table) is kind:
                like += table.records[: max(0, _MOST_COMPARED - len(like))]
        named = _singled_out(list(dict.fromkeys([*like, *ours])), asked)
        chosen = named if set(ours) <= set(named) else like
        current = (record for record in chosen if not evidence.is_dropped(record))
        found += islice(current, 4 * MAX_RECORDS)
    return found


def _singled_out(records: list[Record], asked: Set[str]) -> list[Record]:
    """Return those that share words with the question, unless another has those and more."""
    shared = {record: frozenset(record.stems & asked) for record in records}
    different = set(shared.values())
    best = {words for words in different if not any(words < other for other in different)}
    return [record for record in records if shared[record] in best]


def _fields_wanted(
    table: Table, spoken: list[Path], dimensions: Set[str], asked: Set[str]
) -> list[Path]:
    """Return the fields that the question names, or that hold the kind of value that failed.

    That is a guess, so it takes one of each kind: the price, and not the cost after it too.
    """
    by_kind = {_dimension(f) or f.path: f.path for f in table.fields.values() if f.path in spoken}
    for field in table.fields.values():
        if _dimension(field) in dimensions or _is_asked(field, asked):
            by_kind.setdefault(_dimension(field) or field.path, field.path)
    return list(by_kind.values())


def _is_asked(field: Field, asked: Set[str]) -> bool:
    stems = field.telling_stems or field.stems & key_stems("price")
    return bool(stems) and stems <= asked


def _cells_at(record: Record, paths: Iterable[Path]) -> list[Cell]:
    """Return a record's cells in these fields, less its name. An id alone says nothing."""
    names = name_cells(record)
    cells = [c for c in record.cells[:MAX_CELLS] if is_listable(c) and c not in names]
    found = [cell for path in dict.fromkeys(paths) for cell in cells if cell.field.path == path]
    return found if any(cell.field.sort != "id" for cell in found) or names else []


def _newest(cells: list[Cell], evidence: Evidence) -> list[Cell]:
    """Leave out a value if another tool has since given one for the same record and field."""
    ages = {id(result.provenance): age for age, result in enumerate(evidence.results)}
    keys = {cell: (_identity(cell.record), cell.field.path) for cell in cells}
    oldest_first = sorted(cells, key=lambda cell: -ages.get(id(cell.provenance), 0))
    last_tool = {keys[cell]: cell.provenance.tool for cell in oldest_first}
    return [c for c in cells if not keys[c][0] or c.provenance.tool == last_tool[keys[c]]]


def _identity(record: Record) -> str:
    ids = (cell for cell in record.cells[:MAX_CELLS] if cell.field.path == ("id",))
    return next((str(cell.raw) for cell in ids), "") or name_of(name_cells(record))


def _with_dates(cells: list[Cell]) -> list[Cell]:
    """Add its date to each record whose name another has too."""
    records = dict.fromkeys(cell.record for cell in cells)
    names = [[cell.raw for cell in name_cells(record)] for record in records]
    twins = (record for record, name in zip(records, names, strict=True) if names.count(name) > 1)
    dates = (next(filter(is_a_moment, record.cells[:MAX_CELLS]), None) for record in twins)
    return [*cells, *filter(None, dates)]


def all_cells(evidence: Evidence) -> list[Cell]:
    """Return the cells of every result in the order of the data, for as many records as fit."""
    records: list[Record] = []
    waiting = [result.contents.root for result in evidence.results]
    while waiting and len(records) <= 2 * MAX_RECORDS:
        record = waiting.pop()
        records += [record] if record.cells and not record.table.language else []
        waiting += reversed(record.children)
    return [cell for record in records for cell in _without_units(record.cells[:MAX_CELLS])]


def _without_units(cells: list[Cell]) -> list[Cell]:
    """Leave out a field such as `currency`, if an amount is printed with its value."""
    units = {(measure_of(cell).unit or "")[:3] for cell in cells}
    return [c for c in cells if not (c.field.holds_a_unit and str(c.raw).upper() in units)]
