"""Short ways to set up and read a turn."""

from grounded_agent import GroundedAgent, ToolCall
from grounded_agent.testing import ScriptedModel


def price(product: str) -> dict:
    """Look up a price."""
    return {"product": product, "eur": 89}


def scripted(tools, *steps, **options):
    """An agent whose gatherer takes `steps` and closes; then its gatherer and its presenter."""
    gatherer = ScriptedModel([*steps, "DONE"])
    presenter = ScriptedModel(lambda request: "Here you are.")
    agent = GroundedAgent(gatherer=gatherer, presenter=presenter, tools=tools, **options)
    return agent, gatherer, presenter


async def one_call(tool, arguments=None, **options):
    """The reply of a turn with one call to `tool`, and the output that the gatherer read."""
    name = getattr(tool, "name", None) or tool.__name__
    agent, gatherer, _ = scripted([tool], ToolCall(name, arguments or {}))
    reply = await agent.run("Question?", **options)
    return reply, gatherer.requests[-1].messages[-1].tool_outputs[0]


async def events_of(agent, question="Question?", **options):
    return [event async for event in agent.stream(question, **options)]


def all_text(request):
    """All that a model could read in a request."""
    return repr((request.system, request.tools, [m.content for m in request.messages]))
