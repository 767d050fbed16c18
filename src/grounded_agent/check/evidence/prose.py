"""Long texts, in which a sentence is a record. They are searched before they are read."""

from collections.abc import Iterable
from functools import cache

from grounded_agent.check.evidence.records import Cell, Field, Path, Record, Table
from grounded_agent.check.languages import DEFAULT, LANGUAGES, Cue, Language, detect
from grounded_agent.check.lazy import lazy
from grounded_agent.check.text.lexer import calendar_words
from grounded_agent.check.text.normalize import words_of
from grounded_agent.check.text.spelled import number_words_in
from grounded_agent.check.text.split import Outline, split
from grounded_agent.check.values import Span

_ENOUGH_TO_TELL_A_LANGUAGE = 400


@cache
def _any_number_words() -> frozenset[str]:
    return frozenset(w for x in LANGUAGES for w in (*x.numerals.cardinals, *x.numerals.ordinals))


@cache
def _any_calendar_words() -> frozenset[str]:
    return frozenset().union(*map(calendar_words, LANGUAGES))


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

    @lazy
    def number_words(self) -> dict[str, int]:
        """Those that it has, with their numbers. A compound counts as a large one."""
        if self.words.isdisjoint(_any_number_words()) and max(map(len, self.words), default=0) < 11:
            return {}
        known = {**self.language.numerals.cardinals, **self.language.numerals.ordinals}
        return {word: known.get(word, 100) for word in number_words_in(self.words, self.language)}

    @lazy
    def ordinal_words(self) -> set[str]:
        """As in "the twelfth of March"."""
        return (
            self.number_words.keys() - self.language.numerals.cardinals
            if self.number_words
            else set()
        )

    @lazy
    def day_words(self) -> frozenset[str]:
        """Its weekdays, and such words as "tomorrow" and "noon"."""
        if self.words.isdisjoint(_any_calendar_words()):
            return frozenset()
        return (calendar_words(self.language) & self.words).difference(self.language.months)

    @lazy
    def month_words(self) -> frozenset[str]:
        """Its months and years."""
        years = (word for word in self.words if len(word) == 4 and word.startswith("20"))
        return self.words.intersection(self.language.months).union(years)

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
