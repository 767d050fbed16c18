"""Dates and times in English words. Each rule goes by an example of what it reads."""

import re
from collections.abc import Callable

from grounded_agent.voice.number_words import cardinal, ordinal, pair, year

Match = re.Match[str]
Rules = dict[str, tuple[str, Callable[[Match], str] | str]]

_MONTHS = """January February March April May June July August September October November
    December""".split()  # noqa: SIM905
_MONTH = "(?P<month>{})".format("|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS))
_DAY, _TH = r"[0-3]?\d", "(?:st|nd|rd|th)?"
_CLOCK = r"(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::[0-5]\d(?:\.\d+)?)?"
_HALF = r"(?P<half>[apAP])\.?[mM]\b"


def _month(found: Match) -> str:
    return next(name for name in _MONTHS if name.startswith(found["month"]))


def _iso_date(found: Match) -> str:
    month, day = _MONTHS[int(found[2]) - 1], ordinal(int(found[3]))
    return f"{month} {day}, {year(int(found[1]))}{' at ' * bool(found[4])}"


def _month_first(found: Match) -> str:
    days = " to ".join(ordinal(int(day)) for day in found.group("day", "last") if day)
    rest = ", ".join(filter(None, [days, found["year"] and year(int(found["year"]))]))
    return f"{_month(found)} {rest}" if rest else found[0]


def _clock(hour: int, minute: int, half: str) -> str:
    said = pair(hour % 12 or 12, minute) if minute else cardinal(hour % 12 or 12)
    return f"{said} {half.upper()} M" if half else said + " o'clock" * (not minute)


def _stamp(found: Match) -> str:
    hour, zone = int(found["hour"]), "U T C"
    if found["sign"]:
        ahead = " ".join(cardinal(int(part)) for part in found.group("by", "and") if int(part))
        zone += ahead and f" {'plus' if found['sign'] == '+' else 'minus'} {ahead}"
    return f"{_clock(hour, int(found['minute']), 'AP'[hour >= 12])} {zone}"


def _time(found: Match) -> str:
    hour, minute = int(found["hour"]), int(found["minute"])
    if found["half"] or hour > 12:
        return _clock(hour, minute, found["half"] or "P")
    if found["hour"].startswith("0"):  # a time of day, or a duration
        return f"oh {pair(hour, minute) if minute else f'{cardinal(hour)} hundred'}"
    return _clock(hour, minute, "")


RULES: Rules = {
    "2026-12-28": (r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)(T(?=\d)|\b)", _iso_date),
    "14:30:00Z, 14:30:00-05:00": (
        rf"\b{_CLOCK}(?:Z\b|(?:(?=\+)|(?<=:\d\d:\d\d)(?!-\d\d:\d\d:))"
        r"(?P<sign>[+-])(?P<by>[01]\d):?(?P<and>\d\d))",
        _stamp,
    ),
    "03/04/2027": (
        r"\b(\d\d?)[/.](\d\d?)[/.](\d{4})\b",
        lambda found: ", ".join(
            [cardinal(int(found[1])), cardinal(int(found[2])), year(int(found[3]))]
        ),
    ),
    "21 May": (
        rf"\b(?:the )?(?P<day>{_DAY}){_TH} (?:of )?{_MONTH}\b",
        lambda found: f"the {ordinal(int(found['day']))} of {_month(found)}",
    ),
    "Dec 5-7, 2026": (
        rf"\b{_MONTH}(?:\.? (?P<day>{_DAY}){_TH}(?:[-\u2013](?P<last>{_DAY}){_TH})?\b(?![:.]\d))?"
        r"(?:,? (?P<year>(?:19|20)\d\d)\b)?",
        _month_first,
    ),
    "1990s": (r"\b((?:19|20)\d0)s\b", lambda found: re.sub("y$", "ie", year(int(found[1]))) + "s"),
}
CLOCK_RULES: Rules = {
    "14:30, 2:30 pm": (rf"\b{_CLOCK}(?: ?{_HALF})?", _time),
    "9am, 5.30pm": (
        rf"\b(1[0-2]|[1-9])(?:\.([0-5]\d))? ?{_HALF}",
        lambda found: _clock(int(found[1]), int(found[2] or 0), found["half"]),
    ),
}
