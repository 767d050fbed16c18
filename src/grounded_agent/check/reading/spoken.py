"""English numbers as they are said aloud, in groups: "eighty-nine fifty", "one oh four two"."""

import re
from collections.abc import Iterator, Sequence

from grounded_agent.check.language import ENGLISH
from grounded_agent.check.language.patterns import lazy
from grounded_agent.check.reading.spelled import Spelled

_GAP = lazy(r"[ -](?P<zeros>(?:oh?[ -]){0,9})(?P<double>double )?")
_BEFORE_A_TIME = lazy(r"\b(?:at|by|until|till|from|around|before|after) $")
_CURRENCY = r" (?:euro|dollar|pound|buck)s?\b"
_AFTER_AN_AMOUNT, _BEFORE_CENTS = lazy(_CURRENCY), lazy(f"{_CURRENCY} ")
_COUNTS_SOMETHING = lazy(r"-[a-z]| (?:percent|cent|pence|(?!plus|was|has)[a-z]{2,}s)\b")
_LETTERS_BEFORE = lazy(r"(?<!\S)(?![AI] $)(?:[A-Z] ){1,4}$")
_TAIL = lazy(r" (?:(?P<half>and a half)|grand(?! [a-z]{4}))\b")

_DIGITS = {word: str(value) for word, value in ENGLISH.numbers.items() if value < 10} | {"oh": "0"}
_DICTATED = rf"(?:(?i:double )?(?:(?i:{'|'.join(_DIGITS)})|\d|[A-Z]))\b"
_DICTATION = lazy(rf"(?<![\w.']){_DICTATED}(?:(?:,? |-){_DICTATED}){{1,40}}")


def as_said(cased: str, numbers: Sequence[Spelled]) -> Iterator[Spelled]:
    """Neighbours that are one value become one."""
    text, previous = cased.lower(), None
    for row, groups in _rows(text, numbers):
        whole = _code(cased, row, groups) or _joined(text, row, groups)
        if whole is None and len(row) == 1 and groups[0].isdigit():
            whole = _with_its_tail(text, row[0]) or _cents(text, previous, row[0])
        yield from [whole] if whole else row
        previous = row[-1]


def dictated(text: str) -> Iterator[str]:
    """Codes that a user gives a sign at a time. In a reply, "one, two, three" is a list."""
    for found in _DICTATION().finditer(text):
        signs = re.findall(r"(?i)(double )?(\w+)", found[0])
        yield "".join(
            _DIGITS.get(sign.lower(), sign) * (2 if twice else 1) for twice, sign in signs
        )


def _rows(text: str, numbers: Sequence[Spelled]) -> Iterator[tuple[list[Spelled], list[str]]]:
    """Numbers with only a space between them, and the digits of each, with a zero for an "oh"."""
    row: list[Spelled] = []
    groups: list[str] = []
    for number in numbers:
        gap = _GAP().fullmatch(text, row[-1].end, number.start) if row else None
        if row and not (gap and number.digits.isdigit() and row[-1].digits.isdigit()):
            yield row, groups
            row, groups, gap = [], [], None
        zeros, times = (gap["zeros"].count("o"), 2 if gap["double"] else 1) if gap else (0, 1)
        row.append(number)
        groups.append("0" * zeros + number.digits * times)
    if row:
        yield row, groups


def _code(cased: str, row: list[Spelled], groups: list[str]) -> Spelled | None:
    """As in "gate B twelve"."""
    start, end, digits = row[0].start, row[-1].end, "".join(groups)
    letters = _LETTERS_BEFORE().search(cased, max(0, start - 8), start)
    if not (letters and digits.isdigit() and len(digits) > 1) or _COUNTS_SOMETHING().match(
        cased, end
    ):
        return None
    return Spelled(letters.start(), end, letters[0].replace(" ", "") + digits)


def _joined(text: str, row: list[Spelled], groups: list[str]) -> Spelled | None:
    start, end, digits = row[0].start, row[-1].end, "".join(groups)
    if len(row) < 2 or text[end : end + 1] == "-":  # "two twenty-inch screens"
        return None
    if len(row) == 2 and len(groups[1]) == 2:
        return _pair(text, start, end, *groups)
    if len(digits) < 3 or any(len(number.digits) > 2 for number in row):
        return None
    # "One twenty-nine ninety-nine" may be a price too.
    ends_in_cents = len(row) == 3 and len(groups[1]) == len(groups[2]) == 2
    return Spelled(start, end, digits, int(digits) / 100 if ends_in_cents else None)


def _pair(text: str, start: int, end: int, first: str, second: str) -> Spelled:
    price, whole = f"{first}.{second}", first + second
    if _AFTER_AN_AMOUNT().match(text, end):  # "one twenty-nine euros" is 129
        return Spelled(start, end, price, int(whole) if len(first) == 1 else None)
    fits_a_clock = int(first) <= 24 and int(second) < 60
    if fits_a_clock and _BEFORE_A_TIME().search(text, max(0, start - 8), start):
        return Spelled(start, end, f"{first}:{second}")
    if first in ("19", "20"):  # a year
        return Spelled(start, end, whole, float(price))
    return Spelled(start, end, price, int(whole))


def _with_its_tail(text: str, number: Spelled) -> Spelled | None:
    """As in "five and a half" and "five grand"."""
    tail = _TAIL().match(text, number.end)
    return tail and Spelled(
        number.start, tail.end(), number.digits + (".5" if tail["half"] else "000")
    )


def _cents(text: str, previous: Spelled | None, number: Spelled) -> Spelled | None:
    """As in "eighty-nine euros fifty"."""
    is_next = previous and _BEFORE_CENTS().fullmatch(text, previous.end, number.start)
    if (
        not is_next
        or number.digits == "1"
        or len(number.digits) > 2
        or _COUNTS_SOMETHING().match(text, number.end)
    ):
        return None
    return number._replace(digits=f"{number.digits} cents")
