"""The shop's formatters. A small presenter copies from plain sentences better than from JSON."""

from typing import Any

from grounded_agent.types import CapturedToolResult


def product_lines(call: CapturedToolResult) -> str:
    products = call.structured_content
    if not products:
        return "The shop has no such product."
    if len(products) == 1:
        return f"1 matching product:\n{_product(products[0])} Features: {products[0]['features']}."
    # No features in a list: a small model would give one product's to another.
    return "\n".join([f"{len(products)} matching products:", *map(_product, products)])


def order_lines(call: CapturedToolResult) -> str:
    return "\n".join(map(_order, call.structured_content)) or "There is no order with that number."


def cancellation(call: CapturedToolResult) -> str:
    [order] = call.structured_content
    return f"Done. Order {order['id']} has been cancelled successfully."


def _product(product: dict[str, Any]) -> str:
    stock = "in stock ({stock} left)" if product["stock"] else "out of stock"
    return f"{{name}}: costs €{{price_eur}}, rated {{rating}}, {stock}.".format(**product)


def _order(order: dict[str, Any]) -> str:
    if order["delivery"] is None:
        state = "was {status}"
    elif order["status"] == "delivered":
        state = "was delivered on {delivery}"
    else:
        state = "will arrive on {delivery} (status: {status})"
    line = f"Order {{id}} {state}. Items: {{items}}. Total: €{{total_eur}}."
    return line.format(**order | {"items": ", ".join(order["items"])})
