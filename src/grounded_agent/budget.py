"""Caps on what a turn may spend, and the count of what it has spent."""

import asyncio
import math
import time
from collections.abc import Iterator
from contextlib import aclosing
from dataclasses import dataclass, replace

from grounded_agent.errors import BudgetExceededError, ConfigurationError
from grounded_agent.types import Usage
from grounded_agent.types.events import Events


@dataclass(frozen=True, kw_only=True)
class Budget:
    """For one turn, with all the agents that work for it. Past a cap, `BudgetExceededError`."""

    tokens: int | None = None
    """No model call starts once so many are spent. The one before it may overshoot."""
    model_calls: int | None = None
    tool_calls: int | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        for name, cap in vars(self).items():
            if cap is not None and not (type(cap) in (int, float) and cap > 0):
                raise ConfigurationError(f"A budget's {name} must be above 0, not {cap!r}.")


NO_CAPS = Budget()


class Meter:
    """What one agent spends in a turn. That also counts for the agents around it."""

    def __init__(self, budget: Budget | None = None, outer: "Meter | None" = None) -> None:
        self._budget, self._outer = budget or NO_CAPS, outer
        self._reported = Usage()
        self._model_calls = self._tool_calls = 0

    @property
    def usage(self) -> Usage:
        return replace(self._reported, model_calls=self._model_calls)

    @property
    def model_calls_left(self) -> float:
        return min((m._budget.model_calls or math.inf) - m._model_calls for m in self._outwards())

    def start_model_call(self) -> None:
        for meter in self._outwards():
            meter._require("model_calls", meter._model_calls + 1)
            meter._require("tokens", meter._reported.total_tokens + 1)
        for meter in self._outwards():
            meter._model_calls += 1

    def add(self, usage: Usage) -> None:
        for meter in self._outwards():
            meter._reported += usage

    def start_tool_calls(self, count: int) -> None:
        for meter in self._outwards():
            meter._tool_calls += count
            meter._require("tool_calls", meter._tool_calls)

    def in_time(self, events: Events) -> Events:
        seconds = self._budget.seconds
        return events if seconds is None else self._within(seconds, events)

    async def _within(self, seconds: float, events: Events) -> Events:
        """The clock runs only while an event is awaited: the reader's time is its own."""
        left = seconds
        async with aclosing(events):
            while True:
                start = time.monotonic()
                try:
                    async with asyncio.timeout(left) as timer:
                        event = await anext(events)
                except TimeoutError:
                    if not timer.expired():
                        raise
                    raise BudgetExceededError("seconds", seconds, self.usage) from None
                left -= time.monotonic() - start
                yield event
                if event.type == "done":
                    return

    def _require(self, cap: str, needed: float) -> None:
        if (allowed := getattr(self._budget, cap)) is not None and needed > allowed:
            raise BudgetExceededError(cap, allowed, self.usage)

    def _outwards(self) -> Iterator["Meter"]:
        meter: Meter | None = self
        while meter:
            yield meter
            meter = meter._outer


def read_budget(budget: object) -> Budget | None:
    if not isinstance(budget, Budget | None):
        raise ConfigurationError(f"budget must be a Budget, not {type(budget).__name__}.")
    return budget
