"""Prices, dates, times, ids and units, as a person would say them in English."""

import re
from collections.abc import Callable
from functools import cache

from babel.dates import get_month_names
from babel.numbers import get_currency_name, list_currencies

from grounded_agent.voice.number_words import cardinal, decimal, digits, ordinal, pair, year

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
_SIGNS = {"€": "euro", "$": "dollar", "£": "pound", "¥": "yen", "₹": "rupee"}
_CODES = {"EUR": "€", "GBP": "£", "JPY": "¥"}
_SCALES = {"k": "thousand", "m": "million", "bn": "billion"}
_UNITS = {
    "mm": "millimetre",
    "cm": "centimetre",
    "m": "metre",
    "km": "kilometre",
    "mi": "mile",
    "mg": "milligram",
    "g": "gram",
    "kg": "kilogram",
    "lb": "pound",
    "lbs": "pound",
    "oz": "ounce",
    "ml": "millilitre",
    "l": "litre",
    "L": "litre",
    "ms": "millisecond",
    "s": "second",
    "min": "minute",
    "h": "hour",
    "hr": "hour",
    "hrs": "hour",
    "W": "watt",
    "kW": "kilowatt",
    "kWh": "kilowatt hour",
    "mAh": "milliamp hour",
    "V": "volt",
    "dB": "decibel",
    "kB": "kilobyte",
    "MB": "megabyte",
    "GB": "gigabyte",
    "TB": "terabyte",
    "m²": "square metre",
    "°": "degree",
    "km/h": "kilometre| per hour",
    "mph": "mile| per hour",
    "°C": "degree| Celsius",
    "°F": "degree| Fahrenheit",
}
_SAME_FOR_MANY = {
    "%": "percent",
    "Hz": "hertz",
    "kHz": "kilohertz",
    "GHz": "gigahertz",
    "ft": "feet",
}
_MARKS = {
    ".": "dot",
    "@": "at",
    "/": "slash",
    "-": "dash",
    "_": "underscore",
    "+": "plus",
    ":": "colon",
}
_LABEL = (
    r"(?i:order|id|number|no\.|code|reference|ref\.?|booking|ticket|account|invoice|flight|room"
    r"|pin|ending in)"
)

Match = re.Match[str]


def in_words(text: str) -> str:
    for pattern, say in _rules():
        text = pattern.sub(say, text)
    return text


@cache
def _rules() -> list[tuple[re.Pattern[str], Callable[[Match], str] | str]]:
    """In order: each leaves to the next only what it cannot read."""
    signs = f"[{re.escape(''.join(_SIGNS))}]"
    currency = f"{signs}|(?<![A-Z])(?:{'|'.join(sorted(list_currencies()))})(?![A-Za-z])"
    amount = (
        rf"(?P<amount>{_NUMBER})(?: ?(?P<scale>thousand|million|billion|(?<=\d)(?:[kKmM]|bn))\b)?"
    )
    units = "|".join(map(re.escape, sorted([*_UNITS, *_SAME_FOR_MANY], key=len, reverse=True)))
    month = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _months().values())
    rules: list[tuple[str, Callable[[Match], str] | str]] = [
        (
            r"https?://(?:www\.)?(\S*[^\s.,;:!?)/])/?|\b([\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)",
            _address,
        ),
        (r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)(T(?=\d)|\b)", _iso_date),
        (
            r"\b(\d\d?)[/.](\d\d?)[/.](\d{4})\b",
            lambda m: f"{cardinal(int(m[1]))}, {cardinal(int(m[2]))}, {year(int(m[3]))}",
        ),
        (r"(?<![\w+])(?:\+\d[\d ()-]{6,20}\d|\(?\d{3}\)?[ -]\d{3}-\d{4})\b", _phone),
        (
            rf"\b([0-3]?\d)(?:st|nd|rd|th)? (?:of )?({month})\b",
            lambda m: f"the {ordinal(int(m[1]))} of {_month(m[2])}",
        ),
        (
            rf"\b({month})(?:\.? ([0-3]?\d)(?:st|nd|rd|th)?\b(?![:.]\d))?"
            r"(?:,? ((?:19|20)\d\d)\b)?",
            _month_first,
        ),
        (
            rf"(?<![\w-])((?:{signs} ?)?\d[\d.,:]*(?: ?[ap]m)?)"
            rf"(?:-| ?\u2013 ?)(?=(?:{signs} ?)?\d[\d.,:]*(?![\d-]))",
            r"\1 to ",
        ),
        (
            r"\b([01]?\d|2[0-3]):([0-5]\d)(?::[0-5]\d(?:\.\d+)?)?(Z\b)?(?: ?([apAP])\.?[mM]\b)?",
            _time,
        ),
        (
            r"\b(1[0-2]|[1-9]) ?([apAP])\.?[mM]\b",
            lambda m: f"{cardinal(int(m[1]))} {m[2].upper()} M",
        ),
        (rf"(?<![^\s(])[-\u2212](?={signs}?\d)", "minus "),
        (rf"(?P<currency>{currency}) ?{amount}", _money),
        (rf"(?<![\w.]){amount} ?(?P<currency>{currency})", _money),
        (rf"(?<![\w.])({_NUMBER})( ?|-)({units})(?![\w²])", _quantity),
        (r"\b(\d{1,9})(?:st|nd|rd|th)\b", lambda m: ordinal(int(m[1]))),
        (rf"(\b{_LABEL}s?:? )#?(\d{{3,}})\b(?![.,]\d)", lambda m: m[1] + digits(m[2])),
        (r"#(\d+)\b", lambda m: f"number {digits(m[1])}"),
        (
            r"\b(?=[A-Z\d-]{0,40}\d)(?=[A-Z\d-]{0,40}[A-Z])[A-Z\d]+(?:-[A-Z\d]+)*\b"
            r"|\b\d+(?:-\d+){2,}\b",
            _code,
        ),
        (r"(?<=\d)/(?=\d)", " out of "),
        (
            rf"{_NUMBER}|(?<!\w)\.\d+",
            lambda m: f" {decimal(m[0])} " if _touches_a_letter(m) else decimal(m[0]),
        ),
        (r" & ", " and "),
    ]
    return [(re.compile(pattern), say) for pattern, say in rules]


@cache
def _months() -> dict[int, str]:
    return dict(get_month_names(locale="en"))


def _month(start: str) -> str:
    return next(name for name in _months().values() if name.startswith(start))


def _touches_a_letter(found: Match) -> bool:
    return (
        found.string[found.start() - 1 : found.start()].isalpha()
        or found.string[found.end() :][:1].isalpha()
    )


def _address(found: Match) -> str:
    marked = re.sub(r"[^\w]|_", lambda mark: f" {_MARKS.get(mark[0], '')} ", found[1] or found[2])
    return re.sub(r"\d+", lambda number: f" {digits(number[0])} ", marked)


def _iso_date(found: Match) -> str:
    said = f"{_months()[int(found[2])]} {ordinal(int(found[3]))}, {year(int(found[1]))}"
    return f"{said} at " if found[4] else said


def _month_first(found: Match) -> str:
    day = f" {ordinal(int(found[2]))}" if found[2] else ""
    of_year = f"{',' * bool(day)} {year(int(found[3]))}" if found[3] else ""
    return _month(found[1]) + day + of_year if day or of_year else found[0]


def _phone(found: Match) -> str:
    return "plus " * found[0].startswith("+") + ", ".join(map(digits, re.findall(r"\d+", found[0])))


def _time(found: Match) -> str:
    hour, minute = int(found[1]), int(found[2])
    # With no leading zero and no "pm", "2:30" does not say which half of the day it is in.
    is_of_24 = hour > 12 or found[1][0] == "0"
    half = (found[4] or "").upper() or ("AP"[hour >= 12] if is_of_24 else "")
    hour = hour % 12 or 12
    clock = pair(hour, minute) if minute else cardinal(hour) + " o'clock" * (not half)
    return " ".join(filter(None, [clock, half and f"{half} M", found[3] and "U T C"]))


def _money(found: Match) -> str:
    code, scale = _CODES.get(found["currency"], found["currency"]), found["scale"]
    whole, _, fraction = found["amount"].replace(",", "").partition(".")

    def name(is_one: bool) -> str:
        if code in _SIGNS:
            return _SIGNS[code] + "s" * (not is_one and code != "¥")
        return get_currency_name(code, 1 if is_one else 2, "en")

    has_cents = code in ("€", "$", "£", "USD", "CAD", "AUD")
    if scale or len(fraction) > 2 or not has_cents or not fraction.strip("0"):
        words = [decimal(found["amount"]), scale and _SCALES.get(scale.lower(), scale)]
        said = " ".join(filter(None, words))
        return f"{said} {name(said == 'one')}"
    count = int(fraction.ljust(2, "0"))
    cents = f"{cardinal(count)} {'pence' if code == '£' else 'cent' + 's' * (count != 1)}"
    return f"{decimal(whole)} {name(whole == '1')} and {cents}" if whole.strip("0") else cents


def _quantity(found: Match) -> str:
    number = decimal(found[1])
    if found[3] in _SAME_FOR_MANY:
        return f"{number} {_SAME_FOR_MANY[found[3]]}"
    noun, _, rest = _UNITS[found[3]].partition("|")
    return f"{number} {noun}{'s' * (number != 'one' and found[2] != '-')}{rest}"


def _code(found: Match) -> str:
    groups = (
        " ".join(digits(c) if c.isdigit() else c for c in group) for group in found[0].split("-")
    )
    return ", ".join(groups)
