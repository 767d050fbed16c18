import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grounded_agent import ToolCall, verify
from grounded_agent.voice import Phrases
from grounded_agent.voice.normalization import TextNormalizer

SAID = {
    "€89.50": "eighty-nine euros and fifty cents",
    "$1,299": "one thousand two hundred ninety-nine dollars",
    "£0.99 or €1.00": "ninety-nine pence or one euro",
    "12.5 EUR, -$5": "twelve euros and fifty cents, minus five dollars",
    "€89,50": "eighty-nine euros and fifty cents",
    "1.200,00 € or 1 200 €": "one thousand two hundred euros or one thousand two hundred euros",
    "₹1,00,005": "one hundred thousand five rupees",
    "€-4, -EUR 4, HK$3": "minus four euros, minus four euros, three Hong Kong dollars",
    "$1.5B": "one point five billion dollars",
    "~~€99~~ €79": "seventy-nine euros",
    "10*15 cm, 2h 30m, 45m": "ten by fifteen centimetres, two hours thirty minutes, forty-five M",
    "14:30:00-05:00": "two thirty P M U T C minus five",
    "9:00-17:00, 5.30pm": "nine o'clock to five P M, five thirty P M",
    "Dec 5-7 in the 1990s": "December fifth to seventh in the nineteen nineties",
    "24/7, v 1.0.3": "twenty-four slash seven, v one point zero point three",
    "555-1234": "five five five, one two three four",
    "TOP 10: order 500 units": "TOP ten: order five hundred units",
    "Card ****1234": "Card ending in one two three four",
    "> 5 kg: ❌": "more than five kilograms: no",
    "250. ": "two hundred fifty",
    "| Price | €2 |": "Price, two euros",
    "CHF 3.20": "three point two zero Swiss francs",
    "€1.2 million or $5k": "one point two million euros or five thousand dollars",
    "€59-€89 in 3-5 days": "fifty-nine euros to eighty-nine euros in three to five days",
    "2026-12-28T14:30:00Z": "December twenty-eighth, twenty twenty-six at two thirty P M U T C",
    "On Dec 3, or 21 May 2005": "On December third, or the twenty-first of May two thousand five",
    "03/04/2027": "three, four, twenty twenty-seven",
    "09:05, 2:30, 9am, 12:00": "oh nine oh five, two thirty, nine A M, twelve o'clock",
    "Order 1042, #77, AB-120": "Order one zero four two, number seven seven, A B, one two zero",
    "Call +44 20 7946": "Call plus four four, two zero, seven nine four six",
    "a.b@example.com": "a dot b at example dot com",
    "1 kg, 3 m, a 65-W plug": "one kilogram, three metres, a sixty-five watt plug",
    "21°C, the 2nd": "twenty-one degrees Celsius, the second",
    "15% off, rated 4.6/5": "fifteen percent off, rated four point six out of five",
    "## Hi 🎧\n- **Halo** `x`\n1. [a_b](https://example.com)": "Hi. Halo x. a_b",
    "| A | Price |\n|---|---|\n| Halo | €2 |": "Halo, Price: two euros",
}


@pytest.mark.parametrize(("written", "spoken"), SAID.items())
def test_what_is_said(written, spoken):
    assert TextNormalizer("en").normalize(written) == f"{spoken}."


def test_a_number_too_long_for_an_int_is_a_code():
    assert TextNormalizer("en").normalize("9" * 5000).count("nine") == 5000


def test_a_call_is_read_out_whole():
    call = ToolCall("pay", {"to": "12345", "path": "*", "rate": 1e-05, "on": "2027-01-02"})
    assert TextNormalizer("en").normalize(Phrases(about_to="").describe(call)) == (
        "pay, to one two three four five, path star, rate zero point zero zero zero zero one, "
        "on January second, twenty twenty-seven."
    )


def test_another_language_keeps_its_numbers():
    assert TextNormalizer("de").normalize("**Halo** kostet 89,50 €.") == "Halo kostet 89,50 €."


def test_the_check_reads_a_spoken_price_as_the_same_price():
    chance = random.Random(1)
    for cents in (chance.randrange(100, 10 ** chance.randrange(3, 9)) for _ in range(200)):
        spoken = TextNormalizer("en").normalize(f"It costs €{cents / 100:,.2f}.")
        for price, is_right in ((cents, True), (cents * 3, False)):
            assert verify(spoken, [{"result": {"price_eur": price / 100}}]).ok == is_right, spoken


@given(
    st.lists(
        st.sampled_from([*"0129.,:-/#€$%* |\nTAk", "May ", "EUR", "9" * 40, "2026-01-31", "th"])
    )
)
def test_any_text_can_be_said_and_leaves_no_digit(pieces):
    assert not any(map(str.isdigit, TextNormalizer("en").normalize("".join(pieces))))


@pytest.mark.parametrize(
    ("meaning", "answers"),
    [
        ("yes", ["Yes.", "Yes, please!", "Okay, go ahead and do it."]),
        ("no", ["No.", "No thanks", "Cancel.", "Don\u2019t do it"]),
        ("unclear", ["Maybe", "Okay.", "Yes?", "Yes, no", "yesterday", "not yes"]),
        ("other", ["Yes, but the other one", "No, where is order 1042?"]),
    ],
)
def test_only_a_clear_yes_is_one(meaning, answers):
    assert {Phrases().read(answer) for answer in answers} == {meaning}
