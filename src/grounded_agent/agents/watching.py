"""What looks on while an agent works: its budget, its span and its callbacks."""

from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.callbacks import AgentCallbacks, Listener
from grounded_agent.agents.turn import Turn
from grounded_agent.budget import Budget, Meter
from grounded_agent.types import DoneEvent
from grounded_agent.types.events import Events

Work = Callable[[Turn], Events]


async def accounted(agent: Agent, turn: Turn, work: Work, budget: Budget | None = None) -> Events:
    """The events of `work`, within the budget and the agent's span. The reply gets its usage."""
    meter = Meter(budget, turn.meter)
    with turn.span.agent(agent.name, agent.id, turn.tool_context.session_id, turn.question) as span:
        async with aclosing(meter.in_time(work(turn._replace(meter=meter, span=span)))) as events:
            async for event in events:
                if event.type == "done":
                    event = DoneEvent(replace(event.reply, usage=meter.usage))
                    span.replied(event.reply)
                    span.end()  # a reader may stop at this event
                yield event


def with_callbacks(agent: Agent, turn: Turn, work: Work, *, speaks: bool) -> Events:
    """The events of `work`, with the agent's callbacks told of them, if it has any."""
    callbacks = agent.callbacks
    if type(callbacks) is AgentCallbacks and not vars(callbacks):
        return work(turn)
    return _told(agent, turn, work, speaks)


async def _told(agent: Agent, turn: Turn, work: Work, speaks: bool) -> Events:
    listener = Listener(agent.callbacks)
    await listener.start(
        agent.name,
        turn.question,
        list(turn.history),
        user_id=turn.tool_context.user_id,
        session_id=turn.tool_context.session_id,
        additional_params=turn.tool_context.additional_params,
    )
    async with aclosing(work(turn._replace(listeners=(*turn.listeners, listener)))) as events:
        async for event in events:
            if event.type == "text" and speaks:
                await listener.notify("on_llm_new_token", event.text)
            elif event.type == "done":
                messages = event.reply.messages
                if turn.is_held and not speaks:
                    messages = [*messages[:-1], messages[-1].without("text")]
                await listener.notify("on_agent_end", agent.name, messages[-1], messages)
            yield event
