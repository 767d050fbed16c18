"""One spelling for each character, so that patterns and word lists need to know only that one."""

import re
import unicodedata

_DROPPED = "\0"
_ALIKE = {
    character: plain
    for plain, characters in {
        "-": "\u2010\u2011\u2012\u2013\u2212\ufe63",
        "'": "\u2018\u2019\u02bc",
        '"': "\u201c\u201d\u201e\u00ab\u00bb",
        ".": "\u066b",
        ",": "\u066c",
        "%": "\u066a",
        "°": "\u00ba\u02da",
        "s": "ß",
        "o": "øœ",
        "O": "ØŒ",
        "a": "æ",
        "A": "Æ",
        "l": "ł",
        "L": "Ł",
        "i": "\u0131",
    }.items()
    for character in characters
}
_MARKDOWN_ESCAPE = re.compile(r"\\(?=[_$#*.|~%-])|(?<=\d)\{(?=,\})|(?<=\{,)\}")

# Scripts that are written without spaces have one character to a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af"
WORD = re.compile(rf"[a-z0-9]+|[{_UNSPACED}]|[^\W\x00-\x7f{_UNSPACED}]+")


class _Folds(dict[int, str]):
    def __missing__(self, point: int) -> str:
        character = chr(point)
        category = unicodedata.category(character)
        base = unicodedata.normalize("NFD", character)[0]
        if character in _ALIKE:
            plain = _ALIKE[character]
        elif category == "Nd":
            plain = str(unicodedata.decimal(character))
        elif category == "Zs":
            plain = " "
        elif category == "Cf" or 0x300 <= point <= 0x36F:
            plain = _DROPPED
        elif 0xFF01 <= point <= 0xFFE6:  # full width
            plain = unicodedata.normalize("NFKC", character)[0]
        else:
            plain = base if ord(base) < 0x500 and category[0] == "L" else character
        self[point] = plain
        return plain


_FOLDS = _Folds()


class Folded:
    """A text without accents, invisible characters and emphasis, and with ASCII digits."""

    __slots__ = ("_kept", "cased", "lower")

    def __init__(self, text: str) -> None:
        if not text.isascii():
            text = text.translate(_FOLDS)
        if "\\" in text or "{,}" in text:
            text = _MARKDOWN_ESCAPE.sub(_DROPPED, text)
        self._kept = None
        if _DROPPED in text:
            self._kept = [at for at, character in enumerate(text) if character != _DROPPED]
            text = text.replace(_DROPPED, "")
        self.cased = text.replace("*", " ").replace("`", " ")
        self.lower = self.cased.lower()

    def original(self, start: int, end: int) -> tuple[int, int]:
        """Where this span is in the text as it was written."""
        if self._kept is None:
            return start, end
        return self._kept[start], self._kept[end - 1] + 1


def fold(text: str) -> str:
    return Folded(text).lower
