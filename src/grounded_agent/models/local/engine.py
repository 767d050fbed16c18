"""llama.cpp, loaded once for each model and shared by all who name it."""

import secrets
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

from grounded_agent.errors import ConfigurationError
from grounded_agent.extras import import_extra
from grounded_agent.models.reading import WireEvent, WireEvents
from grounded_agent.threads import stream_from_thread

# llama.cpp reports progress, and notices a cancelled turn, only between batches.
BATCH_TOKENS = 128


class Engine:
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
