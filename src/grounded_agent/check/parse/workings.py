"""Pairing each working of a sentence with the value that it explains."""

import re

from grounded_agent.check.expressions import Working
from grounded_agent.check.languages import Cue
from grounded_agent.check.parse.sentence import Sentence
from grounded_agent.check.text.words import unit_names
from grounded_agent.check.values import DAY, MONTH, NUMERIC, Unit, Value

_NUMBER_WITH_LETTERS = re.compile(r"(\d{1,15}(?:\.(\d{1,9}))?)[a-z]{1,2}")
_WORDS_BETWEEN = 3
_HEDGES = Cue.ABOUT | Cue.BELOW | Cue.ABOVE | Cue.THE | Cue.A
_LONG_PERIODS = {DAY._replace(size=7 * DAY.size), MONTH, MONTH._replace(size=12 * MONTH.size)}


def pair_workings(sentence: Sentence) -> tuple[dict[Value, Working], list[tuple[int, Working]]]:
    """Return the working of each value that has one, and the broken ones with their places."""
    paired: dict[Value, Working] = {}
    broken = []
    places = {sentence.folded.place_of(at) for at, _ in sentence.passage.workings}
    sentence.values = [_as_number(v, sentence) if v.start in places else v for v in sentence.values]
    values = [v for v in sentence.values if v.kind in NUMERIC or v.kind in ("date", "time")]
    for at, working in sentence.passage.workings:
        place = sentence.folded.place_of(at)
        if working.fault:
            broken.append((at, working))
        elif value := _value_at(place, values, sentence):
            paired[value] = working
        elif not sentence.text[place : place + 1].isalnum():  # "<<1 / 2>>half" has its result
            broken.append((at, working._replace(fault="has no value right after it")))
    return paired, broken


def periods_in(sentence: Sentence) -> frozenset[Unit]:
    """Return the units of time that a sentence names. A word such as "annual" stands for any."""
    units = map(unit_names(sentence.language).get, sentence.words)
    named = {unit for unit in units if unit and unit.dimension == "duration"}
    named |= {DAY} if sentence.cues & Cue.NIGHTS else set()
    days = (value.readings[0].day for value in sentence.values if value.kind == "date")
    named |= set() if all(days) else {MONTH}  # "in July"
    return frozenset(named | _LONG_PERIODS if sentence.cues & Cue.PERIOD else named)


def _as_number(value: Value, sentence: Sentence) -> Value:
    """Make a number of what looks like an id, as "44p" and "3x" do, since it has a working."""
    found = value.kind == "id" and _NUMBER_WITH_LETTERS.fullmatch(
        sentence.text, value.start, value.end
    )
    if not found:
        return value
    return Value(
        "number", value.start, value.end, (float(found[1]),), step=10 ** -len(found[2] or "")
    )


def _value_at(place: int, values: list[Value], sentence: Sentence) -> Value | None:
    """Return the value after this place, or else one that ends there."""
    for value in (value for value in values if value.end > place):
        start = min(part.start for part in (value, *value.parts))
        between = sentence.between(place, start)
        # "<<1 / 2>>half of €60" has its result in a word.
        is_its_own = (
            not sentence.has(Cue.PRODUCT, place, start) and "|" not in sentence.text[place:start]
        )
        is_after_a_value = any(other.end <= place <= other.end + 2 for other in values)
        if is_its_own and len(between) <= (0 if is_after_a_value else _WORDS_BETWEEN):
            is_next = not between or sentence.text[place].isalnum()
            if is_next or sentence.has(_HEDGES, place, start):
                return value
        break
    before = [value for value in values if value.end <= place][-1:]
    return before[0] if before and not sentence.text[before[0].end : place].strip(" (") else None
