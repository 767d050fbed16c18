import re

import pytest
from support.command import chat

from grounded_agent import ToolCall
from grounded_agent.demo import shop
from grounded_agent.demo.tools import search_products
from grounded_agent.testing import ScriptedModel


@pytest.mark.parametrize(
    ("query", "max_price", "found"),
    [
        ("wireless headphones", 100, ["Drift", "Halo"]),
        ("noise cancelling headphones", None, ["Summit"]),
        ("KEYBOARDS", None, ["Feather", "Clack"]),
        ("wireless headphones", 10, []),
        ("", None, []),
    ],
)
def test_search(query, max_price, found):
    products = search_products(query, max_price).structured_content
    assert [product.name.split()[0] for product in products] == found


@pytest.mark.parametrize(
    ("order", "why"),
    [
        ("1042", "Order 1042 is already on its way, so it can no longer be cancelled."),
        ("1038", "Order 1038 has been delivered, so it can no longer be cancelled."),
        ("1040", "Order 1040 was already cancelled."),
        ("7", "There is no order with that number."),
    ],
)
async def test_the_customer_is_told_why_an_order_cannot_be_cancelled_and_is_not_asked(order, why):
    model = ScriptedModel([ToolCall("cancel_order", {"order_id": order}), "DONE"])
    reply = await shop.with_model(model).run(f"Cancel order {order}")
    assert reply.text.endswith(why) and not reply.approvals


async def test_an_order_comes_with_its_card():
    script = [[ToolCall("track_order", {"order_id": id}) for id in ("1038", "7")], "DONE", "Here."]
    reply = await shop.with_model(ScriptedModel(script)).run("Orders 1038 and 7?")
    assert reply.ui.structured_content["total_eur"] == "133.90"
    assert "Total: €133.90." in reply.feed and "no order with that number" in reply.feed


@pytest.mark.default_model
@pytest.mark.alone
@pytest.mark.downloads
def test_the_readme_s_question_on_the_real_default_model():
    code, out, err = chat(stdin="wireless headphones under €100?")
    assert code == 0, err
    assert 'search_products(query="wireless headphones", max_price=100)' in err
    offers = re.findall(r"(Drift|Halo)[^€]*€(\d+)", out)
    assert offers and set(offers) <= {("Drift", "59"), ("Halo", "89")}
    assert set(re.findall(r"€(\d+)", out)) <= {"59", "89", "100"}


@pytest.mark.parametrize(
    ("call", "said", "ending"),
    [
        ("list_orders", "Order 1038 was delivered and 1040 was cancelled.", "1040 was cancelled."),
        ("list_orders", "Order 1038 totals €99.", "- Order 1045: total €37.40"),
        ("track_order", "Order 1040 was delivered.", "- Order 1040: status cancelled"),
    ],
)
async def test_the_gate_reads_the_shops_own_feed(call, said, ending):
    arguments = {"order_id": "1040"} if call == "track_order" else {}
    model = ScriptedModel([ToolCall(call, arguments), "DONE", said, said])
    assert (await shop.with_model(model).run("My order?")).text.endswith(ending)
