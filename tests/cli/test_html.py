"""The `--html` report, in real Chromium."""

import json
import os

import pytest
from playwright.sync_api import expect, sync_playwright
from support.browser import chromium, launch
from support.command import COMMAND, run
from support.logs import PRODUCTS

pytestmark = pytest.mark.skipif(not (chromium() or os.environ.get("CI")), reason="No Chromium")

MARKUP = "</script><img src=x onerror=\"document.title='ran'\"><!--<script>{data}"


def case(reply, tool="search", result=PRODUCTS, **more):
    return {"reply": reply, "tools": [{"name": tool, "result": result}], **more}


LOG = [
    case("😀 The Kettle is €64.", question="How much?", id="swapped"),
    case("😀 The Kettle is €31.", "lookup", f"😀 {json.dumps(PRODUCTS)}", id="true"),
    case("The Kettle goes well with Lavazza.", id="brand"),
    case(f"{MARKUP} €7", MARKUP, {MARKUP: MARKUP}, question=MARKUP, prompt=MARKUP, id=MARKUP),
    *(case("Call 911.", id=f"hotline {number}") for number in range(120)),
    {"today": MARKUP, "reply": ""},
]


@pytest.fixture(scope="module")
def open_report(tmp_path_factory):
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = launch(playwright)

        def open_report(log, *flags):
            file = tmp_path_factory.mktemp("report") / "report.html"
            run([*COMMAND, "check", "-", "--html", file, *flags], "\n".join(map(json.dumps, log)))
            page = browser.new_page()
            page.events = []
            page.on("pageerror", lambda error: page.events.append(error))
            page.on("console", lambda message: page.events.append(message.text))
            page.on("request", lambda r: r.url == file.as_uri() or page.events.append(r.url))
            page.goto(file.as_uri())
            return page

        yield open_report


@pytest.fixture(scope="module")
def report(open_report):
    return open_report(LOG)


@pytest.fixture
def page(report):
    report.goto(report.url)
    yield report
    assert report.events == []  # no error, and no request for anything else


def test_a_finding_stands_beside_its_evidence_with_the_line_that_clears_it(page):
    first = page.locator("article").first
    expect(first.locator(".text mark.failed")).to_have_text("€64")
    expect(first.locator("pre mark.failed")).to_have_text("64")
    expect(first.locator("pre")).to_contain_text("- name: Café Grinder\n  price: 64")
    expect(first.locator(".setting")).to_have_text('levels.wrong_record = "doubt"')


def test_a_value_leads_to_its_source_within_a_text(page):
    page.get_by_label("Show").select_option("passed")
    page.get_by_label("Tool").select_option("lookup")
    expect(page.get_by_role("status")).to_have_text("1 to 1 of 1")
    page.get_by_role("button", name="€31").press("Enter")
    expect(page.locator("pre mark.chosen")).to_have_text("31")


def test_rates_and_filters(page):
    status = page.get_by_role("status")
    expect(status).to_have_text("1 to 20 of 122")
    expect(page.locator("#rules tr", has_text="wrong_record")).to_contain_text("0.8% 1")
    page.locator("#rules").get_by_role("button", name="unfamiliar_name").click()
    expect(page.locator("article", has_text="brand").locator(".text .doubted")).to_have_text(
        "Lavazza"
    )
    page.locator("#values").get_by_role("button", name="911").click()
    for start in range(21, 102, 20):  # across batches
        page.get_by_role("button", name="Next").click()
        expect(status).to_have_text(f"{start} to {start + 19} of 120")
    expect(page.locator("article").last).to_contain_text("hotline 119")
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    page.get_by_role("searchbox").fill("HOTLINE 11")
    expect(status).to_have_text("1 to 11 of 11")
    page.get_by_role("searchbox").fill("nothing")
    expect(status).to_have_text("No reply matches.")


def test_text_from_a_log_stays_text(page):
    card = page.locator("article").nth(1)
    card.get_by_text("prompt", exact=True).click()
    for part in (".location", ".question", ".text", "summary", "pre >> nth=0", "pre >> nth=1"):
        expect(card.locator(part).first).to_contain_text(MARKUP)
    expect(page.locator("#tools")).to_contain_text(MARKUP)
    expect(page.locator("#problems")).to_contain_text(MARKUP[:20])
    assert (page.locator("img").count(), page.title()) == (0, "Checked replies")


def test_a_phone_does_not_scroll_sideways(page):
    page.set_viewport_size({"width": 340, "height": 700})
    expect(page.locator("article")).to_have_count(20)
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_an_objection_is_marked_over_the_values_within_it(open_report, server):
    objection = json.dumps([{"quote": "only €31 today", "reason": "There is no sale."}])
    server.respond = lambda request: objection
    page = open_report([case("The Kettle is only €31 today.")], "--judge", "openai:gpt-5.5")
    expect(page.locator(".finding.failed")).to_contain_text("There is no sale.")
    assert "".join(page.locator(".text .failed").all_text_contents()) == "only €31 today"
    expect(page.locator("#rules tr", has_text="judge")).to_contain_text("100.0% 1")
    assert (page.locator(".setting").count(), page.events) == (0, [])
