"""Phrases that say yes or no to a field: "gift wrapped", "no signature", "in stock"."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from grounded_agent.check.binding.binder import Bound
from grounded_agent.check.binding.clauses import Clause
from grounded_agent.check.binding.negation import denial_before, is_denied_after
from grounded_agent.check.evidence import Cell, Evidence
from grounded_agent.check.evidence.flags import Flag, flags_among, truth
from grounded_agent.check.judging.finding import Finding, stating
from grounded_agent.check.language import Cue
from grounded_agent.check.reading.sentence import Span

# As a field's only word, these are too common to be about it unless the field around it is named.
_VAGUE = frozenset(
    "lot status error success ok more next open valid note notes data result message".split()  # noqa: SIM905
)
_REACH = 3


class Flags:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._by_stem: dict[str, list[Flag]] = defaultdict(list)
        for flag in flags_among(evidence.fields):
            self._by_stem[min(flag.stems, default="")].append(flag)

    def judge(self, bound: Bound, others: Sequence[Finding]) -> list[Finding]:
        if not self._by_stem:
            return []
        said = [*self._by_name(bound, others), *self._by_availability(bound)]
        found = (self._judge(flags, bound.clauses.at(at[0]), at, yes) for at, flags, yes in said)
        return [finding for finding in found if finding]

    def _by_name(
        self, bound: Bound, others: Sequence[Finding]
    ) -> Iterator[tuple[Span, list[Flag], bool]]:
        sentence = bound.sentence
        if self._by_stem.keys().isdisjoint(sentence.stems):
            return
        taken = {at for other in others for at in sentence.between(other.start, other.end)}
        said: dict[Span, list[Flag]] = defaultdict(list)
        for at, word in enumerate(sentence.stems):
            for flag in self._by_stem.get(word, ()) if at not in taken else ():
                if span := _span(flag, bound.clauses.at(sentence.starts[at]), at, taken):
                    said[span].append(flag)
        for span, flags in said.items():
            if not any(a <= span[0] and span[1] <= b and (a, b) != span for a, b in said):
                yield span, flags, True

    def _by_availability(self, bound: Bound) -> Iterator[tuple[Span, list[Flag], bool]]:
        sentence, flags = bound.sentence, self._by_stem.get("")
        if not flags:
            return
        yield from ((span, flags, False) for span in sentence.cues.get(Cue.SOLD_OUT, ()))
        for start, end in sentence.cues.get(Cue.IN_STOCK, ()):
            clause = bound.clauses.at(start)
            # "It is available" says it, and "the available colours" does not.
            is_said = sentence.has(Cue.COPULA, max(clause.start, start - 20), start)
            is_said = is_said and bool(clause.subject) and not sentence.nouns_after(end)
            if is_said or " " in sentence.text[start:end]:
                yield (start, end), flags, True

    def _judge(self, flags: list[Flag], clause: Clause, span: Span, yes: bool) -> Finding | None:
        sentence, (start, end) = clause.sentence, span
        if not clause.asserts or sentence.has(Cue.UNSURE, end, clause.end + 12):
            return None
        denial = denial_before(clause, start)
        if denial is not None or is_denied_after(clause, end):
            yes = not yes
        elif all(flag.is_count and flag.stems for flag in flags):
            return None  # "no transfers" says something, and "transfers" does not
        if denial is not None and " " not in sentence.text[denial:start].strip():
            start = denial
        cells = [c for flag in flags for c in flag.field.cells if not clause.rules_out(c.record)]
        cell = _deciding(cells, clause, yes)
        if cell is None:
            return None
        if bool(truth(cell)) == yes:
            return Finding(start, end, "flag", "supported", [cell.source()], cells=[cell])
        if self._may_mean_something_else(clause, span, cell):
            return None
        why = f"does not match the data: {stating(cell)}"
        verdict = "unsupported" if truth(cell) is None else "contradicted"
        return Finding(start, end, "flag", verdict, [cell.source()], why, [cell])  # type: ignore[arg-type]

    def _may_mean_something_else(self, clause: Clause, span: Span, cell: Cell) -> bool:
        """Such as a policy or a review that has these words, or "the" value that a null will be."""
        sentence = clause.sentence
        if truth(cell) is None and sentence.word_before(span[0]) in ("any", "the", "your"):
            return True
        if truth(cell) is None and sentence.has(Cue.UNSURE, span[1]):  # "... are not specified"
            return True
        if truth(cell) is not None and clause.subject.reaches(cell.record):
            return False
        words = [sentence.words[at] for at in sentence.between(*span) if sentence.is_content(at)]
        evidence = self._evidence
        return evidence.prose_words.issuperset(words) and bool(evidence.prose.with_words(words))


def _deciding(cells: list[Cell], clause: Clause, yes: bool) -> Cell | None:
    """One that agrees, if any does. But what is said of "all" or "both" has to hold for each."""
    sentence = clause.sentence
    is_of_all = sentence.has(Cue.ALL, clause.start, clause.end) and not clause.has(Cue.NOT)
    if is_of_all and clause.subject:
        return next((cell for cell in cells if bool(truth(cell)) != yes), next(iter(cells), None))
    return next((cell for cell in cells if bool(truth(cell)) == yes), next(iter(cells), None))


def _span(flag: Flag, clause: Clause, at: int, taken: set[int]) -> Span | None:
    """Where the flag's words stand, if they all do, close to the one at `at`."""
    sentence = clause.sentence
    near = [i for i in sentence.between(clause.start, clause.end) if abs(i - at) <= _REACH]
    near.sort(key=lambda i: -abs(i - at))
    places = {sentence.stems[i]: i for i in near if i not in taken}
    if not flag.stems <= places.keys():
        return None
    outer = flag.field.stems - flag.field.key.stems
    if len(flag.stems) == 1 and sentence.words[at] in _VAGUE and outer.isdisjoint(sentence.stems):
        return None
    used = [places[word] for word in flag.stems]
    return sentence.starts[min(used)], sentence.ends[max(used)]
