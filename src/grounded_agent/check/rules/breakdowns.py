"""The rule on a value that follows from the figures around it, which may come after it.

"You would get €182 back. The chairs were €230, less €48 for collection." Showing the figures
names the operation, so no word has to. Only values that the check has passed count.
"""

from collections.abc import Iterator
from itertools import combinations, product
from math import copysign

from grounded_agent.check.assertions import Compares, Operation
from grounded_agent.check.evidence import Fact
from grounded_agent.check.rules.arithmetic import (
    LARGEST_OPERAND,
    Operands,
    Term,
    distinct,
    first_equal,
    is_telling,
    percent,
    total,
)
from grounded_agent.check.rules.case import Citable, Decision, Ledger, Operand
from grounded_agent.check.rules.lookup import Lookup
from grounded_agent.check.rules.periods import duration, offset
from grounded_agent.check.values import NUMERIC

_BEFORE, _AFTER, _LONGEST_MIXED = 4, 6, 4


def may_follow(case: Lookup) -> bool:
    """Whether it is worth waiting for. "The Halo costs €79" is about a field, and is not."""
    value, predicate = case.value, case.predicate
    if value.kind not in NUMERIC:
        return predicate.is_a_deadline
    if value.is_ending or value.is_ordinal or isinstance(predicate, Compares):
        return False
    words, by_stem = case.wording.before, case.evidence.fields_by_stem
    named = (f.telling_stems for word in words for f in by_stem.get(word, ()) if f.kinds & NUMERIC)
    is_given = predicate.is_predicate and any(stems and stems <= words for stems in named)
    if is_given and not predicate.near & Operation.SUM:  # "the late fee is €35"
        return False
    is_named = any(referent.cells[0].field.holds_names for referent in case.subject.sure)
    is_of_a_field = is_named and case.assertion.is_stated and case.expected
    return abs(value.readings[0]) < LARGEST_OPERAND and (
        bool(predicate.operations) or not is_of_a_field
    )


def breakdown(case: Lookup, sentence: int) -> Decision | None:
    """It follows from the values nearest to it. `sentence` is the number of its own."""
    place = sentence, case.value.start
    before = [operand for operand in case.ledger.operands if operand.place < place][-_BEFORE:]
    after = [operand for operand in case.ledger.operands if operand.place > place]
    own = [operand for operand in before if operand.place[0] == sentence]
    near = Lookup(case.assertion, case.evidence, Ledger(own + after[:_AFTER], [], sentence))
    if case.value.kind not in NUMERIC:
        return offset(near)
    found = first_equal(case, _results(Operands(case), before, after))
    found = found or percent(near) or duration(near)
    return found if found and not all(map(_is_an_echo, found.cited)) else None


def _is_an_echo(cited: Citable) -> bool:
    return isinstance(cited, Fact) and cited.cell.provenance.origin in ("user", "call")


def _results(operands: Operands, before: list[Operand], after: list[Operand]) -> Iterator[Term]:
    case, nearest = operands.case, before + after[:_AFTER]
    terms, runs = distinct(operands.terms(nearest)), list(_runs(operands, after))
    yield from map(total, runs)
    operations = case.predicate.operations
    if operations & Operation.PER_PERIOD:
        yield from (by(Term(12, ())) for term in terms for by in (term.times, term.over))
    may_subtract = operations & Operation.DIFFERENCE or not operations & Operation.SUM
    if not is_telling(case.value):  # so almost any two numbers would give it
        first_two = distinct(operands.terms(after))[:2]
        yield from (one.minus(other) for one, other in combinations(first_two, 2) if may_subtract)
        return
    yield from (one.minus(other) for one, other in combinations(terms, 2) if may_subtract)
    unlisted = [operand for operand in nearest if operand.place[0] not in case.ledger.items]
    yield from map(total, combinations(distinct(operands.terms(unlisted)), 2))
    for first, *rest in (run for run in runs if may_subtract and len(run) <= _LONGEST_MIXED):
        for signs in product((1, -1), repeat=len(rest)):
            yield total([first, *(t.times(Term(n, ())) for t, n in zip(rest, signs, strict=True))])
    for count in (o for o in (*case.asked, *nearest) if o.value.kind in ("number", "quantity")):
        factor = Term(min(abs(count.value.readings[0]), LARGEST_OPERAND), count.cited)
        others = (term for term in terms if term.cited is not count.cited)
        yield from (by(factor) for term in others for by in (term.times, term.over))


def _runs(operands: Operands, after: list[Operand]) -> Iterator[list[Term]]:
    """The first few like values. A total that leaves out a line of a list is a wrong one."""
    items, ours = operands.case.ledger.items, abs(operands.case.value.readings[0])
    # In prose a value that is said again is the same one, and a minus that is written counts.
    said_once = {o.place if o.place[0] in items else o.value.readings: o for o in after[::-1]}
    like = [
        (o.place[0], term._replace(number=copysign(term.number, o.value.readings[0])))
        for o in sorted(said_once.values(), key=lambda operand: operand.place)
        for term in operands.terms([o])
    ]
    for end in range(2, len(like) + 1):
        last = like[end - 1][0]
        left_out = (at for at, term in like[end:] if at > last and term.number != ours)
        if last not in items or next(left_out, None) not in items:
            yield [term for _, term in like[:end]]
