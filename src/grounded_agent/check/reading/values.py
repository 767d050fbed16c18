"""All the values in a text. The readers run in turn, the most specific first."""

import re
from bisect import bisect_left, bisect_right
from datetime import date
from operator import attrgetter

from grounded_agent.check.language import Language, calendar
from grounded_agent.check.reading import codes, dates, numbers, times
from grounded_agent.check.reading.scan import Scan
from grounded_agent.check.reading.spelled import Spelled, has_number_words, spelled_numbers
from grounded_agent.check.reading.spoken import as_said
from grounded_agent.check.reading.value import NUMERIC, Value

_DIGIT = re.compile("[0-9¼-¾⅓-⅞]")
_MARK_IN_DIGITS = re.compile(r"\d[-/. )]+\d")
_LETTER_AT_DIGIT = re.compile(r"[a-z#][-_]?\d|\d[-_]?[a-z]|\d[-_]\d+[-_]\d|\d{31}")


def read_values(
    cased: str, words: list[str], language: Language, today: date | None = None
) -> list[Value]:
    """`cased` is folded text, and `words` are its words."""
    if not has_number_words(words, language):
        return _read(Scan(cased, language, today), words)
    rewrites = list(spelled_numbers(cased.lower(), language))
    if language.code == "en":
        rewrites = list(as_said(cased, rewrites))
    in_digits, moved = _rewritten(cased, rewrites)
    values = _read(Scan(in_digits, language, today), words)
    for value in values:
        for part in (value, *value.parts):
            _move_back(part, rewrites, moved)
    return values


def _read(scan: Scan, words: list[str]) -> list[Value]:
    # Each test is a quick one for a sign that the slower pattern after it needs.
    whole = scan.text
    if "@" in whole:
        scan.take(codes.EMAIL(), codes.read_email)
    if codes.URL_SIGN.search(whole):
        scan.take(codes.URL(), codes.read_url)
    if has_marks := _MARK_IN_DIGITS.search(whole):
        scan.take(dates.YEAR_FIRST(), dates.read_year_first)
        if _MARK_IN_DIGITS.search(scan.text):
            scan.take(dates.YEAR_LAST(), dates.read_year_last)
    if not calendar.months().keys().isdisjoint(words):
        scan.take(dates.with_month(), dates.read_with_month)
        scan.take(dates.MORE_DAYS(), dates.read_more_days)
    if not calendar.NAMED_HOURS.keys().isdisjoint(words):
        scan.take(times.NAMED_HOUR(), times.read_named_hour)
    if _DIGIT.search(scan.text):
        _read_digits(scan, bool(has_marks))
    if not dates.relative_words().isdisjoint(words):
        scan.take(dates.relative(), dates.read_relative)
    if len(scan.values) < 2:
        return scan.values
    scan.values.sort(key=attrgetter("start"))
    return dates.join_weekdays(numbers.join_neighbours(scan.values, whole), whole)


def _read_digits(scan: Scan, has_marks: bool) -> None:
    if "月" in scan.text or "월" in scan.text:
        scan.take(dates.EAST_ASIAN(), dates.read_year_first)
    if times.TIME_SIGN.search(scan.text):
        if "h" in scan.text:
            scan.take(times.HOURS_AND_MINUTES(), times.read_hours_and_minutes)
        scan.take(times.TIME(), times.read_time)
    if has_marks and _MARK_IN_DIGITS.search(scan.text):
        scan.take(codes.GROUPED_ID(), codes.read_grouped_id)
        scan.take(codes.PHONE(), codes.read_phone)
        scan.take(codes.VERSION(), codes.read_version)
    elif "+" in scan.text:
        scan.take(codes.PHONE(), codes.read_phone)
    if _LETTER_AT_DIGIT.search(scan.text):
        if "pt" in scan.text:
            scan.take(times.ISO_DURATION(), times.read_iso_duration)
        if "th" in scan.text:
            scan.take(dates.DAY_ALONE(), dates.read_day_alone)
        scan.take(codes.ID(), codes.read_id)
    scan.take(numbers.NUMBER, numbers.read_number)


def _rewritten(text: str, rewrites: list[Spelled]) -> tuple[str, list[int]]:
    """The text with digits for number words, and where each of those now starts."""
    result, starts, at = "", [], 0
    for rewrite in rewrites:
        result += text[at : rewrite.start]
        starts.append(len(result))
        result += rewrite.digits
        at = rewrite.end
    return result + text[at:], starts


def _move_back(value: Value, rewrites: list[Spelled], starts: list[int]) -> None:
    """From the rewritten text to the one with the words."""
    first, last = bisect_right(starts, value.start) - 1, bisect_left(starts, value.end) - 1
    if first >= 0:
        past = value.start - starts[first] - len(rewrites[first].digits)
        value.start = rewrites[first].start if past < 0 else rewrites[first].end + past
    if last >= 0:
        past = value.end - starts[last] - len(rewrites[last].digits)
        value.end = rewrites[last].end + max(past, 0)
        if rewrites[last].end > value.start:
            value.spelled = True
            if (also := rewrites[last].also) is not None and value.kind in NUMERIC:
                value.readings = (*value.readings, also)
            is_one = value.readings == (1,) and value.kind in ("number", "quantity")
            if is_one or (value.kind == "date" and value.readings[0].month is None):
                value.faint = True
