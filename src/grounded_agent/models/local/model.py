"""The `Model` for `local:` names. It gives tool calls to any chat model, whatever its template.

The tools are described in the system prompt and a call is a line of JSON. A grammar holds each
call to its tool's schema, which small models do not manage on their own. It allows one call a
step: given room for more, they fill it with variations of the first.
"""

import json
import re
import secrets
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import aclosing
from itertools import groupby
from pathlib import Path
from typing import Any

from grounded_agent.errors import ConfigurationError
from grounded_agent.extras import import_extra
from grounded_agent.models.model import DEFAULT_TIMEOUT, Deltas, Model, ModelRequest, ModelResponse
from grounded_agent.models.openai_chat import ChatReader
from grounded_agent.models.sdk import refuse_reserved
from grounded_agent.models.wire import WireEvent, WireEvents
from grounded_agent.threads import run_in_thread, stream_from_thread
from grounded_agent.types import ConversationMessage, ToolCall, ToolSpec
from grounded_agent.types.results import json_text

# llama.cpp reports progress, and notices a cancelled turn, only between batches.
BATCH_TOKENS = 128

# Small models copy values best without sampling, and can loop for ever without a limit.
DEFAULT_OPTIONS = {
    "temperature": 0,
    "max_tokens": 512,
    "chat_template_kwargs": {"enable_thinking": False},
}

HOW_TO_CALL = 'To call a tool, answer with only {"name": ..., "arguments": {...}}. The tools:'

# llama.cpp reads "<|im_end|>" or "[INST]" anywhere in a prompt as a control token.
_TOKEN_START = re.compile(r"<(?=[^\s<>]{1,40}>)|\[(?=/?[A-Z_]{3,40}\])")


class Engine:
    """llama.cpp, loaded once for each model and shared by all who name it."""

    def __init__(self, file: Path, context_size: int, threads: int | None) -> None:
        llama = import_extra("xllamacpp", "local")
        params = llama.CommonParams()
        params.model.path = str(file)
        params.n_ctx = context_size
        params.n_parallel = 2
        params.kv_unified = True
        params.n_batch = params.n_ubatch = BATCH_TOKENS
        params.n_gpu_layers = 0
        params.fit_params = False
        params.cache_ram_mib = 0  # by default it keeps up to 8 GB of old prompts
        params.verbosity = -1
        if threads:
            params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
        # It always opens a loopback port. We do not use it, and without the key nobody can.
        params.api_keys = [secrets.token_hex(32)]
        params.ui = False
        try:
            self._server = llama.Server(params)
        except RuntimeError as error:
            raise ConfigurationError(
                f"llama.cpp could not load {file}. Check that it is a whole GGUF chat model, "
                "and that there is memory for it."
            ) from error

    def chat(self, body: dict[str, Any]) -> WireEvents:
        streaming = {"stream": True, "stream_options": {"include_usage": True}}

        def generate(emit: Callable[[list[WireEvent]], bool]) -> None:
            self._server.handle_chat_completions(
                {**body, **streaming, "return_progress": True}, lambda event: emit([event])
            )

        return stream_from_thread(generate)


_engines: weakref.WeakValueDictionary[object, Engine] = weakref.WeakValueDictionary()
_loading = threading.Lock()


def engine_for(source: str, context_size: int, threads: int | None) -> Engine:
    with _loading:
        import_extra("xllamacpp", "local")  # before a long download, not after it
        file = import_extra("grounded_agent.models.local.weights", "local").gguf_file(source)
        key = file, context_size, threads
        engine = _engines[key] = _engines.get(key) or Engine(*key)
        return engine


class LocalModel(Model):
    """A model on this machine.

    Args:
        source: A GGUF file, a folder, or a Hugging Face `owner/repo` or `owner/repo/file.gguf`.
        context_size: Tokens that the gatherer's and the presenter's prompts share.
        threads: By default one for each core.
        timeout: Seconds that the stream may be silent.
        options: Fields of llama.cpp's chat request, such as `temperature`, sent as they are.
    """

    def __init__(
        self,
        source: str,
        *,
        context_size: int = 8192,
        threads: int | None = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        **options: Any,
    ) -> None:
        refuse_reserved(options, {"messages", "tools", "stream", "grammar"})
        self.name = f"local:{source}"
        self.timeout = timeout
        self.options = options
        self._settings = str(source), context_size, threads
        self._engine: Engine | None = None

    async def prepare(self) -> None:
        await self._loaded()

    async def _loaded(self) -> Engine:
        if self._engine is None:
            self._engine = await run_in_thread(lambda: engine_for(*self._settings))
        return self._engine

    async def stream(self, request: ModelRequest) -> Deltas:
        """Let the model start freely. If it starts a call, have it start again under the grammar.

        One grammar for text and calls would not do: it hides the end-of-turn token of some models.
        """
        engine = await self._loaded()
        body = {**DEFAULT_OPTIONS, **self.options, "messages": chat_messages(request)}
        # Each role keeps its own slot, so that neither evicts the other's cached prompt.
        body["id_slot"] = 0 if request.tools else 1

        opening = {**body, "max_tokens": 2} if request.discards_text else body
        undecided = bool(request.tools)
        async with aclosing(ChatReader(self.name).deltas(engine.chat(opening), request)) as deltas:
            async for delta in deltas:
                if undecided and isinstance(delta, str) and delta:
                    if starts_a_call(delta):
                        break
                    undecided = False
                yield delta
            else:
                return

        body["grammar"] = call_grammar(request.tools)
        async with aclosing(ChatReader(self.name).deltas(engine.chat(body), request)) as deltas:
            async for delta in deltas:
                if isinstance(delta, ModelResponse):
                    delta.message.content = [read_call(delta.message.text).block()]
                yield "" if isinstance(delta, str) else delta


def chat_messages(request: ModelRequest) -> list[dict[str, str]]:
    system = request.system
    if request.tools and not request.must_answer:
        system = "\n".join([system, "", HOW_TO_CALL, *map(_described, request.tools)])
    turns = [("system", system), *((m.role, _as_text(m)) for m in request.messages)]
    return [
        {"role": role, "content": _TOKEN_START.sub(r"\g<0> ", "\n\n".join(t for _, t in group))}
        # Many templates refuse two messages of one role in a row.
        for role, group in groupby((turn for turn in turns if turn[1]), lambda turn: turn[0])
    ]


def _described(tool: ToolSpec) -> str:
    schema = tool.parameters
    shapes = f" {json_text({'$defs': schema['$defs']})}" if "$defs" in schema else ""
    return f"- {tool.name}: {tool.description} Arguments: {json_text(schema['properties'])}{shapes}"


def _as_text(message: ConversationMessage) -> str:
    calls = [json_text({"name": c.name, "arguments": c.arguments}) for c in message.tool_calls]
    outputs = [f"Result of {output.name}: {output.content}" for output in message.tool_outputs]
    return "\n".join(calls or [*outputs, message.text]).strip()


def starts_a_call(text: str) -> bool:
    """Whether text opens a call: as JSON, or as a list, code block or tag, as models learn to."""
    return text.startswith(("{", "[", "`", "<"))


def call_grammar(tools: Sequence[ToolSpec]) -> str:
    """One call to any of the tools, in LLGuidance's Lark form."""
    rules = ["%llguidance {}", f"start: {' | '.join(f'call_{n}' for n in range(len(tools)))}"]
    for number, tool in enumerate(tools):
        opening = json.dumps(f'{{"name": "{tool.name}", "arguments": ')
        rules.append(f'call_{number}: {opening} arguments_{number} "}}"')
        rules.append(f"arguments_{number}: %json {json.dumps(_closed(tool.parameters))}")
    return "\n".join(rules)


def _closed(schema: dict[str, Any]) -> dict[str, Any]:
    spacing = {"item_separator": ", ", "key_separator": ": ", "whitespace_flexible": False}
    # Lenient: a keyword that the grammar cannot hold is left to the tool's own validation.
    return {**schema, "additionalProperties": False, "x-guidance": {**spacing, "lenient": True}}


def read_call(text: str) -> ToolCall:
    """Parse a call by its fixed parts, so that one which the token limit cut keeps its name."""
    name, _, arguments = text.removeprefix('{"name": "').partition('", "arguments": ')
    return ToolCall.parse(name, arguments.removesuffix("}"))
