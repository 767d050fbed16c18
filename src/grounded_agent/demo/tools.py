"""The shop's tools."""

import re
from dataclasses import replace
from importlib.resources import files

from pydantic_core import to_jsonable_python

from grounded_agent.demo.catalog import ORDERS, PRODUCTS, Order, Product
from grounded_agent.errors import ToolError
from grounded_agent.tools import ToolContext
from grounded_agent.types import ToolResult, UIPayload, UISecurity

MAX_HITS = 3
ORDER_CARD = files(__package__).joinpath("order_card.html").read_text(encoding="utf-8")
# By customer and order. The shop forgets them when the program ends.
CANCELLED: set[tuple[str, str]] = set()


def search_products(query: str, max_price: float | None = None) -> ToolResult:
    """Find products, and check their price, rating or whether they are in stock."""
    hits = [p for p in _best_matches(query) if max_price is None or p.price_eur <= max_price]
    hits = sorted(hits, key=lambda product: product.price_eur)[:MAX_HITS]
    return ToolResult(", ".join(product.name for product in hits) or "No products.", hits)


def track_order(order_id: str, customer: ToolContext) -> ToolResult:
    """Track an order, only by a number that the user gave."""
    order = _order_of(customer, order_id)
    if order is None:
        return ToolResult("No such order.", [])
    card = UIPayload(
        resource_uri="ui://shop/order-card",
        template=ORDER_CARD,
        structured_content=to_jsonable_python(order),
        security=UISecurity(prefers_border=True),
    )
    return ToolResult(_summary(order), [order], card)


def refresh_order(order_id: str, customer: ToolContext) -> ToolResult:
    """For the order card's button. No model sees it."""
    return track_order(order_id, customer)


def list_orders(customer: ToolContext) -> ToolResult:
    """List the customer's orders, when no number is given."""
    orders = _orders_of(customer)
    return ToolResult(", ".join(map(_summary, orders)), orders)


def cancel_order(order_id: str, customer: ToolContext) -> ToolResult:
    """Cancel an order, only if the user asks for that."""
    order = _order_of(customer, order_id)
    if order is None or order.status != "being packed":
        raise ToolError("Only an order that is being packed can be cancelled.")
    CANCELLED.add((customer.user_id, order.id))
    return track_order(order_id, customer)


def _orders_of(customer: ToolContext) -> list[Order]:
    return [
        replace(order, status="cancelled", delivery=None)
        if (customer.user_id, order.id) in CANCELLED
        else order
        for order in ORDERS
    ]


def _order_of(customer: ToolContext, order_id: str) -> Order | None:
    return next((o for o in _orders_of(customer) if o.id == order_id.strip("# ")), None)


def _summary(order: Order) -> str:
    return f"{order.id} {order.status}"


def _best_matches(query: str) -> list[Product]:
    """The products that share the most words with the query. A word in the name counts double."""
    wanted = _words(query)
    scores = {
        product: 2 * len(wanted & _words(f"{product.id} {product.name}"))
        + len(wanted & _words(product.features) - _words(product.name))
        for product in PRODUCTS
    }
    best = max(scores.values())
    return [product for product, score in scores.items() if score == best > 0]


def _words(text: str) -> set[str]:
    words = {word.removesuffix("s") for word in re.findall(r"\w\w+", text.lower())}
    return words - {"for", "with", "of"}
