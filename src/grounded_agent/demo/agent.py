"""The shop's assistant. Its prompts are short, because the local model reads slowly."""

from grounded_agent.agents import GroundedAgent
from grounded_agent.demo.feed import cancellation, order_lines, product_lines
from grounded_agent.demo.tools import (
    cancel_order,
    cancellation_summary,
    list_orders,
    refresh_order,
    search_products,
    track_order,
)
from grounded_agent.grounding import Example, PerToolCurator
from grounded_agent.tools import AgentTool
from grounded_agent.types import ToolCall

LOCAL_MODEL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"


def _search(query: str, max_price: int | None = None) -> ToolCall:
    return ToolCall("search_products", {"query": query, "max_price": max_price})


EXAMPLES = [
    Example("Hi!", "Hello! How can I help you?"),
    Example("Where is order 2207?", ToolCall("track_order", {"order_id": "2207"}), "2207 shipped"),
    Example("Any desk lamps under €40?", _search("desk lamps", 40), "Beam Desk Lamp"),
    Example("Do you have it in stock?", _search("Beam Desk Lamp"), "Beam Desk Lamp"),
    Example("Thanks a lot.", "You're welcome!"),
    Example("Show my purchases", ToolCall("list_orders"), "2 orders"),
    Example("Do you have a good, cheap router?", _search("router"), "Mesh Wi-Fi Router"),
    Example("And for 120 euros or less?", _search("router", 120), "No products."),
    Example("What is your name?", "I'm the shop's assistant. Ask me about products or orders."),
    Example("Where is my delivery?", ToolCall("list_orders"), "2 orders"),
    Example("How much is the Pulse tracker?", _search("Pulse tracker"), "Pulse Fitness Tracker"),
    Example("Cancel order 2207.", ToolCall("cancel_order", {"order_id": "2207"}), "2207 cancelled"),
    Example("No more questions.", "Goodbye, and come again!"),
]

shop = GroundedAgent(
    name="Demo shop",
    description="Try: wireless headphones under €100? Where is order 1042? Cancel order 1045.",
    gatherer=LOCAL_MODEL,
    tools=[
        search_products,
        track_order,
        list_orders,
        AgentTool(
            func=cancel_order,
            needs_approval=True,
            summarize=cancellation_summary,
            grounded=["order_id"],
        ),
        AgentTool(func=refresh_order, visibility=["app"]),
    ],
    instructions=(
        "You are the assistant of an electronics shop. For any question about products or "
        "orders, call a tool. Never answer those from memory."
    ),
    examples=EXAMPLES,
    curator=PerToolCurator(
        {"search_products": product_lines, "cancel_order": cancellation}, default=order_lines
    ),
    presenter_prompt=(
        "You are a shop assistant. The data is what the shop found. Answer the customer's "
        "question from it, in one or two short sentences. Copy names, prices and stock exactly."
    ),
    max_steps=3,
    max_history_turns=10,
)
