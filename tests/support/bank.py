"""A small bank whose model acts on the question: "balance", "pay 50", or both with ";" between."""

from grounded_agent import (
    AgentTool,
    GroundedAgent,
    ToolCall,
    ToolContext,
    ToolResult,
    UIPayload,
    UISecurity,
)
from grounded_agent.testing import ScriptedModel


def call_for(order):
    name, *amount = order.split()
    return ToolCall(name, {"amount": int(amount[0])} if amount else {})


def gather(request):
    last = request.messages[-1]
    if last.tool_outputs:
        return "DONE"
    if not last.text.startswith(("balance", "pay")):
        return "Hello."
    return [call_for(order) for order in last.text.split(";")]


def present(request):
    return "Paid." if "### pay" in request.messages[0].text else "You have €250."


class Bank:
    def __init__(self, needs_approval=True, **options):
        self.ran = []
        self.gatherer, self.presenter = ScriptedModel(gather), ScriptedModel(present)
        self.tools = [self.balance, AgentTool(func=self.pay, needs_approval=needs_approval)]
        roles = {"name": "Bank", "gatherer": self.gatherer, "presenter": self.presenter}
        self.agent = GroundedAgent(tools=self.tools, **roles | options)

    async def balance(self):
        self.ran.append("balance")
        card = UIPayload("ui://bank/card", template="<p>", security=UISecurity(prefers_border=True))
        return ToolResult(structured_content={"balance_eur": 250}, ui=card)

    async def pay(self, amount: int, who: ToolContext):
        self.ran.append(f"pay {amount} as {who.user_id}")
        if amount > 250:
            raise OSError("password=hunter2")
        return {"paid_eur": amount, "context": who.context}
