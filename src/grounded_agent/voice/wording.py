"""A written reply as it is to be spoken: no Markdown, and values in words."""

import re
import unicodedata

from grounded_agent.voice.values import in_words

_NOT_SAID = re.compile(r"\s*(```.*|~~~.*|[-*_=|: ]+)\s*")
_LINE_START = re.compile(r"^\s*(?:> ?)*(?:#{1,6} +|[-+*•] +|\d{1,3}[.)] +)?")
_LINK = re.compile(r"!?\[([^\[\]]{0,500})\]\([^()\s]{0,2000}\)")
_MARKUP = re.compile(r"\\(?=\W)|</?[a-z]{1,10} ?/?>|[*`]+|~~|(?<!\w)_+|_+(?!\w)")


class Wording:
    """For one reply, whose pieces come in order. It remembers a table's header."""

    def __init__(self, language: str) -> None:
        self._is_english = language.lower().startswith("en")
        self._header: list[str] = []

    def spoken(self, text: str) -> str:
        lines = (self._line(line) for line in text.splitlines())
        return " ".join(filter(None, lines))

    def _line(self, line: str) -> str:
        if _NOT_SAID.fullmatch(line):
            return ""
        if line.lstrip().startswith("|"):
            line = self._row([cell.strip() for cell in line.strip().strip("|").split("|")])
        else:
            self._header = []
        line = _MARKUP.sub("", _LINK.sub(r"\1", _LINE_START.sub("", line, count=1)))
        line = "".join(c for c in line.replace("\t", " ") if _is_said(c))
        line = " ".join((in_words(line) if self._is_english else line).split())
        # The end of a heading or an item is a pause too.
        return f"{line}." if line[-1:].isalnum() else line if any(map(str.isalnum, line)) else ""

    def _row(self, cells: list[str]) -> str:
        if not self._header:
            self._header = cells
            return ""
        names = [*self._header[1:], *[""] * len(cells)]
        rest = (
            f"{name}: {cell}" if name else cell
            for name, cell in zip(names, cells[1:], strict=False)
            if cell
        )
        return ", ".join([cells[0], *rest])


def _is_said(character: str) -> bool:
    """Emoji and control characters are not."""
    is_silent = (
        unicodedata.category(character) in ("So", "Sk", "Cc", "Cf", "Cs") or character == "\ufe0f"
    )
    return character == "°" or not is_silent
