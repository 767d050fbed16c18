"""The passages of a search result, each with the labels by which a reply may cite it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from grounded_agent.check.evidence.calls import parsed
from grounded_agent.check.evidence.document import Document
from grounded_agent.check.evidence.records import pointer_step
from grounded_agent.check.limits import LONGEST_LABEL, MAX_CELLS
from grounded_agent.check.text.normalize import words_of
from grounded_agent.check.text.words import read_key
from grounded_agent.check.values import Span
from grounded_agent.types.claims import Source

_SPACES_IN_PROSE, _DEEPEST = 4, 3
SLUG = re.compile(r"[a-z][a-z0-9]*(?:[-_][a-z0-9]+)+")
_HEADING = re.compile(
    r"^[#* ]{0,6}(?:\[(?:\w{3,8} )?(\d{1,3})\]|[A-Za-z]{3,8} (\d{1,3})\**:)", re.M
)


class CitablePassage(NamedTuple):
    labels: set[str]
    """Its numbers, ids and titles, as `label_of` spells them."""
    number: str
    document: Document
    pointer: str
    span: Span | None = None
    has_a_slug: bool = False
    """It has an id such as "returns-policy", so a marker of that form is meant as a citation."""

    def source(self) -> Source:
        where = self.document.provenance
        return Source(
            origin="tool",
            call_id=where.call_id,
            tool=where.tool,
            pointer=self.pointer,
            span=self.span,
        )


def label_of(text: object) -> str:
    return " ".join(words_of(str(text)))


def citable_passages(results: Sequence[Document]) -> list[CitablePassage]:
    """Return the items of each list of prose, and the numbered sections of each text.

    A writer may number them within a result or through all of them, so they have both numbers.
    """
    found: list[CitablePassage] = []
    for result in reversed(results):
        data = parsed(result.data)
        if isinstance(data, str):
            found += _sections(data, result)
            continue
        for pointer, items in _lists_of_prose(data, "", _DEEPEST):
            items = items[:MAX_CELLS]
            numbers = _own_numbers(items)
            for at, item in enumerate(items):
                own = [numbers[at]] if numbers else [str(at + 1), str(len(found) + 1)]
                texts = [x for x in _leaves(item) if isinstance(x, str) and len(x) <= LONGEST_LABEL]
                labels = {*own, *map(label_of, texts)}
                document = Document(result.provenance, item, None, None)
                passage = CitablePassage(labels, own[0], document, f"{pointer}/{at}")
                found.append(passage._replace(has_a_slug=any(map(SLUG.fullmatch, texts))))
    return found


def _own_numbers(items: list[Any]) -> list[str]:
    """Return the items' numbers, if a field that is named as an id has a small one for each."""
    rows = [item if isinstance(item, dict) else {} for item in items]
    for key in (key for key in rows[0] if isinstance(key, str) and read_key(key).has("cited")):
        numbers = [str(row.get(key)) for row in rows]
        if all(number.isdecimal() and len(number) < 3 for number in numbers):
            return numbers
    return []


def _sections(text: str, result: Document) -> Iterator[CitablePassage]:
    headings = list(islice(_HEADING.finditer(text), MAX_CELLS))
    ends = [*(heading.start() for heading in headings[1:]), len(text)]
    for heading, end in zip(headings, ends, strict=False):
        number = heading[1] or heading[2]
        document = Document(result.provenance, text[heading.end() : end], None, None)
        yield CitablePassage({number}, number, document, "", (heading.start(), end))


def _lists_of_prose(data: Any, pointer: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(data, list) and any(map(_has_prose, data[:MAX_CELLS])):
        yield pointer, data
    elif isinstance(data, dict) and depth:
        for key, value in islice(data.items(), MAX_CELLS):
            yield from _lists_of_prose(value, pointer + pointer_step(str(key)), depth - 1)


def _leaves(item: Any, depth: int = _DEEPEST) -> Iterator[Any]:
    if not isinstance(item, dict):
        yield item
    elif depth:
        for value in islice(item.values(), MAX_CELLS):
            yield from _leaves(value, depth - 1)


def _has_prose(item: Any) -> bool:
    return any(isinstance(x, str) and x.count(" ") >= _SPACES_IN_PROSE for x in _leaves(item))
