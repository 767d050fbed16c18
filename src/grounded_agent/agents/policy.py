"""What an agent does about a value that fails the check."""

import inspect
from dataclasses import dataclass, field
from typing import Literal, get_args

from grounded_agent.agents.settings import at_least, one_of
from grounded_agent.check.options import DEFAULT_CHECKS, Checks
from grounded_agent.errors import ConfigurationError
from grounded_agent.grounding.fallback import Fallback, FallbackChoice

OnUngrounded = Literal["repair", "raise", "flag", "off"]
MODES: tuple[OnUngrounded, ...] = get_args(OnUngrounded)


@dataclass(frozen=True)
class Policy:
    mode: OnUngrounded
    max_repairs: int = 1
    fallback: FallbackChoice = field(default_factory=Fallback)
    checks: Checks = DEFAULT_CHECKS

    def __post_init__(self) -> None:
        one_of(MODES, "on_ungrounded", self.mode)
        at_least(0, "max_repairs", self.max_repairs)
        is_sync = callable(self.fallback) and not inspect.iscoroutinefunction(self.fallback)
        if not (is_sync or isinstance(self.fallback, Fallback | str)):
            raise ConfigurationError("fallback must be a Fallback, a string or a sync function.")

    @property
    def holds(self) -> bool:
        """Whether text waits for the check."""
        return self.mode in ("repair", "raise")

    @property
    def words(self) -> Fallback:
        return self.fallback if isinstance(self.fallback, Fallback) else Fallback()


UNCHECKED = Policy("off")
