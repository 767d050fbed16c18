"""Text normalization for speech: remove Markdown, and write values as English words.

Prices, dates, times, ids and units are rewritten by the regular expressions in `_RULES`, in order.
Each rule leaves what it cannot read to the next. A spelling that may mean two things is said in a
way that fits both.
"""

import re
import unicodedata
from collections.abc import Callable

from babel.numbers import get_currency_name

from grounded_agent.check.languages.units import CURRENCIES
from grounded_agent.check.text.scan import any_of

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_SCALES = {10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_IRREGULAR = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_IRREGULAR |= {"nine": "ninth", "twelve": "twelfth"}
MAX_DIGITS = 12
NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"


def cardinal(number: int) -> str:
    for scale, name in _SCALES.items():
        if number >= scale:
            count, rest = divmod(number, scale)
            return f"{cardinal(count)} {name} {cardinal(rest) if rest else ''}".strip()
    if number < 20:
        return _SMALL[number]
    tens, ones = divmod(number, 10)
    return _TENS[tens - 2] + (f"-{_SMALL[ones]}" if ones else "")


def ordinal(number: int) -> str:
    words = cardinal(number)
    for plain, irregular in _IRREGULAR.items():
        if words.endswith(plain):
            return words.removesuffix(plain) + irregular
    return words.removesuffix("y") + "ieth" if words.endswith("y") else f"{words}th"


def digits(text: str) -> str:
    return " ".join(_SMALL[int(digit)] for digit in text)


def decimal(text: str) -> str:
    """Say a written number. A very long one, or one with a leading zero, is said as digits."""
    whole, _, fraction = text.replace(",", "").partition(".")
    is_code = len(whole) > MAX_DIGITS or (len(whole) > 1 and whole[0] == "0")
    words = digits(whole) if is_code else cardinal(int(whole or "0"))
    return f"{words} point {digits(fraction)}" if fraction.strip("0") else words


def pair(first: int, second: int) -> str:
    """Say two numbers as in a year or a time: "twenty twenty-six", "nine oh five"."""
    return f"{cardinal(first)} {'oh ' * (second < 10)}{cardinal(second)}"


def year(number: int) -> str:
    return (
        cardinal(number) if number % 1000 < 10 or not number % 100 else pair(*divmod(number, 100))
    )


NUMBER_WORDS = {say(n).split()[-1] for say in (cardinal, ordinal) for n in [*range(100), *_SCALES]}


Match = re.Match[str]
Rules = dict[str, tuple[str, Callable[[Match], str] | str]]
"""Pairs of a pattern and its replacement, each keyed by an example of what it matches."""

_MONTHS = """January February March April May June July August September October November
    December""".split()  # noqa: SIM905
_MONTH = "(?P<month>{})".format("|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS))
_DAY, _TH = r"[0-3]?\d", "(?:st|nd|rd|th)?"
_CLOCK = r"(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::[0-5]\d(?:\.\d+)?)?"
_AM_PM = r"(?P<am_pm>[apAP])\.?[mM]\b"


def _month(match: Match) -> str:
    return next(name for name in _MONTHS if name.startswith(match["month"]))


def _iso_date(match: Match) -> str:
    month, day = _MONTHS[int(match[2]) - 1], ordinal(int(match[3]))
    return f"{month} {day}, {year(int(match[1]))}{' at ' * bool(match[4])}"


def _month_first(match: Match) -> str:
    days = " to ".join(ordinal(int(day)) for day in match.group("day", "last") if day)
    rest = ", ".join(filter(None, [days, match["year"] and year(int(match["year"]))]))
    return f"{_month(match)} {rest}" if rest else match[0]


def _clock(hour: int, minute: int, am_pm: str) -> str:
    words = pair(hour % 12 or 12, minute) if minute else cardinal(hour % 12 or 12)
    return f"{words} {am_pm.upper()} M" if am_pm else words + " o'clock" * (not minute)


def _timestamp(match: Match) -> str:
    hour, zone = int(match["hour"]), "U T C"
    if match["sign"]:
        offset = " ".join(cardinal(int(part)) for part in match.group("by", "and") if int(part))
        zone += offset and f" {'plus' if match['sign'] == '+' else 'minus'} {offset}"
    return f"{_clock(hour, int(match['minute']), 'AP'[hour >= 12])} {zone}"


def _time(match: Match) -> str:
    hour, minute = int(match["hour"]), int(match["minute"])
    if match["am_pm"] or hour > 12:
        return _clock(hour, minute, match["am_pm"] or "P")
    if match["hour"].startswith("0"):  # a time of day, or a duration
        return f"oh {pair(hour, minute) if minute else f'{cardinal(hour)} hundred'}"
    return _clock(hour, minute, "")


_DATE_RULES: Rules = {
    "2026-12-28": (r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)(T(?=\d)|\b)", _iso_date),
    "14:30:00Z, 14:30:00-05:00": (
        rf"\b{_CLOCK}(?:Z\b|(?:(?=\+)|(?<=:\d\d:\d\d)(?!-\d\d:\d\d:))"
        r"(?P<sign>[+-])(?P<by>[01]\d):?(?P<and>\d\d))",
        _timestamp,
    ),
    "03/04/2027": (
        r"\b(\d\d?)[/.](\d\d?)[/.](\d{4})\b",
        lambda match: ", ".join(
            [cardinal(int(match[1])), cardinal(int(match[2])), year(int(match[3]))]
        ),
    ),
    "21 May": (
        rf"\b(?:the )?(?P<day>{_DAY}){_TH} (?:of )?{_MONTH}\b",
        lambda match: f"the {ordinal(int(match['day']))} of {_month(match)}",
    ),
    "Dec 5-7, 2026": (
        rf"\b{_MONTH}(?:\.? (?P<day>{_DAY}){_TH}(?:[-\u2013](?P<last>{_DAY}){_TH})?\b(?![:.]\d))?"
        r"(?:,? (?P<year>(?:19|20)\d\d)\b)?",
        _month_first,
    ),
    "1990s": (r"\b((?:19|20)\d0)s\b", lambda match: re.sub("y$", "ie", year(int(match[1]))) + "s"),
}
_TIME_RULES: Rules = {
    "14:30, 2:30 pm": (rf"\b{_CLOCK}(?: ?{_AM_PM})?", _time),
    "9am, 5.30pm": (
        rf"\b(1[0-2]|[1-9])(?:\.([0-5]\d))? ?{_AM_PM}",
        lambda match: _clock(int(match[1]), int(match[2] or 0), match["am_pm"]),
    ),
}


# A sign does not say which country's dollar or yen is meant, so these names have no country.
_CURRENCY_NAMES = {"€": "euro", "$": "dollar", "£": "pound", "¥": "yen", "₹": "rupee"}
_CODES = {"EUR": "€", "GBP": "£", "JPY": "¥", "US$": "USD", "HK$": "HKD", "R$": "BRL", "A$": "AUD"}
_CODES |= {"C$": "CAD", "CA$": "CAD", "NZ$": "NZD", "S$": "SGD", "₩": "KRW", "₽": "RUB", "₺": "TRY"}
_WITH_CENTS = ("€", "$", "£", "USD", "CAD", "AUD", "NZD")
_SCALE_SUFFIXES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
# "{}" marks where the plural adds an s.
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


SIGN = f"[{re.escape(''.join(_CURRENCY_NAMES))}]"
_CURRENCY = rf"(?:(?<![A-Z])(?:{any_of([*_CODES, *CURRENCIES])})(?![A-Za-z])|{SIGN})"
_AMOUNT = rf"(?P<amount>{NUMBER})(?: ?(?P<scale>thousand|million|billion|(?<=\d)(?i:bn|[kmb]))\b)?"
_MINUS = r"[-\u2212\u2013]"
_SPACED = r"\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?!\d)"


def _currency_name(code: str, is_one: bool) -> str:
    if code in _CURRENCY_NAMES:
        return _CURRENCY_NAMES[code] + "s" * (not is_one and code != "¥")
    return get_currency_name(code, 1 if is_one else 2, "en")


def _money(match: Match) -> str:
    code, scale = _CODES.get(match["currency"], match["currency"]), match["scale"]
    whole, _, fraction = match["amount"].replace(",", "").partition(".")
    if scale or len(fraction) > 2 or code not in _WITH_CENTS or not fraction.strip("0"):
        words = [decimal(match["amount"]), scale and _SCALE_SUFFIXES.get(scale.lower(), scale)]
        said = " ".join(filter(None, words))
        return f"{said} {_currency_name(code, said == 'one')}"
    count = int(fraction.ljust(2, "0"))
    cents = f"{cardinal(count)} {'pence' if code == '£' else 'cent' + 's' * (count != 1)}"
    if not whole.strip("0"):
        return cents
    return f"{decimal(whole)} {_currency_name(code, whole == '1')} and {cents}"


def _quantity(match: Match) -> str:
    number, gap, unit = decimal(match[1]), match[2], match[3]
    if (gap, unit) == ("", "m"):  # metres, minutes or millions
        return f"{number} M"
    return f"{number} {_UNITS[unit].format('s' * (number != 'one' and gap != '-'))}"


def _ungroup(match: Match) -> str:
    return re.sub(r"[.,\s]", "", match[0])


_SEPARATOR_RULES: Rules = {
    "1 299 €": (rf"(?<![\d.,]){_SPACED}(?=[.,]\d| ?{_CURRENCY})|(?<={SIGN}){_SPACED}", _ungroup),
    "1.299,00": (r"(?<![\d.,])\d{1,3}(?:\.\d{3})+(?=,\d\d?\b)", _ungroup),
    "1,23,456": (r"(?<![\d.,])\d\d?(?:,\d\d)+,\d{3}\b", _ungroup),
    "89,50": (r"(?<![\d.,])(\d+),(?=\d\d?\b(?![.,]\d))", r"\1."),
}
_AMOUNT_RULES: Rules = {
    "€-45": (rf"({_CURRENCY} ?){_MINUS}(?=\d)", r"-\1"),
    "-45, -EUR 45": (rf"(?<![^\s(]){_MINUS}(?=(?:{_CURRENCY} ?)?\d)", "minus "),
    "€89.50": (rf"(?P<currency>{_CURRENCY}) ?{_AMOUNT}", _money),
    "89.50 EUR": (rf"(?<![\w.]){_AMOUNT} ?(?P<currency>{_CURRENCY})", _money),
    "2h 30m": (r"\b(\d+) ?h ?(\d\d?) ?m\b", r"\1 h \2 min"),
    "3 kg, a 65-W plug": (rf"(?<![\w.])({NUMBER})( ?|-)({any_of(_UNITS)})(?![\w²])", _quantity),
}


_PUNCTUATION = {".": "dot", "@": "at", "/": "slash", "-": "dash", "_": "underscore", "+": "plus"}
_PUNCTUATION |= {":": "colon", "*": "star", "#": "hash", "=": "equals", "?": "question mark"}
_SYMBOLS = {"&": "and", "<": "less than", ">": "more than", "≤": "at most", "≥": "at least"}
_SYMBOLS |= {"~": "about", "≈": "about", "\u00d7": "times", "❌": "no", "✗": "no", "✅": "yes"}
_SYMBOLS |= {"✓": "yes", "✔": "yes"}
_ID_LABEL = (
    r"(?i:order|id|number|no\.|code|reference|ref\.?|booking|ticket|account|invoice|flight|room"
    r"|pin|ending in)"
)
_RANGE_END = rf"(?:{SIGN} ?)?\d[\d.,:]*"


def spell_out(text: str) -> str:
    """Say each punctuation mark by its name, and each digit on its own."""
    named = re.sub(r"[\W_]", lambda mark: f" {_PUNCTUATION.get(mark[0], mark[0])} ", text)
    return " ".join(re.sub(r"\d+", lambda number: f" {digits(number[0])} ", named).split())


def _spell_groups(match: Match) -> str:
    """Say a phone number or an id character by character, with a pause between groups."""
    groups = re.findall(r"[A-Z\d]+", match[0])
    said = (" ".join(digits(c) if c.isdigit() else c for c in group) for group in groups)
    return "plus " * match[0].startswith("+") + ", ".join(said)


def _number(match: Match) -> str:
    before, after = match.string[: match.start()][-1:], match.string[match.end() :][:1]
    return " " * before.isalpha() + decimal(match[0]) + " " * after.isalpha()


_RULES: Rules = {
    "https://example.com/a, a@example.com": (
        r"https?://(?:www\.)?(\S*[^\s.,;:!?)/])/?|\b([\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)",
        lambda match: spell_out(match[1] or match[2]),
    ),
    "****1234": (r"[*•]{3,}[ -]?(?=\d)", "ending in "),
    **_DATE_RULES,
    "+44 20 7946, (555) 123-4567, 94103-1234": (
        r"(?<![\w+-])(?:\+\d[\d ()-]{6,20}\d"
        r"|(?:\(?\d{3}\)?[ -]\d{3}|\d{5}|\d{3})-(?!\d\d00)\d{4})\b",
        _spell_groups,
    ),
    "order 1042, and not order 500 units": (
        rf"(\b{_ID_LABEL}s?:? )#?(\d{{3,}}(?:-\d+)*)\b(?![.,]\d| (?!is|was|has)[a-z]+[^s]s\b)",
        lambda match: match[1] + ", ".join(map(digits, match[2].split("-"))),
    ),
    **_SEPARATOR_RULES,
    "3-5, €59-€89": (
        rf"(?<![\w-])({_RANGE_END}(?: ?[ap]m)?)(?:-| ?\u2013 ?)(?={_RANGE_END}(?![\d-]))",
        r"\1 to ",
    ),
    **_TIME_RULES,
    "10*15, 2x3": (r"(?<=\d) ?[*x] ?(?=\d)", " by "),
    **_AMOUNT_RULES,
    "2nd": (r"\b(\d{1,9})(?:st|nd|rd|th)\b", lambda match: ordinal(int(match[1]))),
    "#77": (r"#(\d+)\b", lambda match: f"number {digits(match[1])}"),
    "AB-120, 12-34-56": (
        r"(?<![\w.])(?=[A-Z\d-]{0,40}\d)(?=[A-Z\d-]{0,40}[A-Z])[A-Z\d]+(?:-[A-Z\d]+)*\b"
        r"|\b\d+(?:-\d+){2,}\b",
        _spell_groups,
    ),
    "1.0.3": (r"\d+(?:\.\d+){2,}", lambda match: match[0].replace(".", " point ")),
    "4.6/5": (r"(?<=\.\d)/(?=(?:5|10)\b)", " out of "),
    "24/7, 3/15": (r"(?<=\d)/(?=\d)", " slash "),
    "any other number": (rf"{NUMBER}|(?<!\w)\.\d+", _number),
    "&, <, ❌": ("|".join(_SYMBOLS), lambda match: f" {_SYMBOLS[match[0]]} "),
}
_COMPILED = [(re.compile(pattern), replacement) for pattern, replacement in _RULES.values()]


def _verbalize(text: str) -> str:
    for pattern, replacement in _COMPILED:
        text = pattern.sub(replacement, text)
    return re.sub(r" +(?=[.,;:!?])", "", text)


_FENCE = re.compile(r"\s*(```|~~~)\w*\s*")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: ]+")
# "> 5 kg" is a bound, and "250. " with nothing after it is a whole sentence.
_LINE_START = re.compile(r"^\s*(?:>(?! ?[\d$€£]) ?)*(?:#{1,6} +|[-*•] +|\d{1,3}[.)] +(?=\S))?")
_LINK = re.compile(r"!?\[([^\[\]]{0,500})\]\([^()\s]{0,2000}\)")
_STRUCK_OUT = re.compile(r"~~[^~]{1,200}~~")
_MARKUP = re.compile(
    r"\\(?=\W)|</?[a-z]{1,10} ?/?>|`+|(?<!\w)_+|_+(?!\w)"
    r"|(?<![\d*])\*{1,2}(?!\*)|\*+(?![\d*])"  # but not in 10*15 or ****1234
)


class TextNormalizer:
    """A converter from written text to the text to speak.

    Use one for each reply, and give it the pieces in order: it remembers a table's header.
    """

    def __init__(self, language: str) -> None:
        self._is_english = language.lower().startswith("en")
        self._last_row: list[str] = []
        self._header: list[str] = []

    def normalize(self, text: str) -> str:
        lines = (self._line(line) for line in text.splitlines())
        return " ".join(filter(None, lines))

    def _line(self, line: str) -> str:
        if _TABLE_RULE.fullmatch(line):
            self._header = self._last_row
            return ""
        if line.lstrip().startswith("|"):
            line = self._row([cell.strip() for cell in line.strip().strip("|").split("|")])
        else:
            self._last_row = self._header = []
        line = _LINK.sub(r"\1", _STRUCK_OUT.sub("", _LINE_START.sub("", line, count=1)))
        line = "" if _FENCE.fullmatch(line) else _MARKUP.sub("", line)
        line = _verbalize(line) if self._is_english else line
        line = " ".join("".join(filter(_is_speakable, line.replace("\t", " "))).split())
        if not any(map(str.isalnum, line)):
            return ""
        return f"{line}." if line[-1].isalnum() else line  # a heading or an item ends in a pause

    def _row(self, cells: list[str]) -> str:
        """Return a table row as text, with each cell after the name of its column.

        A first row with no number is taken for the header, and is not said on its own.
        """
        is_first, self._last_row = not self._last_row, cells
        if is_first and not any(map(str.isdigit, "".join(cells))):
            return ""
        names = [*self._header[1:], *[""] * len(cells)]
        named = zip(names, cells[1:], strict=False)
        return ", ".join(
            [cells[0], *(f"{name}: {cell}" if name else cell for name, cell in named if cell)]
        )


def _is_speakable(character: str) -> bool:
    """Return False for emoji and control characters."""
    category = unicodedata.category(character)
    return character in "°℃℉" or not (
        category in ("So", "Sk", "Cc", "Cf", "Cs") or character == "\ufe0f"
    )
