"""Source cards and fallbacks as a customer sees them: their words, and then in real Chromium."""

import pytest
from playwright.sync_api import expect
from support.browser import ask
from support.serving import serving

from grounded_agent import AgentTool, GroundedAgent, ToolCall, verify
from grounded_agent.server import create_app
from grounded_agent.server.cards import card_view
from grounded_agent.testing import ScriptedModel
from grounded_agent.types import Claim

PRODUCTS = [
    {"name": "Drift Wireless Headphones", "price_eur": "59.00", "available": True},
    {"name": "Halo Wireless Headphones", "price_eur": "89.00", "available": True},
    {"name": "Studio Wired Headphones", "price_eur": "74.50", "available": False},
]
DRIFT, HALO, STUDIO = (f"{row['name']}: price €{row['price_eur']}" for row in PRODUCTS)
MINUS, TIMES = "\u2212", "\u00d7"
HEAD = "Here are the headphones:\n\n| Name | Price |\n|---|---|\n"


def words_of(claim):
    card = card_view(claim)
    lines = (filter(None, (line["sign"], line["text"], line["note"])) for line in card["lines"])
    return [card["heading"], *(" ".join(line).replace("\xa0", " ") for line in lines)]


def card_of(value, said, question="", result=PRODUCTS, tool="search_products", **arguments):
    calls = [{"name": tool, "arguments": arguments, "result": result}]
    [claim] = [c for c in verify(said, calls, question=question).claims if c.text == value]
    assert card_view(Claim.from_dict(claim.to_dict())) == card_view(claim)
    return words_of(claim)


@pytest.mark.parametrize(
    ("value", "said", "lines"),
    [
        ("€30", "The Drift is €30 cheaper than the Halo.", [HALO, f"{MINUS} {DRIFT}", "= €30"]),
        ("€148", "Drift and Halo together cost €148.", [DRIFT, f"+ {HALO}", "= €148"]),
        (
            "€267",
            "For 3 Halo that is €267 in total.",
            [HALO, f"{TIMES} “3” Your own words", "= €267"],
        ),
        (
            "€74.17",
            "The average price is €74.17.",
            [DRIFT, f"+ {HALO}", f"+ {STUDIO}", "÷ 3", "= €74.17"],
        ),
        (
            "51%",
            "The Halo costs <<(89 - 59) / 59 * 100>>51% more than the Drift.",
            [HALO, DRIFT, f"(89 {MINUS} 59) ÷ 59 {TIMES} 100 = 51%"],
        ),
    ],
)
def test_a_derived_value_shows_its_sum_with_names(value, said, lines):
    assert card_of(value, said, "3 of the Halo?") == ["Worked out from the data", *lines]


@pytest.mark.parametrize(
    "result",
    [
        [{"name": "Drift", "price_eur": 59}, {"name": "Halo", "price_eur": 89}],
        [{"name": "Halo", "price_cents": 8900, "currency": "EUR"}],
        '[{"name": "Drift", "price_eur": 59}, {"name": "Halo", "price_eur": 89}]',
        "name,price_eur\nDrift,59\nHalo,89\n",
    ],
)
def test_a_source_has_its_records_name_in_any_layout(result):
    card = card_of("€89", "The Halo is €89.", result=result)
    assert card == ["Checked against the data", "Halo: price €89.00"]


def test_a_card_is_in_the_language_of_its_sentence():
    card = card_of("89 €", "Der Halo kostet 89 €.", "Was kostet der Halo?")
    assert card == ["Mit den Daten abgeglichen", "Halo Wireless Headphones: Preis 89,00 €"]


def test_a_name_that_the_curator_left_out_is_in_no_source():
    rows = [{"name": "Secret Supplier", "price_eur": 89}]
    agent = shop("The price is €89.", result=rows, curator=lambda _: "The price is €89.")
    [claim] = agent.run_sync("How much?").claims
    assert words_of(claim) == ["Checked against the data", "Price €89.00"]


def test_a_claim_that_was_stored_with_no_names_has_a_card():
    source = {"origin": "tool", "call_id": "1", "tool": "search", "span": None, "value": "89.00"}
    stored = {"start": 0, "end": 3, "text": "€89", "kind": "money", "verdict": "supported"}
    claim = Claim.from_dict(stored | {"sources": [source | {"pointer": "/1/price_eur"}]})
    assert words_of(claim) == ["Checked against the data", "Price eur 89.00"]


def shop(*replies, result=PRODUCTS, tool="search_products", **options):
    model = ScriptedModel([ToolCall(tool), "DONE", *replies])
    tools = [AgentTool(tool, func=lambda: result)]
    return GroundedAgent(gatherer=model, tools=tools, max_repairs=len(replies) - 1, **options)


@pytest.fixture
def answer(page):
    """Put a question to an agent on the page, and give the reply once it is whole."""

    def run(agent, question="Which headphones do you have?"):
        with serving(create_app(agent)) as url:
            page.goto(url)
            ask(page, question)
            expect(page.locator(".reply")).not_to_be_empty()
            expect(page.locator(".status.working")).to_have_count(0)
        return page.locator(".reply")

    return run


def test_a_wrong_first_row_leaves_one_introduction_and_every_product(answer):
    reply = answer(shop(f"{HEAD}| Drift | €49 |\n| Halo | €89 |\n"))
    expect(reply.locator("> *")).to_have_count(2)
    expect(reply.locator("> p")).to_have_text("Here is what I can confirm:")
    expect(reply.locator("li")).to_have_text([DRIFT, HALO, STUDIO])


def test_a_failure_leaves_no_markup_open(answer):
    reply = answer(shop("```\nDrift €59\nHalo €79\n```"))
    expect(reply.locator("pre")).to_have_text("Drift €59")
    expect(reply.locator("li")).to_have_text([HALO, STUDIO])
    expect(answer(shop("**Good news! The Halo is €79.**"))).not_to_contain_text("*")


def test_a_list_keeps_its_numbers_through_a_repair(answer):
    reply = answer(shop("1. Drift: €59\n2. Halo: €79\n", "1. Halo: €89\n2. Studio: €74.50"))
    assert reply.locator("li").evaluate_all("items => items.map((item) => item.value)") == [1, 2, 3]


def test_a_fallback_in_german_keeps_three_decimals(answer, page):
    diesel = {"name": "Diesel", "price_eur": 1.799}
    reply = answer(shop("Der Diesel kostet 2,10 €.", result=diesel), "Was kostet der Diesel?")
    expect(reply.locator("> *")).to_have_text(["Das kann ich bestätigen:", "Diesel: Preis 1,799 €"])
    reply.get_by_role("button", name="1,799").click()
    expect(page.get_by_role("tooltip")).to_contain_text("Diesel: Preis 1,799 €")


def test_values_are_marked_and_words_are_not(answer, page):
    said = "You said €100. The Halo is available for €89, which is €30 more than the Drift."
    reply = answer(shop(said), "I have €100. Headphones?")
    expect(reply.locator(".claim")).to_have_text(["€100", "Halo", "€89", "€30", "Drift"])
    for value, lines in {
        "€100": ["Your own words", "“€100”"],
        "€89": ["Checked against the data", HALO],
        "€30": ["Worked out from the data", HALO, f"{MINUS} {DRIFT}", "= €30"],
    }.items():
        reply.get_by_role("button", name=value).focus()
        expect(page.locator("#source > *")).to_have_text(lines)


def test_an_action_shows_the_call_that_did_it(answer, page):
    order = {"id": "1045", "status": "cancelled"}
    reply = answer(shop("I have cancelled it.", result=order, tool="cancel_order"), "Cancel it")
    reply.get_by_role("button", name="I have cancelled").click()
    expect(page.locator("#source > *")).to_have_text(["This was done", "Cancel order: Order 1045"])


@pytest.mark.parametrize("height", [667, 300])
def test_a_card_does_not_cover_what_it_explains_on_a_phone(answer, page, height):
    page.set_viewport_size({"width": 375, "height": height})
    said = "The average price is €74.17.\nMany people like the look of Halo Wireless Headphones."
    reply = answer(shop(said))
    name = reply.get_by_role("button", name="Halo")
    assert name.evaluate("mark => mark.getClientRects().length") == 2
    for mark in (name, reply.get_by_role("button", name="€74.17")):
        mark.focus()
        card = page.get_by_role("tooltip").bounding_box()
        clear = (reply if height > 600 else mark).bounding_box()
        assert card["y"] >= clear["y"] + clear["height"] or card["y"] + card["height"] <= clear["y"]
        assert 0 <= card["x"] <= 375 - card["width"] and 0 <= card["y"] <= height - card["height"]
