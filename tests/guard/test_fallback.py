"""What a fallback lists, and how it prints names and values."""

import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grounded_agent import Fallback, Guard, verify
from grounded_agent.guard.fallback import fixed_words, list_results
from grounded_agent.guard.formats import format_value
from grounded_agent.guard.translations import WORDS

PRODUCTS = [
    {"name": "Drift Wireless", "price_eur": "59.00", "rating": 4.2, "cost_eur": 31},
    {"name": "Halo Wireless", "price_eur": "89.00", "rating": 4.6, "cost_eur": 47},
    {"name": "Studio Wired", "price_eur": "74.50", "rating": 4.5, "cost_eur": 40},
]
SHOWN = [{key: row[key] for key in ("name", "price_eur", "rating")} for row in PRODUCTS]
DRIFT, HALO = "Drift Wireless: price €59.00", "Halo Wireless: price €89.00"
STUDIO = "Studio Wired: price €74.50"


def call(result, name="search", **arguments):
    return {"name": name, "arguments": arguments, "result": result}


async def listed(said, question, *calls):
    guard = Guard(max_repairs=0)
    reply = await guard.run(lambda _: said, list(calls or [call(SHOWN)]), question=question)
    assert reply.outcome == "fallback"
    return re.findall(r"^- (.*)", reply.text.partition(Fallback.intro)[2], re.MULTILINE)


def printed(data, language="en", tool="track_order"):
    shown = [{"id": "1", "name": tool, "arguments": {}, "data": data}]
    text = list_results(shown, fixed_words(Fallback(language=language), []))
    return re.sub("[\xa0\u202f]", " ", text)


@pytest.mark.parametrize(
    ("said", "question", "lines"),
    [
        ("- Drift: €49\n", "Headphones?", [DRIFT, HALO, STUDIO]),
        ("- Drift: €59\n- Halo: €79\n", "Headphones?", [HALO, STUDIO]),
        ("All are under €100:\n- Drift: €49\n", "Any under €100?", [DRIFT, HALO, STUDIO]),
        ("All are under €100.\n- Drift: €49\n", "Any under €100?", [DRIFT, HALO, STUDIO]),
        ("- Nimbus: €20\n", "Headphones?", [DRIFT, HALO, STUDIO]),
        ("The Drift is €49.", "Which wireless ones are there?", [DRIFT, HALO]),
        ("The Halo is €79.", "How much is the Halo Wireless?", [HALO]),
        ("The Drift is €49.", "Anything but the Halo?", [DRIFT, HALO, STUDIO]),
        ("The Halo is rated 4.6 and is €79.", "The Halo?", [f"{HALO}; rating 4.6"]),
        ("The Halo is €89, rated 4.9.", "Halo?", ["Halo Wireless: rating 4.6; price €89.00"]),
        ("The Halo weighs 150 grams.", "What is the price of the Halo?", [HALO]),
        ("The Halo weighs 150 grams.", "Is the Halo heavy?", []),
        ("We have 5:\n", "Headphones?", ["Drift Wireless", "Halo Wireless", "Studio Wired"]),
    ],
)
async def test_the_records_and_fields_that_the_reply_was_about(said, question, lines):
    assert await listed(said, question) == lines


async def test_a_guess_at_the_field_lists_no_second_amount():
    assert await listed("- Nimbus: €20", "Prices?", call(PRODUCTS)) == [DRIFT, HALO, STUDIO]


async def test_the_records_of_several_calls():
    calls = [call(row, "get_product", product=row["name"]) for row in SHOWN]
    assert await listed("- Drift: €49\n", "Compare them", *calls) == [DRIFT, HALO, STUDIO]


async def test_a_value_that_a_later_call_replaced_is_not_listed():
    later = [SHOWN[0], SHOWN[1] | {"price_eur": "85.00"}]
    lines = await listed("- Drift: €49\n", "All?", call(SHOWN, q="a"), call(later, q="a"))
    assert lines == [DRIFT, "Halo Wireless: price €85.00"]


async def test_what_an_action_changed_is_listed_once():
    old = {"id": "e2", "summary": "Budget review", "start": "11:00", "room": "Maple", "guests": 4}
    calls = (
        call([old], "list_events"),
        call({"id": "e2", "summary": "Budget review", "start": "13:00"}, "move"),
    )
    lines = await listed("The Budget review starts at 15:00.", "Move it", *calls)
    assert lines == ["Budget review: start 13:00"]


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ({"StageName": "Offer", "Name": "Acme"}, {"StageName": "Won", "Name": "Bolt"}, "Acme"),
        (
            {"hours": "120.00", "date": "2026-06-26"},
            {"hours": "80.00", "date": "2026-07-26"},
            "June 26, 2026",
        ),
        (
            {"Stage": "Won", "Account": {"Name": "Acme"}},
            {"Stage": "Won", "Account": {"Name": "Bolt"}},
            "Acme",
        ),
        ({"claim_number": "CLM-261"}, {"claim_number": "CLM-262"}, "Claim CLM-261"),
        ({"campaign": {"name": "Spring"}}, {"campaign": {"name": "Fall"}}, "Spring"),
    ],
)
def test_the_name_of_a_record(first, second, name):
    assert printed([first | {"score": 1}, second | {"score": 2}]).startswith(f"- {name}: ")


async def test_a_long_list_says_that_there_are_more():
    rows = [{"name": f"Lamp {letter}x", "price_eur": 20} for letter in "ABCDEFGHIJKL"]
    reply = await Guard(max_repairs=0).run(lambda _: "- Lamp Lx: €19\n", [call(rows)])
    lines = reply.text.splitlines()
    assert (lines[2], lines[-2:], len(lines)) == (
        "- Lamp Lx: price €20.00",
        ["", Fallback.more],
        14,
    )


async def test_records_of_one_name_are_told_apart_by_their_dates():
    rows = [
        {"id": f"T{day}", "merchant": merchant, "amount_eur": 1.5, "date": f"2026-12-0{day}"}
        for day, merchant in enumerate(["Lidl", "Aldi", "Lidl"], 1)
    ]
    assert await listed("You spent €30 at Lidl.", "What did I spend at Lidl?", call(rows)) == [
        "Lidl: amount €1.50; date December 1, 2026",
        "Lidl: amount €1.50; date December 3, 2026",
    ]


async def test_only_the_users_own_words_name_a_record_that_has_no_name():
    calls = [
        call({"temp_c": degrees}, "get_weather", station="Secret Hill", city=city)
        for city, degrees in (("Paris", 12), ("Rome", 17))
    ]
    lines = await listed("It is 25°C in Paris.", "Weather in Paris and Rome?", *calls)
    assert lines == ["Paris: temp 12°C", "Rome: temp 17°C"]


async def test_a_payee_does_not_name_the_new_balance():
    paid = call({"balance_eur": 200}, "transfer", to="Ben")
    assert await listed("Your balance is €210.", "Pay Ben", paid) == ["balance €200.00"]


@pytest.mark.parametrize(
    ("data", "english", "german"),
    [
        ({"price_eur": 1.799}, "price €1.799", "Preis 1,799 €"),
        ({"price_eur": "1.799"}, "price €1.799", "Preis 1,799 €"),
        ({"price_eur": "€12.50"}, "price €12.50", "Preis €12.50"),
        ({"total": 1200.5, "currency": "usd"}, "total $1,200.50", "Summe 1.200,50 $"),
        ({"fee_cents": 1299, "currency": "EUR"}, "fee €12.99", "Gebühr 12,99 €"),
        ({"amount_minor": 500, "currency": "JPY"}, "amount ¥500", "Betrag 500 ¥"),
        ({"price_jpy": 10.5}, "price ¥10.5", "Preis 10,5 ¥"),
        ({"price_dollars": 5}, "price dollars 5", "price dollars 5"),
        ({"weight_kg": 1234.56789}, "weight 1,234.56789 kg", "Gewicht 1.234,56789 kg"),
        ({"battery_hours": 30}, "battery 30 hours", "battery 30 Stunden"),
        ({"year": 2024, "code": "007"}, "year 2024; code 007", "year 2024; code 007"),
        ({"date": "2027-03-03"}, "date March 3, 2027", "Datum 3. März 2027"),
        ({"date": "2027-02-30"}, "date 2027-02-30", "Datum 2027-02-30"),
        (
            {"time": "2027-03-03T23:05:00-05:00"},
            "time March 3, 2027, 11:05 PM UTC-05:00",
            "Zeit 3. März 2027, 23:05 UTC-05:00",
        ),
        (
            {"date": 1772323200},
            "date March 1, 2026, 12:00 AM UTC",
            "Datum 1. März 2026, 00:00 UTC",
        ),
        (
            {"status": "on_hold", "user": "jo_doe"},
            "status on hold; user jo_doe",
            "Status on hold; user jo_doe",
        ),
        ({"views": 1772323200}, "views 1772323200", "views 1772323200"),
        ({"id": 7, "available": False}, "Order 7: available: no", "Bestellung 7: verfügbar: nein"),
        ({"Paris": 12, "Rome": 14}, "Paris: 12\n- Rome: 14", "Paris: 12\n- Rome: 14"),
        ({"items": ["a|b", "_c_"]}, r"items a\|b, \_c\_", r"Artikel a\|b, \_c\_"),
    ],
)
def test_a_value_is_formatted_and_never_changed(data, english, german):
    assert (printed(data), printed(data, "de")) == (f"- {english}", f"- {german}")


def test_an_id_is_not_called_by_what_a_tool_did_to_something_else():
    assert printed({"id": 77, "fee_eur": 1}, tool="pay_invoice") == "- #77: fee €1.00"


@given(
    st.decimals(-(10**20), 10**20, places=9) | st.floats(1e-12, 1e15),
    st.sampled_from(["EUR", "JPY", "KWD", "XXX", "mass-kilogram", "duration-hour"]),
)
def test_every_digit_is_kept(number, unit):
    text = format_value(f"{number:f}" if isinstance(number, Decimal) else number, unit, "en")
    assert Decimal(re.sub(r"[^\d.-]", "", text)) == Decimal(str(number))


@pytest.mark.parametrize("language", ["en", *WORDS])
def test_a_fallback_passes_the_check_in_each_language(language):
    rows = [row | {"delivery": "2027-03-04", "weight_kg": 1.25} for row in SHOWN]
    text = f"{fixed_words(Fallback(language=language), []).intro}\n\n{printed(rows, language)}"
    report = verify(text, [call(rows)])
    assert report.failures == []
    assert sum(claim.kind == "money" for claim in report.claims) == 3
