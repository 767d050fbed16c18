"""Spoken approval of tool calls: the words that ask for it, and the reading of the answer."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from grounded_agent.agents.answers import NO, POLITE, YES, answer_words, read_answer
from grounded_agent.agents.approvals import undecided
from grounded_agent.types import ToolCall
from grounded_agent.types.reply import Paused
from grounded_agent.voice.normalization import spell_out

MAX_UNCLEAR_WORDS = 3
_PLAIN = re.compile(r"(?:[^\W\d_]|['-])+[.,!?]?|[$€£]?\d{1,2}|[$€£]?\d+\.\d\d|\d{4}-\d\d-\d\d\S*")


@dataclass(frozen=True, kw_only=True)
class Phrases:
    """The fixed phrases that a session says, and the answers that it takes for yes or no.

    Answers are compared in lower case and with no punctuation.
    """

    about_to: str = "I need your approval for this:"
    confirm: str = "Shall I go ahead? Please say yes or no."
    missed: str = "Sorry, I didn't catch that. Please ask me again."
    too_long: str = "Sorry, that was too long for me. Please say it in fewer words."
    yes: tuple[str, ...] = YES
    no: tuple[str, ...] = NO
    polite: tuple[str, ...] = POLITE
    """Words that may accompany a yes or a no, but count as neither."""

    def read(self, answer: str) -> Literal["yes", "no", "unclear", "other"]:
        """Classify an answer. A short one that is neither yes nor no is "unclear"."""
        if (is_yes := read_answer(answer, self.yes, self.no, self.polite)) is not None:
            return "yes" if is_yes else "no"
        return "unclear" if len(answer_words(answer)) <= MAX_UNCLEAR_WORDS else "other"

    def describe(self, call: ToolCall) -> str:
        """Return the text that reads out a call's name, arguments, summary and warning."""
        arguments = (
            f"{_humanize(name)} {_describe_value(value)}"
            for name, value in call.arguments.items()
            if value is not None
        )
        summary = "".join(f"{text.rstrip('. ')}. " for text in (call.summary, call.warning) if text)
        return f"{self.about_to} {', '.join([_humanize(call.name), *arguments])}. {summary}"


@dataclass
class PendingApproval:
    """A paused turn, with the user's decisions on its calls so far."""

    paused: Paused
    decisions: dict[str, bool] = field(default_factory=dict)
    was_heard: bool = False
    """Whether the user has heard the next call in full. Until then a yes does not count."""

    @property
    def next_call(self) -> ToolCall | None:
        return next(iter(undecided(self.paused, self.decisions)), None)

    def answer(self, meaning: str) -> None:
        counts = meaning == "no" or (meaning == "yes" and self.was_heard)
        if counts and (call := self.next_call):
            self.decisions[call.id], self.was_heard = meaning == "yes", False


def _humanize(name: str) -> str:
    return re.sub(r"[_-]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _describe_value(value: Any) -> str:
    """Return an argument's value as text that can be read out exactly."""
    if isinstance(value, dict):
        return ", ".join(f"{_humanize(key)} {_describe_value(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_describe_value, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{Decimal(str(value)):f}"
    # Spell out other words, or a mark could be dropped as Markdown and a code read as an amount.
    words = (word if _PLAIN.fullmatch(word) else spell_out(word) for word in str(value).split())
    return " ".join(words)
