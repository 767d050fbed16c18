"""The shop's tools."""

import re
from importlib.resources import files

from pydantic_core import to_jsonable_python

from grounded_agent.demo.catalog import ORDERS, PRODUCTS, Order, Product
from grounded_agent.types import ToolResult, UIPayload, UISecurity

MAX_HITS = 3
ORDER_CARD = files(__package__).joinpath("order_card.html").read_text(encoding="utf-8")


def search_products(query: str, max_price: float | None = None) -> ToolResult:
    """Find products, and check their price, rating or whether they are in stock."""
    hits = [p for p in _best_matches(query) if max_price is None or p.price_eur <= max_price]
    hits = sorted(hits, key=lambda product: product.price_eur)[:MAX_HITS]
    return ToolResult(", ".join(product.name for product in hits) or "No products.", hits)


def track_order(order_id: str) -> ToolResult:
    """Track an order, only by a number that the user gave."""
    for order in ORDERS:
        if order.id == order_id.strip("# "):
            card = UIPayload(
                resource_uri="ui://shop/order-card",
                template=ORDER_CARD,
                structured_content=to_jsonable_python(order),
                security=UISecurity(prefers_border=True),
            )
            return ToolResult(_summary(order), [order], card)
    return ToolResult("No such order.", [])


def list_orders() -> ToolResult:
    """List the customer's orders, when no number is given."""
    return ToolResult(", ".join(map(_summary, ORDERS)), ORDERS)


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
