"""Finding the facts that are the same value as a claim, whichever record they are on."""

import re
from collections.abc import Callable, Iterator

from grounded_agent.check.evidence import Fact
from grounded_agent.check.evidence.index import Index, keys_of
from grounded_agent.check.judging.quantities import Likeness, numeric_matches
from grounded_agent.check.language import ENGLISH, Cue
from grounded_agent.check.reading.sentence import Sentence
from grounded_agent.check.reading.times import MINUTES_IN_DAY
from grounded_agent.check.reading.value import NUMERIC, Day, Value
from grounded_agent.check.reading.dates import nearest_date

_DIGITS_AND_LETTERS = re.compile(r"\d+|[a-z]+")


def matches(claim: Value, sentence: Sentence, index: Index) -> Iterator[tuple[Fact, Likeness]]:
    if claim.kind in NUMERIC:
        yield from numeric_matches(claim, sentence, index)
    if claim.kind == "number":
        facts = _as_part(claim, sentence, index)
    else:
        facts = _FINDERS.get(claim.kind, _nothing)(claim, sentence, index)
    for fact in facts:
        yield fact, "same"


def _nothing(claim: Value, sentence: Sentence, index: Index) -> Iterator[Fact]:
    return iter(())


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
    # The text may give only the weekday of a date that is near.
    day = nearest_date(claim.readings[0], sentence.today)
    if day and sentence.today and 0 <= (day - sentence.today).days <= 14:
        for fact in index.facts(("day", None)):
            is_ours = fact.cell.record.document.origin == "user" or not any(map(str.isdigit, sentence.text[claim.start : claim.end]))
            if is_ours and fact.value.readings == (Day(weekday=day.weekday()),):
                yield fact


def _times(claim: Value, sentence: Sentence, index: Index) -> Iterator[Fact]:
    for fact in _exact(claim, sentence, index):
        if not (claim.zones and fact.value.zones):
            yield fact
    if claim.zones:
        ours = _in_utc(claim)
        yield from _scan(index, "time", lambda value: not ours.isdisjoint(_in_utc(value)))


def _in_utc(time: Value) -> set[float]:
    return {(m - 60 * hours) % MINUTES_IN_DAY for m in time.readings for hours in time.zones}


def _phones(claim: Value, sentence: Sentence, index: Index) -> Iterator[Fact]:
    """One of the two may lack the country code, or have a zero in its place."""
    ours = claim.readings[0].lstrip("0")
    for fact in _exact(claim, sentence, index):
        theirs = str(fact.value.readings[0]).lstrip("0")
        if ours.endswith(theirs) or theirs.endswith(ours):
            is_abroad = sentence.text[claim.start] == "+"
            if len(ours) - len(theirs) <= (3 if is_abroad else 1):
                yield fact
    yield from index.facts(claim.readings[0])


def _ids(claim: Value, sentence: Sentence, index: Index) -> Iterator[Fact]:
    key = claim.readings[0]
    yield from index.facts(key)
    if key.isdigit() and len(key) <= 30:
        yield from index.facts(int(key))
    # The data may have it with spaces, or within something longer: "LH 400", "v2.1-beta".
    written = sentence.words[slice(*_bounds(sentence, claim))]
    for words in (written, _DIGITS_AND_LETTERS.findall(key)):
        for entry in index.with_phrase(words):
            whole = Value("id", 0, len(entry.folded.lower) if entry.folded else 0, (key,))
            yield from (Fact(whole, cell) for cell in entry.cells)


def _bounds(sentence: Sentence, claim: Value) -> tuple[int, int]:
    words = sentence.between(claim.start, claim.end)
    return words.start, words.stop


def _as_part(claim: Value, sentence: Sentence, index: Index) -> Iterator[Fact]:
    """A bare number that is the end of a card's, an hour, a day, or the digits in a name."""
    number, digits = claim.readings[0], sentence.text[claim.start : claim.end]
    if not isinstance(number, int) or number < 0:
        return
    if sentence.has(Cue.ENDING, max(0, claim.start - 25), claim.start) or sentence.passage.text[
        : claim.start
    ].rstrip(" -").endswith(("*", "•", "...", "…")):
        for kind in ("number", "id", "phone"):
            yield from _scan(index, kind, lambda value: str(value.readings[0]).endswith(digits))
    if number > 31:
        return
    before = sentence.word_before(claim.start)
    is_foreign = sentence.language is not ENGLISH
    if not sentence.nouns_after(claim.end) or not sentence.language.code:
        if is_foreign or before in ("at", "from", "to", "until", "by", "between", "and"):
            for hour in (number, number + 12):
                yield from index.facts(("time", hour * 60))
        if is_foreign or claim.faint:
            yield from index.facts(("day", number))


_FINDERS = {
    "date": _dates,
    "time": _times,
    "phone": _phones,
    "id": _ids,
    "url": _exact,
    "email": _exact,
}
