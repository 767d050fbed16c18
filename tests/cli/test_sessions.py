from pathlib import Path

import pexpect
import pytest
from support.command import CHAT, chat
from support.server import Answer

CANCEL = Answer(calls=[("a", "cancel_order", '{"order_id": "1045"}')])
ASKS = '? cancel_order(order_id="1045") needs your approval'
MODEL = ["--model", "openai:m"]


def test_a_session_goes_on_where_it_stopped(database, server):
    server.script(CANCEL, "DONE", "Order 1045 was cancelled.", "Hello.", "Goodbye.")
    named = [*MODEL, "--db", database, "--session", "my #1"]
    code, out, err = chat(*named, stdin="cancel 1045")
    assert code == 0 and out.startswith("Not done: cancel order, Order 1045: Volt Wall Charger")
    assert ASKS in err and "It waits" in err
    code, out, err = chat(*named, stdin="Yes.")
    assert (code, out) == (0, "Order 1045 was cancelled.\n") and ASKS in err
    assert chat(*MODEL, "--db", database, stdin="hi")[1] == "Hello.\n"
    assert "cancel_order /0/id" in chat(*named, stdin="/why\nbye")[1]
    assert [("user", "cancel 1045") in r.items for r in server.requests[3:]] == [False, True]


def test_only_a_named_session_is_stored(server, tmp_path):
    server.script("One.", "Two.", "Three.")
    chat(*MODEL, stdin="one")
    assert not (tmp_path / "data").exists()
    for question in ("two", "three"):
        chat(*MODEL, "--session", "a", stdin=question)
    assert ("user", "two") in server.requests[2].items
    assert (tmp_path / "data/grounded-agent/chat.db").exists()


@pytest.mark.parametrize(
    ("answer", "said"), [("n", "so nothing was done.\n"), ("what?", "Pardon?\n")]
)
def test_all_but_a_yes_leaves_the_order(server, answer, said):
    server.script(CANCEL, "DONE" if answer == "n" else "Pardon?")
    code, out, err = chat(*MODEL, stdin=f"cancel 1045\n{answer}")
    assert code == 0 and out.endswith(said) and "fell back" not in err
    assert "1045 cancelled" not in str(server.requests[1].items)


def test_the_question_at_a_terminal(server):
    server.script(CANCEL, "DONE", "It was cancelled.")
    with pexpect.spawn(CHAT[0], [*CHAT[1:], *MODEL], encoding="utf-8", timeout=60) as terminal:
        for prompt, typed in (
            ("you> ", "cancel 1045"),
            ("approve? [y/n] ", "y"),
            ("you> ", "/quit"),
        ):
            terminal.expect_exact(prompt)
            shown = terminal.before
            terminal.sendline(typed)
        assert "cancelled" in shown


def test_a_database_that_cannot_be_opened_is_one_line(tmp_path):
    code, _, err = chat(*MODEL, "--db", f"sqlite:///{tmp_path}/no/chat.db")
    assert (code, err.count("\n")) == (2, 1) and "its folder does not exist" in err


def test_the_three_agents(server):
    order = Answer(calls=[("a", "list_orders", "{}")])
    server.script("small-talk", "Hello.", "orders", order, "DONE", "Which one?", "Say more.")
    app = Path(__file__).parents[2] / "examples/three_agents.py:squad"
    code, out, err = chat(str(app), *MODEL, stdin="hi\nmy orders\nthe second one")
    assert (code, out) == (0, "Hello.\nWhich one?\nSay more.\n")
    assert [line for line in err.splitlines() if line[0] == "»"] == [
        "» Small talk",
        "» Orders",
        "» Orders",
    ]
