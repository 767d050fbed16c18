"""The demo shop on a model that goes by the question's words."""

import asyncio
import re

from grounded_agent import ToolCall, demo
from grounded_agent.testing import ScriptedModel

TABLE = """Two **wireless** headphones are under €100: 🎧

| Product | Price | Rating |
|---|---|---|
| Drift Wireless Headphones | €59.00 | 4.2 |
| Halo Wireless Headphones | **€89.00** | 4.6 |

The Halo costs €30 more than the Drift."""


async def respond(request):
    text = request.messages[-1].text.lower()
    if not request.tools:
        order = re.search(r"Order \d+ [^.(]*", request.messages[-1].text.partition("<data")[2])
        return f"{order[0].strip()}." if order else TABLE
    if request.messages[-1].tool_outputs:
        return "DONE"
    if "wait" in text:
        await asyncio.Event().wait()
    if number := re.search(r"10\d\d", text):
        return ToolCall(
            "cancel_order" if "cancel" in text else "track_order", {"order_id": number[0]}
        )
    if "headphones" in text:
        return ToolCall("search_products", {"query": "wireless headphones", "max_price": 100})
    return "Hello!"


shop = demo.shop.with_model(ScriptedModel(respond))
