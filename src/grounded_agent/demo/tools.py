"""The shop's made-up products and orders, and the tools over them."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from importlib.resources import files
from typing import Literal

from pydantic_core import to_jsonable_python

from grounded_agent.demo.cancellations import CANCELLATIONS
from grounded_agent.errors import ToolError
from grounded_agent.tools import ToolContext
from grounded_agent.types import ToolResult, UIPayload, UISecurity

Status = Literal["being packed", "shipped", "delivered", "cancelled"]

MAX_HITS = 3
ORDER_CARD = files(__package__).joinpath("order_card.html").read_text(encoding="utf-8")
WHY_NOT = {
    "shipped": "Order {} is already on its way, so it can no longer be cancelled.",
    "delivered": "Order {} has been delivered, so it can no longer be cancelled.",
    "cancelled": "Order {} was already cancelled.",
}


@dataclass(frozen=True)
class Product:
    id: str
    name: str
    price_eur: Decimal
    rating: float
    stock: int
    features: str


@dataclass(frozen=True)
class Order:
    id: str
    status: Status
    items: tuple[str, ...]
    total_eur: Decimal
    delivery: date | None


_ROWS = [
    ("Halo Wireless Headphones", "89.00", 4.6, 12, "over-ear, Bluetooth, 30-hour battery"),
    ("Drift Wireless Headphones", "59.00", 4.2, 25, "on-ear, Bluetooth, foldable"),
    ("Summit Wireless Headphones", "229.00", 4.8, 4, "over-ear, Bluetooth, noise cancelling"),
    ("Studio Wired Headphones", "74.50", 4.5, 9, "over-ear, 3 m cable"),
    ("Pebble Wireless Earbuds", "39.00", 4.1, 40, "Bluetooth, charging case"),
    ("Sprint Sport Earbuds", "64.90", 4.4, 0, "wireless, Bluetooth, waterproof"),
    ("Hush Wireless Earbuds", "149.00", 4.7, 7, "Bluetooth, noise cancelling"),
    ("Ripple Bluetooth Speaker", "49.00", 4.3, 0, "portable, wireless, waterproof"),
    ("Boulder Party Speaker", "199.00", 4.5, 3, "wireless, Bluetooth, 80 W"),
    ("Nook Smart Speaker", "79.00", 4.0, 18, "Wi-Fi, voice control"),
    ("Horizon Soundbar", "249.00", 4.6, 5, "for a TV, wireless subwoofer"),
    ("Clack Mechanical Keyboard", "109.00", 4.7, 14, "wired, backlit"),
    ("Feather Wireless Keyboard", "45.00", 4.2, 31, "Bluetooth, slim"),
    ("Glide Wireless Mouse", "24.90", 4.3, 56, "Bluetooth, quiet clicks"),
    ("Talon Gaming Mouse", "54.00", 4.6, 11, "wired, 8 buttons"),
    ("Vista Office Monitor", "159.00", 4.3, 8, "24-inch screen, Full HD"),
    ("Panorama 4K Monitor", "379.00", 4.7, 2, "32-inch screen, USB-C"),
    ("Blaze Gaming Monitor", "289.00", 4.5, 0, "27-inch screen, 165 Hz"),
    ("Iris Webcam", "69.00", 4.1, 16, "Full HD camera, privacy shutter"),
    ("Echo Podcast Microphone", "119.00", 4.8, 6, "USB, desk stand"),
    ("Clip Lapel Microphone", "29.00", 3.9, 22, "wireless, for phones"),
    ("Volt Wall Charger", "27.50", 4.5, 73, "USB-C, 65 W"),
    ("Lily Wireless Charger", "32.00", 4.0, 19, "15 W pad for phones"),
    ("Camel Power Bank", "42.00", 4.6, 28, "portable battery, 20,000 mAh"),
    ("Braid USB-C Cable", "9.90", 4.4, 140, "2 m, 100 W"),
    ("Link HDMI Cable", "12.50", 4.2, 88, "3 m, 4K"),
    ("Harbor USB-C Hub", "47.00", 4.3, 0, "7 ports, card reader"),
    ("Vault Portable SSD", "99.00", 4.8, 13, "1 TB storage drive"),
    ("Pulse Fitness Tracker", "55.00", 4.0, 21, "heart rate, waterproof"),
    ("Orbit Smartwatch", "189.00", 4.4, 10, "watch with GPS, waterproof"),
    ("Folio E-Reader", "129.00", 4.7, 15, "7-inch screen, warm light"),
    ("Slate Tablet", "269.00", 4.2, 6, "11-inch screen, 128 GB"),
    ("Perch Laptop Stand", "34.00", 4.5, 37, "aluminium, foldable"),
    ("Trek Laptop Backpack", "68.00", 4.6, 17, "bag of 22 litres, rain cover"),
    ("Beam Desk Lamp", "38.00", 4.3, 24, "dimmable LED light"),
    ("Mesh Wi-Fi Router", "139.00", 4.1, 9, "dual band, 4 ports"),
]
PRODUCTS = [
    Product(f"P{number}", name, Decimal(price), rating, stock, features)
    for number, (name, price, rating, stock, features) in enumerate(_ROWS, start=101)
]


def _order(id: str, status: Status, days_to_delivery: int | None, *items: str) -> Order:
    prices = {product.name: product.price_eur for product in PRODUCTS}
    # Counted from today, so that a parcel on its way never looks years late.
    delivery = None if days_to_delivery is None else date.today() + timedelta(days_to_delivery)
    return Order(id, status, items, sum((prices[item] for item in items), Decimal()), delivery)


ORDERS = [
    _order("1038", "delivered", -12, "Clack Mechanical Keyboard", "Glide Wireless Mouse"),
    _order("1040", "cancelled", None, "Orbit Smartwatch"),
    _order("1042", "shipped", 3, "Halo Wireless Headphones"),
    _order("1045", "being packed", 6, "Volt Wall Charger", "Braid USB-C Cable"),
]


def search_products(query: str, max_price: float | None = None) -> ToolResult:
    """Find products, and check their price, rating or whether they are in stock."""
    hits = [p for p in _best_matches(query) if max_price is None or p.price_eur <= max_price]
    hits = sorted(hits, key=lambda product: product.price_eur)[:MAX_HITS]
    return ToolResult(", ".join(product.name for product in hits) or "No products.", hits)


async def track_order(order_id: str, customer: ToolContext) -> ToolResult:
    """Track an order, only by a number that the user gave."""
    order = await _order_of(customer, order_id)
    if order is None:
        return ToolResult("No such order.", [])
    card = UIPayload(
        resource_uri="ui://shop/order-card",
        template=ORDER_CARD,
        structured_content=to_jsonable_python(order),
        security=UISecurity(prefers_border=True),
    )
    return ToolResult(_summary(order), [order], card)


async def refresh_order(order_id: str, customer: ToolContext) -> ToolResult:
    """For the order card's button. No model sees it."""
    return await track_order(order_id, customer)


async def list_orders(customer: ToolContext) -> ToolResult:
    """List the customer's orders, when no number is given."""
    orders = await _orders_of(customer)
    return ToolResult(", ".join(map(_summary, orders)), orders)


async def cancel_order(order_id: str, customer: ToolContext) -> ToolResult:
    """Cancel an order, only if the user asks for that."""
    order = await _cancellable(customer, order_id)
    (await CANCELLATIONS.of(customer.user_id)).add(order.id)
    return await track_order(order_id, customer)


async def cancellation_summary(order_id: str, customer: ToolContext) -> str:
    """Say what the customer is about to cancel. If that cannot be done, they are not asked."""
    order = await _cancellable(customer, order_id)
    return f"Order {order.id}: {' and '.join(order.items)}, for €{order.total_eur}"


async def _cancellable(customer: ToolContext, order_id: str) -> Order:
    order = await _order_of(customer, order_id)
    if order and order.status == "being packed":
        return order
    why = WHY_NOT[order.status].format(order.id) if order else "There is no order with that number."
    raise ToolError(why, for_user=why)


async def _orders_of(customer: ToolContext) -> list[Order]:
    cancelled = await CANCELLATIONS.of(customer.user_id)
    return [
        replace(order, status="cancelled", delivery=None) if order.id in cancelled else order
        for order in ORDERS
    ]


async def _order_of(customer: ToolContext, order_id: str) -> Order | None:
    return next((o for o in await _orders_of(customer) if o.id == order_id.strip("# ")), None)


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
