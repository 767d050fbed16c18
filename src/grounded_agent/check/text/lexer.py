"""The values in a text, read in one pass from left to right."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import date
from functools import cache

from grounded_agent.check.languages import WORD, Language
from grounded_agent.check.text import codes, dates, numbers, times
from grounded_agent.check.text.scan import Scan, any_of
from grounded_agent.check.text.spelled import Spelled, number_words_in, spelled_numbers
from grounded_agent.check.values import NUMERIC, Value

_DIGITS = re.compile("[0-9]+|[¼-¾⅓-⅞]")
_GOES_ON = re.compile(r"[-/. ):]{1,3}\d")


def read_values(
    cased: str, words: Sequence[str], language: Language, today: date | None = None
) -> list[Value]:
    """`cased` is folded text, and `words` are its words."""
    if not number_words_in(words, language):
        return _read(Scan(cased, language, today), words)
    spelled = spelled_numbers(cased, language)
    in_digits, at, starts = "", 0, []
    for number in spelled:
        in_digits += cased[at : number.start]
        starts.append(len(in_digits))
        in_digits += number.digits
        at = number.end
    values = _read(Scan(in_digits + cased[at:], language, today), words)
    for value in values if spelled else ():
        for part in (value, *value.parts):
            _move_back(part, spelled, starts)
            if part.is_spelled and _is_also_a_word(part, cased, language):
                part.is_ambiguous = True
    return values


@cache
def calendar_words(language: Language) -> frozenset[str]:
    """The words with which a date or a time with no digits may begin."""
    hours = (WORD.findall(name)[0] for name in times.times_in(language).named_hours)
    return dates.dates_in(language).first_words.union(hours)


@cache
def _digits_or_names(language: Language) -> re.Pattern[str]:
    names = [*dates.dates_in(language).names, *times.times_in(language).named_hours]
    return re.compile(rf"{_DIGITS.pattern}|(?<![a-z])(?P<name>{any_of(names)})(?![a-z])")


def _read(scan: Scan, words: Sequence[str]) -> list[Value]:
    addresses = codes.read_addresses(scan) if codes.ADDRESS_SIGN.search(scan.text) else []
    has_names = not calendar_words(scan.language).isdisjoint(words)
    starts = _digits_or_names(scan.language) if has_names else _DIGITS
    text, values, at = scan.text, scan.values, 0
    addresses.reverse()
    while True:
        match = starts.search(text, at, addresses[-1].start if addresses else len(text))
        if match is None and not addresses:
            break
        if match is None:
            found = [addresses.pop()]
        elif match.lastgroup:
            at = match.start()
            found = dates.read_named_date(scan, at) or times.read_named_hour(scan, at)
        else:
            found = _read_digits(scan, *match.span(), has_names)
        values += found
        at = max(match.end() if match else 0, found[-1].end if found else 0)
        scan.since = at if found else scan.since
    if len(values) < 2:
        return values
    values = numbers.join_numbers(values, scan)
    return dates.join_weekdays(values, scan) if has_names else values


def _read_digits(scan: Scan, at: int, end: int, has_names: bool) -> list[Value]:
    """Try the forms that these digits may begin, the most specific first."""
    text = scan.text
    before, after = text[at - 1] if at else " ", text[end : end + 1]
    is_glued = "a" <= before <= "z" or before in "-_#"
    if is_glued and (head := scan.before(codes.ID_HEAD, at, 80)):
        is_stamp = head[0] == "t" and head.start() == scan.since and after == ":"
        for read in (
            () if is_stamp else (times.read_iso_duration, codes.read_grouped_id, codes.read_id)
        ):
            if found := read(scan, head.start()):
                return found
    elif before == "t" and after == ":" and (found := times.read_time(scan, at)):
        return found
    goes_on = _GOES_ON.match(text, end)
    if goes_on and (found := dates.read_numeric_date(scan, at)):
        return found
    if text[end : end + 2].lstrip() > "\u3000" and (found := dates.read_marked_date(scan, at)):
        return found
    if end - at <= 2 and text[at] <= "9":
        found = dates.read_day_first(scan, at) if has_names else []
        found = found or (times.read_named_hour(scan, at) if has_names else [])
        found = found or times.read_time(scan, at)
        if found or (after.isalpha() and (found := dates.read_day_alone(scan, at))):
            return found
    if goes_on and (found := codes.read_grouped_id(scan, at)):
        return found
    if (goes_on or before == "+") and (found := codes.read_phone(scan, at)):
        return found
    may_be_an_id = "a" <= after <= "z" or after in ("-", "_") or end - at > 30
    return (may_be_an_id and codes.read_id(scan, at)) or numbers.read_number(scan, at)


def _move_back(value: Value, spelled: list[Spelled], starts: list[int]) -> None:
    """Count a value's span in the text with the number words again."""
    first, last = bisect_right(starts, value.start) - 1, bisect_left(starts, value.end) - 1
    if first >= 0:
        past = value.start - starts[first] - len(spelled[first].digits)
        value.start = spelled[first].start if past < 0 else spelled[first].end + past
    if last >= 0:
        past = value.end - starts[last] - len(spelled[last].digits)
        value.end = spelled[last].end + max(past, 0)
        if spelled[last].end > value.start:
            value.is_spelled = True
            if (also := spelled[last].also) is not None and value.kind in NUMERIC:
                value.readings = (*value.readings, also)


def _is_also_a_word(value: Value, cased: str, language: Language) -> bool:
    if value.kind == "date":
        return value.readings[0].month is None or (
            value.readings[0].day == 1 and _ends_in_one(value, cased, language)
        )
    if value.kind == "time":
        return language.is_unspaced and value.end - value.start < 3
    if language.is_unspaced:  # whose numerals are a part of many words
        return value.kind != "money" or value.readings == (1,)
    written, numerals = cased[value.start : value.end].lower(), language.numerals
    is_listed = written in numerals.also_words.split() or written in numerals.ordinals
    return is_listed or (value.readings == (1,) and value.kind in ("number", "quantity"))


def _ends_in_one(value: Value, cased: str, language: Language) -> bool:
    """As in "the September one"."""
    last = cased[value.start : value.end].lower().split()[-1]
    return language.numerals.cardinals.get(last) == 1
