"""What to call a record and a field for a person, and which unit a cell's number is in."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from grounded_agent.check.evidence.compare import unit_of
from grounded_agent.check.evidence.evidence import Evidence
from grounded_agent.check.evidence.records import KEY, Cell, Fact, Record
from grounded_agent.check.languages import DEFAULT, key_words
from grounded_agent.check.languages.units import cldr_name
from grounded_agent.check.limits import MAX_CELLS
from grounded_agent.check.text.words import HUMP, read_key, unit_names
from grounded_agent.check.values import MONEY, Unit
from grounded_agent.types.claims import Source, copy_with

UNIX_TIME, NO_CURRENCY = "unix-time", "XXX"
_DECIMAL = re.compile(r"-?(?:0|[1-9]\d{0,29})(?:\.\d{1,30})?", re.ASCII)
_MOST_ARGUMENTS = 2
_WORD = re.compile(r"[^\s_-]+")


class Measure(NamedTuple):
    label: str
    """The field's name in words, less any that `unit` says."""
    unit: str | None
    """As in `Source.unit`."""


def described(source: Source, cell: Cell | None, evidence: Evidence) -> Source:
    """Return a source with its record's name, and its cell's label and unit."""
    if source.origin not in ("tool", "call") or (cell and cell.provenance.is_text):
        return source
    if cell is None:  # an action is called by what its call gave, or else was asked for
        is_an_action = source.origin == "call" and not source.pointer
        return copy_with(source, record=_call_name(source, evidence)) if is_an_action else source
    names = name_cells(cell.record) if source.origin == "tool" else []
    if source.origin == "tool" and needs_arguments(names):
        names = [*asked_for(source.call_id, evidence), *names]
    if cell in names:
        return copy_with(source, record=name_of(names))
    label, unit = measure_of(cell)
    return copy_with(source, record=name_of(names) or None, label=label, unit=unit)


def _call_name(source: Source, evidence: Evidence) -> str | None:
    results = (r for r in evidence.results if r.provenance.call_id == source.call_id)
    records = [record for result in results for record in result.contents.root.children[:2]]
    names = name_cells(records[0]) if len(records) == 1 else []
    return name_of(asked_for(source.call_id, evidence, or_done=True) or names) or None


def name_of(cells: Sequence[Cell]) -> str:
    """Return the name that these cells give together: "order 1042, Halo"."""
    parts = ((_noun_for(cell), str(cell.raw)) for cell in cells)
    return ", ".join(f"{noun} {v}" if noun else f"{'#' * v.isdigit()}{v}" for noun, v in parts)


def name_cells(record: Record) -> list[Cell]:
    """Return the cells that name a record, after those that name the records that hold it."""
    return [cell for one in reversed(record.lineage()) if (cell := _name_cell(one))]


def needs_arguments(names: Sequence[Cell]) -> bool:
    """Whether these cells leave open what a record is of, as a forecast's date does."""
    return all(map(is_a_moment, names))


def asked_for(call_id: str | None, evidence: Evidence, *, or_done: bool = False) -> list[Cell]:
    """Return those arguments of a look-up that the user gave. Any other may be a hidden value.

    An action's count only with `or_done`: the payee of a transfer does not own the new balance.
    """
    calls = (
        call
        for call, result in evidence.calls.items()
        if call_id and call.provenance.call_id == call_id and (or_done or result.is_a_look_up)
    )
    cells = (cell for call in calls for field in call.contents.fields for cell in field.cells[:1])
    texts = (cell for cell in cells if cell.words and not is_a_moment(cell))
    said = (c for c in texts if any(m.sentences_with(c.words) for m in evidence.messages))
    return list(islice(said, _MOST_ARGUMENTS))


def is_a_moment(cell: Cell) -> bool:
    return isinstance(cell.raw, str) and any(v.kind in ("date", "time") for v in cell.plain_values)


def _name_cell(record: Record) -> Cell | None:
    if record.table.language or not record.cells:
        return None
    cells = [cell for cell in record.cells[:MAX_CELLS] if not cell.field.is_list and cell.raw]
    if named := next(_called(cells, "name"), None):
        return named
    texts = list(filter(_is_text, cells))
    title, is_alone = record.title, len(record.table.records) == 1
    inner = next(
        (c for c in texts if not is_alone and c.field.key.has("name") and c.field.path[1:]), None
    )
    is_an_amount = title and "." in str(title.raw) and _DECIMAL.fullmatch(str(title.raw))
    if is_an_amount or (title and inner and not title.field.is_distinct):
        title = None
    # For the only record of its kind, an id says more than "Shipped" or "DHL".
    is_fit = title is not None and (not is_alone or _is_a_name(title))
    return next(
        chain(
            [title] if title and title.field.key.has("name") else [],
            _called(texts, "party"),
            [title] if title and is_fit else [],
            [inner] if inner else [],
            filter(_is_a_name, cells),
            (cell for cell in cells if not is_alone and is_a_moment(cell)),
        ),
        None,
    )


def _called(cells: list[Cell], role: str) -> Iterator[Cell]:
    """Yield the texts whose field is named by one word, which has this role."""
    own = (cell for cell in cells if len(cell.field.path) == len(cell.field.key.words) == 1)
    return (cell for cell in own if cell.field.key.has(role) and _is_text(cell))


def _is_text(cell: Cell) -> bool:
    return isinstance(cell.raw, str) and not cell.plain_values


def _is_a_name(cell: Cell) -> bool:
    """Whether its field is the record's name or id, or is called what the record is."""
    field = cell.field
    if len(field.path) != 1 or field.holds_a_unit or isinstance(cell.raw, bool | float):
        return False
    is_named_so = field.key.has("name") or field.key.has("subject")
    is_the_thing = bool(field.stems) and field.stems <= field.table.stems
    is_an_id = field.key.has("id") or field.kinds == {"id"}
    return field.path == KEY or is_an_id or (_is_text(cell) and (is_named_so or is_the_thing))


def _noun_for(name: Cell) -> str:
    """Return the word that goes before a name which is only an id: "order" for 1042."""
    field = name.field
    if not (str(name.raw).isdigit() or any(value.kind == "id" for value in name.plain_values)):
        return ""
    if own := [word for word in field.key.words if word not in key_words("serial")]:
        return "" if name.words[:1] == own else " ".join(own)  # not "po PO-618"
    table, tool = field.table, read_key(field.table.provenance.tool or "")
    nouns = list(read_key(table.name).words[-1:])
    is_outer = table.parent is None or not table.parent.name
    if is_outer and len(tool.words) == 2 and (tool.has("reads") or tool.has("returns")):
        nouns.append(tool.words[1])
    return next((n for word in nouns if (n := word.removesuffix("s")) in key_words("numbered")), "")


def measure_of(cell: Cell) -> Measure:
    """Return a cell's label and unit. A unit is given only where it is certain."""
    field = cell.field
    words = [w for name in field.path[-2:] for w in _WORD.findall(HUMP.sub(" ", name[:200]))]
    words = [word if word.isupper() and len(word) < 4 else word.lower() for word in words]
    whole = Measure(" ".join(words), None)
    if not _is_a_number(cell) or field.sort == "id":
        has_own = any(value.unit == field.unit for value in cell.plain_values)  # "€12.50"
        is_said = field.unit and has_own and words[1:] and _ends_in(words[-1], field.unit)
        return Measure(" ".join(words[:-1]), None) if is_said else whole
    if len(cell.values) > 1:
        return whole._replace(unit=UNIX_TIME) if field.has_role("moment") else whole
    fact = Fact(cell.values[0], cell)
    if field.sort == "money" and (field.unit or MONEY).dimension == "money":
        unit = _money_name(unit_of(fact, MONEY) or MONEY)
        unit = unit or (NO_CURRENCY if "." in str(cell.raw) else None)
        said = [word for word in words if unit and _is_said_by(word, unit)]
    else:
        unit = field.unit and cldr_name(field.unit)
        said = [word for word in words[-1:] if field.unit and _ends_in(word, field.unit)]
        unit = unit if said else None
    label = " ".join(word for word in words if word not in said)
    return Measure(label, unit) if label or field.sort == "money" else whole


def _is_a_number(cell: Cell) -> bool:
    """In a text, "1.799" may be a thousand and more. In data it is a decimal."""
    raw = cell.raw
    if isinstance(raw, str) and _DECIMAL.fullmatch(raw) and cell.values and not cell.is_prose:
        readings = cell.values[0].readings
        return len(readings) == 1 or cell.span is None if float(raw) in readings else False
    return type(raw) in (int, float)


def _money_name(unit: Unit) -> str | None:
    currency = min(unit.currencies) if len(unit.currencies) == 1 else ""
    parts = f"/{round(1 / unit.size)}" if unit.size < 1 else ""
    return f"{currency or NO_CURRENCY}{parts}" if currency or parts else None


def _is_said_by(word: str, unit: str) -> bool:
    word = word.lower().strip("()[]")
    named = unit_names(DEFAULT).get(word)
    is_minor = word in key_words("minor") or word in key_words("micro")
    return is_minor or bool(named and unit[:3] in named.currencies)


def _ends_in(word: str, unit: Unit) -> bool:
    word, names = word.lower().strip("()[]"), unit_names(DEFAULT)
    return unit in (names.get(word), names.get(f"°{word}"))
