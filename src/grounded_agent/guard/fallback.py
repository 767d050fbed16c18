"""The fixed text that ends a reply which could not be repaired. No model writes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from grounded_agent.check import Evidence
from grounded_agent.check.evidence import Cell
from grounded_agent.check.evidence.calls import has_failed
from grounded_agent.check.evidence.echoes import found_nothing
from grounded_agent.check.text.words import read_key
from grounded_agent.errors import ConfigurationError
from grounded_agent.guard.language import language_of
from grounded_agent.guard.listing import list_cells
from grounded_agent.guard.selection import all_cells
from grounded_agent.guard.translations import WORDS
from grounded_agent.types import CapturedToolResult, Rejection
from grounded_agent.types.feeds import ShownResult


@dataclass(frozen=True, kw_only=True)
class Fallback:
    """The fallback's fixed words. Those that are left as they are follow the user's language."""

    intro: str = "Here is what I can confirm:"
    more: str = "There are more, which are not listed here."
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
    unfinished: str = "Sorry, I could not finish my answer."
    action_done: str = "Done:"
    action_not_done: str = "Not done:"
    action_unknown: str = "It is not known whether this was done, so please check:"
    already_done: str = "This was already done in this conversation. Approving does it again."
    maybe_already_done: str = "This may already have been done. Approving could do it twice."
    language: str | None = None
    """A locale such as "en" or "de_CH", for the words and formats of every conversation."""

    def __post_init__(self) -> None:
        if self.language not in (None, "en", *WORDS):
            from babel import Locale, UnknownLocaleError

            try:
                Locale.parse(self.locale)
            except (AttributeError, ValueError, UnknownLocaleError):
                wrong = f'language must be a locale such as "de_CH", not {self.language!r}.'
                raise ConfigurationError(wrong) from None

    @property
    def locale(self) -> str:
        return (self.language or "en").replace("-", "_")

    def undone(self, results: Sequence[CapturedToolResult]) -> str | None:
        """Return the whole reply if the turn has `failed_actions`, and else None."""
        return self.for_failed_action(results) if failed_actions(results) else None

    def for_failed_action(self, results: Sequence[CapturedToolResult]) -> str:
        """Return the whole reply of a turn that has `failed_actions`."""
        undone = failed_actions(results)
        # A tool whose rule asks only at times may also have run without approval.
        names = {r.name for r in results if r.approval or r.writes}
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
        """Return a line for each record among the `cells`, or one sentence if there is none."""
        if lines := list_cells(cells, self):
            return f"{self.for_actions(results)} {self.intro}\n\n{lines}".lstrip()
        if results and all(result.error is not None for result in results):
            if any(result.writes and result.may_have_run for result in results):
                return self.maybe_done
            return self.not_done if any(result.writes for result in results) else self.failed
        if results and all(map(_is_empty, results)) and not self.for_actions(results):
            return self.nothing
        return self.without_values(results)

    def without_values(self, results: Sequence[CapturedToolResult]) -> str:
        """Return one sentence for a reply that has no record to list."""
        # A user who read "I can't confirm that" of a booking would book again.
        return self.for_actions(results) or self.unsure

    def for_actions(self, results: Sequence[CapturedToolResult]) -> str:
        """Return the words that say how the actions that returned went, or "" if none did."""
        actions = [r for r in results if r.error is None and (r.approval or r.writes == "declared")]
        done = [r for r in actions if not has_failed(r.structured_content or r.content)]
        if not done:
            return self.not_done if actions else ""
        done_at = {result.name: result.step for result in sorted(done, key=lambda r: r.step)}
        if any(r not in done and done_at.get(r.name, -1) <= r.step for r in actions):
            return self.partly_done
        return self.done if any(result.approval for result in done) else self.carried_out


FallbackChoice = Fallback | str | Callable[[Rejection], str]


def fixed_words(choice: FallbackChoice, conversation: Sequence[str]) -> Fallback:
    """Return the application's own words, and for the rest ours in the conversation's language.

    Args:
        conversation: What was said, the latest last.
    """
    words = choice if isinstance(choice, Fallback) else Fallback()
    words = words if words.language else replace(words, language=language_of(conversation))
    ours = WORDS.get(words.locale.partition("_")[0].lower(), {})
    left = {k: text for k, text in ours.items() if getattr(words, k) == getattr(Fallback, k)}
    return replace(words, **left) if left else words


def list_results(shown: Sequence[ShownResult], words: Fallback) -> str:
    """Return the fields that a feed shows of some results as a Markdown list, or "" if none.

    Args:
        shown: Results of `Feed.find_shown()`, so that nothing a curator left out is listed.
        words: Those that `fixed_words` returned.
    """
    evidence = Evidence()
    for result in shown:
        evidence.add_result(result["id"], result["name"], result["data"], result["arguments"])
    return list_cells(all_cells(evidence), words, max_fields=20)  # a reference may come last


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
        has_parts = any(value for value in data.values() if isinstance(value, list | dict))
        is_a_record = any(read_key(str(key)).has("name") for key in data)
        return not (has_parts or is_a_record) and found_nothing(data, result.arguments)
    return data == [] or not (data or result.has_text)
