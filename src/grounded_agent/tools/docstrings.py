"""What a function's docstring says of the tool and of each parameter."""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Any

_TITLE = r"(?:Args|Arguments|Parameters|Params|Returns|Yields|Raises)"
# Cut out of the raw text, because the parser drops or misplaces a note after these sections.
_SECTIONS = re.compile(
    rf"^{_TITLE}:\n(?:[ \t].*\n|\n)*"  # Google
    r"|^:(?:param|arg|type|return|rtype|raise).*\n(?:[ \t].*\n)*"  # Sphinx
    rf"|^{_TITLE}\n-+\n(?:.+\n)*",  # NumPy
    re.MULTILINE,
)


def underlying(func: Callable[..., Any]) -> Any:
    """The function that holds the name, hints and docstring of a partial or a callable object."""
    while isinstance(func, functools.partial):
        func = func.func
    return inspect.unwrap(func) if inspect.isroutine(func) else type(func).__call__


def description_of(func: Callable[..., Any]) -> str:
    prose = _SECTIONS.sub("\n", _docstring(func))
    return re.sub(r"\n{3,}", "\n\n", prose).strip()


def parameter_descriptions(func: Callable[..., Any]) -> dict[str, str]:
    import docstring_parser

    sections = "\n".join(_SECTIONS.findall(_docstring(func)))
    return {
        parameter.arg_name: " ".join(parameter.description.split())
        for parameter in docstring_parser.parse(f"Summary.\n\n{sections}").params
        if parameter.description
    }


def _docstring(func: Callable[..., Any]) -> str:
    return inspect.cleandoc(underlying(func).__doc__ or "") + "\n"
