"""Three agents behind one conversation: grounded-agent chat examples/three_agents.py:squad

The local model chooses among them. Add --model NAME for another.
"""

from grounded_agent import AgentSquad, AgentTool, Example, GroundedAgent, PerToolCurator, ToolCall
from grounded_agent.classifiers import ModelClassifier
from grounded_agent.demo.feed import cancellation, order_lines, product_lines
from grounded_agent.demo.tools import (
    cancel_order,
    cancellation_summary,
    list_orders,
    refresh_order,
    search_products,
    track_order,
)

MODEL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
PRESENTER_PROMPT = "Answer the customer's question from the data, in one or two short sentences."

shop = GroundedAgent(
    name="Shop",
    description="Products: what we sell, prices, ratings and stock.",
    gatherer=MODEL,
    tools=[search_products],
    instructions="You find products in an electronics shop. Never answer from memory.",
    examples=[
        Example(
            "Any lamps under €40?", ToolCall("search_products", {"query": "lamps", "max_price": 40})
        ),
        Example(
            "Do you have a router?",
            ToolCall("search_products", {"query": "router", "max_price": None}),
        ),
    ],
    curator=PerToolCurator({}, default=product_lines),
    presenter_prompt=PRESENTER_PROMPT,
)

orders = GroundedAgent(
    name="Orders",
    description="What the customer has already bought: delivery, tracking and cancelling.",
    gatherer=MODEL,
    tools=[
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
    instructions="You look after a customer's orders. Never answer from memory.",
    examples=[
        Example("Where is order 2207?", ToolCall("track_order", {"order_id": "2207"})),
        Example("Cancel it.", ToolCall("cancel_order", {"order_id": "2207"})),
        Example("Where is my delivery?", ToolCall("list_orders")),
    ],
    curator=PerToolCurator({"cancel_order": cancellation}, default=order_lines),
    presenter_prompt=PRESENTER_PROMPT,
)

small_talk = GroundedAgent(
    name="Small talk",
    description="Greetings, thanks, goodbyes and anything else.",
    gatherer=MODEL,
    tools=[],
    instructions="You are the friendly assistant of an electronics shop. Answer in one sentence.",
    examples=[Example("Hi!", "Hello! How can I help you?")],
)

# A hosted model routes from the descriptions alone. A small one needs examples.
classifier = ModelClassifier(
    MODEL,
    examples={
        "Do you sell desk lamps?": "shop",
        "Where is order 2207?": "orders",
        "Good evening!": "small-talk",
        "My parcel has not come.": "orders",
        "What does a router cost?": "shop",
        "Who are you?": "small-talk",
        "I need a good tablet.": "shop",
        "Thanks, that helps.": "small-talk",
        "What did I buy?": "orders",
    },
)

squad = AgentSquad(
    agents=[shop, orders, small_talk], classifier=classifier, default_agent=small_talk
)
