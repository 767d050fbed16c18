"""A verdict on a span of one sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

from grounded_agent.check.evidence import Cell
from grounded_agent.types.claims import PASSING, Kind, Source, Verdict

MAX_SHOWN_CHARS = 60


@dataclass(slots=True)
class Finding:
    start: int
    end: int
    kind: Kind
    verdict: Verdict
    sources: Sequence[Source] = ()
    why: str = ""
    """The reason, as it goes on after the quoted value."""
    cells: Sequence[Cell] = ()
    """Those that the value is from, or should have been."""

    @property
    def ok(self) -> bool:
        return self.verdict in PASSING


def shown(value: object) -> str:
    """A value for a reason, which is one line."""
    text = " ".join(str(value).split()).removesuffix(".0")
    return text if len(text) <= MAX_SHOWN_CHARS else f"{text[:MAX_SHOWN_CHARS]}…"


def described(cell: Cell) -> str:
    """As in "the price of Aurora"."""
    if cell.record.table.is_prose:
        return f'the text "{shown(cell.entry.raw)}"'
    title = cell.record.title
    of = f" of {shown(title.entry.raw)}" if title and title is not cell else ""
    return f"the {shown(_as_a_noun(cell))}{of}"


def _as_a_noun(cell: Cell) -> str:
    """The field's name, so that it can follow "the"."""
    label, unit = cell.field.label, cell.field.key.unit
    name, _, last = label.rpartition(" ")
    if unit and name and last.isalpha():
        return f"{name.removesuffix(' in')} ({last.upper() if unit.currencies else last})"
    is_a_moment = any(value.kind in ("date", "time") for value in cell.entry.values[:1])
    if is_a_moment and label.endswith(("s", "ed", " at", " on")):  # a verb: `departs`, `paid_at`
        return f'"{label}" value'
    return label or "value"


def stating(cell: Cell) -> str:
    """As in "the price of Aurora is 89"."""
    if cell.record.table.is_prose:
        return f'the data says "{shown(cell.entry.raw)}"'
    raw = cell.entry.raw
    value = "not given" if raw is None else str(raw).lower() if isinstance(raw, bool) else raw
    return f"{described(cell)} is {shown(value)}"
