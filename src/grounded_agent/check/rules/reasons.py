"""The words of a reason, which is one line."""

from grounded_agent.check.evidence import Cell
from grounded_agent.check.rules.case import Decision
from grounded_agent.types.claims import Verdict

MAX_SHOWN_CHARS = 60


def shown(value: object) -> str:
    text = " ".join(str(value).split()).removesuffix(".0")
    return text if len(text) <= MAX_SHOWN_CHARS else f"{text[:MAX_SHOWN_CHARS]}…"


def described(cell: Cell) -> str:
    """As in "the price of Aurora"."""
    if cell.is_prose:
        return f'the text "{shown(cell.raw)}"'
    title = cell.record.title
    of = f" of {shown(title.raw)}" if title and title is not cell else ""
    return f"the {shown(_as_a_noun(cell))}{of}"


def _as_a_noun(cell: Cell) -> str:
    """The field's name, so that it can follow "the"."""
    label, unit = cell.field.label, cell.field.key.unit
    name, _, last = label.rpartition(" ")
    if unit and name and last.isalpha() and cell.field.key.stems - cell.field.telling_stems:
        return f"{name.removesuffix(' in')} ({last.upper() if unit.currencies else last})"
    is_a_moment = any(value.kind in ("date", "time") for value in cell.values[:1])
    if is_a_moment and label.endswith(("s", "ed", " at", " on")):  # a verb: `departs`, `paid_at`
        return f'"{label}" value'
    return label or "value"


def stating(cell: Cell) -> str:
    """As in "the price of Aurora is 89"."""
    if cell.is_prose:
        return f'the data says "{shown(cell.raw)}"'
    raw = cell.raw
    value = "not given" if raw is None else str(raw).lower() if isinstance(raw, bool) else raw
    return f"{described(cell)} is {shown(value)}"


def at_odds_with(cell: Cell, verdict: Verdict = "contradicted") -> Decision:
    return Decision(verdict, [cell], f"does not match the data: {stating(cell)}", [cell])
