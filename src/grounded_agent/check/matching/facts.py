"""Finding the facts that have a claim's value, by its kind."""

import re
from collections.abc import Callable, Iterator

from grounded_agent.check.evidence import Fact
from grounded_agent.check.evidence.index import Index, keys_of
from grounded_agent.check.language import ENGLISH, UNKNOWN, Cue
from grounded_agent.check.matching.quantities import Likeness, converted, with_same_digits
from grounded_agent.check.reading.dates import nearest_date
from grounded_agent.check.reading.sentence import Sentence
from grounded_agent.check.reading.times import MINUTES_IN_DAY
from grounded_agent.check.reading.value import NUMERIC, Day, Value

_DIGITS_OR_LETTERS = re.compile(r"\d+|[a-z]+")
_BEFORE_AN_HOUR = ("at", "from", "to", "until", "by", "between", "and")
_MASKS = ("***", "•", "...", "…", "xxx", "XXX")


def matches(claim: Value, sentence: Sentence, index: Index) -> Iterator[tuple[Fact, Likeness]]:
    """Those that are written the same way first."""
    if claim.kind in NUMERIC:
        yield from with_same_digits(claim, sentence, index)
    if find := _FINDERS.get(claim.kind):
        yield from ((fact, "same") for fact in find(claim, sentence, index))


def near_matches(claim: Value, sentence: Sentence, index: Index) -> Iterator[tuple[Fact, Likeness]]:
    """Those that take a change of unit, or rounding."""
    return converted(claim, sentence, index) if claim.kind in NUMERIC else iter(())


def _exact(claim: Value, sentence: Sentence, index: Index) -> Iterator[Fact]:
    for key in keys_of(claim):
        yield from index.facts(key)


def _scan(index: Index, kind: str, fits: Callable[[Value], bool]) -> Iterator[Fact]:
    for value, entry in index.of_kind(kind):
        if fits(value):
            yield from (Fact(value, cell) for cell in entry.cells)


def _dates(claim: Value, sentence: Sentence, index: Index) -> Iterator[Fact]:
    def fits(value: Value) -> bool:
        return any(ours.agrees(theirs) for ours in claim.readings for theirs in value.readings)

    if claim.readings[0].day is None:
        yield from _scan(index, "date", fits)
        return
    yield from (fact for fact in _exact(claim, sentence, index) if fits(fact.value))
    # A text may give only the weekday of a date that is near, and so may the user.
    day = nearest_date(claim.readings[0], sentence.today)
    if day and sentence.today and 0 <= (day - sentence.today).days <= 14:
        is_in_words = not any(map(str.isdigit, sentence.text[claim.start : claim.end]))
        for fact in index.facts(("day", None)):
            is_asked = fact.cell.record.document.origin == "user"
            if (is_asked or is_in_words) and fact.value.readings == (Day(weekday=day.weekday()),):
                yield fact


def _times(claim: Value, sentence: Sentence, index: Index) -> Iterator[Fact]:
    for fact in _exact(claim, sentence, index):
        if not (claim.zones and fact.value.zones):
            yield fact
    if ours := _in_utc(claim):
        yield from _scan(index, "time", lambda value: not ours.isdisjoint(_in_utc(value)))


def _in_utc(time: Value) -> set[float]:
    return {(m - 60 * hours) % MINUTES_IN_DAY for m in time.readings for hours in time.zones}


def _phones(claim: Value, sentence: Sentence, index: Index) -> Iterator[Fact]:
    """One of the two may lack the country code, or have a zero in its place."""
    ours = claim.readings[0].lstrip("0")
    code_length = 3 if sentence.text[claim.start] == "+" else 1
    for fact in _exact(claim, sentence, index):
        theirs = str(fact.value.readings[0]).lstrip("0")
        if theirs.endswith(ours) or (
            ours.endswith(theirs) and len(ours) <= len(theirs) + code_length
        ):
            yield fact
    yield from index.facts(claim.readings[0])  # an id in groups of digits


def _ids(claim: Value, sentence: Sentence, index: Index) -> Iterator[Fact]:
    key = claim.readings[0]
    found = [
        *index.facts(key),
        *(index.facts(int(key)) if key[:31].isdigit() and len(key) <= 30 else ()),
    ]
    yield from found
    # The data may have it with spaces, or within something longer: "LH 400", "v2.1-beta".
    for words in (
        ()
        if found
        else (sentence.words_in(claim.start, claim.end), _DIGITS_OR_LETTERS.findall(key))
    ):
        for entry in index.with_phrase(words):
            whole = Value("id", 0, len(entry.folded.lower) if entry.folded else 0, (key,))
            yield from (Fact(whole, cell) for cell in entry.cells)


def _as_part(claim: Value, sentence: Sentence, index: Index) -> Iterator[Fact]:
    """A bare number that is the end of a longer one, an hour, or the day of a date."""
    number, digits = claim.readings[0], sentence.text[claim.start : claim.end]
    if not isinstance(number, int) or number < 0:
        return
    is_masked = sentence.passage.text[: claim.start].rstrip(" -").endswith(_MASKS)
    if is_masked or sentence.has(Cue.ENDING, claim.start - 25, claim.start):
        for kind in ("number", "id", "phone"):
            yield from _scan(index, kind, lambda value: str(value.readings[0]).endswith(digits))
    if number <= 59 and sentence.language is UNKNOWN:  # whose months and clock we cannot read
        yield from _scan(index, "time", lambda value: number in divmod(value.readings[0], 60))
    if number <= 31 and (sentence.language is UNKNOWN or not sentence.nouns_after(claim.end)):
        is_foreign = sentence.language is not ENGLISH
        if is_foreign or sentence.word_before(claim.start) in _BEFORE_AN_HOUR:
            for hour in (number, number + 12):
                yield from index.facts(("time", hour * 60))
        if is_foreign or claim.is_ordinal:
            yield from index.facts(("day", number))


_FINDERS: dict[str, Callable[[Value, Sentence, Index], Iterator[Fact]]] = {
    "number": _as_part,
    "date": _dates,
    "time": _times,
    "phone": _phones,
    "id": _ids,
    "url": _exact,
    "email": _exact,
}
