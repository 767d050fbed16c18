"""Values that are right only if every character is: addresses, phone numbers and ids."""

import re
from collections.abc import Iterator

from grounded_agent.check.language.patterns import lazy
from grounded_agent.check.language.units import unit_names
from grounded_agent.check.reading.scan import Scan
from grounded_agent.check.reading.value import Value

EMAIL = lazy(r"(?<![a-z0-9._%+-])[a-z0-9][a-z0-9._%+-]*+@[a-z0-9-]++(?:\.[a-z0-9-]++)++")
_PATH = r"[^\s<>\"|\[\]\x01\u3000-\u9fff\uff00-\uffef]"
_ENDINGS = "com|org|net|edu|gov|info|io|app|dev|shop|example|eu|uk|de|fr|es|ch|at|ca|co|ai"
URL = lazy(
    rf"(?<![a-z0-9.@-])(?:(?:[a-z]{{2,8}}://|www\.){_PATH}++"
    rf"|(?:[a-z0-9-]++\.){{1,5}}(?:{_ENDINGS})(?![a-z0-9-]|\.[a-z])(?:/{_PATH}*+)?)"
)
URL_SIGN = re.compile(rf"://|www\.|\.(?:{_ENDINGS})\b")
# An IBAN, or a card number in fours.
GROUPED_ID = lazy(
    r"(?<![a-z0-9])(?:[a-z]{2}\d\d(?: [a-z0-9]{4})(?: \d{4}){1,6}(?: \d{1,3}\b)?"
    r"|\d{4}(?: \d{4}){3})"
)
PHONE = lazy(
    r"(?<![\w.,$€£#-])(?:\+ ?\d{1,3}[ .-]?)?(?:\(\d{1,5}\)[ .-]?)?"
    r"\d{1,12}+(?:(?:[ ./-]| - )\d{2,8}+){0,6}(?![a-z_]|[.,:-]\d)"
)
_NOT_A_PHONE = lazy(
    r"\d{1,3}([ .])\d{3}(?:\1\d{3})*|\d+(?:[ ./-]|\ -\ )\d+|(?:\d{1,3}\.){3}\d+|\d+"
)
_LOCAL_PHONE = lazy(r"\d{3}-\d{4}(?<!00)|0\d{2,4}[ /-]\d{5,}")
ID = lazy(r"(?<![a-z0-9])(?<!\d[.,])(?:#|(?=[a-z_-]{0,80}+\d))[a-z0-9]++(?:[-_][a-z0-9]++)*+")
VERSION = lazy(r"(?<![\w.,])v?\d{1,4}(?:\.\d{1,4}){2,}(?![\w]|[.,]\d)")
_THOUSANDS = lazy(r"\d{1,3}(?:\.\d{3})+")
# "25ft", "3-piece", "5-7", "2x", "10x15cm", "under-18", "EUR89": numbers, and not ids.
_NUMBER_WITH_WORDS = lazy(
    r"(?:[a-z]{3,}-)?\d+(?:(?:-|x|-to-)\d+)*(?P<unit>[a-z]*)(?P<words>(?:-[a-z]+)*)"
)
_COUNTING_ENDS = frozenset(["", "x", "k", "bn", "st", "nd", "rd", "th", "er", "e", "eme", "s"])
_NOT_ALPHANUMERIC = re.compile("[^a-z0-9]")


def id_key(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text)


def read_email(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    yield Value("email", *match.span(), (match[0],))


def read_url(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    address = match[0].rstrip(".,;:!?'_")
    while address.endswith(")") and address.count(")") > address.count("("):
        address = address[:-1].rstrip(".,;:!?'_")
    start, end = match.start(), match.start() + len(address)
    # A host is the same in any case, and a path is not.
    host, _, path = scan.cased[start:end].split("://", 1)[-1].partition("/")
    key = f"{host.lower().removeprefix('www.')}/{path}".rstrip("/")
    yield Value("url", start, end, (key,))


def read_grouped_id(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    yield Value("id", *match.span(), (id_key(match[0]),))


def read_version(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    if not _THOUSANDS().fullmatch(match[0]):
        yield Value("id", *match.span(), (match[0].lstrip("v"),))


def read_phone(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    text = match[0]
    if len(text) < 8 or (_NOT_A_PHONE().fullmatch(text) and not _LOCAL_PHONE().fullmatch(text)):
        return
    digits = id_key(text.replace("(0)", ""))
    if 7 <= len(digits) <= 15:
        yield Value("phone", *match.span(), (digits,))


def read_id(scan: Scan, match: re.Match[str]) -> Iterator[Value]:
    text = match[0]
    key = id_key(text)
    if key.isdigit() and not (text[0] == "#" and len(key) > 2) and len(key) <= 30:
        if (text.count("-") < 2 or len(key) < 7) and "_" not in text:
            return
    elif key.isalpha() or _is_number_with_words(scan, match):
        return
    yield Value("id", *match.span(), (key,))


def _is_number_with_words(scan: Scan, match: re.Match[str]) -> bool:
    text, cased = match[0], scan.cased[match.start() : match.end()]
    if len(text) > 30:
        return False
    if scan.text.endswith(("$", "€", "£"), 0, match.start()):  # "$485K"
        return True
    if text[:3].isalpha() and text[3:].isdigit():
        unit = unit_names().get(text[:3])
        return unit is not None and unit.dimension == "money"
    parts = _NUMBER_WITH_WORDS().fullmatch(text)
    if not parts or (text[0].isalpha() and not cased[:3].islower()):
        return False
    if len(parts["words"]) == 2:  # "12-B"
        return False
    ending, written = parts["unit"], cased[slice(*parts.span("unit"))]
    if len(ending) == 1 and written.isupper():  # seat 12L and 5G, but a 1L kettle
        return ending in "lw"
    is_shorthand = len(ending) == 2 and text[1:] == ending  # "3BR"
    return is_shorthand or ending in _COUNTING_ENDS or ending in unit_names()
