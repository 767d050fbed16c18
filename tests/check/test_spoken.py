"""Values as they are said aloud."""

import pytest
from support.marked import check, lines
from support.turns import scripted

from grounded_agent import AgentTool, ToolCall

ORDER = {
    "order": "1042",
    "total_eur": 89.5,
    "fee_eur": 19.99,
    "gate": "B12",
    "balance_eur": -45.2,
    "list_eur": 129.99,
    "at": "2026-12-28T14:30",
}


@pytest.mark.parametrize(
    "reply",
    lines("""
        It comes to ‹eighty-nine fifty›.
        It comes to «eighty-nine sixty».
        It comes to «seventy-nine fifty».
        That is ‹eighty-nine euros fifty›, or ‹eighty-nine euros and fifty cents›.
        That is «eighty-nine euros forty».
        The fee is ‹nineteen ninety-nine›.
        The list price is ‹one twenty-nine ninety-nine›.
        Order ‹one zero four two›, or ‹one oh four two›, or ‹ten forty-two›, is on its way.
        Order «one zero four three» is on its way.
        It comes on ‹December twenty-eighth, twenty twenty-six›, at ‹two thirty p.m.›
        It comes at ‹two thirty›.
        It comes at «two thirty A M».
        It costs «ten forty-two euros».
        It comes to ‹eighty-nine euros fifty› including tax.
        It comes to ‹eighty-nine and a half euros›.
        Order «one oh double four» is on its way.
        It leaves from gate ‹B twelve›.
        It leaves from gate «B two four».
        You have ‹minus forty-five euros and twenty cents›.
        It comes at «two fifteen».
    """),
)
def test_a_reply_in_words(reply):
    check(reply, ORDER)


def test_neighbours_that_are_two_values():
    check("There are ‹two› ‹twenty-inch› screens.", {"screens": 2, "size_inch": 20})
    check("The fees are ‹€5›, ‹€0.50› and ‹€2›.", {"fees_eur": [5, 0.5, 2]})


@pytest.mark.parametrize(
    ("said", "runs"),
    [
        ("one two three four", True),
        ("twelve thirty-four", True),
        ("one, two, three, four", True),
        ("1-2-3-4", True),
        ("one two three five", False),
    ],
)
async def test_spoken_digits_give_an_argument_its_source(said, runs):
    tool = AgentTool("track", func=lambda order_id: "Shipped", grounded=["order_id"])
    agent, *_ = scripted([tool], ToolCall("track", {"order_id": "1234"}))
    assert ((await agent.run(f"Where is order {said}?")).tools[0].error is None) == runs
