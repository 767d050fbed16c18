"""The data that is laid out in a text: JSON, CSV, Markdown tables and lines of "key: value"."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from grounded_agent.check.evidence.embedded import Excerpt, embedded_json
from grounded_agent.check.language.keys import is_a_name
from grounded_agent.check.language.patterns import lazy

Layout = tuple[int, int, Any]

_LINE = lazy(r"[^\r\n]++(?:\r?\n|\r|$)")
_SEPARATORS = "|\t;,"
_CELLS = {
    mark: lazy(rf' *+(?:"((?:[^"]|"")*+)" *+(?=[{mark}]|$)|([^{mark}]*+))[{mark}]?')
    for mark in _SEPARATORS
}
_RULE = lazy(r"[\s|:-]+")
_PAIR = lazy(r"[ \t#*-]{0,8}+(?P<key>[^\W\d][^:=|\d.!?,]{0,40}+)(?:: |:\*\* |=)\s*+(?P<value>\S.*)")
_MAX_HEADER_WORDS = 5


def layouts(text: str) -> Iterator[Layout]:
    """The start, the end and the data of each, in order. What lies between them is prose."""
    at = 0
    for start, end, data in embedded_json(text) if "{" in text or "[" in text else ():
        yield from _in_lines(text, at, start)
        yield start, end, data
        at = end
    yield from _in_lines(text, at, len(text))


def _in_lines(text: str, start: int, end: int) -> Iterator[Layout]:
    lines = [Excerpt(m[0].rstrip(), *m.span()) for m in _LINE().finditer(text, start, end)]
    at = 0
    while at < len(lines) - 1:
        rows, used = _table(lines, at) or _pairs(lines, at) or (None, 1)
        if rows:
            yield lines[at].start, lines[at + used - 1].end, rows
        at += used


def _table(lines: list[Excerpt], first: int) -> tuple[list[Any], int] | None:
    head, below = str(lines[first].value), str(lines[first + 1].value)
    mark = next((mark for mark in _SEPARATORS if mark in head and mark in below), None)
    if mark is None or head.endswith((".", ":", "!", "?")):
        return None
    header = [str(cell.value).strip("* \ufeff") for cell in _cells(lines[first], mark)]
    is_ruled = mark == "|" and _RULE().fullmatch(below)
    is_wordy = any(len(name.split()) > _MAX_HEADER_WORDS or ":" in name for name in header)
    has_numbers = any(re.search(r"(?<![a-zA-Z_\d])\d", name) for name in header)
    if len(header) < 2 or (not is_ruled and (is_wordy or has_numbers or head[0] in "-*#")):
        return None
    header = [name if name not in header[:at] else f"{name} {at}" for at, name in enumerate(header)]
    rows, at = [], first + (2 if is_ruled else 1)
    while at < len(lines) and lines[at].start == lines[at - 1].end:
        cells = _cells(lines[at], mark)
        if len(cells) != len(header):
            break
        rows.append(dict(zip(header, cells, strict=True)))
        at += 1
    return (rows, at - first) if rows else None


def _cells(line: Excerpt, mark: str) -> list[Excerpt]:
    text, cells = str(line.value), []
    start, end = 0, len(text)
    if mark == "|":
        start, end = len(text) - len(text.lstrip(" |")), len(text.removesuffix("|"))
    for cell in _CELLS[mark]().finditer(text, start, end):
        if not cell[0] and text[end - 1] != mark:
            break
        group = 2 if cell[1] is None else 1
        written = cell[group].rstrip()
        at = line.start + cell.start(group)
        cells.append(Excerpt(written.replace('""', '"'), at, at + len(written)))
    return cells


def _pairs(lines: list[Excerpt], first: int) -> tuple[list[Any], int] | None:
    """A record ends where its first key comes again. Other keys may hold several values."""
    pairs: list[tuple[str, Excerpt]] = []
    at = first
    while at < len(lines) and (pair := _PAIR().fullmatch(str(lines[at].value))):
        if len(pair["value"]) > 100 and at == first:
            break
        start = lines[at].start + pair.start("value")
        value = Excerpt(pair["value"], start, start + len(pair["value"]))
        pairs.append((pair["key"].strip("* "), value))
        at += 1
    # Under a bullet or a heading the lines are about its subject, which the outline of prose keeps.
    above = str(lines[first - 1].value) if first else ""
    is_nested = above.startswith(("#", "*")) or str(lines[first].value).startswith((" ", "\t"))
    if len(pairs) < 2 or is_nested or all(is_a_name(key) for key, _ in pairs):
        return ([], len(pairs)) if pairs else None
    rows: list[dict[str, list[Excerpt]]] = []
    for key, group in groupby(pairs, key=lambda pair: pair[0]):
        if key == pairs[0][0]:
            rows.append({})
        rows[-1].setdefault(key, []).extend(value for _, value in group)
    return [{k: v if v[1:] else v[0] for k, v in row.items()} for row in rows], len(pairs)
