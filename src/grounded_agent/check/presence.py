"""Whether a bare value is anywhere in the evidence, with no sentence around it."""

from collections.abc import Iterable, Iterator

from grounded_agent.check.evidence import Cell, Evidence
from grounded_agent.check.evidence.index import Index
from grounded_agent.check.language import ENGLISH
from grounded_agent.check.matching import matches
from grounded_agent.check.reading.passages import Passage
from grounded_agent.check.reading.sentence import Sentence


def places_of(text: str, indexes: Iterable[Index], evidence: Evidence) -> Iterator[Cell]:
    """The cells that hold it: one value in any spelling, or else these very words."""
    sentence = Sentence(Passage(0, text, "more", 0, 0), ENGLISH, evidence.today, detects=False)
    values = [value for value in sentence.values if not value.spelled]
    explained = {at for value in values for at in sentence.between(value.start, value.end)}
    # "2027-03-08T14:30:00Z" is two values, and a letter between them.
    rest = [word for at, word in enumerate(sentence.words) if at not in explained]
    indexes = list(indexes)
    if values and (not rest or (len(values) == 2 and values[1].kind == "time")):
        found = [
            [f.cell for i in indexes for f, like in matches(value, sentence, i) if like == "same"]
            for value in values
        ]
        yield from found[0] if all(found) else ()
    elif sentence.words:
        for index in indexes:
            yield from (cell for entry in index.with_phrase(sentence.words) for cell in entry.cells)
