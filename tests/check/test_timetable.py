"""Records that are named by ids, and have two times each."""

import pytest
from support.marked import check, lines

FLIGHTS = [
    {
        "flight": flight,
        "airline": airline,
        "departs": f"2027-03-12 {departs}",
        "arrives": f"2027-03-12 {arrives}",
        "duration_minutes": minutes,
        "price_eur": price,
    }
    for flight, airline, departs, arrives, minutes, price in [
        ("LK412", "Lark Air", "07:15", "09:20", 185, 129),
        ("TN88", "Tern Airways", "13:40", "15:35", 175, 164),
        ("LK418", "Lark Air", "21:30", "23:40", 190, 98),
    ]
]


def check_flights(reply, **options):
    return check(reply, FLIGHTS, tool="search_flights", **options)


@pytest.mark.parametrize(
    ("start", "end"),
    [("departs", "arrives"), ("departure_time", "arrival_time"), ("departs_at", "arrives_at")],
)
def test_the_verb_after_an_id_names_the_field(start, end):
    rows = [{"id": row["flight"], start: row["departs"], end: row["arrives"]} for row in FLIGHTS]
    check("‹LK412› departs at ‹07:15›. ‹LK412› lands at ‹09:20›. ‹TN88› leaves at ‹13:40›.", rows)
    check("‹LK412› departs at «09:20». ‹LK412› arrives at «07:15». ‹TN88› leaves at «15:35».", rows)


@pytest.mark.parametrize(
    "reply",
    lines("""
    ‹LK412› includes «1» checked bag.
    ‹LK412› has «1» stop.
    Only «3» seats are left on ‹LK412›.
    ‹LK412› leaves from Terminal «3».
    ‹LK412› is ‹€129›. It has «2» stops.
    ‹LK412› is one of ‹3› connections, and ‹TN88› is the fastest of the ‹3›.
    ‹LK412› is the ‹earliest› of ‹3› departures.
    ‹LK412› leaves before the other ‹2› connections.
    We have ‹3› connections including ‹LK412›.
    ‹LK412› is ‹€129›. We offer ‹3› connections.
    ‹Lark Air› has ‹2› connections.
    """),
)
def test_a_clause_about_one_record_does_not_count_its_list(reply):
    check_flights(reply, question="What is there?")


@pytest.mark.parametrize(
    "reply",
    lines("""
    ‹LK412› takes ‹3 hours 5 minutes›, and ‹TN88› takes «1 hour 55 minutes».
    ‹LK412› leaves at ‹07:15› and lands at ‹09:20›, taking «2 hours 5 minutes».
    ‹LK412› lands at ‹09:20› and ‹TN88› leaves at ‹13:40›, which is ‹4 hours 20 minutes› ‹later›.
    ‹LK412› takes ‹3h05›, and ‹TN88› takes «3h05».
    ‹LK412› leaves at ‹7h15›, and not at «3h05».
    """),
)
def test_a_records_own_duration_counts_before_its_clocks(reply):
    check_flights(reply)


def test_the_duration_of_something_else_does_not():
    hours = {"opens": "09:00", "closes": "17:00", "slot_duration_minutes": 30}
    check("We are open for ‹8 hours›.", hours)


@pytest.mark.parametrize(
    "reply",
    lines("""
    ‹LK418› is ‹€98›. The ‹07:15› flight is ‹€129›. It lands at ‹09:20›.
    ‹LK418› is ‹€98›, and the ‹07:15› is «€164».
    ‹LK418› is ‹€98›. It is the «07:15» flight.
    ‹LK418› is ‹€98›. The departure is at «07:15».
    ‹LK418› is ‹€98›. The morning one is ‹€129›, and the afternoon flight ‹€164›.
    I would take the afternoon one.
    In the evening ⟨two⟩ flights are gone.
    ‹LK412› and ‹LK418› cost ‹€129› and ‹€98› respectively.
    ‹LK412› and ‹LK418› cost «€98» and «€129» respectively.
    Flight ‹LK 412› is ‹€129›, and flight ‹LK 418› is «€129».
    """),
)
def test_which_record_is_meant(reply):
    check_flights(reply)


@pytest.mark.parametrize(
    "reply",
    lines("""
    For ‹2› passengers, ‹LK418› comes to ‹€196› in total.
    ‹Two› tickets on ‹LK412› would be ‹€258›.
    ‹Two› tickets on ‹LK412› are «€196».
    ‹LK418› comes to ‹€196› in total.
    ‹LK418› costs «€196».
    """),
)
def test_a_price_for_several(reply):
    check_flights(reply, question="What is there for 2 people?")


def test_a_stock_does_not_multiply_a_price():
    check(
        "The ‹Halo› has ‹2› ‹in stock› and costs «€178».",
        [{"name": "Halo", "price": 89, "stock": 2}],
    )


@pytest.mark.parametrize(
    "reply",
    lines("""
    ‹LK418› lands before ‹midnight›, and ‹LK412› lands before ‹noon›.
    ‹LK418› lands «after midnight».
    ‹TN88› lands «before noon».
    ‹LK412› departs at ‹07:15 CET› and arrives at ‹09:20 WET›.
    ‹LK412› leaves from «West Harbour».
    """),
)
def test_named_hours_and_zones(reply):
    check_flights(reply)


def test_the_small_hours_are_after_midnight():
    bus = {"line": "N41", "arrives": "00:35"}
    check("‹N41› arrives after ‹midnight›. ‹N41› arrives «before midnight».", bus)


def test_one_result_is_one_of_what_was_done():
    booking = {"reference": "7F3A9C", **FLIGHTS[0]}
    check("‹I've booked› ‹1› seat on ‹LK412› for ‹€129›.", booking, tool="book_flight")
    check("‹LK412› has «1» stop.", booking, tool="book_flight")
    check("Booked ‹1› seat. ‹I've booked› «2» seats.", booking, tool="book_flight")
    check("‹I've booked› «1» ticket on ‹LK412›.", booking | {"quantity": 2}, tool="book_flight")


def test_a_reason_makes_a_noun_of_a_fields_name():
    [claim] = check_flights("‹LK412› departs at «09:25».").failures
    assert claim.reason.endswith('; the "departs" value of LK412 is 2027-03-12 07:15.')
