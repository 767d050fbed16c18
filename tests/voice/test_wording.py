import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grounded_agent import verify
from grounded_agent.voice import Phrases
from grounded_agent.voice.wording import Wording

SAID = {
    "€89.50": "eighty-nine euros and fifty cents",
    "$1,299": "one thousand two hundred ninety-nine dollars",
    "£0.99 or €1.00": "ninety-nine pence or one euro",
    "12.5 EUR, -$5": "twelve euros and fifty cents, minus five dollars",
    "CHF 3.20": "three point two zero Swiss francs",
    "€1.2 million or $5k": "one point two million euros or five thousand dollars",
    "€59-€89 in 3-5 days": "fifty-nine euros to eighty-nine euros in three to five days",
    "2026-12-28T14:30:00Z": "December twenty-eighth, twenty twenty-six at two thirty P M U T C",
    "On Dec 3, or 21 May 2005": "On December third, or the twenty-first of May two thousand five",
    "03/04/2027": "three, four, twenty twenty-seven",
    "09:05, 2:30, 9am, 12:00": "nine oh five A M, two thirty, nine A M, twelve o'clock",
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
    assert Wording("en").spoken(written) == f"{spoken}."


def test_another_language_keeps_its_numbers():
    assert Wording("de").spoken("**Halo** kostet 89,50 €.") == "Halo kostet 89,50 €."


def test_the_check_reads_a_spoken_price_as_the_same_price():
    chance = random.Random(1)
    for cents in (chance.randrange(100, 10 ** chance.randrange(3, 9)) for _ in range(200)):
        spoken = Wording("en").spoken(f"It costs €{cents / 100:,.2f}.")
        for price, is_right in ((cents, True), (cents * 3, False)):
            assert verify(spoken, [{"result": {"price_eur": price / 100}}]).ok == is_right, spoken


@given(
    st.lists(
        st.sampled_from([*"0129.,:-/#€$%* |\nTAk", "May ", "EUR", "9" * 5000, "2026-01-31", "th"])
    )
)
def test_any_text_can_be_said_and_leaves_no_digit(pieces):
    assert not any(map(str.isdigit, Wording("en").spoken("".join(pieces))))


@pytest.mark.parametrize(
    ("meaning", "answers"),
    [
        ("yes", ["Yes.", "Yes, please!", "Okay, go ahead."]),
        ("no", ["No.", "No thanks", "Don\u2019t do it"]),
        ("unclear", ["Maybe", "Okay.", "Yes?", "Yes, no", "yesterday", "not yes"]),
        ("other", ["Yes, but the other one", "No, where is order 1042?"]),
    ],
)
def test_only_a_clear_yes_is_one(meaning, answers):
    assert {Phrases().read(answer) for answer in answers} == {meaning}
