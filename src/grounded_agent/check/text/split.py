"""Cutting a text into passages: sentences, list items, headings, table rows and JSON objects.

A cut depends only on the text up to the first word after it, so a stream is cut as a whole text is.
"""

import re
from collections import deque
from collections.abc import Iterator
from typing import Generic, Literal, NamedTuple, TypeVar

from grounded_agent.check.expressions import Working
from grounded_agent.check.languages import LANGUAGES
from grounded_agent.check.text.normalize import fold

# Text with no sentence end is cut at a pause after the first length, and anywhere at the second.
LONG_PASSAGE, LONGEST_PASSAGE = 400, 4000

_END = re.compile(
    r"\n|\r(?=[^\n])|(?P<stop>[.!?…।؟])[\"'\u201d\u2019»)\]*_]{0,6}+[ \t\u00a0]{1,40}+(?=[^\r\n])"
    r"|[。\uff01\uff1f][」』\uff09\u201d]{0,3}+(?=[^\r\n])"
)
_MAY_END = re.compile(r"[\n\r.!?…।؟。\uff01\uff1f](?!(?<=\.)\d)")  # far quicker to rule out
_PAUSE = re.compile(
    r"[,;] (?=[^\W\d])(?<!\d, )|[、\uff0c\uff1b](?=\D)|(?<=[^\W\d]{7}) (?=[^\W\d]{7})"
)
_LINE_START = re.compile(
    r"(?P<indent>[ \t]{0,80})(?:> ?){0,5}(?:(?P<row>(?=\|))|(?P<heading>#{1,6} +)?"
    r"(?P<bullet>[-+*•\u2013] +)?(?P<number>[*_]{0,2}\(?\d{1,3}(?:\.\d{1,2}(?=\.))?[.)][*_]{0,2} +"
    r"|\d\ufe0f?\u20e3)?)"
)
_LAST_WORD = re.compile(r"(?<![^\W_])[^\W_]{1,6}$")
_NEXT_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f]){0,12}")
# An object's name may come after its values, so it is held until it closes or another opens.
_JSON_START = re.compile(r'[ \t]{0,80}(?:[\[ ]{0,3}\{(?:[ \r]{0,9}\n| ?")|"[\w -]{1,80}" ?:)')
_JSON_END = re.compile(r"(?:\}[^\n]*+|: ?[\[{][ \r]*+)\n|\n[ \r]*+\n")
_ABBREVIATIONS = frozenset(word for x in LANGUAGES for word in x.abbreviations.split())
_MONTHS = frozenset(month for language in LANGUAGES for month in language.months)
_WEEKDAYS = frozenset(day for language in LANGUAGES for day in language.weekdays if len(day) < 5)

Form = Literal["heading", "item", "row", "json", "line", "more", "blank"]


class Passage(NamedTuple):
    start: int
    text: str
    """With the white space after it, so that the passages add up to the whole text."""
    form: Form
    """`more` goes on in the line of the passage before."""
    depth: int
    """A heading's level, or the indent of any other line."""
    body: int
    """Where the text begins, past a bullet or a number."""
    workings: tuple[tuple[int, Working], ...] = ()
    """Those that were taken out of the text, each with the place where it stood."""

    @property
    def is_numbered(self) -> bool:
        return any(map(str.isdigit, self.text[: self.body]))


class Splitter:
    def __init__(self, start: int = 0, *, in_line: bool = False) -> None:
        """The arguments are for a text that goes on from another."""
        self._held = ""
        self._start = start
        self._in_line = in_line
        self._workings: deque[tuple[int, Working]] = deque()

    def feed(self, piece: str | Working, *, last: bool = False) -> Iterator[Passage]:
        """Yield the passages that this piece completes. With `last`, also what remains."""
        if isinstance(piece, Working):
            self._workings.append((self._start + len(self._held), piece))
            last = last or bool(piece.fault)  # so that a broken one fails at once
        yield from self._cut(piece if isinstance(piece, str) else "", last)
        if last and self._workings:
            yield Passage(self._start, "", "more", 0, 0, self._take_workings(self._start, True))

    def _take_workings(self, start: int, takes_all: bool) -> tuple[tuple[int, Working], ...]:
        """Remove and return the workings of the passage that starts here and has just ended."""
        taken = []
        while self._workings and (takes_all or self._workings[0][0] < self._start):
            at, working = self._workings.popleft()
            taken.append((at - start, working))
        return tuple(taken)

    def _cut(self, chunk: str, last: bool) -> Iterator[Passage]:
        text, at = self._held + chunk, 0
        if not last and len(text) <= LONG_PASSAGE and not _MAY_END.search(text):
            self._held = text
            return
        while at < len(text):
            window = text[at : at + LONGEST_PASSAGE]
            opening = None if self._in_line else _LINE_START.match(window)
            final = last or len(window) == LONGEST_PASSAGE
            is_json = opening is not None and _JSON_START.match(window) is not None
            end = _json_end(window, final) if is_json else _end(window, opening, final)
            if end is None:
                break
            passage = self._passage(window[:end], opening)
            at += end
            if self._workings:
                takes_all = last and at == len(text) and self._in_line
                passage = passage._replace(workings=self._take_workings(passage.start, takes_all))
            yield passage._replace(form="json", body=0) if is_json else passage
        self._held = text[at:]

    def _passage(self, text: str, opening: re.Match[str] | None) -> Passage:
        start = self._start
        self._start += len(text)
        self._in_line = text[-1] not in "\r\n"
        if opening is None:
            return Passage(start, text, "more", 0, 0)
        if opening["heading"]:
            return Passage(start, text, "heading", len(opening["heading"].strip()), opening.end())
        form: Form = "item" if opening["bullet"] or opening["number"] else "line"
        form = "blank" if text.isspace() else "row" if opening["row"] is not None else form
        return Passage(start, text, form, len(opening["indent"].expandtabs(4)), opening.end())


def split(text: str) -> Iterator[Passage]:
    return Splitter().feed(text, last=True)


def is_abbreviation(word: str) -> bool:
    return word in _ABBREVIATIONS or len(word) == 1


def _json_end(text: str, final: bool) -> int | None:
    end = _JSON_END.search(text)
    return end.end() if end else len(text) if final else None


def _end(text: str, opening: re.Match[str] | None, final: bool) -> int | None:
    """Where the first passage ends. None if that depends on text that is yet to come."""
    is_row = opening is not None and opening["row"] is not None
    end = None
    first = _MAY_END.search(text, opening.end() if opening else 0)
    for stop in _END.finditer(text, first.start()) if first else ():
        if stop[0] in "\r\n" or (not is_row and not stop["stop"]):
            end = stop.end()
        elif not is_row:
            ends = _ends_sentence(text, stop, final)
            if ends is None:
                return _pause(text, stop.start(), is_row)
            end = stop.end() if ends else None
        if end is not None:
            return _pause(text, stop.start(), is_row) or end
    if pause := _pause(text, len(text), is_row):
        return pause
    if len(text) == LONGEST_PASSAGE:
        return text.rfind(" ", LONG_PASSAGE) + 1 or len(text)
    return len(text) if final else None


def _pause(text: str, before: int, is_row: bool) -> int | None:
    pause = None if is_row or before <= LONG_PASSAGE else _PAUSE.search(text, LONG_PASSAGE, before)
    return pause.end() if pause else None


def _ends_sentence(text: str, stop: re.Match[str], final: bool) -> bool | None:
    following = text[stop.end()]
    if stop["stop"] != ".":
        return not following.islower()
    if text.endswith(("/", "..."), 0, stop.start()):  # "S/. 20", "Total ........ 20"
        return False
    last = _LAST_WORD.search(text, max(0, stop.start() - 6), stop.start())
    word = fold(last[0]) if last else ""
    if following.islower() or (last and word in _ABBREVIATIONS and not last[0].isupper()):
        return False
    if len(word) == 1 and word.isalpha():  # an initial, unless it is a unit or the end of "p.m."
        return bool(re.search(r"(?:°|[ap]\.|\d ?).$", text[: stop.start()][-3:]))
    if following.isdigit():
        return word not in _MONTHS and word not in _WEEKDAYS
    is_a_day = last and word.isdigit() and len(word) <= 2 and text[last.start() - 1] not in ".,"
    if is_a_day:  # "am 2. Juli"
        upcoming = _NEXT_WORD.match(text, stop.end())
        assert upcoming
        begun = fold(upcoming[0])
        if upcoming.end() == len(text) and not final:
            return None if any(month.startswith(begun) for month in _MONTHS) else True
        return begun not in _MONTHS
    return True


Note = TypeVar("Note")

_TITLE, _LINE, _ITEM = 10, 20, 21


class Outline(Generic[Note]):
    """Tells which heading, lead-in or list item a passage stands under, by a note on each."""

    def __init__(self) -> None:
        self._open: list[tuple[int, Note]] = []
        self._level = 0

    def above(self, passage: Passage) -> Note | None:
        """The note of the line that this passage stands under."""
        if passage.form != "more":
            self._level = _level(passage)
        while self._open and self._open[-1][0] >= self._level:
            self._open.pop()
        return self._open[-1][1] if self._open else None

    def note(self, note: Note) -> None:
        """Call it after `above`."""
        self._open.append((self._level, note))


def _level(passage: Passage) -> int:
    if passage.form == "heading":
        return passage.depth
    if passage.form == "line" and not passage.depth:
        text = passage.text.strip().rstrip(":")
        is_bold = text.startswith("**") and text.endswith("**") and text.count("**") == 2
        return _TITLE if is_bold else _LINE
    # Bullets often follow a numbered item without an indent.
    rank = 0 if passage.form == "line" else 1 if passage.is_numbered else 2
    return _ITEM + 3 * passage.depth + rank
