"""What a sentence takes over from the text before it."""

from dataclasses import dataclass, field

from grounded_agent.check.judging.clauses import Clause
from grounded_agent.check.judging.subjects import Referent, Subject
from grounded_agent.check.language import Cue
from grounded_agent.check.reading.outline import Outline
from grounded_agent.check.reading.sentence import Sentence


@dataclass(frozen=True)
class Topic:
    names: Subject = field(default_factory=Subject)
    moments: Subject = field(default_factory=Subject)
    """Dates and times, which pick records too, but only for the lines under them."""
    hints: tuple[Referent, ...] = ()
    cues: frozenset[Cue] = frozenset()
    """The arithmetic that a heading or a lead-in announces."""


class Context:
    def __init__(self) -> None:
        self._outline: Outline[Topic] = Outline()
        self._last: tuple[Sentence, Topic] | None = None
        self._after_gap = False
        self._line = 0, "line"
        self.header: list[Clause] = []
        """The cells of a table's first row."""
        self.among_names = False
        """The last list item or row began with a name from the data."""

    def skip_blank(self) -> None:
        self._after_gap = True
        self.header = []

    def topic_for(self, sentence: Sentence) -> Topic:
        passage = sentence.passage
        above = self._outline.above(passage) or Topic()
        if passage.form != "row":
            self.header = []
        if self._last is None or not self._goes_on(sentence):
            return Topic() if sentence.has(Cue.OTHER) and passage.form != "row" else above
        last = self._last[1]
        moments = last.moments if passage.form == "item" else above.moments
        return Topic(last.names, moments, last.hints, above.cues)

    def _goes_on(self, sentence: Sentence) -> bool:
        """Whether it is still about the subject of the passage just before."""
        assert self._last
        passage, last = sentence.passage, self._last[0]
        if passage.form in ("heading", "row") or last.passage.form in ("heading", "row"):
            return False
        is_pronoun = sentence.has(Cue.SAME, 0, sentence.ends[0]) if sentence.ends else False
        if sentence.has(Cue.OTHER) and not is_pronoun:
            return False
        if passage.form == "more":
            return True
        if self._line != (passage.depth, passage.form):
            return False
        if passage.form == "line":
            return is_pronoun or not self._after_gap
        is_numbered = any(map(str.isdigit, passage.text[: passage.body]))
        return not (is_numbered or self._after_gap or sentence.has(Cue.SUM)) and 0 < sentence.text.find(":") < 40

    def remember(self, sentence: Sentence, topic: Topic) -> None:
        passage = sentence.passage
        if passage.form != "more":
            self._line = passage.depth, passage.form
        # A paragraph lends its subject to a list only if it leads into it.
        leads_in = self._line[1] != "line" or not sentence.text.rstrip().endswith((".", "!", "?"))
        self._outline.note(topic if leads_in else Topic())
        self._last, self._after_gap = (sentence, topic), False
