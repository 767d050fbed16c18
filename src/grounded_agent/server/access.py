"""Admission of requests: who is asking, whether they may, and how much they may run at once."""

import hashlib
import hmac
import inspect
import ipaddress
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request

from grounded_agent.errors import ConfigurationError
from grounded_agent.options import at_least
from grounded_agent.threads import run_in_thread

NEEDS_SIGN_IN = "Any other address needs a token or an authenticate function."
_FORWARDED = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


@dataclass(frozen=True)
class User:
    id: str
    context: Any = None
    """What tools get as `ToolContext.context`."""


Authenticate = Callable[[Request], User | Awaitable[User | None] | None]


def is_loopback(host: str | None) -> bool:
    try:
        address = ipaddress.ip_address(host or "")
    except ValueError:
        return (host or "").lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def host_of(request: Request) -> str | None:
    try:
        return urlsplit(f"//{request.headers.get('host', '')}").hostname
    except ValueError:
        return None


class Access:
    def __init__(
        self, token: str | None, authenticate: Authenticate | None, origins: Sequence[str]
    ) -> None:
        if token is not None and authenticate:
            raise ConfigurationError("Pass a token or an authenticate function, and not both.")
        token = token and token.strip()
        if token is not None and not (token and token.isascii() and token.isprintable()):
            raise ConfigurationError("The token must be some printable ASCII text.")
        self._token, self._authenticate, self._origins = token, authenticate, origins
        self.kind: Literal["token", "own", "loopback"] = (
            "token" if token else "own" if authenticate else "loopback"
        )

    def check_host(self, request: Request) -> None:
        """Without sign-in, refuse all but this machine, asking under one of its own names.

        Another name is a site that points its DNS here, or a proxy that lets the world in.
        """
        if self.kind != "loopback":
            return
        peer = request.client.host if request.client else "localhost"
        is_forwarded = any(name in request.headers for name in _FORWARDED)
        is_an_address = "." in peer or ":" in peer  # a test client gives a mere name
        is_far = is_an_address and not is_loopback(peer)
        if is_forwarded or is_far or not is_loopback(host_of(request)):
            raise HTTPException(403, f"This server answers only on localhost. {NEEDS_SIGN_IN}")

    async def user(self, request: Request) -> User:
        self._check_origin(request)
        if self._authenticate:
            return await _authenticated_user(self._authenticate, request)
        if not self._token:
            return User("local")
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(
            given.strip().encode(), self._token.encode()
        ):
            raise HTTPException(
                401, "The token is missing or wrong.", {"WWW-Authenticate": "Bearer"}
            )
        # Many people may hold the one token. Each browser keeps a secret of its own.
        visitor = request.headers.get("x-visitor")
        return User(
            f"visitor-{hashlib.sha256(visitor.encode()).hexdigest()[:32]}" if visitor else "token"
        )

    def _check_origin(self, request: Request) -> None:
        origin = request.headers.get("origin")
        if origin is None or origin in self._origins:
            return
        is_own = origin.partition("://")[2].lower() == request.headers.get("host", "").lower()
        # A proxy may have changed the Host, but a page cannot forge what the browser says here.
        is_vouched = (
            self.kind != "loopback" and request.headers.get("sec-fetch-site") == "same-origin"
        )
        if not (is_own or is_vouched):
            raise HTTPException(403, "Pages of that origin are not allowed to call this server.")


async def _authenticated_user(authenticate: Authenticate, request: Request) -> User:
    is_async = inspect.iscoroutinefunction(authenticate)
    found = (
        authenticate(request) if is_async else await run_in_thread(lambda: authenticate(request))
    )
    user = await found if inspect.isawaitable(found) else found
    if not user:
        raise HTTPException(401, "Please sign in.")
    if not (isinstance(user, User) and isinstance(user.id, str) and user.id):
        raise ConfigurationError(
            "authenticate must return User(id, context) with some text as id, or None."
        )
    return user


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What the server refuses. Each limit counts for one process."""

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
    """Counts the work that is running. Past a limit, more is refused and not queued."""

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
