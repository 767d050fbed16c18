"""The guard around the model of an agent from OpenAI's Agents SDK."""

import copy
import logging
import re
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import Any

from grounded_agent.errors import ConfigurationError
from grounded_agent.extras import import_extra
from grounded_agent.guard import Guard
from grounded_agent.integrations.conversation import Conversation, State
from grounded_agent.integrations.request import End, GuardedRequest, OnReply, Settings, Text

import_extra("agents", "openai-agents")

from agents import ItemHelpers, Model, ModelProvider, ModelResponse, MultiProvider, Usage
from agents.usage import _attach_normalized_usage, _response_usage_to_usage
from openai.types.responses import ResponseTextDeltaEvent

__all__ = ["GuardedModel", "GuardedProvider"]

log = logging.getLogger(__name__)

ARGUMENTS = (
    "system_instructions",
    "input",
    "model_settings",
    "tools",
    "output_schema",
    "handoffs",
    "tracing",
)
TOKENS = ("input_tokens", "output_tokens", "total_tokens")
# The SDK marks no result as failed. These are its own words for one.
FAILURES: dict[State, re.Pattern[str]] = {
    "failed": re.compile(r"An error occurred while running the tool"),
    "refused": re.compile(r"Tool execution was not approved"),
    "unknown": re.compile(r"Tool '[^']*' timed out after"),
}
ON_THE_SERVER = (
    "With conversation_id or previous_response_id, the guard cannot read the earlier messages, "
    "and rejected text would stay on the server. Use a Session, or to_input_list()."
)


class GuardedModel(Model):
    """Checks a model's text against its tool results: `Agent(model=GuardedModel(model))`.

    Args:
        guard: What to check, and what a failure leads to. The default repairs.
        on_reply: A sync or async function that gets the `Reply` for each text, with its claims.
    """

    def __init__(
        self, model: Model, guard: Guard | None = None, *, on_reply: OnReply | None = None
    ) -> None:
        if not isinstance(model, Model):
            raise ConfigurationError(
                f"GuardedModel takes a Model, not {type(model).__name__}. For an agent that names "
                "its model, run it with RunConfig(model_provider=GuardedProvider())."
            )
        self.wrapped, self._settings = model, Settings(guard, on_reply)

    async def get_response(self, *args: Any, **kwargs: Any) -> ModelResponse:
        if request := self._request(args, kwargs, is_streamed=False):
            response: ModelResponse = await request.whole()
            return response
        return await self.wrapped.get_response(*args, **kwargs)

    def stream_response(self, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        if request := self._request(args, kwargs, is_streamed=True):
            return request.events()
        return self.wrapped.stream_response(*args, **kwargs)

    def _request(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], *, is_streamed: bool
    ) -> "_Request | None":
        """Return None for a request that is not checked."""
        given = dict(zip(ARGUMENTS, args, strict=False)) | kwargs
        if given["output_schema"] and not given["output_schema"].is_plain_text():
            return None
        if given.get("conversation_id") or given.get("previous_response_id"):
            if self._settings.guard.holds_text:
                raise ConfigurationError(ON_THE_SERVER)
            log.warning("A reply goes out unchecked. %s", ON_THE_SERVER)
            return None
        return _Request(self._settings, self.wrapped, given, is_streamed)

    # The runner asks these of a model too.

    def get_default_model_settings(self) -> Any:
        return self.wrapped.get_default_model_settings()

    def get_retry_advice(self, request: Any) -> Any:
        return self.wrapped.get_retry_advice(request)

    def _get_request_settings(self, *args: Any, **kwargs: Any) -> Any:
        return self.wrapped._get_request_settings(*args, **kwargs)

    async def _cleanup_on_run_end(self, owner: object) -> None:
        await self.wrapped._cleanup_on_run_end(owner)

    async def close(self) -> None:
        await self.wrapped.close()

    def __getattr__(self, name: str) -> Any:
        if name == "wrapped":  # a copy that has no attributes yet
            raise AttributeError(name)
        return getattr(self.wrapped, name)


class GuardedProvider(ModelProvider):
    """Guards each agent that names its model: `RunConfig(model_provider=GuardedProvider())`.

    Args:
        guard: As for `GuardedModel`, and so is `on_reply`.
        provider: The one that looks names up, if it is not the SDK's default.
    """

    def __init__(
        self,
        guard: Guard | None = None,
        *,
        on_reply: OnReply | None = None,
        provider: ModelProvider | None = None,
    ) -> None:
        self._settings, self._provider = Settings(guard, on_reply), provider or MultiProvider()

    def get_model(self, model_name: str | None) -> Model:
        model = self._provider.get_model(model_name)
        return GuardedModel(model, self._settings.guard, on_reply=self._settings.on_reply)

    async def aclose(self) -> None:
        await self._provider.aclose()


class _Request(GuardedRequest[Any]):
    """Its events are the Responses API's, or a `ModelResponse`.

    A text part's key is the id of its message and its index there.
    """

    def __init__(
        self, settings: Settings, model: Model, given: dict[str, Any], is_streamed: bool
    ) -> None:
        name = getattr(model, "model", None) or type(model).__name__
        super().__init__(settings, f"openai:{name}")
        self._wrapped, self._given, self._is_streamed = model, given, is_streamed
        self._repairs = Usage()
        self._written = defaultdict[str, str](str)
        """The text of the answer so far, by its message's id."""
        self._ids: set[str] = set()
        """Those under which any answer's text came."""

    async def ask(self, note: str) -> AsyncGenerator[Any, None]:
        given = dict(self._given)
        if added := self.guard.instructions:
            given["system_instructions"] = f"{given['system_instructions'] or ''}{added}".strip()
        if note:
            items = ItemHelpers.input_to_new_input_list(given["input"])
            given["input"] = [*items, {"role": "user", "content": note}]
        args = [given.pop(name) for name in ARGUMENTS]
        self._written.clear()
        if not self._is_streamed:
            yield (response := await self._wrapped.get_response(*args, **given))
            output, usage = response.output, response.usage
        else:
            output, usage, is_whole = [], Usage(), False
            async with AsyncExitStack() as stack:
                stream = self._wrapped.stream_response(*args, **given)
                if close := getattr(stream, "aclose", None):
                    stack.push_async_callback(close)
                async for event in stream:
                    yield event
                    if event.type == "response.output_item.done":
                        output.append(event.item)
                    elif event.type == "response.completed":
                        output, usage = event.response.output or output, _usage_of(event.response)
                        is_whole = True
            if not is_whole:  # the runner raises an error for that, once it has these events
                yield End(goes_on=True, truncated=True)
                return
        if note:
            self._repairs.add(usage)
        yield End(goes_on=any(map(_waits_for_the_runner, output)))

    def read(self, events: list[Any]) -> Conversation:
        conversation, given = Conversation(), self._given
        conversation.add_prompt(given["system_instructions"] or "")
        for tool in given["tools"]:
            reads = getattr(getattr(tool, "mcp_annotations", None), "read_only_hint", None)
            asks = bool(getattr(tool, "needs_approval", False))
            writes = True if asks else None if reads is None else not reads
            conversation.add_tool(tool.name, getattr(tool, "description", ""), writes)
        for handoff in given["handoffs"]:
            conversation.add_tool(handoff.tool_name, handoff.tool_description)
        items = given["input"]
        items = [{"role": "user", "content": items}] if isinstance(items, str) else items
        for item in (*items, *(item for event in events for item in _items_in(event))):
            _add_item(conversation, item if isinstance(item, Mapping) else item.model_dump())
        return conversation

    def split(self, event: Any) -> Iterator[Any]:
        if getattr(event, "type", "") == "response.output_text.delta" and event.delta:
            texts, rest = [Text(event.delta, (event.item_id, event.content_index), event)], []
        else:  # a whole response, or a server that sends a text with no deltas
            texts, rest = list(filter(self._is_new, _texts_in(event))), [event]
        for text in texts:
            self._written[text.part[0]] += text.text
            self._ids.add(text.part[0])
        yield from (*texts, *rest)

    def _is_new(self, text: Text) -> bool:
        """Some servers give a message another id in each event."""
        return text.part[0] not in self._written and text.text not in "".join(
            self._written.values()
        )

    def render(self, text: Text) -> Any:
        if not self._is_streamed:
            return None
        if text.event is None:
            id, index = text.part
            fields = {"item_id": id, "content_index": index, "output_index": 0, "logprobs": []}
            return ResponseTextDeltaEvent(
                type="response.output_text.delta", delta=text.text, sequence_number=0, **fields
            )
        if text.text == text.event.delta:
            return text.event
        return text.event.model_copy(update={"delta": text.text, "logprobs": []})

    def rewrite(self, event: Any) -> Any:
        if isinstance(event, ModelResponse):
            usage = self._with_repairs(event.usage)
            return replace(event, output=self._output(event.output), usage=usage)
        if event.type == "response.output_text.annotation.added":
            return None
        if event.type == "response.output_text.done":
            text = event.text and self._released_in(event.item_id, event.content_index)
            return event.model_copy(update={"text": text, "logprobs": []})
        if event.type == "response.content_part.done" and event.part.type == "output_text":
            text = event.part.text and self._released_in(event.item_id, event.content_index)
            return event.model_copy(update={"part": _with_text(event.part, text)})
        if event.type == "response.output_item.done":
            return event.model_copy(update={"item": self._item(event.item)})
        if response := getattr(event, "response", None):
            response = copy.copy(response)
            response.output = self._output(response.output or [])
            if response.usage and self._repairs.requests:
                usage = self._with_repairs(_usage_of(response))
                totals = {name: getattr(usage, name) for name in TOKENS}
                response.usage = response.usage.model_copy(update=totals)
                _attach_normalized_usage(response.usage, usage)  # which counts the requests too
            return event.model_copy(update={"response": response})
        return event

    def _released_in(self, id: str, index: int | None = None) -> str:
        """Return what went out of a message, or of one of its parts."""
        if id not in self._ids:  # the server has given the message another id
            return "".join(self.released.values())
        parts = self.released.items()
        return "".join(text for part, text in parts if part[0] == id and index in (None, part[1]))

    def _with_repairs(self, usage: Usage) -> Usage:
        total = Usage()
        total.add(usage)
        total.add(self._repairs)
        return total

    def _output(self, items: list[Any]) -> list[Any]:
        items = [self._item(item) for item in items]
        # An empty message would be the run's output, but reasoning needs the item that follows it.
        return [
            item
            for before, item in zip([None, *items], items, strict=False)
            if item.type != "message"
            or getattr(before, "type", "") == "reasoning"
            or any(getattr(part, "text", True) for part in item.content)
        ]

    def _item(self, item: Any) -> Any:
        if item.type != "message":
            return item
        texts = [part for part in item.content if part.type == "output_text"]
        written = "".join(part.text for part in texts)
        if not written or (text := self._released_in(item.id)) == written:
            return item
        others = [part for part in item.content if part.type != "output_text"]
        content = [*(_with_text(part, text) for part in texts[:1]), *others]
        return item.model_copy(update={"content": content})


def _usage_of(response: Any) -> Usage:
    return _response_usage_to_usage(response.usage) if response.usage else Usage(requests=1)


def _waits_for_the_runner(item: Any) -> bool:
    """Whether an item is a call that the provider has not run itself."""
    return item.type == "mcp_approval_request" or (
        item.type.endswith("_call") and bool(getattr(item, "call_id", None))
    )


def _with_text(part: Any, text: str) -> Any:
    if text == part.text:
        return part
    return part.model_copy(update={"text": text, "annotations": [], "logprobs": []})


def _items_in(event: Any) -> list[Any]:
    if isinstance(event, ModelResponse):
        return event.output
    return [event.item] if event.type == "response.output_item.done" else []


def _texts_in(event: Any) -> Iterator[Text]:
    """Yield the text that an event holds whole."""
    kind = getattr(event, "type", "")
    if kind in ("response.output_text.done", "response.content_part.done"):
        part = getattr(event, "part", event)
        if kind == "response.output_text.done" or part.type == "output_text":
            yield from [Text(part.text, (event.item_id, event.content_index))] * bool(part.text)
    response = getattr(event, "response", None)
    for item in (response.output or ()) if response else _items_in(event):
        for index, part in enumerate(item.content if item.type == "message" else ()):
            if part.type == "output_text" and part.text:
                yield Text(part.text, (item.id, index))


def _add_item(conversation: Conversation, item: Mapping[str, Any]) -> None:
    kind, role = item.get("type") or "message", item.get("role")
    id = item.get("call_id") or item.get("id") or ""
    if role in ("system", "developer"):
        conversation.add_prompt(_text_of(item.get("content")))
    elif role == "user":
        conversation.add_question(_text_of(item.get("content")))
    elif role == "assistant":
        conversation.add_reply(_text_of(item.get("content")))
    elif kind.endswith("_call_output"):
        text = _text_of(item.get("output"))
        failures = [state for state, words in FAILURES.items() if words.match(text)]
        conversation.add_result(id, text, failures[0] if failures else "done")
    elif kind.endswith("_call"):
        conversation.add_call(id, item.get("name") or kind[:-5], item.get("arguments"))
        # The provider runs a hosted tool, and puts its result in the call.
        if item.get("error"):
            conversation.add_result(id, str(item["error"]), "failed")
        elif result := item.get("output") or item.get("results") or item.get("outputs"):
            conversation.add_result(id, _text_of(result))


def _text_of(content: Any) -> str:
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    parts = (part for part in content if isinstance(part, Mapping))
    texts = (part.get("text") or part.get("logs") or part.get("stdout") for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))
