"""The one tool loop: ask the model, run its calls, and ask again."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace

from grounded_agent.agents.history import text_only
from grounded_agent.agents.turn import Turn, outputs_message
from grounded_agent.errors import ModelTimeoutError
from grounded_agent.models import Model, ModelRequest, ModelResponse
from grounded_agent.models.failures import unfinished
from grounded_agent.models.model import Deltas
from grounded_agent.tools import AgentTools
from grounded_agent.types import (
    CapturedToolResult,
    ConversationMessage,
    DoneEvent,
    Reply,
    TextEvent,
    ToolCall,
    Usage,
)
from grounded_agent.types.events import Events

log = logging.getLogger(__name__)

CUT_OFF = "The call was cut off at the token limit, so it was not run. Make it shorter."


async def tool_loop(
    turn: Turn,
    *,
    name: str,
    model: Model,
    system: str,
    tools: AgentTools,
    max_steps: int,
    gathers: bool,
) -> Events:
    """At `max_steps` a gatherer stops, and any other agent is asked once more for its answer."""
    specs = [tool.spec for tool in tools.offered.values()]
    # Providers refuse calls in a history that comes without tools.
    messages = [m.without("feed") for m in turn.history] if specs else text_only(turn.history)
    messages.append(ConversationMessage("user", turn.asked))
    steps: list[list[CapturedToolResult]] = []
    usage = Usage()
    text = ""

    while True:
        request = ModelRequest(
            system=system,
            messages=tuple(messages),
            tools=specs,
            must_answer=len(steps) == max_steps,
            discards_text=gathers and bool(steps),
        )
        separator, text = "\n\n" if text else "", ""
        async with aclosing(_ask(model, request, turn, name)) as deltas:
            async for delta in deltas:
                if isinstance(delta, ModelResponse):
                    response = delta
                else:
                    yield TextEvent(delta if text else separator + delta)
                    text += delta
        usage += response.usage
        message = _with_usable_calls(response.message, messages)
        calls = message.tool_calls
        if not calls or not specs or request.must_answer:
            break

        finished = {}
        agent_info = {"agent_name": name}
        async with aclosing(
            tools.run_step(calls, turn.tool_context, agent_info, turn.provenance)
        ) as events:
            async for event in events:
                if event.type == "tool_result":
                    finished[event.result.id] = event.result
                yield event
        steps.append([finished[call.id] for call in calls])
        messages += [message, outputs_message(steps[-1])]
        if gathers and len(steps) == max_steps:
            log.warning("%s stopped at its limit of %d steps", name, max_steps)
            break

    answer = ConversationMessage("assistant", text, truncated=message.truncated)
    yield DoneEvent(
        Reply(
            text=text,
            outcome="unchecked" if steps else "direct",
            messages=turn.messages(steps, answer),
            tools=[result for results in steps for result in results],
            usage=usage,
            truncated=message.truncated,
        )
    )


async def _ask(model: Model, request: ModelRequest, turn: Turn, name: str) -> Deltas:
    """One model call, watched for silence and for an early end. No text that it yields is empty."""
    await model.prepare()
    last = request.messages[-1]
    if turn.note and last.text:  # which may quote a rejected value
        last = ConversationMessage("user", turn.question)
    for listener in turn.listeners:
        await listener.notify("on_llm_start", name, last, model=model.name)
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

    counts = {
        "inputTokens": response.usage.input_tokens,
        "outputTokens": response.usage.output_tokens,
        "totalTokens": response.usage.total_tokens,
    }
    output = response.message.without("text") if turn.drafts else response.message
    for listener in turn.listeners:
        await listener.notify("on_llm_end", name, output, model=model.name, usage=counts)
    yield replace(response, usage=replace(response.usage, model_calls=1))


async def _next_in_time(deltas: Deltas, model: Model) -> str | ModelResponse | None:
    try:
        async with asyncio.timeout(model.timeout):
            return await anext(deltas, None)
    except TimeoutError as error:
        raise ModelTimeoutError(
            f"{model.name} was silent for {model.timeout} s. If it needs longer, raise its timeout."
        ) from error


def _with_usable_calls(
    message: ConversationMessage, earlier: Sequence[ConversationMessage]
) -> ConversationMessage:
    """Give each call an id of its own, and keep one that the token limit cut from running."""
    taken = {call.id for past in earlier for call in past.tool_calls}
    blocks = []
    for block in message.content:
        if "tool_call" in block:
            call = ToolCall(**block["tool_call"]).storable(taken)
            if message.truncated and block is message.content[-1]:
                call = replace(call, fault=CUT_OFF)
            taken.add(call.id)
            block = block | call.block()
        blocks.append(block)
    return ConversationMessage("assistant", blocks, truncated=message.truncated)
