"""Values that follow from others, and values that only the user said."""

import pytest
from support.marked import check, lines, report_on

from grounded_agent import verify

ROOMS = {
    "rooms": [
        {"name": "Garden Suite", "price": 140, "view": "park"},
        {"name": "Attic Loft", "price": 95, "view": "park"},
        {"name": "Harbour Studio", "price": 118, "view": "sea"},
    ],
    "tax_rate": 0.07,
    "check_in": "2027-04-02",
    "check_out": "2027-04-06",
    "shuttle": {"departs": "22:40", "arrives": "00:15"},
}


@pytest.mark.parametrize(
    "reply",
    lines("""
    I found ‹3› rooms. There are ‹two› rooms with a park view. Here are ‹2› options.
    I found «4» rooms.
    I found «140» rooms.
    The ‹Garden Suite› (‹€140›) and the ‹Attic Loft› (‹€95›) come to ‹€235› together.
    The ‹Garden Suite› (‹€140›) and the ‹Attic Loft› (‹€95›) come to «€245» together.
    The ‹Garden Suite› is ‹€140› and the ‹Attic Loft› ‹€95›. The spa is «€235».
    The ‹Attic Loft› is ‹€45› cheaper than the ‹Garden Suite› (‹€140›).
    The ‹Attic Loft› (‹€95›) is «€35» cheaper than the ‹Garden Suite› (‹€140›).
    The ‹Attic Loft› (‹€95›) is ‹32%› cheaper than the ‹Garden Suite› (‹€140›), not «23%».
    The ‹Attic Loft› is ‹€95›, plus ‹7%› tax of ‹€6.65›, for a total of ‹€101.65›.
    The ‹Garden Suite› costs «€95» more than the ‹Attic Loft›.
    All rooms together cost ‹€353›, and the average is ‹€117.67›.
    All rooms together cost «€358», and the average is «€119».
    From ‹April 2› to ‹April 6› is ‹4› nights, so at ‹€95› per night the total is ‹€380›.
    From ‹April 2› to ‹April 6› is «6» nights.
    Check-in is in ‹25 days›, not in «24 days».
    The shuttle leaves at ‹22:40› and arrives at ‹00:15›, after ‹1 hour 35 minutes›, not «2 hours».
    On ‹April 2› it leaves at ‹22:40›, and arrives at ‹00:15› on ‹April 3›.
    Check-in is on «April 3».
    The ‹Attic Loft› costs less than ‹€100›, and the ‹Garden Suite› «less than €100».
    Prices are all under ‹€150›, and none is over «€9,000».
    Die ‹Garden Suite› (‹140 €›) ist ‹45 €› teurer als das ‹Attic Loft› (‹95 €›), zusammen ‹235 €›.
    """),
)
def test_arithmetic_is_earned(reply):
    check(reply, ROOMS)


def test_a_result_has_its_operands_as_sources():
    report = check(
        "‹3› nights in the ‹Attic Loft› at ‹€95› each are ‹€285›.", ROOMS, question="3 nights?"
    )
    total = report.claims[-1]
    assert total.verdict == "derived"
    assert {(s.origin, s.pointer, s.value) for s in total.sources} == {
        ("tool", "/rooms/1/price", 95),
        ("user", "", "3"),
    }


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("Is the Attic Loft €60?", "Yes, the ‹Attic Loft› costs «€60»."),
        ("Is the Attic Loft €60?", "The ‹Attic Loft› is «€60»."),
        ("Is the Attic Loft €60?", "No, the ‹Attic Loft› does not cost ‹€60›."),
        ("I have €60.", "Nothing fits your budget of ‹€60›, and no room is under ‹€60›."),
        ("I check in on April 9?", "Yes, your check-in is on «April 9»."),
        ("Can I check in on April 9?", "You would like to check in on ‹April 9›, is that right?"),
        ("Is the Tower Penthouse free?", "I could not find the ‹Tower Penthouse›."),
        ("Is the Tower Penthouse free?", "Yes, the «Tower Penthouse» costs ‹€140›."),
        ("What are six Attic Lofts?", "‹Six› ‹Attic Lofts› cost ‹€570›, and not «€560»."),
        ("I am Ines Duarte.", "Thanks, ‹Ines Duarte›. The ‹Garden Suite› costs ‹€140›."),
    ],
)
def test_the_users_words_are_echoed_and_never_confirmed(question, reply):
    check(reply, ROOMS, question=question)


def test_an_echo_cites_the_user():
    [claim] = check("I found nothing for ‹BK-991›.", [], question="Where is BK-991?").claims
    assert (claim.verdict, claim.sources[0].origin, claim.sources[0].span) == (
        "echoed",
        "user",
        (9, 15),
    )


@pytest.mark.parametrize(
    "result",
    [
        [],
        "Error: no room under 75",
        {"error": "nothing under 75.0"},
        {"max_price": 75, "results": []},
    ],
)
def test_a_calls_arguments_are_no_evidence_even_when_handed_back(result):
    call = {"name": "search", "arguments": {"max_price": 75}, "result": result}
    assert [claim.text for claim in verify("We have a room for €75.", [call]).failures] == ["€75"]


def test_a_booking_that_repeats_its_arguments_is_evidence():
    call = {"arguments": {"guests": 14}, "result": {"status": "booked", "guests": 14}}
    assert verify("It is booked for 14 guests.", [call]).ok


def test_earlier_replies_stand_in_for_their_lost_feeds():
    history = [{"role": "assistant", "content": "Parking is €18. The Attic Loft is €95."}]
    report = check("Parking is ‹€18›, and the ‹Garden Suite› «€95».", ROOMS, history=history)
    assert report.claims[0].sources[0].origin == "history"


def test_the_prompt_is_evidence():
    assert not report_on("Cancel up to 48 hours before.", ROOMS).ok
    report = check(
        "Cancel up to ‹2 days› before.", ROOMS, prompt="Cancelling is free for 48 hours."
    )
    assert report.claims[0].sources[0].origin == "prompt"
