"""What a sentence takes over from the text before it."""

from typing import NamedTuple

from grounded_agent.check.binding.clauses import Clause, Clauses
from grounded_agent.check.binding.subjects import ANY_RECORD, Referent, Subject
from grounded_agent.check.language import Cue
from grounded_agent.check.reading.outline import Outline
from grounded_agent.check.reading.sentence import Sentence

_LONGEST_LABEL = 40


class Topic(NamedTuple):
    names: Subject = ANY_RECORD
    moments: Subject = ANY_RECORD
    """Dates and times, which pick records too, but only for the lines under them."""
    hints: tuple[Referent, ...] = ()
    arithmetic: frozenset[Cue] = frozenset()
    """What a heading or a lead-in announces: "Your savings:"."""


class Context:
    def __init__(self) -> None:
        self._outline: Outline[Topic] = Outline()
        self._last: tuple[Sentence, Topic] | None = None
        self._line = 0, "line"
        self._after_gap = False
        self._header: dict[int, Clause] = {}
        self.among_names = False

    def skip_blank(self) -> None:
        self._after_gap, self._header = True, {}

    def topic_for(self, sentence: Sentence) -> Topic:
        passage = sentence.passage
        above = self._outline.above(passage) or Topic()
        if passage.form == "row":
            return above
        self._header = {}
        if self._last is None or not self._goes_on(sentence, self._last[0]):
            return Topic() if sentence.has(Cue.OTHER) else above
        last = self._last[1]
        moments = last.moments if passage.form == "item" else above.moments
        return Topic(last.names, moments, last.hints, above.arithmetic)

    def _goes_on(self, sentence: Sentence, last: Sentence) -> bool:
        """Whether it is still about the subject of the passage just before."""
        passage = sentence.passage
        if passage.form == "heading" or last.passage.form in ("heading", "row"):
            return False
        is_pronoun = bool(sentence.ends) and sentence.has(Cue.SAME, 0, sentence.ends[0])
        if sentence.has(Cue.OTHER) and not is_pronoun:
            return False
        if passage.form == "more":
            return True
        if self._line != (passage.depth, passage.form):
            return False
        if passage.form == "line":
            return is_pronoun or not self._after_gap
        is_field = 0 < sentence.text.find(":") < _LONGEST_LABEL and not sentence.has(Cue.SUM)
        return is_field and not (passage.is_numbered or self._after_gap)

    def add_heading(self, clause: Clause) -> None:
        """A column's heading names a field, or the record, if the table compares several."""
        if self._header:
            clause.heading = heading = self._header.get(_column(clause))
            if heading and heading.own and sum(bool(c.own) for c in self._header.values()) > 1:
                named = ANY_RECORD.with_named([mention.referent for mention in heading.own])
                clause.subject = clause.named = named

    def remember(self, clauses: Clauses, topic: Topic, *, begins_with_name: bool) -> None:
        sentence = clauses.all[0].sentence
        passage = sentence.passage
        if passage.form != "more":
            self._line = passage.depth, passage.form
        if passage.form == "row" and not self._header:
            self._header = {_column(clause): clause for clause in reversed(clauses.all)}
        if passage.form in ("item", "row") and (begins_with_name or not passage.depth):
            self.among_names = begins_with_name
        # A paragraph lends its subject to a list only if it leads into it.
        leads_in = self._line[1] != "line" or not sentence.text.rstrip().endswith((".", "!", "?"))
        self._outline.note(topic if leads_in else Topic())
        self._last, self._after_gap = (sentence, topic), False


def _column(clause: Clause) -> int:
    return clause.sentence.text.count("|", 0, clause.start + 1)
