"""The shop's formatters. A small presenter copies from plain sentences better than from JSON."""

from grounded_agent.demo.catalog import Order, Product
from grounded_agent.types import CapturedToolResult


def product_lines(call: CapturedToolResult) -> str:
    products = call.result.structured_content
    return "\n".join(map(_product, products)) or "The shop has no such product."


def order_lines(call: CapturedToolResult) -> str:
    orders = call.result.structured_content
    return "\n".join(map(_order, orders)) or "There is no order with that number."


def _product(product: Product) -> str:
    stock = f"in stock ({product.stock} left)" if product.stock else "out of stock"
    return (
        f"{product.name}: costs €{product.price_eur}, rated {product.rating}, {stock}. "
        f"Features: {product.features}."
    )


def _order(order: Order) -> str:
    arrives = "Arrived" if order.status == "delivered" else "Will arrive"
    when = f" {arrives} on {order.delivery}." if order.delivery else ""
    return (
        f"Order {order.id} is {order.status}.{when} "
        f"Items: {', '.join(order.items)}. Total: €{order.total_eur}."
    )
