"""Which records and fields a fallback lists."""

from grounded_agent.check import Evidence
from grounded_agent.check.evidence import Cell, Record
from grounded_agent.check.evidence.names import measure_of
from grounded_agent.check.limits import MAX_CELLS
from grounded_agent.guard.listing import MAX_RECORDS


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
