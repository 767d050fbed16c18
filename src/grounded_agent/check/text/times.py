"""Times of day, and durations that are written like them."""

import re
from functools import cache

from grounded_agent.check.languages import Cue, Language
from grounded_agent.check.languages.language import by_phrase, listed
from grounded_agent.check.languages.units import ZONES
from grounded_agent.check.lazy import lazy
from grounded_agent.check.text.scan import Scan, any_of
from grounded_agent.check.text.words import unit_names
from grounded_agent.check.values import HOUR, MINUTE, MINUTES_IN_DAY, Value

_HALF = r"[ap]\.m\.?|[ap]\. m\.|[ap] ?m(?![a-z])"
_ISO_DURATION = re.compile(
    r"p(?:(\d{1,4})d)?t(?=\d)(?:(\d{1,4})h)?(?:(\d{1,4})m)?(?:(\d{1,6})s)?\b"
)
_HOURS_AND_MINUTES = re.compile(r"(\d\d?) ?h ?(\d\d?) ?m(?:ins?)?\b")
_HOURS_TO_HOURS = re.compile(r"\dh-\d\d?h")
_OFFSET = r"(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?!\d)"
_NAMED_ZONE = re.compile(
    rf" ?\(?(?P<name>{any_of(ZONES)})(?![A-Za-z]| [A-Z](?!ime)[a-z])(?:{_OFFSET})?"
)
_STAMP_ZONE = re.compile(rf" ?(?=[+-]\d\d(?!:\d\d:)){_OFFSET}")


class Times:
    """The patterns for times in one language, each compiled when it is first needed."""

    def __init__(self, language: Language) -> None:
        self._language, self._calendar = language, language.calendar
        self.named_hours = by_phrase(self._calendar.named_hours)
        self.minutes = by_phrase(self._calendar.minutes_before_hour)
        self._tails = by_phrase(self._calendar.minutes_after_hour)
        self._lead = any_of(self.minutes)
        self.minutes |= self._tails
        self.mornings = listed(self._calendar.morning)
        self._period = any_of([*self.mornings, *listed(self._calendar.evening)])
        self._at = any_of(listed(self._calendar.at))

    @lazy
    def time(self) -> re.Pattern[str]:
        clock, hours = any_of(listed(self._calendar.clock)), any_of(listed(self._calendar.hours))
        marks = rf"{_HALF}|(?:{clock}|{hours})(?![a-z])"
        # Where "am" is a word, it is no half of the day.
        half = (
            "(?!)"
            if any(re.fullmatch(_HALF, w) for w in listed(self._calendar.before_day))
            else _HALF
        )
        units = unit_names(self._language)
        minutes, lengths = (any_of([n for n in units if units[n] == u]) for u in (MINUTE, HOUR))
        if self._language.is_unspaced:  # where the minutes have a sign, and "2 hours" is no time
            clock, after = f"(?!{lengths})(?:{clock})", f"(?:{minutes})?"
        else:
            after = rf"(?! ?(?:{minutes}|m)\b)"
        return re.compile(
            r"(?<![$€£#])(?<!\d[.,:])(?P<hour>\d\d?)"
            r"(?::(?P<minute>\d\d|0)(?P<seconds>:\d\d(?:\.\d{1,9})?)?(?!\d)"
            rf"|[. ](?P<loose>\d\d)(?= ?(?:{marks}))|(?![\d:]|[.,]\d))"
            rf"(?: ?(?:(?P<clock>{clock})|(?P<hours>{hours}|h))(?![a-z])"
            rf"(?: ?(?P<after>\d\d)(?!\d){after})?)?"
            rf"(?: ?(?P<tail>{any_of(self._tails)}))?"
            rf"(?: {{0,3}}(?P<half>{half})| (?P<period>{self._period})\b)?"
        )

    @lazy
    def opening(self) -> re.Pattern[str]:
        alone = any_of(listed(self._calendar.at_alone))
        return re.compile(
            rf"(?<![a-z])(?:(?P<lead>{self._lead}) |(?P<alone>{alone}) "
            rf"|(?P<period>{self._period}) ?(?P<joined>(?:{self._at}) )?|(?P<at>{self._at}) )$"
        )

    @lazy
    def named(self) -> re.Pattern[str]:
        return re.compile(rf"(?:12 )?(?<!-)({any_of(self.named_hours)})\b")

    @lazy
    def range(self) -> re.Pattern[str]:
        return re.compile(rf" ?(?:-|{any_of(listed(self._language.cues.get(Cue.RANGE, '')))}) ?")


times_in = cache(Times)


def read_time(scan: Scan, at: int) -> list[Value]:
    times = times_in(scan.language)
    if match := _HOURS_AND_MINUTES.match(scan.text, at):
        return [Value("quantity", *match.span(), (int(match[1]) * 60 + int(match[2]),), MINUTE)]
    match = times.time.match(scan.text, at)
    if not match or (hour := int(match["hour"])) > 24:
        return []
    is_stamp = bool(match["seconds"]) or scan.text[at - 1 : at] == "t"
    opening = None if is_stamp else scan.before(times.opening, at, 24)
    if not _is_time(scan, match, opening):
        return []
    lead, early = (opening["lead"], opening["period"]) if opening else (None, None)
    minute = int(match["minute"] or match["loose"] or match["after"] or 0)
    if minute > 59:
        return []
    minute += times.minutes.get(lead or match["tail"], 0)
    half, period = match["half"], match["period"] or early
    if hour == 12 and minute < 0 and (half or period):  # "quarter to 12 in the morning"
        hours = [12, 0]
    elif hour > 12 or not hour:
        hours = [hour]
    elif half or period:
        is_late = half[0] == "p" if half else period not in times.mornings
        hours = [hour % 12 + 12 * is_late] + [hour] * (is_late and not half and hour < 5)
    else:
        hours = [hour] if match["hour"][0] == "0" else [hour, hour + 12]
    zones, end = _zone(scan, match.end(), is_stamp)
    start = opening.start() if opening and (lead or early) else at
    time = Value("time", start, end, _minutes(hours, minute), zones=zones)
    is_at = opening is not None and opening["at"] not in (
        None,
        *listed(scan.language.calendar.fillers),
    )
    if (match["minute"] or match["hours"]) and not (half or period or is_at or is_stamp or zones):
        time.parts = (Value("quantity", at, match.end(), (hour * 60 + minute,), MINUTE),)
    if half or match["clock"] or match["hours"]:
        _finish_range(scan, time)
    return [time]


def _is_time(scan: Scan, match: re.Match[str], opening: re.Match[str] | None) -> bool:
    if match["minute"] or match["half"] or match["clock"] or match["tail"] or match["period"]:
        return True
    if match["hours"]:  # "2 h" and "2 heures" are durations too
        is_a_range = _HOURS_TO_HOURS.search(scan.text, max(0, match.start() - 4), match.end() + 4)
        return bool(match["after"] or is_a_range or (opening and scan.language.calendar.hours))
    if opening is None or opening["at"]:
        return False
    # Not "the morning one", or "in the evening two flights are gone".
    return bool(opening["joined"]) if opening["period"] else True


def _finish_range(scan: Scan, last: Value) -> None:
    """Make a time of the 9 in "9-5 pm"."""
    first = scan.values[-1] if scan.values else None
    if (
        first
        and first.kind == "number"
        and first.step in (1, 0.01)
        and 0 <= first.readings[0] <= 24
    ):
        is_range = times_in(scan.language).range.fullmatch(scan.text, first.end, last.start)
        hour, minute = divmod(round(first.readings[0] * 100), 100)
        if is_range and minute < 60:
            first.kind, first.readings = "time", _minutes([hour, hour + 12], minute)


def _minutes(hours: list[int], minute: int) -> tuple[int, ...]:
    return tuple((hour * 60 + minute) % MINUTES_IN_DAY for hour in hours if hour <= 24)


def _zone(scan: Scan, end: int, is_stamp: bool) -> tuple[tuple[float, ...], int]:
    zone = _NAMED_ZONE.match(scan.cased, end)
    zone = zone or (_STAMP_ZONE.match(scan.cased, end) if is_stamp else None)
    if not zone:
        return (), end
    end = end if "(" in zone[0] else zone.end()
    if not zone["sign"]:
        return ZONES[zone["name"]], end
    hours = int(zone["hours"]) + int(zone["minutes"] or 0) / 60
    return (-hours if zone["sign"] == "-" else hours,), end


def read_named_hour(scan: Scan, at: int) -> list[Value]:
    times = times_in(scan.language)
    match = times.named.match(scan.text, at)
    if not match or (scan.cased[match.start(1)].isupper() and match.start(1) == at):
        return []
    return [Value("time", *match.span(), (times.named_hours[match[1]] * 60,), is_spelled=True)]


def read_iso_duration(scan: Scan, at: int) -> list[Value]:
    match = _ISO_DURATION.match(scan.text, at)
    if not match:
        return []
    days, hours, minutes, seconds = (int(part or 0) for part in match.groups())
    total = days * MINUTES_IN_DAY + hours * 60 + minutes + seconds / 60
    return [Value("quantity", *match.span(), (total,), MINUTE)]
