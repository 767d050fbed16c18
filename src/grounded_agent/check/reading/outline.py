"""The nesting of a Markdown text: which heading, lead-in or list item a passage stands under."""

from typing import Generic, TypeVar

from grounded_agent.check.reading.passages import Passage

Note = TypeVar("Note")

_TITLE, _LINE, _ITEM = 10, 20, 21


class Outline(Generic[Note]):
    """Keeps a note for each line that later ones may stand under."""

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
