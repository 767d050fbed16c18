"""Each kind of value, in the ways that people and models write it."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from support.marked import check, lines, report_on

POLICY = {
    "policy_number": "HM-20417",
    "premium": {"amount_cents": 184250, "currency": "EUR"},
    "excess": 250,
    "discount_rate": 0.125,
    "cover_limit": 1_500_000,
    "starts": "2027-03-12",
    "surveyor_visit": "2027-03-09T14:30:00+01:00",
    "floor_area_m2": 84,
    "distance_km": 3.2,
    "claims_phone": "+49 30 9018 2044",
    "email": "claims@harbour.example",
    "portal": "https://my.harbour.example/p/Hm20417?tab=docs",
    "iban": "DE89370400440532013000",
    "call_duration": "PT1H45M",
    "rooms": 96,
}


@pytest.mark.parametrize(
    "reply",
    lines("""
    The premium is ‹€1,842.50›, or ‹EUR 1842.5›, or ‹1,842.50 euros›, or ‹1'842.50 EUR›.
    The premium is «€1,842.05», «€184,250», «$1,842.50», «€842.50» or «€1,844».
    The premium is ‹€1,843›.
    The premium is about ‹€1,840›, nearly ‹€1,850›, roughly ‹€1,800›, but not about «€2,400».
    It is ‹one thousand eight hundred and forty-two euros and fifty cents›.
    It is «one thousand eight hundred and forty-three euros and fifty cents».
    The excess is ‹two hundred fifty euros›, and not «two hundred and fifteen euros».
    You are covered up to ‹€1.5 million›, that is ‹€1.5M› or ‹1,500,000 €›, never «€15 million».
    The discount is ‹12.5%›, or ‹twelve point five percent›, and not «1.25%».
    Die Prämie beträgt ‹1.842,50 €› und die Selbstbeteiligung ‹zweihundertfünfzig Euro›.
    Die Prämie ist «1.842,60 €» und die Fläche ist «achtundvierzig Quadratmeter».
    Die Fläche ist ‹vierundachtzig Quadratmeter›, und die Deckung ist ‹1,5 Mio. €›.
    La prime est de ‹1\u202f842,50 €› et la surface de ‹quatre-vingt-quatre mètres carrés›.
    Il y a ‹quatre-vingt-seize› pièces, et une franchise de ‹deux cent cinquante euros›.
    La franchise est de «deux cent soixante-dix euros», et la remise de ‹12,5 pour cent›.
    La prima es de ‹1.842,50 euros› y la franquicia de ‹doscientos cincuenta euros›.
    La superficie es de ‹ochenta y cuatro metros cuadrados›, con «noventa y siete» salas.
    القسط هو ‹١٨٤٢٫٥٠› وليس «١٩٠٠»
    प्रीमियम ‹१८४२.५०› है, «२६०» नहीं
    保险从‹2027年3月12日›开始，不是«3月13日»。保额‹150万欧元›。
    It starts on ‹March 12›, ‹12 March 2027›, the ‹12th of March›, ‹03/12/2027›, ‹12.03.2027› or ‹Mar. 12th›.
    It starts on the ‹twelfth of March›, on ‹Friday›, ‹this Friday›, in ‹4 days›, in ‹March 2027›.
    It starts on «March 21», «12 March 2028», «2027-12-03», «next Sunday» or in «5 days».
    It starts on «Thursday», ‹March 12›.
    The visit is ‹tomorrow›, and the policy starts «yesterday».
    Der Vertrag beginnt am ‹Freitag›, den ‹12. März›, und der Besuch ist ‹morgen› um ‹14:30 Uhr›.
    Der Vertrag beginnt am «13. März» und der Besuch ist um «halb vier».
    Guten Morgen! Hier ist der Termin: am ‹zwölften März›, und der Besuch ist um ‹halb drei›.
    Le contrat commence le ‹vendredi› ‹12 mars›, et la visite est ‹demain› à ‹14h30›.
    Le contrat commence le «premier mars», et la visite est à «15 heures».
    El contrato empieza el ‹doce de marzo›, y la visita es ‹mañana› a las ‹dos y media de la tarde›.
    El contrato empieza el «12 de abril», y la visita es a las «9 de la mañana».
    La polizza inizia il ‹12 marzo 2027›, per «17 anni».
    La visita è alle ‹14:30›.
    Vakuutuksen omavastuu on ‹250 €›, eikä siihen kuulu «17» huonetta.
    The visit is at ‹2:30 PM›, ‹14:30›, ‹2.30pm›, ‹half past two›, ‹two thirty p.m.› or ‹13:30 UTC›.
    The visit is at «2:30 AM», «14:35», «noon» or «14:30 UTC».
    The visit is at ‹8:30 AM EST›, which is ‹14:30 CET›.
    The flat has ‹84 m²›, or ‹904 square feet›, and not «840 square feet».
    It is ‹3.2 km› away, or ‹3,200 m›, or about ‹2 miles›, but not «3.2 miles» or «3.2 kg».
    The call takes ‹1 hour 45 minutes›, ‹1h 45m› or ‹105 minutes›, and not «145 minutes».
    Your policy is ‹HM-20417›, ‹hm20417›, ‹HM 20417›, ‹#20417› or ‹HM\u201120417›, not «HM-20471».
    Call ‹+49 30 9018 2044›, ‹030 90182044› or ‹+493090182044›, not «+49 30 9018 2045».
    Write to ‹Claims@Harbour.example›, not to «claim@harbour.example».
    See ‹https://my.harbour.example/p/Hm20417?tab=docs›, or ‹my.harbour.example›.
    See «https://my.harbour.example/p/hm20417?tab=docs», «harbour.com» or [this](«http://x.example/a»).
    Pay to ‹DE89 3704 0044 0532 0130 00›, ending in ‹3000›, not «DE89 3704 0044 0532 0131 00».
    The premium is **‹€**1,842.50› for `‹HM-20417›`, with an excess of _‹€250›_.
    """),
)
def test_a_value_passes_in_any_spelling_and_a_changed_one_fails(reply):
    check(reply, POLICY)


@pytest.mark.parametrize(
    "reply",
    lines("""
    ## 7. Your cover⏎⏎1. Read it⏎2) Sign it⏎⏎**Step 3:** send it back.
    You can do three things: (1) wait, (2) call or (3) write.
    Please give me a date such as 2026-01-31, or an id in the format AB-12345.
    One moment. Which one would you like first? How can I help you today? We answer 24/7.
    Einen Moment bitte, ich habe eine Frage.
    | # | Step |⏎|---|---|⏎| 7 | Sign |
    """),
)
def test_numbering_hints_and_phrases_are_no_claims(reply):
    assert report_on(reply, POLICY).claims == []


@pytest.mark.parametrize(
    "reply",
    lines("""
    ## Save «€300» now
    We have extras such as «€20» off.
    For example, «45» people chose it.
    """),
)
def test_a_value_in_a_heading_or_an_example_is_a_claim(reply):
    check(reply, POLICY)


def test_claims_have_their_kinds():
    reply = (
        "‹HM-20417›: ‹€250›, ‹12.5%›, ‹3.2 km›, ‹96› rooms, ‹March 12›, ‹14:30›, "
        "‹+49 30 9018 2044›, ‹claims@harbour.example›, ‹my.harbour.example›"
    )
    kinds = "id money percent quantity number date time phone email url"
    assert [claim.kind for claim in check(reply, POLICY).claims] == kinds.split()


def test_a_timestamp_may_be_given_in_the_customers_zone():
    stamps = {"lands": "2027-03-08T23:30:00Z", "boards": 1804510800}
    now = datetime(2027, 3, 8, 9, tzinfo=ZoneInfo("Asia/Tokyo"))
    check("It lands ‹tomorrow› at ‹8:30 am›, and boards at ‹10 pm›.", stamps, today=now)
    check("It lands at «8:30 am».", stamps)


def test_relative_days_need_today():
    assert report_on("It starts tomorrow.", POLICY, today=None).claims == []


def test_spans_count_in_the_text_as_it_was_written():
    reply = "Cafe\u0301 \u200bbill: «€\u200b251», due «13. Ma\u0308rz» und nicht für uns"
    check(reply, POLICY)


@pytest.mark.parametrize(
    ("reply", "data"),
    [
        (
            "It is ‹minus 4 °C›, ‹-4°C›, ‹4 degrees› below ‹zero› or ‹25 °F›.",
            {"temp_c": -4, "base": 0},
        ),
        ("It is «4 °C».", {"temp_c": -4}),
        ("You paid ‹$15.99›, and your balance is «$50».", {"amount": -15.99, "balance": -50}),
        ("You are overdrawn by ‹$50›.", {"balance": -50}),
        ("It takes ‹3›-‹5 days›, not «4»-«6 days».", "Delivery takes three to five days."),
        ("The total is ⟨$12.99⟩.", {"amount": 1299, "currency": "usd"}),
        ("It weighs ‹1.5 kg›, not «1500 kg».", {"weight": 1500, "weight_unit": "g"}),
        ("Your flight is ‹LH400›, and not «LH401».", {"flight": "LH 400"}),
        ("Version ‹2.14.1› is out, and «2.14.2» is not.", {"version": "v2.14.1"}),
        ("It takes ‹2 hours and 5 minutes›.", {"hours": 2, "minutes": 5}),
        ("We are open ‹9›-‹5 pm›, until «6pm».", {"opens": "09:00", "closes": "17:00"}),
        (
            "Stay from ‹May 3›-‹5›, or «May 7», «8» or «9».",
            {"from": "2027-05-03", "to": "2027-05-05"},
        ),
    ],
)
def test_signs_units_and_ranges(reply, data):
    check(reply, data)
