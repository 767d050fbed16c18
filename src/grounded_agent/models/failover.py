"""A second model that takes over when the first is down."""

import logging
import time
from collections.abc import Callable
from contextlib import aclosing

from grounded_agent.check.text.split import Splitter
from grounded_agent.errors import (
    BadReplyError,
    ConfigurationError,
    ModelConnectionError,
    ModelRateLimitError,
    ModelServerError,
    ModelTimeoutError,
)
from grounded_agent.models.model import Deltas, Model, ModelRequest
from grounded_agent.models.names import resolve_model

log = logging.getLogger(__name__)

# Not a wrong key or request, which should be noticed, and not a refusal, which should stand.
OUTAGES = (
    BadReplyError,
    ModelConnectionError,
    ModelRateLimitError,
    ModelServerError,
    ModelTimeoutError,
)


class FailoverModel(Model):
    """Asks its models in turn, until one is not down.

    Args:
        cooldown: Seconds for which a model that was down is asked last.
    """

    timeout = None  # each of the models has its own

    def __init__(self, *models: str | Model, cooldown: float = 30) -> None:
        if len(models) < 2:
            raise ConfigurationError("A FailoverModel needs two models or more.")
        if not (isinstance(cooldown, int | float) and cooldown >= 0):
            raise ConfigurationError(f"cooldown must be 0 seconds or more, not {cooldown!r}.")
        self.models = [resolve_model(model) for model in models]
        self.name = self.models[0].name
        self.is_hosted = all(model.is_hosted for model in self.models)
        self._cooldown = cooldown
        self._down_until = [0.0] * len(models)

    async def prepare(self) -> None:
        for model in self.models:
            await model.prepare()

    def stream(self, request: ModelRequest) -> Deltas:
        return self.try_each(request, lambda model: model.stream(request))

    async def try_each(self, request: ModelRequest, ask: Callable[[Model], Deltas]) -> Deltas:
        now = time.monotonic()
        order = sorted(range(len(self.models)), key=lambda at: max(now, self._down_until[at]))
        for at in order:
            has_spoken = False
            try:
                async with aclosing(_held_back(ask(self.models[at]), request)) as deltas:
                    async for delta in deltas:
                        has_spoken = True
                        yield delta
                return
            except OUTAGES as error:
                self._down_until[at] = time.monotonic() + self._cooldown
                if has_spoken or at == order[-1]:
                    raise
                log.warning("The next model takes over. %s", str(error))


async def _held_back(deltas: Deltas, request: ModelRequest) -> Deltas:
    """Hold back the first text, so that another model can still start afresh.

    A reply waits for its first sentence, as the gate does anyway, and a gatherer's for its end.
    """
    held, splitter, is_open = "", Splitter(), False
    async with aclosing(deltas):
        async for delta in deltas:
            if is_open:
                yield delta
            elif isinstance(delta, str):
                held += delta
                passages = () if request.role == "gatherer" else splitter.feed(delta)
                if is_open := any(passage.text.strip() for passage in passages):
                    yield held
            else:
                if held:
                    yield held
                yield delta
