"""The values that an entry holds."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache
from itertools import pairwise

from grounded_agent.check.evidence.records import Entry
from grounded_agent.check.language import ENGLISH, LANGUAGES, UNKNOWN, calendar, detect
from grounded_agent.check.reading.codes import id_key
from grounded_agent.check.reading.dates import day_of, whole_day
from grounded_agent.check.reading.value import Value
from grounded_agent.check.reading.values import read_values

# The forms that most fields have, which need none of the readers for prose.
_SIMPLE = re.compile(
    r"(?P<number>-?\d{1,30}(?:\.\d{1,30})?)|(?P<year>[12]\d{3})-(?P<month>\d\d)-(?P<day>\d\d)"
    r"|(?P<hour>[01]\d|2[0-3]):(?P<minute>[0-5]\d)(?::\d\d)?"
    r"|(?P<id>(?:#[a-z]*+|[a-z][a-z_]{3,40}+)\d[a-z0-9]{2,60}|[a-z]{1,2}-?\d{1,30})"
)
_SIGN_OF_A_VALUE = re.compile(r"[0-9@¼-¾⅓-⅞]|://|\.[a-z]{2}|(?:zig|sig|hundert|tausend)\b")
_EPOCH_SECONDS = range(10**9, 22 * 10**8)


def values_in(
    entry: Entry, today: date | None, zone: tzinfo | None, *, is_prose: bool
) -> list[Value]:
    """With a `zone`, a timestamp also holds its date and time there."""
    raw, folded = entry.raw, entry.folded
    if folded is None:
        is_number = isinstance(raw, int | float) and not isinstance(raw, bool)
        return _number(raw, 0, zone) if is_number else []  # type: ignore[arg-type]
    text = folded.lower
    if not _SIGN_OF_A_VALUE.search(text) and _value_words(is_prose).isdisjoint(entry.words):
        return []
    if (simple := _SIMPLE.fullmatch(text)) and (values := _simple(simple, zone)):
        return values
    language = detect(entry.words, ENGLISH) if is_prose else ENGLISH
    if not is_prose and not text.strip("0123456789,."):  # a CSV file may be from anywhere
        language = UNKNOWN
    values = read_values(folded.cased, entry.words, language, today)
    for value in values:
        if value.kind == "time" and not is_prose:  # data uses the 24-hour clock
            value.readings = value.readings[:1]
    parts = [part for value in values for part in value.parts if part.kind != "date"]
    return values + parts + (_in_zone(values, zone) if zone else [])


@cache
def _value_words(is_prose: bool) -> frozenset[str]:
    """Those by which a text with no digit may hold a value."""
    numbers = (
        word for language in LANGUAGES[: None if is_prose else 1] for word in language.numbers
    )
    days = (phrase.split()[-1].split("'")[-1] for phrase in calendar.DAYS_FROM_TODAY)
    ordinals = [*ENGLISH.ordinals, *calendar.months()] if is_prose else []
    return frozenset([*numbers, *days, *ordinals, *calendar.weekdays(), *calendar.NAMED_HOURS])


def _simple(match: re.Match[str], zone: tzinfo | None) -> list[Value]:
    text = match[0]
    if match["number"]:
        return _number(float(text) if "." in text else int(text), len(text), zone)
    if match["id"]:
        return [Value("id", 0, len(text), (id_key(text),))]
    if match["hour"]:
        return [Value("time", 0, len(text), (int(match["hour"]) * 60 + int(match["minute"]),))]
    days = day_of(match["year"], match["month"], match["day"])
    return [Value("date", 0, len(text), days)] if days else []


def _number(number: float, length: int, zone: tzinfo | None) -> list[Value]:
    values = [Value("number", 0, length, (round(number, 9),))]
    if number >= _EPOCH_SECONDS.start and isinstance(number, int):
        for seconds in (number, number // 1000):
            if seconds in _EPOCH_SECONDS:
                values += _moment(datetime.fromtimestamp(seconds, zone or UTC), 0, length)
    return values


def _in_zone(values: list[Value], zone: tzinfo) -> list[Value]:
    moments = []
    for day, time in pairwise(values):
        is_whole = day.kind == "date" and None not in day.readings[0]
        if is_whole and time.zones and abs(time.zones[0]) < 24:
            year, month, number, _ = day.readings[0]
            start = datetime(year, month, number, tzinfo=timezone(timedelta(hours=time.zones[0])))
            moment = start + timedelta(minutes=time.readings[0])
            moments += _moment(moment.astimezone(zone), day.start, time.end)
    return moments


def _moment(moment: datetime, start: int, end: int) -> list[Value]:
    hours = (moment.utcoffset() or timedelta()) / timedelta(hours=1)
    return [
        Value("date", start, end, (whole_day(moment.date()),)),
        Value("time", start, end, (moment.hour * 60 + moment.minute,), zones=(hours,)),
    ]
