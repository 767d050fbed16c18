"""Cut a long result at the edge of a record, and say how much is missing."""

import math
import re
from itertools import islice
from json.encoder import encode_basestring
from typing import Any

from grounded_agent.types.large import parsed_in_pieces
from grounded_agent.types.messages import ToolOutput, sendable
from grounded_agent.types.results import CapturedToolResult, json_text

# Edges inside text, the best first: a line, a sentence, a word.
TEXT_EDGES = ((r"(?=\n)",), (r"[.!?](?=\s)", "。"), (r"(?=\s)",))
MAX_CUTS_NAMED = 5
# Split any finer, the room would hold only scraps.
MAX_SHARES = 4
LEAST_ROOM = 20
# A dict is measured until it has filled its room this many times, and then only at its end.
ROOMS_MEASURED = 10
LEAST_MEASURED = 20_000
LAST_ENTRIES = 8
ENTRY_EFFORT = 40


def output_for_gatherer(result: CapturedToolResult) -> ToolOutput:
    if result.error is not None:
        text = f"Error: {excerpt_of(result, result.error)}"
    else:
        text = excerpt_of(result, result.content)
    return ToolOutput(result.id, result.name, text, failed=result.error is not None)


def excerpt_of(result: CapturedToolResult, text: str) -> str:
    """The result's content or its error, cut to its size. Each is cut only once."""
    if len(text) <= result.max_chars:
        return text
    if (text, result.max_chars) not in result.excerpts:
        result.excerpts[text, result.max_chars] = cut_text(text, result.max_chars)
    return result.excerpts[text, result.max_chars]


def cut_ahead(result: CapturedToolResult) -> CapturedToolResult:
    """Cut a result that has just been made, so that its readers on the event loop need not."""
    data, limit = result.structured_content, result.max_chars
    if len(result.content) > limit and not result.has_text and isinstance(data, dict | list):
        # The content is this data in print, so there is no need to parse it.
        result.excerpts[result.content, limit] = sendable(cut_data(data, limit))
    excerpt_of(result, result.content if result.error is None else result.error)
    return result


def cut_text(text: str, limit: int) -> str:
    """At most `limit` characters, and a note. JSON is cut as data, so it stays valid."""
    if len(text) <= limit:
        return text
    try:
        if text.lstrip().startswith(("[", "{")):
            return cut_data(parsed_in_pieces(text), limit)
    except (ValueError, RecursionError):
        pass
    kept = _leading_text(text, limit)
    return kept + _note([f"{len(text) - len(kept)} of {len(text)} characters"])


def fit_data(data: Any, limit: int) -> tuple[Any, str]:
    """Return the data that fits in `limit` characters of one-line JSON, and a note of the rest."""
    missing: list[str] = []
    kept = _shrink(data, limit, "", missing)
    return (kept, _note(missing)) if missing else (data, "")


def cut_data(data: Any, limit: int) -> str:
    kept, note = fit_data(data, limit)
    return json_text(kept) + note


def has_lost_rows(text: str, data: Any) -> bool:
    """Whether a text has a note that rows were cut from this data, and not only a long string."""
    note = re.search(r"\[Cut to size\. Missing: (.*)\]", text)
    cuts = re.findall(r"\d+ of \d+ (\w+)|and more", note[1]) if note else []
    return any(unit != "characters" or not isinstance(data, dict | list) for unit in cuts)


def _note(missing: list[str]) -> str:
    more = ", and more" if len(missing) > MAX_CUTS_NAMED else ""
    return f"\n[Cut to size. Missing: {', '.join(missing[:MAX_CUTS_NAMED])}{more}.]"


def _leading_text(text: str, limit: int) -> str:
    for edges in TEXT_EDGES:
        to_the_last = (re.match(f"(?s).*{edge}", text[: limit + 1]) for edge in edges)
        end = max(match.end() if match else 0 for match in to_the_last)
        # A title line above one long paragraph is not a useful place to stop.
        if limit // 4 < end <= limit:
            return text[:end].rstrip()
    return text[:limit]


def _size(data: Any, up_to: float = math.inf) -> int:
    """The length of its JSON. It stops counting once it is past `up_to`."""
    size, waiting = 0, [data]
    for value in waiting:
        kind = type(value)
        if kind is str:
            size += len(value if len(value) > up_to else encode_basestring(value))
        elif isinstance(value, list):
            size += 2 * len(value) or 2
            waiting += value if size <= up_to else ()
        elif isinstance(value, dict):
            size += 4 * len(value) or 2
            waiting += (*value, *value.values()) if size <= up_to else ()
        elif kind is int or (kind is float and math.isfinite(value)):
            size += len(repr(value))
        elif value is None or kind is bool:
            size += 5 if value is False else 4
        else:
            size += len(json_text(value))
        if size > up_to:
            break
    return size


def _shrink(value: Any, room: int, where: str, missing: list[str]) -> Any:
    if _size(value, room) <= room:
        return value
    place = f" in {where[:60]}" if where else ""
    kept: Any
    if isinstance(value, list):
        kept, unit = _shrink_list(value, room, where, missing), "items"
    elif isinstance(value, dict):
        kept, unit = _shrink_dict(value, room, where, missing), "entries"
        if len(value) - len(kept) <= MAX_CUTS_NAMED:
            unit = f"entries ({', '.join(key[:60] for key in value if key not in kept)})"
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
        left -= _size(item, left) + 2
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
    sizes = _entry_sizes(entries, room)
    # A dict is likely a record, so it is opened only when it crowds out all else.
    large = [
        key
        for key, size in sizes.items()
        if size > 2 * LEAST_ROOM
        and size > room / (2 if isinstance(entries[key], dict) else 2 * MAX_SHARES)
        and isinstance(entries[key], dict | list | str)
    ]
    reserved = room // 2 if large else 0
    kept = {}
    for key in [key for key in sizes if key not in large]:
        if sizes[key] <= room - reserved:
            kept[key] = entries[key]
            room -= sizes[key]
    sharing = large[:MAX_SHARES]
    if len(sharing) > 1:  # the smallest first, so that what it leaves goes to the others
        most = max(MAX_SHARES * room, LEAST_MEASURED)
        sharing.sort(key=lambda key: min(_size({key: entries[key]}, most), most))
    for done, key in enumerate(sharing):
        share = room // (len(sharing) - done) - _size(key) - 4
        if share >= LEAST_ROOM:
            kept[key] = _shrink(entries[key], share, f"{where}/{key}", missing)
            room -= _size(key) + _size(kept[key]) + 4
    return {key: kept[key] for key in sizes if key in kept}


def _entry_sizes(entries: dict[str, Any], room: int) -> dict[str, int]:
    """Measure the entries that may be kept: in a huge dict, the first ones and the last few."""
    most = max(room, 2 * LEAST_ROOM) + 1

    def measured(key: str) -> int:
        return min(_size(key, most) + _size(entries[key], most) + 4, most)

    sizes = {}
    effort = max(ROOMS_MEASURED * room, LEAST_MEASURED)
    for key in entries:
        sizes[key] = measured(key)
        effort -= sizes[key] + ENTRY_EFFORT
        if effort < 0:
            break
    last = list(islice(reversed(entries), LAST_ENTRIES))  # where a total is likely to be
    return sizes | {key: measured(key) for key in reversed(last) if key not in sizes}
