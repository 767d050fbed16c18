"""The one tool loop: ask the model, run its calls, and ask again."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from typing import Self

from grounded_agent.agents.approvals import paused_reply
from grounded_agent.agents.history import turn_messages
from grounded_agent.agents.request import Request, Role, State
from grounded_agent.check.text.workings import without_workings
from grounded_agent.grounding.prompts import with_time
from grounded_agent.models import Model, ModelRequest, ModelResponse
from grounded_agent.models.asking import ask_model
from grounded_agent.models.model import Deltas
from grounded_agent.tools import AgentTools
from grounded_agent.tools.excerpts import output_for_gatherer
from grounded_agent.types import (
    CapturedToolResult,
    ConversationMessage,
    DoneEvent,
    Reply,
    TextEvent,
    ToolCall,
    ToolOutput,
)
from grounded_agent.types.events import Events
from grounded_agent.types.messages import call_ids_in, conversation_to_dict, text_only

log = logging.getLogger(__name__)

CUT_OFF = "The call was cut off at the token limit, so it was not run. Make it shorter."


@dataclass
class Loop:
    """Runs one model with its tools for one request.

    At `max_steps` a gatherer stops, and any other model is asked for its answer.
    """

    request: Request
    name: str
    model: Model
    system: str
    tools: AgentTools
    max_steps: int

    def __post_init__(self) -> None:
        request, context = self.request, self.request.context
        self._role = request.role or Role()
        self._specs = [tool.spec for tool in self.tools.offered.values()]
        asked = ConversationMessage("user", with_time(request.question_with_note, context.now))
        self._steps = Steps([asked])
        if request.resumed:
            self._steps = Steps.resumed(request.resumed, context.provenance.results, self._prefix())
        self._history = _for_the_model(request.history, has_tools=bool(self._specs))
        context.call_ids.update(call_ids_in(request.history))

    async def events(self) -> Events:
        request, steps, role = self.request, self._steps, self._role
        text, is_cut = "", False
        while True:
            if calls := steps.open_calls:
                waiting = []
                running = self.tools.run_step(calls, request.caller(self.name))
                async with aclosing(running) as events:
                    async for event in events:
                        if event.type == "approval":
                            waiting.append(event.call)
                            continue
                        if event.type == "tool_result":
                            steps.add(event.result)
                        yield event
                if waiting:
                    yield DoneEvent(paused_reply(request, waiting, steps.state(self._prefix())))
                    return
                steps.close()
                if role.name == "gatherer" and self._has_gathered():
                    break
                if role.name == "gatherer" and role.draft:
                    role.draft.start(steps.in_order())

            separator, text = "\n\n" if text else "", ""
            await self._notify_start()
            drafted = role.draft.take() if role.name == "presenter" and role.draft else None
            async with aclosing(drafted or self.ask()) as deltas:
                async for delta in deltas:
                    if isinstance(delta, str):
                        yield TextEvent(delta if text else separator + delta)
                        text += delta
                    else:
                        response = delta
            await self._notify_end(response)
            is_cut = response.message.truncated
            if not (response.message.tool_calls and self._specs) or steps.count >= self.max_steps:
                break
            steps.messages.append(_with_usable_calls(response.message, request.context.call_ids))

        results, answer = steps.in_order(), ConversationMessage("assistant", text, truncated=is_cut)
        yield DoneEvent(
            Reply(
                text=text,
                outcome="unchecked" if results else "direct",
                messages=[*turn_messages(request.question, *steps.by_step()), answer],
                tools=results,
                truncated=is_cut,
            )
        )

    def ask(self) -> Deltas:
        """Make the model's next call, and stream its answer."""
        count = self._steps.count
        request = ModelRequest(
            system=self.system,
            messages=(*self._history, *self._steps.messages),
            tools=self._specs,
            must_answer=count >= self.max_steps,
            discards_text=self._role.name == "gatherer" and count > 0,
            is_held=self.request.is_held,
            role=self._role.name,
        )
        return ask_model(self.model, request, self.request.meter, self.request.span)

    def _has_gathered(self) -> bool:
        """Whether a gatherer is done without being asked again."""
        offered = self.tools.offered
        for output in self._steps.messages[-1].tool_outputs:
            if not output.failed and output.name in offered and offered[output.name].ends_gathering:
                return True
        if is_spent := self._steps.count >= self.max_steps:
            log.warning("%s stopped at its limit of %d steps", self.name, self.max_steps)
        return is_spent

    def _prefix(self) -> str:
        """Return a hash of what comes before the messages in a request."""
        prefix = ascii((self.model.name, self.system, self._specs))
        return hashlib.sha256(prefix.encode()).hexdigest()

    async def _notify_start(self) -> None:
        # Without the note, which may quote a rejected value.
        asked = ConversationMessage("user", self.request.question)
        last = self._steps.messages[-1] if self._steps.count else asked
        for listener in self.request.listeners:
            await listener.notify("on_llm_start", self.name, last, model=self.model.name)

    async def _notify_end(self, response: ModelResponse) -> None:
        for listener in self.request.listeners:
            usage = {
                "inputTokens": response.usage.input_tokens,
                "outputTokens": response.usage.output_tokens,
                "totalTokens": response.usage.total_tokens,
            }
            output = response.message.without_provider_data()
            if self.request.is_held:
                output = output.without("text")
            elif self.request.has_workings:
                text = without_workings(output.text)
                output = ConversationMessage("assistant", text, truncated=output.truncated)
            await listener.notify(
                "on_llm_end", self.name, output, model=self.model.name, usage=usage
            )


@dataclass
class Steps:
    """The messages and results of a loop so far, in a form that outlasts a pause."""

    messages: list[ConversationMessage]
    """From the question on, with the provider's private data."""
    results: dict[str, CapturedToolResult] = field(default_factory=dict)
    outputs: dict[str, ToolOutput] = field(default_factory=dict)
    """The outputs of the step that is under way, by the call's id."""

    @classmethod
    def resumed(cls, state: State, results: list[CapturedToolResult], prefix: str) -> Self:
        messages = [ConversationMessage(**message) for message in state["messages"]]
        # A provider refuses its signed reasoning once the prompt or the tools before it differ.
        if prefix != state["prefix"]:
            messages = [message.without_provider_data() for message in messages]
        outputs = {output["id"]: ToolOutput(**output) for output in state["outputs"]}
        return cls(messages, {result.id: result for result in results}, outputs)

    def state(self, prefix: str) -> State:
        outputs = [vars(output) for output in self.outputs.values()]
        return {
            "prefix": prefix,
            "messages": conversation_to_dict(self.messages),
            "outputs": outputs,
        }

    @property
    def count(self) -> int:
        return (len(self.messages) - 1) // 2

    @property
    def open_calls(self) -> list[ToolCall]:
        return [call for call in self.messages[-1].tool_calls if call.id not in self.outputs]

    def add(self, result: CapturedToolResult) -> None:
        self.outputs[result.id] = output_for_gatherer(result)
        if not result.is_hearsay:
            self.results[result.id] = result

    def close(self) -> None:
        """End the step, with its outputs in the order of its calls."""
        blocks = [self.outputs[call.id].block() for call in self.messages[-1].tool_calls]
        self.messages.append(ConversationMessage("user", blocks))
        self.outputs = {}

    def by_step(self) -> list[list[CapturedToolResult]]:
        asked = (call_ids_in([message]) for message in self.messages)
        steps = ([self.results[id] for id in ids if id in self.results] for ids in asked)
        return [step for step in steps if step]

    def in_order(self) -> list[CapturedToolResult]:
        return [result for step in self.by_step() for result in step]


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
