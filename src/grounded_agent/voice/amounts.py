"""Money and quantities in English words. Each rule goes by an example of what it reads."""

import re

from babel.numbers import get_currency_name

from grounded_agent.check.languages.units import CURRENCIES
from grounded_agent.check.text.scan import any_of
from grounded_agent.voice.moments import Match, Rules
from grounded_agent.voice.number_words import NUMBER, cardinal, decimal

# A sign alone does not say whose dollar or yen it is.
_BY_SIGN = {"€": "euro", "$": "dollar", "£": "pound", "¥": "yen", "₹": "rupee"}
_CODES = {"EUR": "€", "GBP": "£", "JPY": "¥", "US$": "USD", "HK$": "HKD", "R$": "BRL", "A$": "AUD"}
_CODES |= {"C$": "CAD", "CA$": "CAD", "NZ$": "NZD", "S$": "SGD", "₩": "KRW", "₽": "RUB", "₺": "TRY"}
_WITH_CENTS = ("€", "$", "£", "USD", "CAD", "AUD", "NZD")
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
# "{}" takes the plural's s.
_UNITS = {
    "mm": "millimetre{}",
    "cm": "centimetre{}",
    "m": "metre{}",
    "km": "kilometre{}",
    "mi": "mile{}",
    "ft": "feet",
    "m²": "square metre{}",
    "mg": "milligram{}",
    "g": "gram{}",
    "kg": "kilogram{}",
    "lb": "pound{}",
    "lbs": "pound{}",
    "oz": "ounce{}",
    "l": "litre{}",
    "L": "litre{}",
    "ml": "millilitre{}",
    "ms": "millisecond{}",
    "s": "second{}",
    "min": "minute{}",
    "h": "hour{}",
    "hr": "hour{}",
    "hrs": "hour{}",
    "W": "watt{}",
    "kW": "kilowatt{}",
    "kWh": "kilowatt hour{}",
    "mAh": "milliamp hour{}",
    "V": "volt{}",
    "dB": "decibel{}",
    "kB": "kilobyte{}",
    "MB": "megabyte{}",
    "GB": "gigabyte{}",
    "TB": "terabyte{}",
    "Hz": "hertz",
    "kHz": "kilohertz",
    "GHz": "gigahertz",
    "%": "percent",
    "km/h": "kilometre{} per hour",
    "mph": "mile{} per hour",
    "°": "degree{}",
    **dict.fromkeys(["°C", "℃"], "degree{} Celsius"),
    **dict.fromkeys(["°F", "℉"], "degree{} Fahrenheit"),
}


SIGN = f"[{re.escape(''.join(_BY_SIGN))}]"
_CURRENCY = rf"(?:(?<![A-Z])(?:{any_of([*_CODES, *CURRENCIES])})(?![A-Za-z])|{SIGN})"
_AMOUNT = rf"(?P<amount>{NUMBER})(?: ?(?P<scale>thousand|million|billion|(?<=\d)(?i:bn|[kmb]))\b)?"
_MINUS = r"[-\u2212\u2013]"
_SPACED = r"\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?!\d)"


def _name(code: str, is_one: bool) -> str:
    if code in _BY_SIGN:
        return _BY_SIGN[code] + "s" * (not is_one and code != "¥")
    return get_currency_name(code, 1 if is_one else 2, "en")


def _money(found: Match) -> str:
    code, scale = _CODES.get(found["currency"], found["currency"]), found["scale"]
    whole, _, fraction = found["amount"].replace(",", "").partition(".")
    if scale or len(fraction) > 2 or code not in _WITH_CENTS or not fraction.strip("0"):
        words = [decimal(found["amount"]), scale and _SCALES.get(scale.lower(), scale)]
        said = " ".join(filter(None, words))
        return f"{said} {_name(code, said == 'one')}"
    count = int(fraction.ljust(2, "0"))
    cents = f"{cardinal(count)} {'pence' if code == '£' else 'cent' + 's' * (count != 1)}"
    if not whole.strip("0"):
        return cents
    return f"{decimal(whole)} {_name(code, whole == '1')} and {cents}"


def _quantity(found: Match) -> str:
    number, gap, unit = decimal(found[1]), found[2], found[3]
    if (gap, unit) == ("", "m"):  # metres, minutes or millions
        return f"{number} M"
    return f"{number} {_UNITS[unit].format('s' * (number != 'one' and gap != '-'))}"


def _ungrouped(found: Match) -> str:
    return re.sub(r"[.,\s]", "", found[0])


GROUPINGS: Rules = {
    "1 299 €": (rf"(?<![\d.,]){_SPACED}(?=[.,]\d| ?{_CURRENCY})|(?<={SIGN}){_SPACED}", _ungrouped),
    "1.299,00": (r"(?<![\d.,])\d{1,3}(?:\.\d{3})+(?=,\d\d?\b)", _ungrouped),
    "1,23,456": (r"(?<![\d.,])\d\d?(?:,\d\d)+,\d{3}\b", _ungrouped),
    "89,50": (r"(?<![\d.,])(\d+),(?=\d\d?\b(?![.,]\d))", r"\1."),
}
RULES: Rules = {
    "€-45": (rf"({_CURRENCY} ?){_MINUS}(?=\d)", r"-\1"),
    "-45, -EUR 45": (rf"(?<![^\s(]){_MINUS}(?=(?:{_CURRENCY} ?)?\d)", "minus "),
    "€89.50": (rf"(?P<currency>{_CURRENCY}) ?{_AMOUNT}", _money),
    "89.50 EUR": (rf"(?<![\w.]){_AMOUNT} ?(?P<currency>{_CURRENCY})", _money),
    "2h 30m": (r"\b(\d+) ?h ?(\d\d?) ?m\b", r"\1 h \2 min"),
    "3 kg, a 65-W plug": (rf"(?<![\w.])({NUMBER})( ?|-)({any_of(_UNITS)})(?![\w²])", _quantity),
}
