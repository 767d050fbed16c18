"""What a sentence takes over from the text before it."""

from typing import NamedTuple

from grounded_agent.check.evidence import Evidence
from grounded_agent.check.languages import Cue
from grounded_agent.check.parse.clauses import Clause
from grounded_agent.check.parse.sentence import Sentence
from grounded_agent.check.subjects import ANY_RECORD, Referent, Subject
from grounded_agent.check.text.split import Outline

_LONGEST_LABEL = 40


class Topic(NamedTuple):
    names: Subject = ANY_RECORD
    moments: Subject = ANY_RECORD
    """Dates and times, which pick records too, but only for the lines under them."""
    hints: tuple[Referent, ...] = ()
    cues: int = 0
    """What a heading or a lead-in announces: "Your savings:"."""
    guessed: frozenset[Referent] = frozenset()
    """Those of the names that nothing in this sentence refers back to."""


class Column(NamedTuple):
    heading: Clause
    subject: Subject
    """The records that its heading names, if the table compares several."""


class Context:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._outline: Outline[Topic] = Outline()
        self._last: tuple[Sentence, Topic] | None = None
        self._line = 0, "line"
        self._after_gap = False
        self.columns: dict[int, Column] = {}
        self.is_among_names = False
        """The list item or row before began with a name from the data."""

    def skip_blank(self) -> None:
        self._after_gap, self.columns = True, {}

    def topic_for(self, sentence: Sentence) -> Topic:
        passage = sentence.passage
        above = self._outline.above(passage) or Topic()
        if passage.form == "row":
            return above
        self.columns = {}
        if self._last is None:
            return above
        last, topic = self._last
        turns = sentence.cues & Cue.OTHER and not sentence.opens_with(Cue.PRONOUN)
        if passage.form == "line" and last.text.rstrip().endswith(":") and not turns:
            return topic
        if turns or not self._goes_on(sentence, last):
            return Topic(cues=above.cues) if sentence.cues & Cue.OTHER else above
        is_tied = passage.form == "more" or sentence.opens_with(Cue.PRONOUN)
        is_tied = is_tied or self._names_a_field(sentence)
        guessed = frozenset(() if is_tied else topic.names).difference(above.names)
        moments = topic.moments if passage.form == "item" else above.moments
        return Topic(topic.names, moments, topic.hints, above.cues, guessed)

    def _names_a_field(self, sentence: Sentence) -> bool:
        label = sentence.content(0, sentence.text.find(":")) if is_a_field(sentence) else []
        return not self._evidence.key_stems.isdisjoint(label)

    def _goes_on(self, sentence: Sentence, last: Sentence) -> bool:
        """Whether it is still about the subject of the passage just before."""
        passage = sentence.passage
        if passage.form in ("heading", "json") or last.passage.form in ("heading", "row"):
            return False
        if passage.form == "more":
            return True
        if self._line != (passage.depth, passage.form):
            return False
        if passage.form == "line":
            return sentence.opens_with(Cue.PRONOUN) or not self._after_gap
        return is_a_field(sentence) and not (passage.is_numbered or self._after_gap)

    def remember(self, sentence: Sentence, topic: Topic, *, begins_with_name: bool) -> None:
        passage = sentence.passage
        if passage.form != "more":
            self._line = passage.depth, passage.form
        if passage.form in ("item", "row") and (begins_with_name or not passage.depth):
            self.is_among_names = begins_with_name
        # A paragraph lends its subject to a list only if it leads into it.
        leads_in = self._line[1] != "line" or not sentence.text.rstrip().endswith((".", "!", "?"))
        self._outline.note(topic if leads_in else Topic())
        self._last, self._after_gap = (sentence, topic), False


def is_a_field(sentence: Sentence) -> bool:
    """Whether it is a line such as "Fee: €12"."""
    colon = sentence.text.find(":")
    has_a_value = any(value.start < colon for value in sentence.values[:1])
    return 0 < colon < _LONGEST_LABEL and not (has_a_value or sentence.cues & Cue.SUM)


def column_of(clause: Clause) -> int:
    return clause.sentence.text.count("|", 0, clause.start + 1)
