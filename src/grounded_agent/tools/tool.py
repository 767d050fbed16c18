"""A function that a model may call."""

import asyncio
import inspect
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, Literal, Protocol, get_type_hints

from grounded_agent.check.evidence.calls import Tool, read_tool
from grounded_agent.errors import ConfigurationError
from grounded_agent.options import read_switch
from grounded_agent.threads import run_in_thread
from grounded_agent.tools.context import ToolContext
from grounded_agent.tools.docstrings import description_of, underlying
from grounded_agent.tools.schemas import portable
from grounded_agent.types.formats import anthropic_tool, bedrock_tool, openai_tool
from grounded_agent.types.messages import TOOL_NAME, ToolSpec, sendable
from grounded_agent.types.results import MAX_RESULT_CHARS, ToolResult, plain_data

MIN_RESULT_CHARS = 100
MAX_YIELDED = 1_000_000

NeedsApproval = bool | Callable[[dict[str, Any]], bool | Awaitable[bool]]


class Binder(Protocol):
    schema: dict[str, Any]

    def bind(self, arguments: dict[str, Any], context: ToolContext) -> dict[str, Any]: ...


class AgentTool:
    """A sync or async function with settings. A plain function gets the defaults.

    Args:
        name: By default the function's name.
        description: By default the docstring, less its parameters and results.
        properties: A JSON Schema for each parameter, in place of the one made from the hints.
        required: Parameters that a model must give although they have a default.
        enum_values: The allowed values of some parameters.
        visibility: Without `"model"`, no model is offered the tool or can call it. With `"app"`,
            the agent's widgets can call it, and so can any user who has been shown one.
        timeout: Seconds until the gatherer is told that the call failed.
        parallel: If false, no other call of the same step runs beside this one.
        max_result_chars: Models see a longer result cut at the edge of a record.
        grounded: Arguments that must come from the user's words or from a tool's result.
        needs_approval: Whether the turn pauses for the user's yes before the call runs, or a
            function that tells so from the dict of the arguments.
        summarize: A function that says, for the user who is asked, what the call will do. It takes
            any of the tool's parameters, and may raise a `ToolError` so that nobody is asked.
        ends_gathering: Once a call succeeds, the presenter starts and the gatherer is not asked
            whether it needs more.
        writes: Whether it changes something. With True, fixed words report its failure, and the
            same call is never started twice in a turn.
    """

    server: object = None
    """What an MCP tool comes from. A widget may call only the tools that share it."""

    def __init__(
        self,
        name: str | None = None,
        description: str | None = None,
        properties: dict[str, Any] | None = None,
        required: list[str] | None = None,
        func: Callable[..., Any] | None = None,
        enum_values: dict[str, list[Any]] | None = None,
        *,
        visibility: Sequence[Literal["model", "app"]] = ("model",),
        timeout: float | None = 30,
        parallel: bool = True,
        max_result_chars: int = MAX_RESULT_CHARS,
        grounded: Sequence[str] = (),
        needs_approval: NeedsApproval = False,
        summarize: Callable[..., str | Awaitable[str]] | None = None,
        ends_gathering: bool = False,
        writes: bool | None = None,
    ) -> None:
        if not callable(func):
            raise ConfigurationError("A tool needs a function: AgentTool(func=your_function).")
        self.name: str = name or underlying(func).__name__
        self.own_name = self.name
        """What its widgets call it."""
        self.func = func
        self.func_description = description or description_of(func)
        self.enum_values = enum_values or {}
        self.visibility = list(visibility)
        self.timeout = timeout
        self.parallel = parallel
        self.max_result_chars = max_result_chars
        self.grounded = [grounded] if isinstance(grounded, str) else list(grounded)
        self.needs_approval = needs_approval
        self.summarize = summarize
        self.ends_gathering = ends_gathering
        self.writes = writes
        try:
            read_switch("writes", writes)
            self._check_settings()
            self._parameters = self._read_parameters(properties, required, self.enum_values)
            self._schema, self._note = portable(self._parameters.schema)
            if unknown := [name for name in self.grounded if name not in self.properties]:
                raise ConfigurationError(f"grounded names {unknown[0]!r}, which is no parameter.")
            self._check_approval()
            self._check_summarize()
        except ConfigurationError as error:
            raise ConfigurationError(f"Tool {self.name!r}: {error}") from error.__cause__

    @property
    def likely_writes(self) -> bool | None:
        """`writes`, or if that is unset, what the tool's other settings and its name suggest."""
        if self.writes is not None:
            return self.writes
        return (
            True
            if self.needs_approval
            else read_tool(Tool(self.name, self.func_description)).writes
        )

    def _read_parameters(
        self, properties: dict[str, Any] | None, required: list[str] | None, enums: dict[str, Any]
    ) -> Binder:
        from grounded_agent.tools.parameters import Parameters  # pydantic is slow to load

        return Parameters(self.func, properties, required, enums)

    def _check_settings(self) -> None:
        if not re.fullmatch(TOOL_NAME, self.name) or self.name == "__call__":
            raise ConfigurationError("Give it a name= of 1 to 64 ASCII letters, digits, _ or -.")
        if not set(self.visibility) <= {"model", "app"}:
            raise ConfigurationError('visibility must be a list of "model" and "app".')
        if self.timeout is not None and self.timeout <= 0:
            raise ConfigurationError("timeout must be above 0, or None for no limit.")
        if self.max_result_chars < MIN_RESULT_CHARS:
            raise ConfigurationError(f"max_result_chars must be {MIN_RESULT_CHARS} or more.")

    def _check_approval(self) -> None:
        if isinstance(self.needs_approval, bool):
            return
        rule = self.needs_approval
        takes = list(inspect.signature(rule).parameters.values()) if callable(rule) else []
        needed = [p for p in takes[1:] if p.default is p.empty]
        # `lambda amount: amount == 5` would get the dict, and so let every call through.
        if (
            not takes
            or needed
            or takes[0].name in self.properties
            or takes[0].kind > takes[0].POSITIONAL_OR_KEYWORD
        ):
            raise ConfigurationError(
                "needs_approval must be True, False or a function of one dict, such as "
                'lambda arguments: arguments["amount"] > 100.'
            )

    def _check_summarize(self) -> None:
        if self.summarize is None:
            return
        if not (callable(self.summarize) and self.needs_approval):
            raise ConfigurationError("summarize must be a function, and goes with needs_approval.")
        ours = {*inspect.signature(self.func).parameters, *self.properties}
        if unknown := [n for n in inspect.signature(self.summarize).parameters if n not in ours]:
            raise ConfigurationError(f"summarize takes {unknown[0]!r}, which is no parameter.")

    @property
    def properties(self) -> dict[str, Any]:
        return dict(self._schema["properties"])

    @property
    def required(self) -> list[str]:
        return list(self._schema["required"])

    @property
    def spec(self) -> ToolSpec:
        description = self.func_description or self.name  # Bedrock refuses an empty one
        return ToolSpec(self.name, description + self._note, self._schema)

    def result_schema(self, result: Any) -> list[dict[str, Any]]:
        """From the return hint and the result's class. It gives the check a field's choices."""
        data = result.structured_content if isinstance(result, ToolResult) else result
        first = data[0] if isinstance(data, list | tuple) and data else data
        return [_schema_of(self._return_hint), _schema_of(type(first))]

    @cached_property
    def _return_hint(self) -> Any:
        try:
            return get_type_hints(underlying(self.func)).get("return", Any)
        except Exception:  # such as a name that only a type checker imports
            return Any

    def restored(self, data: Any) -> Any:
        """A result that has been through JSON, in the classes of the return hint if it fits."""
        from pydantic import TypeAdapter

        try:
            typed = TypeAdapter(self._return_hint).validate_python(data)
        except Exception:  # pydantic cannot read every hint
            return data
        return typed if plain_data(typed) == plain_data(data) else data

    def validated(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The arguments as the function would see them, defaults included."""
        defaults = {
            name: parameter.default
            for name, parameter in inspect.signature(self.func).parameters.items()
            if parameter.default is not parameter.empty
        }
        bound = defaults | self._parameters.bind(arguments, ToolContext())
        return {name: value for name, value in bound.items() if not isinstance(value, ToolContext)}

    async def invoke(self, arguments: dict[str, Any], context: ToolContext) -> Any:
        """Validate the arguments and call the function."""
        return await _called(self.func, self._parameters.bind(arguments, context))

    async def summary_of(self, arguments: dict[str, Any], context: ToolContext) -> str | None:
        if self.summarize is None:
            return None
        given = self.validated(arguments) | self._parameters.bind(arguments, context)
        wanted = {n: given[n] for n in inspect.signature(self.summarize).parameters if n in given}
        async with asyncio.timeout(self.timeout):
            return sendable(str(await _called(self.summarize, wanted) or "")).strip() or None

    def to_claude_format(self) -> dict[str, Any]:
        return anthropic_tool(self.spec)

    def to_bedrock_format(self) -> dict[str, Any]:
        return bedrock_tool(self.spec)

    def to_openai_format(self) -> dict[str, Any]:
        return openai_tool(self.spec)


async def _called(func: Callable[..., Any], keywords: dict[str, Any]) -> Any:
    if inspect.iscoroutinefunction(func):
        result = func(**keywords)
    else:  # a cursor must be read in the thread that made it
        result = await run_in_thread(lambda: _drained(func(**keywords)))
    if inspect.isawaitable(result):
        result = _drained(await result)
    return [item async for item in result] if isinstance(result, AsyncIterator) else result


def _schema_of(hint: Any) -> dict[str, Any]:
    try:
        return _described(hint)
    except TypeError:  # a hint that cannot be hashed
        return {}


@lru_cache(maxsize=256)
def _described(hint: Any) -> dict[str, Any]:
    from pydantic import TypeAdapter

    try:
        return TypeAdapter(hint).json_schema(mode="serialization")
    except Exception:  # a tool may return anything, and pydantic cannot describe it all
        return {}


def _drained(result: Any) -> Any:
    if not isinstance(result, Iterator):
        return result
    items = list(islice(result, MAX_YIELDED + 1))
    if len(items) > MAX_YIELDED:
        raise OverflowError(f"The tool yielded more than {MAX_YIELDED} items.")
    return items
