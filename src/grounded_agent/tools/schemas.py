"""A tool's JSON Schema in a form that providers accept. One that they refuse fails every request.

What is left out is only not shown: arguments are still validated against the whole schema.
"""

import json
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

Schema = dict[str, Any]

TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")
ONE_SCHEMA = {"items", "additionalProperties", "contains", "propertyNames", "not", "if", "then"}
ONE_SCHEMA |= {"else", "unevaluatedItems", "unevaluatedProperties"}
LIST_OF_SCHEMAS = {"anyOf", "oneOf", "allOf", "prefixItems"}
SCHEMAS_BY_NAME = {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
NUMBERS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
NUMBERS |= {"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"}
# Providers hold a schema to draft 2020-12. Older drafts and loose servers put other types here.
VALUE_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(ONE_SCHEMA, (dict, bool)),
    **dict.fromkeys((*LIST_OF_SCHEMAS, "required", "enum", "examples"), (list, tuple)),
    **dict.fromkeys(SCHEMAS_BY_NAME, (dict,)),
    **dict.fromkeys(NUMBERS, (int, float)),
    **dict.fromkeys(("title", "description", "pattern", "format", "$ref"), (str,)),
}
NEVER_SHOWN = {"$schema", "$id", "additionalItems"}
NOT_AT_THE_ROOT = {"anyOf", "oneOf", "allOf", "$ref", "enum", "const", "not", "if", "then", "else"}


def portable(schema: Schema) -> tuple[Schema, str]:
    """Return the schema to show a model, and words for its description on what that leaves out."""
    rewriter = _Rewriter(schema)
    root = {key: value for key, value in schema.items() if key not in NOT_AT_THE_ROOT}
    shown = rewriter.rewritten(root | rewriter.flat(schema))
    if rewriter.definitions:
        shown["$defs"] = shown.get("$defs", {}) | rewriter.definitions
    return shown, "".join(f"\n\nGive {choice}." for choice in dict.fromkeys(rewriter.choices))


class _Rewriter:
    def __init__(self, root: Schema) -> None:
        self._root = root
        self._flattened: dict[int, Schema] = {}
        self.definitions: Schema = {}
        """The targets of references that are not among the root's definitions."""
        self.choices: list[str] = []
        """What the alternatives at the root require."""

    def flat(self, schema: Schema) -> Schema:
        """Merge a schema, its reference and its branches into one object that each of them fits."""
        if id(schema) in self._flattened:
            return self._flattened[id(schema)]
        self._flattened[id(schema)] = {"properties": {}, "required": []}  # if it refers to itself
        own = _well_typed(schema)
        parts = [own, *self._flat_each([self._target(own.get("$ref")), *own.get("allOf", ())])]
        for key in ("anyOf", "oneOf"):
            if branches := self._flat_each(own.get(key, ())):
                parts.append(self._either(branches))
        properties: Schema = {}
        for part in parts:
            for name, one in part.get("properties", {}).items():
                # An empty schema only names a property that another part describes.
                if properties.get(name) in (None, {}, True):
                    properties[name] = one
        required = _names(name for part in parts for name in part.get("required", ()))
        properties |= {name: {} for name in required if name not in properties}
        flat = {"type": "object", "properties": properties, "required": required}
        self._flattened[id(schema)] = flat
        return flat

    def _flat_each(self, schemas: Iterable[Any]) -> list[Schema]:
        return [self.flat(s) for s in schemas if isinstance(s, dict) and s.get("type") != "null"]

    def _either(self, branches: list[Schema]) -> Schema:
        names = _names(name for branch in branches for name in branch["properties"])
        properties = {
            name: _any_of(b["properties"][name] for b in branches if name in b["properties"])
            for name in names
        }
        always = [name for name in names if all(name in b["required"] for b in branches)]
        needs = [set(branch["required"]) for branch in branches]
        if all(needs) and any(need != set(always) for need in needs):
            self.choices.append("; or ".join(dict.fromkeys(map(_requirement, branches))))
        return {"properties": properties, "required": always}

    def rewritten(self, schema: Any) -> Any:
        """Copy a schema, with each keyword as draft 2020-12 has it, or else left out."""
        if not isinstance(schema, dict):
            return schema if isinstance(schema, bool) else {}
        if isinstance(schema.get("items"), list):  # a tuple, before that draft
            rest = schema.get("additionalItems")
            schema = schema | {"prefixItems": schema["items"], "items": rest}
        shown = {key: self._value(key, value) for key, value in _well_typed(schema).items()}
        for key in ("type", "$ref", *LIST_OF_SCHEMAS):
            if key in shown and not shown[key]:
                del shown[key]
        if "array" in _listed(shown.get("type")):
            _add_items(shown)
        return shown

    def _value(self, key: str, value: Any) -> Any:
        if key in ONE_SCHEMA:
            return self.rewritten(value)
        if key in LIST_OF_SCHEMAS:
            return [self.rewritten(one) for one in value]
        if key in SCHEMAS_BY_NAME:
            return {name: self.rewritten(one) for name, one in value.items()}
        if key == "type":
            known = _names(kind for kind in _listed(value) if kind in TYPES)
            return "".join(known) if isinstance(value, str) else known
        if key == "required":
            return _names(value)
        return self._reference(value) if key == "$ref" else value

    def _reference(self, reference: str) -> str | None:
        """Return a reference that holds in the rewritten schema, or None if it leads nowhere."""
        if not isinstance(target := self._target(reference), dict):
            return None
        if re.fullmatch(r"#(/(\$defs|definitions)/[^/]+)?", reference):
            return reference
        name = re.sub(r"\W", "_", reference[1:])
        if name not in self.definitions:
            self.definitions[name] = {}  # if it refers to itself
            self.definitions[name] = self.rewritten(target)
        return f"#/$defs/{name}"

    def _target(self, reference: str | None) -> Any:
        start, *steps = (reference or "").split("/")
        target: Any = self._root if start == "#" else None
        for step in steps:
            step = unquote(step).replace("~1", "/").replace("~0", "~")
            if isinstance(target, list):
                target = {str(at): item for at, item in enumerate(target)}
            target = target.get(step) if isinstance(target, dict) else None
        return target


def _well_typed(schema: Schema) -> Schema:
    return {
        key: value
        for key, value in schema.items()
        if isinstance(value, VALUE_TYPES.get(key, object))
        and key not in NEVER_SHOWN
        and not (key in NUMBERS and isinstance(value, bool))
    }


def _add_items(array: Schema) -> None:
    """OpenAI refuses an array without `items`, as a tuple is."""
    places, rest = array.get("prefixItems", []), array.get("items")
    if isinstance(rest, dict):
        return
    if rest is False:
        array["maxItems"] = min(len(places), array.get("maxItems", len(places)))
    is_closed = places and array.get("maxItems", len(places) + 1) <= len(places)
    array["items"] = _any_of(place for place in places if place is not False) if is_closed else {}
    if all(place == array["items"] for place in places):
        array.pop("prefixItems", None)


def _any_of(schemas: Iterable[Any]) -> Schema:
    distinct = list({repr(one): one for one in schemas if isinstance(one, dict) and one}.values())
    return {"anyOf": distinct} if len(distinct) > 1 else next(iter(distinct), {})


def _requirement(branch: Schema) -> str:
    """Say what a branch needs, as in `kind="card" and number`."""
    words = []
    for name in branch["required"]:
        match branch["properties"][name]:
            case {"const": value} | {"enum": [value]}:
                name = f"{name}={json.dumps(value, ensure_ascii=False)}"
        words.append(name)
    return " and ".join(words)


def _names(values: Iterable[Any]) -> list[str]:
    return list(dict.fromkeys(value for value in values if isinstance(value, str)))


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]
