"""The verdict on each value: it is in the data, follows from it, is the user's, or fails."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

from grounded_agent.check.binding.binder import Binder, Bound
from grounded_agent.check.evidence import Evidence, Fact
from grounded_agent.check.judging.bounds import as_bound
from grounded_agent.check.judging.counts import as_count
from grounded_agent.check.judging.derivation import as_result
from grounded_agent.check.judging.echoes import as_echo
from grounded_agent.check.judging.finding import Finding
from grounded_agent.check.judging.lookup import failure, look_up
from grounded_agent.check.judging.operands import Operand, Working
from grounded_agent.check.judging.periods import as_next_day, judge_weekday
from grounded_agent.check.judging.statement import Statement
from grounded_agent.check.language import ARITHMETIC, ENGLISH, Cue, calendar
from grounded_agent.check.language.units import DAY, MINUTE
from grounded_agent.check.reading.value import Value

_IF = ("if", "wenn", "falls", "si")
_OPERANDS_KEPT, _NEAR = 100, 20


class Values:
    def __init__(self, evidence: Evidence, binder: Binder) -> None:
        self._evidence, self._binder = evidence, binder
        self._operands: list[Operand] = []

    def judge(self, bound: Bound) -> Iterator[Finding]:
        misfits = {mention.start for mention in bound.misfits}
        statements = [
            Statement(value, bound.clauses.at(value.start), self._evidence)
            for value in bound.values
            if value.start not in misfits
        ]
        statements = [statement for statement in statements if not _is_only_a_word(statement)]
        if not statements:
            return
        findings = self._look_up(bound, statements)
        for at, statement in enumerate(statements):
            if findings[statement] is None:
                near = statements[max(0, at - _NEAR) : at + _NEAR]
                own = [_operand(s, f) for s in near if (f := findings[s]) and f.ok]
                findings[statement] = _otherwise(statement, self._working(bound, statement, own))
        for statement in statements:
            if finding := findings[statement]:
                yield finding
                if finding.ok:
                    self._operands.append(_operand(statement, finding))
                    yield from judge_weekday(statement, finding)
        del self._operands[:-_OPERANDS_KEPT]

    def _look_up(
        self, bound: Bound, statements: list[Statement]
    ) -> dict[Statement, Finding | None]:
        """Dates, then times, then the rest: each that holds narrows the subject of the next."""
        findings: dict[Statement, Finding | None] = {}
        moments: list[Value] = []
        for rank, ranked in groupby(sorted(statements, key=_rank), _rank):
            if rank:
                self._binder.narrow(bound, moments)
            moments = []
            for statement in ranked:
                findings[statement] = look_up(statement)
                if rank < 2 and _picks_records(statement):
                    moments.append(statement.value)
        if moments:  # for the lines under this one
            self._binder.narrow(bound, moments)
        return findings

    def _working(self, bound: Bound, statement: Statement, own: list[Operand]) -> Working:
        heading = statement.clause.heading
        cues = bound.arithmetic | {cue for cue in ARITHMETIC if heading and heading.has(cue)}
        end = statement.value.end  # "€15 under your budget"
        if any(bound.sentence.has(cue, end, end + 8) for cue in (Cue.BELOW, Cue.ABOVE)):
            cues |= {Cue.DIFFERENCE}
        if bound.sentence.has(Cue.PERIOD, end, end + 14):
            cues |= {Cue.PERIOD}
        asked = self._asked if cues else []
        return Working(cues, [*asked, *self._operands, *own], self._binder.named_records)

    @cached_property
    def _asked(self) -> list[Operand]:
        """The numbers in the question."""
        said, question = self._evidence.said.of_kind("number"), self._evidence.question
        facts = [Fact(v, entry.cells[-1]) for v, entry in said[-10:] if str(entry.raw) in question]
        return [Operand(fact.value, [fact.source()]) for fact in facts]


def _otherwise(statement: Statement, working: Working) -> Finding | None:
    finding = (
        _in_parts(statement)
        or as_count(statement)
        or as_bound(statement)
        or as_result(statement, working)
        or as_next_day(statement, working)
        or as_echo(statement)
    )
    return finding or (None if _may_state_nothing(statement) else failure(statement))


def _in_parts(statement: Statement) -> Finding | None:
    """The data may have the hours and the minutes in two fields, or "3h05" as a duration."""
    parts = statement.value.parts if statement.value.kind != "date" else ()
    found = [look_up(Statement(part, statement.clause, statement.evidence)) for part in parts]
    sources = [source for finding in found if finding for source in finding.sources]
    return statement.finding("supported", sources) if found and all(found) else None


def _operand(statement: Statement, finding: Finding) -> Operand:
    is_result = statement.fact is None and finding.verdict == "derived"
    return Operand(statement.value, finding.sources, is_result)


def _rank(statement: Statement) -> int:
    value = statement.value
    is_year = value.kind == "number" and value.end - value.start == 4
    if value.kind in ("date", "id") or (is_year and 1800 <= value.readings[0] <= 2100):
        return 0
    return 1 if value.kind == "time" else 2


def _picks_records(statement: Statement) -> bool:
    fact = statement.fact
    if fact is None or statement.value.kind == "id" or fact.cell.record.document.second_hand:
        return False
    if fact.value.kind == "date" and fact.value.readings[0].month is None:
        return False  # opening hours come in ranges of days
    return not any(map(statement.follows, (Cue.BELOW, Cue.ABOVE, Cue.NOT)))


def _is_only_a_word(statement: Statement) -> bool:
    """Whether it is one of the faint values, and nothing makes it more: "the first", "a day"."""
    value, sentence = statement.value, statement.sentence
    if not value.faint:
        return False
    if value.kind == "date":
        return value.readings[0].month is None and not value.parts
    if value.is_ordinal:
        names_it = any(
            f.key.stems <= statement.wording.after for f in statement.wording.named_fields
        )
        return not names_it and (value.spelled or value.readings[0] <= 3)
    if sentence.language is not ENGLISH:  # where "one" is also "a"
        return True
    if value.unit:
        return value.unit.dimension == "duration" and value.unit.size in (1, MINUTE.size, DAY.size)
    return not statement.counts_a_field


def _may_state_nothing(statement: Statement) -> bool:
    value, sentence = statement.value, statement.sentence
    is_in_words = not any(map(str.isdigit, sentence.text[value.start : value.end]))
    if (
        value.kind == "date"
        and is_in_words
        and sentence.words[0] in _IF
        and "," in sentence.text[value.end :]
    ):
        return True  # "If it is not there by tomorrow, let us know."
    if value.kind == "date" and value.readings[0][:3] == (None, None, None):
        # Opening hours name some weekdays, and speak of the others too.
        if len(statement.evidence.key_stems & calendar.weekdays("abbreviated").keys()) > 1:
            return True
        dates = (v for index in statement.evidence.indexes() for v, _ in index.of_kind("date")[:50])
        return any(day.readings[0].day is None for day in dates)
    nouns = sentence.nouns_after(value.end) if value.kind == "number" else []
    is_talk = bool(nouns) and sentence.has(Cue.TALK, value.end, sentence.ends[nouns[-1]])
    return (
        is_talk
        and value.spelled
        and value.readings[0] <= 10
        and not statement.clause.has(Cue.FOUND)
    )
