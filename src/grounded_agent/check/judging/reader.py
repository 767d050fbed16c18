"""The order of the stages for one passage, and what they hand to the next passage."""

import calendar
from collections.abc import Iterator
from itertools import islice

from grounded_agent.check.evidence import Evidence, Fact
from grounded_agent.check.judging.arithmetic import Operand
from grounded_agent.check.judging.choices import choice_findings
from grounded_agent.check.judging.clauses import Clause, Clauses
from grounded_agent.check.judging.context import Context, Topic
from grounded_agent.check.judging.finding import Finding, stating
from grounded_agent.check.judging.flags import Flags
from grounded_agent.check.judging.matching import matches
from grounded_agent.check.judging.mentions import Finder, Mentions
from grounded_agent.check.judging.names import judge_name, judge_stranger, misplaced
from grounded_agent.check.judging.stated import stated_values
from grounded_agent.check.judging.subjects import Mention, Subject
from grounded_agent.check.judging.verdicts import ARITHMETIC, Judge
from grounded_agent.check.language import ENGLISH, UNKNOWN, Cue, detect
from grounded_agent.check.language.folding import WORD, fold
from grounded_agent.check.reading.passages import Passage
from grounded_agent.check.reading.sentence import Sentence
from grounded_agent.check.reading.value import NUMERIC, Value

_OPERANDS_KEPT = 100
_LONG_QUESTION = 2000


class Reader:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        evidence.data.read()
        self._finder, self._flags = Finder(evidence), Flags(evidence)
        self._context = Context()
        asked = WORD.findall(fold(evidence.question[:_LONG_QUESTION]))
        self._language = detect(asked, ENGLISH if len(asked) < 4 else UNKNOWN)
        self._named: list = []
        self._operands: list[Operand] = []

    def read(self, passage: Passage) -> tuple[Sentence, list[Finding]] | None:
        if passage.form == "blank":
            self._context.skip_blank()
        if not any(map(str.isalnum, passage.text[passage.body :])):
            return None
        sentence = Sentence(passage, self._language, self._evidence.today)
        self._language = sentence.language
        found = self._finder.find(sentence)
        spans = [(mention.start, mention.end) for mention in found.names + found.misnumbered]
        values = [v for v in stated_values(sentence) if not any(a <= v.start and v.end <= b for a, b in spans)]
        spans += [(value.start, value.end) for value in values]
        sentence.mute(spans)
        inherited = self._context.topic_for(sentence)
        clauses = Clauses(sentence, spans)
        for value in values:
            clauses.at(value.start).values.append(value)
        hints = [*inherited.hints, *(hint.referent for hint in found.hints)][-20:]
        last_name = max((name.end for name in found.names), default=0)
        for clause in clauses.all:
            loose = (word for word in found.words if last_name <= word.start < clause.end)
            clause.is_named = any(clause.start <= name.start < clause.end for name in found.names)
            clause.hints = hints if clause.is_named else hints + [word.referent for word in loose][-5:]

        names = sorted(found.names + self._anchors(sentence, filter(_is_id, values)), key=lambda m: m.start)
        wrong = set(misplaced(names, clauses, inherited.names, self._evidence))
        subjects = clauses.subjects([name for name in names if name not in wrong], inherited.names)
        self._give(clauses, subjects)
        fresh = [c.record for n in names if len(n.referent.cells) <= 6 for c in n.referent.cells]
        self._named = list(dict.fromkeys([*fresh, *self._named]))[:24]
        findings = [judge_name(name, clauses.at(name.start), name in wrong) for name in found.names]
        findings += self._strangers(sentence, found)
        findings += (Finding(m.start, m.end, "number", "contradicted", [m.referent.cells[0].source()], f"is not so: {stating(m.referent.cells[0])}", m.referent.cells[:1]) for m in found.misnumbered)
        odd_ids = {name.start: name for name in wrong if name not in found.names}
        for name in odd_ids.values():
            findings.append(judge_name(name, clauses.at(name.start), True))
            findings[-1].kind = "id"

        cues = inherited.cues | {cue for cue in ARITHMETIC if sentence.has(cue)}
        judges = [Judge(v, clauses.at(v.start), self._evidence) for v in values if v.start not in odd_ids]
        settled, moments = self._look_up(sentence, judges, clauses, inherited.moments)
        findings += self._settle(sentence, judges, settled, cues, clauses)
        taken = {at for f in findings for at in sentence.between(f.start, f.end)}
        findings += self._flags.findings(sentence, clauses, taken)
        taken = {f.start for f in findings}
        findings += (f for f in choice_findings(sentence, found.hints, clauses, self._evidence) if f.start not in taken)

        if passage.form == "row" and not self._context.header:
            self._context.header = clauses.all
        if passage.form in ("item", "row"):
            self._context.among_names = bool(found.names) and sentence.opens(found.names[0].start)
        named = [name.referent for name in names if name not in wrong]
        is_stranger = any(f.kind == "name" and not f.cells for f in findings) and not named
        topic = Topic(
            Subject() if is_stranger else inherited.names.with_named(named),
            moments,
            tuple(hint.referent for hint in found.hints) + (() if named else inherited.hints[:10]),
            frozenset(cues),
        )
        self._context.remember(sentence, topic)
        return sentence, findings

    def _give(self, clauses: Clauses, subjects: list[Subject]) -> None:
        header = self._context.header
        for clause, subject in zip(clauses.all, subjects, strict=True):
            clause.subject = subject
            if header:
                column = clause.sentence.text.count("|", 0, clause.start + 1)
                text = header[0].sentence.text
                clause.heading = next((c for c in header if text.count("|", 0, c.start + 1) == column), None)
                if clause.heading and clause.heading.subject and len(set(c.subject for c in header)) > 2:
                    clause.subject = clause.heading.subject

    def _anchors(self, sentence: Sentence, values: "Iterable[Value]") -> list[Mention]:
        anchors = []
        for value in values:
            cells = (
                fact.cell
                for index in (self._evidence.data, self._evidence.prose)
                for fact, likeness in matches(value, sentence, index)
                if likeness == "same"
            )
            referent = self._finder.referent((value.kind, value.readings, value.zones), cells)
            if referent.cells:
                anchors.append(Mention(value.start, value.end, referent))
        return anchors

    def _look_up(self, sentence, judges, clauses, inherited):
        """Dates first, then times, then the rest: each that holds narrows the subject of the next."""
        settled = {}
        names = [clause.subject for clause in clauses.all]
        anchors: list[Mention] = []
        for rank in range(3):
            ranked = [judge for judge in judges if _rank(judge.value) == rank]
            if ranked and (anchors or inherited) and rank:
                for clause, named, when in zip(clauses.all, names, clauses.subjects(anchors, inherited), strict=True):
                    clause.subject = named + Subject(tuple(g for g in when.groups if not any(a.clashes(b) for a in g for b in named)))
            for judge in ranked:
                settled[judge] = judge.found()
            if rank < 2:
                holding = [j.value for j in ranked if settled[j] and not (j.value.kind == "date" and j.fact.value.readings[0].month is None) and not _is_id(j.value) and not any(sentence.leads(c, j.value.start) is not None for c in (Cue.BELOW, Cue.ABOVE, Cue.NOT))]
                anchors += self._anchors(sentence, holding)
        return settled, inherited.with_named(anchor.referent for anchor in anchors)

    def _settle(self, sentence, judges, settled, cues, clauses) -> Iterator[Finding]:
        """Values that were not found may follow from those that were, and from each other."""
        for judge in judges:
            if settled[judge] is None:
                own = [Operand(j.value, f.sources, j.fact is None and f.verdict == "derived") for j in judges if (f := settled[j]) and f.ok]
                heading = clauses.at(judge.value.start).heading
                column = {cue for cue in ARITHMETIC if heading and heading.has(cue)}
                settled[judge] = judge.otherwise([*self._asked(), *self._operands, *own], set(cues) | column, self._named)
        for judge in judges:
            if finding := settled[judge]:
                yield finding
                if finding.ok:
                    self._operands.append(Operand(judge.value, finding.sources, judge.fact is None and finding.verdict == "derived"))
                    yield from _weekday(judge, finding, self._evidence)
        del self._operands[:-_OPERANDS_KEPT]

    def _asked(self) -> list[Operand]:
        if not hasattr(self, "_asked_"):
            said = self._evidence.said
            facts = [Fact(v, c) for v, e in said.of_kind("number") for c in e.cells[-1:] if str(e.raw) in self._evidence.question]
            self._asked_ = [Operand(fact.value, [fact.source()]) for fact in facts[-10:]]
        return self._asked_

    def _strangers(self, sentence: Sentence, found: Mentions) -> Iterator[Finding]:
        for run, rest in found.strangers:
            among_names = self._context.among_names and run.start == 0 and sentence.passage.form in ("item", "row")
            if finding := judge_stranger(sentence, run, rest, self._evidence, among_names):
                yield finding


def _weekday(judge, finding, evidence):
    value = judge.value
    if value.kind != "date" or not value.parts:
        return
    weekday = value.parts[0]
    days = [*value.readings, *(judge.fact.value.readings if judge.fact else ())]
    known = [day.weekday for day in days if day.weekday is not None]
    if known and weekday.readings[0].weekday not in known:
        yield Finding(weekday.start, weekday.end, "date", "contradicted", finding.sources, f"is the wrong day: that date is a {calendar.day_name[known[0]]}", finding.cells)
    elif known:
        yield Finding(weekday.start, weekday.end, "date", "derived", finding.sources)


def _is_id(value: Value) -> bool:
    if value.kind == "number":
        return isinstance(value.readings[0], int) and value.end - value.start == len(str(value.readings[0])) >= 6
    return value.kind == "id"


def _rank(value: Value) -> int:
    is_year = value.kind == "number" and 1800 <= value.readings[0] <= 2100 and value.end - value.start == 4
    return 0 if value.kind == "date" or is_year or _is_id(value) else 1 if value.kind == "time" else 2
