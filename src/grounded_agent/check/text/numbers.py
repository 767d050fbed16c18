"""Numbers, with the sign, the scale, the currency or the unit that stands beside them."""

import re
import unicodedata
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from grounded_agent.check.languages import DEFAULT, UNKNOWN, Cue, Language
from grounded_agent.check.languages.en import CODES_THAT_ARE_WORDS
from grounded_agent.check.languages.language import by_phrase, listed
from grounded_agent.check.text.scan import Scan, any_of
from grounded_agent.check.text.words import unit_names
from grounded_agent.check.values import NUMERIC, Unit, Value
from grounded_agent.types.claims import Kind

_NUMBER = re.compile(
    r"(?:(?P<whole>\d{1,3}) ?)??"
    r"(?P<fraction>[¼-¾⅓-⅞]|(?<![\d/])(?:1/[2348]|2/3|3/[48])(?= [a-z]))"
    r"|\d{1,3}(?:(?:,\d\d){0,6}(?:,\d{3}){1,9}(?:\.\d{1,30})?|(?:\.\d{3}){1,9}(?:,\d{1,30})?"
    r"|(?:'\d{3}){1,9}(?:[.,]\d{1,30})?)(?!\d)"
    r"|(?P<spaced>\d{1,3}(?: \d{3}){1,9}(?:[.,]\d{1,30})?)(?!\d)"
    r"|\d{1,30}(?:[.,]\d{1,30})?|\.\d{1,30}"
)
_DIGITS = re.compile(r"\d{1,30}(?:[.,]\d{1,30})?")
_LEADING_POINT = re.compile(r"(?<![\w.)])\.$")
_RAISED_CENTS = re.compile("[⁰¹²³⁴-⁹]{2}")
_CURRENCY_BEFORE = re.compile(r"(?:(?<![a-z])[a-z]{1,3}[$¥/]?\.?|[^\w\s]) {0,3}[-+]?$")
_UNIT_START = re.compile(r"\+? {0,3}-?")
_UNIT_END = re.compile(r"[a-z]++[23²³]?|[^a-z0-9 ]")
_KINDS: dict[str, Kind] = {"money": "money", "percent": "percent"}
_LONGEST_UNIT = 28


class _Grammar(NamedTuple):
    minus: re.Pattern[str]
    at_least: re.Pattern[str]
    """It may end like a minus: "al menos"."""
    scale: re.Pattern[str]
    scales: dict[str, int]
    ordinal: re.Pattern[str]
    range: re.Pattern[str]
    joint: re.Pattern[str]
    one_and: re.Pattern[str]
    unit_heads: frozenset[str]
    """The first word or sign of each unit's name."""


@cache
def _grammar(language: Language) -> _Grammar:
    numerals, fillers = language.numerals, any_of(listed(language.calendar.fillers))
    scales = by_phrase(DEFAULT.numerals.scales) | by_phrase(numerals.scales)
    heads = (_UNIT_END.match(name) for name in unit_names(language))
    return _Grammar(
        re.compile(rf"(?:(?<![\w%°)\]€-])-|\b(?:{any_of(listed(numerals.minus))}) )$"),
        re.compile(rf"(?:{any_of(listed(language.cues.get(Cue.ABOVE, '')))}) $"),
        re.compile(rf" ?({any_of(scales)})(?![a-z])(?:\.(?= [€$£])| (?:{fillers})\b(?= [a-z]))?"),
        scales,
        re.compile(rf"(?:{any_of(listed(numerals.ordinal_endings))})(?![a-z])"),
        re.compile(rf" {{0,3}}(?:[-x\u00d7]|{any_of(listed(language.cues.get(Cue.RANGE, '')))}) *"),
        re.compile(rf",? {{0,3}}(?:{numerals.joint})? {{0,3}}"),
        re.compile(
            rf"\b(?:{any_of(listed(language.cues.get(Cue.A, '')))}) (\w+) {numerals.joint} $"
        ),
        frozenset(head[0] for head in heads if head),
    )


def read_number(scan: Scan, at: int, pattern: re.Pattern[str] = _NUMBER) -> list[Value]:
    text, grammar = scan.text, _grammar(scan.language)
    if text[at - 1 : at] == "." and scan.before(_LEADING_POINT, at, 1):
        at -= 1
    match = pattern.match(text, at)
    assert match
    digits, end = match[0], match.end()
    if len(digits) == 4 and text.startswith("0s", end - 1):  # a decade names no one year
        return []
    if cents := _RAISED_CENTS.match(text, end):
        digits, end = f"{digits}.{unicodedata.normalize('NFKC', cents[0])}", cents.end()
    currency, start = _currency_before(scan, at)
    scale = 1.0
    if scaled := grammar.scale.match(text, end):
        scale, end = grammar.scales[scaled[1]], scaled.end()
    elif currency and scan.cased[end : end + 1] in ("M", "B") and not text[end + 1 :][:1].isalnum():
        scale, end = 1e6 if text[end] == "m" else 1e9, end + 1
    elif digits.isdecimal() and (ordinal := grammar.ordinal.match(text, end)):
        place = (int(digits),)
        return [Value("number", start, ordinal.end(), place, is_ambiguous=True, is_ordinal=True)]
    unit, after = _unit_after(scan, end, grammar)
    if unit and (not currency or unit.currencies & currency.currencies):
        end = after
    else:
        unit = currency
    if match.lastgroup == "spaced" and not _is_one_number(digits, unit, scan.language):
        return read_number(scan, at, _DIGITS)

    is_fraction = match.lastgroup == "fraction"
    readings, step = _fraction(match) if is_fraction else read_digits(digits, scan.language)
    if minus := scan.before(grammar.minus, start, 9):
        is_a_dash = minus[0] == "-" and minus.start() == scan.since > 0  # "5 kg-7 kg"
        is_a_dash = is_a_dash or bool(scan.before(grammar.at_least, start, 14))
        start, scale = (start, scale) if is_a_dash else (minus.start(), -scale)
    elif start < at and text[at - 1] == "-":
        scale = -scale
    if scale != 1:
        readings = tuple(round(number * scale, 9) for number in readings)
        readings = tuple(int(n) if step == 1 and n == int(n) else n for n in readings)
    kind = _KINDS.get(unit.dimension, "quantity") if unit else "number"
    value = Value(kind, start, end, readings, unit, step * abs(scale))
    if unit and unit.dimension == "duration" and (one := scan.before(grammar.one_and, start, 24)):
        larger = unit_names(scan.language).get(one[1])  # "an hour and 15 minutes"
        value = _compound(Value(kind, one.start(), start, (1,), larger), value) or value
    return [value]


def _fraction(match: re.Match[str]) -> tuple[tuple[float, ...], float]:
    written = match["fraction"]
    part = int(written[0]) / int(written[2]) if "/" in written else unicodedata.numeric(written)
    return (round(int(match["whole"] or 0) + part, 9),), 0.01


def _is_one_number(digits: str, unit: Unit | None, language: Language) -> bool:
    """Where thousands take a comma, "2 100 ml bottles" has two."""
    is_money = bool(unit and unit.dimension == "money")
    return language.decimal_mark == "," or " 0" in digits or "," in digits or is_money


def read_digits(digits: str, language: Language) -> tuple[tuple[float, ...], float]:
    """What the digits may mean, and the last place that is written."""
    if digits.isdecimal():
        return (int(digits),), 1
    digits = digits.replace(" ", "").replace("'", "")
    mark = max(digits.rfind("."), digits.rfind(","))
    whole = int(digits.replace(".", "").replace(",", ""))
    if mark < 0 or digits.count(digits[mark]) > 1:
        return (whole,), 1
    places = len(digits) - mark - 1
    decimal = round(whole / 10**places, 9)
    if places != 3 or not digits[:mark].isdigit() or digits[0] == "0" or mark > 3:
        return (decimal,), 10**-places
    if language.decimal_mark == ".":
        return ((whole,), 1) if digits[mark] == "," else ((decimal,), 0.001)
    # A model that writes with a decimal comma may still copy "4.625" as it is.
    is_decimal = digits[mark] == "," and language is not UNKNOWN
    return ((decimal, whole), 0.001) if is_decimal else ((whole, decimal), 1)


def _currency_before(scan: Scan, start: int) -> tuple[Unit | None, int]:
    if sign := scan.before(_CURRENCY_BEFORE, start, 9):
        name = sign[0].rstrip(" -+.")
        unit = unit_names(scan.language).get(name)
        is_word = name in CODES_THAT_ARE_WORDS and scan.cased[sign.start() + 1].islower()
        if unit and unit.currencies and not is_word:
            return unit, sign.start()
    return None, start


def _unit_after(scan: Scan, end: int, grammar: _Grammar) -> tuple[Unit | None, int]:
    """The longest name of a unit that follows."""
    text = scan.text
    gap = _UNIT_START.match(text, end)
    start = gap.end() if gap else end
    head = _UNIT_END.match(text, start)
    if not head or head[0] not in grammar.unit_heads:
        return None, end
    names, unit, after = unit_names(scan.language), None, end
    for word in _UNIT_END.finditer(text, start, start + _LONGEST_UNIT):
        name = text[start : word.end()].replace("° ", "°")
        if name in names and not (len(name) == 1 and text[word.end() :][:1] in ("'", "-")):
            unit, after = names[name], word.end()
    name = text[start:after]
    if unit and unit.currencies and start > end and text[after : after + 1].isdigit():
        return None, end  # "2 $50 vouchers"
    if name in ('"', "s", "b") and (start > end or text.count('"', 0, start) % 2):
        return None, end
    is_word = name in CODES_THAT_ARE_WORDS and scan.cased[start:after].islower()
    return (None, end) if is_word else (unit, after)


def join_numbers(values: list[Value], scan: Scan) -> list[Value]:
    """Give "5 to 7 days" its unit twice, and make one value of "2 hours 30 minutes"."""
    grammar, text = _grammar(scan.language), scan.text
    for second, first in pairwise(reversed(values)):
        if first.kind not in NUMERIC or second.kind not in NUMERIC or first.is_ambiguous:
            continue
        if (
            not first.unit
            and second.unit
            and grammar.range.fullmatch(text, first.end, second.start)
        ):
            is_year = 1900 <= first.readings[0] <= 2100 and second.readings[0] < 1000
            if text[second.start] in "-0123456789" and not is_year:
                first.kind, first.unit = second.kind, second.unit
    joined: list[Value] = []
    for value in values:
        last = joined[-1] if joined and value.kind in NUMERIC else None
        is_next = last and grammar.joint.fullmatch(text, last.end, value.start)
        if last and is_next and (whole := _compound(last, value)):
            joined[-1] = whole
        else:
            joined.append(value)
    return joined


def _compound(large: Value, small: Value) -> Value | None:
    if large.kind == "number" and large.end == small.start and 0 < small.readings[0] < large.step:
        total = (large.readings[0] + small.readings[0],)  # "1万2000円"
        return Value(small.kind, large.start, small.end, total, small.unit, small.step)
    if not (large.unit and small.unit) or large.unit.dimension != small.unit.dimension:
        return None
    if large.step != 1 and not large.parts:
        return None
    if not 0 < small.readings[0] * small.unit.size < large.unit.size:
        return None
    if small.unit.size >= large.unit.size:  # "€5, €0.50" is a list
        return None
    rest = small.unit.convert(small.readings[0], large.unit)
    total = (round(large.readings[0] + (-rest if large.readings[0] < 0 else rest), 9),)
    step = small.unit.size / large.unit.size
    return Value(large.kind, large.start, small.end, total, large.unit, step, parts=(large, small))
