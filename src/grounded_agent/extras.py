"""Parts that the base install leaves out."""

import importlib
from types import ModuleType

from grounded_agent.errors import ConfigurationError


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ConfigurationError(
            f'This needs {error.name or module}. Run: pip install "grounded-agent[{extra}]"'
        ) from error
