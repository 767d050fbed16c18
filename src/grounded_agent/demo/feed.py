"""The shop's formatters. A small presenter copies from plain sentences better than from JSON."""

from grounded_agent.demo.catalog import Order, Product
from grounded_agent.types import CapturedToolResult


def product_lines(call: CapturedToolResult) -> str:
    products = call.result.structured_content
    if not products:
        return "The shop has no such product."
    if len(products) == 1:
        return f"1 matching product:\n{_product(products[0])} Features: {products[0].features}."
    # No features in a list: a small model would give one product's to another.
    return "\n".join([f"{len(products)} matching products:", *map(_product, products)])


def order_lines(call: CapturedToolResult) -> str:
    orders = call.result.structured_content
    return "\n".join(map(_order, orders)) or "There is no order with that number."


def _product(product: Product) -> str:
    stock = f"in stock ({product.stock} left)" if product.stock else "out of stock"
    return f"{product.name}: costs €{product.price_eur}, rated {product.rating}, {stock}."


def _order(order: Order) -> str:
    if order.delivery is None:
        state = f"was {order.status}"
    elif order.status == "delivered":
        state = f"was delivered on {order.delivery}"
    else:
        state = f"will arrive on {order.delivery} (status: {order.status})"
    return f"Order {order.id} {state}. Items: {', '.join(order.items)}. Total: €{order.total_eur}."
