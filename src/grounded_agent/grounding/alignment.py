"""Find which values of the raw results a custom curator's text shows.

That gives them their records and pointers. A value that is in the text by chance stays out.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Any

from grounded_agent.check import Evidence
from grounded_agent.check.evidence import Cell, Field, Record
from grounded_agent.check.evidence.flags import flags_among
from grounded_agent.check.evidence.match import places_of
from grounded_agent.check.evidence.records import pointer_step
from grounded_agent.check.languages import LANGUAGES, Cue
from grounded_agent.check.lazy import lazy
from grounded_agent.check.text.words import stem
from grounded_agent.types import CapturedToolResult

_MOST_PLACES = 200
_NOTHING = object()


def data_shown_in(feed: str, results: Sequence[CapturedToolResult]) -> list[Any]:
    """Return each result's data, less the values that the text does not show."""
    raw = Evidence()
    for result in results:
        raw.add_result(result.id, result.name, _data(result))
    pointers = defaultdict(set)
    for cell in _Aligner(feed, raw).shown_cells():
        pointers[cell.provenance.call_id].add(cell.pointer)
    kept = (_pruned(_data(result), "", pointers[result.id], feed) for result in results)
    return [{} if data is _NOTHING else data for data in kept]


def _data(result: CapturedToolResult) -> Any:
    has_data = result.structured_content not in (None, {}) or not result.has_text
    return result.structured_content if has_data else result.content


def _pruned(data: Any, pointer: str, shown: set[str], feed: str) -> Any:
    if isinstance(data, dict):
        parts = {k: _pruned(v, pointer + pointer_step(k), shown, feed) for k, v in data.items()}
        return {key: part for key, part in parts.items() if part is not _NOTHING} or _NOTHING
    if isinstance(data, list):
        items = [_pruned(item, f"{pointer}/{at}", shown, feed) for at, item in enumerate(data)]
        while items and items[-1] is _NOTHING:
            items.pop()
        return [{} if item is _NOTHING else item for item in items] or (
            _NOTHING if data or pointer else []
        )
    is_whole_text = isinstance(data, str) and len(data) > 30 and data.strip() in feed
    return data if pointer in shown or is_whole_text else _NOTHING


class _Aligner:
    """Matches the cells of raw results with the sentences of a curator's text."""

    def __init__(self, feed: str, raw: Evidence) -> None:
        self._raw, self._feed = raw, Evidence()
        self._feed.add_prompt(feed)
        self._words = {word for prompt in self._feed.prompts for word in prompt.prose_words}
        self._places: dict[tuple[str, bool], list[Record]] = {}
        self._lines: dict[Record, set[Record]] = {}
        stems = set(map(stem, self._words))
        flags = list(flags_among(raw.fields))
        self._flags = {flag.field for flag in flags if flag.stems and flag.stems <= stems}
        self._availability = {flag.field for flag in flags if not flag.stems}
        self._says = {True: self._with_cue(Cue.IN_STOCK), False: self._with_cue(Cue.SOLD_OUT)}

    def shown_cells(self) -> list[Cell]:
        """Return the cells that the curator printed.

        A row counts if a value unique to it is in the text, and a field if most such rows show it.
        """
        seen = [cell for field in self._raw.fields for cell in field.cells if self._is_in(cell)]
        shown_rows = {cell.record for cell in seen if self._identifies_its_row(cell)}
        tables = {record.table for record in shown_rows}
        by_field: dict[Field, list[Cell]] = defaultdict(list)
        for cell in seen:
            if cell.record in shown_rows or cell.record.table not in tables:
                by_field[cell.field].append(cell)
        shown = []
        for field, cells in by_field.items():
            rows = sum(
                cell.record in shown_rows or field.table not in tables for cell in field.cells
            )
            if 2 * len(cells) > rows or field.is_list or self._is_named(field, self._words):
                shown += cells
        return self._unambiguous(shown)

    def _unambiguous(self, cells: list[Cell]) -> list[Cell]:
        """Drop a number that is printed once but fits two fields, such as a price and a cost."""
        alike = defaultdict(list)
        for cell in cells:
            alike[cell.record, str(cell.raw)].append(cell)
        kept = []
        for group in alike.values():
            is_clear = len(group) == 1 or len(self._places_of(group[0])) >= len(group)
            words = self._words
            kept += [
                c
                for c in group
                if is_clear or not _is_a_number(c) or self._is_named(c.field, words)
            ]
        return kept

    def _is_in(self, cell: Cell) -> bool:
        raw = cell.raw
        if cell.span is not None:  # a part of a text, which is shown whole or not at all
            return False
        if raw is None or isinstance(raw, bool) or (raw == 0 and cell.field in self._availability):
            if cell.field not in self._availability:
                return cell.field in self._flags
            lines, saying = self._lines_of(cell.record), self._says[bool(cell.truth)]
            is_printed_raw = not any(self._says.values()) and self._is_named(
                cell.field, self._words
            )
            return is_printed_raw or bool(saying & lines if lines else saying)
        if not _is_a_number(cell):
            return bool(self._places_of(cell))
        # A number must stand with its record's name, or with that of its field.
        lines = self._lines_of(cell.record)
        return any(
            not lines
            or not lines.isdisjoint(place.lineage())
            or self._is_named(cell.field, set(place.cells[0].words))
            for place in self._places_of(cell)
        )

    def _lines_of(self, record: Record) -> set[Record]:
        """Return the feed's sentences that name the record."""
        if record not in self._lines:
            texts = (cell for cell in record.cells if cell.words and cell.span is None)
            names = (
                cell
                for cell in texts
                if self._identifies_its_row(cell)
                and (cell.field.sort == "id" or not _is_a_number(cell))
            )
            self._lines[record] = {place for cell in names for place in self._places_of(cell)}
        return self._lines[record]

    def _places_of(self, cell: Cell) -> list[Record]:
        raw, unit = cell.raw, cell.field.unit
        in_cents = bool(unit and unit.dimension == "money" and unit.size < 1)
        if (str(raw), in_cents) not in self._places:
            texts = [str(raw)] + ([f"{raw / 100:.2f}"] if in_cents and isinstance(raw, int) else [])
            places = (p for text in texts for p in places_of(text, self._feed.prompts, self._feed))
            self._places[str(raw), in_cents] = [p.record for p in islice(places, _MOST_PLACES)]
        return self._places[str(raw), in_cents]

    def _with_cue(self, cue: int) -> set[Record]:
        phrases = (phrase for x in LANGUAGES for phrase in x.cues.get(cue, "").split())
        places = (places_of(phrase, self._feed.prompts, self._feed) for phrase in phrases)
        return {cell.record for cells in places for cell in cells}

    @lazy
    def _counts(self) -> Counter[tuple[Field, object]]:
        return Counter((field, cell.raw) for field in self._raw.fields for cell in field.cells)

    def _identifies_its_row(self, cell: Cell) -> bool:
        is_text = len("".join(cell.words)) > 2
        return is_text and self._counts[cell.field, cell.raw] == 1

    @staticmethod
    def _is_named(field: Field, words: set[str] | frozenset[str]) -> bool:
        """Whether the words hold the field's exact name. A synonym could mean another field."""
        own = field.key.words[:-1] if field.key.unit and field.key.words[1:] else field.key.words
        return bool(own) and words.issuperset(own)


def _is_a_number(cell: Cell) -> bool:
    return all(word.isdigit() for word in cell.words) and str(cell.raw).count("-") < 2
