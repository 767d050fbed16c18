"""The shape of the evidence: tables of records, whose fields hold cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from grounded_agent.check.evidence.labels import read_label, read_number, with_parts
from grounded_agent.check.languages import DEFAULT, WORD, Language, detect, key_words
from grounded_agent.check.lazy import lazy
from grounded_agent.check.limits import MAX_ROWS, SAMPLE
from grounded_agent.check.text.lexer import read_values
from grounded_agent.check.text.normalize import Folded, words_of
from grounded_agent.check.text.words import Sort, key_stems, read_key, stem, stems_of, unit_names
from grounded_agent.check.values import MINUTE, NUMERIC, Span, Unit, Value
from grounded_agent.types.claims import Kind, Origin, Source

Scalar = str | int | float | bool | None
Path = tuple[str, ...]

KEY: Path = ("",)
"""The path of the field that holds a map's keys."""

_DECIMAL_COMMA = re.compile(r"\d,\d\d?(?!\d)")
_DECIMAL_POINT = re.compile(r"\d\.\d\d?(?!\d)")
_WRITTEN_AS_A_NAME = re.compile(r"[^_]*[A-Z][^_]*(?<![a-z]{4}\.)")
_NAME = re.compile(r"[A-Z][A-Za-z]+|\b\d{4,}\b")
_CLOCK = re.compile(r"([01]\d|2[0-3])([0-5]\d)")
_NOUNS = re.compile(r"(?:[ -][a-z]+){1,3}")
_TITLE_CANDIDATES, _LONGEST_TITLE = 30, 16


class Provenance(NamedTuple):
    """Where a table is from: one tool result, prompt or message."""

    origin: Origin
    call_id: str | None = None
    tool: str | None = None
    is_retold: bool = False
    """It retells data, so it cannot move a value to a record that the data denies it."""
    today: date | None = None

    @property
    def is_text(self) -> bool:
        """Whether it is someone's words, in which no data is laid out."""
        return self.is_retold or self.origin not in ("tool", "call")


@dataclass(slots=True, eq=False)
class Table:
    """Records of one kind, which a reply could mix up."""

    provenance: Provenance
    name: str = ""
    parent: "Table | None" = None
    keys: frozenset[str] = frozenset()
    language: Language | None = None
    """Set for prose, whose records are sentences."""
    fields: dict[Path, "Field"] = field(default_factory=dict)
    records: list["Record"] = field(default_factory=list)

    @property
    def stems(self) -> frozenset[str]:
        """Of the words for its records: its name, and for a result's own rows the tool's."""
        is_inner = self.parent is not None and self.parent.name
        return read_key(f"{self.name} {'' if is_inner else self.provenance.tool or ''}").stems


@lru_cache(maxsize=1024, typed=True)
def pointer_step(key: object) -> str:
    return "/" + str(key).replace("~", "~0").replace("/", "~1")


@lru_cache(maxsize=4096)
def _read_path(path: Path) -> tuple[frozenset[str], Sort | None, Unit | None, bool]:
    key = read_key(path[-1] if path else "")
    stems, sort, unit, is_a_unit = key.stems, key.sort, key.unit, key.has("unit")
    for outer in map(read_key, reversed(path[:-1])):
        is_a_unit = is_a_unit or (outer.has("unit") and outer.sort is None)
        stems, sort = stems | outer.stems, sort or outer.sort
        unit = unit or (outer.unit if len(outer.words) > 1 else None)
    return stems, sort, unit, is_a_unit


class Field:
    def __init__(self, table: Table, path: Path) -> None:
        """`path` leads from a record to the value: ("prices", "economy")."""
        self.table, self.path = table, path
        self.key = read_key(path[-1] if path else "")
        self.stems, self.sort, self.unit, self.holds_a_unit = _read_path(path)
        self.is_list = False
        self.cells: list[Cell] = []

    @property
    def label(self) -> str:
        return " ".join(word for name in self.path[-2:] for word in read_key(name).words)

    def has_role(self, role: str) -> bool:
        """Whether its name has a word with this role, or the name of the object around it does."""
        return any(read_key(name).has(role) for name in self.path[-2:])

    def stems_without(self, *roles: str) -> frozenset[str]:
        """Return the stems of its name, less those with these roles."""
        return self.stems.difference(*map(key_stems, roles))

    @lazy
    def telling_stems(self) -> frozenset[str]:
        """Its stems, less those that only give its kind or its unit, as "amount" and "eur" do."""
        units = {stem(word) for word in self.key.words[1:] if word in unit_names(DEFAULT)}
        return (
            self.stems - key_stems("generic") - key_stems("minor") - (units if self.unit else set())
        )

    @lazy
    def sample(self) -> list[Value]:
        """The values of its first cells that hold little else, which show what kind it has."""
        cells = [cell for cell in self.cells[: 4 * SAMPLE] if cell.raw is not None][:SAMPLE]
        return [value for cell in cells for value in cell.plain_values]

    @lazy
    def kinds(self) -> set[Kind]:
        return {value.kind for value in self.sample}

    @lazy
    def is_money(self) -> bool:
        return self.sort == "money" or "money" in self.kinds

    @lazy
    def holds_names(self) -> bool:
        """Whether its values are written as names are."""
        texts = [cell.raw for cell in self.cells[:3] if isinstance(cell.raw, str)]
        is_written_so = any(_WRITTEN_AS_A_NAME.fullmatch(Folded(text).cased) for text in texts)
        return is_written_so and not (self.sample or self.holds_a_unit)

    @property
    def is_the_duration(self) -> bool:
        """Whether it says how long its record lasts, as `slot_duration` of a shop does not."""
        own = self.telling_stems - self.table.stems - key_stems("total")
        return bool(own) and own <= key_stems("duration")

    @lazy
    def is_distinct(self) -> bool:
        """Whether no two records have the same value here."""
        cells = self.cells[:MAX_ROWS]
        return not self.is_list and len({cell.raw for cell in cells}) == len(cells)

    @lazy
    def is_day_first(self) -> bool | None:
        texts = (cell.raw for cell in self.cells[:MAX_ROWS] if isinstance(cell.raw, str))
        for found in filter(None, (re.match(r"(\d\d?)[/-](\d\d?)[/-]", text) for text in texts)):
            if max(int(found[1]), int(found[2])) > 12:
                return int(found[1]) > 12
        return None

    @lazy
    def decimal_mark(self) -> str | None:
        texts = " ".join(cell.raw for cell in self.cells[:MAX_ROWS] if isinstance(cell.raw, str))
        has_comma, has_point = _DECIMAL_COMMA.search(texts), _DECIMAL_POINT.search(texts)
        return None if bool(has_comma) == bool(has_point) else "," if has_comma else "."


class Record:
    """An element of a list, an entry of a map, a whole result, or a sentence of a text."""

    __slots__ = ("cells", "children", "parent", "pointer", "table")

    def __init__(self, table: Table, parent: "Record | None", pointer: str) -> None:
        self.table, self.parent, self.pointer = table, parent, pointer
        self.cells: list[Cell] = []
        self.children: Sequence[Record] = ()

    def adopt(self, child: "Record") -> None:
        if isinstance(self.children, list):
            self.children.append(child)
        else:  # most records have none, and so no list
            self.children = [child]

    def lineage(self) -> list["Record"]:
        records = [self]
        while parent := records[-1].parent:
            records.append(parent)
        return records

    @property
    def stems(self) -> set[str]:
        """Of its labels, which may say what its number is: "type": "tax"."""
        return set().union(*(cell.stems for cell in self.cells[:_TITLE_CANDIDATES]))

    @property
    def title(self) -> "Cell | None":
        """The cell that a person would call this record by."""
        cells = filter(_could_be_a_title, self.cells[:_TITLE_CANDIDATES])
        return max(cells, key=_fitness_as_title, default=None)


def _could_be_a_title(cell: "Cell") -> bool:
    field = cell.field
    if len(field.path) > 1 or field.holds_a_unit or field.is_list or cell.raw in (None, ""):
        return False
    if field.sort == "id" or field.path == KEY:
        return True
    if not isinstance(cell.raw, str) or len(cell.words) > _LONGEST_TITLE:
        return False
    is_a_value = any(value.kind not in ("id", "number") for value in cell.plain_values)
    is_a_category = len(field.cells) > 1 and field.is_distinct
    return not is_a_value and (is_a_category or not cell.raw.islower())


def _fitness_as_title(cell: "Cell") -> tuple[bool, ...]:
    """Of those that fit alike, the first is taken."""
    text = str(cell.raw)
    is_name = text.istitle() and not text[:1].isdigit()
    is_own = cell.field.is_distinct or len({other.raw for other in cell.field.cells[:SAMPLE]}) > 1
    return is_own, cell.field.key.has("name"), is_name or any(v.kind == "id" for v in cell.values)


class Cell:
    __slots__ = ("_pointer", "_values", "field", "raw", "record", "span")

    def __init__(
        self,
        raw: Scalar,
        field: Field,
        record: Record,
        pointer: str | None = None,
        span: Span | None = None,
    ) -> None:
        """With no `pointer` it is at its field's path. `span` is its place within a text."""
        self.raw, self.field, self.record = raw, field, record
        self._pointer, self.span = pointer, span
        self._values: Sequence[Value] | None = None

    @property
    def pointer(self) -> str:
        if self._pointer is not None:
            return self._pointer
        return self.record.pointer + "".join(map(pointer_step, self.field.path))

    @property
    def is_prose(self) -> bool:
        return self.field.table.language is not None

    @property
    def provenance(self) -> Provenance:
        return self.field.table.provenance

    @property
    def words(self) -> list[str]:
        return words_of(self.raw) if isinstance(self.raw, str) else []

    @property
    def stems(self) -> set[str]:
        """Of its words, less function words and numbers."""
        words, function = self.words, (self.field.table.language or DEFAULT).function
        pairs = zip(words, stems_of(words), strict=True)
        return {stem for word, stem in pairs if word[0] > "9" and word not in function}

    @property
    def names(self) -> set[str]:
        """Its words with a capital that are no everyday words, and its long numbers."""
        language = self.field.table.language or DEFAULT
        written = _NAME.findall(Folded(str(self.raw)).cased)
        return {word for word in map(str.lower, written) if not language.is_ordinary(word)}

    @property
    def values(self) -> Sequence[Value]:
        """They are read when they are first asked for."""
        if self._values is None:
            self._values = self._read()
        return self._values

    @property
    def plain_values(self) -> Sequence[Value]:
        """Its values, unless they are a small part of a name or a sentence."""
        values = self.values
        if not values or not isinstance(self.raw, str):
            return values
        covered = sum(value.end - value.start + 1 for value in values)
        is_amount = values[0].unit is not None and self.raw.count(" ") < 3
        is_moment = values[0].kind in ("date", "time") and 2 * covered > len(self.raw)
        return values if is_amount or is_moment or covered >= len(self.raw) else ()

    def _read(self) -> Sequence[Value]:
        raw, table = self.raw, self.field.table
        if not isinstance(raw, str):
            return () if raw is None or isinstance(raw, bool) else self._by_name(read_number(raw))
        if table.language is None:
            values: Sequence[Value] = read_label(raw)
            if values and values[0].end == len(raw) and raw[0].isdigit():
                values = self._by_name(values)
            for value in values:
                if len(value.readings) == 2:
                    return [self._by_column(v) if len(v.readings) == 2 else v for v in values]
            return values
        folded = Folded(raw)
        words = WORD.findall(folded.lower)
        language = detect(raw, words, table.language) or DEFAULT
        found = read_values(folded.cased, words, language, table.provenance.today)
        return with_parts(found, folded.lower)

    def _by_name(self, values: Sequence[Value]) -> Sequence[Value]:
        """An amount is no Unix time, and "0930" in a field of times is one."""
        field, raw = self.field, self.raw
        if len(values) == 3 and values[0].kind == "number":
            is_an_amount = field.sort == "money" or (
                field.unit and field.unit.dimension != "duration"
            )
            return values[:1] if is_an_amount else values
        if values[0].kind == "time" and field.is_the_duration and not field.key.has("clock"):
            return (Value("quantity", 0, values[0].end, values[0].readings, MINUTE),)
        if isinstance(raw, str) and (clock := _CLOCK.fullmatch(raw)) and field.key.has("clock"):
            return (Value("time", 0, 4, (int(clock[1]) * 60 + int(clock[2]),)), *values)
        return values

    def _by_column(self, value: Value) -> Value:
        """Settle 08/01/2027 or 1.289 by how the rest of the column is written."""
        first, second = value.readings[0], value.readings[-1]
        if value.kind == "date" and first.month != second.month:
            is_second = self.field.is_day_first
        elif value.kind in NUMERIC and (mark := self.field.decimal_mark):
            is_second = (mark in str(self.raw)) == (abs(second) < abs(first))
        else:
            return value
        return value if is_second is None else replace(value, readings=(value.readings[is_second],))

    @property
    def is_void(self) -> bool:
        """Whether it is a short text, such as a status, that says that its row does not count."""
        key = read_key(self.raw) if isinstance(self.raw, str) else None
        return key is not None and len(key.words) < 3 and key.has("void")

    @property
    def truth(self) -> bool | None:
        """Its value as a yes or no."""
        if not isinstance(self.raw, str):
            return None if self.raw is None else bool(self.raw)
        word = self.raw.lower().strip()
        if word in key_words("null"):
            return None
        return word not in ("0", "0.00", "", *key_words("false"))

    def source_of(self, words: Sequence[str]) -> Source:
        """In a sentence, it cites only these words."""
        folded = Folded(str(self.raw)).lower
        found = re.search(r"\W{0,3}".join(map(re.escape, words)), folded) if self.is_prose else None
        return self.source(found.span() if found else None)

    def source(self, within: Span | None = None) -> Source:
        """`within` is a span of the cell's folded text."""
        span, value = self.span, self.raw
        if within and isinstance(value, str) and within != (0, len(value)):
            start, end = Folded(value).original(*within)
            end = min(end, len(value))
            if span is None or span[1] - span[0] == len(value):  # or else it is escaped there
                offset = span[0] if span else 0
                span = offset + start, offset + end
            value = value[start:end]
        where = self.provenance
        return Source(
            origin=where.origin,
            call_id=where.call_id,
            tool=where.tool,
            pointer=self.pointer,
            span=span,
            value=value,
        )


class Fact(NamedTuple):
    """A value in a cell."""

    value: Value
    cell: Cell

    def source(self) -> Source:
        return self.cell.source((self.value.start, self.value.end))

    @property
    def nouns(self) -> set[str]:
        """The stems of what a number in a text counts: "words" in "under 50 words"."""
        following = _NOUNS.match(Folded(str(self.cell.raw)).lower, self.value.end)
        function = (self.cell.field.table.language or DEFAULT).function
        words = WORD.findall(following[0]) if following else []
        return set(map(stem, takewhile(lambda word: word not in function, words)))


class Listing(NamedTuple):
    """A list in the data, which can be counted."""

    stems: frozenset[str]
    """Of its key, or of the tool that returned it."""
    size: int
    owner: Record
    rows: Sequence[Record]
    pointer: str

    def source(self) -> Source:
        where = self.owner.table.provenance
        return Source(
            origin=where.origin, call_id=where.call_id, tool=where.tool, pointer=self.pointer
        )
