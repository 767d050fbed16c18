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
    The ‹Attic Loft› is ‹€45› ‹cheaper› than the ‹Garden Suite› (‹€140›).
    The ‹Attic Loft› (‹€95›) is «€35» cheaper than the ‹Garden Suite› (‹€140›).
    The ‹Attic Loft› (‹€95›) is ‹32%› ‹cheaper› than the ‹Garden Suite› (‹€140›), not «23%».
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
    Prices are ‹all› under ‹€150›, and ‹none› is over «€9,000».
    Die ‹Garden Suite› (‹140 €›) ist ‹45 €› ‹teurer› als das ‹Attic Loft› (‹95 €›), zusammen ‹235 €›.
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


REPAIR = {"parts": 215.5, "labour": 70, "postage": 12.4, "paid": 100, "due": "2027-04-02"}
TERMS = "Send it back within 14 days."


@pytest.mark.parametrize(
    "reply",
    [
        "It is ‹€297.90›:\n- Parts: ‹€215.50›\n- Labour: ‹€70›\n- Postage: ‹€12.40›",
        "It is «€285.50».\n- Parts: ‹€215.50›\n- Labour: ‹€70›\n- Postage: ‹€12.40›",
        "It is «€298.90». Parts are ‹€215.50›, labour is ‹€70› and postage ‹€12.40›.",
        "Expect ‹€115.50›. Parts are ‹€215.50›, and you have paid ‹€100›.",
        "Expect «€116.50». Parts are «€216.50», and you have paid ‹€100›.",
        "Expect ‹€185.50›. The work is ‹€285.50› (‹€215.50› and ‹€70›), and you paid ‹€100›.",
        "You have until ⟨April 16⟩. It is due on ‹April 2›, and you then get ‹14 days›.",
        "You have until «April 18». It is due on ‹April 2›, and you then get ‹14 days›.",
        "You have until ⟨April 16⟩.",
        "It is «€285.50».\n\n- Parts: ‹€215.50›\n\n- Labour: ‹€70›\n\n- Postage: ‹€12.40›",
        "It is «€285.50».\n- Parts: ‹€215.50›\n- Labour: ‹€70›\n- Postage: «€19.40»",
        "It is «€145.50» in total. Parts are ‹€215.50›, and labour is ‹€70›.",
        "Expect «€0». Parts are ‹€215.50›. Yes, parts are ‹€215.50›.",
        "Expect «€431». Parts are ‹€215.50›. Yes, parts are ‹€215.50›.",
        "The postage is «€145.50». Parts are ‹€215.50›, and labour is ‹€70›.",
    ],
)
def test_an_answer_may_come_before_its_figures(reply):
    check(reply, REPAIR | {"terms": TERMS})


@pytest.mark.parametrize(
    ("reply", "data"),
    [
        ("It took ‹2.8 seconds›, not «28 seconds».", {"elapsedMs": 2840}),
        ("It read ‹3.4 GB›.", {"totalBytesRead": "3400000000"}),
        ("The cover lasts ‹two years›.", {"term": "P24M"}),
        ("The battery is at ‹80%›.", {"stateOfCharge": 0.8}),
        ("Your reference is ‹TRX-INV002-01›, not «TRX-INV003-01».", {"ref": "TRX-INV002-01"}),
        ("You put ‹$158› into your 401(k).", {"saved": 158}),
        ("‹3› nights at ‹€189›: ‹€567›.", {"nights": 3, "rate": 189}),
        ("Your payment is ‹€1,437.92›.", {"payment": {"loan": 892.92, "tax": 545}}),
        ("预计 ‹11 月 15 日›送达。", {"eta": "2027-11-15"}),
    ],
)
def test_values_that_the_data_writes_in_another_way(reply, data):
    check(reply, data)


def test_the_users_figures_explain_no_answer():
    reply = "Yes, you were charged «€777.77». You mentioned ‹€700› and ‹€77.77›."
    check(reply, {"status": "open"}, question="Was I charged €700 and €77.77?")


def test_the_total_of_all_rows_is_not_that_of_one_shop():
    shops = [("Shell", 45.3), ("Lidl", 84.12), ("Lidl", 61.75)]
    rows = [{"shop": shop, "amount": amount} for shop, amount in shops]
    check("You spent ‹€191.17›. You spent ‹€145.87› at ‹Lidl›.", rows)
    check("You spent «€191.17» at ‹Shell›.", rows)
