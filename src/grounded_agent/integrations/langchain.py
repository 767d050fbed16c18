"""The guard as LangChain middleware, and as a chat model for a LangGraph graph of your own."""

import logging
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Sequence
from contextlib import aclosing, closing, contextmanager
from typing import Any

from grounded_agent.errors import ConfigurationError
from grounded_agent.extras import import_extra
from grounded_agent.guard import Guard
from grounded_agent.guard.guard import NO_GUARD
from grounded_agent.integrations.conversation import Conversation, State
from grounded_agent.integrations.request import (
    End,
    GuardedRequest,
    OnReply,
    Settings,
    Text,
    without_logprobs,
)
from grounded_agent.threads import read_blocking, run_in_thread, stream_from_thread
from grounded_agent.types.results import json_text, plain_data

import_extra("langchain", "langchain")

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
)
from langchain_core.messages.ai import UsageMetadata, add_usage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.tools import BaseTool

__all__ = ["GuardMiddleware", "GuardedChatModel"]

log = logging.getLogger(__name__)

Event = ChatResult | ChatGenerationChunk
SHARED_FIELDS = (
    "name",
    "callbacks",
    "tags",
    "metadata",
    "verbose",
    "cache",
    "rate_limiter",
    "output_version",
    "profile",
)
CUT_SHORT = {"length", "max_tokens", "content_filter", "incomplete", "refusal"}
FILES = ("image", "image_url", "audio", "video", "file")
PLAIN_BLOCK = {"type", "text", "index", "id"}
PLAIN_METADATA = {"model_provider", "output_version"}


class GuardMiddleware(AgentMiddleware[Any, Any]):
    """Checks an agent's text against its tool results: `middleware=[..., GuardMiddleware()]`.

    It goes last in the list, after any middleware that reads or replaces the model.

    Args:
        guard: What to check, and what a failure leads to. The default repairs.
        on_reply: A sync or async function that gets the `Reply` for each text, with its claims.
    """

    def __init__(self, guard: Guard | None = None, *, on_reply: OnReply | None = None) -> None:
        self._settings = Settings(guard, on_reply)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        with self._guarded(request) as guarded:
            return handler(guarded)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        with self._guarded(request) as guarded:
            return await handler(guarded)

    @contextmanager
    def _guarded(self, request: ModelRequest[Any]) -> Iterator[ModelRequest[Any]]:
        # By the time that `handler` returns, the model's tokens have been streamed.
        if request.response_format is not None:
            yield request
            return
        answers: list[None] = []

        def wrap(model: Any) -> BaseChatModel:
            guard, on_reply = self._settings.guard, self._settings.on_reply
            guarded = GuardedChatModel(model, guard, on_reply=on_reply)
            guarded._answers = answers
            return guarded

        yield request.override(model=_replace_models(request.model, wrap))
        if not answers:
            log.error("A reply went out unchecked. Put GuardMiddleware last in the list.")


def _replace_models(runnable: Any, replace: Callable[[Any], BaseChatModel]) -> Any:
    """Return a runnable with other chat models beneath its bindings and fallbacks."""
    if isinstance(runnable, RunnableBindingBase):
        return runnable.model_copy(update={"bound": _replace_models(runnable.bound, replace)})
    if isinstance(runnable, RunnableWithFallbacks):
        first, *others = (_replace_models(one, replace) for one in runnable.runnables)
        return runnable.model_copy(update={"runnable": first, "fallbacks": others})
    return replace(runnable)


class GuardedChatModel(BaseChatModel):
    """A chat model whose text is checked against the tool results in its messages.

    It takes the arguments of `GuardMiddleware`. Wrap a model before you bind its tools.
    """

    # It calls the model below its callbacks, so that they hear only the released text.
    _model: BaseChatModel
    _settings: Settings
    _tools: Sequence[Any] = ()
    _answers: list[None] | None = None
    """It gets an item for each answer, so the middleware can tell that it was not replaced."""

    def __init__(
        self, model: BaseChatModel, guard: Guard | None = None, *, on_reply: OnReply | None = None
    ) -> None:
        if not isinstance(model, BaseChatModel):
            raise ConfigurationError(
                f"The guard takes a chat model with nothing bound, not {type(model).__name__}."
            )
        super().__init__(**{name: getattr(model, name) for name in SHARED_FIELDS})
        self._model, self._settings = model, Settings(guard, on_reply)

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Any:
        bound = self._model.bind_tools(tools, **kwargs)
        if "response_format" in kwargs:
            return bound
        guarded = self.model_copy()
        guarded._tools = tools
        if isinstance(bound, BaseChatModel):  # it holds its tools itself
            guarded._model = bound
            return guarded
        return _replace_models(bound, lambda _: guarded)

    def with_structured_output(self, *args: Any, **kwargs: Any) -> Any:
        return self._model.with_structured_output(*args, **kwargs)

    def _events(
        self, messages: list[BaseMessage], kwargs: dict[str, Any], **how: bool
    ) -> AsyncGenerator[Any, None]:
        settings = Settings(NO_GUARD, None) if kwargs.get("response_format") else self._settings
        return _Request(settings, self._model, self._tools, messages, kwargs, **how).events()

    def _generate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        events = self._events(messages, kwargs | {"stop": stop}, is_sync=True)
        [result] = read_blocking(events)
        return result  # type: ignore[no-any-return]

    async def _agenerate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        [result] = [event async for event in self._events(messages, kwargs | {"stop": stop})]
        return result  # type: ignore[no-any-return]

    def _stream(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> Iterator[ChatGenerationChunk]:
        kwargs["stop"] = stop
        return read_blocking(self._events(messages, kwargs, is_sync=True, is_streamed=True))

    def _astream(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> AsyncGenerator[ChatGenerationChunk, None]:
        return self._events(messages, kwargs | {"stop": stop}, is_streamed=True)

    # To callbacks, tracers and caches, it is the model within.

    @property
    def _llm_type(self) -> str:
        return self._model._llm_type

    @property
    def _serialized(self) -> dict[str, Any]:
        return self._model._serialized

    def get_name(self, *args: Any, **kwargs: Any) -> str:
        return self._model.get_name(*args, **kwargs)

    def _should_stream(self, **kwargs: Any) -> bool:
        return self._model._should_stream(**kwargs)

    def _should_use_protocol_streaming(self, **kwargs: Any) -> bool:
        can_stream = self._should_stream(**kwargs | {"stream": kwargs.get("stream", True)})
        return can_stream and self._model._should_use_protocol_streaming(**kwargs)

    def _get_invocation_params(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return self._model._get_invocation_params(*args, **kwargs)

    def _get_ls_params(self, *args: Any, **kwargs: Any) -> Any:
        return self._model._get_ls_params(*args, **kwargs)

    def _combine_llm_outputs(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        if self._answers is not None:  # this runs after every answer, a cached one too
            self._answers.append(None)
        return self._model._combine_llm_outputs(*args, **kwargs)

    def _get_llm_string(self, *args: Any, **kwargs: Any) -> str:
        mode = self._settings.guard.on_ungrounded  # what the shadow let through is not reused
        return f"{self._model._get_llm_string(*args, **kwargs)} guard={mode}"


class _Request(GuardedRequest[Event]):
    """A text part's key is its place in a whole message's content, or a chunk's own index."""

    def __init__(
        self,
        settings: Settings,
        model: BaseChatModel,
        tools: Sequence[Any],
        messages: list[BaseMessage],
        kwargs: dict[str, Any],
        is_sync: bool = False,
        is_streamed: bool = False,
    ) -> None:
        about = model._get_ls_params(**kwargs)
        super().__init__(settings, f"{about.get('ls_provider')}:{about.get('ls_model_name', '')}")
        self._wrapped, self._messages, self._kwargs = model, messages, kwargs
        self._tools = tools or kwargs.get("tools") or ()
        self._is_sync, self._is_streamed = is_sync, is_streamed
        self._repairs: UsageMetadata | None = None

    async def ask(self, note: str) -> AsyncGenerator[Event | End, None]:
        messages = _with_instructions(self._messages, self.guard.instructions)
        messages = [*messages, HumanMessage(note)] if note else messages
        model, kwargs = self._wrapped, self._kwargs
        answers: list[Any] = []
        if self._is_streamed:
            async with aclosing(self._chunks(messages)) as chunks:
                async for chunk in chunks:
                    answers.append(chunk)
                    yield chunk
            model._raise_if_stream_incomplete([_with_metadata(chunk) for chunk in answers])
        else:
            result = await (
                run_in_thread(lambda: model._generate(messages, **kwargs))
                if self._is_sync
                else model._agenerate(messages, **kwargs)
            )
            answers = result.generations[:1]
            if self.guard.holds_text:  # any other choices would go out unchecked
                result = result.model_copy(update={"generations": answers})
            yield result
        for usage in (answer.message.usage_metadata for answer in answers if note):
            self._repairs = add_usage(self._repairs, usage) if usage else self._repairs
        yield End(any(_has_calls(a.message) for a in answers), any(map(_is_cut_short, answers)))

    def _chunks(self, messages: list[BaseMessage]) -> Any:
        if not self._is_sync:
            return self._wrapped._astream(messages, **self._kwargs)

        def produce(emit: Callable[[Any], bool]) -> None:
            with closing(self._wrapped._stream(messages, **self._kwargs)) as chunks:  # type: ignore[type-var]
                any(map(emit, chunks))

        return stream_from_thread(produce)

    async def events(self) -> AsyncGenerator[Event, None]:
        async with aclosing(super().events()) as events:
            async for event in events:
                yield event
        if self._is_streamed and self._repairs:
            yield ChatGenerationChunk(
                message=AIMessageChunk(content="", usage_metadata=self._repairs)
            )

    def read(self, events: list[Event]) -> Conversation:
        conversation = Conversation()
        for tool in self._tools:
            _add_tool(conversation, tool)
        answers = [(e.generations[0] if isinstance(e, ChatResult) else e).message for e in events]
        # Only blocks other than text can hold the results of a provider's own tools.
        answers = [a for a in answers if any(_text_of(block) is None for block in _blocks(a))]
        answer = [answers[0] + answers[1:]] if len(answers) > 1 else answers
        for message in (*self._messages, *answer):
            _add_message(conversation, message)
        return conversation

    def split(self, event: Event) -> Iterator[Event | Text]:
        if isinstance(event, ChatResult):
            texts = map(_text_of, _blocks(event.generations[0].message))
            yield from (Text(text, place) for place, text in enumerate(texts) if text)
            yield event
            return
        message = event.message
        blocks = _blocks(message)
        if not any(map(_text_of, blocks)):
            yield event
            return
        # Text may be sent in two pieces or not at all, and all else exactly once.
        rest = []
        for block in blocks:
            if text := _text_of(block):
                index = None if isinstance(block, str) else block.get("index")
                yield Text(text, index, (message, block))
            if not text or (isinstance(block, dict) and block.keys() - PLAIN_BLOCK):
                rest.append(_with_text(block, "") if text else block)
        metadata = _metadata_of(event)
        has_more = any(v for key, v in metadata.items() if key not in PLAIN_METADATA)
        fields = ("additional_kwargs", "tool_call_chunks", "usage_metadata", "chunk_position")
        if rest or has_more or any(getattr(message, name, None) for name in fields):
            content = "" if isinstance(message.content, str) else rest
            message = message.model_copy(update={"content": content})
            yield ChatGenerationChunk(message=message, generation_info=event.generation_info)

    def render(self, text: Text) -> Event | None:
        if text.event is None:
            return None
        message, block = text.event
        if isinstance(block, dict):
            block = {key: value for key, value in block.items() if key in PLAIN_BLOCK}
        content = text.text if isinstance(message.content, str) else [_with_text(block, text.text)]
        metadata = {k: v for k, v in message.response_metadata.items() if k in PLAIN_METADATA}
        chunk = AIMessageChunk(content=content, id=message.id, response_metadata=metadata)
        return ChatGenerationChunk(message=chunk)

    def rewrite(self, event: Event) -> Event:
        first = event.generations[0] if isinstance(event, ChatResult) else event
        info = first.generation_info and without_logprobs(first.generation_info)
        metadata = without_logprobs(first.message.response_metadata)
        message = first.message.model_copy(update={"response_metadata": metadata})
        if not isinstance(event, ChatResult):
            return event.model_copy(update={"message": message, "generation_info": info})
        blocks = []
        for place, block in enumerate(_blocks(message)):
            if (text := self.released.get(place, "")) == (_text_of(block) or ""):
                blocks.append(block)
            elif text:
                blocks.append(_with_text(block, text))
        message.content = "".join(blocks) if isinstance(message.content, str) else blocks
        if self._repairs and isinstance(message, AIMessage):
            message.usage_metadata = add_usage(message.usage_metadata, self._repairs)
        generation = ChatGeneration(message=message, generation_info=info)
        return ChatResult(generations=[generation], llm_output=event.llm_output)


def _blocks(message: BaseMessage) -> list[Any]:
    return [message.content] if isinstance(message.content, str) else message.content


def _text_of(block: Any) -> str | None:
    if isinstance(block, str):
        return block
    return block.get("text") or "" if block.get("type", "text") == "text" else None


def _with_text(block: Any, text: str) -> Any:
    return text if isinstance(block, str) else {**block, "text": text}


def _has_calls(message: Any) -> bool:
    fields = ("tool_calls", "invalid_tool_calls", "tool_call_chunks")
    return any(getattr(message, name, None) for name in fields)


def _metadata_of(answer: ChatGeneration) -> dict[str, Any]:
    return {**(answer.generation_info or {}), **answer.message.response_metadata}


def _with_metadata(chunk: ChatGenerationChunk) -> ChatGenerationChunk:
    if not chunk.generation_info:
        return chunk
    return ChatGenerationChunk(
        message=AIMessageChunk(content="", response_metadata=_metadata_of(chunk))
    )


def _is_cut_short(answer: ChatGeneration) -> bool:
    metadata = _metadata_of(answer)
    keys = ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")
    return any(str(metadata[key]).lower() in CUT_SHORT for key in keys if key in metadata)


def _with_instructions(messages: list[BaseMessage], added: str) -> list[BaseMessage]:
    if not added:
        return messages
    if not (messages and isinstance(first := messages[0], SystemMessage)):
        return [SystemMessage(added.strip()), *messages]
    content: Any = first.content
    content = content + (added if isinstance(content, str) else [{"type": "text", "text": added}])
    return [first.model_copy(update={"content": content}), *messages[1:]]


def _add_tool(conversation: Conversation, tool: Any) -> None:
    if isinstance(tool, BaseTool):
        reads = (tool.metadata or {}).get("readOnlyHint")  # as an MCP server declared it
        conversation.add_tool(tool.name, tool.description, None if reads is None else not reads)
    elif isinstance(tool, dict):
        described = tool.get("function", tool)
        name = described.get("name") or described.get("title") or described.get("type")
        conversation.add_tool(str(name), described.get("description"))
    else:
        conversation.add_tool(getattr(tool, "__name__", ""), tool.__doc__)


def _add_message(conversation: Conversation, message: BaseMessage) -> None:
    role = getattr(message, "role", message.type)
    if isinstance(message, ToolMessage):
        state: State = "failed" if message.status == "error" else "done"
        text = _printed(message.content)
        conversation.add_result(message.tool_call_id, text, state, message.name or "")
    elif isinstance(message, AIMessage):
        conversation.add_reply(str(message.text))
        for call in message.tool_calls:
            conversation.add_call(call["id"] or "", call["name"], call["args"])
        blocks: list[Any] = [] if isinstance(message.content, str) else message.content_blocks
        for block in blocks:
            if block["type"] == "server_tool_call":
                conversation.add_call(block["id"], block["name"], block.get("args"))
            elif block["type"] == "server_tool_result":
                state = "failed" if block.get("status") == "error" else "done"
                conversation.add_result(block["tool_call_id"], _printed(block.get("output")), state)
    elif role in ("system", "developer"):
        conversation.add_prompt(str(message.text))
    elif role in ("human", "user"):
        conversation.add_question(str(message.text))


def _printed(content: Any) -> str:
    """Return a result as text, without the files in it."""
    if isinstance(content, list):
        content = [b for b in content if not (isinstance(b, dict) and b.get("type") in FILES)]
        texts = [
            b.get("text") if isinstance(b, dict) and b.get("type") == "text" else b for b in content
        ]
        if texts and all(isinstance(text, str) for text in texts):
            return "\n".join(map(str, texts))
    return content if isinstance(content, str) else json_text(plain_data(content))
