"""Values that are right only if every character is: addresses, phone numbers and ids."""

import re

from grounded_agent.check.languages.en import DOMAIN_ENDINGS
from grounded_agent.check.languages.language import listed
from grounded_agent.check.text.scan import Scan
from grounded_agent.check.text.words import unit_names
from grounded_agent.check.values import Value

_PATH = r"[^\s<>\"|\[\]\u3000-\u9fff\uff00-\uffef]"
_ENDINGS = "|".join(DOMAIN_ENDINGS.split())
ADDRESS_SIGN = re.compile(rf"@|://|www\.|\.(?:{_ENDINGS})\b")
_ADDRESS = re.compile(
    r"(?P<email>(?<![a-z0-9._%+-])[a-z0-9][a-z0-9._%+-]*+@[a-z0-9-]++(?:\.[a-z0-9-]++)++)"
    rf"|(?<![a-z0-9.@-])(?:(?:[a-z]{{2,8}}://|www\.){_PATH}++"
    rf"|(?:[a-z0-9-]++\.){{1,5}}(?:{_ENDINGS})(?![a-z0-9-]|\.[a-z])(?:/{_PATH}*+)?)"
)
# An IBAN, or a card number in fours.
_GROUPED_ID = re.compile(
    r"[a-z]{2}\d\d(?: [a-z0-9]{4})(?: \d{4}){1,6}(?: \d{1,3}\b)?|\d{4}(?: \d{4}){3}(?!\d)"
)
_PHONE_OPENING = re.compile(r"(?:\+ ?|\()$")
_PHONE = re.compile(
    r"(?<![a-z0-9_.,$€£#-])(?:\+ ?\d{1,3}[ .-]?)?(?:\(\d{1,5}\)[ .-]?)?"
    r"\d{1,12}+(?:(?:[ ./-]| - )\d{2,8}+){0,6}(?![a-z_]|[.,:-]\d)"
)
_NOT_A_PHONE = re.compile(
    r"\d{1,3}([ .])\d{3}(?:\1\d{3})*|\d+(?:[ ./-]|\ -\ )\d+|(?:\d{1,3}\.){3}\d+|\d+"
    r"|.*\d\.\d\d? ?[ /-].*"
)
_LOCAL_PHONE = re.compile(r"\d{3}-\d{4}(?<!00)|0\d{1,4}[ /-]\d{5,}")
ID_HEAD = re.compile(r"(?<![a-z0-9])(?:#[a-z_-]*+|[a-z][a-z_-]*+)$")
_ID = re.compile(r"(?<!\d[.,])#?[a-z0-9]++(?:[-_][a-z0-9]++)*+")
_VERSION = re.compile(r"(?<![\w.,])v?\d{1,4}(?:\.\d{1,4}){2,}(?![\w]|[.,]\d)")
_BEFORE_A_WORD = re.compile(r"[A-Z]+-?\d+(?=-[a-z]{4,}$)")  # "LK412-based"
_THOUSANDS = re.compile(r"\d{1,3}(?:\.\d{3})+")
# "25ft", "3-piece", "5-7", "2x", "10x15cm", "under-18", "9am-5pm": numbers, and not ids.
_NUMBER_WITH_WORDS = re.compile(
    r"(?:[a-z]{3,}-|x)?\d+(?:(?:[ap]m|k)?(?:-|x|-[a-z]{2}-)\d+)*"
    r"(?P<unit>[a-z]*|m[23])(?P<words>(?:-[a-z]+)*)"
)
_NOT_ALPHANUMERIC = re.compile("[^a-z0-9]")
_LONGEST_NUMBER = 30


def id_key(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text)


def read_addresses(scan: Scan) -> list[Value]:
    found = []
    for match in _ADDRESS.finditer(scan.text):
        address = match[0].rstrip(".,;:!?'_")
        while address.endswith(")") and address.count(")") > address.count("("):
            address = address[:-1].rstrip(".,;:!?'_")
        start, end = match.start(), match.start() + len(address)
        # A host is the same in any case, and a path is not.
        host, _, path = scan.cased[start:end].split("://", 1)[-1].partition("/")
        key = f"{host.lower().removeprefix('www.')}/{path}".rstrip("/")
        found.append(Value("email" if match["email"] else "url", start, end, (key,)))
    return found


def read_phone(scan: Scan, at: int) -> list[Value]:
    opening = scan.before(_PHONE_OPENING, at, 2)
    match = (opening and _PHONE.match(scan.text, opening.start())) or _PHONE.match(scan.text, at)
    if not match or len(text := match[0]) < 8:
        return []
    digits = id_key(text.replace("(0)", ""))
    is_other = _NOT_A_PHONE.fullmatch(text) and not _LOCAL_PHONE.fullmatch(text)
    return (
        [] if is_other or not 7 <= len(digits) <= 15 else [Value("phone", *match.span(), (digits,))]
    )


def read_grouped_id(scan: Scan, at: int) -> list[Value]:
    """An IBAN, a card number or a version."""
    if match := _GROUPED_ID.match(scan.text, at):
        return [Value("id", *match.span(), (id_key(match[0]),))]
    if (match := _VERSION.match(scan.text, at)) and not _THOUSANDS.fullmatch(match[0]):
        return [Value("id", *match.span(), (match[0].lstrip("v"),))]
    return []


def read_id(scan: Scan, at: int) -> list[Value]:
    match = _ID.match(scan.text, at)
    if not match:
        return []
    text = match[0]
    if text[0] > "9" and (head := _BEFORE_A_WORD.match(scan.cased, at, match.end())):
        return [Value("id", *head.span(), (id_key(head[0].lower()),))]
    key = id_key(text)
    if key.isdigit() and not (text[0] == "#" and len(key) > 2) and len(key) <= _LONGEST_NUMBER:
        if (text.count("-") < 2 or len(key) < 7) and "_" not in text:
            return []
    elif key.isalpha() or _is_number_with_words(scan, match):
        return []
    return [Value("id", *match.span(), (key,))]


def _is_number_with_words(scan: Scan, match: re.Match[str]) -> bool:
    text, cased = match[0], scan.cased[match.start() : match.end()]
    if len(text) > _LONGEST_NUMBER:
        return False
    if scan.text.endswith(("$", "€", "£"), 0, match.start()):  # "$485K"
        return True
    if text[:3].isalpha() and text[3:].isdigit():  # "EUR89"
        unit = unit_names(scan.language).get(text[:3])
        return unit is not None and bool(unit.currencies)
    parts = _NUMBER_WITH_WORDS.fullmatch(text)
    if not parts or (text[0].isalpha() and not cased[:3].islower()):
        return False
    if len(parts["words"]) == 2 or (parts["words"].strip("-") and cased.isupper()):  # "1099-INT"
        return False
    ending, written = parts["unit"], cased[slice(*parts.span("unit"))]
    if len(ending) == 1 and written.isupper():  # seat 12L and 5G, but a 1L kettle
        return ending in "lw"
    is_shorthand = len(ending) == 2 and text[1:] == ending  # "3BR"
    endings = ["", "x", "k", "s", "bn", "am", "pm", *listed(scan.language.numerals.ordinal_endings)]
    return is_shorthand or ending in endings or ending in unit_names(scan.language)
