"""One call to any model, watched for silence and for an early end."""

import asyncio
from contextlib import aclosing
from dataclasses import replace

from grounded_agent.errors import ModelTimeoutError
from grounded_agent.models.failures import unfinished
from grounded_agent.models.model import Deltas, Model, ModelRequest, ModelResponse


async def ask_model(model: Model, request: ModelRequest) -> Deltas:
    """The text in pieces, none of them empty, and then the response."""
    await model.prepare()
    response, streamed = None, False
    async with aclosing(model.stream(request)) as deltas:
        while (delta := await _next_in_time(deltas, model)) is not None:
            if isinstance(delta, ModelResponse):
                response = delta
            elif delta:
                streamed = True
                yield delta
    if response is None:
        raise unfinished(model.name)
    if response.message.text and not streamed:
        yield response.message.text
    yield replace(response, usage=replace(response.usage, model_calls=1))


async def _next_in_time(deltas: Deltas, model: Model) -> str | ModelResponse | None:
    try:
        async with asyncio.timeout(model.timeout):
            return await anext(deltas, None)
    except TimeoutError as error:
        raise ModelTimeoutError(
            f"{model.name} was silent for {model.timeout} s. If it needs longer, raise its timeout."
        ) from error
