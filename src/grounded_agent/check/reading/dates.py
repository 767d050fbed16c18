"""Dates: in digits, with a month's name, or counted from today."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache

from grounded_agent.check.language import calendar
from grounded_agent.check.language.patterns import lazy
from grounded_agent.check.reading.scan import Scan, any_of
from grounded_agent.check.reading.value import Day, Value

_EDGE = r"(?<![a-z0-9_])(?<!\d[.,:/-])"
YEAR_FIRST = lazy(
    r"(?<![a-z0-9_])(?<![a-z]-)(?P<year>[12]\d{3})(?P<mark>[-/.])(?P<month>\d\d?)"
    r"(?:(?P=mark)(?P<day>\d\d?)(?!\d)|(?<=-\d\d)(?![\w-]))"
)
# 03/12/2027 and 12.3.27; with no year, 12.03. and 03/12
YEAR_LAST = lazy(
    _EDGE + r"(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)"
    r"(?:(?P=mark)(?P<year>[12]\d{3}|\d\d)(?!\w|[./-]\d)"
    r"|(?<=\.\d\d)\.(?!\d)|(?<=\d\d/\d\d)(?![\w/]))"
)
EAST_ASIAN = lazy(
    r"(?:(?P<year>\d{4}) ?[年년] ?)?(?P<month>\d\d?) ?[月월] ?(?:(?P<day>\d\d?) ?[日일号])?"
)
DAY_ALONE = lazy(
    r"(?<=the )(?P<day>\d\d?)(?:st|nd|rd|th)(?= *(?:[^\w ]|$)| (?:of (?:this|next|the) month"
    r"|instead|at|and|to|from|for|in|with|or|is|until|through)\b)|\b(?P<bare>\d\d?)(?:st|nd|rd|th)"
    r"(?= of (?:this|next) month)"
)
_TH = r"(?:st|nd|rd|th|er|°)?"
_TO = r" ?(?:-|to|through|and|or|/|&|bis(?: zum)?|und|au|et|al|y) ?"
_NOT_A_DAY = r"(?![\d%]|[.,:]\d| ?[ap]\.?m\b|[a-z])"
_MONTHS_THAT_ARE_WORDS = frozenset(["may", "mar", "march", "ago", "set", "sept", "mars", "mai"])
_IN = lazy(r"\b(?:in|im|en|until|since|early|late|mid|of)[ -]$")
_GERMAN_ON = lazy(r"(?:\b(?:am|vom|zum|den|dem|ab|bis)|tag,|woch,) $")
_NOT_TOMORROW = lazy(r"\b(?:guten|am|heute|jeden|la|esta|cada) $")


def whole_day(day: date) -> Day:
    return Day(day.year, day.month, day.day, day.weekday())


def nearest_date(day: Day, today: date | None) -> date | None:
    """A date with no year is the one that is nearest to today."""
    around = today or date(2000, 7, 1)
    dates = []
    for year in [day.year] if day.year else range(around.year - 1, around.year + 2):
        with suppress(ValueError):
            dates.append(date(year, day.month or 0, day.day or 0))
    return min(dates, key=lambda one: abs(one - around), default=None)


def day_of(year: str | None, month: int | str, day: str | None) -> tuple[Day, ...]:
    """Nothing, if these cannot be the parts of a date."""
    if not 1 <= int(month) <= 12 or not 1 <= int(day or 1) <= 31:
        return ()
    number = (int(year) + 2000 if len(year) == 2 else int(year)) if year else None
    if number and day:
        with suppress(ValueError):
            return (whole_day(date(number, int(month), int(day))),)
    return (Day(number, int(month), int(day) if day else None),)


def read_year_first(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    if readings := day_of(match["year"], match["month"], match["day"]):
        yield Value("date", *match.span(), readings)


def read_year_last(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    year, first, second = match["year"], match["a"], match["b"]
    if match["mark"] != "/" and year and len(year) == 2 and len(first + second) < 4:
        return  # a version, or a score
    if match["mark"] == "." and not year:  # or is it 18.03 at the end of a sentence?
        is_dated = _GERMAN_ON().search(scan.text, max(0, match.start() - 6), match.start())
        if not (is_dated or (scan.language.code == "de" and scan.text[match.end() :].strip())):
            return
    readings = day_of(year, second, first)
    if match["mark"] != "." and scan.language.code not in ("de", "fr", "es"):
        readings = day_of(year, first, second) + readings
    if year and len(year) == 2:
        readings += tuple(Day(int(f"19{year}"), day.month, day.day) for day in readings)
    if readings and (year or "0" in (first[0], second[0]) or match["mark"] == "."):
        yield Value("date", *match.span(), readings)


def read_day_alone(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    day = int(match["day"] or match["bare"])
    if 1 <= day <= 31:
        yield Value("date", *match.span(), (Day(day=day),), faint=day <= 3)


@cache
def with_month() -> re.Pattern[str]:
    month = any_of(calendar.months())
    return re.compile(
        rf"(?<![\w:.,$€£])(?:(?P<early>(?:19|20)\d\d), (?=(?:{month})(?: \d\d)?(?![\w ])))?"
        rf"(?:(?:(?P<from>\d\d?){_TH}\.?{_TO})?"
        rf"(?P<day>\d\d?){_TH}\.?(?: {{1,3}}(?:of |de )?|-)?)?"
        rf"(?P<month>{month})(?![a-z])(?(day)(?! \d\d?(?:st|nd|rd|th)))"
        rf"(?(day)|(?:\.? {{0,3}}(?:the )?(?P<late>\d\d?){_TH}{_NOT_A_DAY}"
        rf"(?:{_TO}(?P<until>\d\d?){_TH}{_NOT_A_DAY}(?! (?:{month})\b))?)?)"
        rf"(?:\.?(?:,? {{1,3}}(?:of |de |del )?|-)(?P<year>(?:1[5-9]|2[01])\d\d)(?![\d:]))?"
    )


def read_with_month(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    year, month = match["year"] or match["early"], calendar.months()[match["month"]]
    days = [name for name in ("from", "day", "late", "until") if match[name]]
    capital = scan.cased[match.start("month")].isupper()
    if not days and not year:
        named = len(match["month"]) > 3 or (capital and match["month"] in ("may", "mai"))
        if named and _IN().search(scan.text, max(0, match.start() - 7), match.start()):
            yield Value("date", *match.span(), (Day(month=month),))
        return
    if match["month"] in _MONTHS_THAT_ARE_WORDS and not (capital or year):
        is_counted = match["day"] and scan.text[match.end("day")] == " "
        if is_counted and scan.language.code == "en":  # "2 may be enough"
            return
    if len(days) < 2:
        readings = day_of(year, month, match[days[0]] if days else None)
        yield from [Value("date", *match.span(), readings)] if readings else []
        return
    spans = (match.start(), match.end(days[0])), (match.start(days[1]), match.end())
    for name, span in zip(days, spans, strict=True):
        if readings := day_of(year, month, match[name]):
            yield Value("date", *span, readings)


MORE_DAYS = lazy(rf"(?<=\x01)(?:, \d\d?{_TH}){{1,6}},? (?:and|or|&) \d\d?{_TH}{_NOT_A_DAY}")


def read_more_days(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    """Those after the first in "May 17, 19 or 20"."""
    for first in [v for v in scan.values if v.end == match.start() and v.kind == "date"]:
        for day in re.compile(rf"(\d+){_TH}").finditer(scan.text, *match.span()):
            if readings := day_of(None, first.readings[0].month or 0, day[1]):
                yield Value("date", *day.span(), readings)


@cache
def relative() -> re.Pattern[str]:
    which = rf"(?:{calendar.NEXT}|{calendar.LAST})"
    short = any_of(calendar.weekdays("abbreviated"))
    return re.compile(
        rf"\b(?:(?P<named>{any_of(calendar.DAYS_FROM_TODAY)})"
        rf"|(?:(?P<before>{which}) )?(?P<weekday>{any_of(calendar.weekdays())})"
        rf"(?: (?P<after>prochain|dernier|proximo|pasado)\b)?"
        rf"|(?P<short>{short})(?=\.?,? \x01))\b"
    )


@cache
def relative_words() -> frozenset[str]:
    last_words = (re.split("[ '-]", phrase)[-1] for phrase in calendar.DAYS_FROM_TODAY)
    return frozenset([*last_words, *calendar.weekdays(), *calendar.weekdays("abbreviated")])


def read_relative(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    today = scan.today
    if match["named"]:
        days = calendar.DAYS_FROM_TODAY[match["named"]]
        is_here = match["named"] == "hier" and scan.language.code != "fr"
        is_morning = days == 1 and _NOT_TOMORROW().search(scan.text, 0, match.start())
        is_noun = scan.cased.startswith(" Morgen", match.start() - 1)
        if today and not (is_here or is_morning or is_noun):
            readings = (whole_day(today + timedelta(days)),)
            yield Value("date", *match.span(), readings, spelled=True, faint=days == 0)
        return
    names = calendar.weekdays("abbreviated" if match["short"] else "wide")
    weekday = names[match["short"] or match["weekday"]]
    which = match["before"] or match["after"]
    if not (which and today):
        yield Value("date", *match.span(), (Day(weekday=weekday),), faint=bool(match["short"]))
        return
    # People disagree on whether "next Friday" is the one ahead or the one of next week.
    ahead, monday = (weekday - today.weekday()) % 7, -today.weekday()
    if re.fullmatch(calendar.LAST, which):
        offsets = [ahead - 7, monday - 7 + weekday]
    elif which.startswith(("this", "dies", "ce", "este")):
        offsets = [ahead, monday + weekday]
    else:
        offsets = [ahead or 7, monday + 7 + weekday]
    yield Value("date", *match.span(), tuple(whole_day(today + timedelta(n)) for n in offsets))


_BESIDE = lazy(r"\.?,? {0,3}\(?(?:the |den |der |le |el )?")


def join_weekdays(values: list[Value], text: str) -> list[Value]:
    """Make one date of "Thursday, July 2"."""
    joined: list[Value] = []
    for value in values:
        last = joined[-1] if joined else None
        if last and last.kind == value.kind == "date" and not last.parts:
            weekday, dated = (last, value) if last.readings[0].day is None else (value, last)
            is_pair = weekday.readings[0][:3] == (None,) * 3 and dated.readings[0].day
            if is_pair and _BESIDE().fullmatch(text, last.end, value.start):
                dated.parts = (weekday,)
                joined[-1] = dated
                continue
        joined.append(value)
    return joined
