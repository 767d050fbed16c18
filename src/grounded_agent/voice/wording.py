"""A written reply as it is to be spoken: no Markdown, and values in words."""

import re
import unicodedata

from grounded_agent.voice.values import in_words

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


class Wording:
    """For one reply, whose pieces come in order. It remembers a table's header."""

    def __init__(self, language: str) -> None:
        self._is_english = language.lower().startswith("en")
        self._last_row: list[str] = []
        self._header: list[str] = []

    def spoken(self, text: str) -> str:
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
        line = in_words(line) if self._is_english else line
        line = " ".join("".join(filter(_is_said, line.replace("\t", " "))).split())
        if not any(map(str.isalnum, line)):
            return ""
        return f"{line}." if line[-1].isalnum() else line  # a heading or an item ends in a pause

    def _row(self, cells: list[str]) -> str:
        """A first row with no number is taken for the header, which is said with each cell."""
        is_first, self._last_row = not self._last_row, cells
        if is_first and not any(map(str.isdigit, "".join(cells))):
            return ""
        names = [*self._header[1:], *[""] * len(cells)]
        named = zip(names, cells[1:], strict=False)
        return ", ".join(
            [cells[0], *(f"{name}: {cell}" if name else cell for name, cell in named if cell)]
        )


def _is_said(character: str) -> bool:
    """Emoji and control characters are not."""
    category = unicodedata.category(character)
    return character in "°℃℉" or not (
        category in ("So", "Sk", "Cc", "Cf", "Cs") or character == "\ufe0f"
    )
