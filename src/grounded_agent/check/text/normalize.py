"""One spelling for each character, so that patterns and word lists need to know only that one."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Collection, Iterator

from grounded_agent.check.languages import WORD
from grounded_agent.check.values import Span

# They stand for characters that are left out. The second kind belongs to the character before it.
_DROPPED, _ATTACHED = "\0", "\2"
_ALIKE = {
    character: plain
    for plain, characters in {
        "-": "\u2010\u2011\u2012\u2013\u2212\ufe63\u301c\uff5e",
        "'": "\u2018\u2019\u02bc",
        '"': "\u201c\u201d\u201e\u00ab\u00bb",
        ".": "\u066b",
        ",": "\u066c",
        "、": "\uff0c",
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
_MAY_HAVE_MARKUP = re.compile(r"[*`_~<>&\\{\[【]")
_MARKUP = re.compile(
    r"(?=[*`_~<=&\\{}\[【-])(?:(?P<mask>\*{4,})|(?P<times>(?<=[\d )])\*(?=[\d $€£(])(?<! \*(?! )))"
    r"|\*{1,3}|`+|~~|(?<![^\W_])_+|_+(?![^\W_])|\\(?=[_$#*.|~%-])|(?<=\d)\{(?=,\})|(?<=\{,)\}"
    r"|(?P<arrow>--?>|==?>|<-(?= ))"
    r"|(?P<entity>&#?\w{2,8};|\\u(?![dD][89a-fA-F]|00[0-7])[0-9a-fA-F]{4})"
    r"|(?P<escaped>\\n)|(?P<cents>(?<=\d)<sup>(?=\d\d<))"
    r"|<sup>[\d\[\],]{1,5}</sup>|</?(?:[bius]|em|strong|span|su[bp]|code|mark)\b[^<>@]{0,200}>"
    r"|(?P<block></?[a-z][a-z0-9_]{0,20}(?: (?![^<>]{0,200}//)[^<>@]{0,200})?/?>)"
    r"|(?<![:=] )\[(?:\^|(?P<cited>[A-Za-z]{3,8} ?))?[1-9]\d?"
    r"(?:[,;-] ?(?P=cited)?[1-9]\d?){0,5}\]"
    r"|【[\d:]{1,9}†[^】]{0,80}】)"
)
_STANDS_FOR = {"times": "\u00d7", "arrow": "→", "cents": ".", "block": ";", "escaped": ";"}
_ASCII_WORD = re.compile("[a-z]+|[0-9]+")
_LEFT_OUT = re.compile("[\0\2]+")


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
        elif category == "Cf" or 0x300 <= point <= 0x36F or point == 0xFE0F:
            plain = _DROPPED
        elif 0xFF01 <= point <= 0xFFE6:  # full width
            plain = unicodedata.normalize("NFKC", character)[0]
        else:
            plain = base if ord(base) < 0x500 and category[0] == "L" else character
        self[point] = plain
        return plain


_FOLDS = _Folds()


class Folded:
    """A text without accents, invisible characters, markup and citation markers."""

    __slots__ = ("_marked", "_places", "_shifts", "cased", "lower")

    def __init__(self, text: str) -> None:
        if not text.isascii():
            text = text.translate(_FOLDS)
        if _MAY_HAVE_MARKUP.search(text):
            text = _MARKUP.sub(_without_markup, text)
        self._marked, self._places, self._shifts = text, [0], [0]
        if _DROPPED in text or _ATTACHED in text:
            for run in _LEFT_OUT.finditer(text):
                self._places.append(run.start() - self._shifts[-1])
                self._shifts.append(self._shifts[-1] + len(run[0]))
            text = _LEFT_OUT.sub("", text)
        self.cased, self.lower = text, text.lower()

    def place_of(self, position: int) -> int:
        """Return where a position of the text as it was written is in the folded text."""
        left_out = self._marked.count(_DROPPED, 0, position)
        return position - left_out - self._marked.count(_ATTACHED, 0, position)

    def original(self, start: int, end: int) -> Span:
        """Where this span is in the text as it was written."""
        if len(self._places) == 1:
            return start, end
        start += self._shifts[bisect_right(self._places, start) - 1]
        end += self._shifts[bisect_right(self._places, max(end - 1, 0)) - 1]
        while self._marked.startswith(_ATTACHED, end):
            end += 1
        return start, end


def _without_markup(match: re.Match[str]) -> str:
    """A replacement of the same length, so that positions stay."""
    found, kind = match[0], match.lastgroup
    if kind == "mask":
        return "•" * len(found)
    if kind == "entity":
        plain = html.unescape(found) if found[0] == "&" else chr(int(found[2:], 16))
        return plain.translate(_FOLDS).ljust(len(found), _ATTACHED) if len(plain) == 1 else found
    return _STANDS_FOR.get(kind or "", "").ljust(len(found), _DROPPED)


def fold(text: str) -> str:
    """The text in lower case and without accents. Markup stays."""
    return (text if text.isascii() else text.translate(_FOLDS).replace(_DROPPED, "")).lower()


def words_of(text: str) -> list[str]:
    return _ASCII_WORD.findall(text.lower()) if text.isascii() else WORD.findall(fold(text))


def words_of_each(texts: Collection[str]) -> Iterator[list[str]]:
    """The same as `words_of`, but much quicker for many short texts."""
    if all(map(str.isascii, texts)):
        return map(_ASCII_WORD.findall, map(str.lower, texts))
    return map(words_of, texts)
