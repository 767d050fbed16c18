"""Long texts, in which the sentence plays the record's part."""

from datetime import date, tzinfo
from functools import cached_property, lru_cache
from typing import NamedTuple

from grounded_agent.check.evidence.held import values_in
from grounded_agent.check.evidence.index import Index
from grounded_agent.check.evidence.records import Cell, Entry, Field, Record, Table
from grounded_agent.check.language import LANGUAGES, Cue
from grounded_agent.check.language.folding import WORD, fold
from grounded_agent.check.reading.outline import Outline
from grounded_agent.check.reading.passages import split

# A prompt or a policy comes again in every turn, so the last few texts of this length stay read.
_KEPT_LENGTHS, _KEPT_TEXTS = range(2_000, 50_000), 16
_PRONOUNS = [phrase for language in LANGUAGES for phrase in language.phrases_for(Cue.SAME)]


class Text(NamedTuple):
    text: str
    owner: Record
    path: tuple[str, ...] = ()
    pointer: str = ""
    offset: int = 0
    exact: tuple[int, int] | None = None
    """The span to cite for all of it, where escapes hide the places within."""


class _Sentence(NamedTuple):
    entry: Entry
    start: int
    end: int
    under: int | None
    """The index of the heading, the list item or the sentence that it says more about."""


class Prose:
    """Add the texts first. They are cut and read only when a claim needs them."""

    def __init__(self, today: date | None = None, zone: tzinfo | None = None) -> None:
        self._today, self._zone = today, zone
        self._texts: list[Text] = []

    def add(self, text: Text) -> None:
        self._texts.append(text)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(WORD.findall(fold("\n".join(text.text for text in self._texts))))

    @cached_property
    def index(self) -> Index:
        index, fields = Index(), dict[object, Field]()
        for text in self._texts:
            owner = text.owner
            above = owner.table if owner.parent else None
            place = above or owner.document, text.path
            if place not in fields:
                fields[place] = Field(Table("", above, is_prose=True), text.path)
            field, records = fields[place], list[Record]()
            read = kept_sentences if len(text.text) in _KEPT_LENGTHS else _sentences
            for entry, start, end, under in read(text.text, self._today, self._zone):
                parent = owner if under is None else records[under]
                records.append(Record(field.table, parent, owner.document))
                span = text.exact or (text.offset + start, text.offset + end)
                Cell(index.adopt(entry), field, records[-1], text.pointer, span)
        return index


def _sentences(text: str, today: date | None, zone: tzinfo | None) -> list[_Sentence]:
    sentences: list[_Sentence] = []
    outline, subject = Outline[int](), 0
    for passage in split(text):
        if body := passage.text[passage.body :].rstrip():
            entry, under = Entry(body), outline.above(passage)
            entry.values = values_in(entry, today, zone, is_prose=True)
            if passage.form == "more" and entry.words[:1] in _PRONOUNS:
                under = subject
            else:
                subject = len(sentences)
            outline.note(subject)
            start = passage.start + passage.body
            sentences.append(_Sentence(entry, start, start + len(body), under))
    return sentences


kept_sentences = lru_cache(_KEPT_TEXTS)(_sentences)
