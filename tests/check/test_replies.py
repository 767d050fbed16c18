"""Replies as large models write them, and in each language."""

import pytest
from support.marked import check, lines, report_on

TENTS = [
    {"name": "Tundra", "price": 1249.6, "weight_kg": 3.4, "sold": 1180, "ships": "2027-04-14"},
    {"name": "Savanna", "price": 415, "weight_kg": 2.1, "sold": 640, "ships": "2027-05-21"},
]


@pytest.mark.parametrize(
    "reply",
    lines("""
    The ‹Savanna› is ‹€**415›**, and the ‹Tundra› «€**451»**.
    The ‹Savanna› is ‹415&nbsp;&euro;›, and the ‹Tundra› «451&nbsp;&euro;».
    The ‹Savanna› is <b>‹415</b> €›, and the ‹Tundra› <b>«415</b> €».
    | Tent | Weight (kg) |⏎|---|---|⏎| ‹Tundra› | ‹3.4› |⏎| ‹Savanna› | «3.4» |
    | Tent | Weight (g) |⏎|---|---|⏎| ‹Tundra› | ‹3400› |⏎| ‹Savanna› | «2.1» |
    ‹Savanna› → ‹€415›⏎‹Tundra› -> «€415»
    <h3>‹Savanna›</h3><span style="width:300px">‹€415›</span>
    The ‹Savanna› is ‹€415› [7], and weighs «2.6 kg» [^8]【9†source】.
    ‹Tundra› and ‹Savanna› weigh ‹3.4 kg› and ‹2.1 kg› respectively.
    ‹Tundra› and ‹Savanna› weigh «2.1 kg» and «3.4 kg» respectively.
    Unlike the ‹Tundra›, the ‹Savanna› weighs ‹2.1 kg›.
    Unlike the ‹Tundra›, the ‹Savanna› weighs «3.4 kg».
    The ‹Savanna› does not weigh ‹3.4 kg›.
    The ‹Savanna› does not weigh «2.1 kg».
    The ‹Tundra› is ‹€1,250›. The ‹Tundra› is «€1,251».
    The ‹Tundra› sold over ‹a thousand›.
    The ‹Savanna› sold «over a thousand».
    The ‹Tundra› ships on ‹4/14›, and the ‹Savanna› on «5/22».
    The ‹Tundra› ships on ‹14 Apr›, and the ‹Savanna› on «14 Apr».
    {"name": "‹Savanna›", "price": ‹415›, "sold": «650»}
    [{"name": "‹Savanna›", "price": ‹415›}, {"name": "‹Tundra›", "price": «415»}]
    """),
)
def test_markup_and_turns_of_phrase(reply):
    check(reply, TENTS)


LEDGER = {
    "last_year": 400,
    "this_year": 500,
    "opened": "2027-02-26",
    "payments": [
        {"payee": payee, "category": category, "amount": amount}
        for payee, category, amount in [
            ("Millrace", "food", 31), ("Oakhall", "food", 47), ("Pellam", "food", 72),
            ("Quarry", "travel", 110), ("Rushby", "travel", 340),
        ]
    ],
}  # fmt: skip


@pytest.mark.parametrize(
    "reply",
    lines("""
    It ‹rose› from ‹€400› to ‹€500›, ‹up› ‹25%›.
    It ‹rose› from ‹€400› to ‹€500›, up «20%».
    ‹Quarry› is ‹€110› of the ‹€600› total, a share of ‹18%›.
    ‹Quarry› is ‹€110› of the ‹€600› total, a share of «28%».
    You spent ‹€150› in total on food.
    You spent «€450» in total on food.
    You made ‹3› food payments.
    There are «2» food payments.
    It was opened ‹10 days› ago.
    It was opened «12 days» ago.
    I found ‹5› payments.
    I found «4» payments.
    """),
)
def test_everyday_derivations(reply):
    check(reply, LEDGER)


@pytest.mark.parametrize(
    "reply",
    lines("""
    La ‹Tundra› costa ‹1.249,60 €› e parte il ‹14 aprile 2027›, ma la ‹Savanna› costa «1.249,60 €».
    La ‹Savanna› costa ‹quattrocentoquindici euro› e parte il «22 maggio».
    A ‹Tundra› custa ‹1.249,60 €› e sai em ‹14 de abril de 2027›, mas a ‹Savanna› custa «1.249,60 €».
    A ‹Savanna› custa ‹quatrocentos e quinze euros› e não sai antes, sai em «22 de maio».
    De ‹Tundra› kost ‹€ 1.249,60› en vertrekt op ‹14 april 2027›, maar de ‹Savanna› kost «€ 1.249,60».
    De ‹Savanna› kost ‹vierhonderdvijftien euro› en vertrekt op «22 mei».
    """),
)
def test_italian_portuguese_and_dutch(reply):
    check(reply, TENTS)


INNS = [
    {"name": "青松客栈", "price": 12000, "opens": "2027-04-14"},
    {"name": "白鹤饭店", "price": 35000, "opens": "2027-05-21"},
]
RYOKAN = [INNS[0] | {"name": "月見旅館"}, INNS[1] | {"name": "さくら荘"}]


@pytest.mark.parametrize(
    ("reply", "data"),
    [
        ("‹青松客栈›的价格是‹1.2万元›，‹白鹤饭店›的价格是‹三万五千元›。", INNS),
        ("‹青松客栈›的价格是«3.5万元»。", INNS),
        ("‹青松客栈›的价格是«1.3万元»。", INNS),
        ("‹青松客栈›于‹2027年4月14日›开业，‹白鹤饭店›于«4月14日»开业。", INNS),
        ("‹月見旅館›は‹1万2000円›で、‹さくら荘›は‹35,000円›です。", RYOKAN),
        ("‹月見旅館›は«3万5千円»です。", RYOKAN),
        ("‹月見旅館›は‹4月14日›に、‹さくら荘›は«5月22日»に開業します。", RYOKAN),
    ],
)
def test_chinese_and_japanese(reply, data):
    check(reply, data)


@pytest.mark.parametrize(
    "reply",
    lines("""
    Tundra ja Savanna maksavat yhteensä 1664,60 €, ja molemmat löytyvät myymälästä.
    Toisin kuin Tundra, joka on painavampi, tämä kevyempi teltta maksaa 415 €.
    Namiot Tundra nie kosztuje 415 €, ponieważ jest większy, proszę Pana Kowalskiego.
    Savanna jest tańsza o 834,60 € niż większy namiot Tundra.
    Палатка Tundra не стоит 415 €, она дороже.
    """),
)
def test_in_an_unknown_language_no_rule_that_needs_words_fails(reply):
    report = report_on(reply, TENTS)
    assert [(claim.text, claim.rule) for claim in report.failures] == []
    assert "Tundra" in [claim.text for claim in report.claims]
    assert "money" in [claim.kind for claim in (*report.claims, *report.doubts)]


def test_in_an_unknown_language_an_invented_value_fails():
    check("‹Savanna› maksaa ‹415 €›, ja lisäksi myydään säkki hintaan «73 €».", TENTS)


def test_a_journey_starts_on_one_leg_and_ends_on_the_next():
    legs = [
        {"train": "IC 41", "from": "Basel", "to": "Olten", "departs": "08:04"},
        {"train": "RE 77", "from": "Olten", "to": "Luzern", "departs": "08:49"},
        {"train": "S 312", "from": "Aarau", "to": "Baden", "departs": "09:15"},
    ]
    assert report_on("The trip from Basel to Luzern has a stop at Olten.", legs).ok
    assert not report_on("IC 41 goes from Basel to Luzern.", legs).ok
    assert not report_on("You go from Basel to Baden at 08:04.", legs).ok


@pytest.mark.parametrize(("last_stop", "is_true"), [("Luzern", True), ("Basel", False)])
def test_the_way_back_is_no_leg_of_the_way_there(last_stop, is_true):
    legs = [
        {"from": "Basel", "to": "Olten", "departs": "08:04", "arrives": "08:40", "platform": 114},
        {"from": "Olten", "to": last_stop, "departs": "08:49", "arrives": "09:26", "platform": 7},
    ]
    assert (
        report_on("It leaves at 08:04 from platform 114 and arrives at 09:26.", legs).ok == is_true
    )


def test_a_no_does_not_reach_a_flag_that_only_describes_a_thing():
    quote = {"price_eur": 240, "cover": {"optional": True}}
    assert report_on("That does not include the optional cover.", quote).ok
    assert not report_on("The cover is not optional.", quote).ok


@pytest.mark.parametrize(
    "reply",
    lines("""
        The difference between the ‹Tundra› and the ‹Savanna› is ‹€834.60›.
        The ‹Tundra› ships on ‹April 14›, and on ‹May 21›, we ship the ‹Savanna› at ‹€415›.
        The ‹Tundra› is ‹€1,249.60›, and on «May 21» it ships.
    """),
)
def test_what_a_clause_leaves_to_the_next(reply):
    check(reply, TENTS)


def test_a_round_difference_between_two_names():
    rooms = [{"name": "Garden", "rate_eur": 70}, {"name": "Harbour", "rate_eur": 95}]
    assert report_on("The difference between Garden and Harbour is €25.", rooms).ok
    assert not report_on("The difference between Garden and Harbour is €35.", rooms).ok
