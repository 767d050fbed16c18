"""What the page keeps and says when a turn does not end well, in real Chromium."""

import asyncio
import re
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.bank import Bank
from support.browser import ask, widget_in
from support.endings import Desk, Ending, each_ending
from support.serving import Client, serving, until
from support.shop import shop

from grounded_agent import AgentSquad, AgentTool, GroundedAgent, SqlChatStorage, ToolCall
from grounded_agent.agents.answers import read_answer
from grounded_agent.server import User, create_app
from grounded_agent.testing import ScriptedModel

STATES = {"done": r"^Done$", "not done": r"^Not done", "unknown": r"^It is not known"}


def click(page, name, place=0):
    page.get_by_role("button", name=name, exact=True).nth(place).click()


def stop(page):
    page.get_by_role("button", name="Stop").press("Enter")


def expect_rest(page):
    expect(page.locator(".status.working")).to_have_count(0)
    expect(page.get_by_role("button", name="Send")).to_be_visible()


def with_breakable_line(app, breaks):
    """Once `breaks` is set, the running turn's connection is closed, as a proxy would do it."""

    async def broken(scope, receive, send):
        async def receive_until_broken():
            waiting = asyncio.ensure_future(receive())
            while not breaks.is_set():
                if (await asyncio.wait([waiting], timeout=0.005))[0]:
                    return waiting.result()
            waiting.cancel()
            breaks.clear()
            await send({"type": "http.response.body", "more_body": False})
            return {"type": "http.disconnect"}

        await app(scope, receive_until_broken if scope.get("path") == "/agent" else receive, send)

    return broken


@each_ending
def test_the_customer_learns_what_was_done(page, ending, tmp_path):
    desk, breaks = Desk(ending, tmp_path), threading.Event()
    turn, outcome = page.locator(".turn").first, page.locator(".outcome")
    with serving(with_breakable_line(create_app(desk.squad), breaks)) as url:
        page.goto(url)
        ask(page, "Book")
        if ending.answer:
            expect(page.get_by_role("button", name="Approve")).to_be_visible()
            expect_rest(page)
            ask(page, ending.answer)
        if ending.interruption:
            until(lambda: page.title() and desk.is_held.is_set())
            stop(page) if ending.interruption == "stop" else breaks.set()
            if "while it runs" in ending.name:
                expect(outcome).to_have_text("Not known yet. Checking…")
            desk.may_go_on.set()
        for is_reloaded in (False, True):
            expect(outcome).to_have_text(re.compile(STATES[ending.told]))
            expect_rest(page)
            desk.check(ending.told, turn.inner_text())
            assert turn.get_by_role("button").count() == 0
            if ending.told == "done":
                expect(widget_in(page).locator("#p")).to_have_text("QX7")
            desk.mend_database()
            if is_reloaded or "database" in ending.name:  # which could store nothing
                break
            page.reload()


def test_the_same_booking_again_warns_before_it_is_approved(page, tmp_path):
    desk = Desk(Ending("gatherer fails", "done"), tmp_path, ui_policy="suppress")
    with serving(create_app(desk.squad)) as url:
        page.goto(url)
        ask(page, "Book")
        click(page, "Approve")
        expect(page.locator(".turn > .status")).to_have_text("Sorry, I could not finish my answer.")
        expect(page.locator("#spoken")).to_contain_text("Book flight: Done")
        ask(page, "Book")
        for _ in range(2):
            expect(page.locator(".warning").last).to_contain_text("This was already done")
            expect(page.locator(".approval .primary")).to_have_text("Decline")
            assert page.locator(".widget").count() == 0
            page.reload()


def test_a_write_keeps_its_widget_when_the_one_beside_it_is_declined(page, tmp_path):
    desk = Desk(Ending("answered", "done"), tmp_path)
    both = [ToolCall("book_flight", {"flight_id": id}) for id in ("LK412", "TN89")]
    with serving(create_app(desk.squad.with_model(ScriptedModel([both, "DONE"])))) as url:
        page.goto(url)
        ask(page, "Book both")
        for answer in ("Approve", "Decline"):
            click(page, answer)
        expect(widget_in(page).locator("#p")).to_have_text("QX7")
        expect(page.locator(".approval").first).to_contain_text(re.compile("Done.*QX7"))


@pytest.mark.parametrize(("typed", "outcome"), [("yes", "Done"), ("Hi", "Not done")])
def test_an_approval_from_a_version_1_database(page, tmp_path, typed, outcome):
    storage = SqlChatStorage(
        shutil.copy(Path(__file__).parents[1] / "storage/version_1.db", tmp_path)
    )
    squad = AgentSquad(agents=[Bank().agent], storage=storage)
    with serving(create_app(squad, authenticate=lambda _: User("ü#1"))) as url:
        page.goto(f"{url}/#thread=a/😀")
        expect(page.locator(".reply").nth(1)).to_have_text("You have €250.")
        ask(page, typed)
        for _ in range(2):
            expect(page.locator(".outcome")).to_have_text(outcome)
            expect_rest(page)
            page.reload()


def test_each_card_has_its_own_state_and_a_typed_yes_does_not_choose_among_them(page):
    bank, may_end = Bank(), threading.Event()

    async def pay(amount: int):
        while amount == 2 and not may_end.is_set():
            await asyncio.sleep(0.005)
        return {"error": "Over the limit"} if amount > 250 else {"paid_eur": amount}

    tools = [AgentTool(func=pay, needs_approval=True)]
    with serving(create_app(GroundedAgent(gatherer=bank.gatherer, tools=tools))) as url:
        page.goto(url)
        ask(page, "pay 1;pay 2;pay 999;pay 4")
        expect(page.locator(".approval")).to_have_count(4)
        expect_rest(page)
        ask(page, "yes")
        expect(page.locator("#problem")).to_contain_text("More than one approval is waiting.")
        for _ in range(3):
            click(page, "Approve")
        expect(page.locator(".outcome").first).to_contain_text("waits for your other answers")
        ask(page, "No, thanks.")
        declined = "Not done. You declined it."
        expect(page.locator(".outcome")).to_have_text(
            ["Done", "In progress…", "Not done", declined]
        )
        page.reload()
        expect(page.locator(".outcome").nth(1)).to_have_text("Not known yet. Checking…")
        may_end.set()
        expect(page.locator(".outcome")).to_have_text(["Done", "Done", "Not done", declined])


def test_an_answer_that_did_not_arrive_says_so_and_can_be_given_again(page):
    bank = Bank()
    with serving(create_app(bank.agent)) as url:
        page.goto(url)
        ask(page, "pay 5")
        expect(page.locator(".approval")).to_be_visible()
        page.context.set_offline(True)
        click(page, "Approve")
        expect(page.locator(".outcome")).to_have_text("Not known yet. Checking…")
        page.context.set_offline(False)
        expect(page.locator(".outcome")).to_have_text("Not done. Your answer did not arrive.")
        assert bank.ran == []
        click(page, "Approve")
        expect(page.locator(".reply")).to_have_text("Paid.")
        expect(page.locator(".outcome")).to_have_text("Done")
    assert bank.ran == ["pay 5 as local"]


@pytest.mark.parametrize("typed", ["yes", "Hi"])
def test_an_approval_that_another_tab_gave_is_shown_as_done(page, typed):
    bank = Bank()
    with serving(create_app(bank.agent)) as url, Client(url) as other_tab:
        paused = other_tab.ask("pay 5")
        page.goto(f"{url}/#thread=t")
        expect(page.locator(".approval")).to_be_visible()
        other_tab.answer(paused, True)
        ask(page, typed)
        expect(page.locator(".outcome")).to_have_text("Done")
    assert bank.ran == ["pay 5 as local"]


def test_the_page_reads_a_typed_answer_as_chat_does(page):
    answers = {
        True: ["y", "YES!", "Yes, please.", "ok, go ahead", "Sí", "ja", "はい", " yes\u00a0"],
        False: ["n", "No.", "no thanks", "Don\u2019t do it", "Nein!", "no?"],
        None: ["yes?", "ok", "yes no", "yes, but later", "yesterday", "not", "", "yes 2"],
    }
    texts = [text for listed in answers.values() for text in listed]
    meant = [meaning for meaning, listed in answers.items() for _ in listed]
    with serving(create_app(shop)) as url:
        page.goto(url)
        expect(page.locator("#welcome")).to_be_visible()
        read = "async (texts) => texts.map((await import('./static/approval.js')).readAnswer)"
        assert page.evaluate(read, texts) == list(map(read_answer, texts)) == meant


@contextmanager
def half_an_answer(**options):
    """A bank whose reply to "balance" stops after one sentence, until `may_end` is set."""
    may_end = threading.Event()

    class Slow(ScriptedModel):
        async def stream(self, request):
            async for delta in super().stream(request):
                while delta == " all." and not may_end.is_set():
                    await asyncio.sleep(0.005)
                yield delta

    bank = Bank(presenter=Slow(lambda _: "You have €250. That is all."))
    with serving(create_app(bank.agent, **options)) as url:
        yield url, may_end


@pytest.mark.parametrize("leaves_by", ["stop", "reload", "switch"])
def test_the_question_and_the_sentences_shown_are_kept(page, leaves_by):
    with half_an_answer() as (url, may_end):
        page.goto(url)
        ask(page, "balance")
        expect(page.locator(".reply")).to_have_text("You have €250.")
        if leaves_by == "stop":
            stop(page)
            expect(page.locator(".turn > .status")).to_have_text("Stopped.Retry")
        if leaves_by == "switch":
            click(page, "New conversation")
            expect(page.locator("#welcome")).to_be_visible()
            page.get_by_role("link", name="balance").click()
        else:
            page.reload()
        expect(page.locator(".turn > .status")).to_have_text("This answer was not finished.Retry")
        assert page.locator(".question").inner_text().endswith("balance")
        assert page.locator(".reply").inner_text() == "You have €250."
        assert page.locator(".claim").inner_text() == "€250"
        may_end.set()
        click(page, "Retry")
        expect(page.locator("#spoken")).to_have_text("You have €250. That is all.")
        page.reload()
        expect(page.locator(".reply")).to_have_text(["You have €250. That is all."])


def test_a_question_is_kept_before_an_agent_is_chosen_and_a_long_wait_says_so(page):
    async def never(request):
        await asyncio.Event().wait()

    choices = ScriptedModel(never)
    squad = AgentSquad(agents=[Bank().agent, shop], classifier=choices)
    with serving(create_app(squad)) as url:
        page.clock.install()
        page.goto(url)
        ask(page, "Can you help me with something?")
        until(lambda: page.title() and choices.requests)
        page.clock.fast_forward(10_000)
        expect(page.locator(".turn > .status")).to_contain_text("This is taking longer than usual.")
        page.reload()
        expect(page.locator(".turn")).to_contain_text("Can you help me with something?")
        expect(page.get_by_role("button", name="Retry")).to_be_visible()


def test_a_double_tap_on_send_does_not_stop_the_answer(page):
    with half_an_answer() as (url, may_end):
        page.goto(url)
        page.get_by_label("Your message").fill("balance")
        expect(page.locator("#welcome")).to_be_visible()
        page.get_by_role("button", name="Send").dblclick()
        expect(page.locator(".reply")).to_have_text("You have €250.")
        may_end.set()
        expect(page.locator(".reply")).to_have_text("You have €250. That is all.")


def test_a_deleted_conversation_stays_deleted_while_another_tab_answers(page):
    with half_an_answer() as (url, may_end), Client(url) as other_tab:
        page.goto(f"{url}/#thread=t")
        ask(page, "balance")
        expect(page.locator(".reply")).to_have_text("You have €250.")
        other_tab.delete("threads/t")
        may_end.set()
        expect(page.locator("#spoken")).to_have_text("You have €250. That is all.")
        assert other_tab.get("threads").json() == {"threads": []}


@pytest.mark.parametrize(("role", "name"), [("button", "Try again"), ("link", "Hi")])
def test_a_conversation_that_failed_to_load_can_be_opened_again(page, role, name):
    with serving(create_app(shop)) as url, Client(url) as client:
        client.ask("Hi")
        page.route("**/threads/t", lambda route: route.abort(), times=1)
        page.goto(f"{url}/#thread=t")
        expect(page.locator("#problem")).to_contain_text("This conversation could not be loaded.")
        page.get_by_role(role, name=name, exact=True).click()
        expect(page.locator(".reply")).to_have_text("Hello!")
        expect(page.locator("#problem")).to_be_empty()


@pytest.mark.parametrize(
    ("token", "in_link"), [("10% off%", "10% off%"), ("a%41%e9", "a%41%e9"), ("a%b", "a%25b")]
)
def test_a_percent_sign_in_the_token(page, token, in_link):
    with serving(create_app(shop, token=token)) as url:
        page.goto(f"{url}/#token={in_link}")
        ask(page, "Hi")
        expect(page.locator(".reply")).to_have_text("Hello!")


def test_a_wide_table_scrolls_and_keeps_its_values_whole(page):
    row = "| Halo Wireless Headphones | 12 March, late | in stock today | black and white | new |"
    model = ScriptedModel([f"| A | B | C | D | E |\n|-|-|-|-|-|\n{row}"])
    with serving(create_app(GroundedAgent(gatherer=model, tools=[], on_ungrounded="off"))) as url:
        page.set_viewport_size({"width": 375, "height": 640})
        page.goto(url)
        ask(page, "Compare")
        expect(page.locator("td")).to_have_count(5)
        scrolled = "element => (element.scrollLeft = 9999, element.scrollLeft)"
        assert page.locator(".table").evaluate(scrolled) > 0
        assert page.locator("#scroller").evaluate(scrolled) == 0
        assert page.locator("tbody tr").bounding_box()["height"] < 70  # two lines at most


def test_an_old_widget_says_when_it_is_from(page):
    with serving(create_app(shop)) as url, Client(url) as client:
        page.goto(f"{url}/#thread=t")
        ask(page, "Where is 1042?")
        expect(widget_in(page).locator("#status")).to_have_text("shipped")
        expect_rest(page)
        expect(page.locator(".from")).to_be_hidden()
        ask(page, "Thanks")
        expect(page.locator(".from").first).to_be_visible()
        page.reload()
        expect(page.locator(".from:visible")).to_have_text(re.compile(r"^From \w+ \d+, 20\d\d"))
        saved_at = client.get("threads/t").json()["turns"][0]["savedAt"]
        assert page.locator("time").get_attribute("datetime")[:19] == saved_at[:19]
