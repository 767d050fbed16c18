"""Binding a sentence: its names and ids, its clauses, and the subject of each clause."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from grounded_agent.check.binding.clauses import Clause, Clauses
from grounded_agent.check.binding.context import Context, Topic
from grounded_agent.check.binding.mentions import Finder, Mentions
from grounded_agent.check.binding.misfits import misfits
from grounded_agent.check.binding.subjects import ANY_RECORD, Mention
from grounded_agent.check.evidence import Cell, Evidence, Record
from grounded_agent.check.language import ARITHMETIC, Cue
from grounded_agent.check.language.keys import read_key
from grounded_agent.check.language.stems import stem
from grounded_agent.check.matching import matches
from grounded_agent.check.reading.sentence import Sentence
from grounded_agent.check.reading.stated import stated_values
from grounded_agent.check.reading.value import Value

_HINTS_KEPT, _RECORDS_KEPT, _FEW = 20, 24, 6
_LETTERS_BEFORE = re.compile(r"\b([A-Z]{1,4}) $")


@dataclass
class Bound:
    sentence: Sentence
    mentions: Mentions
    values: list[Value]
    clauses: Clauses
    inherited: Topic
    anchors: list[Mention]
    """The names and ids that pick records."""
    misfits: set[Mention]
    """Those that stand on another record than the rest."""
    among_names: bool
    """The list item or row before this one began with a name from the data."""
    moments: list[Mention] = field(default_factory=list)
    """The dates and times that have held so far."""

    @property
    def arithmetic(self) -> frozenset[Cue]:
        return self.inherited.arithmetic | set(filter(self.sentence.cues.get, ARITHMETIC))


class Binder:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._finder = Finder(evidence)
        self.context = Context()
        self.named_records: list[Record] = []
        """Those that the reply has singled out, the latest first."""

    def bind(self, sentence: Sentence) -> Bound:
        sentence.values = [self._as_spaced_id(v, sentence) or v for v in sentence.values]
        found = self._finder.find(sentence)
        spans = [(mention.start, mention.end) for mention in found.names + found.misnumbered]
        values = stated_values(sentence, outside=spans)
        spans += [(value.start, value.end) for value in values]
        sentence.mute(spans)
        inherited = self.context.topic_for(sentence)
        clauses = Clauses(sentence, spans, values)
        anchors = sorted([*found.names, *self._ids(sentence, values)], key=lambda m: m.start)
        odd = set(misfits(anchors, clauses, inherited.names, self._evidence))
        fitting = [anchor for anchor in anchors if anchor not in odd]
        for anchor in fitting:
            clauses.at(anchor.start).own.append(anchor)
        subjects = clauses.subjects(fitting, inherited.names)
        for clause, subject in zip(clauses.all, subjects, strict=True):
            clause.subject = clause.named = subject
            self._add_hints(clause, found, inherited)
            self.context.add_heading(clause)
        singled_out = (a.referent.cells for a in fitting if len(a.referent.cells) <= _FEW)
        records = [cell.record for cells in singled_out for cell in cells]
        self.named_records = list(dict.fromkeys(records + self.named_records))[:_RECORDS_KEPT]
        among_names = self.context.among_names
        return Bound(sentence, found, values, clauses, inherited, anchors, odd, among_names)

    def _as_spaced_id(self, value: Value, sentence: Sentence) -> Value | None:
        """As "LK 412" is, where the data has LK412."""
        if value.kind != "number":
            return None
        letters = _LETTERS_BEFORE.search(sentence.cased, max(0, value.start - 5), value.start)
        if not letters:
            return None
        key = letters[1].lower() + sentence.text[value.start : value.end]
        is_known = any(self._evidence.data.facts(key))
        return Value("id", letters.start(), value.end, (key,)) if is_known else None

    def _add_hints(self, clause: Clause, found: Mentions, inherited: Topic) -> None:
        hints = [*inherited.hints, *(hint.referent for hint in found.hints)]
        if not clause.own:
            since = found.names[-1].end if found.names else 0
            hints += [word.referent for word in found.words if since <= word.start < clause.end]
        clause.hints = hints[-_HINTS_KEPT:]

    def narrow(self, bound: Bound, moments: Iterable[Value]) -> None:
        """Let dates and times that hold pick records too, where the names leave a choice."""
        for value in moments:
            cells = self._cells(value, bound.sentence)
            referent = self._finder.referent((value.kind, value.readings, value.zones), cells)
            bound.moments.append(Mention(value.start, value.end, referent))
        if bound.moments or bound.inherited.moments:
            whens = bound.clauses.subjects(bound.moments, bound.inherited.moments)
            for clause, when in zip(bound.clauses.all, whens, strict=True):
                clause.subject = clause.named.narrowed(when)

    def remember(self, bound: Bound, *, has_stranger: bool) -> None:
        inherited, found = bound.inherited, bound.mentions
        named = [anchor.referent for anchor in bound.anchors if anchor not in bound.misfits]
        is_lost = (has_stranger and not named) or any(c.picks_by_time for c in bound.clauses.all)
        topic = Topic(
            ANY_RECORD if is_lost else inherited.names.with_named(named),
            inherited.moments.with_named([moment.referent for moment in bound.moments]),
            (*(h.referent for h in found.hints), *(() if named else inherited.hints))[:_HINTS_KEPT],
            bound.arithmetic,
        )
        begins_with_name = bool(found.names) and bound.sentence.opens(found.names[0].start)
        self.context.remember(bound.clauses, topic, begins_with_name=begins_with_name)

    def _ids(self, sentence: Sentence, values: list[Value]) -> Iterator[Mention]:
        for value in values:
            digits = sentence.text[value.start : value.end]
            if value.kind == "id" or (digits.isdigit() and len(digits) > 5):
                noun, cells = "", self._cells(value, sentence)
            elif digits.isdigit() and len(digits) > 2:
                noun = sentence.word_before(value.start)
                cells = (c for c in self._cells(value, sentence) if _numbers(c, noun, digits))
            else:
                continue
            referent = self._finder.referent(("id", value.readings, noun), cells)
            if referent.cells:
                yield Mention(value.start, value.end, referent)

    def _cells(self, value: Value, sentence: Sentence) -> Iterator[Cell]:
        for index in self._evidence.indexes(retold=False):
            found = matches(value, sentence, index)
            if cells := [fact.cell for fact, likeness in found if likeness == "same"]:
                yield from cells
                return


def _numbers(cell: Cell, noun: str, digits: str) -> bool:
    """Whether a short number is the id of this cell's record, as in "order 1234"."""
    if cell.record.table.is_prose:
        words = cell.entry.words
        return digits in words[1:3] and words[words.index(digits) - 1] == noun
    record_names = read_key(f"{cell.record.document.tool} {cell.record.table.name}").stems
    if cell.field.sort == "id":
        return "year" not in cell.field.stems
    return isinstance(cell.entry.raw, str) and stem(noun) in record_names | cell.field.stems
