"""Long texts, in which the sentence plays the record's part."""

from datetime import date, tzinfo
from typing import NamedTuple

from grounded_agent.check.evidence.index import Index
from grounded_agent.check.evidence.records import Cell, Field, Record, Table
from grounded_agent.check.language import LANGUAGES, Cue
from grounded_agent.check.reading.outline import Outline
from grounded_agent.check.reading.passages import split

_PRONOUNS = [phrase for language in LANGUAGES for phrase in language.phrases_for(Cue.SAME)]


class Text(NamedTuple):
    text: str
    owner: Record
    path: tuple[str, ...] = ()
    pointer: str = ""
    offset: int = 0
    exact: tuple[int, int] | None = None
    """The span to cite for all of it, where escapes hide the places within."""


class Prose:
    """Texts are cut and read only when a claim needs them."""

    def __init__(self, today: date | None = None, zone: tzinfo | None = None) -> None:
        self._index = Index(today, zone, is_prose=True)
        self._unread: list[Text] = []
        self._fields: dict[object, Field] = {}

    def add(self, text: Text) -> None:
        self._unread.append(text)

    @property
    def index(self) -> Index:
        for text in self._unread:
            self._read(text)
        self._unread.clear()
        return self._index

    def _read(self, text: Text) -> None:
        owner = text.owner
        place = (owner.table if owner.parent else owner.document, text.path)
        if place not in self._fields:
            table = Table("", owner.table if owner.parent else None, is_prose=True)
            self._fields[place] = Field(table, text.path)
        field = self._fields[place]
        outline: Outline[Record] = Outline()
        last = None
        for passage in split(text.text):
            body = passage.text[passage.body :].rstrip()
            if not body:
                continue
            entry = self._index.entry(body)
            parent = outline.above(passage)
            if passage.form == "more" and last and entry.words[:1] in _PRONOUNS:
                parent = last
            record = Record(field.table, parent or owner, owner.document)
            if parent is not last or passage.form != "more":
                last = record
            outline.note(last or record)
            start = text.offset + passage.start + passage.body
            Cell(entry, field, record, text.pointer, text.exact or (start, start + len(body)))
