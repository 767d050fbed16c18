"""The orders that each customer has cancelled. The shop has no database of its own."""

from grounded_agent.storage import ChatStorage, TurnStorage


class Cancellations:
    """Keeps them in memory, and after a restart finds them in the stored conversations."""

    def __init__(self) -> None:
        self.start(None)

    def start(self, conversations: ChatStorage | None) -> None:
        """Forget all that is not in these conversations."""
        self._conversations = conversations
        self._by_customer: dict[str, set[str]] = {}

    async def of(self, user_id: str) -> set[str]:
        """Return the ids of a customer's cancelled orders, as a set to add to."""
        if user_id not in self._by_customer:
            self._by_customer.setdefault(user_id, await self._stored(user_id))
        return self._by_customer[user_id]

    async def _stored(self, user_id: str) -> set[str]:
        if not isinstance(storage := self._conversations, TurnStorage):
            return set()
        return {
            str(call["arguments"]["order_id"]).strip("# ")
            for session in await storage.list_sessions(user_id)
            for turn in await storage.fetch_turns(user_id, session.id, widgets=False)
            for call in turn.decided.values()
            if (call["name"], call["state"]) == ("cancel_order", "done")
            and "order_id" in call["arguments"]
        }


CANCELLATIONS = Cancellations()
