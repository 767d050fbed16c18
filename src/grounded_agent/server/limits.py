"""How much the server takes, and the count of what is running."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from starlette.exceptions import HTTPException

from grounded_agent.options import at_least


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Each counts for one process."""

    body_bytes: int = 1_000_000
    message_chars: int = 8000
    turns: int = 1000
    turns_per_user: int = 4
    widget_requests: int = 1000
    widget_requests_per_user: int = 16

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            at_least(1, name, value)


class Slots:
    """For work that runs at once. Past a limit it is refused, and not queued."""

    def __init__(self, what: str, in_all: int, per_user: int) -> None:
        self._what, self._in_all, self._per_user = what, in_all, per_user
        self._by_user: Counter[str] = Counter()
        self._taken = 0

    @contextmanager
    def taken_by(self, user_id: str) -> Iterator[None]:
        if self._by_user[user_id] >= self._per_user:
            raise _busy(f"You already have {self._per_user} {self._what} running.")
        if self._taken >= self._in_all:
            raise _busy(f"The server is at its limit of {self._in_all} {self._what}.")
        self._by_user[user_id] += 1
        self._taken += 1
        try:
            yield
        finally:
            self._taken -= 1
            self._by_user[user_id] -= 1
            if not self._by_user[user_id]:
                del self._by_user[user_id]


def _busy(why: str) -> HTTPException:
    return HTTPException(429, f"{why} Try again in a moment.", {"Retry-After": "1"})
