"""The guard as a capability of a pydantic-ai agent."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Iterator
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager, nullcontext
from dataclasses import replace
from datetime import datetime
from itertools import count
from typing import Any

from grounded_agent.extras import import_extra
from grounded_agent.guard import Guard
from grounded_agent.integrations.conversation import Conversation, State
from grounded_agent.integrations.request import (
    End,
    GuardedRequest,
    OnReply,
    Settings,
    Text,
    without_logprobs,
)

import_extra("pydantic_ai", "pydantic-ai")

from pydantic_ai import ModelAPIError, RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import (
    BaseToolCallPart,
    BaseToolReturnPart,
    InstructionPart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    ModelResponseStreamEvent,
    PartDeltaEvent,
    PartStartEvent,
    SystemPromptPart,
    TextContent,
    TextPart,
    TextPartDelta,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings
from pydantic_ai.usage import RequestUsage

__all__ = ["GuardCapability"]

Event = ModelResponse | PartStartEvent | PartDeltaEvent
STATES: dict[str, State] = {"success": "done", "denied": "refused", "interrupted": "unknown"}


class GuardCapability(AbstractCapability[Any]):
    """Checks an agent's text against its tool results: `Agent(capabilities=[GuardCapability()])`.

    Args:
        guard: What to check, and what a failure leads to. The default repairs.
        on_reply: A sync or async function that gets the `Reply` for each text, with its claims.
    """

    def __init__(self, guard: Guard | None = None, *, on_reply: OnReply | None = None) -> None:
        self._settings = Settings(guard, on_reply)

    def get_wrapper_model(self, model: Model) -> Model:
        # The capability's other hooks fire after `run_stream` has sent the text.
        return _GuardedModel(model, self._settings)

    @classmethod
    def get_serialization_name(cls) -> None:
        return None


class _GuardedModel(WrapperModel):
    def __init__(self, wrapped: Model, settings: Settings) -> None:
        super().__init__(wrapped)
        self._guarding = settings

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        arguments = messages, model_settings, model_request_parameters
        if self._is_structured(model_settings, model_request_parameters):
            return await self.wrapped.request(*arguments)
        response = await _Request(self._guarding, self.wrapped, *arguments).whole()
        assert isinstance(response, ModelResponse)
        return response

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncGenerator[StreamedResponse]:
        arguments = messages, model_settings, model_request_parameters
        if self._is_structured(model_settings, model_request_parameters):
            async with self.wrapped.request_stream(*arguments, run_context) as stream:
                yield stream
            return
        request = _Request(self._guarding, self.wrapped, *arguments, run_context)
        async with request.open("") as request.stream, aclosing(request.events()) as events:
            yield _GuardedStream(request, request.stream, events)

    def _is_structured(
        self, settings: ModelSettings | None, parameters: ModelRequestParameters
    ) -> bool:
        if parameters.output_mode == "auto":
            parameters = self.wrapped.prepare_request(settings, parameters)[1]
        return parameters.output_mode not in ("text", "tool") or not parameters.allow_text_output


class _Request(GuardedRequest[Event]):
    """A text part's key is its place among the response's text parts."""

    def __init__(
        self,
        settings: Settings,
        model: Model,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        parameters: ModelRequestParameters,
        context: RunContext[Any] | None = None,
    ) -> None:
        super().__init__(settings, f"{model.system}:{model.model_name}")
        self._wrapped, self._messages, self._model_settings = model, messages, model_settings
        self._parameters, self._context = parameters, context
        self._starts: list[TextPart] = []
        """Each streamed text part, as it was when its first text came."""
        self._places: dict[int, int] = {}
        """The keys of those parts, by the index that their events have."""
        self.stream: StreamedResponse | None = None
        """The first answer, if the request is streamed."""
        self.latest: StreamedResponse | None = None
        self.repairs: list[RequestUsage] = []

    def _arguments(
        self, note: str
    ) -> tuple[list[ModelMessage], ModelSettings | None, ModelRequestParameters]:
        messages, parameters = self._messages, self._parameters
        if note:
            messages = [*messages, ModelRequest([UserPromptPart(note)])]
        if added := self.guard.instructions.strip():
            parts = [*(parameters.instruction_parts or ()), InstructionPart(added)]
            parameters = replace(parameters, instruction_parts=parts)
        return messages, self._model_settings, parameters

    def open(self, note: str) -> AbstractAsyncContextManager[StreamedResponse]:
        return self._wrapped.request_stream(*self._arguments(note), self._context)

    async def ask(self, note: str) -> AsyncGenerator[Event | End, None]:
        if self.stream is None:
            yield (response := await self._wrapped.request(*self._arguments(note)))
        else:
            async with self.open(note) if note else nullcontext(self.stream) as stream:
                self.latest = stream
                try:
                    async for event in stream:
                        if isinstance(event, PartStartEvent | PartDeltaEvent):
                            yield event  # the other kinds are made anew
                except ModelAPIError:
                    if not stream.cancelled:
                        raise
            response = stream.get()
        if note:
            self.repairs.append(response.usage)
        goes_on = bool(response.tool_calls) or response.state in ("suspended", "interrupted")
        is_cut = response.state in ("incomplete", "interrupted")
        yield End(
            goes_on, is_cut or response.finish_reason in ("length", "content_filter", "error")
        )

    def read(self, events: list[Event]) -> Conversation:
        conversation = Conversation()
        for instruction in self._parameters.instruction_parts or ():
            conversation.add_prompt(instruction.content)
        for tool in self._parameters.function_tools:
            reads = tool.annotations.read_only if tool.annotations else None
            writes = True if tool.kind == "unapproved" else None if reads is None else not reads
            conversation.add_tool(tool.name, tool.description, writes)
        answer = self.stream.get() if self.stream else events[0]
        assert isinstance(answer, ModelResponse)
        asked_in = None
        for run, part in ((m.run_id, part) for m in (*self._messages, answer) for part in m.parts):
            if isinstance(part, SystemPromptPart):
                conversation.add_prompt(part.content)
            elif isinstance(part, UserPromptPart) and run and run == asked_in:
                # A validator's feedback and a `ToolReturn`'s content come as such parts too.
                conversation.add_to_question(_text_of(part.content))
            elif isinstance(part, UserPromptPart):
                conversation.add_question(_text_of(part.content))
                asked_in = run
            elif isinstance(part, TextPart):
                conversation.add_reply(part.content)
            elif isinstance(part, BaseToolCallPart):
                conversation.add_call(part.tool_call_id, part.tool_name, part.args)
            elif isinstance(part, BaseToolReturnPart):
                text = part.model_response_str(wrap_if_error=False)
                state = STATES.get(part.outcome, "failed")
                conversation.add_result(part.tool_call_id, text, state, part.tool_name)
        return conversation

    def split(self, event: Event) -> Iterator[Event | Text]:
        if isinstance(event, ModelResponse):
            texts = (part.content for part in event.parts if isinstance(part, TextPart))
            yield from (Text(text, place) for place, text in enumerate(texts) if text)
            yield event
            return
        # A text part's start waits for released text, since `run_stream` ends at such a start.
        if isinstance(event, PartStartEvent) and isinstance(event.part, TextPart):
            self._places[event.index] = len(self._starts)
            self._starts.append(event.part)
        elif isinstance(event, PartDeltaEvent) and isinstance(event.delta, TextPartDelta):
            place = self._places[event.index]
            if not self._starts[place].content:
                self._starts[place] = event.delta.apply(self._starts[place])
            elif not event.delta.content_delta:
                yield event
        else:
            yield event
            return
        if text := _text_in(event):
            yield Text(text, self._places[event.index], event)

    def render(self, text: Text) -> Event | None:
        if (event := text.event) is None:
            return None
        if text.part not in self.released:
            part = replace(self._starts[text.part], content=text.text)
            return PartStartEvent(index=event.index, part=part)
        if isinstance(event, PartDeltaEvent) and _text_in(event) == text.text:
            return event
        return PartDeltaEvent(index=event.index, delta=TextPartDelta(text.text))

    def rewrite(self, event: Event) -> Event | None:
        if isinstance(event, ModelResponse):
            return self.as_released(event)
        # All that is left of a text's deltas is its citations, which point into the old text.
        return event if _text_in(event) is None else None

    def as_released(self, response: ModelResponse) -> ModelResponse:
        """Return a response with the text that has gone out, and the usage of its repairs."""
        parts, places = [], count()
        for part in response.parts:
            if isinstance(part, TextPart):
                text = self.released.get(next(places), "")
                if not text:
                    continue
                if text != part.content:
                    details = without_logprobs(part.provider_details) or None
                    part = replace(part, content=text, citations=None, provider_details=details)
            parts.append(part)
        response = replace(response, parts=parts, usage=sum(self.repairs, response.usage))
        if not self.is_changed:
            return response
        details = without_logprobs(response.provider_details) or None
        # With its id, a later request could go on from the provider's copy of the rejected text.
        id = response.provider_response_id if response.state == "suspended" else None
        return replace(response, provider_details=details, provider_response_id=id)


class _GuardedStream(StreamedResponse):
    def __init__(
        self, request: _Request, stream: StreamedResponse, events: AsyncIterator[Event]
    ) -> None:
        super().__init__(stream.model_request_parameters)
        self._request, self._stream, self._events = request, stream, events
        self.canonical_system = stream.canonical_system

    async def _get_event_iterator(self) -> AsyncIterator[ModelResponseStreamEvent]:
        # A part that was dropped leaves a gap in the indexes.
        indexes: dict[int, int] = {}
        async for event in self._events:
            assert not isinstance(event, ModelResponse)
            if self.cancelled:
                return
            if (index := indexes.setdefault(event.index, len(indexes))) != event.index:
                event = replace(event, index=index)
            self._parts_manager.apply_event(event)
            yield event

    def get(self) -> ModelResponse:
        response = self._stream.get()
        if self._request.guard.holds_text and (self._request.is_changed or not self._finished):
            response = self._request.as_released(response)
        if self._finished or response.state == "suspended":
            return response
        return replace(response, state="interrupted" if self.cancelled else "incomplete")

    async def close_stream(self) -> None:
        self._cancelled = True
        await (self._request.latest or self._stream).cancel()

    def get_stream_cancel_errors(self) -> tuple[type[BaseException], ...]:
        return self._stream.get_stream_cancel_errors()

    @property
    def usage(self) -> RequestUsage:
        return sum(self._request.repairs, self._stream.usage)

    @property
    def model_name(self) -> str:
        return self._stream.model_name

    @property
    def provider_name(self) -> str | None:
        return self._stream.provider_name

    @property
    def provider_url(self) -> str | None:
        return self._stream.provider_url

    @property
    def timestamp(self) -> datetime:
        return self._stream.timestamp


def _text_in(event: Event) -> str | None:
    """Return None if the event is not of a text part."""
    if isinstance(event, PartStartEvent) and isinstance(event.part, TextPart):
        return event.part.content
    delta = event.delta if isinstance(event, PartDeltaEvent) else None
    return delta.content_delta if isinstance(delta, TextPartDelta) else None


def _text_of(content: str | Iterable[object]) -> str:
    items = [content] if isinstance(content, str) else content
    texts = (item.content if isinstance(item, TextContent) else item for item in items)
    return "\n".join(text for text in texts if isinstance(text, str))
