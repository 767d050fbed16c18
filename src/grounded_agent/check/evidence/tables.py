"""Rows in lines of text: CSV, Markdown, the output of SQL shells and data frames, "key: value"."""

import csv
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from grounded_agent.check.evidence.formats import Layout, Located
from grounded_agent.check.text.words import is_a_name

_LINE = re.compile(r"([^\r\n]*+)(?:\r\n?|\n|$)")
_SEPARATORS = "|\t;,"
_MAY_HAVE_ROWS = re.compile(r"[|\t;,=]|: |:\*| {2}")
_RULE = re.compile(r"[\s|:+=]*+-[\s|:+=-]*+")
_NO_HEADER = re.compile(r":|(?<![\w(-])\d(?![\w-]*$)|[.!?]$|^[-*#] ")
_PAIR = re.compile(
    r"[ \t#*-]{0,8}+(?P<key>[^\W\d][^:=|\d.!?,]{0,40}+)(?:: |:\*\* |=)\s*+(?P<value>\S.*)"
)
_MAX_HEADER_WORDS = 5


class _Line(NamedTuple):
    text: str
    start: int


Rows = tuple[list[Any], int]
"""The rows, and the number of lines that they took."""


def rows_in(text: str, start: int, end: int) -> Iterator[Layout]:
    if text.find("\n", start, end) < 0 > text.find("\r", start, end):
        return
    lines = [_Line(m[1].rstrip(" \u00a0"), m.start()) for m in _LINE.finditer(text, start, end)]
    at = 0
    while at < len(lines) - 1:
        found = None
        if _MAY_HAVE_ROWS.search(lines[at].text):
            found = _separated(lines, at) or _pairs(lines, at) or _aligned(lines, at)
        rows, used = found or ([], 1)
        if rows:
            last = lines[at + used - 1]
            yield lines[at].start, last.start + len(last.text), rows
        at += used


def _separated(lines: list[_Line], first: int) -> Rows | None:
    head = lines[first].text
    below = next((line.text for line in lines[first + 1 : first + 4] if line.text.strip()), "")
    is_ruled = "|" in head and _RULE.fullmatch(below) is not None
    mark = "|" if is_ruled else next((m for m in _SEPARATORS if m in head and m in below), None)
    if mark is None or (head[-1] in ".:!?" and not is_ruled):
        return None
    found = _split(lines, first, mark)
    header = [str(cell.value).strip("* \ufeff") for cell in next(found, ([], 0))[0]]
    is_wordy = any(
        len(name.split()) > _MAX_HEADER_WORDS or _NO_HEADER.search(name) for name in header
    )
    is_data = (
        any(name[:1].isdigit() for name in header[:2]) or (header[-1:] or [""])[0][:1].isdigit()
    )
    if sum(map(bool, header)) < 2 or ((is_wordy or is_data) and not is_ruled):
        return None
    header = [name if name not in header[:at] else f"{name} {at}" for at, name in enumerate(header)]
    rows, end, blanks = [], first, 0
    for cells, after in found:
        if _RULE.fullmatch(lines[after - 1].text) or not any(cell.value for cell in cells):
            blanks += 1
            continue
        is_short = len(header) > len(cells) > 2 and not str(cells[-1].value).endswith(".")
        is_a_header = (
            after < len(lines)
            and lines[after].text.startswith("|")
            and _RULE.fullmatch(lines[after].text)
        )
        if (len(cells) != len(header) and not is_short) or blanks > 3 or is_a_header:
            break
        rows.append(dict(zip(header, cells, strict=False)))
        end, blanks = after, 0
    return (rows, end - first) if rows else None


def _split(lines: list[_Line], first: int, mark: str) -> Iterator[tuple[list[Located], int]]:
    """The cells of each row, and the index of the line after it."""
    texts = (lines[at].text.lstrip("\ufeff") for at in range(first, len(lines)))
    if mark == "|":
        texts = (text.strip().removeprefix("|").removesuffix("|") for text in texts)
    reader = csv.reader(
        (f"{text}\n" for text in texts),
        delimiter=mark,
        quoting=csv.QUOTE_NONE if mark == "|" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
    )
    line = first
    try:
        for row in reader:
            text, offset = lines[line]
            cells, at = [], 0
            for written in map(str.strip, row):
                start = text.find(written, at)
                if start < 0:  # it is quoted, or goes on in the next line
                    cells.append(Located(written, offset + at, offset + len(text)))
                else:
                    at = start + len(written)
                    cells.append(Located(written, offset + start, offset + at))
            line = first + reader.line_num
            yield cells, line
    except csv.Error:
        return


def _aligned(lines: list[_Line], first: int) -> Rows | None:
    """Columns that stand under dashes, or that end where their names do, as pandas has them."""
    head, below = lines[first].text, lines[first + 1].text
    is_ruled = below.startswith("-") and not below.strip("- ")
    if not is_ruled and (
        len(below) != len(head) or _NO_HEADER.search(head) or "  " not in head + below
    ):
        return None
    ends = [word.end() for word in re.finditer(r"\S+", below if is_ruled else head)]
    ends = [end for end in ends if below[end : end + 1] in ("", " ")]
    if len(ends) < 2:
        return None
    spans = list(pairwise([0, *ends[:-1], len(head) + 1000]))
    rows, at = [], first + 1 + is_ruled
    while at < len(lines) and (text := lines[at].text):
        is_even = is_ruled or len(text) == len(head)
        if not is_even or any(text[end : end + 1].strip() for end in ends[:-1]):
            break
        cells = [_cell(lines[at], *span) for span in spans]
        if index := re.match(r"\d+ +", str(cells[0].value)) if head[0] == " " else None:
            cells[0] = _cell(lines[at], index.end(), spans[0][1])
        rows.append({head[a:b].strip(): cell for (a, b), cell in zip(spans, cells, strict=True)})
        at += 1
    return (rows, at - first) if rows else None


def _cell(line: _Line, start: int, end: int) -> Located:
    written = line.text[start:end]
    start += len(written) - len(written.lstrip())
    return Located(written.strip(), line.start + start, line.start + start + len(written.strip()))


def _pairs(lines: list[_Line], first: int) -> Rows | None:
    """A record ends where its first key comes again. Other keys may hold several values."""
    pairs: list[tuple[str, Located]] = []
    at = first
    while at < len(lines) and (pair := _PAIR.fullmatch(lines[at].text)):
        if len(pair["value"]) > 100 and at == first:
            break
        pairs.append((pair["key"].strip("* "), _cell(lines[at], *pair.span("value"))))
        at += 1
    # Under a bullet or a heading the lines are about its subject, which the outline of prose keeps.
    above = next(
        (line.text for line in reversed(lines[max(0, first - 2) : first]) if line.text), ""
    )
    is_nested = above.startswith(("#", "*")) or lines[first].text.startswith((" ", "\t"))
    if len(pairs) < 2 or is_nested or all(is_a_name(key) for key, _ in pairs):
        return ([], len(pairs)) if pairs else None
    rows: list[dict[str, list[Located]]] = []
    for key, group in groupby(pairs, key=lambda pair: pair[0]):
        if key == pairs[0][0]:
            rows.append({})
        rows[-1].setdefault(key, []).extend(value for _, value in group)
    return [{k: v if v[1:] else v[0] for k, v in row.items()} for row in rows], len(pairs)
