"""examples/travel_desk.py, on a database of its own."""

import runpy
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.server import Answer
from support.serving import Client, events_in, serve_command, text_in

from grounded_agent import ToolCall
from grounded_agent.errors import NotPausedError
from grounded_agent.testing import ScriptedModel

EXAMPLE = Path(__file__).parents[1] / "examples/travel_desk.py"
QUESTION = "Flights from Amsterdam to Lisbon on 12 March?"
SEARCH = ToolCall("search_flights", {"origin": "Amsterdam", "destination": "lis"})
BOOK = ToolCall("book_flight", {"flight_id": "LK418"})
TABLE = """There are 3 flights from Amsterdam (AMS) to Lisbon (LIS) on Friday, 12 March:

| Flight | Airline | Departs | Arrives | Duration | Price |
|---|---|---|---|---|---|
| LK412 | Lark Air | 07:15 | 09:20 | 3h 05m | €129 |
| TN88 | Tern Airways | 13:40 | 15:35 | 2h 55m | €164 |
| LK418 | Lark Air | 21:30 | 23:40 | 3h 10m | €98 |"""


@pytest.fixture
def bookings(monkeypatch, tmp_path):
    """It names the database, and gives a function that reads the bookings from it."""
    monkeypatch.setenv("TRAVEL_DB", str(tmp_path / "travel.db"))

    def bookings():
        with closing(sqlite3.connect(tmp_path / "travel.db")) as connection:
            return connection.execute("SELECT * FROM bookings").fetchall()

    return bookings


@pytest.fixture
async def desk(bookings):
    """A function from a model's script to the example's squad."""
    squad = runpy.run_path(str(EXAMPLE))["desk"]
    yield lambda *steps: squad.with_model(ScriptedModel(list(steps)))
    await squad.storage.close()


async def test_a_table_of_flights_passes_with_its_sources(desk):
    reply = await desk(SEARCH, "DONE", TABLE).run(QUESTION, "c-17", "web")
    assert (reply.outcome, reply.text) == ("grounded", TABLE)
    assert reply.claims[-1].sources[0].pointer == "/2/price_eur"


@pytest.mark.parametrize(("price", "verdict"), [("€154", "unsupported"), ("€98", "misattributed")])
async def test_a_wrong_price_is_stopped(desk, price, verdict):
    squad = desk(SEARCH, "DONE", TABLE.replace("€164", price), TABLE)
    reply = await squad.run(QUESTION, "c-17", "web")
    assert (reply.outcome, reply.text) == ("repaired", TABLE)
    [failure] = [claim for claim in reply.rejected[0].claims if not claim.ok]
    assert (failure.text, failure.verdict) == (price, verdict)


async def test_an_approved_booking_is_written_once_and_has_a_card(desk, bookings):
    squad = desk(SEARCH, BOOK, "DONE", "You are booked on LK418 for €98.")
    reply = await squad.run("Book the cheapest from Amsterdam to Lisbon", "c-17", "web")
    assert (reply.outcome, bookings()) == ("paused", [])

    paused = await squad.paused("c-17", "web")
    reply = await squad.resume(paused, True, "c-17", "web")
    with pytest.raises(NotPausedError):
        await squad.resume(paused, True, "c-17", "web")

    assert (reply.outcome, reply.ui.resource_uri) == ("grounded", "ui://travel/card")
    assert bookings() == [(reply.ui.structured_content["reference"], "c-17", "LK418")]


async def test_the_traveller_is_told_what_the_booking_is_and_may_refuse_it(desk, bookings):
    squad = desk(BOOK, "DONE")
    reply = await squad.run("Book LK418", "c-17", "web")
    assert reply.approvals[0].summary == "Amsterdam to Lisbon, leaving 2027-03-12 21:30, for €98"
    reply = await squad.resume(reply.paused, False, "c-17", "web")
    assert (reply.outcome, reply.ui, bookings()) == ("fallback", None, [])


async def test_nobody_is_asked_about_an_unknown_flight(desk, bookings):
    squad = desk(ToolCall("book_flight", {"flight_id": "ZZ100"}), "DONE")
    reply = await squad.run("Book ZZ100", "c-17", "web")
    assert reply.text.endswith("it was not done. There is no such flight.") and not bookings()


@pytest.mark.parametrize("wrong", ["Your seat is 14A.", "LK418 cost €89."])
async def test_a_fallback_after_a_booking_says_that_it_was_made(desk, bookings, wrong):
    squad = desk(BOOK, "DONE", wrong, wrong)
    reply = await squad.run("Book LK418", "c-17", "web")
    reply = await squad.resume(reply.paused, True, "c-17", "web")
    assert reply.text.startswith("What you approved was done.") and len(bookings()) == 1


async def test_the_fallback_has_the_field_that_was_wrong(desk):
    wrong = TABLE.replace("€164", "€154")
    reply = await desk(SEARCH, "DONE", wrong, wrong).run(QUESTION, "c-17", "web")
    assert reply.outcome == "fallback" and ": price €164.00;" in reply.text


async def test_a_flight_with_no_source_is_not_offered_for_approval(desk, bookings):
    reply = await desk(BOOK, "DONE").run("Book me something to Lisbon", "c-17", "web")
    assert reply.tools[0].error.startswith("The tool did not run")
    assert not reply.approvals and not bookings()


async def test_travellers_see_only_their_own_bookings(desk):
    squad = desk(BOOK, "DONE", "Booked.")
    reply = await squad.run("Book LK418", "c-17", "web")
    await squad.resume(reply.paused, True, "c-17", "web")

    for user, flights in [("c-17", ["LK418"]), ("c-18", [])]:
        squad = desk(ToolCall("my_bookings", {}), "DONE", "That is all.")
        reply = await squad.run("My bookings?", user, "web")
        assert [booking["flight_id"] for booking in reply.tools[0].result] == flights


def test_a_booking_through_the_server(server, bookings):
    book = Answer(calls=[("a", "book_flight", '{"flight_id": "LK418"}')])
    server.script(book, "DONE", "LK418 leaves at 21:30.")
    with serve_command(f"{EXAMPLE}:desk") as process, Client(process.url) as client:
        events = events_in(client.answer(client.ask("Book LK418"), True))
        turn = client.get("threads/t").json()["turns"][-1]

    [card] = [event["content"] for event in events if event["type"] == "ACTIVITY_SNAPSHOT"]
    [(reference, user, flight)] = bookings()
    assert (user, flight) == ("local", "LK418") and reference in str(card)
    assert text_in(events) == "LK418 leaves at 21:30."
    assert (turn["text"], turn["widget"]) == (text_in(events), card)
    assert turn["decided"][0]["summary"].endswith("for €98")
