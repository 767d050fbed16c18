"""The one tool loop: ask the model, run its calls, and ask again."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

from grounded_agent.agents.approvals import pausing
from grounded_agent.agents.steps import Steps
from grounded_agent.agents.turn import Turn
from grounded_agent.grounding.prompts import with_time
from grounded_agent.models import Model, ModelRequest, ModelResponse
from grounded_agent.models.asking import ask_model
from grounded_agent.models.model import Deltas, Role
from grounded_agent.tools import AgentTools
from grounded_agent.types import ConversationMessage, DoneEvent, Reply, TextEvent, ToolCall
from grounded_agent.types.events import Events
from grounded_agent.types.messages import call_ids_in, text_only

log = logging.getLogger(__name__)

CUT_OFF = "The call was cut off at the token limit, so it was not run. Make it shorter."


@dataclass
class Loop:
    """For one turn. At `max_steps` a gatherer stops, and any other is asked for its answer."""

    turn: Turn
    name: str
    model: Model
    system: str
    tools: AgentTools
    max_steps: int
    role: Role | None

    def __post_init__(self) -> None:
        turn = self.turn
        self._specs = [tool.spec for tool in self.tools.offered.values()]
        asked = ConversationMessage("user", with_time(turn.asked, turn.now))
        self._steps = Steps([asked])
        if turn.resumed:
            self._steps = Steps.resumed(turn.resumed, turn.provenance.results, self._prefix())
        self._history = _for_the_model(turn.history, has_tools=bool(self._specs))
        turn.call_ids.update(call_ids_in(turn.history))

    def ask(self) -> Deltas:
        """The model's next call."""
        count = self._steps.count
        request = ModelRequest(
            system=self.system,
            messages=(*self._history, *self._steps.messages),
            tools=self._specs,
            must_answer=count >= self.max_steps,
            discards_text=self.role == "gatherer" and count > 0,
            is_held=self.turn.is_held,
            role=self.role,
        )
        return ask_model(self.model, request, self.turn.meter, self.turn.span)

    async def events(self) -> Events:
        turn, steps = self.turn, self._steps
        text, is_cut = "", False
        while True:
            if calls := steps.open_calls:
                waiting = []
                async with aclosing(self.tools.run_step(calls, turn.caller(self.name))) as events:
                    async for event in events:
                        if event.type == "approval":
                            waiting.append(event.call)
                            continue
                        if event.type == "tool_result":
                            steps.add(event.result)
                        yield event
                if waiting:
                    yield DoneEvent(pausing(turn, waiting, steps.state(self._prefix())))
                    return
                steps.close()
                if self.role == "gatherer" and self._has_gathered():
                    break
                if self.role == "gatherer" and turn.draft:
                    turn.draft.start(steps.in_order())

            separator, text = "\n\n" if text else "", ""
            await self._announce()
            drafted = turn.draft.take() if self.role == "presenter" and turn.draft else None
            async with aclosing(drafted or self.ask()) as deltas:
                async for delta in deltas:
                    if isinstance(delta, str):
                        yield TextEvent(delta if text else separator + delta)
                        text += delta
                    else:
                        response = delta
            await self._report(response)
            is_cut = response.message.truncated
            if not (response.message.tool_calls and self._specs) or steps.count >= self.max_steps:
                break
            steps.messages.append(_with_usable_calls(response.message, turn.call_ids))

        results, answer = steps.in_order(), ConversationMessage("assistant", text, truncated=is_cut)
        yield DoneEvent(
            Reply(
                text=text,
                outcome="unchecked" if results else "direct",
                messages=[*turn.steps(*steps.by_step()), answer],
                tools=results,
                truncated=is_cut,
            )
        )

    def _has_gathered(self) -> bool:
        offered = self.tools.offered
        for output in self._steps.messages[-1].tool_outputs:
            if not output.failed and output.name in offered and offered[output.name].ends_gathering:
                return True
        if is_spent := self._steps.count >= self.max_steps:
            log.warning("%s stopped at its limit of %d steps", self.name, self.max_steps)
        return is_spent

    def _prefix(self) -> str:
        prefix = ascii((self.model.name, self.system, self._specs))
        return hashlib.sha256(prefix.encode()).hexdigest()

    async def _announce(self) -> None:
        # Without the note, which may quote a rejected value.
        asked = ConversationMessage("user", self.turn.question)
        last = self._steps.messages[-1] if self._steps.count else asked
        for listener in self.turn.listeners:
            await listener.notify("on_llm_start", self.name, last, model=self.model.name)

    async def _report(self, response: ModelResponse) -> None:
        for listener in self.turn.listeners:
            usage = {
                "inputTokens": response.usage.input_tokens,
                "outputTokens": response.usage.output_tokens,
                "totalTokens": response.usage.total_tokens,
            }
            output = response.message.without("text") if self.turn.is_held else response.message
            await listener.notify(
                "on_llm_end", self.name, output, model=self.model.name, usage=usage
            )


def _for_the_model(
    history: Sequence[ConversationMessage], *, has_tools: bool
) -> list[ConversationMessage]:
    if not has_tools:  # providers refuse calls in a history that comes without tools
        return text_only(history)
    return [m.without("feed", "exchange") if len(m.content) > 1 else m for m in history]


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
