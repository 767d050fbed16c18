"""What to call a record and a field for a person, and which unit a cell's number is in."""

import re
from typing import NamedTuple

from grounded_agent.check.evidence.compare import unit_of
from grounded_agent.check.evidence.records import KEY, Cell, Fact, Record
from grounded_agent.check.languages import DEFAULT, key_words
from grounded_agent.check.languages.units import cldr_name
from grounded_agent.check.limits import MAX_CELLS
from grounded_agent.check.text.words import HUMP, read_key, unit_names
from grounded_agent.check.values import MONEY, Unit

UNIX_TIME, NO_CURRENCY = "unix-time", "XXX"
_DECIMAL = re.compile(r"-?(?:0|[1-9]\d{0,29})(?:\.\d{1,30})?", re.ASCII)
_WORD = re.compile(r"[^\s_-]+")


class Measure(NamedTuple):
    label: str
    """The field's name in words, less any that `unit` says."""
    unit: str | None
    """As in `Source.unit`."""


def name_cells(record: Record) -> list[Cell]:
    """Return the cells that name a record, after those that name the records that hold it."""
    return [cell for one in reversed(record.lineage()) if (cell := _name_cell(one))]


def _name_cell(record: Record) -> Cell | None:
    if record.table.language:
        return None
    cells = [cell for cell in record.cells[:MAX_CELLS] if not cell.field.is_list and cell.raw]
    title = record.title
    if title and (len(record.table.records) > 1 or _is_a_name(title)):
        return title
    # The only record of its kind: its id says more than "Shipped" or "DHL".
    if own := next(filter(_is_a_name, cells), None):
        return own
    if len(record.table.records) == 1:
        return None
    dates = (c for c in cells if isinstance(c.raw, str) and c.field.kinds & {"date", "time"})
    return next((cell for cell in dates if cell.field.is_distinct), None)


def _is_a_name(cell: Cell) -> bool:
    """Whether its field is the record's name or id, or is called what the record is."""
    field = cell.field
    if len(field.path) != 1 or field.holds_a_unit or isinstance(cell.raw, bool | float):
        return False
    is_text = isinstance(cell.raw, str) and not cell.plain_values
    is_named_so = field.key.has("name") or field.key.has("subject") or field.path == KEY
    is_the_thing = bool(field.stems) and field.stems <= field.table.stems
    is_an_id = field.key.has("id") or field.kinds == {"id"}
    return field.path == KEY or is_an_id or (is_text and (is_named_so or is_the_thing))


def noun_for(name: Cell) -> str:
    """Return the word that goes before a name which is only an id: "order" for 1042."""
    field = name.field
    if not (str(name.raw).isdigit() or any(value.kind == "id" for value in name.plain_values)):
        return ""
    if own := [word for word in field.key.words if word not in key_words("serial")]:
        return " ".join(own)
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
        return whole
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
