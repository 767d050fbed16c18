"""What the check finds in a reply."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, Self, TypeVar

Kind = Literal[
    "number",
    "money",
    "percent",
    "quantity",
    "date",
    "time",
    "id",
    "url",
    "email",
    "phone",
    "name",
    "flag",
    "choice",
    "action",
    "relation",
    "citation",
    "statement",
]
Verdict = Literal["supported", "derived", "echoed", "unsupported", "misattributed", "contradicted"]
Origin = Literal["tool", "prompt", "user", "history", "call"]

PASSING = ("supported", "derived", "echoed")


@dataclass(frozen=True, kw_only=True)
class Source:
    """Where a value stands in the evidence."""

    origin: Origin
    """`call` is a call's arguments. `history` is an earlier reply, in place of its lost feed."""
    call_id: str | None = None
    tool: str | None = None
    pointer: str = ""
    """A JSON Pointer into the call's result."""
    span: tuple[int, int] | None = None
    """The characters of the value, if the pointer leads to a text that holds more."""
    value: str | int | float | bool | None = None
    record: str | None = field(default=None, compare=False)
    """The name of the value's record, from the data that was shown: "Halo", "order 1042"."""
    label: str | None = field(default=None, compare=False)
    """The name of the value's field, in words. None if the value is the record's name."""
    unit: str | None = field(default=None, compare=False)
    """A currency ("EUR", or "EUR/100" for cents), a unit's name in CLDR, or "unix-time"."""


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A span of the reply that states a value, an action or a relation, or that a judge stopped."""

    start: int
    end: int
    text: str
    kind: Kind
    verdict: Verdict
    sources: tuple[Source, ...] = ()
    """For a derived value, its operands. For a failure, what the data holds instead."""
    reason: str | None = None
    rule: str | None = None
    """The name of the rule that gave the verdict."""
    working: str | None = None
    """The expression by which the writer worked the value out, such as `89 - 59`."""
    language: str | None = field(default=None, compare=False)
    """The code of its sentence's language, if the check could tell."""

    @property
    def ok(self) -> bool:
        return self.verdict in PASSING

    def to_dict(self) -> dict[str, Any]:
        """The claim as plain JSON values."""
        sources = [asdict(s) | {"span": s.span and list(s.span)} for s in self.sources]
        return vars(self) | {"sources": sources}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        sources = (Source(**s | {"span": s["span"] and tuple(s["span"])}) for s in data["sources"])
        return replace(cls(**data), sources=tuple(sources))


T = TypeVar("T", Source, Claim)


def copy_with(original: T, **changes: Any) -> T:
    """Do as `dataclasses.replace` does, several times as fast: each claim is copied a few times."""
    copy = object.__new__(type(original))
    vars(copy).update(vars(original), **changes)
    return copy


@dataclass(frozen=True)
class Report:
    claims: list[Claim]
    doubts: list[Claim] = field(default_factory=list)
    """Findings that rest on a guess. They stop nothing, and are not among the claims."""

    @property
    def ok(self) -> bool:
        return not self.failures

    @property
    def failures(self) -> list[Claim]:
        return [claim for claim in self.claims if not claim.ok]


@dataclass(frozen=True)
class Rejection:
    """A passage that the gate held back."""

    text: str
    claims: list[Claim]
    feed: str
    """What the presenter was given. Empty in a turn with no call."""
