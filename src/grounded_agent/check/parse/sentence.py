"""One passage of a reply, read into words, cues and values."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import date
from functools import reduce
from itertools import compress, starmap
from operator import or_

from grounded_agent.check.languages import DEFAULT, UNKNOWN, WORD, Cue, Language, detect
from grounded_agent.check.text.lexer import read_values
from grounded_agent.check.text.normalize import Folded
from grounded_agent.check.text.split import Passage
from grounded_agent.check.text.words import stems_of
from grounded_agent.check.values import Span

_SIGN = re.compile(
    r"(?<![<>])[<>](?![<>])|[~≈≤≥+=\u00d7÷✗❌→]|"
    r"(?<=[\d ])x(?= {0,3}[$€£]?\d)|(?<=[\d€] )-(?= [$€£]?\d)"
)
_SIGNS = {
    **dict.fromkeys("~≈", Cue.ABOUT),
    **dict.fromkeys("<≤", Cue.BELOW),
    **dict.fromkeys(">≥", Cue.ABOVE),
    **dict.fromkeys("x\u00d7÷", Cue.PRODUCT),
    **dict.fromkeys("✗❌", Cue.NOT),
    "+": Cue.SUM,
    "-": Cue.DIFFERENCE,
    "=": Cue.SUM | Cue.DIFFERENCE,
    "→": Cue.TOWARD | Cue.CHANGE,
}
_JSON_SYNTAX = re.compile(r'("(?:[^"\\]|\\.)*+")|[,\[\]]')


class Sentence:
    def __init__(self, passage: Passage, before: Language | None, today: date | None) -> None:
        """`before` is the language of the text so far. Positions count in the folded text."""
        self.passage = passage
        written = " " * passage.body + passage.text[passage.body :]
        if passage.form == "json":  # whose commas are in no number, and end no clause
            written = _JSON_SYNTAX.sub(lambda match: match[1] or "·", written)
        self.folded = Folded(written)
        self.cased, self.text = self.folded.cased, self.folded.lower
        matches = list(WORD.finditer(self.text))
        self.words: list[str] = list(map(re.Match.group, matches))
        self.starts = list(map(re.Match.start, matches))
        self.ends = list(map(re.Match.end, matches))
        self.stems = stems_of(self.words)
        self.detected = before if passage.form == "json" else detect(written, self.words, before)
        self.language = self.detected or DEFAULT
        self.values = read_values(self.cased, self.words, self.language, today)
        self.asks = "?" in self.text and self.text.rstrip(" \n\r\"')").endswith("?")
        self._marks = self._find_cues()
        self.cues = reduce(or_, [cues for _, _, cues in self._marks], 0)
        """All that it has, as bits."""

    @property
    def is_understood(self) -> bool:
        return self.language is not UNKNOWN

    def _find_cues(self) -> list[tuple[int, int, int]]:
        phrases, words, marks = self.language.phrases, self.words, []
        for at in compress(range(len(words)), map(phrases.__contains__, words)):
            for rest, cues in phrases[words[at]]:
                if not rest or words[at + 1 : at + 1 + len(rest)] == rest:
                    marks.append((self.starts[at], self.ends[at + len(rest)], cues))
        return marks + [(*sign.span(), _SIGNS[sign[0]]) for sign in _SIGN.finditer(self.text)]

    def mute(self, spans: Sequence[Span], cues: int = -1) -> None:
        """Take these cues from the words within the spans, as from "Best Western"."""
        inside: set[int] = set().union(*starmap(range, spans))
        marks = self._marks
        self._marks = [
            (a, b, c & ~cues if a in inside and b - 1 in inside else c) for a, b, c in marks
        ]
        self.cues = reduce(or_, [cues for _, _, cues in self._marks], 0)

    def find(self, cue: int, start: int = 0, end: int = 1 << 30) -> list[Span]:
        if not self.cues & cue:
            return []
        return [(a, b) for a, b, cues in self._marks if cues & cue and start <= a and b <= end]

    def has(self, cue: int, start: int = 0, end: int = 1 << 30) -> bool:
        if self.cues & cue:
            for a, b, cues in self._marks:
                if cues & cue and start <= a and b <= end:
                    return True
        return False

    def leads(self, cue: int, position: int) -> int | None:
        """Where the longest cue starts that stands right before this position."""
        for start, end in self.find(cue, position - 40, position) if self.cues & cue else ():
            if position - end <= 6 and not self.text[end:position].strip(" :,.\"'(#"):
                return start
        return None

    def trails(self, cue: int, position: int) -> bool:
        """Whether a cue stands right after this position."""
        found = self.find(cue, position, position + 40)
        return bool(found) and any(not self.text[position:start].strip() for start, _ in found)

    def between(self, start: int, end: int) -> range:
        """The indexes of the words within a span."""
        return range(bisect_left(self.starts, start), bisect_right(self.ends, end))

    def words_in(self, start: int, end: int) -> list[str]:
        return self.words[bisect_left(self.starts, start) : bisect_right(self.ends, end)]

    def is_content(self, index: int) -> bool:
        word = self.words[index]
        return word[0] > "9" and word not in self.language.function

    def content(self, start: int, end: int) -> list[str]:
        """The stems within a span, less those of function words and numbers."""
        function, words, stems = self.language.function, self.words, self.stems
        places = self.between(start, end)
        return [stems[at] for at in places if words[at][0] > "9" and words[at] not in function]

    def nouns_after(self, position: int) -> list[int]:
        """Up to three content words that follow with no mark between: what a number counts."""
        found = []
        for at in self.between(position, position + 60)[:3]:
            if not self.is_content(at) or self.text[position : self.starts[at]].strip(" -+"):
                break
            found.append(at)
            position = self.ends[at]
        return found

    def word_before(self, position: int) -> str:
        at = bisect_right(self.ends, position) - 1
        return self.words[at] if at >= 0 else ""

    def opens(self, position: int) -> bool:
        """Whether no word stands before this position."""
        return not self.starts or self.starts[0] >= position

    def opens_with(self, cue: int) -> bool:
        return bool(self.cues & cue) and any(self.opens(at) for at, _ in self.find(cue, 0, 40))
