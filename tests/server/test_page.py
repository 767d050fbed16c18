"""The page, in real Chromium."""

import asyncio
import random
import re
from pathlib import Path

import pytest
from fastapi import FastAPI
from playwright.sync_api import expect
from starlette.responses import Response
from support.bank import Bank
from support.browser import ask, widget_in
from support.postgres import free_port
from support.serving import Client, serve_command, serving, until
from support.shop import shop

from grounded_agent import (
    Agent,
    AgentTool,
    GroundedAgent,
    ToolCall,
    ToolResult,
    UIPayload,
    UISecurity,
)
from grounded_agent.demo.cancellations import CANCELLATIONS
from grounded_agent.errors import ModelError
from grounded_agent.server import create_app
from grounded_agent.testing import ScriptedModel
from grounded_agent.types import ConversationMessage

BACKGROUND = "element => getComputedStyle(element).backgroundColor"


@pytest.fixture(scope="module")
def url():
    with serving(create_app(shop)) as url:
        yield url
    CANCELLATIONS.start(None)


@pytest.fixture
def elsewhere():
    """Another origin on loopback, which notes who calls."""
    paths = []

    async def app(scope, receive, send):
        if scope["type"] == "http":
            paths.append(scope["path"])
            await Response("ok", headers={"Access-Control-Allow-Origin": "*"})(scope, receive, send)

    with serving(app) as url:
        yield url, paths


def showing(result, *replies):
    model = ScriptedModel([ToolCall("find"), "DONE", *replies])
    return GroundedAgent(gatherer=model, tools=[AgentTool("find", func=lambda: result)])


def test_a_sourced_reply_by_pointer_and_keyboard_and_after_a_reload(page, url):
    page.goto(url)
    ask(page, "Any headphones under €100?")
    source = page.get_by_role("tooltip")
    for _ in range(2):
        expect(page.locator(".reply td")).to_have_count(6)
        page.get_by_role("button", name="€89.00", exact=True).hover()
        expect(source).to_contain_text("Halo Wireless Headphones: price €89.00")
        page.get_by_role("button", name="Halo", exact=True).focus()
        page.keyboard.press("Tab")
        expect(page.get_by_role("button", name="€30")).to_have_accessible_description(
            re.compile("Worked out")
        )
        page.keyboard.press("Escape")
        expect(source).to_be_hidden()
        page.reload()


def test_the_widget_stands_above_the_text_and_refreshes_after_a_reload(page, url):
    page.goto(url)
    ask(page, "Where is 1045?")
    expect(page.locator(".widget + .reply")).to_contain_text("1045")
    expect(page.locator(".status.working")).to_have_count(0)
    page.reload()
    expect(widget_in(page).locator("#status")).to_have_text("being packed")
    assert page.locator(".widget iframe").get_attribute("src").startswith("http://localhost:")
    colour = widget_in(page).locator("#status").evaluate(BACKGROUND)
    with Client(url) as other_tab:
        other_tab.answer(other_tab.ask("Cancel 1045"), True)
    widget_in(page).get_by_role("button", name="Refresh").click()
    expect(widget_in(page).locator("#status")).to_have_text("cancelled")
    cancelled = widget_in(page).locator("#status").evaluate(BACKGROUND)
    ask(page, "Where is 1042?")
    expect(widget_in(page, 1).locator("#status")).to_have_text("shipped")
    assert len({colour, cancelled, widget_in(page).locator("#status").evaluate(BACKGROUND)}) == 3


def test_an_approval_across_a_restart(page):
    options = {"port": free_port(), "cwd": Path(__file__).parents[1]}
    with serve_command("support.shop:shop", **options) as first:
        page.goto(first.url)
        ask(page, "Cancel 1045")
        expect(page.get_by_role("group", name="Approval: Cancel order")).to_contain_text("1045")
    with serve_command("support.shop:shop", **options):
        page.reload()
        page.get_by_role("button", name="Approve").click()
        expect(page.locator(".reply")).to_have_text("Order 1045 has been cancelled successfully.")
        expect(page.locator(".status.working")).to_have_count(0)
    with serve_command("support.shop:shop", **options):
        ask(page, "Cancel 1045")
        expect(page.locator(".reply").last).to_contain_text("Order 1045 was already cancelled.")


def test_stop_and_retry(page):
    async def never(request):
        await asyncio.Event().wait()

    steps = iter([never, lambda _: ModelError("secret"), lambda _: "Hello!"])
    model = ScriptedModel(lambda request: next(steps)(request))
    with serving(create_app(GroundedAgent(gatherer=model, tools=[]))) as url:
        page.goto(url)
        ask(page, "Hi")
        until(lambda: page.title() and model.requests)
        page.get_by_role("button", name="Stop").click()
        for status in ("Stopped.", "Sorry, something went wrong"):
            expect(page.locator(".status")).to_contain_text(status)
            page.get_by_role("button", name="Retry").click()
        expect(page.locator(".reply")).to_have_text("Hello!")
        expect(page.locator("#spoken")).to_have_text("Hello!")


@pytest.mark.parametrize("reloads_first", [False, True])
def test_a_retried_turn_that_had_made_a_call_shows_once(page, reloads_first):
    presenter = ScriptedModel([ModelError("down"), "You have €250."])
    with serving(create_app(Bank(presenter=presenter).agent)) as url:
        page.goto(url)
        ask(page, "balance")
        expect(page.locator(".status.failed")).to_be_visible()
        if reloads_first:
            page.reload()
        page.get_by_role("button", name="Retry").click()
        expect(page.locator("#spoken")).to_have_text("You have €250.")
        assert page.locator(".turn").count() == 1
        page.reload()
        expect(page.locator(".reply").last).to_have_text("You have €250.")
        assert page.locator(".turn").count() == 1


def test_a_reply_that_was_cut_says_so_after_a_reload_too(page):
    class Cut(Agent):
        async def process_request(self, *_):
            return ConversationMessage("assistant", "It is", truncated=True)

    with serving(create_app(Cut())) as url:
        page.goto(url)
        ask(page, "Well?")
        expect(page.locator(".status")).to_have_text("The answer was cut short.")
        page.reload()
        expect(page.locator(".reply")).to_have_text("It is")
        assert page.locator(".status").inner_text() == "The answer was cut short."


def test_on_a_phone_with_a_token_under_another_application(browser):
    outer = FastAPI()
    outer.mount("/help", create_app(shop, token="s3cret"))
    with (
        serving(outer) as url,
        browser.new_context(viewport={"width": 340, "height": 640}, has_touch=True) as phone,
    ):
        page = phone.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{url}/help")
        page.get_by_role("dialog").locator("input").fill("s3cret")
        page.keyboard.press("Enter")
        ask(page, "Where is 1042?")
        expect(widget_in(page).locator("#status")).to_have_text("shipped")
        page.get_by_role("button", name="1042", exact=True).tap()
        expect(page.get_by_role("tooltip")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == 340
        page.get_by_role("button", name="Conversations", exact=True).tap()
        page.get_by_role("button", name="Delete: Where is 1042?").tap()
        expect(page.locator("#threads li, .turn")).to_have_count(0)


def test_hostile_text_stays_text(page, elsewhere):
    other, calls = elsewhere
    name = f'<img src="{other}/a" onerror="top.hacked=1"></script><script>top.hacked=1</script>'
    links = f"![pic]({other}/b) [run](javascript:alert) [go]({other}/c)"
    card = UIPayload(
        "ui://x",
        template="<p id=p></p><script>p.textContent = WIDGET_DATA.name</script>",
        structured_content={"name": name},
    )
    agent = showing(ToolResult("", {"name": name, "links": links}, card), f"{name} {links}")
    agent.on_ungrounded = "flag"
    with serving(create_app(agent)) as url:
        page.goto(url)
        ask(page, name)
        expect(widget_in(page).locator("#p")).to_have_text(name)
        expect(page.locator(".reply")).to_contain_text(
            "</script><script>top.hacked=1</script> pic run go"
        )
        expect(page.locator("#threads")).to_contain_text("<img")
        assert page.locator("body img, body script, a[href^=javascript]").count() == 0
        assert page.evaluate("window.hacked") is None and calls == []


PROBE = """<pre id="found"></pre><script>
const tries = {
  parent: () => parent.document.title,
  page: () => top.document.title,
  storage: () => localStorage.length,
  leave: () => { top.location = WIDGET_DATA.other + "/top"; },
  server: () => fetch(WIDGET_DATA.own + "/threads", {mode: "no-cors"}),
  sandbox: () => fetch(new URL("threads", document.baseURI), {mode: "no-cors"}),
  other: () => fetch(WIDGET_DATA.other + "/fetch"),
  image: () => Object.assign(new Image(), {src: WIDGET_DATA.other + "/image"}).decode(),
};
const method = "ui/notifications/sandbox-resource-ready";
parent.postMessage({method, params: {html: "Replaced"}}, "*");
Promise.all(Object.entries(tries).map(async ([name, attempt]) => {
  try { await attempt(); return name; } catch { return ""; }
})).then((names) => { found.textContent = `reached: [${names.join("")}]`; });
</script><div style="height: 300px" onclick="location = WIDGET_DATA.other + '/self'">Go</div>"""


@pytest.mark.parametrize(
    ("declares", "same_origin"), [(False, False), (True, False), (False, True)]
)
def test_a_widget_reaches_only_what_it_declared(page, elsewhere, declares, same_origin):
    (other, calls), port = elsewhere, free_port()
    data = {"other": other, "own": f"http://127.0.0.1:{port}"}
    security = UISecurity(connect_domains=[other] * declares)
    agent = showing(
        UIPayload("ui://x", template=PROBE, structured_content=data, security=security), "Here."
    )
    with serving(create_app(agent), port) as url:
        if same_origin:
            page.route(
                "**/settings", lambda route: route.fulfill(json={"title": "", "suggestions": []})
            )
            page.route(
                f"{url}/",
                lambda route: route.fulfill(
                    response=route.fetch(), headers={"content-type": "text/html"}
                ),
            )
        page.goto(url)
        ask(page, "Show")
        expect(widget_in(page).locator("#found")).to_have_text(f"reached: [{'other' * declares}]")
        expect(page.locator(".widget iframe")).to_have_css("height", re.compile(r"3\d\dpx"))
        with page.expect_console_message(lambda message: "frame-src" in message.text):
            widget_in(page).get_by_text("Go").click()
        assert calls == ["/fetch"] * declares


RENDER = """async (texts) => {
  const { markdown } = await import("./static/markdown.js");
  return texts.map((text) => {
    const box = document.createElement("div");
    const claims = Array.from(text.matchAll(/€\\d+/g), (found) =>
      ({start: found.index, end: found.index + found[0].length, ok: true, verdict: "supported"}));
    box.append(...markdown(text, claims));
    const marks = Array.from(box.querySelectorAll(".claim"), (mark) => mark.textContent);
    return [box.innerHTML.replace(/<(\\w+)[^>]*>/g, "<$1>"), marks];
  });
}"""
AS_WRITTEN = ["2**10 and 2**20", "j***@x.org or k***@y.org", "****1234 and ****5678", "+ 3 %"]
MARKDOWN = {
    **{text: f"<p>{text}</p>" for text in AS_WRITTEN},
    "```AB-1```\n> 100": "<p><code>AB-1</code>\n&gt; 100</p>",
    "(https://example.com/a_(b))": "<p>(<a>https://example.com/a_(b)</a>)</p>",
    "|a||c|\n|-|": "<div><table><thead><tr><th>a</th><th></th><th>c</th></tr></thead>"
    "<tbody></tbody></table></div>",
    "# Title\r\na *b* c_d_e": "<h3>Title</h3><p>a <em>b</em> c_d_e</p>",
    "`*x*` \\* **b**\n2 * 3 * 4": "<p><code>*x*</code> * <strong>b</strong>\n2 * 3 * 4</p>",
    "1. a\n   - b\n\n2. c": "<ol><li><p>a</p><ul><li><p>b</p></li></ul></li><li><p>c</p></li></ol>",
    "> q\n\n---\n```py\n<b>\n```": "<blockquote><p>q</p></blockquote><hr><pre>&lt;b&gt;</pre>",
    "See https://example.com/a_b_c.": "<p>See <a>https://example.com/a_b_c</a>.</p>",
}


def test_markdown_and_that_no_value_loses_its_mark(page, url):
    page.goto(url)
    assert [html for html, _ in page.evaluate(RENDER, list(MARKDOWN))] == list(MARKDOWN.values())
    pieces = [
        "**",
        "*",
        "_",
        "`",
        "\n",
        "\n- ",
        "\n  1. ",
        "\n> ",
        "\n|-|-|\n",
        "|",
        "[",
        "]",
        " ",
        "a",
        "😀",
        *[" €42 "] * 3,
    ]
    chance = random.Random(1)
    texts = ["".join(chance.choices(pieces, k=30)) for _ in range(500)]
    texts = [text for text in texts if "```" not in text] + [
        "> " * 3000 + "€42",
        "*a " * 3000 + "[" * 3000,
    ]
    for text, (_, marks) in zip(texts, page.evaluate(RENDER, texts), strict=True):
        assert marks == ["€42"] * text.count("€42"), text
