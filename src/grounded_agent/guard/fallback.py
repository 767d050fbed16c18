"""The fixed text that ends a reply which could not be repaired. No model writes it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grounded_agent.check.evidence import Cell, Fact, Record
from grounded_agent.check.evidence.calls import has_failed
from grounded_agent.check.evidence.compare import unit_of
from grounded_agent.check.values import MONEY
from grounded_agent.types import CapturedToolResult, Rejection

MAX_RECORDS, MAX_FIELDS, MAX_VALUE_CHARS = 5, 8, 80
_NUMBER = re.compile(r"-?\d{1,30}(?:\.\d{1,30})?")
_MARKUP = re.compile(r"[\\`*<>\[\]]")


@dataclass(frozen=True, kw_only=True)
class Fallback:
    """The fallback's fixed words."""

    intro: str = "Here is what I can confirm:"
    unsure: str = "Sorry, I can't confirm that."
    nothing: str = "Sorry, I found nothing for that."
    failed: str = "Sorry, I couldn't look that up just now."
    yes: str = "yes"
    no: str = "no"
    done: str = "What you approved was done."
    carried_out: str = "What you asked for was done."
    refused: str = "You did not approve that, so nothing was done."
    not_done: str = "Sorry, that did not work, and it was not done."
    partly_done: str = "Only part of that was done. The rest was not."
    maybe_done: str = "Sorry, I can't tell whether that was done. Please check before you retry."

    def for_failed_action(self, results: Sequence[CapturedToolResult]) -> str:
        """Return the whole reply of a turn that has `failed_actions`."""
        undone = failed_actions(results)
        # A tool whose rule asks only at times may also have run without approval.
        names = {r.name for r in results if r.approval or r.writes == "declared"}
        acts = [result for result in results if result.name in names]
        if any(result.may_have_run for result in acts):
            return self.maybe_done
        if any(result.error is None for result in acts):
            words = self.partly_done
        elif all(result.approval == "refused" for result in undone):
            words = self.refused
        else:
            words = self.not_done
        return " ".join([words, *dict.fromkeys(r.for_user for r in undone if r.for_user)])

    def text(self, cells: Sequence[Cell], results: Sequence[CapturedToolResult]) -> str:
        """Return a line for each record among the `cells` that the rejected text spoke of."""
        by_record: dict[Record, list[Cell]] = {}
        for cell in dict.fromkeys(cells):
            # A sentence of prose may be an internal note, or an order to the reader.
            is_field = not cell.is_prose and cell.field.label
            if is_field and cell.raw is not None and cell is not cell.record.title:
                by_record.setdefault(cell.record, []).append(cell)
        rows = [row for row in by_record.items() if any(c.field.sort != "id" for c in row[1])]
        lines = list(dict.fromkeys(self._line(*row) for row in rows))
        if lines:
            intro = f"{done} {self.intro}" if (done := self._done(results)) else self.intro
            return "\n".join([intro, "", *lines[:MAX_RECORDS]])
        if results and all(result.error is not None for result in results):
            if any(result.writes and result.may_have_run for result in results):
                return self.maybe_done
            return self.not_done if any(result.writes for result in results) else self.failed
        if results and all(map(_is_empty, results)) and not self._done(results):
            return self.nothing
        return self.without_values(results)

    def without_values(self, results: Sequence[CapturedToolResult]) -> str:
        """Return one sentence for a reply that has no record to list."""
        # A user who read "I can't confirm that" of a booking would book again.
        return self._done(results) or self.unsure

    def _done(self, results: Sequence[CapturedToolResult]) -> str:
        """Return the words that say that an action succeeded, or "" if none did."""
        returned = (result for result in results if result.error is None)
        done = [r for r in returned if not has_failed(r.structured_content or r.content)]
        if any(result.approval == "approved" for result in done):
            return self.done
        return self.carried_out if any(result.writes == "declared" for result in done) else ""

    def _line(self, record: Record, cells: list[Cell]) -> str:
        fields = "; ".join(self._field(cell) for cell in cells[:MAX_FIELDS])
        title = record.title
        if title is None:
            return f"- {fields}"
        return f"- {'#' * str(title.raw).isdigit()}{_plain(title.raw)} ({fields})"

    def _field(self, cell: Cell) -> str:
        raw, unit = cell.raw, cell.field.unit
        words = cell.field.label.split()
        value = _plain(raw)
        is_number = _NUMBER.fullmatch(str(raw)) is not None
        if isinstance(raw, bool):
            value = self.yes if raw else self.no
        elif is_number and cell.field.sort == "money":
            money = unit_of(Fact(cell.values[0], cell), MONEY) or MONEY
            amount = cell.values[0].readings[0] * money.size
            value = f"{amount:,.2f} {'/'.join(sorted(money.currencies))}".strip()
            words = words[:-1] if unit and len(words) > 1 else words
        elif is_number and unit and len(words) > 1:
            value = f"{value} {'°' * (unit.dimension == 'temperature')}{words.pop()}"
            value = value.upper() if "°" in value else value
        return f"{' '.join(words)}: {value}"


FallbackChoice = Fallback | str | Callable[[Rejection], str]


def fixed_words(choice: FallbackChoice) -> Fallback:
    """Return the application's fixed words, or the defaults if it gave a string or a function."""
    return choice if isinstance(choice, Fallback) else Fallback()


def failed_actions(results: Sequence[CapturedToolResult]) -> list[CapturedToolResult]:
    """Return the actions that were refused or failed, and that no later try made good.

    An action is a call that needed approval, or whose tool has `writes=True`. If any is returned,
    no model writes the reply, since it might say that the action was done.
    """
    asked = [result for result in results if result.approval]
    last = max((result.pauses for result in asked), default=0)
    undone = [result for result in asked if result.pauses == last and result.error is not None]
    writes = [result for result in results if result.writes == "declared" and not result.approval]
    done_at = {r.name: r.step for r in sorted(results, key=lambda r: r.step) if r.error is None}
    failed = (result for result in writes if result.error is not None)
    return undone + [r for r in failed if r.may_have_run or done_at.get(r.name, -1) <= r.step]


def _is_empty(result: CapturedToolResult) -> bool:
    data = result.structured_content
    if isinstance(data, dict) and any(isinstance(value, list) for value in data.values()):
        return not any(value for value in data.values() if isinstance(value, list | dict))
    return data == [] or not (data or result.has_text)


def _plain(value: object) -> str:
    """Return a value as one short line, with no markup that a page would act on."""
    text = " ".join(str(value).split())
    text = text.removesuffix(".0") if isinstance(value, float) else text
    text = text.replace("_", " ") if text.islower() and text.replace("_", "").isalpha() else text
    text = text if len(text) <= MAX_VALUE_CHARS else f"{text[:MAX_VALUE_CHARS].rpartition(' ')[0]}…"
    return _MARKUP.sub(r"\\\g<0>", text)
