"""The `Model` for `local:` names."""

from contextlib import aclosing
from typing import Any

from grounded_agent.models.local.calling import (
    call_grammar,
    chat_messages,
    read_call,
    starts_a_call,
)
from grounded_agent.models.local.engine import Engine, engine_for
from grounded_agent.models.model import DEFAULT_TIMEOUT, Deltas, Model, ModelRequest, ModelResponse
from grounded_agent.models.openai_chat import ChatReader
from grounded_agent.models.sdk import refuse_reserved
from grounded_agent.threads import run_in_thread

# Small models copy values best without sampling, and can loop for ever without a limit.
DEFAULT_OPTIONS = {
    "temperature": 0,
    "max_tokens": 512,
    "chat_template_kwargs": {"enable_thinking": False},
}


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
        async with aclosing(ChatReader(self.name).deltas(engine.chat(opening))) as deltas:
            async for delta in deltas:
                if undecided and isinstance(delta, str) and delta:
                    if starts_a_call(delta):
                        break
                    undecided = False
                yield delta
            else:
                return

        body["grammar"] = call_grammar(request.tools)
        async with aclosing(ChatReader(self.name).deltas(engine.chat(body))) as deltas:
            async for delta in deltas:
                if isinstance(delta, ModelResponse):
                    delta.message.content = [read_call(delta.message.text).block()]
                yield "" if isinstance(delta, str) else delta
