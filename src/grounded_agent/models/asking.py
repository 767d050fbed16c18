"""One call to any model: counted, traced, and watched for silence and for an early end."""

import asyncio
from contextlib import aclosing, closing

from grounded_agent.budget import Meter
from grounded_agent.errors import ModelTimeoutError
from grounded_agent.models.failover import FailoverModel
from grounded_agent.models.failures import unfinished
from grounded_agent.models.model import Deltas, Model, ModelRequest, ModelResponse
from grounded_agent.telemetry import Span, root_span
from grounded_agent.types import Usage

CHARS_PER_TOKEN = 4


def ask_model(
    model: Model, request: ModelRequest, meter: Meter | None = None, parent: Span | None = None
) -> Deltas:
    """Call a model. Yield its text in pieces, none of them empty, and then the response."""
    if isinstance(model, FailoverModel):
        return model.try_each(request, lambda one: ask_model(one, request, meter, parent))
    return _ask(model, request, meter or Meter(), parent or root_span())


async def _ask(model: Model, request: ModelRequest, meter: Meter, parent: Span) -> Deltas:
    await model.prepare()
    meter.start_model_call()
    response, streamed, is_charged = None, 0, True
    with parent.model(model.name, request.role, request.system, request.messages) as span:
        try:
            async with aclosing(model.stream(request)) as deltas:
                with closing(SilenceWatch(model)) as watch:
                    with watch, span.as_current():  # this step sends the request
                        delta = await anext(deltas, None)
                    while delta is not None:
                        if isinstance(delta, ModelResponse):
                            response = delta
                        elif delta:
                            streamed += len(delta)
                            yield delta
                        with watch:
                            delta = await anext(deltas, None)
            if response is None:
                raise unfinished(model.name)
        except Exception:
            is_charged = bool(streamed)
            raise
        finally:
            if response or is_charged:
                usage = response.usage if response else _estimate(request, streamed)
                meter.add(usage)
                span.responded(response.message if response else None, usage)
    if not streamed and response.message.text:
        yield response.message.text
    yield response


def _estimate(request: ModelRequest, streamed: int) -> Usage:
    """Estimate the usage of a stopped call, which the provider charges for and does not report."""
    sent = [request.system, *map(vars, request.tools), *(m.content for m in request.messages)]
    return Usage(
        input_tokens=len(str(sent)) // CHARS_PER_TOKEN,
        output_tokens=streamed // CHARS_PER_TOKEN,
        estimated_calls=1,
    )


class SilenceWatch:
    """Times out each wait for a model, as `asyncio.timeout` does, but with one timer for all."""

    def __init__(self, model: Model) -> None:
        self._name, self._seconds = model.name, model.timeout
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._waiter: asyncio.Task[object] | None = None
        self._deadline, self._cancelling, self._has_expired = 0.0, 0, False

    def __enter__(self) -> None:
        if self._seconds is not None and (task := asyncio.current_task(self._loop)):
            self._waiter, self._cancelling = task, task.cancelling()
            self._deadline = self._loop.time() + self._seconds
            self._timer = self._timer or self._loop.call_at(self._deadline, self._on_timer)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        waiter, self._waiter = self._waiter, None
        has_expired, self._has_expired = self._has_expired, False
        is_ours = waiter and has_expired and waiter.uncancel() <= self._cancelling
        if (is_ours and kind is asyncio.CancelledError) or isinstance(error, TimeoutError):
            raise ModelTimeoutError(
                f"{self._name} was silent for {self._seconds} s. "
                "If it needs longer, raise its timeout."
            ) from error

    def _on_timer(self) -> None:
        self._timer = None
        if self._waiter and self._loop.time() < self._deadline:
            self._timer = self._loop.call_at(self._deadline, self._on_timer)
        elif self._waiter:
            self._has_expired = True
            self._waiter.cancel()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
