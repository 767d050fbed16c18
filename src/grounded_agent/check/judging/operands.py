"""What a derived value may be worked out from."""

from collections.abc import Sequence
from typing import NamedTuple

from grounded_agent.check.evidence import Record
from grounded_agent.check.language import Cue
from grounded_agent.check.reading.value import Value
from grounded_agent.types.claims import Source


class Operand(NamedTuple):
    value: Value
    sources: Sequence[Source]
    is_result: bool = False
    """It was itself worked out."""


class Working(NamedTuple):
    cues: frozenset[Cue]
    """The arithmetic that the wording announces."""
    operands: Sequence[Operand]
    """The values of the question and of the reply so far, the latest last."""
    records: Sequence[Record]
    """Those that the reply has named."""


class Result(NamedTuple):
    number: float
    sources: Sequence[Source]
    is_quotient: bool = False
    """It may have more places than anyone would write."""

    def times(
        self, factor: float, sources: Sequence[Source], *, is_quotient: bool = False
    ) -> "Result":
        return Result(self.number * factor, [*self.sources, *sources], is_quotient)

    def minus(self, other: "Result") -> "Result":
        return Result(self.number - other.number, [*self.sources, *other.sources])


def total(terms: Sequence[Result]) -> Result:
    return Result(sum(t.number for t in terms), [source for t in terms for source in t.sources])
