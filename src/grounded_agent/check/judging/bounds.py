"""Values that are limits: "less than €100", "by Friday"."""

from collections.abc import Iterable, Iterator

from grounded_agent.check.evidence import Cell, Fact
from grounded_agent.check.judging.quantities import in_unit_of
from grounded_agent.check.language import Cue
from grounded_agent.check.reading.sentence import Sentence
from grounded_agent.check.reading.value import NUMERIC, Value


class Bound:
    def __init__(self, value: Value, start: int, is_upper: bool) -> None:
        self._value, self.start, self._is_upper = value, start, is_upper

    def holds_for(self, cells: Iterable[Cell]) -> Iterator[tuple[Fact, bool]]:
        """Each value in these cells that can be compared with the limit, and whether it keeps it."""
        for cell in cells:
            for fact in (Fact(value, cell) for value in cell.entry.values):
                for ours, theirs in self._pairs(fact):
                    yield fact, theirs <= ours if self._is_upper else theirs >= ours

    def is_near(self, fact: Fact) -> bool:
        """Anything is "under a million", so a limit that nobody asked for has to be close."""
        if self._value.kind not in NUMERIC:
            return False
        return any(abs(ours - theirs) <= max(abs(ours), abs(theirs)) / 2 for ours, theirs in self._pairs(fact))

    def _pairs(self, fact: Fact) -> Iterator[tuple[float, float]]:
        ours, theirs = self._value.readings[0], fact.value.readings[0]
        if self._value.kind in NUMERIC and fact.value.kind in NUMERIC:
            yield from [(ours, number) for number, _ in in_unit_of(self._value, fact)][:1]
        elif self._value.kind == fact.value.kind == "time":
            yield ours, theirs
        elif self._value.kind == fact.value.kind == "date" and ours.month and theirs.day and theirs.month:
            years = (ours.year or theirs.year or 0) - (theirs.year or ours.year or 0)
            yield years * 400 + ours.month * 32 + (ours.day or 0), theirs.month * 32 + theirs.day


def bound_of(value: Value, sentence: Sentence) -> Bound | None:
    starts = {cue: sentence.leads(cue, value.start) for cue in (Cue.BELOW, Cue.ABOVE)}
    found = [(start, cue) for cue, start in starts.items() if start is not None]
    if not found:
        is_plus = value.kind == "number" and sentence.text[value.end : value.end + 1] == "+"
        return Bound(value, value.start, False) if is_plus else None
    start, cue = min(found, key=lambda pair: pair[0])  # "no more than" holds "more than"
    if sentence.text.startswith("by", start) and value.kind in NUMERIC:  # "it fell by 5"
        return None
    return Bound(value, start, cue is Cue.BELOW)
