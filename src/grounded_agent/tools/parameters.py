"""A function's parameters: their JSON Schema, and the validation of a model's arguments."""

import copy
import functools
import inspect
import json
from collections.abc import Callable, Iterator
from inspect import Parameter
from types import NoneType, SimpleNamespace, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema

from grounded_agent.errors import ConfigurationError, ToolError
from grounded_agent.tools.context import ToolContext
from grounded_agent.tools.docstrings import parameter_descriptions, underlying

MAX_PROBLEMS_NAMED = 10


def wrong_arguments(problems: list[str]) -> ToolError:
    named = list(dict.fromkeys(problems))[:MAX_PROBLEMS_NAMED]
    return ToolError(f"Wrong arguments. {'; '.join(named)}.")


class Parameters:
    """Read from the hints and the docstring. The other arguments replace what those say."""

    def __init__(
        self,
        func: Callable[..., Any],
        properties: dict[str, Any] | None,
        required: list[str] | None,
        enum_values: dict[str, list[Any]],
    ) -> None:
        parameters = list(_typed_parameters(func))
        takes_any = any(p.kind is Parameter.VAR_KEYWORD for p in parameters)
        named = [p for p in parameters if p.kind is not Parameter.VAR_KEYWORD]
        self._context_names = [p.name for p in named if _is_context(p.annotation)]
        named = [p for p in named if p.name not in self._context_names]
        if properties is not None:
            # A model may set only what it is shown. The rest keep their defaults.
            named = [p for p in named if p.name in properties or p.default is Parameter.empty]
        # Fields go by alias, because pydantic reserves names such as `schema` and `_id`.
        self._fields = {f"field_{number}": p for number, p in enumerate(named)}
        try:
            self._model = create_model(
                "Arguments",
                __config__=ConfigDict(
                    extra="allow" if takes_any else "forbid", coerce_numbers_to_str=True
                ),
                **{key: _field(p) for key, p in self._fields.items()},
            )
            derived = {} if properties else self._derived_properties(func)
        except PydanticUserError as error:
            if error.code == "typed-dict-version":
                raise ConfigurationError("Import TypedDict from typing_extensions.") from error
            hints = ", ".join(str(p) for p in named)
            raise ConfigurationError(
                f"A model cannot fill in the parameters ({hints}). Use types that JSON can "
                "express, and pass other objects through a ToolContext parameter."
            ) from error

        shown = copy.deepcopy(properties) or derived.get("properties", {})
        shown = {name: part for name, part in shown.items() if name not in self._context_names}
        needed = [str(f.alias) for f in self._model.model_fields.values() if f.is_required()]
        required = [name for name in required or [] if name not in self._context_names]
        needed = list(dict.fromkeys([*required, *needed]))
        if unknown := [name for name in [*needed, *enum_values] if name not in shown]:
            raise ConfigurationError(f"{unknown[0]!r} is not among the properties {list(shown)}.")
        if not takes_any and (unknown := sorted(shown.keys() - {p.name for p in named})):
            raise ConfigurationError(f"The function has no parameter {unknown[0]!r}.")
        for name, values in enum_values.items():
            is_list = shown[name].get("type") == "array"
            part = shown[name].setdefault("items", {}) if is_list else shown[name]
            part["enum"] = list(values)
        self.schema = {**derived, "type": "object", "properties": shown, "required": needed}
        self._choices = {name: part.get("enum") for name, part in (properties or {}).items()}
        self._choices |= enum_values
        self._never_null = {p.name for p in named if not _accepts_none(p.annotation)}

    def bind(self, arguments: dict[str, Any], context: ToolContext) -> dict[str, Any]:
        """The function's keywords, or a `ToolError` that names each wrong argument."""
        # Models often write null for "not given".
        arguments = {
            k: v for k, v in arguments.items() if v is not None or k not in self._never_null
        }
        problems = list(self._beyond_the_hints(arguments))
        try:
            # As JSON, since that is where even strict types accept a date written as text.
            valid = self._model.model_validate_json(json.dumps(arguments, default=str))
        except ValidationError as error:
            problems += [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
        if problems:
            raise wrong_arguments(problems)
        given = {
            p.name: getattr(valid, key)
            for key, p in self._fields.items()
            if p.name in arguments
            or p.default is Parameter.empty
            or isinstance(p.default, FieldInfo)
        }
        return {**(valid.model_extra or {}), **given, **dict.fromkeys(self._context_names, context)}

    def _beyond_the_hints(self, arguments: dict[str, Any]) -> Iterator[str]:
        for name in self.schema["required"]:
            if name not in arguments:
                yield f"{name}: Field required"
        for name, value in arguments.items():
            if name not in self.schema["properties"]:
                yield f"{name}: Extra inputs are not permitted"
            elif choices := self._choices.get(name):
                values = value if isinstance(value, list) else [value]
                if any(one is not None and one not in choices for one in values):
                    yield f"{name}: Input should be one of {choices}"

    def _derived_properties(self, func: Callable[..., Any]) -> dict[str, Any]:
        schema = self._model.model_json_schema(schema_generator=_ShortSchema)
        for name, description in parameter_descriptions(func).items():
            schema["properties"].get(name, {}).setdefault("description", description)
        return {key: schema[key] for key in ("properties", "$defs") if key in schema}


class _ShortSchema(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _typed_parameters(func: Callable[..., Any]) -> Iterator[Parameter]:
    already_bound = func.keywords if isinstance(func, functools.partial) else {}
    namespace = getattr(underlying(func), "__globals__", {})
    for parameter in inspect.signature(func).parameters.values():
        if parameter.kind is Parameter.POSITIONAL_ONLY:
            raise ConfigurationError(f"Parameter {parameter.name!r} must accept a keyword.")
        if parameter.kind is Parameter.VAR_POSITIONAL or parameter.name in already_bound:
            continue
        hint = Any if parameter.annotation is Parameter.empty else parameter.annotation
        # One at a time, so that a return type imported only for the type checker does no harm.
        holder = SimpleNamespace(__annotations__={"hint": hint})
        try:
            hint = get_type_hints(holder, namespace, include_extras=True)["hint"]
        except NameError as error:
            raise ConfigurationError(
                f"The type of {parameter.name!r} must be defined at module level: {error}."
            ) from error
        yield parameter.replace(annotation=hint)


def _is_context(hint: Any) -> bool:
    if get_origin(hint) in (Union, UnionType, Annotated):
        return any(_is_context(part) for part in get_args(hint))
    if hasattr(hint, "__value__"):  # made by a `type` statement
        return _is_context(hint.__value__)
    return isinstance(hint, type) and not get_origin(hint) and issubclass(hint, ToolContext)


def _accepts_none(hint: Any) -> bool:
    if get_origin(hint) in (Union, UnionType, Annotated, Literal):
        return any(_accepts_none(part) for part in get_args(hint))
    return hint in (None, NoneType, Any)


def _field(parameter: Parameter) -> Any:
    hint = Annotated[parameter.annotation, Field(alias=parameter.name)]  # type: ignore[name-defined]
    return hint if parameter.default is Parameter.empty else (hint, parameter.default)
