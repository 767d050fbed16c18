"""What a rule is given, and what it gives back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, Protocol

from grounded_agent.check.assertions import Assertion, Predicate
from grounded_agent.check.evidence import Cell, Evidence, Fact, Record
from grounded_agent.check.limits import MAX_SOURCES
from grounded_agent.check.values import Value
from grounded_agent.types.claims import PASSING, Source, Verdict

_OPERANDS_KEPT, _RECORDS_KEPT = 100, 24


class Citable(Protocol):
    def source(self) -> Source: ...


class Cited(NamedTuple):
    """A source that is made already."""

    made: Source

    def source(self) -> Source:
        return self.made


@dataclass(slots=True)
class Decision:
    verdict: Verdict
    cited: Sequence[Citable] = ()
    why: str = ""
    """The reason, as it goes on after the quoted value."""
    cells: Sequence[Cell] = ()
    """Those that the value is from, or should have been."""
    start: int | None = None
    """Where the claim starts, if that is before its value: "less than €100"."""
    is_worked_out: bool = False

    @property
    def ok(self) -> bool:
        return self.verdict in PASSING

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(dict.fromkeys(one.source() for one in self.cited[:MAX_SOURCES]))


NO_CLAIM = Decision("supported")
"""The words state nothing after all."""


Level = Literal["fail", "doubt", "off"]


class Rule(NamedTuple):
    name: str
    """Users see and configure it, so it never changes."""
    handles: type
    judge: Callable[..., Decision | None]
    """None leaves the assertion to the next rule."""
    level: Level | None = None
    """What its findings are by default. None for a rule that lets an assertion pass."""
    needs_words: bool = True
    """In a language whose words the check does not know, its failures are only doubts."""


class Operand(NamedTuple):
    value: Value
    cited: Sequence[Citable]
    is_worked_out: bool = False
    place: tuple[int, int] = (-1, 0)
    """The number of its sentence, and where it starts there."""

    @classmethod
    def of(cls, fact: Fact) -> "Operand":
        return cls(fact.value, [fact])

    @property
    def fact(self) -> Fact | None:
        """Its first source, if that is a value in a cell."""
        return self.cited[0] if self.cited and isinstance(self.cited[0], Fact) else None


@dataclass
class Ledger:
    """What the reply has said so far, which later values may be worked out from."""

    operands: list[Operand] = field(default_factory=list)
    """In the reply's order."""
    records: list[Record] = field(default_factory=list)
    """Those that it has singled out, the latest first."""
    sentence: int = 0
    items: set[int] = field(default_factory=set)
    """The sentences that are lines of a list or a table."""

    @property
    def here(self) -> list[Operand]:
        """Those of the sentence that is being judged."""
        return [operand for operand in self.operands if operand.place[0] == self.sentence]

    def add(self, value: Value, decision: Decision, sentence: int) -> None:
        place = sentence, value.start
        self.operands.append(Operand(value, decision.cited, decision.is_worked_out, place))
        if len(self.operands) > 1 and place < self.operands[-2].place:
            self.operands.sort(key=lambda operand: operand.place)

    def name(self, records: Iterable[Record]) -> None:
        self.records = list(dict.fromkeys([*records, *self.records]))[:_RECORDS_KEPT]

    def end_sentence(self) -> None:
        self.sentence += 1
        del self.operands[:-_OPERANDS_KEPT]


class Case(Generic[Predicate]):
    """One assertion, with all that it may be judged by."""

    def __init__(self, assertion: Assertion[Predicate], evidence: Evidence, ledger: Ledger) -> None:
        self.assertion, self.evidence, self.ledger = assertion, evidence, ledger
        self.predicate, self.subject = assertion.predicate, assertion.subject

    def records(self) -> list[Record]:
        """The subject's, or with none those that are the only ones of their kind."""
        return self.subject.records() or self.evidence.only_records
