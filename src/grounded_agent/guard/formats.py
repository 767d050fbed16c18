"""A value of the data as a person reads it, in their language. No value is rounded."""

import re
from datetime import UTC, date, datetime
from decimal import Decimal, localcontext
from typing import Protocol

from grounded_agent.check.evidence.labels import unix_time
from grounded_agent.check.evidence.names import NO_CURRENCY, UNIX_TIME
from grounded_agent.check.evidence.records import Scalar
from grounded_agent.check.languages import key_words
from grounded_agent.guard.translations import LABELS

MAX_VALUE_CHARS, _LONGEST_WORD = 100, 2000
_ISO_DATE = re.compile(r"[12]\d{3}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d[\d:.Z+-]*)?", re.ASCII)
_CHOICES = ("status", "state", "type", "category", "method", "reason")
_MOST_DIGITS = 60


class Words(Protocol):
    """The part of `Fallback` that formatting needs."""

    @property
    def yes(self) -> str: ...
    @property
    def no(self) -> str: ...
    @property
    def more(self) -> str: ...
    @property
    def locale(self) -> str: ...


def format_name(name: str, locale: str) -> str:
    """Return a record's name as `name_of` gives it, with its noun or its date in this language."""
    parts = []
    for part in name.split(", "):
        noun, _, number = part.partition(" ")
        is_a_noun = noun in LABELS or noun in key_words("numbered")
        is_numbered = is_a_noun and any(map(str.isdigit, number)) and " " not in number
        part = f"{_label(noun, locale).capitalize()} {number}" if is_numbered else part
        parts.append(format_value(part, None, locale))
    return ", ".join(parts)


def format_field(label: str, value: Scalar, unit: str | None, words: Words) -> str:
    """Return a field with its value: "price €89.00"."""
    if isinstance(value, str) and label.endswith(_CHOICES):  # "in_transit", but not "john_doe"
        value = value.replace("_", " ")
    label = _label(label, words.locale)
    if isinstance(value, bool):
        return f"{label}: {words.yes if value else words.no}".removeprefix(": ")
    return label if value is None else f"{label} {format_value(value, unit, words.locale)}".strip()


def _label(label: str, locale: str) -> str:
    return LABELS.get(label, {}).get(locale.partition("_")[0], label)


def format_value(value: str | int | float, unit: str | None, locale: str) -> str:
    """Return a value on one line. `unit` is as in `Source.unit`."""
    if unit == UNIX_TIME and (moment := unix_time(float(value))):
        return _format_moment(moment, locale)
    if unit or isinstance(value, float):
        number = Decimal(repr(value).removesuffix(".0") if isinstance(value, float) else value)
        if abs(number.adjusted()) < _MOST_DIGITS / 2:
            with localcontext(prec=2 * _MOST_DIGITS):
                return _format_number(number, unit, locale)
    text = " ".join(str(value).split())
    if iso := _ISO_DATE.fullmatch(text):
        try:
            return _format_moment((datetime if iso["time"] else date).fromisoformat(text), locale)
        except ValueError:
            return text
    # It is cut at a space, since half a number is another number, and half a link is none.
    if len(text) > (MAX_VALUE_CHARS if " " in text else _LONGEST_WORD):
        return f"{text[:MAX_VALUE_CHARS].rpartition(' ')[0]}…"
    return text


def _format_number(number: Decimal, unit: str | None, locale: str) -> str:
    from babel.numbers import format_currency, format_decimal
    from babel.units import format_unit

    if unit is None:
        return format_decimal(number, None, locale, False, group_separator=False)
    currency, _, parts = unit.partition("/")
    number /= int(parts or 1)
    if currency == NO_CURRENCY:
        return format_decimal(number, "#,##0.00", locale, decimal_quantization=False)
    if currency.isupper():
        return format_currency(number, currency, locale=locale, decimal_quantization=False)
    every_digit = f"#,##0.{'#' * _MOST_DIGITS}"
    length = "long" if unit.startswith("duration") else "short"
    return format_unit(number, unit, length, every_digit, locale)  # type: ignore[arg-type]


def _format_moment(moment: date, locale: str) -> str:
    """A time stays in the zone that it was given in."""
    from babel.dates import format_date, format_time

    day = format_date(moment, "long", locale)
    if not isinstance(moment, datetime):
        return day
    time = format_time(moment.time(), "medium" if moment.second else "short", locale=locale)
    zone = "" if moment.tzinfo is None else "UTC" if moment.tzinfo == UTC else moment.tzname()
    return f"{day}, {time} {zone}".strip()
