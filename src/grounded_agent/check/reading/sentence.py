"""One passage of a reply, read into words, cues and values."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from datetime import date
from itertools import chain, pairwise, starmap

from grounded_agent.check.language import Cue, Language, detect
from grounded_agent.check.language.folding import WORD, Folded
from grounded_agent.check.language.stems import stem
from grounded_agent.check.reading.passages import Passage
from grounded_agent.check.reading.values import read_values

Span = tuple[int, int]

_SIGN = re.compile(r"[~≈<>≤≥+=\u00d7✗❌]|(?<=[\d ])x(?= {1,3}[$€£]?\d)")
_SIGNS = {
    "~": (Cue.ABOUT,),
    "≈": (Cue.ABOUT,),
    "<": (Cue.BELOW,),
    "≤": (Cue.BELOW,),
    ">": (Cue.ABOVE,),
    "≥": (Cue.ABOVE,),
    "+": (Cue.SUM,),
    "=": (Cue.SUM, Cue.DIFFERENCE),
    "x": (Cue.PRODUCT,),
    "\u00d7": (Cue.PRODUCT,),
    "✗": (Cue.NOT,),
    "❌": (Cue.NOT,),
}


class Sentence:
    def __init__(
        self, passage: Passage, language: Language, today: date | None, *, detects: bool = True
    ) -> None:
        """`language` is that of the text before. Positions are those in the folded text."""
        self.passage, self.today = passage, today
        self.folded = Folded(" " * passage.body + passage.text[passage.body :])
        self.cased, self.text = self.folded.cased, self.folded.lower
        matches = list(WORD.finditer(self.text))
        self.words: list[str] = list(map(re.Match.group, matches))
        self.starts = list(map(re.Match.start, matches))
        self.ends = list(map(re.Match.end, matches))
        self.stems = list(map(stem, self.words))
        self.language = detect(self.words, language) if detects else language
        self.values = read_values(self.cased, self.words, self.language, today)
        self.asks = "?" in self.text and self.text.rstrip(" \n\r\"')_").endswith("?")
        self.cues: dict[Cue, list[Span]] = defaultdict(list)
        self._find_cues()

    def _find_cues(self) -> None:
        phrases, words = self.language.phrases, self.words
        for at, (word, following) in enumerate(pairwise([*words, ""])):
            for rest, cue in phrases.get(word, ()):
                if not rest or (
                    rest[0] == following and words[at + 1 : at + 1 + len(rest)] == rest
                ):
                    self.cues[cue].append((self.starts[at], self.ends[at + len(rest)]))
        for start, end in self.cues.get(Cue.NEXT_DAY, ()):
            self.cues[Cue.OTHER] = [at for at in self.cues[Cue.OTHER] if not start <= at[0] < end]
        for sign in _SIGN.finditer(self.text):
            for cue in _SIGNS[sign[0]]:
                self.cues[cue].append(sign.span())

    def mute(self, spans: list[Span]) -> None:
        """Words within names and values, as in "Best Western" and "next Friday", are no cues."""
        inside = set(chain.from_iterable(starmap(range, spans)))
        for places in self.cues.values() if inside else ():
            for start, end in places.copy():
                if start in inside and end - 1 in inside:
                    places.remove((start, end))

    def has(self, cue: Cue, start: int = 0, end: int = 1 << 30) -> bool:
        spans = self.cues.get(cue)
        return spans is not None and any(start <= a and b <= end for a, b in spans)

    def leads(self, cue: Cue, position: int) -> int | None:
        """Where a cue starts that stands right before this position."""
        for start, end in self.cues.get(cue, ()):
            if 0 <= position - end <= 6 and not self.text[end:position].strip(" :,.\"'(#"):
                return start
        return None

    def between(self, start: int, end: int) -> range:
        """The indexes of the words within a span."""
        return range(bisect_left(self.starts, start), bisect_right(self.ends, end))

    def words_in(self, start: int, end: int) -> list[str]:
        return self.words[bisect_left(self.starts, start) : bisect_right(self.ends, end)]

    def is_content(self, index: int) -> bool:
        word = self.words[index]
        return word not in self.language.function_words and not word[0].isdigit()

    def content(self, start: int, end: int) -> list[str]:
        """The stems within a span, less those of function words and numbers."""
        return [self.stems[at] for at in self.between(start, end) if self.is_content(at)]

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
