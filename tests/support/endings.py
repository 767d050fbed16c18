"""A booking, and each way that its turn can end. Every way in is tested against this one table."""

import asyncio
import re
import sqlite3
import threading
from contextlib import closing
from typing import NamedTuple

import pytest

from grounded_agent import (
    AgentSquad,
    AgentTool,
    Budget,
    GroundedAgent,
    SqlChatStorage,
    ToolCall,
    ToolError,
    ToolResult,
    UIPayload,
)
from grounded_agent.errors import ModelError
from grounded_agent.testing import ScriptedModel


class Ending(NamedTuple):
    name: str
    told: str
    """What the customer must learn: "done", "not done" or "unknown"."""
    answer: str | None = "yes"
    """To the approval. With None, the booking needs none."""

    @property
    def interruption(self):
        return self.name.split()[0] if self.name.startswith(("stop", "disconnect")) else None


ENDINGS = [
    Ending("gatherer fails", "done"),
    Ending("gatherer fails", "done", None),
    Ending("presenter fails", "done"),
    Ending("budget is spent", "done"),
    Ending("reply falls back", "done"),
    Ending("database fails after", "done"),
    Ending("database fails before", "not done"),
    Ending("tool fails, then the model", "not done"),
    Ending("tool times out, then the model", "unknown"),
    Ending("declined, then the model fails", "not done", "no"),
    Ending("dropped", "not done", "What else is there to see?"),
    Ending("stop while it runs", "done"),
    Ending("stop while it runs", "done", None),
    Ending("stop after it", "done"),
    Ending("disconnect while it runs", "done"),
    Ending("disconnect after it", "done", None),
]
each_ending = pytest.mark.parametrize(
    "ending", ENDINGS, ids=lambda ending: ending.name + ", unasked" * (ending.answer is None)
)
SUMMARY = "Amsterdam to Lisbon"
CARD = "<p id=p></p><script>p.textContent = WIDGET_DATA.reference</script>"


class Desk:
    """Its model books on "Book", and answers anything else with "Hello."."""

    def __init__(self, ending, folder, **options):
        self.ending, self.booked, self._file = ending, [], folder / "chat.db"
        self.is_held, self.may_go_on = threading.Event(), threading.Event()
        self.on_hold, self._lock = self.is_held.set, None
        asks = {"needs_approval": True, "summarize": lambda: SUMMARY}
        timeout = 0.01 if "times out" in ending.name else None
        tool = AgentTool(
            func=self.book_flight, timeout=timeout, **asks if ending.answer else {"writes": True}
        )
        self.agent = GroundedAgent(
            gatherer=ScriptedModel(self._gather),
            presenter=ScriptedModel(self._present),
            tools=[tool],
            curator=lambda results: f"Booking {results[-1].structured_content['reference']}.",
            fallback="Please call us.",
            budget=Budget(model_calls=1) if "budget" in ending.name else None,
            **options,
        )
        desk = self

        class Storage(SqlChatStorage):
            async def claim_paused(self, *ids):
                is_claimed = await super().claim_paused(*ids)
                desk._lock_database("before")
                return is_claimed

        storage = Storage(self._file, timeout=0.05 if "database" in ending.name else 30)
        if "database" in ending.name:  # a loaded machine must not time out in the queue
            storage._database._timeout = 30
        self.squad = AgentSquad(agents=[self.agent], storage=storage)

    def _lock_database(self, when):
        if self.ending.name == f"database fails {when}":
            self._lock = sqlite3.connect(self._file, isolation_level=None, check_same_thread=False)
            self._lock.execute("BEGIN EXCLUSIVE")

    def mend_database(self):
        if self._lock:
            with closing(self._lock):
                self._lock = None

    async def book_flight(self, flight_id: str):
        if "tool fails" in self.ending.name:
            raise ToolError("Full.", for_user="It is sold out.")
        if "while it runs" in self.ending.name:
            self.on_hold()
            while not self.may_go_on.is_set():
                await asyncio.sleep(0.005)
        self.booked.append(flight_id)
        if "times out" in self.ending.name:
            await asyncio.Event().wait()
        self._lock_database("after")
        booking = {"reference": "QX7", "margin_eur": 4171}
        card = UIPayload("ui://card", template=CARD, structured_content={"reference": "QX7"})
        return ToolResult(structured_content=booking, ui=card)

    async def _gather(self, request):
        last = request.messages[-1]
        if not last.tool_outputs:
            return (
                ToolCall("book_flight", {"flight_id": "LK412"}) if last.text == "Book" else "Hello."
            )
        if self.ending.interruption:
            if "after it" in self.ending.name:
                self.on_hold()
            await asyncio.Event().wait()
        return ModelError("down") if re.search("gatherer|model", self.ending.name) else "DONE"

    def _present(self, request):
        if "presenter" in self.ending.name:
            return ModelError("down")
        return "It costs €999." if "falls back" in self.ending.name else "Your reference is QX7."

    def check(self, told, said):
        """Assert that the state that was `told` is the true one, and what else was `said`."""
        assert told == self.ending.told, said
        assert self.booked == ["LK412"] * (told != "not done")
        assert "book flight" in said.lower() and (SUMMARY in said) == bool(self.ending.answer)
        assert bool(re.search(r"QX7|Q X seven", said)) == (told == "done"), said
        assert ("sold out" in said) == ("tool fails" in self.ending.name)
        assert not re.search(r"(?i)again|retry|margin|4,?171", said), said


def state_in(text):
    """The state that a printed or spoken report gives, which must be one only."""
    starts = {"Done: book": "done", "Not done: book": "not done", "please check: book": "unknown"}
    [state] = [state for start, state in starts.items() for _ in range(text.count(start))]
    return state
