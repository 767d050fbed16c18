"""Number words, rewritten as digits so that every other reader needs to know only digits."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from grounded_agent.check.language import GERMAN, Language
from grounded_agent.check.reading.scan import any_of

_LETTERS = re.compile(r"(?<![\w/@.])[a-z]+(?![\w@]|\.[a-z])")
_AFTER_DIGITS_OR_PER = re.compile(r"(?:\d|\bpour|\bpor) *$")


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


def has_number_words(words: list[str], language: Language) -> bool:
    if language is GERMAN:
        return any(map(_compound().fullmatch, words))
    return not (
        language.numbers.keys().isdisjoint(words) and language.ordinals.keys().isdisjoint(words)
    )


def spelled_numbers(text: str, language: Language) -> Iterator[Spelled]:
    for run in _runs(text, language):
        at = 0
        while at < len(run):
            number, end = _number(run, at, language)
            if end == at:
                at += 1
                continue
            digits = str(number)
            if run[end - 1].text in language.ordinals:
                digits += "th"
            elif end + 1 < len(run) and run[end].text == language.decimal_word:
                decimals, end = _decimals(run, end, language)
                digits += decimals
            start = run[at].start
            # "1.2 million" and "pour cent" are for the reader of numbers and units.
            scales = language.numbers.get(run[at].text, 0) >= 100
            if not (scales and _AFTER_DIGITS_OR_PER.search(text, max(0, start - 8), start)):
                yield Spelled(start, run[end - 1].end, digits)
            at = end


def _runs(text: str, language: Language) -> Iterator[list[_Word]]:
    """Number words with only a space or a hyphen between them."""
    joints = (language.number_joint, language.decimal_word)
    run: list[_Word] = []
    for match in _LETTERS.finditer(text):
        word = match[0]
        if word in language.numbers or word in language.ordinals or (run and word in joints):
            parts = [word]
        elif language is GERMAN and _compound().fullmatch(word):
            parts = _compound_part().findall(word)
        else:
            continue
        if run and text[run[-1].end : match.start()] not in (" ", "-"):
            yield run
            run = []
        run += [_Word(part, *match.span()) for part in parts]
    yield run


def _number(run: list[_Word], start: int, language: Language) -> tuple[int, int]:
    """The longest number that begins at `start`, and where it ends."""
    total = group = 0
    room = 1000  # the next word adds to the group only if it is less than this
    end = start
    for at in range(start, len(run)):
        word = run[at].text
        if word == language.number_joint and at == end > start:
            if language.code == "en" and room < 100:  # "between twenty and five"
                break
            continue
        number = language.numbers.get(word, language.ordinals.get(word))
        if number is None:
            break
        if number >= 1000 and (not total or number < total or number == 10**6):
            total = (
                (total + group) * number if 0 < total < number else total + (group or 1) * number
            )
            group, room = 0, 1000
        elif number == 100 and group < 100:
            group, room = (group or 1) * 100, 100
        elif number == 20 and group % 100 == 4 and language.code == "fr":
            group, room = group + 76, 20
        elif number < room and (number or at == start):
            group += number
            room = _room_after(number, language)
        elif language is GERMAN and run[at].start == run[at - 1].start and 20 <= number < 100:
            group, room = group + number, 0
        else:
            break
        end = at + 1
        if word in language.ordinals:
            break
    return total + group, end


def _room_after(number: int, language: Language) -> int:
    if language.code == "fr" and number in (10, 60):
        return 10 if number == 10 else 20
    return 100 if number >= 100 else 10 if number >= 20 and number % 10 == 0 else 0


def _decimals(run: list[_Word], point: int, language: Language) -> tuple[str, int]:
    digits, at = "", point + 1
    while at < len(run):
        number, end = _number(run, at, language)
        if end == at or number >= 100:
            break
        digits, at = digits + str(number), end
    return (f".{digits}", at) if digits else ("", point)


@cache
def _compound_part() -> re.Pattern[str]:
    return re.compile(any_of([*GERMAN.numbers, *GERMAN.ordinals, GERMAN.number_joint]))


@cache
def _compound() -> re.Pattern[str]:
    """German writes a number as one word."""
    return re.compile(f"(?!und)(?:{_compound_part().pattern}){{1,12}}")
