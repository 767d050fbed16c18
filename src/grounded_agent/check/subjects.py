"""What a name points to, and which records a clause may therefore speak of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from grounded_agent.check.evidence import Cell, Evidence, Record
from grounded_agent.check.lazy import lazy
from grounded_agent.check.limits import MAX_RECORDS


class Referent:
    """The records that hold a name, an id or a date."""

    def __init__(self, cells: Sequence[Cell], evidence: Evidence) -> None:
        self.cells, self._evidence = cells, evidence
        self.records = {cell.record for cell in cells}
        fields = {cell.field for cell in cells}
        self.keys = {field.path[-1:] for field in fields if not field.table.language}
        self._tables = {field.table for field in fields}
        self._tables |= {t.parent for t in self._tables if t.language and t.parent}
        self._kinds = set(map(evidence.kind, self._tables))
        self._clashes: dict[Referent, bool] = {}

    @lazy
    def _kinds_above(self) -> set[object]:
        return {kind for table in self._tables for kind in self._evidence.lineage(table)}

    @lazy
    def _records_above(self) -> set[Record]:
        parents = {record.parent for record in self.records if record.parent}
        return self.records.union(*(parent.lineage() for parent in parents))

    @lazy
    def _owners(self) -> set[Record]:
        """The records whose texts have our sentences. Their other parts are not ruled out."""
        lineages = (record.lineage() for record in self.records if record.table.language)
        return {next((r for r in above if not r.table.language), above[-1]) for above in lineages}

    @lazy
    def _wholes(self) -> set[Record]:
        """The lists of a list of lists that hold our records, such as a journey holds its legs."""
        return {
            record
            for record in self._records_above
            if record.children and not record.cells and record.parent
            if record.parent.children[1:] or record.children[0].table.name == record.table.name
        }

    def reaches(self, record: Record) -> bool:
        """Whether that record is one of ours, a part of one, or holds one."""
        if record in self._records_above:
            return True
        while (above := record.parent) and above not in self.records:
            record = above
        return above is not None

    def rules_out(self, record: Record) -> bool:
        """Whether we pick other records among those of its kind."""
        if record.parent is None or self.reaches(record):
            return False
        if not self._owners.isdisjoint(record.lineage()):
            return False
        kinds = self._evidence.lineage(record.table)
        if record.table.language:  # sentences differ too much to exclude each other as rows do
            return not self._kinds.isdisjoint(kinds[1:])
        return kinds[0] in self._kinds_above or not self._kinds.isdisjoint(kinds)

    def clashes(self, other: "Referent") -> bool:
        """Whether the two cannot be said of one record."""
        if other not in self._clashes:
            self._clashes[other] = not any(map(self.reaches, other.records)) and any(
                self.rules_out(record) or record.table in self._tables for record in other.records
            )
        return self._clashes[other]

    def is_alternative_to(self, other: "Referent") -> bool:
        """Whether the two are different subjects, and not two things said of one."""
        if not self.keys.isdisjoint(other.keys) or self.clashes(other):
            return True
        shared = (record.parent in self._wholes for record in self.records & other.records)
        return self.shares_a_whole(other) and not any(shared)

    def shares_a_whole(self, other: "Referent") -> bool:
        return not self._wholes.isdisjoint(other._wholes)


Group = tuple[Referent, ...]


@dataclass(frozen=True, slots=True)
class Subject:
    """A set of records. One fits if it fits some referent of each group, so with none all do."""

    groups: tuple[Group, ...] = ()
    guessed: frozenset[Referent] = frozenset()
    """Those that the wording does not tie to this clause, such as the last sentence's."""

    def __bool__(self) -> bool:
        return bool(self.groups)

    def __iter__(self) -> Iterator[Referent]:
        return (referent for group in self.groups for referent in group)

    @property
    def sure(self) -> "Subject":
        if not self.guessed:
            return self
        return Subject(tuple(group for group in self.groups if self.guessed.isdisjoint(group)))

    def as_guess(self) -> "Subject":
        return Subject(self.groups, frozenset(self))

    def with_named(self, named: Sequence[Referent]) -> "Subject":
        """Alternatives among these form a group. Each replaces its alternatives from before."""
        if not named:
            return self
        groups: list[Group] = []
        for referent in dict.fromkeys(named):
            same = [group for group in groups if any(map(referent.is_alternative_to, group))]
            groups = [group for group in groups if group not in same]
            groups.append((*(other for group in same for other in group), referent))
        kept = [g for g in self.groups if not any(n.is_alternative_to(o) for n in named for o in g)]
        return Subject((*kept[-4:], *groups), self.guessed.difference(named))

    def narrowed(self, other: "Subject") -> "Subject":
        """With those of the other's groups that leave some of our records."""
        if not other:
            return self
        kept = (g for g in other.groups if not any(new.clashes(old) for new in g for old in self))
        return Subject((*self.groups, *kept), self.guessed | other.guessed)

    def rules_out(self, record: Record) -> bool:
        for group in self.groups:  # it runs for each cell, and loops are quicker than `any`
            for referent in group:
                if not referent.rules_out(record):
                    break
            else:
                return True
        return False

    def reaches(self, record: Record) -> bool:
        return any(referent.reaches(record) for referent in self)

    def records(self) -> list[Record]:
        """The first of those that fit, the most narrowly named first, and then the latest."""
        referents = [*self][::-1]
        referents.sort(key=lambda referent: len(referent.records))
        cells = (cell for referent in referents for cell in referent.cells[: 5 * MAX_RECORDS])
        named = dict.fromkeys(cell.record for cell in cells)
        return list(islice((record for record in named if not self.rules_out(record)), MAX_RECORDS))


ANY_RECORD = Subject()
