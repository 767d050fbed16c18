from datetime import date
from decimal import Decimal
from enum import Enum
from functools import partial
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field
from support.turns import all_text, one_call, scripted
from typing_extensions import TypeAliasType

from grounded_agent import AgentTool, AgentTools, ToolCall, ToolContext
from grounded_agent.errors import ConfigurationError


class Cabin(Enum):
    ECONOMY = "economy"
    FIRST = "first"


class Traveller(BaseModel):
    name: str
    born: date


def book(
    cities: list[str],
    day: date,
    who: Traveller,
    cabin: Cabin = Cabin.ECONOMY,
    budget: Decimal | None = None,
    seats: Annotated[int, Field(ge=1, description="How many")] = 1,
):
    """Book a trip.

    Only once the user agrees.

    Args:
        cities: The stops,
            in order.
        seats: Not this one.
    """
    return repr((cities, day, who.born, cabin, budget, seats))


TRIP = {"cities": ["Oslo"], "day": "2027-01-31", "who": {"name": "A", "born": "1990-05-01"}}


def test_the_schema_comes_from_hints_and_docstring():
    spec = AgentTool(func=book).spec
    properties = spec.parameters["properties"]
    assert (spec.name, spec.description) == ("book", "Book a trip.\n\nOnly once the user agrees.")
    assert spec.parameters["required"] == ["cities", "day", "who"]
    assert properties["cities"] == {
        "type": "array",
        "items": {"type": "string"},
        "description": "The stops, in order.",
    }
    assert properties["day"] == {"type": "string", "format": "date"}
    assert properties["cabin"]["default"] == "economy"
    assert {"type": "null"} in properties["budget"]["anyOf"]
    assert properties["seats"]["description"] == "How many"
    assert spec.parameters["$defs"]["Cabin"]["enum"] == ["economy", "first"]


@pytest.mark.parametrize(
    "doc",
    [":param q: the words", "Args:\n    q: the words", "Parameters\n----------\nq\n    the words"],
)
def test_each_docstring_style(doc):
    def find(q: str): ...

    find.__doc__ = f"Find.\n\n{doc}\n\nAsk first."
    tool = AgentTool(func=find)
    assert (tool.func_description, tool.properties["q"]["description"]) == (
        "Find.\n\nAsk first.",
        "the words",
    )


async def test_arguments_arrive_as_their_types():
    _, output = await one_call(book, {**TRIP, "cabin": "first", "budget": 19.9, "seats": "2"})
    expected = (["Oslo"], date(2027, 1, 31), date(1990, 5, 1), Cabin.FIRST, Decimal("19.9"), 2)
    assert output.content == repr(expected)


async def test_each_wrong_argument_is_named():
    _, output = await one_call(book, {"day": "soon", "who": {}, "seats": 0, "pet": "cat"})
    assert output.failed
    for part in ("cities: Field required", "day: ", "who.born: ", "seats: ", "pet: Extra"):
        assert output.content.count(part) == 1


async def test_awkward_names_and_defaults():
    unset = object()

    def odd(schema: str, _id: str, title: int = Field(3), model_config=unset):
        return [schema, _id, title, model_config is unset]

    reply, _ = await one_call(odd, {"schema": "s", "_id": 1042})
    assert reply.tools[0].result == ["s", "1042", 3, True]


async def test_methods_partials_and_callable_objects():
    class Shelf:
        def count(self, kind: "Literal['a', 'b']") -> "NotImported":  # noqa: F821
            return kind

        async def __call__(self, kind: str):
            return kind

    def query(db: Shelf, kind: str, password: str):
        return kind

    bound = partial(query, Shelf(), password="hidden")
    for tool in (
        AgentTool(func=Shelf().count),
        AgentTool("shelf", func=Shelf()),
        AgentTool(func=bound),
    ):
        assert list(tool.properties) == ["kind"]
        assert (await one_call(tool, {"kind": "a"}))[1].content == "a"


async def test_explicit_properties_required_and_enum_values():
    def weather(city, unit="C", admin=False, **more):
        return [city, unit, admin, more]

    shown = {"city": {"type": "string"}, "unit": {"type": "string"}, "days": {"type": "integer"}}
    tool = AgentTool("w", "Weather", shown, ["unit"], weather, {"unit": ["C", "F"]})
    assert tool.to_claude_format()["input_schema"]["properties"]["unit"]["enum"] == ["C", "F"]
    assert "enum" not in shown["unit"]
    assert tool.to_openai_format()["function"]["parameters"]["required"] == ["unit", "city"]

    reply, _ = await one_call(tool, {"city": "Oslo", "unit": "F", "days": 2})
    assert reply.tools[0].result == ["Oslo", "F", False, {"days": 2}]
    for wrong in ({}, {"unit": "K"}, {"unit": "C", "admin": True}):
        assert (await one_call(tool, {"city": "Oslo", **wrong}))[1].failed


async def test_a_tool_gets_the_context_and_no_model_does():
    seen = []

    def balance(who: ToolContext, also: ToolContext | None = None):
        seen.append((who, also))

    agent, gatherer, presenter = scripted([balance], ToolCall("balance"))
    await agent.run(
        "Mine?", context="vip", user_id="u-77", session_id="s-88", additional_params={"k": "v-99"}
    )
    assert seen == [(ToolContext("vip", "u-77", "s-88", {"k": "v-99"}),) * 2]
    assert gatherer.requests[0].tools[0].parameters["properties"] == {}
    for request in gatherer.requests + presenter.requests:
        assert not any(secret in all_text(request) for secret in ("vip", "u-77", "s-88", "v-99"))


class TypedContext(ToolContext):
    context: str


@pytest.mark.parametrize("hint", [ToolContext, TypedContext, TypeAliasType("Alias", ToolContext)])
async def test_a_model_cannot_set_the_context(hint):
    def balance(who: hint, **rest):
        pytest.fail("it ran")

    _, output = await one_call(balance, {"who": {"user_id": "someone else"}})
    assert "who: Extra inputs are not permitted" in output.content


class Connection: ...


def needs_object(db: Connection): ...


def needs_unknown(x: "Missing"): ...  # noqa: F821


def nests_context(all: list[ToolContext]): ...


def by_position(x, /): ...


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: AgentTool("name"), "needs a function"),
        (lambda: AgentTool(func=lambda: 1), "name="),
        (lambda: AgentTool("two words", func=book), "name="),
        (lambda: AgentTool(func=needs_object), "needs_object.*db.*ToolContext"),
        (lambda: AgentTool(func=needs_unknown), "'x'.*Missing"),
        (lambda: AgentTool(func=nests_context), "a parameter of its own"),
        (lambda: AgentTool(func=by_position), "keyword"),
        (lambda: AgentTool(func=book, required=["typo"]), "'typo'"),
        (lambda: AgentTool(func=book, visibility="app"), "visibility"),
        (lambda: AgentTool(func=book, timeout=0), "timeout"),
        (lambda: AgentTool(func=book, max_result_chars=1), "max_result_chars"),
        (lambda: AgentTools([book, book]), "Two tools are named 'book'"),
        (lambda: AgentTools(book), "must be a list"),
    ],
)
def test_a_wrong_tool_is_refused_at_once(make, message):
    with pytest.raises(ConfigurationError, match=message):
        make()


async def test_null_means_not_given_unless_none_is_a_value():
    def find(limit: int = 10, colour: str | None = "red"):
        return [limit, colour]

    tool = AgentTool(func=find, enum_values={"colour": ["red"]})
    assert (await one_call(tool, {"limit": None, "colour": None}))[1].content == "[10, null]"


async def test_enum_values_of_a_list_apply_to_its_items():
    def tag(tags: list[str]): ...

    tool = AgentTool(func=tag, enum_values={"tags": ["a", "b"]})
    assert tool.properties["tags"]["items"]["enum"] == ["a", "b"]
    assert [(await one_call(tool, {"tags": t}))[1].failed for t in (["a"], ["c"])] == [False, True]
