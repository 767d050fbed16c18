"""The turn that every framework makes. Its values differ by turn, so that no cache can help."""

import re

INSTRUCTIONS = "You look things up for the customers of an electronics shop. Never guess a value."
PRESENTER_PROMPT = "Write a short reply to the user from the data. Add no value of your own."
NAMES = ["Halo", "Drift", "Aurora", "Nimbus", "Vega", "Orion", "Lyra", "Zephyr", "Atlas", "Juno"]
BUDGETS = range(200, 1200)
CHUNKS = 60


def question(budget):
    return f"Do you have wireless headphones? My budget is {budget} euros."


def products(budget):
    return [
        {
            "sku": f"HP-{budget * 3 + place}",
            "name": f"{NAMES[(budget + 3 * place) % len(NAMES)]} Wireless Headphones",
            "price_eur": round(budget - 10.01 - 30 * place, 2),
            "rating": (49 - (budget + place) % 9) / 10,
            "in_stock": place < 2,
        }
        for place in range(3)
    ]


def reply(budget):
    """Four sentences with seven values, in chunks of about a token."""
    first, second, third = products(budget)
    text = (
        f"The {first['name']} cost €{first['price_eur']:.2f} and are rated {first['rating']}. "
        f"If you would like to spend less, the {second['name']} are €{second['price_eur']:.2f}. "
        f"The {third['name']} are out of stock at the moment. "
        "Would you like to hear more about one of them?"
    )
    chunks = re.findall(r" ?[A-Za-z]{1,8}| ?€|\s?\d+|\S", text)
    while len(chunks) < CHUNKS:
        at = max(range(len(chunks)), key=lambda at: len(chunks[at]))
        chunks[at : at + 1] = chunks[at][:4], chunks[at][4:]
    assert len(chunks) == CHUNKS and "".join(chunks) == text
    return chunks


def history(messages):
    """Pairs of a role and a text."""
    turns = [
        [
            ("user", f"What else do you have for about {budget} euros?"),
            ("assistant", "".join(reply(budget))),
        ]
        for budget in range(1300, 1300 + messages // 2)
    ]
    return [message for turn in turns for message in turn]


async def search_products(query: str, max_price: int) -> list[dict]:
    """Find products by name.

    Args:
        query: Words of the product's name.
        max_price: The highest price in euros.
    """
    return products(max_price)


def tools(count):
    def unused(number):
        async def look_up(order_id: str, detailed: bool = False) -> dict:
            """Look up a part of an order.

            Args:
                order_id: The order's number.
                detailed: Whether to list each item.
            """
            raise AssertionError("The model does not call this tool.")

        look_up.__name__ = f"look_up_{number}"
        return look_up

    return [search_products, *map(unused, range(1, count))]


def presenter_message(question, feed):
    return f"<user question>\n{question}\n</user question>\n<data>\n{feed}\n</data>"
