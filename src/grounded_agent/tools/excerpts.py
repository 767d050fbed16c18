"""Cut a long result at the edge of a record, and say how much is missing."""

import json
import re
from collections.abc import Callable
from typing import Any

from grounded_agent.types.messages import ToolOutput
from grounded_agent.types.results import CapturedToolResult, json_text

# Edges inside text, the best first: a line, a sentence, a word.
TEXT_EDGES = (r"\n", r"(?<=[.!?])\s|(?<=。)", r"\s")
MAX_CUTS_NAMED = 5
# Split any finer, the room would hold only scraps.
MAX_SHARES = 4
LEAST_ROOM = 20


def output_for_gatherer(result: CapturedToolResult) -> ToolOutput:
    if result.error is not None:
        text = f"Error: {cut_text(result.error, result.max_chars)}"
    else:
        text = cut_text(result.content, result.max_chars)
    return ToolOutput(result.id, result.name, text, failed=result.error is not None)


def cut_text(text: str, limit: int) -> str:
    """At most `limit` characters, and a note. JSON is cut as data, so it stays valid."""
    if len(text) <= limit:
        return text
    try:
        if text.lstrip().startswith(("[", "{")):
            return cut_data(json.loads(text), limit, json_text)
    except (ValueError, RecursionError):
        pass
    kept = _leading_text(text, limit)
    return kept + _note([f"{len(text) - len(kept)} of {len(text)} characters"])


def cut_data(data: Any, limit: int, render: Callable[[Any], str]) -> str:
    """The limit counts one-line JSON, so every rendering shows the same records."""
    missing: list[str] = []
    text = render(_shrink(data, limit, "", missing))
    return text + _note(missing) if missing else text


def _note(missing: list[str]) -> str:
    more = ", and more" if len(missing) > MAX_CUTS_NAMED else ""
    return f"\n[Cut to size. Missing: {', '.join(missing[:MAX_CUTS_NAMED])}{more}.]"


def _leading_text(text: str, limit: int) -> str:
    for edge in TEXT_EDGES:
        ends = [match.start() for match in re.finditer(edge, text[: limit + 1])]
        # A title line above one long paragraph is not a useful place to stop.
        if ends and limit // 4 < ends[-1] <= limit:
            return text[: ends[-1]].rstrip()
    return text[:limit]


def _size(value: Any) -> int:
    return len(json_text(value))


def _shrink(value: Any, room: int, where: str, missing: list[str]) -> Any:
    if _size(value) <= room:
        return value
    place = f" in {where[:60]}" if where else ""
    kept: Any
    if isinstance(value, list):
        kept, unit = _shrink_list(value, room, where, missing), "items"
    elif isinstance(value, dict):
        kept, unit = _shrink_dict(value, room, where, missing), "entries"
        if len(dropped := [key[:60] for key in value if key not in kept]) <= MAX_CUTS_NAMED:
            unit = f"entries ({', '.join(dropped)})"
    elif isinstance(value, str):
        kept, unit = _shrink_string(value, room), "characters"
    else:
        missing.append(f"a long number{place}")
        return None
    if len(kept) < len(value):
        missing.append(f"{len(value) - len(kept)} of {len(value)} {unit}{place}")
    return kept


def _shrink_string(text: str, room: int) -> str:
    limit = room - 2
    while (excess := _size(kept := _leading_text(text, limit)) - room) > 0:
        limit = len(kept) - 1 - excess // 6  # one character takes up to six in JSON
    return kept


def _shrink_list(items: list[Any], room: int, where: str, missing: list[str]) -> list[Any]:
    kept = []
    left = room
    for item in items:
        left -= _size(item) + 2
        if left < 0:
            break
        kept.append(item)
    if kept or room < LEAST_ROOM:
        return kept
    return [_shrink(items[0], room - 2, f"{where}/0", missing)]


def _shrink_dict(
    entries: dict[str, Any], room: int, where: str, missing: list[str]
) -> dict[str, Any]:
    """Keep the small entries whole (a total, a name), and let the large ones share the rest."""
    sizes = {key: _size(key) + _size(value) + 4 for key, value in entries.items()}
    # A dict is likely a record, so it is opened only when it crowds out all else.
    large = [
        key
        for key, value in entries.items()
        if sizes[key] > room / (2 if isinstance(value, dict) else 2 * MAX_SHARES)
        and isinstance(value, dict | list | str)
        and sizes[key] > 2 * LEAST_ROOM
    ]
    reserved = room // 2 if large else 0
    kept = {}
    for key in [key for key in entries if key not in large]:
        if sizes[key] <= room - reserved:
            kept[key] = entries[key]
            room -= sizes[key]
    sharing = sorted(large[:MAX_SHARES], key=sizes.__getitem__)
    for done, key in enumerate(sharing):
        share = room // (len(sharing) - done) - _size(key) - 4
        if share >= LEAST_ROOM:
            kept[key] = _shrink(entries[key], share, f"{where}/{key}", missing)
            room -= _size(key) + _size(kept[key]) + 4
    return {key: kept[key] for key in entries if key in kept}
