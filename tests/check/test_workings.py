"""Workings: `<<89 - 59>>` before a value says how it was worked out."""

from decimal import Decimal
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.marked import TODAY, check, lines, report_on

from grounded_agent import verify
from grounded_agent.check.text.workings import WorkingFilter, parse_working, without_workings

SHOP = {
    "products": [
        {"name": "Halo", "price_eur": 89, "weight_g": 2400, "stock": 12},
        {"name": "Drift", "price_eur": 59, "weight_g": 750, "stock": 5},
        {"name": "Nimbus", "price_eur": 134, "weight_g": 310, "stock": 8},
    ],
    "voucher_eur": 14,
    "discount_percent": 15,
}
SPENDING = {
    "payments": [
        {"merchant": "Lidl", "amount": 41.2, "status": "settled", "date": "2027-02-27", "card": True},
        {"merchant": "Aldi", "amount": 17.35, "status": "open", "date": "2027-03-01", "card": False},
        {"merchant": "Lidl", "amount": 107.83, "status": "settled", "date": "2027-03-03", "card": True},
        {"merchant": "Aldi", "amount": 8.1, "status": "settled", "date": "2027-03-05", "card": True},
    ]
}  # fmt: skip
TRIP = {
    "departs": "2027-03-20T14:47",
    "boards": "14:00",
    "returns": "2027-03-27",
    "free_change": "Changes are free until 3 days before departure.",
    "transfer_minutes": 95,
    "booked_at": 1803859200,
    "fare_cents": 12990,
    "fee_cents": 450,
    "currency": "EUR",
}


@pytest.mark.parametrize(
    "reply",
    lines("""
        You save <<89 - 59>>‹€30›.
        You save <<89 - 59 = 31>>**‹€30›**.
        You save ‹€<<89 - 59>>30›.
        You save ‹€30› <<89 - 59>> on it.
        You save <<59 - 89>>about ‹€30›.
        Together: <<(89 + 59) * (1 - 15 / 100)>>‹€125.80›, or <<(89 + 59) * 0.85>>‹€125.80›.
        It comes to <<89 - 89 * 15%>>‹€75.65›.
        That is <<(89 - 59) / 59 * 100>>‹50.8%›, or <<(89 - 59) / 59>>‹51%›.
        The mean is <<(89 + 59 + 134) / 3>>‹€94›.
        The ‹Halo› weighs <<2400 / 1000>>‹2.4 kg›.
        They weigh <<(2400 + 750) / 1000>>‹3.15 kg›, or <<2400 + 750>>‹3.15 kg›.
        With your voucher, the ‹Drift› costs <<59 - 14>>‹€45›.
        It is <<89 - 59>>‹€30›, and <<30 - 14>>‹€16› is left.
        The stock is worth <<sum(price_eur * stock)>>‹€2,435›.
        At ‹€59› a month, that is <<59 * 12>>‹€708› a year.
        Das sind <<89 - 59>>‹30 €› weniger.
        差額は<<89 - 59>>‹30ユーロ›です。
        You pay <<89 * (100 - 15) / 100>>‹€75.65›.
        You save <<89 - 59>>«€31».
        You save <<89 - 59>>only «€59».
        The total is <<89 + 59>>«-€148».
        That is <<(89 - 59) / 59>>«0.5%».
        It comes to <<89 * 3>>«€267».
        It comes to <<89 * (1 + 1)>>«€178».
        It comes to <<12 + 5>>«€17».
        The ‹Halo› and the ‹Drift› come to <<89 + 134>>«€223».
        You save <<89 - 58>>«€31».
        You pay <<(89 + 59) * 1000>>«€148,000».
        You pay <<89 * 7>>«€623».
        You pay <<89 / 100>>«€0.89».
        They weigh <<2400 + 750>>«3,150 kg».
        You save <<89 - 59>>«$30».
        It is <<1 + 1>>«2».
        The ‹Drift› costs <<89 - 59>>«€30».
        The ‹Drift› weighs <<2400 / 1000>>«2.4 kg».
        The ‹Drift› is <<89 - 14>>«€75» after your voucher.
        You save <<89 / (59 - 59)>>«€30».
        You save «<<89 - 59>>» on it.
    """),
)
def test_arithmetic(reply):
    check(reply, SHOP)


@pytest.mark.parametrize(
    "reply",
    lines("""
        You spent <<sum(amount where merchant = "Lidl")>>‹€149.03› at ‹Lidl›.
        You spent <<sum(payments.amount)>>‹€174.48›.
        You spent <<sum(amount where date >= 2027-03-01 and card = true)>>‹€115.93›.
        You spent <<sum(amount where merchant in ('lidl', 'aldi') and amount < 20)>>‹€25.45›.
        You spent <<sum(amount where merchant != "Lidl" or status = open)>>‹€25.45›.
        It was <<mean(amount)>>‹€43.62› a time, and <<max(amount) - min(amount)>>‹€99.73› apart.
        You made <<count(status = "settled")>>‹three› of <<count(payments)>>‹4›.
        The first was on <<min(date)>>‹February 27›.
        You spent <<sum(amount where merchant = "Lidl")>>«€149.03» at ‹Aldi›.
        You spent <<sum(amount)>>«€174.48» at ‹Lidl›.
        You spent <<sum(amount where amount > 0)>>«€174.48» at ‹Lidl›.
        You spent <<sum(amount where merchant = "Lidl GmbH")>>«€0» at ‹Lidl›.
        That makes <<count(status = "settled")>>«three» open.
        You spent <<sum(cost)>>«€174.48».
        You spent <<sum(merchant)>>«€174.48».
        You spent <<sum(amount where merchant = "Lidl")>>«€149.30».
    """),
)
def test_aggregates(reply):
    check(reply, SPENDING)


@pytest.mark.parametrize(
    "reply",
    lines("""
        You have <<14:47 - 14:00>>‹47 minutes›.
        It is <<2027-03-27 - 2027-03-20>>‹7› nights, or <<(2027-03-27 - 2027-03-20) / 7>>‹1 week›.
        It is in <<2027-03-20 - 2027-03-08>>‹12 days›, or <<2027-03-20 - today>>‹12 days›.
        Change it by <<2027-03-20 - 3 days>>‹March 17›.
        You are there at <<14:47 + 95 minutes>>‹4:22 PM›.
        You did so on <<1803859200>>‹March 1›.
        You paid <<(12990 + 450) / 100>>‹€134.40›, or <<12990 + 450>>‹€134.40›.
        You paid <<129.90 + 4.50>>‹€134.40›.
        You paid <<12990 + 450>>«€13,440».
        Change it by <<2027-03-20 - 4 days>>«March 16».
        Change it by <<2027-03-21 - 3 days>>«March 18».
        Change it by <<2027-03-20 - 3 days>>«March 18».
        You have <<14:47 - 14:00>>«47 hours».
        It is <<2027-03-20 + 2027-03-27>>«7 days».
    """),
)
def test_dates_times_and_units(reply):
    check(reply, TRIP)


def test_minor_units_that_the_data_does_not_name_are_a_doubt():
    data = {"amount": 1299, "shipping": 450, "currency": "usd"}
    check("It is <<1299 / 100>>⟨$12.99⟩, or <<(1299 + 450) / 100>>⟨$17.49⟩ in sum.", data)


def test_a_factor_may_convert_an_operand_to_the_unit_of_a_rate():
    data = {"energy_wh": 24_500, "cost_cents": 1078, "miles_per_kwh": 3.8, "size_bytes": 5 * 10**9}
    check("That is <<1078 / (24500 / 1000)>>‹44p›, for <<24500 / 1000 * 3.8>>‹93 miles›.", data)
    check("It is <<5000000000 / 1000000000>>‹5 GB›.", data | {"gigabyte": 10**9})
    check("That is <<24500 * 1000 * 3.8>>«93,100,000 miles».", data)


def test_a_scale_word_is_a_factor():
    check(
        "That is <<(1250000 + 1410500) / 1000000>>‹$2.66 million›.", {"q1": 1250000, "q2": 1410500}
    )


def test_times_keep_the_zones_that_the_data_gives_them():
    data = {"departs": "2027-04-10T10:50:00+01:00", "arrives": "2027-04-10T14:35:00-04:00"}
    check("It takes <<14:35 - 10:50>>‹8 hours 45 minutes›.", data)
    check("It takes <<14:35 - 10:50>>«3 hours 45 minutes».", data)


def test_a_claim_has_its_working_and_its_operands():
    [claim] = report_on("You save <<89 - 59 = 30>>€30.", SHOP).claims
    assert (claim.verdict, claim.working, claim.start) == ("derived", "89 - 59", 25)
    pointers = [source.pointer for source in claim.sources]
    assert pointers == ["/products/0/price_eur", "/products/1/price_eur"]
    assert type(claim).from_dict(claim.to_dict()) == claim


def test_a_wrong_result_gives_the_right_one():
    [claim] = report_on("You save <<89 - 59>>€40.", SHOP).claims
    assert claim.reason == '"€40" is not the result of its working, which is 30.'


def test_an_operand_may_be_from_the_question():
    check("That is <<7 * 89>>‹€623›.", SHOP, question="How much are seven of the Halo?")


def test_decimals_are_exact():
    check("It is <<0.1 + 0.2>>‹0.30000000000000000›.", {"a": 0.1, "b": 0.2})
    check("It is <<1.005 + 0.67>>‹€1.68›.", {"price": 1.005, "fee": 0.67})


@pytest.mark.parametrize(
    "data",
    [
        SPENDING | {"total_count": 40},
        SPENDING | {"has_more": True},
        SPENDING | {"next_cursor": "b2Zmc2V0"},
        SPENDING
        | {"refunds": [{"amount": 3.5, "reason": "late"}, {"amount": 9, "reason": "lost"}]},
    ],
)
def test_a_paged_or_ambiguous_list_fails_with_no_number(data):
    [claim] = report_on("You spent <<sum(amount)>>€10.", data).claims
    assert claim.rule == "broken_working"
    assert not any(map(str.isdigit, claim.reason.removeprefix('"€10"')))


@pytest.mark.parametrize(
    "body",
    [
        "__import__('os').system('ls')",
        "9 ** 9 ** 9",
        "(" * 50 + "89" + ")" * 50,
        "89 +",
        "2 * price_eur",
        "sum(price_eur * sum(stock))",
        "2027-02-30 - 1 day",
        "",
    ],
)
def test_what_does_not_parse_is_ordinary_text_to_verify(body):
    assert parse_working(body).fault
    report = verify(f"It is <<{body}>>€30.17.", [{"result": SHOP}])
    assert "€30.17" in [claim.text for claim in report.failures]
    assert not any(claim.working for claim in report.claims)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a <<89 - 59>>b", "a b"),
        ("a <<89 - 59 b\nc", "a \nc"),
        ("a <<89 -\n59>>b", "a b"),
        ("a <<89 <<1>>b", "a b"),
        (f"a <<{'1 + ' * 9000}1>>b", "a b"),
        ("a <<<1>>b", "a <b"),
        ("a <<", "a "),
        ("a << median(price) >>b", "a b"),
        ("`1 << 3` and `8 >> 1`", "`1 << 3` and `8 >> 1`"),
        ("1 < 2, cout << x, << Bonjour >> <", "1 < 2, cout << x, << Bonjour >> <"),
    ],
)
def test_what_is_taken_out(text, shown):
    assert without_workings(text) == shown


PIECES = ["<", "<<", ">", ">>", "89 - 59", " ", "\n", "x", "`", "sum(", ")", "1" * 300, "€30. "]


@given(st.lists(st.sampled_from(PIECES)), st.lists(st.integers(0, 700)), st.booleans())
def test_chunking_changes_nothing(pieces, cuts, were_asked_for):
    def read(chunks):
        stream, text, workings = WorkingFilter(were_asked_for=were_asked_for), "", []
        for chunk, last in [*((chunk, False) for chunk in chunks), ("", True)]:
            for piece in stream.feed(chunk, last=last):
                if isinstance(piece, str):
                    text += piece
                else:
                    workings.append((len(text), piece))
        return text, workings

    whole = "".join(pieces)
    chunks = [whole[a:b] for a, b in pairwise([0, *sorted(cuts), 10**6])]
    assert read(chunks) == read([whole]) == read(whole)


TOKENS = """89 59 0 1 100 15% ( ) + - * / sum( count( min( round( where and or in price_eur name = < ,
"Halo" 2027-03-20 14:47 today now days months 1803859200 true null 1e9 99999999999999999999999""".split()  # noqa: SIM905


@given(
    st.lists(st.sampled_from(TOKENS), max_size=12), st.sampled_from(["€30", "May 1", "9:15", "5%"])
)
def test_no_working_crashes_the_check(tokens, value):
    text = f"It is <<{' '.join(tokens)}>>{value}."
    report = verify(text, [{"result": SHOP}, {"result": TRIP}], today=TODAY)
    assert all(text[claim.start : claim.end] == claim.text for claim in report.claims)
    assert all(claim.sources if claim.ok else claim.reason for claim in report.claims)


CENTS = st.integers(1001, 99_999).filter(lambda cents: cents % 100)
PRICES = st.lists(
    CENTS.map(lambda cents: Decimal(cents) / 100), min_size=4, max_size=4, unique=True
)
NAMES = ["Heron", "Marten", "Osprey"]


@given(
    PRICES,
    st.sampled_from(["{a} + {b}", "{a} + {b} + {c}", "({a} + {b}) / 2", "{a} * {n} + {b}"]),
    st.integers(2, 9),
)
def test_a_true_working_passes_and_any_change_fails(prices, form, count):
    a, b, c, stranger = prices
    rows = [{"name": name, "price_eur": float(p)} for name, p in zip(NAMES, prices, strict=False)]

    def failures(body, result, words="It comes to"):
        text = f"{words} <<{body}>>€{result:.2f}."
        report = verify(text, [{"result": rows}], question=f"I want {count} of them.")
        assert not report.doubts
        return [claim.rule for claim in report.failures]

    body = form.format(a=a, b=b, c=c, n=count)
    results = {"{a} + {b}": a + b, "{a} + {b} + {c}": a + b + c, "({a} + {b}) / 2": (a + b) / 2}
    result = results.get(form, a * count + b)
    assert failures(body, result) == []
    assert failures(body, result + Decimal("0.02")) == ["wrong_result"]
    assert failures(f"{body} + {stranger}", result + stranger) == ["unknown_operand"]
    for factor in (10, 12, 60, 100, 1000):
        assert failures(f"({body}) * {factor}", result * factor) == ["unknown_operand"]
    assert failures(f"{count} * {a}", count * a, "The Heron order is") == []
    assert failures(f"{count} * {a}", count * a, "The Marten order is") == ["wrong_record"]


@given(st.lists(CENTS, min_size=4, max_size=4, unique=True), st.permutations(["Lidl", "Aldi"]))
def test_a_filter_that_the_sentence_contradicts_fails(amounts, shops):
    rows = [{"shop": shops[at % 2], "amount": cents / 100} for at, cents in enumerate(amounts)]
    total = f'<<sum(amount where shop = "{shops[0]}")>>€{sum(amounts[::2]) / 100:.2f}'
    assert verify(f"You spent {total} at {shops[0]}.", [{"result": rows}]).ok
    [failure] = verify(f"You spent {total} at {shops[1]}.", [{"result": rows}]).failures
    assert failure.rule == "wrong_rows"


FLIGHTS = [{"flight": "LK4", "duration": "PT7H15M"}, {"flight": "LK9", "duration": "PT4H35M"}]


@pytest.mark.parametrize(
    ("reply", "data", "question"),
    [
        ("It is <<PT7H15M - PT4H35M>>‹2 hours 40 minutes› apart.", FLIGHTS, ""),
        ("It is <<PT7H15M - PT4H30M>>«2 hours 45 minutes» apart.", FLIGHTS, ""),
        ("You did so on <<date(1803859200)>>‹March 1›.", TRIP, ""),
        ("You did so on <<1970-01-01 + 1803859200 seconds>>‹March 1›.", TRIP, ""),
        ("You did so on <<1970-01-01 + 1803945600 seconds>>«March 2».", TRIP, ""),
        ("You have <<52 / 8>>‹6.5 days›.", {"leave_hours": 52}, "At 8 hours a day?"),
        ("It is <<59 / 750 * 100>>‹€7.87› per 100 g.", SHOP, ""),
        ("It is <<59 / 750 * 100>>«€7.87» a bag.", SHOP, ""),
    ],
)
def test_other_ways_to_write_a_conversion(reply, data, question):
    check(reply, data, question=question)


GYM = {
    "monthly_fee_eur": 62,
    "paid_until": "2027-03-31",
    "refund_pct_of_unused_fee": 80,
    "court_eur_per_45_min": 9,
    "booked_minutes": 135,
    "weigh_ins": [{"date": "2027-01-04", "kg": 81.5}, {"date": "2027-03-01", "kg": 78.2}],
    "powder": {"tub_kg": 2.5, "scoop_g": 50, "price_eur": 47},
    "water_bill_eur": 93,
}


@pytest.mark.parametrize(
    "reply",
    lines("""
        You get back <<62 * (2027-03-31 - 2027-03-08) / 31>>‹€46›.
        In ‹March›, water was <<93 / 31>>‹€3› a day.
        You get back <<62 * 80 / 100>>‹€49.60›.
        The court is <<135 / 45 * 9>>‹€27›.
        You lost <<(81.5 - 78.2) * 2.20462>>‹7.3 lb›.
        A scoop is <<47 / (2.5 * 1000 / 50)>>‹€0.94›.
        You get back <<62 * (2027-03-31 - 2027-03-08) / 23.5>>«€60.68».
        Water was <<93 / 31>>«€3».
        You owe <<62 * 30>>«€1,860».
        The court is <<135 / 15 * 9>>«€81».
        You lost <<(81.5 - 78.2) * 3.1>>«10.2 lb».
        It is <<47 * 2.5 * 1000>>«€117,500».
    """),
)
def test_factors_that_the_names_of_fields_call_for(reply):
    check(reply, GYM)
