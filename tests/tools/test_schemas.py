"""A model is shown a schema that providers accept, and its arguments are held to the whole one."""

import copy
import sys
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from support.turns import one_call, scripted

from grounded_agent import AgentTool, MCPServerConfig, ToolCall
from grounded_agent.tools import MCPToolProvider
from grounded_agent.tools.schemas import portable

TEXT, NUMBER = {"type": "string"}, {"type": "number"}


def array(**fields):
    return {"type": "array", **fields}


def holding(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


class Stay(NamedTuple):
    city: str
    nights: float


async def test_tuples():
    def near(point: tuple[float, float], stays: list[Stay] | None = None):
        return repr((point, stays))

    schema, two = AgentTool(func=near).spec.parameters, {"minItems": 2, "maxItems": 2}
    assert schema["properties"]["point"] == array(items=NUMBER, **two)
    stay = array(prefixItems=[TEXT, NUMBER], items={"anyOf": [TEXT, NUMBER]}, **two)
    assert schema["$defs"]["Stay"] == stay
    _, output = await one_call(near, {"point": [1, 2], "stays": [["Oslo", 3]]})
    assert output.content == "((1.0, 2.0), [Stay(city='Oslo', nights=3.0)])"
    assert (await one_call(near, {"point": [1]}))[1].failed


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (array(), array(items={})),
        ({"type": ["array", "null"]}, {"type": ["array", "null"], "items": {}}),
        (array(items=[TEXT], additionalItems=False), array(items=TEXT, maxItems=1)),
        (array(items=[TEXT]), array(prefixItems=[TEXT], items={})),
        (TEXT | {"required": True, "description": None}, TEXT),
        (NUMBER | {"minimum": 0, "exclusiveMinimum": True}, NUMBER | {"minimum": 0}),
        ({"type": "any", "$id": "a b", "anyOf": []}, {}),
        ({"$ref": "#/$defs/Gone", "title": "A"}, {"title": "A"}),
        ({"$ref": "other.json#/a"}, {}),
        (None, {}),
        ({"required": ["a", "a", 1]}, {"required": ["a"]}),
        # Data and names that only look like keywords.
        ({"default": array(), "enum": (array(),)}, {"default": array(), "enum": (array(),)}),
        (holding(type=TEXT, items=TEXT, required=TEXT),) * 2,
    ],
)
def test_a_parameter(given, shown):
    assert portable(holding(x=given)) == (holding(x=shown), "")


CARD = holding(["kind", "number"], kind={"const": "card"}, number=TEXT)
BANK = holding(["kind", "iban"], kind={"const": "bank"}, iban=TEXT)
EITHER = holding(id=TEXT, email=TEXT) | {"anyOf": [{"required": ["id"]}, {"required": ["email"]}]}


@pytest.mark.parametrize(
    ("given", "shown", "note"),
    [
        (EITHER, holding(id=TEXT, email=TEXT), "Give id; or email."),
        (
            {"oneOf": [CARD, BANK, {"type": "null"}]},
            holding(
                ["kind"],
                kind={"anyOf": [{"const": "card"}, {"const": "bank"}]},
                number=TEXT,
                iban=TEXT,
            ),
            'Give kind="card" and number; or kind="bank" and iban.',
        ),
        (
            {"allOf": [{"required": ["a"]}, holding(["b"], a=TEXT, b=NUMBER)], "not": {}},
            holding(["a", "b"], a=TEXT, b=NUMBER),
            "",
        ),
        ({"$ref": "#/$defs/A", "$defs": {"A": CARD}}, CARD | {"$defs": {"A": CARD}}, ""),
        ({"allOf": [{"$ref": "#"}, CARD]}, CARD, ""),
        (
            {"anyOf": [holding(a=TEXT), holding(b={"$ref": "#/anyOf/0/properties/a"})]},
            holding(a=TEXT, b={"$ref": "#/$defs/_anyOf_0_properties_a"})
            | {"$defs": {"_anyOf_0_properties_a": TEXT}},
            "",
        ),
    ],
)
def test_the_root_is_one_object(given, shown, note):
    schema, words = portable(given)
    assert (schema, words.strip()) == (shown, note)


names = st.sampled_from(["a", "b", "type"])
references = st.sampled_from(["#", "#/$defs/a", "#/anyOf/0", "#/properties/a", "#/no", "x"])
junk = st.none() | st.booleans() | st.integers(0, 3) | names | st.lists(names, max_size=2)


def schemas_of(inner):
    several, named = st.lists(inner, max_size=2), st.dictionaries(names, inner, max_size=2)
    keywords = {
        "type": st.sampled_from(["array", "object", "string", "any", ["array", "null"]]),
        "items": inner | several,
        "$ref": references,
        **dict.fromkeys(["anyOf", "oneOf", "allOf", "prefixItems"], several),
        **dict.fromkeys(["properties", "$defs"], named),
        **dict.fromkeys(["additionalItems", "not"], inner),
        **dict.fromkeys(["required", "maxItems", "enum", "description"], junk),
    }
    pairs = st.one_of(st.tuples(st.just(k), v | junk) for k, v in keywords.items())
    return st.lists(pairs, max_size=5).map(dict)


@given(schemas_of(st.recursive(st.just(TEXT) | junk, schemas_of, max_leaves=8)))
def test_any_schema_becomes_a_valid_one(schema):
    before = copy.deepcopy(schema)
    shown, _ = portable(schema)
    Draft202012Validator.check_schema(shown)
    assert shown["type"] == "object" and not shown.keys() & {"anyOf", "oneOf", "allOf", "not"}
    assert set(shown["required"]) <= shown["properties"].keys()
    assert schema == before


SERVER = f"""
import asyncio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

async def list_tools(*_):
    schema = {{"type": "object", "oneOf": {[CARD, BANK]!r}}}
    return types.ListToolsResult(tools=[types.Tool(name="find", input_schema=schema)])

async def call_tool(*_):
    return types.CallToolResult(content=[types.TextContent(text="Found")])

async def main():
    server = Server("s", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())

asyncio.run(main())
"""


async def test_an_mcp_tool_with_alternatives_at_its_root():
    config = MCPServerConfig("stdio", sys.executable, ["-c", SERVER], grounded={"find": ["iban"]})
    tools = await MCPToolProvider.create([config])
    try:
        calls = [ToolCall("find", {"kind": kind, "iban": "DE44"}) for kind in ("card", "bank")]
        agent, gatherer, _ = scripted([tools], *calls)
        wrong, right = (await agent.run("Find DE44")).tools
    finally:
        await tools.disconnect()
    [spec] = gatherer.requests[0].tools
    assert list(spec.parameters) == ["type", "properties", "required"]
    assert spec.description == 'find\n\nGive kind="card" and number; or kind="bank" and iban.'
    assert wrong.error.startswith("Wrong arguments") and right.content == "Found"
