"""Which record and which field a value is said of."""

import pytest
from support.marked import check, lines, report_on

from grounded_agent import verify

PLANS = [
    {"plan": "Orbit Mini", "monthly_fee": 12, "data_gb": 5, "rating": 3.9, "carrier": "Telvia",
     "roaming": False, "stock": 19, "status": "retired", "setup_fee": 7},
    {"plan": "Orbit Max", "monthly_fee": 45, "data_gb": 80, "rating": 4.4, "carrier": "Telvia",
     "roaming": True, "stock": 0, "status": "active", "setup_fee": 9},
    {"plan": "Kestrel Family Bundle", "monthly_fee": 61, "data_gb": 120, "rating": 4.7,
     "carrier": "Nordfone", "roaming": None, "stock": 33, "status": "active", "setup_fee": 15},
]  # fmt: skip


@pytest.mark.parametrize(
    "reply",
    lines("""
    ‹Orbit Mini› is ‹€12›, ‹Orbit Max› ‹€45›, and the ‹Kestrel› ‹€61›.
    ‹Orbit Mini› is «€45», but ‹Orbit Max› is «€12».
    ‹Orbit Mini› («€45»), ‹Orbit Max› (‹€45›) and ‹Kestrel› («€12») are on offer.
    You pay ‹€12› (‹Orbit Mini›), ‹€45› (‹Orbit Max›) or ‹€61› (‹Kestrel›).
    For «€12» you get ‹Orbit Max›.
    At «€12», the ‹Kestrel bundle› is a bargain.
    ‹Orbit Mini› is ‹€12›, and for ‹€61›, you get the ‹Kestrel›.
    ‹Orbit Mini› and ‹Orbit Max› cost ‹€12› and ‹€45›.
    ‹Orbit Mini› and ‹Orbit Max› cost ‹€12› and «€61».
    ‹Orbit Mini› and ‹Orbit Max› cost ‹€12› and ‹€45›, respectively.
    ‹Orbit Mini› and ‹Orbit Max› cost «€45» and «€12», respectively.
    The ‹Orbit› plans cost ‹€12› or ‹€45›, or «€61».
    Try the ‹Kestrel›. It has «80 GB». The monthly fee is «€45».
    Try the ‹Kestrel›. The ‹cheapest› plan is ‹€12›. Another one is ‹€45›.
    Try the ‹Kestrel›.⏎⏎We have plans for ‹€12› too.
    ‹Orbit Mini› is ‹€12›, and the family one ‹€61›.
    It costs ‹€45›. That is ‹Orbit Mini›.
    ‹Orbit Mini› is not ‹€45›, it is ‹€12›.
    ‹Orbit Mini› has a setup fee of «€12» and a monthly fee of «€7».
    ‹Orbit Mini› costs «€19» and is rated «5».
    ‹Orbit Mini› is rated ‹3.9›/5, or ‹3.9› out of 5 stars.
    ### ‹Orbit Max›⏎⏎- Fee: «€12»⏎- Data: ‹80 GB›⏎⏎### ‹Kestrel›⏎⏎- Fee: ‹€61›⏎- Data: «80 GB»
    **‹Orbit Max›**⏎Fee: «€12»⏎⏎**‹Orbit Mini›**⏎Fee: ‹€12›
    1. ‹Orbit Max›⏎- Fee: ‹€45›⏎2. ‹Orbit Mini›⏎- Fee: «€45»
    - Plan: ‹Orbit Max›⏎- Fee: ‹€45›⏎- Plan: ‹Orbit Mini›⏎- Fee: «€45»
    | Plan | Monthly | Setup |⏎|---|---|---|⏎| ‹Orbit Mini› | ‹€12› | ‹€7› |⏎| ‹Orbit Max› | «€9» | «€7» |
    | | ‹Orbit Mini› | ‹Orbit Max› |⏎|---|---|---|⏎| Data | ‹5 GB› | «5 GB» |
    Der Tarif ‹Orbit Mini› kostet «45 €», während ‹Orbit Max› ‹45 €› kostet.
    Le forfait ‹Orbit Max› est bien. Il coûte «12 €» par mois.
    El plan ‹Orbit Max› cuesta ‹45 €›, pero el ‹Kestrel› cuesta «45 €».
    ‹Orbit Max›は«12ユーロ»です。
    """),
)
def test_a_value_belongs_to_its_record_and_field(reply):
    check(reply, PLANS)


@pytest.mark.parametrize(
    "reply",
    lines("""
    I suggest the «Falcon Ultra», or the «Kestrel Pro Bundle», or the «Kestrel Mini».
    It runs on «Vodacell», and «AirNet» is the partner.
    ‹Orbit Mini› is good. It runs on «Nordfone».
    «Orbit Mini» runs on «Nordfone».
    ‹Orbit Mini› runs on ‹Telvia›, and the ‹Kestrel› on ‹Nordfone›.
    1. **‹Orbit Mini›**: ‹€12›⏎2. **«Falcon»**: ‹€45›
    ## Plan Comparison⏎⏎**Next Steps:** Choose one.⏎- **Important Note**: Prices include VAT.
    Unfortunately, ‹Orbit Max› is popular. Thanks! See you on the ‹Orbit Mini› plan, Mr. ‹Telvia›.
    Ich empfehle Ihnen den Tarif ‹Orbit Max› mit viel Datenvolumen für die ganze Familie.
    Ich empfehle Ihnen das «Falcon Family Bundle» für die Reise.
    """),
)
def test_names(reply):
    check(reply, PLANS)


@pytest.mark.parametrize(
    "reply",
    lines("""
    ‹Orbit Max› includes ‹roaming›, but ‹Orbit Mini› has ‹no roaming›.
    ‹Orbit Mini› includes «roaming».
    ‹Orbit Max› has «no roaming».
    With ‹Orbit Max›, «roaming» is not included.
    The ‹Kestrel› includes «roaming».
    I don't know whether the ‹Kestrel› includes roaming. Does ‹Orbit Mini› need roaming?
    ‹Orbit Max› is «in stock», and ‹Orbit Mini› is «sold out».
    ‹Orbit Max› is ‹not in stock›, so it is ‹unavailable›.
    ‹Orbit Max› is «available».
    ‹Orbit Mini› and ‹Orbit Max› are «both» «in stock».
    ‹Orbit Max› ist leider ‹nicht auf Lager›, und ‹Orbit Mini› ist «ausverkauft».
    Le forfait ‹Orbit Max› n'est ‹pas en stock›, mais le forfait ‹Orbit Mini› est «épuisé».
    El plan ‹Orbit Max› está «disponible», pero el ‹Orbit Mini› no está ‹agotado›.
    ‹Orbit Mini› is «active».
    ‹Orbit Mini› is ‹retired›, and ‹Orbit Max› is not retired.
    - ‹Orbit Max› («retired»)⏎- ‹Orbit Mini›⏎  - Status: «active»
    If ‹Orbit Max› is retired, we will tell you.
    """),
)
def test_flags_and_choices(reply):
    check(reply, PLANS)


def test_a_schema_gives_the_choices_that_one_record_cannot():
    schema = {
        "properties": {"state": {"$ref": "#/$defs/State"}},
        "$defs": {"State": {"enum": ["open", "on_hold", "closed"]}},
    }
    ticket = {"name": "get_ticket", "result": {"state": "open"}}
    assert verify("Your ticket is on hold.", [ticket]).ok
    [claim] = verify("Your ticket is on hold.", [ticket | {"schema": schema}]).claims
    assert (claim.text, claim.kind, claim.verdict) == ("on hold", "choice", "contradicted")


ORDERS = [
    {"order_id": 4410, "placed": "2027-02-01", "items": [{"title": "Lamp", "price": 20.5}]},
    {"order_id": 4417, "placed": "2027-02-09", "items": [{"title": "Lamp", "price": 23.5},
                                                        {"title": "Wool Rug", "price": 80}]},
]  # fmt: skip


@pytest.mark.parametrize(
    "reply",
    lines("""
    Order ‹4410› was placed on ‹February 1›, and order ‹4417› on «February 1».
    Order ‹#4417›:⏎- ‹Lamp›: «$20.50»⏎- ‹Wool Rug›: ‹$80›
    On ‹February 1› you paid ‹$20.50›, and on ‹February 9› «$20.50».
    The ‹Wool Rug› was ordered on «February 1».
    """),
)
def test_nested_records_ids_and_dates(reply):
    check(reply, ORDERS, tool="list_orders")


def test_calls_to_one_tool_are_records_side_by_side():
    tools = [{"name": "get_order", "result": order} for order in ORDERS]
    assert verify("Order 4417 was placed on February 9.", tools).ok
    [wrong] = verify("Order 4417 was placed on February 1.", tools).failures
    assert (wrong.verdict, wrong.sources[0].call_id) == ("misattributed", "0")


def test_the_legs_of_a_journey_share_its_ends():
    legs = [{"train": "IC101", "from": "Bern", "to": "Basel", "fare": 31},
            {"train": "IC202", "from": "Basel", "to": "Metz", "fare": 44}]  # fmt: skip
    check("From ‹Bern› to ‹Metz›, the fares are ‹€31› and ‹€44›. ‹IC101› is «€44».", [legs])


def test_in_a_text_the_sentence_is_the_record():
    text = "Velora costs €14 a day. It seats 4. Quillon costs €29 a day. Cleaning is €6."
    check("‹Velora› costs ‹€14›, plus ‹€6› for cleaning. ‹Quillon› costs «€14».", text)


def test_a_house_number_belongs_to_its_street():
    check("It is at «9» ‹Alder Mill Road›.", {"address": "6 Alder Mill Road", "floors": 9})


@pytest.mark.parametrize(
    "reply",
    ["It is in Chicago (‹ORD›), and goes to Atlanta.", "It is Italian, and made in Germany."],
)
def test_a_name_may_spell_out_a_code_or_be_another_form_of_a_word(reply):
    check(reply, {"from": "ORD", "to": "ATL", "style": "Italy", "country": "DE"})


def test_reasons_say_what_the_data_holds():
    report = check("‹Orbit Max› has a monthly fee of «€12» and «90 GB» of data.", PLANS)
    assert [claim.reason for claim in report.failures] == [
        '"€12" is the monthly fee of Orbit Mini; the monthly fee of Orbit Max is 45.',
        '"90 GB" is not in the data; the data (gb) of Orbit Max is 80.',
    ]


COVER = {"premium": 1440, "deductible": 1000, "bags": 2, "fee": 55}
TICKETS = {
    "issues": [
        {"key": "IT-17", "priority": "P1", "owner": {"name": "Sam Ortiz"}},
        {"key": "IT-23", "priority": "P3", "owner": {"name": "Ida Khan"}},
    ]
}
VISITS = [{"what": "Standup", "day": "2027-03-11"}, {"what": "Dentist", "day": "2027-03-12"}]


@pytest.mark.parametrize(
    ("reply", "data"),
    [
        ("Your deductible is «$1,440». Bags: ‹$55›", COVER),
        ("The premium is ‹$1,440› a year, or ‹$120› a month, and not «$130» a month.", COVER),
        ("«IT-17» is assigned to «Ida Khan».", TICKETS),
        ("«IT-17» is priority «P3».", TICKETS),
        ("Your ‹dentist› visit is on «Thursday».", VISITS),
        ("After the ‹Standup›, your next one is on ‹Friday›.", VISITS),
        ("‹Orbit Max› is rated ‹higher› than ‹Orbit Mini› (‹4.4› vs. ‹3.9›).", PLANS),
        ("‹Orbit Max› has nothing at ‹€12›.", PLANS),
        ("It is at ‹214› Oak Street, in Illinois.", {"address": "214 Oak St, Springfield, IL"}),
        ("You paid Whole Foods, and not ⟨Trader Joe⟩.", {"payee": "WHOLEFDS MKT"}),
        ("I'll tell you as soon as it is ready.", {"ready": False}),
        (
            "It is a ‹3›BR for ‹$485K›, on the «7th» floor.",
            {"beds": 3, "price": 485000, "floor": 5},
        ),
        ("Use ‹1/2› cup, or ‹½› cup, but not «¾» cup.", {"cups": 0.5}),
        ("Sie kommt am ‹18.03.›, also bald, und nicht am «19.03.»", {"datum": "2027-03-18"}),
        (
            "It makes ⟨55⟩ decibels, and comes with «2 years» of cover.",
            {"note": "Be brief. Say two things.", "fee": 55},
        ),
        ("‹Orbit Mini› is ‹€12› and ‹Orbit Max› ‹€45›, «both» with «roaming».", PLANS),
        ("‹Orbit Mini› has more than ‹Orbit Max›, by ‹75 GB›.", PLANS),
        ("You have not yet ‹paid› the ‹gbp 55›.", {"paid": False, "fee": 55}),
        ("The warranty is «1 year».", "Found 1 matching product."),
        ("More than ‹60,000› came.", {"attendance": 60214}),
    ],
)
def test_other_domains(reply, data):
    check(reply, data)


def test_a_name_in_a_records_text_rules_out_none_of_its_rows():
    about = "Pottery, Glazing and Raku Firing, with classes for all ages and a shop. " * 2
    hours = {"Monday": "9:00-17:00", "Tuesday": "9:00-19:00", "Saturday": "10:00-14:00"}
    studio = {"name": "Kiln House", "about": about, "hours": hours}
    check("‹Kiln House› teaches ‹Raku›. It opens at ‹9:00›, three days a week.", studio)
    check("It is open «six days» a week.", studio)


def test_one_of_a_group_of_flags_is_read_before_any_noun():
    hotel = {"name": "Dune Lodge", "style": {"quiet": False, "rustic": True}}
    check("It has a ‹rustic› feel. It has a «quiet» setting.", hotel)


def test_an_everyday_word_is_not_the_symbol_that_is_spelled_like_it():
    held = [{"symbol": "NKE", "qty": 30}, {"symbol": "COST", "qty": 2}]
    check("Take ‹NKE›. Your ‹30› shares cost less now.", held)
    check("You hold «30» shares of ‹COST›.", held)


def test_a_brand_in_lower_case_names_its_row():
    cards = [
        {"card": {"brand": "visa", "last4": "4417"}},
        {"card": {"brand": "mastercard", "last4": "9082"}},
    ]
    assert not report_on("That is the Visa ending in 4417.", cards).failures
    assert report_on("That is the Visa ending in 9082.", cards).failures


def test_up_to_gives_a_maximum_as_it_is():
    plans = [{"name": "Sprout", "max_users": 4}, {"name": "Grove", "max_users": 6}]
    check("‹Sprout› takes up to ‹4› users.", plans)
    assert report_on("Sprout takes up to 6 users.", plans).failures


def test_a_row_of_dots_joins_a_label_to_its_value():
    bill = "BILL KT-2210\nLabour ...... 88.00\nTOTAL ...... 104.80"
    assert not report_on("That is bill KT-2210. The total is 104.80.", bill).failures
