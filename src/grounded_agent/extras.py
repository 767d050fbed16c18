"""Parts that the base install leaves out."""

import gc
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from grounded_agent.errors import ConfigurationError


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        with _collector_paused(module):
            return importlib.import_module(module)
    except ImportError as error:
        raise ConfigurationError(
            f'This needs {error.name or module}. Run: pip install "grounded-agent[{extra}]"'
        ) from error


@contextmanager
def _collector_paused(module: str) -> Iterator[None]:
    """Keep the garbage collector from searching a new module's objects, which are here to stay."""
    if module in sys.modules or not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # or else the application has frozen some, to stay so
            gc.freeze()
            gc.unfreeze()  # which leaves them in the oldest generation
        gc.enable()
