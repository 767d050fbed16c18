"""Times of day, and durations in the form of ISO 8601."""

import re
from collections.abc import Iterator

from grounded_agent.check.language import calendar
from grounded_agent.check.language.patterns import lazy
from grounded_agent.check.language.units import MINUTE
from grounded_agent.check.reading.scan import Scan, any_of
from grounded_agent.check.reading.value import Value

MINUTES_IN_DAY = 24 * 60

_HALF = r"[ap]\.m\.?|[ap]\. m\.|[ap] ?m(?![a-z])"
_PERIOD = rf"{calendar.MORNING}|{calendar.EVENING}"
_MARK = r"uhr\b|o'clock|o\"clock|heures?\b|h(?![a-z])|horas\b|[時点시]"
TIME = lazy(
    rf"(?:(?<![a-z0-9])(?<!\d[.,:])(?<![$€£#])|(?<=\x01t))"
    rf"(?:(?P<early>{_PERIOD}) (?:at )?|(?P<lead>{any_of(calendar.MINUTES_BEFORE_HOUR)}) )?"
    r"(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d|0)(?::\d\d(?:\.\d{1,9})?)?(?!\d)"
    rf"|[. ](?P<loose>\d\d)(?= ?(?:{_HALF}|uhr\b))|(?![\d:]|[.,]\d))"
    rf"(?: ?(?P<mark>{_MARK})(?: ?(?P<after>\d\d)(?!\d| ?m(?:in|\b))分?)?)?"
    rf"(?: (?P<tail>{any_of(calendar.MINUTES_AFTER_HOUR)}))?"
    rf"(?: {{0,3}}(?P<half>{_HALF})| (?:in the |at )?(?P<period>{_PERIOD})\b)?"
)
TIME_SIGN = re.compile(
    rf"\d(?::\d| {{0,3}}(?:[ap]\.? ?m\b|{_MARK}|in the |at night|du |de l))|half past|quarter|halb "
    r"|viertel|las \d|la 1|(?:morning|noon|evening|night) \d"
)
NAMED_HOUR = lazy(rf"\b(?:12 )?({any_of(calendar.NAMED_HOURS)})\b(?<!apres-midi)")
ISO_DURATION = lazy(r"\bp(?:(\d{1,4})d)?t(?=\d)(?:(\d{1,4})h)?(?:(\d{1,4})m)?(?:(\d{1,6})s)?\b")
HOURS_AND_MINUTES = lazy(r"(?<!a )\b(\d\d?) ?h ?(\d\d?)(?: ?m(?:ins?)?\b|(?= de ))")
_OFFSET = r"(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?!\d)"
_NAMED_ZONE = lazy(rf" ?\(?(?P<name>{any_of(calendar.ZONES)})(?![A-Za-z])(?:{_OFFSET})?")
_STAMP_ZONE = lazy(rf"(?<=:\d\d:\d\d)(?=[+-]\d\d(?!:\d\d:)){_OFFSET}")
_ISO_ZONE = lazy(rf"(?=[+-]\d\d){_OFFSET}")
_AT = lazy(r"\b(?:a|vers|des|avant|apres|entre|et|de|las|la|um|ab|bis) $")
_COUNT_AFTER_A_PERIOD = lazy(r"1\b|\d+ (?!works|suits|sounds)[a-z]{3,}s\b")
_SPANISH_AT = lazy(r"\b(?:a|hasta|desde|entre|y|de|sobre) (?:las |la (?=1\b))")
_FIRST_OF_RANGE = lazy(r"(?<![\w:.,$€£])(\d\d?)( ?(?:-|to|and|or|until|bis|und) ?)$")


def read_time(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    half = match["half"]
    end = match.end()
    if half == "am" and scan.language.code == "de":  # "um 15:00 am Montag"
        half, end = None, len(scan.text[: match.start("half")].rstrip())
    if not (half or _is_time(scan, match)):
        return
    hour = int(match["hour"])
    minute = int(match["minute"] or match["loose"] or match["after"] or 0)
    if hour > 24 or minute > 59:
        return
    minute += calendar.MINUTES_BEFORE_HOUR.get(match["lead"], 0)
    minute += calendar.MINUTES_AFTER_HOUR.get(match["tail"], 0)
    period = match["period"] or match["early"]
    if hour == 12 and minute < 0 and (half or period):  # "quarter to 12 in the morning"
        hours = [12, 0]
    elif hour > 12 or not hour:
        hours = [hour]
    elif half or (period and "night" not in period):
        late = half[0] == "p" if half else not re.fullmatch(calendar.MORNING, period)
        hours = [hour % 12 + 12 * late]
    else:
        hours = [hour] if match["hour"][0] == "0" else [hour, hour + 12]
    zones, end = _zone(scan, match.start(), end)

    first = _FIRST_OF_RANGE().search(scan.text, max(0, match.start() - 10), match.start())
    if first and (half or match["mark"]) and int(first[1]) <= 24:
        yield Value("time", *first.span(1), _minutes([int(first[1]), int(first[1]) + 12], 0))
    time = Value("time", match.start(), end, _minutes(hours, minute), zones=zones)
    if (
        match["mark"] == "h"
        and match["after"]
        and not (half or period or _is_after_at(scan, match))
    ):
        time.parts = (Value("quantity", *match.span(), (hour * 60 + minute,), MINUTE),)
    yield time


def _is_after_at(scan: Scan, match: re.Match[str]) -> bool:
    return scan.text.endswith((" at ", " a ", " um "), 0, match.start())


def _minutes(hours: list[int], minute: int) -> tuple[int, ...]:
    return tuple((hour * 60 + minute) % MINUTES_IN_DAY for hour in hours if hour <= 24)


def _is_time(scan: Scan, match: re.Match[str]) -> bool:
    if match["minute"] or match["lead"] or match["tail"]:
        return True
    if match["early"]:  # but not "the morning one", or "in the morning two trains leave"
        is_bare = match[0] == f"{match['early']} {match['hour']}"
        return not (is_bare and _COUNT_AFTER_A_PERIOD().match(scan.text, match.start("hour")))
    if match["period"]:
        return not scan.text.startswith(" night", match.end("hour"))  # a "2 night" stay
    start = match.start()
    if (match["mark"] or "h").startswith("h"):  # "2 h" and "2 heures" are durations too
        if scan.language.code == "es":
            return any(at.end() == start for at in _SPANISH_AT().finditer(scan.text, 0, start + 2))
        after_at = scan.language.code != "en" and _AT().search(scan.text, max(0, start - 7), start)
        return bool(match["mark"] and (match["after"] or after_at))
    return True


def _zone(scan: Scan, start: int, end: int) -> tuple[tuple[float, ...], int]:
    is_iso = scan.text[start - 1 : start] == "t"
    zone = _NAMED_ZONE().match(scan.cased, end)
    zone = zone or (_ISO_ZONE if is_iso else _STAMP_ZONE)().match(scan.cased, end)
    if not zone:
        return (), end
    end = end if "(" in zone[0] else zone.end()
    if not zone["sign"]:
        return calendar.ZONES[zone["name"]], end
    hours = int(zone["hours"]) + int(zone["minutes"] or 0) / 60
    return (-hours if zone["sign"] == "-" else hours,), end


def read_named_hour(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    if scan.cased[match.start(1)].islower():
        yield Value("time", *match.span(), (calendar.NAMED_HOURS[match[1]] * 60,), spelled=True)


def read_iso_duration(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    days, hours, minutes, seconds = (int(part or 0) for part in match.groups())
    total = days * MINUTES_IN_DAY + hours * 60 + minutes + seconds / 60
    yield Value("quantity", *match.span(), (total,), MINUTE)


def read_hours_and_minutes(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    yield Value("quantity", *match.span(), (int(match[1]) * 60 + int(match[2]),), MINUTE)
