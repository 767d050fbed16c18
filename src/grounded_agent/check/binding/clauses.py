"""Cutting a sentence into clauses, and giving each the subject that its names make."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from grounded_agent.check.binding.subjects import ANY_RECORD, Mention, Referent, Subject
from grounded_agent.check.evidence import Record
from grounded_agent.check.language import Cue
from grounded_agent.check.reading.sentence import Sentence, Span
from grounded_agent.check.reading.value import Value

_MARK = re.compile(r"[,;()|—。、+=]|[.!?](?= )|(?<= )[-/](?= )")
_MOST_VALUES = 16  # in a clause, which keeps the work on a long row of numbers linear
_ENDS_THOUGHT = ";|.!?。"


@dataclass(slots=True, eq=False)
class Clause:
    sentence: Sentence
    start: int
    end: int
    thought: int
    """Where the run of clauses begins that no "but" or semicolon divides."""
    values: list[Value] = field(default_factory=list)
    times: tuple[int, ...] = ()
    """Where its times start, and such words for them as in "morning train"."""
    named: Subject = ANY_RECORD
    """The records that its names and ids pick, or those of the text before it."""
    subject: Subject = ANY_RECORD
    """The same, narrowed by its dates and times."""
    hints: list[Referent] = field(default_factory=list)
    """Records that ordinary words may refer to. They can widen the subject, and never narrow it."""
    own: list[Mention] = field(default_factory=list)
    """The names and ids in it."""
    heading: "Clause | None" = None
    """Of its column, in a table."""

    def has(self, cue: Cue) -> bool:
        return self.sentence.has(cue, self.start, self.end)

    def is_named_by(self, value: Value) -> bool:
        """Whether this value is an id that picks the clause's records."""
        return any(mention.start == value.start for mention in self.own)

    @property
    def picks_by_time(self) -> bool:
        """As "the 07:15" and "the morning train" do, which need not be the subject before."""
        sentence = self.sentence
        if self.own or not self.times:
            return False
        return any(
            sentence.word_before(start) == "the"
            and sentence.words_in(self.start, start)[-2:] != ["in", "the"]
            and not sentence.has(Cue.SAME, self.start, start)
            for start in self.times
        )

    @property
    def is_only_a_name(self) -> bool:
        """Whether it ends with its name, and so leaves what is said of that to the next clause."""
        since = self.own[-1].end if self.own else self.start
        is_short = len(self.sentence.between(since, self.end)) < 3
        return is_short and not self.sentence.has(Cue.COPULA, since, self.end)

    @property
    def turns_away(self) -> bool:
        """From the subject before it: "and the cheapest is", "plus €5 for shipping"."""
        adds = self.sentence.has(Cue.SUM, self.start, self.start + 8) and len(self.values) == 1
        return self.has(Cue.OTHER) or (adds and self.sentence.text[self.start] not in "+=")

    @property
    def asserts(self) -> bool:
        sentence = self.sentence
        return not (sentence.asks or sentence.has(Cue.UNSURE, self.thought, self.end))

    def rules_out(self, record: Record) -> bool:
        if not self.subject.rules_out(record):
            return False
        # "The Zephyr is €39, and the red one €59."
        return not any(
            hint.reaches(record) and any(named.clashes(hint) for named in self.subject)
            for hint in self.hints
        )


class Clauses:
    def __init__(self, sentence: Sentence, whole: Sequence[Span], values: Sequence[Value]) -> None:
        """No clause ends within one of the spans in `whole`."""
        cuts = {mark.start(): mark[0] in _ENDS_THOUGHT for mark in _MARK.finditer(sentence.text)}
        for cue in (Cue.JOIN, Cue.CONTRAST):
            for start, _ in sentence.cues.get(cue, ()):
                cuts[start] = cue is Cue.CONTRAST
        if len(sentence.values) > 2:  # "from 41 in 1950 to 73 in 2021"
            firsts = [start for start, _ in sentence.cues.get(Cue.RANGE, ())]
            following = {value.start - 1 for value in sentence.values}
            cuts |= {a: False for a in firsts if sentence.text.find(" ", a) in following}
        cuts |= {value.start: False for value in values[_MOST_VALUES::_MOST_VALUES]}
        inside = set(chain.from_iterable(range(start + 1, end) for start, end in whole))
        self._starts = sorted({0, *cuts} - inside)
        self.all: list[Clause] = []
        thought = 0
        for start, end in zip(self._starts, [*self._starts[1:], len(sentence.text)], strict=True):
            thought = start if cuts.get(start) else thought
            self.all.append(Clause(sentence, start, end, thought))
        for value in values:
            self.at(value.start).values.append(value)
            if value.kind == "time":
                self.at(value.start).times += (value.start,)
        for start, end in sentence.cues.get(Cue.TIME_OF_DAY, ()):
            if sentence.nouns_after(end):
                self.at(start).times += (start,)

    def at(self, position: int) -> Clause:
        return self.all[self.index(position)]

    def index(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1

    def subjects(self, mentions: Sequence[Mention], inherited: Subject) -> list[Subject]:
        """One for each clause.

        A clause with values speaks of the names in it, or else of the subject before it. Names
        that stand alone, as in "Zephyr (€39)" and "Zephyr and Nimbus cost", join the next values.
        """
        if not mentions and not inherited:
            return [inherited] * len(self.all)
        named: list[list[Referent]] = [[] for _ in self.all]
        for mention in mentions:
            named[self.index(mention.start)].append(mention.referent)
        own = {mention.start for mention in mentions}
        stated = [[v for v in clause.values if v.start not in own] for clause in self.all]
        first_name = min(own, default=0)
        leading = {v.kind for values in stated for v in values if v.start < first_name}

        subjects: list[Subject] = []
        waiting: list[Referent] = []
        subject = inherited
        for at, clause in enumerate(self.all):
            if not named[at] and ((at and clause.turns_away) or clause.picks_by_time):
                subject, waiting = ANY_RECORD, []
            waiting += named[at]
            if not stated[at]:
                subjects.append(subject.with_named(waiting))
                if clause.own and not clause.is_only_a_name:
                    subject, waiting = subjects[-1], []
                continue
            after, is_claimed = _alone_after(at, named, stated)
            is_gloss = after and clause.sentence.text[self.all[at + 1].start] == "("
            if (
                is_claimed
                and not is_gloss
                and leading.isdisjoint(value.kind for value in stated[at])
            ):
                after = []
            before = subject.with_named(waiting)
            if not after:
                subjects.append(before)
            elif waiting or not before:
                subjects.append(subject.with_named(waiting + after))
            else:  # "..., and for €59, you get the Nimbus"
                subjects.append(ANY_RECORD.with_named([*before, *after]))
            subject, waiting = before, []
        self._share(
            subjects, mentions, inherited, [at for at, values in enumerate(stated) if values]
        )
        return subjects

    def _share(
        self,
        subjects: list[Subject],
        mentions: Sequence[Mention],
        inherited: Subject,
        places: list[int],
    ) -> None:
        """For clauses that are about several names: "both", "vs.", "respectively"."""
        sentence = self.all[0].sentence
        shared = [self.index(start) for start, _ in sentence.cues.get(Cue.ALL, ())]
        for start, _ in sentence.cues.get(Cue.VERSUS, ()):
            shared += [self.index(start) - 1, self.index(start)]
        for at in shared:
            if at > 0 and not self.all[at].own:
                subjects[at] = inherited.with_named([mention.referent for mention in mentions])
        if sentence.has(Cue.IN_TURN) and len(places) == len(mentions):
            for at, mention in zip(places, mentions, strict=True):
                subjects[at] = inherited.with_named([mention.referent])


def _alone_after(
    at: int, named: list[list[Referent]], stated: list[list[Value]]
) -> tuple[list[Referent], bool]:
    """The names between this clause and the next with values, and whether there is such a one."""
    alone: list[Referent] = []
    for later in range(at + 1, len(named)):
        if stated[later]:
            return alone, not named[later]
        alone += named[later]
    return alone, False
