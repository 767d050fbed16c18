"""Long texts, in which a sentence plays the record's part. They are searched before they are read."""

from collections.abc import Iterable

from grounded_agent.check.evidence.records import Cell, Field, Path, Record, Table
from grounded_agent.check.languages import DEFAULT, Cue, Language, detect
from grounded_agent.check.lazy import lazy
from grounded_agent.check.text.normalize import words_of
from grounded_agent.check.text.split import Outline, split
from grounded_agent.check.values import Span

_ENOUGH_TO_TELL_A_LANGUAGE = 400


class Text:
    def __init__(
        self,
        text: str,
        owner: Record,
        path: Path = (),
        pointer: str = "",
        offset: int = 0,
        exact: Span | None = None,
    ) -> None:
        """`exact` is the span to cite for all of it, where escapes hide the places within."""
        self.text, self._owner, self._path = text, owner, path
        self._pointer, self._offset, self._exact = pointer, offset, exact

    @lazy
    def words(self) -> frozenset[str]:
        return frozenset(words_of(self.text))

    @lazy
    def language(self) -> Language:
        start = self.text[:_ENOUGH_TO_TELL_A_LANGUAGE]
        return detect(start, words_of(start), DEFAULT) or DEFAULT

    @property
    def sentences(self) -> list[Cell]:
        return self._index[0]

    def with_any(self, words: Iterable[str]) -> list[Cell]:
        """The sentences that have one of these words, in order."""
        sentences, places = self._index
        found = {at for word in words for at in places.get(word, ())}
        return [sentences[at] for at in sorted(found)]

    def with_all(self, words: Iterable[str]) -> list[Cell]:
        sentences, places = self._index
        found = set.intersection(*(set(places.get(word, ())) for word in words))
        return [sentences[at] for at in sorted(found)]

    @lazy
    def _index(self) -> tuple[list[Cell], dict[str, list[int]]]:
        """Each sentence is a record under its heading, its list item or its pronoun's noun."""
        owner = self._owner
        above = owner.table if owner.parent else None
        table = Table(owner.table.provenance, "", above, language=self.language)
        field, outline, subject = Field(table, self._path), Outline[Record](), owner
        places: dict[str, list[int]] = {}
        for passage in split(self.text):
            body = passage.text[passage.body :].rstrip()
            if not (words := words_of(body)):
                continue
            under = outline.above(passage) or owner
            cues = self.language.phrases.get(words[0], ()) if passage.form == "more" else ()
            goes_on = any(cue & Cue.PRONOUN for _, cue in cues)
            parent = subject if goes_on else under
            record = Record(table, parent, self._pointer)
            if parent is not owner:
                parent.adopt(record)
            subject = subject if goes_on else record
            outline.note(subject)
            start = self._offset + passage.start + passage.body
            cell = Cell(
                body, field, record, self._pointer, self._exact or (start, start + len(body))
            )
            for word in set(words):
                places.setdefault(word, []).append(len(field.cells))
            field.cells.append(cell)
            record.cells.append(cell)
        return field.cells, places
