"""English numbers as they are said aloud, in groups: "eighty-nine fifty", "one oh four two"."""

import re
from collections.abc import Iterator, Sequence

from grounded_agent.check.reading.spelled import Spelled

_GAP = re.compile(r"[ -]((?:oh?[ -]){0,9})")
_BEFORE_A_TIME = re.compile(r"\b(?:at|by|until|till|from|around|before|after) $")
_CURRENCY = r"(?:euro|dollar|pound|buck)s?"
_AFTER_AN_AMOUNT = re.compile(rf" {_CURRENCY}\b")
_BEFORE_CENTS = re.compile(rf" {_CURRENCY} ")
_A_NOUN_FOLLOWS = re.compile(r"-[a-z]| (?!(?:each|and|or|for|in|with|per|a|at|but|so|if)\b)[a-z]")


def as_said(text: str, numbers: Sequence[Spelled]) -> Iterator[Spelled]:
    """Neighbours that are one value become one. `text` is in lower case."""
    previous = None
    for row, groups in _rows(text, numbers):
        whole = _joined(text, row, groups)
        if whole is None and _are_cents(text, previous, row):
            whole = row[0]._replace(digits=f"{row[0].digits} cents")
        yield from [whole] if whole else row
        previous = row[-1]


def _rows(text: str, numbers: Sequence[Spelled]) -> Iterator[tuple[list[Spelled], list[str]]]:
    """Numbers with only a space between them, and their digits, with a zero for each "oh"."""
    row: list[Spelled] = []
    groups: list[str] = []
    for number in numbers:
        gap = _GAP.fullmatch(text, row[-1].end, number.start) if row else None
        if row and not (gap and number.digits.isdigit() and row[-1].digits.isdigit()):
            yield row, groups
            row, groups, gap = [], [], None
        row.append(number)
        groups.append("0" * (gap[1].count("o") if gap else 0) + number.digits)
    if row:
        yield row, groups


def _joined(text: str, row: list[Spelled], groups: list[str]) -> Spelled | None:
    start, end, digits = row[0].start, row[-1].end, "".join(groups)
    if len(row) < 2 or text[end : end + 1] == "-":  # "two twenty-inch screens"
        return None
    if len(row) == 2 and len(groups[1]) == 2:
        first, second = groups
        is_a_time = (
            int(first) <= 24
            and int(second) < 60
            and _BEFORE_A_TIME.search(text, max(0, start - 8), start)
        )
        if is_a_time and not _AFTER_AN_AMOUNT.match(text, end):
            return Spelled(start, end, f"{first}:{second}")
        if first in ("19", "20"):
            return Spelled(start, end, digits, float(f"{first}.{second}"))
        return Spelled(start, end, f"{first}.{second}", int(digits))
    if len(digits) < 3 or any(len(number.digits) > 2 for number in row):
        return None
    # "One twenty-nine ninety-nine" may be a price too.
    ends_in_cents = len(row) == 3 and len(groups[1]) == len(groups[2]) == 2
    return Spelled(start, end, digits, int(digits) / 100 if ends_in_cents else None)


def _are_cents(text: str, previous: Spelled | None, row: list[Spelled]) -> bool:
    """As in "eighty-nine euros fifty"."""
    [number, *others] = row
    is_next = previous and _BEFORE_CENTS.fullmatch(text, previous.end, number.start)
    has_two_digits = len(number.digits) == 2 and not others
    return bool(is_next and has_two_digits and not _A_NOUN_FOLLOWS.match(text, number.end))
