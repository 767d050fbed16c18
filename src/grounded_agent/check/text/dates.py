"""Dates: in digits, with a month's name, or counted from today."""

import re
from contextlib import suppress
from datetime import date, timedelta
from functools import cache

from grounded_agent.check.languages import DEFAULT, UNKNOWN, WORD, Cue, Language
from grounded_agent.check.languages.language import by_phrase, listed
from grounded_agent.check.lazy import lazy
from grounded_agent.check.text.scan import Scan, any_of
from grounded_agent.check.values import Day, Value

_YEAR_FIRST = re.compile(
    r"(?P<year>[12]\d{3})(?P<mark>[-/.])(?P<month>\d\d?)"
    r"(?:(?P=mark)(?P<day>\d\d?)(?!\d)|(?<=-\d\d)(?![a-z0-9_-]))"
)
# 03/12/2027 and 12.3.27; with no year, 12.03. and 03/12
_YEAR_LAST = re.compile(
    r"(?<!\d[.,:/])(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)"
    r"(?:(?P=mark)(?P<year>[12]\d{3}|\d\d)(?![a-z0-9_]|[./]\d|-\d(?!\d?[./]))"
    r"|(?<=\.\d\d)\.(?!\d)|(?:(?<=/\d\d)|(?<=/\d))(?![a-z0-9_/]|[.,]\d))"
)
_MONTH_AND_YEAR = re.compile(r"(?<![\d/])(?P<month>0\d|1[012])/(?P<year>20\d\d)(?![\d/])")
_FRACTIONS = ("1/2", "1/3", "2/3", "1/4", "3/4", "24/7")
_NOT_A_DAY = r"(?![\d%]|[.,:]\d| ?[ap]\.?m\b|[a-z])"


class Dates:
    """The patterns for dates in one language, each compiled when it is first needed."""

    def __init__(self, language: Language) -> None:
        self.language, self._calendar = language, language.calendar
        is_own = language in (DEFAULT, UNKNOWN)
        # In another language, English short forms are too often ordinary words.
        second = {name: n for name, n in DEFAULT.months.items() if is_own or len(name) > 3}
        self.months = second | language.months
        self.weekdays = {name: n for name, n in DEFAULT.weekdays.items() if len(name) > 5}
        self.weekdays |= language.weekdays
        self.from_today = by_phrase(self._calendar.days_from_today)
        self.names = [*self.months, *self.weekdays, *self.from_today]
        self.first_words = frozenset(WORD.findall(name)[0] for name in self.names)
        self._th = rf"(?:{any_of(listed(language.numerals.ordinal_endings))}|\.(?= ?[^\d ]))?"
        self._to = rf" ?(?:[-/&]|{any_of(listed(language.cues.get(Cue.RANGE, '')))}) ?"
        self._of = rf"(?:(?:{any_of(listed(self._calendar.fillers))}) )?"
        self._year = rf"(?:\.?(?:,? {{1,3}}{self._of}|-)(?P<year>(?:1[5-9]|2[01])\d\d)(?![\d:]))?"

    @lazy
    def day_first(self) -> re.Pattern[str]:
        day = rf"\d\d?{self._th}"
        return re.compile(
            rf"(?<![:.,$€£])(?P<days>{day}(?:(?:, {day}){{0,6}}{self._to}{day})?)"
            rf"(?: {{0,3}}{self._of}|-)"
            rf"(?P<month>{any_of(self.months)})(?![a-z])(?! \d\d?[a-z]{{2}}\b){self._year}"
        )

    @lazy
    def month_first(self) -> re.Pattern[str]:
        day, month = rf"\d\d?{self._th}{_NOT_A_DAY}", any_of(self.months)
        return re.compile(
            rf"(?P<month>{month})(?![a-z])(?:\.? {{0,3}}{self._of}"
            rf"(?P<days>{day}(?:(?:, {day}){{0,6}}"
            rf",?{self._to}{day}(?! (?:{month})\b| [a-z]{{3,}}s\b))?))?{self._year}"
        )

    @lazy
    def marked(self) -> re.Pattern[str]:
        year, month, day = self._calendar.marks.replace("/", "").split() or ["年년", "月월", "日일"]
        return re.compile(
            rf"(?:(?P<year>\d{{4}}) ?[{year}] ?)?(?P<month>\d\d?) ?[{month}]"
            rf"(?: ?(?P<day>\d\d?) ?[{day}])?"
        )

    @lazy
    def day_alone(self) -> re.Pattern[str]:
        """As in "on the 5th", but not in "the 5th floor"."""
        endings = any_of(listed(self.language.numerals.ordinal_endings))
        return re.compile(rf"(?P<day>\d\d?)(?:{endings})(?![a-z])(?: (?P<next>[a-z]+))?")

    @lazy
    def named(self) -> re.Pattern[str]:
        after = any_of(listed(f"{self._calendar.next} {self._calendar.last}"))
        is_postfix = self.language.decimal_mark == ","
        return re.compile(
            rf"(?:(?P<relative>{any_of(self.from_today)})|(?P<weekday>{any_of(self.weekdays)}))"
            rf"(?![a-z])(?: (?P<which>{after if is_postfix else '(?!)'})\b)?"
            rf"(?(weekday)(?:\.?,? {self._of}(?P<day>\d\d?){self._th}{_NOT_A_DAY}"
            rf"(?= *(?:[^\w /.-]|\.(?! ?[\d\w])|$| - )|(?!/){self._to}))?)"
        )

    @lazy
    def which(self) -> re.Pattern[str]:
        words = listed(f"{self._calendar.this} {self._calendar.next} {self._calendar.last}")
        return re.compile(rf"(?<![a-z])({any_of(words)}) ?$")

    @lazy
    def before_day(self) -> re.Pattern[str]:
        words = [*listed(self._calendar.before_day), *self.weekdays]
        return re.compile(rf"(?<![a-z])(?:{any_of(words)})\.?,? $")

    @lazy
    def before_month(self) -> re.Pattern[str]:
        return re.compile(rf"(?<![a-z])(?:{any_of(listed(self._calendar.before_month))})[ -]$")

    @lazy
    def beside(self) -> re.Pattern[str]:
        the = any_of(listed(self._calendar.before_day))
        return re.compile(rf"\.?[,、]? {{0,3}}\(?(?:(?:{the}) )?")


dates_in = cache(Dates)


def day_of(year: str | None, month: int | str, day: str | None) -> tuple[Day, ...]:
    """The reading of these parts of a date, or none if they cannot be one."""
    if not 1 <= int(month) <= 12 or not 1 <= int(day or 1) <= 31:
        return ()
    number = (int(year) + 2000 if len(year) == 2 else int(year)) if year else None
    if number and day:
        with suppress(ValueError):
            return (Day.of(date(number, int(month), int(day))),)
    return (Day(number, int(month), int(day) if day else None),)


def read_numeric_date(scan: Scan, at: int) -> list[Value]:
    text = scan.text
    if match := _YEAR_FIRST.match(text, at):
        readings = day_of(match["year"], match["month"], match["day"])
    elif match := _YEAR_LAST.match(text, at):
        readings = _year_last(scan, match)
    elif match := _MONTH_AND_YEAR.match(text, at):
        readings = day_of(match["year"], match["month"], None)
    return [Value("date", *match.span(), readings)] if match and readings else []


def _year_last(scan: Scan, match: re.Match[str]) -> tuple[Day, ...]:
    year, first, second, mark = match["year"], match["a"], match["b"], match["mark"]
    language = scan.language
    if mark != "/" and year and len(year) == 2 and len(first + second) < 4:
        return ()  # a version, or a score
    if not year:
        is_dated = bool(scan.before(dates_in(language).before_day, match.start(), 14))
        if mark == ".":  # or is it 18.03 at the end of a sentence?
            goes_on = language.decimal_mark == "," and bool(scan.text[match.end() :].strip())
            is_dated = (is_dated or goes_on) and language.is_day_first
        else:  # or is it a score, or a fraction?
            is_listed = bool(scan.values) and scan.values[-1].kind == "date"
            is_dated = (
                is_dated or is_listed or "0" in (first[0], second[0]) or len(first + second) == 4
            )
            is_dated = is_dated and f"{first}/{second}" not in _FRACTIONS
        if not is_dated:
            return ()
    readings = day_of(year, second, first)
    if mark != "." and (language is UNKNOWN or not language.is_day_first):
        readings = day_of(year, first, second) + readings
    if year and len(year) == 2:
        readings += tuple(Day(int(f"19{year}"), day.month, day.day) for day in readings)
    return readings or (() if year else day_of(second, first, None))  # a card's 09/28


def read_day_first(scan: Scan, at: int) -> list[Value]:
    dates = dates_in(scan.language)
    match = dates.day_first.match(scan.text, at)
    if not match:
        return []
    is_a_word = match["month"] in scan.language.calendar.also_words.split()
    if is_a_word and not match["year"] and scan.cased[match.start("month")].islower():
        is_counted = match["days"][-1].isdigit()
        return [] if is_counted else _days(scan, match)  # "2 may be enough"
    return _days(scan, match)


def read_marked_date(scan: Scan, at: int) -> list[Value]:
    match = dates_in(scan.language).marked.match(scan.text, at)
    readings = match and day_of(match["year"], match["month"], match["day"])
    return [Value("date", *match.span(), readings)] if match and readings else []


def read_day_alone(scan: Scan, at: int) -> list[Value]:
    dates = dates_in(scan.language)
    match = dates.day_alone.match(scan.text, at)
    if not (match and 1 <= int(match["day"]) <= 31):
        return []
    if not (
        scan.before(dates.before_day, at, 14)
        or match["next"] in listed(scan.language.calendar.fillers)
    ):
        return []
    if (
        match["next"]
        and match["next"] not in scan.language.function
        and match["next"] not in scan.language.phrases
    ):
        return []
    day, end = int(match["day"]), match.start("next") - 1 if match["next"] else match.end()
    return [Value("date", at, end, (Day(day=day),), is_ambiguous=day <= 3)]


def read_named_date(scan: Scan, at: int) -> list[Value]:
    """One that begins with a word: a month, a weekday or "tomorrow"."""
    dates = dates_in(scan.language)
    if match := dates.month_first.match(scan.text, at):
        name = match["month"]
        is_a_word = name in scan.language.calendar.also_words.split() and scan.cased[at].islower()
        if match["days"] or match["year"]:
            if not scan.language.is_day_first or match["year"] or name not in dates.weekdays:
                return _days(scan, match)
        elif len(name) > 3 or (scan.cased[at].isupper() and name not in dates.weekdays):
            is_sure = len(name) > 3 or list(dates.months.values()).count(dates.months[name]) == 1
            is_sure = is_sure and bool(scan.before(dates.before_month, at, 8))
            month = (Day(month=dates.months[name]),)
            return (
                [] if is_a_word else [Value("date", *match.span(), month, is_ambiguous=not is_sure)]
            )
    match = dates.named.match(scan.text, at)
    if not match:
        return []
    return _relative(scan, match, dates) if match["relative"] else _weekday(scan, match, dates)


def _days(scan: Scan, match: re.Match[str]) -> list[Value]:
    """Each day in "May 17, 19 or 20". The first and the last take in the words around them."""
    month, year = dates_in(scan.language).months[match["month"]], match["year"]
    written = re.compile(r"(\d+)(?:[a-z]{2}\b)?").finditer(scan.text, *match.span("days"))
    days = [Value("date", *d.span(), day_of(year, month, d[1])) for d in written if match["days"]]
    days = days or [Value("date", 0, 0, day_of(year, month, None))]
    days[0].start, days[-1].end = match.start(), match.end()
    days[-1].end -= scan.text[match.end() - 1] == "."
    return days if all(day.readings for day in days) else []


def _relative(scan: Scan, match: re.Match[str], dates: Dates) -> list[Value]:
    start, end = match.span("relative")
    is_noun = scan.language.capitalizes_nouns and start > 1 and scan.cased[start].isupper()
    is_other = scan.text.endswith(tuple(listed(scan.language.calendar.not_a_day)), 0, end)
    if not scan.today or is_other or is_noun:
        return []
    days = dates.from_today[match["relative"]]
    readings = (Day.of(scan.today + timedelta(days)),)
    return [Value("date", start, end, readings, is_spelled=True, is_ambiguous=days == 0)]


def _weekday(scan: Scan, match: re.Match[str], dates: Dates) -> list[Value]:
    name, today, calendar = match["weekday"], scan.today, scan.language.calendar
    weekday, start = dates.weekdays[name], match.start()
    if match["day"] and 1 <= int(match["day"]) <= 31:  # "Thu 18"
        return [Value("date", *match.span(), (Day(day=int(match["day"]), weekday=weekday),))]
    before = scan.before(dates.which, start, 12)
    which = match["which"] or (before and before[1])
    end = match.end("which") if match["which"] else match.end("weekday")
    if not (which and today):
        is_short = name.isascii() and any(
            other.startswith(name) for other in dates.weekdays.keys() - {name}
        )
        return [Value("date", start, end, (Day(weekday=weekday),), is_ambiguous=is_short)]
    # People disagree on whether "next Friday" is the one ahead or the one of next week.
    ahead, monday = (weekday - today.weekday()) % 7, -today.weekday()
    if which in listed(calendar.last):
        offsets = [ahead - 7, monday - 7 + weekday]
    elif which in listed(calendar.this):
        offsets = [ahead, monday + weekday]
    else:
        offsets = [ahead or 7, monday + 7 + weekday]
    days = tuple(Day.of(today + timedelta(offset)) for offset in offsets)
    return [Value("date", before.start() if before else start, end, days, is_spelled=True)]


def join_weekdays(values: list[Value], scan: Scan) -> list[Value]:
    """Make one date of "Thursday, July 2"."""
    joined: list[Value] = []
    for value in values:
        last = joined[-1] if joined else None
        if last and last.kind == value.kind == "date" and not last.parts:
            weekday, dated = (last, value) if _is_weekday(last) else (value, last)
            is_pair = _is_weekday(weekday) and dated.readings[0].day
            if is_pair and dates_in(scan.language).beside.fullmatch(
                scan.text, last.end, value.start
            ):
                dated.parts, dated.is_ambiguous = (weekday,), False
                joined[-1] = dated
                continue
        joined.append(value)
    return joined


def _is_weekday(value: Value) -> bool:
    return bool(value.readings[0][:3] == (None, None, None))
