"""Finding the relations that a sentence states: superlatives, comparisons, "all", and absence."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from grounded_agent.check.assertions import (
    Absent,
    Assertion,
    Compares,
    Direction,
    Extreme,
    Has,
    IsOneOf,
    Quantifies,
    Which,
)
from grounded_agent.check.evidence import Field
from grounded_agent.check.evidence.calls import Call
from grounded_agent.check.evidence.echoes import reports_an_error
from grounded_agent.check.languages import Cue, Language
from grounded_agent.check.languages.language import Role
from grounded_agent.check.limits import MAX_CELLS, SAMPLE
from grounded_agent.check.parse.clauses import Clause, Clauses
from grounded_agent.check.parse.comparisons import DIRECTIONS, Comparisons
from grounded_agent.check.parse.context import Topic
from grounded_agent.check.parse.mentions import Mentions, tells_its_row
from grounded_agent.check.parse.sides import NEAR, Mark, Memory, span_of
from grounded_agent.check.parse.superlatives import Superlatives
from grounded_agent.check.subjects import ANY_RECORD
from grounded_agent.check.text.words import read_key
from grounded_agent.check.values import NUMERIC, Span

_QUANTIFIERS: set[Role] = {"all", "both", "none", "any", "only"}
_RELATIONS: set[Role] = {"least", "most", "absent", "unfound", *DIRECTIONS, *_QUANTIFIERS}
_MOST_RELATIONS, _MOST_WORDS, _LINES_KEPT = 4, 120, 20


@cache
def _openers(language: Language) -> frozenset[str]:
    """The words without which a sentence has no relation, but for a way."""
    phrases = (phrase for alike in language.relations.phrases.values() for phrase in alike)
    return frozenset(
        max(phrase.words, key=lambda word: (word not in language.function, len(word)))
        for phrase in phrases
        if phrase.roles & _RELATIONS
    )


class Relations(Memory):
    """Finds the relations in the sentences of one reply."""

    def find(
        self,
        clauses: Clauses,
        found: Mentions,
        inherited: Topic,
        others: Sequence[Assertion[Any]],
        make: Callable[..., Assertion[Any]],
    ) -> Iterator[Assertion[Any]]:
        sentence = clauses.sentence
        is_prose = sentence.is_understood and sentence.passage.form != "json"
        if is_prose and not sentence.asks and len(sentence.words) <= _MOST_WORDS:
            reader = _Reader(self, clauses, found, inherited, others, make)
            for span, predicate in reader.relations():
                if reader.is_stated(span[0], predicate):
                    yield make(span, "relation", predicate)
        self.has_named = self.has_named or bool(found.names)
        if sentence.passage.form == "heading" or sentence.text.rstrip().endswith(":"):
            self.lead_in = sentence
        elif sentence.passage.form in ("item", "row") and sentence.values and not found.names:
            self.lines = [*self.lines[-_LINES_KEPT:], sentence]


class _Reader(Superlatives, Comparisons):
    """Reads the relations of one sentence."""

    def relations(self) -> Iterator[tuple[Span, Any]]:
        if len(self._others) + len(self._found.labels) > 1:
            yield from self._ways()
        if _openers(self._language).isdisjoint(self._sentence.words):
            return
        for mark in [mark for mark in self._marks if mark.roles & _RELATIONS][:_MOST_RELATIONS]:
            if predicate := self._relation(mark):
                yield (mark.start, mark.end), predicate

    def _relation(self, mark: Mark) -> Absent | Quantifies | Extreme | Direction | None:
        if mark.roles & {"absent", "unfound"}:
            return self._absence(mark)
        if mark.roles & _QUANTIFIERS:
            return self._quantifier(mark)
        if self._clauses.at(mark.start).is_negated(mark.start):
            return None
        return self._extreme(mark) if self._is_superlative(mark) else self._direction(mark)

    def _is_superlative(self, mark: Mark) -> bool:
        if not mark.roles & {"least", "most"}:
            return False
        if not mark.roles & {"less", "more"}:
            return True
        sentence, clause = self._sentence, self._clauses.at(mark.start)
        verbs = sentence.find(Cue.COPULA, clause.start, mark.start)
        since = verbs[-1][1] if verbs else clause.start
        return sentence.has(Cue.THE, since, mark.start) and not self._gap(mark)

    def is_stated(self, position: int, predicate: object) -> bool:
        """Whether the reply vouches for a relation, as it does for "you would pay €5 more".

        A word such as "budget" quotes the user's value, but what is under it is stated.
        """
        sentence, clause = self._sentence, self._clauses.at(position)
        if clause.mood == "possible":
            return isinstance(predicate, Direction) and predicate.gap is not None
        scope = clause.scope_start, clause.end
        if clause.mood != "quoted" or sentence.has(Cue.IF | Cue.CAN, *scope):
            return clause.mood in ("stated", "confirmed")
        quotes = sentence.find(Cue.QUOTE, *scope)
        return bool(quotes) and all(self._find("bound", *span) for span in quotes)

    # All, none and only

    def _quantifier(self, mark: Mark) -> Quantifies | None:
        at = self._clauses.index(mark.start)
        clause, last = self._clauses.all[at], self._clauses.all[at : at + 2][-1]
        if self._verbs(clause) or not (clause.names and clause.is_only_a_name):
            last = clause  # unless it goes on, as "Only Halo and Drift are" does
        said = [x for x in self._others if clause.start <= _start_of(x) < last.end]
        said = list(filter(_is_a_property, said)) or list(self._properties(last))
        if "any" in mark.roles and not clause.is_negated(mark.start):
            return None
        counts = [v for v in clause.values if v.kind == "number" and v.start >= mark.end]
        counts = [v for v in counts[:1] if self._words_apart(mark.end, v.start) <= 2]
        if len(said) != 1 or self._is_qualified(mark, self._clauses.at(said[0].start)):
            return None
        if "only" in mark.roles and (counts or not self._singles_out(mark)):
            return None
        names = (n for n in self._names if clause.start <= n.start < last.end)
        subject = ANY_RECORD.with_named([n.referent for n in names if n.start != said[0].start])
        if not subject and mark.roles & {"only", "both"}:
            subject = self._spoken_of(mark.start).subject
        before = clause.statement_start, _start_of(said[0])
        after = said[0].end, self._clauses.at(said[0].start).end
        stems, has_named = self._stems(*before) | self._stems(*after), self._reply.has_named
        scope = self._scope(before, after)._replace(stems=stems, is_of_those_shown=has_named)
        size = 2 if "both" in mark.roles else int(counts[0].readings[0]) if counts else None
        is_none = not mark.roles.isdisjoint(("none", "any"))
        which: Which = "none" if is_none else "only" if "only" in mark.roles else "all"
        return Quantifies(which, said[0], subject, scope, size)

    def _is_qualified(self, mark: Mark, last: Clause) -> bool:
        """Whether it is denied, has an exception, or goes on: "not all", "all but", "and also"."""
        sentence, start = self._sentence, self._clauses.at(mark.start).start
        is_denied = not mark.roles & {"none", "any"} and sentence.has(Cue.NOT, start, mark.start)
        after = self._following(last, 2)
        goes_on = any(
            (c.has(Cue.BUT) and c.names) or (c.has(Cue.AND) and c.is_an_item) for c in after
        )
        return is_denied or goes_on or self._narrows(start, len(sentence.text))

    def _properties(self, clause: Clause) -> Iterator[Assertion[Any]]:
        """The classes and flags after a clause's verb, which are no claims by themselves."""
        sentence, evidence = self._sentence, self._reply.evidence
        since = max((end for _, end in self._verbs(clause) if end < clause.end), default=clause.end)
        classes = [name for name in self._found.names if len(name.referent.records) > 1]
        for label in dict.fromkeys([*self._found.labels, *classes]):
            if since <= label.start < clause.end and not tells_its_row(label):
                keys = frozenset(key for path in label.referent.keys for key in path)
                span = label.start, label.end
                if not clause.is_negated(label.start) or self._find("none", *span_of(clause)):
                    yield self._make(span, "choice", IsOneOf(sentence.words_in(*span), keys))
                    return
        last: list[Field] = []
        stems = set(sentence.content(*span_of(clause)))
        has_a_value = any(value.kind != "number" or value.start > since for value in clause.values)
        for at in sentence.between(*span_of(clause)):
            stem, span = sentence.stems[at], (sentence.starts[at], sentence.ends[at])
            flags = (f for r in evidence.results for f in r.flags.get(stem, ()))
            fields = [f.field for f in flags if len(f.stems) == 1 and not f.is_count]
            if not (fields or has_a_value) and sentence.is_content(at):
                fields = [f for f in evidence.fields_by_stem.get(stem, ()) if _may_be_nil(f, stems)]
            if fields and fields != last:
                last = fields
                said = self._make(span, "flag", Has(fields, [sentence.words[at]]))
                said.negated = clause.is_negated(span[0])
                yield said

    def _singles_out(self, mark: Mark) -> bool:
        """Whether "only" is about which record, as it is not in "it is only available in red"."""
        if self._language.relations.is_head_last:
            return any(name.end == mark.start for name in self._names)
        is_before_a_name = any(
            name.start >= mark.end
            and not self._stems(mark.end, name.start)
            and self._words_apart(mark.end, name.start) <= 1
            for name in self._names
        )
        return is_before_a_name or self._sentence.leads(Cue.THE, mark.start) is not None

    # Absence

    def _absence(self, mark: Mark) -> Absent | None:
        sentence, at = self._sentence, self._clauses.index(mark.start)
        clause, things = self._clauses.all[at], self._things(mark)
        is_a_bare_no = self._words_apart(mark.start, mark.end) == 1
        if not things or (
            is_a_bare_no and (not sentence.opens(mark.start) or self._find("has", *span_of(clause)))
        ):
            return None  # "with no fees", "no plans include it"
        earlier = [span_of(c) for c in self._clauses.all[:at] if self._says_something(c)]
        scope = self._scope(*earlier[-1:], (clause.start, mark.start), (mark.end, clause.end))
        goes_on = any(c.has(Cue.AND | Cue.IF | Cue.UNLIKE) for c in self._following(clause))
        scope = scope._replace(
            stems=scope.stems - self._owned(clause), is_narrowed=scope.is_narrowed or goes_on
        )
        is_plain = "absent" in mark.roles and len(scope.stems - scope.asked) < NEAR
        log = self._reply.evidence.log.calls
        failed = _failed_tool(log, things, scope.asked) if is_plain else None
        return Absent(things, scope, bool(self._find("things", *span_of(clause))), failed)

    def _things(self, mark: Mark) -> frozenset[str]:
        """The stems of what there is none of."""
        sentence, clause = self._sentence, self._clauses.at(mark.start)
        if self._language.relations.is_head_last:
            return self._stems(clause.start, mark.start)
        fillers = self._find("filler", mark.end, clause.end)
        start = next((m.end for m in fillers if not self._words_apart(mark.end, m.start)), mark.end)
        return frozenset(sentence.stems[at] for at in sentence.nouns_after(start))


def _failed_tool(log: Sequence[Call], things: frozenset[str], asked: frozenset[str]) -> str | None:
    """The name of a tool for these things, if all such calls broke."""
    calls = [c for c in log if things & read_key(c.name).stems]
    calls = calls or (list(log) if things <= asked else [])  # any tool may be for the question
    is_unknown = calls and all(map(_has_broken, calls)) and not calls[-1].is_earlier
    return calls[-1].name if is_unknown else None


def _has_broken(call: Call) -> bool:
    """Whether the call failed, and not because there was nothing to find."""
    result = call.result
    parts = list(result.items())[:SAMPLE] if isinstance(result, dict) else []
    has_an_error = any(value and read_key(str(key)).has("error") for key, value in parts)
    if call.state == "done" and not (has_an_error or reports_an_error(result)):
        return False
    return not read_key(str([value for _, value in parts] or result or "")).has("empty")


def _may_be_nil(field: Field, stems: set[str]) -> bool:
    """Whether these words name an amount that some rows have none of, such as a fine."""
    cells = field.cells[:MAX_CELLS]
    return field.telling_stems <= stems and any(cell.raw in (0, "0", "0.00") for cell in cells)


def _start_of(assertion: Assertion[Any]) -> int:
    predicate = assertion.predicate
    return predicate.start if isinstance(predicate, Compares) else assertion.start


def _is_a_property(assertion: Assertion[Any]) -> bool:
    """Whether it says something that each of several rows may have: a flag, a status or a limit."""
    predicate = assertion.predicate
    if isinstance(predicate, Compares):
        return predicate.value.kind in NUMERIC
    return isinstance(predicate, Has | IsOneOf)
