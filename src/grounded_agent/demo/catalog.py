"""The shop's made-up products and orders."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

Status = Literal["being packed", "shipped", "delivered", "cancelled"]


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
