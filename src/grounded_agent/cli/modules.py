"""From `module:attribute` or `file.py:attribute` to the object."""

import importlib
import importlib.util
import logging
import sys
import traceback
from functools import cache
from operator import attrgetter
from pathlib import Path
from types import ModuleType

from grounded_agent.errors import ConfigurationError

log = logging.getLogger(__name__)


def find_attribute(reference: str) -> tuple[ModuleType, object]:
    """The module, and the attribute or None."""
    source, _, attribute = reference.rpartition(":")
    if not source or not attribute:
        raise ConfigurationError(
            f"APP must be module:attribute or file.py:attribute, not {reference!r}."
        )
    module = _load_module(source)
    try:
        return module, attrgetter(attribute)(module)
    except AttributeError:
        return module, None


def _load_module(source: str) -> ModuleType:
    file = Path(source).expanduser().resolve() if source.endswith(".py") else None
    if file and not file.is_file():
        raise ConfigurationError(f"There is no file {source}. Check the path in APP.")
    if not source.startswith("grounded_agent."):
        sys.path.insert(0, str(file.parent if file else Path.cwd()))
    try:
        return _run_file(file) if file else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        log.exception("Could not load %s", source)
        if isinstance(error, ModuleNotFoundError) and f"{source}.".startswith(f"{error.name}."):
            raise ConfigurationError(
                f"There is no module {source}. Run this from its folder, or give file.py:attribute."
            ) from error
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f" at line {frame.lineno}" for frame in frames if frame.name == "<module>"]
        raise ConfigurationError(
            f"Loading {source} failed{''.join(lines[:1])} with {type(error).__name__}: "
            f"{str(error).rstrip('.')}. Add --verbose for the traceback."
        ) from error


@cache  # two arguments may name one file
def _run_file(file: Path) -> ModuleType:
    # Under its own name, a file called json.py would replace the module of that name.
    name = f"_app_{file.stem}" if file.stem in sys.modules else file.stem
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
