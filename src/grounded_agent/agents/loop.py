"""The one tool loop: ask the model, run its calls, and ask again."""

import hashlib
import logging
from contextlib import aclosing
from dataclasses import replace
from typing import Literal

from grounded_agent.agents.approvals import pausing
from grounded_agent.agents.steps import Steps
from grounded_agent.agents.turn import Turn
from grounded_agent.models import Model, ModelRequest, ModelResponse
from grounded_agent.models.asking import ask_model
from grounded_agent.models.model import Deltas
from grounded_agent.tools import AgentTools
from grounded_agent.types import (
    ConversationMessage,
    DoneEvent,
    Reply,
    TextEvent,
    ToolCall,
    Usage,
)
from grounded_agent.types.events import Events
from grounded_agent.types.messages import text_only

log = logging.getLogger(__name__)

Role = Literal["gatherer", "presenter"]

CUT_OFF = "The call was cut off at the token limit, so it was not run. Make it shorter."


async def tool_loop(
    turn: Turn,
    *,
    name: str,
    model: Model,
    system: str,
    tools: AgentTools,
    max_steps: int,
    role: Role | None,
) -> Events:
    """At `max_steps` a gatherer stops, and any other agent is asked once more for its answer."""
    gathers = role == "gatherer"
    specs = [tool.spec for tool in tools.offered.values()]
    # Providers refuse calls in a history that comes without tools.
    history = (
        [m.without("feed", "exchange") for m in turn.history] if specs else text_only(turn.history)
    )
    turn.call_ids.update(call.id for message in turn.history for call in message.tool_calls)

    def prefix() -> str:
        return hashlib.sha256(ascii((model.name, system, specs)).encode()).hexdigest()

    asked = ConversationMessage("user", turn.asked)
    steps = Steps.resumed(turn, prefix()) if turn.resumed else Steps([asked])
    usage, text, is_cut = Usage(), "", False

    while True:
        if calls := steps.open_calls:
            waiting = []
            running = tools.run_step(
                calls, turn.tool_context, {"agent_name": name}, turn.provenance, turn.decisions
            )
            async with aclosing(running) as events:
                async for event in events:
                    if event.type == "approval":
                        waiting.append(event.call)
                        continue
                    if event.type == "tool_result":
                        steps.add(event.result)
                    yield event
            if waiting:
                yield DoneEvent(pausing(turn, waiting, steps.state(prefix()), usage))
                return
            steps.close()
            if gathers and steps.count >= max_steps:
                log.warning("%s stopped at its limit of %d steps", name, max_steps)
                break

        request = ModelRequest(
            system=system,
            messages=(*history, *steps.messages),
            tools=specs,
            must_answer=steps.count >= max_steps,
            discards_text=gathers and steps.count > 0,
            presents=role == "presenter",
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
        is_cut = response.message.truncated
        if not response.message.tool_calls or not specs or request.must_answer:
            break
        steps.messages.append(_with_usable_calls(response.message, turn.call_ids))

    results = steps.by_step()
    yield DoneEvent(
        Reply(
            text=text,
            outcome="unchecked" if results else "direct",
            messages=[
                *turn.steps(results),
                ConversationMessage("assistant", text, truncated=is_cut),
            ],
            tools=[result for step in results for result in step],
            usage=usage,
            truncated=is_cut,
        )
    )


async def _ask(model: Model, request: ModelRequest, turn: Turn, name: str) -> Deltas:
    """One model call, of which the turn's callbacks hear."""
    last = request.messages[-1]
    if turn.note and last.text:  # which may quote a rejected value
        last = ConversationMessage("user", turn.question)
    for listener in turn.listeners:
        await listener.notify("on_llm_start", name, last, model=model.name)
    async with aclosing(ask_model(model, request)) as deltas:
        async for delta in deltas:
            if isinstance(delta, ModelResponse):
                counts = {
                    "inputTokens": delta.usage.input_tokens,
                    "outputTokens": delta.usage.output_tokens,
                    "totalTokens": delta.usage.total_tokens,
                }
                output = delta.message.without("text") if turn.drafts else delta.message
                for listener in turn.listeners:
                    await listener.notify(
                        "on_llm_end", name, output, model=model.name, usage=counts
                    )
            yield delta


def _with_usable_calls(message: ConversationMessage, taken: set[str]) -> ConversationMessage:
    """Give each call an id of its own, and keep one that the token limit cut from running."""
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
