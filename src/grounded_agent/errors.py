"""Every exception that the library raises."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grounded_agent.types.claims import Claim
    from grounded_agent.types.reply import Usage


class GroundedAgentError(Exception):
    """The base of all our exceptions."""


class ConfigurationError(GroundedAgentError, ValueError):
    """An agent, tool or model is set up wrongly, or an extra is not installed."""


class InvalidInputError(GroundedAgentError, ValueError):
    """A question, a history or the input of the check cannot be read."""


class TooLargeError(InvalidInputError):
    """A reply or its evidence is past a limit of the check."""


class UnsupportedError(GroundedAgentError, ImportError):
    """A name from agent-squad that has no counterpart here. The message says what to use."""


class ToolError(GroundedAgentError):
    """Raise it in a tool to tell the gatherer what went wrong.

    The text of any other exception goes to the log alone.

    Args:
        for_user: Where the call needs approval, this follows the words that say it was not done.
    """

    def __init__(self, *args: object, for_user: str | None = None) -> None:
        super().__init__(*args)
        self.for_user = for_user


class StorageError(GroundedAgentError):
    """The database cannot be opened, read or written. The driver's exception is `__cause__`."""


class AudioError(GroundedAgentError):
    """A file is not audio, a device is missing, or an utterance is too long."""


class NotPausedError(GroundedAgentError):
    """No such approval waits for this user: it was answered or dropped, or is someone else's."""


class UngroundedError(GroundedAgentError):
    """With `on_ungrounded="raise"`, a value failed the check. `claims` are those that did."""

    def __init__(self, claims: "list[Claim]") -> None:
        super().__init__(claims)
        self.claims = claims

    def __str__(self) -> str:
        return " ".join(str(claim.reason) for claim in self.claims)


class BudgetExceededError(GroundedAgentError):
    """A turn reached a `limit` of its `Budget`. `cap` is that field's name."""

    def __init__(self, cap: str, limit: float, usage: "Usage") -> None:
        super().__init__(cap, limit, usage)
        self.cap, self.limit, self.usage = cap, limit, usage

    def __str__(self) -> str:
        return f"The turn was stopped at its budget of {self.cap}={self.limit}."


class ModelError(GroundedAgentError):
    """A model call failed. The SDK's exception, if there was one, is `__cause__`."""


class ModelAuthenticationError(ModelError):
    """The key is missing, wrong or not allowed to use the model."""


class ModelRateLimitError(ModelError):
    """The provider is overloaded, or a quota is used up."""


class ModelServerError(ModelError):
    """The provider failed on its own side."""


class ContextTooLongError(ModelError):
    """The request does not fit into the model's context window."""


class ModelConnectionError(ModelError):
    """The provider was not reached, or its stream ended before the finish event."""


class ModelTimeoutError(ModelError):
    """The model was silent for longer than its `timeout`."""


class ModelRefusalError(ModelError):
    """The model, or a filter in front of it, declined to answer."""


class BadReplyError(ModelError):
    """The model's reply is malformed or empty."""
