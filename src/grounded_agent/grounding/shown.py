"""What of the results a feed lets through. The rest proves nothing, and is never cited."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from grounded_agent.check import Evidence
from grounded_agent.check.evidence import Cell, Field
from grounded_agent.check.evidence.flags import flags_among
from grounded_agent.check.evidence.records import Entry
from grounded_agent.check.language import LANGUAGES, Cue
from grounded_agent.check.language.folding import WORD, fold
from grounded_agent.check.language.stems import stem
from grounded_agent.check.presence import places_of
from grounded_agent.grounding.curators import DataBlockCurator
from grounded_agent.types import CapturedToolResult
from grounded_agent.types.feeds import Feed, ShownResult

_CUT_NOTE = re.compile(r"\n\[Cut to size\. .*\]\Z")
_NOTHING = object()


def shown_by(feed: str, results: Sequence[CapturedToolResult]) -> Feed:
    shown: list[ShownResult] = []
    rewritten = []
    for result in (result for result in results if result.error is None):
        shown.append(
            {"id": result.id, "name": result.name, "arguments": result.arguments, "data": None}
        )
        for prefer in ("structured", "text"):
            if (section := DataBlockCurator.section(result, prefer)) in feed:
                shown[-1]["data"], note = _printed(section, result)
                feed = feed.replace(section, note, 1)
                break
        else:
            rewritten.append((shown[-1], result))
    if rewritten:
        _keep_what_is_in(feed, rewritten)
    return Feed(shown, feed if feed.strip() else "")


def _printed(section: str, result: CapturedToolResult) -> tuple[Any, str]:
    """The data of a section as `DataBlockCurator` prints it, and its note of what was cut."""
    body = section.partition("\n")[2]
    note = _CUT_NOTE.search(body)
    if note:
        body = body[: note.start()]
    if result.has_text and (result.content.startswith(body) or result.structured_content is None):
        return body, note[0] if note else ""
    return (json.loads(body), note[0]) if note else (result.structured_content, "")


def _keep_what_is_in(feed: str, results: list[tuple[ShownResult, CapturedToolResult]]) -> None:
    raw = Evidence()
    for _, result in results:
        raw.add_result(result.id, result.name, _data(result))
    sighting = _Sighting(feed, raw)
    pointers = defaultdict(set)
    for cell in sighting.cells():
        pointers[cell.record.document.call_id].add(cell.pointer)
    for shown, result in results:
        kept = _pruned(_data(result), "", pointers[result.id], feed)
        shown["data"] = {} if kept is _NOTHING else kept


def _data(result: CapturedToolResult) -> Any:
    has_data = result.structured_content not in (None, {}) or not result.has_text
    return result.structured_content if has_data else result.content


class _Sighting:
    """Finds the raw cells that a curator printed. One that is in the feed by chance stays out."""

    def __init__(self, feed: str, raw: Evidence) -> None:
        self._raw, self._feed = raw, Evidence()
        self._feed.add_prompt(feed)
        self._stems = set(map(stem, self._feed.prose_words))
        self._times: dict[tuple[Entry, bool], int] = {}
        words = f" {' '.join(WORD.findall(fold(feed)))} "
        cues = (Cue.IN_STOCK, Cue.SOLD_OUT)
        phrases = (p for language in LANGUAGES for cue in cues for p in language.phrases_for(cue))
        says_stock = any(f" {' '.join(phrase)} " in words for phrase in phrases)
        self._flags = {
            flag.field
            for flag in flags_among(raw.fields)
            if (flag.stems <= self._stems if flag.stems else says_stock)
        }

    def cells(self) -> list[Cell]:
        seen = [cell for field in self._raw.fields for cell in field.cells if self._is_in(cell)]
        # A row is shown if something that only it has is, and a field if most such rows have it.
        telling = {cell.record for cell in seen if _tells_its_row(cell)}
        told = {record.table for record in telling}
        by_field: dict[Field, list[Cell]] = defaultdict(list)
        for cell in seen:
            if cell.record in telling or cell.record.table not in told:
                by_field[cell.field].append(cell)
        shown = []
        for field, cells in by_field.items():
            is_told = field.table in told
            rows = [cell for cell in field.cells if cell.record in telling or not is_told]
            is_a_list = len({cell.record for cell in rows}) < len(rows)
            if 2 * len(cells) > len(rows) or is_a_list or self._is_named(field):
                shown += cells
        return self._uncontested(shown)

    def _uncontested(self, cells: list[Cell]) -> list[Cell]:
        """A number that the feed has once cannot be both the price and the cost."""
        fields = defaultdict(set)
        for cell in cells:
            fields[cell.entry].add(cell.field)
        return [
            cell
            for cell in cells
            if cell.entry.folded
            or len(fields[cell.entry]) <= self._count(cell)
            or cell.field in self._flags
            or (self._is_named(cell.field) and sum(map(self._is_named, fields[cell.entry])) == 1)
        ]

    def _is_named(self, field: Field) -> bool:
        return bool(field.key.stems) and field.key.stems <= self._stems

    def _is_in(self, cell: Cell) -> bool:
        raw = cell.entry.raw
        if cell.span is not None:  # a part of a text, which is shown whole or not at all
            return False
        if raw is None or isinstance(raw, bool) or (raw == 0 and cell.field in self._flags):
            return cell.field in self._flags
        return self._count(cell) > 0

    def _count(self, cell: Cell) -> int:
        raw, unit = cell.entry.raw, cell.field.unit
        in_cents = bool(unit and unit.dimension == "money" and unit.size < 1)
        if (cell.entry, in_cents) not in self._times:
            texts = [str(raw)] + ([f"{raw / 100:.2f}"] if in_cents and isinstance(raw, int) else [])
            places = (places_of(text, [self._feed.prose], self._feed) for text in texts)
            self._times[cell.entry, in_cents] = sum(1 for cells in places for _ in cells)
        return self._times[cell.entry, in_cents]


def _tells_its_row(cell: Cell) -> bool:
    is_text = any(len(word) > 2 for word in cell.entry.words)
    return is_text and sum(other.field is cell.field for other in cell.entry.cells[:50]) == 1


def _pruned(data: Any, pointer: str, shown: set[str], feed: str) -> Any:
    if isinstance(data, dict):
        steps = {key: key.replace("~", "~0").replace("/", "~1") for key in data}
        parts = {k: _pruned(v, f"{pointer}/{steps[k]}", shown, feed) for k, v in data.items()}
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
