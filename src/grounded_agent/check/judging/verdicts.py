"""The verdict on one value: is it in the data, does it follow from it, or did the user say it?"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

from grounded_agent.check.evidence import Cell, Evidence, Fact, Record
from grounded_agent.check.judging.arithmetic import Operand, Result, column_results, differences, is_count, results
from grounded_agent.check.judging.bounds import bound_of
from grounded_agent.check.judging.clauses import Clause
from grounded_agent.check.judging.counts import Count
from grounded_agent.check.judging.faults import Wording, is_on_another_record
from grounded_agent.check.judging.finding import Finding, described, stating
from grounded_agent.check.judging.matching import matches
from grounded_agent.check.judging.periods import days_after, periods
from grounded_agent.check.judging.quantities import Likeness, in_unit_of, is_hedged, tolerance
from grounded_agent.check.language import Cue
from grounded_agent.check.language.units import DAY
from grounded_agent.check.reading.dates import whole_day
from grounded_agent.check.reading.value import NUMERIC, Value
from grounded_agent.types.claims import Source, Verdict

ARITHMETIC = (Cue.SUM, Cue.DIFFERENCE, Cue.PRODUCT, Cue.MEAN)
_CANDIDATES = 8
_MAX_SOURCES = 40


class Judge:
    """Each method gives a finding, or None to leave the value to the next."""

    def __init__(self, value: Value, clause: Clause, evidence: Evidence) -> None:
        self.value, self._clause, self._evidence = value, clause, evidence
        self._sentence = clause.sentence
        self._wrong: tuple[Fact, Likeness] | None = None
        """The first fact that has the value, but will not do."""
        self.fact: Fact | None = None

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self.value, self._clause, self._evidence)

    @cached_property
    def _count(self) -> Count | None:
        if self.value.kind != "number" or not isinstance(self.value.readings[0], int):
            return None
        return Count(self.value, self._clause, self._wording, self._evidence)

    @cached_property
    def _rivals(self) -> list[Cell]:
        return list(islice(self._wording.rivals(), _MAX_SOURCES))

    def _finding(self, verdict: Verdict, sources: Sequence[Source] = (), why: str = "") -> Finding:
        value = self.value
        unique = list(dict.fromkeys(sources))[:_MAX_SOURCES]
        cells = [self.fact.cell] if self.fact else self._rivals if why else []
        return Finding(value.start, value.end, value.kind, verdict, unique, why, cells)

    def found(self) -> Finding | None:
        for index in self._evidence.indexes():
            fitting = islice(self._fitting(matches(self.value, self._sentence, index)), _CANDIDATES)
            if best := max(fitting, key=self._fitness, default=None):
                self.fact, likeness = best
                verdict: Verdict = "supported" if likeness == "same" else "derived"
                return self._finding(verdict, [self.fact.source()])
        return None

    def _fitting(self, found: Iterator[tuple[Fact, Likeness]]) -> Iterator[tuple[Fact, Likeness]]:
        clause = self._clause
        is_denied = self._sentence.leads(Cue.NOT, self.value.start) is not None
        has_exact = False
        for fact, likeness in found:
            record = fact.cell.record
            if has_exact and likeness != "same":
                return
            if record.document.second_hand and self._wrong and not clause.subject.reaches(record):
                continue
            if likeness in ("same", "converted") and (is_denied or not self._is_misplaced(fact)):
                has_exact = has_exact or likeness == "same"
                yield fact, likeness
            elif self._wrong is None and likeness != "converted":
                self._wrong = fact, likeness

    def _is_misplaced(self, fact: Fact) -> bool:
        return (
            is_on_another_record(fact, self._clause)
            or self._wording.names_another_field(fact)
            or bool(self._count and self._count.is_only_a_field(fact))
        )

    def _fitness(self, match: tuple[Fact, Likeness]) -> tuple[bool, bool, int]:
        cell = match[0].cell
        named = len(cell.field.stems & self._wording.anywhere)
        return match[1] == "same", self._clause.subject.reaches(cell.record), named

    def otherwise(self, operands: Sequence[Operand], cues: set[Cue], named: Sequence[Record]) -> Finding | None:
        """For a value that was not found. None if it turns out to state nothing."""
        if self.value.faint and self.value.kind == "date" and self.value.readings[0].month is None:
            return None
        finding = self._in_parts() or self._counted() or self._bounded()
        finding = finding or self._computed(operands, cues, named) or self._next_day(operands) or self._echoed()
        return finding or (None if self._is_no_claim() else self._failed())

    def _in_parts(self) -> Finding | None:
        if self.value.kind == "date" or not self.value.parts:
            return None
        found = [Judge(part, self._clause, self._evidence).found() for part in self.value.parts]
        sources = [source for finding in found if finding for source in finding.sources]
        return self._finding("supported", sources) if all(found) else None

    def _counted(self) -> Finding | None:
        sources = self._count.sources() if self._count else None
        if self.value.unit == DAY:  # "seven days a week", "a five-day forecast"
            dated = (l for l in self._evidence.listings if l.rows and any(v.kind == "date" for c in l.rows[0].cells for v in c.entry.values))
            days = {l.source: {v.readings[0] for r in l.rows[:1000] for c in r.cells for v in c.entry.values if v.kind == "date"} for l in dated}
            sources = [source for source, found in days.items() if len(found) == self.value.readings[0] and len(found) > 2]
        return self._finding("derived", sources) if sources else None

    def _bounded(self) -> Finding | None:
        bound = bound_of(self.value, self._sentence)
        if bound is None:
            return None
        clause = self._clause
        compared = list(bound.holds_for(self._rivals if clause.subject else ()))
        if compared and clause.asserts and not clause.denies(bound.start):
            if not any(holds for _, holds in compared):
                fact = compared[0][0]
                finding = self._finding("contradicted", [fact.source()], f"is not so: {stating(fact.cell)}")
                finding.start = bound.start
                return finding
        if not compared:
            fields = self._wording.named_fields() or [
                field for field in self._evidence.fields if self.value.unit and self._wording.could_hold(field)
            ]
            compared = list(bound.holds_for(c for field in fields for c in field.cells[:1000]))
        keeping = [fact for fact, holds in compared if holds and bound.is_near(fact)]
        return self._finding("derived", [fact.source() for fact in keeping[:10]]) if keeping else None

    def _computed(self, operands: Sequence[Operand], cues: set[Cue], named: Sequence[Record]) -> Finding | None:
        value, sentence = self.value, self._sentence
        if value.kind not in NUMERIC or abs(value.readings[0]) > 1e15:
            return None
        candidates = chain(
            (Result(o.value.readings[0], o.sources) for o in operands if o.is_derived and o.value.unit == value.unit and o.value.kind == value.kind),
            results(value, cues, operands),
            self._from_columns(cues, operands),
            differences(value, operands, self._named_values(named)) if Cue.DIFFERENCE in cues else (),
            periods(value, [*self._subjects_moments(), *operands], self._evidence.today)
            if value.unit or "night" in self._wording.after
            else (),
        )
        slack, is_rough = tolerance(value, sentence), is_hedged(value, sentence)
        for result in candidates:
            allowed = slack if is_rough or result.is_quotient else 1e-6
            if any(abs(abs(result.number) - abs(number)) <= allowed for number in value.readings):
                return self._finding("derived", result.sources)
        return None

    def _from_columns(self, cues: set[Cue], operands: Sequence[Operand]) -> Iterator[Result]:
        if self.value.kind != "money" and not cues & {Cue.SUM, Cue.MEAN}:
            return
        fields = self._wording.named_fields()
        if self.value.kind == "money" or not fields:
            fields = [f for f in self._evidence.fields if self._wording.may_be(f)]
        is_of_one = self._clause.has(Cue.SAME) or self._clause.is_named
        if Cue.MEAN in cues and is_of_one and any(map(self._clause.rules_out, (c.record for f in fields for c in f.cells[:20]))):
            cues = cues - {Cue.MEAN}  # "its average rating" is a field of that record
        if self.value.kind == "percent":
            cues = cues if self._clause.has(Cue.MEAN) or self._clause.has(Cue.SUM) else set()
        counts = [o for o in operands[-6:] if is_count(o.value)] if cues - {Cue.MEAN} else []
        for result in column_results(self.value, cues, fields):
            yield result
            for count in counts:
                yield Result(result.number * count.value.readings[0], [*result.sources, *count.sources])

    def _named_values(self, named: Sequence[Record]) -> list[Operand]:
        facts = (Fact(v, c) for r in named for c in r.cells[:60] for v in c.entry.values[:1] if self._wording.may_be(c.field))
        return [Operand(Value(self.value.kind, 0, 0, (n,), self.value.unit), [f.source()]) for f in facts if f.value.kind in NUMERIC for n, _ in list(in_unit_of(self.value, f))[:1]]

    def _subjects_moments(self) -> Iterator[Operand]:
        records = self._clause.subject.records() or self._evidence.only_records
        for cell in (cell for record in records[:3] for cell in record.cells[:60]):
            for value in cell.entry.values:
                if value.kind in ("date", "time"):
                    yield Operand(value, [Fact(value, cell).source()])

    def _next_day(self, operands: Sequence[Operand]) -> Finding | None:
        if self.value.kind != "date":
            return None
        for operand in operands:
            if operand.is_derived and operand.value.kind == "date" and operand.value.readings[0].agrees(self.value.readings[0]):
                return self._finding("derived", operand.sources)
        times = [v.readings[0] for v in self._sentence.values if v.kind == "time"]
        if self._sentence.has(Cue.NEXT_DAY) or times != sorted(times):
            for day, sources in days_after([*self._subjects_moments(), *operands], self._evidence.today):
                if any(day.agrees(ours) for ours in self.value.readings):
                    return self._finding("derived", sources)
        # The user wants "the day after", and the look-up was for this day.
        language, said = self._sentence.language, self._evidence.said
        if any(map(said.with_phrase, language.phrases_for(Cue.NEXT_DAY))) and self._evidence.was_asked_for(self.value):
            for value, entry in self._evidence.data.of_kind("date"):
                for day, sources in days_after([Operand(value, [entry.cells[0].source()])], None):
                    if day.agrees(self.value.readings[0]):
                        return self._finding("derived", sources)
        return None

    def _echoed(self) -> Finding | None:
        found = matches(self.value, self._sentence, self._evidence.said)
        sources = [fact.source() for fact, likeness in islice(found, 5) if likeness in ("same", "converted")]
        today = self._evidence.today
        is_today = today and self.value.kind == "date" and any(day.agrees(whole_day(today)) for day in self.value.readings)
        if not sources and not is_today:
            return None
        if self._is_stated_of_a_record():
            why = f"is not what the data says: {stating(self._rivals[0])}"
            return self._finding("contradicted", [self._rivals[0].source()], why)
        if sources:
            return self._finding("echoed", sources[:1])
        return self._finding("supported", [Source(origin="prompt", value=str(today))])

    def _is_stated_of_a_record(self) -> bool:
        value, clause, sentence = self.value, self._clause, self._sentence
        if not clause.asserts or sentence.has(Cue.NOT, clause.thought, value.start):
            return False
        if sentence.has(Cue.THEIRS) or bound_of(value, sentence) or not self._rivals:
            return False
        if sentence.leads(Cue.PRODUCT, value.start) is not None:
            return False
        if value.kind in NUMERIC:
            return bool(self._wording.named_fields()) or sentence.leads(Cue.COPULA, value.start) is not None
        if self._evidence.was_asked_for(value):
            return False
        return value.kind in ("date", "time") and bool(clause.subject or clause.has(Cue.SAME) or self._wording.named_fields())

    def _is_no_claim(self) -> bool:
        value = self.value
        if value.faint:
            if value.kind == "quantity":
                return self._sentence.language.code != "en" or value.unit.size in (1, 60, 86_400)
            counts = (f for f in self._wording.named_fields() if f.stems & self._wording.after)
            is_one = self._sentence.text[value.start : value.end] == "one"
            return not (is_one and any(field.sort == "count" for field in counts))
        if value.kind == "date" and value.readings[0][:3] == (None, None, None):
            # Opening hours name some days, and speak of the others too.
            return any(v.readings[0].day is None for i in self._evidence.indexes() for v, _ in i.of_kind("date")[:50])
        return bool(self._count and self._count.is_about_the_reply and value.readings[0] <= 10)

    def _failed(self) -> Finding:
        right = [stating(cell) for cell in self._rivals[:1]] if len(self._rivals) < 4 else []
        if self._wrong is None:
            sources = [cell.source() for cell in self._rivals[: len(right)]]
            return self._finding("unsupported", sources, "; ".join(["is not in the data", *right]))
        fact, likeness = self._wrong
        if likeness == "same":
            why = "; ".join([f"is {described(fact.cell)}", *right])
            return self._finding("misattributed", [fact.source()], why)
        what = "sign" if likeness == "other sign" else "unit or currency"
        why = f"has the wrong {what}: {stating(fact.cell)}"
        return self._finding("contradicted", [fact.source()], why)
