"""Finding the raw cells that a curator printed. One that is in the feed by chance stays out."""

from collections import defaultdict
from itertools import islice

from grounded_agent.check import Evidence
from grounded_agent.check.evidence import Cell, Field, Record
from grounded_agent.check.evidence.flags import flags_among, truth
from grounded_agent.check.evidence.records import Entry
from grounded_agent.check.language import LANGUAGES, Cue
from grounded_agent.check.language.stems import stem
from grounded_agent.check.presence import places_of

_MOST_PLACES = 200


class Sighting:
    def __init__(self, feed: str, raw: Evidence) -> None:
        self._raw, self._feed = raw, Evidence()
        self._feed.add_prompt(feed)
        self._places: dict[tuple[Entry, bool], list[Record]] = {}
        self._lines: dict[Record, set[Record]] = {}
        stems = set(map(stem, self._feed.prose_words))
        flags = list(flags_among(raw.fields))
        self._flags = {flag.field for flag in flags if flag.stems and flag.stems <= stems}
        self._availability = {flag.field for flag in flags if not flag.stems}
        self._says = {True: self._with_cue(Cue.IN_STOCK), False: self._with_cue(Cue.SOLD_OUT)}

    def cells(self) -> list[Cell]:
        """A row is shown if something only it has is, and a field if most such rows have it."""
        seen = [cell for field in self._raw.fields for cell in field.cells if self._is_in(cell)]
        telling = {cell.record for cell in seen if _tells_its_row(cell)}
        told = {record.table for record in telling}
        by_field: dict[Field, list[Cell]] = defaultdict(list)
        for cell in seen:
            if cell.record in telling or cell.record.table not in told:
                by_field[cell.field].append(cell)
        shown = []
        for field, cells in by_field.items():
            rows = sum(cell.record in telling or field.table not in told for cell in field.cells)
            if (
                2 * len(cells) > rows
                or field.is_list
                or self._is_named(field, self._feed.prose_words)
            ):
                shown += cells
        return self._uncontested(shown)

    def _uncontested(self, cells: list[Cell]) -> list[Cell]:
        """A number that a record's line has once cannot be both its price and its cost."""
        alike = defaultdict(list)
        for cell in cells:
            alike[cell.record, cell.entry].append(cell)
        kept = []
        for group in alike.values():
            is_clear = len(group) == 1 or len(self._places_of(group[0])) >= len(group)
            words = self._feed.prose_words
            kept += [
                c
                for c in group
                if is_clear or not _is_a_number(c) or self._is_named(c.field, words)
            ]
        return kept

    def _is_in(self, cell: Cell) -> bool:
        raw = cell.entry.raw
        if cell.span is not None:  # a part of a text, which is shown whole or not at all
            return False
        if raw is None or isinstance(raw, bool) or (raw == 0 and cell.field in self._availability):
            if cell.field not in self._availability:
                return cell.field in self._flags
            lines, saying = self._lines_of(cell.record), self._says[bool(truth(cell))]
            is_printed_raw = not any(self._says.values()) and self._is_named(
                cell.field, self._feed.prose_words
            )
            return is_printed_raw or bool(saying & lines if lines else saying)
        if not _is_a_number(cell):
            return bool(self._places_of(cell))
        # A number must stand with its record's name, or with that of its field.
        lines = self._lines_of(cell.record)
        return any(
            not lines
            or not lines.isdisjoint(place.lineage())
            or self._is_named(cell.field, set(place.cells[0].entry.words))
            for place in self._places_of(cell)
        )

    def _lines_of(self, record: Record) -> set[Record]:
        """The feed's sentences that have one of the record's texts."""
        if record not in self._lines:
            texts = (cell for cell in record.cells if cell.entry.words and cell.span is None)
            names = (
                cell
                for cell in texts
                if _tells_its_row(cell) and (cell.field.sort == "id" or not _is_a_number(cell))
            )
            self._lines[record] = {place for cell in names for place in self._places_of(cell)}
        return self._lines[record]

    def _places_of(self, cell: Cell) -> list[Record]:
        raw, unit = cell.entry.raw, cell.field.unit
        in_cents = bool(unit and unit.dimension == "money" and unit.size < 1)
        if (cell.entry, in_cents) not in self._places:
            texts = [str(raw)] + ([f"{raw / 100:.2f}"] if in_cents and isinstance(raw, int) else [])
            places = (p for text in texts for p in places_of(text, [self._feed.prose], self._feed))
            self._places[cell.entry, in_cents] = [p.record for p in islice(places, _MOST_PLACES)]
        return self._places[cell.entry, in_cents]

    def _with_cue(self, cue: Cue) -> set[Record]:
        phrases = (phrase for language in LANGUAGES for phrase in language.phrases_for(cue))
        entries = (entry for phrase in phrases for entry in self._feed.prose.with_phrase(phrase))
        return {cell.record for entry in entries for cell in entry.cells}

    @staticmethod
    def _is_named(field: Field, words: set[str] | frozenset[str]) -> bool:
        """By its very words: to the check, `cost` would be as good as "price"."""
        own = field.key.words[:-1] if field.key.unit and field.key.words[1:] else field.key.words
        return bool(own) and words.issuperset(own)


def _is_a_number(cell: Cell) -> bool:
    return all(word.isdigit() for word in cell.entry.words) and str(cell.entry.raw).count("-") < 2


def _tells_its_row(cell: Cell) -> bool:
    is_text = any(len(word) > 2 for word in cell.entry.words)
    return is_text and sum(other.field is cell.field for other in cell.entry.cells[:50]) == 1
