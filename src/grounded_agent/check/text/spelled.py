"""Number words, rewritten as digits so that the readers of values need to know only digits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from grounded_agent.check.languages import DEFAULT, Language
from grounded_agent.check.languages.language import listed
from grounded_agent.check.text.scan import any_of
from grounded_agent.check.text.words import unit_names

_WORD = re.compile(r"(?<![a-z0-9_/@.])[a-z]+(?![a-z0-9_@]|\.[a-z])|[\u3040-\u9fff]")
_AFTER_DIGITS = re.compile(r"\d *$")
_LETTERS_BEFORE = re.compile(r"(?<!\S)(?![AI] $)(?:[A-Z] ){1,4}$")
_NEXT_WORD = re.compile(r"([ -])([a-z]+)")
_LAST_WORD = re.compile(r"([a-z]+) $")


class Spelled(NamedTuple):
    start: int
    end: int
    digits: str
    also: float | None = None
    """What else it may mean: "ten forty-two" is a price or an order's number."""


class _Word(NamedTuple):
    text: str
    start: int
    end: int


@cache
def _number_words(language: Language) -> dict[str, int]:
    return {**language.numerals.cardinals, **language.numerals.ordinals}


@lru_cache(maxsize=4096)
def _compound_parts(word: str, language: Language) -> tuple[str, ...]:
    """The number words that make up a word such as "zweihundertfunfzig"."""
    parts = _compound_part(language).findall(word) if 7 < len(word) < 80 else []
    is_whole = "".join(parts) == word and language.numerals.joint not in (parts[0], parts[-1])
    return tuple(parts) if is_whole else ()


@cache
def _compound_part(language: Language) -> re.Pattern[str]:
    return re.compile(any_of(filter(None, [*_number_words(language), language.numerals.joint])))


def number_words_in(words: Iterable[str], language: Language) -> set[str]:
    found = _number_words(language).keys() & words
    if language.numerals.are_compounds:
        found.update(word for word in words if _compound_parts(word, language))
    return found


def spelled_numbers(cased: str, language: Language) -> list[Spelled]:
    text = cased.lower()
    numbers = [n for run in _runs(text, language) for n in _numbers(run, text, language)]
    return list(_as_said(cased, numbers, language)) if language.numerals.spoken else numbers


def _runs(text: str, language: Language) -> Iterator[list[_Word]]:
    """Number words with at most a space or a hyphen between them."""
    numerals, known = language.numerals, _number_words(language)
    run: list[_Word] = []
    for match in _WORD.finditer(text):
        parts: Sequence[str] = (word := match[0],)
        if word not in known and not (run and word in (numerals.joint, numerals.point)):
            parts = _compound_parts(word, language) if numerals.are_compounds else ()
        if parts and run and text[run[-1].end : match.start()] not in ("", " ", "-"):
            yield run
            run = []
        run += [_Word(part, *match.span()) for part in parts]
    yield run


def _numbers(run: list[_Word], text: str, language: Language) -> Iterator[Spelled]:
    numerals, at = language.numerals, 0
    while at < len(run):
        number, end = _number(run, at, language)
        if end == at:
            at += 1
            continue
        digits, first = str(number), run[at]
        if run[end - 1].text in numerals.ordinals:
            digits += (listed(numerals.ordinal_endings) or ["."])[0]
        elif end + 1 < len(run) and run[end].text == numerals.point:
            decimals, end = _decimals(run, end, language)
            digits += decimals
        # "1.2 million" and "pour cent" are for the reader of numbers and units.
        before = text[max(0, first.start - 8) : first.start]
        is_scale = numerals.cardinals.get(first.text, 0) >= 100 and (
            _AFTER_DIGITS.search(before)
            or (
                end - at == 1
                and " ".join([*before.split()[-1:], first.text, ""]).strip() in _phrases(language)
            )
        )
        has_an_article = numerals.cardinals.get(first.text, 0) >= 100 and before.endswith(" a ")
        if not is_scale:
            yield Spelled(first.start - 2 * has_an_article, run[end - 1].end, digits)
        at = end


@cache
def _phrases(language: Language) -> frozenset[str]:
    return frozenset(name for name in unit_names(language) if " " in name)


def _number(run: list[_Word], start: int, language: Language) -> tuple[int, int]:
    """The longest number that begins at `start`, and where it ends."""
    numerals, known = language.numerals, _number_words(language)
    total = group = 0
    room = 1000  # the next word adds to the group only if it is less than this
    end = start
    for at in range(start, min(len(run), start + 30)):
        word = run[at].text
        if word == numerals.joint and at == end > start:
            if numerals.spoken and room < 100:  # "between twenty and five"
                break
            continue
        number = known.get(word)
        if number is None:
            break
        if number >= 1000 and (not total or number < total or number in (10**4, 10**6, 10**8)):
            is_larger = 0 < total < number
            total = (total + group) * number if is_larger else total + (group or 1) * number
            group, room = 0, 1000
        elif number == 100 and group < 100:
            group, room = (group or 1) * 100, 100
        elif number == 10 and language.is_unspaced:
            group, room = group - group % 10 + (group % 10 or 1) * 10, 10
        elif number == 20 and group % 100 == 4 and numerals.has_twenties:
            group, room = group + 76, 20
        elif number < room and (number or at == start):
            group += number
            room = 100 if number >= 100 else 10 if number >= 20 and number % 10 == 0 else 0
            if numerals.has_twenties and number in (10, 60):
                room = 10 if number == 10 else 20
        elif numerals.are_compounds and run[at].start == run[at - 1].start and 20 <= number < 100:
            group, room = group + number, 0
        else:
            break
        end = at + 1
        if word in numerals.ordinals:
            break
    return total + group, end


def _decimals(run: list[_Word], point: int, language: Language) -> tuple[str, int]:
    digits, at = "", point + 1
    while at < len(run) and len(digits) < 20:
        number, end = _number(run, at, language)
        if end == at or number >= 100:
            break
        digits, at = digits + str(number), end
    return (f".{digits}", at) if digits else ("", point)


def _as_said(cased: str, numbers: Sequence[Spelled], language: Language) -> Iterator[Spelled]:
    """Join the groups in which numbers are said aloud: "eighty-nine fifty", "one oh four two"."""
    text, spoken = cased.lower(), language.numerals.spoken
    previous: Spelled | None = None
    for row, groups in _rows(text, numbers, language):
        start, end, digits = row[0].start, row[-1].end, "".join(groups)
        after = _NEXT_WORD.match(text, end)
        unit = unit_names(language).get(after[2]) if after else None
        is_counted = after is not None and (unit or _is_a_plural(after[0], language))
        letters = _LETTERS_BEFORE.search(cased, max(0, start - 8), start)
        if not digits.isdigit():
            yield from row
        elif letters and len(digits) > 1 and not is_counted:  # "gate B twelve"
            yield Spelled(letters.start(), end, letters[0].replace(" ", "") + digits)
        elif len(row) > 1:
            yield from _joined(text, row, groups, language)
        elif text.startswith(f" {spoken['half']}", end):
            yield Spelled(start, end + 1 + len(spoken["half"]), f"{digits}.5")
        elif after and after[2] == spoken["thousand"] and not _goes_on(text, after.end(), language):
            yield Spelled(start, after.end(), f"{digits}000")
        elif previous and 1 < int(digits) < 100 and not is_counted:  # "eighty-nine euros fifty"
            between = unit_names(language).get(text[previous.end : start].strip())
            yield row[0]._replace(digits=f"{digits}¢") if between and between.currencies else row[0]
        else:
            yield from row
        previous = row[-1]


def _is_a_plural(following: str, language: Language) -> bool:
    word = following[1:]
    return following[0] == "-" or (word.endswith("s") and word not in language.everyday)


def _goes_on(text: str, at: int, language: Language) -> bool:
    word = _NEXT_WORD.match(text, at)
    return word is not None and word[2] not in language.function


def _rows(
    text: str, numbers: Sequence[Spelled], language: Language
) -> Iterator[tuple[list[Spelled], list[str]]]:
    """Numbers with only a space between them, and the digits of each, with a zero for an "oh"."""
    zero, double = language.numerals.spoken["zero"], language.numerals.spoken["double"]
    row: list[Spelled] = []
    groups: list[str] = []
    for number in numbers:
        between = re.split("[ -]", text[row[-1].end : number.start][:60]) if row else ["?"]
        is_next = {"", zero, double}.issuperset(between) and number.digits.isdigit()
        if row and not (is_next and row[-1].digits.isdigit()):
            yield row, groups
            row, groups, between = [], [], []
        row.append(number)
        groups.append("0" * between.count(zero) + number.digits * (1 + (double in between)))
    if row:
        yield row, groups


def _joined(text: str, row: list[Spelled], groups: list[str], language: Language) -> list[Spelled]:
    start, end, digits = row[0].start, row[-1].end, "".join(groups)
    after = _NEXT_WORD.match(text, end)
    if (after and after[1] == "-") or len(digits) > 30:  # "two twenty-inch screens"
        return row
    if len(row) > 2 or len(groups[1]) != 2:
        if len(digits) < 3 or any(len(number.digits) > 2 for number in row):
            return row
        # "One twenty-nine ninety-nine" may be a price too.
        ends_in_cents = len(row) == 3 and len(groups[1]) == len(groups[2]) == 2
        return [Spelled(start, end, digits, int(digits) / 100 if ends_in_cents else None)]
    first, second = groups
    price, before = f"{first}.{second}", _LAST_WORD.search(text, max(0, start - 9), start)
    if after and (unit := unit_names(language).get(after[2])) and unit.currencies:
        return [Spelled(start, end, price, int(digits) if len(first) == 1 else None)]
    is_at = before and before[1] in language.calendar.at.split()
    if is_at and int(first) <= 24 and int(second) < 60:
        return [Spelled(start, end, f"{first}:{second}")]
    if first in ("19", "20"):  # a year
        return [Spelled(start, end, digits, float(price))]
    return [Spelled(start, end, price, int(digits))]


def dictated(text: str) -> Iterator[str]:
    """Codes that a user gives a sign at a time. In a reply, "one, two, three" is a list."""
    spoken = DEFAULT.numerals.spoken
    digits = {word: str(n) for word, n in DEFAULT.numerals.cardinals.items() if n < 10}
    digits[spoken["zero"]] = "0"
    sign = rf"((?i:{spoken['double']} ))?((?i:{'|'.join(digits)})|\d|[A-Z])\b"
    for found in re.finditer(rf"(?<![\w.']){sign}(?:(?:,? |-){sign}){{1,40}}", text):
        signs = re.findall(sign, found[0])
        yield "".join(digits.get(one.lower(), one) * (2 if twice else 1) for twice, one in signs)
