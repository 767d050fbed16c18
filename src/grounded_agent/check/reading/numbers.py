"""Numbers, with the sign, the scale, the currency or the unit that stands beside them."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from grounded_agent.check.language import ENGLISH, Language
from grounded_agent.check.language.units import Unit, unit_names
from grounded_agent.check.reading.scan import Scan
from grounded_agent.check.reading.value import NUMERIC, Value
from grounded_agent.types.claims import Kind

NUMBER = re.compile(
    r"(?=[\d.¼-¾⅓-⅞])(?:"  # most places fail here, before any of the forms is tried
    r"(?:(?P<whole>\d{1,3}) ?)??(?P<fraction>[¼-¾⅓-⅞]|(?<![\d/])(?:1/[2348]|2/3|3/[48])(?= [a-z]))"
    r"|\d{1,3}(?:(?:,\d\d){0,6}(?:,\d{3}){1,9}(?:\.\d{1,30})?|(?:\.\d{3}){1,9}(?:,\d{1,30})?"
    r"|(?:'\d{3}){1,9}(?:[.,]\d{1,30})?)(?!\d)"
    r"|(?P<spaced>\d{1,3}(?: \d{3}){1,9}(?:[.,]\d{1,30})?)(?!\d)"
    r"|\d{1,30}(?:[.,]\d{1,30})?|(?<![\w.])\.\d{1,30})"
)
_CURRENCY_BEFORE = re.compile(r"(?:(?<![a-z])[a-z]{1,3}[$¥]?\.?|[^\w\s]) {0,3}-?$")
_MINUS = re.compile(r"(?:(?<![\w\x01%°)\]-])-|\b(?:minus|negative|moins|menos) )$")
_SCALE = re.compile(
    r"(?P<k>k\b|千| thousand\b| tausend\b| mille\b| mil\b)|(?P<w>[万萬])|(?P<y>[億亿])"
    r"|(?P<m> ?(?:million(?:en|s)?|millon(?:es)?|mio|mn)\b(?: de\b| d')?)"
    r"|(?P<b> ?(?:billion|milliard(?:en?|s)?|mrd|bn)\b(?: de\b| d')?)|(?P<t> trillion\b)"
)
_SCALES = {"k": 1e3, "w": 1e4, "y": 1e8, "m": 1e6, "b": 1e9, "t": 1e12}
_ORDINAL = re.compile(r"(?:st|nd|rd|th|er|re|eme|e)\b")
_UNIT_START = re.compile(r"\+? {0,3}-?")
_UNIT_END = re.compile(r"[a-z]++[2²]?|[^a-z0-9 ]")
_RANGE = re.compile(r" {0,3}(?:-|to|and|or|bis|und|a|et|y|x|\u00d7) {0,3}")
_AND = re.compile(r",? {0,3}(?:and|und|et|y|con)? {0,3}")
_KINDS: dict[str, Kind] = {"money": "money", "percent": "percent"}
_CODES_THAT_ARE_WORDS = ("try", "cop", "rub", "ron", "php", "ils", "cad", "sek", "ars")
_LONGEST_UNIT = 28


def read_number(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    text = scan.text
    start, end = match.span()
    currency, start = _currency_before(scan, start)
    scale = 1.0
    if scaled := _SCALE.match(text, end):
        scale, end = _SCALES[str(scaled.lastgroup)], scaled.end()
    elif currency and scan.cased[end : end + 1] in ("M", "B") and not text[end + 1 :][:1].isalnum():
        scale, end = _SCALES[text[end]], end + 1
    elif ordinal := _ORDINAL.match(text, end):
        readings = _readings(match[0], scan.language)[0]
        yield Value("number", start, ordinal.end(), readings, faint=True, is_ordinal=True)
        return
    elif len(match[0]) == 4 and text.startswith("0s", end - 1):  # a decade names no one year
        return
    unit, after = _unit_after(scan, end)
    if unit and (not currency or unit.currencies & currency.currencies):
        end = after
    else:
        unit = currency
    if match["spaced"] and not _is_one_number(match[0], unit, scan.language):
        for part in re.compile(r"[\d.,]+").finditer(text, *match.span()):
            yield from read_number(scan, NUMBER.match(text, *part.span()) or match)
        return

    readings, step = _fraction(match) or _readings(match[0], scan.language)
    if minus := _MINUS.search(text, max(0, start - 9), start):
        start = minus.start()
    if minus or text[start : match.start()].endswith("-"):
        scale = -scale
    if scale != 1:
        readings = tuple(round(number * scale, 9) for number in readings)
    kind = _KINDS.get(unit.dimension, "quantity") if unit else "number"
    yield Value(kind, start, end, readings, unit, step * abs(scale))


def _fraction(match: re.Match[str]) -> tuple[tuple[float, ...], float] | None:
    if not (written := match["fraction"]):
        return None
    part = int(written[0]) / int(written[2]) if "/" in written else unicodedata.numeric(written)
    return (round(int(match["whole"] or 0) + part, 9),), 0.01


def _is_one_number(digits: str, unit: Unit | None, language: Language) -> bool:
    """In English, "2 100 ml bottles" has two."""
    return language is not ENGLISH or " 0" in digits or bool(unit and unit.dimension == "money")


def _readings(digits: str, language: Language) -> tuple[tuple[float, ...], float]:
    """Also the last place that is written."""
    if digits.isdigit():
        return (int(digits),), 1
    digits = digits.replace(" ", "").replace("'", "")
    mark = max(digits.rfind("."), digits.rfind(","))
    whole = int(digits.replace(".", "").replace(",", ""))
    if mark < 0 or digits.count(digits[mark]) > 1:
        return (whole,), 1
    places = len(digits) - mark - 1
    decimal = round(whole / 10**places, 9), 10**-places
    if places != 3 or not digits[:mark].isdigit() or digits[0] == "0" or mark > 3:
        return decimal[:1], decimal[1]
    if language is ENGLISH:
        return ((whole,), 1) if digits[mark] == "," else (decimal[:1], decimal[1])
    return (whole, decimal[0]), 1  # a model that writes German may still copy "4.625" as it is


def _currency_before(scan: Scan, start: int) -> tuple[Unit | None, int]:
    sign = _CURRENCY_BEFORE.search(scan.text, max(0, start - 9), start)
    if sign:
        name = sign[0].rstrip(" -.")
        unit = unit_names().get(name)
        is_word = name in _CODES_THAT_ARE_WORDS and scan.cased[sign.start() + 1].islower()
        if unit and unit.currencies and not is_word:  # "try 3" is no Turkish lira
            return unit, sign.start()
    return None, start


def _unit_after(scan: Scan, end: int) -> tuple[Unit | None, int]:
    """The longest name of a unit that follows."""
    text, names = scan.text, unit_names()
    gap = _UNIT_START.match(text, end)
    start = gap.end() if gap else end
    found: tuple[Unit | None, int] = None, end
    for word in _UNIT_END.finditer(text, start, start + _LONGEST_UNIT):
        name = text[start : word.end()].replace("° ", "°")
        if name in names and not (len(name) == 1 and text[word.end() :][:1] in ("'", "-")):
            found = names[name], word.end()
    unit, after = found
    if unit and unit.currencies and start > end and text[after : after + 1].isdigit():
        return None, end  # "2 $50 vouchers"
    if text[start:after] in ('"', "s") and (start > end or text.count('"', 0, start) % 2):
        return None, end
    return found


def join_neighbours(values: list[Value], text: str) -> list[Value]:
    """Give "5 to 7 days" its unit twice, and make one value of "2 hours 30 minutes"."""
    for second, first in pairwise(reversed(values)):
        lends = first.kind == "number" and second.kind in NUMERIC and not first.faint
        if lends and second.unit and _RANGE.fullmatch(text, first.end, second.start):
            is_year = 1900 <= first.readings[0] <= 2100 and second.readings[0] < 1000
            if text[second.start] in "-0123456789" and not is_year:
                first.kind, first.unit = second.kind, second.unit
    joined: list[Value] = []
    for value in values:
        if joined and value.unit and (whole := _compound(joined[-1], value, text)):
            joined[-1] = whole
        else:
            joined.append(value)
    return joined


def _compound(large: Value, small: Value, text: str) -> Value | None:
    if not (large.unit and small.unit and _AND.fullmatch(text, large.end, small.start)):
        return None
    if large.unit.dimension != small.unit.dimension or large.step != 1:
        return None
    if small.unit.size >= large.unit.size:  # "€5, €0.50" is a list
        return None
    if not 0 < small.readings[0] * small.unit.size < large.unit.size:
        return None
    rest = small.unit.convert(small.readings[0], large.unit)
    total = (round(large.readings[0] + (-rest if large.readings[0] < 0 else rest), 9),)
    step = small.unit.size / large.unit.size
    return Value(large.kind, large.start, small.end, total, large.unit, step, parts=(large, small))
