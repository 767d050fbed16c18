"""Flights and bookings in SQLite: grounded-agent serve examples/travel_desk.py:desk

Set ANTHROPIC_API_KEY first. `chat` in place of `serve` runs it in the terminal. Flights, bookings
and conversations are kept in the file that TRAVEL_DB names, or else in ./travel.db.
"""

import os
import secrets
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

from grounded_agent import (
    AgentSquad,
    AgentTool,
    GroundedAgent,
    SqlChatStorage,
    ToolContext,
    ToolError,
    ToolResult,
    UIPayload,
)

DATABASE = os.environ.get("TRAVEL_DB", "travel.db")
CARD = Path(__file__).with_name("travel_card.html").read_text(encoding="utf-8")

SCHEMA = """
CREATE TABLE IF NOT EXISTS flights (
    flight_id TEXT PRIMARY KEY, airline TEXT, origin TEXT, origin_city TEXT, destination TEXT,
    destination_city TEXT, departs TEXT, arrives TEXT, duration_minutes INTEGER, price_eur INTEGER
);
CREATE TABLE IF NOT EXISTS bookings (
    reference TEXT PRIMARY KEY, user_id TEXT NOT NULL, flight_id TEXT NOT NULL REFERENCES flights
);
INSERT OR IGNORE INTO flights VALUES
    ('LK412', 'Lark Air', 'AMS', 'Amsterdam', 'LIS', 'Lisbon',
     '2027-03-12 07:15', '2027-03-12 09:20', 185, 129),
    ('TN88', 'Tern Airways', 'AMS', 'Amsterdam', 'LIS', 'Lisbon',
     '2027-03-12 13:40', '2027-03-12 15:35', 175, 164),
    ('LK418', 'Lark Air', 'AMS', 'Amsterdam', 'LIS', 'Lisbon',
     '2027-03-12 21:30', '2027-03-12 23:40', 190, 98),
    ('TN89', 'Tern Airways', 'LIS', 'Lisbon', 'AMS', 'Amsterdam',
     '2027-03-19 16:25', '2027-03-19 20:25', 180, 142);
"""


def query(sql: str, *values: object) -> list[dict]:
    # Tools run in threads, so each statement has a connection of its own.
    with closing(sqlite3.connect(DATABASE)) as connection, connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(sql, values)]


def search_flights(origin: str, destination: str, day: date | None = None) -> list[dict]:
    """Find flights. Times are local to each airport.

    Args:
        origin: A city's English name, or an airport's code.
        destination: The same.
        day: The day of departure, if the traveller has one in mind.
    """
    return query(
        """SELECT * FROM flights
        WHERE upper(?) IN (origin, upper(origin_city))
        AND upper(?) IN (destination, upper(destination_city))
        AND departs LIKE ? ORDER BY departs""",
        origin,
        destination,
        f"{day or ''}%",
    )


def my_bookings(turn: ToolContext) -> list[dict]:
    """List the traveller's own bookings."""
    return query(
        """SELECT reference, flights.* FROM bookings JOIN flights USING (flight_id)
        WHERE user_id = ? ORDER BY departs""",
        turn.user_id,
    )


def find_flight(flight_id: str) -> dict:
    flights = query("SELECT * FROM flights WHERE flight_id = ?", flight_id)
    if not flights:
        raise ToolError("Search first.", for_user="There is no such flight.")
    return flights[0]


def booking_summary(flight_id: str) -> str:
    line = "{origin_city} to {destination_city}, leaving {departs}, for €{price_eur}"
    return line.format_map(find_flight(flight_id))


def book_flight(flight_id: str, turn: ToolContext) -> ToolResult:
    """Book one seat for the traveller.

    Args:
        flight_id: As `search_flights` gives it.
    """
    flight, reference = find_flight(flight_id), secrets.token_hex(3).upper()
    query("INSERT INTO bookings VALUES (?, ?, ?)", reference, turn.user_id, flight_id)
    booking = {"reference": reference, "status": "confirmed", **flight}
    card = UIPayload(resource_uri="ui://travel/card", template=CARD, structured_content=booking)
    return ToolResult(structured_content=booking, ui=card)


with closing(sqlite3.connect(DATABASE)) as setup:
    setup.executescript(SCHEMA)

agent = GroundedAgent(
    name="Travel desk",
    gatherer="anthropic:claude-sonnet-5-6",
    presenter="anthropic:claude-haiku-5-5",
    tools=[
        search_flights,
        my_bookings,
        AgentTool(
            func=book_flight, needs_approval=True, summarize=booking_summary, grounded=["flight_id"]
        ),
    ],
    instructions="You find and book flights for a traveller. Never answer from memory.",
)
desk = AgentSquad(agents=[agent], storage=SqlChatStorage(DATABASE))
