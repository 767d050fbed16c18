"""Finding the facts that have a given value, whatever their records.

A value is first searched for by its words, and only the cells that have them are read.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain
from typing import NamedTuple

from grounded_agent.check.evidence.compare import EXACT, LARGEST, PHONE_TAIL, Likeness, likeness_of
from grounded_agent.check.evidence.document import Document
from grounded_agent.check.evidence.evidence import Evidence
from grounded_agent.check.evidence.prose import Text
from grounded_agent.check.evidence.records import Cell, Fact
from grounded_agent.check.languages import DEFAULT, WORD
from grounded_agent.check.languages.units import units_of
from grounded_agent.check.lazy import lazy
from grounded_agent.check.text.lexer import read_values
from grounded_agent.check.text.normalize import Folded
from grounded_agent.check.values import CENTS, MICROS, MONEY, NUMERIC, PERCENT, Unit, Value

_WIDEST_RANGE, _TEXTS_SPELLED = 60, 200
_FRACTION_WORDS = ("2", "3", "4", "8", "½", "¼", "¾")
_SPELLED = {number: word for word, number in DEFAULT.numerals.cardinals.items()}


class Match(NamedTuple):
    fact: Fact
    likeness: Likeness


class Query:
    """A search for one value."""

    def __init__(self, value: Value, evidence: Evidence) -> None:
        self._value, self._evidence = value, evidence

    def in_fields(self, documents: Sequence[Document]) -> Iterator[Match]:
        """Find it as it is written."""
        value = self._value
        if value.kind in ("date", "time"):
            facts = (f for f in self._moments(documents) if likeness_of(value, f, self._evidence))
            yield from (Match(fact, "same") for fact in facts)
            return
        numbers = self._numbers
        for document in documents:
            cells = [c for n in numbers for c in document.numbers.get(n, ())] if numbers else []
            words = document.labels_by_word.keys() & self._words
            if value.is_ending or value.kind == "phone":
                digits = str(value.readings[0])[-PHONE_TAIL:]
                words.update(word for word in document.labels_by_word if word.endswith(digits))
                long = (n for n in document.numbers if type(n) is int and 9999 < n < LARGEST)
                cells += (c for n in long if str(n).endswith(digits) for c in document.numbers[n])
            if cells or words:
                yield from self._in_cells(chain(cells, document.cells_with(words)))

    def converted(self, documents: Sequence[Document]) -> Iterator[Match]:
        """Find it in fields where it takes a change of unit, or rounding."""
        for document in documents if self._ranges else ():
            numbers, cells = document.sorted_numbers, list[Cell]()
            for low, high in self._ranges:
                near = numbers[bisect_left(numbers, low) : bisect_right(numbers, high)]
                cells += (c for n in near if n not in self._numbers for c in document.numbers[n])
            words = self._near_words(document.labels_by_word.keys()) - self._words
            for match in self._in_cells(chain(cells, document.cells_with(words))):
                if match.likeness not in ("other unit", "other sign"):
                    yield match

    def in_prose(self, documents: Sequence[Document], *, converts: bool = True) -> Iterator[Match]:
        """Find it in sentences, in any spelling, and with `converts` in any unit."""
        value = self._value
        for document in documents:
            vocabulary = document.prose_words
            if not vocabulary:
                continue
            words = set(filter(vocabulary.__contains__, self._words))
            words.update(self._near_words(vocabulary) if converts else ())
            words.update(*map(self._spellings, document.contents.texts[:_TEXTS_SPELLED]))
            if value.is_ending or value.kind == "phone":
                digits = str(value.readings[0])[-4:]
                words.update(word for word in vocabulary if word.endswith(digits))
            if words:
                texts = dict.fromkeys(
                    t for word in sorted(words) for t in document.texts_with(word)
                )
                found = self._in_cells(cell for text in texts for cell in text.with_any(words))
                yield from (match for match in found if match.likeness != "scaled")

    def anywhere(self, documents: Sequence[Document]) -> Iterator[Fact]:
        """Find it in fields or in sentences."""
        with_fields = [document for document in documents if not document.is_text]
        searches = [self.in_fields(with_fields), self.converted(with_fields)] if with_fields else []
        found = chain(*searches, self.in_prose(documents))
        return (fact for fact, likeness in found if likeness in ("same", "converted", "scaled"))

    def _in_cells(self, cells: Iterable[Cell]) -> Iterator[Match]:
        value = self._value
        for cell in cells:
            is_found = False
            for theirs in cell.values:
                fact = Fact(theirs, cell)
                if likeness := likeness_of(value, fact, self._evidence):
                    is_found = True
                    yield Match(fact, likeness)
            if value.kind == "id" and not is_found and _spells(cell.words, value.readings[0]):
                yield Match(Fact(Value("id", 0, len(str(cell.raw)), value.readings), cell), "same")

    def _moments(self, documents: Sequence[Document]) -> Iterable[Fact]:
        value = self._value
        if documents is not self._evidence.results:
            return (fact for document in documents for fact in document.moments)
        moments = self._evidence.moments
        if value.zones or (value.kind == "date" and value.readings[0].day is None):
            return moments[value.kind]
        if value.kind == "time":
            return (fact for at in value.readings for fact in moments.get(("time", at), ()))
        days = dict.fromkeys([*(day.day for day in value.readings), None])
        return (fact for day in days for fact in moments.get(("day", day), ()))

    @lazy
    def _numbers(self) -> list[float]:
        """Those that a cell may hold as a number, whatever its sign."""
        first = self._value.readings[0]
        if self._value.kind == "id" and first.isdigit() and len(first) <= 30:
            return [int(first)]
        return list(map(abs, self._value.readings)) if self._value.kind in NUMERIC else []

    @lazy
    def _words(self) -> frozenset[str]:
        """A cell that holds the value in digits has one of these words."""
        value, first = self._value, self._value.readings[0]
        words: set[str] = set()
        if value.kind in NUMERIC:
            words.update(*(_digits_of(int(number)) for number in self._numbers))
            words.update(_FRACTION_WORDS if first * 24 % 1 == 0 != first % 1 else ())
            words.update([_SPELLED[first]] if first in _SPELLED else ())
            if (
                first >= 10**4 and value.step == 1
            ):  # an id or a phone number, in groups or with zeros
                digits = str(int(first))
                words.update([f"0{digits}", digits[-8:], digits[-7:]])
        elif value.kind == "date":
            words.update(*(_digits_of(day.day) for day in value.readings if day.day))
        elif value.kind == "time":
            hours = {minutes // 60 for minutes in value.readings}
            hours |= {hour % 12 or 12 for hour in hours} | {(max(hours) + 1) % 12, 24}
            words.update(*map(_digits_of, hours), [f"{first % 60:02}"] if value.zones else ())
        elif parts := WORD.findall(first.lower()):
            # The data may group the digits of a code in other ways than the reply does.
            longest = max(
                parts, key=lambda part: (value.kind == "id" and part.isdigit(), len(part))
            )
            is_grouped = value.kind == "phone" or value.end - value.start > len(first) + 1
            ends = range(1, 10) if is_grouped or len(longest) > 6 or parts[2:] else ()
            words.update([longest], (longest[-n:] for n in ends), (longest[:n] for n in ends))
        return frozenset(words)

    @lazy
    def _ranges(self) -> list[tuple[float, float]]:
        """Where a number may lie that is this one, rounded or in another unit."""
        value = self._value
        if value.kind not in NUMERIC or abs(value.readings[0]) > LARGEST:
            return []
        unit, slack, ranges = value.unit or MONEY, value.tolerance, []
        if unit.dimension == "money":
            others = [MONEY, CENTS] if value.unit else [CENTS]
            others += [MICROS, Unit("money", 0.001)] if self._evidence.has_minor_units else []
        else:
            others = [Unit("percent", 100), Unit("percent", 0.01)] if unit is PERCENT else []
            others += units_of(unit.dimension)
        for number in value.readings:
            for other in dict.fromkeys([unit._replace(currencies=frozenset()), *others]):
                low, high = unit.convert(number - slack, other), unit.convert(number + slack, other)
                low, high = (
                    (0, max(-low, high)) if low < 0 < high else sorted((abs(low), abs(high)))
                )
                ranges.append((low * (1 - EXACT), high * (1 + EXACT)))
        return ranges

    @lazy
    def _range_words(self) -> frozenset[str]:
        narrow = [(low, high) for low, high in self._ranges if high - low <= _WIDEST_RANGE]
        numbers = {n for low, high in narrow for n in range(int(low), int(high) + 1)}
        return frozenset().union(*map(_digits_of, numbers))

    def _near_words(self, vocabulary: Set[str]) -> set[str]:
        """The words of a vocabulary with which a number in one of the ranges may be written."""
        words = set(filter(vocabulary.__contains__, self._range_words))
        for low, high in self._ranges:
            if high - low > _WIDEST_RANGE:
                heads = {str(int(end))[: len(str(int(end))) % 3 or 3] for end in (low, high)}
                digits = (word for word in vocabulary if word[0] <= "9" and len(word) < 30)
                is_rough = self._value.tolerance > 1
                words.update(
                    w for w in digits if low <= int(w) <= high or (is_rough and w in heads)
                )
        return words

    def _spellings(self, text: Text) -> Set[str]:
        """The words of a text that may say the value without its digits."""
        value = self._value
        if value.kind == "date":
            if value.readings[0].day:
                return text.day_words | text.ordinal_words
            return text.day_words | text.month_words
        if value.kind == "time":
            return text.number_words.keys() | text.day_words
        if value.kind not in NUMERIC or not (known := text.number_words):
            return set()
        number = abs(value.readings[0])
        if value.unit and value.unit.dimension == "duration":
            return known.keys()
        if number <= 20:
            return {word for word, its in known.items() if its == int(number)}
        return {word for word, its in known.items() if its >= 10 or len(known) > 2}


def _digits_of(number: int) -> tuple[str, ...]:
    """Its digits, and the group of them that would be written before a separator or a scale."""
    digits = str(number)
    if len(digits) <= 3:
        return digits, digits.zfill(2)
    if not digits.endswith("00"):
        return digits, digits[-3:]
    return digits, digits[: len(digits) % 3 or 3], digits[:-4] or digits


def _spells(words: list[str], key: str) -> bool:
    """Whether the data has an id with spaces, or within something longer: "LH 400", "v2.1-b"."""
    key = key.replace(".", "")
    for start, word in enumerate(words):
        joined = word
        for following in words[start + 1 : start + 40] if key.startswith(word) else ():
            if len(joined) >= len(key):
                break
            joined += following
        if joined == key:
            return True
    return False


def places_of(text: str, documents: Sequence[Document], evidence: Evidence) -> Iterator[Cell]:
    """The cells that hold a bare text: one value in any spelling, or else these very words."""
    folded = Folded(text)
    words = WORD.findall(folded.lower)
    values = read_values(folded.cased, words, DEFAULT, evidence.today)
    values = [value for value in values if not value.is_spelled]
    rest = folded.lower[: values[0].start] + folded.lower[values[-1].end :] if values else ""
    if values and not WORD.search(rest) and [v.kind for v in values[1:]] in ([], ["time"]):
        queries = (Query(value, evidence) for value in values)
        found = (
            chain(query.in_fields(documents), query.in_prose(documents, converts=False))
            for query in queries
        )
        cells = [[m.fact.cell for m in matches if m.likeness == "same"] for matches in found]
        yield from cells[0] if all(cells) else ()
        return
    phrase = f" {' '.join(words)} "
    for document in documents if words else ():
        labels = [cell for label in document.labels_with(words) for cell in document.labels[label]]
        for cell in (*labels, *document.sentences_with(words)):
            if phrase in f" {' '.join(cell.words)} ":
                yield cell
