"""What a name points to, and which records a clause may therefore speak of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from grounded_agent.check.evidence import Cell, Record

MAX_RECORDS = 40


class Referent:
    """The records that hold a name, an id or a date."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self.cells = cells
        self.records = {cell.record for cell in cells}
        fields = {cell.field for cell in cells}
        self.keys = {field.path[-1:] for field in fields if not field.table.is_prose}
        self._tables = {field.table for field in fields}
        self._tables_above = {above for table in self._tables for above in table.lineage()}
        self._records_above = {above for record in self.records for above in record.lineage()}
        self._wholes = set(filter(_only_groups, self._records_above))
        self._clashes: dict[Referent, bool] = {}

    def reaches(self, record: Record) -> bool:
        """Whether that record is one of ours, a part of one, or holds one."""
        return record in self._records_above or not self.records.isdisjoint(record.lineage())

    def rules_out(self, record: Record) -> bool:
        """Whether we pick other records among those of its kind."""
        if record.parent is None or self.reaches(record):
            return False
        table = record.table
        if table.is_prose:  # sentences differ too much to be each other's rivals: see `sentences`
            return not self._tables.isdisjoint(islice(table.lineage(), 1, None))
        return table in self._tables_above or not self._tables.isdisjoint(table.lineage())

    def clashes(self, other: "Referent") -> bool:
        """Whether the two cannot be said of one record."""
        if other not in self._clashes:
            self._clashes[other] = not any(map(self.reaches, other.records)) and any(
                self.rules_out(record) or record.table in self._tables for record in other.records
            )
        return self._clashes[other]

    def rivals(self, other: "Referent") -> bool:
        """Whether the two are different subjects, and not two things said of one."""
        if not self.keys.isdisjoint(other.keys) or self.clashes(other):
            return True
        shared = (record.parent in self._wholes for record in self.records & other.records)
        return self.are_parts_of_one(other) and not any(shared)

    def are_parts_of_one(self, other: "Referent") -> bool:
        """Such as the legs of a journey, in a list that has no fields of its own."""
        return not self._wholes.isdisjoint(other._wholes)


def _only_groups(record: Record) -> bool:
    """Whether it is one of a list of lists, and not the wrapper of a whole result."""
    if record.cells or not record.parent or not record.children:
        return False
    return len(record.parent.children) > 1 or record.children[0].table.name == record.table.name


@dataclass(slots=True, eq=False)
class Mention:
    start: int
    end: int
    referent: Referent


Group = tuple[Referent, ...]


@dataclass(frozen=True, slots=True)
class Subject:
    """A record fits if it fits some referent of each group."""

    groups: tuple[Group, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.groups)

    def __iter__(self) -> Iterator[Referent]:
        return (referent for group in self.groups for referent in group)

    def with_named(self, named: Sequence[Referent]) -> "Subject":
        """Rivals among these are alternatives. Each replaces its rivals from before."""
        if not named:
            return self
        groups: list[Group] = []
        for referent in dict.fromkeys(named):
            same = [group for group in groups if any(map(referent.rivals, group))]
            groups = [group for group in groups if group not in same]
            groups.append((*(other for group in same for other in group), referent))
        kept = [g for g in self.groups if not any(new.rivals(old) for new in named for old in g)]
        return Subject((*kept, *groups))

    def narrowed(self, other: "Subject") -> "Subject":
        """With those of the other's groups that leave some of our records."""
        kept = (g for g in other.groups if not any(new.clashes(old) for new in g for old in self))
        return Subject((*self.groups, *kept))

    def rules_out(self, record: Record) -> bool:
        return any(all(referent.rules_out(record) for referent in group) for group in self.groups)

    def reaches(self, record: Record) -> bool:
        return any(referent.reaches(record) for referent in self)

    def is_named_in(self, sentence: Record) -> bool:
        """Whether a sentence of prose, or one that it stands under, has all of our names."""
        words = {word for r in sentence.lineage() for cell in r.cells for word in cell.entry.words}
        names = ([r.cells[0].entry.words for r in group if r.cells] for group in self.groups)
        has_all = all(any(name and words.issuperset(name) for name in group) for group in names)
        return bool(self) and has_all

    def records(self) -> list[Record]:
        """The first of those that fit, the most narrowly named first."""
        referents = sorted(self, key=lambda referent: len(referent.records))
        cells = (cell for referent in referents for cell in referent.cells[: 5 * MAX_RECORDS])
        named = dict.fromkeys(cell.record for cell in cells)
        return list(islice((record for record in named if not self.rules_out(record)), MAX_RECORDS))


ANY_RECORD = Subject()
