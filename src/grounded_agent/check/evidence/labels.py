"""The words and values in a short string of the data. Most have a form that needs no lexer."""

import re
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache

from grounded_agent.check.languages import DEFAULT, LANGUAGES, UNKNOWN, WORD, Language, detect
from grounded_agent.check.text.codes import id_key
from grounded_agent.check.text.dates import day_of
from grounded_agent.check.text.lexer import calendar_words, read_values
from grounded_agent.check.text.normalize import Folded
from grounded_agent.check.values import DAY, MONTH, Day, Value

_PLAIN_ID = re.compile(
    r"(?:#[A-Za-z]*+|[A-Za-z][A-Za-z_]{3,40}+|[A-Z]{1,3}[-_])\d[A-Za-z0-9]{2,60}"
    r"|(?!PT)[A-Za-z]{1,2}-?\d{1,30}"
)
_PLAIN = re.compile(
    r"(?P<number>-?\d{1,30}(?:\.(?:\d{4,30}|\d\d?))?)\Z"
    r"|(?P<year>[12]\d{3})-(?P<month>\d\d)-(?P<day>\d\d)(?:[T ](?=\d)|\Z)"
    r"|(?=\d\d:)",
    re.ASCII,
)
_PLAIN_TIME = re.compile(r"([01]\d|2[0-3]):([0-5]\d)(?::\d\d(?:\.\d+)?)?(Z)?", re.ASCII)
_SIGN_OF_A_VALUE = re.compile(r"[\d@¼-¾⅓-⅞]|://|\.[a-z]{2}")
_ISO_PERIOD = re.compile(r"P([0-9]{1,3})([DWMY])")
_PERIODS = {
    "D": DAY,
    "W": DAY._replace(size=7 * DAY.size),
    "M": MONTH,
    "Y": MONTH._replace(size=12 * MONTH.size),
}
_UNIX_SECONDS = (10**9, 22 * 10**8)


@cache
def languages_by_date_word() -> dict[str, Language]:
    spaced = [language for language in reversed(LANGUAGES) if not language.is_unspaced]
    found = {name: x for x in spaced for name in (*x.months, *x.weekdays) if len(name) > 3}
    return found | dict.fromkeys(calendar_words(DEFAULT), DEFAULT)


@lru_cache(maxsize=4096)
def read_label(text: str) -> tuple[Value, ...]:
    """Positions count in the folded text."""
    if period := _ISO_PERIOD.fullmatch(text):  # or is it an id?
        length = Value("quantity", 0, len(text), (int(period[1]),), _PERIODS[period[2]])
        return length, Value("id", 0, len(text), (text.lower(),))
    if plain := _read_plain(text):
        return plain
    folded = Folded(text)
    words = WORD.findall(folded.lower)
    dated = [languages_by_date_word()[w] for w in words if w in languages_by_date_word()]
    is_spelled = not DEFAULT.numerals.cardinals.keys().isdisjoint(words)
    if not (dated or is_spelled or _SIGN_OF_A_VALUE.search(folded.lower)):
        return ()
    language = dated[0] if dated else DEFAULT
    if not text.isascii() or len(words) > 4:
        language = detect(text, words, language) or language
    if not folded.lower.strip("0123456789,.' €$£-"):  # a CSV file may be from anywhere
        language = UNKNOWN
    values = read_values(folded.cased, words, language)
    for value in values:
        if value.kind == "time" and len(words) < 8:  # data uses the 24-hour clock
            value.readings = value.readings[:1]
    if pair := re.fullmatch(r"(\d\d?)/(\d\d?)", text):  # a date, or "12/12" replicas
        values += (Value("number", *pair.span(at), (int(pair[at]),)) for at in (1, 2))
    return tuple(with_parts(values, folded.lower))


def with_parts(values: list[Value], text: str) -> list[Value]:
    """Add both halves of "2 hours 30 minutes", and "3h05" as a duration. "3:05" is a time."""
    parts = (part for value in values for part in value.parts if part.kind != "date")
    return [*values, *(part for part in parts if ":" not in text[part.start : part.end])]


def _read_plain(text: str) -> tuple[Value, ...]:
    if _PLAIN_ID.fullmatch(text):
        return (Value("id", 0, len(text), (id_key(text.lower()),)),)
    match = _PLAIN.match(text)
    if match is None:
        return ()
    if match["number"]:
        return read_number(float(text) if "." in text else int(text), len(text))
    days = day_of(match["year"], match["month"], match["day"]) if match["year"] else ()
    values = (Value("date", 0, 10, days),) if days else ()
    if match.end() == len(text):
        return values
    time = _PLAIN_TIME.fullmatch(text, match.end())
    if time is None:
        return ()
    minutes = (int(time[1]) * 60 + int(time[2]),)
    return (*values, Value("time", *time.span(), minutes, zones=(0,) if time[3] else ()))


def read_number(number: float, length: int = 0) -> tuple[Value, ...]:
    """A number, and if it may be a Unix time, its date and time in UTC."""
    value = Value("number", 0, length, (number if type(number) is int else round(number, 9),))
    moment = unix_time(number)
    return (value, *values_at(moment, 0, length)) if moment else (value,)


def unix_time(number: float) -> datetime | None:
    for per_second in (1, 1000) if number >= _UNIX_SECONDS[0] else ():
        if _UNIX_SECONDS[0] * per_second <= number < _UNIX_SECONDS[1] * per_second:
            return datetime.fromtimestamp(number // per_second, UTC)
    return None


def values_at(moment: datetime, start: int, end: int) -> tuple[Value, Value]:
    hours = (moment.utcoffset() or timedelta()) / timedelta(hours=1)
    return (
        Value("date", start, end, (Day.of(moment.date()),)),
        Value("time", start, end, (moment.hour * 60 + moment.minute,), zones=(hours,)),
    )
