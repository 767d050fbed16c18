"""What of the results a feed lets through. The rest proves nothing, and is never cited."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from grounded_agent.check import Evidence
from grounded_agent.check.evidence.records import pointer_step
from grounded_agent.grounding.curators import DataBlockCurator
from grounded_agent.grounding.sighting import Sighting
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
    sighting = Sighting(feed, raw)
    pointers = defaultdict(set)
    for cell in sighting.cells():
        pointers[cell.provenance.call_id].add(cell.pointer)
    for shown, result in results:
        kept = _pruned(_data(result), "", pointers[result.id], feed)
        shown["data"] = {} if kept is _NOTHING else kept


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
